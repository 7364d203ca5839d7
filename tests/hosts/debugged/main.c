/* Launches the kernels for a debugger to stop in. With an argument, one of them goes astray. */
#include <stdio.h>

#include "kernels.h"

int main(int argc, char **argv) {
    (void)argv;
    float numbers[8] = {1, 2, 3, 4, 5, 6, 7, 8};
    void *a = NULL, *out = NULL;
    pyk_launch launch = pyk_1d(8, 4, NULL);
    int failed = kernels_alloc(&a, sizeof numbers) || kernels_alloc(&out, 8 * sizeof(double)) ||
                 kernels_upload(a, numbers, sizeof numbers, NULL) ||
                 kernels_plain(launch, (pyk_f32_1c_ro){a, 8}, (pyk_f64_1c){out, 8}, 3) ||
                 kernels_waiting(launch, (pyk_f32_1c_ro){a, 8}, (pyk_f64_1c){out, 8}) ||
                 (argc > 1 && kernels_stray(launch, (pyk_f32_1c){a, 8}, 1 << 28)) ||
                 kernels_sync(NULL, NULL);
    if (failed) puts(kernels_last_error());
    kernels_free(a);
    kernels_free(out);
    return failed;
}
