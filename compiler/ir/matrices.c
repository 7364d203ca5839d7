/* The layouts are those of PTX's mma.m16n8k16 for 16-bit types, k8 for TF32 and k4 for float64. */
#include "compiler/ir/matrices.h"

#include "compiler/ir/warps.h"

enum { GROUPS = 8, MEMBERS = 4 };

const Type *sum_type(const Type *element) {
    return element == type_float64 ? element : type_float32;
}

int fragment_words(const Type *element) {
    return element == type_float64 ? 2 : 4;
}

int fragment_depth(const Type *element) {
    return fragment_words(element) * (is_half(element) ? 2 : 1) * WARP / FRAGMENT_SIDE;
}

/* One instruction takes half of a right fragment, whose words must be in adjacent registers. */
LanePlace place_of_word(const Type *element, size_t way, int word) {
    int in_half = fragment_words(element) / 2;
    return way ? (LanePlace){word / in_half * GROUPS, word % in_half * MEMBERS}
               : (LanePlace){word % 2 * GROUPS, word / 2 * MEMBERS};
}

LanePlace place_of_sum(IrMatrices matrices, int sum) {
    int pair = sum / FRAGMENT_SUMS, right = matrices.fragments[1];
    return (LanePlace){pair / right * FRAGMENT_SIDE + sum / 2 % 2 * GROUPS,
                       pair % right * FRAGMENT_SIDE + sum / 4 % 2 * 2 * MEMBERS + sum % 2};
}

IrNode *emit_lane_group(IrBuilder *b) {
    return ir_binary(b, IR_FLOORDIV, ir_cast(b, type_int64, emit_lane(b)), ir_int64(b, MEMBERS));
}

IrNode *emit_lane_member(IrBuilder *b) {
    return ir_binary(b, IR_MOD, ir_cast(b, type_int64, emit_lane(b)), ir_int64(b, MEMBERS));
}

static IrNode *load_word(IrBuilder *b, Fragment f, IrNode *address) {
    if (!is_half(f.element)) return ir_load(b, f.element, address, f.element->size);
    IrNode *low = ir_load(b, type_uint16, address, 2),
           *high = ir_load(b, type_uint16, ir_offset(b, address, (size_t)f.term_step), 2);
    high = ir_binary(b, IR_SHL, ir_cast(b, type_uint32, high), ir_integer(b, type_uint32, 16));
    return ir_binary(b, IR_OR, ir_cast(b, type_uint32, low), high);
}

IrNodes load_fragment_plainly(IrBuilder *b, Fragment f) {
    int64_t word_step = f.term_step * (is_half(f.element) ? 2 : 1);
    IrNode *own = ir_element(b, f.address, 1,
                             IR_LIST(emit_lane_group(b), ir_int64(b, f.side_step),
                                     emit_lane_member(b), ir_int64(b, word_step)));
    IrNodes words = {0};
    for (int word = 0; word < fragment_words(f.element); word++) {
        LanePlace place = place_of_word(f.element, f.way, word);
        size_t offset = (size_t)(place.down * f.side_step + place.across * word_step);
        VEC_PUSH(b->arena, words, load_word(b, f, ir_offset(b, own, offset)));
    }
    return words;
}

/* The hardware's instruction for this moves 16-bit numbers. */
IrNodes load_fragment(IrBuilder *b, Fragment f) {
    if (!is_half(f.element)) return load_fragment_plainly(b, f);
    IrNode *load = ir_emit(b, IR_LOAD_FRAGMENT, NULL,
                           IR_LIST(f.address, ir_int64(b, f.side_step), ir_int64(b, f.term_step)));
    load->as.matrices = (IrMatrices){f.element, {f.way == 0, f.way == 1}};
    for (int word = 0; word < fragment_words(f.element); word++)
        ir_add_result(b, load, type_uint32);
    return load->results;
}

Fragment fragment_loaded_by(const IrNode *load) {
    IrNode *const *args = load->args.items;
    return (Fragment){load->as.matrices.element, load->as.matrices.fragments[1], args[0],
                      (int64_t)args[1]->as.integer, (int64_t)args[2]->as.integer};
}

IrNodes multiply_fragments(IrBuilder *b, IrMatrices matrices, IrNodes words, IrNodes sums) {
    IrNode *mma = ir_emit(b, IR_MMA, NULL, ir_concatenate(b->arena, words, sums));
    mma->as.matrices = matrices;
    VEC_EACH (sum, sums) ir_add_result(b, mma, (*sum)->type);
    return mma->results;
}

void start_copy(IrBuilder *b, IrNode *to, IrNode *from, IrNode *reads) {
    ir_emit(b, IR_START_COPY, NULL, IR_LIST(to, from, reads));
}

void await_copies(IrBuilder *b, int unfinished) {
    ir_emit(b, IR_AWAIT_COPIES, NULL, IR_LIST(ir_integer(b, type_int32, unfinished)));
}
