/* Finds things by dotted name, inside functions too. To look inside one, its body is run with no
 * arguments, in the forgiving way of a module's top level. */
#include <string.h>

#include "frontend/eval/flow/flow.h"

static void bind_parameters(Evaluator *ev, Scope *scope, const Function *function) {
    Asts parameters = ast_parameter_list(ev->arena, function->tree);
    for (size_t i = 0; i < parameters.count; i++) {
        Symbol name = parameters.items[i]->as.named.name;
        Object *value = function->defaults.items[i];
        if (!value)
            value = object_unknown(ev->arena, parameters.items[i]->span,
                                   "`%s` is a parameter of `%s`", name, function->dotted_name);
        scope_bind(ev, scope, name, value);
    }
}

Scope *probe_function(Evaluator *ev, const Function *function) {
    Scope *scope = map_get(&ev->program->probes, function);
    if (scope) return scope;
    scope = scope_new(ev, SCOPE_FUNCTION, function->scope, function->dotted_name);
    scope->is_probe = true;
    map_put(ev->arena, &ev->program->probes, function, scope);
    ev->running = function->scope->module;
    bind_parameters(ev, scope, function);
    run_block(ev, scope, function->tree->as.def->body);
    skip_function(ev, function);
    ev->running = NULL;
    start_budget(ev, NULL, NULL);
    return scope;
}

const Function *block_as_function(Evaluator *ev, Scope *scope, const Ast *block) {
    Ast *tree = ARENA_NEW(ev->arena, Ast), *parameters = ARENA_NEW(ev->arena, Ast);
    *parameters = (Ast){.kind = AST_PARAMETERS, .span = block->span};
    parameters->as.parameters = arena_alloc(ev->arena, sizeof *parameters->as.parameters);
    *tree = (Ast){.kind = AST_FUNCTION, .span = block->span};
    tree->as.def = arena_alloc(ev->arena, sizeof *tree->as.def);
    tree->as.def->name = intern(ev->c, "__main__");
    tree->as.def->name_span = block->as.flow.test->span;
    tree->as.def->parameters = parameters;
    tree->as.def->body = block->as.flow.body;
    Function function = {.tree = tree, .dotted_name = "__main__", .scope = scope};
    return arena_copy(ev->arena, &function, sizeof function);
}

const Function *defined_function(const Scope *scope, Symbol name) {
    const Decorated *decorated = map_get(&scope->decorated, name);
    const Object *object = map_get(&scope->names, name);
    if (decorated && object == decorated->result) object = decorated->inner;
    return object && object->kind == OBJECT_FUNCTION ? object->as.function : NULL;
}

/* The user did not choose these values, so they are shown. */
static void note_defaults(Evaluator *ev, const Function *function, const Scope *scope) {
    Asts parameters = ast_parameter_list(ev->arena, function->tree);
    Text names = {.arena = ev->arena};
    Symbol first = NULL;
    for (size_t i = 0; i < parameters.count; i++) {
        Symbol name = parameters.items[i]->as.named.name;
        if (!function->defaults.items[i] || define_for(ev, scope, name)) continue;
        text_addf(&names, "%s`%s`", first ? ", " : "", name);
        if (!first) first = name;
    }
    if (first)
        diag_remark(&ev->c->diags, "default-argument", function->tree->as.def->name_span,
                    "`%s` is taken with its default for %s; `-D %s.%s=VALUE` sets another",
                    function->dotted_name, text_string(&names), function->dotted_name, first);
}

static const Scope *scope_inside(Evaluator *ev, const Scope *outer, Symbol name,
                                 const Object *object) {
    if (object->kind == OBJECT_MODULE) return &object->as.module->scope;
    if (object->kind == OBJECT_CLASS) return object->as.class->scope;
    const Function *function = outer ? defined_function(outer, name) : NULL;
    if (!function) return NULL;
    const Scope *scope = probe_function(ev, function);
    note_defaults(ev, function, scope);
    return scope;
}

/* An imported name is decorated in the module that defined it. */
static Object *hidden_anywhere(Evaluator *ev, const Object *object) {
    MAP_EACH (entry, ev->program->by_path) {
        const Scope *scope = &((const Module *)(*entry)->value)->scope;
        MAP_EACH (each, scope->decorated)
            if (((const Decorated *)(*each)->value)->result == object && !is_unknown(object))
                return hidden_kernel(ev, scope, (*each)->key);
    }
    return NULL;
}

Object *find_by_name(Evaluator *ev, Module *module, const char *name) {
    const Scope *scope = &module->scope;
    Object *owner = module->object;
    if (module->main_block && starts_with(name, "__main__.")) {
        scope = probe_function(ev, module->main_block);
        owner = ev->none;
        name += sizeof "__main__";
    }
    for (const char *at = name;; at += strcspn(at, ".") + 1) {
        Symbol part = intern_bytes(ev->c, (Bytes){at, strcspn(at, ".")});
        Object *object = scope ? scope_own(ev, scope, part) : NULL;
        if (!object || (owner->kind == OBJECT_CLASS && !strchr(at, '.')))
            object = object_attribute(ev, owner, part, (Span){0});
        ev->raised = NULL;
        if (!object) return NULL;
        if (!strchr(at, '.')) {
            Object *kernel = scope ? hidden_kernel(ev, scope, part) : NULL;
            if (!kernel && object->kind != OBJECT_JIT) kernel = hidden_anywhere(ev, object);
            return kernel ? kernel : object;
        }
        scope = scope_inside(ev, scope, part, object);
        owner = object;
    }
}
