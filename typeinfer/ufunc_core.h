/* typeinfer/ufunc_core.h: types the function that a ufunc, gufunc or reduction loops over. */
#pragma once

#include "typeinfer/infer.h"

/* `*result` is the declared type, or NULL to have it inferred as a number. Returns NULL after
 * reporting one error. */
IrFunc *infer_ufunc_core(Inference *inference, const Jit *jit, Types parameters,
                         const Type **result);

/* associativity.c: for a typed core of two values of its result's type, sample values on which it
 * visibly is not associative, as in "f(f(1, 2), 3) is 16, but f(1, f(2, 3)) is 34". Else NULL. */
const char *show_not_associative(Arena *arena, const IrFunc *core, const char *name);

/* Whether a reduction by such a core, under `jit`, may take its terms in any order. */
bool may_reorder_terms(Arena *arena, const Jit *jit, const IrFunc *core);
