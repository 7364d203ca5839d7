/* Calls that are given a union. Branching on the tag is always right for numbers, but keeps the tag
 * alive and so can tie a loop's iterations together. So where all alternatives would be converted
 * alike, the call is typed once. An array has one dtype, and cannot follow the tag at all: where
 * NumPy would have given it another, the code raises. */
#include "typeinfer/builtins/expressions/nests.h"
#include "typeinfer/dialects/dialects.h"
#include "typeinfer/dialects/unions.h"

bool has_union(Typer *t, const Type *type) {
    return type_without_unions(t, type) != type;
}

static size_t first_union(Typer *t, Operands args, bool at_any_depth) {
    size_t i = 0;
    while (i < args.count &&
           !(at_any_depth ? has_union(t, args.items[i].type) : is_union(args.items[i].type)))
        i++;
    return i;
}

static Call with_argument(Typer *t, const Call *call, size_t index, Operand value) {
    Call changed = *call;
    changed.args.items =
        arena_copy(t->arena, call->args.items, call->args.count * sizeof *call->args.items);
    changed.args.items[index] = value;
    return changed;
}

/* A call, but for one argument. */
typedef struct {
    const Call *call;
    size_t index;
    const Function *function; /* or NULL for a builtin */
    const Jit *jit;
} Pending;

static Operand complete_call(Typer *t, Operand argument, const void *context) {
    const Pending *pending = context;
    Call call = with_argument(t, pending->call, pending->index, argument);
    return pending->function ? call_function(t, pending->function, pending->jit, &call)
                             : call_builtin(t, &call);
}

static bool all_alternatives(const Type *type, bool test(const Type *)) {
    VEC_EACH (each, type->members)
        if (!test(*each)) return false;
    return true;
}

static bool is_float_or_tiny(const Type *type) {
    return is_float(type) || (type->marks & MARK_TINY);
}

/* The Python number of the same value; DECLINED if no one type of those holds all alternatives. */
static Operand as_one_python_number(Typer *t, Operand x) {
    const Type *common = x.type->element;
    const Type *type = all_alternatives(x.type, is_float_or_tiny) && is_float(common) ? type_float64
                       : is_bool(common)                                              ? common
                       : is_integer(common) && promote_types(common, type_int64) == type_int64 &&
                               VEC_LAST(x.type->members)->plain != type_uint64
                           ? type_int64
                           : NULL;
    return type ? python_number(t, convert(t, x, type->plain)) : DECLINED;
}

static bool takes_python_numbers(const char *name) {
    return starts_with(name, "math.") || starts_with(name, "cmath.") ||
           has_word(" builtins.int builtins.float builtins.bool builtins.range numba.prange "
                    "operator.truth operator.not_ operator.index ",
                    name);
}

/* The ufunc, `where` or `clip` that a call is; else NULL. */
static const char *promoting_function(Typer *t, const Call *call) {
    const char *ufunc = ufunc_of_operator(call->name);
    return ufunc ? ufunc : elementwise_inputs(t, call->name) ? call->name : NULL;
}

/* The common type of the operands that are no unions; NULL if there are none. */
static const Type *type_beside(Typer *t, const Call *call) {
    size_t first = string_equal(call->name, "numpy.where"),
           end = call->args.count - call->keywords.count,
           inputs = ufunc_of_operator(call->name) ? end : elementwise_inputs(t, call->name);
    const Type *strong = NULL, *weak = NULL;
    for (size_t i = first; i < end && i < inputs; i++) {
        const Type *type = call->args.items[i].type;
        if (is_array(type)) type = value_type_of(type->element);
        const Type **kind = type->marks & MARK_WEAK ? &weak : &strong;
        if (is_number(type)) *kind = promote_types(*kind ? *kind : type, type);
    }
    if (strong) return weak ? promote_weak(strong, weak) : strong;
    return weak ? type_with_marks(t->c, weak, MARK_WEAK) : NULL;
}

/* What NumPy computes in. It is weak if Python would do the computing. */
static const Type *promoted(Typer *t, const Type *a, const Type *b) {
    if (!((a->marks | b->marks) & MARK_WEAK)) return promote_types(a, b);
    if (a->marks & b->marks & MARK_WEAK)
        return type_with_marks(t->c, promote_types(a, b), MARK_WEAK);
    return a->marks & MARK_WEAK ? promote_weak(b, a) : promote_weak(a, b);
}

/* One number that stands for every alternative of `x` beside that type; else DECLINED. */
static Operand promoted_alike(Typer *t, Operand x, const Type *beside) {
    const Type *type = promoted(t, beside, x.type->element);
    VEC_EACH (each, x.type->members)
        if (promoted(t, beside, *each) != type) return DECLINED;
    if (type->plain == x.type->element->plain) return convert(t, x, type);
    return type == beside ? as_one_python_number(t, x) : DECLINED;
}

static bool is_int64_or_bool(const Type *type) {
    return type->plain == type_int64 || is_bool(type);
}

static bool is_int64(const Type *type) {
    return type->plain == type_int64;
}

/* 0 where `x`, a Python int or an int64, is the first. */
static IrNode *is_numpys(Typer *t, Operand x) {
    if (is_union(x.type)) return union_tag(x);
    return ir_integer(&t->b, type_uint8, !(x.type->marks & MARK_WEAK));
}

/* Counting, as in `n += 1` and `n += max(k[i], 0)`, where `n` is a Python int or an int64. Steps
 * that small do not reach 2**63, so the two differ only in their tags. */
static Operand count_in_int64(Typer *t, const char *ufunc, const Call *call) {
    if (!has_word(" numpy.add numpy.subtract ", ufunc) || call->args.count != 2) return DECLINED;
    Operand a = call->args.items[0], b = call->args.items[1];
    if (!is_union(a.type) || !all_alternatives(a.type, is_int64)) return DECLINED;
    Types steps = alternatives_of(t->c, b.type);
    bool is_small = is_bool(steps.items[0]) || (steps.items[0]->marks & MARK_TINY);
    if (!is_small || !(steps.items[0]->marks & MARK_WEAK) || !is_int64_or_bool(VEC_LAST(steps)) ||
        steps.count > 2 || (steps.count == 2 && (VEC_LAST(steps)->marks & MARK_WEAK)))
        return DECLINED;
    IrNode *sum = ir_binary(&t->b, ends_with(ufunc, "add") ? IR_ADD : IR_SUB, a.leaves[0],
                            ir_cast(&t->b, type_int64, b.leaves[0]));
    const Type *type =
        join_alternatives(t->c, type_with_marks(t->c, type_int64, MARK_WEAK), type_int64);
    return tagged(t, type, scalar(t, sum),
                  ir_binary(&t->b, IR_MAX, is_numpys(t, a), is_numpys(t, b)));
}

static void refuse_alternative(Typer *t, Operand x, size_t index) {
    const char *common = name_of(t, x.type->element);
    ir_check(&t->b, has_alternative(t, x, index), "TypeError",
             arena_printf(t->arena,
                          "a number is %s on this path and %s on another, which gives this array "
                          "another dtype; write np.%s(...) where it is assigned",
                          type_annotation(t->arena, x.type->members.items[index]), common, common),
             (IrNodes){0});
}

typedef struct {
    const Type *beside, *type;
} Rounding;

static Operand round_as_beside(Typer *t, Operand x, const void *context) {
    const Rounding *rounding = context;
    const Type *own = promoted(t, rounding->beside, x.type);
    return convert(t, is_integral(own) ? x : convert(t, x, own), rounding->type);
}

/* A comparison, or arithmetic in place, loses nothing by being done in a wider type. */
static bool can_be_widened(const char *ufunc, const Call *call) {
    return compares(ufunc) ||
           (updates_in_place(call->name, call->spelling) && is_array(call->args.items[0].type) &&
            has_word(" numpy.add numpy.subtract numpy.multiply numpy.divide ", ufunc));
}

static Operand beside_arrays(Typer *t, const char *ufunc, const Call *call, Operand x) {
    const Type *beside = type_beside(t, call);
    Rounding rounding = {beside ? beside : type_boolean, NULL};
    rounding.type = promoted(t, rounding.beside, x.type->element)->plain;
    for (size_t i = 0; !can_be_widened(ufunc, call) && i < x.type->members.count; i++)
        if (promoted(t, rounding.beside, x.type->members.items[i])->plain != rounding.type)
            refuse_alternative(t, x, i);
    return dispatch(t, x, round_as_beside, &rounding);
}

static Operand call_promoting(Typer *t, const char *ufunc, const Pending *pending) {
    const Call *call = pending->call;
    Operand x = call->args.items[pending->index], counted = count_in_int64(t, ufunc, call);
    if (counted.type) return counted;
    const Type *beside = type_beside(t, call);
    bool is_exact = beside && is_integral(beside) && is_integral(x.type->element) &&
                    compares(ufunc) && as_one_python_number(t, x).type;
    Operand one = is_exact ? in_common_type(x) : beside ? promoted_alike(t, x, beside) : DECLINED;
    if (!one.type && has_array(call->args)) one = beside_arrays(t, ufunc, call, x);
    return one.type ? complete_call(t, one, pending) : dispatch(t, x, complete_call, pending);
}

Operand exchange_union(Typer *t, Operand whole, Operand *part) {
    if (is_union(whole.type)) return part->type ? *part : (*part = whole);
    Operands parts = members(t, whole);
    Operand *holder = &parts.items[first_union(t, parts, true)];
    *holder = exchange_union(t, *holder, part);
    return composite(t, *whole.type, parts);
}

static Operand complete_with_part(Typer *t, Operand part, const void *context) {
    const Pending *pending = context;
    return complete_call(t, exchange_union(t, pending->call->args.items[pending->index], &part),
                         pending);
}

/* The type that a builtin gives for that `part`, any other union being in its common type. */
static const Type *result_for(Typer *t, const Pending *pending, const Type *part) {
    Checkpoint start = checkpoint(t);
    Operand value = zero_operand(t, part);
    VEC_EACH (leaf, leaves_of(value)) *leaf = ir_emit(&t->b, IR_LOAD, (*leaf)->type, (IrNodes){0});
    Call call = with_argument(t, pending->call, pending->index,
                              exchange_union(t, pending->call->args.items[pending->index], &value));
    VEC_EACH (arg, call.args) *arg = without_unions(t, *arg);
    const Type *result = call_builtin(t, &call).type->plain;
    roll_back(t, start);
    return result;
}

/* As in `np.full(n, x)`, where the number decides the dtype, and `np.zeros(n)`, where it does not.
 */
static Operand call_on_arrays(Typer *t, const Pending *pending, Operand x) {
    const Type *result = result_for(t, pending, x.type->element);
    for (size_t i = 0; i < x.type->members.count; i++)
        if (result_for(t, pending, x.type->members.items[i]) != result) refuse_alternative(t, x, i);
    Operand exact = as_one_python_number(t, x);
    bool is_alike = exact.type && result_for(t, pending, exact.type) == result;
    return complete_with_part(t, is_alike ? exact : without_unions(t, x), pending);
}

/* An index means the same in any integer type, and an element converts what is stored in it. */
static Operand for_subscript(Typer *t, const Pending *pending, Operand x) {
    const Type *owner = pending->call->args.items[0].type;
    if (!has_word(" operator.getitem operator.setitem ", pending->call->name)) return DECLINED;
    if (pending->index == 1) return without_unions(t, x);
    const Type *element = is_array(owner) ? value_type_of(owner->element) : type_none;
    bool is_plain = is_number(element) && (!is_integer(element) || element == x.type->element);
    return is_plain && rate_conversion(x.type, element) != RATING_NONE ? convert(t, x, element)
                                                                       : DECLINED;
}

static bool passes_members_on(const Call *call) {
    return !has_array(call->args) && !starts_with(call->name, "numpy.") &&
           !starts_with(call->name, "_pyk.") && !string_equal(call->name, "builtins.print");
}

Operand call_builtin_on_unions(Typer *t, const Call *call) {
    Pending pending = {call, first_union(t, call->args, !passes_members_on(call)), NULL, NULL};
    bool is_container_method = starts_with(call->name, "owned."); /* which stores it as it is */
    if (pending.index == call->args.count || is_container_method) return DECLINED;
    Operand whole = call->args.items[pending.index], x = DECLINED;
    exchange_union(t, whole, &x);
    Operand extreme =
        has_word(" builtins.min builtins.max ", call->name) ? python_extreme(t, call) : DECLINED;
    if (extreme.type) return extreme;
    const char *ufunc = is_union(whole.type) ? promoting_function(t, call) : NULL;
    if (ufunc) return call_promoting(t, ufunc, &pending);
    Operand one = takes_python_numbers(call->name) ? as_one_python_number(t, x)
                                                   : for_subscript(t, &pending, x);
    if (one.type) return complete_with_part(t, one, &pending);
    bool stores_element = string_equal(call->name, "operator.setitem") && is_union(whole.type);
    if (!stores_element && (has_array(call->args) || starts_with(call->name, "numpy.")))
        return call_on_arrays(t, &pending, x);
    return dispatch(t, x, complete_with_part, &pending);
}

bool has_several_types(const Type *type) {
    VEC_EACH (each, type->members)
        if ((*each)->plain != type->element->plain) return true;
    return false;
}

Operand call_compiled_on_unions(Typer *t, const Function *function, const Jit *jit,
                                const Call *call) {
    Pending pending = {call, first_union(t, call->args, true), function, jit};
    if (pending.index == call->args.count) return DECLINED;
    Operand x = DECLINED;
    exchange_union(t, call->args.items[pending.index], &x);
    return has_several_types(x.type) ? dispatch(t, x, complete_with_part, &pending)
                                     : complete_with_part(t, in_common_type(x), &pending);
}

/* A constant that the other's type can hold need not make it wider. */
static const Type *extreme_operand_type(Typer *t, Operand x, const Type *other) {
    const IrNode *value = x.leaves[0];
    bool is_held = is_integer(x.type) && (x.type->marks & MARK_WEAK) && ir_is_constant(value) &&
                   is_integer(other) && !(other->marks & MARK_WEAK) &&
                   value->as.integer == integer_wrap(other, value->as.integer);
    return is_held ? type_with_marks(t->c, x.type, MARK_WEAK | MARK_TINY | MARK_UNSIGNED) : x.type;
}

/* The later value wins only if it compares beyond the best so far, so a leading NaN stays. */
static Operand better_of(Typer *t, Operand best, Operand later, IrOp op) {
    Operand wins =
        apply(t, "operator.lt", op == IR_MIN ? OPERANDS(later, best) : OPERANDS(best, later));
    if (is_error(wins.type)) return wins;
    const Type *type = join_types(t, extreme_operand_type(t, best, later.type),
                                  extreme_operand_type(t, later, best.type));
    Operand x = convert(t, best, type), y = convert(t, later, type);
    Operand result = select_operand(t, wins.leaves[0], y, x);
    const Type *common = in_common_type(result).type; /* ranges and reductions know these forms */
    if (is_bool(common))
        result.leaves[0] = ir_binary(&t->b, op == IR_MIN ? IR_AND : IR_OR, *x.leaves, *y.leaves);
    else if (is_integer(common) && (!is_union(type) || as_one_python_number(t, result).type))
        result.leaves[0] = ir_binary(&t->b, op, *x.leaves, *y.leaves);
    return result;
}

Operand python_extreme(Typer *t, const Call *call) {
    bool of_tuple = call->args.count == 1 && is_tuple(call->args.items[0].type);
    Operands values = of_tuple ? members(t, call->args.items[0]) : call->args;
    if (call->keywords.count || values.count < (of_tuple ? 1 : 2)) return DECLINED;
    VEC_EACH (value, values)
        if (!is_real(in_common_type(*value).type)) return DECLINED;
    Operand best = values.items[0];
    for (size_t i = 1; i < values.count && !is_error(best.type); i++)
        best = better_of(t, best, values.items[i], ends_with(call->name, "min") ? IR_MIN : IR_MAX);
    return best;
}
