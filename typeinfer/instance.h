/* typeinfer/instance.h: functions typed for one list of argument types, and their cache. */
#pragma once

#include "typeinfer/typer.h"

typedef struct {
    const SsaFunction *function;
    Types parameters;   /* its captures first */
    const Type *result; /* declared; NULL to infer it */
    Mode mode;
    IrNodes constants; /* for each leaf, its value or NULL; empty when none is fixed */
} InstanceKey;

typedef struct Instance {
    InstanceKey key;
    IrFunc *fn;
    const Type *result; /* the error type when typing failed, or while recursion has no base yet */
    Diags diags;        /* warnings and at most one error; each caller passes them on */
    bool in_progress, stale;
} Instance;

/* Finds or makes the instance. It may still be in progress, when the function is recursive. */
Instance *instantiate(Inference *inference, InstanceKey key);

const SsaFunction *ssa_of(Inference *inference, const Function *function);
