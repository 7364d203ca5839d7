/* Tuples: items, slices, concatenation and comparison. */
#include "frontend/eval/number.h"
#include "typeinfer/builtins/sequences.h"
#include "typeinfer/builtins/table.h"

const Type *uniform_member(const Type *tuple) {
    Types types = tuple->plain->members;
    VEC_EACH (type, types)
        if (*type != types.items[0]) return NULL;
    return types.count ? types.items[0] : NULL;
}

/* Many constants are cheaper to look up in a table than to select among. */
static Operand look_up_constant(Typer *t, Operand tuple, const Type *type, IrNode *index) {
    enum { LONGEST_SELECTION = 8 };
    IrNodes values = leaves_of(tuple);
    if (!is_real(type) || values.count <= LONGEST_SELECTION) return DECLINED;
    unsigned char *data = arena_alloc(t->arena, values.count * type->size), *at = data;
    VEC_EACH (value, values) {
        if (!ir_is_constant(*value)) return DECLINED;
        uint64_t bits = is_float(type) ? float_to_bits(type, (*value)->as.real)
                                       : (uint64_t)(*value)->as.integer;
        for (size_t byte = 0; byte < type->size; byte++) *at++ = (unsigned char)(bits >> 8 * byte);
    }
    IrStorage table = {STORAGE_CONSTANT, values.count * type->size, type->size, data, t->b.span};
    IrNode *base = ir_storage(&t->b, arena_copy(t->arena, &table, sizeof table));
    return scalar(t,
                  ir_load(&t->b, type,
                          ir_element(&t->b, base, type->size, IR_LIST(index, ir_int64(&t->b, 1))),
                          type->size));
}

Operand pick_member(Typer *t, Operand tuple, IrNode *index) {
    if (ir_is_constant(index) && index->as.integer < (Wide)tuple.type->members.count)
        return member(tuple, (size_t)index->as.integer);
    const Type *type = uniform_member(tuple.type);
    if (!type)
        return fail(t, "give all members one type, or use a constant index",
                    "the members of `%s` differ in type, so the index must be a constant",
                    name_of(t, tuple.type));
    Operand result = look_up_constant(t, tuple, type, index);
    if (result.type) return result;
    Operands parts = members(t, (Operand){tuple.type->plain, tuple.leaves});
    result = VEC_LAST(parts);
    for (size_t i = parts.count - 1; i-- > 0;)
        result = select_operand(t, ir_binary(&t->b, IR_EQ, index, ir_int64(&t->b, (int64_t)i)),
                                parts.items[i], result);
    return result;
}

static Operand slice_tuple(Typer *t, Operand tuple, Operand slice) {
    Objects parts = {0};
    for (size_t i = 0; i < 3; i++) {
        int64_t value;
        ObjectKind otherwise = member(slice, i).type == type_none ? OBJECT_NONE : OBJECT_UNKNOWN;
        VEC_PUSH(t->arena, parts,
                 constant_integer(member(slice, i), &value) ? object_int(t->arena, value)
                                                            : object_new(t->arena, otherwise));
    }
    SliceRange range;
    if (!slice_range(object_sequence(t->arena, OBJECT_SLICE, parts),
                     (int64_t)tuple.type->members.count, &range))
        return fail(t, NULL, "a tuple can be sliced only by constants, and not with step 0");
    Operands taken = {0};
    for (int64_t i = 0; i < range.count; i++)
        VEC_PUSH(t->arena, taken, member(tuple, (size_t)(range.start + i * range.step)));
    return tuple_of(t, taken);
}

static Operand get_item(Typer *t, const Call *call) {
    Operand tuple = call->args.items[0], key = call->args.items[1];
    if (is_bundle(key.type, "slice")) return slice_tuple(t, tuple, key);
    size_t count = tuple.type->members.count;
    IrNode *index = is_bool(key.type) ? ir_cast(&t->b, type_int64, key.leaves[0])
                                      : as_int64(t, key, "an index");
    if (!index) return error_operand();
    index = ir_binary(&t->b, IR_WRAP, index, ir_int64(&t->b, (int64_t)count));
    IrNode *outside = ir_binary(&t->b, IR_LE, ir_integer(&t->b, type_uint64, count),
                                ir_cast(&t->b, type_uint64, index));
    if (ir_is_integer(outside, true) || !count)
        return fail(t, "if this is a shape, check the array's rank in the signature",
                    "this index is out of range for a tuple of %zu", count);
    ir_raise_if(&t->b, outside, "IndexError", "tuple index out of range", (IrNodes){0});
    return pick_member(t, tuple, index);
}

static Operand set_item(Typer *t, const Call *call) {
    (void)call;
    return fail(t, "use `cuda.local.array(n, dtype)` for values that change",
                "a tuple cannot be changed");
}

static Operand concatenate(Typer *t, const Call *call) {
    Operands all = members(t, call->args.items[0]), more = members(t, call->args.items[1]);
    VEC_EACH (part, more) VEC_PUSH(t->arena, all, *part);
    return tuple_of(t, all);
}

static Operand repeat(Typer *t, const Call *call) {
    Operands parts = members(t, call->args.items[0]), all = {0};
    int64_t times;
    if (!constant_integer(call->args.items[1], &times))
        return fail(t, NULL, "a tuple can be repeated only a constant number of times");
    for (; times > 0 && parts.count && all.count <= LIMIT_TUPLE_LEAVES; times--)
        VEC_EACH (part, parts) VEC_PUSH(t->arena, all, *part);
    return tuple_of(t, all);
}

/* The first members that differ decide; if none do, the lengths. */
static Operand compare(Typer *t, const Call *call) {
    Operands a = members(t, call->args.items[0]), b = members(t, call->args.items[1]);
    Operand result =
        apply(t, call->name,
              OPERANDS(literal_int(t, (int64_t)a.count), literal_int(t, (int64_t)b.count)));
    bool is_equality =
        string_equal(call->name, "operator.eq") || string_equal(call->name, "operator.ne");
    for (size_t i = is_equality && a.count != b.count ? 0
                    : a.count < b.count               ? a.count
                                                      : b.count;
         i-- > 0;) {
        Operands pair = OPERANDS(a.items[i], b.items[i]);
        Operand equal = apply(t, "operator.eq", pair), here = apply(t, call->name, pair);
        if (has_error(OPERANDS(equal, here))) return error_operand();
        result = scalar(t, ir_select(&t->b, equal.leaves[0], result.leaves[0], here.leaves[0]));
    }
    return result;
}

static Operand contains(Typer *t, const Call *call) {
    Operands parts = members(t, call->args.items[1]);
    Operand found = literal_bool(t, false);
    VEC_EACH (part, parts)
        found =
            apply(t, "operator.or_",
                  OPERANDS(found, apply(t, "operator.eq", OPERANDS(call->args.items[0], *part))));
    return found;
}

static Operand lacks(Typer *t, const Call *call) {
    return apply(t, "operator.not_", OPERANDS(apply(t, "operator.in_", call->args)));
}

// clang-format off
#define COMPARISON(name) {"operator." name, "tuple tuple -> ?", TYPER(compare)}

const Builtin tuple_rows[] = {
    {"operator.getitem", "tuple any -> ?", TYPER(get_item), .doc = "`t[i]` and `t[i:j]`. A run-time index needs members of one type."},
    {"operator.setitem", "tuple any any -> ?", TYPER(set_item)},
    {"operator.add", "tuple tuple -> ?", TYPER(concatenate), .doc = "`s + t` joins two tuples."},
    {"operator.mul", "tuple integer -> ?", TYPER(repeat), .doc = "`t * n` repeats a tuple."},
    COMPARISON("eq"), COMPARISON("ne"), COMPARISON("lt"), COMPARISON("le"), COMPARISON("gt"), COMPARISON("ge"),
    {"operator.in_", "any tuple -> ?", TYPER(contains), .doc = "`x in s`, for a tuple, range or array."},
    {"operator.in_", "any range -> bool", PRELUDE("arrays.is_in_range")},
    {"operator.in_", "any array -> bool", PRELUDE("arrays.is_in_array")},
    {"operator.not_in", "any any -> ?", TYPER(lacks), .doc = "`x not in s`"},
    {"tuple.index", "tuple any -> i64", PRELUDE("arrays.index_in_tuple"), .doc = "`t.index(x)`: the position of the first match."},
    {0},
};
// clang-format on
