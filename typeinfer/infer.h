/* typeinfer/infer.h: turns a function's untyped SSA into typed SSA, for given argument types.
 * Types belong to definitions, not names: `x` may be int64 here and float32 further down. Where
 * paths join, the types are unified and each conversion becomes explicit. Branches that are
 * constant for the argument types are pruned first. Values are flattened to their leaves on the
 * way, so later stages see only scalars and addresses. Nothing here calls LLVM. */
#pragma once

#include "frontend/eval/evaluator.h"

typedef struct Inference Inference;

Inference *inference_new(Compiler *c, Evaluator *ev);

/* The typed kernel, whose parameters are the leaves of `parameters`, in order. Functions that it
 * calls are typed once for each list of argument types and shared.
 * The last of those stand for the `outer` numbers. Returns NULL after reporting one error to
 * `c->diags`. */
IrFunc *infer_kernel(Inference *inference, const Jit *kernel, Types parameters, OuterNumbers outer);
