/* What the kernels of ufuncs and the stub agree on. */
#pragma once

enum {
    PYK_MOST_OPERANDS = 32,
    PYK_MOST_AXES = 32,
    PYK_KERNEL_AXES = 5 /* that one launch covers */
};
