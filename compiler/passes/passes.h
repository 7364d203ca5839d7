/* compiler/passes/passes.h: transformations of typed SSA. They know no target, so the CPU runs the
 * very code that the GPU gets, and none but fuse_multiply_adds changes a result.
 * A pass returns a new function and leaves its input alone, unless it says otherwise. */
#pragma once

#include "compiler/ir/rewrite.h"
#include "compiler/program.h"

/* Every pass leaves its result well formed and in order, as the next one expects. */
static inline IrFunc *verified(IrFunc *fn, const char *pass) {
    ir_verify(fn, pass);
    ir_verify_order(fn, pass);
    return fn;
}

/* Inlines all calls but those of combiners, recursive ones and those that would make the code huge,
 * then simplifies. The functions that are still called are fresh copies that belong to the result.
 */
IrFunc *inline_calls(Arena *arena, const IrFunc *fn);

/* Its last step, for each of those functions: turns each `checked` into an `if` that raises, or
 * drops it. It may return its input. */
IrFunc *settle_lazy_checks(Arena *arena, IrFunc *fn);

/* The next step: has the code raise where it could tell a view from the copy that NumPy makes, or
 * the other way round. Drops each `unsure` and `ordered_like`, in place. False after reporting. */
bool settle_views(Compiler *c, Arena *arena, IrFunc *fn);

/* Replaces each `view_marker` and `identity_marker`, in place. The function's last `kept` results
 * outlive it in fields. */
void settle_identities(Arena *arena, IrFunc *fn, size_t kept);

/* Replaces each `table_marker`, in place. */
void settle_tables(Arena *arena, IrFunc *fn);

/* Drops each `listed_marker`. NULL after reporting that its array is written afterwards, or is
 * among the function's last `kept` results. */
IrFunc *settle_listed_arrays(Compiler *c, Arena *arena, IrFunc *fn, size_t kept);

/* Replaces each `transfer_marker`. The function's last `kept` results outlive it in fields. It may
 * return its input, or NULL after reporting. */
IrFunc *settle_transfers(Compiler *c, Arena *arena, IrFunc *fn, size_t kept);

/* Replaces each `draw_marker` and `seed_marker`. NULL after reporting. */
IrFunc *number_draws(Compiler *c, Arena *arena, IrFunc *fn);

/* Where a `for` adds a constant to an integer in each iteration, computes that from its counter. It
 * may return its input. */
IrFunc *compute_counts(Arena *arena, IrFunc *fn);

/* In a builder: the body of `callee` in place of a call. Gives its results. */
IrNodes inline_call_at(IrBuilder *b, const IrFunc *callee, IrNodes args);

/* Inlines the calls of combiners. */
IrFunc *expand_combiners(Arena *arena, const IrFunc *fn, bool fuses_products);

/* Does that, after turning each parallel operation into loops. It may return its input. */
IrFunc *serialise(Arena *arena, IrFunc *fn, bool fuses_products);

/* Turns into loops only those that are ordered, or have too few iterations for many threads. */
IrFunc *serialise_light_work(Arena *arena, const IrFunc *fn);

/* For a target without tensor cores: plain code in place of the operations of
 * compiler/ir/matrices.h. The kernel has `max_threads`. It may return its input. */
IrFunc *expand_matrix_operations(Arena *arena, IrFunc *kernel);

/* Folds, shares equal computations, turns small branches into selects and drops dead code. */
IrFunc *simplify(Arena *arena, const IrFunc *fn);

/* In place: removes what no observable effect depends on. */
void remove_dead_code(Arena *arena, IrFunc *fn);

/* By id: whether that would keep the node if no debugger were to be shown any variable. */
const bool *needed_nodes(Arena *arena, const IrFunc *fn);

/* Without the `variable` operations that would keep an array from being fused away, or without all.
 * It may return its input. */
typedef enum { HIDE_NEW_ARRAYS, HIDE_ALL } Hidden;
IrFunc *hide_variables(Arena *arena, IrFunc *fn, Hidden which);

/* Turns each float32 or float64 product that is added or subtracted into one `fma`. It runs once,
 * before variants are made, so that all of them round alike. */
IrFunc *fuse_multiply_adds(Arena *arena, const IrFunc *fn);

/* Uses value ranges: drops decided tests and negative-index fix-ups, and does 64-bit arithmetic in
 * 32 bits wherever the values fit or only the low bits are used. */
IrFunc *narrow_integers(Arena *arena, const IrFunc *fn);

/* Reports storage beyond the hardware's limits, and what the target cannot do. False on errors. */
bool check_kernel(Compiler *c, IrFunc *kernel, const Interface *interface);

/* Warns, once, if float literals push a loop of a float32 kernel into float64. */
void warn_of_double_promotion(Compiler *c, const IrFunc *kernel);

/* fresh_loads.c: in place, takes what is assumed about other accesses from each load that may be
 * meant to see a write from outside the kernel. */
void keep_loads_fresh(Arena *arena, IrFunc *kernel);
IrVisitor forget_aliasing; /* the same for any one operation */

/* Turns each `raise` into a `fault` and a return, so that its position can be remapped. */
IrFunc *spell_out_faults(Arena *arena, const IrFunc *kernel);
void rewrite_as_fault(IrRewriter *rw, const IrNode *raise); /* without the return */

/* reorderable.c: whether a function of two values, whose calls are inlined, is plainly commutative
 * and, but for rounding and NaNs, associative. */
bool is_plainly_reorderable(Arena *arena, const IrFunc *core);
