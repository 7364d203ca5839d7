/* compiler/passes/arrays/arrays.h: the passes on whole-array operations (compiler/ir/nest.h), in
 * the order in which an array function goes through them. Each takes a simplified function whose
 * calls are inlined, but for those of combiners. */
#pragma once

#include "compiler/ir/rewrite.h"
#include "compiler/passes/arrays/access.h"
#include "compiler/passes/tuning/tuner.h"

/* Computes after a loop what it would carry only to say whether an extreme has changed. */
IrFunc *derive_companions(Arena *arena, const IrFunc *fn);

/* Replaces a load by an earlier one from the same address, where nothing is written in between. */
IrFunc *share_loads(Arena *arena, const IrFunc *fn);

/* Moves before each `for` the arithmetic that no round changes, and the checks that rest on it. */
IrFunc *hoist_invariants(Arena *arena, const IrFunc *fn);

/* Drops the added checks that are proved never to fail. */
IrFunc *drop_idle_checks(Arena *arena, const IrFunc *fn);

/* Does that, and makes the checks that follow a loop's counter once, before the loop. The
 * invariants of `fn` must have been hoisted. It may return its input. */
IrFunc *hoist_checks_of_counters(Arena *arena, IrFunc *fn);

/* Marks each `prange` with no evident dependence, and each `range` loop whose rounds are proved
 * independent, as parallel, and has it count from 0 and fold what it carries. Warns of the other
 * loops unless `t->diags` is NULL.
 */
IrFunc *find_parallel_loops(const Tuner *t, Aliases *aliases, const IrFunc *fn);

/* Computes the elements of a new array where they are read, instead of storing them, wherever that
 * means the same and costs little. In a kernel, it does so at any cost if the size is not constant.
 */
IrFunc *fuse_arrays(const Tuner *t, Aliases *aliases, IrFunc *fn, bool is_kernel);

/* Broadcasts by a stride of 0, which the stub can compute, instead of an index of 0; and
 * drops the loops over axes that have one element. */
IrFunc *broadcast_by_strides(Arena *arena, const IrFunc *fn);

/* Splits parallel loops until each nest has one of the forms that schedule.h runs, and gives each
 * round its own part of what the nest allocated. */
IrFunc *flatten_nests(const Tuner *t, IrFunc *fn);

/* The bytes of an `allocate` with constant extents, if they are at most `limit`; else negative. */
Wide constant_bytes_of(const IrNode *allocation, Wide limit);

/* In a rewrite: a local array stands for an allocation of constant size. */
void allocate_locally(IrRewriter *rw, const IrNode *allocation);

/* Gives scratch memory to each local array of a flattened function that two kernels would use. */
IrFunc *share_split_arrays(Arena *arena, IrFunc *fn);

/* Whether an allocation's memory may still be in use when it is made again, in a later round. */
bool outlives_its_round(Arena *arena, const IrFunc *fn, const IrNode *allocation);

/* Makes a kernel's array expressions per-thread loops and local arrays. NULL after reporting one
 * that needs memory of a size not known now. `aliases` gains what the stub must then require. */
IrFunc *lower_kernel_arrays(Compiler *c, Aliases *aliases, IrFunc *kernel);

/* A function that only calls `fn`, so that once that is inlined there is one way out. */
IrFunc *called_once(Arena *arena, const IrFunc *fn);

/* What all variants of a kernel share, and so everything that could change a result. NULL after
 * reporting. */
IrFunc *prepare_kernel(Compiler *c, Aliases *aliases, const IrFunc *typed);
