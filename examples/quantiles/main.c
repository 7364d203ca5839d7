#include "kernel.h"
#include <stdio.h>

enum { COUNT = 3 };

static pyk_status compute(double *host, double *device) {
    const int64_t shape[] = {COUNT};
    pyk_f64_nd_ro q = {.data = device, .ndim = 1, .shape = shape};
    pyk_f64_nd out = {.data = device, .ndim = 1, .shape = shape};
    pyk_status status = kernel_upload(device, host, COUNT * sizeof *host, NULL);
    if (!status) status = kernel_lognormal_quantile_f64_f64_nd(NULL, q, pyk_f64_value(0.5), out);
    return status ? status : kernel_download(host, device, COUNT * sizeof *host, NULL);
}

int main(void) {
    double values[COUNT] = {0.05, 0.5, 0.95};
    void *device;
    if (kernel_alloc(&device, sizeof values) || compute(values, device))
        return fprintf(stderr, "%s\n", kernel_last_error()), 1;
    printf("quantiles: %.9f %.9f %.9f\n", values[0], values[1], values[2]);
    return kernel_free(device);
}
