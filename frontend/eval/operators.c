/* Operators, items and attributes of objects. */
#include "frontend/eval/number.h"
#include "frontend/eval/values.h"

static Object *unsupported(Evaluator *ev, Operator op, const Object *a, Span span) {
    return object_unknown(ev->arena, span, "`%s` on %s is not computed at compile time",
                          operator_spelling(op), object_description(a));
}

static Object *from_result(Evaluator *ev, NumberResult result, Span span) {
    if (!result.error) return object_number(ev->arena, result.value);
    if (string_equal(result.error, "OverflowError"))
        return object_unknown(ev->arena, span, "this integer has more than 127 bits");
    return raise_exception(ev, span, result.error, "the operands do not allow it");
}

/* `a` repeated, then `b`; both are strings, or sequences of one kind. */
static Object *concatenate(Evaluator *ev, const Object *a, Wide times, const Object *b, Span span) {
    size_t length = a->kind == OBJECT_STRING ? a->as.string.size : a->as.items.count;
    Object *result = spend(
        ev, span, times < 0 ? 0 : (length + 1) * (size_t)(times < INT32_MAX ? times : INT32_MAX));
    if (result) return result;
    result = object_new(ev->arena, a->kind);
    Text text = {.arena = ev->arena};
    for (Wide i = 0; i < times + (b != NULL); i++) {
        const Object *part = i < times ? a : b;
        if (a->kind == OBJECT_STRING)
            text_add_bytes(&text, part->as.string.data, part->as.string.size);
        else
            VEC_EACH (item, part->as.items) VEC_PUSH(ev->arena, result->as.items, *item);
    }
    if (a->kind == OBJECT_STRING) result->as.string = text_bytes(&text);
    return result;
}

static bool can_concatenate(const Object *object) {
    return is_sequence(object) || object->kind == OBJECT_STRING;
}

Object *apply_binary(Evaluator *ev, Operator op, Object *a, Object *b, Span span) {
    if (is_unknown(a) || is_unknown(b)) return is_unknown(a) ? a : b;
    if (a->kind == OBJECT_NUMBER && b->kind == OBJECT_NUMBER)
        return from_result(ev, number_binary(op, a->as.number, b->as.number), span);
    if (op == OP_ADD && can_concatenate(a) && a->kind == b->kind)
        return concatenate(ev, a, 1, b, span);
    if (op == OP_MUL && can_concatenate(a) && is_index(b))
        return concatenate(ev, a, b->as.number.integer, NULL, span);
    if (op == OP_MUL && can_concatenate(b) && is_index(a))
        return concatenate(ev, b, a->as.number.integer, NULL, span);
    return unsupported(ev, op, a, span);
}

Object *apply_unary(Evaluator *ev, Operator op, Object *a, Span span) {
    if (is_unknown(a)) return a;
    if (op == OP_NOT) return object_bool(ev->arena, !object_is_true(a));
    return a->kind == OBJECT_NUMBER ? from_result(ev, number_unary(op, a->as.number), span)
                                    : unsupported(ev, op, a, span);
}

static Object *contains(Evaluator *ev, Object *container, Object *item, Span span) {
    Object *list = to_list(ev, container, span);
    if (is_unknown(list)) return list;
    VEC_EACH (candidate, list->as.items) {
        Object *equal = apply_comparison(ev, OP_EQ, item, *candidate, span);
        if (is_unknown(equal) || object_is_true(equal)) return equal;
    }
    return object_bool(ev->arena, false);
}

static Object *unknown_inside(Object *object) {
    if (is_unknown(object)) return object;
    return is_sequence(object) ? first_unknown(object->as.items) : NULL;
}

Object *apply_comparison(Evaluator *ev, Operator op, Object *a, Object *b, Span span) {
    if (is_unknown(a) || is_unknown(b)) return is_unknown(a) ? a : b;
    if (op == OP_IN) return contains(ev, b, a, span);
    if (op == OP_NOT_IN) return apply_unary(ev, OP_NOT, contains(ev, b, a, span), span);
    if (op == OP_IS || op == OP_IS_NOT) {
        bool by_value = a->kind != OBJECT_LIST && a->kind != OBJECT_DICT &&
                        (a->kind != OBJECT_NUMBER ||
                         (b->kind == OBJECT_NUMBER && a->as.number.type == b->as.number.type));
        return object_bool(ev->arena,
                           (a == b || (by_value && objects_equal(a, b))) == (op == OP_IS));
    }
    if (a->kind == OBJECT_NUMBER && b->kind == OBJECT_NUMBER)
        return object_bool(ev->arena, number_compare(op, a->as.number, b->as.number));
    Object *unknown = unknown_inside(a) ? unknown_inside(a) : unknown_inside(b);
    if (unknown) return unknown;
    return op == OP_EQ || op == OP_NE ? object_bool(ev->arena, objects_equal(a, b) == (op == OP_EQ))
                                      : unsupported(ev, op, a, span);
}

/* The place of `sequence[key]`, or NULL after raising. */
static Object **item_place(Evaluator *ev, Object *sequence, const Object *key, Span span) {
    Wide count = (Wide)sequence->as.items.count, index = key->as.number.integer;
    if (index >= -count && index < count)
        return &sequence->as.items.items[index < 0 ? index + count : index];
    raise_exception(ev, span, "IndexError", "the index is out of range");
    return NULL;
}

Object *get_item(Evaluator *ev, Object *container, Object *key, Span span) {
    if (is_unknown(container) || is_unknown(key)) return is_unknown(container) ? container : key;
    if (container->kind == OBJECT_TYPE) return index_type(ev, container->as.type.type, key, span);
    if (container->kind == OBJECT_DICT) {
        Object *value = dict_get(container->as.dict, key);
        return value ? value : raise_exception(ev, span, "KeyError", "the dict has no such key");
    }
    if (is_sequence(container) && is_index(key)) {
        Object **place = item_place(ev, container, key, span);
        return place ? *place : ev->raised;
    }
    return object_unknown(ev->arena, span, "this item of %s is not computed at compile time",
                          object_description(container));
}

void set_item(Evaluator *ev, Object *container, Object *key, Object *value, Span span) {
    if (container->kind == OBJECT_DICT && !is_unknown(key)) {
        dict_put(ev->arena, container->as.dict, key, value);
    } else if (container->kind == OBJECT_LIST && is_index(key)) {
        Object **place = item_place(ev, container, key, span);
        if (place) *place = value;
    } else {
        object_forget(container, object_unknown(ev->arena, span,
                                                "this store is not followed at compile time"));
    }
}

static Object *class_attribute(const Class *class, Symbol name) {
    Object *value = map_get(&class->scope->names, name);
    VEC_EACH (base, class->bases)
        if (!value && (*base)->kind == OBJECT_CLASS)
            value = class_attribute((*base)->as.class, name);
    return value;
}

Object *object_attribute(Evaluator *ev, Object *object, Symbol name, Span span) {
    (void)span;
    switch (object->kind) {
    case OBJECT_UNKNOWN: return object;
    case OBJECT_MODULE: return module_attribute(ev, object->as.module, name, span);
    case OBJECT_LIBRARY:
        return library_object(ev, arena_printf(ev->arena, "%s.%s", object->as.library, name));
    case OBJECT_CLASS: return class_attribute(object->as.class, name);
    case OBJECT_FUNCTION: return map_get(&object->as.function->attributes, name);
    default: return NULL;
    }
}

void set_attribute(Evaluator *ev, Object *object, Symbol name, Object *value) {
    if (object->kind == OBJECT_MODULE) scope_bind(ev, &object->as.module->scope, name, value);
    if (object->kind == OBJECT_CLASS) scope_bind(ev, object->as.class->scope, name, value);
    if (object->kind == OBJECT_FUNCTION)
        map_put(ev->arena, &object->as.function->attributes, name, value);
}

Object *to_list(Evaluator *ev, Object *iterable, Span span) {
    if (is_unknown(iterable)) return iterable;
    if (is_sequence(iterable)) return object_sequence(ev->arena, OBJECT_LIST, iterable->as.items);
    if (iterable->kind == OBJECT_DICT)
        return object_sequence(ev->arena, OBJECT_LIST, iterable->as.dict->keys);
    if (iterable->kind != OBJECT_RANGE)
        return object_unknown(ev->arena, span, "%s is not iterated at compile time",
                              object_description(iterable));
    Wide length = range_length(iterable);
    Object *list = spend(ev, span, (size_t)(length < INT32_MAX ? length : INT32_MAX));
    if (list) return list;
    list = object_new(ev->arena, OBJECT_LIST);
    Object *const *parts = iterable->as.items.items;
    for (Wide i = 0; i < length; i++)
        VEC_PUSH(
            ev->arena, list->as.items,
            object_int(ev->arena, parts[0]->as.number.integer + i * parts[2]->as.number.integer));
    return list;
}

Object *apply_in_place(Evaluator *ev, Operator op, Object *a, Object *b, Span span) {
    Object *value = apply_binary(ev, op, a, b, span);
    if (ev->raised || a->kind != OBJECT_LIST) return value;
    *a = *value;
    return a;
}

void delete_item(Evaluator *ev, Object *container, Object *key, Span span) {
    (void)key;
    object_forget(container, object_unknown(ev->arena, span, "`del` is not followed"));
}

Object *truth(Evaluator *ev, Object *object, Span span) {
    (void)span;
    return is_unknown(object) ? object : object_bool(ev->arena, object_is_true(object));
}

Object *iterate(Evaluator *ev, Object *iterable, Span span) {
    return to_list(ev, iterable, span);
}

Object *next_item(Evaluator *ev, Object *iterator, Span span) {
    (void)ev, (void)span;
    if (is_unknown(iterator) || !iterator->as.items.count) return NULL;
    iterator->as.items.count--;
    return *iterator->as.items.items++;
}
