#include "typeinfer/misfit.h"

#include <ctype.h>
#include <string.h>

#include "typeinfer/host/host.h"
#include "typeinfer/overload.h"

static const char *last_part(const char *name) {
    const char *dot = strrchr(name, '.');
    return dot ? dot + 1 : name;
}

const char *builtin_elsewhere(Typer *t, const char *word) {
    static const char *const homes[] = {"builtins", "numba.cuda", "math", "numba.cuda.random",
                                        "numpy"};
    for (size_t i = 0; i < COUNT_OF(homes); i++) {
        const char *name = arena_printf(t->arena, "%s.%s", homes[i], word);
        if (is_builtin(name)) return display_name(name);
    }
    return NULL;
}

/* `cuda.atomic.add` for `cuda.atomicAdd` or `cuda.atomic_add`; NULL if there is no such. */
static const char *with_a_dot(Typer *t, const char *name) {
    const char *word = last_part(name), *at = word + strcspn(word, "_ABCDEFGHIJKLMNOPQRSTUVWXYZ");
    const char *rest = at + (*at == '_');
    if (at == word || !*rest) return NULL;
    const char *dotted = arena_printf(t->arena, "%.*s.%c%s", (int)(at - name), name,
                                      tolower((unsigned char)*rest), rest + 1);
    return is_builtin(dotted) ? display_name(dotted) : NULL;
}

/* What a misspelt name may have been meant as; NULL if nothing is close. */
static const char *builtin_meant(Typer *t, const char *name) {
    const char *word = last_part(name);
    if (word == name) return NULL;
    const char *owner = arena_string(t->arena, name, (size_t)(word - name - 1));
    const char *exact = with_a_dot(t, name);
    if (!exact && string_equal(owner, "math")) exact = builtin_elsewhere(t, word);
    Suggestion meant = {.word = word};
    suggest_builtins(t->arena, owner, &meant);
    return exact ? exact : meant.best;
}

bool is_misspelt_namespace(Typer *t, const char *name) {
    return starts_with(name, "numba.cuda.") && !is_builtin(name) && builtin_meant(t, name);
}

Operand report_unsupported(Typer *t, const char *name) {
    if (is_host_code(t) && is_input_or_output(name)) return refuse_input_or_output(t, name);
    const char *help = advice_for_unsupported(name), *meant = builtin_meant(t, name);
    if (!help && meant) help = arena_printf(t->arena, "did you mean `%s`?", meant);
    Diag *diag = report(t, "`%s` cannot be used in device code", display_name(name));
    diag->help = help ? help : "`pyk2cubin --builtins` lists what device code can use";
    diag->stands_alone = span_is_users(diag->span);
    return error_operand();
}

/* `words` has a space at each end. */
static bool is_among(const char *name, const char *words) {
    return has_word(words, last_part(name));
}

static bool is_bitwise(const char *name) {
    return is_among(name, " and_ or_ xor invert lshift rshift left_shift right_shift ") ||
           starts_with(name, "numpy.bitwise_");
}

static const char *advice_for_float(const char *name) {
    if (string_equal(name, "operator.xor")) return "`^` is exclusive or; write a power as `a ** b`";
    if (is_among(name, " and_ or_ "))
        return "put comparisons in parentheses, as in `(a < b) & (c < d)`, or convert with "
               "`int(...)`";
    return is_bitwise(name) || is_among(name, " index gcd lcm isqrt factorial comb perm ")
               ? "it needs integers: convert with `int(...)`"
               : NULL;
}

static const char *advice_for_complex(Typer *t, const char *name) {
    const char *twin = arena_printf(t->arena, "c%s", name);
    if (starts_with(name, "math.") && is_builtin(twin))
        return arena_printf(t->arena, "use `%s` for complex numbers", twin);
    if (is_among(name, " lt le gt ge min max "))
        return "complex numbers have no order: compare `abs(z)`, `z.real` or `z.imag`";
    return "it needs real numbers: take `.real`, `.imag` or `abs(...)`";
}

const char *advice_for_number(Typer *t, const Type *type) {
    switch (type->kind) {
    case TYPE_COMPLEX64:
    case TYPE_COMPLEX128: return "take `.real`, `.imag` or `abs(...)` of it";
    case TYPE_ARRAY: return "index the array to get one element, as in `a[i]`";
    case TYPE_POINTER: return "index the pointer to get one element, as in `p[i]`";
    case TYPE_TUPLE: return "unpack the tuple, or index it to get one member, as in `t[0]`";
    case TYPE_RECORD:
    case TYPE_VECTOR:
        return type->fields.count ? arena_printf(t->arena, "work on its fields, such as `.%s`",
                                                 type->fields.items[0])
                                  : NULL;
    case TYPE_ENUM: return "use its `.value`, or derive the class from `IntEnum`";
    case TYPE_NONE: return "a function that ends without `return VALUE` gives None";
    case TYPE_STRING: return "device code can only print, raise and compare text";
    case TYPE_METHOD:
    case TYPE_CLOSURE:
    case TYPE_CLASS: return "call it to get a value";
    case TYPE_LIBRARY: return is_builtin(type->name) ? "call it to get a value" : NULL;
    default: return NULL;
    }
}

static bool computes_with_numbers(Rows rows, const char *name) {
    if (starts_with(name, "operator.")) return !is_among(name, " getitem setitem contains ");
    if (starts_with(name, "builtins."))
        return is_among(name, " abs int float complex bool round pow divmod min max range ");
    if (starts_with(name, "numpy."))
        return rows.count && rows.items[0]->parameters && !rows.items[0]->signatures;
    return starts_with(name, "math.") || starts_with(name, "cmath.") ||
           starts_with(name, "scipy.special.");
}

static const char *advice_for_operands(Typer *t, const Call *call) {
    const char *name = call->name, *advice = NULL;
    size_t bools = 0, unsigned_64s = 0, signed_ones = 0;
    if (is_among(name, " truth bool not_ ") && is_array(call->args.items[0].type))
        return "an array has no single truth value: use `.any()` or `.all()`, `&` and `|` for "
               "`and` and `or`, or `np.where`";
    if (starts_with(name, "math.") && call->args.count && is_array(call->args.items[0].type) &&
        spreads_arrays(t))
        return "`math` takes scalars: use the NumPy function of that name";
    if (string_equal(name, "builtins.range") && call->args.count == 1 &&
        call->args.items[0].type->kind == TYPE_TUPLE)
        return "take one member, as in `range(a.shape[0])`";
    if (string_equal(name, "builtins.range") && call->args.count == 1 &&
        is_array(call->args.items[0].type))
        return "to count its elements, write `range(len(a))`";
    if (string_equal(name, "operator.matmul")) return "`@` needs arrays: multiply scalars with `*`";
    VEC_EACH (arg, call->args) {
        if (!is_number(arg->type)) return advice_for_number(t, arg->type);
        if (is_complex(arg->type) && !starts_with(name, "cmath."))
            advice = advice_for_complex(t, name);
        if (is_float(arg->type) && !advice) advice = advice_for_float(name);
        bools += is_bool(arg->type);
        unsigned_64s += arg->type->plain == type_uint64;
        signed_ones += is_signed(arg->type);
    }
    if (!advice && unsigned_64s && signed_ones && is_bitwise(name))
        return "no integer type holds both: convert one with `uint64(...)` or `int64(...)`";
    return bools && bools == call->args.count && starts_with(name, "numpy.")
               ? "convert with `int(...)`, or use the logical operators"
               : advice;
}

static const char *listed_arguments(Typer *t, const Call *call) {
    Text given = {.arena = t->arena};
    size_t count = call->args.count, positional = count - call->keywords.count;
    for (size_t i = 0; i < count; i++) {
        text_add(&given, !i ? "`" : i + 1 < count ? ", `" : " and `");
        if (i >= positional) text_addf(&given, "%s=", call->keywords.items[i - positional]);
        text_addf(&given, "%s`", name_of(t, call->args.items[i].type));
    }
    return text_string(&given);
}

static bool is_miscounted(Typer *t, Rows rows, const Call *call) {
    VEC_EACH (row, rows)
        if (may_take(t, *row, call->args.count)) return false;
    return true;
}

Operand report_misfit(Typer *t, Rows rows, const Call *call) {
    VEC_EACH (arg, call->args)
        if (arg->type->kind == TYPE_LIBRARY && !is_builtin(arg->type->name))
            return report_unsupported(t, arg->type->name);
    bool blames_types = call->spelling || (!call->keywords.count && !is_miscounted(t, rows, call));
    const char *help = blames_types && computes_with_numbers(rows, call->name)
                           ? advice_for_operands(t, call)
                           : NULL;
    if (starts_with(call->name, "numba.cuda.atomic.") && call->args.count &&
        is_number(call->args.items[0].type))
        help = arena_printf(t->arena, "give the array and the index apart, as in `%s(a, i, ...)`",
                            display_name(call->name));
    VEC_EACH (row, rows)
        if (!help) help = (*row)->doc;
    if (!call->args.count) return fail(t, help, "`%s` needs arguments", display_name(call->name));
    return fail(t, help, "`%s` cannot take %s",
                call->spelling ? call->spelling : display_name(call->name),
                listed_arguments(t, call));
}
