/* A thread takes several adjacent points of a map, and moves their elements up to 16 bytes at once.
 * A row of 11 float32 whose output starts one element before a boundary goes to three threads:
 *
 *     element   0 | 1 2 3 4 | 5 6 7 8 | 9 10
 *     thread    0 |    0    |    1    | 1  2        one packet, and one element of the *edges*
 *
 * The points of a packet are lanes (lanes.h). Each access tests for itself that it is dense and
 * aligned, and else goes element by element, so no layout is wrong for this schedule.
 *
 * A stencil on narrow elements has *neighbourhoods* that overlap, and few of its loads would be
 * aligned. Its lanes load singly, and LLVM finds those that they have in common. Narrow
 * structs move as bundles (bundles.h). */
#include "compiler/analysis/alias.h"
#include "compiler/analysis/cost.h"
#include "compiler/ir/origins.h"
#include "compiler/passes/passes.h"
#include "compiler/schedule/bundles.h"
#include "compiler/schedule/packing.h"

enum {
    THREADS = 128,
    MOST_STREAMED_BYTES = 16, /* that a point loads; with more, it has enough in flight */
    FEWEST_PACKETS_IN_ROW = 4,
    SMALLEST_NEIGHBOURHOOD = 3,
    NEIGHBOURING_LANES = 4,
    MOST_LOCAL_BYTES = 64,
    FILL_PERCENT = 50,
};

typedef struct {
    const Work *work;
    const IrNode *leader; /* the first store, whose alignment places the packets */
    Structs bundles;
    size_t widest, narrowest, loaded_bytes;
    unsigned cost; /* of each further element */
    bool gathers, is_unfit;
    bool has_loops; /* or local arrays, which only a neighbourhood or a bundle makes up for */
} Survey;

static Step step_of(const Work *work, const IrNode *access) {
    const IrNode *index = VEC_LAST(work->axes);
    return step_along(&work->x, access->args.items[0], index, work->x.variances.axis[index->id]);
}

static void note_access(Survey *s, const IrNode *node) {
    Step step = step_of(s->work, node);
    const Type *type = accessed_type(node);
    if (step.is_known && !step.bytes && node->op == IR_LOAD) return;
    if (!may_be_dense(step, type) && !bundle_with(s->bundles, node)) {
        s->gathers = true;
        s->is_unfit |= node->op != IR_LOAD || step.is_known;
        return;
    }
    if (node->op == IR_STORE && !s->leader) s->leader = node;
    if (node->op == IR_LOAD) s->loaded_bytes += type->size;
    if (type->size > s->widest) s->widest = type->size;
    if (type->size < s->narrowest) s->narrowest = type->size;
}

static void note_unbundled_access(void *context, IrNode *node) {
    Survey *s = context;
    s->is_unfit |= accesses_argument(node) && !bundle_with(s->bundles, node);
}

static void survey_node(void *context, IrNode *node) {
    Survey *s = context;
    const Work *work = s->work;
    bool varies = varies_with(&work->x.variances, node, VEC_LAST(work->axes));
    if (varies && node->op != IR_ELEMENT) s->cost += operation_cost(node);
    if (node->op == IR_IF && varies) ir_walk(IR_BLOCK_OF(node), note_unbundled_access, s);
    const IrStorage *storage =
        ir_effects(node) && node->args.count ? direct_storage(node->args.items[0]) : NULL;
    if (is_local_access(node) && storage->size <= MOST_LOCAL_BYTES &&
        ir_precedes(work->segments.map, root_of(node->args.items[0])))
        s->has_loops = true;
    else if (storage)
        s->is_unfit |= storage->kind != STORAGE_CONSTANT;
    else if (node->op == IR_LOAD || node->op == IR_STORE)
        note_access(s, node);
    else if (is_short_loop(&work->x.ranges, node))
        s->has_loops = true;
    else
        s->is_unfit |= ir_repeats(node) || ir_effects(node) || node->op == IR_CALL;
}

/* How many elements of one row a point loads, as far as constants and short loops show. */
static Wide width_of_neighbourhood(const Work *work, Accesses all, Access load) {
    const IrNode *index = VEC_LAST(work->axes);
    LinearAddress own = linearise(&work->x, load.address);
    Wide width = 0, size = (Wide)load.node->type->size;
    VEC_EACH (other, all)
        width += other->node->op == IR_LOAD &&
                 find_steps_between(own, linearise(&work->x, other->address), index, &(Wide){0});
    VEC_EACH (term, own.terms) {
        const Affine *bytes = &term->bytes;
        if (!affine_factor(bytes, index)) continue;
        for (const AffineTerm *part = bytes->terms; part < bytes->terms + bytes->count; part++) {
            Range range = range_of(&work->x.ranges, part->atom);
            if (part->atom != index && (part->factor == size || part->factor == -size) &&
                range.high - range.low < PACKET_BYTES)
                width += range.high - range.low;
        }
    }
    return width;
}

static bool has_narrow_neighbourhood(const Work *work) {
    enum { MOST_ACCESSES = 64 };
    Accesses all = find_accesses(work->x.arena, work->segments.prologue);
    VEC_EACH (access, all.count <= MOST_ACCESSES ? all : (Accesses){0}) {
        const IrNode *node = access->node;
        if (node->op == IR_LOAD && node->type->size < 4 &&
            may_be_dense(step_of(work, node), node->type) &&
            width_of_neighbourhood(work, all, *access) >= SMALLEST_NEIGHBOURHOOD)
            return true;
    }
    return false;
}

/* Wide elements coalesce well enough by themselves, so for them it only stands in for coarsening.
 */
static bool is_worth_a_kernel(const Work *work, const Survey *s, unsigned packet) {
    const Tuner *t = work->scheduler->tuner;
    if (is_forced(t, TUNE_PACKETS) || work->stage.source == STAGE_OF_UFUNC_ROWS) return true;
    if (work->scheduler->c->settings.target == TARGET_CPU ||
        t->tuning->of[TUNE_COARSEN].policy != TUNE_IF_IT_PAYS ||
        (s->gathers && packet < 8 && !s->bundles.count))
        return false;
    return s->narrowest < 4 || (work->axes.count == 1 && s->loaded_bytes <= MOST_STREAMED_BYTES &&
                                packet * s->widest == PACKET_BYTES);
}

static bool propose(const Work *work, Schedule *schedule) {
    Survey s = {work, .bundles = find_bundles(work), .widest = 1, .narrowest = PACKET_BYTES};
    const IrBlock *body = work->segments.map->blocks[0];
    ir_walk(body, survey_node, &s);
    if (s.is_unfit || !s.leader || work->stage.rows || !is_optimising(work)) return false;
    schedule->shares_loads = has_narrow_neighbourhood(work);
    if (s.has_loops && !schedule->shares_loads && !s.bundles.count) return false;
    unsigned cost = is_forced(work->scheduler->tuner, TUNE_PACKETS) ? 0 : s.cost;
    schedule->packet = affordable_copies(cost, PACKET_BYTES / (unsigned)s.widest);
    if (schedule->shares_loads && schedule->packet > NEIGHBOURING_LANES)
        schedule->packet = NEIGHBOURING_LANES;
    if (s.bundles.count && schedule->packet < BUNDLED_POINTS) return false;
    if (s.bundles.count) schedule->packet = BUNDLED_POINTS;
    schedule->replaces_coarsening = work->axes.count == 1;
    schedule->detail = arena_copy(work->x.arena, &s, sizeof s);
    return schedule->packet > 1 && is_worth_a_kernel(work, &s, schedule->packet);
}

static const char *describe(const Work *work, const Schedule *schedule) {
    return arena_printf(work->x.arena, "at large sizes a thread takes %u adjacent elements, %s",
                        schedule->packet,
                        schedule->shares_loads ? "which share their loads" : "in one access each");
}

/* In the plan: near enough to where `address` is at the map's first point, as an integer. */
static IrNode *address_at_origin(Emitter *e, IrNode *address) {
    IrBuilder *b = e->plan;
    if (is_known_in_plan(address)) return ir_bitcast(b, type_int64, in_plan(e, address));
    if (address->op != IR_ELEMENT) return ir_int64(b, 0);
    IrNode *sum = address_at_origin(e, address->args.items[0]);
    for (size_t i = 1; i < address->args.count; i += 2) {
        Affine index = affine_of(&e->work->x, address->args.items[i]);
        IrNode *stride = address->args.items[i + 1], *steps = ir_int64(b, (int64_t)index.constant);
        for (const AffineTerm *term = index.terms; term < index.terms + index.count; term++)
            if (is_known_in_plan(term->atom))
                steps =
                    ir_binary(b, IR_ADD, steps,
                              step_in_plan(e, (Step){true, term->factor, (IrNode *)term->atom}));
        if (!is_known_in_plan(stride)) continue;
        IrNode *bytes = step_in_plan(e, (Step){true, (Wide)address->as.scale, stride});
        sum = ir_binary(b, IR_ADD, sum, ir_binary(b, IR_MUL, steps, bytes));
    }
    return sum;
}

/* How each row is shared out. All are values of the plan. */
typedef struct {
    IrNode *head, *packets, *edges, *threads;
} Row;

static IrNode *remainder_of(IrBuilder *b, IrNode *x, size_t divisor) {
    return ir_binary(b, IR_MOD, x, ir_int64(b, (int64_t)divisor));
}

/* In the plan: how far the bundle that starts at that point of the first row is misaligned. */
static IrNode *misfit_of_bundle(Emitter *e, const Struct *s, IrNode *point) {
    IrBuilder *b = e->plan;
    IrNode *origin = address_at_origin(e, s->anchor->args.items[0]);
    IrNode *bytes = ir_binary(b, IR_MUL, point, ir_int64(b, bytes_of_struct(s)));
    bytes = ir_binary(b, IR_SUB, bytes, ir_int64(b, s->anchor_offset));
    return remainder_of(b, ir_binary(b, IR_ADD, origin, bytes), bundle_alignment(s));
}

/* The points before the leader's first aligned packet. */
static IrNode *count_head(Emitter *e, const Survey *survey, unsigned packet) {
    IrBuilder *b = e->plan;
    const Struct *bundle = bundle_with(survey->bundles, survey->leader);
    IrNode *zero = ir_int64(b, 0), *head = zero;
    for (int64_t point = 1; bundle && point < BUNDLED_POINTS; point++)
        head =
            ir_select(b, ir_binary(b, IR_EQ, misfit_of_bundle(e, bundle, ir_int64(b, point)), zero),
                      ir_int64(b, point), head);
    if (bundle) return head;
    IrNode *start = ir_binary(b, IR_FLOORDIV, address_at_origin(e, survey->leader->args.items[0]),
                              ir_int64(b, (int64_t)accessed_type(survey->leader)->size));
    return remainder_of(b, ir_unary(b, IR_NEG, start), packet);
}

static Row divide_row(Emitter *e, const Survey *survey, unsigned packet) {
    IrBuilder *b = e->plan;
    IrNode *length = extent_in_plan(e, VEC_LAST(e->work->axes)), *width = ir_int64(b, packet);
    Row row = {.head = count_head(e, survey, packet)};
    row.head = ir_binary(b, IR_MIN, row.head, length);
    row.packets = ir_binary(b, IR_FLOORDIV, ir_binary(b, IR_SUB, length, row.head), width);
    row.edges = ir_binary(b, IR_SUB, length, ir_binary(b, IR_MUL, row.packets, width));
    row.threads = ir_binary(b, IR_MAX, row.packets, row.edges);
    return row;
}

/* Storing one singly would be slower than having no packets at all. */
static IrNode *is_bundle_whole(Emitter *e, const Struct *s, Row row) {
    const Work *work = e->work;
    IrBuilder *b = e->plan;
    IrNode *is_dense =
        ir_binary(b, IR_EQ, step_in_plan(e, s->step), ir_int64(b, bytes_of_struct(s)));
    if (!s->maybe_stored) return is_dense;
    IrNode *misfit = misfit_of_bundle(e, s, row.head);
    for (size_t i = 0; i + 1 < work->axes.count; i++) {
        const IrNode *axis = work->axes.items[i];
        Step step =
            step_along(&work->x, s->anchor->args.items[0], axis, work->x.variances.axis[axis->id]);
        if (step.is_known && (!step.stride || is_known_in_plan(step.stride)))
            misfit = ir_binary(b, IR_OR, misfit,
                               remainder_of(b, step_in_plan(e, step), bundle_alignment(s)));
    }
    return ir_binary(b, IR_AND, is_dense, ir_binary(b, IR_EQ, misfit, ir_int64(b, 0)));
}

static IrNode *pays(Emitter *e, const Survey *survey, Row row, IrNode *threads) {
    const IrNode *leader = survey->leader;
    const Work *work = e->work;
    IrBuilder *b = e->plan;
    if (is_forced(work->scheduler->tuner, TUNE_PACKETS)) return ir_bool(b, true);
    IrNode *is_worth = ir_binary(b, IR_LE, ir_int64(b, FEWEST_PACKETS_IN_ROW), row.packets);
    is_worth = ir_binary(b, IR_AND, is_worth, ir_binary(b, IR_LE, row.edges, row.packets));
    Step step = step_of(work, leader);
    VEC_EACH (s, survey->bundles)
        is_worth = ir_binary(b, IR_AND, is_worth, is_bundle_whole(e, s, row));
    if (step.stride && is_known_in_plan(step.stride) && !bundle_with(survey->bundles, leader))
        is_worth = ir_binary(b, IR_AND, is_worth,
                             ir_binary(b, IR_EQ, step_in_plan(e, step),
                                       ir_int64(b, (int64_t)accessed_type(leader)->size)));
    if (work->stage.source == STAGE_OF_UFUNC_ROWS) return is_worth;
    return ir_binary(b, IR_AND, is_worth, emit_fills_gpu(b, threads, FILL_PERCENT));
}

static IrOpenIf begin_if_below(Emitter *e, IrNode *slot, IrNode *limit, IrNode *index) {
    rewrite_set(&e->rw, VEC_LAST(e->work->axes), index);
    return ir_begin_if(&e->rw.b, ir_binary(&e->rw.b, IR_LT, slot, in_kernel(e, limit)));
}

static IrNodes arguments_of_point(Emitter *e, IrNodes free_values) {
    IrNodes indices = ir_indices(e->work->segments.map);
    return rewritten_list(&e->rw, ir_concatenate(e->rw.b.arena, indices, free_values));
}

static void run_packet(Emitter *e, const Schedule *schedule) {
    IrBuilder *b = &e->rw.b;
    Structs bundles = ((const Survey *)schedule->detail)->bundles;
    IrNodes free_values = {0}, arrays = load_bundles(e, bundles);
    const IrFunc *whole =
        for_whole_packet(b->arena, outline_bundled_point(e->work, bundles, &free_values),
                         VEC_LAST(e->work->axes)->as.place.index, schedule);
    b->fn->alias_classes = whole->alias_classes;
    inline_call_at(b, whole, ir_concatenate(b->arena, arguments_of_point(e, free_values), arrays));
    store_bundles(e, bundles, arrays);
}

static void run_slot(Emitter *e, const Schedule *schedule, Row row, IrNode *slot) {
    IrBuilder *b = &e->rw.b;
    IrNode *head = in_kernel(e, row.head), *width = ir_int64(b, schedule->packet);
    IrOpenIf has_packet = begin_if_below(
        e, slot, row.packets, ir_binary(b, IR_ADD, head, ir_binary(b, IR_MUL, slot, width)));
    run_packet(e, schedule);
    ir_end_if(b, has_packet);
    IrNode *in_tail =
        ir_binary(b, IR_ADD, slot, ir_binary(b, IR_MUL, in_kernel(e, row.packets), width));
    IrOpenIf has_edge = begin_if_below(
        e, slot, row.edges, ir_select(b, ir_binary(b, IR_LT, slot, head), slot, in_tail));
    IrNodes free_values = {0};
    const IrFunc *point = outline_iteration(e->work, NULL, NULL, &free_values, 0);
    inline_call_at(b, point, arguments_of_point(e, free_values));
    ir_end_if(b, has_edge);
}

static void emit(const Work *work, const Schedule *schedule, Launcher *launcher) {
    Emitter *e = emitter_begin(work, launcher);
    IrBuilder *b = &e->rw.b, *plan = e->plan;
    IrNodes outer = {work->axes.items, work->axes.count - 1, 0};
    Row row = divide_row(e, schedule->detail, schedule->packet);
    IrNode *threads = ir_binary(plan, IR_MUL, row.threads, points_in_plan(e, outer));
    IrNode *slot = emit_thread_number(e);
    IrOpenIf exists = ir_begin_if(b, outer.count ? ir_binary(b, IR_LT, slot, in_kernel(e, threads))
                                                 : ir_bool(b, true));
    if (outer.count) {
        set_indices(e, outer, ir_binary(b, IR_FLOORDIV, slot, in_kernel(e, row.threads)));
        slot = ir_binary(b, IR_MOD, slot, in_kernel(e, row.threads));
    }
    run_slot(e, schedule, row, slot);
    ir_end_if(b, exists);
    LaunchShape shape = {ir_divide_up(plan, threads, ir_int64(plan, THREADS)), .threads = THREADS,
                         .pays = pays(e, schedule->detail, row, threads)};
    VariantKind kind = tuned_variant(work);
    emitter_launch(e, shape,
                   (Wishes){outer.count ? FORM_TUNED : FORM_PLAIN, kind, kind, .unrolling = 0},
                   true);
}

const ScheduleKind packets_schedule = {TUNE_PACKETS, false, propose, describe, emit};
