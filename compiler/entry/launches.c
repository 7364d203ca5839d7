#include "compiler/entry/launches.h"

#include "compiler/entry/outline.h"
#include "compiler/ir/stub_calls.h"

/* NULL after reporting. */
static const EntryPoint *launched_entry(Scheduler *s, const KernelLaunch *launch) {
    Arena *arena = s->c->arena;
    EntryPoint *own = map_get(&s->launched, launch->typed);
    if (own) return own;
    Symbols names = {0};
    while (names.count < launch->parameters.count) VEC_PUSH(arena, names, "");
    const char *symbol = name_next_step(s);
    own = ARENA_NEW(arena, EntryPoint);
    *own = (EntryPoint){ENTRY_KERNEL,
                        s->entry->name,
                        symbol,
                        symbol,
                        launch->typed->span,
                        .interface = interface_new(arena, names, launch->parameters)};
    if (!plan_kernel(s, own, launch->typed, launch->options)) return NULL;
    own->plan->effects = EFFECT_OUTSIDE;
    map_put(arena, &s->launched, launch->typed, own);
    return own;
}

void emit_kernel_launch(Host *host, const IrNode *launch, IrNodes operands) {
    Scheduler *s = host->scheduler;
    const EntryPoint *own =
        s->has_failed ? NULL : launched_entry(s, (const KernelLaunch *)launch->as.builtin);
    s->has_failed = !own;
    if (!own) return;
    IrNodes arguments = {0};
    for (size_t i = 0; i < operands.count; i++)
        if (i < PLAN_ARGUMENTS || own->interface.is_argument[i - PLAN_ARGUMENTS])
            VEC_PUSH(host->arena, arguments, operands.items[i]);
    ir_call(&host->plan.b, own->plan, arguments);
}
