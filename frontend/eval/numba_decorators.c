/* cuda.jit and Numba's other decorators. A mistake in their arguments is kept with the function,
 * and reported only if that is compiled. */
#include <string.h>

#include "frontend/eval/library/library.h"
#include "frontend/eval/modules/modules.h"
#include "frontend/syntax/parse.h"

PRINTF_LIKE(3) static Diag *complain(Evaluator *ev, Jit *jit, const char *format, ...) {
    Diags held = {.arena = ev->arena};
    va_list args;
    va_start(args, format);
    Diag *diag = diag_verror(&held, jit->span, format, args);
    va_end(args);
    if (!jit->problem) jit->problem = diag;
    return diag;
}

/* A tuple of types is one signature. */
static bool is_list_of_signatures(const Object *given) {
    if (given->kind != OBJECT_TUPLE || !given->as.items.count) return given->kind == OBJECT_LIST;
    const Object *first = given->as.items.items[0];
    return first->kind == OBJECT_SIGNATURE ||
           (first->kind == OBJECT_STRING && ends_with(first->as.string.data, ")"));
}

static void add_signatures(Evaluator *ev, Jit *jit, Object *given) {
    if (given->kind == OBJECT_NONE) return;
    Objects each = is_list_of_signatures(given) ? given->as.items : (Objects){&given, 1, 0};
    VEC_EACH (object, each) {
        Signature signature;
        Diag *problem = read_signature(ev, *object, jit->span, &signature);
        if (!problem)
            VEC_PUSH(ev->arena, jit->signatures, signature);
        else if (!jit->problem)
            jit->problem = problem, jit->is_problem_in_signature = true;
    }
}

#define SETTING(name, member) {name, offsetof(Jit, member), sizeof(((Jit *)0)->member)}

/* Those that are flags or counts. */
static const struct {
    const char *name;
    size_t offset, size;
} plain_settings[] = {
    SETTING("device", is_device),
    SETTING("debug", debug),
    SETTING("fastmath", options.fast_math),
    SETTING("lineinfo", options.line_info),
    SETTING("forceobj", is_interpreted),
    SETTING("parallel", is_parallel),
    SETTING("error_model", error_model),
    SETTING("no_opt", no_opt),
    SETTING("inline", is_inlined),
    SETTING("targets_cuda", targets_cuda),
    SETTING("max_registers", options.max_registers),
    SETTING("max_threads", options.max_threads),
    SETTING("min_blocks", options.min_blocks),
    SETTING("max_cluster_blocks", options.max_cluster_blocks),
    SETTING("carveout", shared_carveout),
};

/* Numba ignores options that it does not know, so they cannot be errors. */
static void warn_of_option(Evaluator *ev, Jit *jit, const char *name) {
    Suggestion meant = {.word = name};
    VEC_EACH (known, host_object(ev, "numba_options.READERS")->as.dict->keys)
        suggestion_offer(&meant, (*known)->as.string.data);
    jit->warning = diag_warning(&(Diags){.arena = ev->arena}, "unknown-option", jit->span,
                                "`cuda.jit` has no option `%s`, so it is ignored", name);
    if (meant.best) diag_help(jit->warning, "did you mean `%s`?", meant.best);
}

static void take_setting(Evaluator *ev, Jit *jit, const char *name, Object *value) {
    for (size_t i = 0; i < COUNT_OF(plain_settings); i++)
        if (string_equal(name, plain_settings[i].name))
            memcpy((char *)jit + plain_settings[i].offset, &value->as.number.integer,
                   plain_settings[i].size);
    if (string_equal(name, "identity")) jit->identity = value;
    if (string_equal(name, "link")) jit->link = value;
    if (string_equal(name, "stranger")) warn_of_option(ev, jit, value->as.string.data);
    if (string_equal(name, "locals") && !jit->targets_cuda)
        for (size_t i = 0; i < value->as.dict->keys.count; i++)
            map_put(ev->arena, &jit->locals,
                    intern_bytes(ev->c, value->as.dict->keys.items[i]->as.string),
                    value->as.dict->values.items[i]->as.type.type);
    if (!string_equal(name, "problem")) return;
    Object **parts = value->as.items.items;
    Diag *diag = complain(ev, jit, "%s", parts[0]->as.string.data);
    if (parts[1]->kind == OBJECT_STRING) diag_help(diag, "%s", parts[1]->as.string.data);
    if (is_unknown(parts[2])) note_unknown(diag, parts[2]);
}

/* runtime/prelude/host/numba_options.py knows what each option means. */
static void read_options(Evaluator *ev, Jit *jit, const Arguments *arguments) {
    Object *options = object_dict(ev->arena);
    if (jit->kind == JIT_CUDA && positional_count(arguments) > 1)
        dict_put(ev->arena, options->as.dict, string_of(ev, "device"), arguments->values.items[1]);
    VEC_EACH (name, arguments->keywords)
        dict_put(ev->arena, options->as.dict, string_of(ev, *name),
                 argument(arguments, SIZE_MAX, *name));
    if (!options->as.dict->keys.count) return;
    Object *settings = call_prelude_alone(ev, "numba_options.read",
                                          OBJECTS(options, shared_bool(ev, jit->kind == JIT_CUDA)));
    if (is_unknown(settings))
        note_unknown(complain(ev, jit, "these options cannot be read"), settings);
    for (size_t i = 0; !is_unknown(settings) && i < settings->as.dict->keys.count; i++)
        take_setting(ev, jit, settings->as.dict->keys.items[i]->as.string.data,
                     settings->as.dict->values.items[i]);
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
    Function *original = target ? object_function(target) : NULL;
    if (!original)
        return raise_exception(ev, arguments->span, "TypeError", "the decorator needs a function");
    Function *own = jit.function = arena_copy(ev->arena, original, sizeof *original);
    own->frozen = (Map){0}; /* each dispatcher compiles for itself; only doubts carry over */
    own->is_frozen = false;
    if (own->doubtful_launch)
        MAP_EACH (each, original->frozen)
            map_put(ev->arena, &own->frozen, (*each)->key, (*each)->value);
    if (jit.signatures.count)
        freeze_globals(ev, &jit, object_unknown(ev->arena, jit.span, "it is compiled here"), NULL);
    jit.made_by = ev->running;
    if (ev->rehearsal) note_started(ev, function_body(original->tree)); /* it is no host code */
    Object *result = jit_object(ev, &jit);
    if (jit.kind == JIT_CUDA && !jit.is_device) original->kernel = result;
    return result;
}

/* Each decorator takes either the function or its signatures first. */
static Object *apply_decorator(Evaluator *ev, const Arguments *arguments) {
    const char *name = arguments->library;
    JitKind kind = ends_with(name, "cuda.jit")      ? JIT_CUDA
                   : ends_with(name, "jit")         ? JIT_CPU
                   : ends_with(name, ".vectorize")  ? JIT_VECTORIZE
                   : ends_with(name, "guvectorize") ? JIT_GUVECTORIZE
                                                    : JIT_REDUCE;
    Jit jit = {.kind = kind,
               .span = arguments->span,
               .targets_cuda = kind == JIT_CUDA || kind == JIT_REDUCE};
    read_options(ev, &jit, arguments);
    static const char *const first_names[] = {"func_or_sig", "signature_or_function",
                                              "ftylist_or_function", "ftylist", "functor"};
    Object *first = argument(arguments, 0, first_names[kind]),
           *layout = argument(arguments, 1, "signature");
    if (first && object_function(first))
        return decorate(ev, &jit, &(Arguments){OBJECTS(first), .span = jit.span});
    if (kind == JIT_GUVECTORIZE && first && !layout && first->kind == OBJECT_STRING &&
        *first->as.string.data == '(')
        layout = first, first = NULL;
    if (kind == JIT_GUVECTORIZE && layout && is_unknown(layout))
        note_unknown(complain(ev, &jit, "the layout is not known at compile time"), layout);
    if (layout && layout->kind == OBJECT_STRING) jit.layout = layout->as.string.data;
    if (first && is_unknown(first)) jit.unknown_first = first;
    if (first) add_signatures(ev, &jit, first);
    return jit_object(ev, &jit);
}

static Object *native_intrinsic(Evaluator *ev, const Arguments *arguments) {
    Object *target = argument(arguments, 0, NULL);
    if (!target) return library_object(ev, "numba.extending.intrinsic");
    Function *function = object_function(target);
    if (!function) return target;
    function->problem = diag_error(&(Diags){.arena = ev->arena}, arguments->span,
                                   "`%s` is an `@intrinsic`, which builds LLVM code with llvmlite",
                                   function->dotted_name);
    diag_help(function->problem,
              "write it as a `@cuda.jit(device=True)` function, or with `@overload`");
    return target;
}

static Object *native_register_overload(Evaluator *ev, const Arguments *arguments) {
    Object *tuple = object_sequence(ev->arena, OBJECT_TUPLE, arguments->values);
    VEC_PUSH(ev->arena, tuple->as.items, ev->condition ? ev->condition : ev->none);
    VEC_PUSH(ev->arena, ev->overloads, tuple);
    return ev->none;
}

Objects registered_overloads(const Evaluator *ev) {
    return ev->overloads;
}

Object *call_prelude_alone(Evaluator *ev, const char *name, Objects values) {
    Scope *scope = scope_new(ev, SCOPE_FUNCTION, &ev->type_scope, NULL);
    scope_bind(ev, scope, intern(ev->c, "f"), host_object(ev, name));
    scope_bind(ev, scope, intern(ev->c, "x"), object_sequence(ev->arena, OBJECT_TUPLE, values));
    const Source *call = source_new(ev->arena, SOURCE_PRELUDE, "", bytes_of("f(*x)"));
    return evaluate_alone(ev, scope, parse_lone_expression(ev->c, &ev->c->diags, call));
}

const NativeRow decorator_natives[] = {
    {"numba.cuda.jit", apply_decorator},
    {"numba.jit", apply_decorator},
    {"numba.njit", apply_decorator},
    {"numba.vectorize", apply_decorator},
    {"numba.guvectorize", apply_decorator},
    {"numba.cuda.reduce", apply_decorator},
    {"numba.cuda.Reduce", apply_decorator},
    {"numba.extending.intrinsic", native_intrinsic},
    {"numba.cuda.extending.intrinsic", native_intrinsic},
    {HOST "register_overload", native_register_overload},
    {0},
};
