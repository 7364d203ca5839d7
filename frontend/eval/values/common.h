/* frontend/eval/values/common.h: what the kinds of value and the modelled library share. */
#pragma once

#include "frontend/eval/number.h"
#include "frontend/eval/values.h"

enum { SMALL_NUMBERS = 256 };

typedef struct ValueState {
    Span user_call;                     /* the user's call that led into the library's Python */
    Objects *yielded;                   /* by the generator function that is running */
    size_t nesting;                     /* of containers or iterators being walked */
    Map library;                        /* Symbol to Object, as library_object found them */
    Map builtins, host_objects, python; /* the same for the other lookups in library.c */
    Map attributes;                     /* and for library_attribute, with a Map for each owner */
    Map implementations;                /* Symbol to how that library function is computed */
    Map constants;                      /* the node of a literal to its value */
    Object *small_numbers[SMALL_NUMBERS + 2]; /* Python's ints from 0, then False and True */
    Object *temporary;   /* the latest result of arithmetic, while nothing else has seen it */
    Map classes;         /* the Scope of a class's body to the class */
    bool is_in_jitclass; /* one of its methods is running */
    Map yields;          /* a statement or function to whether it yields */
    Map summaries;       /* the tree of a function to what call.c knows about it */
} ValueState;

ValueState *value_state(Evaluator *ev);

/* Guards a recursive walk: gives an unknown when it goes too deep or takes too long. Otherwise
 * `leave` must follow, and gives `result` back. */
Object *enter(Evaluator *ev, Span span);
Object *descend(Evaluator *ev, Span span); /* the same, whatever the budget */
Object *leave(Evaluator *ev, Object *result);

/* Charges for `count` things, of which `per_step` make a step. NULL, or the unknown to give. */
Object *spend_on(Evaluator *ev, Span span, Wide count, size_t per_step);

/* Where to blame `node`: inside the library, that is the user's call. */
Span place_of(Evaluator *ev, const Ast *node);

Object *not_computed(Evaluator *ev, Span span, const char *what, const Object *object);
Object *unknown_within(Objects objects); /* the first, looking a little way into containers */
Object *string_of(Evaluator *ev, const char *text);
Object *shared_number(Evaluator *ev, Number number); /* the commonest take no new memory */
Object *shared_bool(Evaluator *ev, bool value);
Object *number_result(Evaluator *ev, NumberResult result, Span span);
Object *call_with(Evaluator *ev, Object *callee, Objects values, Span span);
Object *receiver_of(const Object *callee); /* of a method of the library's; else NULL */
Object *bind_first(Evaluator *ev, Object *callee, Object *first);

/* attributes.c */
Object *find_attribute(Evaluator *ev, Object *object, Symbol name, Span span); /* NULL: none */
Object *missing_attribute(Evaluator *ev, Object *object, Symbol name,
                          Span span);                                 /* what to give then */
Object *builtin_method(Evaluator *ev, const char *type, Symbol name); /* unbound, or NULL */

/* Calls the method `name` of the class of `values[0]`. NULL when it has none. */
Object *call_special(Evaluator *ev, const char *name, Objects values, Span span);

/* The same, but only if it is one of the program's classes that has the method. */
Object *call_override(Evaluator *ev, const char *name, Objects values, Span span);

/* class.c */
typedef struct {
    Object *class, *self;
} Super;
extern const char super_description[];

Object *class_new(Evaluator *ev, Scope *outer, Symbol name, Objects bases);
Object *class_finish(Evaluator *ev, Object *class, Span span);  /* once its body has run */
bool is_of_subclass(const Object *object, const Object *other); /* of the other's class, strictly */
Object *instance_new(Evaluator *ev, Object *class, const Object *payload); /* may be NULL */
Object *call_class(Evaluator *ev, Object *class, const Arguments *arguments);
Object *implicit_super(Evaluator *ev, const Scope *scope, Span span);

/* comparison.c: NULL when `key` can be looked up in a dict, else an unknown. */
Object *check_key(Evaluator *ev, Object *key, Span span);

/* items.c */
Object *length_of(Evaluator *ev, Object *object, Span span);

/* iteration.c. `next` gives an item, or NULL at the end or after setting `*stuck` to an unknown. */
struct Iterator {
    Object *(*next)(Evaluator *ev, Iterator *iterator, Span span, Object **stuck);
    Object *source;
    size_t position;
    bool finished, is_drained; /* the latter: no code runs between its items */
    bool is_zip;               /* its source is a tuple of iterators */
    void *state;
    const Ast *code; /* the generator function or expression, or NULL */
    Scope *scope;    /* where that runs */
    Objects (*held)(Evaluator *ev, const Iterator *iterator); /* by its state; may be NULL */
};
Object *iterator_new(Evaluator *ev, Iterator iterator);

/* comprehension.c */
Object *evaluate_comprehension(Evaluator *ev, Scope *scope, const Ast *node);
Scope *comprehension_scope(Evaluator *ev, Scope *outer);
Scope *outside_comprehensions(Evaluator *ev, Scope *scope);

/* format.c: `str`, `repr` and `format`. */
Object *to_text(Evaluator *ev, Object *object, bool as_repr, Span span);
Object *format_object(Evaluator *ev, Object *object, Bytes spec, Span span);
size_t count_characters(Bytes text);
