/* compiler/types/type.h: the types of values in device code.
 * Types are interned, so equal types are the same pointer. Every type flattens to a list of
 * *leaves*: the machine scalars and addresses that hold such a value at run time. Typed IR has
 * only leaves; tuples, arrays, complex numbers and the like exist while types are inferred, and in
 * the header. A type with no leaves is known wholly at compile time. */
#pragma once

#include "compiler/compiler.h"

// clang-format off
#define NUMBER_TYPES(X) /* tag, name, short name, bytes */ \
    X(BOOL, boolean, "bool", 1) \
    X(INT8, int8, "i8", 1) X(INT16, int16, "i16", 2) X(INT32, int32, "i32", 4) X(INT64, int64, "i64", 8) \
    X(UINT8, uint8, "u8", 1) X(UINT16, uint16, "u16", 2) X(UINT32, uint32, "u32", 4) X(UINT64, uint64, "u64", 8) \
    X(FLOAT16, float16, "f16", 2) X(BFLOAT16, bfloat16, "bf16", 2) \
    X(FLOAT32, float32, "f32", 4) X(FLOAT64, float64, "f64", 8) \
    X(COMPLEX64, complex64, "c64", 8) X(COMPLEX128, complex128, "c128", 16)

typedef enum {
#define X(tag, name, short_name, bytes) TYPE_##tag,
    NUMBER_TYPES(X)
#undef X
    TYPE_ADDRESS,  /* the leaf that points into memory */
    TYPE_ARRAY,    /* leaves: address, extents, strides in elements */
    TYPE_POINTER,  /* CPointer(element) */
    TYPE_RECORD,   /* a reference to `members` at `offsets`, named by `fields` */
    TYPE_NESTED,   /* only as a record's member: `extents` elements in place; for text,
                    * `name` is NumPy's "S" or "U", and the last axis holds the characters */
    TYPE_PACKED,   /* only as an array's element: an `element` that is aligned to just `size` bytes,
                    * which is also what the array's strides count */
    TYPE_TUPLE,    /* of `members`; a namedtuple has `name`, `fields` and its class as `object`,
                    * and a list is a tuple whose `name` is "list" */
    TYPE_VECTOR,   /* float32x4 and its kin: `members` named by `fields` */
    TYPE_OPTIONAL, /* leaves: whether there is a value, then those of `element` */
    TYPE_UNION,    /* of the numbers `members`, whose marks always count; leaves: those of their
                    * common type `element`, a tag, then each one's. See typeinfer/dialects/unions.h */
    TYPE_ENUM,     /* a member of the class `object`, held as its value of type `element` */
    TYPE_BUNDLE,   /* a range, slice, zip and so on: `name` says which, `members` hold its state */
    TYPE_CLOSURE,  /* the inner function `object`; `members` are its captures and defaults */
    TYPE_METHOD,   /* the builtin `name` bound to the one member, or else a function and its `self` */
    TYPE_NONE,
    TYPE_ELLIPSIS,
    TYPE_STRING,   /* `name` is the text */
    TYPE_CLASS,    /* a type used as a value: `element` */
    TYPE_LIBRARY,  /* something from numba, numpy or the standard library, by its full `name` */
    TYPE_OBJECT,   /* any other value from module scope: `object` */
    TYPE_UNBOUND,  /* of a variable before any assignment */
    TYPE_PERHAPS_BOUND, /* of one that Python may find unassigned; leaves as for TYPE_OPTIONAL */
    TYPE_CONFLICT, /* of a variable where the two `members` met and have no common type */
    TYPE_ERROR,    /* already reported: whatever uses it stays silent */
} TypeKind;
// clang-format on

typedef enum { LAYOUT_ANY, LAYOUT_C, LAYOUT_F } Layout;

/* What is known about where a value came from. */
enum {
    MARK_WEAK = 1 << 0,     /* a Python number, not a NumPy scalar */
    MARK_LITERAL = 1 << 1,  /* written as a constant, so a branch on it is pruned before typing */
    MARK_UNSIGNED = 1 << 2, /* computed only from unsigned values and non-negative literals */
    MARK_MIXED = 1 << 3,    /* the int64 that a signed value and a uint64 were joined in */
    MARK_TINY = 1 << 4,     /* a Python constant that is whole and fits in int8, or is infinite */
    MARK_MODEST = 1 << 5,   /* a Python constant within the range of float32 */
    MARK_PASSED = 1 << 6,   /* a Python number that C passed, or that operators made of one */
    MARK_EITHER = 1 << 7, /* its author's may have been Python's or NumPy's; or a list or a tuple */
    MARK_NAN = 1 << 8,    /* `np.nan` itself, and not just any NaN */

    /* The kind of array that the author had. With none of these, it depends on the path taken. */
    MARK_DEVICE = 1 << 9, /* on the GPU */
    MARK_CUPY = 1 << 10,  /* there, and so is what is computed from it; or a function of CuPy's */
    MARK_GIVEN = 1 << 11, /* NumPy's, or else the kind that the caller gave */
    MARK_NUMPY = 1 << 12, /* surely NumPy's */
    MARK_HOST = 1 << 13,  /* copied from the GPU, or computed from such */
    MARKS_OF_CUPY = MARK_DEVICE | MARK_CUPY,
    MARKS_OF_NUMPY = MARK_GIVEN | MARK_NUMPY,
    MARKS_OF_ARRAYS = MARKS_OF_CUPY | MARKS_OF_NUMPY | MARK_HOST,
    MARKS_OF_CLASSES =
        MARKS_OF_ARRAYS | MARK_WEAK | MARK_EITHER, /* which a field or an item keeps */
};

typedef struct Type Type;
typedef VEC(const Type *) Types;

struct Type {
    TypeKind kind;
    unsigned marks;
    const Type *element;
    size_t ndim;
    Layout layout;
    bool readonly;
    bool is_integer_enum; /* its members also count as their values */
    bool is_instance;     /* of the class `object`: see typeinfer/classes/classes.h */
    bool is_handle; /* an instance that C holds by an opaque pointer: see compiler/program.h */
    const int64_t *extents;
    Types members;
    Symbols fields;
    const size_t *offsets;
    size_t size, alignment; /* in memory, for the types that an array can hold */
    Symbol name;
    const void *object; /* belongs to frontend/ */

    /* Filled in by interning. */
    const Type *plain; /* the same with no marks at any depth */
    Types leaves;
};

#define X(tag, name, short_name, bytes) extern const Type *const type_##name;
NUMBER_TYPES(X)
#undef X
extern const Type *const type_address, *const type_none, *const type_ellipsis,
                                                             *const type_unbound, *const type_error;

/* The one type equal to `description`, whose derived fields are ignored. */
const Type *type_intern(Compiler *c, Type description);

const Type *type_of_kind(TypeKind number_kind);
const Type *type_integer(size_t bytes, bool is_signed);
const Type *type_with_marks(Compiler *c, const Type *number, unsigned marks);
/* At every depth, for the arrays that have none. */
const Type *type_marking_arrays(Compiler *c, const Type *type, unsigned marks);
const Type *type_keeping_marks(Compiler *c, const Type *type, unsigned kept); /* at every depth */
const Type *type_array(Compiler *c, const Type *element, size_t ndim, Layout layout, bool readonly);
const Type *type_tuple(Compiler *c, Types members);
const Type *type_uniform_tuple(Compiler *c, const Type *member, size_t count);
const Type *type_wrapping(Compiler *c, TypeKind kind,
                          const Type *element);                       /* pointer, optional, class */
const Type *type_named(Compiler *c, TypeKind kind, const char *name); /* string, library */
const Type *type_with_members(Compiler *c, const Type *type, Types members);

/* "f32" and the like: how builtin signatures and C names spell a number. NULL if unknown. */
const char *type_short_name(const Type *number);
const Type *type_from_short_name(Bytes name);

/* As users write it in a signature, or describe it where they cannot. */
const char *type_name(Arena *arena, const Type *type);
/* The same, but a Python number is `int`, `float` or `complex`, as in an annotation. */
const char *type_annotation(Arena *arena, const Type *type);
const char *type_list_name(Arena *arena, Types types);
/* A record or its member, as Python that `np.dtype` takes, with no single quotes. */
const char *dtype_spelling(Arena *arena, const Type *type);
/* The full name of the class of Numba's object for the type. A number with a `name` is a literal.
 */
const char *numba_class_of(const Type *type);

/* Where the leaves of a member start among the leaves of its tuple, vector or bundle. */
size_t type_member_start(const Type *type, size_t member);

bool types_equal(Types a, Types b);

/* Whether two types lie alike in memory: equal, but for the alignment of records. */
bool type_same_layout(const Type *a, const Type *b);

static inline bool is_bool(const Type *t) {
    return t->kind == TYPE_BOOL;
}
static inline bool is_signed(const Type *t) {
    return t->kind >= TYPE_INT8 && t->kind <= TYPE_INT64;
}
static inline bool is_unsigned(const Type *t) {
    return t->kind >= TYPE_UINT8 && t->kind <= TYPE_UINT64;
}
static inline bool is_integer(const Type *t) {
    return is_signed(t) || is_unsigned(t);
}
static inline bool is_integral(const Type *t) {
    return t->kind <= TYPE_UINT64;
} /* or bool */
static inline bool is_half(const Type *t) {
    return t->kind == TYPE_FLOAT16 || t->kind == TYPE_BFLOAT16;
}
static inline bool is_float(const Type *t) {
    return t->kind >= TYPE_FLOAT16 && t->kind <= TYPE_FLOAT64;
}
static inline bool is_real(const Type *t) {
    return t->kind <= TYPE_FLOAT64;
}
static inline bool is_complex(const Type *t) {
    return t->kind == TYPE_COMPLEX64 || t->kind == TYPE_COMPLEX128;
}
static inline bool is_number(const Type *t) {
    return t->kind <= TYPE_COMPLEX128;
}
static inline bool is_array(const Type *t) {
    return t->kind == TYPE_ARRAY;
}
static inline bool is_tuple(const Type *t) {
    return t->kind == TYPE_TUPLE;
}
static inline bool is_list(const Type *t) {
    return is_tuple(t) && t->name && !t->object && !t->fields.count;
}
static inline bool is_error(const Type *t) {
    return t->kind == TYPE_ERROR;
}
static inline const Type *without_none(const Type *t) {
    return t->kind == TYPE_OPTIONAL ? t->element : t;
}
static inline unsigned type_bits(const Type *t) {
    return is_bool(t) ? 1 : 8 * (unsigned)t->size;
}

/* Whether an array can hold values of this type. */
static inline bool is_storable(const Type *t) {
    return is_number(t) || t->kind == TYPE_RECORD || t->kind == TYPE_VECTOR;
}
