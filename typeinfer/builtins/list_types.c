/* The types of growing lists. */
#include "typeinfer/builtins/lists.h"
#include "typeinfer/builtins/memory.h"
#include "typeinfer/dialects/unions.h"

/* How a growing list holds values of this type; NULL if it cannot. */
static const Type *as_item_type(Typer *t, const Type *type) {
    if (is_growing_list(type)) return type->members.items[0]->members.count ? type : NULL;
    if (may_round(type)) return type;
    if (is_number_or_union(type))
        return type_keeping_marks(t->c, type_without_unions(t, type), MARK_WEAK | MARK_EITHER);
    if (is_array(type) && is_number(value_type_of(type->element)))
        return type_marking_arrays(
            t->c, type_array(t->c, value_type_of(type->element), type->ndim, LAYOUT_C, true),
            type->marks);
    if (is_bundle(type, "stream")) return type;
    if (!is_tuple(type) || type->is_instance || !type->members.count) return NULL;
    Types parts = {0};
    VEC_EACH (part, type->members) {
        VEC_PUSH(t->arena, parts, as_item_type(t, *part));
        if (!VEC_LAST(parts)) return NULL;
    }
    return type_with_members(t->c, type, parts);
}

static void add_column_types(Typer *t, const Type *item, size_t depth, Types *columns) {
    if (is_growing_list(item))
        add_column_types(t, item->element, depth + 1, columns);
    else if (is_tuple(item))
        VEC_EACH (part, item->members) add_column_types(t, *part, depth, columns);
    else if (is_union(item))
        for (size_t i = 0; i < 2; i++)
            add_column_types(t, i ? type_uint8 : exact_type(item), depth, columns);
    else if (item->leaves.count)
        VEC_PUSH(t->arena, *columns,
                 type_array(t->c, (is_array(item) ? item->element : item)->plain,
                            depth + item->ndim, LAYOUT_C, false));
}

static Symbol packing_key(Typer *t, const Type *array) {
    return intern(t->c, arena_printf(t->arena, "lists of rank %zu are packed", array->ndim));
}

static const Type *growing_list_of(Typer *t, const Type *given, const Type *least) {
    const Type *item = t->mode.in_array_function ? as_item_type(t, given) : NULL;
    if (!item) return NULL;
    Type columns = {.kind = TYPE_TUPLE};
    add_column_types(t, item, 1, &columns.members);
    Types members = LIST_OF(Types, const Type *, type_intern(t->c, columns), type_int64,
                            type_wrapping(t->c, TYPE_CLASS, least), type_int64);
    members.count -= !is_array(item) || !map_get(&t->inference->lessons, packing_key(t, item));
    return type_intern(t->c, (Type){.kind = TYPE_BUNDLE,
                                    .name = intern(t->c, "list"),
                                    .element = item,
                                    .members = members});
}

static const Type *join_items(Typer *t, const Type *so_far, const Type *list) {
    if (is_growing_list(list)) return join_types(t, so_far, list->element);
    VEC_EACH (item, list->members) so_far = join_types(t, so_far, *item);
    return so_far;
}

static bool is_pythons(const Type *type) {
    return is_number(type) && (type->marks & MARK_WEAK);
}

/* Beside a NumPy scalar in a list, a Python number counts with its full width. */
static const Type *widened_by_pair(const Type *least, const Type *a, const Type *b) {
    if (!is_number_or_union(a) || !is_number_or_union(b) || is_pythons(a) == is_pythons(b))
        return least;
    return promote_types(least, (is_pythons(a) ? a : b)->plain);
}

/* What the list's Python numbers ask of its array's dtype, which its item type does not show. */
static const Type *least_dtype(const Type *list) {
    if (is_growing_list(list)) return list->members.items[2]->element;
    const Type *least = type_boolean;
    for (size_t i = 1; i < list->members.count; i++)
        least = widened_by_pair(least, list->members.items[i - 1], list->members.items[i]);
    return least;
}

const Type *join_lists(Typer *t, const Type *a, const Type *b) {
    return growing_list_of(t, join_items(t, join_items(t, type_unbound, a), b),
                           promote_types(least_dtype(a), least_dtype(b)));
}

const Type *array_dtype(const Type *type) {
    if (is_growing_list(type)) return promote_types(least_dtype(type), array_dtype(type->element));
    if (is_union(type) || is_array(type)) return type->element->plain;
    const Type *dtype = is_number(type) ? type->plain : type_boolean;
    VEC_EACH (part, type->members) dtype = promote_types(dtype, array_dtype(*part));
    return dtype;
}

const Type *list_type_for(Typer *t, const Type *item, const Type *source) {
    return growing_list_of(t, item, is_any_list(source) ? least_dtype(source) : type_boolean);
}

const Type *list_type_with(Typer *t, const Type *list, const Type *item, bool is_appended) {
    const Type *least = least_dtype(list);
    return growing_list_of(t, join_items(t, item, list),
                           is_appended ? widened_by_pair(least, list->element, item) : least);
}

void allow_packing(Typer *t, const Type *growing) {
    Symbol key = packing_key(t, growing->element);
    map_put(t->arena, &t->inference->lessons, key, key);
}
