/* The part of every generated header that is the same. The PYK1_* blocks are frozen, so headers
 * from different releases can meet in one program. */
#include <stddef.h>
#include <stdint.h>

#ifndef PYK1_CORE
#define PYK1_CORE
#if defined(__GNUC__) || defined(__clang__)
#define PYK_INLINE static inline __attribute__((unused))
#else
#define PYK_INLINE static inline
#endif

typedef struct CUstream_st *pyk_stream; /* the same type as CUstream and cudaStream_t */

typedef int32_t pyk_status; /* 0 for success, above 0 a CUresult, or one of these: */
enum {
    PYK_E_ARG = -1,       /* an argument is invalid; nothing was launched */
    PYK_E_LAUNCH = -2,    /* the grid, block or shared memory cannot be launched */
    PYK_E_NO_DRIVER = -3, /* there is no usable CUDA driver, GPU or context */
    PYK_E_NO_IMAGE = -4,  /* nothing was compiled for this GPU */
    PYK_E_RAISED = -5,    /* device code raised an exception */
    PYK_E_TOO_SMALL = -6, /* a result has too little room; the sizes say what it needs */
    PYK_E_LIBRARY = -7    /* cuFFT or cuSOLVER is missing, or has failed */
};

typedef struct pyk_launch {
    int64_t grid[3];
    int32_t block[3];
    uint32_t shared_bytes; /* dynamic shared memory */
    pyk_stream stream;
} pyk_launch;

/* The first exception since the last sync. The strings last until this thread's next sync. */
typedef struct pyk_fault {
    const char *kernel, *type, *message, *file;
    uint32_t line, block[3], thread[3];
    uint32_t count; /* of threads that raised */
} pyk_fault;

typedef uint8_t pyk_bool;
typedef struct pyk_f16 {
    uint16_t bits;
} pyk_f16;
typedef struct pyk_bf16 {
    uint16_t bits;
} pyk_bf16;
typedef struct pyk_c64 {
    float re, im;
} pyk_c64;
typedef struct pyk_c128 {
    double re, im;
} pyk_c128;

PYK_INLINE int64_t pyk_blocks(int64_t threads, int32_t block) {
    return threads < 0 || block < 1 ? -1 : threads / block + (threads % block != 0);
}

/* Launches with enough blocks to cover that many threads along each axis. */
PYK_INLINE pyk_launch pyk_2d(int64_t x, int64_t y, int32_t block_x, int32_t block_y,
                             pyk_stream stream) {
    pyk_launch launch = {{y ? pyk_blocks(x, block_x) : 0, y ? pyk_blocks(y, block_y) : 1, 1},
                         {block_x, block_y, 1},
                         0,
                         stream};
    return launch;
}

PYK_INLINE pyk_launch pyk_1d(int64_t threads, int32_t block, pyk_stream stream) {
    return pyk_2d(threads, 1, block, 1, stream);
}
#endif

#ifndef PYK1_ALLOCATOR
#define PYK1_ALLOCATOR
/* Gives device memory for a dense result of that shape, or NULL if there is none to be had. */
typedef struct pyk_allocator {
    void *(*allocate)(void *context, int result, int ndim, const int64_t *shape, size_t bytes);
    void *context;
} pyk_allocator;
#endif

#ifndef PYK1_3D
#define PYK1_3D
PYK_INLINE pyk_launch pyk_3d(int64_t x, int64_t y, int64_t z, int32_t block_x, int32_t block_y,
                             int32_t block_z, pyk_stream stream) {
    pyk_launch launch = pyk_2d(x, z ? y : 0, block_x, block_y, stream);
    launch.grid[2] = z ? pyk_blocks(z, block_z) : 1;
    launch.block[2] = block_z;
    return launch;
}
#endif
