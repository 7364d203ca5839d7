/* From one typed kernel to an entry point. Its plan first tries the schedules of the map that the
 * kernel amounts to, if any, and then the variants that keep the caller's launch. */
#include "compiler/analysis/control.h"
#include "compiler/entry/entry.h"
#include "compiler/entry/lift.h"
#include "compiler/entry/prepare.h"
#include "compiler/passes/passes.h"
#include "compiler/passes/sanitize.h"
#include "compiler/schedule/schedule.h"
#include "compiler/schedule/variants.h"

typedef struct {
    Facts facts;
    unsigned axes;
    const Work *work;
    Schedules schedules;
} Lifted;

/* Options that limit a block are about the user's own launch. */
static bool may_choose_launch(const Settings *settings, KernelOptions options) {
    return settings->optimization >= 2 && !settings->sanitize && !settings->tuning.only_general &&
           !options.no_opt && !options.max_threads && !options.max_cluster_blocks;
}

static Lifted lift(Arena *arena, Scheduler *s, const IrFunc *kernel) {
    const Interface *interface = &s->entry->interface;
    Lifted lifted = {0};
    if (!may_choose_launch(&s->c->settings, kernel->options) ||
        why_threads_are_pinned(kernel, &(Span){0}))
        return lifted;
    lifted.facts = choose_facts(arena, kernel, interface);
    IrFunc *stage =
        lift_kernel(arena, specialise(arena, kernel, interface, lifted.facts), &lifted.axes);
    if (!stage) return lifted;
    lifted.work =
        study_stage(arena, s, (Stage){stage, STAGE_OF_KERNEL, .symbol = s->entry->symbol});
    lifted.schedules = choose_schedules(lifted.work);
    explain_schedules(lifted.work, lifted.schedules, kernel->span);
    return lifted;
}

static Wishes wishes_for(const Settings *settings, const Lifted *lifted) {
    Wishes wishes = {.forms = settings->sanitize ? FORM_PLAIN : FORMS_ALL, .is_aloud = true};
    VEC_EACH (schedule, lifted->schedules)
        if (schedule->replaces_coarsening) wishes.forms &= ~(unsigned)FORM_COARSE;
    return wishes;
}

static void try_schedules(const Lifted *lifted, Launcher *launcher, IrNodes leaves) {
    IrBuilder *b = launcher->b;
    IrNodes launch = b->fn->body->parameters;
    IrNode *applies = ir_binary(b, IR_EQ, launch.items[PLAN_SHARED], ir_int64(b, 0));
    launcher->arguments = ir_slice(launch, PLAN_ARGUMENTS);
    for (size_t axis = 0; axis < 3; axis++) {
        IrNode *threads =
            ir_binary(b, IR_MUL, launch.items[PLAN_GRID + axis], launch.items[PLAN_BLOCK + axis]);
        if (lifted->axes >> axis & 1)
            VEC_PUSH(b->arena, launcher->arguments, threads);
        else
            applies = ir_binary(b, IR_AND, applies, ir_binary(b, IR_EQ, threads, ir_int64(b, 1)));
    }
    applies = ir_binary(b, IR_AND, applies, emit_guard(b, lifted->facts, launch, leaves));
    IrOpenIf open = ir_begin_if(b, applies);
    emit_schedules(lifted->work, lifted->schedules, launcher);
    ir_end_if(b, open);
}

static void require_apart(IrBuilder *b, const Interface *interface, Disjoint pair, IrNodes leaves) {
    const char *message = arena_printf(
        b->arena,
        "`%s` and `%s` overlap, and a kernel has no memory to copy an array expression into",
        parameter_with_leaf(interface, pair.first.first_leaf)->name,
        parameter_with_leaf(interface, pair.second.first_leaf)->name);
    ir_raise_if(b, ir_unary(b, IR_NOT, emit_are_apart(b, pair, leaves)), "ValueError", message,
                (IrNodes){0});
}

static IrFunc *make_plan(Scheduler *s, const Aliases *aliases, const IrFunc *kernel) {
    Compiler *c = s->c;
    const EntryPoint *entry = s->entry;
    Arena *scratch = arena_scratch(c->arena);
    Lifted lifted = lift(scratch, s, kernel);
    if (!lifted.schedules.count) arena_free(scratch);
    Variants variants =
        make_variants(c, kernel, &entry->interface, wishes_for(&c->settings, &lifted));
    add_variants(c->arena, s->program, entry, variants, entry->symbol);

    IrBuilder b = ir_new_function(c->arena, entry->c_name, entry->span);
    for (size_t i = 0; i < PLAN_ARGUMENTS; i++) ir_add_parameter(&b, NULL, type_int64);
    IrNodes leaves = add_interface_parameters(&b, &entry->interface);
    VEC_EACH (pair, aliases->assumed) require_apart(&b, &entry->interface, *pair, leaves);
    Launcher launcher = begin_launches(&b, (IrNodes){0});
    if (lifted.schedules.count) try_schedules(&lifted, &launcher, leaves);
    launch_best_variant(&b, variants, (Request){b.fn->body->parameters, leaves, NULL},
                        launcher.done);
    end_launches(&launcher);
    arena_adopt(c->arena, scratch);
    ir_emit(&b, IR_RETURN, NULL, (IrNodes){0});
    return s->has_failed ? NULL : verified(simplify(c->arena, b.fn), "planning");
}

bool build_kernel_entry(Compiler *c, Program *program, EntryPoint *entry, const IrFunc *typed,
                        KernelOptions options) {
    fatal_set_place(entry->span);
    Aliases aliases = {.arena = c->arena, .interface = &entry->interface};
    IrFunc *kernel = prepare_kernel(c, &aliases, typed);
    if (!kernel) return false;
    kernel->options = options;
    if (!check_kernel(c, kernel, &entry->interface)) return false;
    warn_of_double_promotion(c, kernel);
    find_written_buffers(c->arena, kernel, &entry->interface);
    if (c->settings.sanitize) add_watches(c->arena, kernel);
    Tuner tuner = {c->arena, &c->diags, &c->settings.tuning};
    entry->plan = make_plan(&(Scheduler){c, &tuner, program, entry, false}, &aliases, kernel);
    return entry->plan != NULL;
}
