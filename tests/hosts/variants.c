#include "expect.h"

/* Doubles four of the values 1 to 12, and expects that from the named variant. */
static void expect_variant(const char *variant, int from, int stride, int to) {
    float host[12] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12}, *device = uploaded(host, sizeof host);
    pyk_f32_1s_ro x = {device + from, 4, stride};
    pyk_f32_1s y = {device + to, 4, 1};
    EXPECT(kernels_scale(pyk_1d(4, 32, NULL), 2, x, y) == 0);
    EXPECT(strcmp(kernels_last_variant(), variant) == 0);
    EXPECT(!kernels_download(host, device, sizeof host, NULL) && !kernels_free(device));
    for (int i = 0; i < 4; i++) EXPECT(host[to + i] == (float)(2 * (1 + from + i * stride)));
}

int main(void) {
    expect_variant("fast", 0, 1, 4);
    expect_variant("general", 0, 2, 8);
    expect_variant("general", 7, -1, 0);
    expect_variant("general", 4, 1, 4); /* in place */
    EXPECT(kernels_force_variant("general") == 0);
    expect_variant("general", 0, 1, 4);
    EXPECT(kernels_force_variant("fast") == 0);
    expect_variant("fast", 0, 1, 4);
    expect_variant("general", 0, 2, 8); /* forcing never overrides a guard */
    EXPECT_FAILURE(kernels_force_variant("faster"), PYK_E_ARG, "no variant called `faster`");
    return kernels_force_variant(NULL);
}
