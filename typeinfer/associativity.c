/* The samples are small and positive, so that they suit nearly every function's domain. */
#include <math.h>

#include "compiler/passes/passes.h"
#include "typeinfer/instance.h"
#include "typeinfer/ufunc_core.h"

typedef struct {
    IrBuilder b; /* makes the constants */
    const IrFunc *core;
} Sampler;

/* A complex number gets an imaginary part of 1. */
static IrNodes sample(Sampler *s, double value) {
    IrNodes leaves = {0};
    VEC_EACH (type, s->core->result_types) {
        double part = leaves.count ? 1 : value;
        VEC_PUSH(s->b.arena, leaves,
                 is_float(*type) ? ir_float(&s->b, *type, part)
                                 : ir_integer(&s->b, *type, isnan(part) ? 0 : (int)part));
    }
    return leaves;
}

/* Empty if it cannot be computed here. */
static IrNodes combine(Sampler *s, IrNodes x, IrNodes y) {
    IrNodes args = {x.items, x.count, 0};
    VEC_EACH (leaf, y) VEC_PUSH(s->b.arena, args, *leaf);
    return x.count && y.count ? sample_call(s->b.arena, s->core, args) : (IrNodes){0};
}

static double value_of(const IrNode *constant) {
    return is_float(constant->type) ? constant->as.real : (double)constant->as.integer;
}

static bool differ_beyond_rounding(IrNodes left, IrNodes right) {
    if (!left.count || !right.count) return false;
    const IrNode *x = left.items[0], *y = right.items[0];
    if (!is_float(x->type)) return !ir_same(x, y);
    double allowed = ldexp(1, -float_format(x->type).fraction_bits / 2);
    return !isnan(x->as.real) != !isnan(y->as.real) ||
           fabs(x->as.real - y->as.real) >
               allowed * fmax(1, fmax(fabs(x->as.real), fabs(y->as.real)));
}

static const double triples[][3] = {{1, 2, 3}, {5, 3, 2}, {2, 7, 4}, {3, 1, 5}, {4, 4, 1}};

const char *show_not_associative(Arena *arena, const IrFunc *core, const char *name) {
    Sampler s = {ir_new_function(arena, name, core->span), core};
    for (size_t i = 0; i < COUNT_OF(triples); i++) {
        const double *given = triples[i];
        IrNodes x = sample(&s, given[0]), y = sample(&s, given[1]), z = sample(&s, given[2]);
        IrNodes left = combine(&s, combine(&s, x, y), z), right = combine(&s, x, combine(&s, y, z));
        if (differ_beyond_rounding(left, right))
            return arena_printf(
                arena,
                "%1$s(%1$s(%2$g, %3$g), %4$g) is %5$g, but %1$s(%2$g, %1$s(%3$g, %4$g)) is %6$g",
                name, given[0], given[1], given[2], value_of(left.items[0]),
                value_of(right.items[0]));
    }
    return NULL;
}

/* It visibly is not commutative, as `a if a > b else b` is not with a NaN. */
static bool order_matters(Arena *arena, const IrFunc *core) {
    static const double values[] = {0, 2, 5, NAN};
    Sampler s = {ir_new_function(arena, core->name, core->span), core};
    for (size_t i = 0; i < COUNT_OF(values); i++)
        for (size_t j = 0; j < i; j++) {
            IrNodes x = sample(&s, values[i]), y = sample(&s, values[j]);
            if (differ_beyond_rounding(combine(&s, x, y), combine(&s, y, x))) return true;
        }
    return false;
}

/* numba-cuda reorders whatever it is given; on the CPU, a NaN must come out as it would in order.
 */
bool may_reorder_terms(Arena *arena, const Jit *jit, const IrFunc *core) {
    if (jit->kind == JIT_REDUCE) return true;
    if (!jit->targets_cuda && order_matters(arena, core)) return false;
    if (jit->identity) return !show_not_associative(arena, core, core->name);
    return is_plainly_reorderable(arena,
                                  hide_variables(arena, inline_calls(arena, core), HIDE_ALL));
}
