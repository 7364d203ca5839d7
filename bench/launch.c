/* Host time of one launch: through the stub, and by a bare cuLaunchKernel of the same kernel.
 * The two take turns in short bursts, so the queue never fills and drift affects both alike. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "kernels.h"

/* From the driver API, which this links to; declared here so that no Toolkit header is needed. */
typedef struct CUmod_st *CUmodule;
typedef struct CUfunc_st *CUfunction;
typedef struct CUstream_st *CUstream;
int cuModuleLoad(CUmodule *module, const char *path);
int cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name);
int cuStreamCreate(CUstream *stream, unsigned flags);
int cuStreamSynchronize(CUstream stream);
int cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                   unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                   CUstream stream, void **arguments, void **extra);

enum { BURST = 200, ROUNDS = 1001, COUNT = 32 };

static void require(int status, const char *what) {
    if (!status) return;
    fprintf(stderr, "%s failed with %d: %s\n", what, status, kernels_last_error());
    exit(1);
}

static double now_us(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return 1e6 * (double)now.tv_sec + 1e-3 * (double)now.tv_nsec;
}

static double burst(CUfunction bare, float *data, CUstream stream) {
    float a = 2, *y = data + COUNT, *out = y + COUNT;
    int64_t count = COUNT;
    void *arguments[] = {&a, &data, &count, &y, &count, &out, &count};
    int status = 0;
    double start = now_us();
    for (int i = 0; i < BURST; i++) {
        if (bare)
            status |= cuLaunchKernel(bare, 1, 1, 1, COUNT, 1, 1, 0, stream, arguments, NULL);
        else
            status |= kernels_saxpy(pyk_1d(count, COUNT, stream), a, (pyk_f32_1c_ro){data, count},
                                    (pyk_f32_1c_ro){y, count}, (pyk_f32_1c){out, count});
    }
    double time = (now_us() - start) / BURST;
    require(status || cuStreamSynchronize(stream), "a launch");
    return time;
}

static int ascending(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

int main(int argc, char **argv) {
    static double times[2][ROUNDS];
    void *data = NULL;
    CUmodule module = NULL;
    CUfunction saxpy = NULL;
    CUstream stream = NULL;
    require(argc != 2 || kernels_set_device(0) || kernels_alloc(&data, sizeof(float[3][COUNT])),
            "starting");
    require(cuModuleLoad(&module, argv[1]) || cuModuleGetFunction(&saxpy, module, "saxpy") ||
                cuStreamCreate(&stream, 0),
            "loading the cubin");
    for (int round = 0; round < ROUNDS; round++)
        for (int bare = 0; bare < 2; bare++)
            times[bare][round] = burst(bare ? saxpy : NULL, data, stream);
    for (int bare = 0; bare < 2; bare++) qsort(times[bare], ROUNDS, sizeof(double), ascending);
    double ours = times[0][ROUNDS / 2], theirs = times[1][ROUNDS / 2];
    printf("one launch, us: stub %.3f, bare cuLaunchKernel %.3f, ratio %.3f\n", ours, theirs,
           ours / theirs);
    return 0;
}
