/* `def` and `class` statements, and the kernels behind a project's own decorators. */
#include "frontend/eval/flow/flow.h"

static void note_decorated(Evaluator *ev, Scope *scope, Symbol name, Decorated decorated) {
    map_put(ev->arena, &scope->decorated, name,
            arena_copy(ev->arena, &decorated, sizeof decorated));
}

/* Functions are kept for skip_uncalled. */
static void note_function(Evaluator *ev, const Scope *scope, Object *object) {
    while (scope->kind == SCOPE_CLASS) scope = scope->outer;
    if (scope->kind == SCOPE_MODULE && is_users_function(object))
        VEC_PUSH(ev->arena, ev->program->functions, object);
}

static void note_wrapper(const Object *result, const Object *inner) {
    if (result->kind == OBJECT_FUNCTION && inner->kind == OBJECT_FUNCTION &&
        result->as.function != inner->as.function && is_users_function(result))
        result->as.function->wrapped = inner->as.function;
}

void execute_definition(Evaluator *ev, Scope *scope, const Ast *node) {
    Asts decorator_nodes = node->as.def->decorators;
    Objects decorators = {0};
    VEC_EACH (decorator, decorator_nodes)
        VEC_PUSH(ev->arena, decorators, evaluate(ev, scope, *decorator));
    Object *value =
        node->kind == AST_CLASS ? make_class(ev, scope, node) : make_function(ev, scope, node);
    Decorated decorated = {.inner = value};
    for (size_t i = decorators.count; i-- > 0;) {
        if (value == decorated.inner) decorated.decorator = decorators.items[i];
        value = call_object(ev, decorators.items[i],
                            &(Arguments){OBJECTS(value), .span = decorator_nodes.items[i]->span});
        if (value->kind == OBJECT_JIT && value->as.jit->unknown_first && !value->as.jit->function)
            value = value->as.jit->unknown_first;
        note_wrapper(value, decorated.inner);
        const Object *decorator = decorators.items[i];
        decorated.makes_kernel |= is_cuda_jit(NULL, decorator) &&
                                  (decorator->kind != OBJECT_JIT || !decorator->as.jit->is_device);
        if (value->kind == OBJECT_JIT && object_function(value))
            decorated = (Decorated){.inner = value};
    }
    note_function(ev, scope, decorated.inner);
    scope_bind(ev, scope, node->as.def->name, value);
    /* A `-D` of a name inside the function puts a placeholder in an unknown's stead. */
    Object *bound = map_get(&scope->names, node->as.def->name);
    decorated.result = is_unknown(value) && bound && bound->kind == OBJECT_MODULE ? bound : value;
    if (decorators.count && node->kind != AST_CLASS)
        note_decorated(ev, scope, node->as.def->name, decorated);
    if (!ev->rehearsal || !is_unknown(value)) return;
    Object *kernel = hidden_kernel(ev, scope, node->as.def->name);
    scope_bind(ev, scope, node->as.def->name, kernel ? kernel : decorated.inner);
}

/* `kernel = Wrapper(function)` is a decorator too. */
void note_wrapping_call(Evaluator *ev, Scope *scope, const Ast *target, const Ast *call,
                        Object *result) {
    if (target->kind != AST_NAME || call->as.call.args.count != 1) return;
    Object *inner = peek_value(ev, scope, call->as.call.args.items[0]);
    if (inner && object_function(inner) && result->instance)
        note_decorated(ev, scope, target->as.name,
                       (Decorated){inner, result->instance->class, result, false});
}

static bool is_kernel(const Object *object) {
    return object->kind == OBJECT_JIT && object->as.jit->kind == JIT_CUDA &&
           !object->as.jit->is_device;
}

static Object *as_kernel(Evaluator *ev, Function *function) {
    const Ast *tree = function->tree;
    Jit jit = {.kind = JIT_CUDA,
               .function = function,
               .targets_cuda = true,
               .made_by = function->scope->module};
    jit.span = tree->as.def->decorators.count ? VEC_LAST(tree->as.def->decorators)->span
                                              : tree->as.def->name_span;
    Object *object = object_new(ev->arena, OBJECT_JIT);
    object->as.jit = arena_copy(ev->arena, &jit, sizeof jit);
    return object;
}

/* A wrapper may apply `cuda.jit` only at a launch, so a trial one shows the options. */
static const Jit *made_at_launch(Evaluator *ev, Object *wrapper, Function *function) {
    Object *before = function->kernel, *one = object_int(ev->arena, 1);
    Span span = function->tree->as.def->name_span;
    function->kernel = NULL;
    start_budget(ev, NULL, NULL);
    if (wrapper->instance)
        wrapper = get_item(ev, wrapper, object_sequence(ev->arena, OBJECT_TUPLE, OBJECTS(one, one)),
                           span);
    if (!function->kernel) call_object(ev, wrapper, &(Arguments){.span = span});
    ev->raised = NULL;
    const Object *made = function->kernel ? function->kernel : before;
    function->kernel = before;
    return made && !made->as.jit->problem ? made->as.jit : NULL;
}

static void take_options(Jit *kernel, const Jit *made) {
    if (!made) return;
    Jit own = *kernel;
    *kernel = *made;
    kernel->function = own.function, kernel->span = own.span, kernel->made_by = own.made_by;
    kernel->signatures = own.signatures;
}

/* A function that makes or launches a kernel reaches a thread index too, but is host code. */
static bool looks_like_kernel(Evaluator *ev, const Object *object) {
    const Ast *tree = object->as.function->tree;
    return !ast_contains(tree, ast_is_launch, NULL) && !ast_returns_value(tree) &&
           object_reaches(ev, object, is_thread_index, NULL) &&
           !object_reaches(ev, object, is_entry_decorator, NULL);
}

static Object *behind_decorator(Evaluator *ev, const Decorated *decorated) {
    Object *decorator = decorated->decorator;
    Function *function = decorated->inner->as.function;
    if (!looks_like_kernel(ev, decorated->inner)) return NULL;
    if (!is_unknown(decorator) && !object_reaches(ev, decorator, is_cuda_jit, NULL)) return NULL;
    Object *kernel = as_kernel(ev, function);
    const Object *why = is_unknown(decorator) ? decorator : decorated->result;
    if (!is_unknown(why)) {
        take_options(kernel->as.jit, made_at_launch(ev, decorated->result, function));
        return kernel;
    }
    Diag *diag =
        diag_warning(&(Diags){.arena = ev->arena}, "unknown-decorator", kernel->as.jit->span,
                     "what this decorator does is not known, so it is taken for `@cuda.jit`");
    note_unknown(diag, why);
    diag_help(diag, "make it known with `%s`, or replace it with `-D NAME=cuda.jit`",
              import_option(ev, why));
    kernel->as.jit->warning = diag;
    return kernel;
}

static Object *lost_kernel(Evaluator *ev, Symbol name, const Object *kernel, const Object *why) {
    Object *lost = as_kernel(ev, object_function(kernel));
    Diag *diag = diag_error(&(Diags){.arena = ev->arena}, lost->as.jit->span,
                            "what becomes of the kernel `%s` is not known at compile time", name);
    note_unknown(diag, why);
    diag_help(diag, "supply what that depends on, with `%s` or `-D NAME=VALUE`",
              import_option(ev, why));
    lost->as.jit->problem = diag;
    return lost;
}

Object *hidden_kernel(Evaluator *ev, const Scope *scope, Symbol name) {
    const Decorated *decorated = map_get(&scope->decorated, name);
    const Object *value = map_get(&scope->names, name);
    if (!decorated || !value || value->kind == OBJECT_JIT || !object_function(decorated->inner))
        return NULL;
    if (decorated->makes_kernel && is_unknown(value))
        return lost_kernel(ev, name, decorated->inner, value);
    Object *kernel =
        decorated->inner->kind == OBJECT_JIT ? decorated->inner : behind_decorator(ev, decorated);
    if (!kernel || !is_kernel(kernel)) return NULL;
    if (value == decorated->result) return kernel;
    return is_unknown(value) ? lost_kernel(ev, name, kernel, value) : NULL;
}
