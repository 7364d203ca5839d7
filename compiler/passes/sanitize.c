#include "compiler/passes/sanitize.h"

#include <string.h>

#include "compiler/base/file.h"
#include "compiler/ir/origins.h"
#include "compiler/ir/rewrite.h"
#include "compiler/passes/passes.h"

/* A set of barriers, by their numbers. Those go in program order, so a structure holds a range. */
typedef bool *Barriers;

typedef struct {
    const IrNode *node;
    size_t first_barrier, barrier_count;
} Loop;

typedef struct {
    Arena *arena;
    bool *is_guess; /* by id: a load that only gives a compare-and-swap its first expected value */
    size_t barrier_count, next_barrier;
    Barriers *leaving;     /* by id: those inside a structure from which its end can be reached */
    VEC(Loop) loops;       /* around the block that is being traced */
    bool *has_sequel;      /* by id: something observable may happen after a structure */
    const IrNode *entered; /* the loop whose body starts with the next node, or NULL */
} Watcher;

static bool is_barrier(const IrNode *node) {
    return ir_is_lowered_as(node, LOWER_SYNC) && node->as.builtin->lowering.code <= SYNC_GRID;
}

static void count_barrier(void *count, IrNode *node) {
    *(size_t *)count += is_barrier(node);
}

static size_t barriers_inside(const IrNode *node) {
    size_t count = 0;
    for (size_t i = 0; i < 2 && node->blocks[i]; i++)
        ir_walk(node->blocks[i], count_barrier, &count);
    return count;
}

static void add_all(const Watcher *w, Barriers to, const bool *from) {
    for (size_t i = 0; i < w->barrier_count; i++) to[i] |= from[i];
}

typedef struct {
    const Watcher *w;
    const IrNode *last; /* whose own jumps are of no account */
    bool is_found;
} SequelSearch;

static void note_sequel(void *context, IrNode *node) {
    SequelSearch *search = context;
    const IrNode *target = node->op == IR_JUMP ? node->as.target : NULL;
    search->is_found |= (ir_effects(node) & EFFECTS_OBSERVABLE) ||
                        (target && ir_precedes(target, search->last) &&
                         (ir_is_loop(target) || search->w->has_sequel[target->id]));
}

static void find_sequels(const Watcher *w, const IrBlock *block) {
    SequelSearch search = {w, NULL, false};
    for (size_t i = block->nodes.count; i--;) {
        search.last = block->nodes.items[i];
        w->has_sequel[search.last->id] = search.is_found;
        ir_walk(&(IrBlock){.nodes = {block->nodes.items + i, 1, 0}}, note_sequel, &search);
    }
    VEC_EACH (node, block->nodes)
        for (size_t i = 0; i < 2 && (*node)->blocks[i]; i++) find_sequels(w, (*node)->blocks[i]);
}

static void trace_block(Watcher *w, const IrBlock *block, Barriers passed);

/* A loop may be left in any iteration, so after any of its barriers. */
static void trace_jump(const Watcher *w, const IrNode *target, const bool *passed) {
    Barriers leaving = w->leaving[target->id];
    add_all(w, leaving, passed);
    VEC_EACH (loop, w->loops)
        if (ir_precedes(target, loop->node))
            memset(leaving + loop->first_barrier, true, loop->barrier_count);
}

static void trace_structure(Watcher *w, const IrNode *node, Barriers passed) {
    size_t first = w->next_barrier, count = barriers_inside(node);
    Barriers leaving = w->leaving[node->id] = ARENA_ARRAY(w->arena, bool, w->barrier_count);
    if (ir_is_loop(node)) VEC_PUSH(w->arena, w->loops, (Loop){node, first, count});
    for (size_t i = 0; i < 2 && node->blocks[i]; i++)
        trace_block(w, node->blocks[i], arena_copy(w->arena, passed, w->barrier_count));
    w->loops.count -= ir_is_loop(node);
    for (size_t i = 0; i < w->barrier_count; i++) leaving[i] &= i >= first && i < first + count;
    add_all(w, passed, leaving);
}

/* `passed` has the barriers that a thread may have passed on its way here. */
static void trace_block(Watcher *w, const IrBlock *block, Barriers passed) {
    VEC_EACH (each, block->nodes) {
        const IrNode *node = *each;
        if (is_barrier(node)) passed[w->next_barrier++] = true;
        if (node->op == IR_JUMP) trace_jump(w, node->as.target, passed);
        if (node->blocks[0]) trace_structure(w, node, passed);
    }
}

static void mark_guess(Watcher *w, const IrNode *value, const IrNode *address) {
    if (ir_is_constant(value) || w->is_guess[value->id]) return;
    if (value->op == IR_LOAD && value->args.items[0] != address) return;
    w->is_guess[value->id] = true;
    IrNodes sources = value->op == IR_CAST || value->op == IR_BITCAST
                          ? value->args
                          : incoming_values(w->arena, value);
    VEC_EACH (source, sources) mark_guess(w, *source, address);
}

static void note_guesses(void *context, IrNode *node) {
    if (node->op == IR_ATOMIC && node->as.atomic == ATOMIC_COMPARE_SWAP)
        mark_guess(context, node->args.items[1], node->args.items[0]);
}

/* The first line of what the user wrote there. */
static const char *quotation(Arena *arena, Span span) {
    if (!span_is_users(span)) return "";
    Bytes text = span_text(span);
    const char *end = memchr(text.data, '\n', text.size);
    return arena_string(arena, text.data, end ? (size_t)(end - text.data) : text.size);
}

/* Tells apart the copies of a barrier in a device function. */
static const char *callers(Arena *arena, const IrInlining *inlined) {
    Text text = {.arena = arena};
    for (; inlined; inlined = inlined->outer)
        if (span_is_users(inlined->call) && span_is_users(inlined->definition) &&
            !span_equal(inlined->call, inlined->definition))
            text_addf(&text, "%s %s:%u", text.size ? "," : " (called from",
                      path_name(span_file(arena, inlined->call)),
                      span_position(inlined->call).line);
    if (text.size) text_add_char(&text, ')');
    return text_bytes(&text).data;
}

static void emit_watch(IrBuilder *b, WatchKind kind, IrNode *address, IrNode *bytes,
                       IrNode *value) {
    IrException site = {
        "", kind < WATCH_FENCE ? quotation(b->arena, b->span) : callers(b->arena, b->inlined),
        false};
    ir_emit(b, IR_WATCH, NULL, IR_LIST(ir_integer(b, type_int32, kind), address, bytes, value))
        ->as.exception = arena_copy(b->arena, &site, sizeof site);
}

static void watch_event(IrBuilder *b, WatchKind kind, IrNode *value) {
    emit_watch(b, kind, ir_zero(b, type_address), ir_int64(b, 0), ir_cast(b, type_uint64, value));
}

/* A thread's own arrays and the constant tables are of no interest. */
static void watch_access(IrBuilder *b, WatchKind kind, IrNode *address, IrNode *bytes,
                         IrNode *value_or_null) {
    const IrStorage *storage = direct_storage(address);
    if (storage && storage->kind != STORAGE_SHARED && storage->kind != STORAGE_DYNAMIC_SHARED)
        return;
    IrNode *bits = value_or_null ? value_or_null : ir_int64(b, 0);
    if (!is_integral(bits->type)) bits = ir_bitcast(b, type_integer(bits->type->size, false), bits);
    emit_watch(b, kind, address, bytes, ir_cast(b, type_uint64, bits));
}

static IrNode *size_of(IrBuilder *b, const IrNode *value) {
    return ir_int64(b, (int64_t)value->type->size);
}

static void watch_memory(IrRewriter *rw, const IrNode *node) {
    const Watcher *w = rw->context;
    IrBuilder *b = &rw->b;
    IrNode **args = rewritten_list(rw, node->args).items;
    if (node->op == IR_LOAD) {
        watch_access(b, w->is_guess[node->id] ? WATCH_ATOMIC : WATCH_LOAD, args[0],
                     size_of(b, node), NULL);
    } else if (node->op == IR_STORE) {
        watch_access(b, WATCH_STORE, args[0], size_of(b, args[1]), args[1]);
    } else if (node->op == IR_ATOMIC) {
        watch_access(b, node->as.atomic == ATOMIC_EXCHANGE ? WATCH_EXCHANGE : WATCH_ATOMIC, args[0],
                     size_of(b, node), NULL);
    } else if (node->op == IR_COPY || node->op == IR_CLEAR) {
        IrNode *bytes = args[node->args.count - 1];
        if (node->op == IR_COPY) watch_access(b, WATCH_COPY_FROM, args[1], bytes, NULL);
        watch_access(b, WATCH_COPY_TO, args[0], bytes, NULL);
    } else if (ir_is_lowered_as(node, LOWER_FENCE)) {
        watch_event(b, WATCH_FENCE, ir_int64(b, 0));
    }
}

static void watch_wait(IrRewriter *rw, const IrNode *node) {
    Watcher *w = rw->context;
    IrBuilder *b = &rw->b;
    bool is_syncwarp = node->as.builtin->lowering.code == SYNC_WARP;
    if (is_barrier(node))
        watch_event(b, WATCH_ARRIVE_BARRIER, ir_int64(b, (int64_t)w->next_barrier++));
    else if (is_syncwarp)
        watch_event(b, WATCH_ARRIVE_WARP, rewritten(rw, node->args.items[0]));
    else
        watch_event(b, WATCH_ARRIVE, ir_int64(b, 0));
    rewrite_copy(rw, node);
    if (is_barrier(node) || is_syncwarp) watch_event(b, WATCH_RESUME, ir_int64(b, 0));
}

/* A thread that leaves it with nothing more to do is as good as ended. */
static void watch_structure(IrRewriter *rw, const IrNode *node) {
    Watcher *w = rw->context;
    w->entered = ir_is_loop(node) ? node : NULL;
    rewrite_copy(rw, node);
    rw->b.span = node->span;
    rw->b.inlined = node->inlined;
    for (size_t i = 0; w->has_sequel[node->id] && i < w->barrier_count; i++)
        if (w->leaving[node->id][i]) watch_event(&rw->b, WATCH_PASS, ir_int64(&rw->b, (int64_t)i));
}

static void watch_iteration(const Watcher *w, IrBuilder b, const IrNode *loop) {
    b.span = loop->span;
    b.inlined = loop->inlined;
    for (size_t i = 0, count = barriers_inside(loop); i < count; i++)
        watch_event(&b, WATCH_ITERATION, ir_int64(&b, (int64_t)(w->next_barrier + i)));
}

/* An atomic may give up its turn before it acts, so the sanitizer hears of it afterwards. */
static bool watch_node(IrRewriter *rw, const IrNode *node) {
    Watcher *w = rw->context;
    if (w->entered) watch_iteration(w, rw->b, w->entered);
    w->entered = NULL;
    if (node->blocks[0]) {
        watch_structure(rw, node);
    } else if (ir_is_lowered_as(node, LOWER_SYNC)) {
        watch_wait(rw, node);
    } else {
        if (node->op != IR_ATOMIC) watch_memory(rw, node);
        rewrite_copy(rw, node);
        if (node->op == IR_ATOMIC) watch_memory(rw, node);
    }
    return true;
}

static IrFunc *watched(Arena *arena, const IrFunc *fn) {
    Watcher w = {arena, ARENA_ARRAY(arena, bool, fn->node_count),
                 .leaving = ARENA_ARRAY(arena, Barriers, fn->node_count),
                 .has_sequel = ARENA_ARRAY(arena, bool, fn->node_count)};
    find_sequels(&w, fn->body);
    ir_walk(fn->body, note_guesses, &w);
    ir_walk(fn->body, count_barrier, &w.barrier_count);
    if (w.barrier_count) trace_block(&w, fn->body, ARENA_ARRAY(arena, bool, w.barrier_count));
    w.next_barrier = 0;
    IrFunc *result = rewrite_function(arena, fn, watch_node, &w);
    result->effects |= ir_ops[IR_WATCH].effects;
    return verified(result, "adding watches");
}

void add_watches(Arena *arena, IrFunc *kernel) {
    IrFuncs functions = ir_reachable_functions(arena, kernel);
    VEC_EACH (fn, functions) **fn = *watched(arena, *fn);
}
