/* How types are spelt. */
#include "compiler/types/type.h"

#define X(tag, name, short_name, bytes) {#name, short_name},
static const char *const number_names[][2] = {NUMBER_TYPES(X)};
#undef X

const char *type_short_name(const Type *number) {
    return is_number(number) ? number_names[number->kind][1] : NULL;
}

const Type *type_from_short_name(Bytes name) {
    for (size_t kind = 0; kind < COUNT_OF(number_names); kind++)
        if (bytes_equal(name, bytes_of(number_names[kind][1]))) return type_of_kind((TypeKind)kind);
    return NULL;
}

const char *type_list_name(Arena *arena, Types types) {
    Text text = {.arena = arena};
    VEC_EACH (type, types) text_addf(&text, "%s%s", text.size ? ", " : "", type_name(arena, *type));
    return text_string(&text);
}

static const char *array_name(Arena *arena, const Type *type) {
    const char *element = type_name(arena, type->element);
    if (type->readonly || type->ndim == 0)
        return arena_printf(arena, "Array(%s, %zu, \"%c\"%s)", element, type->ndim,
                            "ACF"[type->layout], type->readonly ? ", readonly=True" : "");
    Text axes = {.arena = arena};
    for (size_t axis = 0; axis < type->ndim; axis++) {
        bool dense =
            type->layout == LAYOUT_C ? axis + 1 == type->ndim : type->layout == LAYOUT_F && !axis;
        text_addf(&axes, "%s%s", axis ? ", " : "", dense ? "::1" : ":");
    }
    return arena_printf(arena, "%s[%s]", element, text_string(&axes));
}

static const char *tuple_name(Arena *arena, const Type *type) {
    Types members = type->plain->members;
    if (is_list(type)) return arena_printf(arena, "list of %zu", members.count);
    if (type->is_instance) return type->name;
    if (type->name)
        return arena_printf(arena, "%s(%s)", type->name, type_list_name(arena, members));
    bool uniform = members.count > 0;
    VEC_EACH (member, members) uniform &= *member == members.items[0];
    if (uniform)
        return arena_printf(arena, "UniTuple(%s, %zu)", type_name(arena, members.items[0]),
                            members.count);
    return arena_printf(arena, "Tuple((%s))", type_list_name(arena, members));
}

static const char *record_name(Arena *arena, const Type *type) {
    Text text = {.arena = arena};
    for (size_t i = 0; i < type->members.count; i++)
        text_addf(&text, "%s%s: %s", i ? ", " : "", type->fields.items[i],
                  type_name(arena, type->members.items[i]));
    return arena_printf(arena, "Record(%s)", text_string(&text));
}

static const char *nested_name(Arena *arena, const Type *type) {
    Text text = {.arena = arena};
    size_t axes = type->ndim - (type->name != NULL);
    if (type->name)
        text_addf(&text, "%s%lld", type->name, (long long)type->extents[axes]);
    else
        text_add(&text, type_name(arena, type->element));
    for (size_t axis = 0; axis < axes; axis++)
        text_addf(&text, "[%lld]", (long long)type->extents[axis]);
    return text_string(&text);
}

const char *type_name(Arena *arena, const Type *type) {
    switch (type->kind) {
#define X(tag, name, short_name, bytes) case TYPE_##tag:
        NUMBER_TYPES(X)
#undef X
        return number_names[type->kind][0];
    case TYPE_ADDRESS: return "address";
    case TYPE_ARRAY: return array_name(arena, type);
    case TYPE_POINTER:
        return type->element == type_none
                   ? "voidptr"
                   : arena_printf(arena, "CPointer(%s)", type_name(arena, type->element));
    case TYPE_RECORD: return record_name(arena, type);
    case TYPE_NESTED: return nested_name(arena, type);
    case TYPE_PACKED: return arena_printf(arena, "unaligned %s", type_name(arena, type->element));
    case TYPE_TUPLE: return tuple_name(arena, type);
    case TYPE_OPTIONAL: return arena_printf(arena, "Optional(%s)", type_name(arena, type->element));
    case TYPE_VECTOR:
    case TYPE_ENUM:
    case TYPE_BUNDLE:
    case TYPE_LIBRARY:
    case TYPE_OBJECT: return type->name;
    case TYPE_CLOSURE: return "function";
    case TYPE_METHOD: return "method";
    case TYPE_NONE: return "None";
    case TYPE_ELLIPSIS: return "...";
    case TYPE_STRING: return "str";
    case TYPE_CLASS: return arena_printf(arena, "type[%s]", type_name(arena, type->element));
    case TYPE_UNION:
    case TYPE_PERHAPS_BOUND: return type_name(arena, type->element);
    case TYPE_UNBOUND:
    case TYPE_CONFLICT:
    case TYPE_ERROR: return "unknown";
    }
    UNREACHABLE();
}

const char *type_annotation(Arena *arena, const Type *type) {
    if (!(type->marks & MARK_WEAK) || is_bool(type)) return type_name(arena, type);
    return is_integer(type) ? "int" : is_float(type) ? "float" : "complex";
}

/* A record that is not packed needs its offsets. */
const char *dtype_spelling(Arena *arena, const Type *type) {
    Text text = {.arena = arena}, offsets = {.arena = arena}, names = {.arena = arena},
         formats = names;
    if (type->kind == TYPE_NESTED) {
        size_t axes = type->ndim - (type->name != NULL);
        const char *item = type->name ? arena_printf(arena, "\"%s%lld\"", type->name,
                                                     (long long)type->extents[axes])
                                      : dtype_spelling(arena, type->element);
        for (size_t axis = 0; axis < axes; axis++)
            text_addf(&text, "%lld,", (long long)type->extents[axis]);
        return axes ? arena_printf(arena, "(%s, (%s))", item, text_string(&text)) : item;
    }
    if (type->kind != TYPE_RECORD) return type_name(arena, type);
    size_t end = 0;
    for (size_t i = 0; i < type->members.count; i++) {
        const char *comma = i ? ", " : "", *format = dtype_spelling(arena, type->members.items[i]);
        text_addf(&text, "%s(\"%s\", %s)", comma, type->fields.items[i], format);
        text_addf(&names, "%s\"%s\"", comma, type->fields.items[i]);
        text_addf(&formats, "%s%s", comma, format);
        text_addf(&offsets, "%s%zu", comma, type->offsets[i]);
        end = end == type->offsets[i] ? end + type->members.items[i]->size : SIZE_MAX;
    }
    if (end == type->size) return arena_printf(arena, "[%s]", text_string(&text));
    return arena_printf(
        arena, "{\"names\": [%s], \"formats\": [%s], \"offsets\": [%s], \"itemsize\": %zu}",
        text_string(&names), text_string(&formats), text_string(&offsets), type->size);
}

const char *numba_class_of(const Type *type) {
    static const char *const names[TYPE_ERROR] = {
        [TYPE_ARRAY] = "numba.Array",      [TYPE_POINTER] = "numba.CPointer",
        [TYPE_RECORD] = "numba.Record",    [TYPE_OPTIONAL] = "numba.Optional",
        [TYPE_NONE] = "numba.NoneType",    [TYPE_STRING] = "numba.StringLiteral",
        [TYPE_CLASS] = "numba.NumberClass"};
    if (is_bool(type)) return type->name ? "numba.BooleanLiteral" : "numba.Boolean";
    if (is_integer(type)) return type->name ? "numba.IntegerLiteral" : "numba.Integer";
    if (is_number(type)) return is_float(type) ? "numba.Float" : "numba.Complex";
    if (type->kind == TYPE_ENUM)
        return type->is_integer_enum ? "numba.IntEnumMember" : "numba.EnumMember";
    if (!is_tuple(type)) return names[type->kind] ? names[type->kind] : "numba.Type";
    if (type->is_instance) return "numba.ClassInstanceType";
    bool is_uniform = type->members.count > 0;
    VEC_EACH (member, type->members) is_uniform &= *member == type->members.items[0];
    if (type->object) return is_uniform ? "numba.NamedUniTuple" : "numba.NamedTuple";
    return is_list(type) ? "numba.List" : is_uniform ? "numba.UniTuple" : "numba.Tuple";
}
