/* What runtime/prelude/expressions/randoms.py draws and seeds with; see compiler/passes/draws.c. */
#include "compiler/ir/markers.h"
#include "typeinfer/builtins/expressions/nests.h"
#include "typeinfer/builtins/table.h"
#include "typeinfer/caches.h"

static Operand refuse_seed(Typer *t, const char *where) {
    return fail(
        t,
        "pass `--any-random-stream` to accept other numbers of the same distribution, or draw "
        "them outside and pass them in",
        "%s seeds its random numbers, and ours are not the ones that Python would give", where);
}

static Operand refuse_in_kernel(Typer *t) {
    return fail(t, "pass the random numbers in as an array, or draw them with `numba.cuda.random`",
                "only an array function can use `np.random` and `random`");
}

/* Numba's generator is not the one that the interpreter seeds. */
static bool is_seeded_by_module(Typer *t) {
    const Object *seeds = host_object(t->inference->ev, "numpy_random._seeds");
    return t->mode.dialect == RULES_PYTHON && (seeds->kind != OBJECT_LIST || seeds->as.items.count);
}

/* `_pyk.draw()` gives a ticket. */
static Operand draw(Typer *t, const Call *call) {
    (void)call;
    if (!t->mode.in_array_function) return refuse_in_kernel(t);
    if (t->mode.caching) return refuse_in_cached(t, "draws random numbers");
    if (is_seeded_by_module(t) && !t->c->settings.any_random_stream)
        return refuse_seed(t, "this module");
    return scalar(t, ir_builtin(&t->b, &draw_marker, type_uint64, (IrNodes){0}));
}

static Operand seed(Typer *t, const Call *call) {
    if (!t->mode.in_array_function) return refuse_in_kernel(t);
    if (t->mode.caching) return refuse_in_cached(t, "seeds random numbers");
    if (!t->c->settings.any_random_stream) return refuse_seed(t, "this");
    ir_builtin(&t->b, &seed_marker, NULL, leaves_of(call->args.items[0]));
    return constant_operand(type_none);
}

/* What a generator that was seeded at module scope is to device code. */
static Operand seeded_generator(Typer *t, const Call *call) {
    (void)call;
    return t->c->settings.any_random_stream ? library_function(t, "numpy.random")
                                            : refuse_seed(t, "this generator");
}

const Builtin draw_rows[] = {
    {"_pyk.draw", "-> ?", TYPER(draw)},
    {"_pyk.seed", "u64 -> ?", TYPER(seed)},
    {"_pyk.seeded_generator", "-> ?", TYPER(seeded_generator), .flags = BUILTIN_VALUE},
    {0},
};
