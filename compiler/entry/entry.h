/* compiler/entry/entry.h: from typed code to an entry point, with its kernels and launch plans.
 * Each of these adds the kernels to `program`, and is false after reporting an error. */
#pragma once

#include "compiler/program.h"
#include "compiler/ufunc.h"

/* `typed` takes the leaves of `entry->interface`. */
bool build_kernel_entry(Compiler *c, Program *program, EntryPoint *entry, const IrFunc *typed,
                        KernelOptions options);

/* Likewise. It returns the leaves of `result`, and then those of each instance it was given. */
bool build_function_entry(Compiler *c, Program *program, EntryPoint *entry, const IrFunc *typed,
                          const Type *result, KernelOptions options);

/* `typed` takes the leaves of the inputs, and for a gufunc those of the outputs too. Completes
 * `entry->ufunc`, whose operands are filled in. */
bool build_ufunc_entry(Compiler *c, Program *program, const EntryPoint *entry, const IrFunc *typed,
                       KernelOptions options);

/* Whether it takes two numbers of its result's type. */
bool can_reduce(const Ufunc *ufunc);
