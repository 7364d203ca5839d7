#include "compiler/passes/arrays/nests.h"

#include "compiler/analysis/control.h"
#include "compiler/analysis/cost.h"
#include "compiler/analysis/dependence.h"
#include "compiler/analysis/iteration.h"
#include "compiler/passes/arrays/reductions.h"

enum { GREATEST_SKEW = 8, MOST_ACCESSES = 64, FEW_ITERATIONS = 16 };

typedef struct {
    const Indexing *x;
    Aliases *aliases;
    Nest *nest;
    Accesses accesses;
} Search;

static bool is_counter_in(const Nest *nest, const IrNode *value) {
    for (size_t level = 0; level < nest->depth; level++)
        if (value == ir_counter(nest->levels[level].loop)) return true;
    return false;
}

/* Data would have the stub wait for it. */
static bool is_affine_bound(const Search *s, const IrNode *outermost, const IrNode *bound) {
    Affine form = affine_of(s->x, bound);
    for (const AffineTerm *term = form.terms; term < form.terms + form.count; term++)
        if (!ir_precedes(term->atom, outermost) && !is_counter_in(s->nest, term->atom))
            return false;
    return !(s->x->variances.of[bound->id] & ON_DATA);
}

static bool can_be_level(const Search *s, const IrNode *outermost, const IrNode *loop) {
    if (loop->op != IR_FOR || (loop->proved & ASKED_PARALLEL)) return false;
    IrNode *const *control = loop->args.items;
    Wide iterations = constant_iterations(loop);
    return control[0]->type == type_int64 &&
           (ir_is_integer(control[2], 1) || ir_is_integer(control[2], -1)) &&
           (iterations < 0 || iterations > FEW_ITERATIONS) &&
           is_affine_bound(s, outermost, control[0]) && is_affine_bound(s, outermost, control[1]);
}

/* Whether `inner` carries just what `outer` does, and alone changes it. */
static bool hands_on_carried(const IrNode *outer, const IrNode *inner) {
    bool does = inner->results.count == outer->results.count && outer->jumps.count == 1;
    for (size_t i = 0; does && i < outer->results.count; i++)
        does = inner->args.items[3 + i] == ir_jump_destinations(outer).items[i] &&
               outer->jumps.items[0]->args.items[i] == inner->results.items[i];
    return does;
}

static unsigned depth_of(IrNodes nodes) {
    unsigned deepest = 0;
    VEC_EACH (node, nodes) {
        for (size_t side = 0; side < 2 && (*node)->blocks[side]; side++) {
            unsigned depth = depth_of((*node)->blocks[side]->nodes) + ir_repeats(*node);
            if (depth > deepest) deepest = depth;
        }
    }
    return deepest;
}

/* The one node of the body that has the deepest loops; NULL if there are several. */
static IrNode **deepest_in(const IrNode *loop) {
    IrNodes body = loop->blocks[0]->nodes;
    unsigned depth = depth_of(body);
    IrNode **found = NULL;
    VEC_EACH (node, depth ? body : (IrNodes){0}) {
        if (depth_of((IrNodes){node, 1, 0}) < depth) continue;
        if (found) return NULL;
        found = node;
    }
    return found;
}

static bool is_never_written(const Search *s, IrNode *address) {
    VEC_EACH (access, s->accesses)
        if (access->writes && may_overlap(s->aliases, access->address, address)) return false;
    return true;
}

static bool uses_any(Arena *arena, IrNode *node, const Map *nodes) {
    IrNodes operands = free_values_of(arena, IR_LIST(node), node);
    VEC_EACH (operand, operands)
        if (map_get(nodes, ir_definer(*operand))) return true;
    return false;
}

static bool can_be_repeated(const Search *s, IrNode *node, bool may_have_raised) {
    unsigned effects = ir_block_effects(IR_BLOCK_OF(node));
    if (node->op == IR_LOAD) return !may_have_raised && is_never_written(s, node->args.items[0]);
    return node->op != IR_ALLOCATE && !ir_block_repeats(IR_BLOCK_OF(node)) &&
           !(effects & ~(unsigned)EFFECT_RAISES);
}

static unsigned effects_of(IrNodes nodes) {
    return ir_block_effects(&(IrBlock){.nodes = nodes});
}

/* Sorts what is around `*inner`. False if it, or what follows it, needs a value that only one
 * position could compute. */
static bool sort_surroundings(const Search *s, IrNodes body, IrNode **inner, Level *level) {
    Arena *arena = s->x->arena;
    Nest *nest = s->nest;
    Map once = {0};
    nest->before = (IrNodes){0};
    nest->after = (IrNodes){inner + 1, (size_t)(body.items + body.count - inner) - 2, 0};
    for (IrNode **node = body.items; node < inner; node++) {
        if (!uses_any(arena, *node, &once) &&
            can_be_repeated(s, *node, effects_of(nest->before) & EFFECT_RAISES)) {
            VEC_PUSH(arena, level->repeated, *node);
        } else {
            VEC_PUSH(arena, nest->before, *node);
            map_put(arena, &once, *node, *node);
        }
    }
    for (IrNode **node = inner; node < body.items + body.count; node++)
        if (uses_any(arena, *node, &once)) return false;
    nest->starts_early = nest->before.count || (effects_of(level->repeated) & EFFECT_RAISES);
    nest->ends_late = nest->after.count;
    return true;
}

static bool add_level(const Search *s) {
    Nest *nest = s->nest;
    const IrNode *outer = nest->levels[nest->depth - 1].loop;
    IrNodes body = outer->blocks[0]->nodes;
    IrNode **inner = deepest_in(outer);
    if (!inner || nest->starts_early || nest->ends_late ||
        !can_be_level(s, nest->levels[0].loop, *inner) || !hands_on_carried(outer, *inner) ||
        outer->jumps.items[0] != VEC_LAST(body) || jump_out_of(IR_LIST(*inner), NULL))
        return false;
    Level *level = &nest->levels[nest->depth++];
    *level = (Level){*inner, {0}, 1};
    return sort_surroundings(s, body, inner, level);
}

/* Its wave, as far as the levels from `first` on go. After the last loop it has two: the greater of
 * them is the true one. */
static size_t find_waves(const Search *s, size_t first, Access access, Timed waves[2]) {
    const Nest *nest = s->nest;
    const IrNode *last = nest->levels[nest->depth - 1].loop;
    Affine outer = {0}, start = affine_of(s->x, last->args.items[0]),
           stop = affine_of(s->x, last->args.items[1]), own = affine_of(s->x, ir_counter(last));
    for (size_t level = first; level + 1 < nest->depth; level++) {
        const IrNode *loop = nest->levels[level].loop;
        affine_add(&outer, &(Affine){0, 1, {{ir_counter(loop), 1}}},
                   nest->levels[level].skew * direction_of(loop));
    }
    bool is_before = ir_precedes(access.node, last);
    bool is_after = !is_before && !is_within(access.node, last);
    waves[0] = waves[1] = (Timed){access, outer};
    waves[0].time.constant -= is_before;
    if (!affine_add(&waves[0].time,
                    is_before  ? &start
                    : is_after ? &stop
                               : &own,
                    direction_of(last)) ||
        !affine_add(&waves[1].time, &start, direction_of(last)))
        return 0;
    bool stop_is_greater = direction_of(last) > 0 ? is_at_most(s->x, &start, 0, &stop)
                                                  : is_at_most(s->x, &stop, 0, &start);
    return is_after && !stop_is_greater ? 2 : 1;
}

static bool is_too_early(const Search *s, size_t level, Access first, Access second) {
    Timed before[2], after[2];
    size_t counts[] = {find_waves(s, level, first, before), find_waves(s, level, second, after)};
    for (size_t i = 0; i < counts[0] * counts[1]; i++)
        if (may_meet_later(s->x, s->aliases, s->nest->levels[level].loop, before[i / counts[1]],
                           after[i % counts[1]]))
            return true;
    return !counts[0] || !counts[1];
}

static Accesses accesses_at(const Search *s, size_t level) {
    return find_accesses(s->x->arena, s->nest->levels[level].loop->blocks[0]->nodes);
}

/* The least that keeps each dependence of this level, given the skews of those inside it. */
static bool find_skew(const Search *s, size_t level) {
    Accesses accesses = accesses_at(s, level);
    Wide *skew = &s->nest->levels[level].skew;
    *skew = 1;
    VEC_EACH (first, accesses)
        VEC_EACH (second, accesses)
            while ((first->writes || second->writes) && is_too_early(s, level, *first, *second))
                if (++*skew > GREATEST_SKEW) return false;
    return true;
}

/* A loop that can be parallel as it is, is better left so. */
static bool is_in_order(const Search *s, size_t level) {
    const IrNode *loop = s->nest->levels[level].loop;
    Accesses accesses = accesses_at(s, level);
    VEC_EACH (write, accesses) {
        VEC_EACH (other, write->writes ? accesses : (Accesses){0})
            if (holds_up(find_dependence(s->x, s->aliases, loop, loop, *write, *other)))
                return true;
    }
    return false;
}

static bool try_depth(const Search *s, const IrNode *loop, size_t depth) {
    Nest *nest = s->nest;
    *nest = (Nest){.levels = {{.loop = loop}}, .depth = 1};
    while (nest->depth < depth)
        if (!add_level(s)) return false;
    for (size_t level = depth; level--;)
        if (!is_in_order(s, level)) return false;
    for (size_t level = depth - 1; level--;)
        if (!find_skew(s, level)) return false;
    return true;
}

bool find_nest(const Indexing *x, Aliases *aliases, const IrNode *loop, Nest *nest) {
    const unsigned plain = EFFECT_READS | EFFECT_WRITES | EFFECT_RAISES;
    Search s = {x, aliases, nest, {0}};
    *nest = (Nest){.depth = 0};
    if (!can_be_level(&s, loop, loop) || !deepest_in(loop) ||
        (ir_block_effects(loop->blocks[0]) & ~plain) || jump_out_of(loop->blocks[0]->nodes, loop))
        return false;
    s.accesses = find_accesses(x->arena, loop->blocks[0]->nodes);
    if (s.accesses.count > MOST_ACCESSES ||
        !carries_only_reductions(x->arena, loop, x->fn->options.fast_math))
        return false;
    size_t assumed = aliases->assumed.count;
    for (size_t depth = MOST_LEVELS; depth > 1; depth--) {
        if (try_depth(&s, loop, depth)) return true;
        aliases->assumed.count = assumed;
    }
    return false;
}
