/* From the typed function of one signature to the plans of a ufunc, gufunc or reduction. */
#include "compiler/entry/entry.h"
#include "compiler/entry/prepare.h"
#include "compiler/entry/ufunc_items.h"

bool can_reduce(const Ufunc *ufunc) {
    const UfuncOperand *operands = ufunc->operands.items;
    return !ufunc->layout && ufunc->input_count == 2 &&
           operands[0].element == operands[1].element && operands[0].element == operands[2].element;
}

static void find_written_inputs(Arena *arena, Ufunc *ufunc, const IrFunc *core) {
    Regions regions = find_regions(arena, core);
    IrNode *const *leaf = core->body->parameters.items;
    for (size_t i = 0; i < ufunc->input_count; i++) {
        UfuncOperand *input = &ufunc->operands.items[i];
        input->is_written = is_array(input->type) && (region_uses(&regions, *leaf) & USE_WRITTEN);
        leaf += input->type->leaves.count;
    }
}

bool build_ufunc_entry(Compiler *c, Program *program, const EntryPoint *entry, const IrFunc *typed,
                       KernelOptions options) {
    Ufunc *ufunc = entry->ufunc;
    fatal_set_place(entry->span);
    Aliases aliases = {.arena = c->arena, .interface = &entry->interface};
    IrFunc *core = prepare_kernel(c, &aliases, called_once(c->arena, typed));
    if (!core) return false;
    core->options = options;
    ufunc->needs_operands_apart = aliases.assumed.count > 0;
    VEC_EACH (operand, ufunc->operands)
        operand->batch = type_array(c, operand->element, operand->core.count + 1, LAYOUT_C, false);
    find_written_inputs(c->arena, ufunc, core);

    Tuner tuner = {c->arena, &c->diags, &c->settings.tuning};
    Scheduler scheduler = {c, &tuner, program, entry, .has_failed = false};
    UfuncSource source = {&scheduler, ufunc, core};
    if (!ufunc->only_reduces)
        ufunc->map_plan = ufunc->layout ? plan_generalised(&source) : plan_elementwise(&source);
    if (can_reduce(ufunc)) ufunc->reduce_plan = plan_reduction(&source);
    return !scheduler.has_failed;
}
