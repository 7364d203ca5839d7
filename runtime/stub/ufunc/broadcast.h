/* A call of a ufunc or gufunc, whose operands are matched with one another by NumPy's rules. */
#pragma once

#include "runtime/stub/ufunc/loop.h"
#include "runtime/stub/ufunc/overlap.h"

typedef struct {
    const pyk_ufunc *ufunc;
    pyk_call *state;
    pyk_view views[PYK_MOST_OPERANDS];
    int ndim;
    int64_t shape[2 * PYK_MOST_AXES]; /* of the loop, with room for a core after it */
    int64_t extents[PYK_MOST_AXES];   /* of the named dimensions */
    int is_in_place;
} pyk_ufunc_call;

/* The view's axis that lines up with the loop's, or a negative number. */
PYK_HELPER int pyk_own_axis(const pyk_ufunc_call *call, const pyk_view *view, int axis) {
    return axis - call->ndim + view->ndim - view->type->rank;
}

PYK_COLD pyk_status pyk_cannot_broadcast(const pyk_view *a, const pyk_view *b) {
    pyk_shape_text first, second;
    return pyk_fail(PYK_E_ARG, "%s and %s do not broadcast: their shapes are %s and %s",
                    a->type->label, b->type->name, pyk_show_shape(&first, a->ndim, a->shape),
                    pyk_show_shape(&second, b->ndim, b->shape));
}

PYK_HELPER pyk_status pyk_broadcast_axis(pyk_ufunc_call *call, int axis) {
    const pyk_view *giver = NULL;
    call->shape[axis] = 1;
    for (const pyk_view *view = call->views; view < call->views + call->ufunc->operands; view++) {
        int own = pyk_own_axis(call, view, axis);
        if (own < 0 || view->shape[own] == 1) continue;
        if (giver && view->shape[own] != call->shape[axis])
            return pyk_cannot_broadcast(giver, view);
        giver = view;
        call->shape[axis] = view->shape[own];
    }
    return 0;
}

PYK_HELPER pyk_status pyk_match_core(pyk_ufunc_call *call, const pyk_view *view) {
    const pyk_operand_type *type = view->type;
    for (int axis = 0; axis < type->rank; axis++) {
        int64_t extent = view->shape[view->ndim - type->rank + axis],
                *known = &call->extents[(int)type->axes[axis]];
        if (*known >= 0 && *known != extent)
            return pyk_fail(PYK_E_ARG, "%s has %lld elements along `%s`, which is %lld elsewhere",
                            type->label, (long long)extent,
                            call->ufunc->dimension_names[(int)type->axes[axis]], (long long)*known);
        call->shape[call->ndim + axis] = *known = extent;
    }
    if (type->layout != 's' && !pyk_has_dense_core(view, type->layout))
        return pyk_fail(PYK_E_ARG,
                        "%s must be contiguous in its last %d dimensions, as its signature says",
                        type->label, type->rank);
    if (!type->is_written) return 0;
    /* As in numba-cuda, a gufunc's output may leave out the loop's leading axes of one element. */
    int ndim = call->ndim + type->rank, absent = 0;
    while (call->ufunc->dimensions && ndim - absent > view->ndim && call->shape[absent] == 1)
        absent++;
    return pyk_check_output(view, ndim - absent, call->shape + absent);
}

PYK_HELPER pyk_status pyk_check_overlaps(pyk_ufunc_call *call) {
    const pyk_view *views = call->views;
    call->is_in_place = 0;
    for (int i = 0; i < call->ufunc->operands; i++) {
        for (int other = 0; other < i; other++) {
            if (!views[i].type->is_written && !views[other].type->is_written) continue;
            int may_coincide = other < call->ufunc->inputs && !call->ufunc->needs_operands_apart;
            if (may_coincide && pyk_views_coincide(&views[i], &views[other]))
                call->is_in_place = 1;
            else if (pyk_views_overlap(&views[i], &views[other]))
                return pyk_fail(PYK_E_ARG, "%s %soverlaps %s", views[i].type->label,
                                may_coincide ? "partly " : "", views[other].type->name);
        }
    }
    return 0;
}

PYK_HELPER pyk_status pyk_match_operands(pyk_ufunc_call *call, const pyk_operand *operands) {
    const pyk_ufunc *ufunc = call->ufunc;
    pyk_status status = 0;
    call->ndim = 0;
    for (int i = 0; i < ufunc->operands; i++) {
        if ((status = pyk_read_operand(&ufunc->types[i], &operands[i], &call->views[i])))
            return status;
        if (call->views[i].ndim - ufunc->types[i].rank > call->ndim)
            call->ndim = call->views[i].ndim - ufunc->types[i].rank;
    }
    for (int i = 0; i < ufunc->dimensions; i++) call->extents[i] = -1;
    for (int axis = 0; axis < call->ndim && !status; axis++)
        status = pyk_broadcast_axis(call, axis);
    for (int i = 0; i < ufunc->operands && !status; i++)
        status = pyk_match_core(call, &call->views[i]);
    return status ? status : pyk_check_overlaps(call);
}

/* The items go in the order in which the last operand, usually the output, lies in memory. Returns
 * 0 if there are none. */
PYK_HELPER int pyk_plan_loop(const pyk_ufunc_call *call, pyk_loop *loop) {
    int operands = call->ufunc->operands, has_output = 0;
    for (int i = 0; i < operands; i++)
        has_output |= call->views[i].type->is_written && !call->views[i].is_empty;
    if (!has_output) return 0;
    pyk_begin_loop(loop, call->views, operands);
    for (int axis = call->ndim; axis--;) {
        pyk_axis added = {call->shape[axis], {0}};
        for (int i = 0; i < operands; i++) {
            int own = pyk_own_axis(call, &call->views[i], axis);
            added.stride[i] = own < 0 ? 0 : call->views[i].stride[own];
        }
        pyk_add_axis(loop, &added, operands - 1);
    }
    pyk_merge_axes(loop);
    return 1;
}

/* A plan that has no use for the cores leaves them unread. */
PYK_HELPER pyk_status pyk_launch_map(const pyk_loop *piece, const void *context) {
    const pyk_ufunc_call *call = (const pyk_ufunc_call *)context;
    int are_dense = piece->rank == 1 && !call->is_in_place;
    pyk_arguments arguments;
    pyk_pass_loop(&arguments, piece);
    for (int i = 0; i < call->ufunc->dimensions; i++) pyk_pass(&arguments, call->extents[i]);
    for (const pyk_view *view = call->views; view < call->views + piece->operands; view++) {
        are_dense &= !view->is_empty && pyk_has_dense_core(view, 'c');
        for (int axis = view->ndim - view->type->rank; axis < view->ndim; axis++)
            pyk_pass(&arguments, view->shape[axis] > 1 ? view->stride[axis] / view->type->size : 1);
    }
    pyk_pass(&arguments, are_dense);
    return call->ufunc->map(call->state, arguments.places);
}

PYK_HELPER pyk_status pyk_run_map(const pyk_ufunc *ufunc, pyk_stream stream,
                                  const pyk_operand *operands) {
    pyk_call state = pyk_begin_call(ufunc->name, stream, NULL, 0, NULL);
    pyk_ufunc_call call;
    pyk_loop loop;
    call.ufunc = ufunc;
    call.state = &state;
    pyk_status status = pyk_match_operands(&call, operands);
    if (status || !pyk_plan_loop(&call, &loop)) return status;
    return pyk_end_call(&state, pyk_launch_pieces(&loop, pyk_launch_map, &call));
}
