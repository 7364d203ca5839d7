/* From one typed kernel to its variants and the launch plan that chooses among them. */
#include "compiler/passes/effects.h"
#include "compiler/passes/facts.h"
#include "compiler/passes/passes.h"

typedef struct {
    VariantKind kind;
    Facts facts;
    IrFunc *fn;
} Variant;

/* The stub's say: whether to run a variant whose guard holds, given whether it should pay off. */
static const Builtin wants_variant = {
    "wants_variant", .lowering = {LOWER_HOST, "pyk_wants_variant", 0}, .effects = EFFECT_READS};

static IrFunc *checked(IrFunc *fn, const char *pass) {
    ir_verify(fn, pass);
    return fn;
}

/* What all variants share, and so everything that could change a result. */
static IrFunc *prepare(Compiler *c, const IrFunc *typed) {
    ir_verify(typed, "type inference");
    IrFunc *kernel = checked(inline_calls(c->arena, typed), "inlining");
    IrFuncs functions = ir_reachable_functions(c->arena, kernel);
    VEC_EACH (fn, functions) {
        if (!c->settings.no_fma) **fn = *checked(fuse_multiply_adds(c->arena, *fn), "fusing");
        if (*fn != kernel && c->settings.optimization)
            **fn = *checked(narrow_integers(c->arena, *fn), "narrowing");
    }
    return kernel;
}

static Variant make_variant(Compiler *c, const EntryPoint *entry, const IrFunc *kernel,
                            VariantKind kind, Facts facts) {
    IrFunc *fn = checked(specialise(c->arena, kernel, &entry->interface, facts), "specialising");
    if (c->settings.optimization) fn = checked(narrow_integers(c->arena, fn), "narrowing");
    fn->name = kind == VARIANT_GENERAL
                   ? entry->symbol
                   : arena_printf(c->arena, "pyk_%s_%s", variant_name(kind), entry->symbol);
    return (Variant){kind, facts, fn};
}

static void emit_launch(IrBuilder *b, IrFunc *kernel) {
    ir_emit(b, IR_LAUNCH, NULL, b->fn->body->parameters)->as.callee = kernel;
    ir_emit(b, IR_RETURN, NULL, (IrNodes){0});
}

/* Tries the variants from the last; the first is the general one. */
static IrFunc *make_plan(Arena *arena, const EntryPoint *entry, const Variant *variants,
                         size_t count) {
    IrBuilder b = ir_new_function(arena, entry->c_name, entry->span);
    for (size_t i = 0; i < PLAN_ARGUMENTS; i++) ir_add_parameter(&b, NULL, type_int64);
    IrNodes leaves = add_interface_parameters(&b, &entry->interface);
    for (const Variant *variant = variants + count - 1; variant > variants; variant--) {
        IrNode *guard = emit_guard(&b, variant->facts, b.fn->body->parameters, leaves);
        IrNode *wanted =
            ir_builtin(&b, &wants_variant, type_boolean,
                       IR_LIST(ir_integer(&b, type_int32, variant->kind), ir_bool(&b, true)));
        IrOpenIf chosen = ir_begin_if(&b, ir_binary(&b, IR_AND, guard, wanted));
        emit_launch(&b, variant->fn);
        ir_end_if(&b, chosen);
    }
    emit_launch(&b, variants[0].fn);
    return checked(simplify(arena, b.fn), "planning");
}

static void find_written_buffers(Arena *arena, const IrFunc *kernel, Interface *interface) {
    Regions regions = find_regions(arena, kernel);
    VEC_EACH (buffer, interface->buffers)
        interface->is_written[buffer->first_leaf] =
            region_uses(&regions, kernel->body->parameters.items[buffer->first_leaf]) & USE_WRITTEN;
}

bool build_kernel_entry(Compiler *c, Program *program, EntryPoint *entry, const IrFunc *typed,
                        KernelOptions options) {
    fatal_set_place(entry->span);
    IrFunc *kernel = prepare(c, typed);
    kernel->options = options;
    if (!check_kernel(c, kernel, &entry->interface)) return false;
    warn_of_double_promotion(c, kernel);
    find_written_buffers(c->arena, kernel, &entry->interface);

    Variant variants[VARIANT_COUNT];
    size_t count = 0;
    variants[count++] = make_variant(c, entry, kernel, VARIANT_GENERAL, (Facts){0});
    Facts facts = c->settings.optimization >= 2 ? choose_facts(c->arena, kernel, &entry->interface)
                                                : (Facts){0};
    if (facts.list.count || facts.separates_arrays)
        variants[count++] = make_variant(c, entry, kernel, VARIANT_FAST, facts);

    for (size_t i = 0; i < count; i++)
        program_add_kernel(c->arena, program, entry, variants[i].kind, variants[i].fn);
    entry->plan = make_plan(c->arena, entry, variants, count);
    return true;
}
