/* A call of a ufunc. Where the innermost axis is dense, the fast kernel takes its aligned middle in
 * wide accesses, and the general one what is left at either end. */
#pragma once

#include "runtime/stub/ufunc/broadcast.h"

enum {
    PYK_MAP_THREADS = 128,
    PYK_WORTH_MORE_LAUNCHES = 1 << 20 /* items */
};

typedef struct {
    const pyk_ufunc_call *call;
    pyk_ufunc_kernel kernel;
} pyk_mapping;

PYK_HELPER pyk_status pyk_launch_mapping(const pyk_loop *piece, const void *context) {
    const pyk_mapping *mapping = (const pyk_mapping *)context;
    pyk_shape shape =
        pyk_cover(pyk_item_count(piece), (int64_t)PYK_MAP_THREADS * mapping->kernel.rounds,
                  PYK_MAP_THREADS, mapping->call->stream);
    pyk_arguments arguments;
    pyk_pass_loop(&arguments, piece);
    return pyk_launch_kernel(mapping->call->ufunc->module, mapping->kernel.index, &shape,
                             arguments.pointers);
}

/* Runs a kernel over `count` elements of the innermost axis, from `first` on. */
PYK_HELPER pyk_status pyk_map_columns(const pyk_ufunc_call *call, pyk_loop *loop,
                                      pyk_ufunc_kernel kernel, int64_t first, int64_t count) {
    if (!count) return 0;
    pyk_mapping mapping = {call, kernel};
    pyk_axis whole = loop->axes[0];
    pyk_advance(loop, 0, first);
    loop->axes[0].extent = count / kernel.width;
    for (int i = 0; i < loop->operands; i++) loop->axes[0].stride[i] *= kernel.width;
    pyk_status status = pyk_launch_pieces(loop, pyk_launch_mapping, &mapping);
    loop->axes[0] = whole;
    pyk_advance(loop, 0, -first);
    return status;
}

/* How many elements come before all dense operands are aligned in every row; -1 if they never are.
 */
PYK_HELPER int64_t pyk_head_length(pyk_loop *loop, int width) {
    int out = loop->operands - 1, fits = loop->axes[0].stride[out] != 0;
    int64_t head =
        (int64_t)(-(loop->data[out] / (uintptr_t)loop->views[out].type->size) % (uintptr_t)width);
    pyk_advance(loop, 0, head);
    for (int i = 0; i < loop->operands; i++) {
        int64_t size = loop->views[i].type->size, stride = loop->axes[0].stride[i];
        fits &= !stride || (stride == size && pyk_stays_aligned(loop, i, 1, size * width));
    }
    pyk_advance(loop, 0, -head);
    return fits && head + width <= loop->axes[0].extent ? head : -1;
}

PYK_HELPER pyk_status pyk_run_elementwise(const pyk_ufunc *ufunc, pyk_stream stream,
                                          const pyk_operand *operands) {
    pyk_ufunc_call call;
    pyk_loop loop;
    call.ufunc = ufunc;
    call.stream = stream;
    pyk_status status = pyk_match_operands(&call, operands);
    if (status || !pyk_plan_loop(&call, &loop)) return status;
    int64_t extent = loop.axes[0].extent, width = ufunc->fast.width;
    int64_t head = ufunc->fast.index < 0 ? -1 : pyk_head_length(&loop, ufunc->fast.width);
    int64_t middle = head < 0 ? 0 : (extent - head) / width * width;
    int pays = middle == extent ||
               (pyk_item_count(&loop) >= PYK_WORTH_MORE_LAUNCHES && middle >= 64 * width);
    if (!middle || !pyk_wants_variant(1, pays))
        return pyk_map_columns(&call, &loop, ufunc->general, 0, extent);
    status = pyk_map_columns(&call, &loop, ufunc->general, 0, head);
    if (!status)
        status =
            pyk_map_columns(&call, &loop, ufunc->general, head + middle, extent - head - middle);
    return status ? status : pyk_map_columns(&call, &loop, ufunc->fast, head, middle);
}
