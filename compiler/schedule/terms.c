/* The loop in which a member of a team (teams.h) takes its terms. It goes through its packets in
 * *batches*, and starts all the loads of a batch before it uses any. What is left after the last
 * whole batch goes a packet at a time, in the same order. Terms along several axes count in C
 * order, and have batches only if they lie in memory as one row. */
#include "compiler/schedule/teams.h"
#include "compiler/schedule/words.h"

enum { MOST_SINGLE_LOADS = 8 }; /* of one stream in a batch, where each needs an address */

/* A load whose address moves evenly from term to term. */
typedef struct {
    const IrNode *load;
    Step step;
    IrNode *start, *bytes; /* in the kernel: its address at term 0, and its step */
    IrNodes loaded;        /* for each term of the batch */
} Stream;

typedef struct {
    const Member *m;
    const Schedule *schedule;
    IrNodes nodes, values;
    VEC(Stream) streams;
    IrNode *end, *gap; /* of the part; and from one packet of a member to its next */
} Walk;

static const IrNode *operation_of(const Walk *w) {
    return w->m->e->work->segments.inner;
}

static bool is_pure_within(const IrNode *value, const IrNode *op, unsigned *budget) {
    if (ir_precedes(value, op) || value->op == IR_PARAMETER) return true;
    if (!*budget || !ir_is_operation(value) || ir_effects(value)) return false;
    --*budget;
    VEC_EACH (arg, value->args)
        if (!is_pure_within(*arg, op, budget)) return false;
    return true;
}

static IrNode *at_first_term(IrRewriter *rw, const IrNode *op, const IrNode *value) {
    if (ir_precedes(value, op)) return rewritten(rw, value);
    if (value->op == IR_PARAMETER) return ir_int64(&rw->b, 0);
    IrNodes args = {0};
    VEC_EACH (arg, value->args) VEC_PUSH(rw->b.arena, args, at_first_term(rw, op, *arg));
    return ir_emit_like(&rw->b, value, args);
}

/* In the kernel: how far a load moves along one axis. NULL if it does not, or not evenly. */
static IrNode *bytes_along(const Walk *w, const IrNode *load, const IrNode *index, Step *step) {
    IrRewriter *rw = &w->m->e->rw;
    const Indexing *x = &w->m->e->work->x;
    *step = step_along(x, load->args.items[0], index, x->variances.axis[index->id]);
    if (!step->is_known || !step->bytes) return NULL;
    if (step->stride && !ir_precedes(step->stride, operation_of(w)))
        rewrite_set(rw, step->stride, at_first_term(rw, operation_of(w), step->stride));
    return step_in_kernel(rw, *step);
}

/* Returns whether its rows follow each other without a gap, or NULL if it is no stream. */
static IrNode *study_stream(const Walk *w, Stream *s) {
    IrRewriter *rw = &w->m->e->rw;
    IrBuilder *b = &rw->b;
    const IrNode *op = operation_of(w);
    IrNode *address = s->load->args.items[0], *is_one_row = ir_bool(b, true), *outer = NULL;
    if (!is_pure_within(address, op, &(unsigned){64})) return NULL;
    for (size_t axis = 0; axis < ir_rank(op); axis++, outer = s->bytes) {
        s->bytes = bytes_along(w, s->load, ir_indices(op).items[axis], &s->step);
        if (!s->bytes) return NULL;
        if (!outer) continue;
        IrNode *row = ir_binary(b, IR_MUL, s->bytes, rewritten(rw, op->args.items[axis]));
        is_one_row = ir_binary(b, IR_AND, is_one_row, ir_binary(b, IR_EQ, outer, row));
    }
    s->start = at_first_term(rw, op, address);
    return is_one_row;
}

/* Returns whether each is one row. */
static IrNode *find_streams(Walk *w) {
    IrBuilder *b = &w->m->e->rw.b;
    IrNode *all = ir_bool(b, true);
    VEC_EACH (node, w->nodes) {
        Stream s = {*node, .start = NULL};
        IrNode *is_one_row = (*node)->op == IR_LOAD ? study_stream(w, &s) : NULL;
        if (!is_one_row) continue;
        all = ir_binary(b, IR_AND, all, is_one_row);
        VEC_PUSH(b->arena, w->streams, s);
    }
    return all;
}

static IrNode *address_of(IrBuilder *b, const Stream *s, IrNode *term, IrNode *bytes) {
    return ir_element(b, s->start, 1, IR_LIST(term, bytes));
}

static bool may_be_packed(const Walk *w, const Stream *s) {
    return w->schedule->lanes_along_terms && may_be_dense(s->step, s->load->type);
}

static void load_packet(const Walk *w, Stream *s, IrNode *first, bool is_packed) {
    IrBuilder *b = &w->m->e->rw.b;
    Packet packet = {s->load->type, w->schedule->packet};
    if (is_packed && may_be_packed(w, s)) {
        IrNode *address = address_of(b, s, first, ir_int64(b, (int64_t)packet.type->size));
        IrNodes words = load_words(b, packet, address, s->load->proved);
        s->loaded = ir_concatenate(b->arena, s->loaded, unpack_words(b, packet, words));
        return;
    }
    IrNode *address = address_of(b, s, first, s->bytes);
    for (unsigned i = 0; i < packet.count; i++)
        VEC_PUSH(
            b->arena, s->loaded,
            ir_emit_like(b, s->load,
                         IR_LIST(ir_element(b, address, 1, IR_LIST(ir_int64(b, i), s->bytes)))));
}

static IrNodes point_of(const Walk *w, IrNode *term) {
    IrBuilder *b = &w->m->e->rw.b;
    IrNodes point = rewritten_list(&w->m->e->rw, ir_extents(operation_of(w)));
    for (size_t axis = point.count; --axis;) {
        IrNode *extent = point.items[axis];
        point.items[axis] = ir_binary(b, IR_MOD, term, extent);
        term = ir_binary(b, IR_FLOORDIV, term, extent);
    }
    point.items[0] = term;
    return point;
}

/* The next point if `moves`, and else the same. This takes no division. */
static IrNodes point_after(const Walk *w, IrNodes point, IrNode *moves) {
    IrBuilder *b = &w->m->e->rw.b;
    IrNodes next = rewritten_list(&w->m->e->rw, ir_extents(operation_of(w)));
    for (size_t axis = point.count; axis--;) {
        IrNode *index = ir_binary(b, IR_ADD, point.items[axis], ir_cast(b, type_int64, moves));
        moves = axis ? ir_binary(b, IR_EQ, index, next.items[axis]) : ir_bool(b, false);
        next.items[axis] = ir_select(b, moves, ir_int64(b, 0), index);
    }
    return next;
}

/* At the point that has been set. `in_batch` counts the batch's terms; it is negative outside one.
 */
static IrNodes compute_term(const Walk *w, int in_batch) {
    Emitter *e = w->m->e;
    const Stream *stream = w->streams.items,
                 *end = in_batch < 0 ? stream : stream + w->streams.count;
    VEC_EACH (node, w->nodes) {
        if (stream != end && stream->load == *node)
            rewrite_set(&e->rw, *node, stream++->loaded.items[in_batch]);
        else
            rewrite_block(&e->rw, IR_BLOCK_OF(*node));
    }
    return rewritten_list(&e->rw, w->values);
}

static IrNodes term_at(const Walk *w, IrNodes point, int in_batch) {
    rewrite_set_list(&w->m->e->rw, ir_indices(operation_of(w)), point);
    return compute_term(w, in_batch);
}

/* Its state is the first term that is left, and then what has been combined. */
static IrNodes take_batches(Walk *w, IrNodes state, bool is_packed) {
    IrBuilder *b = &w->m->e->rw.b;
    unsigned packet = w->schedule->packet, packets = w->schedule->packets;
    while (!is_packed && packets > 1 && packets * packet > MOST_SINGLE_LOADS) packets /= 2;
    IrNode *reach = ir_binary(b, IR_ADD, ir_binary(b, IR_MUL, w->gap, ir_int64(b, packets - 1)),
                              ir_int64(b, packet - 1));
    IrNode *step = ir_binary(b, IR_MUL, w->gap, ir_int64(b, packets));
    IrOpenFor batch =
        ir_begin_for(b, IR_LIST(state.items[0], ir_binary(b, IR_SUB, w->end, reach), step), state);
    batch.node->proved = HINT_ROLLED | PROVED_NO_OVERFLOW | PROVED_POSITIVE_DIVISOR;
    IrNodes firsts = {0}, so_far = ir_slice(batch.carried, 1);
    VEC_EACH (stream, w->streams) stream->loaded = (IrNodes){0};
    for (unsigned i = 0; i < packets; i++) {
        VEC_PUSH(b->arena, firsts,
                 i ? ir_binary(b, IR_ADD, VEC_LAST(firsts), w->gap) : batch.counter);
        VEC_EACH (stream, w->streams) load_packet(w, stream, VEC_LAST(firsts), is_packed);
    }
    IrNodes point = {0};
    for (unsigned i = 0; i < packets * packet; i++) {
        point = i % packet ? point_after(w, point, ir_bool(b, true))
                           : point_of(w, firsts.items[i / packet]);
        so_far = combine(w->m, so_far, term_at(w, point, (int)i));
    }
    IrNode *next = ir_binary(b, IR_ADD, batch.counter, step);
    return ir_end_for(b, batch, ir_concatenate(b->arena, IR_LIST(next), so_far));
}

static IrNodes take_whole_batches(Walk *w, IrNodes state) {
    IrBuilder *b = &w->m->e->rw.b;
    IrNode *are_packed = NULL;
    VEC_EACH (s, w->streams) {
        if (!may_be_packed(w, s)) continue;
        IrNode *is = is_packet(b, (Packet){s->load->type, w->schedule->packet}, s->start, s->bytes);
        are_packed = are_packed ? ir_binary(b, IR_AND, are_packed, is) : is;
    }
    if (!are_packed) return take_batches(w, state, false);
    IrOpenIf packed = ir_begin_if(b, are_packed);
    ir_else_with(b, packed, take_batches(w, state, true));
    return ir_end_if_with(b, packed, take_batches(w, state, false));
}

/* Past the end it computes the last term again, since a branch would put off the loads. */
static IrNodes take_last_packets(const Walk *w, IrNode *first, IrNodes so_far) {
    IrBuilder *b = &w->m->e->rw.b;
    IrOpenFor packet = ir_begin_for(b, IR_LIST(first, w->end, w->gap), so_far);
    packet.node->proved = HINT_ROLLED | PROVED_NO_OVERFLOW | PROVED_POSITIVE_DIVISOR;
    IrNodes *terms = ARENA_ARRAY(b->arena, IrNodes, w->schedule->packet), exist = {0};
    IrNodes point = point_of(w, packet.counter);
    for (unsigned i = 0; i < w->schedule->packet; i++) {
        IrNode *place = ir_binary(b, IR_ADD, packet.counter, ir_int64(b, i));
        VEC_PUSH(b->arena, exist, ir_binary(b, IR_LT, place, w->end));
        if (i) point = point_after(w, point, VEC_LAST(exist));
        terms[i] = term_at(w, point, -1);
    }
    so_far = combine(w->m, packet.carried, terms[0]);
    for (unsigned i = 1; i < w->schedule->packet; i++)
        so_far = combine_if(w->m, exist.items[i], so_far, terms[i]);
    return ir_end_for(b, packet, so_far);
}

static IrNodes take_singly(const Walk *w, IrNode *first, IrNodes so_far) {
    IrBuilder *b = &w->m->e->rw.b;
    IrOpenFor packet = ir_begin_for(b, IR_LIST(first, w->end, w->gap), so_far);
    if (w->schedule->packet == 1) {
        set_indices(w->m->e, ir_indices(operation_of(w)), packet.counter);
        return ir_end_for(b, packet, combine(w->m, packet.carried, compute_term(w, -1)));
    }
    IrNode *stop = ir_binary(b, IR_ADD, packet.counter, ir_int64(b, w->schedule->packet));
    IrOpenFor term =
        ir_begin_for(b, IR_LIST(packet.counter, ir_binary(b, IR_MIN, stop, w->end), ir_int64(b, 1)),
                     packet.carried);
    packet.node->proved = term.node->proved =
        HINT_ROLLED | PROVED_NO_OVERFLOW | PROVED_POSITIVE_DIVISOR;
    IrNodes values = term_at(w, point_of(w, term.counter), -1);
    return ir_end_for(b, packet, ir_end_for(b, term, combine(w->m, term.carried, values)));
}

IrNodes combine_own_terms(const Member *m, const Schedule *schedule, IrNodes nodes,
                          IrNodes values) {
    IrBuilder *b = &m->e->rw.b;
    Part part = own_part(m);
    IrNode *packet = ir_int64(b, schedule->packet);
    Walk w = {m,
              schedule,
              nodes,
              values,
              .end = ir_select(b, m->exists, part.end, ir_int64(b, 0)),
              .gap = ir_binary(b, IR_MUL, m->members, packet)};
    IrNode *first = ir_binary(b, IR_ADD, part.start, ir_binary(b, IR_MUL, m->member, packet));
    IrNodes state = ir_concatenate(b->arena, IR_LIST(first), m->identities);
    if (!schedule->packets) return take_singly(&w, first, m->identities);
    IrOpenIf are_rows = ir_begin_if(b, find_streams(&w));
    ir_else_with(b, are_rows, take_whole_batches(&w, state));
    state = ir_end_if_with(b, are_rows, state);
    return take_last_packets(&w, state.items[0], ir_slice(state, 1));
}
