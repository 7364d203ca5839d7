/* frontend/eval/flow/skip.h: a walk over code that is not run. Private to this folder. */
#pragma once

#include "frontend/eval/flow/flow.h"
#include "frontend/eval/library/library.h"

typedef struct {
    Evaluator *ev;
    Object *why;      /* what changed things become; NULL to name each place instead */
    const char *who;  /* then: the code that is skipped, for the message */
    bool is_expected; /* to run, so that what it hands to unknown code is in doubt */
    bool has_run;     /* and is walked only since it might not have */
    Table *walked;    /* of WalkedCall */
    size_t depth;
    Scope *scope;
    Map *aliases; /* Symbol to the Objects that the name may stand for, or be a part of */
} Skip;

/* An argument of a call that is not made. */
typedef struct {
    Symbol keyword; /* or NULL */
    Objects referents;
    bool is_spread; /* it is or follows a `*x`, so its position may be a later one */
} Passed;
typedef VEC(Passed) PassedList;

/* skipped.c. The contexts are Skips. */
void walk_skipped(void *context, const Ast *node);
void forget_name(void *context, Symbol name, Span span);
void forget_all(const Skip *skip, Objects objects, Span span);
void forget_attribute(const Skip *skip, Object *owner, Symbol name, Span span);
void doubt_attributes(const Skip *skip, Object *owner, Span span);

/* `owner[key] = ...`. A module or class stands for its `globals()` or `vars()` too. */
void store_by_key(const Skip *skip, Objects owners, const Ast *key, Span span);

/* skipped_calls.c */
void walk_call(const Skip *skip, const Ast *node);
void walk_call_of(const Skip *skip, const Function *function, PassedList passed);
void walk_function(const Skip *caller, Scope *outer, const Ast *tree, Map *aliases);
void pass_to(const Skip *skip, Object *callee, PassedList passed, Span span); /* NULL: not known */
PassedList passed_by(const Skip *skip, const Ast *call);
Map *parameter_aliases(const Skip *skip, const Function *function, PassedList passed);

/* referents.c: the existing objects that an expression may give, or give a view of. */
Objects referents(const Skip *skip, const Ast *node);

/* What `containers[key]` may be; with no key, what iterating over them gives. */
Objects item_referents(const Skip *skip, Objects containers, const Ast *key);

void add_referent(const Skip *skip, Objects *found, Object *object); /* if it can change */
void add_aliases(const Skip *skip, Map *aliases, Symbol name, Objects objects);
void note_stored_attribute(const Skip *skip, Symbol name, Objects values);
Objects holder_of(const Skip *skip, Objects items); /* a new tuple that holds them, if any */
Object *enclosing_class(Evaluator *ev, const Scope *scope); /* or NULL */
Symbol written_string(Evaluator *ev, const Ast *node);      /* NULL unless it is a string literal */
