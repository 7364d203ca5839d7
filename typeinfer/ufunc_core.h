/* typeinfer/ufunc_core.h: types the function that a ufunc, gufunc or reduction loops over. */
#pragma once

#include "typeinfer/infer.h"

/* `*result` is the declared type, or NULL to have it inferred as a number. Returns NULL after
 * reporting one error. */
IrFunc *infer_ufunc_core(Inference *inference, const Jit *jit, Types parameters,
                         const Type **result);
