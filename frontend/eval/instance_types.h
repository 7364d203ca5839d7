/* frontend/eval/instance_types.h: classes whose instances device code can hold, which are those
 * under `jitclass` or `dataclass`. An instance's type is a tuple of its fields that `is_instance`.
 */
#pragma once

#include "compiler/types/record.h"
#include "frontend/eval/evaluator.h"

typedef struct {
    Symbol name;
    const Type *type;      /* NULL if what the class declares is no device type */
    bool is_python_number; /* a dataclass declares it `int`, `float` or `complex` */
    bool is_parameter;     /* of a dataclass's own `__init__` */
    bool is_keyword_only;
    bool is_compared; /* by a dataclass's own `__eq__` */
    bool has_factory; /* so the default is what `fallback()` gives */
    Object *fallback; /* its default in `__init__`, or NULL */
} ClassField;
typedef VEC(ClassField) ClassFields;

bool declares_fields(Evaluator *ev, const Object *class); /* false for what is no class, too */
/* A jitclass's methods are run as Python. This gives the `value` of one of their expressions, or an
 * unknown where Numba's arithmetic could give another. */
Object *as_in_numba(Evaluator *ev, const Scope *scope, const Ast *node, Object *value);

bool is_jitclass(Evaluator *ev, const Object *class);
ClassFields declared_fields(Evaluator *ev, const Object *class);

/* `members` has a type for each of the class's fields. */
const Type *instance_type_with(Evaluator *ev, const Object *class, Types members);

/* By the class's declarations; it has no fields if there are none. NULL if one is no type. */
const Type *instance_type(Evaluator *ev, const Object *class);

/* Why there is no such type, as a sentence that ends with the fix. */
const char *why_no_instance_type(Evaluator *ev, const Object *class);

/* What `class` or an ancestor binds to `name`, as it was written; NULL if none does. */
Object *class_member(Evaluator *ev, const Object *class, const char *name);

/* The "fget" or "fset" of a property; NULL if it has none, or `member` is no property. */
Object *property_function(Evaluator *ev, const Object *member, const char *which);

/* The function of a `functools.cached_property`; NULL for anything else, and for NULL. */
Object *cached_property(Evaluator *ev, const Object *member);

/* What it has remembered, if it is under `functools.cache` or `lru_cache`; else NULL. */
Object *function_cache(Compiler *c, const Function *function);

size_t cache_limit(Compiler *c, const Function *function); /* of one that has; SIZE_MAX for none */

/* It also has one parameter, and a cache of the default size or more, from which a program with
 * few instances loses nothing. */
bool is_cached_for_instance(Compiler *c, const Function *function);

/* The class whose instance `function` takes first, when `module` knows it by the dotted `name`;
 * NULL if it is no such method. */
const Object *class_of_method(Evaluator *ev, Module *module, const char *name,
                              const Object *function);

/* The type of the members of an enum class. Its element is int64 for Python's ints and so on.
 * NULL unless the values are all numbers. */
const Type *enum_type(Compiler *c, const Object *class);

/* `members` has one type for each field of the namedtuple class. */
const Type *named_tuple_type(Compiler *c, const Object *class, Types members);
