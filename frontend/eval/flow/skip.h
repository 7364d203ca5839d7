/* frontend/eval/flow/skip.h: a walk over code that is not run. Private to this folder. */
#pragma once

#include "frontend/eval/flow/flow.h"

typedef struct {
    Evaluator *ev;
    Object *why;      /* what changed things become; NULL to name each place instead */
    const char *who;  /* then: the code that is skipped, for the message */
    bool is_expected; /* to run, so that what it hands to unknown code is in doubt */
    Table *walked;    /* of Call */
    size_t depth;
    Scope *scope;
    Map *aliases; /* Symbol to the Objects that the name may stand for, or be a part of */
} Skip;

/* The existing objects that an expression may give, or give a view of. */
Objects referents(const Skip *skip, const Ast *node);

/* What `containers[key]` may be; with no key, what iterating over them gives. */
Objects item_referents(const Skip *skip, Objects containers, const Ast *key);

void add_referent(const Skip *skip, Objects *found, Object *object); /* if it can change */
void add_aliases(const Skip *skip, Symbol name, Objects objects);
