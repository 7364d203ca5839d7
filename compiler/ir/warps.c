#include "compiler/ir/warps.h"

#define SYNC_ROW(name, kind)                                                                       \
    {name, .lowering = {LOWER_SYNC, NULL, (kind)}, .effects = EFFECT_WAITS | EFFECT_ORDERS}

static const Builtin active_mask = SYNC_ROW("active_mask", SYNC_ACTIVE_MASK),
                     ballot = SYNC_ROW("ballot", SYNC_BALLOT),
                     shuffle = SYNC_ROW("shuffle", SYNC_SHUFFLE),
                     shuffle_xor = SYNC_ROW("shuffle_xor", SYNC_SHUFFLE_XOR),
                     warp_barrier = SYNC_ROW("warp_barrier", SYNC_WARP);

IrNode *all_lanes(IrBuilder *b) {
    return ir_integer(b, type_uint32, UINT32_MAX);
}

IrNode *emit_lane(IrBuilder *b) {
    return ir_position(b, POSITION_LANE, 0);
}

IrNode *emit_is_whole_warp(IrBuilder *b) {
    return ir_binary(b, IR_EQ, ir_builtin(b, &active_mask, type_uint32, (IrNodes){0}),
                     all_lanes(b));
}

IrNode *emit_ballot_among(IrBuilder *b, IrNode *lanes, IrNode *condition) {
    return ir_builtin(b, &ballot, type_uint32, IR_LIST(lanes, condition));
}

IrNode *emit_ballot(IrBuilder *b, IrNode *condition) {
    return emit_ballot_among(b, all_lanes(b), condition);
}

IrNode *emit_holds_in_all_lanes(IrBuilder *b, IrNode *condition) {
    return ir_binary(b, IR_EQ, emit_ballot(b, condition), all_lanes(b));
}

IrNode *emit_is_same_in_all_lanes(IrBuilder *b, IrNode *leaf) {
    IrNode *bits = ir_bits_of(b, leaf);
    IrNode *first = emit_shuffle(b, bits, ir_zero(b, type_int32));
    return emit_holds_in_all_lanes(b, ir_binary(b, IR_EQ, bits, first));
}

static IrNode *shuffle_word(IrBuilder *b, const Builtin *row, IrNode *mask, IrNode *bits,
                            IrNode *lane) {
    IrNodes args = IR_LIST(mask, ir_cast(b, type_uint32, bits), lane);
    return ir_cast(b, bits->type, ir_builtin(b, row, type_uint32, args));
}

IrNode *shuffle_leaf(IrBuilder *b, const Builtin *row, IrNode *mask, IrNode *leaf, IrNode *lane) {
    IrNode *bits = ir_bits_of(b, leaf), *moved = shuffle_word(b, row, mask, bits, lane);
    if (leaf->type->size == 8) {
        IrNode *width = ir_integer(b, type_uint32, 32);
        IrNode *high = shuffle_word(b, row, mask, ir_binary(b, IR_SHR, bits, width), lane);
        moved = ir_binary(b, IR_OR, moved, ir_binary(b, IR_SHL, high, width));
    }
    return ir_bitcast(b, leaf->type, moved);
}

IrNode *emit_shuffle_among(IrBuilder *b, IrNode *lanes, IrNode *leaf, IrNode *lane) {
    return shuffle_leaf(b, &shuffle, lanes, leaf, ir_cast(b, type_int32, lane));
}

IrNode *emit_shuffle(IrBuilder *b, IrNode *leaf, IrNode *lane) {
    return emit_shuffle_among(b, all_lanes(b), leaf, lane);
}

IrNode *emit_shuffle_xor_among(IrBuilder *b, IrNode *lanes, IrNode *leaf, IrNode *bits) {
    return shuffle_leaf(b, &shuffle_xor, lanes, leaf, ir_cast(b, type_int32, bits));
}

IrNode *emit_shuffle_xor(IrBuilder *b, IrNode *leaf, unsigned bits) {
    return emit_shuffle_xor_among(b, all_lanes(b), leaf, ir_integer(b, type_int32, bits));
}

void emit_barrier_among(IrBuilder *b, IrNode *lanes) {
    ir_builtin(b, &warp_barrier, NULL, IR_LIST(lanes));
}

void emit_warp_barrier(IrBuilder *b) {
    emit_barrier_among(b, all_lanes(b));
}

bool is_shuffle(const IrNode *node) {
    if (!ir_is_lowered_as(node, LOWER_SYNC)) return false;
    SyncKind kind = (SyncKind)node->as.builtin->lowering.code;
    return kind == SYNC_SHUFFLE || kind == SYNC_SHUFFLE_UP || kind == SYNC_SHUFFLE_DOWN ||
           kind == SYNC_SHUFFLE_XOR;
}
