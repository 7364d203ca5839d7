/* A call of a gufunc. compiler/passes/ufuncs/generalised.c describes its two kernels. */
#pragma once

#include "runtime/stub/ufunc/broadcast.h"

enum {

    PYK_TILE_BYTES = 36 << 10, /* in a block, if that is enough items */
    PYK_ENOUGH_ITEMS = 7,
    PYK_MOST_TILE_BYTES = 48 << 10
};

typedef struct {
    const pyk_ufunc_call *call;
    int64_t items;                                              /* in a block */
    int64_t bytes[PYK_MOST_OPERANDS], pitch[PYK_MOST_OPERANDS]; /* of one item */
} pyk_staging;

PYK_HELPER void pyk_pass_extents(pyk_arguments *arguments, const pyk_loop *piece,
                                 const pyk_ufunc_call *call) {
    pyk_pass_loop(arguments, piece);
    for (int i = 0; i < call->ufunc->dimensions; i++) pyk_pass(arguments, call->extents[i]);
}

PYK_HELPER pyk_status pyk_launch_generalised(const pyk_loop *piece, const void *context) {
    const pyk_ufunc_call *call = (const pyk_ufunc_call *)context;
    pyk_shape shape =
        pyk_cover(pyk_item_count(piece), PYK_CORE_THREADS, PYK_CORE_THREADS, call->stream);
    pyk_arguments arguments;
    pyk_pass_extents(&arguments, piece, call);
    for (const pyk_view *view = call->views; view < call->views + piece->operands; view++)
        for (int axis = view->ndim - view->type->rank; axis < view->ndim; axis++)
            pyk_pass(&arguments, view->shape[axis] > 1 ? view->stride[axis] / view->type->size : 1);
    return pyk_launch_kernel(call->ufunc->module, call->ufunc->general.index, &shape,
                             arguments.pointers);
}

PYK_HELPER pyk_status pyk_launch_staged(const pyk_loop *piece, const void *context) {
    const pyk_staging *staging = (const pyk_staging *)context;
    const pyk_ufunc_call *call = staging->call;
    pyk_shape shape =
        pyk_cover(pyk_item_count(piece), staging->items, PYK_CORE_THREADS, call->stream);
    pyk_arguments arguments;
    pyk_pass_extents(&arguments, piece, call);
    pyk_pass(&arguments, staging->items);
    for (int i = 0; i < piece->operands; i++) {
        int64_t bytes = staging->bytes[i];
        if (!bytes) continue;
        int moves = piece->axes[0].stride[i] != 0;
        int is_wide =
            bytes % PYK_WIDEST_ACCESS == 0 && pyk_stays_aligned(piece, i, 0, PYK_WIDEST_ACCESS);
        pyk_pass(&arguments, shape.shared_bytes / PYK_WIDEST_ACCESS);
        pyk_pass(&arguments, moves ? staging->pitch[i] / PYK_WIDEST_ACCESS : 0);
        pyk_pass(&arguments, is_wide);
        pyk_pass_divisor(&arguments,
                         is_wide ? bytes / PYK_WIDEST_ACCESS : bytes / call->views[i].type->size);
        shape.shared_bytes += staging->pitch[i] * (moves ? staging->items : 1);
    }
    return pyk_launch_kernel(call->ufunc->module, call->ufunc->fast.index, &shape,
                             arguments.pointers);
}

/* Returns whether staging pays off, and leaves `items` below 1 if it cannot be done. A pitch is an
 * odd number of 16 bytes, so that neighbouring threads use different banks. */
PYK_HELPER int pyk_plan_staging(pyk_staging *staging, const pyk_loop *loop) {
    int64_t each = 0, once = 0, largest = 0, least = staging->call->ufunc->least_staged;
    staging->items = 0;
    for (int i = 0; i < loop->operands; i++) {
        const pyk_view *view = &loop->views[i];
        int64_t bytes = view->type->size;
        staging->bytes[i] = 0;
        if (!view->type->rank) continue;
        if (view->is_empty || !pyk_has_dense_core(view, 'c')) return 0;
        for (int axis = view->ndim - view->type->rank; axis < view->ndim; axis++)
            bytes *= view->shape[axis];
        if (bytes > PYK_MOST_TILE_BYTES) return 0;
        staging->bytes[i] = bytes;
        staging->pitch[i] =
            ((bytes + PYK_WIDEST_ACCESS - 1) / PYK_WIDEST_ACCESS | 1) * PYK_WIDEST_ACCESS;
        *(loop->axes[0].stride[i] ? &each : &once) += staging->pitch[i];
        if (loop->axes[0].stride[i] && bytes > largest) largest = bytes;
    }
    if (!each) return 0;
    int64_t items = (PYK_TILE_BYTES - once) / each;
    staging->items = pyk_least(
        items >= PYK_ENOUGH_ITEMS && items >= least ? items : (PYK_MOST_TILE_BYTES - once) / each,
        PYK_CORE_THREADS);
    return staging->items >= least && largest > PYK_WIDEST_ACCESS;
}

PYK_HELPER pyk_status pyk_run_generalised(const pyk_ufunc *ufunc, pyk_stream stream,
                                          const pyk_operand *operands) {
    pyk_ufunc_call call;
    pyk_loop loop;
    pyk_staging staging;
    call.ufunc = ufunc;
    call.stream = stream;
    staging.call = &call;
    pyk_status status = pyk_match_operands(&call, operands);
    if (status || !pyk_plan_loop(&call, &loop)) return status;
    if (ufunc->fast.index >= 0 && loop.rank == 1 && !call.is_in_place) {
        int pays = pyk_plan_staging(&staging, &loop);
        if (staging.items > 0 && pyk_wants_variant(1, pays))
            return pyk_launch_pieces(&loop, pyk_launch_staged, &staging);
    }
    return pyk_launch_pieces(&loop, pyk_launch_generalised, &call);
}
