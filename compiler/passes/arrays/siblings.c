/* Fusion of *siblings*: parallel operations over one space that read the same array.
 *
 *     low = reduce i by min: x[i]
 *     check(n > 0)                     ->     check(n > 0)
 *     high = reduce i by max: x[i]            low, high = reduce i by (min, max): x[i], x[i]
 *
 * A block's operations pass through a window, in which each *task* knows which others must come
 * before it. An operation joins an earlier one unless that would close a circle. Tasks leave the
 * window in their own order, each after what it waits for. */
#include "compiler/analysis/control.h"
#include "compiler/analysis/cost.h"
#include "compiler/analysis/dependence.h"
#include "compiler/ir/origins.h"
#include "compiler/passes/arrays/arrays.h"
#include "compiler/passes/passes.h"

enum { WINDOW = 64, COSTLIEST_GROUP = 600, MOST_REDUCED_VALUES = 8 };

typedef uint64_t Tasks; /* a bit for each place in the window */

typedef struct {
    IrNodes members; /* one operation, or several parallel ones */
    Accesses accesses;
    unsigned effects, cost;
    Tasks after; /* directly or not */
} Task;

typedef struct {
    Task tasks[WINDOW];
    Tasks waiting;
    size_t next; /* places are given out in a circle, so this is also the oldest */
} Window;

typedef struct {
    const Tuner *t;
    Aliases *aliases;
    Indexing x;
    Window *window; /* of the block being copied */
    Tasks *task_of; /* by id, for an operation that waits in it */
    bool has_merged;
} Merger;

static Tasks bit(size_t place) {
    return (Tasks)1 << place;
}

static IrFunc *joint_combiner(Arena *arena, IrNodes members, IrNodes identities) {
    IrBuilder b = ir_new_function(arena, "combine", members.items[0]->span);
    for (size_t i = 0; i < 2 * identities.count; i++)
        ir_add_parameter(&b, NULL, identities.items[i % identities.count]->type);
    IrNode **first = b.fn->body->parameters.items;
    IrNodes results = {0};
    VEC_EACH (op, members) {
        size_t count = (*op)->results.count;
        IrNodes own = ir_combine(&b, ir_callee(*op), (IrNodes){first, count, 0},
                                 (IrNodes){first + identities.count, count, 0});
        results = ir_concatenate(arena, results, own);
        first += count;
    }
    VEC_EACH (result, results) VEC_PUSH(arena, b.fn->result_types, (*result)->type);
    ir_emit(&b, IR_RETURN, NULL, results);
    return expand_combiners(arena, b.fn, false);
}

static void emit_together(IrRewriter *rw, IrNodes members) {
    Arena *arena = rw->b.arena;
    IrParallel how = members.items[0]->as.parallel;
    IrNodes identities = {0}, contribution = {0};
    VEC_EACH (op, members)
        identities = ir_concatenate(arena, identities, rewritten_list(rw, ir_identities(*op)));
    if (how.combiner) how.combiner = joint_combiner(arena, members, identities);
    IrOpenParallel open = ir_begin_parallel(
        &rw->b, how, rewritten_list(rw, ir_extents(members.items[0])), identities);
    VEC_EACH (op, members)
        contribution = ir_concatenate(arena, contribution, rewrite_point(rw, *op, open.indices));
    IrNodes results = ir_end_parallel(&rw->b, open, contribution);
    VEC_EACH (op, members) {
        rewrite_set_list(rw, (*op)->results, results);
        results = ir_slice(results, (*op)->results.count);
    }
}

static void release(IrRewriter *rw, Tasks wanted);

/* The blocks inside have a window of their own. */
static void emit_nodes(IrRewriter *rw, IrNodes members) {
    Merger *m = rw->context;
    const IrNode *first = members.items[0];
    Window *outer = m->window, inner = {.next = 0};
    if (ir_is_terminated(rw->b.block)) return;
    rw->b.span = first->span;
    rw->b.inlined = first->inlined;
    m->window = members.count == 1 ? &inner : NULL;
    if (members.count == 1)
        rewrite_copy(rw, first);
    else
        emit_together(rw, members);
    m->window = outer;
}

static void emit_task(IrRewriter *rw, size_t place) {
    Merger *m = rw->context;
    Window *w = m->window;
    release(rw, w->tasks[place].after);
    w->waiting &= ~bit(place);
    for (size_t other = 0; other < WINDOW; other++) w->tasks[other].after &= ~bit(place);
    VEC_EACH (member, w->tasks[place].members) m->task_of[(*member)->id] = 0;
    emit_nodes(rw, w->tasks[place].members);
}

static void release(IrRewriter *rw, Tasks wanted) {
    const Window *w = ((const Merger *)rw->context)->window;
    for (size_t age = 0; age < WINDOW && (wanted & w->waiting); age++) {
        size_t place = (w->next + age) % WINDOW;
        if (wanted & w->waiting & bit(place)) emit_task(rw, place);
    }
}

typedef struct {
    const Tasks *task_of;
    Tasks found;
} Uses;

static void note_uses(void *context, IrNode *node) {
    Uses *uses = context;
    VEC_EACH (arg, node->args) uses->found |= uses->task_of[ir_definer(*arg)->id];
}

static bool may_conflict(const Merger *m, Access a, Access b) {
    return (a.writes || b.writes) && may_overlap(m->aliases, a.address, b.address);
}

static bool touch_the_same(const Merger *m, const Task *earlier, const Task *later) {
    VEC_EACH (a, earlier->accesses)
        VEC_EACH (b, later->accesses)
            if (may_conflict(m, *a, *b)) return true;
    return false;
}

static bool writes_an_argument(const Task *task) {
    VEC_EACH (access, task->accesses)
        if (access->writes && !(access->address && allocation_of(root_of(access->address))))
            return true;
    return false;
}

/* What follows a check may rest on it. A check itself may overtake only what nobody could see. */
static bool must_follow(const Merger *m, const Task *earlier, const Task *later) {
    if ((earlier->effects & EFFECT_RAISES) &&
        (later->effects || later->members.items[0]->op == IR_ALLOCATE))
        return true;
    return ((later->effects & EFFECT_RAISES) && writes_an_argument(earlier)) ||
           touch_the_same(m, earlier, later);
}

static Tasks with_their_own(const Window *w, Tasks tasks) {
    Tasks all = tasks;
    for (size_t place = 0; place < WINDOW; place++)
        if (tasks & bit(place)) all |= w->tasks[place].after;
    return all;
}

static bool have_same_extents(const IrNode *a, const IrNode *b) {
    bool same = ir_rank(a) == ir_rank(b) && a->as.parallel.kind == b->as.parallel.kind;
    for (size_t axis = 0; same && axis < ir_rank(a); axis++)
        same = ir_same(a->args.items[axis], b->args.items[axis]);
    return same;
}

static void note_repetition(void *found, IrNode *node) {
    const IrNode **last_and_earlier = found;
    if (!ir_repeats(node)) return;
    last_and_earlier[1] = last_and_earlier[0];
    last_and_earlier[0] = node;
}

/* False unless it has no loop inside, or is a map around one reduce that could not be tiled. */
static bool find_inner_reduce(const IrNode *op, const IrNode **inner) {
    const IrNode *found[2] = {0};
    ir_walk(op->blocks[0], note_repetition, found);
    *inner = found[0];
    return !*inner || (!found[1] && is_heavy(*inner) && ir_is_parallel(*inner, PARALLEL_REDUCE) &&
                       ir_is_parallel(op, PARALLEL_MAP) && ir_rank(op) == 1);
}

static bool share_an_array(const Task *earlier, const Task *later) {
    VEC_EACH (a, earlier->accesses)
        VEC_EACH (b, later->accesses)
            if (a->address && b->address && root_of(a->address) == root_of(b->address)) return true;
    return false;
}

static bool meet_in_step(const Merger *m, const Task *earlier, const Task *later) {
    VEC_EACH (a, earlier->accesses)
        VEC_EACH (b, later->accesses)
            if (may_conflict(m, *a, *b) &&
                !meet_only_in_step(&m->x, *holder_of(earlier->members, a->node), *a,
                                   later->members.items[0], *b))
                return false;
    return true;
}

static bool can_be_sibling(const Task *task) {
    const IrNode *op = task->members.items[0];
    unsigned allowed = EFFECT_READS | (ir_is_parallel(op, PARALLEL_MAP) ? EFFECT_WRITES : 0);
    return is_heavy(op) && op->jumps.count && !(task->effects & ~allowed) &&
           !ir_block_has(op->blocks[0], IR_ALLOCATE) &&
           (ir_is_parallel(op, PARALLEL_MAP) || ir_is_parallel(op, PARALLEL_REDUCE));
}

static bool are_siblings(const Merger *m, const Task *earlier, const Task *later) {
    const IrNode *a = earlier->members.items[0], *b = later->members.items[0], *inner[2];
    size_t values = b->results.count;
    VEC_EACH (member, earlier->members) values += (*member)->results.count;
    if (a->op != IR_PARALLEL || !have_same_extents(a, b) || !share_an_array(earlier, later) ||
        earlier->cost + later->cost > COSTLIEST_GROUP || values > MOST_REDUCED_VALUES ||
        !can_be_sibling(earlier) || !find_inner_reduce(a, &inner[0]) ||
        !find_inner_reduce(b, &inner[1]))
        return false;
    if (!inner[0] && !inner[1]) return meet_in_step(m, earlier, later);
    return inner[0] && inner[1] && have_same_extents(inner[0], inner[1]) &&
           !touch_the_same(m, earlier, later);
}

static void join(Merger *m, size_t place, const Task *later, Tasks after) {
    Window *w = m->window;
    Task *task = &w->tasks[place];
    const IrNode *op = later->members.items[0];
    VEC_PUSH(m->x.arena, task->members, (IrNode *)op);
    VEC_EACH (access, later->accesses) VEC_PUSH(m->x.arena, task->accesses, *access);
    task->effects |= later->effects;
    task->cost += later->cost;
    for (size_t other = 0; other < WINDOW; other++)
        if (other == place || (w->tasks[other].after & bit(place))) w->tasks[other].after |= after;
    m->task_of[op->id] = bit(place);
    m->has_merged = true;
    explain(m->t, TUNE_FUSE, op->span, "this shares a pass over memory with an earlier operation");
}

/* `used` are the tasks whose values it needs, and `direct` all those that it must follow. */
static bool try_joining(Merger *m, const Task *task, Tasks used, Tasks direct) {
    const Window *w = m->window;
    for (size_t age = 0; age < WINDOW && can_be_sibling(task); age++) {
        size_t place = (w->next + age) % WINDOW;
        Tasks after = with_their_own(w, used | (direct & ~bit(place)));
        if (!(w->waiting & ~after & bit(place)) || !are_siblings(m, &w->tasks[place], task))
            continue;
        join(m, place, task, after);
        return true;
    }
    return false;
}

static void admit(IrRewriter *rw, IrNode *node) {
    Merger *m = rw->context;
    Window *w = m->window;
    release(rw, bit(w->next));
    Task task = {.accesses = find_accesses(m->x.arena, IR_LIST(node)),
                 .effects = ir_block_effects(IR_BLOCK_OF(node)),
                 .cost = block_cost(IR_BLOCK_OF(node))};
    VEC_PUSH(m->x.arena, task.members, node);
    Uses uses = {m->task_of, 0};
    ir_walk(IR_BLOCK_OF(node), note_uses, &uses);
    Tasks direct = uses.found;
    for (size_t place = 0; place < WINDOW; place++)
        if ((w->waiting & bit(place)) && must_follow(m, &w->tasks[place], &task))
            direct |= bit(place);
    if (try_joining(m, &task, uses.found, direct)) return;
    task.after = with_their_own(w, direct);
    w->tasks[w->next] = task;
    w->waiting |= m->task_of[node->id] = bit(w->next);
    w->next = (w->next + 1) % WINDOW;
}

static bool needs_no_place(const Merger *m, const IrNode *node) {
    Uses uses = {m->task_of, 0};
    note_uses(&uses, (IrNode *)node);
    return node->type && !ir_effects(node) && !uses.found;
}

static bool schedule_node(IrRewriter *rw, const IrNode *node) {
    Merger *m = rw->context;
    if (!m->window || needs_no_place(m, node)) return false;
    unsigned fences = EFFECT_ORDERS | EFFECT_OUTSIDE | EFFECT_WAITS;
    if (!ir_is_terminator(node) && !(ir_block_effects(IR_BLOCK_OF(node)) & fences) &&
        !ir_is_loop(node) && !jump_out_of(IR_LIST((IrNode *)node), NULL)) {
        admit(rw, (IrNode *)node);
        return true;
    }
    release(rw, m->window->waiting);
    emit_nodes(rw, IR_LIST((IrNode *)node));
    return true;
}

static void count_heavy(void *count, IrNode *node) {
    *(size_t *)count += is_heavy(node);
}

/* The second pass merges the reduces that the first has brought into one map. */
IrFunc *fuse_siblings(const Tuner *t, Aliases *aliases, IrFunc *fn) {
    size_t heavy = 0;
    ir_walk(fn->body, count_heavy, &heavy);
    Aliases known = *aliases;
    known.is_closed = true; /* or every pair of arrays would have to be apart */
    for (int pass = 0; pass < 2 && heavy > 1 && !is_forbidden(t, TUNE_FUSE); pass++) {
        Arena *scratch = arena_scratch(t->arena);
        Merger m = {t,
                    &known,
                    analyse_indices(scratch, fn),
                    &(Window){.next = 0},
                    ARENA_ARRAY(scratch, Tasks, fn->node_count),
                    false};
        IrFunc *merged = rewrite_function(t->arena, fn, schedule_node, &m);
        arena_free(scratch);
        if (!m.has_merged) break;
        fn = share_loads(t->arena, simplify(t->arena, merged));
    }
    return fn;
}
