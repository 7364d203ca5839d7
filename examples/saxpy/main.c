#include "kernel.h"
#include <stdio.h>

int main(void) {
    float host[8] = {1, 2, 3, 4, 10, 20, 30, 40}; /* x, then y */
    void *device;
    pyk_status status = kernel_alloc(&device, sizeof host);
    if (!status) status = kernel_upload(device, host, sizeof host, NULL);
    if (status) return fprintf(stderr, "%s\n", kernel_last_error()), 1;
    pyk_f32_1c_ro x = {device, 4};
    pyk_f32_1c y = {(float *)device + 4, 4};
    if (kernel_saxpy(pyk_1d(y.size, 128, NULL), 2, x, y) || kernel_download(host, y.data, 16, NULL))
        return fprintf(stderr, "%s\n", kernel_last_error()), 1;
    printf("y = %g %g %g %g\n", host[0], host[1], host[2], host[3]);
    return kernel_free(device);
}
