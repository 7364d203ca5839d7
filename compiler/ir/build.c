#include "compiler/ir/build.h"

#include "compiler/ir/fold.h"

IrBuilder ir_new_function(Arena *arena, const char *name, Span span) {
    IrFunc *fn = ARENA_NEW(arena, IrFunc);
    *fn = (IrFunc){.name = name, .span = span, .body = ARENA_NEW(arena, IrBlock), .node_count = 1};
    return (IrBuilder){arena, fn, fn->body, span, NULL};
}

static IrNode *new_node(IrBuilder *b, IrOp op, const Type *type) {
    IrNode *node = ARENA_NEW(b->arena, IrNode);
    node->op = op;
    node->id = op == IR_CONSTANT ? 0 : b->fn->node_count++;
    node->type = type ? type->plain : NULL;
    node->span = b->span;
    node->inlined = b->inlined;
    return node;
}

IrNode *ir_emit(IrBuilder *b, IrOp op, const Type *type, IrNodes args) {
    IrNode *node = new_node(b, op, type);
    node->args.items = arena_copy(b->arena, args.items, args.count * sizeof(IrNode *));
    node->args.count = args.count;
    if (!ir_is_terminated(b->block)) VEC_PUSH(b->arena, b->block->nodes, node);
    return node;
}

IrNode *ir_emit_like(IrBuilder *b, const IrNode *model, IrNodes args) {
    IrNode *node = ir_fold(b, model, args);
    if (node) return node;
    node = ir_emit(b, model->op, model->type, args);
    node->as = model->as;
    node->proved = model->proved;
    node->approximate = model->approximate;
    node->deliberate = model->deliberate;
    node->alias_class = model->alias_class;
    return node;
}

IrNode *ir_emit_structure(IrBuilder *b, IrOp op, IrNodes args) {
    IrNode *node = ir_emit(b, op, NULL, args);
    node->blocks[0] = ARENA_NEW(b->arena, IrBlock);
    if (op == IR_IF) node->blocks[1] = ARENA_NEW(b->arena, IrBlock);
    return node;
}

static IrNode *add_place(IrBuilder *b, IrOp op, IrNode *owner, IrNodes *list, const Type *type) {
    IrNode *node = new_node(b, op, type);
    node->as.place.owner = owner;
    node->as.place.index = list->count;
    VEC_PUSH(b->arena, *list, node);
    return node;
}

IrNode *ir_add_parameter(IrBuilder *b, IrNode *loop_or_null, const Type *type) {
    IrBlock *block = loop_or_null ? loop_or_null->blocks[0] : b->fn->body;
    return add_place(b, IR_PARAMETER, loop_or_null, &block->parameters, type);
}

IrNode *ir_add_result(IrBuilder *b, IrNode *node, const Type *type) {
    return add_place(b, IR_RESULT, node, &node->results, type);
}

void ir_jump(IrBuilder *b, IrNode *target, IrNodes args) {
    if (ir_is_terminated(b->block)) return;
    IrNode *jump = ir_emit(b, IR_JUMP, NULL, args);
    jump->as.target = target;
    VEC_PUSH(b->arena, target->jumps, jump);
}

IrOpenIf ir_begin_if(IrBuilder *b, IrNode *condition) {
    IrOpenIf open = {ir_emit_structure(b, IR_IF, IR_LIST(condition)), b->block};
    b->block = open.node->blocks[0];
    return open;
}

void ir_else(IrBuilder *b, IrOpenIf open) {
    ir_jump(b, open.node, (IrNodes){0});
    b->block = open.node->blocks[1];
}

void ir_end_if(IrBuilder *b, IrOpenIf open) {
    ir_else(b, open);
    ir_jump(b, open.node, (IrNodes){0});
    b->block = open.outer;
}

void ir_else_with(IrBuilder *b, IrOpenIf open, IrNodes values) {
    ir_jump(b, open.node, values);
    ir_else(b, open);
}

IrNodes ir_end_if_with(IrBuilder *b, IrOpenIf open, IrNodes values) {
    ir_jump(b, open.node, values);
    VEC_EACH (value, values) ir_add_result(b, open.node, (*value)->type);
    ir_end_if(b, open);
    return open.node->results;
}

IrNodes ir_concatenate(Arena *arena, IrNodes first, IrNodes second) {
    IrNodes both = {ARENA_ARRAY(arena, IrNode *, first.count + second.count), 0,
                    first.count + second.count};
    VEC_EACH (node, first) both.items[both.count++] = *node;
    VEC_EACH (node, second) both.items[both.count++] = *node;
    return both;
}

IrOpenFor ir_begin_for(IrBuilder *b, IrNodes control, IrNodes initial) {
    IrNode *loop = ir_emit_structure(b, IR_FOR, ir_concatenate(b->arena, control, initial));
    IrOpenFor open = {loop, ir_add_parameter(b, loop, control.items[0]->type), .outer = b->block};
    VEC_EACH (value, initial) {
        ir_add_parameter(b, loop, (*value)->type);
        ir_add_result(b, loop, (*value)->type);
    }
    open.carried = ir_jump_destinations(loop);
    b->block = loop->blocks[0];
    return open;
}

IrNodes ir_end_for(IrBuilder *b, IrOpenFor open, IrNodes next) {
    ir_jump(b, open.node, next);
    b->block = open.outer;
    return open.node->results;
}

IrNode *ir_has_iterations(IrBuilder *b, IrNode *const *control) {
    IrNode *upwards = ir_binary(b, IR_LT, ir_zero(b, control[2]->type), control[2]);
    IrNode *below = ir_binary(b, IR_LT, control[0], control[1]);
    return ir_select(b, upwards, below, ir_binary(b, IR_LT, control[1], control[0]));
}

IrNode *ir_count_iterations(IrBuilder *b, IrNode *const *control) {
    IrNode *start = ir_cast(b, type_int64, control[0]), *stop = ir_cast(b, type_int64, control[1]);
    if (ir_is_integer(control[2], 1)) return ir_binary(b, IR_SUB, stop, start);
    IrNode *behind = ir_binary(b, IR_SUB, start, stop);
    return ir_unary(b, IR_NEG,
                    ir_binary(b, IR_FLOORDIV, behind, ir_cast(b, type_int64, control[2])));
}

void ir_raise(IrBuilder *b, const char *type, const char *message, IrNodes values) {
    IrException exception = {type, message, false};
    ir_emit(b, IR_RAISE, NULL, values)->as.exception =
        arena_copy(b->arena, &exception, sizeof exception);
}

void ir_raise_if(IrBuilder *b, IrNode *condition, const char *type, const char *message,
                 IrNodes values) {
    if (ir_is_integer(condition, false)) return;
    IrOpenIf open = ir_begin_if(b, condition);
    ir_raise(b, type, message, values);
    ir_end_if(b, open);
}

void ir_check(IrBuilder *b, IrNode *fails, const char *type, const char *message, IrNodes values) {
    size_t before = b->block->nodes.count;
    ir_raise_if(b, fails, type, message, values);
    if (b->block->nodes.count > before) b->block->nodes.items[before]->proved |= ADDED_CHECK;
}

IrNode *ir_integer(IrBuilder *b, const Type *type, Wide value) {
    IrNode *node = new_node(b, IR_CONSTANT, type);
    node->as.integer = integer_wrap(type, value);
    return node;
}

IrNode *ir_float(IrBuilder *b, const Type *type, double value) {
    IrNode *node = new_node(b, IR_CONSTANT, type);
    node->as.real = float_round(type, value);
    return node;
}

IrNode *ir_int64(IrBuilder *b, int64_t value) {
    return ir_integer(b, type_int64, value);
}

IrNode *ir_bool(IrBuilder *b, bool value) {
    return ir_integer(b, type_boolean, value);
}

IrNode *ir_zero(IrBuilder *b, const Type *type) {
    return new_node(b, IR_CONSTANT, type);
}

IrNode *ir_arithmetic(IrBuilder *b, IrOp op, IrNodes args) {
    bool is_test = ir_has_trait(op, TRAIT_COMPARISON) || ir_has_trait(op, TRAIT_OVERFLOW_TEST);
    const Type *type = is_test ? type_boolean : args.items[op == IR_SELECT]->type;
    return ir_emit_like(b, &(IrNode){.op = op, .type = type}, args);
}

IrNode *ir_unary(IrBuilder *b, IrOp op, IrNode *x) {
    return ir_arithmetic(b, op, IR_LIST(x));
}

IrNode *ir_binary(IrBuilder *b, IrOp op, IrNode *x, IrNode *y) {
    return ir_arithmetic(b, op, IR_LIST(x, y));
}

IrNode *ir_select(IrBuilder *b, IrNode *condition, IrNode *x, IrNode *y) {
    return ir_arithmetic(b, IR_SELECT, IR_LIST(condition, x, y));
}

IrNode *ir_cast(IrBuilder *b, const Type *type, IrNode *x) {
    return ir_emit_like(b, &(IrNode){.op = IR_CAST, .type = type->plain}, IR_LIST(x));
}

IrNode *ir_bitcast(IrBuilder *b, const Type *type, IrNode *x) {
    return ir_emit_like(b, &(IrNode){.op = IR_BITCAST, .type = type->plain}, IR_LIST(x));
}

IrNode *ir_bits_of(IrBuilder *b, IrNode *x) {
    return is_bool(x->type) ? x : ir_bitcast(b, type_integer(x->type->size, false), x);
}

IrNode *ir_assume(IrBuilder *b, IrNode *value, Wide lowest, Wide highest) {
    const Type *type = value->type;
    if (ir_is_constant(value)) return value;
    return ir_emit(b, IR_ASSUME, type,
                   IR_LIST(value, ir_integer(b, type, lowest), ir_integer(b, type, highest)));
}

IrNode *ir_divide_up(IrBuilder *b, IrNode *x, IrNode *y) {
    return ir_unary(b, IR_NEG, ir_binary(b, IR_FLOORDIV, ir_unary(b, IR_NEG, x), y));
}

IrNode *ir_position(IrBuilder *b, PositionKind kind, unsigned axis) {
    IrNode *node = ir_emit(b, IR_POSITION, type_int32, (IrNodes){0});
    node->as.position.kind = kind;
    node->as.position.axis = axis;
    return node;
}

IrNode *ir_storage(IrBuilder *b, const IrStorage *storage) {
    IrNode *node = ir_emit(b, IR_STORAGE, type_address, (IrNodes){0});
    node->as.storage = storage;
    return node;
}

IrNode *ir_builtin(IrBuilder *b, const Builtin *row, const Type *type, IrNodes args) {
    return ir_emit_like(b, &(IrNode){.op = IR_BUILTIN, .type = type, .as.builtin = row}, args);
}

IrNode *ir_call(IrBuilder *b, IrFunc *callee, IrNodes args) {
    IrNode *node = ir_emit(b, IR_CALL, NULL, args);
    node->as.callee = callee;
    VEC_EACH (type, callee->result_types) ir_add_result(b, node, *type);
    return node;
}

IrNode *ir_element(IrBuilder *b, IrNode *base, size_t scale, IrNodes terms) {
    IrNodes args = {0};
    VEC_PUSH(b->arena, args, base);
    VEC_EACH (term, terms) VEC_PUSH(b->arena, args, *term);
    return ir_emit_like(b, &(IrNode){.op = IR_ELEMENT, .type = type_address, .as.scale = scale},
                        args);
}

IrNode *ir_offset(IrBuilder *b, IrNode *base, size_t bytes) {
    return ir_element(b, base, 1, IR_LIST(ir_int64(b, (int64_t)bytes), ir_int64(b, 1)));
}

IrNode *ir_load(IrBuilder *b, const Type *type, IrNode *address, size_t alignment) {
    IrNode *node = ir_emit(b, IR_LOAD, type, IR_LIST(address));
    node->as.alignment = alignment;
    return node;
}

void ir_store(IrBuilder *b, IrNode *address, IrNode *value, size_t alignment) {
    ir_emit(b, IR_STORE, NULL, IR_LIST(address, value))->as.alignment = alignment;
}

IrNode *ir_checked(IrBuilder *b, IrNode *value, IrNode *fails, const IrException *exception,
                   unsigned proved) {
    IrNode model = {
        .op = IR_CHECKED, .type = value->type, .proved = proved, .as.exception = exception};
    return ir_emit_like(b, &model, IR_LIST(value, fails));
}
