#include "compiler/types/type.h"

#include <string.h>

static const Type fixed[TYPE_ERROR + 1];

// clang-format off
#define LEAF(tag, bytes) [tag] = {.kind = (tag), .size = (bytes), .alignment = (bytes), \
    .plain = &fixed[tag], .leaves = {(const Type *[]){&fixed[tag]}, 1, 0}}
#define PAIR(tag, part, bytes) [tag] = {.kind = (tag), .size = (bytes), .alignment = (bytes) / 2, \
    .element = &fixed[part], .plain = &fixed[tag], .leaves = {(const Type *[]){&fixed[part], &fixed[part]}, 2, 0}}
#define EMPTY(tag) [tag] = {.kind = (tag), .plain = &fixed[tag]}

static const Type fixed[TYPE_ERROR + 1] = {
    LEAF(TYPE_BOOL, 1), LEAF(TYPE_INT8, 1), LEAF(TYPE_INT16, 2), LEAF(TYPE_INT32, 4), LEAF(TYPE_INT64, 8),
    LEAF(TYPE_UINT8, 1), LEAF(TYPE_UINT16, 2), LEAF(TYPE_UINT32, 4), LEAF(TYPE_UINT64, 8),
    LEAF(TYPE_FLOAT16, 2), LEAF(TYPE_BFLOAT16, 2), LEAF(TYPE_FLOAT32, 4), LEAF(TYPE_FLOAT64, 8),
    PAIR(TYPE_COMPLEX64, TYPE_FLOAT32, 8), PAIR(TYPE_COMPLEX128, TYPE_FLOAT64, 16), LEAF(TYPE_ADDRESS, 8),
    EMPTY(TYPE_NONE), EMPTY(TYPE_ELLIPSIS), EMPTY(TYPE_UNBOUND), EMPTY(TYPE_ERROR),
};

#define X(tag, name, short_name, bytes) const Type *const type_##name = &fixed[TYPE_##tag];
NUMBER_TYPES(X)
#undef X
// clang-format on

const Type *const type_address = &fixed[TYPE_ADDRESS], *const type_none = &fixed[TYPE_NONE],
                  *const type_ellipsis = &fixed[TYPE_ELLIPSIS],
                  *const type_unbound = &fixed[TYPE_UNBOUND],
                  *const type_error = &fixed[TYPE_ERROR];

static bool same_items(const void *a, const void *b, size_t size) {
    return a == b || size == 0 || (a && b && memcmp(a, b, size) == 0);
}

bool types_equal(Types a, Types b) {
    return a.count == b.count && same_items(a.items, b.items, a.count * sizeof *a.items);
}

static bool describes(const void *entry, const void *key) {
    const Type *a = entry, *b = key;
    return a->kind == b->kind && a->marks == b->marks && a->element == b->element &&
           a->ndim == b->ndim && a->layout == b->layout && a->readonly == b->readonly &&
           a->is_handle == b->is_handle && a->size == b->size && a->alignment == b->alignment &&
           a->name == b->name && a->object == b->object && types_equal(a->members, b->members) &&
           a->fields.count == b->fields.count &&
           same_items(a->fields.items, b->fields.items, a->fields.count * sizeof(Symbol)) &&
           same_items(a->offsets, b->offsets, a->members.count * sizeof *a->offsets) &&
           same_items(a->extents, b->extents, a->ndim * sizeof *a->extents);
}

bool type_same_layout(const Type *a, const Type *b) {
    if (a == b) return true;
    if (a->kind != b->kind || (a->kind != TYPE_RECORD && a->kind != TYPE_NESTED) ||
        a->members.count != b->members.count)
        return false;
    if (a->element && !type_same_layout(a->element, b->element)) return false;
    for (size_t i = 0; i < a->members.count; i++)
        if (!type_same_layout(a->members.items[i], b->members.items[i])) return false;
    Type alike = *a;
    alike.alignment = b->alignment;
    alike.element = b->element;
    alike.members = b->members;
    return describes(&alike, b);
}

static uint64_t hash_type(const Type *type) {
    uint64_t hash = hash_mix(type->kind, type->marks + 16 * (type->layout + 4 * type->ndim));
    hash = hash_mix(hash_mix(hash, (uintptr_t)type->element), (uintptr_t)type->name);
    VEC_EACH (member, type->members) hash = hash_mix(hash, (uintptr_t)*member);
    return hash_mix(hash, (uintptr_t)type->object);
}

static void add_leaves(Arena *arena, Types *leaves, const Type *of) {
    VEC_EACH (leaf, of->leaves) VEC_PUSH(arena, *leaves, *leaf);
}

static Types leaves_of(Arena *arena, const Type *type) {
    if (is_number(type)) return fixed[type->kind].leaves;
    Types leaves = {0};
    bool has_flag = type->kind == TYPE_OPTIONAL || type->kind == TYPE_PERHAPS_BOUND;
    if (has_flag) VEC_PUSH(arena, leaves, type_boolean);
    if (type->kind == TYPE_UNION) {
        add_leaves(arena, &leaves, type->element);
        VEC_PUSH(arena, leaves, type_uint8);
    }
    if (has_flag || type->kind == TYPE_ENUM) {
        add_leaves(arena, &leaves, type->element);
    } else if (type->kind == TYPE_ARRAY || type->kind == TYPE_POINTER ||
               type->kind == TYPE_RECORD) {
        VEC_PUSH(arena, leaves, type_address);
        for (size_t i = 0; i < 2 * type->ndim; i++) VEC_PUSH(arena, leaves, type_int64);
    } else if (type->kind != TYPE_CONFLICT) {
        VEC_EACH (member, type->members) add_leaves(arena, &leaves, *member);
    }
    return leaves;
}

/* `type` with each part replaced by its plain form, or by its form with only `kept` marks. */
static Type with_marks_kept(Compiler *c, const Type *type, unsigned kept) {
    Type result = *type;
    if (type->kind == TYPE_UNION) return result;
    result.marks &= kept;
    if (type->element) result.element = type_keeping_marks(c, type->element, kept);
    result.members = (Types){0};
    VEC_EACH (member, type->members)
        VEC_PUSH(c->arena, result.members, type_keeping_marks(c, *member, kept));
    return result;
}

const Type *type_marking_arrays(Compiler *c, const Type *type, unsigned marks) {
    if (!is_array(type) && !is_tuple(type) && type->kind != TYPE_OPTIONAL) return type;
    Type marked = *type;
    marked.members = (Types){0};
    VEC_EACH (member, type->members)
        VEC_PUSH(c->arena, marked.members, type_marking_arrays(c, *member, marks));
    if (type->kind == TYPE_OPTIONAL) marked.element = type_marking_arrays(c, type->element, marks);
    if (is_array(type) && !type->marks) marked.marks = marks;
    return type_intern(c, marked);
}

const Type *type_keeping_marks(Compiler *c, const Type *type, unsigned kept) {
    if (!kept || type == type->plain) return type->plain;
    return type_intern(c, with_marks_kept(c, type, kept));
}

const Type *type_intern(Compiler *c, Type description) {
    if (fixed[description.kind].plain && !description.marks) return &fixed[description.kind];
    uint64_t hash = hash_type(&description);
    Type *type = table_find(&c->types, hash, describes, &description);
    if (type) return type;
    type = arena_copy(c->arena, &description, sizeof description);
    type->members.items =
        arena_copy(c->arena, type->members.items, type->members.count * sizeof(Type *));
    type->members.capacity = 0;
    type->leaves = leaves_of(c->arena, type);
    table_add(c->arena, &c->types, hash, type);
    type->plain = type_intern(c, with_marks_kept(c, type, 0));
    return type;
}

const Type *type_of_kind(TypeKind number_kind) {
    return &fixed[number_kind];
}

const Type *type_integer(size_t bytes, bool is_signed) {
    return &fixed[(is_signed ? TYPE_INT8 : TYPE_UINT8) + __builtin_ctzl(bytes)];
}

const Type *type_with_marks(Compiler *c, const Type *number, unsigned marks) {
    Type marked = *number;
    marked.marks = marks;
    return type_intern(c, marked);
}

const Type *type_array(Compiler *c, const Type *element, size_t ndim, Layout layout,
                       bool readonly) {
    if (ndim == 0 || (ndim == 1 && layout == LAYOUT_F)) layout = LAYOUT_C; /* the same thing */
    return type_intern(c, (Type){.kind = TYPE_ARRAY,
                                 .element = element->plain,
                                 .ndim = ndim,
                                 .layout = layout,
                                 .readonly = readonly});
}

const Type *type_tuple(Compiler *c, Types members) {
    return type_intern(c, (Type){.kind = TYPE_TUPLE, .members = members});
}

const Type *type_uniform_tuple(Compiler *c, const Type *member, size_t count) {
    Types members = {0};
    while (members.count < count) VEC_PUSH(c->arena, members, member);
    return type_tuple(c, members);
}

const Type *type_wrapping(Compiler *c, TypeKind kind, const Type *element) {
    return type_intern(c, (Type){.kind = kind, .element = element});
}

const Type *type_named(Compiler *c, TypeKind kind, const char *name) {
    return type_intern(c, (Type){.kind = kind, .name = intern(c, name)});
}

const Type *type_with_members(Compiler *c, const Type *type, Types members) {
    Type changed = *type;
    changed.members = members;
    return type_intern(c, changed);
}

size_t type_member_start(const Type *type, size_t member) {
    size_t start = 0;
    for (size_t i = 0; i < member; i++) start += type->members.items[i]->leaves.count;
    return start;
}
