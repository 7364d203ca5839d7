/* A ufunc as the compiler describes it, and the checks on the operands of one call. */
#pragma once

#include "runtime/stub/call.h"
#include "runtime/stub/checks.h"
#include "runtime/stub/ufunc/api.h"
#include "runtime/stub/ufunc/limits.h"

typedef struct {
    const char *name, *label; /* "a", and "add: a" */
    int size, leaves, is_written;
    int rank;         /* of its core */
    const char *axes; /* for each axis of the core, the number of its dimension */
    char layout;      /* that the function assumes of the core: 's' for none, 'c' or 'f' */
} pyk_operand_type;

/* Launches one piece of a call. compiler/entry/ufunc_items.h says what its arguments are. */
typedef pyk_status pyk_ufunc_plan(pyk_call *call, const int64_t *bits);

typedef struct {
    const char *name;
    int inputs, operands;
    const pyk_operand_type *types;
    int dimensions;
    const char *const *dimension_names;
    pyk_ufunc_plan *map, *reduce;
    int needs_operands_apart;
} pyk_ufunc;

typedef struct {
    const void *data;
    int ndim;
    const int64_t *shape, *stride; /* `stride` is NULL for C order */
    const void *value;             /* NULL unless it may come by value */
} pyk_operand;

/* A checked operand. One that came by value has no axes and no data. */
typedef struct {
    const pyk_operand_type *type;
    uintptr_t data;
    const void *value;
    int ndim, is_empty;
    const int64_t *shape;
    int64_t stride[PYK_MOST_AXES]; /* in bytes; 0 where the extent is 1 */
} pyk_view;

PYK_HELPER int64_t pyk_least(int64_t x, int64_t y) {
    return x < y ? x : y;
}

PYK_HELPER int64_t pyk_magnitude(int64_t x) {
    return x < 0 ? -x : x;
}

PYK_HELPER pyk_status pyk_read_operand(const pyk_operand_type *type, const pyk_operand *operand,
                                       pyk_view *view) {
    int is_value = operand->ndim == PYK_BY_VALUE && operand->value;
    view->type = type;
    view->data = is_value ? 0 : (uintptr_t)operand->data;
    view->value = is_value ? operand->value : NULL;
    view->ndim = is_value ? 0 : operand->ndim;
    view->shape = operand->shape;
    view->is_empty = 0;
    if (view->ndim < type->rank || view->ndim > PYK_MOST_AXES)
        return pyk_fail(PYK_E_ARG, "%s has %d dimensions, and must have %d to %d", type->label,
                        view->ndim, type->rank, PYK_MOST_AXES);
    if (is_value) return 0;
    if (view->ndim && !view->shape) return pyk_fail(PYK_E_ARG, "%s.shape is NULL", type->label);
    pyk_status status =
        pyk_check_array(type->label, operand->data, view->ndim, view->shape, operand->stride,
                        type->size, (size_t)(type->size / type->leaves));
    if (status) return status;
    for (int axis = 0; axis < view->ndim; axis++) view->is_empty |= !view->shape[axis];
    int64_t dense = 1;
    for (int axis = view->ndim; axis--;) {
        int is_idle = view->is_empty || view->shape[axis] == 1;
        view->stride[axis] =
            is_idle ? 0 : type->size * (operand->stride ? operand->stride[axis] : dense);
        if (!is_idle && !operand->stride) dense *= view->shape[axis];
    }
    return 0;
}

typedef struct {
    char text[160];
} pyk_shape_text;

/* As Python prints it. */
PYK_COLD const char *pyk_show_shape(pyk_shape_text *shown, int ndim, const int64_t *shape) {
    char *out = shown->text,
         *last = out + sizeof shown->text - 32; /* room for a number and the end */
    int axis = 0;
    *out++ = '(';
    for (; axis < ndim && out < last; axis++)
        out += snprintf(out, 24, "%s%lld", axis ? ", " : "", (long long)shape[axis]);
    snprintf(out, 8, "%s)", axis < ndim ? ", ..." : ndim == 1 ? "," : "");
    return shown->text;
}

PYK_COLD pyk_status pyk_wrong_shape(const pyk_view *view, int ndim, const int64_t *shape) {
    pyk_shape_text given, needed;
    return pyk_fail(PYK_E_ARG, "%s has shape %s, and must have %s", view->type->label,
                    pyk_show_shape(&given, view->ndim, view->shape),
                    pyk_show_shape(&needed, ndim, shape));
}

PYK_HELPER pyk_status pyk_check_output(const pyk_view *view, int ndim, const int64_t *shape) {
    if (view->ndim != ndim) return pyk_wrong_shape(view, ndim, shape);
    for (int axis = 0; axis < ndim; axis++) {
        if (view->shape[axis] != shape[axis]) return pyk_wrong_shape(view, ndim, shape);
        if (!view->is_empty && shape[axis] > 1 && !view->stride[axis])
            return pyk_fail(PYK_E_ARG, "%s is written, so its stride along axis %d cannot be 0",
                            view->type->label, axis);
    }
    return 0;
}

/* Whether a core of the view's last `rank` axes is dense, in the order 'c' or 'f'. */
PYK_HELPER int pyk_has_dense_core(const pyk_view *view, char order) {
    int64_t step = view->type->size;
    for (int i = 0, rank = view->type->rank; i < rank && !view->is_empty; i++) {
        int axis = order == 'c' ? view->ndim - 1 - i : view->ndim - rank + i;
        if (view->shape[axis] > 1 && view->stride[axis] != step) return 0;
        step *= view->shape[axis];
    }
    return 1;
}
