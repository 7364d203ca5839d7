/* compiler/entry/host_code.h: what only a host function has: launches of the user's kernels, copies
 * between host and device, and questions to the machine. */
#pragma once

#include "compiler/schedule/schedule.h"

/* For a function whose calls are inlined, and whose last `kept` results are fields that outlive the
 * call. Plans its kernels, and replaces its markers. NULL after reporting. */
IrFunc *settle_host_code(Scheduler *s, Arena *arena, IrFunc *fn, EntryPoint *entry, size_t kept);

/* host_arrays.c: gives the NumPy arrays of a launch the copies that Numba does, where they overlap.
 * Sets `host_overlap`. NULL after reporting an array whose kind matters, and is not known. */
IrFunc *separate_host_arguments(Compiler *c, Arena *arena, IrFunc *fn, EntryPoint *entry);
