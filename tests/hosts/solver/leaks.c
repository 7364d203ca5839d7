/* Fails each of the driver's allocations in turn. It includes the stub, to come between that and
 * the driver, which may be real or the stand-in. */
#include "kernels.c" /* NOLINT(bugprone-suspicious-include) */

#include "../expect.h"

static int (*real_take)(void **, size_t, void *, pyk_stream), (*real_return)(void *, pyk_stream);
static int (*real_alloc)(void **, size_t), (*real_free)(void *);
static int until_failure, live;

static int counted(int result, int change) {
    live += result ? 0 : change;
    return result;
}

static int take(void **memory, size_t bytes, void *pool, pyk_stream stream) {
    return --until_failure ? counted(real_take(memory, bytes, pool, stream), 1) : PYK_OUT_OF_MEMORY;
}

static int alloc(void **memory, size_t bytes) {
    return --until_failure ? counted(real_alloc(memory, bytes), 1) : PYK_OUT_OF_MEMORY;
}

static int give_back(void *memory, pyk_stream stream) {
    return counted(real_return(memory, stream), -1);
}

static int release(void *memory) {
    return counted(real_free(memory), -1);
}

static const float start[] = {1, 2, 3, 4, 5, 6};

static pyk_status run_function(void) {
    int64_t tally = 0;
    double seconds;
    pyk_f32_1s_ro x = {start, 3, 2};
    pyk_i64_1c count = {&tally, 1};
    pyk_f32_1c all = {NULL, 0}, large = {NULL, 0};
    pyk_status status = kernels_evolve_host(x, count, 3, &all, &large, &seconds);
    EXPECT(!status || (!all.data && !large.data));
    free(all.data);
    free(large.data);
    if (!status) status = kernels_evolve_host(x, count, 9, &all, &large, &seconds);
    return status == PYK_E_ARG ? 0 : status; /* the exception that it should raise */
}

static pyk_status run_handle(void) {
    kernels_Series *series = NULL;
    pyk_f32_1c_ro two = {start, 2};
    pyk_f32_1c result = {NULL, 0};
    pyk_status status = kernels_Series_create_host(two, &series);
    EXPECT(!status == !!series);
    if (!status) status = kernels_Series_grow_host(series, two);
    if (!status) status = kernels_Series_double_host(series, &result);
    free(result.data);
    EXPECT(!kernels_Series_destroy(NULL, series));
    return status;
}

static void fail_each_allocation(pyk_status (*run)(void)) {
    int failures = 0;
    for (;; failures++) {
        until_failure = failures + 1;
        pyk_status status = run();
        EXPECT(!live && status == (until_failure > 0 ? 0 : PYK_OUT_OF_MEMORY));
        if (!status) break;
    }
    EXPECT(failures >= 4);
}

int main(void) {
    EXPECT(!kernels_load(NULL));
    real_take = pyk_driver.cuMemAllocFromPoolAsync, pyk_driver.cuMemAllocFromPoolAsync = take;
    real_return = pyk_driver.cuMemFreeAsync, pyk_driver.cuMemFreeAsync = give_back;
    real_alloc = pyk_driver.cuMemAlloc, pyk_driver.cuMemAlloc = alloc;
    real_free = pyk_driver.cuMemFree, pyk_driver.cuMemFree = release;
    fail_each_allocation(run_function);
    fail_each_allocation(run_handle);
    EXPECT(!kernels_unload() && !pyk_driver.cuDevicePrimaryCtxRelease(0));
    return 0;
}
