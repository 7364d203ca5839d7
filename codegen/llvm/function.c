/* Functions and control flow. */
#include "codegen/llvm/hints.h"
#include "codegen/llvm/lines.h"
#include "compiler/analysis/control.h"
#include "runtime/stub/device_abi.h"

static void emit_block(Emitter *e, const IrBlock *block);

static void define(Emitter *e, IrNodes places, const LLVMValueRef *values) {
    for (size_t i = 0; i < places.count; i++) e->frame.values[places.items[i]->id] = values[i];
}

/* A new block that starts with a phi for each of `places`. */
static LLVMBasicBlockRef block_with_phis(Emitter *e, IrNodes places, LLVMValueRef **phis) {
    LLVMBasicBlockRef current = LLVMGetInsertBlock(e->builder), block = new_block(e);
    move_to(e, block);
    *phis = ARENA_ARRAY(e->arena, LLVMValueRef, places.count);
    for (size_t i = 0; i < places.count; i++)
        (*phis)[i] = LLVMBuildPhi(e->builder, value_type(e, places.items[i]->type), "");
    move_to(e, current);
    return block;
}

static void feed_phis(Emitter *e, LLVMValueRef *phis, Values values) {
    LLVMBasicBlockRef from = LLVMGetInsertBlock(e->builder);
    for (size_t i = 0; i < values.count; i++) LLVMAddIncoming(phis[i], &values.items[i], &from, 1);
}

static void open_target(Emitter *e, const IrNode *structure) {
    e->frame.targets[structure->id] =
        block_with_phis(e, ir_jump_destinations(structure), &e->frame.phis[structure->id]);
}

static void jump_to(Emitter *e, const IrNode *structure, IrNodes args) {
    feed_phis(e, e->frame.phis[structure->id], values_of(e, args));
    LLVMBuildBr(e->builder, e->frame.targets[structure->id]);
}

static void emit_branches(Emitter *e, const IrNode *node) {
    LLVMBasicBlockRef sides[2] = {0};
    if (node->op == IR_IF) {
        sides[0] = new_block(e);
        sides[1] = new_block(e);
        LLVMBuildCondBr(e->builder, value_of(e, node->args.items[0]), sides[0], sides[1]);
    }
    open_target(e, node);
    for (size_t i = 0; i < 2 && node->blocks[i]; i++) {
        if (sides[i]) move_to(e, sides[i]);
        emit_block(e, node->blocks[i]);
    }
    define(e, node->results, e->frame.phis[node->id]);
    move_to(e, e->frame.targets[node->id]);
}

/* A `while` loop may be waiting for another thread, which on the CPU needs its turn. */
static void emit_loop(Emitter *e, const IrNode *node) {
    bool outer_polls = e->frame.polls;
    open_target(e, node);
    jump_to(e, node, node->args);
    move_to(e, e->frame.targets[node->id]);
    define(e, node->blocks[0]->parameters, e->frame.phis[node->id]);
    e->frame.polls = !(node->proved & PROVED_LOCK_FREE);
    emit_block(e, node->blocks[0]);
    e->frame.polls = outer_polls;
    move_to(e, new_block(e));
}

/* Whether `x` comes before `y` in the direction of the loop's step. */
static LLVMValueRef precedes(Emitter *e, LLVMValueRef upwards, LLVMValueRef x, LLVMValueRef y) {
    LLVMValueRef less = LLVMBuildICmp(e->builder, LLVMIntSLT, x, y, "");
    return LLVMBuildSelect(e->builder, upwards, less,
                           LLVMBuildICmp(e->builder, LLVMIntSGT, x, y, ""), "");
}

/* Where stepping could overflow, the test is on the distance that remains, which cannot. */
static LLVMValueRef step_counter(Emitter *e, const IrNode *loop, LLVMValueRef upwards,
                                 LLVMValueRef counter, LLVMValueRef *goes_on) {
    LLVMBuilderRef b = e->builder;
    const IrNode *step_node = loop->args.items[2];
    LLVMValueRef stop = value_of(e, loop->args.items[1]), step = value_of(e, step_node);
    if ((loop->proved & PROVED_NO_OVERFLOW) || ir_is_integer(step_node, 1) ||
        ir_is_integer(step_node, -1)) {
        LLVMValueRef next = LLVMBuildNSWAdd(b, counter, step, "");
        *goes_on = precedes(e, upwards, next, stop);
        return next;
    }
    LLVMValueRef ahead = LLVMBuildSub(b, stop, counter, "");
    LLVMValueRef remaining = LLVMBuildSelect(b, upwards, ahead, LLVMBuildNeg(b, ahead, ""), "");
    *goes_on = LLVMBuildICmp(b, LLVMIntUGT, remaining,
                             LLVMBuildSelect(b, upwards, step, LLVMBuildNeg(b, step, ""), ""), "");
    return LLVMBuildAdd(b, counter, step, "");
}

static void branch_in_loop(Emitter *e, LLVMValueRef goes_on, Values values,
                           const LLVMBasicBlockRef blocks[2], LLVMValueRef *const phis[2]) {
    feed_phis(e, phis[0], values);
    feed_phis(e, phis[1], (Values){values.items + 1, values.count - 1, 0});
    LLVMBuildCondBr(e->builder, goes_on, blocks[0], blocks[1]);
}

static void emit_for(Emitter *e, const IrNode *node) {
    LLVMValueRef *phis[2];
    LLVMBasicBlockRef body = block_with_phis(e, node->blocks[0]->parameters, &phis[0]);
    open_target(e, node);
    const LLVMBasicBlockRef blocks[2] = {body, block_with_phis(e, node->results, &phis[1])};
    Values args = values_of(e, node->args), values = {args.items + 2, args.count - 2, 0};
    LLVMValueRef upwards = node->proved & PROVED_POSITIVE_DIVISOR
                               ? LLVMConstInt(e->i1, 1, false)
                               : LLVMBuildICmp(e->builder, LLVMIntSGT, args.items[2],
                                               const_like(args.items[2], 0), "");
    values.items[0] = args.items[0];
    branch_in_loop(e, precedes(e, upwards, args.items[0], args.items[1]), values, blocks, phis);

    move_to(e, body);
    define(e, node->blocks[0]->parameters, phis[0]);
    emit_block(e, node->blocks[0]);

    move_to(e, e->frame.targets[node->id]);
    set_line(e, node);
    LLVMValueRef goes_on;
    values.items[0] = step_counter(e, node, upwards, phis[0][0], &goes_on);
    for (size_t i = 1; i < values.count; i++) values.items[i] = e->frame.phis[node->id][i - 1];
    branch_in_loop(e, goes_on, values, blocks, phis);
    hint_back_edge(e, node);
    define(e, node->results, phis[1]);
    move_to(e, blocks[1]);
}

static void store_field(Emitter *e, LLVMValueRef record, size_t offset, LLVMValueRef value) {
    LLVMBuildStore(e->builder, value, byte_offset(e, record, offset));
}

static LLVMValueRef raising_position(Emitter *e, const IrNode *node, PositionKind kind,
                                     unsigned axis) {
    if (node->op == IR_RAISE) return e->backend->position(e, kind, axis);
    return value_of(e,
                    node->args.items[(kind == POSITION_BLOCK ? FAULT_BLOCK : FAULT_THREAD) + axis]);
}

static void emit_raise(Emitter *e, const IrNode *node) {
    IrNodes values = ir_slice(node->args, node->op == IR_FAULT ? FAULT_VALUES : 0);
    LLVMValueRef record = e->backend->fault_record(e);
    LLVMValueRef earlier = LLVMBuildAtomicRMW(e->builder, LLVMAtomicRMWBinOpAdd, record,
                                              const_i32(e, 1), LLVMAtomicOrderingMonotonic, false);
    LLVMBasicBlockRef first = new_block(e), end = new_block(e);
    LLVMBuildCondBr(e->builder, LLVMBuildIsNull(e->builder, earlier, ""), first, end);
    move_to(e, first);
    store_field(e, record, offsetof(pyk_fault_record, site),
                const_i32(e, (int64_t)program_site(e->program, e->kernel->entry, node)));
    for (unsigned axis = 0; axis < 3; axis++) {
        store_field(e, record, offsetof(pyk_fault_record, block) + sizeof(uint32_t) * axis,
                    raising_position(e, node, POSITION_BLOCK, axis));
        store_field(e, record, offsetof(pyk_fault_record, thread) + sizeof(uint32_t) * axis,
                    raising_position(e, node, POSITION_THREAD, axis));
    }
    for (size_t i = 0; i < values.count; i++)
        store_field(e, record, offsetof(pyk_fault_record, values) + sizeof(int64_t) * i,
                    value_of(e, values.items[i]));
    LLVMBuildBr(e->builder, end);
    move_to(e, end);
    if (node->op == IR_RAISE) e->backend->end_thread(e);
}

static LLVMTypeRef result_type(Emitter *e, const IrFunc *fn) {
    LLVMTypeRef *types = ARENA_ARRAY(e->arena, LLVMTypeRef, fn->result_types.count);
    for (size_t i = 0; i < fn->result_types.count; i++)
        types[i] = value_type(e, fn->result_types.items[i]);
    return fn->result_types.count
               ? LLVMStructTypeInContext(e->context, types, (unsigned)fn->result_types.count, false)
               : NULL;
}

static void emit_return(Emitter *e, const IrNode *node) {
    Values values = values_of(e, node->args);
    if (e->frame.suspend)
        e->backend->end_thread(e);
    else if (values.count)
        LLVMBuildAggregateRet(e->builder, values.items, (unsigned)values.count);
    else
        LLVMBuildRetVoid(e->builder);
}

/* On the CPU every function also takes its thread, which says afterwards whether it raised. */
static void emit_call(Emitter *e, const IrNode *node) {
    const IrFunc *callee = node->as.callee;
    Values args = values_of(e, node->args);
    if (e->frame.thread) VEC_PUSH(e->arena, args, e->frame.thread);
    LLVMValueRef function = map_get(&e->functions, callee);
    if (!function) {
        const char *name = arena_printf(e->arena, "pyk_callee%zu_%s", e->functions.entries.count,
                                        e->kernel->fn->name);
        function =
            LLVMAddFunction(e->module, name, function_type_for(e, result_type(e, callee), args));
        LLVMSetLinkage(function, LLVMInternalLinkage);
        map_put(e->arena, &e->functions, callee, function);
    }
    LLVMValueRef results = call_direct(e, function, args);
    for (size_t i = 0; i < node->results.count; i++)
        e->frame.values[node->results.items[i]->id] =
            LLVMBuildExtractValue(e->builder, results, (unsigned)i, "");
    if (!e->frame.thread || !(callee->effects & EFFECT_RAISES)) return;
    LLVMValueRef wait = LLVMBuildLoad2(
        e->builder, e->i32, byte_offset(e, e->frame.thread, offsetof(pyk_thread, wait)), "");
    LLVMBasicBlockRef ended = new_block(e), goes_on = new_block(e);
    LLVMBuildCondBr(e->builder,
                    LLVMBuildICmp(e->builder, LLVMIntEQ, wait, const_i32(e, PYK_ENDED), ""), ended,
                    goes_on);
    move_to(e, ended);
    e->backend->end_thread(e);
    move_to(e, goes_on);
}

/* Several results come back as a C struct. */
static LLVMValueRef emit_external(Emitter *e, const IrNode *node) {
    IrNodes results = node->results;
    LLVMTypeRef *types = ARENA_ARRAY(e->arena, LLVMTypeRef, results.count + 1);
    for (size_t i = 0; i < results.count; i++) types[i] = memory_type(e, results.items[i]->type);
    LLVMTypeRef type = node->type          ? value_type(e, node->type)
                       : results.count > 1 ? LLVMStructTypeInContext(e->context, types,
                                                                     (unsigned)results.count, false)
                                           : types[0];
    LLVMValueRef call = call_external(e, node->as.external->name, type, values_of(e, node->args));
    add_attribute(e, call, "convergent", 0);
    add_attribute(e, call, "nobuiltin", 0);
    for (unsigned i = 0; i < results.count; i++)
        e->frame.values[results.items[i]->id] =
            from_memory(e, results.items[i]->type,
                        results.count > 1 ? LLVMBuildExtractValue(e->builder, call, i, "") : call);
    return call;
}

static LLVMValueRef emit_builtin(Emitter *e, const IrNode *node) {
    Values args = values_of(e, node->args);
    const char *name = node->as.builtin->lowering.name;
    if (node->as.builtin->lowering.kind != LOWER_LLVM || (node->approximate && is_gpu(e)))
        return e->backend->builtin(e, node, args);
    if (string_equal(name, "llvm.ctlz") || string_equal(name, "llvm.cttz"))
        VEC_PUSH(e->arena, args, LLVMConstNull(e->i1)); /* zero is allowed */
    if (string_equal(name, "llvm.sqrt") && is_relaxed(e, node->type))
        return call_intrinsic(e, "llvm.nvvm.sqrt.approx.ftz.f", NULL, args);
    if (string_equal(name, "llvm.sqrt") && must_not_be_speculated(e, node))
        return cuda_unspeculated(e, "sqrt", node->type, args);
    return call_intrinsic(e, name, LLVMTypeOf(args.items[0]), args);
}

static LLVMValueRef emit_operation(Emitter *e, const IrNode *node) {
    switch (node->op) {
    case IR_IF:
    case IR_SCOPE: emit_branches(e, node); return NULL;
    case IR_LOOP: emit_loop(e, node); return NULL;
    case IR_FOR: emit_for(e, node); return NULL;
    case IR_JUMP:
        jump_to(e, node->as.target, node->args);
        if (node->as.target->op == IR_LOOP) hint_back_edge(e, node->as.target);
        return NULL;
    case IR_UNANIMOUS: return emit_unanimous(e, node);
    case IR_RETURN: emit_return(e, node); return NULL;
    case IR_FAULT:
    case IR_RAISE: emit_raise(e, node); return NULL;
    case IR_UNREACHABLE: LLVMBuildUnreachable(e->builder); return NULL;
    case IR_VARIABLE: emit_variable(e, node); return NULL;
    case IR_WATCH: emit_watch(e, node); return NULL;
    case IR_LOAD_FRAGMENT:
    case IR_MMA:
    case IR_START_COPY:
    case IR_AWAIT_COPIES: cuda_matrix_operation(e, node); return NULL;
    case IR_CALL: emit_call(e, node); return NULL;
    case IR_EXTERNAL: return emit_external(e, node);
    case IR_BUILTIN: return emit_builtin(e, node);
    case IR_POSITION:
        return e->backend->position(e, node->as.position.kind, node->as.position.axis);
    case IR_PRINT: e->backend->print(e, node->as.format, values_of(e, node->args)); return NULL;
    case IR_ASSUME: return emit_arithmetic(e, node);
    default: return ir_is_arithmetic(node) ? emit_arithmetic(e, node) : emit_memory(e, node);
    }
}

/* The test that ends a loop does not count: LLVM moves nothing above it. */
static bool may_skip_what_follows(const IrNode *structure, const IrNode *loop) {
    const IrNode *jump = jump_out_of(IR_LIST((IrNode *)structure), NULL);
    return jump && (!loop || (jump->op == IR_JUMP && !ir_precedes(jump->as.target, loop)));
}

/* As emit_operation, keeping track of whether what follows is conditional. */
static LLVMValueRef emit_in_context(Emitter *e, const IrNode *node) {
    const IrNode *loop = e->frame.loop;
    bool was_conditional = e->frame.is_conditional;
    if (!node->blocks[0]) return emit_operation(e, node);
    if (ir_is_loop(node)) e->frame.loop = node;
    if (node->op != IR_SCOPE) e->frame.is_conditional = node->op == IR_IF;
    emit_operation(e, node);
    e->frame.loop = loop;
    e->frame.is_conditional = was_conditional || may_skip_what_follows(node, loop);
    return NULL;
}

static void emit_block(Emitter *e, const IrBlock *block) {
    const Slot *outer = e->frame.redeclared;
    VEC_EACH (node, block->nodes) {
        if ((*node)->op != IR_VARIABLE) set_line(e, *node);
        LLVMValueRef value = emit_in_context(e, *node);
        e->frame.values[(*node)->id] = (*node)->type ? pinned_to_line(e, value) : value;
    }
    e->frame.redeclared = outer;
}

void begin_function(Emitter *e, const IrFunc *fn, LLVMValueRef function, const char *shown_name) {
    e->frame = (Frame){.fn = fn,
                       .function = function,
                       .values = ARENA_ARRAY(e->arena, LLVMValueRef, fn->node_count),
                       .targets = ARENA_ARRAY(e->arena, LLVMBasicBlockRef, fn->node_count),
                       .phis = ARENA_ARRAY(e->arena, LLVMValueRef *, fn->node_count)};
    add_attribute(e, function, "nounwind", 0);
    if (e->kernel->fn->options.no_opt) {
        add_attribute(e, function, "optnone", 0);
        add_attribute(e, function, "noinline", 0);
    }
    /* Otherwise a barrier may be copied into both sides of a branch. */
    if (is_gpu(e)) add_attribute(e, function, "convergent", 0);
    if (is_gpu(e) && e->kernel->fn->options.fast_math)
        add_string_attribute(e, function, "denormal-fp-math-f32", "preserve-sign,preserve-sign");
    move_to(e, new_block(e));
    describe_function(e, shown_name);
}

void emit_body(Emitter *e, Values parameters) {
    define(e, e->frame.fn->body->parameters, parameters.items);
    emit_block(e, e->frame.fn->body);
}

void emit_kernel(Emitter *e, const Kernel *kernel) {
    fatal_set_place(kernel->entry->span);
    e->kernel = kernel;
    e->functions = e->shared = (Map){0};
    make_alias_scopes(e);
    e->backend->define_kernel(e);
    for (size_t i = 0; i < e->functions.entries.count; i++) { /* emitting one may add more */
        LLVMValueRef function = e->functions.entries.items[i]->value;
        const IrFunc *callee = e->functions.entries.items[i]->key;
        begin_function(e, callee, function, callee->name);
        Values parameters = {ARENA_ARRAY(e->arena, LLVMValueRef, LLVMCountParams(function)),
                             LLVMCountParams(function), 0};
        LLVMGetParams(function, parameters.items);
        if (!is_gpu(e)) e->frame.thread = VEC_POP(parameters);
        emit_body(e, parameters);
    }
}
