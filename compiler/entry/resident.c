#include "compiler/entry/resident.h"

#include "compiler/analysis/cost.h"
#include "compiler/analysis/iteration.h"
#include "compiler/entry/mirrors.h"

enum {
    FEW_ITERATIONS = 3,
    MOST_OPERANDS = 400,   /* a kernel's parameters have 4 KB */
    MOST_OPERATIONS = 4000 /* past which LLVM would take seconds over the kernel */
};

bool wants_resident_loop(const Scheduler *s, const IrNode *loop) {
    if (is_forbidden(s->tuner, TUNE_RESIDENT)) return false;
    if (is_forced(s->tuner, TUNE_RESIDENT)) return true;
    Wide iterations = constant_iterations(loop);
    return s->c->settings.target != TARGET_CPU && !(loop->proved & HINT_LAUNCHED) &&
           (iterations < 0 || iterations > FEW_ITERATIONS);
}

static bool fits_in_one_kernel(Arena *arena, IrNode *loop) {
    const IrBlock *body = loop->blocks[0];
    return holds_heavy_work(body->nodes) && ir_block_size(body) <= MOST_OPERATIONS &&
           !ir_block_has(body, IR_RETURN) && suits_a_crew(body->nodes) &&
           free_values_of(arena, IR_LIST(loop), loop).count <= MOST_OPERANDS;
}

static IrNode *value_in_plan(void *context, const IrNode *value) {
    const Resident *r = context;
    Host *host = r->residence->host;
    bool has_it = ir_precedes(value, r->loop) && host->is_host[value->id];
    return has_it ? rewritten(&host->plan, value) : NULL;
}

/* A loop that has all the steps of the one around it would pay only where that one does. */
static void spare_inner_kernel(const Roles *roles, const IrNode *loop) {
    IrNode *only = NULL;
    VEC_EACH (node, loop->blocks[0]->nodes) {
        if (!holds_steps(roles, IR_LIST(*node))) continue;
        if (only) return;
        only = *node;
    }
    if (!only || !ir_is_loop(only)) return;
    only->proved |= HINT_LAUNCHED;
    spare_inner_kernel(roles, only);
}

Resident *plan_resident_loop(Residence *residence, IrNode *loop) {
    Host *host = residence->host;
    IrBuilder *b = &host->plan.b;
    if (!host->aliases->interface || !wants_resident_loop(host->scheduler, loop) ||
        !fits_in_one_kernel(host->arena, loop))
        return NULL;
    if (!residence->roles) {
        residence->x = analyse_indices(host->arena, host->fn);
        residence->roles = begin_roles(host->arena, host->fn);
    }
    if (!holds_steps(residence->roles, IR_LIST(loop))) return NULL;
    spare_inner_kernel(residence->roles, loop);
    Resident *r = ARENA_NEW(host->arena, Resident);
    *r = (Resident){residence, loop, .is_chosen = NULL};
    Scales scales = {
        {.plan = b, .ranges = &residence->x.ranges, .in_plan = value_in_plan, .context = r},
        &residence->x,
        residence->roles};
    r->rooms = plan_rooms(host, &scales.estimator, loop, &r->is_chosen);
    r->size = plan_crew(host->scheduler->tuner, &scales, loop);
    r->is_chosen =
        ir_binary(b, IR_AND, r->is_chosen, ir_binary(b, IR_LT, ir_int64(b, 0), r->size.blocks));
    return r;
}

typedef struct {
    const IrNode *by; /* a raise, a jump out of the loop, or a `for` itself for its end */
    IrNodes reported; /* its values that the stub needs */
} Exit;

typedef struct {
    const Resident *resident;
    Outline *o;
    Mirrors mirrors;
    IrNode *end; /* the scope that every exit leaves */
    bool reports;
    VEC(Exit) exits;
    VEC(size_t) slots; /* for the reported values, whichever the exit */
} Copier;

static IrNode *outgoing(Copier *c, const IrNode *value) {
    return unmirrored(&c->mirrors, rewritten(&c->o->rw, value));
}

static void report(Copier *c, Exit exit) {
    Host *host = c->o->host;
    outline_keep(c->o, &awaited, ir_int64(&c->o->rw.b, (int64_t)c->exits.count));
    VEC_PUSH(host->arena, c->exits, exit);
    for (size_t i = 0; i < exit.reported.count; i++) {
        if (i == c->slots.count) VEC_PUSH(host->arena, c->slots, new_slot(host));
        outline_keep_at(c->o, c->slots.items[i], outgoing(c, exit.reported.items[i]));
    }
}

/* `places` get the `values`; a raise has none. */
static void copy_exit(Copier *c, const IrNode *by, IrNodes places, IrNodes values) {
    Host *host = c->o->host;
    Exit exit = {by, {0}};
    for (size_t i = 0; i < values.count; i++) {
        c->mirrors.lets_rooms_out |= values.items[i]->type == type_address;
        if (i >= places.count || host->is_host[places.items[i]->id])
            VEC_PUSH(host->arena, exit.reported, values.items[i]);
        else
            outline_keep(c->o, places.items[i], outgoing(c, values.items[i]));
    }
    if (c->reports) report(c, exit);
    ir_jump(&c->o->rw.b, c->end, (IrNodes){0});
}

static bool copy_from_loop(IrRewriter *rw, const IrNode *node) {
    Copier *c = rw->context;
    const Resident *r = c->resident;
    if (r->residence->placement->placings[node->id] != ON_HOST) {
        rw->hook = NULL;
        rewrite_copy(rw, node);
        rw->hook = copy_from_loop;
    } else if (node->op == IR_ALLOCATE) {
        const Rooms *rooms = map_get(&r->rooms, node);
        take_room(rw, node, rooms->carriers, outline_argument(c->o, rooms->bytes),
                  mirrored_rooms(&c->mirrors, node));
    } else if (node->op == IR_RAISE) {
        copy_exit(c, node, (IrNodes){0}, node->args);
    } else if (node->op == IR_JUMP && ir_precedes(node->as.target, r->loop)) {
        copy_exit(c, node, ir_jump_destinations(node->as.target), node->args);
    } else {
        return false;
    }
    return true;
}

static void copy_loop(Copier *c) {
    IrRewriter *rw = &c->o->rw;
    IrNode *loop = c->resident->loop;
    IrBlock *outer = rw->b.block;
    c->end = ir_emit_structure(&rw->b, IR_SCOPE, (IrNodes){0});
    rw->b.block = c->end->blocks[0];
    rw->hook = copy_from_loop;
    rw->context = c;
    rewrite_block(rw, IR_BLOCK_OF(loop));
    if (!ir_is_terminated(rw->b.block)) copy_exit(c, loop, loop->results, loop->results);
    rw->b.block = outer;
}

static void launch(Copier *c) {
    const Resident *r = c->resident;
    Outline *o = c->o;
    Host *host = o->host;
    o->rw.b.fn->alias_classes = mark_accesses(host->aliases, r->loop);
    outline_import_operands(o, r->loop);
    c->mirrors = begin_mirrors(o, r->loop, r->rooms, r->size.spare_shared_bytes);
    copy_loop(c);
    end_mirrors(&c->mirrors);
    IrNodes arguments;
    IrFunc *stage = outline_end(o, &arguments);
    Launcher launcher = begin_launches(&host->plan.b, arguments);
    launch_crew(host->scheduler,
                (Stage){stage, STAGE_OF_LOOP, .symbol = name_next_step(host->scheduler)}, r->size,
                c->mirrors.used, &launcher);
    end_launches(&launcher);
}

static IrNodes fetch_reported(const Copier *c, const Exit *exit) {
    Host *host = c->o->host;
    IrNodes values = {0};
    VEC_EACH (value, exit->reported)
        VEC_PUSH(host->arena, values,
                 ir_is_constant(*value)
                     ? *value
                     : fetch_slot(host, c->slots.items[values.count], (*value)->type));
    return values;
}

static void take_exit(const Copier *c, const Exit *exit) {
    Host *host = c->o->host;
    IrBuilder *b = &host->plan.b;
    IrNodes values = fetch_reported(c, exit);
    b->span = exit->by->span;
    if (exit->by->op == IR_RAISE) ir_emit(b, IR_RAISE, NULL, values)->as = exit->by->as;
    if (exit->by->op == IR_JUMP) ir_jump(b, rewritten(&host->plan, exit->by->as.target), values);
    if (exit->by->op == IR_FOR) rewrite_set_list(&host->plan, exit->reported, values);
}

/* The end of a `for` comes last. */
static void leave_as_the_kernel_did(const Copier *c) {
    Host *host = c->o->host;
    IrBuilder *b = &host->plan.b;
    IrNode *taken = await_slot(host, type_int64);
    for (size_t i = 0; i + 1 < c->exits.count; i++) {
        IrOpenIf is_it = ir_begin_if(b, ir_binary(b, IR_EQ, taken, ir_int64(b, (int64_t)i)));
        take_exit(c, &c->exits.items[i]);
        ir_end_if(b, is_it);
    }
    if (c->exits.count) take_exit(c, &VEC_LAST(c->exits));
    if (!c->exits.count) ir_emit(b, IR_UNREACHABLE, NULL, (IrNodes){0});
}

void launch_resident_loop(Resident *r, size_t waits) {
    Host *host = r->residence->host;
    if (host->scheduler->has_failed) return;
    r->size.waits->as.integer = (Wide)waits;
    explain(host->scheduler->tuner, TUNE_RESIDENT, r->loop->span,
            "this loop runs as one kernel where its steps are small");
    take_memory_for_rooms(host, r->rooms);
    Copier c = {r, outline_begin(host, r->loop->span), .reports = waits > 0};
    launch(&c);
    if (waits) leave_as_the_kernel_did(&c);
}
