#include "compiler/entry/result_shapes.h"

#include "compiler/analysis/estimates.h"
#include "compiler/ir/origins.h"

bool follows_from_arguments(const Host *host, const IrNode *value) {
    if (!ir_is_operation(value)) return ir_is_constant(value) || !value->as.place.owner;
    VEC_EACH (arg, value->args)
        if (!follows_from_arguments(host, *arg)) return false;
    return host->is_host[value->id] && !ir_effects(value);
}

typedef struct {
    Host *host;
    Map seen;
    IrNodes origins; /* all follow from the arguments */
    IrNodes joined;  /* those of them that a branch chooses between */
} Origins;

static bool is_broadcast(const IrNode *extent) {
    const IrNode *test = extent->op == IR_SELECT ? extent->args.items[0] : NULL;
    return test && test->op == IR_EQ && test->args.items[0] == extent->args.items[2] &&
           ir_is_integer(test->args.items[1], 1);
}

static bool find_origins(Origins *o, IrNode *extent, bool is_joined) {
    Arena *arena = o->host->arena;
    if (!is_broadcast(extent) && follows_from_arguments(o->host, extent)) {
        VEC_PUSH(arena, o->origins, extent);
        if (is_joined) VEC_PUSH(arena, o->joined, extent);
        return true;
    }
    if (map_get(&o->seen, extent)) return true;
    map_put(arena, &o->seen, extent, extent);
    IrNodes sources =
        is_broadcast(extent) ? ir_slice(extent->args, 1) : incoming_values(arena, extent);
    bool is_branch = extent->op == IR_RESULT && !ir_is_loop(extent->as.place.owner);
    VEC_EACH (source, sources)
        if (!find_origins(o, *source, is_branch)) return false;
    return sources.count && o->host->is_host[extent->id];
}

static bool is_argument(const IrNode *extent) {
    return extent->op == IR_ASSUME ? is_argument(extent->args.items[0])
                                   : extent->op == IR_PARAMETER;
}

/* Two arguments often have one length; `a` and `a[1:]` are meant to differ. */
static bool usually_agree(IrNodes extents) {
    VEC_EACH (extent, extents)
        if (!ir_same(*extent, extents.items[0]) &&
            !(is_argument(*extent) && is_argument(extents.items[0])))
            return false;
    return true;
}

/* Of a plain `if` whose condition the stub has from the start. */
static IrNode *infer_choice(Host *host, const IrNode *join) {
    const IrNode *branch = join->op == IR_RESULT ? join->as.place.owner : NULL;
    if (!branch || branch->op != IR_IF || branch->jumps.count != 2 ||
        !follows_from_arguments(host, branch->args.items[0]))
        return NULL;
    IrNode *sides[2];
    for (size_t side = 0; side < 2; side++) {
        const IrNode *last = VEC_LAST(branch->blocks[side]->nodes);
        if (last->op != IR_JUMP || last->as.target != branch) return NULL;
        sides[side] = infer_extent(host, last->args.items[join->as.place.index]);
        if (!sides[side]) return NULL;
    }
    return ir_select(&host->plan.b, infer_extent(host, branch->args.items[0]), sides[0], sides[1]);
}

static IrNode *infer_join(Host *host, IrNode *join) {
    IrBuilder *b = &host->plan.b;
    IrNode *chosen = infer_choice(host, join);
    if (chosen) return chosen;
    Origins o = {.host = host};
    if (!find_origins(&o, join, true) || !usually_agree(o.joined)) return NULL;
    IrNode *one = ir_int64(b, 1), *guess = one;
    VEC_EACH (origin, o.origins)
        guess = ir_select(b, ir_binary(b, IR_EQ, guess, one), infer_extent(host, *origin), guess);
    return guess;
}

IrNode *infer_extent(Host *host, IrNode *extent) {
    if (!ir_is_constant(extent) && (!host->is_host[extent->id] || ir_effects(extent))) return NULL;
    if (!ir_is_operation(extent) && follows_from_arguments(host, extent))
        return rewritten(&host->plan, extent);
    if (!ir_is_operation(extent))
        return extent->type == type_int64 ? infer_join(host, extent) : NULL;
    IrNodes args = {0};
    VEC_EACH (arg, extent->args) {
        VEC_PUSH(host->arena, args, infer_extent(host, *arg));
        if (!VEC_LAST(args)) return NULL;
    }
    return ir_emit_like(&host->plan.b, extent, args);
}

static IrNode *known_from_the_start(void *host, const IrNode *value) {
    return follows_from_arguments(host, value) ? infer_extent(host, (IrNode *)value) : NULL;
}

IrNode *bound_extent(Host *host, IrNode *extent) {
    enum { UNKNOWN_BITS = 40 }; /* a bound this long only says that nothing is known */
    IrBuilder *b = &host->plan.b;
    Ranges ranges = find_ranges(host->arena, host->fn);
    Estimator estimator = {b, &ranges, known_from_the_start, host, .bounds = {.index = {0}}};
    IrNode *bound = upper_bound(&estimator, extent);
    return ir_select(b, ir_binary(b, IR_LT, bound, ir_int64(b, INT64_C(1) << UNKNOWN_BITS)), bound,
                     ir_int64(b, 0));
}
