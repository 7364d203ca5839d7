/* typeinfer/dialects/python_classes.h: what CPython answers when interpreted code asks about the
 * class of a value. Numba cannot tell a Python number from a NumPy scalar, and knows only the
 * attributes that it compiles.
 *
 * A parameter that is declared `int64` or `boolean` may have been either kind to its author, so it
 * is whichever is asked about. */
#pragma once

#include "typeinfer/typer.h"

typedef enum { ANSWER_NO, ANSWER_YES, ANSWER_UNKNOWN } Answer;

/* python_classes.c */
Answer is_python_instance(const Type *type, const Type *class); /* of a number */

/* `type(x)`. That of a number is marked MARK_WEAK, MARK_PASSED or MARK_NUMPY; a dtype is not. */
Operand python_class_of(Typer *t, const Type *type);

/* `==` or `is` where one side is a class or a dtype; `call` is that comparison. */
Answer are_one_class(const Call *call, bool by_identity);

/* python_attributes.c */
bool is_data(const Type *type); /* a number, an array, None, a string or a builtin container */

/* `hasattr` of such a value. It declines others. */
Operand has_python_attribute(Typer *t, const Type *type, const char *name);
Operand refuse_to_tell(Typer *t, const Type *type, const char *name);
