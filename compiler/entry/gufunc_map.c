/* The plan of `@guvectorize`, whose iterations each run the function on one item. After the usual
 * parameters come the extent of each named dimension, and the strides, in elements, of each
 * operand's core. The plan's last is whether the cores are dense, apart and along one axis: then
 * they are the rows of another stage, which may take them through shared memory. */
#include "compiler/entry/ufunc_items.h"
#include "compiler/passes/passes.h"
#include "compiler/schedule/facts.h"

typedef struct {
    Items items;
    IrNodes extents;
    VEC(IrNodes) strides; /* by operand */
} Cores;

static Cores begin_cores(const UfuncSource *source) {
    Cores cores = {.items = begin_items(source, 0)};
    IrBuilder *b = &cores.items.b;
    VEC_EACH (name, source->ufunc->dimensions)
        VEC_PUSH(b->arena, cores.extents, ir_add_parameter(b, NULL, type_int64));
    VEC_EACH (operand, source->ufunc->operands) {
        IrNodes strides = {0};
        VEC_EACH (axis, operand->core)
            VEC_PUSH(b->arena, strides, ir_add_parameter(b, NULL, type_int64));
        VEC_PUSH(b->arena, cores.strides, strides);
    }
    return cores;
}

/* An input of one element may have come by value. */
static IrNode *local_copy(IrBuilder *b, const Type *element, IrNodes value) {
    IrStorage copy = {STORAGE_LOCAL, element->size, element->alignment, NULL, b->span};
    IrNode *address = ir_storage(b, arena_copy(b->arena, &copy, sizeof copy));
    store_item(b, address, value);
    return address;
}

/* What the function takes for one operand. A `()` operand is a number, or an array of one element.
 */
static IrNodes argument_for(const UfuncSource *source, Cores *cores, size_t index, IrNodes terms,
                            bool has_strides) {
    IrBuilder *b = &cores->items.b;
    const UfuncOperand *operand = &source->ufunc->operands.items[index];
    const ItemOperand *place = &cores->items.operands.items[index];
    if (!is_array(operand->type)) return load_input(b, place, terms);
    IrNodes view = {0};
    VEC_PUSH(b->arena, view,
             operand->core.count || operand->is_written
                 ? ir_element(b, place->address, 1, terms)
                 : local_copy(b, operand->element, load_input(b, place, terms)));
    VEC_EACH (axis, operand->core) VEC_PUSH(b->arena, view, cores->extents.items[*axis]);
    for (size_t i = 0; !operand->core.count && i < operand->type->ndim * (1 + has_strides); i++)
        VEC_PUSH(b->arena, view, ir_int64(b, 1));
    return has_strides ? ir_concatenate(b->arena, view, cores->strides.items[index]) : view;
}

/* A `core` that is dense takes no strides, and its items lie along one axis. */
static IrFunc *map_over_items(const UfuncSource *source, const IrFunc *core, bool is_dense) {
    Cores cores = begin_cores(source);
    Items *items = &cores.items;
    IrBuilder *b = &items->b;
    b->fn->alias_classes = core->alias_classes;
    IrOpenParallel map = ir_begin_map(b, IR_LIST(items->count));
    IrNode *item = map.indices.items[0];
    IrNodes offsets = is_dense ? (IrNodes){0} : item_offsets(items, 0, item, true), args = {0};
    for (size_t i = 0; i < items->operands.count; i++) {
        IrNodes terms = is_dense ? IR_LIST(item, items->operands.items[i].strides[0])
                                 : IR_LIST(offsets.items[i], ir_int64(b, 1));
        args = ir_concatenate(b->arena, args, argument_for(source, &cores, i, terms, !is_dense));
    }
    inline_call_at(b, core, args);
    ir_end_map(b, map);
    return end_stage(items);
}

/* Cores with several axes are dense only as far as one might fit in shared memory. */
static int64_t longest_dense_axis(const Ufunc *ufunc) {
    VEC_EACH (operand, ufunc->operands)
        if (operand->core.count > 1) return LIMIT_SHARED_BYTES;
    return (1 << 30) - 1;
}

/* For cores that are dense and apart. */
static IrFunc *dense_core(const UfuncSource *source) {
    Compiler *c = source->scheduler->c;
    Symbols names = {0};
    Types types = {0};
    VEC_EACH (operand, source->ufunc->operands) {
        const Type *type = operand->type;
        VEC_PUSH(c->arena, names, operand->name);
        VEC_PUSH(c->arena, types,
                 is_array(type) ? type_array(c, type->element, type->ndim, LAYOUT_C, false) : type);
    }
    Interface interface = interface_new(c->arena, names, types);
    Facts facts = {.separates_arrays = true};
    VEC_EACH (buffer, interface.buffers)
        for (size_t axis = 0; axis < buffer->type->ndim; axis++)
            VEC_PUSH(c->arena, facts.list,
                     (Fact){.kind = FACT_IN_RANGE,
                            .leaf = buffer->first_leaf + 1 + axis,
                            .range = {1, longest_dense_axis(source->ufunc)}});
    return specialise(c->arena, source->core, &interface, facts);
}

static bool may_have_dense_cores(const Ufunc *ufunc) {
    bool may = ufunc->dimensions.count;
    for (size_t i = 0; i < ufunc->operands.count; i++) {
        const UfuncOperand *operand = &ufunc->operands.items[i];
        may &= operand->core.count < 2 || operand->type->layout != LAYOUT_F;
        may &= i >= ufunc->input_count || !operand->is_written;
    }
    return may;
}

static const DeclaredRow *declare_rows(const Ufunc *ufunc, Cores *plan) {
    IrBuilder *b = &plan->items.b;
    DeclaredRow *rows = ARENA_ARRAY(b->arena, DeclaredRow, b->fn->body->parameters.count);
    for (size_t i = 0; i < ufunc->operands.count; i++) {
        const UfuncOperand *operand = &ufunc->operands.items[i];
        if (!operand->core.count) continue;
        DeclaredRow row = {ir_int64(b, (int64_t)operand->element->size),
                           operand->element->leaves.items[0]};
        VEC_EACH (axis, operand->core)
            row.bytes = ir_binary(b, IR_MUL, row.bytes, plan->extents.items[*axis]);
        rows[plan->items.operands.items[i].address->as.place.index] = row;
    }
    return rows;
}

static void try_dense_cores(const UfuncSource *source, Cores *plan, Launcher *launcher,
                            IrNode *are_dense) {
    IrBuilder *b = &plan->items.b;
    IrNode *longest = ir_int64(b, longest_dense_axis(source->ufunc));
    VEC_EACH (extent, plan->extents) {
        IrNode *suits = ir_binary(b, IR_AND, ir_binary(b, IR_LT, ir_int64(b, 0), *extent),
                                  ir_binary(b, IR_LE, *extent, longest));
        are_dense = ir_binary(b, IR_AND, are_dense, suits);
    }
    IrOpenIf open = ir_begin_if(b, are_dense);
    Stage stage = {map_over_items(source, dense_core(source), true), STAGE_OF_UFUNC_ROWS,
                   source->scheduler->entry->symbol, .rows = declare_rows(source->ufunc, plan)};
    schedule_stage(source->scheduler, stage, launcher);
    ir_end_if(b, open);
}

IrFunc *plan_generalised(const UfuncSource *source) {
    Scheduler *s = source->scheduler;
    Cores plan = begin_cores(source);
    IrNode *are_dense = ir_add_parameter(&plan.items.b, NULL, type_boolean);
    Launcher launcher = begin_plan(&plan.items, are_dense->as.place.index);
    if (may_have_dense_cores(source->ufunc)) try_dense_cores(source, &plan, &launcher, are_dense);
    IrFunc *stage = map_over_items(source, source->core, false);
    schedule_stage(s, (Stage){stage, STAGE_OF_UFUNC_ITEMS, .symbol = s->entry->symbol}, &launcher);
    return end_plan(&plan.items, &launcher);
}
