/* Python's scoping: which variable a name means, and what inner functions capture. */
#include "frontend/ssa/builder.h"

typedef struct {
    Compiler *c;
    Definition *function;
    const Definition *outer;
    Symbols globals, nonlocals;
} Declaring;

static void add_declared(void *context, const Ast *node) {
    Declaring *d = context;
    Symbols *list = node->kind == AST_GLOBAL     ? &d->globals
                    : node->kind == AST_NONLOCAL ? &d->nonlocals
                                                 : NULL;
    if (list)
        VEC_EACH (name, node->as.names) VEC_PUSH(d->c->arena, *list, *name);
    if (node->kind != AST_FUNCTION) ast_each_child(node, add_declared, d);
}

static void add_bound(void *context, Symbol name, Span span) {
    Declaring *d = context;
    if (symbols_contain(d->globals, name) || symbols_contain(d->nonlocals, name)) return;
    Arena *arena = d->c->arena;
    Variable *variable = map_get(&d->function->visible, name);
    if (!variable) {
        variable = ARENA_NEW(arena, Variable);
        *variable = (Variable){.name = name, .owner = d->function};
        map_put(arena, &d->function->visible, name, variable);
        VEC_PUSH(arena, d->function->own, variable);
        VEC_PUSH(arena, d->function->ssa.variables, name);
    }
    variable->times_bound++;
    if (span.begin > variable->last_bound) variable->last_bound = span.begin;
}

static bool add_once(Arena *arena, Variables *list, Variable *variable) {
    if (has_variable(*list, variable)) return false;
    VEC_PUSH(arena, *list, variable);
    return true;
}

/* The variable from around the function that `name` means in it, or NULL. */
static Variable *capture(Declaring *d, Symbol name) {
    Variable *variable = map_get(&d->function->visible, name);
    if (variable) return variable->owner == d->function ? NULL : variable;
    variable = symbols_contain(d->globals, name) ? NULL : map_get(&d->outer->visible, name);
    if (!variable) return NULL;
    map_put(d->c->arena, &d->function->visible, name, variable);
    VEC_PUSH(d->c->arena, d->function->captures, variable);
    return variable;
}

static void find_captures(void *context, const Ast *node) {
    Declaring *d = context;
    if (node->kind == AST_NAME) capture(d, node->as.name);
    for (size_t i = 0; node->kind == AST_NONLOCAL && i < node->as.names.count; i++) {
        Variable *variable = capture(d, node->as.names.items[i]);
        if (variable) add_once(d->c->arena, &d->function->nonlocals, variable);
    }
    ast_each_child(node, find_captures, d);
}

Definition *new_definition(Compiler *c, const Function *owner, const Ast *tree,
                           const Definition *outer) {
    Declaring d = {.c = c, .function = ARENA_NEW(c->arena, Definition), .outer = outer};
    d.function->ssa = (SsaFunction){.owner = owner, .tree = tree};
    Asts body = d.function->body = outer ? function_body(tree) : with_local_containers(c, owner);
    Asts parameters = ast_parameter_list(c->arena, tree);
    VEC_EACH (parameter, parameters) add_bound(&d, (*parameter)->as.named.name, (*parameter)->span);
    VEC_EACH (node, body) add_declared(&d, *node);
    VEC_EACH (node, body) ast_each_binding(c, *node, add_bound, &d);
    if (outer)
        VEC_EACH (node, body) find_captures(&d, *node);
    return d.function;
}

Variable *find_variable(const Builder *s, Symbol name) {
    return map_get(&s->function->visible, name);
}

Definition *named_function(const Builder *s, const Ast *node) {
    const Variable *variable = node->kind == AST_NAME ? find_variable(s, node->as.name) : NULL;
    return variable ? variable->function : NULL;
}

/* To call the inner functions that it names, a function needs what they capture too. Returns
 * whether that added anything. */
static bool inherit_captures(Arena *arena, Definition *function) {
    bool grew = false;
    for (size_t i = 0; i < function->captures.count; i++) {
        const Definition *callee = function->captures.items[i]->function;
        if (!callee || callee == function) continue;
        VEC_EACH (variable, callee->captures)
            grew |= add_once(arena, &function->captures, *variable);
        VEC_EACH (variable, callee->nonlocals)
            grew |= add_once(arena, &function->nonlocals, *variable);
    }
    return grew;
}

Definition *inner_definition(Builder *s, const Ast *tree) {
    Definition *inner = map_get(&s->definitions, tree);
    if (inner) return inner;
    inner = new_definition(s->c, s->function->ssa.owner, tree, s->function);
    inherit_captures(s->arena, inner);
    map_put(s->arena, &s->definitions, tree, inner);
    return inner;
}

static void name_inner_functions(void *context, const Ast *node) {
    Builder *s = context;
    bool assigns = node->kind == AST_ASSIGN && node->as.assign.targets.count == 1 &&
                   node->as.assign.targets.items[0]->kind == AST_NAME;
    const Ast *tree = assigns ? node->as.assign.value : node;
    if (tree->kind != AST_FUNCTION && tree->kind != AST_LAMBDA) {
        if (tree->kind != AST_CLASS) ast_each_child(node, name_inner_functions, s);
        return;
    }
    if ((!assigns && tree->kind == AST_LAMBDA) || tree->as.def->decorators.count) return;
    Variable *variable =
        find_variable(s, assigns ? node->as.assign.targets.items[0]->as.name : tree->as.def->name);
    if (!variable || variable->owner != s->function || variable->times_bound != 1) return;
    variable->function = inner_definition(s, tree);
    variable->function->is_named = true;
}

void declare_inner_functions(Builder *s) {
    VEC_EACH (statement, s->function->body) name_inner_functions(s, *statement);
    for (bool grew = true; grew;) {
        grew = false;
        MAP_EACH (entry, s->definitions) grew |= inherit_captures(s->arena, (*entry)->value);
    }
}

typedef struct {
    Builder *s;
    Variables list;
    Map seen;
} Assigned;

static void add_variable(Assigned *found, Variable *variable) {
    if (!variable || map_get(&found->seen, variable)) return;
    map_put(found->s->arena, &found->seen, variable, variable);
    VEC_PUSH(found->s->arena, found->list, variable);
}

static void add_assigned(void *context, Symbol name, Span span) {
    (void)span;
    Assigned *found = context;
    add_variable(found, find_variable(found->s, name));
}

static void add_assigned_by_calls(void *context, const Ast *node) {
    Assigned *found = context;
    const Definition *inner = named_function(found->s, node);
    if (inner)
        VEC_EACH (variable, inner->nonlocals) add_variable(found, *variable);
    ast_each_child(node, add_assigned_by_calls, found);
}

Variables assigned_variables(Builder *s, Asts code) {
    Assigned found = {.s = s};
    bool may_call_inner = s->definitions.entries.count || s->function->nonlocals.count;
    VEC_EACH (node, code) {
        ast_each_binding(s->c, *node, add_assigned, &found);
        if (may_call_inner) add_assigned_by_calls(&found, *node);
    }
    Variables changed = s->function->has_changes ? changed_variables(s, code) : (Variables){0};
    VEC_EACH (variable, changed) add_variable(&found, *variable);
    return found.list;
}
