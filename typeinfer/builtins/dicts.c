#include "typeinfer/builtins/dicts.h"

#include "typeinfer/builtins/sequences.h"
#include "typeinfer/builtins/table.h"

/* NULL unless it is a dict or a set from module scope. */
static const Dict *global_dict(const Type *type) {
    const Object *object = type->kind == TYPE_OBJECT ? type->object : NULL;
    return object && (object->kind == OBJECT_DICT || object->kind == OBJECT_SET) ? object->as.dict
                                                                                 : NULL;
}

static bool is_dict(const Type *type) {
    return is_local_dict(type) || global_dict(type);
}

static Operands operands_from(Typer *t, Objects objects) {
    Operands operands = {0};
    VEC_EACH (object, objects) VEC_PUSH(t->arena, operands, operand_from_object(t, *object, NULL));
    return operands;
}

static Operands keys_of(Typer *t, Operand dict) {
    return global_dict(dict.type) ? operands_from(t, global_dict(dict.type)->keys)
                                  : members(t, member(dict, 0));
}

static Operands values_of(Typer *t, Operand dict) {
    return global_dict(dict.type) ? operands_from(t, global_dict(dict.type)->values)
                                  : members(t, member(dict, 1));
}

static Operand value_at(Typer *t, Operand dict, size_t place) {
    const Dict *global = global_dict(dict.type);
    return global ? operand_from_object(t, global->values.items[place], NULL)
                  : member(member(dict, 1), place);
}

static const size_t UNDECIDED = SIZE_MAX;

/* A dtype equals the classes that name it, but has another hash. */
static bool is_hashed_by_identity(const Type *key) {
    return key->kind == TYPE_CLASS || key->kind == TYPE_LIBRARY;
}

/* Where the key is: their count if it is missing, and UNDECIDED if only the run can tell. */
static size_t place_of(Typer *t, Operands keys, Operand key) {
    for (size_t i = 0; i < keys.count; i++) {
        const char *test = is_hashed_by_identity(key.type) ? "operator.is_" : "operator.eq";
        Operand same = apply(t, test, OPERANDS(key, keys.items[i]));
        if (is_error(same.type) || !ir_is_constant(same.leaves[0])) return UNDECIDED;
        if (same.leaves[0]->as.integer) return i;
    }
    return keys.count;
}

static Operand local_dict(Typer *t, Operands keys, Operands values) {
    return bundle(t, "dict", OPERANDS(tuple_of(t, keys), tuple_of(t, values)));
}

Operand empty_dict(Typer *t) {
    return local_dict(t, (Operands){0}, (Operands){0});
}

Operand dict_with(Typer *t, Operand local, Operand key, Operand value) {
    if (is_error(local.type)) return local;
    Operands keys = keys_of(t, local), values = values_of(t, local);
    size_t place = place_of(t, keys, key);
    VEC_EACH (leaf, leaves_of(key))
        if (!ir_is_constant(*leaf)) place = UNDECIDED;
    if (place == UNDECIDED)
        return fail(t, "index an array instead, or count with `np.unique` or `np.bincount`",
                    "the keys of a dict must be known at compile time");
    if (place == keys.count) {
        VEC_PUSH(t->arena, keys, key);
        VEC_PUSH(t->arena, values, value);
    }
    values.items[place] = value;
    return local_dict(t, keys, values);
}

static Operand make_dict(Typer *t, const Call *call) {
    size_t positional = call->args.count - call->keywords.count;
    if (positional > 1) return DECLINED;
    Operand dict = empty_dict(t);
    Operand given = positional ? call->args.items[0] : tuple_of(t, (Operands){0});
    if (is_dict(given.type)) given = apply(t, "dict.items", OPERANDS(given));
    if (is_error((given = spread_to_tuple(t, given)).type)) return given;
    Operands pairs = members(t, given);
    VEC_EACH (pair, pairs) {
        Operands parts = unpack(t, *pair, 2, SIZE_MAX);
        if (!parts.count) return error_operand();
        dict = dict_with(t, dict, parts.items[0], parts.items[1]);
    }
    for (size_t i = 0; i < call->keywords.count; i++)
        dict = dict_with(t, dict, string_operand(t, call->keywords.items[i]),
                         call->args.items[positional + i]);
    return dict;
}

/* `fallback` has no type if there is none. */
static Operand dict_item(Typer *t, Operand dict, Operand key, Operand fallback) {
    Operands keys = keys_of(t, dict);
    size_t place = place_of(t, keys, key);
    if (place == UNDECIDED) return look_up(t, key, keys, values_of(t, dict), fallback);
    if (place < keys.count) return value_at(t, dict, place);
    if (fallback.type) return fallback;
    return fail(t, "check its spelling, and that it is added first", "the dict has no %s",
                key.type->kind == TYPE_STRING ? arena_printf(t->arena, "key `%s`", key.type->name)
                                              : "such key");
}

static Operand get_item(Typer *t, const Call *call) {
    const Operand *args = call->args.items;
    const Dict *global = call->args.count == 2 ? global_dict(args[0].type) : NULL;
    if (global ? ((const Object *)args[0].type->object)->kind == OBJECT_SET
               : call->args.count != 2 || !is_local_dict(args[0].type))
        return DECLINED;
    return dict_item(t, args[0], args[1], DECLINED);
}

static Operand get_or(Typer *t, const Call *call) {
    return dict_item(t, call->args.items[0], call->args.items[1], call->args.items[2]);
}

enum { DICT_KEYS = 1, DICT_VALUES = 2 };

static Operand contents(Typer *t, const Call *call) {
    int wanted = call->row->lowering.code;
    Operands keys = keys_of(t, call->args.items[0]);
    if (wanted == DICT_KEYS) return tuple_of(t, keys);
    Operands values = values_of(t, call->args.items[0]);
    for (size_t i = 0; wanted != DICT_VALUES && i < keys.count; i++)
        values.items[i] = tuple_of(t, OPERANDS(keys.items[i], values.items[i]));
    return tuple_of(t, values);
}

static Operand merge(Typer *t, const Call *call) {
    const Operand *args = call->args.items;
    if (call->args.count != 2 || !is_dict(args[0].type) || !is_dict(args[1].type)) return DECLINED;
    return call_prelude(t, "expressions/dicts.merged", call->args);
}

/* Applies the builtin to the keys of a dict or set. */
static Operand on_keys(Typer *t, const Call *call) {
    if (call->args.count != 1 || !is_dict(call->args.items[0].type)) return DECLINED;
    return apply(t, call->name, OPERANDS(tuple_of(t, keys_of(t, call->args.items[0]))));
}

static Operand is_among_keys(Typer *t, Operand key, Operands keys) {
    if (is_hashed_by_identity(key.type))
        return literal_bool(t, place_of(t, keys, key) < keys.count);
    return apply(t, "operator.in_", OPERANDS(key, tuple_of(t, keys)));
}

static Operand has_key(Typer *t, const Call *call) {
    if (call->args.count != 2 || !is_dict(call->args.items[1].type)) return DECLINED;
    return is_among_keys(t, call->args.items[0], keys_of(t, call->args.items[1]));
}

static Operand is_in_set(Typer *t, const Call *call) {
    return is_among_keys(t, call->args.items[0], members(t, call->args.items[1]));
}

// clang-format off
const Builtin dict_rows[] = {
    {"builtins.dict", NULL, TYPER(make_dict), .flags = BUILTIN_KEYWORDS | BUILTIN_RAW, .doc = "`dict(pairs, key=value)`, and `{key: value}`. The keys are constants."},
    {"operator.getitem", NULL, TYPER(get_item), .doc = "`table[key]`"},
    {"operator.in_", NULL, TYPER(has_key), .doc = "`key in table`, also for a set from module scope."},
    {"_pyk.in_set", "any tuple -> ?", TYPER(is_in_set), .flags = BUILTIN_RAW},
    {"dict.get", "any any any -> ?", TYPER(get_or), .parameters = "self key default?", .doc = "`table.get(key, default=None)`"},
    {"dict.keys", "any -> ?", TYPER_WITH(contents, DICT_KEYS), .doc = "`table.keys()`, to loop over. Also `values()` and `items()`."},
    {"dict.values", "any -> ?", TYPER_WITH(contents, DICT_VALUES)},
    {"dict.items", "any -> ?", TYPER_WITH(contents, DICT_KEYS | DICT_VALUES)},
    {"dict.copy", NULL, TYPER(make_dict)},
    {"operator.or_", NULL, TYPER(merge), .doc = "`table | other`"},
    {"operator.truth", NULL, TYPER(on_keys)},
    {"operator.not_", NULL, TYPER(on_keys)},
    {"builtins.bool", NULL, TYPER(on_keys)},
    {"builtins.len", NULL, TYPER(on_keys)},
    {0},
};
// clang-format on
