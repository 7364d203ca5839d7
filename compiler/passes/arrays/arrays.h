/* compiler/passes/arrays/arrays.h: the passes on parallel operations (compiler/ir/parallel.h), in
 * the order in which an array function goes through them. Each takes a simplified function whose
 * calls are inlined, but for those of combiners. One that does not promise to leave it alone, by
 * `const`, returns it if it finds nothing to do. */
#pragma once

#include "compiler/analysis/alias.h"
#include "compiler/ir/parallel.h"
#include "compiler/ir/rewrite.h"
#include "compiler/passes/tuner.h"

/* Makes a reduction of what a loop carries only to say whether an extreme has changed. */
IrFunc *untie_companions(Arena *arena, IrFunc *fn);

/* Replaces a load by an earlier one from the same address, where nothing is written in between. */
IrFunc *share_loads(Arena *arena, IrFunc *fn);

/* Moves before each `for` and parallel operation the arithmetic that no iteration changes, and the
 * checks that rest on it. */
IrFunc *hoist_invariants(Arena *arena, const IrFunc *fn);

/* Drops the added checks that are proved never to fail, and any branch that ranges rule out. */
IrFunc *drop_idle_checks(Arena *arena, const IrFunc *fn);

/* Does that, and makes the checks that follow a loop's counter once, before the loop. The
 * invariants of `fn` must have been hoisted. */
IrFunc *hoist_checks_of_counters(Arena *arena, IrFunc *fn);

/* Where all that keeps a loop in order is that it overwrites what earlier iterations read, loads
 * those elements into a new array first. */
IrFunc *take_snapshots(const Tuner *t, Aliases *aliases, IrFunc *fn);

/* Skews each nest of loops that are all in order, if that leaves the inner ones independent.
 * Without `is_for_gpu` the nests are only marked, unless this is forced. */
IrFunc *make_wavefronts(const Tuner *t, Aliases *aliases, IrFunc *fn, bool is_for_gpu);

/* Makes a parallel operation of each `range` loop whose iterations are proved independent, and of
 * each `prange` with no evident dependence. Warns of the other loops unless `t->diags` is NULL. */
IrFunc *parallelise_loops(const Tuner *t, Aliases *aliases, IrFunc *fn);

typedef struct {
    bool is_kernel;  /* which fuses at any cost an array whose size is not constant */
    Map overwritten; /* allocations not fused, because a write may change what they are made of */
} Fusion;

/* Computes the elements of a new array where they are read, instead of storing them, wherever that
 * means the same and costs little. */
IrFunc *fuse_producers(const Tuner *t, Aliases *aliases, IrFunc *fn, Fusion *fusion);

/* Makes one parallel operation of several that go over the same space and read the same array. */
IrFunc *fuse_siblings(const Tuner *t, Aliases *aliases, IrFunc *fn);

/* Broadcasts by a stride of 0, which the stub can compute, instead of an index of 0; and drops the
 * axes that have one element. */
IrFunc *broadcast_by_strides(Arena *arena, const IrFunc *fn);

/* Gives a fixed extent and a guard to each map whose extent grows or shrinks along the operation
 * around it. */
IrFunc *pad_triangles(const Tuner *t, IrFunc *fn);

/* Splits and merges nested parallel operations until each outermost one is what a single launch can
 * run (compiler/analysis/segments.h), and gives each iteration its own part of what it allocated.
 * Those that are left are all heavy. */
IrFunc *flatten(const Tuner *t, IrFunc *fn);

/* Makes one map of each loop around maps whose points never meet, with the loop inside it. */
IrFunc *interchange_loops(const Tuner *t, Aliases *aliases, IrFunc *fn);

/* Of a flattened function: makes one step of several that go over the same rows, and keeps those
 * for the extents at which that does not pay. */
IrFunc *fuse_phases(const Tuner *t, Aliases *aliases, IrFunc *fn);

/* These replace the markers of compiler/ir/markers.h. Each may return its input. */
IrFunc *settle_selections(Arena *arena, IrFunc *fn);
IrFunc *settle_large_paths(Arena *arena, IrFunc *fn);

/* local.c: arrays that live in one thread. */

/* The bytes of an `allocate` with constant extents, if they are at most `limit`; else negative. */
Wide constant_bytes_of(const IrNode *allocation, Wide limit);

/* Makes local arrays of the small allocations in loops whose iterations each run in one thread. */
IrFunc *localise_small_arrays(Arena *arena, const IrFunc *fn);

/* Whether an allocation's memory may still be in use when a later iteration makes it again. */
bool outlives_its_iteration(const IrFunc *fn, const Regions *regions, const IrNode *allocation);

/* Makes a kernel's array expressions per-thread loops and local arrays. NULL after reporting one
 * that needs memory of a size not known now. `aliases` gains what the stub must then require. */
IrFunc *lower_kernel_arrays(Compiler *c, Aliases *aliases, IrFunc *kernel);
