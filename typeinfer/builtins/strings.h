/* typeinfer/builtins/strings.h: strings in device code are constants. Where different ones meet,
 * as in `"a" if c else "b"`, the value is a *run-time text*: a number that stands for one of them,
 * and its length. */
#pragma once

#include "typeinfer/builtins/memory.h"

/* A constant string as the tuple of its characters, for code that goes through them. */
Operand as_items(Typer *t, Operand x);

bool is_text(const Type *type); /* a string or a run-time text */
const Type *run_time_text_type(Typer *t);
Operand run_time_text(Typer *t, Operand text);

const Bytes *literal_bytes(const Type *type); /* of `b"..."`; NULL for any other type */

/* Bytes can only be stored. Gives an error for any other builtin's call with some, or declines. */
Operand refuse_bytes(Typer *t, const Call *call);

/* Stores a string or bytes throughout `view`, which is of a record's member of the type `field`.
 * As in NumPy, the text is cut to the field's width, or padded with zeros. */
Operand store_text(Typer *t, View view, const Type *field, Operand text);
