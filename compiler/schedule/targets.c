#include "compiler/schedule/targets.h"

#include "compiler/analysis/alias.h"
#include "compiler/ir/atomics.h"
#include "compiler/ir/origins.h"

enum {
    MOST_ACCESSES = 256,
    GUESSED_INDEX = 1023,
    FARTHEST = 1 << 24, /* larger factors count as this, so that no estimate overflows */
};

static Affine bytes_by_stride(LinearAddress address, const IrNode *stride) {
    VEC_EACH (term, address.terms)
        if (term->stride == stride) return term->bytes;
    return (Affine){0};
}

static bool has_other_constant(LinearAddress address, LinearTerm term, Wide size) {
    Affine other = bytes_by_stride(address, term.stride);
    Wide distance = other.constant - term.bytes.constant;
    return !other.count && !term.bytes.count && (distance >= size || -distance >= size) &&
           (!term.stride || is_known_in_plan(term.stride));
}

/* As `box[0, d]` and `box[1, d]` are, or `stats[g, 0]` and `stats[g, 1]`, unless a stride is 0. */
static bool differ_in_a_constant_index(const Work *work, const IrNode *a, const IrNode *b,
                                       IrNodes *strides) {
    IrNode *addresses[] = {a->args.items[0], b->args.items[0]};
    LinearAddress forms[] = {linearise(&work->x, addresses[0]), linearise(&work->x, addresses[1])};
    bool are_fixed = forms[0].terms.count == 1 && forms[1].terms.count == 1;
    if (!forms[0].root || !forms[1].root ||
        !(are_fixed || have_common_axes(locate(work->x.arena, addresses[0]),
                                        locate(work->x.arena, addresses[1]))))
        return false;
    for (size_t side = 0; side < 2; side++) {
        VEC_EACH (term, forms[side].terms) {
            if (!has_other_constant(forms[1 - side], *term, (Wide)a->type->size)) continue;
            if (term->stride) VEC_PUSH(work->x.arena, *strides, term->stride);
            return true;
        }
    }
    return false;
}

static bool can_pass(const Work *work, const IrNode *update, const IrNode *other,
                     IrNodes *strides) {
    if (other->op != IR_ATOMIC || !is_combinable(other) || other->type != update->type ||
        root_of(other->args.items[0]) != root_of(update->args.items[0]))
        return false;
    return combining_kind(other) == combining_kind(update) ||
           differ_in_a_constant_index(work, update, other, strides);
}

/* The verdict is the same for all the updates of one array. */
static bool is_only_updated(const Work *work, const IrNode *update, Accesses all,
                            IrNodes *strides) {
    IrNodes together = {0};
    VEC_EACH (access, all)
        if (are_marked_to_meet(update, access->node))
            VEC_PUSH(work->x.arena, together, access->node);
    VEC_EACH (first, together)
        VEC_EACH (second, together)
            if ((*first)->op != IR_ATOMIC || !can_pass(work, *first, *second, strides))
                return false;
    return true;
}

static void add_update(Arena *arena, AtomicTargets *targets, IrNode *update) {
    AtomicTarget wanted = {
        root_of(update->args.items[0]), combining_kind(update), update->type, {0}};
    size_t at = 0;
    while (at < targets->list.count && (targets->list.items[at].array != wanted.array ||
                                        targets->list.items[at].kind != wanted.kind))
        at++;
    if (at == targets->list.count) VEC_PUSH(arena, targets->list, wanted);
    VEC_PUSH(arena, targets->list.items[at].updates, update);
}

static void note_used_result(void *found, IrNode *node) {
    VEC_EACH (arg, node->args) *(bool *)found |= (*arg)->op == IR_ATOMIC;
}

AtomicTargets find_targets(const Work *work) {
    const IrBlock *body = work->segments.map->blocks[0];
    Accesses all = find_accesses(work->x.arena, body->nodes);
    AtomicTargets targets = {0};
    Map verdicts = {0}; /* arrays to themselves if they qualify, and else to their first update */
    bool uses_result = false;
    ir_walk(body, note_used_result, &uses_result);
    if (uses_result || all.count > MOST_ACCESSES) return targets;
    VEC_EACH (access, all) {
        IrNode *node = access->node,
               *array = node->op == IR_ATOMIC ? root_of(access->address) : NULL;
        if (!array || !node->alias_class || !is_known_in_plan(array)) continue;
        if (!map_get(&verdicts, array))
            map_put(work->x.arena, &verdicts, array,
                    is_only_updated(work, node, all, &targets.strides) ? array : node);
        if (map_get(&verdicts, array) == array) add_update(work->x.arena, &targets, node);
    }
    return targets;
}

static IrNode *clamped(IrBuilder *b, IrNode *value) {
    value = ir_binary(b, IR_MAX, ir_cast(b, type_int64, value), ir_int64(b, 0));
    return ir_binary(b, IR_MIN, value, ir_int64(b, FARTHEST));
}

/* What an index stays below, as far as its own operation shows; or NULL. */
static const IrNode *limit_of(const IrNode *index) {
    AxisBounds bounds;
    if (find_axis_bounds(index, &bounds)) return bounds.direction > 0 ? bounds.stop : NULL;
    if (index->op == IR_WRAP || index->op == IR_MOD) return index->args.items[1];
    return index->op == IR_CAST ? limit_of(index->args.items[0]) : NULL;
}

static IrNode *estimate_highest(Emitter *e, const IrNode *index) {
    IrBuilder *b = e->plan;
    const IrNode *limit = limit_of(index);
    Wide highest = range_of(&e->work->x.ranges, index).high;
    if (is_known_in_plan(index)) return clamped(b, in_plan(e, index));
    if (!limit || !is_known_in_plan(limit))
        return ir_int64(b, highest >= 0 && highest < FARTHEST ? (int64_t)highest : GUESSED_INDEX);
    return clamped(b, ir_binary(b, IR_SUB, clamped(b, in_plan(e, limit)), ir_int64(b, 1)));
}

IrNode *estimate_reach(Emitter *e, const IrNode *update) {
    IrBuilder *b = e->plan;
    Place place = locate(b->arena, update->args.items[0]);
    IrNode *bytes = clamped(b, ir_int64(b, (int64_t)place.offset));
    VEC_EACH (term, place.terms) {
        IrNode *step = is_known_in_plan(term->stride)
                           ? step_in_plan(e, (Step){true, (Wide)term->scale, term->stride})
                           : ir_int64(b, FARTHEST);
        bytes = ir_binary(b, IR_ADD, bytes,
                          ir_binary(b, IR_MUL, estimate_highest(e, term->index), clamped(b, step)));
    }
    IrNode *last = ir_binary(b, IR_FLOORDIV, bytes, ir_int64(b, (int64_t)update->type->size));
    return ir_binary(b, IR_ADD, last, ir_int64(b, 1));
}
