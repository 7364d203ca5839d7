/* typeinfer/dialects/results.h: the one C type of a result that is a union (unions.h).
 *
 *     best = limit                          `limit` is declared `float`, so C passed a double
 *     for x in a: best = min(best, x)       a float32, if any is smaller
 *     return best                           a double, so that C can tell it from `limit`
 *
 * A result has its exact type, with one exception that is part of the stable C interface. Where a
 * function's own number or tuple has a Python float that no parameter gave, as after `best = 1e30`,
 * it has its common type. The code raises if that would make it zero or infinite. */
#pragma once

#include "typeinfer/typer.h"

/* `is_exact` leaves out the exception. */
const Type *type_for_caller(Typer *t, const Type *type, bool is_exact);
Operand value_for_caller(Typer *t, Operand x, bool is_exact);

/* The marks that decide this, and MARK_EITHER (python_classes.h): for a parameter's type, for a
 * constant, and for what an operator makes of `args`. */
const Type *as_passed(Compiler *c, const Type *type);
bool is_modest(double number);
Operand with_origin(Typer *t, Operand result, Operands args);
