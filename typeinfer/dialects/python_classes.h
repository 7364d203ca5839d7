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
Answer is_python_instance(Typer *t, const Type *type, const Type *class);
Answer is_python_subclass(Typer *t, const Type *class, const Type *base);
const char *container_class_name(const Type *type);  /* as "builtins.str"; NULL for other values */
Operand python_class_of(Typer *t, const Type *type); /* it declines what has no builtin class */

/* False after reporting that it is a list on one path and a tuple on another. */
bool require_list_or_tuple(Typer *t, const Type *type);

/* The class of a number, which is not its dtype. In interpreted code it has a `mark`: MARK_WEAK for
 * Python's, MARK_NUMPY for NumPy's, and MARK_EITHER for either. */
Operand scalar_class(Typer *t, const Type *element, unsigned mark);

/* `==` or `is`. It declines where Numba's answer is Python's too. */
Operand compare_as_python(Typer *t, Operand a, Operand b, bool by_identity);

/* Whether `in` finds a NaN, which it does by identity. The code raises if that cannot be told. */
bool are_one_nan(Typer *t, Operand a, Operand b);

/* python_attributes.c */
bool is_data(const Type *type); /* a number, an array, None, a string or a builtin container */

/* `hasattr` of such a value. It declines others. */
Operand has_python_attribute(Typer *t, const Type *type, const char *name);
Operand refuse_to_tell(Typer *t, const Type *type, const char *name);
