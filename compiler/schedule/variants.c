#include "compiler/schedule/variants.h"

#include "compiler/analysis/cost.h"
#include "compiler/ir/clone.h"
#include "compiler/passes/passes.h"
#include "compiler/passes/tuning/tuning.h"

/* The stub's say: whether to run a variant whose guard holds, given whether it should pay off. */
static const Builtin wants_variant = {
    "wants_variant", .lowering = {LOWER_HOST, "pyk_wants_variant", 0}, .effects = EFFECT_READS};
static const Builtin fills_gpu = {"fills_gpu", .lowering = {LOWER_HOST, "pyk_fills_gpu", 0},
                                  .effects = EFFECT_READS};

static IrFunc *specialised(Arena *arena, const IrFunc *kernel, const Interface *interface,
                           Facts facts, bool narrows) {
    IrFunc *fn = verified(specialise(arena, kernel, interface, facts), "specialising");
    return narrows ? verified(narrow_integers(arena, fn), "narrowing") : fn;
}

static void add_tuned_variants(Arena *arena, const Tuner *t, IrFunc *fn, Facts facts, Wishes wishes,
                               Variants *variants) {
    Variant fast = {.kind = VARIANT_FAST, .facts = facts};
    fn = verified(drop_zero_fill(t, fn), "dropping zero fills");
    keep_local_arrays_in_registers(t, fn);
    fn = verified(swap_axes(t, fn, &fast.exchange), "swapping axes");
    fn = verified(hoist_bounds_tests(t, fn), "hoisting bounds tests");
    fn = verified(multiply_for_division(t, fn, &fast.divisors), "replacing divisions");
    add_exchange_facts(arena, &fast.facts, fast.exchange);
    IrFunc *shared = verified(share_uniform_work(t, fn), "sharing work");
    if (wishes.forms & FORM_TUNED) {
        fast.fn = verified(unroll_loops(t, shared), "unrolling");
        VEC_PUSH(arena, *variants, fast);
    }
    Variant coarse = fast;
    coarse.kind = VARIANT_COARSE;
    bool coarsens = (wishes.forms & FORM_COARSE) && (shared == fn || is_forced(t, TUNE_COARSEN));
    coarse.fn = coarsens ? coarsen(t, fn, &coarse.coarsening) : NULL;
    if (coarse.fn) VEC_PUSH(arena, *variants, coarse);
}

typedef struct {
    Arena *arena;
    IrNodes loops;
} OpenLoops;

static void note_open_loop(void *context, IrNode *node) {
    OpenLoops *open = context;
    if (ir_is_loop(node) && constant_iterations(node) < 0) VEC_PUSH(open->arena, open->loops, node);
}

/* Unrolling each of hundreds of loops would take LLVM and ptxas minutes. Those with constant
 * bounds still may be, since that is what keeps local arrays in registers. */
static bool keep_many_loops_rolled(Arena *arena, IrFunc *fn) {
    enum { MANY_LOOPS = 128 };
    OpenLoops open = {arena, {0}};
    ir_walk(fn->body, note_open_loop, &open);
    if (open.loops.count <= MANY_LOOPS) return false;
    VEC_EACH (loop, open.loops) (*loop)->proved |= HINT_ROLLED;
    return true;
}

static Tuning tuning_for(const Settings *settings, Wishes wishes) {
    static const TuningKind for_gpus[] = {TUNE_COARSEN, TUNE_SHARE};
    Tuning tuning = settings->tuning;
    for (size_t i = 0; i < COUNT_OF(for_gpus) && settings->target == TARGET_CPU; i++)
        if (tuning.of[for_gpus[i]].policy == TUNE_IF_IT_PAYS)
            tuning.of[for_gpus[i]].policy = TUNE_NEVER;
    if (wishes.unrolling && tuning.of[TUNE_UNROLL].policy == TUNE_IF_IT_PAYS)
        tuning.of[TUNE_UNROLL] = (TuningChoice){TUNE_WHEREVER_LEGAL, {wishes.unrolling, 0}};
    if (wishes.lanes > 1 && tuning.of[TUNE_COARSEN].policy == TUNE_IF_IT_PAYS)
        tuning.of[TUNE_COARSEN] = (TuningChoice){TUNE_WHEREVER_LEGAL, {wishes.lanes, 1}};
    return tuning;
}

static void keep_variant(Arena *arena, const Arena *scratch, Variant *variant, Wishes wishes) {
    variant->fn = ir_clone(arena, variant->fn, scratch);
    variant->divisors = ir_clone_expressions(arena, variant->divisors, scratch);
    if (variant->kind < wishes.least) variant->kind = wishes.least;
    if (wishes.most && variant->kind > wishes.most) variant->kind = wishes.most;
    if (!wishes.shares_arrays) return;
    ir_walk(variant->fn->body, forget_aliasing, NULL);
    variant->fn->alias_classes = 0;
}

/* Each pass leaves a copy of the kernel behind, so they work in an arena that goes afterwards. */
Variants make_variants(Compiler *c, const IrFunc *kernel, const Interface *interface,
                       Wishes wishes) {
    Arena *scratch = arena_scratch(c->arena);
    Variants variants = {0};
    Tuning tuning = tuning_for(&c->settings, wishes);
    Tuner tuner = {scratch, NULL, &tuning};
    bool tunes = c->settings.optimization >= 2 && !kernel->options.no_opt &&
                 (wishes.forms & ~(unsigned)FORM_PLAIN);
    if (wishes.forms & FORM_PLAIN) {
        IrFunc *plain =
            specialised(scratch, kernel, interface, (Facts){0}, c->settings.optimization > 0);
        if (keep_many_loops_rolled(scratch, plain)) tunes = false;
        VEC_PUSH(c->arena, variants,
                 (Variant){.kind = VARIANT_GENERAL,
                           .fn = tunes ? drop_zero_fill(&tuner, plain) : plain});
    }
    Facts facts =
        tunes && !tuning.only_general ? choose_facts(c->arena, kernel, interface) : (Facts){0};
    if (wishes.is_aloud) tuner.diags = &c->diags;
    if (facts.list.count || facts.separates_arrays)
        add_tuned_variants(c->arena, &tuner, specialised(scratch, kernel, interface, facts, true),
                           facts, wishes, &variants);
    VEC_EACH (variant, variants) keep_variant(c->arena, scratch, variant, wishes);
    arena_free(scratch);
    return variants;
}

/* Kernels with one stem are added one after another. */
static bool is_taken(const Program *program, const char *name) {
    enum { MOST_WITH_ONE_STEM = 16 };
    for (size_t back = 1; back <= program->kernels.count && back <= MOST_WITH_ONE_STEM; back++)
        if (string_equal(program->kernels.items[program->kernels.count - back].fn->name, name))
            return true;
    return false;
}

void add_variants(Arena *arena, Program *program, const EntryPoint *entry, Variants variants,
                  const char *symbol) {
    VEC_EACH (variant, variants) {
        const char *kind = variant_name(variant->kind);
        const char *name = variant->kind ? arena_printf(arena, "pyk_%s_%s", kind, symbol) : symbol;
        for (unsigned number = 2; is_taken(program, name); number++)
            name = arena_printf(arena, "pyk_%s%u_%s", kind, number, symbol);
        variant->fn->name = name;
        program_add_kernel(arena, program, entry, variant->kind, variant->fn);
    }
}

IrNode *emit_resident_threads(IrBuilder *plan) {
    static const Builtin resident_threads = {"resident_threads",
                                             .lowering = {LOWER_HOST, "pyk_resident_threads", 0},
                                             .effects = EFFECT_READS};
    return ir_builtin(plan, &resident_threads, type_int64, (IrNodes){0});
}

IrNode *emit_shared_limit(IrBuilder *plan) {
    static const Builtin shared_limit = {
        "shared_limit", .lowering = {LOWER_HOST, "pyk_shared_limit", 0}, .effects = EFFECT_READS};
    return ir_builtin(plan, &shared_limit, type_int64, (IrNodes){0});
}

IrNode *emit_fills_gpu(IrBuilder *plan, IrNode *threads, unsigned percent) {
    return ir_builtin(plan, &fills_gpu, type_boolean,
                      IR_LIST(threads, ir_integer(plan, type_int32, percent)));
}

/* Returns whether the smaller grid is still large enough. */
static IrNode *shrink_grid(IrBuilder *b, Coarsening coarsening, IrNodes *launch) {
    IrNode *threads = ir_int64(b, 1), *has_groups = ir_bool(b, true);
    for (unsigned axis = 0; axis < 2; axis++) {
        IrNode *logical = launch->items[PLAN_GRID + axis];
        unsigned blocks = coarsening.blocks[axis];
        VEC_PUSH(b->arena, *launch, ir_cast(b, type_int32, logical));
        launch->items[PLAN_GRID + axis] =
            ir_binary(b, IR_SHR, ir_binary(b, IR_ADD, logical, ir_int64(b, blocks - 1)),
                      ir_integer(b, type_uint32, __builtin_ctz(blocks)));
        if (blocks > 1)
            has_groups = ir_binary(b, IR_AND, has_groups,
                                   ir_binary(b, IR_LE, ir_int64(b, 2 * blocks), logical));
    }
    for (size_t i = PLAN_GRID; i < PLAN_SHARED; i++)
        threads = ir_binary(b, IR_MUL, threads, launch->items[i]);
    return ir_binary(b, IR_AND, has_groups, emit_fills_gpu(b, threads, coarsening.fill_percent));
}

/* A tuned variant may need more registers than a large block can have; then the next is tried. */
static void try_variant(IrBuilder *b, const Variant *variant, Request request, IrNode *launched) {
    IrNodes launch = ir_concatenate(
        b->arena, request.tuned_launch.count ? request.tuned_launch : request.launch, (IrNodes){0});
    IrNode *guard = emit_guard(b, variant->facts, launch, request.leaves);
    exchange_in_launch(b, variant->exchange, &launch);
    add_divisor_arguments(b, variant->divisors, &launch);
    IrNode *pays = variant->coarsening.blocks[0] ? shrink_grid(b, variant->coarsening, &launch)
                   : request.pays                ? request.pays
                                                 : ir_bool(b, true);
    IrNode *wanted = ir_builtin(b, &wants_variant, type_boolean,
                                IR_LIST(ir_integer(b, type_int32, variant->kind), pays));
    IrOpenIf chosen = ir_begin_if(b, ir_binary(b, IR_AND, guard, wanted));
    IrNode *ran = ir_emit(b, IR_LAUNCH, type_boolean, launch);
    ran->as.callee = variant->fn;
    IrOpenIf done = ir_begin_if(b, ran);
    ir_jump(b, launched, (IrNodes){0});
    ir_end_if(b, done);
    ir_end_if(b, chosen);
}

void launch_best_variant(IrBuilder *plan, Variants variants, Request request, IrNode *done) {
    for (size_t i = variants.count; i--;) {
        if (variants.items[i].kind != VARIANT_GENERAL) {
            try_variant(plan, &variants.items[i], request, done);
            continue;
        }
        IrOpenIf pays = ir_begin_if(plan, request.pays ? request.pays : ir_bool(plan, true));
        ir_emit(plan, IR_LAUNCH, NULL, request.launch)->as.callee = variants.items[i].fn;
        ir_jump(plan, done, (IrNodes){0});
        ir_end_if(plan, pays);
    }
}
