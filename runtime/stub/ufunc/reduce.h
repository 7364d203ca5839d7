/* A reduction by a ufunc; compiler/entry/ufunc_reduce.c describes its plan. The order of the terms
 * follows from the shape and the axis alone, however the call is cut into pieces. */
#pragma once

#include "runtime/stub/ufunc/loop.h"
#include "runtime/stub/ufunc/overlap.h"

typedef struct {
    const pyk_ufunc *ufunc;
    pyk_call *call;
    int64_t terms, stride;
    int64_t results, adjacent; /* in all; and how many have their terms side by side, in C order */
} pyk_folding;

PYK_HELPER pyk_status pyk_launch_fold(const pyk_loop *piece, const void *context) {
    const pyk_folding *f = (const pyk_folding *)context;
    const int64_t held[] = {(int64_t)piece->data[0], (int64_t)piece->data[1]};
    pyk_arguments arguments;
    pyk_pass_loop(&arguments, piece);
    pyk_pass(&arguments, f->terms);
    pyk_pass(&arguments, f->stride);
    pyk_pass(&arguments, piece->views[1].value != NULL);
    pyk_pass(&arguments, f->results);
    pyk_pass(&arguments, f->adjacent);
    pyk_pass(&arguments, pyk_item_count(piece) > 1 &&
                             pyk_magnitude(piece->axes[0].stride[0]) < pyk_magnitude(f->stride));
    pyk_hold(f->call, held, 2);
    return f->ufunc->reduce(f->call, arguments.places);
}

PYK_HELPER pyk_status pyk_fold_axis(pyk_folding *f, const pyk_view *views, int folded) {
    pyk_loop loop;
    pyk_begin_loop(&loop, views, 2);
    for (int axis = views[0].ndim; axis--;) {
        if (axis == folded) continue;
        pyk_axis added = {views[0].shape[axis],
                          {views[0].stride[axis], views[1].stride[axis - (axis > folded)]}};
        pyk_add_axis(&loop, &added, 0);
        if (axis > folded) f->adjacent *= added.extent;
    }
    pyk_merge_axes(&loop);
    f->terms = views[0].shape[folded];
    f->stride = views[0].stride[folded];
    f->results = pyk_item_count(&loop);
    return pyk_launch_pieces(&loop, pyk_launch_fold, f);
}

/* Makes `views[0]` a dense copy of the loop's items, by reducing each as a row of one term. */
PYK_HELPER pyk_status pyk_copy_terms(const pyk_folding *f, pyk_loop *loop, pyk_view *views) {
    pyk_folding copying = {f->ufunc, f->call, 1, 0, f->terms, 1};
    int64_t stride = views[0].type->size;
    const void *initial = views[1].value;
    if (f->terms > INT64_MAX / 2 / stride)
        return pyk_fail(PYK_E_ARG, "%s has too many elements to be copied", views[0].type->label);
    loop->data[1] = (uintptr_t)pyk_scratch(f->call, f->terms * stride);
    if (f->call->status) return f->call->status;
    for (int axis = 0; axis < loop->rank; stride *= loop->axes[axis++].extent)
        loop->axes[axis].stride[1] = stride;
    views[1].value = NULL;
    pyk_status status = pyk_launch_pieces(loop, pyk_launch_fold, &copying);
    views[1].value = initial;
    views[0].data = loop->data[1];
    return status;
}

/* The terms go in C order. If one stride does not describe that, they are copied first. */
PYK_HELPER pyk_status pyk_fold_all(pyk_folding *f, pyk_view *views) {
    pyk_loop loop;
    pyk_begin_loop(&loop, views, 2);
    for (int axis = views[0].ndim; axis--;) {
        pyk_axis added = {views[0].is_empty ? 0 : views[0].shape[axis], {views[0].stride[axis]}};
        pyk_add_axis(&loop, &added, -1);
    }
    pyk_merge_axes(&loop);
    f->terms = pyk_item_count(&loop);
    f->stride = loop.rank > 1 ? views[0].type->size : loop.axes[0].stride[0];
    pyk_status status = loop.rank > 1 ? pyk_copy_terms(f, &loop, views) : 0;
    pyk_begin_loop(&loop, views, 2);
    pyk_merge_axes(&loop);
    return status ? status : pyk_launch_pieces(&loop, pyk_launch_fold, f);
}

PYK_HELPER pyk_status pyk_check_fold(const pyk_ufunc *ufunc, const pyk_view *views, int32_t axis) {
    int64_t shape[PYK_MOST_AXES];
    int ndim = 0, has_terms = axis == PYK_ALL_AXES ? !views[0].is_empty : views[0].shape[axis] > 0;
    for (int i = 0; axis != PYK_ALL_AXES && i < views[0].ndim; i++)
        if (i != axis) shape[ndim++] = views[0].shape[i];
    pyk_status status = pyk_check_output(&views[1], ndim, shape);
    if (status) return status;
    if (!has_terms && !views[1].value)
        return pyk_fail(PYK_E_ARG, "%s: an empty reduction needs an initial value", ufunc->name);
    if (pyk_views_overlap(&views[0], &views[1]))
        return pyk_fail(PYK_E_ARG, "%s overlaps %s", views[1].type->label, views[0].type->name);
    return 0;
}

/* `operands` are the terms and the results. `initial` is in host memory, or NULL. */
PYK_HELPER pyk_status pyk_run_reduction(const pyk_ufunc *ufunc, pyk_stream stream, void *workspace,
                                        size_t workspace_bytes, const pyk_operand *operands,
                                        int32_t axis, const void *initial) {
    pyk_call call = pyk_begin_call(ufunc->name, stream, workspace, workspace_bytes, NULL);
    pyk_folding f = {ufunc, &call, 0, 0, 1, 1};
    pyk_view views[2];
    if (operands[0].ndim == PYK_BY_VALUE)
        return pyk_fail(PYK_E_ARG, "%s is reduced, so it cannot come by value",
                        ufunc->types[0].label);
    pyk_status status = pyk_read_operand(&ufunc->types[0], &operands[0], &views[0]);
    if (!status) status = pyk_read_operand(&ufunc->types[2], &operands[1], &views[1]);
    if (status) return status;
    if (axis != PYK_ALL_AXES && (axis < -views[0].ndim || axis >= views[0].ndim))
        return pyk_fail(PYK_E_ARG, "%s has %d dimensions, so there is no axis %d",
                        ufunc->types[0].label, views[0].ndim, (int)axis);
    if (axis != PYK_ALL_AXES && axis < 0) axis += views[0].ndim;
    views[1].value = initial;
    if ((status = pyk_check_fold(ufunc, views, axis)) || views[1].is_empty) return status;
    status = axis == PYK_ALL_AXES ? pyk_fold_all(&f, views) : pyk_fold_axis(&f, views, axis);
    return pyk_end_call(&call, status);
}
