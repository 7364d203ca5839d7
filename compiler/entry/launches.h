/* compiler/entry/launches.h: the kernels that an array function launches itself. */
#pragma once

#include "compiler/entry/host.h"
#include "compiler/ir/stub_calls.h"

/* kernel_entry.c: gives `own` its plan. The kernels are added as those of `s->entry`, which may be
 * another. Fills in `prepared` and `is_map`. False after reporting. */
bool plan_kernel(Scheduler *s, EntryPoint *own, KernelLaunch *launch);

/* Gives each KernelLaunch in `fn` its `planned` kernel. False after reporting. */
bool plan_launched_kernels(Scheduler *s, IrFunc *fn);

/* In the plan: a KernelLaunch (compiler/ir/stub_calls.h), with these copies of its operands. */
void emit_kernel_launch(Host *host, const IrNode *launch, IrNodes operands);
