#include "kernel.h"
#include <stdio.h>

enum { THREADS = 4096, PATHS = 256, SEED = 1 };

static pyk_status price(void *memory, double *sum) {
    pyk_f64_1c total = {memory, 1};
    kernel_price_call_states_array states = {(void *)(total.data + 2), THREADS};
    pyk_status status = kernel_upload(total.data, sum, sizeof *sum, NULL);
    if (!status) status = kernel_init_xoroshiro128p_states(states.data, THREADS, SEED, 0, NULL);
    if (!status)
        status =
            kernel_price_call(pyk_1d(THREADS, 128, NULL), states, PATHS, 1, 0.05f, 0.2f, total);
    return status ? status : kernel_download(sum, total.data, sizeof *sum, NULL);
}

int main(void) {
    void *memory; /* the total, then the states, at 16 bytes each */
    double sum = 0;
    if (kernel_alloc(&memory, 16 * (1 + THREADS)) || price(memory, &sum))
        return fprintf(stderr, "%s\n", kernel_last_error()), 1;
    printf("the option is worth %.4f\n", sum / THREADS / PATHS);
    return kernel_free(memory);
}
