/* The loops over the terms. Both load the next slab while the threads work on this one.
 * The first takes whole slabs in packets, where the operands are dense and aligned. It has a ring
 * of slabs in shared memory, and so needs one barrier for each. The second takes what is left, an
 * element at a time. */
#include "compiler/analysis/cost.h"
#include "compiler/ir/matrices.h"
#include "compiler/ir/origins.h"
#include "compiler/schedule/tiles/tiling.h"

/* How the threads share the elements of one side of a slab: each takes `count` packets. */
typedef struct {
    size_t way;
    const Side *side;
    int depth, packet, count;
    bool is_copied; /* straight to shared memory, without waiting */
    IrNodes starts; /* by packet and then by stream: its address in the first slab */
    IrNodes steps;  /* likewise: the bytes from one term to the next */
} Feed;

static Feed make_feed(const Tiler *w, size_t way, int depth, int packet) {
    int each = w->shape.sides[way] * depth / w->threads;
    packet = least_of(packet, each);
    return (Feed){way, &w->t->sides[way], depth, packet, each / packet, .is_copied = false};
}

typedef struct {
    IrNode *in_tile, *depth;
} Spot;

/* Of an element of one of the thread's packets. */
static Spot spot_of(const Tiler *w, const Feed *f, int packet, int element) {
    IrBuilder *b = &w->e->rw.b;
    int across = (f->side->along_terms ? f->depth : w->shape.sides[f->way]) / f->packet;
    int skipped = packet * w->threads;
    IrNode *near = plus(b, times(b, modulo(b, w->thread, across), f->packet),
                        skipped % across * f->packet + element);
    IrNode *far = plus(b, over(b, w->thread, across), skipped / across);
    return f->side->along_terms ? (Spot){far, near} : (Spot){near, far};
}

static bool is_stream(const Side *side, const IrNode *node) {
    VEC_EACH (stream, side->streams)
        if (stream->load == node) return true;
    return false;
}

static void copy_for_side(const Tiler *w, const Feed *f, IrNodes nodes, bool has_streams) {
    VEC_EACH (node, nodes)
        if (!(varies(w->t, *node) & ~(unsigned)(ON_I << f->way | ON_K)) &&
            !(has_streams && is_stream(f->side, *node)))
            rewrite_block(&w->e->rw, IR_BLOCK_OF(*node));
}

/* Copies what the side computes for one element. With `has_streams`, those have been set. */
static void compute_element(const Tiler *w, const Feed *f, IrNode *in_tile, IrNode *term,
                            bool has_streams) {
    set_axis(w, f->way, in_tile);
    set_term(w, term);
    copy_for_side(w, f, w->t->outer, false);
    copy_for_side(w, f, w->t->before, false);
    copy_for_side(w, f, w->t->body, has_streams);
}

static IrNode *cell_at(const Tiler *w, const Feed *f, size_t which, IrNode *slab, Spot spot) {
    return slab_cell(w, w->layout.panels[f->way][which], slab, spot.in_tile, spot.depth);
}

static void append(const Tiler *w, IrNodes *list, IrNodes more) {
    VEC_EACH (value, more) VEC_PUSH(w->e->rw.b.arena, *list, *value);
}

static IrNodes take_from(IrNodes *list, size_t count) {
    IrNodes taken = {list->items, count, 0};
    *list = ir_slice(*list, count);
    return taken;
}

static Packet packet_of(const Feed *f, const Stream *s) {
    return (Packet){s->load->type, s->along_packet.bytes ? (unsigned)f->packet : 1};
}

static Feed make_packed_feed(const Tiler *w, size_t way) {
    const Side *side = &w->t->sides[way];
    int widest = (int)w->t->widest;
    VEC_EACH (stream, side->streams) widest = most_of(widest, (int)stream->load->type->size);
    Feed f = make_feed(w, way, w->shape.depth, side->streams.count ? PACKET_BYTES / widest : 1);
    const Stream *only = side->streams.count == 1 ? side->streams.items : NULL;
    f.is_copied = w->t->element && only && only->load == side->staged.items[0] &&
                  packet_of(&f, only).count * only->load->type->size == COPY_BYTES &&
                  root_of(only->load->args.items[0])->op == IR_PARAMETER;
    return f;
}

/* Beyond the last point, a whole packet stands for the last one. */
static Spot spot_in_reach(const Tiler *w, const Feed *f, int packet, int element) {
    IrBuilder *b = &w->e->rw.b;
    if (f->side->along_terms) return spot_of(w, f, packet, element);
    Spot spot = spot_of(w, f, packet, 0);
    spot.in_tile = ir_binary(b, IR_MAX, spot.in_tile, w->first[f->way]);
    spot.in_tile = ir_binary(b, IR_MIN, spot.in_tile, plus(b, w->last[f->way], 1 - f->packet));
    spot.in_tile = plus(b, ir_binary(b, IR_MAX, spot.in_tile, ir_int64(b, 0)), element);
    return spot;
}

/* Finds where the thread's packets start, and returns whether all of them are packets. */
static IrNode *start_streams(const Tiler *w, Feed *f, IrNode *first_term) {
    IrRewriter *rw = &w->e->rw;
    IrBuilder *b = &rw->b;
    IrNode *ends = ir_binary(b, IR_OR, w->first[f->way], plus(b, w->last[f->way], 1));
    IrNode *all = f->side->along_terms
                      ? ir_bool(b, true)
                      : ir_binary(b, IR_EQ, modulo(b, ends, f->packet), ir_int64(b, 0));
    for (int n = 0; n < f->count; n++) {
        Spot spot = spot_in_reach(w, f, n, 0);
        compute_element(w, f, spot.in_tile, ir_binary(b, IR_ADD, first_term, spot.depth), false);
        VEC_EACH (s, f->side->streams) {
            Packet packet = packet_of(f, s);
            IrNode *start = rewritten(rw, s->load->args.items[0]);
            IrNode *step = step_in_kernel(rw, s->along_terms);
            VEC_PUSH(b->arena, f->starts, start);
            VEC_PUSH(b->arena, f->steps, step);
            if (packet.count == 1) continue;
            IrNode *is = is_packet(b, packet, start, step_in_kernel(rw, s->along_packet));
            IrNode *stays =
                is_aligned(b, times(b, step, f->depth), packet.count * packet.type->size);
            all = ir_binary(b, IR_AND, all, ir_binary(b, IR_AND, is, stays));
        }
    }
    return all;
}

/* The first loop. Terms are counted from `start`, and there are `count` of them. */
typedef struct {
    const Tiler *w;
    Feed feeds[2];
    IrNode *start, *count;
} Ring;

static IrNode *stream_address(const Ring *r, const Feed *f, size_t which, IrNode *term) {
    return ir_element(&r->w->e->rw.b, f->starts.items[which], 1,
                      IR_LIST(term, f->steps.items[which]));
}

/* The words of all that goes through registers, for the slab at `term`. */
static IrNodes load_packets(const Ring *r, IrNode *term) {
    IrBuilder *b = &r->w->e->rw.b;
    IrNodes words = {0};
    for (const Feed *f = r->feeds; f < r->feeds + 2; f++) {
        for (size_t which = 0; which < f->starts.count && !f->is_copied; which++) {
            const Stream *s = &f->side->streams.items[which % f->side->streams.count];
            IrNode *address = stream_address(r, f, which, term);
            append(r->w, &words,
                   packet_of(f, s).count == 1
                       ? IR_LIST(ir_emit_like(b, s->load, IR_LIST(address)))
                       : load_words(b, packet_of(f, s), address, s->load->proved));
        }
    }
    return words;
}

static IrNodes load_packets_if_any(const Ring *r, IrNode *term, IrNodes otherwise) {
    IrBuilder *b = &r->w->e->rw.b;
    IrOpenIf exists = ir_begin_if(b, ir_binary(b, IR_LT, term, r->count));
    ir_else_with(b, exists, load_packets(r, term));
    return ir_end_if_with(b, exists, otherwise);
}

/* Copies bypass the first cache, so it would be slow to repeat the last point's. */
static void copy_packet(const Ring *r, const Feed *f, int n, IrNode *term, IrNode *slab) {
    IrBuilder *b = &r->w->e->rw.b;
    Spot spot = spot_of(r->w, f, n, 0);
    start_copy(b, cell_at(r->w, f, 0, slab, spot), stream_address(r, f, (size_t)n, term),
               ir_binary(b, IR_LE, spot.in_tile, r->w->last[f->way]));
}

static void copy_packets_if_any(const Ring *r, IrNode *term, IrNode *slab) {
    IrBuilder *b = &r->w->e->rw.b;
    IrOpenIf exists = ir_begin_if(b, ir_binary(b, IR_LT, term, r->count));
    for (const Feed *f = r->feeds; f < r->feeds + 2; f++)
        for (int n = 0; n < f->count && f->is_copied; n++) copy_packet(r, f, n, term, slab);
    ir_end_if(b, exists);
}

static void await_slab(const Ring *r) {
    if (r->feeds[0].is_copied || r->feeds[1].is_copied)
        await_copies(&r->w->e->rw.b, r->w->shape.slabs - 2);
}

/* By staged value, for each element of a packet whose streams are at the front of `words`. */
static void compute_packet(const Ring *r, const Feed *f, int n, IrNode *term, IrNodes *words,
                           IrNodes staged[MOST_STAGED]) {
    const Tiler *w = r->w;
    IrRewriter *rw = &w->e->rw;
    IrNodes *numbers = ARENA_ARRAY(rw->b.arena, IrNodes, f->side->streams.count);
    for (size_t i = 0; i < f->side->streams.count; i++) {
        Packet packet = packet_of(f, &f->side->streams.items[i]);
        numbers[i] = packet.count == 1
                         ? take_from(words, 1)
                         : unpack_words(&rw->b, packet, take_from(words, count_words(packet)));
    }
    for (int element = 0; element < f->packet; element++) {
        for (size_t i = 0; i < f->side->streams.count; i++)
            rewrite_set(rw, f->side->streams.items[i].load,
                        numbers[i].items[(size_t)element % numbers[i].count]);
        Spot spot = spot_in_reach(w, f, n, element);
        compute_element(w, f, spot.in_tile, ir_binary(&rw->b, IR_ADD, term, spot.depth), true);
        for (size_t which = 0; which < f->side->staged.count; which++)
            VEC_PUSH(rw->b.arena, staged[which], rewritten(rw, f->side->staged.items[which]));
    }
}

static void store_packet(const Tiler *w, const Feed *f, int n, size_t which, IrNode *slab,
                         IrNodes values) {
    IrBuilder *b = &w->e->rw.b;
    const Type *type = values.items[0]->type;
    Panel panel = w->layout.panels[f->way][which];
    size_t step = (size_t)(f->side->along_terms ? panel.term_step : panel.side_step);
    IrNode *address = cell_at(w, f, which, slab, spot_of(w, f, n, 0));
    if (values.count > 1 && step == type->size && !is_bool(type)) {
        store_words(b, address, pack_words(b, (Packet){type, (unsigned)values.count}, values));
        return;
    }
    for (size_t i = 0; i < values.count; i++)
        ir_store(b, ir_offset(b, address, i * step), values.items[i], type->size);
}

static void store_packets(const Ring *r, IrNode *term, IrNodes words, IrNode *slab) {
    term = ir_binary(&r->w->e->rw.b, IR_ADD, r->start, term);
    for (const Feed *f = r->feeds; f < r->feeds + 2; f++) {
        for (int n = 0; n < f->count && !f->is_copied; n++) {
            IrNodes staged[MOST_STAGED] = {0};
            compute_packet(r, f, n, term, &words, staged);
            for (size_t which = 0; which < f->side->staged.count; which++)
                store_packet(r->w, f, n, which, slab, staged[which]);
        }
    }
}

/* What the first loop carries. */
typedef struct {
    IrNodes words;  /* of the next slab */
    IrNodes loaded; /* for the next step */
    IrNodes sums;
} Flight;

static IrNodes list_of(const Tiler *w, IrNodes first, Flight flight) {
    IrNodes all = {0};
    append(w, &all, first);
    append(w, &all, flight.words);
    append(w, &all, flight.loaded);
    append(w, &all, flight.sums);
    return all;
}

static Flight flight_like(Flight model, IrNodes all) {
    IrNodes words = take_from(&all, model.words.count),
            loaded = take_from(&all, model.loaded.count);
    return (Flight){words, loaded, all};
}

/* Takes the step at `depth` in the slab at `term`, once it has started the loads for the next. */
static Flight take_step(const Tiler *w, Flight flight, IrNode *term, IrNode *depth, IrNode *slab,
                        IrNode *next_depth) {
    IrNodes next = w->multiplier->load(w, slab, next_depth);
    term = ir_binary(&w->e->rw.b, IR_ADD, term, depth);
    return (Flight){flight.words, next,
                    w->multiplier->multiply(w, term, flight.loaded, flight.sums)};
}

/* Those from `from` to before `to`, in one slab. */
static Flight take_steps(const Tiler *w, Flight flight, IrNode *term, IrNode *slab, int from,
                         int to) {
    enum { COSTLIEST_UNROLLED = 4200 };
    IrBuilder *b = &w->e->rw.b;
    int step = w->multiplier->step_depth(w->t);
    int cost = w->shape.depth * w->multiplier->count_outputs(w->shape) * (int)w->t->cost;
    if (w->t->element || cost <= COSTLIEST_UNROLLED || to - from <= step) {
        for (int depth = from; depth < to; depth += step)
            flight =
                take_step(w, flight, term, ir_int64(b, depth), slab, ir_int64(b, depth + step));
        return flight;
    }
    IrOpenFor loop = ir_begin_for(b, IR_LIST(ir_int64(b, from), ir_int64(b, to), ir_int64(b, step)),
                                  list_of(w, (IrNodes){0}, flight));
    loop.node->proved = HINT_ROLLED;
    flight = take_step(w, flight_like(flight, loop.carried), term, loop.counter, slab,
                       plus(b, loop.counter, step));
    return flight_like(flight, ir_end_for(b, loop, list_of(w, (IrNodes){0}, flight)));
}

static IrNode *slab_at(const Tiler *w, IrNode *offset) {
    IrBuilder *b = &w->e->rw.b;
    return ir_element(b, w->memory, 1, IR_LIST(offset, ir_integer(b, type_int32, 1)));
}

static IrNode *offset_after(const Tiler *w, IrNode *offset, int slabs) {
    IrBuilder *b = &w->e->rw.b;
    IrNode *all = ir_integer(b, type_int32, (Wide)w->layout.bytes * w->shape.slabs);
    offset = ir_binary(b, IR_ADD, offset, ir_integer(b, type_int32, (Wide)w->layout.bytes * slabs));
    return ir_select(b, ir_binary(b, IR_LT, offset, all), offset,
                     ir_binary(b, IR_SUB, offset, all));
}

static Flight fill_ring(const Ring *r, IrNodes sums) {
    const Tiler *w = r->w;
    IrBuilder *b = &w->e->rw.b;
    IrNode *zero = ir_int64(b, 0);
    IrNodes words = load_packets(r, zero);
    for (int64_t slab = 0; slab + 1 < w->shape.slabs; slab++) {
        copy_packets_if_any(r, ir_int64(b, slab * w->shape.depth),
                            ir_offset(b, w->memory, (size_t)(slab * w->layout.bytes)));
        await_slab(r);
    }
    store_packets(r, zero, words, w->memory);
    words = load_packets_if_any(r, ir_int64(b, w->shape.depth), words);
    emit_barrier(w->e);
    return (Flight){words, w->multiplier->load(w, w->memory, zero), sums};
}

/* The barrier comes before the last step, whose work hides the first loads from the next slab. The
 * last slab is stored twice, so that no branch parts the stores from the first step. */
static Flight take_slab(const Ring *r, Flight flight, IrNode *term, IrNode *offset) {
    const Tiler *w = r->w;
    IrBuilder *b = &w->e->rw.b;
    int64_t depth = w->shape.depth;
    int step = w->multiplier->step_depth(w->t), ahead = w->shape.slabs - 1;
    int first_steps = least_of(step, w->shape.depth - step);
    IrNode *slab = slab_at(w, offset), *next = slab_at(w, offset_after(w, offset, 1));
    IrNode *first = ir_binary(b, IR_ADD, r->start, term);
    copy_packets_if_any(r, plus(b, term, ahead * depth),
                        slab_at(w, offset_after(w, offset, ahead)));
    store_packets(r, ir_binary(b, IR_MIN, plus(b, term, depth), plus(b, r->count, -depth)),
                  flight.words, next);
    flight = take_steps(w, flight, first, slab, 0, first_steps);
    flight.words = load_packets_if_any(r, plus(b, term, 2 * depth), flight.words);
    flight = take_steps(w, flight, first, slab, first_steps, w->shape.depth - step);
    await_slab(r);
    emit_barrier(w->e);
    return take_step(w, flight, first, ir_int64(b, depth - step), next, ir_int64(b, 0));
}

static IrNodes go_round_ring(const Ring *r, IrNodes sums) {
    const Tiler *w = r->w;
    IrBuilder *b = &w->e->rw.b;
    Flight flight = fill_ring(r, sums);
    IrOpenFor loop = ir_begin_for(b, IR_LIST(ir_int64(b, 0), r->count, ir_int64(b, w->shape.depth)),
                                  list_of(w, IR_LIST(ir_zero(b, type_int32)), flight));
    loop.node->proved = HINT_ROLLED | PROVED_NO_OVERFLOW | PROVED_POSITIVE_DIVISOR;
    IrNode *offset = loop.carried.items[0];
    flight = take_slab(r, flight_like(flight, ir_slice(loop.carried, 1)), loop.counter, offset);
    IrNodes all = ir_end_for(b, loop, list_of(w, IR_LIST(offset_after(w, offset, 1)), flight));
    emit_barrier(w->e);
    return flight_like(flight, ir_slice(all, 1)).sums;
}

/* Moves `*start` past the terms that it takes. */
static IrNodes take_whole_slabs(const Tiler *w, IrNode **start, IrNode *stop, IrNodes sums) {
    static const Builtin all_agree = {"all_agree", .lowering = {LOWER_SYNC, NULL, SYNC_BLOCK_AND},
                                      .effects = EFFECT_WAITS | EFFECT_ORDERS};
    IrBuilder *b = &w->e->rw.b;
    IrNode *count = ir_binary(b, IR_MIN, ir_binary(b, IR_SUB, stop, *start), ir_int64(b, 1 << 30));
    count = ir_assume(b, ir_binary(b, IR_AND, count, ir_int64(b, -w->shape.depth)), 0, 1 << 30);
    Ring r = {w, {make_packed_feed(w, 0), make_packed_feed(w, 1)}, *start, count};
    IrNode *fits = ir_binary(b, IR_LT, ir_int64(b, 0), count);
    for (size_t way = 0; way < 2; way++)
        fits = ir_binary(b, IR_AND, fits, start_streams(w, &r.feeds[way], *start));
    fits = ir_cast(b, type_boolean, ir_builtin(b, &all_agree, type_int32, IR_LIST(fits)));
    IrOpenIf packed = ir_begin_if(b, fits);
    ir_else_with(b, packed, go_round_ring(&r, sums));
    sums = ir_end_if_with(b, packed, sums);
    *start = ir_select(b, fits, ir_binary(b, IR_ADD, r.start, count), r.start);
    return sums;
}

/* By way, element and staged value. Past the last term, it repeats that one. */
static IrNodes load_elements(const Tiler *w, const Feed *feeds, IrNode *term, IrNode *stop) {
    IrBuilder *b = &w->e->rw.b;
    IrNodes values = {0};
    for (const Feed *f = feeds; f < feeds + 2; f++) {
        for (int n = 0; n < f->count; n++) {
            Spot spot = spot_of(w, f, n, 0);
            IrNode *own = ir_binary(b, IR_ADD, term, spot.depth);
            compute_element(w, f, spot.in_tile, ir_binary(b, IR_MIN, own, plus(b, stop, -1)),
                            false);
            append(w, &values, rewritten_list(&w->e->rw, f->side->staged));
        }
    }
    return values;
}

/* Tensor cores take whole steps. The terms that fill one up are -0 times 0, which changes no sum.
 */
static void store_elements(const Tiler *w, const Feed *feeds, IrNodes values, IrNode *count) {
    IrBuilder *b = &w->e->rw.b;
    IrNode **next = values.items;
    for (const Feed *f = feeds; f < feeds + 2; f++) {
        for (int n = 0; n < f->count; n++) {
            Spot spot = spot_of(w, f, n, 0);
            for (size_t which = 0; which < f->side->staged.count; which++) {
                IrNode *value = *next++;
                if (w->t->element)
                    value = ir_select(b, ir_binary(b, IR_LT, spot.depth, count), value,
                                      ir_float(b, value->type, f->way ? 0.0 : -0.0));
                ir_store(b, cell_at(w, f, which, w->memory, spot), value, value->type->size);
            }
        }
    }
}

static IrNodes take_steps_singly(const Tiler *w, IrNode *term, IrNode *count, IrNodes sums) {
    IrBuilder *b = &w->e->rw.b;
    IrNode *step = ir_int64(b, w->multiplier->step_depth(w->t));
    IrOpenFor depth = ir_begin_for(b, IR_LIST(ir_int64(b, 0), count, step), sums);
    depth.node->proved = HINT_ROLLED;
    IrNodes loaded = w->multiplier->load(w, w->memory, depth.counter);
    term = ir_binary(b, IR_ADD, term, depth.counter);
    return ir_end_for(b, depth, w->multiplier->multiply(w, term, loaded, depth.carried));
}

/* Fewer terms than a slab has room for, where each element would take a register too many. */
static int depth_for_elements(const Tiler *w) {
    enum { MOST_WORDS = 24 };
    const int *sides = w->shape.sides;
    int depth = w->shape.depth, words = (sides[0] + sides[1]) * most_of((int)w->t->widest / 4, 1);
    int least = most_of(w->multiplier->step_depth(w->t), w->threads / least_of(sides[0], sides[1]));
    while (depth > least && depth * words > MOST_WORDS * w->threads) depth /= 2;
    return depth;
}

/* Each iteration loads a slab, works on the one before, and only then stores the new one. */
static IrNodes take_other_slabs(const Tiler *w, IrNode *start, IrNode *stop, IrNodes sums) {
    IrBuilder *b = &w->e->rw.b;
    int depth = depth_for_elements(w);
    Feed feeds[] = {make_feed(w, 0, depth, 1), make_feed(w, 1, depth, 1)};
    IrNode *zero = ir_int64(b, 0);
    IrNode *end = ir_select(b, ir_binary(b, IR_LT, start, stop), plus(b, stop, depth), start);
    IrOpenFor loop = ir_begin_for(b, IR_LIST(start, end, ir_int64(b, depth)),
                                  ir_concatenate(b->arena, IR_LIST(zero), sums));
    loop.node->proved = HINT_ROLLED | PROVED_NO_OVERFLOW | PROVED_POSITIVE_DIVISOR;
    IrNode *count =
        ir_binary(b, IR_MIN, ir_binary(b, IR_SUB, stop, loop.counter), ir_int64(b, depth));
    count = ir_binary(b, IR_MAX, count, zero);
    IrOpenIf exists = ir_begin_if(b, ir_binary(b, IR_LT, zero, count));
    IrNodes values = load_elements(w, feeds, loop.counter, stop);
    ir_else_with(b, exists, values);
    values = ir_end_if_with(b, exists, zeros_like(b, values));
    sums =
        take_steps_singly(w, plus(b, loop.counter, -depth),
                          ir_assume(b, loop.carried.items[0], 0, depth), ir_slice(loop.carried, 1));
    emit_barrier(w->e);
    store_elements(w, feeds, values, count);
    emit_barrier(w->e);
    return ir_slice(ir_end_for(b, loop, ir_concatenate(b->arena, IR_LIST(count), sums)), 1);
}

IrNodes take_slabs(const Tiler *w, IrNode *start, IrNode *stop, IrNodes sums) {
    if (is_optimising(w->t->work) && is_for_this_target(w->t->work, TUNE_TILE))
        sums = take_whole_slabs(w, &start, stop, sums);
    return take_other_slabs(w, start, stop, sums);
}
