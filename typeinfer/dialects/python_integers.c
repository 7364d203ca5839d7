/* Arithmetic on Python ints, which never wraps. */
#include "typeinfer/dialects/dialects.h"

IrNode *unless_overflowed(Typer *t, IrNode *value, IrNode *has_overflowed) {
    static const IrException too_large = {
        "OverflowError", "this Python int needs more than 64 bits; compute it as a float instead",
        false};
    return ir_checked(&t->b, value, has_overflowed, &too_large, CHECKS_OVERFLOW);
}

IrNode *exact_arithmetic(Typer *t, IrOp op, IrNode *x, IrNode *y) {
    IrNode *value = ir_binary(&t->b, op, x, y);
    return unless_overflowed(t, value, ir_binary(&t->b, ir_overflow_test(op), x, y));
}

/* `x` as an int64 or a uint64, between which a value changes if its highest bit is set. */
static IrNode *held_as(Typer *t, const Type *type, Operand x) {
    IrBuilder *b = &t->b;
    IrNode *value = ir_cast(b, type, x.leaves[0]);
    if (x.type->plain == type || is_bool(x.type)) return value;
    IrNode *bits = ir_cast(b, type_int64, x.leaves[0]);
    return unless_overflowed(t, value, ir_binary(b, IR_LT, bits, ir_int64(b, 0)));
}

static bool shows_uint64(const Type *type) {
    VEC_EACH (part, type->members)
        if (shows_uint64(*part)) return true;
    return type->kind == TYPE_CLASS || type->kind == TYPE_STRING ||
           (is_array(type) ? type->element : type) == type_uint64;
}

static Operand as_numpy_takes_it(Typer *t, Operand x) {
    if (is_tuple(x.type)) {
        Operands parts = members(t, x);
        VEC_EACH (part, parts) *part = as_numpy_takes_it(t, *part);
        return composite(t, *x.type, parts);
    }
    if (x.type->plain != type_uint64 || !(x.type->marks & MARK_WEAK) || ir_is_constant(x.leaves[0]))
        return x;
    return python_number(t, scalar(t, held_as(t, type_int64, x)));
}

void pass_python_integers(Typer *t, Operands args) {
    VEC_EACH (arg, args)
        if (shows_uint64(arg->type)) return;
    VEC_EACH (arg, args) *arg = as_numpy_takes_it(t, *arg);
}

static const Type *common_type(Operands args) {
    VEC_EACH (arg, args)
        if (arg->type->plain == type_uint64) return type_uint64;
    return type_int64;
}

static IrNode *sum_or_product(Typer *t, IrOp op, Operands args) {
    IrNode *x = args.count == 2 ? held_as(t, type_int64, args.items[0]) : ir_int64(&t->b, 0);
    return arithmetic_with_powers(t, op, x, held_as(t, type_int64, VEC_LAST(args)));
}

static IrNode *absolute(Typer *t, IrOp op, Operands args) {
    IrBuilder *b = &t->b;
    IrNode *x = held_as(t, common_type(args), args.items[0]);
    if (x->type == type_uint64) return x;
    return unless_overflowed(t, ir_unary(b, op, x),
                             ir_binary(b, IR_SUB_OVERFLOWS, ir_int64(b, 0), x));
}

static IrNode *inverse(Typer *t, IrOp op, Operands args) {
    return ir_unary(&t->b, op, held_as(t, type_int64, args.items[0]));
}

/* In two halves, since a mask of all ones would fold away before it could excuse an overflow. */
static IrNode *low_64_bits(IrBuilder *b, IrNode *x) {
    IrNode *low = ir_binary(b, IR_AND, x, ir_integer(b, type_uint64, UINT32_MAX));
    return ir_binary(b, IR_OR, low,
                     ir_binary(b, IR_AND, x, ir_integer(b, type_uint64, ~(uint64_t)UINT32_MAX)));
}

/* Masking with a uint64 gives one, whatever the other's sign. */
static IrNode *bitwise(Typer *t, IrOp op, Operands args) {
    IrNode *sides[2];
    bool are_bools = is_bool(args.items[0].type) && is_bool(args.items[1].type);
    const Type *type = are_bools ? type_boolean : common_type(args);
    for (size_t i = 0; i < 2; i++)
        sides[i] = op == IR_AND ? ir_cast(&t->b, type, args.items[i].leaves[0])
                                : held_as(t, type, args.items[i]);
    for (size_t i = 0; i < 2; i++)
        if (op == IR_AND && ir_is_integer(sides[i], UINT64_MAX))
            return low_64_bits(&t->b, sides[1 - i]);
    return ir_binary(&t->b, op, sides[0], sides[1]);
}

static IrNode *division(Typer *t, IrOp op, Operands args) {
    IrBuilder *b = &t->b;
    const Type *type = common_type(args);
    IrNode *x = held_as(t, type, args.items[0]), *y = held_as(t, type, args.items[1]);
    require_nonzero(t, y);
    IrNode *value = ir_binary(b, op, x, y);
    if (op == IR_MOD) return ir_cast(b, common_type((Operands){args.items + 1, 1, 0}), value);
    if (type == type_uint64) return value;
    IrNode *negates = ir_binary(b, IR_EQ, y, ir_int64(b, -1));
    IrNode *is_lowest = ir_binary(b, IR_SUB_OVERFLOWS, ir_int64(b, 0), x);
    return unless_overflowed(t, value, ir_binary(b, IR_AND, is_lowest, negates));
}

/* `x << n` is `x * 2**n`, whose second factor fits up to n = 62. */
static IrNode *shift_overflows(IrBuilder *b, IrNode *x, IrNode *count) {
    IrNode *most = ir_integer(b, type_uint32, 62);
    IrNode *factor = ir_binary(b, IR_SHL, ir_int64(b, 1), ir_binary(b, IR_MIN, count, most));
    IrNode *is_shifted_out =
        ir_binary(b, IR_AND, ir_binary(b, IR_LT, most, count), ir_cast(b, type_boolean, x));
    return ir_binary(b, IR_OR, ir_binary(b, IR_MUL_OVERFLOWS, x, factor), is_shifted_out);
}

static IrNode *shift(Typer *t, IrOp op, Operands args) {
    IrBuilder *b = &t->b;
    const Type *type = op == IR_SHL ? type_int64 : common_type((Operands){args.items, 1, 0});
    IrNode *x = held_as(t, type, args.items[0]), *given = held_as(t, type_int64, args.items[1]);
    ir_check(b, ir_binary(b, IR_LT, given, ir_int64(b, 0)), "ValueError", "negative shift count",
             (IrNodes){0});
    IrNode *count = ir_cast(b, type_uint32, ir_binary(b, IR_MIN, given, ir_int64(b, 64)));
    IrNode *value = ir_binary(b, op, x, count);
    return op == IR_SHL ? unless_overflowed(t, value, shift_overflows(b, x, count)) : value;
}

Operand call_on_python_integers(Typer *t, const char *ufunc, Operands args) {
    static const struct {
        const char *ufunc;
        size_t operands;
        IrOp op;
        IrNode *(*emit)(Typer *t, IrOp op, Operands args);
    } operators[] = {
        {"numpy.add", 2, IR_ADD, sum_or_product},
        {"numpy.subtract", 2, IR_SUB, sum_or_product},
        {"numpy.multiply", 2, IR_MUL, sum_or_product},
        {"numpy.negative", 1, IR_SUB, sum_or_product},
        {"numpy.absolute", 1, IR_ABS, absolute},
        {"numpy.invert", 1, IR_NOT, inverse},
        {"numpy.bitwise_and", 2, IR_AND, bitwise},
        {"numpy.bitwise_or", 2, IR_OR, bitwise},
        {"numpy.bitwise_xor", 2, IR_XOR, bitwise},
        {"numpy.floor_divide", 2, IR_FLOORDIV, division},
        {"numpy.remainder", 2, IR_MOD, division},
        {"numpy.left_shift", 2, IR_SHL, shift},
        {"numpy.right_shift", 2, IR_SHR, shift},
    };
    if (string_equal(ufunc, "numpy.divmod") && args.count == 2) {
        Operand quotient = call_on_python_integers(t, "numpy.floor_divide", args);
        return tuple_of(t, OPERANDS(quotient, call_on_python_integers(t, "numpy.remainder", args)));
    }
    for (size_t i = 0; i < COUNT_OF(operators); i++)
        if (string_equal(ufunc, operators[i].ufunc) && args.count == operators[i].operands)
            return python_number(t, scalar(t, operators[i].emit(t, operators[i].op, args)));
    return DECLINED;
}

static void require_float_to_fit(Typer *t, IrNode *x, const Type *integer) {
    IrBuilder *b = &t->b;
    double low = (double)integer_min(integer), past_high = (double)(integer_max(integer) + 1);
    ir_check(b, ir_binary(b, IR_NE, x, x), "ValueError", "cannot convert float NaN to integer",
             (IrNodes){0});
    IrNode *too_low = low - 1 < low ? ir_binary(b, IR_LE, x, ir_float(b, x->type, low - 1))
                                    : ir_binary(b, IR_LT, x, ir_float(b, x->type, low));
    IrNode *too_high = ir_binary(b, IR_LE, ir_float(b, x->type, past_high), x);
    ir_check(b, ir_binary(b, IR_OR, too_low, too_high), "OverflowError",
             arena_printf(t->arena, "this float is out of bounds for %s", name_of(t, integer)),
             (IrNodes){0});
}

void require_fit(Typer *t, Operand x, const Type *integer) {
    IrBuilder *b = &t->b;
    IrNode *value = x.leaves[0], *outside = ir_bool(b, false);
    if (is_float(x.type)) {
        require_float_to_fit(t, value, integer);
        return;
    }
    if (integer_min(integer) > integer_min(x.type))
        outside = ir_binary(b, IR_LT, value, ir_integer(b, value->type, integer_min(integer)));
    if (integer_max(integer) < integer_max(x.type))
        outside =
            ir_binary(b, IR_OR, outside,
                      ir_binary(b, IR_LT, ir_integer(b, value->type, integer_max(integer)), value));
    ir_check(b, outside, "OverflowError",
             arena_printf(t->arena, "Python integer %%%c out of bounds for %s",
                          is_signed(x.type) ? 'd' : 'u', name_of(t, integer)),
             IR_LIST(ir_cast(b, type_int64, value)));
}

static void require_each_to_fit(Typer *t, Operand x, const Type *integer, bool takes_floats) {
    Operands parts = is_tuple(x.type) ? members(t, x) : (Operands){0};
    VEC_EACH (part, parts) require_each_to_fit(t, *part, integer, takes_floats);
    if ((x.type->marks & MARK_WEAK) && (is_integer(x.type) || (takes_floats && is_float(x.type))))
        require_fit(t, x, integer);
}

void check_new_elements(Typer *t, const Call *call, Operand result) {
    bool lists = has_word(" numpy.array numpy.asarray ", call->name),
         fills = has_word(" numpy.full numpy.full_like ", call->name);
    if ((lists || fills) && call->args.count > call->keywords.count + fills &&
        is_array(result.type) && is_integer(result.type->element))
        require_each_to_fit(t, call->args.items[fills], result.type->element, lists);
}
