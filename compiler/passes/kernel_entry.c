/* From one typed kernel to an entry point. */
#include "compiler/passes/effects.h"
#include "compiler/passes/passes.h"
#include "compiler/passes/variants.h"

/* What all variants share, and so everything that could change a result. */
static IrFunc *prepare(Compiler *c, const IrFunc *typed) {
    ir_verify(typed, "type inference");
    IrFunc *kernel = verified(inline_calls(c->arena, typed), "inlining");
    IrFuncs functions = ir_reachable_functions(c->arena, kernel);
    VEC_EACH (fn, functions) {
        if (!c->settings.no_fma) **fn = *verified(fuse_multiply_adds(c->arena, *fn), "fusing");
        if (*fn != kernel && c->settings.optimization)
            **fn = *verified(narrow_integers(c->arena, *fn), "narrowing");
    }
    return kernel;
}

static IrFunc *make_plan(Arena *arena, const EntryPoint *entry, Variants variants) {
    IrBuilder b = ir_new_function(arena, entry->c_name, entry->span);
    for (size_t i = 0; i < PLAN_ARGUMENTS; i++) ir_add_parameter(&b, NULL, type_int64);
    IrNodes leaves = add_interface_parameters(&b, &entry->interface);
    launch_best_variant(&b, variants, b.fn->body->parameters, leaves);
    return verified(simplify(arena, b.fn), "planning");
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

    Variants variants = make_variants(c, kernel, &entry->interface, entry->symbol);
    VEC_EACH (variant, variants)
        program_add_kernel(c->arena, program, entry, variant->kind, variant->fn);
    entry->plan = make_plan(c->arena, entry, variants);
    return true;
}
