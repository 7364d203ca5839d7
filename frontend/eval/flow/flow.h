/* frontend/eval/flow/flow.h: running statements, and accounting for those that cannot be run.
 * Private to frontend/eval/. */
#pragma once

#include "frontend/eval/modules/modules.h"

#define ONE_STATEMENT(node) LIST_OF(Asts, Ast *, (Ast *)(node))

/* statement.c: as execute_block, but FLOW_UNSURE goes on to the caller. */
Flow run_block(Evaluator *ev, Scope *scope, Asts statements);

/* definition.c */
void execute_definition(Evaluator *ev, Scope *scope, const Ast *node);
void note_wrapping_call(Evaluator *ev, Scope *scope, const Ast *target, const Ast *call,
                        Object *result);

/* attempt.c */
Flow execute_try(Evaluator *ev, Scope *scope, const Ast *node);
Flow execute_suppressed(Evaluator *ev, Scope *scope, const Ast *node); /* `with suppress(...):` */
void execute_raise(Evaluator *ev, Scope *scope, const Ast *node);

void execute_assert(Evaluator *ev, Scope *scope, const Ast *node); /* only a handler can tell */

/* match.c */
Flow execute_match(Evaluator *ev, Scope *scope, const Ast *node);

/* skipped.c. As skip_code, but gives FLOW_UNSURE if the code could return, break or continue. */
Flow skip_block(Evaluator *ev, Scope *scope, Asts code, Object *why);
bool may_leave(Asts code);

/* Forgets what the code could change, other than the names that it binds in `scope`. */
void skip_side_effects(Evaluator *ev, Scope *scope, Asts code, Object *why);

/* A store into, or an update of, something unknown: it may be a part of something known. */
void skip_store(Evaluator *ev, Scope *scope, const Ast *target, Object *why);

/* `unknown`, the value of `node`, made to remember what it may be a part of. */
Object *with_referents(Evaluator *ev, Scope *scope, const Ast *node, Object *unknown);
Object *item_of_unknown(Evaluator *ev, Object *unknown); /* the same, for what iterating gives */

/* A program that runs the file may have run these, so what they change is unknown too. */
void skip_main_block(Evaluator *ev, Scope *scope, Asts code);
void skip_uncalled_functions(Evaluator *ev);
void skip_function(Evaluator *ev, const Function *function);

/* uncertain.c: when it is not known which of several paths runs, each is run in turn from the same
 * names. A name keeps its value if all the paths that leave it bound agree: on the others, using
 * it would fail. That is how kernels are found under `if HAVE_GPU:`. */
typedef struct {
    Objects values;    /* of the scope's names, in order */
    bool has_left;     /* it returned */
    Symbols preferred; /* names that it imported: they win over a failed import */
} Outcome;

typedef struct {
    Evaluator *ev;
    Scope *scope;
    Object *why;
    Objects before;
    VEC(Outcome) outcomes;
} Paths;

Paths paths_begin(Evaluator *ev, Scope *scope);

/* Records the names after `code` has run and ended with `flow`, and puts back those from before. */
void paths_add(Paths *paths, Asts code, Flow flow);
void paths_merge(const Paths *paths);

/* An `if` or a loop whose condition is the unknown `why`. */
Flow execute_uncertain_if(Evaluator *ev, Scope *scope, const Ast *node, Object *why);
Flow execute_uncertain_loop(Evaluator *ev, Scope *scope, const Ast *node, Object *why);
