/* NumPy's functions of scalars that are not ufuncs. */
#include "typeinfer/builtins/table.h"
#include "typeinfer/builtins/ufunc_loops.h"

enum { ANY_LOOP = UFUNC_BOOL | UFUNC_INTEGERS | UFUNC_FLOATS | UFUNC_COMPLEXES };

static Types common_loop(Typer *t, Operands args) {
    VEC_EACH (arg, args)
        if (!is_number(arg->type)) return (Types){0};
    return choose_loop(t->arena, ANY_LOOP, mode_under(t->mode, RULES_PYTHON), types_of(t, args));
}

static Operand where(Typer *t, const Call *call) {
    Operands choices = {call->args.items + 1, 2, 0};
    IrNode *condition = apply(t, "operator.truth", OPERANDS(call->args.items[0])).leaves[0];
    Types loop = common_loop(t, choices);
    VEC_EACH (choice, choices) /* unlike a ufunc, it wraps a Python int that does not fit */
        if (loop.count && is_integer(choice->type))
            *choice = convert(t, (Operand){choice->type->plain, choice->leaves}, loop.items[0]);
    if (!convert_to_loop(t, choices, loop)) return error_operand();
    return select_operand(t, condition, choices.items[0], choices.items[1]);
}

/* A Python int beyond the type's range is as good as the type's limit. */
static Operand bound_as(Typer *t, Operand bound, const Type *type) {
    IrBuilder *b = &t->b;
    IrNode *value = bound.leaves[0];
    if (!is_integer(type) || !is_integer(bound.type)) return convert(t, bound, type);
    if (integer_min(type) > integer_min(value->type))
        value = ir_binary(b, IR_MAX, value, ir_integer(b, value->type, integer_min(type)));
    if (integer_max(type) < integer_max(value->type))
        value = ir_binary(b, IR_MIN, value, ir_integer(b, value->type, integer_max(type)));
    return scalar(t, ir_cast(b, type, value));
}

static Operand clip(Typer *t, const Call *call) {
    static const char *const limiters[] = {NULL, "numpy.maximum", "numpy.minimum"};
    Operands given = {0};
    VEC_EACH (arg, call->args)
        if (arg == call->args.items || arg->type != type_none) VEC_PUSH(t->arena, given, *arg);
    Types loop = common_loop(t, given);
    if (!loop.count) return DECLINED;
    Operand x = convert(t, given.items[0], loop.items[0]);
    for (size_t i = 1; i < COUNT_OF(limiters); i++)
        if (call->args.items[i].type != type_none)
            x = apply(t, limiters[i], OPERANDS(x, bound_as(t, call->args.items[i], x.type)));
    return x;
}

// clang-format off
const Builtin numpy_scalar_rows[] = {
    {"numpy.where", "number number number -> ?", TYPER(where), .doc = "`where(condition, x, y)`, in the common type of x and y."},
    {"numpy.clip", NULL, TYPER(clip), .parameters = "a a_min? a_max?", .doc = "`clip(x, low, high)`; either bound may be None."},
    {"numpy.clip", NULL, TYPER(clip), .parameters = "a min? max?"},
    {"numpy.clip", "array ... -> ?", PRELUDE("numpy_scalars.clip_into")},
    {"numpy.round", "array ... -> ?", PRELUDE("numpy_scalars.round_into")},
    {"numpy.around", "array ... -> ?", PRELUDE("numpy_scalars.round_into")},
    {"numpy.round", "number ... -> ?", PRELUDE("numpy_scalars.around"), .doc = "`round(x, decimals=0)` keeps the type; ties go to even."},
    {"numpy.around", "number ... -> ?", PRELUDE("numpy_scalars.around"), .doc = "The same as `round`."},
    {"numpy.isclose", "number number ... -> bool", PRELUDE("numpy_scalars.isclose"), .doc = "`isclose(a, b, rtol=1e-5, atol=1e-8, equal_nan=False)`"},
    {"numpy.nan_to_num", "number ... -> ?", PRELUDE("numpy_scalars.nan_to_num"), .doc = "Replaces NaN by `nan=0.0`, and infinities by `posinf`, `neginf` or the type's limits."},
    {"numpy.sinc", "number -> ?", PRELUDE("numpy_scalars.sinc"), .doc = "`sin(pi * x) / (pi * x)`, and 1 at zero, in double precision."},
    {"numpy.angle", "number ... -> f64", PRELUDE("numpy_scalars.angle"), .doc = "`angle(z, deg=False)`: the phase of a complex number."},
    {"numpy.isreal", "number -> bool", PRELUDE("numpy_scalars.isreal"), .doc = "Whether the imaginary part is zero."},
    {"numpy.iscomplex", "number -> bool", PRELUDE("numpy_scalars.iscomplex"), .doc = "Whether the imaginary part is not zero."},
    {"numpy.bitwise_count", "integer -> u8", PRELUDE("integers.count_ones"), .doc = "The 1 bits of `abs(x)`."},
    {"numpy.isposinf", "real -> bool", PRELUDE("numpy_scalars.isposinf"), .doc = "Whether x is positive infinity."},
    {"numpy.isneginf", "real -> bool", PRELUDE("numpy_scalars.isneginf"), .doc = "Whether x is negative infinity."},
    {0},
};
// clang-format on
