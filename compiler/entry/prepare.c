#include "compiler/entry/prepare.h"

#include "compiler/passes/arrays/arrays.h"
#include "compiler/passes/instances.h"
#include "compiler/passes/passes.h"

IrFunc *called_once(Arena *arena, const IrFunc *fn) {
    IrRewriter rw = rewrite_start(arena, fn, NULL, NULL);
    rewrite_parameters(&rw, fn);
    rw.b.fn->is_recursive = false;
    ir_emit(&rw.b, IR_RETURN, NULL,
            ir_call(&rw.b, (IrFunc *)fn, rw.b.fn->body->parameters)->results);
    return rw.b.fn;
}

/* False after reporting. */
static bool prepare_function(Compiler *c, Aliases *aliases, IrFunc *fn) {
    if (!c->settings.no_fma) *fn = *verified(fuse_multiply_adds(c->arena, fn), "fusing");
    IrFunc *lowered = lower_kernel_arrays(c, aliases, settle_selections(c->arena, fn));
    if (!lowered) return false;
    *fn = *verified(serialise(c->arena, lowered, !c->settings.no_fma), "lowering arrays");
    return true;
}

IrFunc *prepare_kernel(Compiler *c, Aliases *aliases, const IrFunc *typed) {
    ir_verify(typed, "type inference");
    IrFunc *kernel = verified(inline_calls(c->arena, typed), "inlining");
    if (!promote_instances(c, kernel) || !settle_views(c, c->arena, kernel)) return NULL;
    IrFuncs functions = ir_reachable_functions(c->arena, kernel);
    VEC_EACH (fn, functions) {
        if ((*fn)->is_combiner) continue;
        if (!prepare_function(c, *fn == kernel ? aliases : &(Aliases){.arena = c->arena}, *fn))
            return NULL;
        if (*fn != kernel && c->settings.optimization)
            **fn = *verified(narrow_integers(c->arena, *fn), "narrowing");
    }
    return kernel;
}
