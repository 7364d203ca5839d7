/* A record's number says when the loop would have run its site. With invariant bounds that follows
 * from the counters, as an element's place does from its indices, and a site that is skipped leaves
 * a gap. A ragged loop runs once more beforehand, to count the records of each iteration. */
#include "compiler/passes/arrays/records.h"

#include "compiler/analysis/control.h"
#include "compiler/ir/origins.h"

enum {
    BATCH_RECORDS = 1 << 23,
    FEWEST_RECORDS = 256, /* one thread makes fewer updates in the time of the sort's launches */
    RECORDS_IN_BUCKET = 16,
    MOST_CELLS = 1 << 20, /* that are worth telling from more */
};

/* The greatest primes of one to four digits. Cells that are evenly spaced fill them evenly. */
static const int64_t bucket_counts[] = {13, 251, 4093, 65521};

static IrNode *plus(IrBuilder *b, IrNode *x, IrNode *y) {
    return ir_binary(b, IR_ADD, x, y);
}

static IrNode *times(IrBuilder *b, IrNode *x, IrNode *y) {
    return ir_binary(b, IR_MUL, ir_cast(b, type_int64, x), ir_cast(b, type_int64, y));
}

static IrNode *at_least(IrBuilder *b, IrNode *x, int64_t least) {
    return ir_binary(b, IR_MAX, x, ir_int64(b, least));
}

/* Numbering. */

static IrNode *count_iterations(IrRewriter *rw, const IrNode *loop) {
    IrBuilder *b = &rw->b;
    IrNodes bounds = rewritten_list(rw, bounds_of(loop));
    if (loop->op == IR_FOR) return at_least(b, ir_count_iterations(b, bounds.items), 0);
    IrNode *count = ir_int64(b, 1);
    VEC_EACH (extent, bounds) count = times(b, at_least(b, *extent, 0), count);
    return count;
}

static IrNode *steps_from(IrRewriter *rw, const IrNode *loop, IrNode *start) {
    IrNode *control[] = {start, rewritten(rw, ir_counter(loop)),
                         rewritten(rw, loop->args.items[2])};
    return ir_count_iterations(&rw->b, control);
}

static IrNode *number_of_iteration(IrRewriter *rw, const IrNode *loop) {
    if (loop->op == IR_FOR) return steps_from(rw, loop, rewritten(rw, loop->args.items[0]));
    IrNode *number = ir_int64(&rw->b, 0);
    for (size_t axis = 0; axis < ir_rank(loop); axis++)
        number = plus(&rw->b, rewritten(rw, ir_indices(loop).items[axis]),
                      times(&rw->b, number, rewritten(rw, loop->args.items[axis])));
    return number;
}

static const Site *site_at(const Group *group, const IrNode *node) {
    VEC_EACH (site, group->sites)
        if (site->anchor == node) return site;
    return NULL;
}

/* Of the records that `nodes` have room for, those that come before `site`; all if that is NULL. */
static IrNode *count_records(IrRewriter *rw, const Group *group, IrNodes nodes, const Site *site) {
    IrBuilder *b = &rw->b;
    IrNode *count = ir_int64(b, 0);
    VEC_EACH (each, nodes) {
        const IrNode *node = *each;
        if (site && !ir_precedes(node, site->anchor)) break;
        if (!holds_a_site(group, node)) continue;
        const Site *inside = site && is_within(site->anchor, node) ? site : NULL;
        if (site_at(group, node)) {
            count = plus(b, count, ir_int64(b, 1));
        } else if (ir_repeats(node)) {
            IrNodes body = node->blocks[0]->nodes;
            IrNode *whole = inside ? number_of_iteration(rw, node) : count_iterations(rw, node);
            count = plus(b, times(b, whole, count_records(rw, group, body, NULL)), count);
            if (inside) count = plus(b, count, count_records(rw, group, body, site));
        } else {
            for (size_t side = 0; side < 2 && node->blocks[side]; side++)
                count = plus(b, count, count_records(rw, group, node->blocks[side]->nodes, inside));
        }
    }
    return count;
}

static IrNode *advance_cursor(IrRewriter *rw, const IrNode *loop, IrNode *cursors) {
    IrBuilder *b = &rw->b;
    IrNode *iteration = number_of_iteration(rw, loop);
    IrNode *number = load_from_list(b, type_int64, cursors, iteration);
    store_in_list(b, cursors, iteration, plus(b, number, ir_int64(b, 1)));
    return number;
}

static IrNode *number_record(IrRewriter *rw, const Batch *batch, const Records *r,
                             const Site *site) {
    IrBuilder *b = &rw->b;
    const IrNode *loop = batch->updates->loop;
    if (!r->each) return ir_binary(b, IR_SUB, advance_cursor(rw, loop, r->cursors), r->base);
    IrNode *earlier = times(b, steps_from(rw, loop, batch->start), r->each);
    return plus(b, earlier, count_records(rw, r->group, loop->blocks[0]->nodes, site));
}

bool numbers_records_in_order(const OrderedUpdates *updates, const IrNode *inner) {
    VEC_EACH (group, updates->groups)
        if (updates->is_ragged && ir_repeats(inner) && holds_a_site(group, inner)) return true;
    return false;
}

static bool copy_in_order(IrRewriter *rw, const OrderedUpdates *updates, const IrNode *node) {
    if (node->op != IR_PARALLEL || !numbers_records_in_order(updates, node)) return false;
    rewrite_copy(rw, node);
    rewritten(rw, node)->as.parallel.is_ordered = true;
    return true;
}

/* Counting the records of a ragged loop. */

static bool count_instead(IrRewriter *rw, const IrNode *node) {
    const Batch *batch = rw->context;
    const IrNode *loop = batch->updates->loop;
    VEC_EACH (r, batch->records)
        if (site_at(r->group, node)) advance_cursor(rw, loop, r->cursors);
    bool changes_shared = (ir_effects(node) & (EFFECT_WRITES | EFFECT_OUTSIDE)) && !node->type &&
                          !(node->args.count && is_own_array(loop, node->args.items[0]));
    return changes_shared || is_late(batch->updates, node) ||
           copy_in_order(rw, batch->updates, node);
}

static IrNode *counter_at(IrRewriter *rw, const IrNode *loop, IrNode *number) {
    IrBuilder *b = &rw->b;
    IrNodes bounds = rewritten_list(rw, bounds_of(loop));
    number = ir_cast(b, bounds.items[0]->type, number);
    return plus(b, ir_binary(b, IR_MUL, number, bounds.items[2]), bounds.items[0]);
}

/* The cursors have one more item, for the end of the last iteration. */
static void set_up_cursors(IrRewriter *rw, Batch *batch, IrNode *iterations, IrNodes identities) {
    IrBuilder *b = &rw->b;
    const IrNode *loop = batch->updates->loop;
    IrNode *items = plus(b, iterations, ir_int64(b, 1));
    VEC_EACH (r, batch->records) r->cursors = allocate_list(b, type_int64, items);
    IrOpenParallel map = ir_begin_map(b, IR_LIST(items));
    VEC_EACH (r, batch->records) store_in_list(b, r->cursors, map.indices.items[0], ir_int64(b, 0));
    ir_end_map(b, map);
    map = ir_begin_map(b, IR_LIST(iterations));
    IrRewriter counter = {*b, rw->copies, count_instead, batch};
    rewrite_set(&counter, ir_counter(loop), counter_at(&counter, loop, map.indices.items[0]));
    rewrite_iteration(&counter, loop, loop->blocks[0], identities);
    ir_end_map(b, map);
    VEC_EACH (r, batch->records) r->cursors = sum_earlier_items(b, type_int64, r->cursors, items);
}

/* Batches. */

static IrNode *count_all_records(IrRewriter *rw, const OrderedUpdates *updates) {
    IrNode *each = ir_int64(&rw->b, 0);
    VEC_EACH (group, updates->groups)
        each = plus(&rw->b, each, count_records(rw, group, updates->loop->blocks[0]->nodes, NULL));
    return times(&rw->b, count_iterations(rw, updates->loop), each);
}

IrNode *emit_suits_records(IrRewriter *rw, const OrderedUpdates *updates, bool at_any_size) {
    IrBuilder *b = &rw->b;
    IrNodes extents = rewritten_list(rw, updates->equal_extents);
    IrNode *suits = ir_bool(b, true);
    for (size_t i = 0; i < extents.count; i += 2)
        suits = ir_binary(b, IR_AND, suits,
                          ir_binary(b, IR_EQ, extents.items[i], extents.items[i + 1]));
    VEC_EACH (group, updates->groups) at_any_size |= group->row != NULL;
    if (at_any_size || updates->is_ragged) return suits;
    IrNode *least = ir_int64(b, FEWEST_RECORDS);
    return ir_binary(b, IR_AND, suits, ir_binary(b, IR_LE, least, count_all_records(rw, updates)));
}

/* Only speed rests on this. */
static IrNode *guess_cells(IrRewriter *rw, const IrNode *loop, const Site *site) {
    IrBuilder *b = &rw->b;
    IrNode *most = ir_int64(b, MOST_CELLS), *cells = ir_int64(b, 1);
    VEC_EACH (term, site->cell) {
        const IrNode *index = term->index, *extent = NULL;
        if (ir_precedes(index, loop)) continue;
        if (index->op == IR_WRAP || index->op == IR_MOD) extent = index->args.items[1];
        bool is_byte = index->op == IR_CAST && index->args.items[0]->type->size == 1;
        IrNode *values = is_byte ? ir_int64(b, UINT8_MAX + 1) : most;
        if (extent && ir_precedes(extent, loop))
            values = ir_binary(b, IR_MIN, ir_cast(b, type_int64, rewritten(rw, extent)), most);
        cells = ir_binary(b, IR_MIN, times(b, cells, values), most);
    }
    return cells;
}

/* More buckets take another pass of the sort, and give more threads to the replay. */
static void choose_buckets(IrRewriter *rw, const IrNode *loop, Records *r, IrNode *count) {
    IrBuilder *b = &rw->b;
    IrNode *cells = ir_int64(b, 0);
    VEC_EACH (site, r->group->sites) cells = plus(b, guess_cells(rw, loop, site), cells);
    IrNode *wanted = ir_binary(b, IR_MIN, cells,
                               ir_binary(b, IR_FLOORDIV, count, ir_int64(b, RECORDS_IN_BUCKET)));
    r->buckets = ir_int64(b, bucket_counts[0]);
    r->digits = ir_int64(b, 1);
    for (size_t i = 1; i < COUNT_OF(bucket_counts); i++) {
        IrNode *needs_more = ir_binary(b, IR_LT, r->buckets, wanted);
        r->buckets = ir_select(b, needs_more, ir_int64(b, bucket_counts[i]), r->buckets);
        r->digits = ir_select(b, needs_more, ir_int64(b, (int64_t)i + 1), r->digits);
    }
}

static void allocate_records(IrBuilder *b, Records *r, IrNode *count) {
    const Group *group = r->group;
    ir_raise_if(b, ir_binary(b, IR_LT, ir_int64(b, INT32_MAX), count), "MemoryError",
                "one iteration makes too many updates to sort", (IrNodes){0});
    r->pairs = allocate_pairs(b, type_uint16, count);
    if (group->has_element_cells) r->cells = allocate_list(b, type_int64, count);
    if (group->sites.count > 1) r->sites = allocate_list(b, type_uint8, count);
    VEC_EACH (site, group->sites) {
        for (size_t input = 0; input < site->inputs.count; input++) {
            const Type *type = site->inputs.items[input]->type;
            if (!field_of(r, site, input))
                VEC_PUSH(b->arena, r->fields, (Field){type, allocate_list(b, type, count)});
        }
    }
    IrOpenParallel map = ir_begin_map(b, IR_LIST(count));
    IrNode *number = map.indices.items[0];
    store_in_list(b, r->pairs.keys, number, ir_cast(b, type_uint16, r->buckets));
    store_in_list(b, r->pairs.items, number, ir_cast(b, type_uint32, number));
    ir_end_map(b, map);
}

/* As many iterations as have BATCH_RECORDS on average. */
static IrNode *size_batches(IrRewriter *rw, const Batch *batch, IrNode *iterations) {
    IrBuilder *b = &rw->b;
    IrNode *total =
        batch->updates->is_ragged ? ir_int64(b, 0) : count_all_records(rw, batch->updates);
    VEC_EACH (r, batch->records)
        if (!r->each) total = plus(b, total, load_from_list(b, type_int64, r->cursors, iterations));
    IrNode *batches = at_least(b, ir_divide_up(b, total, ir_int64(b, BATCH_RECORDS)), 1);
    return at_least(b, ir_divide_up(b, iterations, batches), 1);
}

static IrNode *count_records_of_batch(IrBuilder *b, const Batch *batch, Records *r) {
    if (r->each) return times(b, batch->count, r->each);
    IrNode *first = batch->loop.counter;
    r->base = load_from_list(b, type_int64, r->cursors, first);
    IrNode *end = load_from_list(b, type_int64, r->cursors, plus(b, first, batch->count));
    return ir_binary(b, IR_SUB, end, r->base);
}

Batch *begin_batch(IrRewriter *rw, const OrderedUpdates *updates, IrNodes identities) {
    IrBuilder *b = &rw->b;
    const IrNode *loop = updates->loop;
    Batch *batch = ARENA_NEW(b->arena, Batch);
    IrNode *iterations = count_iterations(rw, loop);
    batch->updates = updates;
    VEC_EACH (group, updates->groups) {
        IrNodes body = loop->blocks[0]->nodes;
        IrNode *each = updates->is_ragged ? NULL : count_records(rw, group, body, NULL);
        VEC_PUSH(b->arena, batch->records, (Records){group, .each = each});
    }
    if (updates->is_ragged) set_up_cursors(rw, batch, iterations, identities);
    IrNode *size = size_batches(rw, batch, iterations);
    batch->loop = ir_begin_for(b, IR_LIST(ir_int64(b, 0), iterations, size),
                               rewritten_list(rw, ir_slice(loop->args, 3)));
    batch->loop.node->proved = HINT_LAUNCHED;
    batch->start = counter_at(rw, loop, batch->loop.counter);
    batch->count =
        ir_binary(b, IR_MIN, size, ir_binary(b, IR_SUB, iterations, batch->loop.counter));
    VEC_EACH (r, batch->records) {
        IrNode *count = count_records_of_batch(b, batch, r);
        choose_buckets(rw, loop, r, count);
        allocate_records(b, r, count);
    }
    return batch;
}

IrNodes end_batch(IrRewriter *rw, Batch *batch, IrNodes carried) {
    IrRewriter plain = {rw->b, rw->copies, NULL, NULL};
    VEC_EACH (r, batch->records) {
        plain.b.span = batch->updates->loop->span;
        r->pairs = sort_pairs(&plain.b, r->pairs, r->digits);
        replay_records(&plain, r);
    }
    return ir_end_for(&rw->b, batch->loop, carried);
}

/* Recording. */

static IrNode *bytes_to_cell(IrRewriter *rw, const Site *site) {
    IrBuilder *b = &rw->b;
    IrNode *bytes = ir_int64(b, 0);
    VEC_EACH (term, site->cell) {
        IrNode *step = times(b, rewritten(rw, term->stride), ir_int64(b, (int64_t)term->scale));
        bytes = plus(b, times(b, rewritten(rw, term->index), step), bytes);
    }
    return bytes;
}

static void make_record(IrRewriter *rw, const Records *r, const Site *site, IrNode *number) {
    IrBuilder *b = &rw->b;
    IrNode *cell = bytes_to_cell(rw, site);
    IrNode *bucket =
        ir_binary(b, IR_MOD, ir_cast(b, type_uint32, cell), ir_cast(b, type_uint32, r->buckets));
    store_in_list(b, r->pairs.keys, number, ir_cast(b, type_uint16, bucket));
    if (r->cells) store_in_list(b, r->cells, number, cell);
    if (r->sites)
        store_in_list(b, r->sites, number, ir_integer(b, type_uint8, site - r->group->sites.items));
    for (size_t input = 0; input < site->inputs.count; input++)
        store_in_list(b, field_of(r, site, input)->list, number,
                      rewritten(rw, site->inputs.items[input]));
}

bool rewrite_as_record(IrRewriter *rw, const Batch *batch, const IrNode *node) {
    VEC_EACH (r, batch->records) {
        const Site *site = site_at(r->group, node);
        if (site) make_record(rw, r, site, number_record(rw, batch, r, site));
    }
    return is_late(batch->updates, node) || copy_in_order(rw, batch->updates, node);
}
