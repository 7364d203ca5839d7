/* Scalars as CPython and NumPy 2 have them. An operator is a ufunc as soon as one operand is a
 * NumPy scalar. Python's own functions take and give Python numbers, which are marked weak. */
#include <string.h>

#include "typeinfer/builtins/expressions/nests.h"
#include "typeinfer/dialects/dialects.h"
#include "typeinfer/dialects/results.h"
#include "typeinfer/dialects/unions.h"

bool is_interpreted(const Typer *t) {
    return t->mode.dialect == RULES_PYTHON &&
           (span_is_users(t->b.span) || follows_its_caller(t->b.span));
}

static bool are_numbers(Operands args) {
    VEC_EACH (arg, args)
        if (!is_number(arg->type)) return false;
    return args.count;
}

static bool are_python_numbers(Operands args) {
    VEC_EACH (arg, args)
        if (!(arg->type->marks & MARK_WEAK)) return false;
    return true;
}

static bool are_integral(Operands args) {
    VEC_EACH (arg, args)
        if (!is_integral(arg->type)) return false;
    return true;
}

Operand as_python_number(Typer *t, Operand x) {
    if (is_tuple(x.type) && !x.type->is_instance) {
        Operands parts = members(t, x);
        VEC_EACH (part, parts) *part = as_python_number(t, *part);
        return composite(t, *x.type, parts);
    }
    if (!is_number(x.type) || (x.type->marks & MARK_WEAK)) return x;
    const Type *type = is_bool(x.type) || x.type->plain == type_uint64 ? x.type->plain
                       : is_integer(x.type)                            ? type_int64
                       : is_float(x.type)                              ? type_float64
                                                                       : type_complex128;
    return python_number(t, convert(t, x, type));
}

const Type *python_float_type(Typer *t) {
    return type_with_marks(t->c, type_float64, MARK_WEAK);
}

Operand call_plainly(Typer *t, const Call *call) {
    Mode callers = switch_rules(t, RULES_CUDA);
    Operand result = call_builtin(t, call);
    t->mode = callers;
    return result;
}

static Call with_python_numbers(Typer *t, const Call *call) {
    Call widened = *call;
    widened.args = (Operands){0};
    VEC_EACH (arg, call->args) VEC_PUSH(t->arena, widened.args, as_python_number(t, *arg));
    return widened;
}

static Operand call_python(Typer *t, const Call *call) {
    Call widened = with_python_numbers(t, call);
    return as_python_number(t, call_plainly(t, &widened));
}

/* Ranges can tell that an integer is not zero, so this looks through its conversion. */
void require_nonzero(Typer *t, IrNode *divisor) {
    if (divisor->op == IR_CAST && is_float(divisor->type) &&
        is_integral(divisor->args.items[0]->type))
        divisor = divisor->args.items[0];
    ir_check(&t->b, ir_binary(&t->b, IR_EQ, divisor, ir_zero(&t->b, divisor->type)),
             "ZeroDivisionError", "division by zero", (IrNodes){0});
}

/* As `math.floor` and `round` do, `rounding` being the builtin that gives the whole float. */
static Operand round_to_integer(Typer *t, const char *rounding, Operand x) {
    x = as_python_number(t, x);
    if (is_float(x.type))
        x = python_number(t, call_plainly(t, &(Call){.name = rounding, .args = OPERANDS(x)}));
    return python_number(t, is_integer(x.type) ? x : convert(t, x, type_int64));
}

static Operand call_round(Typer *t, const Call *call) {
    Operand x = call->args.items[0];
    if (call->args.count == 1) return round_to_integer(t, "_pyk.rint", x);
    if (!(x.type->marks & MARK_WEAK)) return apply(t, "numpy.round", call->args);
    if (call->args.count != 2 || !is_integral(call->args.items[1].type)) return DECLINED;
    Operand digits = convert(t, call->args.items[1], type_int64);
    return python_number(t, is_float(x.type)
                                ? call_prelude(t, "python_numbers.round_float", OPERANDS(x, digits))
                                : call_prelude(t, "python_numbers.round_integer",
                                               OPERANDS(convert(t, x, type_int64), digits)));
}

static bool divides(const char *ufunc) {
    return ends_with(ufunc, "divide") || ends_with(ufunc, "remainder") ||
           ends_with(ufunc, "divmod");
}

bool compares(const char *ufunc) {
    return strstr(ufunc, "equal") || strstr(ufunc, "less") || strstr(ufunc, "greater");
}

/* Even of NumPy's values. */
static bool gives_python_bool(const Call *call) {
    if (has_word(" operator.eq operator.ne ", call->name))
        return !is_number_or_union(without_none(call->args.items[0].type)) &&
               !is_number_or_union(without_none(call->args.items[1].type)) &&
               !has_array(call->args);
    return has_word(" builtins.all builtins.any builtins.bool builtins.isinstance numpy.allclose "
                    "numpy.array_equal numpy.array_equiv numpy.iscomplexobj numpy.isrealobj "
                    "numpy.isscalar operator.contains operator.in_ operator.is_ operator.is_not "
                    "operator.not_ operator.not_in operator.truth ",
                    call->name);
}

Operand with_python_marks(Typer *t, const Call *call, Operand result) {
    if (result.type->kind == TYPE_CLASS && starts_with(call->name, "numpy."))
        return constant_operand(result.type->plain); /* a dtype, even of a class */
    if (is_bool(in_common_type(result).type) && is_interpreted(t) && gives_python_bool(call))
        result = python_number(t, in_common_type(result));
    if (is_interpreted(t) && has_word(" list.count list.index slice.indices ", call->name))
        result = python_number(t, result);
    return ufunc_of_operator(call->name) ? with_origin(t, result, call->args) : result;
}

/* A float64; the code raises if that is another number. */
static IrNode *exactly_as_float(Typer *t, IrNode *integer) {
    static const IrException inexact = {
        "OverflowError", "this integer meets a float that cannot hold it; convert one of the two",
        false};
    IrBuilder *b = &t->b;
    IrNode *value = python_int_as_float(t, integer);
    if (map_get(&t->powers, integer)) return value;
    IrNode *limit = ir_integer(b, integer->type, (Wide)1 << 53);
    IrNode *is_large = ir_binary(b, IR_LT, limit, integer);
    if (is_signed(integer->type))
        is_large =
            ir_binary(b, IR_OR, is_large, ir_binary(b, IR_LT, integer, ir_unary(b, IR_NEG, limit)));
    IrNode *changes = ir_binary(b, IR_NE, ir_cast(b, integer->type, value), integer);
    return ir_checked(b, value, ir_binary(b, IR_AND, is_large, changes), &inexact, 0);
}

static Operand call_python_operator(Typer *t, const char *ufunc, const Call *call) {
    if (string_equal(ufunc, "numpy.power")) return python_power(t, call);
    if (!is_interpreted(t)) return python_number(t, call_plainly(t, call));
    Operand exact =
        are_integral(call->args) ? call_on_python_integers(t, ufunc, call->args) : DECLINED;
    if (exact.type) return exact;
    Call converted = with_python_numbers(t, call);
    VEC_EACH (arg, converted.args)
        if (divides(ufunc) && is_real(arg->type)) *arg = convert(t, *arg, type_float64);
    VEC_EACH (arg, converted.args) /* Python compares an int with a float exactly */
        if (compares(ufunc) && is_integer(arg->type) && !are_integral(call->args))
            *arg = python_number(t, scalar(t, exactly_as_float(t, arg->leaves[0])));
    Operand last = VEC_LAST(converted.args);
    if (divides(ufunc) && is_real(last.type)) require_nonzero(t, last.leaves[0]);
    return python_number(t, call_plainly(t, &converted));
}

static Operand call_operator(Typer *t, const char *ufunc, const Call *call) {
    return are_python_numbers(call->args) ? call_python_operator(t, ufunc, call)
                                          : apply_operator_ufunc(t, ufunc, call);
}

static Operand call_math(Typer *t, const Call *call) {
    Call widened = with_python_numbers(t, call);
    if (string_equal(call->name, "math.pow"))
        VEC_EACH (arg, widened.args)
            if (is_real(arg->type)) *arg = convert(t, *arg, type_float64);
    Operand result = as_python_number(t, call_plainly(t, &widened));
    if (is_interpreted(t) && is_float(result.type)) check_math(t, call->name, widened.args, result);
    return result;
}

/* For a function whose row gives double precision whatever it takes, as Numba's does. */
static Operand in_own_precision(Typer *t, const Call *call) {
    Operand result = call_plainly(t, call);
    if (!is_number(result.type)) return result;
    const Type *given = call->args.items[0].type->plain;
    if (is_complex(given) && !is_complex(result.type)) given = given->element;
    if (is_integer(given) && given->size < 4 && string_equal(call->name, "numpy.angle"))
        given = promote_types(given, type_float16);
    return convert(t, result, is_integral(given) ? result.type->plain : given);
}

static bool is_among(const char *name, const char *const *names) {
    while (*names && !string_equal(*names, name)) names++;
    return *names;
}

static Operand call_on_numbers(Typer *t, const Call *call) {
    static const char *const rounding[] = {"math.floor", "math.ceil", "math.trunc", NULL};
    const char *name = call->name, *ufunc = ufunc_of_operator(name);
    Operand first = call->args.items[0];
    if (ends_with(name, ".pow") && call->args.count == 3) return call_python(t, call);
    if (ufunc && !ends_with(name, "matmul")) return call_operator(t, ufunc, call);
    if (is_among(name, rounding) && call->args.count == 1 && is_real(first.type))
        return round_to_integer(t, name, first);
    if (string_equal(name, "builtins.round") && is_real(first.type)) return call_round(t, call);
    return starts_with(name, "math.") || starts_with(name, "cmath.") ? call_math(t, call)
                                                                     : DECLINED;
}

Operand call_as_python(Typer *t, const Call *call) {
    // clang-format off
    static const char *const pythons[] = {
        "builtins.int", "builtins.float", "builtins.complex", "builtins.range", "numba.prange",
        "builtins.len", "operator.index", "number.item", "number.bit_length", "array.item",
        "array.shape", "array.size", "array.strides", "array.nbytes", "numpy.shape", "numpy.size",
        "range.start", "range.stop", "range.step", "tuple.index", "tuple.count", NULL};
    // clang-format on
    const char *name = call->name;
    Operand result = are_numbers(call->args) ? call_on_numbers(t, call) : DECLINED;
    if (result.type) return result;
    if (string_equal(name, "builtins.min") || string_equal(name, "builtins.max"))
        return python_extreme(t, call);
    VEC_EACH (arg, call->args)
        if (has_word(" builtins.range numba.prange ", name) && is_float(arg->type) &&
            is_interpreted(t))
            return fail(t, "convert it with `int(...)`", "a range cannot take a float");
    if (string_equal(name, "numpy.angle") || string_equal(name, "numpy.sinc"))
        return in_own_precision(t, call);
    return is_among(name, pythons) ? call_python(t, call) : DECLINED;
}
