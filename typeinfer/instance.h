/* typeinfer/instance.h: functions typed for one list of argument types, and their cache. */
#pragma once

#include "typeinfer/typer.h"

typedef struct {
    const SsaFunction *function;
    Types parameters; /* its captures first; a kernel may leave out the last, which have defaults */
    const Type *result; /* declared; NULL to infer it */
    Mode mode;
    IrNodes constants;    /* for each leaf, its value or NULL; empty when none is fixed */
    size_t outer_numbers; /* how many of the last parameters are those; see Inference */
    bool drops_result;    /* it gives None, whatever it returns */
    bool is_entry;        /* its caller is C, so its result differs; `instantiate` sets this */
} InstanceKey;

typedef struct Instance {
    InstanceKey key;
    IrFunc *fn;
    const Type *result; /* the error type when typing failed, or while recursion has no base yet */
    Diags diags;        /* warnings, or else errors; each caller passes them on */
    IrNodes constants;  /* for each leaf of the result, its value or NULL; may be empty */
    Borrowing borrowing;
    bool in_progress, stale;
    bool has_wish;      /* see Inference */
    bool returns_self;  /* of a handle's method, whose result is then None */
    bool returns_local; /* its error is that the result refers to one of its local arrays */
} Instance;

bool keys_equal(const InstanceKey *a, const InstanceKey *b);

/* Finds or makes the instance. It may still be in progress, when the function is recursive. */
Instance *instantiate(Inference *inference, InstanceKey key);

const SsaFunction *ssa_of(Inference *inference, const Function *function);

/* constant_call.c: the integers that `fn` returns for constant arguments, if it computes them
 * quickly and does nothing else; otherwise none. */
IrNodes constant_call(Arena *arena, const IrFunc *fn, IrNodes args);

/* The same for results of any type, which may differ from the target's in a last bit. */
IrNodes sample_call(Arena *arena, const IrFunc *fn, IrNodes args);
