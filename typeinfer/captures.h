/* typeinfer/captures.h: a closure holds the values of the variables that it captures, where
 * Python's reads them when it runs. So a function that has late variables brings each value up to
 * date as it reads it, and a loop does so to its iterable for each item. */
#pragma once

#include "typeinfer/typer.h"

/* `value`, in which every closure and view, at any depth, has those values for those variables.
 * A variable may be NULL. The fields of an instance are changed in place. */
Operand with_current_values(Typer *t, Operand value, LateVariables variables, Operands values);
