/* A stand-in for libcuda.so.1. It keeps the driver's rules about contexts, images, limits and
 * capture, as cuda.h states them, and runs no kernel. Its device memory is host memory. */
#pragma once

#include <stddef.h>

enum { MOST_GPUS = 4 };

typedef struct Context {
    int device, is_active, retains;
} Context;

typedef struct CUstream_st {
    Context *context;
    int is_capturing, is_ruined;
} Stream;

typedef struct {
    /* Set by the test. */
    int gpus, sm[MOST_GPUS];
    int init_result, lookup_result, ptx_result, cubin_result;
    const char *missing_function;
    int tuned_thread_limit; /* if not 0, that of every kernel but the general variants */
    Stream *globally_captured;

    /* Seen by the test. */
    Context primary[MOST_GPUS];
    long calls, launches, cooperative_launches, refused_launches;
    long loads, libraries, allocations, pools;
    struct {
        char symbol[64];
        Context *context;
        int sm, is_ptx;
        unsigned shape[7]; /* grid, block and shared bytes */
        Stream *stream;
    } last;
} StandIn;

extern StandIn stand_in;

int cuCtxGetCurrent(Context **context);
int cuCtxSetCurrent(Context *context);
int cuDevicePrimaryCtxRetain(Context **context, int device);
