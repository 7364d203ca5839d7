/* Reductions, searches and other NumPy functions that need no new array. One thread runs each. */
#include <math.h>

#include "typeinfer/builtins/formats.h"
#include "typeinfer/builtins/memory.h"
#include "typeinfer/builtins/sequences.h"
#include "typeinfer/builtins/strings.h"
#include "typeinfer/builtins/table.h"

/* The arguments are the array, an axis that means all of it, and for some the dtype to add in. */
static Operand reduce(Typer *t, const Call *call) {
    Operand array = call->args.items[0];
    if (!is_number(value_type_of(array.type->element))) return DECLINED;
    if (call->args.count < 3 || call->args.items[2].type == type_none)
        return call_prelude(t, call->row->prelude, OPERANDS(array));
    const Type *type = named_type_of(t, call->args.items[2]);
    if (!type || !is_number(type)) return DECLINED;
    return call_prelude(t, call->row->prelude, OPERANDS(array, zero_operand(t, type)));
}

/* `min` and `max` of one iterable; of a tuple they are Python's own rows' work. */
static Operand extreme_item(Typer *t, const Call *call) {
    const Type *type = call->args.count == 1 ? call->args.items[0].type : type_none;
    if (!is_iterable(type) || is_tuple(type)) return DECLINED;
    return call_prelude(t, call->row->prelude, call->args);
}

/* An array of numbers is an array expression's work. */
static Operand as_array(Typer *t, const Call *call) {
    Operand array = call->args.items[0], dtype = call->args.items[1];
    return dtype.type == type_none || named_type_of(t, dtype) == array.type->element ? array
                                                                                     : DECLINED;
}

static Operand attribute(Typer *t, const Call *call) {
    return get_attribute(t, call->args.items[0], call->name + sizeof "numpy");
}

static Operand is_scalar(Typer *t, const Call *call) {
    const Type *type = call->args.items[0].type;
    return scalar(t, ir_bool(&t->b, is_number(type) || is_text(type) || is_message(type)));
}

static Operand holds_complex(Typer *t, const Call *call) {
    const Type *type = call->args.items[0].type;
    bool found = is_complex(is_array(type) ? type->element : type);
    return scalar(t, ir_bool(&t->b, found == call->row->lowering.code));
}

static Operand make_dtype(Typer *t, const Call *call) {
    const Type *type = named_type_of(t, call->args.items[0]);
    return type ? constant_operand(type_wrapping(t->c, TYPE_CLASS, type)) : DECLINED;
}

static Operand name_of_dtype(Typer *t, const Call *call) {
    const Type *element = call->args.items[0].type->element;
    return is_number(element) ? string_operand(t, dtype_name(t, element)) : DECLINED;
}

static Operand dtype_kind(Typer *t, const Call *call) {
    const Type *type = call->args.items[0].type->element;
    return string_operand(t, is_bool(type)       ? "b"
                             : is_signed(type)   ? "i"
                             : is_unsigned(type) ? "u"
                             : is_float(type)    ? "f"
                             : is_complex(type)  ? "c"
                                                 : "V");
}

typedef struct {
    const char *name;
    Operand value;
} Fact;

static Operand facts_as_tuple(Typer *t, const char *name, const Fact *facts, size_t count) {
    Type type = {.kind = TYPE_TUPLE, .name = intern(t->c, name)};
    Operands values = {0};
    for (size_t i = 0; i < count; i++) {
        VEC_PUSH(t->arena, type.fields, intern(t->c, facts[i].name));
        VEC_PUSH(t->arena, values, facts[i].value);
    }
    return composite(t, type, values);
}

static const Type *described_type(Typer *t, Operand x) {
    return is_number(x.type) ? x.type->plain : named_type_of(t, x);
}

static Operand python_int(Typer *t, Wide value) {
    return operand_from_object(t, object_int(t->arena, value), NULL);
}

static Operand integer_info(Typer *t, const Call *call) {
    const Type *type = described_type(t, call->args.items[0]);
    if (!type || !is_integer(type)) return DECLINED;
    Wide limit = (Wide)1 << (type_bits(type) - is_signed(type));
    const Fact facts[] = {{"min", python_int(t, is_signed(type) ? -limit : 0)},
                          {"max", python_int(t, limit - 1)},
                          {"bits", python_int(t, type_bits(type))}};
    return facts_as_tuple(t, "iinfo", facts, COUNT_OF(facts));
}

static Operand real(Typer *t, const Type *type, double value) {
    return scalar(t, ir_float(&t->b, type, value));
}

static Operand float_info(Typer *t, const Call *call) {
    const Type *type = described_type(t, call->args.items[0]);
    if (type && is_complex(type)) type = type->element;
    if (!type || !is_float(type)) return DECLINED;
    int bits = (int)type_bits(type), exponent = bits == 64 ? 11 : type == type_float16 ? 5 : 8;
    int mantissa = bits - 1 - exponent, top = 1 << (exponent - 1),
        digits = (int)(mantissa * log10(2));
    double eps = ldexp(1, -mantissa), largest = ldexp(2 - eps, top - 1), tiny = ldexp(1, 2 - top);
    // clang-format off
    const Fact facts[] = {
        {"eps", real(t, type, eps)}, {"epsneg", real(t, type, eps / 2)}, {"iexp", python_int(t, exponent)},
        {"machep", python_int(t, -mantissa)}, {"max", real(t, type, largest)}, {"maxexp", python_int(t, top)},
        {"min", real(t, type, -largest)}, {"minexp", python_int(t, 2 - top)}, {"negep", python_int(t, -mantissa - 1)},
        {"nexp", python_int(t, exponent)}, {"nmant", python_int(t, mantissa)}, {"precision", python_int(t, digits)},
        {"resolution", real(t, type, pow(10, -digits))}, {"tiny", real(t, type, tiny)}, {"bits", python_int(t, bits)},
        {"smallest_normal", real(t, type, tiny)}, {"smallest_subnormal", real(t, type, tiny * eps)}};
    // clang-format on
    return facts_as_tuple(t, "finfo", facts, COUNT_OF(facts));
}

// clang-format off
#define FUNCTION(name, function, text) \
    {"numpy." name, "array any -> ?", TYPER(reduce), .prelude = "reductions." function, .parameters = "a axis?", .doc = (text)}
#define METHOD(name, function, text) FUNCTION(name, function, "`np." name "(a)` is `a." name "()`."), \
    {"array." name, "array any -> ?", TYPER(reduce), .prelude = "reductions." function, .parameters = "a axis?", .doc = (text)}
#define SUM(name, text) \
    {name, "array any any -> ?", TYPER(reduce), .prelude = "reductions.total", .parameters = "a axis? dtype?", .doc = (text)}

const Builtin numpy_rows[] = {
    SUM("array.sum", "`a.sum(dtype=None)`, in order. Floats keep their type, and integers add in 64 bits."),
    SUM("numpy.sum", "`np.sum(a)` is `a.sum()`."),
    METHOD("prod", "product", "`a.prod()`, in the type of `a.sum()`."),
    METHOD("mean", "mean", "`a.mean()`, as float64 or complex128."),
    METHOD("var", "variance", "`a.var()`, as float64."),
    METHOD("std", "deviation", "`a.std()`, as float64."),
    METHOD("min", "minimum", "`a.min()`; a NaN wins."),
    METHOD("max", "maximum", "`a.max()`; a NaN wins."),
    METHOD("argmin", "position_of_minimum", "`a.argmin()`: the first such position, in C order."),
    METHOD("argmax", "position_of_maximum", "`a.argmax()`."),
    METHOD("any", "any_element", "`a.any()`."),
    METHOD("all", "all_elements", "`a.all()`."),
    {"numpy.any", "number -> ?", PRELUDE("reductions.is_true")},
    {"numpy.all", "number -> ?", PRELUDE("reductions.is_true")},
    FUNCTION("amin", "minimum", "`np.amin(a)` is `a.min()`."),
    FUNCTION("amax", "maximum", "`np.amax(a)` is `a.max()`."),
    FUNCTION("average", "mean", "`np.average(a)` is `a.mean()`."),
    FUNCTION("ptp", "spread", "`np.ptp(a)` is `a.max() - a.min()`."),
    FUNCTION("count_nonzero", "count_nonzero", "`np.count_nonzero(a)`"),
    {"numpy.count_nonzero", "number -> i64", PRELUDE("reductions.is_true")},
    FUNCTION("nansum", "nan_total", "`np.nansum(a)` skips NaNs."),
    FUNCTION("nanprod", "nan_product", "`np.nanprod(a)`"),
    FUNCTION("nanmean", "nan_mean", "`np.nanmean(a)`"),
    FUNCTION("nanvar", "nan_variance", "`np.nanvar(a)`"),
    FUNCTION("nanstd", "nan_deviation", "`np.nanstd(a)`"),
    FUNCTION("nanmin", "nan_minimum", "`np.nanmin(a)`"),
    FUNCTION("nanmax", "nan_maximum", "`np.nanmax(a)`"),
    {"builtins.sum", "sequence ... -> ?", PRELUDE("dialects/common.sum_of_items"), .doc = "`sum(x, start=0)` adds as a loop would, so float32 items give float64."},
    {"builtins.min", NULL, TYPER(extreme_item), .prelude = "reductions.least_item"},
    {"builtins.max", NULL, TYPER(extreme_item), .prelude = "reductions.greatest_item"},
    {"builtins.any", "sequence -> ?", PRELUDE("reductions.any_item"), .doc = "`any(x)`"},
    {"builtins.all", "sequence -> ?", PRELUDE("reductions.all_items"), .doc = "`all(x)`"},
    {"numpy.dot", "array array -> ?", PRELUDE("reductions.dot"), .doc = "`np.dot(a, b)`, of two vectors. Also `a.dot(b)`."},
    {"array.dot", "array array -> ?", PRELUDE("reductions.dot")},
    {"numpy.searchsorted", "array ... -> ?", PRELUDE("reductions.search_sorted")},
    {"numpy.digitize", "real ... -> ?", PRELUDE("reductions.digitize"), .doc = "`np.digitize(x, bins, right=False)`, for one value."},
    {"numpy.asarray", "array any -> ?", TYPER(as_array), .parameters = "a dtype?", .doc = "`np.asarray(a)` is `a`."},
    {"numpy.real", "array -> ?; number -> ?", TYPER(attribute), .doc = "`np.real(x)` is `x.real`."},
    {"numpy.imag", "array -> ?; number -> ?", TYPER(attribute), .doc = "`np.imag(x)` is `x.imag`."},
    {"numpy.isscalar", "any -> ?", TYPER(is_scalar), .doc = "`np.isscalar(x)`"},
    {"numpy.iscomplexobj", "any -> ?", TYPER_WITH(holds_complex, true), .doc = "`np.iscomplexobj(x)`"},
    {"numpy.isrealobj", "any -> ?", TYPER_WITH(holds_complex, false), .doc = "`np.isrealobj(x)`"},
    {"numpy.dtype", "any -> ?", TYPER(make_dtype), .doc = "`np.dtype(t)`: the dtype that `t` names."},
    {"dtype.name", "dtype -> ?", TYPER(name_of_dtype), .flags = BUILTIN_VALUE, .doc = "Its name, such as `\"float32\"`."},
    {"dtype.kind", "dtype -> ?", TYPER(dtype_kind), .flags = BUILTIN_VALUE, .doc = "NumPy's letter for the kind of type."},
    {"numpy.iinfo", "any -> ?", TYPER(integer_info), .doc = "`np.iinfo(t)`: `.min`, `.max` and `.bits` of an integer type."},
    {"numpy.finfo", "any -> ?", TYPER(float_info), .doc = "`np.finfo(t)`: `.eps`, `.max`, `.tiny` and so on of a float type."},
    {0},
};
// clang-format on
