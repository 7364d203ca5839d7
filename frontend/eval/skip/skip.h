/* frontend/eval/skip/skip.h: keeps values honest where code is not run. Private to frontend/eval/.
 * The code is walked instead, and whatever it might have changed becomes unknown. An unknown
 * remembers its *referents*, the existing objects that it may be, so that a later change through it
 * reaches them. In each function here, `why` is the unknown that stands for what is lost. */
#pragma once

#include "frontend/eval/interpreter.h"

/* Gives FLOW_UNSURE if the code could return, break or continue; `ev->returned` is then set. */
Flow skip_block(Evaluator *ev, Scope *scope, Asts code, Object *why);
bool may_leave(Asts code);

/* Parts of a statement or expression that were evaluated before it had to be given up. */
typedef struct {
    Asts nodes;
    Objects values;
} Evaluated;
#define EVALUATED(node, value) ((Evaluated){LIST_OF(Asts, Ast *, (Ast *)(node)), OBJECTS(value)})

/* These give `why`, with the referents of the result. */
Object *skip_rest(Evaluator *ev, Scope *scope, const Ast *node, Evaluated done, Object *why);
Object *skip_call(Evaluator *ev, Object *callee, const Arguments *arguments, Object *why);
Object *skip_items(Evaluator *ev, Object *iterable, Object *why);
Object *one_of(Evaluator *ev, Objects values, Object *why);
Object *holder_of(Evaluator *ev, Objects values, Object *why); /* a new container of them */

/* The same for a call of the library that was made. It has allowed for what it changes, except
 * through arguments that are unknown. */
Object *library_result(Evaluator *ev, Object *callee, const Arguments *arguments, Object *why);

void note_held(Evaluator *ev, Object *container, Object *value); /* by one that was forgotten */

/* A store that could not be made. `key` is NULL for an attribute, `value` for a deletion. */
void skip_store(Evaluator *ev, const Ast *target, Object *owner, Object *key, Object *value,
                Object *why);
Object *skip_update(Evaluator *ev, Operator op, Object *target, Object *value, Span span);

/* Unknown code is given `values`. It may change them and call them, now or at any later call. */
void pass_to_unknown(Evaluator *ev, Objects values, Object *why);

/* Whether an operation on one of `values` could reach an existing object. */
bool has_referents(Objects values);

/* For code that runs, but might not have. The result of a walk can be applied later. */
typedef struct Walk Walk;
Walk *find_changes(Evaluator *ev, Scope *scope, Asts code);
/* The same before it runs. What it replaces or removes may still be where it was. */
Walk *find_changes_ahead(Evaluator *ev, Scope *scope, Asts code);
Object *bound_by(Walk *walk, Symbol name, Object *why); /* `why`, for all that it binds to a name */
bool has_changes(const Walk *walk);
void forget_changes(Walk *walk, Object *why); /* but for the names that it binds in its scope */
void doubt_changes(Walk *walk, const Object *doubt);

/* For code that ends in `raise` and is taken not to run. A `try` around it allows for what it
 * changes, except under names that no statement shows, as by `exec`: those are put in doubt. */
void skip_raising_block(Evaluator *ev, Scope *scope, Asts code, Object *why);

/* Counts a request to walk `node` only in case. False after many, to bound what a loop costs. */
bool is_worth_walking(Evaluator *ev, const void *node);

/* A program that runs the file may have run these, so what they change is unknown too. */
void skip_main_block(Evaluator *ev, Scope *scope, Asts code);
void skip_uncalled_functions(Evaluator *ev);
void skip_function(Evaluator *ev, const Function *function);
