/* Python's operators on numbers. The order of signatures is Numba's, and decides ties. */
#include "typeinfer/builtins/formats.h"
#include "typeinfer/builtins/strings.h"
#include "typeinfer/builtins/table.h"
#include "typeinfer/dialects/choices.h"
#include "typeinfer/dialects/dialects.h"
#include "typeinfer/dialects/python_classes.h"
#include "typeinfer/host/host.h"
#include "typeinfer/overload.h"

#define INTEGERS "i64 i64 -> i64; i64 u64 -> i64; u64 i64 -> i64; u64 u64 -> u64"
#define FLOATS "f32 f32 -> f32; f64 f64 -> f64"
#define HALVES "f16 f16 -> f16; bf16 bf16 -> bf16"
#define COMPLEXES "c64 c64 -> c64; c128 c128 -> c128"
#define WIDENED                                                                                    \
    "u8 -> u64; u16 -> u64; u32 -> u64; u64 -> u64; i8 -> i64; i16 -> i64; i32 -> i64; i64 -> i64"
#define SHIFTS "i64 u64 -> i64; i64 i64 -> i64; u64 u64 -> u64; u64 i64 -> u64"
#define ORDERED                                                                                    \
    "bool bool -> bool; i8 i8 -> bool; i16 i16 -> bool; i32 i32 -> bool; i64 i64 -> bool; u8 u8 "  \
    "-> bool; "                                                                                    \
    "u16 u16 -> bool; u32 u32 -> bool; u64 u64 -> bool; f32 f32 -> bool; f64 f64 -> bool"

static IrNode *operand_as(Typer *t, const Call *call, size_t index, const Type *type) {
    return ir_cast(&t->b, type, call->args.items[index].leaves[0]);
}

static void check_divisor(Typer *t, IrNode *divisor) {
    if (t->mode.checks_divisors) require_nonzero(t, divisor);
}

/* `_pyk.check_divisor(x)`: the prelude's own divisions are not checked. */
static Operand check_in_prelude(Typer *t, const Call *call) {
    check_divisor(t, call->args.items[0].leaves[0]);
    return constant_operand(type_none);
}

/* Works in the result's type, which for int64 with uint64 is not that of both operands. */
static Operand binary(Typer *t, const Call *call) {
    IrOp op = (IrOp)call->row->lowering.code;
    IrNode *x = operand_as(t, call, 0, call->result), *y = operand_as(t, call, 1, call->result);
    IrNode model = {.op = op, .type = x->type};
    model.approximate = op == IR_DIV && t->mode.fast_math && x->type == type_float32;
    bool divides = op == IR_DIV || op == IR_FLOORDIV || op == IR_MOD;
    bool is_fast_on_gpu = model.approximate && t->mode.dialect == RULES_CUDA; /* has no check */
    if (divides && !is_fast_on_gpu && span_is_users(t->b.span)) check_divisor(t, y);
    return scalar(t, ir_emit_like(&t->b, &model, IR_LIST(x, y)));
}

static Operand checked_division(Typer *t, const Call *call) {
    if (span_is_users(t->b.span)) check_divisor(t, call->args.items[1].leaves[0]);
    return emit_row(t, call);
}

static Operand shift(Typer *t, const Call *call) {
    return scalar(t, ir_binary(&t->b, (IrOp)call->row->lowering.code, call->args.items[0].leaves[0],
                               operand_as(t, call, 1, type_uint32)));
}

/* At 16 bits ptxas widens first, so on a GPU Numba's `-x` of the lowest int16 is positive. */
static Operand negative(Typer *t, const Call *call) {
    if (call->args.items[0].type->plain != type_int16 || t->mode.rules == RULES_NUMBA_CPU)
        return emit_row(t, call);
    return scalar(t, ir_unary(&t->b, IR_NEG, operand_as(t, call, 0, type_int64)));
}

static Operand positive(Typer *t, const Call *call) {
    return convert(t, call->args.items[0], call->result);
}

static Operand negative_complex(Typer *t, const Call *call) {
    IrNode **parts = call->args.items[0].leaves, *real = ir_unary(&t->b, IR_NEG, parts[0]);
    return operand_of(t, call->result, IR_LIST(real, ir_unary(&t->b, IR_NEG, parts[1])));
}

/* A constant exponent becomes multiplications, by repeated squaring as at run time. */
static Operand integer_power(Typer *t, const Call *call) {
    int64_t exponent;
    bool is_small =
        constant_integer(call->args.items[1], &exponent) && exponent >= -65536 && exponent <= 65536;
    Operand base = convert(t, call->args.items[0], call->result);
    if (!is_small || (exponent < 0 && !is_float(base.type)))
        return convert(t,
                       call_prelude(t,
                                    is_float(base.type) ? "arithmetic.float_power"
                                                        : "arithmetic.integer_power",
                                    OPERANDS(base, call->args.items[1])),
                       call->result);
    if (exponent < 0 && span_is_users(t->b.span) && t->mode.rules == RULES_NUMBA_CPU)
        check_divisor(t, base.leaves[0]);
    IrNode *one = ir_cast(&t->b, base.type, ir_int64(&t->b, 1)), *result = NULL,
           *square = base.leaves[0];
    one->span = (Span){0}; /* it is no literal of the user's */
    for (int64_t rest = exponent < 0 ? -exponent : exponent; rest; rest >>= 1) {
        if (rest & 1) result = result ? ir_binary(&t->b, IR_MUL, result, square) : square;
        if (rest > 1) square = ir_binary(&t->b, IR_MUL, square, square);
    }
    return scalar(t, !result ? one : exponent < 0 ? ir_binary(&t->b, IR_DIV, one, result) : result);
}

static Operand float_power(Typer *t, const Call *call) {
    if (t->mode.fast_math && call->result == type_float32) return apply(t, "_pyk.pow", call->args);
    return call_prelude(t, "arithmetic.power", call->args);
}

static IrNode *emit_comparison(Typer *t, Operator op, IrNode *x, IrNode *y) {
    static const IrOp in_order[] = {IR_EQ, IR_NE, IR_LT, IR_LE, IR_LT, IR_LE};
    bool swapped = op == OP_GT || op == OP_GE;
    return ir_binary(&t->b, in_order[op - OP_EQ], swapped ? y : x, swapped ? x : y);
}

static Operand compare(Typer *t, const Call *call) {
    Operator op = (Operator)call->row->lowering.code;
    Operand x = call->args.items[0], y = call->args.items[1];
    IrNode *result = emit_comparison(t, op, x.leaves[0], y.leaves[0]);
    if (is_complex(x.type))
        result = ir_binary(&t->b, op == OP_EQ ? IR_AND : IR_OR, result,
                           emit_comparison(t, op, x.leaves[1], y.leaves[1]));
    return scalar(t, result);
}

/* Numba compares a signed integer with a uint64 in float64; we compare them exactly. */
static Operand compare_mixed_signs(Typer *t, const Call *call) {
    if (call->args.count != 2) return DECLINED;
    const Type *left = call->args.items[0].type->plain, *right = call->args.items[1].type->plain;
    if (!(left == type_uint64 && is_signed(right)) && !(right == type_uint64 && is_signed(left)))
        return DECLINED;
    Operator op = (Operator)call->row->lowering.code;
    IrNode *negative = ir_binary(&t->b, IR_LT, operand_as(t, call, is_signed(right), type_int64),
                                 ir_int64(&t->b, 0));
    IrNode *if_negative =
        emit_comparison(t, op, ir_int64(&t->b, is_signed(right)), ir_int64(&t->b, is_signed(left)));
    IrNode *x = operand_as(t, call, 0, type_uint64);
    return scalar(t, ir_select(&t->b, negative, if_negative,
                               emit_comparison(t, op, x, operand_as(t, call, 1, type_uint64))));
}

static bool is_compile_time(const Type *type) {
    return !type->leaves.count && !is_tuple(type);
}

static bool names_array_class(const Type *library) {
    return ends_with(library->name, ".ndarray") || ends_with(library->name, ".DeviceNDArray");
}

static Operand is_alternative(Typer *t, Operand alternative, const void *other) {
    return apply(t, "operator.is_", OPERANDS(alternative, *(const Operand *)other));
}

/* `==` and `is` where at least one side is None, a string, a type, an enum member or the like. */
static Operand identical(Typer *t, Operand a, Operand b, bool by_identity) {
    if (a.type == type_none && b.type != type_none) return identical(t, b, a, by_identity);
    if (a.type->kind == TYPE_OPTIONAL && b.type == type_none)
        return scalar(t, ir_unary(&t->b, IR_NOT, a.leaves[0]));
    if (is_choice(a.type)) return for_chosen(t, a, is_alternative, &b);
    if (is_choice(b.type)) return for_chosen(t, b, is_alternative, &a);
    if ((is_silent(a.type) || is_silent(b.type)) && b.type != type_none)
        return fail(t, "remove the test, or pass its answer in as an argument",
                    "logging, like a progress bar, is left out, so it has no value to compare");
    if ((is_message(a.type) && is_text(b.type)) || (is_message(b.type) && is_text(a.type)))
        return fail(t, "compare the values themselves",
                    "text with run-time values in it cannot be compared");
    Operand in_python = is_interpreted(t) ? compare_as_python(t, a, b, by_identity) : DECLINED;
    if (in_python.type) return in_python;
    if ((a.type->kind == TYPE_ENUM || (by_identity && is_number(a.type))) &&
        a.type->plain == b.type->plain)
        return apply(t, "operator.eq",
                     OPERANDS({a.type->kind == TYPE_ENUM ? a.type->element : a.type, a.leaves},
                              {b.type->kind == TYPE_ENUM ? b.type->element : b.type, b.leaves}));
    if (a.type->kind == TYPE_CLASS || b.type->kind == TYPE_CLASS)
        return literal_bool(t, named_type_of(t, a) == named_type_of(t, b));
    bool is_unknown_name = (a.type->kind == TYPE_LIBRARY && !names_array_class(a.type)) ||
                           (b.type->kind == TYPE_LIBRARY && !names_array_class(b.type));
    if (by_identity || (!is_unknown_name && (is_compile_time(a.type) || is_compile_time(b.type))))
        return a.type->plain == b.type->plain && a.type->leaves.count
                   ? DECLINED
                   : literal_bool(t, a.type == b.type);
    return DECLINED;
}

static IrNode *is_present(Typer *t, Operand *x) {
    if (x->type->kind != TYPE_OPTIONAL) return ir_bool(&t->b, true);
    *x = (Operand){x->type->element, x->leaves + 1};
    return x->leaves[-1];
}

/* Of values of which one may be None, and neither is for sure. */
static Operand identical_if_present(Typer *t, Operand a, Operand b) {
    IrNode *has_a = is_present(t, &a), *has_b = is_present(t, &b);
    Operand same = apply(t, "operator.is_", OPERANDS(a, b));
    if (is_error(same.type)) return same;
    return scalar(t, ir_select(&t->b, ir_binary(&t->b, IR_AND, has_a, has_b), same.leaves[0],
                               ir_binary(&t->b, IR_EQ, has_a, has_b)));
}

/* Two of them are equal only if they are one. */
static bool is_function_or_none(const Type *type) {
    if (type->kind == TYPE_OPTIONAL) type = type->element;
    return is_choice(type) || (type->kind == TYPE_OBJECT && object_function(type->object));
}

static Operand compare_identity(Typer *t, const Call *call) {
    if (call->args.count != 2) return DECLINED;
    Operator op = (Operator)call->row->lowering.code;
    Operand a = call->args.items[0], b = call->args.items[1];
    bool by_identity = op == OP_IS || op == OP_IS_NOT ||
                       (is_function_or_none(a.type) && is_function_or_none(b.type)),
         may_be_none = a.type->kind == TYPE_OPTIONAL || b.type->kind == TYPE_OPTIONAL;
    Operand same = by_identity && may_be_none && a.type != type_none && b.type != type_none
                       ? identical_if_present(t, a, b)
                       : identical(t, a, b, by_identity);
    bool needs_unwrapping = may_be_none || a.type->is_integer_enum || b.type->is_integer_enum;
    if (!same.type && needs_unwrapping)
        return apply(t, call->name, OPERANDS(unwrap(t, a), unwrap(t, b)));
    return same.type && (op == OP_NE || op == OP_IS_NOT) ? apply(t, "operator.not_", OPERANDS(same))
                                                         : same;
}

static Operand truth(Typer *t, const Call *call) {
    Operand x = call->args.items[0];
    if (x.type->kind == TYPE_OPTIONAL) {
        Operand inner = apply(t, "operator.truth", OPERANDS({x.type->element, x.leaves + 1}));
        return is_error(inner.type)
                   ? inner
                   : scalar(t, ir_binary(&t->b, IR_AND, x.leaves[0], inner.leaves[0]));
    }
    if (x.type->kind == TYPE_ENUM)
        return x.type->is_integer_enum ? apply(t, "operator.truth", OPERANDS(unwrap(t, x)))
                                       : literal_bool(t, true);
    if (is_tuple(x.type)) return literal_bool(t, x.type->members.count > 0);
    if (x.type->kind == TYPE_STRING) return literal_bool(t, x.type->name[0] != '\0');
    if (x.type->kind == TYPE_OBJECT) return literal_bool(t, object_is_true(x.type->object));
    if (x.type == type_none) return literal_bool(t, false);
    if (!is_number(x.type)) return DECLINED;
    IrNode *result = ir_bool(&t->b, false);
    VEC_EACH (part, leaves_of(x))
        result = ir_binary(&t->b, IR_OR, result, ir_cast(&t->b, type_boolean, *part));
    return scalar(t, result);
}

static Operand logical_not(Typer *t, const Call *call) {
    Operand value = truth(t, call);
    return value.type && !is_error(value.type)
               ? operand_of(t, value.type, IR_LIST(ir_unary(&t->b, IR_NOT, value.leaves[0])))
               : value;
}

// clang-format off
#define ORDERING(name, op, text) \
    {name, NULL, TYPER_WITH(compare_mixed_signs, op)}, \
    {name, ORDERED, TYPER_WITH(compare, op), .doc = (text)}
#define EQUALITY(name, op, doc) \
    {name, NULL, TYPER_WITH(compare_identity, op), .flags = BUILTIN_RAW}, ORDERING(name, op, doc), \
    {name, "c64 c64 -> bool; c128 c128 -> bool", TYPER_WITH(compare, op)}

#define IN_PLACE(name, plain, spelling) \
    {"operator.i" name, "number number -> ?", SAME_AS("operator." plain), .doc = "What `a " spelling "= b` assigns."}

const Builtin operator_rows[] = {
    {"operator.add", INTEGERS "; " FLOATS "; " HALVES, TYPER_WITH(binary, IR_ADD), .doc = "`a + b`. Integers are added in 64 bits and wrap."},
    {"operator.add", COMPLEXES, PRELUDE("complexes.add")},
    {"operator.sub", INTEGERS "; " FLOATS "; " HALVES, TYPER_WITH(binary, IR_SUB), .doc = "`a - b`"},
    {"operator.sub", COMPLEXES, PRELUDE("complexes.subtract")},
    {"operator.mul", INTEGERS "; " FLOATS "; " HALVES, TYPER_WITH(binary, IR_MUL), .doc = "`a * b`"},
    {"operator.mul", COMPLEXES, PRELUDE("complexes.multiply")},
    {"operator.truediv", "i64 i64 -> f64; i64 u64 -> f64; u64 i64 -> f64; u64 u64 -> f64; " FLOATS "; " HALVES,
     TYPER_WITH(binary, IR_DIV), .doc = "`a / b`. Integers give float64."},
    {"operator.truediv", COMPLEXES, PRELUDE("complexes.divide")},
    {"operator.floordiv", INTEGERS, TYPER_WITH(binary, IR_FLOORDIV), .doc = "`a // b`, rounded down. An integer divided by zero gives 0."},
    {"operator.floordiv", FLOATS, PRELUDE("arithmetic.floor_divide"), TYPER(checked_division)},
    {"operator.mod", INTEGERS, TYPER_WITH(binary, IR_MOD), .doc = "`a % b`, with the sign of `b`."},
    {"operator.mod", FLOATS, PRELUDE("arithmetic.modulo"), TYPER(checked_division)},
    {"operator.pow", INTEGERS "; f32 i32 -> f32; f32 i64 -> f32; f32 u64 -> f32; f64 i32 -> f64; f64 i64 -> f64; f64 u64 -> f64",
     TYPER(integer_power), .doc = "`a ** b`. An integer exponent keeps the type of a float base."},
    {"operator.pow", FLOATS, TYPER(float_power)},
    {"operator.pow", COMPLEXES, PRELUDE("complexes.power")},
    {"operator.lshift", SHIFTS, TYPER_WITH(shift, IR_SHL), .flags = BUILTIN_SAFE, .doc = "`a << b`, in 64 bits with the signedness of `a`."},
    {"operator.rshift", SHIFTS, TYPER_WITH(shift, IR_SHR), .flags = BUILTIN_SAFE, .doc = "`a >> b`"},
    {"operator.and_", "bool bool -> bool; " INTEGERS, TYPER_WITH(binary, IR_AND), .flags = BUILTIN_SAFE, .doc = "`a & b`"},
    {"operator.or_", "bool bool -> bool; " INTEGERS, TYPER_WITH(binary, IR_OR), .flags = BUILTIN_SAFE, .doc = "`a | b`"},
    {"operator.xor", "bool bool -> bool; " INTEGERS, TYPER_WITH(binary, IR_XOR), .flags = BUILTIN_SAFE, .doc = "`a ^ b`"},
    {"operator.invert", "bool -> bool; " WIDENED, OP(IR_NOT), .flags = BUILTIN_SAFE, .doc = "`~a`, at the width of `a` and then widened."},
    {"operator.neg", WIDENED "; f32 -> f32; f64 -> f64; f16 -> f16; bf16 -> bf16", OP(IR_NEG), TYPER(negative), .doc = "`-a`, at the width of `a` and then widened."},
    {"operator.neg", "c64 -> c64; c128 -> c128", TYPER(negative_complex)},
    {"operator.neg", "bool -> i64", PRELUDE("arithmetic.negate_bool")},
    {"operator.pos", WIDENED "; f32 -> f32; f64 -> f64; c64 -> c64; c128 -> c128; bool -> i64; f16 -> f16; bf16 -> bf16", TYPER(positive), .doc = "`+a`"},
    EQUALITY("operator.eq", OP_EQ, "`a == b`. Integers compare exactly, whatever their signs."),
    EQUALITY("operator.ne", OP_NE, "`a != b`"),
    ORDERING("operator.lt", OP_LT, "`a < b`"),
    ORDERING("operator.le", OP_LE, "`a <= b`"),
    ORDERING("operator.gt", OP_GT, "`a > b`"),
    ORDERING("operator.ge", OP_GE, "`a >= b`"),
    {"operator.is_", "any any -> ?", TYPER_WITH(compare_identity, OP_IS), .flags = BUILTIN_RAW, .doc = "`a is b`, for None, enum members and types."},
    {"operator.is_not", "any any -> ?", TYPER_WITH(compare_identity, OP_IS_NOT), .flags = BUILTIN_RAW, .doc = "`a is not b`"},
    {"operator.truth", "any -> ?", TYPER(truth), .flags = BUILTIN_RAW, .doc = "What `if a:` tests."},
    {"builtins.bool", "any -> ?", TYPER(truth), .flags = BUILTIN_RAW, .doc = "`bool(x)`: whether `x` is not zero."},
    {"operator.abs", "any -> ?", SAME_AS("builtins.abs"), .doc = "`abs(a)`"},
    {"operator.inv", "any -> ?", SAME_AS("operator.invert"), .doc = "`~a`"},
    {"operator.index", "integer -> ?", SAME_AS("builtins.int"), .doc = "An integer itself."},
    IN_PLACE("add", "add", "+"), IN_PLACE("sub", "sub", "-"), IN_PLACE("mul", "mul", "*"),
    IN_PLACE("truediv", "truediv", "/"), IN_PLACE("floordiv", "floordiv", "//"), IN_PLACE("mod", "mod", "%"),
    IN_PLACE("pow", "pow", "**"), IN_PLACE("lshift", "lshift", "<<"), IN_PLACE("rshift", "rshift", ">>"),
    IN_PLACE("and", "and_", "&"), IN_PLACE("or", "or_", "|"), IN_PLACE("xor", "xor", "^"),
    {"_pyk.divide", FLOATS, OP(IR_DIV)}, /* which a function's fastmath leaves alone */
    {"_pyk.pow", FLOATS, LIBM("pow"), .fast_name = "__nv_fast_powf"},
    {"_pyk.check_divisor", "real -> none", TYPER(check_in_prelude)},
    {"_pyk.multiply_out", "number u64 -> ?", PRELUDE("arithmetic.multiply_out")},
    {"operator.not_", "any -> ?", TYPER(logical_not), .flags = BUILTIN_RAW, .doc = "`not a`"},
    {0},
};
// clang-format on
