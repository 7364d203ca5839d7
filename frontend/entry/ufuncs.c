/* What `@vectorize`, `@guvectorize` and `@cuda.reduce` ask of a function and its signatures. */
#include "frontend/entry/search.h"
#include "frontend/syntax/core_layout.h"

static const char LAYOUT_FORM[] =
    "a layout names each operand's dimensions, as in \"(m,n),(n)->(m)\"; `()` is a scalar";

static const char *decorator_of(const Entry *entry) {
    return entry->kind == ENTRY_UFUNC    ? "vectorize"
           : entry->kind == ENTRY_GUFUNC ? "guvectorize"
                                         : "cuda.reduce";
}

static bool refuse(Diag *diag, const char *help) {
    diag_help(diag, "%s", help);
    return false;
}

/* Numba's ufunc objects are not bound to an instance, so `self` would be an operand. */
static bool check_no_self(const EntrySearch *s, const Entry *entry, Symbols names) {
    if (!names.count ||
        !(string_equal(names.items[0], "self") || string_equal(names.items[0], "cls")))
        return true;
    bool is_operand = entry->overloads.count &&
                      entry->overloads.items[0].signature.parameters.count == names.count;
    if (is_operand && is_number(entry->overloads.items[0].signature.parameters.items[0]))
        return true;
    return refuse(
        diag_error(
            &s->c->diags, entry->jit->span,
            "`%s` is a method, but a `@%s` function takes only its operands, and has no `%s`",
            entry->name, decorator_of(entry), names.items[0]),
        "make it a plain function or a `@staticmethod`, and pass the fields that it needs as "
        "further operands");
}

static bool check_layout(const EntrySearch *s, const Entry *entry, Symbols names) {
    Diags *diags = &s->c->diags;
    const Jit *jit = entry->jit;
    if (!jit->layout)
        return refuse(diag_error(diags, jit->span,
                                 "`guvectorize` needs a layout string after its signatures"),
                      LAYOUT_FORM);
    CoreLayout layout;
    const char *problem = parse_layout(s->c->arena, jit->layout, &layout);
    if (problem) {
        Diag *diag =
            diag_error(diags, jit->span, "the layout of `%s` is wrong: %s", entry->name, problem);
        return refuse(diag, starts_with(problem, "no input")
                                ? "add an input with that dimension, even if only its shape is used"
                                : LAYOUT_FORM);
    }
    size_t count = layout.cores.count;
    if (function_takes(jit->function, count)) return true;
    return refuse(diag_error(diags, jit->span,
                             "the layout has %zu operand%s, but `%s` has %zu parameter%s", count,
                             plural(count), entry->name, names.count, plural(names.count)),
                  "a `@guvectorize` function takes its inputs and then its outputs, and stores "
                  "into those instead of returning");
}

bool check_ufunc_kind(const EntrySearch *s, const Entry *entry) {
    Symbols names = parameter_names(s->c->arena, entry->jit->function);
    if (!check_no_self(s, entry, names)) return false;
    if (entry->kind == ENTRY_GUFUNC && !check_layout(s, entry, names)) return false;
    bool is_binary = function_takes(entry->jit->function, 2);
    if (entry->kind == ENTRY_REDUCTION && !is_binary)
        return refuse(diag_error(&s->c->diags, entry->jit->span,
                                 "`%s` has %zu parameter%s, but a `@cuda.reduce` function has two",
                                 entry->name, names.count, plural(names.count)),
                      "it combines two values into one, as in `lambda a, b: a + b`");
    if (names.count && names.count < UFUNC_MOST_OPERANDS) return true;
    return refuse(diag_error(&s->c->diags, entry->jit->span,
                             "`%s` has %zu parameters, but a `@%s` function has 1 to %d",
                             entry->name, names.count, decorator_of(entry),
                             UFUNC_MOST_OPERANDS - 1),
                  "write it as a `@cuda.jit` kernel");
}

static bool check_elementwise(const EntrySearch *s, const Entry *entry, const Overload *overload) {
    Arena *arena = s->c->arena;
    Types types = overload->signature.parameters;
    const Type *result = overload->signature.result;
    for (size_t i = 0; i <= types.count; i++) {
        const Type *type = i < types.count ? types.items[i] : result;
        if (!type || is_number(type)) continue;
        Diag *diag = diag_error(
            &s->c->diags, overload->span,
            "a `@%s` function works on one element at a time, so it cannot %s `%s`",
            decorator_of(entry), i < types.count ? "take" : "return", type_name(arena, type));
        return refuse(diag, entry->kind == ENTRY_UFUNC
                                ? "give the types of the elements, as in \"float32(float32)\"; for "
                                  "rows or several outputs, use `@guvectorize`"
                                : "give the type of an element twice, as in (float32, float32)");
    }
    if (entry->kind == ENTRY_UFUNC || (types.count == 2 && types.items[0] == types.items[1] &&
                                       (!result || result == types.items[0])))
        return true;
    return refuse(
        diag_error(&s->c->diags, overload->span,
                   "a reduction takes two values of its array's type, and returns that type"),
        "give one type twice, as in (float32, float32)");
}

static bool check_core(const EntrySearch *s, const Overload *overload,
                       const UfuncOperand *operand) {
    const Type *type = operand->type;
    size_t rank = operand->core.count;
    bool is_scalar = is_number(type) && !rank && !operand->is_written;
    bool fits = is_array(type) && (type->ndim == rank || (!rank && type->ndim == 1));
    if (is_number(operand->element) && (is_scalar || fits)) return true;
    Arena *arena = s->c->arena;
    Diag *diag = diag_error(
        &s->c->diags, overload->span,
        "`%s` is declared `%s`, but the layout makes it %s of %zu dimension%s%s", operand->name,
        type_name(arena, type), operand->is_written ? "an output" : "an input", rank, plural(rank),
        is_number(operand->element) ? "" : ", which holds numbers");
    const Type *element = is_number(operand->element) ? operand->element : type_float64;
    if (rank || operand->is_written)
        diag_help(diag, "declare it `%s`%s",
                  type_name(arena, type_array(s->c, element, rank ? rank : 1, LAYOUT_ANY, false)),
                  rank ? "" : ", and store into its element 0");
    else
        diag_help(diag, "declare it `%s`", type_name(arena, element));
    return false;
}

bool check_ufunc_signature(const EntrySearch *s, const Entry *entry, const Overload *overload) {
    if (entry->kind != ENTRY_GUFUNC) return check_elementwise(s, entry, overload);
    const Signature *signature = &overload->signature;
    if (signature->result && signature->result != type_none)
        return refuse(
            diag_error(&s->c->diags, overload->span, "a `@guvectorize` function cannot return `%s`",
                       type_name(s->c->arena, signature->result)),
            "declare it `void(...)`, and store into an output parameter after the inputs");
    const Ufunc *ufunc = describe_ufunc(s, entry, signature);
    if (ufunc->operands.count != signature->parameters.count)
        return refuse(diag_error(&s->c->diags, overload->span,
                                 "this signature has %zu types, but the layout has %zu operands",
                                 signature->parameters.count, ufunc->operands.count),
                      "give one type for each input and output");
    VEC_EACH (operand, ufunc->operands)
        if (!check_core(s, overload, operand)) return false;
    return true;
}

Ufunc *describe_ufunc(const EntrySearch *s, const Entry *entry, const Signature *signature) {
    Arena *arena = s->c->arena;
    Symbols names = parameter_names(arena, entry->jit->function);
    Types types = signature->parameters;
    CoreLayout layout = {.input_count = types.count};
    const char *text = entry->kind == ENTRY_GUFUNC ? entry->jit->layout : NULL;
    if (text) parse_layout(arena, text, &layout);
    Ufunc *ufunc = ARENA_NEW(arena, Ufunc);
    *ufunc = (Ufunc){.input_count = layout.input_count,
                     .layout = text,
                     .dimensions = layout.dimensions,
                     .only_reduces = entry->kind == ENTRY_REDUCTION};
    for (size_t i = 0; i < (text ? layout.cores.count : types.count); i++) {
        const Type *type = i < types.count ? types.items[i] : type_none;
        VEC_PUSH(arena, ufunc->operands,
                 (UfuncOperand){names.items[i], type, is_array(type) ? type->element : type,
                                .core = text ? layout.cores.items[i] : (CoreAxes){0},
                                .is_written = i >= layout.input_count});
    }
    return ufunc;
}

const Type *operand_type_for(const EntrySearch *s, const Entry *entry, size_t index,
                             const Type *element) {
    CoreLayout layout;
    if (entry->kind != ENTRY_GUFUNC || !entry->jit->layout ||
        parse_layout(s->c->arena, entry->jit->layout, &layout) || index >= layout.cores.count)
        return element;
    size_t rank = layout.cores.items[index].count;
    if (!rank && index < layout.input_count &&
        !parameter_usages(s, entry->jit->function)[index].rank)
        return element;
    return type_array(s->c, element, rank ? rank : 1, LAYOUT_ANY, false);
}

void explain_ufunc_error(const EntrySearch *s, const Entry *entry, const Ufunc *ufunc,
                         Diag *error) {
    Span body = entry->jit->function->tree->span;
    if (error->span.source != body.source || error->span.begin < body.begin ||
        error->span.end > body.end)
        return;
    const Usage *usages = parameter_usages(s, entry->jit->function);
    for (size_t i = 0; i < ufunc->input_count; i++) {
        const UfuncOperand *operand = &ufunc->operands.items[i];
        if (!usages[i].rank || is_array(operand->type) ||
            !has_identifier(span_text(error->span), operand->name))
            continue;
        diag_note(error, entry->jit->span,
                  "`@%s` runs the loop, and gives the function one element at a time as `%s`",
                  decorator_of(entry), operand->name);
        if (entry->kind == ENTRY_GUFUNC)
            diag_help(error, "use `%s` as a number, or give it a dimension in the layout",
                      operand->name);
        else
            diag_help(error,
                      "drop the loop and return the result for that element, as in `return %s * "
                      "2`; to work on whole rows, use `@guvectorize`",
                      operand->name);
        return;
    }
}
