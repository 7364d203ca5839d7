/* The builtins whose types or values on Numba's CPU target are neither numba-cuda's nor NumPy's.
 * A call that fits none of these rows is the same there, or is refused there and so follows NumPy.
 */
#include "typeinfer/builtins/table.h"
#include "typeinfer/dialects/dialects.h"
#include "typeinfer/overload.h"

bool follows_its_caller(Span span) {
    return span.source && span.source->kind == SOURCE_PRELUDE &&
           starts_with(span.source->path, "runtime/prelude/dialects/");
}

static Operand round_to_integer(Typer *t, const Call *call) {
    Operand x = call->args.items[0];
    return convert(t, is_float(x.type) ? call_plainly(t, call) : x, call->result);
}

static Operand in_result_type(Typer *t, const Call *call) {
    VEC_EACH (arg, call->args) *arg = convert(t, *arg, call->result);
    return call_plainly(t, call);
}

/* Only the order of promotion differs: a Python number counts as an int64 or a float64. */
static Operand without_weak_numbers(Typer *t, const Call *call) {
    VEC_EACH (arg, call->args)
        if (!t->mode.weak_literals) arg->type = arg->type->plain;
    Mode callers = switch_rules(t, RULES_PYTHON);
    Operand result = call_builtin(t, call);
    t->mode = callers;
    return result;
}

static bool is_unknown_to_numba(const Type *type) {
    if (is_array(type)) return !is_number(type->element) || is_half(type->element);
    return is_half(type);
}

Operand call_as_numba_cpu(Typer *t, const Call *call) {
    Operand result = call_numba_ufunc(t, call);
    if (result.type) return result;
    VEC_EACH (arg, call->args)
        if (is_unknown_to_numba(arg->type)) return DECLINED;
    Call own = *call;
    own.args = (Operands){0};
    VEC_EACH (arg, call->args) VEC_PUSH(t->arena, own.args, *arg);
    const char *name = arena_printf(t->arena, "_cpu.%s", call->name);
    return call_best_row(t, builtin_rows(t->inference, name), &own);
}

// clang-format off
#define ROW(name, signatures, function) {"_cpu." name, signatures, PRELUDE("dialects/numba_cpu." function)}
#define NAMED(name, signatures, names, function) \
    {"_cpu." name, signatures, PRELUDE("dialects/numba_cpu." function), .parameters = (names)}
#define REDUCTION(name, function) ROW("numpy." name, "array -> ?", function)
#define METHOD(name, function) REDUCTION(name, function), ROW("array." name, "array -> ?", function)
#define ROUNDING(name) {"_cpu.math." name, "i64 -> i64; u64 -> u64; f32 -> i64; f64 -> i64", TYPER(round_to_integer)}

const Builtin numba_cpu_rows[] = {
    ROUNDING("floor"), ROUNDING("ceil"), ROUNDING("trunc"),
    {"_cpu.math.pow", "f32 f32 -> f32; real integer -> f64", TYPER(in_result_type)},
    ROW("operator.pow", "complex real -> ?", "complex_power"),
    ROW("numpy.power", "integer integer -> ?", "integer_power"),
    {"_cpu.numpy.where", "any any any -> ?", TYPER(without_weak_numbers)},
    NAMED("numpy.clip", "array any any any -> ?", "a a_min? a_max? out?", "clip"),
    NAMED("array.clip", "array any any any -> ?", "a a_min? a_max? out?", "clip"),
    NAMED("numpy.round", "number any any -> ?; array any any -> ?", "a decimals? out?", "around"),
    NAMED("numpy.around", "number any any -> ?; array any any -> ?", "a decimals? out?", "around"),
    NAMED("numpy.linspace", "number number any -> ?", "start stop num?", "linspace"),
    NAMED("numpy.diag", "array any -> ?", "v k?", "diag"),
    NAMED("numpy.trace", "array any -> ?", "a offset?", "trace"),
    NAMED("numpy.average", "array none any -> ?", "a axis? weights?", "average"),
    ROW("array.conj", "array -> ?", "conjugate"), ROW("array.conjugate", "array -> ?", "conjugate"),
    ROW("numpy.diff", "array integer -> ?", "diff"),
    ROW("numpy.linalg.norm", "array real -> ?", "norm"),
    ROW("numpy.outer", "array array -> ?", "outer"),
    ROW("builtins.sum", "array -> ?; array number -> ?", "sum_of_items"),
    METHOD("mean", "mean"), METHOD("var", "variance"), METHOD("std", "deviation"),
    REDUCTION("nanmean", "nan_mean"), REDUCTION("nanvar", "nan_variance"),
    REDUCTION("nanstd", "nan_deviation"), REDUCTION("ptp", "spread"),
    REDUCTION("median", "median"), REDUCTION("nanmedian", "nan_median"),
    NAMED("numpy.percentile", "array any -> ?", "a q", "percentile"),
    NAMED("numpy.quantile", "array any -> ?", "a q", "quantile"),
    NAMED("numpy.nanpercentile", "array any -> ?", "a q", "nan_percentile"),
    NAMED("numpy.nanquantile", "array any -> ?", "a q", "nan_quantile"),
    NAMED("numpy.logspace", "number number any -> ?", "start stop num?", "logspace"),
    REDUCTION("unwrap", "unwrap"),
    NAMED("numpy.histogram", "array any any -> ?", "a bins? range?", "histogram"),
    {0},
};
// clang-format on
