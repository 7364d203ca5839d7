/* typeinfer/sharing.h: lists and dicts that cross a call.
 * They are values, which is Python's meaning only while one that changes has a single name.
 * frontend/ssa/second_names.c says where to look. A call may also return a container that
 * is *borrowed*, since something else still refers to it, or keep an argument in a field. Either is
 * refused if the caller then changes that container. */
#pragma once

#include "typeinfer/typer.h"

BuiltinTyper require_unshared;

/* Around the typing of each untyped operation. The second gives `result`, or an error. */
Borrowing begin_operation(Typer *t);
Operand end_operation(Typer *t, const IrNode *node, Borrowing outer, Operand result);

void note_return(Typer *t, IrNode *value); /* which is untyped, like the next */

/* Whether it may be a container that a variable or anything else refers to. */
bool has_a_name(Typer *t, IrNode *value);

/* A field is given such a value, or such a container's items. */
void note_kept(Typer *t, const Type *type);
void note_items_kept(Typer *t, const Type *container);
