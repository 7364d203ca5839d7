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

/* `math.sqrt` for "sqrt": the builtin of that name in the usual packages, or NULL. */
const char *builtin_elsewhere(Typer *t, const char *word);

/* Whether a library name is nearly one of `cuda`'s, as `cuda.threadidx` is. */
bool is_misspelt_namespace(Typer *t, const char *name);
