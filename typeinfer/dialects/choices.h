/* typeinfer/dialects/choices.h: functions among which interpreted code chooses as it runs.
 *
 *     sweep = red if step % 2 else black
 *     sweep[grid, block](u)
 *
 * A *choice* is a bundle of a tag and its alternatives. A call of it branches on the tag. */
#pragma once

#include "typeinfer/typer.h"

bool is_choice(const Type *type);

/* Whether they are different functions or kernels, or choices of them, in code that may choose. */
bool needs_choice(const Typer *t, const Type *a, const Type *b);
const Type *join_choices(Typer *t, const Type *a, const Type *b);
Operand convert_to_choice(Typer *t, Operand value, const Type *choice);

/* Branches on the tag, and joins what `handle` gives for each alternative. */
typedef Operand ChoiceHandler(Typer *t, Operand alternative, const void *context);
Operand for_chosen(Typer *t, Operand choice, ChoiceHandler *handle, const void *context);
