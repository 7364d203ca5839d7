/* frontend/eval/function.h: functions, and what Numba's decorators say about them. */
#pragma once

#include "compiler/ir/ir.h"
#include "frontend/eval/scope.h"

typedef struct Function {
    const Ast *tree; /* a def or lambda */
    const char *dotted_name;
    Scope *scope;     /* where it was defined */
    Objects defaults; /* one for each parameter; NULL where there is none */
    Map frozen;       /* its globals as they were when Numba would have compiled it */
    bool is_frozen;
    Object *doubtful_launch;   /* why it is not known whether that happened; or NULL */
    const Type *launched_with; /* a tuple; NULL if not known */
    Map calls;                 /* see note_call */
    Map attributes;
    Diag *problem;            /* why device code cannot call it, or NULL */
    Object *kernel;           /* the latest that `cuda.jit` made of it, or NULL */
    struct Function *wrapped; /* the def that decorators made it of, or NULL */
} Function;

/* Whether it has `count` parameters, or more that need no argument. */
static inline bool function_takes(const Function *function, size_t count) {
    while (count < function->defaults.count && function->defaults.items[count]) count++;
    return count == function->defaults.count ||
           (count + 1 == function->defaults.count && ast_keyword_collector(function->tree));
}

typedef struct {
    Types parameters;
    const Type *result; /* NULL when it is left to be inferred */
} Signature;
typedef VEC(Signature) Signatures;

typedef enum { JIT_CUDA, JIT_CPU, JIT_VECTORIZE, JIT_GUVECTORIZE, JIT_REDUCE } JitKind;

typedef enum { ERROR_MODEL_INHERITED, ERROR_MODEL_PYTHON, ERROR_MODEL_NUMPY } ErrorModel;

/* A function under one of Numba's decorators. */
typedef struct {
    JitKind kind;
    Function *function; /* NULL while the decorator has only its options */
    Span span;          /* of the decorator */
    Module *made_by;    /* whose top-level code was running */
    Signatures signatures;
    bool is_device, debug, targets_cuda, no_opt;
    bool is_interpreted; /* CPython runs it: `forceobj=True`, or it has no decorator after all */
    Object *wrapper;     /* of an entry point: what is called with its parameters; or NULL */
    bool is_cached_property;
    bool is_parallel;
    ErrorModel error_model;
    Map locals;          /* Symbol to the Type that `locals=` gives that variable */
    bool is_inlined;     /* `inline="always"`: Numba inlines it before typing */
    int shared_carveout; /* the percentage plus one; 0 for the default */
    Object *link;        /* as given, or NULL */
    KernelOptions options;
    const char *layout; /* of a gufunc */
    Object *identity;   /* of a ufunc, as given; or NULL. As in NumPy, any one allows reordering */
    Diag *problem;      /* with the decorator's arguments; reported if the function is used */
    bool is_problem_in_signature; /* so that a `--sig` makes it moot */
    Diag *warning;
    Object
        *unknown_first; /* the argument that is the function or its signature, if that is unknown */
} Jit;

/* A variable of the function around a kernel, which only a run of that function could compute. */
typedef struct {
    Symbol name;
    const Object *unknown; /* its value here */
    const Type *type;      /* NULL if the source does not show it */
} OuterNumber;
typedef VEC(OuterNumber) OuterNumbers;
