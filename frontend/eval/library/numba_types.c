/* Types and signatures as Python code spells them. */
#include <string.h>

#include "frontend/eval/instance_types.h"
#include "frontend/eval/library/library.h"

#include "frontend/syntax/parse.h"

/* Names beside the plain ones, such as float32, which every package has. */
static const struct {
    TypeKind kind;
    const char *numba, *numpy;
} type_aliases[] = {
    {TYPE_BOOL, " bool bool_ b1 ", " bool bool_ "},
    {TYPE_INT8, " i1 char ", " byte "},
    {TYPE_INT16, " i2 short ", " short "},
    {TYPE_INT32, " i4 intc ", " intc "},
    {TYPE_INT64, " i8 int_ intp long_ longlong ssize_t ", " int_ intp long longlong int "},
    {TYPE_UINT8, " u1 byte uchar ", " ubyte "},
    {TYPE_UINT16, " u2 ushort ", " ushort "},
    {TYPE_UINT32, " u4 uintc ", " uintc "},
    {TYPE_UINT64, " u8 uint uintp ulong ulonglong size_t ", " uint uintp ulong ulonglong "},
    {TYPE_FLOAT16, " f2 ", " half "},
    {TYPE_BFLOAT16, "", ""},
    {TYPE_FLOAT32, " f4 float_ ", " single "},
    {TYPE_FLOAT64, " f8 double ", " double float_ float "},
    {TYPE_COMPLEX64, " c8 ", " csingle "},
    {TYPE_COMPLEX128, " c16 ", " cdouble complex_ complex "},
};

/* float32x4, or float4 as CUDA C++ has it. */
static const Type *named_vector(Evaluator *ev, const char *name) {
    static const struct {
        const char *name;
        TypeKind kind;
    } stems[] = {{"char", TYPE_INT8},        {"short", TYPE_INT16},    {"int", TYPE_INT32},
                 {"long", TYPE_INT64},       {"longlong", TYPE_INT64}, {"uchar", TYPE_UINT8},
                 {"ushort", TYPE_UINT16},    {"uint", TYPE_UINT32},    {"ulong", TYPE_UINT64},
                 {"ulonglong", TYPE_UINT64}, {"float", TYPE_FLOAT32},  {"double", TYPE_FLOAT64}};
    size_t length = strlen(name), count = length ? (size_t)(name[length - 1] - '0') : 0;
    for (size_t i = 0; count >= 1 && count <= 4 && i < COUNT_OF(stems); i++) {
        const Type *element = type_of_kind(stems[i].kind);
        Bytes stem = {name, length - 1};
        if (bytes_equal(stem, bytes_of(stems[i].name)) ||
            bytes_equal(stem,
                        bytes_of(arena_printf(ev->arena, "%sx", type_name(ev->arena, element)))))
            return vector_type(ev->c, element, count);
    }
    return NULL;
}

Object *named_type(Evaluator *ev, const char *package, const char *name) {
    if (starts_with(package, "numba") &&
        (string_equal(name, "xoroshiro128p_dtype") || string_equal(name, "xoroshiro128p_type")))
        return ends_with(name, "_dtype") ? object_dtype(ev->arena, random_state_type(ev->c))
                                         : object_type(ev->arena, random_state_type(ev->c), false);
    bool is_numpy = string_equal(package, "numpy");
    if (!is_numpy && !string_equal(package, "numba") && !string_equal(package, "numba.cuda") &&
        !string_equal(package, "numba.cuda.bf16"))
        return NULL;
    if (!is_numpy && (string_equal(name, "void") || string_equal(name, "none")))
        return object_type(ev->arena, type_none, false);
    if (!is_numpy && string_equal(name, "voidptr"))
        return object_type(ev->arena, type_wrapping(ev->c, TYPE_POINTER, type_none), false);
    const char *word = arena_printf(ev->arena, " %s ", name);
    for (size_t i = 0; i < COUNT_OF(type_aliases); i++) {
        const Type *type = type_of_kind(type_aliases[i].kind);
        bool is_plain = !is_numpy || (!is_bool(type) && type != type_bfloat16);
        if ((is_plain && string_equal(name, type_name(ev->arena, type))) ||
            strstr(is_numpy ? type_aliases[i].numpy : type_aliases[i].numba, word))
            return object_type(ev->arena, type, is_numpy);
    }
    const Type *vector = is_numpy ? NULL : named_vector(ev, name);
    return vector ? object_type(ev->arena, vector, false) : NULL;
}

static Object *not_a_type(Evaluator *ev, Object *object, Span span) {
    if (is_unknown(object)) return object;
    if (declares_fields(ev, object))
        return object_unknown(ev->arena, span, "%s", why_no_instance_type(ev, object));
    if (object->kind == OBJECT_CLASS && object->as.class->kind == CLASS_PLAIN)
        return object_unknown(
            ev->arena, span,
            "`%s` declares no fields; make the instance in compiled code, or make "
            "the class a `@jitclass`, or a `@dataclass` with annotations",
            object->as.class->name);
    return object_unknown(ev->arena, span, "expected a type here, found %s",
                          object_description(object));
}

/* `:` is 0 and `::1` is 1; anything else is -1. */
static int axis_form(const Object *axis) {
    if (axis->kind != OBJECT_SLICE) return -1;
    Object *const *parts = axis->as.items.items;
    if (parts[0]->kind != OBJECT_NONE || parts[1]->kind != OBJECT_NONE) return -1;
    return parts[2]->kind == OBJECT_NONE                            ? 0
           : is_index(parts[2]) && parts[2]->as.number.integer == 1 ? 1
                                                                    : -1;
}

static Object *array_of(Evaluator *ev, const Type *element, size_t ndim, Layout layout,
                        bool readonly, Span span) {
    if (!is_storable(element))
        return object_unknown(ev->arena, span, "an array cannot hold `%s`",
                              type_name(ev->arena, element));
    if (ndim > LIMIT_DIMENSIONS)
        return object_unknown(ev->arena, span, "an array has at most %d dimensions",
                              LIMIT_DIMENSIONS);
    return object_type(ev->arena, type_array(ev->c, element, ndim, layout, readonly), false);
}

Object *types_in_tuple(Evaluator *ev, Types types) {
    Object *tuple = object_new(ev->arena, OBJECT_TUPLE);
    VEC_EACH (type, types)
        VEC_PUSH(ev->arena, tuple->as.items, object_type(ev->arena, *type, false));
    return tuple;
}

Object *index_type(Evaluator *ev, const Type *element, Object *key, Span span) {
    if (is_tuple(element) && is_index(key))
        return get_item(ev, types_in_tuple(ev, element->members), key, span);
    Objects axes = key->kind == OBJECT_TUPLE ? key->as.items : (Objects){&key, 1, 0};
    VEC_EACH (axis, axes)
        if (axis_form(*axis) < 0)
            return object_unknown(ev->arena, span, "each axis of an array type is `:` or `::1`");
    Layout layout = LAYOUT_ANY;
    if (axes.count && axis_form(VEC_LAST(axes)))
        layout = LAYOUT_C;
    else if (axes.count && axis_form(axes.items[0]))
        layout = LAYOUT_F;
    return array_of(ev, element, axes.count, layout, false, span);
}

/* Gives an unknown unless each of `objects` names a type. */
static Object *read_types(Evaluator *ev, Objects objects, Span span, Types *types) {
    VEC_EACH (object, objects) {
        const Type *type = (*object)->kind == OBJECT_NONE ? type_none : object_as_type(ev, *object);
        if (!type) return not_a_type(ev, *object, span);
        VEC_PUSH(ev->arena, *types, type);
    }
    return NULL;
}

Object *call_type(Evaluator *ev, const Object *type, const Arguments *arguments) {
    Object *value = arguments->values.count == 1 ? argument(arguments, 0, NULL) : NULL;
    bool is_cast = value && value->kind == OBJECT_NUMBER;
    if (is_cast && is_number(type->as.type.type))
        return number_result(ev, number_convert(value->as.number, type->as.type.type, true),
                             arguments->span);
    is_cast |= value && (value->kind == OBJECT_BIG_INT || value->kind == OBJECT_ARRAY ||
                         value->kind == OBJECT_LIST);
    if (is_cast || (type->as.type.is_numpy && !(value && object_as_type(ev, value))))
        return call_object(ev, bind_first(ev, host_object(ev, "dtypes._cast"), (Object *)type),
                           arguments);
    Object *signature = object_new(ev->arena, OBJECT_SIGNATURE);
    signature->as.signature.result = type->as.type.type;
    Object *unknown =
        read_types(ev, arguments->values, arguments->span, &signature->as.signature.parameters);
    return unknown ? unknown : signature;
}

Diag *read_signature(Evaluator *ev, Object *object, Span span, Signature *signature) {
    Diags problems = {.arena = ev->arena};
    if (object->kind == OBJECT_STRING) {
        const Ast *tree = parse_lone_expression(
            ev->c, &problems, source_new(ev->arena, SOURCE_PRELUDE, "", object->as.string));
        object = tree ? evaluate_literals(ev, tree)
                      : object_unknown(ev->arena, span, "%s", problems.list.items[0]->text);
    }
    *signature = object->kind == OBJECT_SIGNATURE ? object->as.signature : (Signature){0};
    if (object->kind == OBJECT_SIGNATURE) return NULL;
    Object *unknown =
        read_types(ev, object->kind == OBJECT_TUPLE ? object->as.items : OBJECTS(object), span,
                   &signature->parameters);
    if (!unknown) return NULL;
    Diag *problem = diag_error(&problems, span, "this signature cannot be read: %s",
                               unknown->as.unknown.reason);
    blame_unknown(problem, unknown);
    diag_help(problem, "a signature looks like \"void(float32[:], int32)\"");
    return problem;
}

/* array_type(element, rank, "A" or "C" or "F", is read-only) */
static Object *array_type(Call *call) {
    char letter = call->x[2]->as.string.data[0];
    Layout layout = letter == 'C' ? LAYOUT_C : letter == 'F' ? LAYOUT_F : LAYOUT_ANY;
    return array_of(call->ev, call->x[0]->as.type.type, (size_t)call->x[1]->as.number.integer,
                    layout, object_is_true(call->x[3]), call->span);
}

/* tuple_type(members, a namedtuple class or None) */
static Object *tuple_type(Call *call) {
    Evaluator *ev = call->ev;
    const Object *class = call->x[1];
    Types types = {0};
    Object *unknown = read_types(ev, call->x[0]->as.items, call->span, &types);
    size_t leaves = 0;
    VEC_EACH (type, types) leaves += (*type)->leaves.count + !(*type)->leaves.count;
    if (unknown) return unknown;
    if (leaves > LIMIT_TUPLE_LEAVES)
        return object_unknown(ev->arena, call->span, "a tuple holds at most %d scalars",
                              LIMIT_TUPLE_LEAVES);
    if (class->kind == OBJECT_NONE) return object_type(ev->arena, type_tuple(ev->c, types), false);
    bool fits = class->kind == OBJECT_CLASS && class->as.class->kind == CLASS_NAMED_TUPLE &&
                class->as.class->fields.count == types.count;
    return fits ? object_type(ev->arena, named_tuple_type(ev->c, class, types), false) : NULL;
}

/* wrapping_type(element, is a pointer): else it is optional. */
static Object *wrapping_type(Call *call) {
    TypeKind kind = object_is_true(call->x[1]) ? TYPE_POINTER : TYPE_OPTIONAL;
    return object_type(call->ev->arena, type_wrapping(call->ev->c, kind, call->x[0]->as.type.type),
                       false);
}

const Primitive type_primitives[] = {
    {HOST "array_type", "tis*", array_type},
    {HOST "tuple_type", "q*", tuple_type},
    {HOST "wrapping_type", "ti", wrapping_type},
    {0},
};
