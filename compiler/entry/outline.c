#include "compiler/entry/outline.h"

#include <stdlib.h>

#include "compiler/entry/raising.h"
#include "compiler/ir/compare.h"
#include "compiler/ir/stub_calls.h"
#include "compiler/passes/passes.h"

/* Up to here each slot's address is an argument, so that stages are equal whichever slots they use.
 */
enum { FEW_ARGUMENTS = 64 };

Outline *outline_begin(Host *host, Span span) {
    Outline *o = ARENA_NEW(host->arena, Outline);
    const EntryPoint *entry = host->scheduler->entry;
    o->host = host;
    o->rw = (IrRewriter){
        .b = ir_new_function(host->arena, entry->name, span_is_users(span) ? span : entry->span),
        .copies = host->in_stage};
    o->rw.b.fn->options = host->fn->options;
    skip_after_raise(o);
    return o;
}

IrNode *outline_argument(Outline *o, IrNode *in_plan) {
    if (ir_is_constant(in_plan)) return in_plan;
    Argument *argument = map_get(&o->arguments, in_plan);
    if (argument) return argument->parameter;
    argument = ARENA_NEW(o->rw.b.arena, Argument);
    *argument = (Argument){in_plan, ir_add_parameter(&o->rw.b, NULL, in_plan->type), 0};
    map_put(o->rw.b.arena, &o->arguments, in_plan, argument);
    return argument->parameter;
}

static void note_imported(Outline *o, const IrNode *value) {
    map_put(o->rw.b.arena, &o->imported, value, (void *)value);
}

void outline_bind(Outline *o, const IrNode *value, IrNode *in_plan) {
    rewrite_set(&o->rw, value, outline_argument(o, in_plan));
    note_imported(o, value);
    Argument *argument = map_get(&o->arguments, in_plan);
    if (argument && value->type == type_int64 && depth_of_axis(value) > argument->depth)
        argument->depth = depth_of_axis(value);
}

static IrNode *slot_address(Outline *o, size_t offset) {
    Host *host = o->host;
    if (o->arguments.entries.count < FEW_ARGUMENTS)
        return outline_argument(o, ir_offset(&host->plan.b, host->slot_memory, offset));
    return ir_offset(&o->rw.b, outline_argument(o, host->slot_memory), offset);
}

/* The C compiler might fuse or widen the stub's floating-point arithmetic, so stages do their own.
 */
IrNode *outline_import(Outline *o, const IrNode *value) {
    if (ir_is_constant(value) || map_get(&o->imported, value)) return rewritten(&o->rw, value);
    bool is_arithmetic = ir_is_operation(value) && is_float(value->type) && !is_stub_call(value);
    if (o->host->is_host[value->id] && !is_arithmetic) {
        outline_bind(o, value, rewritten(&o->host->plan, value));
    } else if (o->host->slots[value->id]) {
        IrNode *slot = slot_address(o, slot_offset(o->host, value));
        rewrite_set(&o->rw, value, ir_load(&o->rw.b, value->type, slot, value->type->size));
    } else {
        const IrNode *node = ir_definer(value);
        VEC_EACH (arg, node->args) outline_import(o, *arg);
        rewrite_copy(&o->rw, node);
        VEC_EACH (result, node->results) note_imported(o, *result);
    }
    note_imported(o, value);
    return rewritten(&o->rw, value);
}

typedef struct {
    Outline *o;
    const IrNode *step;
} Importer;

static void import_operands(void *context, IrNode *node) {
    const Importer *importer = context;
    VEC_EACH (arg, node->args)
        if (ir_precedes(*arg, importer->step)) outline_import(importer->o, *arg);
}

void outline_import_operands(Outline *o, IrNode *node) {
    ir_walk(IR_BLOCK_OF(node), import_operands, &(Importer){o, node});
}

void outline_keep_at(Outline *o, size_t offset, IrNode *value) {
    ir_store(&o->rw.b, slot_address(o, offset), value, value->type->size);
}

void outline_keep(Outline *o, const IrNode *place, IrNode *value) {
    outline_keep_at(o, slot_offset(o->host, place), value);
}

static void copy_and_keep(Outline *o, IrNode *node) {
    rewrite_block(&o->rw, IR_BLOCK_OF(node));
    VEC_EACH (value, node->type ? IR_LIST(node) : node->results) {
        if (ir_is_terminated(o->rw.b.block))
            rewrite_set(&o->rw, *value, ir_zero(&o->rw.b, (*value)->type));
        note_imported(o, *value);
        outline_keep(o, *value, rewritten(&o->rw, *value));
    }
}

void outline_serial(Outline *o, IrNode *node) {
    ir_walk(IR_BLOCK_OF(node), forget_aliasing, NULL);
    outline_import_operands(o, node);
    copy_and_keep(o, node);
}

/* A reduce or a scan with nothing around it is the segment of a map with one point. */
void outline_parallel(Outline *o, IrNode *op) {
    IrBuilder *b = &o->rw.b;
    outline_import_operands(o, op);
    IrOpenParallel map =
        ir_begin_map(b, ir_is_pointwise(op) ? (IrNodes){0} : IR_LIST(ir_int64(b, 1)));
    copy_and_keep(o, op);
    ir_end_map(b, map);
}

static int by_depth(const void *first, const void *second) {
    const Argument *a = first, *b = second;
    if (a->depth != b->depth) return a->depth < b->depth ? -1 : 1;
    return ir_precedes(a->parameter, b->parameter) ? -1 : 1;
}

/* Orders the parameters so that depth_of_axis says of a stride what it did in the function. Returns
 * their arguments. */
static IrNodes order_parameters(Outline *o) {
    VEC(Argument) sorted = {0};
    IrNodes arguments = {0};
    MAP_EACH (entry, o->arguments) VEC_PUSH(o->rw.b.arena, sorted, *(Argument *)(*entry)->value);
    if (sorted.count) qsort(sorted.items, sorted.count, sizeof *sorted.items, by_depth);
    VEC_EACH (argument, sorted) {
        argument->parameter->as.place.index = arguments.count;
        o->rw.b.fn->body->parameters.items[arguments.count] = argument->parameter;
        VEC_PUSH(o->rw.b.arena, arguments, argument->in_plan);
    }
    return arguments;
}

typedef struct {
    const Work *work;
    Schedules schedules;
    IrFunc *plan;
} ScheduledStep;

const char *name_next_step(const Scheduler *s) {
    return arena_printf(s->c->arena, "pyk_step%zu_%s", s->program->kernels.count, s->entry->symbol);
}

static ScheduledStep schedule_step(Scheduler *s, IrFunc *stage) {
    Arena *arena = s->c->arena;
    const char *symbol = name_next_step(s);
    ScheduledStep step = {
        .work = study_stage(arena, s, (Stage){stage, STAGE_OF_FUNCTION, .symbol = symbol})};
    step.schedules = choose_schedules(step.work);
    IrBuilder b = ir_new_function(arena, symbol, stage->span);
    VEC_EACH (parameter, stage->body->parameters) ir_add_parameter(&b, NULL, (*parameter)->type);
    Launcher launcher = begin_launches(&b, b.fn->body->parameters);
    emit_schedules(step.work, step.schedules, &launcher);
    end_launches(&launcher);
    ir_emit(&b, IR_RETURN, NULL, (IrNodes){0});
    b.fn->effects = EFFECT_OUTSIDE;
    step.plan = verified(simplify(arena, b.fn), "planning a step");
    return step;
}

/* A debugger must show each statement's own line. */
static bool has_stage(const void *step, const void *key) {
    const IrFunc *stage = key;
    return !stage->options.line_info &&
           ir_functions_equal(((const ScheduledStep *)step)->work->stage.fn, stage);
}

static const ScheduledStep *find_step(Host *host, IrFunc *stage) {
    uint64_t hash = stage->options.line_info ? (uintptr_t)stage : ir_hash_function(stage);
    ScheduledStep *step = table_find(host->steps, hash, has_stage, stage);
    if (step) return step;
    step = ARENA_NEW(host->arena, ScheduledStep);
    *step = schedule_step(host->scheduler, stage);
    table_add(host->arena, host->steps, hash, step);
    return step;
}

IrFunc *outline_end(Outline *o, IrNodes *arguments) {
    ir_emit(&o->rw.b, IR_RETURN, NULL, (IrNodes){0});
    *arguments = order_parameters(o);
    ir_verify(o->rw.b.fn, "outlining");
    return verified(with_marked_raises(o, simplify(o->host->arena, o->rw.b.fn)), "outlining");
}

void outline_run(Outline *o) {
    Host *host = o->host;
    if (host->scheduler->has_failed) return;
    IrNodes arguments;
    IrFunc *stage = outline_end(o, &arguments);
    const ScheduledStep *step = find_step(host, stage);
    explain_schedules(step->work, step->schedules, stage->span);
    const IrNode *map = step->work->segments.map;
    if (map && ir_block_has(map->blocks[0], IR_PARALLEL)) release_scratch(host);
    ir_call(&host->plan.b, step->plan, arguments);
}
