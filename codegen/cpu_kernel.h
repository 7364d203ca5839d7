/* codegen/cpu_kernel.h: what the object file and the stub must agree on about a kernel on the CPU.
 */
#pragma once

#include "compiler/program.h"

const char *cpu_kernel_symbol(Arena *arena, const Kernel *kernel);

/* Whether its threads must be able to suspend: it has a barrier or warp operation, or a `while`
 * loop that may wait for another thread, through an atomic, a hinted load or a fence. */
bool cpu_kernel_waits(const Kernel *kernel);

/* Whether a debugger or the sanitizer is to follow it, so that its blocks should run in order. */
bool cpu_kernel_is_serial(const Kernel *kernel);

size_t cpu_dynamic_shared_offset(const Kernel *kernel);
