/* NumPy's functions that make or reduce arrays. Where numpy.c or views.c has a row of the same
 * name, that one keeps the calls that Numba accepts in a kernel. */
#include "typeinfer/builtins/expressions/nests.h"
#include "typeinfer/builtins/table.h"

/* Which calls a row leaves to those rows. */
typedef enum {
    LEAVES_NONE,
    LEAVES_WHOLE,   /* reductions of a whole array, with at most a dtype */
    LEAVES_VECTORS, /* calls on vectors alone */
    LEAVES_PLAIN,   /* any call on arrays that exist already */
    LEAVES_OTHERS,  /* Python's own: calls on a vector, and any call but on one array */
} Leaves;

static bool reduces_whole_array(const Call *call) {
    size_t positional = call->args.count - call->keywords.count;
    for (size_t i = 1; i < call->args.count; i++) {
        const char *name = i >= positional ? call->keywords.items[i - positional]
                           : i == 1        ? "axis"
                                           : "dtype";
        int64_t axis;
        bool is_whole = call->args.items[i].type == type_none ||
                        (call->args.items[0].type->ndim == 1 &&
                         constant_integer(call->args.items[i], &axis) && (!axis || axis == -1));
        if (string_equal(name, "axis")
                ? !is_whole
                : !string_equal(name, "dtype") || !ends_with(call->name, ".sum"))
            return false;
    }
    return true;
}

static bool is_left_to_others(Typer *t, const Call *call) {
    Leaves leaves = (Leaves)call->row->lowering.code;
    if (leaves == LEAVES_NONE || !call->args.count) return leaves != LEAVES_NONE;
    const Type *first = call->args.items[0].type;
    if (leaves == LEAVES_OTHERS &&
        (call->args.count > 1 + (size_t)ends_with(call->name, ".sum") || !first->ndim))
        return true;
    if (spreads_arrays(t)) return false;
    bool are_vectors = true;
    VEC_EACH (arg, call->args) {
        if (is_computed(t, *arg)) return false;
        are_vectors &= arg->type->ndim <= 1;
    }
    if (leaves == LEAVES_WHOLE) return !is_tuple(first) && reduces_whole_array(call);
    return are_vectors || leaves == LEAVES_PLAIN;
}

static Operand expand(Typer *t, const Call *call) {
    if (is_left_to_others(t, call)) return DECLINED;
    return call_function(t, prelude_function(t->inference->ev, call->row->prelude), NULL, call);
}

/* `np.asarray(a)` and `a.fill(x)` work on records too. */
static Operand expand_for_numbers(Typer *t, const Call *call) {
    const Type *first = call->args.count ? call->args.items[0].type : type_none;
    return is_array(first) && !is_number(value_type_of(first->element)) ? DECLINED
                                                                        : expand(t, call);
}

/* numpy.c searches for one value. */
static Operand expand_for_many(Typer *t, const Call *call) {
    return call->args.count < 2 || is_number(call->args.items[1].type) ? DECLINED : expand(t, call);
}

static Operand result_type(Typer *t, const Call *call) {
    Types types = {0};
    VEC_EACH (arg, call->args) {
        const Type *type = is_array(arg->type) ? value_type_of(arg->type->element) : arg->type;
        if (!is_number(type)) type = named_type_of(t, *arg);
        if (!type || !is_number(type)) return DECLINED;
        VEC_PUSH(t->arena, types, type);
    }
    if (!types.count) return DECLINED;
    types = adapt_weak_types(t->arena, types);
    const Type *common = types.items[0];
    VEC_EACH (type, types) common = promote_types(common->plain, (*type)->plain);
    return constant_operand(type_wrapping(t->c, TYPE_CLASS, common->plain));
}

const char *advice_for_numpy(const char *name) {
    static const char where[] = "its shape would depend on the data: keep the shape with "
                                "`np.where(mask, a, 0)`, and count with `mask.sum()`";
    static const char sorted[] =
        "nothing sorts here: `min`, `max`, `argmin` and `argmax` take an axis";
    static const char products[] = "write it with `@`, or with broadcasting and `sum`, as in "
                                   "`(a[:, :, None] * b).sum(axis=1)`, which makes no temporary";
    static const char counts[] = "make the counts with `np.zeros`, and add to them in a loop";
    static const char slices[] = "make the result with `np.zeros`, and assign to slices of it";
    static const char nans[] = "replace the NaNs first, with `np.where(np.isnan(a), value, a)`";
    static const char on_host[] = "do this outside the compiled function";
    static const char loop[] =
        "write a loop: one whose iterations are independent runs in parallel";
    // clang-format off
    static const char *const advice[][2] = {
        {"nonzero", where}, {"flatnonzero", where}, {"argwhere", where}, {"extract", where},
        {"compress", where}, {"unique", where}, {"trim_zeros", where},
        {"sort", sorted}, {"argsort", sorted}, {"partition", sorted}, {"argpartition", sorted},
        {"median", sorted}, {"percentile", sorted}, {"quantile", sorted},
        {"einsum", products}, {"tensordot", products}, {"kron", products}, {"cov", products},
        {"bincount", counts}, {"histogram", counts}, {"add.at", counts},
        {"pad", slices}, {"append", slices}, {"insert", slices}, {"delete", slices}, {"block", slices},
        {"convolve", "add up shifted slices, or write a loop"}, {"gradient", "subtract shifted slices"},
        {"apply_along_axis", loop}, {"vectorize", "use `numba.vectorize`"}, {"fromiter", loop},
        {"isin", "compare with each value, as in `(a[:, None] == values).any(axis=1)`"},
        {"array_equiv", "write `(a == b).all()`"}, {"asanyarray", "use `np.asarray`"},
        {"atleast_3d", "add axes by indexing with `None`"}, {"broadcast", "use `np.broadcast_to`"},
        {"copyto", "assign to a slice, as in `a[...] = b`"}, {"dstack", "use `np.stack` with `axis=2`"},
        {"fliplr", "write `a[:, ::-1]`"}, {"flipud", "write `a[::-1]`"}, {"unstack", "index the array"},
        {"logspace", "write `10 ** np.linspace(start, stop, n)`"}, {"ndarray", "use `np.empty`"},
        {"nanargmax", nans}, {"nanargmin", nans}, {"nancumprod", nans}, {"nancumsum", nans},
        {"nanmedian", sorted}, {"put_along_axis", loop}, {"resize", slices},
        {"tri", "write `np.tril(np.ones((n, m)))`"}, {"vecdot", "write `(np.conj(a) * b).sum(axis=-1)`"},
        {"isdtype", "compare dtypes with `==`"}, {"isnat", "pass times as int64 counts"},
        {"dtypes", on_host}, {"info", on_host}, {"tobytes", on_host},
        {"select", "nest calls of `np.where`"}, {"tolist", "keep it as an array"},
    };
    // clang-format on
    const char *rest =
        starts_with(name, "numpy.") || starts_with(name, "array.") ? name + sizeof "numpy" : "";
    for (size_t i = 0; i < COUNT_OF(advice); i++)
        if (string_equal(rest, advice[i][0])) return advice[i][1];
    if (starts_with(rest, "linalg.") || starts_with(rest, "fft."))
        return "call a library such as cuSOLVER or cuFFT from C, and pass its result in; `@` and "
               "`np.linalg.norm` work here";
    return NULL;
}

// clang-format off
#define ROW(name, function, leaves, text) \
    {name, NULL, TYPER_WITH(expand, leaves), .prelude = "expressions/" function, .flags = BUILTIN_KEYWORDS, .doc = (text)}
#define NUMERIC(name, function, leaves, text) \
    {name, NULL, TYPER_WITH(expand_for_numbers, leaves), .prelude = "expressions/" function, .flags = BUILTIN_KEYWORDS, .doc = (text)}
#define FUNCTION(module, name, text) ROW("numpy." name, module "." name, LEAVES_NONE, text)
#define METHOD(module, name, text) FUNCTION(module, name, text), ROW("array." name, module "." name, LEAVES_NONE, NULL)
#define REDUCTION(name, function, text) ROW("numpy." name, "reductions." function, LEAVES_WHOLE, text)
#define REDUCING_METHOD(name, function, text) REDUCTION(name, function, text), ROW("array." name, "reductions." function, LEAVES_WHOLE, NULL)
#define UFUNC_METHOD(ufunc, name) ROW("numpy." ufunc "." name, "ufunc_methods." ufunc "_" name, LEAVES_NONE, NULL)
#define MAKER(name, text) FUNCTION("creation", name, text)
#define ARRANGER(name, text) FUNCTION("arranging", name, text)

const Builtin expression_rows[] = {
    MAKER("empty", "`empty(shape, dtype=float)`: a new array with no values yet."),
    MAKER("zeros", "`zeros(shape, dtype=float)`"),
    MAKER("ones", "`ones(shape, dtype=float)`"),
    MAKER("full", "`full(shape, fill_value, dtype=None)`"),
    MAKER("empty_like", "`empty_like(a, dtype=None, shape=None)`"),
    MAKER("zeros_like", "`zeros_like(a, dtype=None, shape=None)`"),
    MAKER("ones_like", "`ones_like(a, dtype=None, shape=None)`"),
    MAKER("full_like", "`full_like(a, fill_value, dtype=None, shape=None)`"),
    MAKER("arange", "`arange([start,] stop[, step], dtype=None)`"),
    MAKER("linspace", "`linspace(start, stop, num=50, endpoint=True, retstep=False, dtype=None)`, between scalars."),
    MAKER("eye", "`eye(N, M=None, k=0, dtype=float)`"),
    MAKER("identity", "`identity(n, dtype=float)`"),
    MAKER("array", "`array(x, dtype=None)`: a new array from an array, a range, or nested lists or tuples."),
    {"numpy.ascontiguousarray", NULL, TYPER(as_contiguous_array), .parameters = "a dtype?", .doc = "`ascontiguousarray(a, dtype=None)`"},
    NUMERIC("numpy.asarray", "creation.asarray", LEAVES_NONE, "`asarray(x, dtype=None)` copies only if it must."),
    METHOD("creation", "copy", "`a.copy()`, in C order."),
    METHOD("creation", "astype", "`a.astype(dtype)`"),
    NUMERIC("array.fill", "creation.fill", LEAVES_PLAIN, NULL),
    ROW("array.clip", "creation.clip", LEAVES_NONE, NULL),
    ROW("array.round", "creation.rounded", LEAVES_NONE, NULL),
    ROW("array.conj", "creation.conjugate", LEAVES_NONE, NULL),
    ROW("array.conjugate", "creation.conjugate", LEAVES_NONE, NULL),

    REDUCING_METHOD("sum", "total", "`a.sum(axis=None, dtype=None, out=None, keepdims=False)`; `axis` may be a tuple."),
    REDUCING_METHOD("prod", "product", "`a.prod(...)`, like `sum`."),
    REDUCING_METHOD("mean", "mean", "`a.mean(...)`, like `sum`."),
    REDUCING_METHOD("var", "variance", "`a.var(axis=None, dtype=None, out=None, ddof=0, keepdims=False)`"),
    REDUCING_METHOD("std", "deviation", "`a.std(...)`, like `var`."),
    REDUCING_METHOD("min", "minimum", "`a.min(axis=None, out=None, keepdims=False, initial=None)`; a NaN wins."),
    REDUCING_METHOD("max", "maximum", "`a.max(...)`, like `min`."),
    REDUCING_METHOD("argmin", "position_of_minimum", "`a.argmin(axis=None, out=None, keepdims=False)`: the first NaN, or else the first least."),
    REDUCING_METHOD("argmax", "position_of_maximum", "`a.argmax(...)`, like `argmin`."),
    REDUCING_METHOD("any", "any_element", "`a.any(axis=None, out=None, keepdims=False)`"),
    REDUCING_METHOD("all", "all_elements", "`a.all(...)`, like `any`."),
    REDUCTION("amin", "minimum", NULL), REDUCTION("amax", "maximum", NULL),
    REDUCTION("ptp", "spread", "`ptp(a, axis=None, out=None, keepdims=False)`"),
    REDUCTION("average", "average", "`average(a, axis=None, weights=None, keepdims=False)`"),
    REDUCTION("count_nonzero", "count_nonzero", "`count_nonzero(a, axis=None, keepdims=False)`"),
    REDUCTION("nansum", "nan_total", "`sum` without the NaNs. Also `nanprod`, `nanmean`, `nanvar`, `nanstd`, `nanmin` and `nanmax`."),
    REDUCTION("nanprod", "nan_product", NULL), REDUCTION("nanmean", "nan_mean", NULL),
    REDUCTION("nanvar", "nan_variance", NULL), REDUCTION("nanstd", "nan_deviation", NULL),
    REDUCTION("nanmin", "nan_minimum", NULL), REDUCTION("nanmax", "nan_maximum", NULL),
    FUNCTION("reductions", "allclose", "`allclose(a, b, rtol=1e-5, atol=1e-8, equal_nan=False)`"),
    FUNCTION("reductions", "array_equal", "`array_equal(a, b)`"),
    ROW("builtins.sum", "reductions.sum_of_rows", LEAVES_OTHERS, NULL),
    ROW("builtins.min", "reductions.least_item", LEAVES_OTHERS, NULL),
    ROW("builtins.max", "reductions.greatest_item", LEAVES_OTHERS, NULL),
    ROW("builtins.any", "reductions.any_element", LEAVES_OTHERS, NULL),
    ROW("builtins.all", "reductions.all_elements", LEAVES_OTHERS, NULL),
    METHOD("scans", "cumsum", "`a.cumsum(axis=None, dtype=None, out=None)`"),
    METHOD("scans", "cumprod", "`a.cumprod(...)`, like `cumsum`."),

    ROW("numpy.add.reduce", "ufunc_methods.add_reduce", LEAVES_NONE, "`np.add.reduce(a, axis=0)`. Also of `multiply`, `minimum`, `maximum`, `logical_and` and `logical_or`."),
    UFUNC_METHOD("multiply", "reduce"), UFUNC_METHOD("minimum", "reduce"), UFUNC_METHOD("maximum", "reduce"),
    UFUNC_METHOD("logical_and", "reduce"), UFUNC_METHOD("logical_or", "reduce"),
    ROW("ufunc.reduce", "reductions.fold", LEAVES_NONE, "`f.reduce(a, axis=0, keepdims=False, initial=None)`, for a `@vectorize` function of two arguments."),
    ROW("numpy.add.accumulate", "scans.add_accumulate", LEAVES_NONE, "`np.add.accumulate(a, axis=0)`. Also of `minimum` and `maximum`."),
    ROW("numpy.minimum.accumulate", "reductions.minimum_accumulate", LEAVES_NONE, NULL),
    ROW("numpy.maximum.accumulate", "reductions.maximum_accumulate", LEAVES_NONE, NULL),
    ROW("numpy.add.outer", "ufunc_methods.add_outer", LEAVES_NONE, "`np.add.outer(a, b)`. Also of `subtract` and `multiply`."),
    UFUNC_METHOD("subtract", "outer"), UFUNC_METHOD("multiply", "outer"),

    FUNCTION("products", "matmul", "`a @ b`, of vectors, matrices or stacks of matrices."),
    ROW("numpy.dot", "products.dot", LEAVES_VECTORS, "`dot(a, b)`, where `b` has at most two dimensions."),
    ROW("array.dot", "products.dot", LEAVES_VECTORS, NULL),
    FUNCTION("products", "inner", "`inner(a, b)`, where `b` has at most two dimensions."),
    FUNCTION("products", "vdot", "`vdot(a, b)`"),
    FUNCTION("products", "outer", "`outer(a, b)`"),
    FUNCTION("products", "cross", "`cross(a, b)`, along a last axis of length 3."),
    METHOD("products", "trace", "`a.trace(offset=0)`, of a matrix."),
    ROW("numpy.linalg.norm", "products.norm", LEAVES_NONE, "`norm(x, ord=None, axis=None, keepdims=False)`, but for those that need singular values."),

    {"numpy.searchsorted", NULL, TYPER(expand_for_many), .prelude = "expressions/searching.searchsorted", .flags = BUILTIN_KEYWORDS,
     .doc = "`searchsorted(a, v, side=\"left\")`"},
    FUNCTION("searching", "interp", "`interp(x, xp, fp, left=None, right=None)`"),
    {"numpy.result_type", NULL, TYPER(result_type), .doc = "`result_type(*arrays_and_dtypes)`"},
    {"numpy.promote_types", NULL, TYPER(result_type), .doc = "`promote_types(a, b)`"},

    ROW("array.flatten", "arranging.flatten", LEAVES_NONE, "`a.flatten()`: a copy with one axis."),
    ARRANGER("expand_dims", "`expand_dims(a, axis)`"),
    METHOD("arranging", "squeeze", "`a.squeeze(axis)`; the axis must be given."),
    ARRANGER("atleast_1d", "`atleast_1d(a)`"),
    ARRANGER("atleast_2d", "`atleast_2d(a)`"),
    ARRANGER("moveaxis", "`moveaxis(a, source, destination)`, for one axis."),
    ARRANGER("flip", "`flip(a, axis=None)`"),
    ARRANGER("roll", "`roll(a, shift, axis=None)`"),
    ARRANGER("diff", "`diff(a, n=1, axis=-1)`"),
    METHOD("arranging", "take", "`a.take(indices, axis=None)`"),
    ARRANGER("take_along_axis", "`take_along_axis(a, indices, axis=-1)`"),
    METHOD("arranging", "repeat", "`a.repeat(repeats, axis=None)`, with one count for all."),
    ARRANGER("tile", "`tile(a, reps)`"),
    ARRANGER("concatenate", "`concatenate(arrays, axis=0)`. Also `stack`, `hstack`, `vstack` and `column_stack`."),
    ARRANGER("stack", NULL), ARRANGER("hstack", NULL), ARRANGER("vstack", NULL), ARRANGER("column_stack", NULL),
    ARRANGER("meshgrid", "`meshgrid(*vectors, indexing=\"xy\")`"),
    ARRANGER("diag", "`diag(a, k=0)`: a diagonal matrix, or a matrix's `diagonal`."),
    ARRANGER("tril", "`tril(a, k=0)`"),
    ARRANGER("triu", "`triu(a, k=0)`"),
    {0},
};
// clang-format on
