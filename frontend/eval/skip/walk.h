/* frontend/eval/skip/walk.h: the walk over code that is not run. Private to this folder.
 * It interprets the code abstractly. The value of an expression is a set of *referents*: the
 * containers, instances, modules and functions that it may be. Numbers and strings are left out,
 * and an unknown among them stands for anything from outside. What the code would make has a
 * *stand-in*. The walk itself alters nothing that the program has: it lists the changes, for
 * changes.c. */
#pragma once

#include "frontend/eval/flow/flow.h"
#include "frontend/eval/library/library.h"

#define NOTHING ((Objects){0})

enum { MOST_WORK = 1000000 }; /* of one walk, which is then abandoned */

/* What the code puts into an object or a scope. */
typedef struct {
    Objects items;   /* under keys that are not known */
    Map named;       /* Symbol to Objects: names, attributes and constant keys */
    Objects pending; /* of a lazy sequence: the functions and iterators that reading it runs */
    bool holds_what_matters;
    bool is_busy;          /* this ends the walk of what holds itself */
    const Walk *handed_by; /* to unknown code, */
    size_t handed_at;      /* at this `shared_growth` */
} Stored;

typedef enum { CHANGES_CONTENTS, CHANGES_NAME, CHANGES_ANY_NAME, CHANGES_UNSEEN } ChangeKind;

typedef struct {
    ChangeKind kind;
    Object *object; /* or else a scope */
    Scope *scope;
    Symbol name;
    Span span;
    const char *who;
    const Object *callee; /* of CHANGES_UNSEEN: the unknown that was given the object */
    Object *earlier;      /* of a walk ahead: the name's value then, or a stand-in for the object */
    bool is_direct;       /* it is written in the code where the walk starts */
    bool is_doubtful;     /* so it keeps the value, in doubt */
} Change;

struct Walk {
    Evaluator *ev;
    Scope *scope;         /* where it starts, or NULL */
    const char *who;      /* the code that is skipped, for messages */
    bool is_expected;     /* to run, so that what it hands to unknown code is in doubt */
    bool is_unseen;       /* it is in a function that only unknown code would call */
    bool is_in_callbacks; /* which a call of unknown code is going through */
    Evaluated done;
    Objects results;
    Map stored;  /* one of the program's objects or scopes to its Stored */
    Table calls; /* calls.c */
    Table made;  /* referents.c */
    VEC(Change) changes;
    size_t growth,
        shared_growth; /* referents added: anywhere, and where other calls can see them */
    size_t work;
    size_t last_byte; /* of the arena, past which it is abandoned too */
    Span abandoned;   /* where the work passed its limit, or nowhere */
};

/* Where the walk is. */
typedef struct {
    Evaluator *ev;
    Walk *walk;
    Scope *scope;
    Scope *home;                   /* the same, outside comprehensions */
    Objects *results;              /* what the function returns or yields */
    size_t depth;                  /* of functions and containers being walked */
    size_t nesting;                /* of calls of any kind */
    const struct WalkedCall *call; /* the innermost, or NULL */
} Skip;

/* An argument of a call that is not made. */
typedef struct {
    Symbol keyword; /* or NULL */
    Objects referents;
    bool is_spread;  /* it is or follows a `*x`, so its position may be a later one */
    bool is_mapping; /* it is a `**x` */
    const Ast *node; /* or NULL */
} Passed;
typedef VEC(Passed) PassedList;
#define PASSED(...) LIST_OF(PassedList, Passed, __VA_ARGS__)

/* referents.c */
bool may_go_on(const Skip *skip, Span span); /* counts a step; false after too many */
bool can_be_referent(const Object *object);
Objects referents_of(const Skip *skip, Object *object); /* it may be NULL */
void add_referent(const Skip *skip, Objects *found, Object *object);
void add_referents(const Skip *skip, Objects *found, Objects more);
Objects joined(const Skip *skip, Objects a, Objects b);
Object *standing_for(Evaluator *ev, Object *unknown, Objects referents);
Objects anything(const Skip *skip);
Symbol constant_key(Evaluator *ev, const Ast *node); /* of a string or integer literal, or NULL */
Symbol position_key(Evaluator *ev, size_t position);

/* A slot for what the walk makes once for a pair of things; NULL in it at first. */
Object **made_for(const Skip *skip, const void *first, const void *second);
Object *standin_new(const Skip *skip, ObjectKind kind);

/* The stand-in for the container that `site` makes, given `items` too. `site` may be NULL. */
Objects container_at(const Skip *skip, const void *site, ObjectKind kind, Objects items);
Stored *stored_in(const Skip *skip, const Object *object);
Stored *stored_in_scope(const Skip *skip, const Scope *scope);
void add_stored(const Skip *skip, Stored *stored, Symbol key, Objects values, bool is_shared);
bool matters(const Skip *skip, const Object *object); /* it may lead to something that exists */
Objects named_in(const Stored *stored, Symbol name);

/* What is directly inside, without running anything. With no key, all of it. */
Objects contents_of(const Skip *skip, Object *object, Symbol key);

/* access.c. With no key, `items_of` gives what iterating does. */
Objects name_referents(const Skip *skip, Symbol name);
Objects items_of(const Skip *skip, Objects containers, const Ast *key, Span span);
Objects attribute_of(const Skip *skip, Objects owners, Symbol name, Span span);
Objects attribute_at(const Skip *skip, const Ast *node, Objects owners);
Objects views_of(const Skip *skip, Objects objects, size_t added_axes, size_t least_rank);
Objects bound_to(const Skip *skip, Object *function, Object *first);
Object *enclosing_class(Evaluator *ev, const Scope *scope); /* or NULL */

/* Calls the methods that instances among `owners` have, of those in a list of words. */
Objects call_methods(const Skip *skip, Objects owners, const char *names, PassedList passed,
                     Span span);

/* stores.c */
void note_change(const Skip *skip, Change change);
void change_all(const Skip *skip, Objects objects, Objects values, Span span);
void store_name(const Skip *skip, Symbol name, Objects values, Span span);
void store_attribute(const Skip *skip, Objects owners, Symbol name, Objects values, Span span);
void store_item(const Skip *skip, Objects owners, const Ast *key, Objects values, Span span);
void store_target(const Skip *skip, const Ast *target, Objects values);
Objects update_in_place(const Skip *skip, Operator op, Objects target, Objects value, Span span);
Symbol attribute_key(const Skip *skip, const Object *class, Symbol name);

/* expressions.c and statements.c */
Objects walk_expression(const Skip *skip, const Ast *node);
Objects walk_operator(const Skip *skip, const void *site, Operator op, Objects a, Objects b,
                      Span span);
Objects walk_comprehension(const Skip *skip, const Ast *node, Objects first);
Objects walk_definition(const Skip *skip, const Ast *node);
void walk_statement(const Skip *skip, const Ast *node);
void walk_body(const Skip *skip, Asts body);

/* calls.c. `site` tells apart the containers that calls make. */
Objects walk_call(const Skip *skip, const Ast *node);
Objects call_all(const Skip *skip, Objects callees, PassedList passed, const void *site, Span span);
Objects walk_function(const Skip *skip, const Function *function, PassedList passed);
Objects walk_lazy_code(const Skip *skip, const Iterator *iterator);
void hand_over(const Skip *skip, Objects objects, const Object *callee, Span span);
Objects *callbacks_of(Evaluator *ev); /* of the module that is running */
Objects all_passed(const Skip *skip, PassedList passed, size_t first);

/* library.c */
typedef struct {
    const Skip *skip;
    PassedList passed;
    Objects first;    /* if that is given by position */
    const char *site; /* each byte from here on names one container */
    Span span;
} LibraryCall;

Objects new_list(const LibraryCall *call, size_t level, Objects items);
Objects items_in(const LibraryCall *call, Objects containers);
bool has_keyword(const LibraryCall *call, const char *keyword);

/* Of the shape that follows the array; a shape that is not written out may have any. */
size_t rank_given(const LibraryCall *call);

/* Calls the functions among the arguments, as for `key=`, and gives their results. */
Objects call_back(const LibraryCall *call, const char *name, Objects items);
bool is_followed_method(Symbol name);
Objects walk_library_call(const Skip *skip, Symbol name, PassedList passed, const void *site,
                          Span span);

/* The first argument is the receiver: a built-in container, an array or a namespace. */
Objects walk_builtin_method(const Skip *skip, Symbol name, PassedList passed, const void *site,
                            Span span);

/* numpy.c. `name` is the last part of the function's. `receivers` is 1 if `passed` starts with the
 * method's array, else 0. */
Objects walk_numpy_call(const LibraryCall *call, const char *name);
void change_method_outs(const Skip *skip, Symbol name, PassedList passed, size_t receivers,
                        Span span);

/* changes.c */
void apply_changes(Walk *walk,
                   Object *why); /* NULL: each change gives its own place as the reason */
