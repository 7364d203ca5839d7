/* The loop over a call's items: its axes are sorted and merged, and it is cut into pieces that one
 * launch can cover. compiler/entry/ufunc_items.h describes the plans' side. */
#pragma once

#include "runtime/stub/ufunc/operands.h"

#ifndef PYK_MOST_ITEMS
#define PYK_MOST_ITEMS ((1 << 30) - (1 << 20)) /* in one launch; tests lower it */
#endif

enum {
    PYK_MOST_ARGUMENTS =
        8 + PYK_MOST_OPERANDS * (PYK_KERNEL_AXES + 3) + 3 * PYK_KERNEL_AXES + 2 * PYK_MOST_AXES
};

typedef struct {
    int64_t extent, stride[PYK_MOST_OPERANDS]; /* in bytes */
} pyk_axis;

typedef struct {
    int operands, rank;
    const pyk_view *views;
    uintptr_t data[PYK_MOST_OPERANDS];
    pyk_axis axes[PYK_MOST_AXES]; /* innermost first */
} pyk_loop;

PYK_HELPER void pyk_begin_loop(pyk_loop *loop, const pyk_view *views, int operands) {
    loop->operands = operands;
    loop->rank = 0;
    loop->views = views;
    for (int i = 0; i < operands; i++) loop->data[i] = views[i].data;
}

/* Keeps the axes in order of the operand `guide`'s strides, or with -1 as they are added. */
PYK_HELPER void pyk_add_axis(pyk_loop *loop, const pyk_axis *axis, int guide) {
    if (axis->extent == 1) return;
    int at = loop->rank++;
    for (; guide >= 0 && at &&
           pyk_magnitude(loop->axes[at - 1].stride[guide]) > pyk_magnitude(axis->stride[guide]);
         at--)
        loop->axes[at] = loop->axes[at - 1];
    loop->axes[at] = *axis;
}

PYK_HELPER int pyk_continues(const pyk_loop *loop, const pyk_axis *inner, const pyk_axis *outer) {
    for (int i = 0; i < loop->operands; i++)
        if ((uint64_t)outer->stride[i] != (uint64_t)inner->stride[i] * (uint64_t)inner->extent)
            return 0;
    return 1;
}

/* Leaves at least one axis. */
PYK_HELPER void pyk_merge_axes(pyk_loop *loop) {
    int last = 0;
    if (!loop->rank) {
        memset(loop->axes, 0, sizeof *loop->axes);
        loop->axes[0].extent = 1;
    }
    for (int axis = 1; axis < loop->rank; axis++) {
        if (pyk_continues(loop, &loop->axes[last], &loop->axes[axis]))
            loop->axes[last].extent *= loop->axes[axis].extent;
        else if (++last != axis)
            loop->axes[last] = loop->axes[axis];
    }
    loop->rank = last + 1;
}

PYK_HELPER int64_t pyk_item_count(const pyk_loop *loop) {
    int64_t count = 1;
    for (int axis = 0; axis < loop->rank; axis++) count *= loop->axes[axis].extent;
    return count;
}

PYK_HELPER void pyk_advance(pyk_loop *loop, int axis, int64_t steps) {
    for (int i = 0; i < loop->operands; i++)
        loop->data[i] += (uintptr_t)steps * (uintptr_t)loop->axes[axis].stride[i];
}

typedef pyk_status pyk_piece_launcher(const pyk_loop *piece, const void *context);

PYK_HELPER void pyk_swap_axes(pyk_loop *loop, int first, int second) {
    pyk_axis kept = loop->axes[first];
    loop->axes[first] = loop->axes[second];
    loop->axes[second] = kept;
}

/* With too many axes, the shortest but for the innermost; with too many items, the outermost. */
PYK_HELPER int pyk_axis_to_cut(const pyk_loop *loop) {
    int best = loop->rank - 1;
    for (int axis = 1; loop->rank > PYK_KERNEL_AXES && axis < loop->rank; axis++)
        if (loop->axes[axis].extent < loop->axes[best].extent) best = axis;
    return best;
}

/* Cuts the loop until each piece is within a kernel's limits, and leaves it as it was. */
PYK_HELPER pyk_status pyk_launch_pieces(pyk_loop *loop, pyk_piece_launcher *launch,
                                        const void *context) {
    int64_t count = pyk_item_count(loop), done = 0;
    if (!count) return 0;
    if (count <= PYK_MOST_ITEMS && loop->rank <= PYK_KERNEL_AXES) return launch(loop, context);
    int rank = loop->rank, cut = pyk_axis_to_cut(loop);
    pyk_swap_axes(loop, cut, rank - 1);
    int64_t *extent = &loop->axes[rank - 1].extent, whole = *extent;
    int64_t step = rank > PYK_KERNEL_AXES ? 0 : PYK_MOST_ITEMS / (count / whole);
    pyk_status status = 0;
    loop->rank -= !step;
    for (; done < whole && !status; done += *extent) {
        *extent = step ? pyk_least(step, whole - done) : 1;
        status = pyk_launch_pieces(loop, launch, context);
        pyk_advance(loop, rank - 1, *extent);
    }
    pyk_advance(loop, rank - 1, -done);
    loop->rank = rank;
    *extent = whole;
    pyk_swap_axes(loop, cut, rank - 1);
    return status;
}

/* A plan's arguments. Each is the first bytes of its place, the machine being little-endian. */
typedef struct {
    int count;
    int64_t places[PYK_MOST_ARGUMENTS];
} pyk_arguments;

PYK_HELPER void pyk_pass(pyk_arguments *arguments, int64_t value) {
    arguments->places[arguments->count++] = value;
}

PYK_HELPER void pyk_pass_divisor(pyk_arguments *arguments, int64_t divisor) {
    pyk_pass(arguments, divisor);
    pyk_pass(arguments, divisor ? pyk_division_multiplier((int32_t)divisor) : 0);
    pyk_pass(arguments, pyk_division_shift((int32_t)divisor));
}

PYK_HELPER void pyk_pass_value(pyk_arguments *arguments, const pyk_view *view) {
    size_t size = (size_t)(view->type->size / view->type->leaves);
    for (int leaf = 0; leaf < view->type->leaves; leaf++) {
        int64_t bits = 0;
        if (view->value) memcpy(&bits, (const char *)view->value + (size_t)leaf * size, size);
        pyk_pass(arguments, bits);
    }
}

/* Starts the arguments with those that every plan takes. */
PYK_HELPER void pyk_pass_loop(pyk_arguments *arguments, const pyk_loop *loop) {
    arguments->count = 0;
    pyk_pass(arguments, pyk_item_count(loop));
    pyk_pass(arguments, loop->rank);
    for (int i = 0; i < loop->operands; i++) {
        pyk_pass(arguments, (int64_t)loop->data[i]);
        for (int axis = 0; axis < PYK_KERNEL_AXES; axis++)
            pyk_pass(arguments, axis < loop->rank ? loop->axes[axis].stride[i] : 0);
        pyk_pass_value(arguments, &loop->views[i]);
    }
    for (int axis = 0; axis + 1 < PYK_KERNEL_AXES; axis++)
        pyk_pass_divisor(arguments, axis + 1 < loop->rank ? loop->axes[axis].extent : 0);
}
