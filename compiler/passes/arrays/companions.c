/* A value that a loop sets to a constant exactly when a running maximum or minimum changes:
 *
 *     for x in a:
 *         if x > best: best, found = x, 1
 *
 * As it stands, `found` depends on `best`, and so on the order of the iterations. But only its
 * first change matters, and until then `best` has its initial value. Tested against that, `found`
 * is a reduction of its own. The tag of a union (typeinfer/dialects/unions.h) is the commonest such
 * companion. */
#include "compiler/ir/origins.h"
#include "compiler/passes/arrays/arrays.h"
#include "compiler/passes/passes.h"

/* A `select`, or for a flag an `or`, that sets a companion. Its first operand is the test, which
 * reads the extreme as `before`, and its last is the companion's earlier value. */
typedef struct {
    const IrNode *node, *before, *initial;
} Setting;

typedef struct {
    Arena *arena;
    Map paired; /* each value of the extreme to that of its companion at the same point */
    const IrNode *initial;
    VEC(Setting) settings;
} Pairing;

static bool are_in_step(Pairing *p, const IrNode *extreme, const IrNode *companion);

/* The earlier value, which `extreme` keeps unless `test` holds; NULL if it may change otherwise. */
static const IrNode *value_before(const IrNode *extreme, const IrNode *test) {
    IrNode *const *sides = test->args.items, *const *args = extreme->args.items;
    if (extreme->op == IR_SELECT) return args[0] == test ? args[2] : NULL;
    if ((extreme->op != IR_MAX && extreme->op != IR_MIN) || test->op != IR_LT) return NULL;
    bool is_same = (args[0] == sides[0] && args[1] == sides[1]) ||
                   (args[0] == sides[1] && args[1] == sides[0]);
    return is_same && is_integer(extreme->type) ? sides[extreme->op == IR_MIN] : NULL;
}

static bool set_alike(const IrNode *a, const IrNode *b) {
    return a->op == b->op && (a->op == IR_OR || ir_same(a->args.items[1], b->args.items[1]));
}

static bool setting_in_step(Pairing *p, const IrNode *extreme, const IrNode *node) {
    const IrNode *before = value_before(extreme, node->args.items[0]);
    VEC_PUSH(p->arena, p->settings, ((Setting){node, before, p->initial}));
    return before && set_alike(p->settings.items[0].node, node) &&
           are_in_step(p, before, VEC_LAST(node->args));
}

static bool select_in_step(Pairing *p, const IrNode *extreme, const IrNode *select) {
    IrNode *const *args = select->args.items;
    if (ir_is_constant(args[1])) return setting_in_step(p, extreme, select);
    return extreme->op == IR_SELECT && extreme->args.items[0] == args[0] &&
           are_in_step(p, extreme->args.items[1], args[1]) &&
           are_in_step(p, extreme->args.items[2], args[2]);
}

static bool are_in_step(Pairing *p, const IrNode *extreme, const IrNode *companion) {
    const IrNode *known = map_get(&p->paired, extreme);
    if (known) return known == companion;
    map_put(p->arena, &p->paired, extreme, companion);
    if (companion->op == IR_SELECT) return select_in_step(p, extreme, companion);
    if (companion->op == IR_OR && is_bool(companion->type))
        return setting_in_step(p, extreme, companion);
    if (ir_is_operation(extreme) || ir_is_constant(extreme) || companion->op != extreme->op ||
        companion->as.place.owner != extreme->as.place.owner)
        return false;
    IrNodes extremes = incoming_values(p->arena, extreme),
            companions = incoming_values(p->arena, companion);
    bool are = extremes.count && extremes.count == companions.count;
    for (size_t i = 0; are && i < extremes.count; i++)
        are = are_in_step(p, extremes.items[i], companions.items[i]);
    return are;
}

static bool compares_with(const IrNode *test, const IrNode *value) {
    IrNode *const *sides = test->args.items;
    if (test->op == IR_AND) return compares_with(sides[0], value) || compares_with(sides[1], value);
    return (test->op == IR_LT || test->op == IR_LE) && (sides[0] == value || sides[1] == value);
}

typedef struct {
    Arena *arena;
    Map settings; /* by their `node` */
} Search;

/* An outer loop comes first, and its initial value serves the inner ones too. */
static void find_settings(Search *s, const IrNode *loop, size_t extreme, size_t companion) {
    Pairing p = {s->arena, .initial = loop->args.items[ir_control_operands(loop) + extreme]};
    IrNodes carried = ir_jump_destinations(loop);
    map_put(s->arena, &p.paired, carried.items[extreme], carried.items[companion]);
    VEC_EACH (jump, loop->jumps)
        if (!are_in_step(&p, (*jump)->args.items[extreme], (*jump)->args.items[companion])) return;
    VEC_EACH (each, p.settings)
        if (!map_get(&s->settings, each->node) &&
            compares_with(each->node->args.items[0], each->before))
            map_put(s->arena, &s->settings, each->node, each);
}

static IrNode *against_initial(IrRewriter *rw, const Setting *setting, const IrNode *test) {
    if (!compares_with(test, setting->before))
        return rewritten(rw, test == setting->before ? setting->initial : test);
    IrNode *first = against_initial(rw, setting, test->args.items[0]);
    return ir_binary(&rw->b, test->op, first, against_initial(rw, setting, test->args.items[1]));
}

enum { MOST_CARRIED = 32 }; /* all pairs are tried */

static void search_loop(void *search, IrNode *node) {
    size_t count = node->op == IR_FOR ? node->results.count : 0;
    for (size_t pair = 0; count <= MOST_CARRIED && pair < count * count; pair++)
        if (pair / count != pair % count) find_settings(search, node, pair / count, pair % count);
}

static bool untie(IrRewriter *rw, const IrNode *node) {
    const Setting *setting = map_get(rw->context, node);
    if (!setting) return false;
    IrNodes args = rewritten_list(rw, node->args);
    args.items[0] = against_initial(rw, setting, node->args.items[0]);
    rewrite_set(rw, node, ir_emit_like(&rw->b, node, args));
    return true;
}

IrFunc *untie_companions(Arena *arena, IrFunc *fn) {
    Search search = {.arena = arena};
    ir_walk(fn->body, search_loop, &search);
    if (!search.settings.entries.count) return fn;
    return simplify(arena, rewrite_function(arena, fn, untie, &search.settings));
}
