/* What the kernels of ufuncs and the stub agree on. */
#pragma once

enum {
    PYK_MOST_OPERANDS = 32,
    PYK_MOST_AXES = 32,
    PYK_KERNEL_AXES = 5,    /* that one launch covers */
    PYK_FOLD_BITS = 8,      /* a reduction's block has 256 threads */
    PYK_CORE_THREADS = 128, /* in a gufunc's block; a power of two */
    PYK_WIDEST_ACCESS = 16
};
