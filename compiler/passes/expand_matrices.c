/* The plain forms of the operations of compiler/ir/matrices.h. For an `mma`, the lanes lay out
 * their fragments in shared memory, and each then takes the terms of its own sums in order. */
#include "compiler/ir/matrices.h"
#include "compiler/ir/warps.h"
#include "compiler/passes/passes.h"

/* A warp's shared memory: for each row and then each column, its terms in the type of the sums. */
typedef struct {
    IrMatrices matrices;
    IrNode *address;
} Operands;

static IrNode *term_address(IrBuilder *b, Operands operands, IrNode *line, IrNode *term) {
    const Type *element = operands.matrices.element;
    return ir_element(b, operands.address, sum_type(element)->size,
                      IR_LIST(line, ir_int64(b, fragment_depth(element)), term, ir_int64(b, 1)));
}

static Operands place_operands(IrRewriter *rw, IrMatrices matrices) {
    IrBuilder *b = &rw->b;
    IrStorage *storage = rw->context;
    size_t lines = (size_t)(matrices.fragments[0] + matrices.fragments[1]) * FRAGMENT_SIDE;
    size_t bytes =
        lines * (size_t)fragment_depth(matrices.element) * sum_type(matrices.element)->size;
    size_t all = bytes * (b->fn->options.max_threads / WARP);
    CHECK(!storage->size || storage->size == all); /* so that no warp uses another's part */
    storage->size = all;
    IrNode *thread = ir_cast(b, type_int64, ir_position(b, POSITION_THREAD, 0));
    IrNode *warp = ir_binary(b, IR_FLOORDIV, thread, ir_int64(b, WARP));
    return (Operands){matrices,
                      ir_element(b, ir_storage(b, storage), bytes, IR_LIST(warp, ir_int64(b, 1)))};
}

/* TF32 has 10 bits of fraction, and ties go away from zero. */
static IrNode *rounded_to_tf32(IrBuilder *b, IrNode *x) {
    IrNode *bits = ir_binary(b, IR_ADD, ir_bits_of(b, x), ir_integer(b, type_uint32, 0x1000));
    bits = ir_binary(b, IR_AND, bits, ir_integer(b, type_uint32, 0xFFFFE000));
    return ir_select(b, ir_binary(b, IR_EQ, x, x), ir_bitcast(b, type_float32, bits), x);
}

static IrNode *number_in_word(IrBuilder *b, const Type *element, IrNode *word, int number) {
    if (!is_half(element)) return element == type_float32 ? rounded_to_tf32(b, word) : word;
    IrNode *bits = ir_binary(b, IR_SHR, word, ir_integer(b, type_uint32, (Wide)16 * number));
    return ir_cast(b, type_float32, ir_bitcast(b, element, ir_cast(b, type_uint16, bits)));
}

static void lay_out(IrBuilder *b, Operands operands, IrNodes words) {
    const Type *element = operands.matrices.element;
    int each = fragment_words(element), in_word = is_half(element) ? 2 : 1;
    IrNode *first_term = ir_binary(b, IR_MUL, emit_lane_member(b), ir_int64(b, in_word));
    for (int n = 0; n < (int)words.count * in_word; n++) {
        int word = n / in_word, fragment = word / each;
        LanePlace place =
            place_of_word(element, fragment >= operands.matrices.fragments[0], word % each);
        IrNode *line = ir_binary(b, IR_ADD, emit_lane_group(b),
                                 ir_int64(b, fragment * FRAGMENT_SIDE + place.down));
        IrNode *term =
            ir_binary(b, IR_ADD, first_term, ir_int64(b, place.across * in_word + n % in_word));
        IrNode *number = number_in_word(b, element, words.items[word], n % in_word);
        ir_store(b, term_address(b, operands, line, term), number, number->type->size);
    }
}

static IrNodes take_terms(IrBuilder *b, Operands operands, IrNodes sums) {
    const Type *type = sums.items[0]->type;
    IrNode *depth = ir_int64(b, fragment_depth(operands.matrices.element));
    IrNode *first_row = emit_lane_group(b),
           *first_column = ir_binary(b, IR_MUL, emit_lane_member(b), ir_int64(b, 2));
    IrOpenFor term = ir_begin_for(b, IR_LIST(ir_int64(b, 0), depth, ir_int64(b, 1)), sums);
    IrNodes next = {0};
    VEC_EACH (sum, term.carried) {
        LanePlace place = place_of_sum(operands.matrices, (int)next.count);
        int across = operands.matrices.fragments[0] * FRAGMENT_SIDE + place.across;
        IrNode *row = ir_binary(b, IR_ADD, first_row, ir_int64(b, place.down)),
               *column = ir_binary(b, IR_ADD, first_column, ir_int64(b, across));
        IrNode *left = ir_load(b, type, term_address(b, operands, row, term.counter), type->size),
               *right =
                   ir_load(b, type, term_address(b, operands, column, term.counter), type->size);
        VEC_PUSH(b->arena, next, ir_arithmetic(b, IR_FMA, IR_LIST(left, right, *sum)));
    }
    return ir_end_for(b, term, next);
}

static void expand_mma(IrRewriter *rw, const IrNode *mma) {
    IrNodes args = rewritten_list(rw, mma->args);
    IrNodes words = {args.items, args.count - mma->results.count, 0};
    Operands operands = place_operands(rw, mma->as.matrices);
    lay_out(&rw->b, operands, words);
    emit_warp_barrier(&rw->b);
    rewrite_set_list(rw, mma->results, take_terms(&rw->b, operands, ir_slice(args, words.count)));
    emit_warp_barrier(&rw->b);
}

static void expand_load(IrRewriter *rw, const IrNode *load) {
    Fragment fragment = fragment_loaded_by(load);
    fragment.address = rewritten(rw, fragment.address);
    rewrite_set_list(rw, load->results, load_fragment_plainly(&rw->b, fragment));
}

static void expand_copy(IrRewriter *rw, const IrNode *copy) {
    IrBuilder *b = &rw->b;
    IrNode *const *args = rewritten_list(rw, copy->args).items;
    IrNode *to = args[0], *from = args[1], *bytes = ir_int64(b, COPY_BYTES);
    IrOpenIf reads = ir_begin_if(b, args[2]);
    ir_emit(b, IR_COPY, NULL, IR_LIST(to, from, bytes))->as.alignment = COPY_BYTES;
    ir_else(b, reads);
    ir_emit(b, IR_CLEAR, NULL, IR_LIST(to, bytes))->as.alignment = COPY_BYTES;
    ir_end_if(b, reads);
}

static bool expand(IrRewriter *rw, const IrNode *node) {
    switch (node->op) {
    case IR_MMA: expand_mma(rw, node); return true;
    case IR_LOAD_FRAGMENT: expand_load(rw, node); return true;
    case IR_START_COPY: expand_copy(rw, node); return true;
    case IR_AWAIT_COPIES: return true;
    default: return false;
    }
}

IrFunc *expand_matrix_operations(Arena *arena, IrFunc *kernel) {
    if (!ir_block_has(kernel->body, IR_MMA)) return kernel;
    IrStorage *storage = ARENA_NEW(arena, IrStorage);
    *storage = (IrStorage){STORAGE_SHARED, 0, COPY_BYTES, NULL, kernel->span};
    return verified(simplify(arena, rewrite_function(arena, kernel, expand, storage)),
                    "expanding matrix operations");
}
