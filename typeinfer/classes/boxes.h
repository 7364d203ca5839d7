/* typeinfer/classes/boxes.h: a list or dict in a field that is changed in place, as by
 * `self.history.append(x)`.
 *
 * Containers are values, so such a field holds a *box*: a plain instance whose one field is the
 * container. All who refer to the box see each change, as in Python. Whatever only reads it takes
 * the container out first. */
#pragma once

#include "typeinfer/typer.h"

bool is_box(const Type *type);

bool is_changing_operator(const Call *call); /* of its first operand, if that is a container */

/* For an untyped operation that changes `container` in place. If that was read from a field, the
 * entry point is typed again, with a box there. */
void ask_for_box(Typer *t, const IrNode *container);

/* What to store for the untyped `self.name = value`, whose operands these are. */
Operand boxed_for_field(Typer *t, const IrNode *assignment, Operand self, Operand value);

/* With the container of each box, at any depth of tuples, lists and dicts. */
Operand unboxed(Typer *t, Operand x);

/* The same for a call of a builtin, unless that only passes its arguments on. */
void unbox_arguments(Typer *t, Call *call);

Operand box_attribute(Typer *t, Operand box, Symbol name);

/* A method that box_attribute gave, or an operator that changes its first operand. Declines any
 * other call. */
Operand change_box(Typer *t, const Call *call);
