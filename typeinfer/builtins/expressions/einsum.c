/* The subscripts of `np.einsum`. Each operand becomes a view whose axes are the result's and then
 * those that are summed over, so that the prelude need only multiply and sum. */
#include <ctype.h>
#include <string.h>

#include "typeinfer/builtins/expressions/nests.h"

/* A label is a letter, or for an axis under `...` its distance from the last such, plus one. */
typedef VEC(char) Labels;

static size_t occurrences(Labels labels, char label) {
    size_t count = 0;
    VEC_EACH (each, labels) count += *each == label;
    return count;
}

/* `...` stands for `spanned` axes. False after reporting. */
static bool read_labels(Typer *t, const char *text, size_t spanned, Labels *labels) {
    for (const char *at = text; *at; at++) {
        if (at == strstr(text, "...")) {
            for (size_t n = spanned; n; n--) VEC_PUSH(t->arena, *labels, (char)n);
            at += 2;
        } else if (isalpha((unsigned char)*at)) {
            VEC_PUSH(t->arena, *labels, *at);
        } else if (*at != ' ') {
            fail(t, "write them as in \"ij,jk->ik\"", "`%s` is not a list of subscripts", text);
            return false;
        }
    }
    return true;
}

/* Raises `widest` to the number of axes under its `...`. False after reporting. */
static bool read_input(Typer *t, const char *text, size_t ndim, Labels *labels, size_t *widest) {
    Labels letters = {0};
    if (!read_labels(t, text, 0, &letters)) return false;
    if (letters.count > ndim || (letters.count < ndim && !strstr(text, "..."))) {
        fail(t, "give each axis one letter, or cover several with `...`",
             "the subscripts `%s` do not fit an array with %zu dimension%s", text, ndim,
             plural(ndim));
        return false;
    }
    if (ndim - letters.count > *widest) *widest = ndim - letters.count;
    return read_labels(t, text, ndim - letters.count, labels);
}

/* Without `->`, the result has the letters that occur once, in order. False after reporting. */
static bool read_output(Typer *t, const char *text_or_null, Labels inputs, size_t widest,
                        Labels *output) {
    if (!read_labels(t, text_or_null ? text_or_null : "...", widest, output)) return false;
    for (char letter = 'A'; !text_or_null && letter <= 'z'; letter++)
        if (occurrences(inputs, letter) == 1) VEC_PUSH(t->arena, *output, letter);
    bool fits = !widest || occurrences(*output, 1);
    VEC_EACH (label, *output)
        fits &= occurrences(*output, *label) == 1 && occurrences(inputs, *label);
    if (!fits)
        fail(t, "after `->`, write each letter at most once, and `...` if an operand has it",
             "the subscripts of the result do not match those of the operands");
    return fits;
}

/* A label that it lacks is broadcast, and one that it repeats goes along a diagonal. */
static Operand aligned(Typer *t, View view, Labels own, Labels all) {
    View result = {view.element, LAYOUT_ANY, view.readonly, view.address, {0}, {0}};
    VEC_EACH (label, all) {
        IrNode *extent = NULL, *stride = ir_int64(&t->b, 0);
        for (size_t axis = 0; axis < own.count; axis++) {
            if (own.items[axis] != *label) continue;
            if (extent)
                ir_raise_if(
                    &t->b, ir_binary(&t->b, IR_NE, extent, view.shape.items[axis]), "ValueError",
                    "dimensions in single operand for collapsing index don't match (%d != %d)",
                    IR_LIST(extent, view.shape.items[axis]));
            extent = view.shape.items[axis];
            stride = ir_binary(&t->b, IR_ADD, stride, view.strides.items[axis]);
        }
        VEC_PUSH(t->arena, result.shape, extent ? extent : ir_int64(&t->b, 1));
        VEC_PUSH(t->arena, result.strides, stride);
    }
    return view_operand(t, result);
}

/* Unlike split_list, this keeps the empty subscripts of a scalar. */
static Strings split_inputs(Arena *arena, const char *text) {
    Strings inputs = {0};
    for (const char *at = text;; at++) {
        size_t length = strcspn(at, ",-");
        VEC_PUSH(arena, inputs, arena_string(arena, at, length));
        at += length;
        if (*at != ',') return inputs;
    }
}

/* `_pyk.aligned(subscripts, arrays)` gives the views, and the rank of the result. */
Operand align_by_subscripts(Typer *t, const Call *call) {
    const char *text = call->args.items[0].type->name, *arrow = strstr(text, "->");
    Operands arrays = members(t, call->args.items[1]);
    Strings inputs = split_inputs(t->arena, text);
    if (inputs.count != arrays.count || strchr(text, '-') != arrow)
        return fail(t, "write subscripts for each operand, as in \"ij,jk->ik\"",
                    "`%s` does not describe %zu operand%s", text, arrays.count,
                    plural(arrays.count));
    Labels *own = ARENA_ARRAY(t->arena, Labels, arrays.count), used = {0}, all = {0};
    size_t widest = 0;
    for (size_t i = 0; i < arrays.count; i++) {
        if (!read_input(t, inputs.items[i], arrays.items[i].type->ndim, &own[i], &widest))
            return error_operand();
        VEC_EACH (label, own[i]) VEC_PUSH(t->arena, used, *label);
    }
    if (!read_output(t, arrow ? arrow + 2 : NULL, used, widest, &all)) return error_operand();
    Operand rank = python_number(t, literal_int(t, (int64_t)all.count));
    VEC_EACH (label, used)
        if (!occurrences(all, *label)) VEC_PUSH(t->arena, all, *label);
    if (all.count > LIMIT_DIMENSIONS)
        return fail(t, "do it in several steps", "this has more than %d different subscripts",
                    LIMIT_DIMENSIONS);
    for (size_t i = 0; i < arrays.count; i++)
        arrays.items[i] = aligned(t, view_of(arrays.items[i]), own[i], all);
    return tuple_of(t, OPERANDS(tuple_of(t, arrays), rank));
}
