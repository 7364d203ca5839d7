/* compiler/analysis/segments.h: the nests of parallel operations that one launch can run.
 *
 *     map over the outputs:
 *         prologue                which writes nothing, if there is an inner operation
 *         reduce or scan          over the *terms* of one output: its *segment*
 *         epilogue
 *
 * Or a map over *rows* holds nothing but *phases*: maps with one axis, which run one after another.
 * A phase with one point may have the form above.
 *
 * Any other parallel operation inside the map runs in order, in one thread. */
#pragma once

#include "compiler/ir/parallel.h"

typedef struct {
    const IrNode *map, *inner; /* `inner` may be NULL; then all is prologue */
    IrNodes prologue, epilogue;
} Segments;

/* Pure, or a load that the nest's own writes cannot change: any thread may repeat it. */
bool is_light(const IrNode *node);

/* Whether the extents of `inner` are the same in all iterations of `outer`. */
bool has_fixed_extents(const IrNode *outer, const IrNode *inner);

/* Whether `node`, which stands directly in `outer`, can be spread over threads along with it. */
bool can_spread_within(const IrNode *outer, const IrNode *node);

/* Whether `node` may come before `inner` in the same launch. */
bool can_precede(const IrNode *node, const IrNode *inner);

/* Of a map or scatter that has been flattened. */
Segments segments_of(const IrNode *map);
bool is_in_phases(const IrNode *map);

/* An iteration that has no loop but under one test at its end, as `if j <= i:`. For any other,
 * `condition` is NULL and all is `inside`. */
typedef struct {
    IrNodes outer;
    const IrNode *condition;
    IrNodes inside;
} Guard;

Guard guard_of(const IrNode *map);
