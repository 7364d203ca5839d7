/* Scalars under NumPy 2's rules. An operator is a ufunc as soon as one operand is a NumPy scalar;
 * Python's own functions take and give Python numbers, which are int64 and float64 marked weak. */
#include "typeinfer/builtins/expressions/nests.h"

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

static Operand as_python_number(Typer *t, Operand x) {
    if (!is_number(x.type) || is_bool(x.type) || x.type->plain == type_uint64)
        return python_number(t, x);
    const Type *type = is_integer(x.type) ? type_int64
                       : is_float(x.type) ? type_float64
                                          : type_complex128;
    return python_number(t, x.type->plain == type ? x : convert(t, x, type));
}

/* On int64 and float64, Numba's rows compute what Python does. */
static Operand call_plainly(Typer *t, const Call *call) {
    t->mode.rules = RULES_NUMBA;
    Operand result = call_builtin(t, call);
    t->mode.rules = RULES_NUMPY;
    return result;
}

static Operand call_python(Typer *t, const Call *call) {
    Call widened = *call;
    widened.args = (Operands){0};
    VEC_EACH (arg, call->args) VEC_PUSH(t->arena, widened.args, as_python_number(t, *arg));
    return as_python_number(t, call_plainly(t, &widened));
}

static Operand round_to_integer(Typer *t, const Call *call) {
    if (call->args.count == 1 && is_integer(call->args.items[0].type))
        return as_python_number(t, call->args.items[0]);
    Operand whole = call_plainly(t, call);
    return is_float(whole.type) ? python_number(t, convert(t, whole, type_int64)) : whole;
}

static Operand python_power(Typer *t, const Call *call) {
    Operand base = call->args.items[0], exponent = call->args.items[1];
    int64_t count;
    if (is_integral(base.type) && constant_integer(exponent, &count) && count < 0)
        base = convert(t, base, type_float64);
    return call_python(t, &(Call){.name = "operator.pow", .args = OPERANDS(base, exponent)});
}

static Operand call_operator(Typer *t, const char *ufunc, const Call *call) {
    if (!are_python_numbers(call->args)) return apply_operator_ufunc(t, ufunc, call);
    if (string_equal(ufunc, "numpy.power") && call->args.count == 2) return python_power(t, call);
    return python_number(t, call_plainly(t, call));
}

/* For a function whose row gives double precision whatever it takes, as Numba's does. */
static Operand in_own_precision(Typer *t, const Call *call) {
    Operand result = call_plainly(t, call);
    if (!is_number(result.type)) return result;
    const Type *given = call->args.items[0].type->plain;
    if (is_complex(given) && !is_complex(result.type)) given = given->element;
    return convert(t, result, is_integral(given) ? result.type->plain : given);
}

static bool is_among(const char *name, const char *const *names) {
    while (*names && !string_equal(*names, name)) names++;
    return *names;
}

Operand call_on_scalars(Typer *t, const Call *call) {
    static const char *const rounding[] = {"math.floor", "math.ceil", "math.trunc", NULL};
    static const char *const pythons[] = {"builtins.int",
                                          "builtins.float",
                                          "builtins.complex",
                                          "builtins.range",
                                          "numba.prange",
                                          "builtins.len",
                                          "operator.index",
                                          "number.item",
                                          "array.item",
                                          "array.shape",
                                          "array.size",
                                          "array.strides",
                                          "array.nbytes",
                                          "numpy.shape",
                                          "numpy.size",
                                          "range.start",
                                          "range.stop",
                                          "range.step",
                                          NULL};
    const char *name = call->name;
    const char *ufunc = ufunc_of_operator(name);
    if (ufunc && are_numbers(call->args) && !ends_with(name, "matmul") &&
        !(ends_with(name, ".pow") && call->args.count == 3))
        return call_operator(t, ufunc, call);
    if (is_among(name, rounding)) return round_to_integer(t, call);
    if (string_equal(name, "builtins.round") && are_numbers(call->args))
        return call->args.count == 1 || (call->args.items[0].type->marks & MARK_WEAK)
                   ? call_python(t, call)
                   : apply(t, "numpy.round", call->args);
    if (string_equal(name, "numpy.angle") || string_equal(name, "numpy.sinc"))
        return in_own_precision(t, call);
    bool is_math = starts_with(name, "math.") || starts_with(name, "cmath.");
    return (is_math && are_numbers(call->args)) || is_among(name, pythons) ? call_python(t, call)
                                                                           : DECLINED;
}
