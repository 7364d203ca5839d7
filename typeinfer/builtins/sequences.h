/* typeinfer/builtins/sequences.h: iteration and unpacking.
 * Everything that device code can iterate has a length and can give its nth item, so every `for`
 * is a counted loop. */
#pragma once

#include "typeinfer/typer.h"

bool is_iterable(const Type *type);

typedef struct {
    Operand iterable;
    IrNodes bounds; /* start, stop and step of the loop's counter */
} Iteration;

/* If `iterable` is not one, this reports it, and the items are errors. */
Iteration begin_iteration(Typer *t, Operand iterable);
Operand iteration_item(Typer *t, const Iteration *iteration, IrNode *counter);

/* True, with the items, when they differ in type and one loop cannot serve them all. */
bool needs_unrolling(Typer *t, Operand iterable, Operands *items);

/* `count` values, of which the one at `star` (or none: SIZE_MAX) takes the surplus as a tuple.
 * Empty after an error. */
Operands unpack(Typer *t, Operand value, size_t count, size_t star);

/* tuples.c: the one type of all members, or NULL; and the member at a run-time index in range. */
const Type *uniform_member(const Type *tuple);
Operand pick_member(Typer *t, Operand tuple, IrNode *index);
