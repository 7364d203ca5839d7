#include "expect.h"

static void refuse_views(pyk_f32_1s_ro x, pyk_f32_1s y) {
    pyk_launch launch = pyk_1d(4, 32, NULL);
    pyk_f32_1s null = {NULL, 4, 1}, negative = {y.data, -1, 1},
               misaligned = {(float *)((char *)y.data + 2), 4, 1},
               huge = {y.data, INT64_C(1) << 40, INT64_C(1) << 40}, empty = {NULL, 0, 1};
    EXPECT_FAILURE(kernels_scale(launch, 2, x, null), PYK_E_ARG, "scale: y.data is NULL");
    EXPECT_FAILURE(kernels_scale(launch, 2, x, negative), PYK_E_ARG, "scale: y.size is -1");
    EXPECT_FAILURE(kernels_scale(launch, 2, x, misaligned), PYK_E_ARG, "y.data is not aligned");
    EXPECT_FAILURE(kernels_scale(launch, 2, x, huge), PYK_E_ARG, "scale: y spans");
    EXPECT(kernels_scale(launch, 2, x, empty) == 0);
}

static void refuse_launches(pyk_f32_1s_ro x, pyk_f32_1s y) {
    pyk_launch half_filled = {{1}, {32}, 0, NULL};
    EXPECT_FAILURE(kernels_scale(half_filled, 2, x, y), PYK_E_LAUNCH, "grid");
    EXPECT_FAILURE(kernels_scale(pyk_1d(4, 1025, NULL), 2, x, y), PYK_E_LAUNCH, "block");
    EXPECT_FAILURE(kernels_scale(pyk_1d(INT64_MAX, 1, NULL), 2, x, y), PYK_E_LAUNCH, "grid");
    EXPECT(kernels_scale(pyk_1d(0, 32, NULL), 2, x, y) == 0);
}

static void report_an_exception(void) {
    int32_t values[2][3] = {{1, 2, 3}, {4, 5, -6}};
    pyk_i32_2c_ro table = {uploaded(values, sizeof values), {2, 3}};
    pyk_fault fault;
    EXPECT(kernels_refuse_negatives(pyk_2d(2, 3, 1, 3, NULL), table) == 0);
    EXPECT_FAILURE(kernels_sync(NULL, &fault), PYK_E_RAISED, "kernels.py:17: ValueError");
    EXPECT(strcmp(fault.message, "100% \"negative\" */") == 0 && fault.count == 1);
    EXPECT(fault.block[0] == 1 && fault.thread[0] == 0 && fault.thread[1] == 2);
    EXPECT(kernels_sync(NULL, &fault) == 0 && fault.count == 0);
}

int main(void) {
    float before[8] = {1, 2, 3, 4, 5, 6, 7, 8}, after[8], *device = uploaded(before, sizeof before);
    pyk_f32_1s_ro x = {device, 4, 1};
    pyk_f32_1s y = {device + 4, 4, 1};
    refuse_views(x, y);
    refuse_launches(x, y);
    EXPECT(kernels_download(after, device, sizeof after, NULL) == 0);
    for (int i = 0; i < 8; i++) EXPECT(after[i] == before[i]);
    report_an_exception();
    return kernels_free(device);
}
