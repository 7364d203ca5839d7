/* Gives each part of a statement or expression its use. */
#include "frontend/eval/skip/walk.h"
#include "frontend/syntax/binding.h"

typedef struct Counter {
    Symbol name;
    const struct Counter *outer;
} Counter;

typedef struct {
    const Place *at;
    Use use;
} Parts;

static void walk_statement(const Place *outer, const Ast *node);

static void walk_part(void *context, const Ast *node) {
    const Parts *parts = context;
    if (ast_is_expression(node))
        walk_expression(parts->at, node, parts->use);
    else
        walk_statement(parts->at, node);
}

static void walk_parts(const Place *at, const Ast *node, Use use) {
    ast_each_child(node, walk_part, &(Parts){at, use});
}

/* Last first, which is how uses flow. A lambda's code is its result. */
void walk_code(const Place *at, Asts code) {
    for (size_t i = code.count; i-- > 0;)
        if (code.items[i]) walk_part(&(Parts){at, at->result}, code.items[i]);
}

/* The use of a container, given that of an item. */
static Use container_use(Use item, size_t axes) {
    axes += item.axes;
    return unless_only_read(item, (Use){USE_ITEMS, axes < ALL_AXES ? (unsigned)axes : ALL_AXES});
}

static bool is_library_call(const Place *at, const Ast *node, const char *names) {
    const Object *callee = node->kind == AST_CALL ? resolve(at, node->as.call.callee) : NULL;
    return callee && callee->kind == OBJECT_LIBRARY && has_word(names, callee->as.library);
}

/* Whether an index surely takes away its axis, or else copies. A slice would do neither. */
static bool is_numeric(const Place *at, const Ast *node) {
    if (node->kind == AST_CONSTANT) return node->as.literal.kind == LITERAL_INT;
    if (node->kind == AST_BINARY && node->as.binary.op == OP_ADD)
        return is_numeric(at, node->as.binary.left) || is_numeric(at, node->as.binary.right);
    if (node->kind == AST_BINARY || node->kind == AST_UNARY || node->kind == AST_COMPARE)
        return node->kind != AST_BINARY || node->as.binary.left->kind != AST_TUPLE;
    for (const Counter *counter = at->counters; counter; counter = counter->outer)
        if (node->kind == AST_NAME && node->as.name == counter->name) return true;
    const Object *known = resolve(at, node);
    return known ? is_index(known) : is_library_call(at, node, " builtins.int builtins.len ");
}

static size_t axes_taken(const Place *at, const Ast *key) {
    Asts parts = key->kind == AST_TUPLE ? key->as.items : ONE_STATEMENT(key);
    VEC_EACH (part, parts)
        if (!is_numeric(at, *part)) return 0;
    return parts.count;
}

static void walk_subscript(const Place *at, const Ast *node, Use use) {
    const Ast *container = node->as.pair.first, *key = node->as.pair.second;
    const char *name = ast_dotted_name(at->walk->arena, container);
    if (name && string_equal(name, "sys.modules")) use_object(at, at->scope->module->object, use);
    walk_expression(at, container, container_use(use, axes_taken(at, key)));
    walk_expression(at, key, READ);
}

/* Gives the use of the value that is assigned. */
static Use walk_target(const Place *at, const Ast *target) {
    Use use = READ;
    switch (target->kind) {
    case AST_NAME: return bind_name(at, target->as.name);
    case AST_STARRED: return unless_only_read(walk_target(at, target->as.value), ESCAPES);
    case AST_ATTRIBUTE: bind_attribute(at, target); return ESCAPES;
    case AST_SUBSCRIPT:
        walk_expression(at, target->as.pair.first, ESCAPES);
        walk_expression(at, target->as.pair.second, COPIED);
        return ESCAPES;
    default:
        VEC_EACH (item, target->as.items) worsen(&use, container_use(walk_target(at, *item), 1));
        return use;
    }
}

/* Gives the place inside the loop, where the target may be known to count. */
static Place walk_iteration(const Place *at, const Ast *target, const Ast *iterable, Asts body) {
    Evaluator *ev = at->walk->ev;
    Place inside = *at;
    walk_expression(at, iterable, container_use(walk_target(at, target), 1));
    if (target->kind != AST_NAME || !is_library_call(at, iterable, " builtins.range numba.prange "))
        return inside;
    VEC_EACH (statement, body)
        if (ast_binding_count(ev->c, *statement, target->as.name)) return inside;
    Counter counter = {target->as.name, at->counters};
    inside.counters = arena_copy(at->walk->arena, &counter, sizeof counter);
    return inside;
}

static Place enter_scope(const Place *at, const Ast *node) {
    Evaluator *ev = at->walk->ev;
    Place inside = *at;
    inside.scope = map_get(&at->body->scopes, node);
    if (inside.scope) return inside;
    inside.scope = unrun_scope(ev, at->scope, node);
    map_put(at->walk->arena, &at->body->scopes, node, inside.scope);
    add_variables(at->walk, at->body, inside.scope);
    return inside;
}

static void walk_comprehension(const Place *at, const Ast *node, Use use) {
    Place inside = enter_scope(at, node);
    inside.is_lasting |= node->kind == AST_GENERATOR && (use.flags & USE_ITSELF);
    /* The first iterable is read outside, where a class's names show. */
    const Ast *first = node->as.comp.generators.items[0];
    walk_expression(at, first->as.generator.iterable,
                    container_use(walk_target(&inside, first->as.generator.target), 1));
    VEC_EACH (each, node->as.comp.generators) {
        inside = walk_iteration(&inside, (*each)->as.generator.target,
                                (*each)->as.generator.iterable, (Asts){0});
        VEC_EACH (test, (*each)->as.generator.conditions) walk_expression(&inside, *test, READ);
    }
    if (node->as.comp.key) walk_expression(&inside, node->as.comp.key, COPIED);
    walk_expression(&inside, node->as.comp.value, unless_only_read(use, ESCAPES));
}

static bool is_compiled(const Place *at, const Ast *node) {
    const Ast *decorator =
        node->as.def->decorators.count ? VEC_LAST(node->as.def->decorators) : NULL;
    const Object *known =
        decorator ? resolve(at, decorator->kind == AST_CALL ? decorator->as.call.callee : decorator)
                  : NULL;
    return known && (is_entry_decorator(NULL, known) || is_library(known, "numba.njit"));
}

/* A function that is used at all may be called, with anything, and later too. */
static void walk_definition(const Place *at, const Ast *node, Use use) {
    if (is_compiled(at, node)) return;
    VEC_EACH (decorator, node->as.def->decorators) walk_expression(at, *decorator, CALLED);
    VEC_EACH (base, node->as.def->bases) walk_expression(at, *base, CALLED);
    if (node->kind != AST_CLASS && is_only_read(use) && !node->as.def->decorators.count) return;
    if (node->kind != AST_CLASS) walk_code(at, parameter_defaults(at->walk->arena, node));
    Place inside = enter_scope(at, node);
    inside.result = ESCAPES;
    inside.counters = NULL;
    inside.is_lasting = true;
    walk_code(&inside, function_body(node));
}

static bool keeps_items(Operator op) {
    return op == OP_ADD || op == OP_MUL || op == OP_BIT_OR;
}

/* `**table` takes the items of a dict, and leaves the dict itself. */
static void walk_dict(const Place *at, const Ast *node, Use use) {
    for (size_t i = 0; i < node->as.mapping.keys.count; i++) {
        const Ast *key = node->as.mapping.keys.items[i];
        if (key) walk_expression(at, key, unless_only_read(use, ESCAPES));
        walk_expression(at, node->as.mapping.values.items[i],
                        unless_only_read(use, key ? ESCAPES : COPIED));
    }
}

void walk_expression(const Place *outer, const Ast *node, Use use) {
    Place here = *outer, *at = &here;
    if (span_is_users(node->span)) here.span = node->span;
    at->walk->ev->steps++;
    switch (node->kind) {
    case AST_NAME: use_name(at, node->as.name, use); break;
    case AST_ATTRIBUTE: use_attribute(at, node, use); break;
    case AST_SUBSCRIPT: walk_subscript(at, node, use); break;
    case AST_CALL: walk_call(at, node, use); break;
    case AST_LAMBDA: walk_definition(at, node, use); break;
    case AST_STARRED: walk_expression(at, node->as.value, container_use(use, 1)); break;
    case AST_NAMED:
        worsen(&use, walk_target(at, node->as.update.target));
        walk_expression(at, node->as.update.value, use);
        break;
    case AST_IF_EXP:
        walk_expression(at, node->as.choice.test, READ);
        walk_expression(at, node->as.choice.body, use);
        walk_expression(at, node->as.choice.orelse, use);
        break;
    case AST_LIST_COMP:
    case AST_SET_COMP:
    case AST_DICT_COMP:
    case AST_GENERATOR: walk_comprehension(at, node, use); break;
    case AST_DICT: walk_dict(at, node, use); break;
    case AST_BOOL_OP: walk_parts(at, node, use); break;
    case AST_BINARY:
        walk_parts(at, node,
                   keeps_items(node->as.binary.op) ? unless_only_read(use, COPIED) : READ);
        break;
    case AST_UNARY:
    case AST_COMPARE:
    case AST_FSTRING:
    case AST_FORMATTED: walk_parts(at, node, READ); break;
    case AST_YIELD:
    case AST_YIELD_FROM: walk_parts(at, node, unless_only_read(at->result, ESCAPES)); break;
    default: walk_parts(at, node, unless_only_read(use, ESCAPES));
    }
}

static void walk_assignment(const Place *at, Asts targets, const Ast *value) {
    Use use = READ;
    VEC_EACH (target, targets) worsen(&use, walk_target(at, *target));
    if (value) walk_expression(at, value, use);
}

static void walk_flow(const Place *at, const Ast *node) {
    const Ast *test = node->as.flow.test;
    Place inside = node->as.flow.target
                       ? walk_iteration(at, node->as.flow.target, test, node->as.flow.body)
                       : *at;
    if (!node->as.flow.target) walk_expression(at, test, READ);
    walk_code(at, node->as.flow.orelse);
    walk_code(&inside, node->as.flow.body);
}

/* Nothing is loaded for skipped code, but it can reach the modules that already are. */
static void walk_import(const Place *at, const Ast *node) {
    Asts aliases = node->kind == AST_IMPORT ? node->as.items : node->as.import_from.names;
    VEC_EACH (alias, aliases) {
        Symbol name;
        Object *value = peek_import(at->walk->ev, at->scope, node, *alias, &name);
        if (!name && !at->walk->own && !imports_only_known_names(node))
            add_loss(at, (Loss){LOSES_NAMES, .scope = &at->scope->module->scope});
        if (!name || (value && value == scope_peek(at->walk->ev, at->scope, name))) continue;
        Use use = bind_name(at, name);
        if (value) use_object(at, value, use);
    }
}

static void bind_captured(void *at, Symbol name, Span span) {
    (void)span;
    bind_name(at, name);
}

static void walk_statement(const Place *outer, const Ast *node) {
    Place here = *outer, *at = &here;
    if (span_is_users(node->span)) here.span = node->span;
    switch (node->kind) {
    case AST_ASSIGN: walk_assignment(at, node->as.assign.targets, node->as.assign.value); break;
    case AST_DELETE: walk_assignment(at, node->as.items, NULL); break;
    case AST_ANN_ASSIGN:
        if (node->as.update.value)
            walk_assignment(at, ONE_STATEMENT(node->as.update.target), node->as.update.value);
        break;
    case AST_AUG_ASSIGN:
        walk_target(at, node->as.update.target);
        walk_expression(at, node->as.update.target, ESCAPES);
        walk_expression(at, node->as.update.value, COPIED);
        break;
    case AST_FUNCTION:
    case AST_ASYNC_FUNCTION:
    case AST_CLASS: walk_definition(at, node, bind_name(at, node->as.def->name)); break;
    case AST_IF:
    case AST_WHILE:
    case AST_FOR:
    case AST_ASYNC_FOR: walk_flow(at, node); break;
    case AST_IMPORT:
    case AST_IMPORT_FROM: walk_import(at, node); break;
    case AST_GLOBAL:
    case AST_NONLOCAL: break;
    case AST_RETURN: walk_parts(at, node, at->result); break;
    case AST_EXPRESSION:
    case AST_ASSERT: walk_parts(at, node, READ); break;
    case AST_WITH_ITEM:
        if (node->as.pair.second) walk_target(at, node->as.pair.second);
        walk_expression(at, node->as.pair.first, ESCAPES);
        break;
    case AST_CASE:
    case AST_TYPE_ALIAS:
    case AST_HANDLER:
        ast_each_binding(at->walk->ev->c, node, bind_captured, at);
        walk_parts(at, node, READ);
        break;
    default: walk_parts(at, node, ESCAPES);
    }
}
