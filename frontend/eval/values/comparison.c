/* Comparisons. One that depends on an unknown, however deep inside a container, is unknown. */
#include <math.h>
#include <string.h>

#include "frontend/eval/rehearsal/rehearsal.h"
#include "frontend/eval/tables/operations.h"
#include "frontend/eval/values/big_int.h"

static Object *ordered(Evaluator *ev, Operator op, Wide a, Wide b) {
    Number x = {.type = type_int64, .integer = a}, y = {.type = type_int64, .integer = b};
    return shared_bool(ev, number_compare(op, x, y));
}

/* Equality as containers test it: an object is equal to itself. */
static Object *same_item(Evaluator *ev, Object *a, Object *b, Span span) {
    if (a == b && !is_unknown(a)) return shared_bool(ev, true);
    return truth(ev, apply_comparison(ev, OP_EQ, a, b, span), span);
}

static Object *compare_sequences(Evaluator *ev, Operator op, Objects a, Objects b, Span span) {
    bool is_equality = op == OP_EQ || op == OP_NE;
    for (size_t i = 0; i < a.count && i < b.count && (!is_equality || a.count == b.count); i++) {
        Object *same = spend(ev, span, 1);
        if (!same) same = same_item(ev, a.items[i], b.items[i], span);
        if (is_unknown(same)) return same;
        if (object_is_true(same)) continue;
        return is_equality ? shared_bool(ev, op == OP_NE)
                           : apply_comparison(ev, op, a.items[i], b.items[i], span);
    }
    return ordered(ev, op, (Wide)a.count, (Wide)b.count);
}

static Object *compare_strings(Evaluator *ev, Operator op, Bytes a, Bytes b, Span span) {
    size_t shorter = a.size < b.size ? a.size : b.size;
    Object *unknown = spend_on(ev, span, (Wide)shorter, 256);
    if (unknown) return unknown;
    int order = memcmp(a.data, b.data, shorter);
    return order ? ordered(ev, op, order, 0) : ordered(ev, op, (Wide)a.size, (Wide)b.size);
}

/* One of the two is beyond 127 bits, where every finite float is a whole number. */
static Object *compare_big(Evaluator *ev, Operator op, Object *a, Object *b, Span span) {
    Object *pair[] = {a, b};
    for (size_t i = 0; i < 2; i++) {
        if (pair[i]->kind != OBJECT_NUMBER || is_index(pair[i])) continue;
        Number x = pair[i]->as.number, zero = {.type = type_float64};
        if (!isfinite(x.real) || x.imag != 0)
            return shared_bool(ev, i ? number_compare(op, zero, x) : number_compare(op, x, zero));
        pair[i] = big_from_float(ev, x.real, span);
    }
    return ordered(ev, op, big_compare(ev, pair[0], pair[1]), 0);
}

static Object *compare_by_methods(Evaluator *ev, Operator op, Object *a, Object *b, Span span) {
    static const Operator mirrored[OP_COUNT] = {[OP_EQ] = OP_EQ, [OP_NE] = OP_NE, [OP_LT] = OP_GT,
                                                [OP_LE] = OP_GE, [OP_GT] = OP_LT, [OP_GE] = OP_LE};
    for (size_t turn = 0; turn < 2; turn++) {
        bool side = turn != is_of_subclass(b, a);
        const char *name =
            arena_printf(ev->arena, "__%s__", operator_function(side ? mirrored[op] : op));
        Object *result = call_special(ev, name, OBJECTS(side ? b : a, side ? a : b), span);
        if (result && !is_library(result, "builtins.NotImplemented")) return result;
    }
    Object *equal = op == OP_NE ? compare_by_methods(ev, OP_EQ, a, b, span) : NULL;
    return equal ? apply_unary(ev, OP_NOT, equal, span) : NULL;
}

/* To NumPy, None names float64. */
static const Type *as_dtype(Evaluator *ev, const Object *object) {
    return object->kind == OBJECT_NONE ? type_float64 : object_as_type(ev, object);
}

static bool is_dtype(const Object *object) {
    return object->kind == OBJECT_TYPE && object->as.type.is_dtype;
}

static Object *compare(Evaluator *ev, Operator op, Object *a, Object *b, Span span) {
    bool has_methods =
        a->instance || b->instance || a->kind == OBJECT_SET || a->kind == OBJECT_DICT;
    Object *result = has_methods ? compare_by_methods(ev, op, a, b, span) : NULL;
    if (result) return result;
    if (a->kind == OBJECT_NUMBER && b->kind == OBJECT_NUMBER) {
        return shared_number(ev,
                             (Number){type_boolean, a->as.number.is_numpy || b->as.number.is_numpy,
                                      .integer = number_compare(op, a->as.number, b->as.number)});
    }
    if (is_number_of_any_size(a) && is_number_of_any_size(b))
        return compare_big(ev, op, a, b, span);
    if (a->kind == OBJECT_ARRAY || b->kind == OBJECT_ARRAY ||
        (is_numpy_scalar(a) && is_sequence(b)) || (is_sequence(a) && is_numpy_scalar(b)))
        return array_operator(ev, op, OBJECTS(a, b), span);
    if (a->kind == OBJECT_STRING && b->kind == OBJECT_STRING)
        return compare_strings(ev, op, a->as.string, b->as.string, span);
    if (is_sequence(a) && a->kind == b->kind)
        return compare_sequences(ev, op, a->as.items, b->as.items, span);
    if (op != OP_EQ && op != OP_NE) return not_computed(ev, span, "the order of", a);
    bool equal =
        is_dtype(a) || is_dtype(b) ? as_dtype(ev, a) == as_dtype(ev, b) : objects_equal(a, b);
    return shared_bool(ev, equal == (op == OP_EQ));
}

/* Whether two equal numbers or strings are one object is CPython's own affair. */
static Object *identity(Evaluator *ev, Operator op, const Object *a, const Object *b, Span span) {
    bool is_same = a == b || (a->instance ? a->instance == b->instance
                                          : a->kind != OBJECT_TUPLE && is_dtype(a) == is_dtype(b) &&
                                                are_same(a, b));
    bool is_shared = is_index(a) && a->as.number.integer >= -5 && a->as.number.integer <= 256;
    if (is_same && a != b && !a->instance && !is_shared &&
        (is_number_of_any_size(a) || a->kind == OBJECT_STRING))
        return not_computed(ev, span, "the identity of", a);
    return shared_bool(ev, is_same == (op == OP_IS));
}

Object *check_key(Evaluator *ev, Object *key, Span span) {
    if (is_unknown(key)) return key;
    if (key->kind == OBJECT_STRING) return spend_on(ev, span, (Wide)key->as.string.size, 64);
    bool by_identity = key->kind == OBJECT_INSTANCE &&
                       !class_lookup(object_class(key), intern(ev->c, "__eq__"), NULL);
    if (is_typed(key) || (is_mutable(key) && !by_identity))
        return not_computed(ev, span, "the hash of", key);
    if (key->kind != OBJECT_TUPLE && key->kind != OBJECT_SLICE) return NULL;
    Object *unknown = enter(ev, span);
    if (unknown) return unknown;
    unknown = spend(ev, span, key->as.items.count);
    VEC_EACH (item, key->as.items)
        if (!unknown) unknown = check_key(ev, *item, span);
    return leave(ev, unknown);
}

static Object *contains(Evaluator *ev, Object *container, Object *item, Span span) {
    if (container->kind == OBJECT_DICT || container->kind == OBJECT_SET) {
        Object *unknown = check_key(ev, item, span);
        return unknown ? unknown : shared_bool(ev, dict_get(container->as.dict, item));
    }
    Object *told = call_special(ev, "__contains__", OBJECTS(container, item), span);
    if (told) return apply_unary(ev, OP_NOT, apply_unary(ev, OP_NOT, told, span), span);
    Object *iterator = iterate(ev, container, span);
    for (Object *candidate; (candidate = next_item(ev, iterator, span));) {
        Object *same = same_item(ev, item, candidate, span);
        if (is_unknown(same) || object_is_true(same)) return same;
    }
    return is_unknown(iterator) ? iterator : shared_bool(ev, false);
}

Object *apply_comparison(Evaluator *ev, Operator op, Object *a, Object *b, Span span) {
    if (is_unknown(a) || is_unknown(b)) return is_unknown(a) ? a : b;
    if (op == OP_IS || op == OP_IS_NOT) return identity(ev, op, a, b, span);
    if (is_typed(a) || is_typed(b)) return not_computed(ev, span, "the order of", a);
    Object *result = enter(ev, span);
    if (result) return result;
    if (op != OP_IN && op != OP_NOT_IN) return leave(ev, compare(ev, op, a, b, span));
    result = leave(ev, contains(ev, b, a, span));
    return op == OP_IN ? result : apply_unary(ev, OP_NOT, result, span);
}
