/* Makes and calls functions. */
#include "frontend/eval/instance_types.h"
#include "frontend/eval/library/library.h"
#include "frontend/eval/rehearsal/rehearsal.h"
#include "frontend/syntax/binding.h"

enum { CALL_STEPS = 10 }; /* for the memory that its scope takes */

Object *make_function(Evaluator *ev, Scope *scope, const Ast *tree) {
    Function *function = ARENA_NEW(ev->arena, Function);
    *function = (Function){.tree = tree, .scope = scope};
    function->dotted_name = arena_printf(ev->arena, "%s%s", scope->prefix, tree->as.def->name);
    Asts defaults = parameter_defaults(ev->arena, tree);
    VEC_EACH (node, defaults)
        VEC_PUSH(ev->arena, function->defaults, *node ? evaluate(ev, scope, *node) : NULL);
    Object *object = object_new(ev->arena, OBJECT_FUNCTION);
    object->as.function = function;
    if (is_rehearsed(ev, tree)) VEC_PUSH(ev->arena, ev->rehearsal->functions, object);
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

static bool is_jitclass_method(Evaluator *ev, const Ast *tree, const Scope *around) {
    const Object *class =
        span_is_users(tree->span) ? map_get(&value_state(ev)->classes, around) : NULL;
    return class && is_jitclass(ev, class);
}

static Object *run_body(Evaluator *ev, const Ast *tree, Scope *scope, Span call) {
    ValueState *state = value_state(ev);
    Span outer_call = state->user_call;
    bool enters_library = span_is_users(call) && !span_is_users(tree->span);
    if (span_is_users(call)) state->user_call = call;
    bool was_in_jitclass = state->is_in_jitclass;
    state->is_in_jitclass |= is_jitclass_method(ev, tree, scope->outer);
    ev->depth++;
    Object *result = tree->kind == AST_LAMBDA ? evaluate(ev, scope, tree->as.def->value)
                     : execute_block(ev, scope, tree->as.def->body) == FLOW_RETURN ? ev->returned
                                                                                   : ev->none;
    ev->depth--;
    state->user_call = outer_call;
    state->is_in_jitclass = was_in_jitclass;
    if (scope->result)
        result = either(ev, scope->result, result, not_computed(ev, call, "the type of", result));
    if (ev->raised) result = ev->raised;
    scope->result = NULL;
    if (enters_library && is_unknown(result) && !span_is_users(result->as.unknown.span))
        result->as.unknown.span = call;
    return result;
}

/* What is worth working out once for the tree of a function. */
typedef struct {
    Asts parameters;
    bool is_plain; /* all its parameters are positional */
    bool yields;
    bool keeps_scope; /* something that it makes may refer to its scope after it returns */
    unsigned runs;    /* that are under way */
    Scope *spare;     /* from an earlier call, to be used again */
} Summary;

static bool keeps_scope(const Ast *node) {
    return ast_is_definition(node) || node->kind == AST_GENERATOR ||
           (node->kind == AST_NAME && has_word(" eval exec ", node->as.name));
}

static Summary *summary_of(Evaluator *ev, const Ast *tree) {
    Summary *summary = map_get(&value_state(ev)->summaries, tree);
    if (summary) return summary;
    map_put(ev->arena, &ev->values->summaries, tree, summary = ARENA_NEW(ev->arena, Summary));
    const Ast *list = tree->as.def->parameters;
    summary->parameters = ast_parameter_list(ev->arena, tree);
    summary->is_plain = summary->parameters.count == list->as.parameters->positional_only.count +
                                                         list->as.parameters->positional.count;
    summary->yields = has_yield(ev, tree);
    summary->keeps_scope = ast_contains(tree, keeps_scope, NULL);
    return summary;
}

bool defines_functions(Evaluator *ev, const Ast *tree) {
    return summary_of(ev, tree)->keeps_scope;
}

static Scope *scope_for_call(Evaluator *ev, const Function *function, Summary *summary) {
    Scope *scope = summary->spare;
    summary->spare = NULL;
    if (!scope || scope->outer != function->scope)
        return scope_new(ev, SCOPE_FUNCTION, function->scope, function->dotted_name);
    MAP_EACH (entry, scope->names) (*entry)->value = NULL;
    return scope;
}

/* The library's functions take fewer arguments than the real ones, so a misfit proves nothing. */
static Object *misfit(Evaluator *ev, const Ast *tree, const Arguments *arguments,
                      const char *problem) {
    if (span_is_users(tree->span))
        return raise_exception(ev, arguments->span, "TypeError", "`%s` %s", tree->as.def->name,
                               problem);
    Object *why = unknown_within(arguments->values);
    if (!why)
        why = object_unknown(ev->arena, arguments->span, "at compile time, `%s` %s",
                             tree->as.def->name, problem);
    return escape(ev, arguments->values, why);
}

/* NULL, or else what is wrong with the arguments. */
static const char *bind_parameters(Evaluator *ev, const Function *function, const Summary *summary,
                                   Scope *scope, const Arguments *arguments) {
    Asts parameters = summary->parameters;
    bool is_direct = summary->is_plain && !arguments->keywords.count &&
                     arguments->values.count == parameters.count;
    Binding binding = is_direct ? (Binding){0}
                                : bind_arguments(ev->arena, function->tree,
                                                 positional_count(arguments), arguments->keywords);
    for (size_t i = 0; i < parameters.count && !binding.problem; i++)
        scope_bind(ev, scope, parameters.items[i]->as.named.name,
                   is_direct ? arguments->values.items[i]
                             : parameter_value(ev, function, &binding, i, arguments));
    return binding.problem;
}

Object *nested_too_deeply(Evaluator *ev, Span span) {
    return object_unknown(ev->arena, span, "calls are nested more than %d deep", LIMIT_CALL_DEPTH);
}

static Object *call_function(Evaluator *ev, Object *callee, const Arguments *arguments) {
    const Function *function = callee->as.function;
    const Ast *tree = function->tree;
    Summary *summary = summary_of(ev, tree);
    bool is_too_deep = ev->depth >= LIMIT_CALL_DEPTH ||
                       (ev->rehearsal && summary->runs > 1 && span_is_users(tree->span));
    Object *why = spend(ev, arguments->span, CALL_STEPS);
    if (!why && (is_too_deep || tree->kind == AST_ASYNC_FUNCTION))
        why = tree->kind == AST_ASYNC_FUNCTION
                  ? not_computed(ev, arguments->span, "`async` on", callee)
                  : nested_too_deeply(ev, arguments->span);
    if (why) return skip_call(ev, callee, arguments, why);
    Scope *scope = scope_for_call(ev, function, summary);
    const char *problem = bind_parameters(ev, function, summary, scope, arguments);
    if (problem) return misfit(ev, tree, arguments, problem);
    if (summary->keeps_scope && span_is_users(tree->span))
        note_call(ev, callee->as.function, scope, arguments->span);
    if (!ev->rehearsal && is_jitclass_method(ev, tree, scope->outer))
        freeze_globals(ev, &(Jit){.kind = JIT_CPU, .function = callee->as.function},
                       object_unknown(ev->arena, arguments->span, "it is compiled here"), NULL);
    if (summary->yields) return generator_new(ev, tree, scope);
    summary->runs++;
    Object *result = run_body(ev, tree, scope, arguments->span);
    summary->runs--;
    if (!summary->keeps_scope) summary->spare = scope;
    return result;
}

/* A function under `functools.cache` gives the very same object for equal arguments. With one that
 * is unknown it is run, though perhaps it would not be. */
static Object *call_cached(Evaluator *ev, Object *callee, const Arguments *arguments) {
    Object *cache = function_cache(ev->c, callee->as.function);
    if (!cache) return call_function(ev, callee, arguments);
    Object *key =
        call_object(ev, bind_first(ev, host_object(ev, "functools._key"), callee), arguments);
    Object *unknown = cache->kind == OBJECT_DICT ? check_key(ev, key, arguments->span) : cache;
    Object *entry = unknown ? NULL : dict_get(cache->as.dict, key);
    Object *result = entry ? entry->as.items.items[0] : call_function(ev, callee, arguments);
    if (unknown && !ev->raised)
        escape(ev, OBJECTS(result), skip_call(ev, callee, arguments, unknown));
    if (!unknown)
        call_with(ev, host_object(ev, "functools._keep"), OBJECTS(callee, key, result),
                  arguments->span);
    return result;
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

/* Run as Python, it could give other numbers than Numba's; so the user must ask for that. */
static Object *call_compiled(Evaluator *ev, Object *callee, const Arguments *arguments) {
    const Jit *jit = callee->as.jit;
    const char *instead =
        jit->kind == JIT_CPU
            ? arena_printf(ev->arena, ", but `%s.py_func(...)` would be, as plain Python",
                           jit->function->dotted_name)
            : "";
    Object *why = object_unknown(ev->arena, arguments->span,
                                 "compiled functions are not run at compile time%s", instead);
    if (ev->rehearsal) {
        record_launch(ev, jit, arguments);
        return escape(ev, arguments->values, why);
    }
    Object *given = object_sequence(ev->arena, OBJECT_TUPLE, arguments->values);
    bool is_sure = !ev->program->attempts && !ev->condition;
    freeze_globals(ev, jit, ev->condition ? ev->condition : why, is_sure ? given : NULL);
    return skip_call(ev, callee, arguments, why);
}

static Object *call_other(Evaluator *ev, Object *callee, const Arguments *arguments) {
    Object *other;
    switch (callee->kind) {
    case OBJECT_PARTIAL: return call_partial(ev, callee, arguments);
    case OBJECT_LIBRARY: return call_library(ev, callee->as.library, arguments);
    case OBJECT_TYPE: return call_type(ev, callee, arguments);
    case OBJECT_CLASS: return call_class(ev, callee, arguments);
    case OBJECT_JIT:
        return callee->as.jit->function ? call_compiled(ev, callee, arguments)
                                        : decorate(ev, callee->as.jit, arguments);
    case OBJECT_OPAQUE:
        return skip_call(ev, callee, arguments,
                         not_computed(ev, arguments->span, "a call of", callee));
    default:
        other = callee->instance
                    ? class_lookup(object_class(callee), intern(ev->c, "__call__"), NULL)
                    : NULL;
        if (other) return call_object(ev, bind_first(ev, other, callee), arguments);
        return raise_exception(ev, arguments->span, "TypeError", "%s cannot be called",
                               object_description(callee));
    }
}

/* A function of the library may run out of budget half way. */
static Object *call_python(Evaluator *ev, Object *callee, const Arguments *arguments) {
    Object *result = call_cached(ev, callee, arguments);
    bool is_library = !span_is_users(callee->as.function->tree->span);
    Object *exceeded = is_library ? spend(ev, arguments->span, 0) : NULL;
    return exceeded ? escape(ev, arguments->values, exceeded) : result;
}

Object *call_object(Evaluator *ev, Object *callee, const Arguments *arguments) {
    if (ev->raised) return ev->raised;
    if (is_unknown(callee)) return skip_call(ev, callee, arguments, callee);
    Object *typed = ev->rehearsal ? typed_call(ev, callee, arguments) : NULL;
    if (typed) return typed;
    if (callee->kind == OBJECT_FUNCTION) return call_python(ev, callee, arguments);
    Object *why = descend(ev, arguments->span);
    return why ? skip_call(ev, callee, arguments, why)
               : leave(ev, call_other(ev, callee, arguments));
}
