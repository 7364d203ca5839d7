/* frontend/eval/evaluator.h: computes module scope at compile time.
 * This is a small interpreter of our own: no Python runs, only source and data files are read, and
 * the work is bounded. Evaluating never reports an error, other than for a file that cannot be
 * parsed; whatever fails is an unknown object (frontend/eval/object.h). */
#pragma once

#include "frontend/eval/object.h"

typedef struct Evaluator Evaluator;

/* A `-D [OWNER.]NAME=EXPR`, or with no expression an `--assume-unchanged [OWNER.]NAME`. */
typedef struct {
    const char *owner; /* dotted: a module, class or function; "" for the file itself */
    Symbol name;
    Span name_span;
    const Ast *expression;
    Object *value; /* the latest */
    bool is_assigned, is_read, is_evaluating;
} Define;
typedef VEC(Define *) Defines;

/* Costly work is put off: long computations, and reading large packages. Its result is an unknown,
 * and if a message then shows that this was needed, the file is evaluated again with more effort.
 */
typedef struct {
    Symbols granted; /* the subjects of those unknowns */
    unsigned rounds;
    size_t steps; /* of the statements that this round gave up, past the first few of each */
} Effort;

typedef struct {
    /* Whether device code knows a library name, such as "math.sqrt"; star imports need to ask. */
    bool (*is_builtin)(const char *name);
    Strings import_path; /* searched after the file's own folder or package root */
    Defines defines, assumed;
    Strings requested; /* the dotted names of entry points, which are compiled and not run */
    Effort *effort;
} EvaluatorSetup;

/* NULL after reporting. */
Define *parse_define(Compiler *c, const char *text);
Define *parse_assumption(Compiler *c, const char *text);

Evaluator *evaluator_new(Compiler *c, EvaluatorSetup setup);

/* Runs a file's top level as an import would, then makes unknown what the code that did not run
 * could change. NULL after reporting a syntax error, or a `-D` that cannot be computed. */
Module *evaluate_module(Evaluator *ev, const Source *source);

const Map *modules_by_path(const Evaluator *ev); /* those that were read */

/* Grants the work that the messages so far blame. True if there is any, so that a new evaluator
 * would get further. */
bool grant_more_effort(Evaluator *ev);

/* Looking a name up counts as reading its `-D`; so does this. */
void note_read(Evaluator *ev, const Object *value);
void warn_of_unread_defines(Evaluator *ev);

/* The NAME of the `-D` that supplies what `function` reads by the dotted name `spelling`. */
const char *supplying_name(Evaluator *ev, const Function *function, const char *spelling);

/* A folder above the main file's, or the `src` in one, with the module that `unknown` lacks; or
 * NULL. The option is "-I DIR" then. */
const char *folder_of_missing_module(Evaluator *ev, const Object *unknown);
const char *import_option(Evaluator *ev, const Object *unknown);

/* A function of runtime/prelude/, as "module.function". Its file is parsed on first use. */
Function *prelude_function(Evaluator *ev, const char *name);

/* "numpy_shapes.reshape" is `reshape` in runtime/prelude/host/numpy_shapes.py. NULL if unbound. */
Object *host_object(Evaluator *ev, const char *name);

/* Calls "module.function" of runtime/prelude/host/ with a budget of its own. An exception comes
 * back as an unknown. */
Object *call_prelude_alone(Evaluator *ev, const char *name, Objects values);

/* In order, the tuples that runtime/prelude/host/numba_extending.py has registered. Each ends with
 * None, or with an unknown for the branch that it was registered in if that may not run. */
Objects registered_overloads(const Evaluator *ev);

/* What a name means in `function` when it is not local; NULL when nothing binds it. */
Object *function_global(Evaluator *ev, const Function *function, Symbol name);
void suggest_globals(const Function *function, Suggestion *suggestion);

/* The module that one alias of an `import` in `function` binds, or that a `from` reads. Loading
 * it is put off, so that it runs after the top level, and only if compiled code needs it. */
Object *function_import(Evaluator *ev, const Function *function, const Ast *statement,
                        const Ast *alias);

/* `object.name`; NULL when there is no such attribute. */
Object *object_attribute(Evaluator *ev, Object *object, Symbol name, Span span);

/* The value of an expression that has only literals in it. */
Object *evaluate_literals(Evaluator *ev, const Ast *expression);

/* The same where it may also have the names that `function` sees around it. */
Object *evaluate_beside(Evaluator *ev, const Function *function, const Ast *expression);

/* The type that `object` names: Numba's, NumPy's, Python's, or a string. NULL if it names none. */
const Type *object_as_type(Evaluator *ev, const Object *object);

/* What a dotted name means in `module`; NULL when nothing binds it. The name may lead into a
 * function, whose body then runs as far as it can: parameters take their `-D`, else what the
 * file's calls give them, else their default.
 * A kernel that a decorator hides is found behind it. */
Object *find_by_name(Evaluator *ev, Module *module, const char *name);

/* Something in Numba, NumPy or the standard library, by any of its dotted names. */
Object *library_object(Evaluator *ev, const char *name);

/* The same, but NULL unless we know it. */
Object *library_member(Evaluator *ev, const char *package, Symbol name);

/* The type that an annotation of `function` names; NULL if it names none, or is NULL itself.
 * Here and in a `--sig`, `int`, `float` and `complex` are marked as Python numbers. */
const Type *annotated_type(Evaluator *ev, const Function *function, const Ast *annotation);

/* Reads a signature object, string or tuple of types. NULL on success, else the problem. */
Diag *read_signature(Evaluator *ev, Object *object, Span span, Signature *signature);

/* Reads the tuple `types` and the optional `result` of a `--sig`, in which the names that `files`
 * maps to objects mean those. NULL, or else the problem. */
Diag *option_signature(Evaluator *ev, Module *module, Map files, const Ast *types,
                       const Ast *result, Signature *signature);

/* Whether a decorated `def` left a kernel behind `name`, which holds something else now. Gives a
 * `cuda.jit` function for it, with a `problem` if that is in doubt; otherwise NULL. */
Object *hidden_kernel(Evaluator *ev, const Scope *scope, Symbol name);

/* The plain function that `name` was defined as, whatever decorators made of it; or NULL. */
const Function *defined_function(const Scope *scope, Symbol name);

/* The local names of `function` once its body has run as far as it can. */
Scope *probe_function(Evaluator *ev, const Function *function);
