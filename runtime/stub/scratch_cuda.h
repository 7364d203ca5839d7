/* Scratch memory in stream order. It comes from a pool of our own for each GPU, because the default
 * one gives its memory back at every synchronisation, and taking it again is slow. */
#pragma once

#include "runtime/stub/cuda.h"

enum { PYK_MOST_POOLS = 64, PYK_POOL_RELEASE_THRESHOLD = 4, PYK_POOL_KEEPS_BYTES = 256 << 20 };

typedef struct {
    int kind, handle_types, location_kind, device; /* as CUmemPoolProps */
    uint64_t reserved[9];
} pyk_pool_properties;

static void *pyk_pools[PYK_MOST_POOLS];

PYK_COLD int pyk_make_pool(int device) {
    pyk_pool_properties pinned_on_device = {1, 0, 1, device, {0}};
    uint64_t keeps = PYK_POOL_KEEPS_BYTES;
    void *pool = NULL;
    int result = 0;
    pthread_mutex_lock(&pyk_lock);
    if (!pyk_pools[device]) result = pyk_driver.cuMemPoolCreate(&pool, &pinned_on_device);
    if (pool) result = pyk_driver.cuMemPoolSetAttribute(pool, PYK_POOL_RELEASE_THRESHOLD, &keeps);
    if (pool) __atomic_store_n(&pyk_pools[device], pool, __ATOMIC_RELEASE);
    pthread_mutex_unlock(&pyk_lock);
    return result;
}

PYK_HELPER pyk_status pyk_take_scratch(void **memory, size_t bytes, pyk_stream stream) {
    pyk_visit visit;
    pyk_status status = pyk_enter(stream, &visit);
    if (!status && visit.device >= PYK_MOST_POOLS)
        status =
            pyk_fail(PYK_E_NO_DRIVER, "scratch memory is for the first %d GPUs", PYK_MOST_POOLS);
    if (status) return pyk_leave(&visit, status);
    void **pool = &pyk_pools[visit.device];
    int result = __atomic_load_n(pool, __ATOMIC_ACQUIRE) ? 0 : pyk_make_pool(visit.device);
    if (!result)
        result = pyk_driver.cuMemAllocFromPoolAsync(
            memory, bytes, __atomic_load_n(pool, __ATOMIC_ACQUIRE), stream);
    return pyk_leave(&visit, pyk_driver_status(result, "allocating scratch memory"));
}

PYK_HELPER pyk_status pyk_return_scratch(void *memory, pyk_stream stream) {
    pyk_visit visit;
    pyk_status status = pyk_enter(stream, &visit);
    return pyk_leave(&visit, status ? status
                                    : pyk_driver_status(pyk_driver.cuMemFreeAsync(memory, stream),
                                                        "freeing scratch memory"));
}

PYK_HELPER pyk_status pyk_fill_scratch(void *memory, unsigned char byte, size_t bytes,
                                       pyk_stream stream) {
    pyk_visit visit;
    pyk_status status = pyk_enter(stream, &visit);
    if (!status)
        status = pyk_driver_status(pyk_driver.cuMemsetD8Async(memory, byte, bytes, stream),
                                   "setting scratch memory");
    return pyk_leave(&visit, status);
}

PYK_HELPER pyk_status pyk_refuse_capture(const char *entry, pyk_stream stream) {
    pyk_visit visit;
    int capturing = 0;
    pyk_status status = pyk_enter(stream, &visit);
    if (!status)
        status = pyk_driver_status(pyk_driver.cuStreamIsCapturing(stream, &capturing), entry);
    if (!status && capturing)
        status = pyk_fail(
            PYK_E_ARG, "%s waits for values that it computes, so it cannot be captured in a graph",
            entry);
    return pyk_leave(&visit, status);
}

/* The driver keeps a pool until work that uses it is done. */
PYK_HELPER void pyk_drop_pools(void) {
    pthread_mutex_lock(&pyk_lock);
    for (int device = 0; device < PYK_MOST_POOLS; device++) {
        if (pyk_pools[device]) pyk_driver.cuMemPoolDestroy(pyk_pools[device]);
        __atomic_store_n(&pyk_pools[device], (void *)NULL, __ATOMIC_RELEASE);
    }
    pthread_mutex_unlock(&pyk_lock);
}
#define PYK_HAS_POOLS
