/* The kernel of a reduction. Its items are the results, and each has a row of *terms*.
 * Along the grid's y, the row is cut into parts of `span` terms, the last taking what is left; each
 * part gives a result of its own, in the element after the last. A part is dealt out in packets to
 * a power of two of *lanes*, which fold their terms in order and then join as a tree. So one part
 * with one lane is Python's left fold. The stub gives every lane a term or the initial value.
 * Its operands are the terms and the results; the initial value is the results' `value`. The fields
 * of Folding from `terms` on are its further parameters. */
#include "compiler/passes/ufuncs/loops.h"

enum { MOST_SINGLE_LOADS = 8 };

typedef struct {
    Loop l;
    UfuncKernel shape;
    const Type *element;
    IrNode *row, *lane;

    IrNode *terms, *stride, *span;  /* int64; the stride is in bytes */
    IrNode *lane_bits, *lane_shift; /* the bits of threadIdx that hold the lane */
    IrNode *is_dense;               /* each packet can be loaded at once */
    IrNode *has_initial;
} Folding;

static IrNodes combined(Folding *f, IrNodes first, IrNodes second) {
    append_nodes(f->l.b.arena, &first, second);
    return ir_call(&f->l.b, f->l.core, first)->results;
}

static IrNodes prepended(IrBuilder *b, IrNode *first, IrNodes rest) {
    IrNodes all = {0};
    VEC_PUSH(b->arena, all, first);
    append_nodes(b->arena, &all, rest);
    return all;
}

/* A state is whether there is a total yet, and then its leaves. */
static IrNodes fold_in(Folding *f, IrNodes state, IrNodes leaves) {
    IrBuilder *b = &f->l.b;
    size_t count = leaves.count / f->element->leaves.count;
    IrOpenIf has_total = ir_begin_if(b, state.items[0]);
    else_with(b, has_total, combined(f, ir_slice(state, 1), part_of(leaves, 0, count)));
    IrNodes total = end_if_with(b, has_total, part_of(leaves, 0, count));
    for (size_t i = 1; i < count; i++)
        total = combined(f, ir_slice(total, 0), part_of(leaves, i, count));
    return prepended(b, ir_bool(b, true), total);
}

/* Where a lane is in its part. Its packets are `gap` terms apart. */
typedef struct {
    IrNode *first, *end, *gap;
} Course;

static IrNodes load_batch(Folding *f, IrNode *first, IrNode *gap, Packet packet, unsigned rounds) {
    IrBuilder *b = &f->l.b;
    IrNode *stride = packet.width > 1 ? ir_int64(b, (int64_t)f->element->size) : f->stride;
    IrNode *start = advanced(b, f->row, first, stride), *gap_bytes = times(b, gap, stride);
    IrNodes leaves = {0};
    for (unsigned round = 0; round < rounds; round++) {
        IrNode *address = advanced(b, start, ir_int64(b, round), gap_bytes);
        for (unsigned i = 0; i < f->shape.width; i += packet.width)
            append_nodes(
                b->arena, &leaves,
                unpack_words(b, packet,
                             load_words(b, packet, advanced(b, address, ir_int64(b, i), stride))));
    }
    return leaves;
}

/* Folds whole batches of packets. Returns the first term that is left, and then the state. */
static IrNodes fold_batches(Folding *f, IrNodes state, Course course, bool is_dense) {
    IrBuilder *b = &f->l.b;
    unsigned width = f->shape.width, rounds = f->shape.rounds;
    while (!is_dense && rounds > 1 && rounds * width > MOST_SINGLE_LOADS) rounds /= 2;
    IrNode *reach = plus(b, times(b, course.gap, ir_int64(b, rounds - 1)), ir_int64(b, width - 1));
    IrNode *step = times(b, course.gap, ir_int64(b, rounds));
    OpenFor batches = begin_for(b, course.first, ir_binary(b, IR_SUB, course.end, reach), step,
                                prepended(b, course.first, state));
    IrNodes leaves = load_batch(f, batches.counter, course.gap,
                                (Packet){f->element, is_dense ? width : 1}, rounds);
    state = fold_in(f, ir_slice(batches.carried, 1), leaves);
    return end_for(b, batches, prepended(b, plus(b, batches.counter, step), state));
}

static IrNodes fold_singly(Folding *f, IrNodes state, Course course) {
    IrBuilder *b = &f->l.b;
    OpenFor packets = begin_for(b, course.first, course.end, course.gap, state);
    IrNode *stop =
        ir_binary(b, IR_MIN, plus(b, packets.counter, ir_int64(b, f->shape.width)), course.end);
    OpenFor terms = begin_for(b, packets.counter, stop, ir_int64(b, 1), packets.carried);
    IrNodes term =
        load_words(b, (Packet){f->element, 1}, advanced(b, f->row, terms.counter, f->stride));
    return end_for(b, packets, end_for(b, terms, fold_in(f, terms.carried, term)));
}

static IrNodes fold_lane(Folding *f) {
    IrBuilder *b = &f->l.b;
    IrNode *part = ir_position(b, POSITION_BLOCK, 1), *width = ir_int64(b, f->shape.width);
    IrNode *next = plus(b, part, int32_of(b, 1));
    IrNode *is_last = ir_binary(b, IR_EQ, next, ir_position(b, POSITION_GRID_SIZE, 1));
    IrNode *start = times(b, ir_cast(b, type_int64, part), f->span);
    IrNode *end = ir_select(b, is_last, f->terms, plus(b, start, f->span));
    IrNode *first = plus(b, start, times(b, ir_cast(b, type_int64, f->lane), width));
    IrNode *gap = ir_binary(b, IR_SHL, width, f->lane_bits);
    IrNode *leads = ir_binary(b, IR_EQ, first, ir_int64(b, 0));
    IrNodes state =
        prepended(b, ir_binary(b, IR_AND, f->has_initial, leads), f->l.operands.items[1].value);
    Course course = {first, end, gap};
    if (f->shape.rounds > 1) { /* in two loops, or LLVM would merge the two kinds of load */
        IrOpenIf is_dense = ir_begin_if(b, f->shape.width > 1 ? f->is_dense : ir_bool(b, false));
        else_with(b, is_dense, fold_batches(f, state, course, true));
        IrNodes rest = end_if_with(b, is_dense, fold_batches(f, state, course, false));
        course.first = rest.items[0];
        state = ir_slice(rest, 1);
    }
    return ir_slice(fold_singly(f, state, course), 1);
}

/* In each round, the lower half of the lanes takes in the upper. */
static IrNodes join_lanes(Folding *f, IrNodes total, IrNode *exists) {
    IrBuilder *b = &f->l.b;
    Packet one = {f->element, 1};
    IrNode *totals = shared_memory(b, UFUNC_FOLD_THREADS * f->element->size),
           *size = ir_int64(b, (int64_t)f->element->size);
    IrNode *own = advanced(b, totals, ir_position(b, POSITION_THREAD, 0), size);
    IrNode *levels = ir_cast(b, type_int32, f->lane_bits),
           *lanes = ir_binary(b, IR_SHL, int32_of(b, 1), f->lane_bits);
    OpenFor rounds =
        begin_for(b, int32_of(b, 1), plus(b, levels, int32_of(b, 1)), int32_of(b, 1), total);
    IrNode *half = ir_binary(b, IR_SHR, lanes, ir_cast(b, type_uint32, rounds.counter));
    IrNode *is_lower = ir_binary(b, IR_LT, f->lane, half);
    IrOpenIf gives = ir_begin_if(
        b, ir_binary(b, IR_EQ, ir_binary(b, IR_AND, f->lane, ir_unary(b, IR_NEG, half)), half));
    store_words(b, one, own, rounds.carried);
    ir_end_if(b, gives);
    emit_barrier(b);
    IrOpenIf takes = ir_begin_if(b, ir_binary(b, IR_AND, exists, is_lower));
    IrNode *other = advanced(b, own, ir_binary(b, IR_SHL, half, f->lane_shift), size);
    else_with(b, takes, combined(f, ir_slice(rounds.carried, 0), load_words(b, one, other)));
    return end_for(b, rounds, end_if_with(b, takes, rounds.carried));
}

/* Sets the lane, and returns the item, which is in the rest of threadIdx's bits. */
static IrNode *place_thread(Folding *f) {
    IrBuilder *b = &f->l.b;
    IrNode *thread = ir_position(b, POSITION_THREAD, 0), *one = int32_of(b, 1);
    IrNode *lanes = ir_binary(b, IR_SHL, one, f->lane_bits);
    IrNode *items = ir_binary(b, IR_SHR, int32_of(b, UFUNC_FOLD_THREADS), f->lane_bits);
    IrNode *lane_mask = ir_binary(b, IR_SUB, lanes, one),
           *item_mask = ir_binary(b, IR_SUB, items, one);
    f->lane = ir_binary(b, IR_AND, ir_binary(b, IR_SHR, thread, f->lane_shift), lane_mask);
    IrNode *item_shift =
        ir_select(b, is_nonzero(b, f->lane_shift), ir_zero(b, type_uint32), f->lane_bits);
    IrNode *item = ir_binary(b, IR_AND, ir_binary(b, IR_SHR, thread, item_shift), item_mask);
    return plus(b, times(b, ir_position(b, POSITION_BLOCK, 0), items), item);
}

static void add_fold_parameters(Folding *f) {
    IrBuilder *b = &f->l.b;
    f->terms = ir_add_parameter(b, NULL, type_int64);
    f->stride = ir_add_parameter(b, NULL, type_int64);
    f->span = ir_add_parameter(b, NULL, type_int64);
    f->lane_bits = ir_add_parameter(b, NULL, type_uint32);
    f->lane_shift = ir_add_parameter(b, NULL, type_uint32);
    f->is_dense = ir_add_parameter(b, NULL, type_boolean);
    f->has_initial = ir_add_parameter(b, NULL, type_boolean);
}

IrFunc *fold_kernel(Arena *arena, const Ufunc *ufunc, IrFunc *core, UfuncKernel shape) {
    Folding f = {.l = loop_begin(arena, ufunc, core, 1),
                 .shape = shape,
                 .element = ufunc->operands.items[0].element};
    IrBuilder *b = &f.l.b;
    add_fold_parameters(&f);
    IrNode *item = place_thread(&f), *exists = ir_binary(b, IR_LT, item, f.l.count);
    IrNodes addresses = item_addresses(&f.l, IR_LIST(item));
    f.row = addresses.items[0];
    IrOpenIf folds = ir_begin_if(b, exists);
    else_with(b, folds, fold_lane(&f));
    IrNodes total = end_if_with(b, folds, f.l.operands.items[1].value);
    if (ufunc->is_reorderable) total = join_lanes(&f, total, exists);
    IrOpenIf stores =
        ir_begin_if(b, ir_binary(b, IR_AND, exists, ir_binary(b, IR_EQ, f.lane, int32_of(b, 0))));
    IrNode *result = advanced(b, addresses.items[1], ir_position(b, POSITION_BLOCK, 1),
                              ir_int64(b, (int64_t)f.element->size));
    store_words(b, (Packet){f.element, 1}, result, total);
    ir_end_if(b, stores);
    return loop_end(&f.l);
}
