/* The plan of `@vectorize`. It has two stages for the same work: a map over rows and the innermost
 * axis, whose schedules can see where elements are adjacent, and a plain map over the items. */
#include "compiler/entry/ufunc_items.h"
#include "compiler/passes/passes.h"

/* `column` counts along the innermost axis, beyond the offsets. */
static void compute_item(const UfuncSource *source, Items *items, IrNodes offsets, IrNode *column) {
    IrBuilder *b = &items->b;
    IrNodes args = {0};
    for (size_t i = 0; i < items->operands.count; i++) {
        const ItemOperand *operand = &items->operands.items[i];
        IrNodes terms = IR_LIST(offsets.items[i], ir_int64(b, 1), column, operand->strides[0]);
        if (i < source->ufunc->input_count)
            args = ir_concatenate(b->arena, args, load_input(b, operand, terms));
        else
            store_item(b, ir_element(b, operand->address, 1, terms),
                       inline_call_at(b, source->core, args));
    }
}

static IrFunc *map_over_items(const UfuncSource *source) {
    Items items = begin_items(source, 0);
    IrOpenParallel map = ir_begin_map(&items.b, IR_LIST(items.count));
    compute_item(source, &items, item_offsets(&items, 0, map.indices.items[0], true),
                 ir_int64(&items.b, 0));
    ir_end_map(&items.b, map);
    return end_stage(&items);
}

static IrFunc *map_over_rows(const UfuncSource *source) {
    Items items = begin_items(source, 0);
    IrBuilder *b = &items.b;
    IrNode *is_flat = ir_binary(b, IR_EQ, items.rank, ir_integer(b, type_int32, 1));
    IrNode *columns =
        ir_select(b, is_flat, items.count, ir_cast(b, type_int64, items.axes[0].extent));
    IrOpenParallel map =
        ir_begin_map(b, IR_LIST(ir_binary(b, IR_FLOORDIV, items.count, columns), columns));
    compute_item(source, &items, item_offsets(&items, 1, map.indices.items[0], true),
                 map.indices.items[1]);
    ir_end_map(b, map);
    return end_stage(&items);
}

IrFunc *plan_elementwise(const UfuncSource *source) {
    Scheduler *s = source->scheduler;
    Items plan = begin_items(source, 0);
    Launcher launcher = begin_plan(&plan, plan.b.fn->body->parameters.count);
    const char *symbol = s->entry->symbol;
    if (VEC_LAST(plan.operands).value.count == 1) /* the parts of complex numbers interleave */
        schedule_stage(s, (Stage){map_over_rows(source), STAGE_OF_UFUNC_ROWS, .symbol = symbol},
                       &launcher);
    schedule_stage(s, (Stage){map_over_items(source), STAGE_OF_UFUNC_ITEMS, .symbol = symbol},
                   &launcher);
    return end_plan(&plan, &launcher);
}
