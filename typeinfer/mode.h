/* typeinfer/mode.h: what changes the meaning of a function, beside its argument types.
 * A function gives the values that it gave where its author ran it. Its decorator says where that
 * was; one with no decorator takes after its caller. */
#pragma once

#include "frontend/eval/evaluator.h"

typedef enum {
    RULES_CUDA,      /* numba-cuda's, which are those of the builtin tables */
    RULES_NUMBA_CPU, /* those of Numba's CPU target */
    RULES_PYTHON,    /* CPython's, with NumPy 2 */
} Rules;

/* Whether the code is under `functools.cache`, and that function was given an instance. See
 * typeinfer/caches.h. */
typedef enum { CACHED_NOT, CACHED_BY_VALUE, CACHED_BY_INSTANCE } Caching;

typedef struct {
    Rules dialect;          /* the rules of the user's function */
    Rules rules;            /* those in force, which differ while a builtin is being expanded */
    bool weak_literals;     /* a Python number takes the type of the number beside it */
    bool in_array_function; /* and not in one thread of a kernel or ufunc */
    bool checks_divisors;   /* under Numba's rules: dividing by zero raises */
    bool trusts_prange;     /* a `prange` here promises independent iterations */
    const Map *locals;      /* Symbol to the Type that the decorator gives that variable; or NULL */
    bool fast_math;
    bool shows_variables; /* to a debugger */
    Caching caching;
} Mode;

bool modes_equal(Mode a, Mode b);

/* `mode` with other rules in force. */
Mode mode_under(Mode mode, Rules rules);

/* The mode of an entry point of each kind. */
Mode kernel_mode(const Settings *settings, const Jit *jit);
Mode ufunc_mode(const Settings *settings, const Jit *jit);
Mode array_function_mode(const Settings *settings, const Jit *jit);

/* The mode of a user's function that code in mode `caller` calls. `jit` is NULL if the function has
 * no decorator, or is copied into its caller before either is typed. */
Mode callee_mode(const Settings *settings, Mode caller, const Jit *jit);

/* The mode of the body of a `prange` that is trusted. */
Mode prange_body_mode(const Settings *settings, Mode mode);
