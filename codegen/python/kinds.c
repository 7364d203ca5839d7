#include "codegen/python/kinds.h"

/* JSON's strings are Python's too. */
const char *python_string(Arena *arena, const char *text) {
    Text out = {.arena = arena};
    text_add_json_string(&out, bytes_of(text));
    return text_string(&out);
}

static const char *dtype_of_member(Arena *arena, const Type *type) {
    if (type->kind != TYPE_NESTED) return python_dtype(arena, type);
    if (type->name) return dtype_spelling(arena, type); /* of text */
    Text shape = {.arena = arena};
    for (size_t axis = 0; axis < type->ndim; axis++)
        text_addf(&shape, "%lld, ", (long long)type->extents[axis]);
    return arena_printf(arena, "(%s, (%s))", python_dtype(arena, type->element),
                        text_string(&shape));
}

const char *python_dtype(Arena *arena, const Type *element) {
    if (element == type_none) return "None";
    if (is_number(element))
        return python_string(arena, is_bool(element) ? "bool" : type_name(arena, element->plain));
    Text names = {.arena = arena}, formats = names, offsets = names;
    for (size_t i = 0; i < element->fields.count; i++) {
        const Type *member = element->members.items[i];
        text_addf(&names, "%s, ", python_string(arena, element->fields.items[i]));
        text_addf(&formats, "%s, ", dtype_of_member(arena, member));
        text_addf(&offsets, "%zu, ", element->offsets ? element->offsets[i] : i * member->size);
    }
    return arena_printf(
        arena, "{\"names\": [%s], \"formats\": [%s], \"offsets\": [%s], \"itemsize\": %zu}",
        text_string(&names), text_string(&formats), text_string(&offsets), element->size);
}

const char *python_bool(bool value) {
    return value ? "True" : "False";
}

static const char *kinds_of_members(Arena *arena, const Type *type, const bool *is_written) {
    Text list = {.arena = arena};
    for (size_t i = 0; i < type->members.count; i++) {
        text_add(&list, i ? ", " : "");
        if (type->is_instance)
            text_addf(&list, "%s: ", python_string(arena, type->fields.items[i]));
        text_add(&list, python_kind(arena, type->members.items[i],
                                    is_written + type_member_start(type, i)));
    }
    return text_string(&list);
}

const char *python_kind(Arena *arena, const Type *type, const bool *is_written) {
    if (type->is_handle) return "_Self()";
    if (!type->leaves.count && !is_tuple(type))
        return arena_printf(arena, "_Fixed(%s)",
                            type->kind == TYPE_STRING ? python_string(arena, type->name) : "None");
    switch (type->kind) {
    case TYPE_ARRAY:
        return arena_printf(arena, "_Array(%s, %zu, \"%c\", %s)",
                            python_dtype(arena, type->element), type->ndim, "ACF"[type->layout],
                            python_bool(*is_written));
    case TYPE_POINTER:
    case TYPE_RECORD:
        return arena_printf(arena, "_Pointer(%s, %s)",
                            python_dtype(arena, type->element ? type->element : type),
                            python_bool(*is_written));
    case TYPE_OPTIONAL:
        return arena_printf(arena, "_Optional(%s)",
                            python_kind(arena, type->element, is_written + 1));
    case TYPE_TUPLE:
    case TYPE_VECTOR:
        return arena_printf(arena, type->is_instance ? "_Instance({%s})" : "_Tuple(%s)",
                            kinds_of_members(arena, type, is_written));
    default:
        return arena_printf(arena, "_Number(%s)",
                            python_dtype(arena, type->kind == TYPE_ENUM ? type->element : type));
    }
}

const char *python_annotation(Arena *arena, const Type *type) {
    if (is_number(type))
        return is_bool(type)      ? "bool"
               : is_integer(type) ? "_Integer"
               : is_float(type)   ? "_Real"
                                  : "_Complex";
    if (is_array(type)) return "Array";
    if (type == type_none || type->kind == TYPE_STRING) return type == type_none ? "None" : "str";
    if (type->kind == TYPE_OPTIONAL)
        return arena_printf(arena, "%s | None", python_annotation(arena, type->element));
    if (!is_tuple(type) || type->is_instance || is_list(type) || !type->members.count) return "Any";
    Text list = {.arena = arena};
    VEC_EACH (member, type->members)
        text_addf(&list, "%s%s", list.size ? ", " : "", python_annotation(arena, *member));
    return arena_printf(arena, "tuple[%s]", text_string(&list));
}

typedef struct {
    Text list, arrangement;
    size_t count;
    const EntryPoint *entry;
} Results;

static void add_result(Results *r, const Type *type);

static void add_dict(Results *r, const Type *keys, const Type *values) {
    text_add_char(&r->arrangement, '{');
    for (size_t i = 0; i < keys->members.count; i++) {
        const Type *key = keys->members.items[i];
        text_addf(&r->arrangement, "%s: ",
                  key->kind == TYPE_STRING ? python_string(r->list.arena, key->name) : "None");
        add_result(r, values->members.items[i]);
        text_add(&r->arrangement, ", ");
    }
    text_add_char(&r->arrangement, '}');
}

static void add_sequence(Results *r, const Type *type) {
    Arena *arena = r->list.arena;
    if (type->fields.count) {
        text_addf(&r->arrangement, "_named_tuple(%s", python_string(arena, type->name));
        VEC_EACH (field, type->fields)
            text_addf(&r->arrangement, ", %s", python_string(arena, *field));
        text_add_char(&r->arrangement, ')');
    }
    text_add_char(&r->arrangement, is_list(type) ? '[' : '(');
    VEC_EACH (member, type->members) {
        add_result(r, *member);
        text_add(&r->arrangement, ", ");
    }
    text_add_char(&r->arrangement, is_list(type) ? ']' : ')');
}

static void add_value(Results *r, const Type *type) {
    ResultSource source = r->entry->sources[r->count];
    text_addf(&r->list, "_Result(%s%s%s), ", python_kind(r->list.arena, type, &(bool){true}),
              type->marks & MARK_DEVICE ? ", \"device\""
              : type->marks & MARK_HOST ? ", \"host\""
                                        : "",
              source.is_field ? ", is_field=True" : "");
    if (source.argument)
        text_addf(&r->arrangement, "args[%td]",
                  source.argument - r->entry->interface.parameters.items);
    else
        text_addf(&r->arrangement, "r[%zu]", source.first);
    r->count++;
}

static void add_result(Results *r, const Type *type) {
    if (type->kind == TYPE_BUNDLE) {
        add_dict(r, type->members.items[0], type->members.items[1]);
    } else if (is_tuple(type)) {
        add_sequence(r, type);
    } else if (type->leaves.count) {
        add_value(r, type);
    } else {
        text_add(&r->arrangement, "None");
    }
}

const char *python_results(Arena *arena, const EntryPoint *entry) {
    Results r = {{.arena = arena}, {.arena = arena}, 0, entry};
    add_result(&r, entry->returned);
    return arena_printf(arena, "[%s], lambda r, args: %s", text_string(&r.list),
                        entry->returns_self ? "args[0]" : text_string(&r.arrangement));
}
