/* compiler/ir/markers.h: builtins that the typer emits for a pass to replace. None reaches codegen.
 */
#pragma once

#include "compiler/ir/build.h"

/* (address): a list now has a copy of that array, where Python's refers to it. See
 * compiler/passes/listed_arrays.c. */
extern const Builtin listed_marker;

/* (address): that is where a list keeps those copies. */
extern const Builtin column_marker;

/* (mask, count, n): the place of the nth true element of a new vector of `count` true ones, which
 * never changes. See compiler/passes/arrays/selections.c. */
extern const Builtin selected_marker;

/* (condition): the condition of a branch whose first side makes stub calls, and whose second does
 * the same job without. See compiler/passes/arrays/large_paths.c. */
extern const Builtin large_marker;

/* The first gives a uint64 from which no other draw's is near, and the second (seed) starts them
 * afresh. See compiler/passes/draws.c. */
extern const Builtin draw_marker, seed_marker;

/* (copy's, source's, copy's address, Doubt): the address or a stride of a copy between host and
 * device. It is the source's where nothing could tell. See compiler/passes/transfers.c. */
extern const Builtin transfer_marker;

/* Whether the source was of a kind that is copied may depend on the caller, or on the path. */
typedef enum { DOUBT_NONE, DOUBT_CALLER, DOUBT_PATH } Doubt;

/* The first (address, whether it is just like its source, the source's address) gives the address
 * of a view, which is a new object. The second (address, address, whether their leaves are equal)
 * says whether two arrays are one object. See compiler/passes/identities.c. */
extern const Builtin view_marker, identity_marker;

/* (address): whether it may point into a constant table. See compiler/passes/tables.c. */
extern const Builtin table_marker;

/* The time in seconds once all earlier work is done, and the number of multiprocessors. See
 * compiler/entry/host_code.c. */
extern const Builtin clock_marker, processors_marker;

/* (): a field of a handle has been assigned, or would be on an exception. See
 * compiler/entry/handle_changes.c. */
extern const Builtin changed_marker;

static inline bool is_marker(const IrNode *node, const Builtin *marker) {
    return node->op == IR_BUILTIN && node->as.builtin == marker;
}

bool has_marker(const IrFunc *fn, const Builtin *marker);
IrFunc *without_marker(Arena *arena, const IrFunc *fn, const Builtin *marker); /* of no value */
