/* typeinfer/builtins/strings.h: strings in device code are constants. Where different ones meet,
 * as in `"a" if c else "b"`, the value is a *run-time text*: a number that stands for one of them,
 * and its length. */
#pragma once

#include "typeinfer/typer.h"

bool is_text(const Type *type); /* a string or a run-time text */
const Type *run_time_text_type(Typer *t);
Operand run_time_text(Typer *t, Operand text);
