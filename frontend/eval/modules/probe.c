/* Finds things by dotted name, inside functions too. To look inside one, its body is run with the
 * arguments of the file's own calls, in the forgiving way of a module's top level. */
#include <string.h>

#include "compiler/base/process.h"
#include "frontend/eval/flow/flow.h"
#include "frontend/syntax/binding.h"
#include "frontend/syntax/private_names.h"

void note_started(Evaluator *ev, Asts body) {
    if (body.count) map_put(ev->arena, &ev->program->started, body.items, (void *)body.items);
}

bool was_started(const Evaluator *ev, const Function *function) {
    return map_get(&ev->program->started, function_body(function->tree).items);
}

static bool note_device_code(void *ev, const Object *object) {
    if (object_function(object)) note_started(ev, function_body(object_function(object)->tree));
    return false;
}

Object *function_named(Evaluator *ev, const char *name) {
    Object *object = ev->program->main->object;
    Strings parts = split_list(ev->arena, name, '.');
    VEC_EACH (part, parts)
        if (object) object = peek_attribute(ev, object, intern(ev->c, *part));
    return object && object_function(object) ? object : NULL;
}

/* Device code cannot change a table: the compiler sees all of it, and refuses such a store. */
void skip_uncalled(Evaluator *ev, Objects functions) {
    Object *compiled = object_new(ev->arena, OBJECT_TUPLE);
    VEC_EACH (name, ev->setup.requested)
        if (function_named(ev, *name))
            VEC_PUSH(ev->arena, compiled->as.items, function_named(ev, *name));
    VEC_EACH (function, functions)
        if ((*function)->kind == OBJECT_JIT) VEC_PUSH(ev->arena, compiled->as.items, *function);
    object_reaches(ev, compiled, note_device_code, ev);
    Objects uncalled = {0};
    VEC_EACH (each, functions) {
        const Function *function = object_function(*each);
        /* A module's `__getattr__` binds only the names that are missing. */
        if (!string_equal(function->dotted_name, "__getattr__") && !was_started(ev, function))
            VEC_PUSH(ev->arena, uncalled, *each);
    }
    skip_functions(ev, uncalled);
}

typedef struct {
    Objects values; /* one for each parameter; NULL where it is not known */
    bool was_made;
} NotedCall;

static void agree(Objects *known, Objects more) {
    for (size_t i = 0; i < known->count; i++)
        if (!known->items[i] || !more.items[i] || !are_same(known->items[i], more.items[i]))
            known->items[i] = NULL;
}

/* A call that is made shows more than reading it does. */
static void record_call(Evaluator *ev, Function *function, Span span, NotedCall call) {
    const void *place = span_text(span).data;
    NotedCall *earlier = map_get(&function->calls, place);
    if (earlier && earlier->was_made == call.was_made)
        agree(&earlier->values, call.values);
    else if (!earlier || call.was_made)
        map_put(ev->arena, &function->calls, place, arena_copy(ev->arena, &call, sizeof call));
}

void note_call(Evaluator *ev, Function *function, const Scope *scope, Span call) {
    Asts parameters = ast_parameter_list(ev->arena, function->tree);
    Objects values = {0};
    VEC_EACH (each, parameters)
        VEC_PUSH(ev->arena, values, map_get(&scope->names, (*each)->as.named.name));
    record_call(ev, function, call, (NotedCall){values, true});
}

static Object *unmade_argument(Evaluator *ev, const Scope *caller, const Ast *node) {
    const Ast *plain = node->kind == AST_UNARY ? node->as.binary.right : node;
    return plain->kind == AST_CONSTANT ? evaluate_literals(ev, node) : peek_value(ev, caller, node);
}

void note_unmade_call(Evaluator *ev, Function *function, const Scope *caller, const Ast *call) {
    if (!defines_functions(ev, function->tree) || function->tree->kind == AST_LAMBDA) return;
    Asts given = call->as.call.args;
    given.capacity = 0;
    Symbols keywords = {0};
    bool is_spread = false;
    VEC_EACH (each, given) is_spread |= (*each)->kind == AST_STARRED;
    VEC_EACH (keyword, call->as.call.keywords) {
        is_spread |= !(*keyword)->as.named.name;
        VEC_PUSH(ev->arena, keywords, (*keyword)->as.named.name);
        VEC_PUSH(ev->arena, given, (*keyword)->as.named.value);
    }
    Binding binding =
        is_spread ? (Binding){.problem = ""}
                  : bind_arguments(ev->arena, function->tree, call->as.call.args.count, keywords);
    Objects values = {0};
    for (size_t i = 0; i < function->defaults.count; i++)
        VEC_PUSH(ev->arena, values,
                 binding.problem || i == binding.star || i == binding.star_star ? NULL
                 : binding.argument[i] == BINDING_DEFAULT
                     ? function->defaults.items[i]
                     : unmade_argument(ev, caller, given.items[binding.argument[i]]));
    record_call(ev, function, call->span, (NotedCall){values, false});
}

/* What all the file's calls give the parameters; with no call, the defaults. */
static Objects given_values(Evaluator *ev, const Function *function) {
    Objects values = {0};
    MAP_EACH (entry, function->calls) {
        Objects more = ((const NotedCall *)(*entry)->value)->values;
        if (!values.count) values = object_sequence(ev->arena, OBJECT_TUPLE, more)->as.items;
        agree(&values, more);
    }
    return function->calls.entries.count ? values : function->defaults;
}

static void bind_parameters(Evaluator *ev, Scope *scope, const Function *function) {
    Asts parameters = ast_parameter_list(ev->arena, function->tree);
    Objects values = given_values(ev, function);
    const char *problem =
        function->calls.entries.count ? ", and the file's calls do not show one value for it" : "";
    for (size_t i = 0; i < parameters.count; i++) {
        Symbol name = parameters.items[i]->as.named.name;
        Object *value = values.items[i];
        if (!value || (is_unknown(value) && !value->as.unknown.assumable))
            value = object_unknown(ev->arena, parameters.items[i]->span,
                                   "`%s` is a parameter of `%s`%s", name, function->dotted_name,
                                   problem);
        scope_bind(ev, scope, name, value);
    }
}

static bool is_function_object(void *function, const Object *object) {
    return object_function(object) == function;
}

/* Running the `__main__` block makes its calls, which then show their arguments. */
static void make_calls_of(Evaluator *ev, const Function *function) {
    Module *module = ev->program->main;
    if (module->main_block && function != module->main_block && function->defaults.count &&
        code_reaches(ev, &module->scope, module->main_block->tree, is_function_object,
                     (void *)function))
        probe_function(ev, module->main_block);
}

/* It may run again, and so may the functions that it has defined. If nothing called it, the first
 * has been allowed for. */
static void skip_other_runs(Evaluator *ev, const Function *function, const Scope *scope) {
    Object *again = object_new(ev->arena, OBJECT_FUNCTION);
    again->as.function = (Function *)function;
    Objects inner = {0};
    MAP_EACH (binding, scope->names) {
        const Function *defined = (*binding)->value ? object_function((*binding)->value) : NULL;
        if (defined && defined->scope == scope) VEC_PUSH(ev->arena, inner, (*binding)->value);
    }
    if (was_started(ev, function)) skip_functions(ev, OBJECTS(again));
    skip_uncalled(ev, inner);
}

Scope *probe_function(Evaluator *ev, const Function *function) {
    Scope *scope = map_get(&ev->program->probes, function);
    if (scope) return scope;
    make_calls_of(ev, function);
    scope = scope_new(ev, SCOPE_FUNCTION, function->scope, function->dotted_name);
    scope->is_probe = true;
    scope->probed = function;
    map_put(ev->arena, &ev->program->probes, function, scope);
    ev->running = function->scope->module;
    bind_parameters(ev, scope, function);
    run_block(ev, scope, function->tree->as.def->body);
    skip_other_runs(ev, function, scope);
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
    if (first && !function->calls.entries.count)
        diag_remark(&ev->c->diags, "default-argument", function->tree->as.def->name_span,
                    "`%s` is taken with its default for %s; `-D %s.%s=VALUE` sets another",
                    function->dotted_name, text_string(&names), function->dotted_name, first);
}

static const Scope *scope_inside(Evaluator *ev, const Scope *outer, Symbol name,
                                 const Object *object) {
    const Function *function = outer ? defined_function(outer, name) : NULL;
    if (object->kind == OBJECT_MODULE && !function) return &object->as.module->scope;
    if (object->kind == OBJECT_CLASS) return object->as.class->scope;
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
        if (owner->kind == OBJECT_CLASS) part = mangled(ev->c, owner->as.class->name, part);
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
