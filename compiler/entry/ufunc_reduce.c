/* The plan of a reduction by a ufunc. Its items are the results, and each has a row of *terms*. Its
 * operands are the terms and the results, whose `value` is the initial one. The fields of Row
 * follow the usual parameters, and in the plan those of a TermLayout follow these. */
#include "compiler/entry/ufunc_items.h"
#include "compiler/passes/passes.h"

typedef struct {
    Items items;
    IrNode *terms, *stride, *has_initial; /* the stride is in bytes */
} Row;

static Row begin_row(const UfuncSource *source) {
    Row row = {.items = begin_items(source, 1)};
    row.terms = ir_add_parameter(&row.items.b, NULL, type_int64);
    row.stride = ir_add_parameter(&row.items.b, NULL, type_int64);
    row.has_initial = ir_add_parameter(&row.items.b, NULL, type_boolean);
    return row;
}

static IrFunc *map_over_results(const UfuncSource *source) {
    Row row = begin_row(source);
    IrBuilder *b = &row.items.b;
    const ItemOperand *terms = &row.items.operands.items[0], *results = terms + 1;
    bool is_ordered = !source->ufunc->is_reorderable;
    IrParallel how = {PARALLEL_REDUCE, is_ordered,
                      inline_calls(b->arena, ir_optional_combiner(b->arena, source->core))};
    IrOpenParallel map = ir_begin_map(b, IR_LIST(row.items.count));
    IrNodes offsets = item_offsets(&row.items, 0, map.indices.items[0], false);
    IrOpenFold fold = ir_begin_fold(b, how, IR_LIST(row.terms), row.has_initial, results->value);
    IrNode *term = ir_element(
        b, terms->address, 1,
        IR_LIST(offsets.items[0], ir_int64(b, 1), fold.reduce.indices.items[0], row.stride));
    IrNodes total = ir_end_fold(b, fold, load_item(b, terms->element, term));
    store_item(b, ir_element(b, results->address, 1, IR_LIST(offsets.items[1], ir_int64(b, 1))),
               total);
    ir_end_map(b, map);
    IrFunc *stage = end_stage(&row.items);
    return is_ordered ? serialise(b->arena, stage, false) : stage;
}

IrFunc *plan_reduction(const UfuncSource *source) {
    Scheduler *s = source->scheduler;
    Row plan = begin_row(source);
    IrBuilder *b = &plan.items.b;
    TermLayout layout = {.outputs = ir_add_parameter(b, NULL, type_int64)};
    layout.adjacent = ir_add_parameter(b, NULL, type_int64);
    layout.outputs_closer = ir_add_parameter(b, NULL, type_boolean);
    Launcher launcher = begin_plan(&plan.items, layout.outputs->as.place.index);
    const char *symbol = source->ufunc->only_reduces
                             ? s->entry->symbol
                             : arena_printf(b->arena, "pyk_reduce_%s", s->entry->symbol);
    schedule_stage(s,
                   (Stage){map_over_results(source), STAGE_OF_UFUNC_ITEMS, symbol, &layout, NULL},
                   &launcher);
    return end_plan(&plan.items, &launcher);
}
