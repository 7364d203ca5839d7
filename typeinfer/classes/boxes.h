/* typeinfer/classes/boxes.h: a list or dict in a field that is changed in place, as by
 * `self.history.append(x)`, or an empty list inside another container, as in `log["t"].append(x)`.
 *
 * Containers are values, so such a field holds a *box*: a plain instance with the container.
 * All who refer to the box see each change, as in Python. Whatever only reads
 * it takes the container out first. */
#pragma once

#include "typeinfer/typer.h"

bool is_box(const Type *type);
const Type *unboxed_type(const Inference *inference, const Type *type); /* a box's container's */

bool is_changing_operator(const Call *call); /* of its first operand, if that is a container */

/* For an untyped operation that changes `container` in place. If that was read from a field or is
 * an item, the entry point is typed again, with boxes. */
void ask_for_box(Typer *t, const IrNode *container);

/* What to store for the untyped `self.name = value`, whose operands these are. */
Operand boxed_for_field(Typer *t, const IrNode *assignment, Operand self, Operand value);

/* The items of an untyped tuple or list, or of a pair of a dict. */
Operands with_inner_lists_boxed(Typer *t, const IrNode *display, Operands items);

Operand opened(Typer *t, Operand x);        /* what a box or a live view has now; else `x` */
Operand unboxed(Typer *t, Operand x);       /* the same at any depth of tuples, lists and dicts */
Operand for_iterating(Typer *t, Operand x); /* a live view of a box; else `x` */

/* Opens the boxes that a builtin reads, and not those that it only passes on. */
void unbox_arguments(Typer *t, Call *call);

Operand box_attribute(Typer *t, Operand box, Symbol name);

/* A method that box_attribute gave, or an operator that changes its first operand. Declines any
 * other call. */
Operand change_box(Typer *t, const Call *call);
