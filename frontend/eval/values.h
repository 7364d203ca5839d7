/* frontend/eval/values.h: what can be done with objects. Private to this folder. */
#pragma once

#include "frontend/eval/skip/skip.h"

/* values/class.c */
Object *make_class(Evaluator *ev, Scope *scope, const Ast *node);

/* call.c */
Object *make_function(Evaluator *ev, Scope *scope, const Ast *tree);
Object *call_object(Evaluator *ev, Object *callee, const Arguments *arguments);

bool defines_functions(Evaluator *ev, const Ast *tree); /* or anything else that keeps its scope */
Object *nested_too_deeply(Evaluator *ev, Span span);

/* flow/generator.c */
bool has_yield(Evaluator *ev, const Ast *node); /* a statement, or a function */
Object *generator_new(Evaluator *ev, const Ast *tree, Scope *scope);
Object *generator_result(Evaluator *ev,
                         const Object *iterable); /* of a `yield from` that is over */

/* frozen.c: fixes the globals of a compiled function, at the place of the unknown `launch`.
 * `arguments` is a tuple, or NULL where it is not known whether the function is called. */
void freeze_globals(Evaluator *ev, const Jit *jit, Object *launch, Object *arguments);

/* values/: each gives an unknown for what it cannot compute. */
Object *apply_binary(Evaluator *ev, Operator op, Object *a, Object *b, Span span);
Object *apply_unary(Evaluator *ev, Operator op, Object *a, Span span);
Object *apply_comparison(Evaluator *ev, Operator op, Object *a, Object *b, Span span);
Object *get_item(Evaluator *ev, Object *container, Object *key, Span span);
void set_item(Evaluator *ev, Object *container, Object *key, Object *value, Span span);
void set_attribute(Evaluator *ev, Object *object, Symbol name, Object *value);
Object *to_list(Evaluator *ev, Object *iterable, Span span); /* a new list, or an unknown */

/* `a op= b`: the value to assign, which is `a` itself where that changes in place. */
Object *apply_in_place(Evaluator *ev, Operator op, Object *a, Object *b, Span span);

Object *truth(Evaluator *ev, Object *object, Span span); /* a bool, or an unknown */

/* An iterator or an unknown; then each item, and NULL at the end. An iterator that cannot go on
 * becomes an unknown itself, and also gives NULL. */
Object *iterate(Evaluator *ev, Object *iterable, Span span);
Object *next_item(Evaluator *ev, Object *object, Span span);

/* library/library.c: names in the packages that we model instead of reading. */
typedef Object *Native(Evaluator *ev, const Arguments *arguments);
typedef struct {
    const char *name; /* NULL ends a table */
    Native *call;
} NativeRow;

bool is_library_package(const char *dotted_name);

Object *call_library(Evaluator *ev, Symbol name, const Arguments *arguments);

/* library/builtins.c, library/numba_types.c, numba_decorators.c */
extern const NativeRow python_natives[], decorator_natives[];
Object *named_type(Evaluator *ev, const char *package, const char *name); /* NULL: no such */
Object *index_type(Evaluator *ev, const Type *element, Object *key, Span span);
Object *call_type(Evaluator *ev, const Object *type, const Arguments *arguments);
Object *decorate(Evaluator *ev, const Jit *decorator, const Arguments *arguments);
