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
    struct ValueState *values; /* frontend/eval/values.h */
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

/* import.c */
Module *prelude_module(Evaluator *ev, const char *stem); /* of runtime/prelude/STEM.py */
void execute_import(Evaluator *ev, Scope *scope, const Ast *statement);

/* probe.c: evaluates with a budget of its own, and gives an exception as an unknown. */
Object *evaluate_alone(Evaluator *ev, Scope *scope, const Ast *node);
