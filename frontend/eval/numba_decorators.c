/* cuda.jit and Numba's other decorators. A mistake in their arguments is kept with the function,
 * and reported only if that is compiled. */
#include <string.h>

#include "frontend/eval/values.h"

PRINTF_LIKE(3) static Diag *complain(Evaluator *ev, Jit *jit, const char *format, ...) {
    Diags held = {.arena = ev->arena};
    va_list args;
    va_start(args, format);
    Diag *diag = diag_verror(&held, jit->span, format, args);
    va_end(args);
    if (!jit->problem) jit->problem = diag;
    return diag;
}

static void add_signatures(Evaluator *ev, Jit *jit, Object *given) {
    if (given->kind == OBJECT_NONE) return;
    Objects each = given->kind == OBJECT_LIST ? given->as.items : (Objects){&given, 1, 0};
    VEC_EACH (object, each) {
        Signature signature;
        Diag *problem = read_signature(ev, *object, jit->span, &signature);
        if (!problem)
            VEC_PUSH(ev->arena, jit->signatures, signature);
        else if (!jit->problem)
            jit->problem = problem;
    }
}

static unsigned read_count(Evaluator *ev, Jit *jit, const char *option, const Object *value,
                           unsigned most) {
    if (value->kind == OBJECT_NONE) return 0;
    if (is_index(value) && value->as.number.integer >= 1 && value->as.number.integer <= most)
        return (unsigned)value->as.number.integer;
    complain(ev, jit, "`%s` needs an integer from 1 to %u", option, most);
    return 0;
}

static void read_launch_bounds(Evaluator *ev, Jit *jit, Object *value) {
    Objects bounds = value->kind == OBJECT_TUPLE ? value->as.items : (Objects){&value, 1, 0};
    unsigned *fields[] = {&jit->options.max_threads, &jit->options.min_blocks,
                          &jit->options.max_cluster_blocks};
    if (bounds.count > COUNT_OF(fields))
        complain(ev, jit, "`launch_bounds` takes at most three numbers");
    for (size_t i = 0; i < bounds.count && i < COUNT_OF(fields); i++)
        *fields[i] = read_count(ev, jit, "launch_bounds", bounds.items[i], 1024);
}

/* Options that concern only how and when Numba compiles. */
static const char *const options_without_effect[] = {
    "inline", "forceinline", "opt", "cache", "lto", "extensions", "nopython", "boundscheck"};

static void read_option(Evaluator *ev, Jit *jit, Symbol name, Object *value) {
    static const char *const options[] = {"device",        "debug",         "fastmath", "lineinfo",
                                          "max_registers", "launch_bounds", "target"};
    Suggestion meant = {.word = name};
    bool known = false;
    for (size_t i = 0; i < COUNT_OF(options_without_effect); i++) {
        if (string_equal(name, options_without_effect[i])) return;
        suggestion_offer(&meant, options_without_effect[i]);
    }
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        known |= string_equal(name, options[i]);
        suggestion_offer(&meant, options[i]);
    }
    if (!known) {
        if (jit->kind != JIT_CUDA) return;
        Diag *diag = complain(ev, jit, "`cuda.jit` has no option `%s`", name);
        if (meant.best) diag_help(diag, "did you mean `%s`?", meant.best);
    } else if (is_unknown(value)) {
        diag_note(
            complain(ev, jit, "the value of the option `%s` is not known at compile time", name),
            value->as.unknown.span, "%s", value->as.unknown.reason);
    } else if (string_equal(name, "max_registers")) {
        jit->options.max_registers = read_count(ev, jit, name, value, 255);
    } else if (string_equal(name, "launch_bounds")) {
        read_launch_bounds(ev, jit, value);
    } else if (string_equal(name, "target")) {
        jit->targets_cuda =
            value->kind == OBJECT_STRING && string_equal(value->as.string.data, "cuda");
    } else if (object_is_true(value)) {
        jit->is_device |= string_equal(name, "device");
        jit->debug |= string_equal(name, "debug");
        jit->options.fast_math |= string_equal(name, "fastmath");
        jit->options.line_info |= string_equal(name, "lineinfo");
    }
}

typedef struct {
    Evaluator *ev;
    Function *function;
} Freezing;

static void freeze_names(void *context, const Ast *node) {
    Freezing *f = context;
    Object *value =
        node->kind == AST_NAME ? function_global(f->ev, f->function, node->as.name) : NULL;
    if (value && node->as.name != f->function->tree->as.def->name)
        map_put(f->ev->arena, &f->function->frozen, node->as.name, value);
    ast_each_child(node, freeze_names, f);
}

/* Numba compiles a function with a signature at once, so it sees its globals as they are now. */
static Function *frozen_copy(Evaluator *ev, const Function *function) {
    Function *copy = arena_copy(ev->arena, function, sizeof *function);
    copy->frozen = (Map){0};
    freeze_names(&(Freezing){ev, copy}, function->tree);
    return copy;
}

static Object *jit_object(Evaluator *ev, const Jit *jit) {
    Object *object = object_new(ev->arena, OBJECT_JIT);
    object->as.jit = arena_copy(ev->arena, jit, sizeof *jit);
    return object;
}

Object *decorate(Evaluator *ev, const Jit *decorator, const Arguments *arguments) {
    Object *target = argument(arguments, 0, NULL);
    if (target && is_unknown(target)) return target;
    Jit jit = *decorator;
    jit.function = target ? object_function(target) : NULL;
    if (!jit.function)
        return raise_exception(ev, arguments->span, "TypeError", "the decorator needs a function");
    if (jit.signatures.count) jit.function = frozen_copy(ev, jit.function);
    jit.made_by = ev->running;
    return jit_object(ev, &jit);
}

/* Each decorator takes either the function or its signatures first. */
static Object *apply_decorator(Evaluator *ev, JitKind kind, const Arguments *arguments) {
    Jit jit = {.kind = kind,
               .span = arguments->span,
               .targets_cuda = kind == JIT_CUDA || kind == JIT_REDUCE};
    VEC_EACH (keyword, arguments->keywords)
        if (!string_equal(*keyword, "func_or_sig"))
            read_option(ev, &jit, *keyword, argument(arguments, SIZE_MAX, *keyword));
    Object *first = argument(arguments, 0, "func_or_sig"),
           *layout = argument(arguments, 1, "signature");
    if (first && object_function(first))
        return decorate(ev, &jit, &(Arguments){OBJECTS(first), .span = jit.span});
    if (layout && layout->kind == OBJECT_STRING) jit.layout = layout->as.string.data;
    if (first) add_signatures(ev, &jit, first);
    return jit_object(ev, &jit);
}

static Object *native_cuda_jit(Evaluator *ev, const Arguments *arguments) {
    return apply_decorator(ev, JIT_CUDA, arguments);
}

static Object *native_cpu_jit(Evaluator *ev, const Arguments *arguments) {
    return apply_decorator(ev, JIT_CPU, arguments);
}

static Object *native_vectorize(Evaluator *ev, const Arguments *arguments) {
    return apply_decorator(ev, JIT_VECTORIZE, arguments);
}

static Object *native_guvectorize(Evaluator *ev, const Arguments *arguments) {
    return apply_decorator(ev, JIT_GUVECTORIZE, arguments);
}

static Object *native_reduce(Evaluator *ev, const Arguments *arguments) {
    return apply_decorator(ev, JIT_REDUCE, arguments);
}

static Object *native_true(Evaluator *ev, const Arguments *arguments) {
    (void)arguments;
    return object_bool(ev->arena, true);
}

const NativeRow decorator_natives[] = {
    {"numba.cuda.jit", native_cuda_jit},
    {"numba.jit", native_cpu_jit},
    {"numba.njit", native_cpu_jit},
    {"numba.vectorize", native_vectorize},
    {"numba.guvectorize", native_guvectorize},
    {"numba.cuda.reduce", native_reduce},
    {"numba.cuda.Reduce", native_reduce},
    {"numba.cuda.is_available", native_true},
    {0},
};
