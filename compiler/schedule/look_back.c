/* A node is a few 64-bit words. Each has 32 bits of the total beside a flag, and is stored at once,
 * so whoever sees the flag has the bits too, without a fence. */
#include "compiler/schedule/look_back.h"

enum { LEVEL_BITS = 5, CHILDREN = 1 << LEVEL_BITS, MOST_LEVELS = 7, HALF_BYTES = 4 };

static const Builtin volatile_access = {"volatile", .lowering = {LOWER_HINTED, "volatile", 0},
                                        .effects = EFFECT_READS | EFFECT_WRITES};
static const Builtin zeroed_scratch = {
    "zeroed_scratch", .lowering = {LOWER_HOST, "pyk_zeroed_scratch", HOST_TAKES_CALL},
    .effects = EFFECT_OUTSIDE};

static size_t words_of(const IrNode *value) {
    return value->type->size > HALF_BYTES ? 2 : 1;
}

static size_t words_in_node(const Work *work) {
    size_t words = 0;
    VEC_EACH (value, ir_identities(work->segments.inner)) words += words_of(*value);
    return words;
}

/* Each output has room for twice as many nodes as parts. */
IrNode *plan_look_back(Emitter *e, const Sharing *sharing) {
    IrBuilder *b = e->plan;
    IrNode *each = ir_int64(b, (int64_t)(2 * words_in_node(e->work) * sizeof(uint64_t)));
    IrNode *bytes =
        ir_binary(b, IR_MUL, ir_binary(b, IR_MUL, sharing->outputs, sharing->parts), each);
    IrNode *is_needed = ir_binary(b, IR_LT, ir_int64(b, 1), sharing->parts);
    return ir_builtin(b, &zeroed_scratch, type_address,
                      IR_LIST(ir_select(b, is_needed, bytes, ir_int64(b, 0))));
}

static IrNode *shifted_right(IrBuilder *b, IrNode *value, IrNode *count) {
    return ir_binary(b, IR_SHR, value, ir_cast(b, type_uint32, count));
}

static IrNode *ancestor_at(IrBuilder *b, IrNode *part, IrNode *level) {
    return shifted_right(b, part, ir_binary(b, IR_MUL, level, ir_int64(b, LEVEL_BITS)));
}

/* Each level takes the first half of the room that is left. */
static IrNode *node_address(const Member *m, IrNode *level, IrNode *number) {
    IrBuilder *b = &m->e->rw.b;
    IrNode *room = ir_binary(b, IR_MUL, in_kernel(m->e, m->sharing->parts), ir_int64(b, 2));
    IrNode *first = ir_binary(b, IR_SUB, room, shifted_right(b, room, level));
    return ir_element(
        b, in_kernel(m->e, m->sharing->partials), words_in_node(m->e->work) * sizeof(uint64_t),
        IR_LIST(m->output, room, ir_binary(b, IR_ADD, first, number), ir_int64(b, 1)));
}

static IrNode *flag(IrBuilder *b) {
    return ir_integer(b, type_uint64, (Wide)1 << 32);
}

static void publish(IrBuilder *b, IrNode *node, IrNodes total) {
    size_t at = 0;
    VEC_EACH (value, total) {
        IrNode *bits = ir_cast(b, type_uint64, ir_bits_of(b, *value));
        for (size_t i = 0; i < words_of(*value); i++, at += sizeof(uint64_t)) {
            IrNode *half =
                ir_cast(b, type_uint32, shifted_right(b, bits, ir_int64(b, 32 * (int64_t)i)));
            IrNode *word = ir_binary(b, IR_OR, ir_cast(b, type_uint64, half), flag(b));
            ir_builtin(b, &volatile_access, NULL, IR_LIST(ir_offset(b, node, at), word));
        }
    }
}

static IrNodes wait_for_words(IrBuilder *b, IrNode *node, size_t count) {
    IrBlock *outer = b->block;
    IrNode *done = ir_emit_structure(b, IR_SCOPE, (IrNodes){0}), *flags = flag(b);
    b->block = done->blocks[0];
    IrNode *poll = ir_emit_structure(b, IR_LOOP, (IrNodes){0});
    b->block = poll->blocks[0];
    IrNodes words = {0};
    for (size_t i = 0; i < count; i++) {
        IrNode *address = ir_offset(b, node, i * sizeof(uint64_t));
        VEC_PUSH(b->arena, words, ir_builtin(b, &volatile_access, type_uint64, IR_LIST(address)));
        flags = ir_binary(b, IR_AND, flags, VEC_LAST(words));
        ir_add_result(b, done, type_uint64);
    }
    IrOpenIf is_there = ir_begin_if(b, ir_binary(b, IR_EQ, flags, flag(b)));
    ir_jump(b, done, words);
    ir_end_if(b, is_there);
    ir_jump(b, poll, (IrNodes){0});
    b->block = done->blocks[0];
    ir_emit(b, IR_UNREACHABLE, NULL, (IrNodes){0});
    b->block = outer;
    return done->results;
}

static IrNodes wait_for_node(const Member *m, IrNode *node) {
    IrBuilder *b = &m->e->rw.b;
    IrNode **word = wait_for_words(b, node, words_in_node(m->e->work)).items;
    IrNodes total = {0};
    VEC_EACH (model, m->identities) {
        IrNode *bits = ir_cast(b, type_uint64, ir_cast(b, type_uint32, *word++));
        if (words_of(*model) > 1)
            bits = ir_binary(b, IR_OR, bits,
                             ir_binary(b, IR_SHL, *word++, ir_integer(b, type_uint32, 32)));
        bits = ir_cast(b, ir_bits_of(b, *model)->type, bits);
        VEC_PUSH(b->arena, total, ir_bitcast(b, (*model)->type, bits));
    }
    return total;
}

/* The total of the elder siblings from one level to below another. The members share them out. */
static IrNodes gather_elders(const Member *m, IrNode *part, IrNode *lowest, IrNode *end) {
    IrBuilder *b = &m->e->rw.b;
    IrNode *children = ir_int64(b, CHILDREN), *last_child = ir_int64(b, CHILDREN - 1);
    IrNode *first = ir_binary(b, IR_ADD, ir_binary(b, IR_MUL, lowest, children), m->member);
    IrOpenFor place = ir_begin_for(
        b, IR_LIST(first, ir_binary(b, IR_MUL, end, children), m->members), m->identities);
    place.node->proved = HINT_ROLLED | PROVED_NO_OVERFLOW | PROVED_POSITIVE_DIVISOR;
    IrNode *level = shifted_right(b, place.counter, ir_int64(b, LEVEL_BITS));
    IrNode *own = ancestor_at(b, part, level);
    IrNode *sibling =
        ir_binary(b, IR_OR, ir_binary(b, IR_AND, own, ir_unary(b, IR_NOT, last_child)),
                  ir_binary(b, IR_AND, place.counter, last_child));
    IrOpenIf is_elder =
        ir_begin_if(b, ir_binary(b, IR_AND, m->exists, ir_binary(b, IR_LT, sibling, own)));
    ir_else_with(b, is_elder,
                 combine(m, place.carried, wait_for_node(m, node_address(m, level, sibling))));
    return scan_team(m, ir_end_for(b, place, ir_end_if_with(b, is_elder, place.carried))).all;
}

/* Of the tree: the levels at which the part may have elders, and those at which it ends a node. */
typedef struct {
    IrNode *levels, *ended;
} Height;

static Height height_of(IrBuilder *b, IrNode *part) {
    IrNode *one = ir_int64(b, 1);
    Height h = {one, one};
    for (int level = 1; level < MOST_LEVELS; level++) {
        IrNode *last = ir_int64(b, (INT64_C(1) << (LEVEL_BITS * level)) - 1);
        IrNode *ends = ir_binary(b, IR_EQ, ir_binary(b, IR_AND, part, last), last);
        h.levels =
            ir_binary(b, IR_ADD, h.levels, ir_cast(b, type_int64, ir_binary(b, IR_LT, last, part)));
        h.ended = ir_binary(b, IR_ADD, h.ended, ir_cast(b, type_int64, ends));
    }
    return h;
}

/* It publishes each node that it ends before it waits for that level. */
IrNodes look_back(const Member *m, IrNode *part, IrNodes total) {
    IrBuilder *b = &m->e->rw.b;
    IrNode *one = ir_int64(b, 1);
    Height h = height_of(b, part);
    IrOpenFor level = ir_begin_for(b, IR_LIST(ir_int64(b, 0), h.ended, one), m->identities);
    level.node->proved = HINT_ROLLED;
    IrOpenIf leads = begin_if_leader(m);
    publish(b, node_address(m, level.counter, ancestor_at(b, part, level.counter)),
            combine(m, level.carried, total));
    ir_end_if(b, leads);
    IrNode *next = ir_binary(b, IR_ADD, level.counter, one);
    IrNode *end = ir_select(b, ir_binary(b, IR_LT, next, h.ended), next, h.levels);
    return ir_end_for(b, level,
                      combine(m, gather_elders(m, part, level.counter, end), level.carried));
}
