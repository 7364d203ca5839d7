/* The kernels of `@vectorize`. A thread takes several items, a block apart, and starts all their
 * loads before it uses any. It loads the last item in place of any past the end, so that only the
 * computing and the stores are tested. */
#include "compiler/passes/ufuncs/loops.h"

typedef struct {
    Loop l;
    UfuncKernel shape;
    IrNodes addresses;
} Mapping;

/* One input's elements, by round. A round has its `words` if it is dense, and else one `single`. */
typedef struct {
    IrNode *is_dense;
    IrNodes words, singles;
} Loaded;

static IrNode *address_of(const Mapping *m, size_t round, size_t operand) {
    return m->addresses.items[round * m->l.operands.count + operand];
}

static IrNodes load_if(Mapping *m, IrNode *condition, size_t input, unsigned width,
                       IrNodes otherwise) {
    IrBuilder *b = &m->l.b;
    Packet packet = {m->l.operands.items[input].element, width};
    IrNodes loaded = {0}, unloaded = {0};
    IrOpenIf loads = ir_begin_if(b, condition);
    for (size_t round = 0; round < m->shape.rounds; round++) {
        append_nodes(b->arena, &loaded, load_words(b, packet, address_of(m, round, input)));
        append_nodes(b->arena, &unloaded, otherwise);
    }
    else_with(b, loads, loaded);
    return end_if_with(b, loads, unloaded);
}

static Loaded load_input(Mapping *m, size_t input) {
    IrBuilder *b = &m->l.b;
    const Stream *stream = &m->l.operands.items[input];
    unsigned width = m->shape.width;
    Loaded loaded = {.is_dense = width > 1 ? is_nonzero(b, stream->strides[0]) : ir_bool(b, false)};
    IrNode *has_single =
        ir_binary(b, IR_AND, ir_unary(b, IR_NOT, loaded.is_dense), is_nonzero(b, stream->address));
    loaded.singles = load_if(m, has_single, input, 1, stream->value);
    if (width > 1)
        loaded.words = load_if(m, loaded.is_dense, input, width,
                               zero_words(b, (Packet){stream->element, width}));
    return loaded;
}

/* The leaves of all the elements that one input has in one round. */
static IrNodes elements_of(Mapping *m, size_t input, const Loaded *loaded, size_t round) {
    IrBuilder *b = &m->l.b;
    Packet packet = {m->l.operands.items[input].element, m->shape.width};
    IrNodes repeated = {0}, words = {0};
    for (size_t i = 0; i < packet.width; i++)
        append_nodes(b->arena, &repeated, part_of(loaded->singles, round, m->shape.rounds));
    if (packet.width == 1) return repeated;
    repeated = pack_words(b, packet, repeated);
    VEC_EACH (word, part_of(loaded->words, round, m->shape.rounds))
        VEC_PUSH(b->arena, words,
                 ir_select(b, loaded->is_dense, *word, repeated.items[words.count]));
    return unpack_words(b, packet, words);
}

static void compute_round(Mapping *m, const Loaded *loaded, size_t round) {
    IrBuilder *b = &m->l.b;
    size_t inputs = m->l.ufunc->input_count;
    IrNodes elements[UFUNC_MOST_OPERANDS], results = {0};
    for (size_t input = 0; input < inputs; input++)
        elements[input] = elements_of(m, input, &loaded[input], round);
    for (size_t i = 0; i < m->shape.width; i++) {
        IrNodes args = {0};
        for (size_t input = 0; input < inputs; input++)
            append_nodes(b->arena, &args, part_of(elements[input], i, m->shape.width));
        append_nodes(b->arena, &results, ir_call(b, m->l.core, args)->results);
    }
    Packet packet = {m->l.operands.items[inputs].element, m->shape.width};
    store_words(b, packet, address_of(m, round, inputs), pack_words(b, packet, results));
}

IrFunc *elementwise_kernel(Arena *arena, const Ufunc *ufunc, IrFunc *core, UfuncKernel shape) {
    Mapping m = {.l = loop_begin(arena, ufunc, core, 0), .shape = shape};
    IrBuilder *b = &m.l.b;
    IrNode *threads = ir_position(b, POSITION_BLOCK_SIZE, 0);
    IrNode *earlier = times(b, ir_position(b, POSITION_BLOCK, 0), int32_of(b, shape.rounds));
    IrNode *first = times(b, earlier, threads), *last = plus(b, m.l.count, int32_of(b, -1));
    IrNodes items = {0}, loaded_items = {0};
    for (size_t round = 0; round < shape.rounds; round++) {
        VEC_PUSH(arena, items,
                 round ? plus(b, VEC_LAST(items), threads)
                       : plus(b, first, ir_position(b, POSITION_THREAD, 0)));
        VEC_PUSH(arena, loaded_items, ir_binary(b, IR_MIN, VEC_LAST(items), last));
    }
    m.addresses = item_addresses(&m.l, loaded_items);
    Loaded loaded[UFUNC_MOST_OPERANDS];
    for (size_t input = 0; input < ufunc->input_count; input++)
        loaded[input] = load_input(&m, input);
    for (size_t round = 0; round < shape.rounds; round++) {
        IrOpenIf exists = ir_begin_if(b, ir_binary(b, IR_LT, items.items[round], m.l.count));
        compute_round(&m, loaded, round);
        ir_end_if(b, exists);
    }
    return loop_end(&m.l);
}
