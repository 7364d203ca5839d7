/* The builtins that make and read sequences: range, zip, iter and their kin. */
#include "typeinfer/builtins/dicts.h"
#include "typeinfer/builtins/expressions/expressions.h"
#include "typeinfer/builtins/expressions/nests.h"
#include "typeinfer/builtins/lists.h"
#include "typeinfer/builtins/live_views.h"
#include "typeinfer/builtins/memory.h"
#include "typeinfer/builtins/sequences.h"
#include "typeinfer/builtins/strings.h"
#include "typeinfer/builtins/table.h"

static Operand make_range(Typer *t, const Call *call) {
    const Type *type = call->args.items[0].type->plain;
    size_t count = call->args.count;
    Operand start = count > 1 ? call->args.items[0] : zero_operand(t, type);
    Operand step = count > 2 ? call->args.items[2] : scalar(t, ir_integer(&t->b, type, 1));
    ir_raise_if(&t->b, ir_binary(&t->b, IR_EQ, step.leaves[0], ir_zero(&t->b, type)), "ValueError",
                "range() arg 3 must not be zero", (IrNodes){0});
    return bundle(t, "range", OPERANDS(start, call->args.items[count > 1], step));
}

static Operand length(Typer *t, const Call *call) {
    Operand x = call->args.items[0];
    return is_tuple(x.type) ? literal_int(t, (int64_t)x.type->members.count)
                            : scalar(t, sequence_length(t, x));
}

static Operand enumerate(Typer *t, const Call *call) {
    Operand start = call->args.items[1];
    IrNode *first = start.type == type_none ? ir_int64(&t->b, 0) : as_int64(t, start, "the start");
    return first ? bundle(t, "enumerate", OPERANDS(call->args.items[0], scalar(t, first)))
                 : error_operand();
}

/* zip, reversed, ndenumerate: the bundle is named after the builtin. */
static Operand wrap(Typer *t, const Call *call) {
    if (call->keywords.count) return DECLINED;
    VEC_EACH (arg, call->args)
        if (!require_iterable(t, arg->type)) return error_operand();
    return bundle(t, call->row->lowering.name, call->args);
}

/* The lengths are compared before the first round, and not after the last. */
static Operand zip_strictly(Typer *t, const Call *call) {
    if (call->keywords.count != 1 || !string_equal(call->keywords.items[0], "strict"))
        return DECLINED;
    Operands sequences = {call->args.items, call->args.count - 1, 0};
    Operand zipped = apply(t, call->name, sequences),
            is_strict = apply(t, "operator.truth", OPERANDS(VEC_LAST(call->args)));
    if (is_error(zipped.type) || is_error(is_strict.type)) return error_operand();
    for (size_t i = 1; i < sequences.count; i++) {
        IrNode *differs = ir_binary(&t->b, IR_NE, sequence_length(t, sequences.items[0]),
                                    sequence_length(t, sequences.items[i]));
        ir_check(&t->b, ir_binary(&t->b, IR_AND, is_strict.leaves[0], differs), "ValueError",
                 "the arguments of zip() differ in length", (IrNodes){0});
    }
    return zipped;
}

/* A view with only a shape: the one that both broadcast to, if any. */
static View broadcast_shape(Typer *t, View a, View b) {
    if (a.shape.count < b.shape.count) return broadcast_shape(t, b, a);
    View result = {0};
    for (size_t axis = 0, added = a.shape.count - b.shape.count; axis < a.shape.count; axis++) {
        IrNode *extent = a.shape.items[axis];
        if (axis >= added)
            extent = ir_select(&t->b, ir_binary(&t->b, IR_EQ, extent, ir_int64(&t->b, 1)),
                               b.shape.items[axis - added], extent);
        VEC_PUSH(t->arena, result.shape, extent);
    }
    return result;
}

/* NumPy goes through them in the order of memory, whatever their types show. */
static void note_memory_order(Typer *t, View view) {
    note_use_of_layout(t, view);
    if (view.layout == LAYOUT_ANY)
        ir_raise_if(&t->b, ir_unary(&t->b, IR_NOT, steps_forwards(t, view)), "ValueError",
                    "nditer needs an array in C order here; iterate over its .flat", (IrNodes){0});
}

/* Numba goes through arrays in the order of memory, where their types show it. */
static Operand nditer(Typer *t, const Call *call) {
    Operand given = call->args.items[0];
    Operands arrays = is_tuple(given.type) ? members(t, given) : (Operands){&given, 1, 0};
    View widest = {0};
    size_t in_c_order = 0, in_fortran_order = 0;
    VEC_EACH (array, arrays) {
        if (!is_array(array->type)) return DECLINED;
        if (t->mode.rules == RULES_PYTHON) note_memory_order(t, view_of(*array));
        widest = broadcast_shape(t, widest, view_of(*array));
        in_c_order += array->type->ndim > 1 && array->type->layout == LAYOUT_C;
        in_fortran_order += array->type->layout == LAYOUT_F;
    }
    VEC_EACH (array, arrays) {
        View view =
            arrays.count > 1 ? broadcast_view(t, view_of(*array), widest.shape) : view_of(*array);
        view.readonly = array->type->readonly;
        if (in_fortran_order > in_c_order) view = reversed_axes(t, view);
        *array = bundle(t, "nditer", OPERANDS(view_operand(t, view)));
    }
    return !arrays.count       ? DECLINED
           : arrays.count == 1 ? arrays.items[0]
                               : bundle(t, "zip", arrays);
}

static Operand ndindex(Typer *t, const Call *call) {
    Operands given = call->args.count == 1 && is_tuple(call->args.items[0].type)
                         ? members(t, call->args.items[0])
                         : call->args;
    VEC_EACH (extent, given) {
        IrNode *value = as_int64(t, *extent, "an extent");
        *extent = value ? scalar(t, ir_binary(&t->b, IR_MAX, value, ir_int64(&t->b, 0)))
                        : error_operand();
    }
    return bundle(t, "ndindex", given);
}

static Operand iterator_over(Typer *t, Operand x) {
    if (is_bundle(x.type, "iterator")) return x;
    IrStorage cell = {STORAGE_LOCAL, sizeof(int64_t), sizeof(int64_t), NULL, t->b.span};
    IrNode *position = t->mode.in_array_function /* where several kernels may move it on */
                           ? new_array(t, type_int64, (IrNodes){0}).address
                           : ir_storage(&t->b, arena_copy(t->arena, &cell, sizeof cell));
    ir_store(&t->b, position, ir_int64(&t->b, 0), sizeof(int64_t));
    return bundle(t, "iterator", OPERANDS(x, scalar(t, position)));
}

static Operand make_iterator(Typer *t, const Call *call) {
    return iterator_over(t, call->args.items[0]);
}

/* In Python these are iterators, which are used up as they are read. */
static bool is_read_once(const Type *type) {
    return type->kind == TYPE_BUNDLE && is_iterable(type) && !is_bundle(type, "range") &&
           !is_growing_list(type) && !is_local_dict(type) && !is_live_view(type);
}

static bool holds_listed(const Type *type) {
    VEC_EACH (part, type->members)
        if (holds_listed(*part)) return true;
    return is_bundle(type, "listed") ||
           (type->kind == TYPE_OPTIONAL && holds_listed(type->element));
}

Operand for_reading_later(Typer *t, Operand x) {
    if (!holds_listed(x.type)) return x;
    return fail(t, "make it a list, with `[...]` or `list(...)`",
                "a generator with `if` or several `for`s, or a `filter`, can go only straight to a "
                "builtin or a `for`");
}

Operand keeping_its_place(Typer *t, Operand x, bool is_reread) {
    x = for_reading_later(t, x);
    bool needs_place = is_read_once(x.type) && !is_bundle(x.type, "flat") &&
                       (is_reread || !has_mixed_tuple(x.type));
    return needs_place ? iterator_over(t, x) : x;
}

static Operand stored(Typer *t, const Call *call) {
    return keeping_its_place(t, call->args.items[0], call->args.items[1].leaves[0]->as.integer);
}

/* One that skips items has no nth, so it has been *listed* in advance. */
static Operand read_once(Typer *t, const Call *call) {
    Operand x = call->args.items[0];
    return is_any_list(x.type) ? bundle(t, "listed", call->args) : x;
}

static Operand next(Typer *t, const Call *call) {
    Operand iterator = call->args.items[0];
    const IrNode *source = call->sources.count ? call->sources.items[0] : NULL;
    if (source && source->op != IR_PY_READ && is_read_once(iterator.type))
        iterator = iterator_over(t, iterator);
    if (!is_bundle(iterator.type, "iterator"))
        return fail(t, "call `iter` on it first", "`%s` is not an iterator",
                    name_of(t, iterator.type));
    if (call->args.count > 1)
        return call_prelude(t, "dialects/folds.next_or", OPERANDS(iterator, call->args.items[1]));
    ir_raise_if(&t->b, ir_binary(&t->b, IR_LE, sequence_length(t, iterator), ir_int64(&t->b, 0)),
                "StopIteration", "", (IrNodes){0});
    return sequence_item(t, iterator, NULL);
}

Operand spread_to_tuple(Typer *t, Operand x) {
    Operands items;
    x = as_items(t, unwrap(t, x));
    if (is_tuple(x.type)) return tuple_of(t, members(t, x));
    if (!require_iterable(t, x.type)) return error_operand();
    if (all_items(t, x, &items)) return tuple_of(t, items);
    return fail(t, "write out the elements, as in `(a[0], a[1], a[2])`",
                "the length of this `%s` is not known at compile time", name_of(t, x.type));
}

static Operand to_tuple(Typer *t, const Call *call) {
    return call->args.count ? spread_to_tuple(t, call->args.items[0]) : tuple_of(t, call->args);
}

/* `a.flat[n]` and `range(...)[n]`, read or written. */
static Operand bundle_item(Typer *t, const Call *call) {
    if (call->args.count < 2) return DECLINED;
    Operand x = call->args.items[0];
    if (!is_bundle(x.type, "flat") && (!is_bundle(x.type, "range") || call->args.count > 2))
        return DECLINED;
    IrNode *n = checked_index(t, call->args.items[1], sequence_length(t, x), 0);
    if (!n) return error_operand();
    if (call->args.count == 2) return sequence_item(t, x, n);
    return assign_view(t, view_of(flat_element(t, member(x, 0), n)), call->args.items[2]);
}

/* Constants of one type need marking, since a loop over them would not be unrolled otherwise. */
static Operand literal_unroll(Typer *t, const Call *call) {
    Operand items = call->args.items[0];
    bool are_constants = !has_mixed_tuple(items.type);
    VEC_EACH (leaf, leaves_of(items)) are_constants &= ir_is_constant(*leaf);
    return are_constants ? bundle(t, "literal_unroll", call->args) : items;
}

/* What a comprehension goes through is unrolled if it is short, so that its items may differ in
 * type, and a list of them keeps a constant length. */
static Operand unrolled_if_short(Typer *t, Operand x) {
    enum { LONGEST_UNROLLED = 16, LONGEST_UNROLLED_TUPLE = 64 };
    x = as_items(t, unwrap(t, x));
    if (!require_iterable(t, x.type)) return error_operand();
    IrNode *length = sequence_length(t, x);
    bool is_short =
        ir_is_constant(length) &&
        length->as.integer <= (is_tuple(x.type) ? LONGEST_UNROLLED_TUPLE : LONGEST_UNROLLED);
    return is_short ? bundle(t, "literal_unroll", OPERANDS(x)) : x;
}

static Operand unrolled(Typer *t, const Call *call) {
    return unrolled_if_short(t, call->args.items[0]);
}

static Operand make_map(Typer *t, const Call *call) {
    if (call->args.count < 2) return DECLINED;
    Operands sequences = {0};
    for (size_t i = 1; i < call->args.count; i++)
        VEC_PUSH(t->arena, sequences, unrolled_if_short(t, call->args.items[i]));
    return bundle(t, "map", OPERANDS(bundle(t, "zip", sequences), call->args.items[0]));
}

/* `product` reads all its arguments first. */
static Operand as_factor(Typer *t, Operand x) {
    if (!require_iterable(t, x.type)) return error_operand();
    bool may_change = is_bundle(x.type, "iterator") || is_bundle(x.type, "map") ||
                      (t->mode.in_array_function &&
                       (is_read_once(x.type) || (is_array(x.type) && x.type->ndim == 1)));
    return may_change ? apply(t, "builtins.list", OPERANDS(x)) : x;
}

static Operand make_product(Typer *t, const Call *call) {
    size_t positional = call->args.count - call->keywords.count;
    int64_t times = 1;
    if (!positional || call->keywords.count > 1 ||
        (call->keywords.count && (!string_equal(call->keywords.items[0], "repeat") ||
                                  !constant_integer(VEC_LAST(call->args), &times) || times < 1 ||
                                  times > LIMIT_DIMENSIONS)))
        return DECLINED;
    Operands factors = {0};
    for (size_t i = 0; i < positional * (size_t)times; i++) {
        Operand factor =
            i < positional ? as_factor(t, call->args.items[i]) : factors.items[i % positional];
        VEC_PUSH(t->arena, factors, factor);
    }
    return bundle(t, "product", factors);
}

static Operand make_generator(Typer *t, const Call *call) {
    return bundle(t, "generator", call->args);
}

static Operand run_generator(Typer *t, const Call *call) {
    const Operand *args = call->args.items;
    return call_operand(t, member(args[0], 0),
                        &(Call){.args = OPERANDS(member(args[0], 1), args[1], args[2])});
}

/* `sum` and its kin, of what calls a function for each item, or with a `key` or a `default`. */
static Operand fold_items(Typer *t, const Call *call) {
    const Type *first = call->args.count ? call->args.items[0].type : type_none;
    bool is_ours = is_bundle(first, "generator") || is_bundle(first, "map") ||
                   is_bundle(first, "listed") || is_growing_list(first) ||
                   (call->keywords.count && call->row->lowering.code);
    if (!is_ours) return DECLINED;
    return call_function(t, prelude_function(t->inference->ev, call->row->prelude), NULL, call);
}

// clang-format off
#define FOLD(name, function, has_key) \
    {name, NULL, TYPER_WITH(fold_items, has_key), .prelude = "dialects/folds." function, .flags = BUILTIN_KEYWORDS}

const Builtin fold_rows[] = {
    FOLD("builtins.sum", "total", false), FOLD("math.prod", "product", false),
    FOLD("builtins.min", "least", true), FOLD("builtins.max", "greatest", true),
    FOLD("builtins.any", "any_item", false), FOLD("builtins.all", "all_items", false),
    {0},
};

#define RANGES(T) T " -> ?; " T " " T " -> ?; " T " " T " " T " -> ?"
#define WRAP(bundle) .typer = wrap, .lowering = {LOWER_TYPER, (bundle), 0}

const Builtin sequence_rows[] = {
    {"builtins.range", RANGES("i32") "; " RANGES("i64") "; " RANGES("u64"), TYPER(make_range),
     .doc = "`range(start, stop, step)`: int32 if all are, uint64 if all are unsigned, else int64."},
    {"numba.prange", RANGES("i32") "; " RANGES("i64") "; " RANGES("u64"), TYPER(make_range), .doc = "In a kernel, the same as `range`. In an array function it can promise that iterations are independent."},
    {"_pyk.steps", RANGES("i64"), TYPER(make_range)}, /* a range that is meant to run in order */
    {"builtins.len", "sequence -> ?", TYPER(length), .doc = "`len(x)` of an array, tuple, range or string."},
    {"builtins.enumerate", "sequence any -> ?", TYPER(enumerate), .parameters = "iterable start?", .doc = "`enumerate(x, start=0)`"},
    {"builtins.zip", "sequence ... -> ?", WRAP("zip"), .doc = "`zip(x, y, ...)`"},
    {"builtins.zip", NULL, TYPER(zip_strictly), .flags = BUILTIN_KEYWORDS, .doc = "`zip(x, y, strict=True)`"},
    {"builtins.reversed", "sequence -> ?", WRAP("reversed"), .doc = "`reversed(x)`"},
    {"builtins.iter", "sequence -> ?", TYPER(make_iterator), .doc = "`iter(x)`, for `next` or a loop."},
    {"builtins.next", "sequence -> ?; sequence any -> ?", TYPER(next), .doc = "`next(iterator[, default])`"},
    {"builtins.tuple", "-> ?; sequence -> ?", TYPER(to_tuple), .doc = "`tuple(x)`, where the length is a constant."},
    {"builtins.map", NULL, TYPER(make_map), .doc = "`map(f, x, ...)`"},
    {"itertools.count", "-> ?; integer -> ?; integer integer -> ?", PRELUDE("dialects/common.count"), .doc = "`count(start=0, step=1)`, of integers."},
    {"itertools.product", NULL, TYPER(make_product), .flags = BUILTIN_KEYWORDS, .doc = "`product(x, y, ..., repeat=1)`"},
    {"functools.reduce", "any sequence ... -> ?", PRELUDE("dialects/folds.reduce"), .doc = "`reduce(f, x[, initial])`"},
    {"_pyk.unrolled", "any -> ?", TYPER(unrolled)},
    {"_pyk.read_once", "any -> ?", TYPER(read_once)},
    {"_pyk.stored", "any any -> ?", TYPER(stored)},
    {"_pyk.generator", "any any -> ?", TYPER(make_generator)},
    {"_pyk.run", "any any any -> ?", TYPER(run_generator), .flags = BUILTIN_RAW},
    {"numpy.ndindex", NULL, TYPER(ndindex), .doc = "`np.ndindex(shape)`: every tuple of indices, in C order."},
    {"numpy.ndenumerate", "array -> ?", WRAP("ndenumerate"), .doc = "`np.ndenumerate(a)`: pairs of indices and elements."},
    {"numpy.nditer", "array -> ?; tuple -> ?", TYPER(nditer),
     .doc = "`np.nditer(a)` or `np.nditer((a, b))`: each element as an array with no dimensions, which `.item()` reads."},
    {"numba.literal_unroll", "sequence -> ?", TYPER(literal_unroll), .doc = "Unrolls a loop over a constant range or tuple, whose counter can then index a mixed tuple. A loop over a mixed tuple is always unrolled."},
    {"numba.cuda.literal_unroll", "sequence -> ?", TYPER(literal_unroll)},
    {"operator.getitem", NULL, TYPER(bundle_item)},
    {"operator.setitem", NULL, TYPER(bundle_item)},
    {0},
};
// clang-format on
