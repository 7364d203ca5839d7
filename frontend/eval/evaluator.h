/* frontend/eval/evaluator.h: computes module scope at compile time.
 * This is a small interpreter of our own: no Python runs, nothing but source is read, and the work
 * is bounded. Evaluating never reports an error, other than for a file that cannot be parsed;
 * whatever fails is an unknown object (frontend/eval/object.h). */
#pragma once

#include "frontend/eval/object.h"

typedef struct Evaluator Evaluator;

typedef struct {
    /* Whether device code knows a library name, such as "math.sqrt"; star imports need to ask. */
    bool (*is_builtin)(const char *name);
} EvaluatorSetup;

Evaluator *evaluator_new(Compiler *c, EvaluatorSetup setup);

/* Runs a file's top level as an import would. NULL after reporting a syntax error. */
Module *evaluate_module(Evaluator *ev, const Source *source);

/* A function of runtime/prelude/, as "module.function". Its file is parsed on first use. */
Function *prelude_function(Evaluator *ev, const char *name);

/* What a name means in `function` when it is not local; NULL when nothing binds it. */
Object *function_global(Evaluator *ev, const Function *function, Symbol name);
void suggest_globals(const Function *function, Suggestion *suggestion);

/* `object.name`; NULL when there is no such attribute. */
Object *object_attribute(Evaluator *ev, Object *object, Symbol name, Span span);

/* The value of an expression that has only literals in it. */
Object *evaluate_literals(Evaluator *ev, const Ast *expression);

/* The type that `object` names: Numba's, NumPy's, Python's, or a string. NULL if it names none. */
const Type *object_as_type(Evaluator *ev, const Object *object);

/* What a dotted name means in `module`; NULL when nothing binds it. */
Object *find_by_name(Evaluator *ev, Module *module, const char *name);

/* The type that an annotation of `function` names; NULL if it names none, or is NULL itself. */
const Type *annotated_type(Evaluator *ev, const Function *function, const Ast *annotation);

/* Reads the tuple `types` and the optional `result` of a `--sig`. NULL, or else the problem. */
Diag *option_signature(Evaluator *ev, Module *module, const Ast *types, const Ast *result,
                       Signature *signature);
