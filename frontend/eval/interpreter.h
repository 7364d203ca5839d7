/* frontend/eval/interpreter.h: what the parts of the evaluator share. Private to this folder. */
#pragma once

#include "frontend/eval/evaluator.h"

struct Evaluator {
    Compiler *c;
    Arena *arena;
    EvaluatorSetup setup;
    Map modules;      /* Symbol to Module */
    Module *running;  /* whose top level is being run */
    Scope type_scope; /* where signatures in strings are evaluated */
    Object *none;
    Object *returned; /* while FLOW_RETURN unwinds */
    Object *raised;   /* the unknown that stands for an exception in flight, or NULL */
    const char *raised_class;
    size_t steps, depth;
};

/* How a statement ended. Exceptions travel in `raised`. */
typedef enum { FLOW_NEXT, FLOW_BREAK, FLOW_CONTINUE, FLOW_RETURN, FLOW_RAISE } Flow;

/* scope.c */
Scope *scope_new(Evaluator *ev, ScopeKind kind, Scope *outer, const char *name);
Object *scope_lookup(Evaluator *ev, const Scope *scope, Symbol name);     /* NULL when unbound */
void scope_bind(Evaluator *ev, Scope *scope, Symbol name, Object *value); /* NULL unbinds */

/* expression.c */
Object *evaluate(Evaluator *ev, Scope *scope, const Ast *node);

/* Counts work. Past the budget it gives the unknown to use instead of a result, else NULL. */
Object *spend(Evaluator *ev, Span span, size_t steps);

/* Raises `class` and gives the unknown that stands for the missing result. */
Object *raise_exception(Evaluator *ev, Span span, const char *class, const char *format, ...)
    PRINTF_LIKE(4);

/* statement.c */
Flow execute_block(Evaluator *ev, Scope *scope, Asts statements);
void assign(Evaluator *ev, Scope *scope, const Ast *target, Object *value);

/* skipped.c: makes unknown whatever code that we do not run could have changed. Returns
 * FLOW_RETURN, with an unknown result, if that code could have returned. */
Flow skip_code(Evaluator *ev, Scope *scope, Asts code, Object *why);
void forget(Object *container, const Object *why); /* in place, so that every alias sees it */

/* call.c */
Object *make_function(Evaluator *ev, Scope *scope, const Ast *tree);
Object *call_object(Evaluator *ev, Object *callee, const Arguments *arguments);

/* operators.c */
Object *apply_binary(Evaluator *ev, Operator op, Object *a, Object *b, Span span);
Object *apply_unary(Evaluator *ev, Operator op, Object *a, Span span);
Object *apply_comparison(Evaluator *ev, Operator op, Object *a, Object *b, Span span);
Object *get_item(Evaluator *ev, Object *container, Object *key, Span span);
void set_item(Evaluator *ev, Object *container, Object *key, Object *value, Span span);
void set_attribute(Evaluator *ev, Object *object, Symbol name, Object *value);
Object *to_list(Evaluator *ev, Object *iterable, Span span); /* a new list, or an unknown */

/* import.c */
void execute_import(Evaluator *ev, Scope *scope, const Ast *statement);

/* library.c: names in the packages that we model instead of reading. */
typedef Object *Native(Evaluator *ev, const Arguments *arguments);
typedef struct {
    const char *name; /* NULL ends a table */
    Native *call;
} NativeRow;

bool is_library_package(const char *dotted_name);
Object *library_object(Evaluator *ev, const char *dotted_name); /* in any spelling */
Object *library_member(Evaluator *ev, const char *package,
                       Symbol name); /* NULL unless we know it */
Object *call_library(Evaluator *ev, Symbol name, const Arguments *arguments);

/* python_builtins.c, numba_types.c, numba_decorators.c */
extern const NativeRow python_natives[], type_natives[], decorator_natives[];
Object *call_math(Evaluator *ev, const char *function,
                  const Arguments *arguments);                            /* NULL: no such */
Object *named_type(Evaluator *ev, const char *package, const char *name); /* NULL: no such */
Object *index_type(Evaluator *ev, const Type *element, Object *key, Span span);
Object *call_type(Evaluator *ev, const Object *type, const Arguments *arguments);
Object *decorate(Evaluator *ev, const Jit *decorator, const Arguments *arguments);

/* Reads a signature object, string or tuple of types. NULL on success, else the problem. */
Diag *read_signature(Evaluator *ev, Object *object, Span span, Signature *signature);
