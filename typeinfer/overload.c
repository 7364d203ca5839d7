#include "typeinfer/overload.h"

#include <string.h>

#include "compiler/base/process.h"
#include "typeinfer/builtins/expressions/expressions.h"
#include "typeinfer/builtins/identity.h"
#include "typeinfer/builtins/sequences.h"
#include "typeinfer/builtins/strings.h"
#include "typeinfer/builtins/table.h"
#include "typeinfer/classes/boxes.h"
#include "typeinfer/classes/classes.h"
#include "typeinfer/dialects/dialects.h"
#include "typeinfer/dialects/unions.h"
#include "typeinfer/host/host.h"
#include "typeinfer/misfit.h"

typedef struct {
    const Type *type;  /* to convert to; or */
    const char *class; /* to belong to */
} Pattern;

typedef struct {
    VEC(Pattern) parameters;
    bool takes_more;
    const Type *result;
} Overload;
typedef VEC(Overload) Overloads;

/* Orders candidates: lower is better. */
typedef uint64_t Cost;
#define NO_FIT UINT64_MAX

static Cost add_cost(Cost cost, Rating rating) {
    if (cost == NO_FIT || rating == RATING_NONE) return NO_FIT;
    return rating == RATING_EXACT ? cost : cost + ((Cost)1 << (16 * rating));
}

const Signature *best_signature(Signatures signatures, Types given) {
    const Signature *best = NULL;
    Cost lowest = NO_FIT;
    VEC_EACH (signature, signatures) {
        Cost cost = signature->parameters.count == given.count ? 0 : NO_FIT;
        for (size_t i = 0; cost != NO_FIT && i < given.count; i++)
            cost = add_cost(cost, rate_conversion(given.items[i], signature->parameters.items[i]));
        if (cost < lowest) best = signature;
        if (cost < lowest) lowest = cost;
    }
    return best;
}

static bool holds_safely(const Type *parameter, const Type *given, bool floats_take_integers) {
    if (floats_take_integers && is_integer(given) && is_float(parameter)) return true;
    return is_number(parameter) && is_number(given) && promote_types(parameter, given) == parameter;
}

/* Where integers and floats are mixed, Numba lets any float loop take the integers. */
const Signature *ufunc_loop_for(Typer *t, Signatures signatures, Types given) {
    bool is_lenient = false;
    VEC_EACH (type, given) is_lenient |= !is_integral(*type) && t->mode.dialect == RULES_NUMBA_CPU;
    bool are_numbers = true;
    VEC_EACH (type, given) are_numbers &= is_number(*type);
    if (t->mode.dialect == RULES_PYTHON && are_numbers) given = adapt_weak_types(t->arena, given);
    VEC_EACH (signature, signatures) {
        bool fits = signature->parameters.count == given.count;
        for (size_t i = 0; fits && i < given.count; i++)
            fits = holds_safely(signature->parameters.items[i], given.items[i], is_lenient);
        if (fits) return signature;
    }
    return NULL;
}

static Overload parse_overload(Arena *arena, const char *text) {
    Overload overload = {0};
    Strings words = split_list(arena, text, ' ');
    CHECK(words.count >= 2 && string_equal(words.items[words.count - 2], "->"));
    const char *result = VEC_LAST(words);
    overload.result =
        string_equal(result, "none") ? type_none : type_from_short_name(bytes_of(result));
    words.count -= 2;
    VEC_EACH (word, words) {
        overload.takes_more = string_equal(*word, "...");
        if (!overload.takes_more)
            VEC_PUSH(arena, overload.parameters,
                     (Pattern){type_from_short_name(bytes_of(*word)), *word});
    }
    return overload;
}

static const Overloads *overloads_of(Typer *t, const Builtin *row) {
    Overloads *overloads = map_get(&t->inference->overloads, row);
    if (overloads) return overloads;
    map_put(t->arena, &t->inference->overloads, row, overloads = ARENA_NEW(t->arena, Overloads));
    Strings texts = split_list(t->arena, row->signatures, ';');
    VEC_EACH (text, texts) VEC_PUSH(t->arena, *overloads, parse_overload(t->arena, *text));
    return overloads;
}

static bool is_in_class(const Type *type, const char *class) {
    const struct {
        const char *name;
        bool holds;
    } classes[] = {
        {"any", true},
        {"array", is_array(type)},
        {"tuple", is_tuple(type)},
        {"number", is_number(type)},
        {"real", is_real(type)},
        {"integer", is_integer(type)},
        {"float", is_float(type)},
        {"complex", is_complex(type)},
        {"sequence", is_iterable(type)},
        {"range", is_bundle(type, "range")},
        {"pointer", type->kind == TYPE_POINTER},
        {"none", type == type_none},
        {"string", type->kind == TYPE_STRING},
        {"dtype", type->kind == TYPE_CLASS},
    };
    for (size_t i = 0; i < COUNT_OF(classes); i++)
        if (string_equal(class, classes[i].name)) return classes[i].holds;
    internal_error("a builtin's signature names the unknown class %s", class);
}

static Cost overload_cost(const Overload *overload, const Call *call) {
    size_t positional = call->args.count - call->keywords.count,
           wanted = overload->parameters.count;
    if (overload->takes_more ? positional < wanted : positional != wanted || call->keywords.count)
        return NO_FIT;
    Cost cost = 0;
    for (size_t i = 0; i < wanted; i++) {
        Pattern pattern = overload->parameters.items[i];
        const Type *given = call->args.items[i].type;
        Rating rating = pattern.type                        ? rate_conversion(given, pattern.type)
                        : is_in_class(given, pattern.class) ? RATING_EXACT
                                                            : RATING_NONE;
        cost = add_cost(cost, rating == RATING_UNSAFE && (call->row->flags & BUILTIN_SAFE)
                                  ? RATING_NONE
                                  : rating);
    }
    return cost;
}

/* Puts keyword arguments in the places that the row names; a missing optional one is None. */
static bool place_keywords(Typer *t, Call *call) {
    Strings names = split_list(t->arena, call->row->parameters, ' ');
    size_t positional = call->args.count - call->keywords.count, used = positional;
    Call placed = *call;
    placed.args = (Operands){0};
    placed.sources = (IrNodes){0};
    placed.keywords = (Symbols){0};
    for (size_t i = 0; i < names.count; i++) {
        Symbol name = intern_bytes(t->c, (Bytes){names.items[i], strcspn(names.items[i], "?")});
        size_t index = i < positional ? i : positional + symbols_find(call->keywords, name);
        bool given = index < call->args.count;
        if (!given && !ends_with(names.items[i], "?")) return false;
        used += given && i >= positional;
        VEC_PUSH(t->arena, placed.args,
                 given ? call->args.items[index] : constant_operand(type_none));
        VEC_PUSH(t->arena, placed.sources,
                 index < call->sources.count ? call->sources.items[index] : NULL);
    }
    bool fits = positional <= names.count && used == call->args.count;
    *call = placed;
    return fits;
}

bool may_take(Typer *t, const Builtin *row, size_t count) {
    if (row->parameters) {
        Strings names = split_list(t->arena, row->parameters, ' ');
        return count == names.count || (count < names.count && ends_with(names.items[count], "?"));
    }
    if (!row->signatures) return true;
    const Overloads *overloads = overloads_of(t, row);
    VEC_EACH (overload, *overloads)
        if (overload->takes_more ? count >= overload->parameters.count
                                 : count == overload->parameters.count)
            return true;
    return false;
}

/* Half-precision operands of library functions go through float32. */
static IrNode *emit_builtin(Typer *t, const Call *call, IrNodes leaves) {
    const Builtin *row = call->row;
    const Type *type = call->result == type_none ? NULL : call->result;
    bool widens = row->lowering.kind == LOWER_LIBM ||
                  (row->lowering.kind == LOWER_LLVM && type && is_float(type));
    VEC_EACH (leaf, leaves)
        if (widens && is_half((*leaf)->type)) *leaf = ir_cast(&t->b, type_float32, *leaf);
    IrNode model = {
        .op = IR_BUILTIN, .type = widens && is_half(type) ? type_float32 : type, .as.builtin = row};
    model.approximate = t->mode.fast_math && row->fast_name && type == type_float32;
    IrNode *value = ir_emit_like(&t->b, &model, leaves);
    return type ? ir_cast(&t->b, type, value) : NULL;
}

Operand emit_row(Typer *t, const Call *call) {
    const Builtin *row = call->row;
    LoweringKind kind = row->lowering.kind;
    if (kind == LOWER_PRELUDE || (row->prelude && t->c->settings.target == TARGET_CPU)) {
        Operand result =
            call_function(t, prelude_function(t->inference->ev, row->prelude), NULL, call);
        return call->result && !is_error(result.type) ? convert(t, result, call->result) : result;
    }
    IrNodes leaves = {0};
    VEC_EACH (arg, call->args)
        VEC_EACH (leaf, leaves_of(*arg)) VEC_PUSH(t->arena, leaves, *leaf);
    if (kind == LOWER_OP)
        return convert(t, scalar(t, ir_arithmetic(&t->b, (IrOp)row->lowering.code, leaves)),
                       call->result);
    IrNode *value = emit_builtin(t, call, leaves);
    return value ? scalar(t, value) : constant_operand(type_none);
}

Operand call_other_builtin(Typer *t, const Call *call) {
    return apply(t, call->row->lowering.name, call->args);
}

/* Whether a call's numbers are alike in role, as those of `+` are and those of a shuffle are not.
 */
static bool has_peer_operands(const char *name, Operands args) {
    static const char *const peers[] = {"operator.",      "math.",           "cmath.",
                                        "builtins.min",   "builtins.max",    "builtins.divmod",
                                        "numba.cuda.fma", "builtins.complex"};
    VEC_EACH (arg, args)
        if (!is_number(arg->type)) return false;
    bool takes_count = strstr(name, "shift") || ends_with(name, "ldexp") ||
                       (starts_with(name, "operator.") && ends_with(name, "pow") && args.count &&
                        is_integer(VEC_LAST(args).type));
    for (size_t i = 0; i < COUNT_OF(peers); i++)
        if (starts_with(name, peers[i])) return !takes_count && !starts_with(name, "operator.is_");
    return false;
}

/* Outside Numba's own rules, a Python number takes the type of the other numbers, if it fits. */
static void adapt_weak_numbers(Typer *t, Operands args) {
    Types adapted = adapt_weak_types(t->arena, types_of(t, args));
    for (size_t i = 0; i < args.count; i++) {
        const Type *type = adapted.items[i];
        const IrNode *value = args.items[i].leaves[0];
        bool fits =
            !is_integer(type) ||
            (ir_is_constant(value) && value->as.integer == integer_wrap(type, value->as.integer));
        if (fits) args.items[i] = convert(t, args.items[i], type);
    }
}

/* What is known of every argument holds for the result too. */
static Operand inherit_marks(Typer *t, Operand result, const Call *call) {
    if (!is_number(result.type) || !call->args.count) return result;
    unsigned marks = MARK_WEAK | MARK_LITERAL | MARK_UNSIGNED;
    VEC_EACH (arg, call->args)
        marks &= arg->type->marks | (is_unsigned(arg->type) ? MARK_UNSIGNED : 0);
    bool is_operator = starts_with(call->name, "operator.");
    bool is_typed = starts_with(call->name, "numpy.") || starts_with(call->name, "dtype.");
    if (is_typed || (!t->mode.weak_literals && !ir_is_constant(result.leaves[0])))
        marks &= ~(unsigned)MARK_WEAK;
    if (!is_bool(result.type) || !ir_is_constant(result.leaves[0]))
        marks &= ~(unsigned)MARK_LITERAL;
    if (!is_signed(result.type) || !is_operator || string_equal(call->name, "operator.neg"))
        marks &= ~(unsigned)MARK_UNSIGNED;
    return (Operand){type_with_marks(t->c, result.type, marks | result.type->marks), result.leaves};
}

Operand call_best_row(Typer *t, Rows rows, const Call *call) {
    Call best = {0};
    const Overload *winner = NULL;
    Cost lowest = NO_FIT;
    VEC_EACH (row, rows) {
        Call attempt = *call;
        attempt.row = *row;
        if ((*row)->parameters && !place_keywords(t, &attempt)) continue;
        if (!(*row)->signatures) {
            Operand result = attempt.keywords.count && !((*row)->flags & BUILTIN_KEYWORDS)
                                 ? DECLINED
                                 : (*row)->typer(t, &attempt);
            if (result.type) return result;
            continue;
        }
        const Overloads *overloads = overloads_of(t, *row);
        VEC_EACH (overload, *overloads) {
            Cost cost = overload_cost(overload, &attempt);
            if (cost >= lowest) continue;
            best = attempt;
            winner = overload;
            lowest = cost;
        }
    }
    if (!winner) return DECLINED;
    if (t->c->settings.target == TARGET_CUDA && best.row->lowest_sm > t->c->settings.lowest_sm)
        return fail(
            t, arena_printf(t->arena, "compile with `-arch=sm_%u` or newer", best.row->lowest_sm),
            "`%s` does not exist on sm_%u", display_name(call->name), t->c->settings.lowest_sm);
    for (size_t i = 0; i < winner->parameters.count; i++)
        if (winner->parameters.items[i].type)
            best.args.items[i] = convert(t, best.args.items[i], winner->parameters.items[i].type);
    best.result = winner->result;
    return best.row->typer ? best.row->typer(t, &best) : emit_row(t, &best);
}

const char *display_name(const char *name) {
    static const char *const hidden[] = {"builtins.", "numba.", "array.", "number.", "tuple."};
    for (size_t i = 0; i < COUNT_OF(hidden); i++)
        if (starts_with(name, hidden[i])) return name + strlen(hidden[i]);
    return name;
}

/* Where a number is wanted, an array with no axes gives its element. False if there is none. */
static bool load_only_elements(Typer *t, Operands args) {
    bool has_any = false;
    VEC_EACH (arg, args) {
        if (!is_array(arg->type) || arg->type->ndim) continue;
        *arg = load_value(t, arg->type->element, arg->leaves[0]);
        has_any = true;
    }
    return has_any;
}

/* NumPy's functions take a list where they take an array. */
static bool makes_first_an_array(Typer *t, const Call *call) {
    if (!call->args.count || !is_listed(call->args.items[0].type) ||
        !starts_with(call->name, "numpy.") || !spreads_arrays(t))
        return false;
    call->args.items[0] = apply(t, "_pyk.array", OPERANDS(call->args.items[0]));
    return true;
}

static bool iterates_arguments(const char *name) {
    return has_word(
        " builtins.enumerate builtins.list builtins.reversed builtins.zip itertools.product ",
        name);
}

static Operand call_by_rules(Typer *t, const Call *call) {
    if (has_error(call->args)) return error_operand();
    Operand defined = refuse_bytes(t, call);
    if (!defined.type) defined = call_special_method(t, call);
    if (defined.type) return defined;
    Rows rows = builtin_rows(t->inference, call->name);
    if (rows.count && (rows.items[0]->flags & BUILTIN_HOST) && !is_host_code(t))
        return refuse_host_builtin(t, call->name);
    if (!rows.count && !call->spelling) {
        Operand method = call_ufunc_method(t, call);
        return method.type ? method : report_unsupported(t, call->name);
    }
    Call prepared = *call;
    prepared.args = (Operands){0};
    bool is_raw = rows.count && (rows.items[0]->flags & BUILTIN_RAW);
    VEC_EACH (arg, call->args) VEC_PUSH(t->arena, prepared.args, is_raw ? *arg : unwrap(t, *arg));
    VEC_EACH (arg, prepared.args)
        if (is_text(arg->type) && iterates_arguments(call->name)) *arg = as_items(t, *arg);
    Operand by_path = call_builtin_on_unions(t, &prepared);
    if (by_path.type) return by_path;
    if (call->node && starts_with(call->name, "numpy.") && is_interpreted(t))
        pass_python_integers(t, prepared.args);
    Operand in_dialect =
        t->mode.rules == RULES_NUMBA_CPU ? call_as_numba_cpu(t, &prepared) : DECLINED;
    if (!in_dialect.type) in_dialect = call_as_numpy(t, &prepared);
    if (!in_dialect.type && t->mode.rules == RULES_PYTHON)
        in_dialect = call_as_python(t, &prepared);
    if (in_dialect.type) return in_dialect;
    if (t->mode.weak_literals && has_peer_operands(call->name, prepared.args))
        adapt_weak_numbers(t, prepared.args);
    Operand result = call_best_row(t, rows, &prepared);
    if (result.type) return inherit_marks(t, result, call);
    return load_only_elements(t, prepared.args) || makes_first_an_array(t, &prepared)
               ? call_by_rules(t, &prepared)
               : report_misfit(t, rows, call);
}

Operand call_builtin(Typer *t, const Call *call) {
    Operand change = change_box(t, call);
    if (change.type) return change;
    uint32_t first_id = t->b.fn->node_count;
    Call unmarked = *call;
    unbox_arguments(t, &unmarked);
    unsigned mark = take_placing_marks(t, &unmarked);
    call = &unmarked;
    Operand result = call_by_rules(t, call);
    if (call->node && is_interpreted(t)) check_new_elements(t, call, result);
    if (t->mode.dialect == RULES_PYTHON) result = with_python_marks(t, call, result);
    if (call->node) note_order(t, call, result, first_id);
    if (call->args.count) result = as_new_view(t, call->name, call->args.items[0], result);
    return all_placed(t, result, mark);
}

Operand apply(Typer *t, const char *name, Operands args) {
    return call_builtin(t, &(Call){.name = name, .args = args});
}
