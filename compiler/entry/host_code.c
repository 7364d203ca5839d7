#include "compiler/entry/host_code.h"

#include "compiler/entry/launches.h"
#include "compiler/ir/markers.h"
#include "compiler/ir/stub_calls.h"
#include "compiler/passes/passes.h"

static const Builtin read_clock = {
    "read_clock", .lowering = {LOWER_HOST, "pyk_read_clock", HOST_TAKES_CALL | HOST_NEEDS_CLOCK},
    .effects = EFFECTS_OF_STUB_WORK};
static const Builtin count_processors = {"count_processors",
                                         .lowering = {LOWER_HOST, "pyk_count_processors", 0},
                                         .effects = EFFECT_READS};

static bool answer_question(IrRewriter *rw, const IrNode *node) {
    IrNode *answer = is_marker(node, &processors_marker) ? rw->context
                     : is_marker(node, &clock_marker)
                         ? ir_builtin(&rw->b, &read_clock, type_float64, (IrNodes){0})
                         : NULL;
    if (answer) rewrite_set(rw, node, answer);
    return answer;
}

/* A time that nothing uses is gone by now, so an event that only orders work costs no wait. */
static IrFunc *answer_questions(Arena *arena, IrFunc *fn) {
    if (!has_marker(fn, &clock_marker) && !has_marker(fn, &processors_marker)) return fn;
    remove_dead_code(arena, fn);
    IrRewriter rw = rewrite_start(arena, fn, answer_question, NULL);
    rewrite_parameters(&rw, fn);
    rw.context = ir_builtin(&rw.b, &count_processors, type_int64, (IrNodes){0});
    rewrite_block(&rw, fn->body);
    return simplify(arena, rw.b.fn);
}

/* The prelude's own stub calls are on a large path, which gives way to a small one in a thread. */
static void note_users_host_code(void *found, IrNode *node) {
    const KernelLaunch *launch = launch_of(node);
    bool waits =
        ir_is_lowered_as(node, LOWER_HOST) && (node->as.builtin->lowering.code & HOST_WAITS);
    if ((launch && span_is_users(launch->typed->span)) || waits || is_marker(node, &clock_marker) ||
        is_marker(node, &processors_marker))
        *(const IrNode **)found = node;
}

/* Those that are still called will run in one thread. False after reporting. */
static bool check_callees(Compiler *c, Arena *arena, IrFunc *fn) {
    IrFuncs functions = ir_reachable_functions(arena, fn);
    for (size_t i = 1; i < functions.count; i++) {
        const IrFunc *callee = functions.items[i];
        const IrNode *found = NULL;
        ir_walk(callee->body, note_users_host_code, &found);
        if (!found) continue;
        diag_help(diag_error(&c->diags, span_is_users(found->span) ? found->span : callee->span,
                             "`%s` is host code and is %s, so its launches cannot be planned",
                             callee->name,
                             callee->is_recursive ? "recursive" : "too large to inline"),
                  callee->is_recursive ? "write it as a loop"
                                       : "name it in a --sig of its own, and call it from C");
        return false;
    }
    return true;
}

/* To the interpreter, a `prange` is a `range`. */
static void keep_in_order(void *context, IrNode *node) {
    const IrNode *found = NULL;
    (void)context;
    if (!(node->proved & ASKED_PARALLEL) || !span_is_users(node->span)) return;
    ir_walk(node->blocks[0], note_users_host_code, &found);
    if (found) node->proved &= ~(unsigned)ASKED_PARALLEL;
}

IrFunc *settle_host_code(Scheduler *s, Arena *arena, IrFunc *fn, EntryPoint *entry, size_t kept) {
    if (!check_callees(s->c, arena, fn) || !plan_launched_kernels(s, fn)) return NULL;
    ir_walk(fn->body, keep_in_order, NULL);
    fn = settle_listed_arrays(s->c, arena, fn,
                              entry->handle && entry->handle->lists_arrays ? kept : 0);
    if (fn) fn = separate_host_arguments(s->c, arena, fn, entry);
    if (fn) fn = settle_transfers(s->c, arena, fn, kept);
    if (!fn) return NULL;
    fn = answer_questions(arena, verified(fn, "settling transfers"));
    return verified(fn, "answering questions");
}
