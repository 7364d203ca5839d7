/* typeinfer/array_function.h: types a NumPy function that is to become a C function. */
#pragma once

#include "typeinfer/instance.h"

InstanceKey array_function_key(Inference *inference, const Jit *jit, Signature signature);

/* The function of `jit`, typed by the rules under which its author ran it. Its parameters are the
 * leaves of `parameters`; any that follow keep their defaults. It returns the leaves of `*result`,
 * and then those of each instance parameter as they are at the end. `*result` is declared, or NULL
 * to have it set to None, a number, an array or a tuple of those. Returns NULL after reporting one
 * error to `c->diags`. */
IrFunc *infer_array_function(Inference *inference, const Jit *jit, Types parameters,
                             const Type **result, bool *returns_self);
