/* Python's builtin functions on numbers, and conversions. */
#include <string.h>

#include "typeinfer/builtins/table.h"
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
    const char *word = x.type->name + strspn(x.type->name, "+-");
    bool is_nan = strcasecmp(word, "nan") == 0;
    if (!is_nan && strcasecmp(word, "inf") != 0 && strcasecmp(word, "infinity") != 0)
        return DECLINED;
    double value = is_nan ? __builtin_nan("") : __builtin_inf();
    return operand_from_object(t, object_float(t->arena, x.type->name[0] == '-' ? -value : value),
                               NULL);
}

static Operand to_complex(Typer *t, const Call *call) {
    Operand real = call->args.items[0];
    if (is_complex(real.type)) return unmarked(real);
    bool single = true;
    VEC_EACH (arg, call->args) single &= arg->type->plain == type_float32;
    const Type *part = single ? type_float32 : type_float64;
    IrNode *x = ir_cast(&t->b, part, real.leaves[0]);
    IrNode *y = call->args.count > 1 ? ir_cast(&t->b, part, call->args.items[1].leaves[0])
                                     : ir_zero(&t->b, part);
    return operand_of(t, complex_of(part), IR_LIST(x, y));
}

/* float32(x), and the same for every other number type. */
static Operand cast(Typer *t, const Call *call) {
    const Type *type = call->args.items[0].type->element;
    if (!is_number(type) || call->args.count > 2) return DECLINED;
    Operand x = call->args.count == 2 ? call->args.items[1] : literal_int(t, 0);
    if (x.type->kind == TYPE_ENUM) x.type = x.type->element;
    if (is_complex(x.type) && is_bool(type)) return apply(t, "operator.truth", OPERANDS(x));
    return convert(t, x, type);
}

static Operand absolute(Typer *t, const Call *call) {
    Operand x = call->args.items[0];
    return is_unsigned(x.type) ? x : scalar(t, ir_unary(&t->b, IR_ABS, x.leaves[0]));
}

/* Two floats drop a NaN. Otherwise a later value wins only if it compares beyond the best so far.
 */
static Operand extreme(Typer *t, const Call *call) {
    IrOp op = (IrOp)call->row->lowering.code;
    bool of_tuple = call->args.count == 1 && is_tuple(call->args.items[0].type);
    Operands values = of_tuple ? members(t, call->args.items[0]) : call->args;
    if (values.count < (of_tuple ? 1 : 2)) return DECLINED;
    VEC_EACH (value, values)
        if (!is_real(value->type)) return DECLINED;
    bool two_floats =
        call->args.count == 2 && is_float(values.items[0].type) && is_float(values.items[1].type);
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

static Operand power(Typer *t, const Call *call) {
    return apply(t, "operator.pow", call->args);
}

static Operand round_to_integer(Typer *t, const Call *call) {
    Operand x = call->args.items[0];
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
        return fail(t, NULL, "`%s` and `%s` differ in size", name_of(t, x.type), name_of(t, type));
    return scalar(t, ir_bitcast(&t->b, type, x.leaves[0]));
}

static Operand type_of(Typer *t, const Call *call) {
    return constant_operand(type_wrapping(t->c, TYPE_CLASS, call->args.items[0].type->plain));
}

static Operand itself(Typer *t, const Call *call) {
    (void)t;
    return call->args.items[0];
}

static Operand item_size(Typer *t, const Call *call) {
    return literal_int(t, (int64_t)call->args.items[0].type->element->size);
}

static bool is_instance(Typer *t, const Type *type, Operand class) {
    Operands choices = is_tuple(class.type) ? members(t, class) : (Operands){0};
    VEC_EACH (choice, choices)
        if (is_instance(t, type, *choice)) return true;
    if (class.type->kind == TYPE_CLASS) return class.type->element == type->plain;
    if (class.type->kind == TYPE_OBJECT) return class.type->object == type->object;
    const struct {
        const char *name;
        bool holds;
    } kinds[] = {
        {"builtins.int", is_integer(type)},
        {"builtins.float", is_float(type)},
        {"builtins.complex", is_complex(type)},
        {"builtins.bool", is_bool(type)},
        {"builtins.tuple", is_tuple(type)},
        {"builtins.str", type->kind == TYPE_STRING},
        {"numpy.ndarray", is_array(type)},
        {"numpy.integer", is_integer(type)},
        {"numpy.floating", is_float(type)},
        {"numpy.signedinteger", is_signed(type)},
        {"numpy.unsignedinteger", is_unsigned(type)},
        {"numpy.complexfloating", is_complex(type)},
        {"numpy.number", is_number(type) && !is_bool(type)},
        {"numba.Integer", is_integer(type)},
        {"numba.Float", is_float(type)},
        {"numba.Complex", is_complex(type)},
        {"numba.Array", is_array(type)},
    };
    for (size_t i = 0; class.type->kind == TYPE_LIBRARY && i < COUNT_OF(kinds); i++)
        if (string_equal(class.type->name, kinds[i].name)) return kinds[i].holds;
    if (!is_tuple(class.type))
        fail(t, NULL, "`isinstance` cannot test for `%s`", name_of(t, class.type));
    return false;
}

static Operand test_instance(Typer *t, const Call *call) {
    return literal_bool(t, is_instance(t, call->args.items[0].type, call->args.items[1]));
}

static Operand has_attribute(Typer *t, const Call *call) {
    size_t before = t->diags->list.count;
    bool found =
        !is_error(get_attribute(t, call->args.items[0], call->args.items[1].type->name).type);
    t->diags->list.count = before;
    return literal_bool(t, found);
}

static Operand character_code(Typer *t, const Call *call) {
    const char *at = call->args.items[0].type->name, *end = at + strlen(at);
    uint32_t code = at < end ? utf8_next(&at, end) : 0;
    return code && at == end ? literal_int(t, code) : DECLINED;
}

static Operand nothing(Typer *t, const Call *call) {
    (void)t;
    (void)call;
    return constant_operand(type_none);
}

// clang-format off
#define SAME(type) type " -> " type "; "

const Builtin python_rows[] = {
    {"builtins.int", "real -> ?", TYPER(to_int), .doc = "`int(x)`: an integer keeps its type; a float is truncated to int64."},
    {"builtins.float", "real -> ?; string -> ?", TYPER(to_float), .doc = "`float(x)`: a float keeps its type; an integer gives float64."},
    {"builtins.complex", "number -> ?; real real -> ?", TYPER(to_complex), .doc = "`complex(re, im)`: complex64 from float32 parts, else complex128."},
    {"dtype.__call__", NULL, TYPER(cast), .doc = "`float32(x)` and the like convert; a float saturates when it becomes an integer."},
    {"dtype.type", "dtype -> ?", TYPER(itself), .flags = BUILTIN_VALUE, .doc = "`a.dtype.type(x)` converts to an array's element type."},
    {"dtype.itemsize", "dtype -> ?", TYPER(item_size), .flags = BUILTIN_VALUE, .doc = "The bytes of one value."},
    {"builtins.abs", SAME("i8") SAME("i16") SAME("i32") SAME("i64") SAME("u8") SAME("u16") SAME("u32") SAME("u64")
     SAME("f32") SAME("f64") SAME("f16") "bf16 -> bf16", TYPER(absolute), .doc = "`abs(x)` keeps the type; a complex number gives its magnitude."},
    {"builtins.abs", "c64 -> f32; c128 -> f64", PRELUDE("complexes.magnitude")},
    {"builtins.min", NULL, TYPER_WITH(extreme, IR_MIN), .doc = "`min(a, b, ...)`, or of one tuple or array. Of two floats, a NaN is dropped."},
    {"builtins.max", NULL, TYPER_WITH(extreme, IR_MAX), .doc = "`max(a, b, ...)`, or of one tuple or array. Of two floats, a NaN is dropped."},
    {"builtins.pow", "any any -> ?", TYPER(power), .doc = "`pow(a, b)` is `a ** b`."},
    {"builtins.round", "real -> i64", TYPER(round_to_integer), .doc = "`round(x)` gives int64, ties to even; `round(x, n)` keeps a float's type."},
    {"builtins.round", "f32 i64 -> f32; f64 i64 -> f64", PRELUDE("arithmetic.round_to_digits")},
    {"builtins.divmod", "i64 i64 -> ?; u64 u64 -> ?; f32 f32 -> ?; f64 f64 -> ?", PRELUDE("arithmetic.divide_with_remainder"), .doc = "`divmod(a, b)` is `(a // b, a % b)`."},
    {"builtins.type", "any -> ?", TYPER(type_of), .doc = "`type(x)`, which can be called or compared."},
    {"builtins.isinstance", "any any -> ?", TYPER(test_instance), .flags = BUILTIN_RAW, .doc = "`isinstance(x, int)` and the like, decided at compile time."},
    {"builtins.hasattr", "any string -> ?", TYPER(has_attribute), .doc = "`hasattr(x, \"name\")`, decided at compile time."},
    {"builtins.ord", "string -> ?", TYPER(character_code), .doc = "`ord(\"a\")`, of a constant."},
    {"builtins.breakpoint", "-> none", TYPER(nothing), .doc = "Does nothing."},
    {"number.real", "number -> ?", TYPER_WITH(complex_part, 0), .flags = BUILTIN_VALUE, .doc = "The real part."},
    {"number.imag", "number -> ?", TYPER_WITH(complex_part, 1), .flags = BUILTIN_VALUE, .doc = "The imaginary part."},
    {"number.dtype", "number -> ?", TYPER(type_of), .flags = BUILTIN_VALUE, .doc = "The number's type."},
    {"number.conjugate", "number -> ?", TYPER(conjugate), .doc = "`z.conjugate()`"},
    {"number.item", "number -> ?", TYPER(itself), .doc = "`x.item()` is `x`."},
    {"number.view", "real any -> ?", TYPER(reinterpret), .doc = "`x.view(dtype)`: the same bits as another type."},
    {0},
};
// clang-format on
