/* The timer of timer_api.h. It follows a whole stub, and only `pyk2cubin run --time` adds it. It
 * sees launches by standing in the stub's table of driver functions, so no stub needs a hook. */
#pragma once

#include <sched.h>
#include <time.h>

#include "runtime/stub/cuda.h"
#include "runtime/stub/timer_api.h"

static const pyk_module pyk_this_module; /* which the stub has defined */

enum { PYK_KERNEL_REGISTERS = 4, PYK_WARP_THREADS = 32, PYK_LONGEST_HOLD_MILLISECONDS = 20 };

// clang-format off
#define PYK_TIMER_FUNCTIONS(X) \
    X(cuDeviceGetName, (char *, int, int)) \
    X(cuEventCreate, (void **, unsigned)) \
    X(cuEventRecord, (void *, pyk_stream)) \
    X(cuEventSynchronize, (void *)) \
    X(cuEventElapsedTime, (float *, void *, void *)) \
    X(cuLaunchHostFunc, (pyk_stream, void (*)(void *), void *))

static struct {
#define PYK_DECLARE(name, parameters) int (*name) parameters;
    PYK_TIMER_FUNCTIONS(PYK_DECLARE)
#undef PYK_DECLARE
    __typeof__(pyk_driver) unwatched;
    const pyk_watcher *watcher;
    void *started, *stopped; /* events */
    int is_holding;          /* atomic */
} pyk_timing;
// clang-format on

/* A pool that shrank after each call would spend the next one mapping memory. */
static int pyk_keep_scratch(void) {
#ifdef PYK_HAS_POOLS
    uint64_t all = UINT64_MAX;
    if (pyk_pool(0))
        return pyk_driver.cuMemPoolSetAttribute(pyk_pool(0), PYK_POOL_RELEASE_THRESHOLD, &all);
#endif
    return 0;
}

static pyk_status pyk_open_timer(char *name, int size) {
    pyk_finder *find = NULL;
    pyk_status status = pyk_get_finder(&find);
#define PYK_FIND(name, parameters)                                                                 \
    if (!status) status = pyk_find_function(find, #name, &pyk_timing.name);
    PYK_TIMER_FUNCTIONS(PYK_FIND)
#undef PYK_FIND
    if (status) return status;
    pyk_timing.unwatched = pyk_driver;
    int result = pyk_timing.cuDeviceGetName(name, size, 0);
    if (!result) result = pyk_timing.cuEventCreate(&pyk_timing.started, 0);
    if (!result) result = pyk_timing.cuEventCreate(&pyk_timing.stopped, 0);
    return pyk_driver_status(result ? result : pyk_keep_scratch(), "preparing the timer");
}

static int64_t pyk_microseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

/* The stream waits while the driver runs this. It must give up in the end, since the host may be
 * waiting too: for room in a full queue, or because a profiler makes every launch wait. */
static void pyk_hold_stream(void *unused) {
    int64_t deadline = pyk_microseconds() + 1000 * PYK_LONGEST_HOLD_MILLISECONDS;
    (void)unused;
    while (__atomic_load_n(&pyk_timing.is_holding, __ATOMIC_ACQUIRE) &&
           pyk_microseconds() < deadline)
        sched_yield();
    __atomic_store_n(&pyk_timing.is_holding, 0, __ATOMIC_RELEASE);
}

static pyk_status pyk_start_timer(int holds) {
    __atomic_store_n(&pyk_timing.is_holding, holds, __ATOMIC_RELEASE);
    int result = holds ? pyk_timing.cuLaunchHostFunc(NULL, pyk_hold_stream, NULL) : 0;
    if (!result) result = pyk_timing.cuEventRecord(pyk_timing.started, NULL);
    return pyk_driver_status(result, "starting the timer");
}

static pyk_status pyk_stop_timer(double *milliseconds, int *was_held) {
    float elapsed = 0;
    int result = pyk_timing.cuEventRecord(pyk_timing.stopped, NULL);
    *was_held = __atomic_exchange_n(&pyk_timing.is_holding, 0, __ATOMIC_ACQ_REL);
    if (!result) result = pyk_timing.cuEventSynchronize(pyk_timing.stopped);
    if (!result)
        result = pyk_timing.cuEventElapsedTime(&elapsed, pyk_timing.started, pyk_timing.stopped);
    *milliseconds = elapsed;
    return pyk_driver_status(result, "waiting for the GPU");
}

static int pyk_kernel_with(const void *handle) {
    int slot = 0;
    while (pyk_this_module.handles[slot] != handle) slot++;
    return slot / pyk_this_module.form_count;
}

/* Takes the place of both of the driver's launches, whose first ten parameters are these. */
static int pyk_launch_watched(void *handle, unsigned x, unsigned y, unsigned z, unsigned bx,
                              unsigned by, unsigned bz, unsigned shared, pyk_stream stream,
                              void **arguments) {
    const pyk_watcher *watcher = pyk_timing.watcher;
    pyk_launch launch = {{x, y, z}, {(int32_t)bx, (int32_t)by, (int32_t)bz}, shared, stream};
    int kernel = pyk_kernel_with(handle),
        result = watcher->before(watcher->context, kernel, &launch);
    if (result) return result;
    if (pyk_this_module.kernels[kernel].is_cooperative)
        result = pyk_timing.unwatched.cuLaunchCooperativeKernel(handle, x, y, z, bx, by, bz, shared,
                                                                stream, arguments);
    else
        result = pyk_timing.unwatched.cuLaunchKernel(handle, x, y, z, bx, by, bz, shared, stream,
                                                     arguments, NULL);
    int ended = watcher->after(watcher->context, kernel);
    return result ? result : ended;
}

static int pyk_launch_watched_with_extra(void *handle, unsigned x, unsigned y, unsigned z,
                                         unsigned bx, unsigned by, unsigned bz, unsigned shared,
                                         pyk_stream stream, void **arguments, void **extra) {
    (void)extra; /* a stub gives none */
    return pyk_launch_watched(handle, x, y, z, bx, by, bz, shared, stream, arguments);
}

static void pyk_watch_launches(const pyk_watcher *watcher) {
    pyk_timing.watcher = watcher;
    pyk_driver = pyk_timing.unwatched;
    if (!watcher) return;
    pyk_driver.cuLaunchKernel = pyk_launch_watched_with_extra;
    pyk_driver.cuLaunchCooperativeKernel = pyk_launch_watched;
}

static pyk_status pyk_find_usage(int kernel, const pyk_launch *launch, pyk_usage *usage) {
    const pyk_module *module = &pyk_this_module;
    int form = pyk_chosen_form(module, module->kernels[kernel].image, 0);
    void *handle = pyk_handle(module, kernel, form), *function = NULL;
    int threads = launch->block[0] * launch->block[1] * launch->block[2];
    int blocks = 0, most_threads = 0;
    int result =
        pyk_driver.cuKernelGetAttribute(&usage->registers, PYK_KERNEL_REGISTERS, handle, 0);
    if (!result)
        result = pyk_driver.cuKernelGetAttribute(&usage->static_shared_bytes,
                                                 PYK_KERNEL_STATIC_SHARED, handle, 0);
    if (!result) result = pyk_driver.cuKernelGetFunction(&function, handle);
    if (!result)
        result = pyk_driver.cuOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, function, threads,
                                                                        launch->shared_bytes);
    if (!result)
        result = pyk_driver.cuDeviceGetAttribute(&most_threads, PYK_DEVICE_PROCESSOR_THREADS, 0);
    usage->warps = blocks * (int)pyk_blocks(threads, PYK_WARP_THREADS);
    usage->most_warps = most_threads / PYK_WARP_THREADS;
    return pyk_driver_status(result, "finding the occupancy");
}

const pyk_timer pyk_the_timer = {pyk_open_timer, pyk_start_timer, pyk_stop_timer,
                                 pyk_watch_launches, pyk_find_usage};
