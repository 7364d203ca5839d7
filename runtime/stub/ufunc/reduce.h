/* A reduction by a ufunc; compiler/passes/ufuncs/fold.c describes its kernel. The lanes and parts,
 * and so the order of the terms, follow from the shape and the axis alone. Strides and addresses
 * decide only which thread plays which lane, and how it loads. */
#pragma once

#include "runtime/stub/ufunc/loop.h"
#include "runtime/stub/ufunc/overlap.h"

enum {

    PYK_FOLD_BLOCKS = 4096, /* enough that the last few to finish do not matter */
    PYK_FOLD_PACKETS = 8    /* for a lane to be worth having */
};

typedef struct {
    const pyk_ufunc *ufunc;
    pyk_stream stream;
    void *workspace;
    size_t workspace_bytes;
    int64_t terms, stride;
    int64_t span, parts;
    int lane_bits;
} pyk_folding;

PYK_HELPER pyk_status pyk_launch_fold(const pyk_loop *piece, const void *context) {
    const pyk_folding *f = (const pyk_folding *)context;
    int64_t size = f->ufunc->types[0].size, items = pyk_item_count(piece);
    int items_are_closer =
        items > 1 && pyk_magnitude(piece->axes[0].stride[0]) < pyk_magnitude(f->stride);
    pyk_shape shape =
        pyk_cover(items, 1 << (PYK_FOLD_BITS - f->lane_bits), 1 << PYK_FOLD_BITS, f->stream);
    pyk_arguments arguments;
    shape.grid[1] = f->parts;
    pyk_pass_loop(&arguments, piece);
    pyk_pass(&arguments, f->terms);
    pyk_pass(&arguments, f->stride);
    pyk_pass(&arguments, f->span);
    pyk_pass(&arguments, f->lane_bits);
    pyk_pass(&arguments, items_are_closer ? PYK_FOLD_BITS - f->lane_bits : 0);
    pyk_pass(&arguments,
             f->stride == size && pyk_stays_aligned(piece, 0, 0, size * f->ufunc->fold.width));
    pyk_pass(&arguments, piece->views[1].value != NULL);
    return pyk_launch_kernel(f->ufunc->module, f->ufunc->fold.index, &shape, arguments.pointers);
}

/* In C order, `adjacent` results have their terms side by side, and should share a warp. Elsewhere
 * a warp's lanes should cover at least a cache line. */
PYK_HELPER void pyk_choose_order(pyk_folding *f, int64_t results, int64_t adjacent,
                                 int may_have_parts) {
    int64_t packets = f->ufunc->is_reorderable ? f->terms / f->ufunc->fold.width : 0;
    int most_bits = PYK_FOLD_BITS, bits = 0;
    while (most_bits > PYK_FOLD_BITS - 5 && adjacent > 1 << (PYK_FOLD_BITS - most_bits))
        most_bits--;
    while (adjacent == 1 && bits < 3 && packets >> (bits + 1)) bits++;
    while (bits < most_bits && packets >> (bits + 1) >= PYK_FOLD_PACKETS) bits++;
    int64_t blocks = ((results - 1) >> (PYK_FOLD_BITS - bits)) + 1,
            least = (int64_t)PYK_FOLD_PACKETS << bits;
    int64_t wanted = may_have_parts ? PYK_FOLD_BLOCKS / blocks : 0;
    int64_t span = wanted > 1 && packets ? ((packets - 1) / (wanted * least) + 1) * least : 0;
    f->lane_bits = bits;
    f->span = span * f->ufunc->fold.width;
    f->parts = span && packets > span ? packets / span : 1;
}

PYK_HELPER pyk_status pyk_fold_scratch(pyk_folding *f, int64_t elements, void **memory,
                                       void **ours) {
    size_t misfit = -(uintptr_t)f->workspace % PYK_WIDEST_ACCESS;
    size_t bytes = (size_t)elements * (size_t)f->ufunc->types[0].size;
    *memory = *ours = NULL;
    if (elements > INT64_MAX / f->ufunc->types[0].size)
        return pyk_fail(PYK_E_ARG, "%s has too many elements to be copied",
                        f->ufunc->types[0].label);
    if (f->workspace && f->workspace_bytes >= misfit + bytes) {
        *memory = (char *)f->workspace + misfit;
        f->workspace = (char *)*memory + bytes;
        f->workspace_bytes -= misfit + bytes;
        return 0;
    }
    pyk_status status = pyk_take_scratch(ours, bytes, f->stream);
    *memory = *ours;
    return status;
}

PYK_HELPER pyk_status pyk_end_scratch(const pyk_folding *f, void *ours, pyk_status status) {
    pyk_status freed = ours ? pyk_return_scratch(ours, f->stream) : 0;
    return status ? status : freed;
}

/* Points one operand at a dense array that has `each` elements for every item. */
PYK_HELPER void pyk_use_dense(pyk_loop *loop, int operand, void *memory, int64_t each) {
    int64_t stride = each * loop->views[operand].type->size;
    loop->data[operand] = (uintptr_t)memory;
    for (int axis = 0; axis < loop->rank; stride *= loop->axes[axis++].extent)
        loop->axes[axis].stride[operand] = stride;
}

/* Where rows have several parts, a second pass joins those. */
PYK_HELPER pyk_status pyk_fold_rows(pyk_folding *f, pyk_loop *loop, int64_t adjacent) {
    int64_t results = pyk_item_count(loop);
    pyk_choose_order(f, results, adjacent, 1);
    if (f->parts == 1) return pyk_launch_pieces(loop, pyk_launch_fold, f);
    void *partial, *ours;
    pyk_status status = pyk_fold_scratch(f, results * f->parts, &partial, &ours);
    if (status) return status;
    pyk_loop first = *loop;
    pyk_use_dense(&first, 1, partial, f->parts);
    status = pyk_launch_pieces(&first, pyk_launch_fold, f);

    pyk_view plain[2] = {loop->views[0], loop->views[1]};
    plain[1].value = NULL;
    loop->views = plain;
    pyk_use_dense(loop, 0, partial, f->parts);
    f->terms = f->parts;
    f->stride = f->ufunc->types[0].size;
    pyk_choose_order(f, results, 1, 0);
    if (!status) status = pyk_launch_pieces(loop, pyk_launch_fold, f);
    loop->views = first.views;
    return pyk_end_scratch(f, ours, status);
}

PYK_HELPER pyk_status pyk_fold_axis(pyk_folding *f, const pyk_view *views, int folded) {
    pyk_loop loop;
    int64_t adjacent = 1;
    pyk_begin_loop(&loop, views, 2);
    for (int axis = views[0].ndim; axis--;) {
        if (axis == folded) continue;
        pyk_axis added = {views[0].shape[axis],
                          {views[0].stride[axis], views[1].stride[axis - (axis > folded)]}};
        pyk_add_axis(&loop, &added, 0);
        if (axis > folded) adjacent *= added.extent;
    }
    pyk_merge_axes(&loop);
    f->terms = views[0].shape[folded];
    f->stride = views[0].stride[folded];
    return pyk_fold_rows(f, &loop, adjacent);
}

/* The terms go in C order. If one stride does not describe that they are copied first, each being a
 * row of one term. */
PYK_HELPER pyk_status pyk_fold_all(pyk_folding *f, pyk_view *views) {
    pyk_loop loop;
    pyk_status status = 0;
    void *dense = NULL, *ours = NULL;
    pyk_begin_loop(&loop, views, 2);
    for (int axis = views[0].ndim; axis--;) {
        pyk_axis added = {views[0].is_empty ? 0 : views[0].shape[axis], {views[0].stride[axis]}};
        pyk_add_axis(&loop, &added, -1);
    }
    pyk_merge_axes(&loop);
    f->terms = pyk_item_count(&loop);
    f->stride = loop.rank > 1 ? views[0].type->size : loop.axes[0].stride[0];
    if (loop.rank > 1 && !(status = pyk_fold_scratch(f, f->terms, &dense, &ours))) {
        pyk_folding copying = {f->ufunc, f->stream, NULL, 0, 1, 0, 0, 1, 0};
        const void *initial = views[1].value;
        views[1].value = NULL;
        pyk_use_dense(&loop, 1, dense, 1);
        status = pyk_launch_pieces(&loop, pyk_launch_fold, &copying);
        views[1].value = initial;
        views[0].data = (uintptr_t)dense;
    }
    pyk_begin_loop(&loop, views, 2);
    pyk_merge_axes(&loop);
    return pyk_end_scratch(f, ours, status ? status : pyk_fold_rows(f, &loop, 1));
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
    pyk_folding f = {ufunc, stream, workspace, workspace_bytes, 0, 0, 0, 1, 0};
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
    return axis == PYK_ALL_AXES ? pyk_fold_all(&f, views) : pyk_fold_axis(&f, views, axis);
}
