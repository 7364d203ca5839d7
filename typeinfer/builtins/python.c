/* Python's builtin functions on numbers, and conversions. */
#include <stdlib.h>
#include <string.h>

#include "typeinfer/builtins/table.h"
#include "typeinfer/classes/classes.h"
#include "typeinfer/dialects/python_classes.h"
#include "typeinfer/host/host.h"
#include "typeinfer/overload.h"

static Operand unmarked(Operand x) {
    return (Operand){x.type->plain, x.leaves};
}

static Operand to_int(Typer *t, const Call *call) {
    Operand x = call->args.items[0];
    return is_integer(x.type) ? unmarked(x) : convert(t, x, type_int64);
}

static Operand to_float(Typer *t, const Call *call) {
    Operand x = call->args.items[0];
    if (x.type->kind != TYPE_STRING)
        return is_float(x.type) ? unmarked(x) : convert(t, x, type_float64);
    const char *text = x.type->name;
    char *end;
    double value = strtod(text, &end);
    if (end == text || end[strspn(end, " \t\n")] || strpbrk(text, "xX("))
        return fail(t, "write a number, `inf` or `nan`", "this text is not a number");
    return operand_from_object(t, object_float(t->arena, value), NULL);
}

static Operand to_complex(Typer *t, const Call *call) {
    Operand real = call->args.items[0];
    if (is_complex(real.type)) return convert(t, real, type_complex128);
    bool single = true;
    VEC_EACH (arg, call->args) single &= arg->type->plain == type_float32;
    const Type *part = single ? type_float32 : type_float64;
    IrNode *x = ir_cast(&t->b, part, real.leaves[0]);
    IrNode *y = call->args.count > 1 ? ir_cast(&t->b, part, call->args.items[1].leaves[0])
                                     : ir_zero(&t->b, part);
    return operand_of(t, complex_of(part), IR_LIST(x, y));
}

/* Tells the double-promotion warning that this float64 is wanted. */
static Operand deliberately(Typer *t, Operand x) {
    IrNodes leaves = {0};
    VEC_EACH (leaf, leaves_of(x)) {
        IrNode *value = *leaf;
        if (ir_is_constant(value)) value = arena_copy(t->arena, value, sizeof *value);
        value->deliberate = true;
        VEC_PUSH(t->arena, leaves, value);
    }
    return (Operand){x.type, leaves.items};
}

static Operand cast_to(Typer *t, Operand x, const Type *type) {
    if (x.type->kind == TYPE_ENUM) x.type = x.type->element;
    if (x.type->kind == TYPE_STRING && is_float(type)) x = apply(t, "builtins.float", OPERANDS(x));
    if (is_complex(x.type) && is_bool(type)) return apply(t, "operator.truth", OPERANDS(x));
    x = convert(t, x, type);
    return type == type_float64 || type == type_complex128 ? deliberately(t, x) : x;
}

/* float32(x), and the same for every other number type. */
static Operand cast(Typer *t, const Call *call) {
    const Type *type = call->args.items[0].type->element;
    if (!is_number(type)) return DECLINED;
    if (call->args.count == 3 && is_complex(type))
        return cast_to(t, apply(t, "builtins.complex", (Operands){call->args.items + 1, 2, 0}),
                       type);
    if (call->args.count > 2)
        return fail(t, "convert each value by itself", "`%s` takes one value, not %zu",
                    name_of(t, type), call->args.count - 1);
    return cast_to(t, call->args.count == 2 ? call->args.items[1] : literal_int(t, 0), type);
}

static Operand as_type(Typer *t, const Call *call) {
    const Type *type = named_type_of(t, call->args.items[1]);
    return type && is_number(type) ? cast_to(t, call->args.items[0], type) : DECLINED;
}

static Operand absolute(Typer *t, const Call *call) {
    Operand x = call->args.items[0];
    return is_unsigned(x.type) ? x : scalar(t, ir_unary(&t->b, IR_ABS, x.leaves[0]));
}

/* In numba-cuda two floats, neither of them a half, drop a NaN. Otherwise a later value wins only
 * if it compares beyond the best so far. */
static Operand extreme(Typer *t, const Call *call) {
    IrOp op = (IrOp)call->row->lowering.code;
    bool of_tuple = call->args.count == 1 && is_tuple(call->args.items[0].type);
    Operands values = of_tuple ? members(t, call->args.items[0]) : call->args;
    if (values.count < (of_tuple ? 1 : 2)) return DECLINED;
    VEC_EACH (value, values)
        if (!is_real(value->type)) return DECLINED;
    bool two_floats = call->args.count == 2 && t->mode.rules == RULES_CUDA;
    VEC_EACH (value, values) two_floats &= is_float(value->type) && !is_half(value->type);
    Operand best = values.items[0];
    for (size_t i = 1; i < values.count; i++) {
        const Type *type = promote_types(best.type, values.items[i].type);
        IrNode *x = convert(t, best, type).leaves[0],
               *y = convert(t, values.items[i], type).leaves[0];
        if (is_bool(type))
            best = scalar(t, ir_binary(&t->b, op == IR_MIN ? IR_AND : IR_OR, x, y));
        else if (two_floats || is_integer(type))
            best = scalar(t, ir_binary(&t->b, op, x, y));
        else
            best = scalar(t, ir_select(&t->b,
                                       op == IR_MIN ? ir_binary(&t->b, IR_LT, y, x)
                                                    : ir_binary(&t->b, IR_LT, x, y),
                                       y, x));
    }
    return unmarked(best);
}

static Operand round_number(Typer *t, const Call *call) {
    Operand x = call->args.items[0], digits = call->args.items[1];
    if (!is_real(x.type) || (digits.type != type_none && !is_real(digits.type))) return DECLINED;
    if (digits.type != type_none) return apply(t, "_pyk.round_to_digits", call->args);
    if (x.type->plain == type_uint64)
        x = scalar(t, ir_binary(&t->b, IR_MIN, x.leaves[0], ir_integer(&t->b, x.type, INT64_MAX)));
    return convert(t, is_float(x.type) ? apply(t, "_pyk.rint", OPERANDS(x)) : x, type_int64);
}

static Operand complex_part(Typer *t, const Call *call) {
    Operand x = call->args.items[0];
    int index = call->row->lowering.code;
    if (is_complex(x.type)) return scalar(t, x.leaves[index]);
    return index ? zero_operand(t, x.type->plain) : unmarked(x);
}

static Operand conjugate(Typer *t, const Call *call) {
    Operand x = unmarked(call->args.items[0]);
    return is_complex(x.type)
               ? operand_of(t, x.type, IR_LIST(x.leaves[0], ir_unary(&t->b, IR_NEG, x.leaves[1])))
               : x;
}

static Operand reinterpret(Typer *t, const Call *call) {
    Operand x = call->args.items[0];
    const Type *type = named_type_of(t, call->args.items[1]);
    if (!type || !is_real(type)) return DECLINED;
    if (type_bits(type) != type_bits(x.type))
        return fail(t, "view it as a type of its own size, or convert it first",
                    "`%s` and `%s` differ in size", name_of(t, x.type), name_of(t, type));
    return scalar(t, ir_bitcast(&t->b, type, x.leaves[0]));
}

static Operand type_of(Typer *t, const Call *call) {
    return constant_operand(type_wrapping(t->c, TYPE_CLASS, call->args.items[0].type->plain));
}

static Operand itself(Typer *t, const Call *call) {
    (void)t;
    return call->args.items[0];
}

static Operand class_of_dtype(Typer *t, const Call *call) {
    return scalar_class(t, call->args.items[0].type->element, MARK_NUMPY);
}

static Operand item_size(Typer *t, const Call *call) {
    return literal_int(t, (int64_t)call->args.items[0].type->element->size);
}

static Operand nothing(Typer *t, const Call *call) {
    (void)t;
    (void)call;
    return constant_operand(type_none);
}

static Operand ignore_errors(Typer *t, const Call *call) {
    VEC_EACH (arg, call->args)
        if (arg->type->kind != TYPE_STRING || !has_word(" ignore warn ", arg->type->name))
            return fail(t, "test the result with `np.isfinite`, and raise",
                        "floating-point errors can only be ignored");
    return bundle(t, "errstate", (Operands){0});
}

/* Its second argument says whether the block may be left early. */
static Operand enter_context(Typer *t, const Call *call) {
    Operand manager = call->args.items[0];
    if (is_bundle(manager.type, "errstate")) return constant_operand(type_none);
    if (is_bundle(manager.type, "stream") || is_silent(manager.type)) return manager;
    if (!is_plain_instance(manager.type))
        return fail(t, "remove it and keep its body",
                    "`with` can only take `np.errstate` in device code");
    if (call->args.items[1].leaves[0]->as.integer)
        return fail(t, "keep the result in a variable, and leave after the block",
                    "a `with` of your own class cannot be left early");
    note_cleanup(t);
    return call_operand(t, get_attribute(t, manager, "__enter__"), &(Call){0});
}

static Operand exit_context(Typer *t, const Call *call) {
    Operand manager = call->args.items[0], none = constant_operand(type_none);
    if (!is_plain_instance(manager.type)) return none;
    Operand swallows = call_operand(t, get_attribute(t, manager, "__exit__"),
                                    &(Call){.args = OPERANDS(none, none, none)});
    int64_t value;
    if (is_error(swallows.type) || swallows.type == type_none ||
        (constant_integer(swallows, &value) && !value))
        return none;
    return fail(t, "let `__exit__` return None, and the caller gets the exception as a status",
                "compiled code cannot catch the exceptions that this `with` may meet");
}

// clang-format off
#define SAME(type) type " -> " type "; "

const Builtin python_rows[] = {
    {"builtins.int", "real -> ?", TYPER(to_int), .doc = "`int(x)`: an integer keeps its type; a float is truncated to int64."},
    {"builtins.float", "real -> ?; string -> ?", TYPER(to_float), .doc = "`float(x)`: a float keeps its type; an integer gives float64."},
    {"builtins.complex", "number -> ?; real real -> ?", TYPER(to_complex), .doc = "`complex(re, im)`: complex64 from float32 parts, else complex128."},
    {"dtype.__call__", NULL, TYPER(cast), .doc = "`float32(x)` and the like convert; a float saturates when it becomes an integer."},
    {"dtype.type", "dtype -> ?", TYPER(class_of_dtype), .flags = BUILTIN_VALUE, .doc = "`a.dtype.type(x)` converts to an array's element type."},
    {"dtype.itemsize", "dtype -> ?", TYPER(item_size), .flags = BUILTIN_VALUE, .doc = "The bytes of one value."},
    {"builtins.abs", SAME("i8") SAME("i16") SAME("i32") SAME("i64") SAME("u8") SAME("u16") SAME("u32") SAME("u64")
     SAME("f32") SAME("f64") "f16 -> f16", TYPER(absolute), .doc = "`abs(x)` keeps the type; a complex number gives its magnitude."},
    {"builtins.abs", "c64 -> f32; c128 -> f64", PRELUDE("complexes.magnitude")},
    {"builtins.min", NULL, TYPER_WITH(extreme, IR_MIN), .doc = "`min(a, b, ...)`, or of one tuple or array. Of two floats, a kernel drops a NaN."},
    {"builtins.max", NULL, TYPER_WITH(extreme, IR_MAX), .doc = "`max(a, b, ...)`, or of one tuple or array. Of two floats, a kernel drops a NaN."},
    {"builtins.pow", "number number -> ?", SAME_AS("operator.pow"), .doc = "`pow(a, b)` is `a ** b`; `pow(a, b, m)` is that modulo m, without overflow."},
    {"builtins.pow", "integer integer i64 -> i64; integer integer u64 -> u64", PRELUDE("integers.power_modulo"), .flags = BUILTIN_SAFE},
    {"builtins.round", NULL, TYPER(round_number), .parameters = "number ndigits?", .doc = "`round(x)` gives int64, ties to even; `round(x, n)` keeps a float's type."},
    {"_pyk.round_to_digits", "f32 i64 -> f32; f64 i64 -> f64", PRELUDE("arithmetic.round_to_digits")},
    {"builtins.divmod", "i64 i64 -> ?; u64 u64 -> ?; f32 f32 -> ?; f64 f64 -> ?", PRELUDE("arithmetic.divide_with_remainder"), .doc = "`divmod(a, b)` is `(a // b, a % b)`."},
    {"functools.partial", NULL, TYPER(make_partial), .flags = BUILTIN_KEYWORDS | BUILTIN_RAW, .doc = "`partial(f, x, name=y)`"},
    {"numpy.errstate", NULL, TYPER(ignore_errors), .flags = BUILTIN_KEYWORDS, .doc = "`with np.errstate(...)` and `np.seterr(...)` do nothing, since no warning is given. They cannot ask to raise."},
    {"numpy.seterr", NULL, TYPER(ignore_errors), .flags = BUILTIN_KEYWORDS},
    {"_pyk.enter", "any any -> ?", TYPER(enter_context)},
    {"_pyk.exit", "any -> ?", TYPER(exit_context)},
    {"builtins.breakpoint", "-> none", TYPER(nothing), .doc = "Does nothing."},
    {"number.real", "number -> ?", TYPER_WITH(complex_part, 0), .flags = BUILTIN_VALUE, .doc = "The real part."},
    {"number.imag", "number -> ?", TYPER_WITH(complex_part, 1), .flags = BUILTIN_VALUE, .doc = "The imaginary part."},
    {"number.dtype", "number -> ?", TYPER(type_of), .flags = BUILTIN_VALUE, .doc = "The number's type."},
    {"number.conjugate", "number -> ?", TYPER(conjugate), .doc = "`z.conjugate()`"},
    {"number.conj", "number -> ?", TYPER(conjugate), .doc = "The same as `conjugate`."},
    {"number.astype", "number any -> ?", TYPER(as_type), .doc = "`x.astype(T)` is `T(x)`."},
    {"number.bit_length", "integer -> i64", PRELUDE("integers.bit_length"), .doc = "The bits that `abs(n)` needs."},
    {"number.is_integer", "real -> bool", PRELUDE("arithmetic.is_whole"), .doc = "Whether a number has no fractional part."},
    {"number.copy", "number -> ?", TYPER(itself), .doc = "`x.copy()` is `x`."},
    {"number.item", "number -> ?", TYPER(itself), .doc = "`x.item()` is `x`."},
    {"number.view", "real any -> ?", TYPER(reinterpret), .doc = "`x.view(dtype)`: the same bits as another type."},
    {0},
};
// clang-format on
