/* typeinfer/builtins/identity.h: `a is b`, for arrays. */
#pragma once

#include "typeinfer/typer.h"

/* `result`, which is marked if it is a view of `source` and the program compares arrays. `name` is
 * the builtin's. */
Operand as_new_view(Typer *t, const char *name, Operand source, Operand result);

extern const Builtin identity_rows[];
