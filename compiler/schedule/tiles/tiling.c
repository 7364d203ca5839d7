/* Finds the nest that can be tiled, and what each of its operands is made of. */
#include "compiler/schedule/tiles/tiling.h"

#include "compiler/analysis/control.h"
#include "compiler/analysis/cost.h"

enum { COSTLIEST_TERM = 48, MOST_SUM_BYTES = 16, MOST_STREAMS = 3 };

static unsigned own_bits(const Tiling *t, const IrNode *value) {
    const Variances *v = &t->work->x.variances;
    return varies_with(v, value, t->sides[0].axis) * ON_I |
           varies_with(v, value, t->sides[1].axis) * ON_J | varies_with(v, value, t->term) * ON_K |
           (v->of[value->id] & ON_CARRIED ? ON_SUM : 0);
}

/* A branch is copied whole, so it varies as all its results do. */
unsigned varies(const Tiling *t, const IrNode *value) {
    const IrNode *node = ir_definer(value);
    unsigned bits = own_bits(t, node);
    VEC_EACH (result, node->results) bits |= own_bits(t, *result);
    return bits;
}

IrNodes initial_values(const IrNode *loop) {
    return loop->op == IR_FOR ? ir_slice(loop->args, 3) : ir_identities(loop);
}

static bool is_joint(unsigned depends) {
    return (depends & ON_SUM) || (depends & (ON_I | ON_J)) == (ON_I | ON_J);
}

static Step step_of(const Tiling *t, const IrNode *load, const IrNode *axis) {
    Indexing x = t->work->x;
    x.sums_are_exact = true; /* addresses wrap as they do */
    return step_along(&x, load->args.items[0], axis, x.variances.axis[axis->id]);
}

static void note_unfit(void *is_unfit, IrNode *node) {
    *(bool *)is_unfit |= ir_repeats(node) || (ir_effects(node) & EFFECTS_OBSERVABLE) ||
                         (node->op == IR_STORAGE && node->as.storage->kind == STORAGE_LOCAL);
}

/* The first loop, which is a reduce or may be a sum that must stay in order. */
static bool find_loop(Tiling *t) {
    Guard guard = guard_of(t->work->segments.map);
    IrNodes nodes = guard.inside;
    t->guard = guard.condition;
    t->outer = guard.outer;
    size_t at = 0;
    while (at < nodes.count && !ir_repeats(nodes.items[at])) at++;
    if (at == nodes.count) return false;
    const IrNode *loop = t->loop = nodes.items[at];
    if (loop->op != IR_FOR && (!ir_is_parallel(loop, PARALLEL_REDUCE) || ir_rank(loop) > 1))
        return false;
    if (t->work->segments.inner && t->work->segments.inner != loop) return false;
    t->term = ir_counter(loop);
    t->before = (IrNodes){nodes.items, at, 0};
    t->after = ir_slice(nodes, at + 1);
    t->body = loop->blocks[0]->nodes;
    const IrNode *end = VEC_POP(t->body);
    bool is_unfit = false;
    ir_walk(&(IrBlock){.nodes = t->outer}, note_unfit, &is_unfit);
    ir_walk(&(IrBlock){.nodes = t->before}, note_unfit, &is_unfit);
    ir_walk(loop->blocks[0], note_unfit, &is_unfit);
    AxisBounds bounds;
    return !is_unfit && loop->results.count && loop->jumps.count == 1 &&
           loop->jumps.items[0] == end && !escapes(loop->blocks[0]->nodes, loop) &&
           find_axis_bounds(t->term, &bounds) &&
           (!bounds.start || ir_is_integer(bounds.start, 0)) && bounds.step == 1 &&
           is_known_in_plan(bounds.stop);
}

typedef struct {
    Tiling *t;
    Map seen;
    bool uses_point; /* a term needs something of its own output's, besides the sums */
} Staging;

static void note_staged(void *context, IrNode *node) {
    Staging *s = context;
    Arena *arena = s->t->work->x.arena;
    s->uses_point |= ir_effects(node) & EFFECT_READS;
    VEC_EACH (arg, node->args) {
        unsigned depends = varies(s->t, *arg);
        s->uses_point |= depends == (ON_I | ON_J);
        s->t->uses_axes |= (depends & (ON_I | ON_J)) && !(depends & (ON_K | ON_SUM));
        if ((depends != (ON_I | ON_K) && depends != (ON_J | ON_K)) || map_get(&s->seen, *arg))
            continue;
        map_put(arena, &s->seen, *arg, *arg);
        VEC_PUSH(arena, s->t->sides[(depends & ON_J) != 0].staged, *arg);
    }
}

/* A tile also loads the rows and columns between those that pass the guard. That is safe where
 * addresses move evenly along them. */
static bool loads_only_between(const Tiling *t, IrNodes nodes) {
    VEC_EACH (node, nodes) {
        unsigned depends = varies(t, *node);
        if (is_joint(depends) || !(depends & (ON_I | ON_J)) ||
            !(ir_block_effects(IR_BLOCK_OF(*node)) & EFFECT_READS))
            continue;
        if ((*node)->op != IR_LOAD ||
            !step_of(t, *node, t->sides[(depends & ON_J) != 0].axis).is_known)
            return false;
    }
    return true;
}

static bool choose_staged(Tiling *t) {
    Staging staging = {.t = t};
    IrBlock joint = {0};
    VEC_EACH (node, t->loop->blocks[0]->nodes)
        if (ir_is_terminator(*node) || is_joint(varies(t, *node)))
            VEC_PUSH(t->work->x.arena, joint.nodes, *node);
    ir_walk(&joint, note_staged, &staging);
    t->cost = block_cost(&joint) + operation_cost(t->loop) - 2;
    for (const Side *side = t->sides; side < t->sides + 2; side++) {
        if (!side->staged.count || side->staged.count > MOST_STAGED) return false;
        VEC_EACH (value, side->staged) {
            if ((*value)->type == type_address) return false;
            if ((*value)->type->size > t->widest) t->widest = (*value)->type->size;
        }
    }
    VEC_EACH (result, t->loop->results) t->sum_bytes += (*result)->type->size;
    if (t->guard && (staging.uses_point || !loads_only_between(t, t->before) ||
                     !loads_only_between(t, t->body)))
        return false;
    return t->sum_bytes <= MOST_SUM_BYTES && t->cost <= COSTLIEST_TERM;
}

/* The operation that multiplies, if the loop does nothing but add up its results with one rounding
 * for each; else NULL. */
static const IrNode *summed_product(const Tiling *t) {
    const IrNode *given = t->loop->jumps.items[0]->args.items[0];
    if (t->loop->results.count != 1 || !is_float(given->type) || is_half(given->type)) return NULL;
    if (t->loop->op == IR_FOR)
        return given->op == IR_FMA && given->args.items[2] == ir_jump_destinations(t->loop).items[0]
                   ? given
                   : NULL;
    IrNodes combining = ir_callee(t->loop)->body->nodes;
    bool adds = combining.count == 2 && combining.items[0]->op == IR_ADD;
    return adds && given->op == IR_MUL && !t->work->scheduler->c->settings.no_fma ? given : NULL;
}

static const Type *type_before_widening(const IrNode *value) {
    bool was_half = value->op == IR_CAST && is_half(value->args.items[0]->type);
    return was_half ? value->args.items[0]->type : value->type;
}

static bool multiplies_staged(const Tiling *t, const IrNode *product) {
    IrNodes left = t->sides[0].staged, right = t->sides[1].staged;
    IrNode *const *factors = product->args.items;
    size_t first = factors[1] == left.items[0];
    return left.count == 1 && right.count == 1 && factors[first] == left.items[0] &&
           factors[1 - first] == right.items[0];
}

/* In which tensor cores may take the loop's product; or NULL. In float64 they change no bit.
 * Otherwise they round in their own way, which only a reduce may. */
static const Type *element_for_tensor_cores(const Tiling *t) {
    const IrNode *product = summed_product(t);
    if (!product || !multiplies_staged(t, product)) return NULL;
    if (product->type == type_float64) return type_float64;
    if (t->loop->op == IR_FOR) return NULL;
    const Type *left = type_before_widening(product->args.items[0]);
    if (is_half(left) && left == type_before_widening(product->args.items[1])) return left;
    return t->work->stage.fn->options.fast_math ? type_float32 : NULL;
}

static void choose_tensor_cores(Tiling *t) {
    const Scheduler *s = t->work->scheduler;
    const Settings *settings = &s->c->settings;
    bool is_expanded = settings->target == TARGET_CPU && is_forced(s->tuner, TUNE_TENSOR_CORES);
    t->model_element = element_for_tensor_cores(t);
    if (!t->model_element || is_forbidden(s->tuner, TUNE_TENSOR_CORES) ||
        !(has_tensor_cores(settings) || is_expanded))
        return;
    t->element = t->model_element;
    t->widest = t->element->size;
    for (size_t way = 0; way < 2 && is_half(t->element); way++)
        t->sides[way].staged.items[0] = t->sides[way].staged.items[0]->args.items[0];
}

typedef struct {
    Arena *arena;
    Map needed;
} Needs;

static void note_needs(void *context, IrNode *node) {
    Needs *needs = context;
    VEC_EACH (arg, node->args) map_put(needs->arena, &needs->needed, ir_definer(*arg), *arg);
}

/* The operations of the loop's body that the staged values are computed from, from last to first.
 */
static IrNodes sources_of(const Tiling *t, const Side *side) {
    Needs needs = {.arena = t->work->x.arena};
    IrNodes sources = {0};
    note_needs(&needs, &(IrNode){.args = side->staged});
    for (size_t i = t->body.count; i--;) {
        if (!map_get(&needs.needed, t->body.items[i])) continue;
        VEC_PUSH(needs.arena, sources, t->body.items[i]);
        ir_walk(IR_BLOCK_OF(t->body.items[i]), note_needs, &needs);
    }
    return sources;
}

static void find_streams(const Tiling *t, Side *side) {
    IrNodes sources = sources_of(t, side);
    side->along_terms = compare_adjacency(&t->work->x, sources, t->term, side->axis) > 0;
    VEC_EACH (node, sources) {
        if ((*node)->op != IR_LOAD || side->streams.count == MOST_STREAMS) continue;
        Stream s = {*node, step_of(t, *node, t->term),
                    step_of(t, *node, side->along_terms ? t->term : side->axis)};
        bool is_fixed = s.along_packet.is_known && !s.along_packet.bytes && !s.along_packet.stride;
        if (s.along_terms.is_known && s.along_terms.bytes && !is_bool(s.load->type) &&
            (is_fixed || may_be_dense(s.along_packet, s.load->type)))
            VEC_PUSH(t->work->x.arena, side->streams, s);
    }
}

bool find_tiling(const Work *work, Tiling *t) {
    if (work->axes.count < 2) return false;
    *t = (Tiling){.work = work = with_sums_in_registers(work)};
    if (!work->segments.map || work->axes.count < 2 || !find_loop(t)) return false;
    t->batches = (IrNodes){work->axes.items, work->axes.count - 2, 0};
    for (size_t way = 0; way < 2; way++)
        t->sides[way].axis = work->axes.items[t->batches.count + way];
    if (!choose_staged(t)) return false;
    choose_tensor_cores(t);
    for (size_t way = 0; way < 2; way++) find_streams(t, &t->sides[way]);
    return true;
}
