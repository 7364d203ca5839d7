/* compiler/entry/lift.h: sees a map in a kernel whose threads do not cooperate.
 * Such a kernel uses a thread's place only as its index in the whole grid. The tests with which
 * threads past the end leave become the map's extents:
 *
 *     i = cuda.grid(1)                  parallel map min(%threads, %size) (%i) {
 *     if i < out.size:                    store out[%i], (load a[%i])
 *         out[i] = a[i]                 } */
#pragma once

#include "compiler/ir/ir.h"

/* `kernel` has been specialised. The stage takes its arguments, and then the threads of the launch
 * along each axis that has a bit in `*axes`. It is right only where the others have one. NULL if
 * there is none. */
IrFunc *lift_kernel(Arena *arena, IrFunc *kernel, unsigned *axes);
