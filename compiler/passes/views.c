/* Whether `reshape` and `ravel` give a view or a copy depends on how the array lies in memory. Our
 * new arrays are in C order, while NumPy's follow their operands; and a thread cannot copy. So the
 * typer marks such results `unsure`, and says of each new array what it is `ordered_like`.
 *
 *     y = x.T * 2           Fortran order in NumPy
 *     flat = y.ravel()      a copy there, and a view here
 *     flat[0] = 1           this shows the difference only if...
 *     return y              ...the other name is used too
 *
 * Where a program could tell the difference, it raises instead, or is refused if it always would.
 */
#include "compiler/analysis/alias.h"
#include "compiler/ir/origins.h"
#include "compiler/ir/rewrite.h"
#include "compiler/passes/passes.h"

typedef struct {
    Compiler *c;
    Arena *arena;
    IrFunc *fn;
    Regions regions;
    IrNodes marks; /* each `unsure` */
    Map orders;    /* the address of a new array to its `ordered_like` */
    Map required;  /* the marks and orders whose condition must hold, to the mark that needs it */
    bool has_failed;
} Settler;

static void note_mark(void *context, IrNode *node) {
    Settler *s = context;
    if (node->op == IR_UNSURE) VEC_PUSH(s->arena, s->marks, node);
    if (node->op != IR_ORDERED_LIKE) return;
    IrNodes origins = address_origins(s->arena, node->args.items[0]);
    VEC_EACH (origin, origins) map_put(s->arena, &s->orders, *origin, node);
}

typedef struct {
    const Settler *s;
    const IrNode *mark;
    const IrNode *from; /* what follows this may run after the mark */
    unsigned uses[2];   /* of the result, and of its source */
} Aftermath;

static void note_use(void *context, IrNode *node) {
    Aftermath *a = context;
    const IrNode *arrays[] = {a->mark, a->mark->args.items[0]};
    unsigned effects = ir_effects(node);
    bool accesses = (effects & (EFFECT_READS | EFFECT_WRITES)) || node->op == IR_RETURN ||
                    (node->op == IR_UNSURE && node != a->mark);
    if (!ir_precedes(a->from, node) || !accesses) return;
    VEC_EACH (arg, node->args) {
        if ((*arg)->type != type_address || ir_is_constant(*arg)) continue;
        unsigned uses = USE_READ | (effects & EFFECT_WRITES ? USE_WRITTEN : 0) |
                        (node->op == IR_UNSURE ? region_uses(&a->s->regions, node) : 0);
        for (size_t i = 0; i < 2; i++)
            if (region_of(&a->s->regions, *arg) == region_of(&a->s->regions, arrays[i]))
                a->uses[i] |= uses;
    }
}

/* A loop around the mark repeats what comes before it, on the same array if that is older. */
static void note_repetition(void *context, IrNode *node) {
    Aftermath *a = context;
    if (!ir_repeats(node) || ir_precedes(a->from, node) ||
        ir_precedes(VEC_LAST(node->blocks[0]->nodes), a->mark))
        return;
    IrNodes origins = address_origins(a->s->arena, a->mark->args.items[0]);
    VEC_EACH (origin, origins)
        if (ir_precedes(*origin, node)) a->from = node;
}

static bool can_be_told_from_copy(const Settler *s, const IrNode *mark) {
    Aftermath a = {s, mark, mark, {0}};
    ir_walk(s->fn->body, note_repetition, &a);
    ir_walk(s->fn->body, note_use, &a);
    IrNodes origins = address_origins(s->arena, mark->args.items[0]);
    VEC_EACH (origin, origins)
        if ((*origin)->op == IR_PARAMETER) a.uses[1] |= USE_READ; /* by the caller */
    return a.uses[0] && a.uses[1] && ((a.uses[0] | a.uses[1]) & USE_WRITTEN);
}

static void require(Settler *s, const IrNode *node, const IrNode *mark);

static void require_orders(Settler *s, IrNode *address, const IrNode *mark) {
    IrNodes origins = address_origins(s->arena, address);
    VEC_EACH (origin, origins)
        if (map_get(&s->orders, *origin)) require(s, map_get(&s->orders, *origin), mark);
}

static void refuse(Settler *s, const IrNode *order, const IrNode *mark) {
    Diag *diag =
        diag_error(&s->c->diags, mark->span,
                   "what this gives depends on an order in memory that only NumPy's array has");
    diag_note(diag, order->span, "this array is in C order here, but follows its operands there");
    diag_help(diag, "add `.copy()` where the array is made, which gives C order in both");
    s->has_failed = true;
}

static void require(Settler *s, const IrNode *node, const IrNode *mark) {
    if (map_get(&s->required, node) || s->has_failed) return;
    map_put(s->arena, &s->required, node, mark);
    if (node->op == IR_UNSURE) require_orders(s, node->args.items[0], mark);
    if (node->op == IR_ORDERED_LIKE && ir_is_integer(node->args.items[1], false))
        refuse(s, node, mark);
    VEC_EACH (operand, ir_slice(node->args, 2)) require_orders(s, *operand, mark);
}

static bool settle_node(IrRewriter *rw, const IrNode *node) {
    const Settler *s = rw->context;
    if (node->op != IR_UNSURE && node->op != IR_ORDERED_LIKE) return false;
    const char *message =
        node->op == IR_UNSURE
            ? "NumPy copies this strided array, which a kernel cannot do; index the array itself"
            : "NumPy's array is not in C order here, which later code relies on; add .copy()";
    if (map_get(&s->required, node))
        ir_check(&rw->b, ir_unary(&rw->b, IR_NOT, rewritten(rw, node->args.items[1])), "ValueError",
                 message, (IrNodes){0});
    rewrite_set(rw, node, rewritten(rw, node->args.items[0]));
    return true;
}

static bool settle_function(Compiler *c, Arena *arena, IrFunc *fn) {
    Settler s = {.c = c, .arena = arena, .fn = fn};
    ir_walk(fn->body, note_mark, &s);
    if (!s.marks.count && !s.orders.entries.count) return true;
    s.regions = find_regions(arena, fn);
    VEC_EACH (mark, s.marks)
        if (((*mark)->proved & SHOWS_LAYOUT) || can_be_told_from_copy(&s, *mark))
            require(&s, *mark, *mark);
    *fn = *simplify(arena, rewrite_function(arena, fn, settle_node, &s));
    fn->effects = fn->is_recursive ? fn->effects : ir_block_effects(fn->body);
    return !s.has_failed;
}

bool settle_views(Compiler *c, Arena *arena, IrFunc *fn) {
    IrFuncs functions = ir_reachable_functions(arena, fn);
    VEC_EACH (function, functions)
        if (!settle_function(c, arena, *function)) return false;
    return true;
}
