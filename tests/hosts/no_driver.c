#include "expect.h"

int main(void) {
    float values[2] = {0};
    pyk_f32_1s_ro x = {values, 1, 1};
    pyk_f32_1s y = {values + 1, 1, 1};
    void *memory;
    EXPECT(kernels_abi() == KERNELS_ABI);
    EXPECT_FAILURE(kernels_scale(pyk_1d(1, 1, NULL), 2, x, y), PYK_E_NO_DRIVER, "no CUDA driver");
    EXPECT_FAILURE(kernels_alloc(&memory, 4), PYK_E_NO_DRIVER, "no CUDA driver");
    EXPECT_FAILURE(kernels_sync(NULL, NULL), PYK_E_NO_DRIVER, "no CUDA driver");
    return kernels_unload();
}
