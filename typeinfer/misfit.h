/* typeinfer/misfit.h: errors and advice for operands that do not fit. A report gives the error
 * operand.
 */
#pragma once

#include "typeinfer/builtins/table.h"
#include "typeinfer/typer.h"

/* There is no builtin of this name. */
Operand report_unsupported(Typer *t, const char *name);

/* None of `rows` takes the call's arguments: names their types, and the likeliest fix. */
Operand report_misfit(Typer *t, Rows rows, const Call *call);

/* How to get a real number from a value of this type; NULL if there is nothing to say. */
const char *advice_for_number(Typer *t, const Type *type);
