/* Scratch memory in stream order. It comes from a pool of our own for each GPU, which keeps all
 * that it has taken: the default one gives its memory back at every synchronisation, and taking it
 * again is slow. A GPU without pools, as some virtual ones are, gets plain memory, which must be
 * waited for before it is freed. */
#pragma once

#include "runtime/stub/cuda.h"

enum { PYK_POOL_RELEASE_THRESHOLD = 4 };

typedef struct {
    int kind, handle_types, location_kind, device; /* as CUmemPoolProps */
    uint64_t reserved[9];
} pyk_pool_properties;

static void *pyk_pools[PYK_MOST_GPUS];

PYK_COLD void *pyk_pool(int device) {
    return pyk_atomic_pointer(&pyk_pools[device]);
}

PYK_COLD int pyk_make_pool(int device) {
    pyk_pool_properties pinned_on_device = {1, 0, 1, device, {0}};
    uint64_t keeps = UINT64_MAX;
    void *pool = NULL;
    int has_pools = 0,
        result = pyk_driver.cuDeviceGetAttribute(&has_pools, PYK_DEVICE_HAS_POOLS, device);
    if (result || !has_pools) return result ? result : (int)PYK_CUDA_NOT_SUPPORTED;
    pyk_acquire(&pyk_lock);
    if (!pyk_pools[device]) result = pyk_driver.cuMemPoolCreate(&pool, &pinned_on_device);
    if (pool) result = pyk_driver.cuMemPoolSetAttribute(pool, PYK_POOL_RELEASE_THRESHOLD, &keeps);
    if (pool) pyk_publish_pointer(&pyk_pools[device], pool);
    pyk_release_lock(&pyk_lock);
    return result;
}

PYK_COLD pyk_status pyk_take_plain_scratch(void **memory, size_t bytes, pyk_stream stream) {
    int capturing = 0, result = pyk_driver.cuStreamIsCapturing(stream, &capturing);
    if (capturing)
        return pyk_fail(PYK_E_ARG, "this GPU has no memory pools, so scratch memory cannot be "
                                   "captured in a graph: pass a workspace to the _in function");
    if (!result) result = pyk_driver.cuMemAlloc(memory, bytes);
    return pyk_driver_status(result, "allocating scratch memory");
}

PYK_COLD int pyk_return_plain_scratch(void *memory, pyk_stream stream) {
    int waited = pyk_driver.cuStreamSynchronize(stream), freed = pyk_driver.cuMemFree(memory);
    return waited ? waited : freed;
}

PYK_COLD pyk_status pyk_take_scratch(void **memory, size_t bytes, pyk_stream stream) {
    pyk_visit visit;
    pyk_status status = pyk_enter(stream, &visit);
    if (status) return pyk_leave(&visit, status);
    int result = pyk_pool(visit.device) ? 0 : pyk_make_pool(visit.device);
    if (result == PYK_CUDA_NOT_SUPPORTED && !pyk_pool(visit.device))
        return pyk_leave(&visit, pyk_take_plain_scratch(memory, bytes, stream));
    if (!result)
        result = pyk_driver.cuMemAllocFromPoolAsync(memory, bytes, pyk_pool(visit.device), stream);
    return pyk_leave(&visit, pyk_driver_status(result, "allocating scratch memory"));
}

PYK_COLD pyk_status pyk_return_scratch(void *memory, pyk_stream stream) {
    pyk_visit visit;
    pyk_status status = pyk_enter(stream, &visit);
    if (status) return pyk_leave(&visit, status);
    int result = pyk_pool(visit.device) ? pyk_driver.cuMemFreeAsync(memory, stream)
                                        : pyk_return_plain_scratch(memory, stream);
    return pyk_leave(&visit, pyk_driver_status(result, "freeing scratch memory"));
}

PYK_COLD pyk_status pyk_wait_for_stream(pyk_stream stream) {
    pyk_visit visit;
    pyk_status status = pyk_enter(stream, &visit);
    if (!status)
        status = pyk_driver_status(pyk_driver.cuStreamSynchronize(stream), "waiting for the GPU");
    return pyk_leave(&visit, status);
}

/* `why` goes on from the name of the entry point. */
PYK_COLD pyk_status pyk_refuse_capture(const char *entry, const char *why, pyk_stream stream) {
    pyk_visit visit;
    int capturing = 0;
    pyk_status status = pyk_enter(stream, &visit);
    if (!status)
        status = pyk_driver_status(pyk_driver.cuStreamIsCapturing(stream, &capturing), entry);
    if (!status && capturing)
        status = pyk_fail(PYK_E_ARG, "%s %s, so it cannot be captured in a graph", entry, why);
    return pyk_leave(&visit, status);
}

/* The driver keeps a pool until work that uses it is done. */
PYK_COLD void pyk_drop_pools(void) {
    pyk_acquire(&pyk_lock);
    for (int device = 0; device < PYK_MOST_GPUS; device++) {
        if (pyk_pools[device]) pyk_driver.cuMemPoolDestroy(pyk_pools[device]);
        pyk_publish_pointer(&pyk_pools[device], (void *)NULL);
    }
    pyk_release_lock(&pyk_lock);
}
#define PYK_HAS_POOLS
