/* Whole functions to SSA, inner ones included. An inner function takes the variables that it
 * captures as extra parameters, and gives back those that it assigns. */
#include "frontend/ssa/builder.h"
#include "frontend/syntax/binding.h"

typedef struct {
    Compiler *c;
    Symbols bound, globals, nonlocals;
    Map times_bound;
} Names;

static void add_bound(void *context, Symbol name, Span span) {
    (void)span;
    Names *names = context;
    size_t *times = map_get(&names->times_bound, name);
    if (!times) {
        map_put(names->c->arena, &names->times_bound, name,
                times = ARENA_NEW(names->c->arena, size_t));
        VEC_PUSH(names->c->arena, names->bound, name);
    }
    ++*times;
}

static void add_declared(void *context, const Ast *node) {
    Names *names = context;
    if (node->kind == AST_GLOBAL)
        VEC_EACH (name, node->as.names) VEC_PUSH(names->c->arena, names->globals, *name);
    if (node->kind == AST_NONLOCAL)
        VEC_EACH (name, node->as.names) VEC_PUSH(names->c->arena, names->nonlocals, *name);
    if (node->kind != AST_FUNCTION) ast_each_child(node, add_declared, names);
}

static Names names_of(Compiler *c, const Ast *tree) {
    Names names = {.c = c};
    Asts parameters = ast_parameter_list(c->arena, tree);
    VEC_EACH (parameter, parameters)
        add_bound(&names, (*parameter)->as.named.name, (*parameter)->span);
    if (tree->as.def->value) ast_each_binding(c, tree->as.def->value, add_bound, &names);
    VEC_EACH (statement, tree->as.def->body) {
        ast_each_binding(c, *statement, add_bound, &names);
        add_declared(&names, *statement);
    }
    return names;
}

static bool is_own_variable(const Names *names, Symbol name) {
    return map_get(&names->times_bound, name) && !symbols_contain(names->globals, name) &&
           !symbols_contain(names->nonlocals, name);
}

typedef struct {
    Builder *outer;
    SsaFunction *inner;
    Names names;
} Capturing;

static void capture(Capturing *search, Symbol name) {
    SsaFunction *inner = search->inner;
    bool is_free =
        !is_own_variable(&search->names, name) && !symbols_contain(search->names.globals, name);
    if (is_free && map_get(&search->outer->values, name) && !symbols_contain(inner->captures, name))
        VEC_PUSH(search->outer->arena, inner->captures, name);
}

static void find_captures(void *context, const Ast *node) {
    Capturing *search = context;
    if (node->kind == AST_NAME) capture(search, node->as.name);
    ast_each_child(node, find_captures, search);
}

static void build_body(Builder *s, const Names *names);

const SsaFunction *inner_function(Builder *s, const Ast *tree) {
    SsaFunction *inner = map_get(&s->closures, tree);
    if (inner) return inner;
    inner = ARENA_NEW(s->arena, SsaFunction);
    *inner = (SsaFunction){.owner = s->function->owner, .tree = tree};
    map_put(s->arena, &s->closures, tree, inner);
    Capturing search = {s, inner, names_of(s->c, tree)};
    find_captures(&search, tree);
    VEC_EACH (name, search.names.nonlocals)
        if (symbols_contain(inner->captures, *name)) VEC_PUSH(s->arena, inner->nonlocals, *name);

    /* It can call the inner functions defined before it, so it needs what they capture too. */
    Builder body = {.c = s->c, .arena = s->arena, .ev = s->ev, .function = inner};
    for (size_t i = 0; i < inner->captures.count; i++) {
        const SsaFunction *sibling = map_get(&s->inner, inner->captures.items[i]);
        if (!sibling) continue;
        bool reachable = true;
        VEC_EACH (name, sibling->captures) {
            capture(&search, *name);
            reachable &= symbols_contain(inner->captures, *name);
        }
        VEC_EACH (name, sibling->nonlocals)
            if (reachable && !symbols_contain(inner->nonlocals, *name))
                VEC_PUSH(s->arena, inner->nonlocals, *name);
        if (reachable) map_put(s->arena, &body.inner, inner->captures.items[i], sibling);
    }
    build_body(&body, &search.names);
    return inner;
}

static IrNodes captured_values(Builder *s, const SsaFunction *inner) {
    IrNodes values = {0};
    VEC_EACH (name, inner->captures) VEC_PUSH(s->arena, values, map_get(&s->values, *name));
    return values;
}

IrNode *build_closure(Builder *s, const Ast *tree) {
    if (tree->as.def->decorators.count)
        return refuse(s, tree->as.def->decorators.items[0]->span, "a decorator",
                      "an inner function needs none: remove it");
    const SsaFunction *inner = inner_function(s, tree);
    IrNodes args = captured_values(s, inner);
    Asts defaults = parameter_defaults(s->arena, tree);
    VEC_EACH (value, defaults)
        if (*value) VEC_PUSH(s->arena, args, build_expression(s, *value));
    return emit(s, IR_PY_CLOSURE, tree->as.def->name_span, NULL, inner, args);
}

IrNode *refresh_closure(Builder *s, const SsaFunction *inner, IrNode *closure, Span span) {
    IrNodes args = captured_values(s, inner);
    VEC_PUSH(s->arena, args, closure);
    return emit(s, IR_PY_CLOSURE, span, "refresh", inner, args);
}

typedef struct {
    Builder *s;
    const Names *names;
} InnerSearch;

static void find_inner_functions(void *context, const Ast *node) {
    InnerSearch *search = context;
    const Ast *tree = node->kind == AST_ASSIGN ? node->as.assign.value : node;
    if (tree->kind != AST_FUNCTION && tree->kind != AST_LAMBDA) {
        ast_each_child(node, find_inner_functions, search);
        return;
    }
    const Ast *target = node->kind == AST_ASSIGN ? node->as.assign.targets.items[0] : NULL;
    Symbol name = !target ? tree->as.def->name : target->kind == AST_NAME ? target->as.name : NULL;
    if (is_own_variable(search->names, name) &&
        *(size_t *)map_get(&search->names->times_bound, name) == 1)
        map_put(search->s->arena, &search->s->inner, name, inner_function(search->s, tree));
}

static void build_body(Builder *s, const Names *names) {
    const Ast *tree = s->function->tree;
    Span name_span = tree->as.def->name_span;
    s->b = ir_new_function(s->arena, tree->as.def->name, name_span);
    s->function->body = s->b.fn;
    s->function->variables = names->bound;
    IrNode *unbound = emit(s, IR_PY_UNBOUND, name_span, NULL, NULL, (IrNodes){0});
    VEC_EACH (name, names->bound)
        if (is_own_variable(names, *name)) bind_variable(s, *name, unbound);
    VEC_EACH (name, s->function->captures)
        bind_variable(s, *name, ir_add_parameter(&s->b, NULL, NULL));
    Asts parameters = ast_parameter_list(s->arena, tree);
    VEC_EACH (parameter, parameters) {
        s->b.span = (*parameter)->span;
        bind_variable(s, (*parameter)->as.named.name, ir_add_parameter(&s->b, NULL, NULL));
    }
    VEC_EACH (statement, tree->as.def->body)
        find_inner_functions(&(InnerSearch){s, names}, *statement);
    build_block(s, tree->as.def->body);
    const Ast *value = tree->as.def->value;
    build_return(s, value ? value->span : name_span, value ? build_expression(s, value) : NULL);
}

const SsaFunction *build_ssa(Compiler *c, Evaluator *ev, const Function *function) {
    SsaFunction *result = ARENA_NEW(c->arena, SsaFunction);
    *result = (SsaFunction){.owner = function, .tree = function->tree};
    Names names = names_of(c, function->tree);
    build_body(&(Builder){.c = c, .arena = c->arena, .ev = ev, .function = result}, &names);
    return result;
}
