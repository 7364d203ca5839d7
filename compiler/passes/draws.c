/* Random numbers come from a generator that has no state: the prelude encrypts a *ticket*. This
 * gives each draw its ticket, which is a hash of the call's key, of the iteration of each loop
 * around the draw, and of its place in the code. So draws do not tie iterations together, and
 * results do not depend on how a loop is run. A draw of an array uses the tickets that follow its
 * own. */
#include "compiler/ir/markers.h"
#include "compiler/passes/passes.h"

static const Builtin next_key = {
    "next_key", .lowering = {LOWER_HOST, "pyk_next_key", HOST_TAKES_CALL | HOST_NEEDS_SEED},
    .effects = EFFECT_OUTSIDE};

/* One iteration of the innermost loop, or what follows a seed. */
typedef struct {
    IrNode *hash;
    uint64_t places; /* of draws and loops in it, so far */
} Path;

typedef struct {
    Path path;
    Map iterations; /* each `loop` that draws, to the count that its copy carries */
} Numberer;

static const uint64_t MULTIPLIERS[] = {0xBF58476D1CE4E5B9, 0x94D049BB133111EB};
static const uint64_t GOLDEN = 0x9E3779B97F4A7C15;

static IrNode *word(IrBuilder *b, uint64_t value) {
    return ir_integer(b, type_uint64, value);
}

static IrNode *folded(IrBuilder *b, IrNode *x, unsigned bits) {
    return ir_binary(b, IR_XOR, x, ir_binary(b, IR_SHR, x, ir_integer(b, type_uint32, bits)));
}

/* The finaliser of SplitMix64. */
static IrNode *mixed(IrBuilder *b, IrNode *x) {
    x = ir_binary(b, IR_MUL, folded(b, x, 30), word(b, MULTIPLIERS[0]));
    x = ir_binary(b, IR_MUL, folded(b, x, 27), word(b, MULTIPLIERS[1]));
    return folded(b, x, 31);
}

static IrNode *next_place(IrBuilder *b, Path *path) {
    return ir_binary(b, IR_ADD, path->hash, word(b, ++path->places * GOLDEN));
}

static void note_draw(void *found, IrNode *node) {
    *(bool *)found |= is_marker(node, &draw_marker) || is_marker(node, &seed_marker);
}

static bool draws(const IrBlock *block) {
    bool found = false;
    ir_walk(block, note_draw, &found);
    return found;
}

/* A `loop` has no counter, so its copy carries one. */
static void copy_loop(IrRewriter *rw, const IrNode *loop) {
    Numberer *n = rw->context;
    IrBuilder *b = &rw->b;
    IrNode *hash = next_place(b, &n->path);
    IrNodes args = rewritten_list(rw, loop->args), counters = {0};
    if (loop->op == IR_LOOP) VEC_PUSH(b->arena, args, word(b, 0));
    IrNode *copy = ir_emit_structure(b, loop->op, args);
    copy->proved = loop->proved;
    copy->as = loop->as;
    VEC_EACH (parameter, loop->blocks[0]->parameters)
        rewrite_set(rw, *parameter, ir_add_parameter(b, copy, (*parameter)->type));
    VEC_EACH (result, loop->results) ir_add_result(b, copy, (*result)->type);
    if (loop->op == IR_LOOP) {
        VEC_PUSH(b->arena, counters, ir_add_parameter(b, copy, type_uint64));
        map_put(b->arena, &n->iterations, loop, counters.items[0]);
    } else {
        counters = loop->op == IR_FOR ? (IrNodes){copy->blocks[0]->parameters.items, 1, 0}
                                      : copy->blocks[0]->parameters;
    }
    IrBlock *outer = b->block;
    b->block = copy->blocks[0];
    VEC_EACH (counter, counters)
        hash = mixed(b, ir_binary(b, IR_ADD, hash, ir_cast(b, type_uint64, *counter)));
    b->block = outer;
    Path path = n->path;
    n->path = (Path){hash, 0};
    rewrite_blocks(rw, loop, copy);
    n->path = path;
}

static void copy_jump(IrRewriter *rw, const IrNode *jump, IrNode *iteration) {
    IrNodes args = rewritten_list(rw, jump->args);
    VEC_PUSH(rw->b.arena, args, ir_binary(&rw->b, IR_ADD, iteration, word(&rw->b, 1)));
    ir_jump(&rw->b, rewritten(rw, jump->as.target), args);
}

/* A seed holds to the end of its block. */
static void copy_branch(IrRewriter *rw, const IrNode *node) {
    Numberer *n = rw->context;
    Path before = n->path;
    IrNode *copy = ir_emit_structure(&rw->b, node->op, rewritten_list(rw, node->args));
    IrBlock *outer = rw->b.block;
    rewrite_set(rw, node, copy);
    VEC_EACH (result, node->results) ir_add_result(&rw->b, copy, (*result)->type);
    for (size_t side = 0; side < 2 && node->blocks[side]; side++) {
        rw->b.block = copy->blocks[side];
        rewrite_block(rw, node->blocks[side]);
        if (n->path.hash == before.hash) before = n->path;
        n->path = before;
    }
    rw->b.block = outer;
    rewrite_set_list(rw, node->results, conclude_structure(&rw->b, copy));
}

static bool number_node(IrRewriter *rw, const IrNode *node) {
    Numberer *n = rw->context;
    if (is_marker(node, &draw_marker))
        rewrite_set(rw, node, next_place(&rw->b, &n->path));
    else if (is_marker(node, &seed_marker))
        n->path = (Path){mixed(&rw->b, rewritten(rw, node->args.items[0])), 0};
    else if (node->op == IR_JUMP && map_get(&n->iterations, node->as.target))
        copy_jump(rw, node, map_get(&n->iterations, node->as.target));
    else if (node->blocks[0] && draws(IR_BLOCK_OF(node)))
        (ir_repeats(node) ? copy_loop : copy_branch)(rw, node);
    else
        return false;
    return true;
}

IrFunc *number_draws(Compiler *c, Arena *arena, IrFunc *fn) {
    IrFuncs functions = ir_reachable_functions(arena, fn);
    VEC_EACH (callee, functions) {
        if (*callee == fn || !draws((*callee)->body)) continue;
        diag_help(diag_error(&c->diags, span_is_users((*callee)->span) ? (*callee)->span : fn->span,
                             "`%s` draws random numbers and is %s", (*callee)->name,
                             (*callee)->is_recursive ? "recursive" : "too large to inline"),
                  "draw them in its caller, and pass them in");
        return NULL;
    }
    if (!draws(fn->body)) return fn;
    Numberer n = {0};
    IrRewriter rw = rewrite_start(arena, fn, number_node, &n);
    rewrite_parameters(&rw, fn);
    n.path.hash = mixed(&rw.b, ir_builtin(&rw.b, &next_key, type_uint64, (IrNodes){0}));
    rewrite_block(&rw, fn->body);
    return verified(simplify(arena, rw.b.fn), "numbering draws");
}
