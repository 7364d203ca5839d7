/* Tuples: items, slices, concatenation and comparison. */
#include "frontend/eval/number.h"
#include "typeinfer/builtins/lists.h"
#include "typeinfer/builtins/memory.h"
#include "typeinfer/builtins/sequences.h"
#include "typeinfer/builtins/strings.h"
#include "typeinfer/builtins/table.h"
#include "typeinfer/classes/classes.h"
#include "typeinfer/dialects/choices.h"
#include "typeinfer/dialects/dialects.h"
#include "typeinfer/dialects/python_classes.h"

enum { LONGEST_SELECTION = 8 }; /* more constants than this are cheaper to load from a table */

Type list_description(Typer *t) {
    return (Type){.kind = TYPE_TUPLE, .name = intern(t->c, "list")};
}

/* A list if `model` is one, else a plain tuple. */
static Operand sequence_like(Typer *t, const Type *model, Operands items) {
    return is_list(model) ? composite(t, list_description(t), items) : tuple_of(t, items);
}

const Type *uniform_member(Typer *t, const Type *tuple) {
    unsigned kept = t->mode.rules == RULES_PYTHON ? MARKS_OF_CLASSES : 0;
    Types types = type_keeping_marks(t->c, tuple, kept)->members;
    const Type *common = types.count ? types.items[0] : NULL;
    VEC_EACH (type, types) {
        if ((*type)->plain != common->plain && !is_list(tuple) && !is_text(*type) &&
            !needs_choice(t, common, *type))
            return NULL;
        common = type_keeping_marks(t->c, join_values(t, common, *type), kept);
    }
    return common && common->kind != TYPE_CONFLICT ? common : NULL;
}

static IrNode *pick_leaf(Typer *t, IrNodes choices, IrNode *index) {
    Operands constants = {0};
    VEC_EACH (choice, choices)
        if (ir_is_constant(*choice) && is_real((*choice)->type))
            VEC_PUSH(t->arena, constants, scalar(t, *choice));
    if (constants.count == choices.count && choices.count > LONGEST_SELECTION)
        return first_axis_item(t, view_of(table_of(t, NULL, constants)), index).leaves[0];
    IrNode *result = VEC_LAST(choices);
    for (size_t i = choices.count - 1; i-- > 0;)
        result = ir_select(&t->b, ir_binary(&t->b, IR_EQ, index, ir_int64(&t->b, (int64_t)i)),
                           choices.items[i], result);
    return result;
}

Operand pick_member(Typer *t, Operand tuple, IrNode *index) {
    if (ir_is_constant(index) && (uint64_t)index->as.integer < tuple.type->members.count)
        return member(tuple, (size_t)index->as.integer);
    const Type *type = uniform_member(t, tuple.type);
    t->inference->wishes +=
        holds_reference(tuple.type); /* which one it is must be known in the end */
    if (!type)
        return fail(t, "give all members one type, or use a constant index",
                    "the members of `%s` differ in type, so the index must be a constant",
                    name_of(t, tuple.type));
    Operands parts = members(t, tuple);
    VEC_EACH (part, parts) *part = convert_joined(t, *part, type);
    if (has_error(parts)) return error_operand();
    IrNodes leaves = {0};
    while (leaves.count < type->leaves.count) {
        IrNodes choices = {0};
        VEC_EACH (part, parts) VEC_PUSH(t->arena, choices, part->leaves[leaves.count]);
        VEC_PUSH(t->arena, leaves, pick_leaf(t, choices, index));
    }
    return (Operand){type, leaves.items};
}

Operand look_up(Typer *t, Operand wanted, Operands keys, Operands values, Operand fallback) {
    IrNode *missing = ir_int64(&t->b, (int64_t)keys.count), *index = missing;
    for (size_t i = 0; i < keys.count; i++) {
        Operand same = apply(t, "operator.eq", OPERANDS(wanted, keys.items[i]));
        if (is_error(same.type)) return same;
        index = ir_select(&t->b, same.leaves[0], ir_int64(&t->b, (int64_t)i), index);
    }
    if (fallback.type)
        VEC_PUSH(t->arena, values, fallback);
    else
        ir_raise_if(&t->b, ir_binary(&t->b, IR_EQ, index, missing), "KeyError", "no such key",
                    (IrNodes){0});
    Operand choices = composite(t, list_description(t), values);
    return is_error(choices.type) ? choices : pick_member(t, choices, index);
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
        return fail(t, "use an array for run-time slices",
                    "a tuple can be sliced only by constants, and not with step 0");
    Operands taken = {0};
    for (int64_t i = 0; i < range.count; i++)
        VEC_PUSH(t->arena, taken, member(tuple, (size_t)(range.start + i * range.step)));
    return sequence_like(t, tuple.type, taken);
}

IrNode *position_in_sequence(Typer *t, Operand x, Operand key) {
    IrNode *count = sequence_length(t, x);
    IrNode *index = is_bool(key.type) ? ir_cast(&t->b, type_int64, key.leaves[0])
                                      : as_int64(t, key, "an index");
    if (!index) return NULL;
    index = ir_binary(&t->b, IR_WRAP, index, count);
    IrNode *outside = ir_binary(&t->b, IR_LE, ir_cast(&t->b, type_uint64, count),
                                ir_cast(&t->b, type_uint64, index));
    if (is_tuple(x.type) && (ir_is_integer(outside, true) || ir_is_integer(count, 0))) {
        fail(t, "if this is a shape, check the array's rank in the signature",
             "this index is out of range for a tuple of %zu", x.type->members.count);
        return NULL;
    }
    ir_raise_if(&t->b, outside, "IndexError",
                is_any_list(x.type) ? "list index out of range" : "tuple index out of range",
                (IrNodes){0});
    return index;
}

static Operand get_item(Typer *t, const Call *call) {
    Operand tuple = call->args.items[0], key = call->args.items[1];
    if (is_bundle(key.type, "slice")) return slice_tuple(t, tuple, key);
    IrNode *index = position_in_sequence(t, tuple, key);
    return index ? pick_member(t, tuple, index) : error_operand();
}

static Operand set_item(Typer *t, const Call *call) {
    if (is_list(call->args.items[0].type))
        return fail(t, "use an array for values that change",
                    "a list can be changed only through the variable for which it was made");
    return fail(t, "use a list or an array for values that change", "a tuple cannot be changed");
}

static Operand concatenate(Typer *t, const Call *call) {
    Operands all = members(t, call->args.items[0]), more = members(t, call->args.items[1]);
    VEC_EACH (part, more) VEC_PUSH(t->arena, all, *part);
    return sequence_like(t, call->args.items[0].type, all);
}

static Operand repeat(Typer *t, const Call *call) {
    Operands parts = members(t, call->args.items[0]), all = {0};
    int64_t times;
    if (!constant_integer(call->args.items[1], &times))
        return fail(t, "use `cuda.local.array(n, dtype)` with a constant size",
                    "a tuple can be repeated only a constant number of times");
    for (; times > 0 && parts.count && all.count <= LIMIT_TUPLE_LEAVES; times--)
        VEC_EACH (part, parts) VEC_PUSH(t->arena, all, *part);
    return sequence_like(t, call->args.items[0].type, all);
}

static Operand repeat_reversed(Typer *t, const Call *call) {
    return apply(t, "operator.mul", OPERANDS(call->args.items[1], call->args.items[0]));
}

/* The first members that differ decide; if none do, the lengths. */
static Operand compare(Typer *t, const Call *call) {
    Operands a = members(t, call->args.items[0]), b = members(t, call->args.items[1]);
    Operand result =
        apply(t, call->name,
              OPERANDS(literal_int(t, (int64_t)a.count), literal_int(t, (int64_t)b.count)));
    bool is_equality =
        string_equal(call->name, "operator.eq") || string_equal(call->name, "operator.ne");
    VEC_EACH (arg, call->args)
        if (is_equality && !require_list_or_tuple(t, arg->type)) return error_operand();
    if (is_equality && is_list(call->args.items[0].type) != is_list(call->args.items[1].type) &&
        is_interpreted(t))
        return literal_bool(t, string_equal(call->name, "operator.ne"));
    bool are_pythons = is_interpreted(t);
    for (size_t i = is_equality && a.count != b.count ? 0
                    : a.count < b.count               ? a.count
                                                      : b.count;
         i-- > 0;) {
        Operands pair = OPERANDS(a.items[i], b.items[i]);
        Operand equal = apply(t, "operator.eq", pair), here = apply(t, call->name, pair);
        if (has_error(OPERANDS(equal, here))) return error_operand();
        are_pythons &= (here.type->marks & MARK_WEAK) != 0;
        result = scalar(t, ir_select(&t->b, equal.leaves[0], result.leaves[0], here.leaves[0]));
    }
    return are_pythons ? python_number(t, result) : result;
}

static Operand contains(Typer *t, const Call *call) {
    Operands parts = members(t, call->args.items[1]);
    Operand wanted = call->args.items[0], found = literal_bool(t, false);
    VEC_EACH (part, parts) {
        if (is_interpreted(t) && are_one_nan(t, wanted, *part)) return literal_bool(t, true);
        found = apply(t, "operator.or_",
                      OPERANDS(found, apply(t, "operator.eq", OPERANDS(wanted, *part))));
    }
    return found;
}

static Operand contains_reversed(Typer *t, const Call *call) {
    return apply(t, "operator.in_", OPERANDS(call->args.items[1], call->args.items[0]));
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
    {"operator.mul", "integer tuple -> ?", TYPER(repeat_reversed)},
    COMPARISON("eq"), COMPARISON("ne"), COMPARISON("lt"), COMPARISON("le"), COMPARISON("gt"), COMPARISON("ge"),
    {"operator.in_", "any tuple -> ?", TYPER(contains), .doc = "`x in s`, for a tuple, range or array."},
    {"operator.in_", "any range -> bool", PRELUDE("arrays.is_in_range")},
    {"operator.in_", "any array -> bool", PRELUDE("dialects/common.is_in_array")},
    {"operator.contains", "any any -> ?", TYPER(contains_reversed)},
    {"operator.not_in", "any any -> ?", TYPER(lacks), .doc = "`x not in s`"},
    {"tuple.count", "tuple any -> i64", PRELUDE("arrays.count_in_tuple"), .doc = "`t.count(x)`"},
    {"tuple.index", "tuple any -> i64", PRELUDE("arrays.index_in_tuple"), .doc = "`t.index(x)`: the position of the first match."},
    {0},
};
// clang-format on
