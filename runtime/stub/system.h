/* What C99 lacks, on POSIX and on Windows: locks, libraries, atomics and checked arithmetic. */
#pragma once

#include <stdint.h>

#include "runtime/stub/pragmas.h"

#ifdef _WIN32
/* As <windows.h> has them, whose macros would take names from the user's structs. */
#ifdef __cplusplus
extern "C" {
#endif
struct HINSTANCE__;
struct _RTL_SRWLOCK;
struct _FILETIME;
__declspec(dllimport) struct HINSTANCE__ *LoadLibraryExA(const char *, void *, unsigned long);
__declspec(dllimport) long long (*GetProcAddress(struct HINSTANCE__ *, const char *))(void);
__declspec(dllimport) int FreeLibrary(struct HINSTANCE__ *);
__declspec(dllimport) void AcquireSRWLockExclusive(struct _RTL_SRWLOCK *);
__declspec(dllimport) void ReleaseSRWLockExclusive(struct _RTL_SRWLOCK *);
__declspec(dllimport) void GetSystemTimePreciseAsFileTime(struct _FILETIME *);
#ifdef __cplusplus
}
#endif

typedef void *pyk_mutex;
#define PYK_UNLOCKED NULL
#define pyk_acquire(mutex) AcquireSRWLockExclusive((struct _RTL_SRWLOCK *)(mutex))
#define pyk_release_lock(mutex) ReleaseSRWLockExclusive((struct _RTL_SRWLOCK *)(mutex))

/* Only the system's folder and the program's own are searched for the driver. */
#define PYK_DRIVER_FILE "nvcuda.dll"
#define pyk_open_driver_file() LoadLibraryExA(PYK_DRIVER_FILE, NULL, 0x1000)
#define pyk_open_library(file) LoadLibraryExA(file, NULL, 0)
#define pyk_library_error() PYK_DRIVER_FILE " cannot be loaded"
#define pyk_close_library(library) FreeLibrary((struct HINSTANCE__ *)(library))
#define pyk_symbol(library, name)                                                                  \
    ((void *)(uintptr_t)GetProcAddress((struct HINSTANCE__ *)(library), name))
#define PYK_LIBRARY_FILE(name, version) name "64_" version ".dll"
#else
#include <dlfcn.h>
#include <pthread.h>

typedef pthread_mutex_t pyk_mutex;
#define PYK_UNLOCKED PTHREAD_MUTEX_INITIALIZER
#define pyk_acquire pthread_mutex_lock
#define pyk_release_lock pthread_mutex_unlock

#define PYK_DRIVER_FILE "libcuda.so.1"
#define pyk_open_driver_file() pyk_open_library(PYK_DRIVER_FILE)
#define pyk_open_library(file) dlopen(file, RTLD_NOW | RTLD_LOCAL)
#define pyk_library_error dlerror
#define pyk_close_library dlclose
#define pyk_symbol dlsym
#define PYK_LIBRARY_FILE(name, version) "lib" name ".so." version
#endif

/* Loads acquire and stores release. The checked operations give whether they overflow. */
#ifdef _MSC_VER
#ifndef _M_X64
#error "MSVC can build this stub only for x64"
#endif
#include <intrin.h>

/* There, a volatile access has that order. */
#define pyk_atomic_int(place) (*(const volatile int *)(place))
#define pyk_atomic_pointer(place) (*(void *const volatile *)(place))
#define pyk_publish_int(place, value) ((void)(*(volatile int *)(place) = (value)))
#define pyk_publish_pointer(place, value) ((void)(*(void *volatile *)(place) = (value)))
#define pyk_publish_word(place, value) ((void)(*(volatile uint64_t *)(place) = (value)))
#define pyk_fetch_add(place, value)                                                                \
    ((uint64_t)_InterlockedExchangeAdd64((volatile long long *)(place), (long long)(value)))

PYK_HELPER uint32_t pyk_bit_length(uint32_t nonzero) {
    unsigned long highest = 0;
    _BitScanReverse(&highest, nonzero);
    return highest + 1;
}

PYK_HELPER int pyk_checked_multiply(int64_t x, int64_t y, int64_t *product) {
    long long high;
    *product = _mul128(x, y, &high);
    return high != (*product < 0 ? -1 : 0);
}

PYK_HELPER int pyk_checked_add(int64_t x, int64_t y, int64_t *sum) {
    *sum = (int64_t)((uint64_t)x + (uint64_t)y);
    return (*sum < x) != (y < 0);
}
#else
#define pyk_atomic_int(place) __atomic_load_n(place, __ATOMIC_ACQUIRE)
#define pyk_atomic_pointer pyk_atomic_int
#define pyk_publish_int(place, value) __atomic_store_n(place, value, __ATOMIC_RELEASE)
#define pyk_publish_pointer pyk_publish_int
#define pyk_publish_word pyk_publish_int
#define pyk_fetch_add(place, value) __atomic_fetch_add(place, value, __ATOMIC_RELAXED)
#define pyk_bit_length(nonzero) (32 - (uint32_t)__builtin_clz(nonzero))
#define pyk_checked_multiply __builtin_mul_overflow
#define pyk_checked_add __builtin_add_overflow
#endif
