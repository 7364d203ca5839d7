/* typeinfer/misfit.h: the errors for a call that no builtin takes. Each returns the error operand.
 */
#pragma once

#include "typeinfer/builtins/table.h"
#include "typeinfer/typer.h"

/* There is no builtin of this name. */
Operand report_unsupported(Typer *t, const char *name);

/* None of `rows` takes the call's arguments: names their types, and the likeliest fix. */
Operand report_misfit(Typer *t, Rows rows, const Call *call);
