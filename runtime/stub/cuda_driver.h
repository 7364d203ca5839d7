/* Finds the CUDA driver at run time, and the context that a call should use. No CUDA header is
 * needed: the few declarations here follow the driver API as of CUDA 12.0. */
#pragma once

#include "runtime/stub/common.h"

#define PYK_TARGET_IS_CUDA

enum {
    PYK_CUDA_VERSION = 12000,
    PYK_GREEN_CONTEXTS_VERSION = 12040,
    PYK_MOST_GPUS = 64,

    PYK_CUDA_STUB_LIBRARY = 34,
    PYK_CUDA_NO_DEVICE = 100,
    PYK_CUDA_INVALID_IMAGE = 200,
    PYK_CUDA_INVALID_CONTEXT = 201,
    PYK_CUDA_NO_BINARY = 209,
    PYK_CUDA_NO_JIT = 221,
    PYK_CUDA_PTX_TOO_NEW = 222,
    PYK_CUDA_JIT_DISABLED = 223,
    PYK_CUDA_INVALID_HANDLE = 400,
    PYK_CUDA_CONTEXT_DESTROYED = 709,
    PYK_CUDA_NOT_SUPPORTED = 801,
    PYK_DEVICE_PROCESSORS = 16,
    PYK_DEVICE_HAS_WATCHDOG = 17,
    PYK_DEVICE_PROCESSOR_THREADS = 39,
    PYK_DEVICE_MAJOR = 75,
    PYK_DEVICE_MINOR = 76,
    PYK_DEVICE_COOPERATIVE = 95,
    PYK_DEVICE_SHARED_LIMIT = 97,
    PYK_DEVICE_HAS_POOLS = 115,
    PYK_AFFINITY_PROCESSORS = 0,
    PYK_RESOURCE_PROCESSORS = 1,
    PYK_KERNEL_MAX_THREADS = 0,
    PYK_KERNEL_STATIC_SHARED = 1,
    PYK_KERNEL_DYNAMIC_SHARED = 8,
    PYK_KERNEL_CARVEOUT = 9,
    PYK_CAPTURE_RELAXED = 2
};

typedef struct {
    int kind;
    unsigned processors; /* as CUexecAffinityParam */
} pyk_affinity;

typedef struct {
    int kind;
    unsigned char internal[92];
    unsigned processors; /* as CUdevResource */
    uint64_t reserved[5];
} pyk_resource;

/* Handles and device addresses are all pointers here. Every function returns a CUresult. */
// clang-format off
#define PYK_DRIVER_FUNCTIONS(X) \
    X(cuInit, (unsigned)) \
    X(cuDriverGetVersion, (int *)) \
    X(cuGetErrorString, (int, const char **)) \
    X(cuDeviceGetCount, (int *)) \
    X(cuDeviceGetAttribute, (int *, int, int)) \
    X(cuDevicePrimaryCtxGetState, (int, unsigned *, int *)) \
    X(cuDevicePrimaryCtxRetain, (void **, int)) \
    X(cuDevicePrimaryCtxRelease, (int)) \
    X(cuCtxGetCurrent, (void **)) \
    X(cuCtxSetCurrent, (void *)) \
    X(cuCtxPushCurrent, (void *)) \
    X(cuCtxPopCurrent, (void **)) \
    X(cuCtxGetApiVersion, (void *, unsigned *)) \
    X(cuCtxGetDevice, (int *)) \
    X(cuCtxGetExecAffinity, (pyk_affinity *, int)) \
    X(cuStreamGetCtx, (pyk_stream, void **)) \
    X(cuStreamSynchronize, (pyk_stream)) \
    X(cuStreamIsCapturing, (pyk_stream, int *)) \
    X(cuThreadExchangeStreamCaptureMode, (int *)) \
    X(cuLibraryLoadData, (void **, const void *, void *, void *, unsigned, void *, void *, unsigned)) \
    X(cuLibraryUnload, (void *)) \
    X(cuLibraryGetKernel, (void **, void *, const char *)) \
    X(cuLibraryGetGlobal, (void **, size_t *, void *, const char *)) \
    X(cuKernelGetFunction, (void **, void *)) \
    X(cuKernelGetAttribute, (int *, int, void *, int)) \
    X(cuKernelSetAttribute, (int, int, void *, int)) \
    X(cuOccupancyMaxActiveBlocksPerMultiprocessor, (int *, void *, int, size_t)) \
    X(cuLaunchKernel, (void *, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, pyk_stream, void **, void **)) \
    X(cuLaunchCooperativeKernel, (void *, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, pyk_stream, void **)) \
    X(cuMemAlloc, (void **, size_t)) \
    X(cuMemFree, (void *)) \
    X(cuMemPoolCreate, (void **, const void *)) \
    X(cuMemPoolSetAttribute, (void *, int, void *)) \
    X(cuMemPoolDestroy, (void *)) \
    X(cuMemAllocFromPoolAsync, (void **, size_t, void *, pyk_stream)) \
    X(cuMemFreeAsync, (void *, pyk_stream)) \
    X(cuMemcpyHtoDAsync, (void *, const void *, size_t, pyk_stream)) \
    X(cuMemcpyDtoDAsync, (void *, const void *, size_t, pyk_stream)) \
    X(cuMemcpyDtoHAsync, (void *, const void *, size_t, pyk_stream)) \
    X(cuMemsetD8Async, (void *, unsigned char, size_t, pyk_stream))

static struct {
#define PYK_DECLARE(name, parameters) int (*name) parameters;
    PYK_DRIVER_FUNCTIONS(PYK_DECLARE)
#undef PYK_DECLARE
    int (*cuCtxGetDevResource)(void *, pyk_resource *, int); /* NULL before CUDA 12.4 */
    int resident_threads; /* that the largest GPU runs at once */
    int processors; /* of that GPU */
    int shared_limit; /* that a block can have on every GPU */
    int devices; /* set last, so nonzero means ready */
} pyk_driver;
// clang-format on

static pyk_mutex pyk_lock = PYK_UNLOCKED;

/* Passes a CUresult on, with a message if it is an error. */
PYK_COLD pyk_status pyk_driver_status(int result, const char *doing) {
    const char *text = NULL;
    if (!result) return 0;
    pyk_driver.cuGetErrorString(result, &text);
    return pyk_fail(result, "%s: %s (CUDA error %d)", doing, text ? text : "unknown error", result);
}

/* cuGetProcAddress gives each function with the signature of a fixed version, which dlsym does not.
 */
typedef int pyk_finder(const char *, void **, int, uint64_t, int *);

#ifdef PYK_LINK_CUDA /* the program links with -lcuda */
#ifndef _MSC_VER
extern pyk_finder pyk_linked_finder __asm__("cuGetProcAddress_v2");
#elif defined(__cplusplus)
#define pyk_linked_finder cuGetProcAddress_v2
extern "C" pyk_finder pyk_linked_finder;
#else
#define pyk_linked_finder cuGetProcAddress_v2
extern pyk_finder pyk_linked_finder;
#endif

PYK_COLD pyk_status pyk_get_finder(pyk_finder **find) {
    *find = pyk_linked_finder;
    return 0;
}
#else
PYK_COLD pyk_status pyk_get_finder(pyk_finder **find) {
    void *library = pyk_open_driver_file();
    if (!library)
        return pyk_fail(
            PYK_E_NO_DRIVER,
            "no CUDA driver: install NVIDIA's driver, or compile with --target cpu (%s)",
            pyk_library_error());
    void *address = pyk_symbol(library, "cuGetProcAddress_v2");
    memcpy(find, &address, sizeof address);
    if (address) return 0;
    pyk_close_library(library);
    return pyk_fail(PYK_E_NO_DRIVER,
                    "the CUDA driver is too old: version 525 (CUDA 12.0) or newer is needed");
}
#endif

typedef struct {
    const char *name;
    void *function; /* where its address goes */
} pyk_import;

PYK_COLD pyk_status pyk_find_function(pyk_finder *find, const char *name, void *function) {
    void *address = NULL;
    int result = find(name, &address, PYK_CUDA_VERSION, 0, NULL);
    if (result == PYK_CUDA_STUB_LIBRARY)
        return pyk_fail(PYK_E_NO_DRIVER,
                        PYK_DRIVER_FILE " is the Toolkit's stub for linking, not a "
                                        "driver: take its folder off the library path");
    if (result || !address) return pyk_fail(PYK_E_NO_DRIVER, "the CUDA driver lacks %s", name);
    memcpy(function, &address, sizeof address);
    return 0;
}

PYK_COLD pyk_status pyk_find_functions(pyk_finder *find) {
#define PYK_NAMED(name, parameters) {#name, &pyk_driver.name},
    static const pyk_import imports[] = {PYK_DRIVER_FUNCTIONS(PYK_NAMED)};
#undef PYK_NAMED
    pyk_status status = 0;
    for (size_t i = 0; !status && i < sizeof imports / sizeof *imports; i++)
        status = pyk_find_function(find, imports[i].name, imports[i].function);
    void *address = NULL;
    if (!status && !find("cuCtxGetDevResource", &address, PYK_GREEN_CONTEXTS_VERSION, 0, NULL))
        memcpy(&pyk_driver.cuCtxGetDevResource, &address, sizeof address);
    return status;
}

PYK_COLD int pyk_measure_gpu(int device) {
    int processors = 0, threads = 0, shared = 0;
    int result = pyk_driver.cuDeviceGetAttribute(&processors, PYK_DEVICE_PROCESSORS, device);
    if (!result)
        result = pyk_driver.cuDeviceGetAttribute(&threads, PYK_DEVICE_PROCESSOR_THREADS, device);
    if (!result) result = pyk_driver.cuDeviceGetAttribute(&shared, PYK_DEVICE_SHARED_LIMIT, device);
    if (!device || shared < pyk_driver.shared_limit) pyk_driver.shared_limit = shared;
    if (processors > pyk_driver.processors) pyk_driver.processors = processors;
    if (processors * threads > pyk_driver.resident_threads)
        pyk_driver.resident_threads = processors * threads;
    return result;
}

PYK_COLD pyk_status pyk_open_driver(void) {
    pyk_finder *find = NULL;
    pyk_status status = pyk_get_finder(&find);
    if (!status) status = pyk_find_functions(find);
    if (status) return status;
    int devices = 0, result = pyk_driver.cuInit(0);
    if (!result) result = pyk_driver.cuDeviceGetCount(&devices);
    if (result == PYK_CUDA_NO_DEVICE || (!result && !devices))
        return pyk_fail(PYK_E_NO_DRIVER, "the CUDA driver finds no GPU");
    for (int device = 0; !result && device < devices; device++) result = pyk_measure_gpu(device);
    if (pyk_driver_status(result, "starting the CUDA driver")) return PYK_E_NO_DRIVER;
    pyk_publish_int(&pyk_driver.devices, devices);
    return 0;
}

/* A failure is not remembered, so a later call tries again. */
PYK_COLD pyk_status pyk_start_driver(void) {
    pyk_acquire(&pyk_lock);
    pyk_status status = pyk_driver.devices ? 0 : pyk_open_driver();
    pyk_release_lock(&pyk_lock);
    return status;
}

PYK_TINY pyk_status pyk_need_driver(void) {
    return pyk_atomic_int(&pyk_driver.devices) ? 0 : pyk_start_driver();
}

/* Without a driver any launch fails, whatever its size. */
PYK_COLD int64_t pyk_resident_threads(void) {
    return pyk_need_driver() ? 1 : pyk_driver.resident_threads;
}

PYK_COLD int64_t pyk_count_processors(void) {
    return pyk_need_driver() ? 1 : pyk_driver.processors;
}

PYK_COLD int64_t pyk_shared_limit(void) {
    return pyk_need_driver() ? 0 : pyk_driver.shared_limit;
}

/* Whether that many threads would fill the GPU that many times over. */
PYK_COLD int pyk_fills_gpu(int64_t threads, int32_t percent) {
    return !pyk_need_driver() && threads >= (int64_t)pyk_driver.resident_threads * percent / 100;
}

/* A stay in a context, from pyk_enter to pyk_leave. During it the thread's capture mode is relaxed,
 * so that loading, allocating and waiting break no capture of another stream. */
typedef struct {
    int device;
    int pushed, retained;
    int relaxed, capture_mode;
} pyk_visit;

/* For a thread with no current context: the one GPU in use, or the only GPU there is. */
PYK_COLD pyk_status pyk_find_primary_context(pyk_visit *visit, void **context) {
    int in_use = 0;
    for (int device = 0; device < pyk_driver.devices; device++) {
        unsigned flags;
        int active = 0;
        if (pyk_driver.cuDevicePrimaryCtxGetState(device, &flags, &active) || !active) continue;
        visit->device = device;
        in_use++;
    }
    if (in_use > 1 || (!in_use && pyk_driver.devices > 1))
        return pyk_fail(PYK_E_NO_DRIVER,
                        "this thread has no CUDA context and there are %d GPUs: choose one with "
                        "set_device or cudaSetDevice",
                        pyk_driver.devices);
    pyk_status status = pyk_driver_status(
        pyk_driver.cuDevicePrimaryCtxRetain(context, visit->device), "opening the GPU");
    visit->retained = !status && in_use; /* a context that we start must outlive this call */
    return status;
}

/* After a reset, the primary context is still current but must be started again. */
PYK_COLD pyk_status pyk_restart_context(void *current) {
    void *primary = NULL;
    int device = 0;
    if (!pyk_driver.cuCtxGetDevice(&device) || pyk_driver.devices == 1) {
        int result = pyk_driver.cuDevicePrimaryCtxRetain(&primary, device);
        if (result || primary == current) return pyk_driver_status(result, "opening the GPU");
        pyk_driver.cuDevicePrimaryCtxRelease(device);
    }
    return pyk_fail(PYK_E_NO_DRIVER, "this thread's CUDA context was reset or destroyed: choose a "
                                     "GPU with set_device or cudaSetDevice");
}

PYK_COLD pyk_status pyk_leave(const pyk_visit *visit, pyk_status status) {
    void *context;
    int mode = visit->capture_mode;
    if (visit->relaxed) pyk_driver.cuThreadExchangeStreamCaptureMode(&mode);
    if (visit->pushed) pyk_driver.cuCtxPopCurrent(&context);
    if (visit->retained) pyk_driver.cuDevicePrimaryCtxRelease(visit->device);
    return status;
}

PYK_COLD pyk_status pyk_find_context(pyk_stream stream, void *current, pyk_visit *visit,
                                     void **context) {
    unsigned version;
    if ((uintptr_t)stream > 2) /* 0, 1 and 2 name the default streams of the current context */
        return pyk_driver_status(pyk_driver.cuStreamGetCtx(stream, context),
                                 "finding the stream's context");
    if (!current) return pyk_find_primary_context(visit, context);
    *context = current;
    return pyk_driver.cuCtxGetApiVersion(current, &version) ? pyk_restart_context(current) : 0;
}

/* Makes the stream's context current, else keeps the current one, else finds a primary one.
 * pyk_leave must follow whatever this returns. */
PYK_COLD pyk_status pyk_enter(pyk_stream stream, pyk_visit *visit) {
    void *current = NULL, *context = NULL;
    memset(visit, 0, sizeof *visit);
    pyk_status status = pyk_need_driver();
    if (!status)
        status = pyk_driver_status(pyk_driver.cuCtxGetCurrent(&current), "finding the context");
    if (!status) status = pyk_find_context(stream, current, visit, &context);
    if (!status && context != current) {
        status = pyk_driver_status(pyk_driver.cuCtxPushCurrent(context), "entering the context");
        visit->pushed = !status;
    }
    if (status) return status;
    visit->capture_mode = PYK_CAPTURE_RELAXED;
    visit->relaxed = !pyk_driver.cuThreadExchangeStreamCaptureMode(&visit->capture_mode);
    status = pyk_driver_status(pyk_driver.cuCtxGetDevice(&visit->device), "finding the GPU");
    if (status || visit->device < PYK_MOST_GPUS) return status;
    return pyk_fail(PYK_E_NO_DRIVER, "only the first %d GPUs can be used", PYK_MOST_GPUS);
}

/* The multiprocessors of the current context. Under MPS, or in a green context, it has only a share
 * of the GPU's; elsewhere these queries may fail. */
PYK_COLD int pyk_context_processors(int device) {
    void *context = NULL;
    int count = 0;
    pyk_affinity affinity = {0, 0};
    pyk_resource resource = {0, {0}, 0, {0}};
    pyk_driver.cuDeviceGetAttribute(&count, PYK_DEVICE_PROCESSORS, device);
    if (!pyk_driver.cuCtxGetExecAffinity(&affinity, PYK_AFFINITY_PROCESSORS) &&
        affinity.processors && (int)affinity.processors < count)
        count = (int)affinity.processors;
    if (pyk_driver.cuCtxGetDevResource && !pyk_driver.cuCtxGetCurrent(&context) &&
        !pyk_driver.cuCtxGetDevResource(context, &resource, PYK_RESOURCE_PROCESSORS) &&
        resource.processors && (int)resource.processors < count)
        count = (int)resource.processors;
    return count;
}

/* For a call that waits, during a visit: waiting would ruin the capture. */
PYK_COLD pyk_status pyk_check_not_capturing(const char *name, pyk_stream stream) {
    int capturing = 0, result = pyk_driver.cuStreamIsCapturing(stream, &capturing);
    if (!capturing) return pyk_driver_status(result, name);
    return pyk_fail(PYK_E_ARG, "%s: the stream is being captured, so it cannot be waited for",
                    name);
}
