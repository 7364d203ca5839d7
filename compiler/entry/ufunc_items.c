#include "compiler/entry/ufunc_items.h"

#include "compiler/passes/arrays/arrays.h"
#include "compiler/passes/passes.h"
#include "compiler/passes/tuning/tuning.h"

static ItemOperand add_operand(IrBuilder *b, const Type *element) {
    ItemOperand operand = {element, ir_add_parameter(b, NULL, type_address), {0}, {0}};
    for (size_t axis = 0; axis < UFUNC_KERNEL_AXES; axis++)
        operand.strides[axis] = ir_add_parameter(b, NULL, type_int64);
    VEC_EACH (leaf, element->leaves)
        VEC_PUSH(b->arena, operand.value, ir_add_parameter(b, NULL, *leaf));
    return operand;
}

Items begin_items(const UfuncSource *source, size_t first) {
    const Ufunc *ufunc = source->ufunc;
    const IrFunc *core = source->core;
    Items items = {.b = ir_new_function(source->scheduler->c->arena, core->name, core->span)};
    IrBuilder *b = &items.b;
    b->fn->options = core->options;
    IrNode *count = ir_add_parameter(b, NULL, type_int32);
    items.rank = ir_add_parameter(b, NULL, type_int32);
    for (size_t i = first; i < ufunc->operands.count; i++)
        VEC_PUSH(b->arena, items.operands, add_operand(b, ufunc->operands.items[i].element));
    for (ItemAxis *axis = items.axes; axis < items.axes + COUNT_OF(items.axes); axis++) {
        axis->extent = ir_add_parameter(b, NULL, type_int32);
        axis->multiplier = ir_add_parameter(b, NULL, type_uint32);
        axis->shift = ir_add_parameter(b, NULL, type_uint32);
    }
    items.count = ir_cast(b, type_int64, ir_assume(b, count, 1, (1 << 30) - 1));
    return items;
}

IrFunc *end_stage(Items *items) {
    Arena *arena = items->b.arena;
    ir_emit(&items->b, IR_RETURN, NULL, (IrNodes){0});
    ir_verify(items->b.fn, "making a map");
    return verified(hoist_invariants(arena, simplify(arena, items->b.fn)), "making a map");
}

Launcher begin_plan(Items *plan, size_t count) {
    return begin_launches(&plan->b, (IrNodes){plan->b.fn->body->parameters.items, count, 0});
}

IrFunc *end_plan(Items *plan, Launcher *launcher) {
    end_launches(launcher);
    ir_emit(&plan->b, IR_RETURN, NULL, (IrNodes){0});
    return verified(simplify(plan->b.arena, plan->b.fn), "planning");
}

/* `steps` is never negative, and a GPU multiplies faster when it knows that. */
static IrNodes offsets_along(Items *items, size_t axis, IrNode *steps) {
    IrBuilder *b = &items->b;
    IrNodes offsets = {0};
    steps = ir_cast(b, type_int64, ir_cast(b, type_uint32, steps));
    VEC_EACH (operand, items->operands)
        VEC_PUSH(b->arena, offsets, ir_binary(b, IR_MUL, steps, operand->strides[axis]));
    return offsets;
}

/* A piece's last axis has a multiplier of 0, so nothing is left for those that it lacks. */
IrNodes item_offsets(Items *items, size_t axis, IrNode *number, bool may_branch) {
    IrBuilder *b = &items->b;
    number = ir_cast(b, type_int32, number);
    if (axis == COUNT_OF(items->axes)) return offsets_along(items, axis, number);
    IrNode *has_no_more = ir_binary(b, IR_LE, items->rank, ir_integer(b, type_int32, axis + 1));
    IrOpenIf is_last = ir_begin_if(b, may_branch ? has_no_more : ir_bool(b, false));
    ir_else_with(b, is_last, offsets_along(items, axis, number));
    ItemAxis by = items->axes[axis];
    IrNode *shift = ir_binary(b, IR_AND, by.shift, ir_integer(b, type_uint32, 31));
    IrNode *outer = divide_by_multiplying(b, number, by.multiplier, shift);
    IrNodes offsets = offsets_along(
        items, axis, ir_binary(b, IR_SUB, number, ir_binary(b, IR_MUL, outer, by.extent)));
    IrNodes further = item_offsets(items, axis + 1, outer, may_branch);
    for (size_t i = 0; i < offsets.count; i++)
        offsets.items[i] = ir_binary(b, IR_ADD, offsets.items[i], further.items[i]);
    return ir_end_if_with(b, is_last, offsets);
}

IrNodes load_item(IrBuilder *b, const Type *element, IrNode *address) {
    IrNodes leaves = {0};
    VEC_EACH (leaf, element->leaves)
        VEC_PUSH(
            b->arena, leaves,
            ir_load(b, *leaf, ir_offset(b, address, leaves.count * (*leaf)->size), (*leaf)->size));
    return leaves;
}

void store_item(IrBuilder *b, IrNode *address, IrNodes leaves) {
    for (size_t i = 0; i < leaves.count; i++) {
        size_t size = leaves.items[i]->type->size;
        ir_store(b, ir_offset(b, address, i * size), leaves.items[i], size);
    }
}

/* Each byte's own value. It is aligned so as to lie in global memory, like the arrays. */
static IrNode *table_of_bytes(IrBuilder *b) {
#define FOUR(n) (n), (n) + 1, (n) + 2, (n) + 3
#define SIXTEEN(n) FOUR(n), FOUR((n) + 4), FOUR((n) + 8), FOUR((n) + 12)
#define SIXTY_FOUR(n) SIXTEEN(n), SIXTEEN((n) + 16), SIXTEEN((n) + 32), SIXTEEN((n) + 48)
    static const uint8_t bytes[] = {SIXTY_FOUR(0), SIXTY_FOUR(64), SIXTY_FOUR(128),
                                    SIXTY_FOUR(192)};
    static const IrStorage table = {STORAGE_CONSTANT, sizeof bytes, 32, bytes, {0}};
    return ir_storage(b, &table);
}

/* A branch around the load would keep it from waiting together with the others. So an input that
 * came by value, whose strides are 0, reads a table. A single byte finds its value there, which
 * saves a select for each of the sixteen in a packet. */
IrNodes load_input(IrBuilder *b, const ItemOperand *input, IrNodes terms) {
    IrNode *is_value =
        ir_binary(b, IR_EQ, ir_bitcast(b, type_int64, input->address), ir_int64(b, 0));
    bool is_byte = input->element->size == 1;
    IrNode *entry = is_byte ? ir_cast(b, type_int64, ir_cast(b, type_uint8, input->value.items[0]))
                            : ir_int64(b, 0);
    IrNode *stand_in = ir_element(b, table_of_bytes(b), 1, IR_LIST(entry, ir_int64(b, 1)));
    IrNode *address = ir_element(b, ir_select(b, is_value, stand_in, input->address), 1, terms);
    IrNodes leaves = load_item(b, input->element, address);
    for (size_t i = 0; i < leaves.count && !is_byte; i++)
        leaves.items[i] = ir_select(b, is_value, input->value.items[i], leaves.items[i]);
    return leaves;
}
