#include "compiler/entry/result_shapes.h"

#include "compiler/analysis/estimates.h"
#include "compiler/ir/origins.h"

/* One question. A broadcast names its operand twice, so a long sum needs these memos. */
typedef struct {
    Host *host;
    Map follows;  /* the values that do */
    Map inferred; /* to their copies in the plan */
} Query;

static IrNode *infer(Query *q, IrNode *extent);

static bool follows(Query *q, const IrNode *value) {
    if (!ir_is_operation(value)) return ir_is_constant(value) || !value->as.place.owner;
    if (map_get(&q->follows, value)) return true;
    if (!q->host->is_host[value->id] || ir_effects(value)) return false;
    VEC_EACH (arg, value->args)
        if (!follows(q, *arg)) return false;
    map_put(q->host->arena, &q->follows, value, q);
    return true;
}

bool follows_from_arguments(Host *host, const IrNode *value) {
    return follows(&(Query){.host = host}, value);
}

typedef struct {
    Query *query;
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
    Arena *arena = o->query->host->arena;
    if (!is_broadcast(extent) && follows(o->query, extent)) {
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
    return sources.count && o->query->host->is_host[extent->id];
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
static IrNode *infer_choice(Query *q, const IrNode *join) {
    const IrNode *branch = join->op == IR_RESULT ? join->as.place.owner : NULL;
    if (!branch || branch->op != IR_IF || branch->jumps.count != 2 ||
        !follows(q, branch->args.items[0]))
        return NULL;
    IrNode *sides[2];
    for (size_t side = 0; side < 2; side++) {
        const IrNode *last = VEC_LAST(branch->blocks[side]->nodes);
        if (last->op != IR_JUMP || last->as.target != branch) return NULL;
        sides[side] = infer(q, last->args.items[join->as.place.index]);
        if (!sides[side]) return NULL;
    }
    return ir_select(&q->host->plan.b, infer(q, branch->args.items[0]), sides[0], sides[1]);
}

static IrNode *infer_join(Query *q, IrNode *join) {
    IrBuilder *b = &q->host->plan.b;
    IrNode *chosen = infer_choice(q, join);
    if (chosen) return chosen;
    Origins o = {.query = q};
    if (!find_origins(&o, join, true) || !usually_agree(o.joined)) return NULL;
    IrNode *one = ir_int64(b, 1), *guess = one;
    VEC_EACH (origin, o.origins) /* a variable that is not yet assigned has extents of 0 */
        if (!ir_is_integer(*origin, 0) || o.origins.count == 1)
            guess = ir_select(b, ir_binary(b, IR_EQ, guess, one), infer(q, *origin), guess);
    return guess;
}

static IrNode *infer(Query *q, IrNode *extent) {
    Host *host = q->host;
    if (!ir_is_constant(extent) && (!host->is_host[extent->id] || ir_effects(extent))) return NULL;
    if (!ir_is_operation(extent) && follows(q, extent)) return rewritten(&host->plan, extent);
    if (!ir_is_operation(extent)) return extent->type == type_int64 ? infer_join(q, extent) : NULL;
    IrNode *copy = map_get(&q->inferred, extent);
    if (copy) return copy;
    IrNodes args = {0};
    VEC_EACH (arg, extent->args) {
        VEC_PUSH(host->arena, args, infer(q, *arg));
        if (!VEC_LAST(args)) return NULL;
    }
    copy = ir_emit_like(&host->plan.b, extent, args);
    map_put(host->arena, &q->inferred, extent, copy);
    return copy;
}

IrNode *infer_extent(Host *host, IrNode *extent) {
    return infer(&(Query){.host = host}, extent);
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
