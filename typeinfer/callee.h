/* typeinfer/callee.h: a function of the program, with the values that it brings along. */
#pragma once

#include "typeinfer/typer.h"

typedef struct {
    const SsaFunction *function;
    const Jit *jit;
    Operands captures;
    Operands defaults; /* of an inner function, in order */
    bool is_inlined;   /* Numba copies it into its caller before typing either */
} Callee;

/* The `function` is NULL unless the value is a function, an inner one, or either under a decorator
 * of Numba's. */
Callee callee_of(Typer *t, Operand value);

/* Appends its captures, and then a value for each parameter; false after reporting. */
bool bind_call(Typer *t, const Callee *callee, const Call *call, Operands *args);

Operand call_callee(Typer *t, const Callee *callee, const Call *call);

/* For each leaf, its value if that is a constant integer, else NULL; empty if none is. */
IrNodes integer_constants(Typer *t, IrNodes leaves);
