/* frontend/eval/object.h: the values of module scope, as the compiler computes them.
 * What cannot be computed is an *unknown* that remembers why. An operation on an unknown gives
 * that unknown back, and it becomes an error only when device code needs it. */
#pragma once

#include "compiler/types/bignum.h"
#include "frontend/eval/function.h"

typedef struct {
    const Type *type; /* for Python's own numbers: boolean, int64, float64 or complex128 */
    bool is_numpy;
    Wide integer; /* a Python int may lie outside int64 */
    double real, imag;
} Number;

/* Also a set, whose values are its keys. */
typedef struct {
    Objects keys, values;
    Table index;
    Object *factory;  /* of a defaultdict */
    bool is_frozen;   /* a frozenset */
    bool is_shuffled; /* a set that has lost an item which may have displaced another in CPython */
} Dict;

typedef enum { CLASS_PLAIN, CLASS_NAMED_TUPLE, CLASS_ENUM, CLASS_FLAG } ClassKind;

typedef struct {
    ClassKind kind;
    const char *dotted_name;
    Symbol name;
    Objects bases;
    Objects ancestors; /* itself first, in the order that attributes are sought; not all classes */
    Scope *scope;
    const Ast *tree;           /* NULL for one made by a call */
    Symbols fields;            /* of a namedtuple */
    Objects defaults;          /* one for each field; NULL where there is none */
    Objects members;           /* of an enum, without aliases; each name is also bound in `scope` */
    Object *lost_member;       /* an unknown, if `members` lacks one */
    const Type *instance_type; /* see frontend/eval/instance_types.h */
} Class;

/* What makes an object an instance of one of the program's classes. A namedtuple is a tuple with
 * one of these, an IntEnum's member a number, and most others are OBJECT_INSTANCE. */
typedef struct {
    Object *class;
    Map attributes;
    Object *member_value; /* only for a member of an enum */
} InstanceData;

typedef struct HostArray HostArray; /* frontend/eval/tables/array.h */
typedef struct Iterator Iterator;

/* A call's arguments: the positional ones, then one for each keyword. */
typedef struct {
    Objects values;
    Symbols keywords;
    Span span;
    bool is_incomplete; /* an unknown `*x` is among them, or a `**x`, whose keyword is NULL */
    const char *spelling, *library; /* of the callee: its last name, and see foreign_name */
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
    OBJECT_BIG_INT,
    OBJECT_SET,
    OBJECT_ITERATOR,
    OBJECT_INSTANCE,
    OBJECT_ARRAY,
    OBJECT_OPAQUE,
} ObjectKind;

/* What a function found in a class is called with first. */
typedef enum { BINDS_SELF, BINDS_NOTHING, BINDS_CLASS, BINDS_AND_CALLS } Binds;

/* The origins of unknowns that get advice of their own. */
typedef enum {
    CAUSE_OTHER,
    CAUSE_MISSING_MODULE,
    CAUSE_STANDARD_MODULE,
    CAUSE_NATIVE_CODE,
    CAUSE_LARGE_PACKAGE,
    CAUSE_LONG_COMPUTATION,
    CAUSE_FUNCTION_IMPORT,
} Cause;

/* CuPy's names are library objects of NumPy's. A file that imports NumPy where CuPy is missing has
 * either's. */
typedef enum { MADE_BY_OWNER, MADE_BY_CUPY, MADE_BY_EITHER } Maker;

struct Object {
    ObjectKind kind;
    Binds binding : 16;
    Maker maker : 16;
    InstanceData *instance; /* or NULL */
    union {
        struct {
            const char *reason; /* it reads as a sentence */
            Span span;
            Cause cause;
            Symbol subject;        /* the module that is the cause, or the work that was put off */
            bool is_condition;     /* the reason says so already */
            const char *assumable; /* the `--assume-unchanged` that would have kept it; or NULL */
            const Object *class;   /* of the instance that it was; or NULL */
        } unknown;
        Number number;
        Bytes string;
        Objects items; /* tuple, list; slice and range: start, stop, step */
        Bignum big;    /* a Python int that does not fit in a Wide */
        Dict *dict;    /* dict, set */
        HostArray *array;
        Iterator *iterator;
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
            bool is_numpy, is_dtype;
        } type; /* calling NumPy's makes a scalar */
        Signature signature;
        struct {
            const char *description; /* as "a declared function"; also its tag */
            const void *data;
        } opaque;
    } as;
};

Object *object_new(Arena *arena, ObjectKind kind);
Object *object_unknown(Arena *arena, Span span, const char *format, ...) PRINTF_LIKE(3);
/* One that follows from `cause`, whose reason is added to `text`. */
Object *unknown_because(Arena *arena, const Object *cause, Span span, const char *text);
Object *with_cause(Object *unknown, Cause cause, Symbol subject);

/* Both make `diag` rest on `unknown`, for grant_more_effort. The first also shows its reason. */
void note_unknown(Diag *diag, const Object *unknown);
void blame_unknown(Diag *diag, const Object *unknown);

Object *object_number(Arena *arena, Number number);
Object *object_bool(Arena *arena, bool value);
Object *object_int(Arena *arena, Wide value);
Object *object_float(Arena *arena, double value);
Object *object_string(Arena *arena, Bytes text);
Object *object_sequence(Arena *arena, ObjectKind kind, Objects items); /* copies the list */
Object *object_dict(Arena *arena);
Object *object_type(Arena *arena, const Type *type, bool is_numpy);

/* Copies `data`. The description also tells one kind from another, by its address. */
Object *object_opaque(Arena *arena, const char *description, const void *data, size_t size);

Object *object_dtype(Arena *arena, const Type *type); /* as `numpy.dtype` gives it */

static inline bool is_unknown(const Object *object) {
    return object->kind == OBJECT_UNKNOWN;
}

/* An integer or bool. */
static inline bool is_index(const Object *object) {
    return object->kind == OBJECT_NUMBER && is_integral(object->as.number.type);
}

bool is_enum_class(const Object *object);
bool is_numpy_scalar(const Object *object);
bool is_sequence(const Object *object); /* a tuple or list */
bool is_library(const Object *object, const char *name);
bool is_mutable(const Object *object);
const char *builtin_name(const Object *object); /* "int" for `builtins.int`; NULL if it is none */

/* Whether it is `base` or a subclass of it. False for what is no class, and for NULL. */
bool derives_from(const Object *class, const Object *base);

/* The class of an instance, namedtuple or enum member; NULL for other objects. */
Object *object_class(const Object *object);
Object *enum_value(const Object *object); /* NULL unless it is a member of an enum */

/* What a class or an ancestor binds, of those that follow `after` if that is given; or NULL. */
Object *class_lookup(const Object *class, Symbol name, const Object *after);

/* Makes a mutable object unknown in place, so that every alias sees it. An array keeps its dtype
 * and shape, and its elements become unknown in all its views. Other objects stay as they are. */
void object_forget(Object *object, const Object *why);

const void *memory_of(const Object *object); /* the same for all views of an array */

/* Whether either can stand for the other. That is stricter than `==`, under which 1 is 1.0. */
bool are_same(const Object *a, const Object *b);

/* The parts that the prelude gave `host.token` with this description; NULL for another object. */
Object *const *token_parts(const Object *object, const char *description);

/* The first unknown among `objects`, or NULL. */
Object *first_unknown(Objects objects);

/* Python's `==` and `bool()`, for objects that are known throughout and have no special methods. */
bool objects_equal(const Object *a, const Object *b);
bool object_is_true(const Object *object);

Object *dict_get(const Dict *dict, const Object *key); /* NULL when absent */
void dict_put(Arena *arena, Dict *dict, Object *key, Object *value);
bool dict_remove(Arena *arena, Dict *dict, const Object *key); /* false when absent */

/* The function under any of Numba's decorators; NULL for other objects. */
Function *object_function(const Object *object);
bool is_users_function(const Object *object); /* which may be NULL */

/* "a list", "a module": for messages. */
const char *object_description(const Object *object);

size_t positional_count(const Arguments *arguments);

/* The argument at `position` or called `name`, or NULL. Either may be left out: SIZE_MAX, NULL. */
Object *argument(const Arguments *arguments, size_t position, const char *name);

#define OBJECTS(...) LIST_OF(Objects, Object *, __VA_ARGS__)
