/* When each thread of a warp is in another row, one access costs the cache 32 cycles, however few
 * bytes it moves. So a loop that walks such rows (walks.h) takes its iterations in groups, which
 * load their elements first, up to 16 bytes at once, and store them likewise. The iterations
 * themselves keep their order. A row of 45 float32 that starts 8 bytes before a boundary goes as
 *
 *     2 single | a group of 32 | 2 groups of 4 | 3 single, in the loop as it was
 *
 * and all of it in that loop if another of the rows is aligned otherwise. */
#include "compiler/analysis/control.h"
#include "compiler/analysis/cost.h"
#include "compiler/analysis/iteration.h"
#include "compiler/ir/origins.h"
#include "compiler/ir/rewrite.h"
#include "compiler/ir/words.h"
#include "compiler/passes/passes.h"
#include "compiler/passes/tuning/tuning.h"
#include "compiler/passes/tuning/walks.h"

enum {
    LARGEST_GROUP = 32,
    BYTES_IN_FLIGHT = 128,
    PACKETS_AFTER_HEAD = 4, /* with fewer, the single iterations around them take as long */
};

typedef struct {
    const Tuner *t;
    Indexing x;
    bool changed;
} Vectoriser;

typedef struct {
    IrRewriter *rw;
    const IrNode *loop;
    Walks walks;
    unsigned packet, group; /* iterations */
    IrNodes starts;         /* the address of each walk in the first iteration */

    /* Of the group that is being copied. */
    IrNode *(*elements)[LARGEST_GROUP]; /* by walk: those that are in registers */
    unsigned size, iteration;
} Grouper;

static Packet packet_of(const Grouper *g, size_t walk) {
    const Type *type = accessed_type(g->walks.list.items[walk].anchor);
    unsigned most = PACKET_BYTES / (unsigned)type->size;
    return (Packet){type, g->packet < most ? g->packet : most};
}

static IrNode *as_counter(const Grouper *g, Wide value) {
    return ir_integer(&g->rw->b, ir_counter(g->loop)->type, value);
}

/* No counter that is computed here lies beyond the loop's bounds. */
static IrNode *exactly(const Grouper *g, IrOp op, IrNode *x, IrNode *y) {
    IrNode model = {.op = op, .type = x->type, .proved = PROVED_NO_OVERFLOW};
    return ir_emit_like(&g->rw->b, &model, IR_LIST(x, y));
}

static IrNode *address_at(const Grouper *g, size_t walk, IrNode *counter, unsigned ahead) {
    IrBuilder *b = &g->rw->b;
    size_t size = packet_of(g, walk).type->size;
    IrNode *done = exactly(g, IR_SUB, counter, rewritten(g->rw, g->loop->args.items[0]));
    IrNodes term = IR_LIST(ir_cast(b, type_int64, done), ir_int64(b, 1));
    return ir_offset(b, ir_element(b, g->starts.items[walk], size, term), ahead * size);
}

static bool use_registers(IrRewriter *rw, const IrNode *node) {
    const Grouper *g = rw->context;
    const Visit *visit = map_get(&g->walks.visits, node);
    Wide place = visit ? g->iteration + visit->offset : -1;
    if (place < 0 || place >= g->size) return false;
    IrNode **element = &g->elements[visit->walk][place];
    if (node->op == IR_STORE)
        *element = rewritten(rw, node->args.items[1]);
    else
        rewrite_set(rw, node, *element);
    return true;
}

static void load_elements(Grouper *g, size_t walk, IrNode *counter) {
    IrBuilder *b = &g->rw->b;
    Packet packet = packet_of(g, walk);
    unsigned proved = g->walks.list.items[walk].anchor->proved & PROVED_READ_ONLY;
    for (unsigned at = 0; at < g->size; at += packet.count) {
        IrNodes words = load_words(b, packet, address_at(g, walk, counter, at), proved);
        IrNodes numbers = unpack_words(b, packet, words);
        for (size_t i = 0; i < numbers.count; i++) g->elements[walk][at + i] = numbers.items[i];
    }
}

static void store_finished_packets(const Grouper *g, IrNode *counter) {
    IrBuilder *b = &g->rw->b;
    for (size_t walk = 0; walk < g->walks.list.count; walk++) {
        Packet packet = packet_of(g, walk);
        if (g->walks.list.items[walk].anchor->op != IR_STORE || (g->iteration + 1) % packet.count)
            continue;
        unsigned at = g->iteration + 1 - packet.count;
        store_words(b, address_at(g, walk, counter, at),
                    pack_words(b, packet, (IrNodes){g->elements[walk] + at, packet.count, 0}));
    }
}

/* The part that every iteration runs stays outside its scope, so that what it stores is visible. */
static IrNodes copy_iteration(const Grouper *g, IrNodes carried) {
    IrNodes first = always_run(g->loop);
    IrBlock rest = {.nodes = ir_slice(g->loop->blocks[0]->nodes, first.count)};
    rewrite_set_list(g->rw, ir_jump_destinations(g->loop), carried);
    rewrite_nodes(g->rw, first);
    return rewrite_iteration(g->rw, g->loop, &rest, carried);
}

static IrNodes run_group(Grouper *g, IrNode *counter, IrNodes carried) {
    IrRewriter *rw = g->rw, outer = *rw;
    rw->hook = use_registers;
    rw->context = g;
    for (size_t walk = 0; walk < g->walks.list.count; walk++)
        if (g->walks.list.items[walk].is_read) load_elements(g, walk, counter);
    for (g->iteration = 0; g->iteration < g->size; g->iteration++) {
        rewrite_set(rw, ir_counter(g->loop), exactly(g, IR_ADD, counter, as_counter(g, g->iteration)));
        carried = copy_iteration(g, carried);
        store_finished_packets(g, counter);
    }
    rw->hook = outer.hook;
    rw->context = outer.context;
    return carried;
}

/* `state` is the counter and then the carried values. Runs it on to `end`, `size` at a time. */
static IrNodes run_until(Grouper *g, IrNodes state, IrNode *end, unsigned size) {
    IrBuilder *b = &g->rw->b;
    IrOpenFor each =
        ir_begin_for(b, IR_LIST(state.items[0], end, as_counter(g, size)), ir_slice(state, 1));
    each.node->proved = HINT_ROLLED | PROVED_NO_OVERFLOW | PROVED_POSITIVE_DIVISOR;
    g->size = size;
    rewrite_set(g->rw, ir_counter(g->loop), each.counter);
    IrNodes next =
        size > 1 ? run_group(g, each.counter, each.carried) : copy_iteration(g, each.carried);
    return ir_concatenate(b->arena, IR_LIST(end), ir_end_for(b, each, next));
}

static IrNodes run_whole_groups(Grouper *g, IrNodes state, unsigned size) {
    IrBuilder *b = &g->rw->b;
    IrNode *left = exactly(g, IR_SUB, rewritten(g->rw, g->loop->args.items[1]), state.items[0]);
    IrNode *taken = ir_binary(b, IR_AND, left, as_counter(g, -(Wide)size));
    return run_until(g, state, exactly(g, IR_ADD, state.items[0], taken), size);
}

static void find_starts(Grouper *g, IrNode *start) {
    Arena *arena = g->rw->b.arena;
    IrNodes addresses = {0};
    VEC_EACH (walk, g->walks.list) VEC_PUSH(arena, addresses, walk->anchor->args.items[0]);
    rewrite_set(g->rw, ir_counter(g->loop), start);
    rewrite_nodes(g->rw, slice_of(arena, g->loop, addresses));
    g->starts = rewritten_list(g->rw, addresses);
}

/* The iterations before the walk with the narrowest elements is aligned. */
static IrNode *count_head(const Grouper *g) {
    IrBuilder *b = &g->rw->b;
    size_t leader = 0;
    while (packet_of(g, leader).count < g->packet) leader++;
    IrNode *bits = ir_cast(b, type_uint32, ir_bits_of(b, g->starts.items[leader]));
    IrNode *size = ir_integer(b, type_uint32, (Wide)packet_of(g, leader).type->size);
    IrNode *elements = ir_binary(b, IR_FLOORDIV, ir_unary(b, IR_NEG, bits), size);
    return ir_binary(b, IR_AND, ir_cast(b, ir_counter(g->loop)->type, elements),
                     as_counter(g, g->packet - 1));
}

static IrNode *are_all_packets(const Grouper *g, IrNode *counter) {
    IrBuilder *b = &g->rw->b;
    IrNode *all = ir_bool(b, true);
    for (size_t walk = 0; walk < g->walks.list.count; walk++) {
        IrNode *step = step_in_kernel(g->rw, g->walks.list.items[walk].step);
        all = ir_binary(b, IR_AND, all,
                        is_packet(b, packet_of(g, walk), address_at(g, walk, counter, 0), step));
    }
    return all;
}

static IrNodes run_aligned_part(Grouper *g, IrNodes state, IrNode *count) {
    IrBuilder *b = &g->rw->b;
    find_starts(g, state.items[0]);
    IrNode *head = count_head(g), *aligned = exactly(g, IR_ADD, state.items[0], head);
    IrNode *is_long = ir_binary(b, IR_LE, as_counter(g, PACKETS_AFTER_HEAD * g->packet), count);
    IrNode *pays = ir_binary(b, IR_OR, is_long, ir_binary(b, IR_EQ, head, as_counter(g, 0)));
    IrOpenIf applies = ir_begin_if(b, ir_binary(b, IR_AND, pays, are_all_packets(g, aligned)));
    IrNodes after = run_until(g, state, aligned, 1);
    if (g->group > g->packet) after = run_whole_groups(g, after, g->group);
    ir_else_with(b, applies, run_whole_groups(g, after, g->packet));
    return ir_end_if_with(b, applies, state);
}

static void vectorise_loop(Grouper *g) {
    IrRewriter *rw = g->rw;
    IrBuilder *b = &rw->b;
    IrNodes args = rewritten_list(rw, g->loop->args);
    IrNodes state = ir_concatenate(b->arena, IR_LIST(args.items[0]), ir_slice(args, 3));
    IrNode *count = exactly(g, IR_SUB, args.items[1], args.items[0]);
    IrOpenIf has_packet = ir_begin_if(b, ir_binary(b, IR_LE, as_counter(g, g->packet), count));
    ir_else_with(b, has_packet, run_aligned_part(g, state, count));
    state = ir_end_if_with(b, has_packet, state);
    for (size_t i = 0; i < state.count; i++) args.items[i ? i + 2 : 0] = state.items[i];
    rewrite_structure(rw, g->loop, args);
}

/* A local array stays in registers only while LLVM can unroll the whole loop. */
static void note_obstacle(void *found, IrNode *node) {
    *(bool *)found |=
        ir_repeats(node) || (is_local_access(node) && node->args.items[0]->op != IR_STORAGE) ||
        (ir_effects(node) & (EFFECT_WAITS | EFFECT_ORDERS | EFFECT_OUTSIDE | EFFECT_RAISES));
}

static bool is_suitable(const Vectoriser *v, const IrNode *loop) {
    const Range *bounds = v->x.ranges.operands[loop->id];
    bool has_obstacle = (loop->proved & HINT_ROLLED) || !ir_is_integer(loop->args.items[2], 1);
    if (!has_obstacle) ir_walk(loop->blocks[0], note_obstacle, &has_obstacle);
    return !has_obstacle && !escapes(loop->blocks[0]->nodes, loop) &&
           range_within(range_arithmetic(IR_SUB, bounds[1], bounds[0]),
                        range_of_type(ir_counter(loop)->type));
}

/* False if not even two iterations at a time are worth having. */
static bool choose_sizes(Grouper *g) {
    size_t narrowest = PACKET_BYTES, loaded = 0;
    VEC_EACH (walk, g->walks.list) {
        size_t size = accessed_type(walk->anchor)->size;
        if (size < narrowest) narrowest = size;
        if (walk->is_read) loaded += size;
    }
    unsigned cost = block_cost(g->loop->blocks[0]);
    Wide count = constant_iterations(g->loop);
    g->packet = affordable_copies(cost, PACKET_BYTES / (unsigned)narrowest);
    g->group = affordable_copies(cost, LARGEST_GROUP);
    while (g->group > g->packet &&
           (!loaded || g->group * loaded > BYTES_IN_FLIGHT || (count >= 0 && g->group > count)))
        g->group /= 2;
    return g->packet > 1 && (count < 0 || count >= 2 * g->packet);
}

static bool vectorise_node(IrRewriter *rw, const IrNode *node) {
    Vectoriser *v = rw->context;
    if (node->op != IR_FOR || !is_suitable(v, node)) return false;
    Grouper g = {.rw = rw, .loop = node, .walks = find_walks(&v->x, node)};
    if (!choose_sizes(&g)) return false;
    explain(v->t, TUNE_VECTORS, node->span,
            "a thread takes %u elements of its own row at once, and %u iterations together",
            g.packet, g.group);
    g.elements = arena_alloc(rw->b.arena, g.walks.list.count * sizeof *g.elements);
    vectorise_loop(&g);
    return v->changed = true;
}

IrFunc *vectorise_rows(const Tuner *t, IrFunc *kernel) {
    if (is_forbidden(t, TUNE_VECTORS) || !ir_block_has(kernel->body, IR_FOR)) return kernel;
    Vectoriser v = {t, analyse_indices(t->arena, kernel), false};
    IrFunc *result = rewrite_function(t->arena, kernel, vectorise_node, &v);
    return v.changed ? simplify(t->arena, result) : kernel;
}
