#include "compiler/entry/launches.h"

#include "compiler/entry/outline.h"
#include "compiler/ir/stub_calls.h"

static void plan_launched_kernel(void *context, IrNode *node) {
    Scheduler *s = context;
    KernelLaunch *launch = launch_of(node);
    if (!launch || launch->planned || s->has_failed) return;
    Arena *arena = s->c->arena;
    bool is_users = span_is_users(launch->typed->span);
    EntryPoint *own = ARENA_NEW(arena, EntryPoint);
    *own = (EntryPoint){ENTRY_KERNEL,
                        is_users ? launch->typed->name : s->entry->name,
                        NULL,
                        s->entry->c_name,
                        name_next_step(s),
                        is_users ? launch->typed->span : s->entry->span,
                        .interface = interface_new(arena, launch->names, launch->parameters),
                        .launcher = s->entry};
    Scheduler inner = {s->c, s->tuner, s->program, own, .has_failed = false};
    s->has_failed = !plan_kernel(&inner, own, launch);
    launch->is_map &= is_users;
    if (s->has_failed) return;
    own->plan->name = own->symbol;
    own->plan->effects = EFFECT_OUTSIDE;
    launch->planned = own;
}

bool plan_launched_kernels(Scheduler *s, IrFunc *fn) {
    ir_walk(fn->body, plan_launched_kernel, s);
    return !s->has_failed;
}

void emit_kernel_launch(Host *host, const IrNode *launch, IrNodes operands) {
    const EntryPoint *own = launch_of(launch)->planned;
    IrNodes arguments = {0};
    for (size_t i = 0; i < operands.count; i++)
        if (i < PLAN_ARGUMENTS || own->interface.is_argument[i - PLAN_ARGUMENTS])
            VEC_PUSH(host->arena, arguments, operands.items[i]);
    ir_call(&host->plan.b, own->plan, arguments);
}
