#include "compiler/schedule/interleave.h"

#include "compiler/ir/rewrite.h"

typedef struct {
    IrNode **copies;  /* by id in the original */
    IrNode *block[2]; /* its logical position */
    Map locals;       /* storage to this lane's own */
} Lane;

typedef struct {
    IrRewriter rw;
    const LanePlan *plan;
    const unsigned *blocks;
    unsigned count, current, alias_classes;
    Lane lanes[MOST_LANES];
    IrNode *grid[2], *restart;
    bool has_restarted;
    JointAccess *joint; /* or NULL */
    const void *context;
} Weaver;

static void weave_block(Weaver *w, const IrBlock *block, const IrNode *owner);

static void enter_lane(Weaver *w, unsigned lane) {
    w->current = lane;
    w->rw.copies = w->lanes[lane].copies;
}

/* The first lane that has the same value as `lane`. */
static unsigned leader(const Weaver *w, unsigned lane, const IrNode *value) {
    unsigned axes = w->plan->varies[value->id], x = lane % w->blocks[0];
    return (axes & ALONG_X ? x : 0) + (axes & ALONG_Y ? lane - x : 0);
}

static IrNode *in_lane(Weaver *w, unsigned lane, const IrNode *value) {
    enter_lane(w, lane);
    return rewritten(&w->rw, value);
}

static IrNode *own_storage(Weaver *w, const IrStorage *storage) {
    Map *locals = &w->lanes[w->current].locals;
    if (!map_get(locals, storage))
        map_put(w->rw.b.arena, locals, storage,
                arena_copy(w->rw.b.arena, storage, sizeof *storage));
    return ir_storage(&w->rw.b, map_get(locals, storage));
}

static IrNode *logical_position(const Weaver *w, const IrNode *node) {
    unsigned axis = node->as.position.axis;
    if (axis == 2) return NULL;
    if (w->plan->position == POSITION_ELEMENT)
        return node->as.position.kind == POSITION_ELEMENT ? w->lanes[w->current].block[0] : NULL;
    if (node->as.position.kind == POSITION_BLOCK) return w->lanes[w->current].block[axis];
    return node->as.position.kind == POSITION_GRID_SIZE ? w->grid[axis] : NULL;
}

/* Lanes are different threads, so each may keep in registers what the others write. */
static bool copy_for_lane(IrRewriter *rw, const IrNode *node) {
    Weaver *w = rw->context;
    IrNode *copy = node->op == IR_POSITION ? logical_position(w, node) : NULL;
    if (node->op == IR_STORAGE && node->as.storage->kind == STORAGE_LOCAL)
        copy = own_storage(w, node->as.storage);
    if (node->op == IR_UNANIMOUS)
        copy = w->has_restarted ? ir_bool(&rw->b, false) : rewritten(rw, node->args.items[0]);
    if (node->alias_class) {
        copy = ir_emit_like(&rw->b, node, rewritten_list(rw, node->args));
        copy->alias_class += w->current * w->alias_classes;
    }
    if (copy) rewrite_set(rw, node, copy);
    return copy != NULL;
}

static bool access_jointly(Weaver *w, const IrNode *node) {
    if (!w->joint || (node->op != IR_LOAD && node->op != IR_STORE)) return false;
    IrNodes args[MOST_LANES];
    IrNode *loaded[MOST_LANES] = {0};
    for (unsigned lane = 0; lane < w->count; lane++) {
        enter_lane(w, lane);
        args[lane] = rewritten_list(&w->rw, node->args);
    }
    if (!w->joint(&w->rw, w->context, node, args, loaded)) return false;
    for (unsigned lane = 0; lane < w->count; lane++) w->lanes[lane].copies[node->id] = loaded[lane];
    return true;
}

static void weave_operation(Weaver *w, const IrNode *node) {
    if (access_jointly(w, node)) return;
    for (unsigned lane = 0; lane < w->count; lane++) {
        enter_lane(w, lane);
        if (leader(w, lane, node) != lane)
            rewrite_set(&w->rw, node, w->lanes[leader(w, lane, node)].copies[node->id]);
        else if (!copy_for_lane(&w->rw, node))
            rewrite_copy(&w->rw, node);
    }
}

/* A woven structure has a place for each lane that leads in one of the original's `places`. This
 * appends what goes there, given the original `values`. */
static void gather(Weaver *w, IrNodes places, IrNodes values, IrNodes *woven) {
    for (size_t i = 0; i < places.count; i++)
        for (unsigned lane = 0; lane < w->count; lane++)
            if (leader(w, lane, places.items[i]) == lane)
                VEC_PUSH(w->rw.b.arena, *woven, in_lane(w, lane, values.items[i]));
}

static void scatter(Weaver *w, IrNodes places, IrNodes woven) {
    IrNode **next = woven.items;
    VEC_EACH (place, places) {
        for (unsigned lane = 0; lane < w->count; lane++) {
            unsigned first = leader(w, lane, *place);
            w->lanes[lane].copies[(*place)->id] =
                first == lane ? *next++ : w->lanes[first].copies[(*place)->id];
        }
    }
}

static void add_places(Weaver *w, IrNode *copy, IrNodes places,
                       IrNode *add(IrBuilder *, IrNode *, const Type *)) {
    VEC_EACH (place, places)
        for (unsigned lane = 0; lane < w->count; lane++)
            if (leader(w, lane, *place) == lane) add(&w->rw.b, copy, (*place)->type);
}

/* A woven structure is known to lane 0; the copies that lanes make for themselves never jump to it.
 */
static void jump_together(Weaver *w, IrNode *woven, IrNodes places, IrNodes values) {
    IrNodes args = {0};
    gather(w, places, values, &args);
    ir_jump(&w->rw.b, woven, args);
}

static void weave_inside(Weaver *w, const IrNode *node, size_t side, IrNode *woven) {
    w->lanes[0].copies[node->id] = woven;
    weave_block(w, node->blocks[side], node);
}

static void weave_structure(Weaver *w, const IrNode *node) {
    IrBuilder *b = &w->rw.b;
    IrBlock *outer = b->block;
    size_t controls = ir_control_operands(node);
    IrNodes args = {0}, parameters = node->blocks[0]->parameters;
    for (size_t i = 0; i < controls; i++)
        VEC_PUSH(b->arena, args, in_lane(w, 0, node->args.items[i]));
    if (ir_is_loop(node))
        gather(w, ir_jump_destinations(node), ir_slice(node->args, controls), &args);
    IrNode *woven = ir_emit_structure(b, node->op, args);
    woven->proved = node->proved;
    add_places(w, woven, parameters, ir_add_parameter);
    add_places(w, woven, node->results, ir_add_result);
    scatter(w, parameters, woven->blocks[0]->parameters);
    for (size_t side = 0; side < 2 && node->blocks[side]; side++) {
        b->block = woven->blocks[side];
        weave_inside(w, node, side, woven);
    }
    b->block = outer;
    IrNodes results = conclude_structure(b, woven);
    scatter(w, node->results, results);
}

static void run_apart(Weaver *w, const IrNode *node) {
    for (unsigned lane = 0; lane < w->count && !ir_is_terminated(w->rw.b.block); lane++) {
        enter_lane(w, lane);
        rewrite_copy(&w->rw, node);
    }
}

/* Each lane runs `rest` in a scope that stands in for `owner`, where all of them then go. */
static void part_lanes(Weaver *w, IrNodes rest, const IrNode *owner) {
    IrBuilder *b = &w->rw.b;
    IrBlock *outer = b->block;
    IrNode *woven = w->lanes[0].copies[owner->id];
    IrNodes places = ir_jump_destinations(owner), results[MOST_LANES], args = {0};
    for (unsigned lane = 0; lane < w->count; lane++) {
        IrNode *scope = ir_emit_structure(b, IR_SCOPE, (IrNodes){0});
        VEC_EACH (place, places) ir_add_result(b, scope, (*place)->type);
        enter_lane(w, lane);
        rewrite_set(&w->rw, owner, scope);
        b->block = scope->blocks[0];
        rewrite_block(&w->rw, &(IrBlock){.nodes = rest});
        b->block = outer;
        results[lane] = scope->results;
    }
    for (size_t i = 0; i < places.count; i++)
        for (unsigned lane = 0; lane < w->count; lane++)
            VEC_PUSH(b->arena, args, results[lane].items[i]);
    ir_jump(b, w->lanes[0].copies[owner->id] = woven, args);
}

static IrNode *all_take(Weaver *w, const IrNode *branch, unsigned side) {
    IrBuilder *b = &w->rw.b;
    IrNode *all = ir_bool(b, true);
    for (unsigned lane = 0; lane < w->count; lane++) {
        IrNode *condition = in_lane(w, lane, branch->args.items[0]);
        all = ir_binary(b, IR_AND, all, side ? ir_unary(b, IR_NOT, condition) : condition);
    }
    bool one_way_for_a_warp =
        w->plan->modes[branch->id] == LANES_TRY || (branch->proved & HINT_LIKELY);
    return one_way_for_a_warp ? ir_emit(b, IR_UNANIMOUS, type_boolean, IR_LIST(all)) : all;
}

static void restart_unless(Weaver *w, IrNode *condition) {
    IrOpenIf holds = ir_begin_if(&w->rw.b, condition);
    ir_else(&w->rw.b, holds);
    ir_jump(&w->rw.b, w->restart, (IrNodes){0});
    ir_end_if(&w->rw.b, holds);
}

static void weave_branch(Weaver *w, const IrNode *node, LaneMode mode) {
    IrBuilder *b = &w->rw.b;
    IrBlock *outer = b->block;
    unsigned usual = w->plan->usual_side[node->id];
    IrNode *woven = ir_emit_structure(b, IR_IF, IR_LIST(all_take(w, node, usual)));
    add_places(w, woven, node->results, ir_add_result);
    b->block = woven->blocks[0];
    weave_inside(w, node, usual, woven);
    b->block = woven->blocks[1];
    if (mode == LANES_EXPECT) {
        ir_jump(b, w->restart, (IrNodes){0});
    } else if (mode == LANES_AGREE) {
        restart_unless(w, all_take(w, node, 1 - usual));
        weave_inside(w, node, 1 - usual, woven);
    } else {
        run_apart(w, node);
        if (!ir_is_terminated(b->block)) jump_together(w, woven, node->results, node->results);
    }
    b->block = outer;
    IrNodes results = conclude_structure(b, woven);
    scatter(w, node->results, results);
}

/* The body of the woven loop, whose parameters the lanes already have. */
static void weave_iteration(Weaver *w, const IrNode *loop, IrNode *woven, IrNode *done) {
    IrBuilder *b = &w->rw.b;
    IrNodes state = loop->blocks[0]->parameters, carried = ir_slice(state, 1), next = {0};
    IrNode *all = ir_bool(b, true);
    for (unsigned lane = 0; lane < w->count; lane++) {
        IrNode *counter = in_lane(w, lane, state.items[0]);
        all = ir_binary(b, IR_AND, all,
                        ir_binary(b, IR_LT, counter, in_lane(w, lane, loop->args.items[1])));
    }
    IrOpenIf goes_on = ir_begin_if(b, all);
    ir_else(b, goes_on);
    ir_jump(b, done, woven->blocks[0]->parameters);
    ir_end_if(b, goes_on);
    IrNode *iteration = ir_emit_structure(b, IR_SCOPE, (IrNodes){0});
    add_places(w, iteration, carried, ir_add_result);
    b->block = iteration->blocks[0];
    weave_inside(w, loop, 0, iteration);
    b->block = woven->blocks[0];
    for (unsigned lane = 0; lane < w->count; lane++) {
        IrNode model = {.op = IR_ADD, .type = state.items[0]->type, .proved = PROVED_NO_OVERFLOW};
        IrNode *counter = in_lane(w, lane, state.items[0]);
        VEC_PUSH(b->arena, next,
                 ir_emit_like(b, &model, IR_LIST(counter, in_lane(w, lane, loop->args.items[2]))));
    }
    VEC_EACH (result, iteration->results) VEC_PUSH(b->arena, next, *result);
    ir_jump(b, woven, next);
}

static void weave_while_all(Weaver *w, const IrNode *loop) {
    IrBuilder *b = &w->rw.b;
    IrBlock *outer = b->block;
    IrNodes state = loop->blocks[0]->parameters, initial = {0};
    gather(w, (IrNodes){state.items, 1, 0}, loop->args, &initial);
    gather(w, ir_slice(state, 1), ir_slice(loop->args, 3), &initial);
    IrNode *done = ir_emit_structure(b, IR_SCOPE, (IrNodes){0});
    add_places(w, done, state, ir_add_result);
    b->block = done->blocks[0];
    IrNode *woven = ir_emit_structure(b, IR_LOOP, initial);
    woven->proved = HINT_ROLLED | PROVED_LOCK_FREE;
    ir_emit(b, IR_UNREACHABLE, NULL, (IrNodes){0});
    add_places(w, woven, state, ir_add_parameter);
    scatter(w, state, woven->blocks[0]->parameters);
    b->block = woven->blocks[0];
    weave_iteration(w, loop, woven, done);
    b->block = outer;
    scatter(w, state, done->results);
    IrNode remainder = *loop;
    remainder.proved |= HINT_ROLLED;
    for (unsigned lane = 0; lane < w->count; lane++) {
        enter_lane(w, lane);
        IrNodes args = rewritten_list(&w->rw, loop->args);
        for (size_t i = 0; i < state.count; i++)
            args.items[i ? i + 2 : 0] = rewritten(&w->rw, state.items[i]);
        rewrite_structure(&w->rw, &remainder, args);
    }
}

static void weave_block(Weaver *w, const IrBlock *block, const IrNode *owner) {
    for (size_t i = 0; i < block->nodes.count && !ir_is_terminated(w->rw.b.block); i++) {
        const IrNode *node = block->nodes.items[i];
        LaneMode mode = w->plan->modes[node->id];
        w->rw.b.span = node->span;
        if (node->op == IR_JUMP)
            jump_together(w, in_lane(w, 0, node->as.target), ir_jump_destinations(node->as.target),
                          node->args);
        else if (!node->blocks[0])
            weave_operation(w, node);
        else if (mode == LANES_TOGETHER)
            weave_structure(w, node);
        else if (mode == LANES_WHILE_ALL)
            weave_while_all(w, node);
        else if (mode == LANES_APART)
            run_apart(w, node);
        else if (mode == LANES_PART)
            part_lanes(w, ir_slice(block->nodes, i), owner);
        else
            weave_branch(w, node, mode);
    }
}

/* Gives the current lane its place, and returns whether that is inside the logical grid. */
static IrNode *place_lane(Weaver *w, IrNode *number) {
    IrBuilder *b = &w->rw.b;
    IrNode *exists = ir_bool(b, true), *across = ir_integer(b, type_int32, w->blocks[0]);
    IrNode add = {.op = IR_ADD, .type = type_int32, .proved = PROVED_NO_OVERFLOW}, times = add,
           split = add;
    times.op = IR_MUL;
    split.proved = PROVED_NONNEGATIVE | PROVED_POSITIVE_DIVISOR;
    for (unsigned axis = 0; axis < 2; axis++) {
        IrNode **block = &w->lanes[w->current].block[axis];
        *block = ir_position(b, POSITION_BLOCK, axis);
        if (w->blocks[axis] == 1) continue;
        split.op = axis ? IR_FLOORDIV : IR_MOD;
        IrNode *first =
            ir_emit_like(b, &times, IR_LIST(*block, ir_integer(b, type_int32, w->blocks[axis])));
        *block =
            ir_emit_like(b, &add, IR_LIST(first, ir_emit_like(b, &split, IR_LIST(number, across))));
        exists = ir_binary(b, IR_AND, exists, ir_binary(b, IR_LT, *block, w->grid[axis]));
    }
    return exists;
}

static void run_in_turn(Weaver *w, const IrNode *kernel_scope) {
    IrBuilder *b = &w->rw.b;
    IrBlock *outer = b->block;
    IrNode *loop =
        ir_emit_structure(b, IR_FOR,
                          IR_LIST(ir_zero(b, type_int32), ir_integer(b, type_int32, w->count),
                                  ir_integer(b, type_int32, 1)));
    loop->proved = HINT_ROLLED | PROVED_NO_OVERFLOW | PROVED_POSITIVE_DIVISOR;
    b->block = loop->blocks[0];
    w->has_restarted = true;
    enter_lane(w, 0);
    IrOpenIf exists = ir_begin_if(b, place_lane(w, ir_add_parameter(b, loop, type_int32)));
    rewrite_copy(&w->rw, kernel_scope);
    ir_end_if(b, exists);
    ir_jump(b, loop, (IrNodes){0});
    b->block = outer;
}

static void begin_weaving(Weaver *w, Arena *arena, const IrFunc *fn) {
    w->count = w->blocks[0] * w->blocks[1];
    w->alias_classes = fn->alias_classes;
    w->rw = rewrite_start(arena, fn, copy_for_lane, w);
    w->rw.b.fn->alias_classes *= w->count;
    rewrite_parameters(&w->rw, fn);
    for (unsigned lane = 0; lane < w->count; lane++)
        w->lanes[lane].copies = arena_copy(arena, w->rw.copies, fn->node_count * sizeof(IrNode *));
}

IrFunc *interleave_elements(Arena *arena, const IrFunc *fn, const LanePlan *plan, unsigned count,
                            JointAccess *joint, const void *context) {
    Weaver w = {.plan = plan, .blocks = (unsigned[]){count, 1}, .joint = joint, .context = context};
    begin_weaving(&w, arena, fn);
    for (unsigned lane = 0; lane < count; lane++)
        w.lanes[lane].block[0] = ir_integer(&w.rw.b, type_int32, lane);
    weave_structure(&w, fn->body->nodes.items[0]);
    ir_emit(&w.rw.b, IR_RETURN, NULL, (IrNodes){0});
    return w.rw.b.fn;
}

IrFunc *interleave_lanes(Arena *arena, const IrFunc *kernel, const LanePlan *plan,
                         const unsigned blocks[2]) {
    Weaver w = {.plan = plan, .blocks = blocks};
    begin_weaving(&w, arena, kernel);
    IrBuilder *b = &w.rw.b;
    b->fn->max_threads_x = 0;
    for (unsigned axis = 0; axis < 2; axis++) w.grid[axis] = ir_add_parameter(b, NULL, type_int32);
    IrNode *last_exists = NULL;
    for (unsigned lane = 0; lane < w.count; lane++) {
        enter_lane(&w, lane);
        last_exists = place_lane(&w, ir_integer(b, type_int32, lane));
    }
    w.restart = ir_emit_structure(b, IR_SCOPE, (IrNodes){0});
    b->block = w.restart->blocks[0];
    restart_unless(&w, last_exists);
    weave_structure(&w, kernel->body->nodes.items[0]);
    ir_emit(b, IR_RETURN, NULL, (IrNodes){0});
    b->block = b->fn->body;
    run_in_turn(&w, kernel->body->nodes.items[0]);
    ir_emit(b, IR_RETURN, NULL, (IrNodes){0});
    return b->fn;
}
