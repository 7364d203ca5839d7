/* From one typed kernel to an entry point. Its plan first tries the schedules of the map that the
 * kernel amounts to, if any, and then the variants that keep the caller's launch. */
#include "compiler/analysis/control.h"
#include "compiler/entry/blocks.h"
#include "compiler/entry/entry.h"
#include "compiler/entry/launches.h"
#include "compiler/entry/lift.h"
#include "compiler/entry/prepare.h"
#include "compiler/ir/clone.h"
#include "compiler/passes/arrays/arrays.h"
#include "compiler/passes/passes.h"
#include "compiler/passes/sanitize.h"
#include "compiler/schedule/emitter.h"

typedef struct {
    const IrFunc *kernel; /* specialised; NULL if it must keep its launch */
    Facts facts;
    GridUse use;
    const Work *work;
    Schedules schedules;
} Lifted;

/* Options that limit a block are about the user's own launch. */
static bool may_choose_launch(const Settings *settings, KernelOptions options) {
    return settings->optimization >= 2 && !settings->sanitize && !settings->tuning.only_general &&
           !options.no_opt && !options.max_threads && !options.max_cluster_blocks;
}

static bool raises(const IrFunc *kernel) {
    return ir_block_effects(kernel->body) & EFFECT_RAISES;
}

/* A fault names the thread that the user launched, so a kernel that raises keeps its launch. */
static Lifted lift(Arena *arena, Scheduler *s, const EntryPoint *own, const IrFunc *kernel) {
    const Interface *interface = &own->interface;
    Lifted lifted = {0};
    if (!may_choose_launch(&s->c->settings, kernel->options) ||
        why_threads_are_pinned(kernel, &(Span){0}) || !ir_block_has(kernel->body, IR_POSITION))
        return lifted;
    lifted.facts = choose_facts(arena, kernel, interface);
    kernel = specialise(arena, kernel, interface, lifted.facts);
    if (raises(kernel)) kernel = drop_idle_checks(arena, kernel);
    if (raises(kernel)) return lifted;
    lifted.kernel = kernel;
    lifted.use = find_grid_use(arena, kernel);
    Stage stage = {lift_kernel(arena, kernel, &lifted.use), STAGE_OF_KERNEL, .symbol = own->symbol};
    lifted.work = study_stage(arena, s, stage);
    lifted.schedules = choose_schedules(lifted.work);
    explain_schedules(lifted.work, lifted.schedules, kernel->span);
    return lifted;
}

static Wishes wishes_for(const Settings *settings, const Lifted *lifted) {
    Wishes wishes = {.forms = settings->sanitize ? FORM_PLAIN : FORMS_ALL, .is_aloud = true};
    if (replace_coarsening(lifted->schedules)) wishes.forms &= ~(unsigned)FORM_COARSE;
    return wishes;
}

/* Returns the launch for the tuned variants, which come next. */
static IrNodes try_schedules(const Lifted *lifted, Launcher *launcher, IrNodes leaves,
                             Variants variants) {
    IrBuilder *b = launcher->b;
    IrNodes launch = b->fn->body->parameters;
    launcher->arguments = ir_slice(launch, PLAN_ARGUMENTS);
    IrNode *applies = launch_as_arguments(b, &lifted->use, launch, &launcher->arguments);
    applies = ir_binary(b, IR_AND, applies, emit_guard(b, lifted->facts, launch, leaves));
    IrOpenIf open = ir_begin_if(b, applies);
    emit_schedules(lifted->work, lifted->schedules, launcher);
    ir_end_if(b, open);
    if (!is_for_this_target(lifted->work, TUNE_BLOCKS)) return launch;
    return shape_blocks(lifted->work->scheduler->tuner, b, lifted->kernel, &lifted->use,
                        VEC_LAST(variants).exchange.axis, applies);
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

static IrFunc *make_plan(Scheduler *s, const EntryPoint *entry, const Aliases *aliases,
                         const IrFunc *kernel) {
    Compiler *c = s->c;
    Arena *scratch = arena_scratch(c->arena);
    Lifted lifted = lift(scratch, s, entry, kernel);
    Variants variants =
        make_variants(c, kernel, &entry->interface, wishes_for(&c->settings, &lifted));
    add_variants(c->arena, s->program, s->entry, variants, entry->symbol);

    IrBuilder b = ir_new_function(scratch, entry->c_name, entry->span);
    for (size_t i = 0; i < PLAN_ARGUMENTS; i++) ir_add_parameter(&b, NULL, type_int64);
    IrNodes leaves = add_interface_parameters(&b, &entry->interface);
    VEC_EACH (pair, aliases->assumed) require_apart(&b, &entry->interface, *pair, leaves);
    Launcher launcher = begin_launches(&b, (IrNodes){0});
    Request request = {.launch = b.fn->body->parameters, .leaves = leaves};
    if (lifted.kernel) request.tuned_launch = try_schedules(&lifted, &launcher, leaves, variants);
    launch_best_variant(&b, variants, request, launcher.done);
    end_launches(&launcher);
    ir_emit(&b, IR_RETURN, NULL, (IrNodes){0});
    IrFunc *plan = s->has_failed ? NULL : verified(simplify(scratch, b.fn), "planning");
    if (plan && !lifted.schedules.count) {
        plan = ir_clone(c->arena, plan, scratch);
        arena_free(scratch);
    }
    arena_adopt(c->arena, scratch);
    return plan;
}

static bool is_plain_map(const Settings *settings, const Aliases *aliases, const IrFunc *kernel) {
    unsigned plain = EFFECT_READS | EFFECT_WRITES | EFFECT_POSITION;
    return may_choose_launch(settings, kernel->options) && !aliases->assumed.count &&
           !why_threads_are_pinned(kernel, &(Span){0}) && !ir_block_has(kernel->body, IR_ATOMIC) &&
           !ir_block_has(kernel->body, IR_CALL) && !(ir_block_effects(kernel->body) & ~plain);
}

bool plan_kernel(Scheduler *s, EntryPoint *own, KernelLaunch *launch) {
    Compiler *c = s->c;
    Aliases aliases = {.arena = c->arena, .interface = &own->interface};
    IrFunc *kernel = prepare_kernel(c, &aliases, launch->typed);
    if (!kernel) return false;
    kernel->options = launch->options;
    if (!check_kernel(c, kernel, &own->interface)) return false;
    warn_of_double_promotion(c, kernel);
    find_written_buffers(c->arena, kernel, &own->interface);
    if (c->settings.sanitize) add_watches(c->arena, kernel);
    launch->prepared = kernel;
    launch->is_map = is_plain_map(&c->settings, &aliases, kernel);
    own->plan = make_plan(s, own, &aliases, kernel);
    return own->plan != NULL;
}

bool build_kernel_entry(Compiler *c, Program *program, EntryPoint *entry, const IrFunc *typed,
                        KernelOptions options) {
    fatal_set_place(entry->span);
    Tuner tuner = {c->arena, &c->diags, &c->settings.tuning};
    return plan_kernel(&(Scheduler){c, &tuner, program, entry, .has_failed = false}, entry,
                       &(KernelLaunch){.typed = typed, .options = options});
}
