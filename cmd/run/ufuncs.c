#include "cmd/run/ufuncs.h"

#include <string.h>

#include "cmd/run/results.h"
#include "frontend/syntax/core_layout.h"
#include "runtime/stub/ufunc/api.h"

static bool read_keyword(Compilation *k, const char *word, UfuncCall *call) {
    RunArguments read = {0};
    if (!read_arguments(k->c, k->ev, LIST_OF(Strings, const char *, strchr(word, '=') + 1), &read))
        return false;
    const RunValue *value = &read.values.items[0];
    Wide axis = value->number.integer;
    bool is_axis = starts_with(word, "axis="), is_none = value->type == type_none;
    if (!is_none && !(is_axis ? is_integer(value->type) && axis > INT32_MIN && axis <= INT32_MAX
                              : is_number(value->type))) {
        diag_error(&k->c->diags, (Span){0}, "cannot use `%s`: it must be %s or None", word,
                   is_axis ? "a small integer" : "a number");
        return false;
    }
    if (is_axis)
        call->axis = is_none ? PYK_ALL_AXES : (int32_t)axis;
    else
        call->initial = is_none ? NULL : &value->number;
    return true;
}

static bool read_words(Compilation *k, Strings words, RunArguments *arguments, UfuncCall *call) {
    Strings operands = {0};
    VEC_EACH (word, words) {
        bool is_keyword =
            call->reduces && (starts_with(*word, "axis=") || starts_with(*word, "initial=") ||
                              starts_with(*word, "init="));
        if (is_keyword && !read_keyword(k, *word, call)) return false;
        if (!is_keyword) VEC_PUSH(k->c->arena, operands, *word);
    }
    return read_arguments(k->c, k->ev, operands, arguments);
}

static const Type *element_of(const Type *type) {
    return is_array(type) ? type->element : type;
}

/* The signature as one of the whole operands, so that choose_signature can judge it: an array must
 * have exactly the type of its elements, and a number converts. */
static Signature as_given(Compiler *c, const Signature *signature, RunValues values) {
    Signature given = {0};
    for (size_t i = 0; i < values.count; i++) {
        const Type *type =
            i < signature->parameters.count ? signature->parameters.items[i] : signature->result;
        const Type *value = values.items[i].type;
        type = element_of(type ? type : value);
        VEC_PUSH(c->arena, given.parameters,
                 is_array(value) ? type_array(c, type, value->ndim, LAYOUT_ANY, false) : type);
    }
    return given;
}

static bool choose_loop(Compilation *k, const Entry *entry, RunValues values, bool reduces,
                        Signature *chosen) {
    Arena *arena = k->c->arena;
    Signatures all = {0}, choices = {0};
    VEC_EACH (overload, entry->overloads) {
        VEC_PUSH(arena, all, overload->signature);
        VEC_PUSH(arena, choices, as_given(k->c, &overload->signature, values));
    }
    Symbols names = parameter_names(arena, entry->jit->function);
    if (reduces) names.count = 2;
    VEC_PUSH(arena, names, "out");
    Signature best;
    if (!choose_signature(k->c, entry->name, names, choices, values, &best)) return false;
    for (size_t i = all.count; i--;)
        if (types_equal(choices.items[i].parameters, best.parameters)) *chosen = all.items[i];
    return true;
}

static bool types_from_values(Compilation *k, const Entry *entry, RunValues values, size_t count,
                              Signature *chosen) {
    EntrySearch search = entry_search(k);
    if (values.count < count) {
        Diag *diag = diag_error(&k->c->diags, (Span){0},
                                "`%s` has no signature, so the types of its outputs are not known",
                                entry->name);
        offer_signature(&search, entry, diag, "pass the outputs too, or add");
        return false;
    }
    for (size_t i = 0; i < count; i++)
        VEC_PUSH(k->c->arena, chosen->parameters,
                 operand_type_for(&search, entry, i, element_of(values.items[i].type)->plain));
    if (values.count > count) chosen->result = element_of(values.items[count].type);
    return true;
}

static bool check_operands(Compilation *k, const Entry *entry, RunValues values, size_t inputs,
                           size_t outputs) {
    if (values.count != inputs && values.count != inputs + outputs) {
        diag_error(
            &k->c->diags, (Span){0},
            "`%s` takes %zu input%s, and then %zu output%s or none, but is given %zu argument%s",
            entry->name, inputs, plural(inputs), outputs, plural(outputs), values.count,
            plural(values.count));
        return false;
    }
    for (size_t i = 0; i < values.count; i++) {
        if (is_number(element_of(values.items[i].type)) && (i < inputs || values.items[i].file))
            continue;
        diag_error(&k->c->diags, (Span){0}, "argument %zu of `%s` must be %san array of numbers",
                   i + 1, entry->name, i < inputs ? "a number or " : "");
        return false;
    }
    return true;
}

bool read_ufunc_call(Compilation *k, const Entry *entry, Strings words, RunArguments *arguments,
                     UfuncCall *call, Signature *chosen) {
    call->reduces |= entry->kind == ENTRY_REDUCTION;
    call->axis = entry->kind == ENTRY_REDUCTION ? PYK_ALL_AXES : 0;
    if (!read_words(k, words, arguments, call)) return false;
    RunValues values = arguments->values;
    size_t inputs = entry->overloads.count
                        ? entry->overloads.items[0].signature.parameters.count
                        : parameter_names(k->c->arena, entry->jit->function).count;
    CoreLayout layout = {.input_count = call->reduces ? 1 : inputs};
    if (entry->kind == ENTRY_GUFUNC) parse_layout(k->c->arena, entry->jit->layout, &layout);
    size_t outputs = entry->kind == ENTRY_GUFUNC ? layout.cores.count - layout.input_count : 1;
    if (!check_operands(k, entry, values, layout.input_count, outputs)) return false;
    if (call->reduces && (inputs < 2 || entry->kind == ENTRY_GUFUNC)) {
        diag_error(&k->c->diags, (Span){0},
                   "`%s` has no `reduce`, which is for ufuncs of two inputs", entry->name);
        return false;
    }
    RunValue folded[] = {values.items[0], values.items[0], VEC_LAST(values)};
    if (call->reduces)
        values = (RunValues){folded, entry->overloads.count ? values.count + 1 : 3, 0};
    if (entry->overloads.count) return choose_loop(k, entry, values, call->reduces, chosen);
    return types_from_values(k, entry, values,
                             call->reduces        ? 2
                             : layout.cores.count ? layout.cores.count
                                                  : inputs,
                             chosen);
}

static bool add_output(Compiler *c, RunArguments *arguments, Geometry shape, size_t index,
                       size_t count) {
    NpyFile *file = new_result_file(c, shape.element, shape.ndim, shape.shape, index, count);
    if (!file) return false;
    VEC_PUSH(c->arena, arguments->files, file);
    VEC_PUSH(c->arena, arguments->values,
             (RunValue){.type = shape.element, .file = file, .geometry = file->geometry});
    return true;
}

static bool add_reduced_output(Compilation *k, const UfuncCall *call, RunArguments *arguments) {
    const EntryPoint *entry = k->program.entries.items[0];
    const Geometry *terms = &arguments->values.items[0].geometry;
    Geometry shape = {.element = entry->ufunc->operands.items[0].element};
    int64_t folded = call->axis < 0 ? call->axis + (int64_t)terms->ndim : call->axis;
    for (size_t axis = 0; call->axis != PYK_ALL_AXES && axis < terms->ndim; axis++)
        if ((int64_t)axis != folded) shape.shape[shape.ndim++] = terms->shape[axis];
    if (entry->ufunc->reduce_plan)
        return arguments->values.count > 1 || add_output(k->c, arguments, shape, 0, 1);
    diag_error(&k->c->diags, entry->span,
               "`%s` has no `reduce`, which needs two inputs and a result of one type",
               entry->name);
    return false;
}

/* Finds the shape of the loop over the inputs, and the extents of the named dimensions. */
static Geometry loop_shape(const Ufunc *ufunc, RunValues values, int64_t *extents) {
    Geometry loop = {0};
    int64_t reversed[LIMIT_DIMENSIONS];
    for (size_t i = 0; i < ufunc->input_count; i++) {
        const Geometry *given = &values.items[i].geometry;
        CoreAxes core = ufunc->operands.items[i].core;
        if (given->ndim < core.count) continue;
        size_t outer = given->ndim - core.count;
        for (size_t axis = 0; axis < core.count; axis++)
            extents[core.items[axis]] = given->shape[outer + axis];
        for (size_t back = 0; back < outer; back++) {
            if (back == loop.ndim) reversed[loop.ndim++] = 1;
            if (reversed[back] == 1) reversed[back] = given->shape[outer - 1 - back];
        }
    }
    for (size_t axis = 0; axis < loop.ndim; axis++)
        loop.shape[axis] = reversed[loop.ndim - 1 - axis];
    return loop;
}

/* A result's type may be known only now. An input can be converted, but not what is written. */
static bool check_written(Compilation *k, const RunValue *value, const UfuncOperand *operand) {
    if (!operand->is_written || (value->file && value->geometry.element == operand->element))
        return true;
    Arena *arena = k->c->arena;
    diag_help(diag_error(&k->c->diags, (Span){0},
                         "`%s` writes `%s` to `%s`, and this `%s` does not fit",
                         k->entries.items[0].name, type_name(arena, operand->element),
                         operand->name, type_name(arena, value->type)),
              "arrays are never converted: save it with that dtype, or give the types in --sig");
    return false;
}

bool add_ufunc_outputs(Compilation *k, const UfuncCall *call, RunArguments *arguments) {
    const Ufunc *ufunc = k->program.entries.items[0]->ufunc;
    for (size_t i = 0; i < arguments->values.count; i++) {
        const UfuncOperand *operand =
            call->reduces && i ? &VEC_LAST(ufunc->operands) : &ufunc->operands.items[i];
        if (!check_written(k, &arguments->values.items[i], operand)) return false;
    }
    if (call->reduces) return add_reduced_output(k, call, arguments);
    int64_t extents[UFUNC_MOST_DIMENSIONS] = {0};
    Geometry loop = loop_shape(ufunc, arguments->values, extents);
    for (size_t i = arguments->values.count; i < ufunc->operands.count; i++) {
        Geometry shape = loop;
        shape.element = ufunc->operands.items[i].element;
        VEC_EACH (axis, ufunc->operands.items[i].core)
            if (shape.ndim < LIMIT_DIMENSIONS) shape.shape[shape.ndim++] = extents[*axis];
        if (!add_output(k->c, arguments, shape, i - ufunc->input_count,
                        ufunc->operands.count - ufunc->input_count))
            return false;
    }
    return true;
}
