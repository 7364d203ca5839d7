/* typeinfer/array_function.h: types a NumPy function that is to become a C function. */
#pragma once

#include "typeinfer/infer.h"

/* The function typed by NumPy 2's rules. Its parameters are the leaves of `parameters`; any that
 * follow keep their defaults. It returns the leaves of `*result`, which is None, a number, an array
 * or a tuple of those, and then the leaves of each instance parameter as they are at the end.
 * A signature of `jit` for these parameters declares the result. Returns NULL after reporting one
 * error to `c->diags`. */
IrFunc *infer_array_function(Inference *inference, const Function *function, const Jit *jit_or_null,
                             Types parameters, const Type **result);
