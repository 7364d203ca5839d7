/* frontend/eval/object.h: the values of module scope, as the compiler computes them.
 * What cannot be computed is an *unknown* that remembers why. An operation on an unknown gives
 * that unknown back, and it becomes an error only when device code needs it. */
#pragma once

#include "frontend/eval/function.h"

typedef struct {
    const Type *type; /* for Python's own numbers: boolean, int64, float64 or complex128 */
    bool is_numpy;
    Wide integer; /* a Python int may lie outside int64 */
    double real, imag;
} Number;

typedef struct {
    const char *dotted_name;
    Symbol name;
    Objects bases;
    Scope *scope;
} Class;

typedef struct {
    Objects keys, values;
    Table index;
} Dict;

/* A call's arguments: the positional ones, then one for each keyword. */
typedef struct {
    Objects values;
    Symbols keywords;
    Span span;
} Arguments;

typedef enum {
    OBJECT_UNKNOWN,
    OBJECT_NONE,
    OBJECT_ELLIPSIS,
    OBJECT_NUMBER,
    OBJECT_STRING,
    OBJECT_TUPLE,
    OBJECT_LIST,
    OBJECT_DICT,
    OBJECT_SLICE,
    OBJECT_RANGE,
    OBJECT_MODULE,
    OBJECT_LIBRARY,
    OBJECT_FUNCTION,
    OBJECT_PARTIAL,
    OBJECT_CLASS,
    OBJECT_JIT,
    OBJECT_TYPE,
    OBJECT_SIGNATURE,
} ObjectKind;

struct Object {
    ObjectKind kind;
    union {
        struct {
            const char *reason;
            Span span;
        } unknown; /* the reason reads as a sentence */
        Number number;
        Bytes string;
        Objects items; /* tuple, list; slice and range: start, stop, step */
        Dict *dict;
        Module *module;
        Symbol library; /* a name in numba, numpy or the standard library, in full */
        Function *function;
        struct {
            Object *callee;
            Arguments *first;
        } partial; /* also a bound method */
        Class *class;
        Jit *jit;
        struct {
            const Type *type;
            bool is_numpy;
        } type; /* calling NumPy's makes a scalar */
        Signature signature;
    } as;
};

Object *object_new(Arena *arena, ObjectKind kind);
Object *object_unknown(Arena *arena, Span span, const char *format, ...) PRINTF_LIKE(3);
Object *object_number(Arena *arena, Number number);
Object *object_bool(Arena *arena, bool value);
Object *object_int(Arena *arena, Wide value);
Object *object_float(Arena *arena, double value);
Object *object_string(Arena *arena, Bytes text);
Object *object_sequence(Arena *arena, ObjectKind kind, Objects items); /* copies the list */
Object *object_dict(Arena *arena);
Object *object_type(Arena *arena, const Type *type, bool is_numpy);

bool is_unknown(const Object *object);
bool is_index(const Object *object);    /* an integer or bool */
bool is_sequence(const Object *object); /* a tuple or list */
bool is_library(const Object *object, const char *name);

/* The first unknown among `objects`, or NULL. */
Object *first_unknown(Objects objects);

/* Python's `==` and `bool()`, for objects that are known. */
bool objects_equal(const Object *a, const Object *b);
bool object_is_true(const Object *object);

Object *dict_get(const Dict *dict, const Object *key); /* NULL when absent */
void dict_put(Arena *arena, Dict *dict, Object *key, Object *value);

/* The function under any of Numba's decorators; NULL for other objects. */
Function *object_function(const Object *object);

/* "a list", "a module": for messages. */
const char *object_description(const Object *object);

size_t positional_count(const Arguments *arguments);

/* The argument at `position` or called `name`, or NULL. Either may be left out: SIZE_MAX, NULL. */
Object *argument(const Arguments *arguments, size_t position, const char *name);

#define OBJECTS(...) LIST_OF(Objects, Object *, __VA_ARGS__)
