/* Makes and calls functions. */
#include "frontend/eval/values.h"
#include "frontend/syntax/binding.h"

Object *make_function(Evaluator *ev, Scope *scope, const Ast *tree) {
    Function *function = ARENA_NEW(ev->arena, Function);
    *function = (Function){.tree = tree, .scope = scope};
    function->dotted_name = arena_printf(ev->arena, "%s%s", scope->prefix, tree->as.def->name);
    Asts defaults = parameter_defaults(ev->arena, tree);
    VEC_EACH (node, defaults)
        VEC_PUSH(ev->arena, function->defaults, *node ? evaluate(ev, scope, *node) : NULL);
    Object *object = object_new(ev->arena, OBJECT_FUNCTION);
    object->as.function = function;
    return object;
}

static Object *parameter_value(Evaluator *ev, const Function *function, const Binding *binding,
                               size_t index, const Arguments *arguments) {
    Object *const *values = arguments->values.items;
    if (index == binding->star) {
        Object *tuple = object_new(ev->arena, OBJECT_TUPLE);
        VEC_EACH (extra, binding->extra_positional)
            VEC_PUSH(ev->arena, tuple->as.items, values[*extra]);
        return tuple;
    }
    if (index == binding->star_star) {
        Object *dict = object_dict(ev->arena);
        VEC_EACH (extra, binding->extra_keywords) {
            Symbol keyword = arguments->keywords.items[*extra - positional_count(arguments)];
            dict_put(ev->arena, dict->as.dict, object_string(ev->arena, bytes_of(keyword)),
                     values[*extra]);
        }
        return dict;
    }
    return binding->argument[index] == BINDING_DEFAULT ? function->defaults.items[index]
                                                       : values[binding->argument[index]];
}

static Object *call_function(Evaluator *ev, const Function *function, const Arguments *arguments) {
    const Ast *tree = function->tree;
    Object *result = spend(ev, arguments->span, 1);
    if (result) return result;
    if (ev->depth >= LIMIT_CALL_DEPTH)
        return raise_exception(ev, arguments->span, "RecursionError",
                               "calls are nested more than %d deep", LIMIT_CALL_DEPTH);
    Binding binding =
        bind_arguments(ev->arena, tree, positional_count(arguments), arguments->keywords);
    if (binding.problem)
        return raise_exception(ev, arguments->span, "TypeError", "`%s` %s", tree->as.def->name,
                               binding.problem);
    Scope *scope = scope_new(ev, SCOPE_FUNCTION, function->scope, function->dotted_name);
    for (size_t i = 0; i < binding.parameters.count; i++)
        scope_bind(ev, scope, binding.parameters.items[i]->as.named.name,
                   parameter_value(ev, function, &binding, i, arguments));
    ev->depth++;
    if (tree->kind == AST_LAMBDA)
        result = evaluate(ev, scope, tree->as.def->value);
    else
        result =
            execute_block(ev, scope, tree->as.def->body) == FLOW_RETURN ? ev->returned : ev->none;
    ev->depth--;
    return ev->raised ? ev->raised : result;
}

static Object *call_partial(Evaluator *ev, const Object *partial, const Arguments *later) {
    const Arguments *both[] = {partial->as.partial.first, later};
    Arguments all = {.span = later->span};
    for (size_t part = 0; part < 2; part++)
        for (size_t i = 0; i < positional_count(both[part]); i++)
            VEC_PUSH(ev->arena, all.values, both[part]->values.items[i]);
    for (size_t part = 0; part < 2; part++) {
        VEC_EACH (keyword, both[part]->keywords) {
            if (part == 0 && symbols_contain(later->keywords, *keyword)) continue;
            VEC_PUSH(ev->arena, all.keywords, *keyword);
            VEC_PUSH(ev->arena, all.values, argument(both[part], SIZE_MAX, *keyword));
        }
    }
    return call_object(ev, partial->as.partial.callee, &all);
}

Object *call_object(Evaluator *ev, Object *callee, const Arguments *arguments) {
    switch (callee->kind) {
    case OBJECT_UNKNOWN: return callee;
    case OBJECT_FUNCTION: return call_function(ev, callee->as.function, arguments);
    case OBJECT_PARTIAL: return call_partial(ev, callee, arguments);
    case OBJECT_LIBRARY: return call_library(ev, callee->as.library, arguments);
    case OBJECT_TYPE: return call_type(ev, callee, arguments);
    case OBJECT_JIT:
        if (!callee->as.jit->function) return decorate(ev, callee->as.jit, arguments);
        return object_unknown(ev->arena, arguments->span,
                              "compiled functions are not run at compile time");
    case OBJECT_CLASS:
        return object_unknown(ev->arena, arguments->span, "instances are not made at compile time");
    default:
        return raise_exception(ev, arguments->span, "TypeError", "%s cannot be called",
                               object_description(callee));
    }
}
