#include "compiler/schedule/emitter.h"

#include "compiler/analysis/iteration.h"
#include "compiler/passes/passes.h"

static const Builtin barrier = {"barrier", .lowering = {LOWER_SYNC, NULL, SYNC_BLOCK},
                                .effects = EFFECT_WAITS | EFFECT_ORDERS};

Emitter *emitter_begin(const Work *work, Launcher *launcher) {
    Arena *arena = work->x.arena;
    const IrFunc *stage = work->stage.fn;
    Emitter *e = ARENA_NEW(arena, Emitter);
    *e = (Emitter){work, launcher, launcher->b, rewrite_start(arena, stage, NULL, NULL),
                   .arguments = ir_concatenate(arena, launcher->arguments, (IrNodes){0})};
    rewrite_parameters(&e->rw, stage);
    VEC_EACH (node, stage->body->nodes) {
        if (*node == work->segments.map || work->stage.source == STAGE_OF_LOOP) break;
        rewrite_block(&e->rw, IR_BLOCK_OF(*node));
    }
    e->rw.b.span = stage->span;
    return e;
}

static bool is_known_within(const IrNode *value, const IrNode *map, unsigned *budget) {
    if (!ir_is_operation(value))
        return ir_is_constant(value) || !value->as.place.owner || value->as.place.owner == map;
    if (!*budget || !plan_can_compute(value)) return false;
    --*budget;
    VEC_EACH (arg, value->args)
        if (!is_known_within(*arg, map, budget)) return false;
    return true;
}

enum { LARGEST_EXPRESSION = 200 };

bool is_known_in_plan(const IrNode *value) {
    return is_known_within(value, NULL, &(unsigned){LARGEST_EXPRESSION});
}

bool is_known_at_origin(const Work *work, const IrNode *value) {
    return is_known_within(value, work->segments.map, &(unsigned){LARGEST_EXPRESSION});
}

static IrNode *at_origin(Emitter *e, const IrNode *value) {
    if (!ir_is_operation(value))
        return is_known_in_plan(value) ? in_plan(e, value) : ir_zero(e->plan, value->type);
    IrNodes args = {0};
    VEC_EACH (arg, value->args) VEC_PUSH(e->plan->arena, args, at_origin(e, *arg));
    return ir_emit_like(e->plan, value, args);
}

IrNode *in_plan(Emitter *e, const IrNode *value) {
    return rewrite_expression(e->plan, value, e->arguments);
}

static bool is_same_in_plan(const IrNode *a, const IrNode *b) {
    return a == b || (a->op == IR_CAST && b->op == IR_CAST && a->type == b->type &&
                      a->args.items[0] == b->args.items[0]);
}

IrNode *in_kernel(Emitter *e, IrNode *value_in_plan) {
    if (ir_is_constant(value_in_plan)) return value_in_plan;
    for (size_t i = 0; i < e->arguments.count; i++)
        if (is_same_in_plan(e->arguments.items[i], value_in_plan))
            return e->rw.b.fn->body->parameters.items[i];
    VEC_PUSH(e->plan->arena, e->arguments, value_in_plan);
    return ir_add_parameter(&e->rw.b, NULL, value_in_plan->type);
}

IrNode *small_in_kernel(Emitter *e, IrNode *value_in_plan) {
    return ir_cast(&e->rw.b, type_int64,
                   in_kernel(e, ir_cast(e->plan, type_uint16, value_in_plan)));
}

static const IrNode *extent_of(const IrNode *index) {
    AxisBounds bounds;
    CHECK(find_axis_bounds(index, &bounds));
    return bounds.stop;
}

IrNode *extent_in_plan(Emitter *e, const IrNode *index) {
    IrNode *extent = ir_cast(e->plan, type_int64, in_plan(e, extent_of(index)));
    return ir_binary(e->plan, IR_MAX, extent, ir_int64(e->plan, 0));
}

IrNode *points_in_plan(Emitter *e, IrNodes indices) {
    IrNode *points = ir_int64(e->plan, 1);
    VEC_EACH (index, indices)
        points = ir_binary(e->plan, IR_MUL, extent_in_plan(e, *index), points);
    return points;
}

IrNode *iterations_in_plan(Emitter *e, const IrNode *loop) {
    IrNode *control[3];
    for (size_t i = 0; i < COUNT_OF(control); i++) control[i] = at_origin(e, loop->args.items[i]);
    return ir_count_iterations(e->plan, control);
}

void set_indices(Emitter *e, IrNodes indices, IrNode *number) {
    IrBuilder *b = &e->rw.b;
    bool is_reversed = is_forced(e->work->scheduler->tuner, TUNE_REVERSE);
    for (size_t axis = indices.count; axis--;) {
        IrNode *extent = rewritten(&e->rw, extent_of(indices.items[axis]));
        IrNode *index = axis ? ir_binary(b, IR_MOD, number, extent) : number;
        if (is_reversed)
            index = ir_binary(b, IR_SUB, ir_binary(b, IR_SUB, extent, ir_int64(b, 1)), index);
        rewrite_set(&e->rw, indices.items[axis], index);
        if (axis) number = ir_binary(b, IR_FLOORDIV, number, extent);
    }
}

IrOpenIf begin_own_point(Emitter *e) {
    const Work *work = e->work;
    IrNode *number = emit_thread_number(e);
    IrNode *end = work->axes.count == 1 ? rewritten(&e->rw, work->segments.map->args.items[0])
                                        : in_kernel(e, points_in_plan(e, work->axes));
    IrOpenIf exists = ir_begin_if(&e->rw.b, ir_binary(&e->rw.b, IR_LT, number, end));
    set_indices(e, work->axes, number);
    return exists;
}

IrNode *emit_position(Emitter *e, PositionKind kind, unsigned axis) {
    return ir_cast(&e->rw.b, type_int64, ir_position(&e->rw.b, kind, axis));
}

IrNode *emit_thread_number(Emitter *e) {
    IrNode *block = emit_position(e, POSITION_BLOCK, 0);
    IrNode *first = ir_binary(&e->rw.b, IR_MUL, block, emit_position(e, POSITION_BLOCK_SIZE, 0));
    return ir_binary(&e->rw.b, IR_ADD, first, emit_position(e, POSITION_THREAD, 0));
}

void emit_barrier(Emitter *e) {
    ir_builtin(&e->rw.b, &barrier, NULL, (IrNodes){0});
}

IrNode *emit_shared_memory(Emitter *e, size_t bytes) {
    IrBuilder *b = &e->rw.b;
    IrStorage storage = {bytes ? STORAGE_SHARED : STORAGE_DYNAMIC_SHARED, bytes, PACKET_BYTES, NULL,
                         b->span};
    return ir_storage(b, arena_copy(b->arena, &storage, sizeof storage));
}

static IrNode *times_stride(IrBuilder *b, Step step, IrNode *stride) {
    IrNode *bytes = ir_int64(b, (int64_t)step.bytes);
    return stride ? ir_binary(b, IR_MUL, ir_cast(b, type_int64, stride), bytes) : bytes;
}

IrNode *step_in_kernel(IrRewriter *rw, Step step) {
    return times_stride(&rw->b, step, step.stride ? rewritten(rw, step.stride) : NULL);
}

IrNode *step_in_plan(Emitter *e, Step step) {
    return times_stride(e->plan, step, step.stride ? in_plan(e, step.stride) : NULL);
}

bool may_be_dense(Step step, const Type *type) {
    return step.is_known && type != type_address &&
           (step.bytes == (Wide)type->size || (step.stride && step.bytes == 1));
}

/* A parameter that keeps what is known of an integer's range. */
static void take_as_parameter(const Work *work, IrRewriter *rw, const IrNode *value,
                              IrNode *parameter) {
    Range range = range_of(&work->x.ranges, value);
    if (is_integer(value->type) && !range_within(range_of_type(value->type), range))
        parameter = ir_assume(&rw->b, parameter, range.low, range.high);
    rewrite_set(rw, value, parameter);
}

IrFunc *outline_iteration(const Work *work, IrRewriteHook *hook, void *context,
                          IrNodes *free_values, size_t more_addresses) {
    Arena *arena = work->x.arena;
    const IrNode *map = work->segments.map;
    *free_values = free_values_of(arena, map->blocks[0]->nodes, map);
    IrNodes all = ir_concatenate(arena, ir_indices(map), *free_values);
    IrRewriter rw = rewrite_start(arena, work->stage.fn, hook, context);
    VEC_EACH (value, all) ir_add_parameter(&rw.b, NULL, (*value)->type);
    while (more_addresses--) ir_add_parameter(&rw.b, NULL, type_address);
    for (size_t i = 0; i < all.count; i++)
        take_as_parameter(work, &rw, all.items[i], rw.b.fn->body->parameters.items[i]);
    rewrite_nodes(&rw, ir_parallel_body(map));
    ir_emit(&rw.b, IR_RETURN, NULL, (IrNodes){0});
    return rw.b.fn;
}

static void note_obstacle(void *found, IrNode *node) {
    *(bool *)found |= (ir_effects(node) & (EFFECT_OUTSIDE | EFFECT_ORDERS)) ||
                      (ir_callee(node) && (ir_effects(node) & EFFECT_RAISES));
}

bool can_outlast_iteration(const Work *work) {
    bool has_obstacle = false;
    ir_walk(work->segments.map->blocks[0], note_obstacle, &has_obstacle);
    return !has_obstacle;
}

typedef struct {
    IrNode *scope;
    Replacer *replace;
    void *context;
} Iteration;

static bool copy_into_iteration(IrRewriter *rw, const IrNode *node) {
    const Iteration *iteration = rw->context;
    if (node->op != IR_RAISE) return iteration->replace(iteration->context, node);
    rewrite_as_fault(rw, node);
    ir_jump(&rw->b, iteration->scope, (IrNodes){0});
    return true;
}

void emit_iteration(Emitter *e, Replacer *replace, void *context) {
    IrRewriter *rw = &e->rw;
    IrBlock *outer = rw->b.block;
    Iteration iteration = {ir_emit_structure(&rw->b, IR_SCOPE, (IrNodes){0}), replace, context};
    rw->b.block = iteration.scope->blocks[0];
    rw->hook = copy_into_iteration;
    rw->context = &iteration;
    rewrite_nodes(rw, ir_parallel_body(e->work->segments.map));
    ir_jump(&rw->b, iteration.scope, (IrNodes){0});
    rw->hook = NULL;
    rw->context = NULL;
    rw->b.block = outer;
    rw->b.span = e->work->stage.fn->span;
    rw->b.inlined = NULL;
}

IrNode *emit_local_memory(Emitter *e, size_t bytes, size_t alignment) {
    IrBuilder *b = &e->rw.b;
    IrStorage storage = {STORAGE_LOCAL, bytes, alignment, NULL, b->span};
    return ir_storage(b, arena_copy(b->arena, &storage, sizeof storage));
}

IrNode *emit_variable_of(Emitter *e, IrNode *initial) {
    size_t size = initial->type->size;
    IrNode *address = emit_local_memory(e, size, size);
    ir_store(&e->rw.b, address, initial, size);
    return address;
}

void allow_registers(Emitter *e, unsigned threads, unsigned blocks_on_multiprocessor) {
    KernelOptions *options = &e->rw.b.fn->options;
    if (options->max_registers) return;
    options->max_threads = threads;
    options->min_blocks = blocks_on_multiprocessor;
}

VariantKind tuned_variant(const Work *work) {
    bool is_ufunc =
        work->stage.source == STAGE_OF_UFUNC_ITEMS || work->stage.source == STAGE_OF_UFUNC_ROWS;
    return is_ufunc ? VARIANT_FAST : VARIANT_COARSE;
}

Wishes tuned_only(const Work *work) {
    return (Wishes){FORM_TUNED, .least = tuned_variant(work), .most = tuned_variant(work)};
}

bool is_for_this_target(const Work *work, TuningKind kind) {
    return work->scheduler->c->settings.target != TARGET_CPU ||
           is_forced(work->scheduler->tuner, kind);
}

bool is_optimising(const Work *work) {
    return work->scheduler->c->settings.optimization >= 2 && !work->stage.fn->options.no_opt;
}

static Interface *interface_of(Compiler *c, IrNodes arguments) {
    Symbols names = {0};
    Types types = {0};
    VEC_EACH (argument, arguments) {
        VEC_PUSH(c->arena, names, "");
        VEC_PUSH(c->arena, types,
                 (*argument)->type == type_address ? type_wrapping(c, TYPE_POINTER, type_uint8)
                                                   : (*argument)->type);
    }
    Interface interface = interface_new(c->arena, names, types);
    return arena_copy(c->arena, &interface, sizeof interface);
}

/* NULL after reporting. */
static IrFunc *finish_kernel(Emitter *e, const Interface *interface) {
    Scheduler *s = e->work->scheduler;
    Arena *arena = s->c->arena;
    ir_emit(&e->rw.b, IR_RETURN, NULL, (IrNodes){0});
    IrFunc *kernel = simplify(arena, e->rw.b.fn);
    kernel = verified(serialise(arena, kernel, !s->c->settings.no_fma), "making a kernel");
    kernel->name = s->entry->name;
    kernel->effects = ir_block_effects(kernel->body);
    s->has_failed = s->has_failed || !check_kernel(s->c, kernel, interface);
    if (s->has_failed) return NULL;
    return has_tensor_cores(&s->c->settings) ? kernel : expand_matrix_operations(arena, kernel);
}

void emitter_launch(Emitter *e, LaunchShape shape, Wishes wishes, bool is_last) {
    Scheduler *s = e->work->scheduler;
    IrBuilder *b = e->plan;
    const Interface *interface = interface_of(s->c, e->arguments);
    const IrFunc *kernel = finish_kernel(e, interface);
    if (!kernel) return;
    Variants variants = make_variants(s->c, kernel, interface, wishes);
    add_variants(s->c->arena, s->program, s->entry, variants, e->work->stage.symbol);

    IrNode *one = ir_int64(b, 1);
    IrNode *threads = shape.threads_in_plan ? shape.threads_in_plan : ir_int64(b, shape.threads);
    IrNodes launch =
        ir_concatenate(b->arena,
                       IR_LIST(shape.blocks, shape.parts ? shape.parts : one, one, threads, one,
                               one, shape.shared_bytes ? shape.shared_bytes : ir_int64(b, 0)),
                       e->arguments);
    IrOpenIf has_work = ir_begin_if(b, ir_binary(b, IR_LT, ir_int64(b, 0), shape.blocks));
    launch_best_variant(b, variants, (Request){launch, e->arguments, .pays = shape.pays},
                        is_last ? e->launcher->done : has_work.node);
    ir_end_if(b, has_work);
}
