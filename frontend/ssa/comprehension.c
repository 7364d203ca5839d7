/* Comprehensions to SSA. As in CPython, each becomes an inner function that is given its first
 * iterable. It takes one of three forms:
 *
 *     (f(x) for x in xs)               a sequence: _pyk.map(lambda x: f(x), xs)
 *     [f(x) for x in xs if c]          a loop that appends to a list
 *     sum(f(x) for x in xs if c)       a loop that calls `state, is_done = step(state, f(x))`,
 * where `sum` provides the step, and so needs no memory */
#include "frontend/ssa/builder.h"

/* Makes syntax at the place of one comprehension. */
typedef struct {
    Builder *s;
    const Ast *whole;
} Author;

static Ast *made(Author a, Ast model) {
    model.span = a.whole->span;
    return arena_copy(a.s->arena, &model, sizeof model);
}

static Asts kept(Author a, Asts nodes) {
    return (Asts){arena_copy(a.s->arena, nodes.items, nodes.count * sizeof(Ast *)), nodes.count, 0};
}

/* No user's variable can have a name that starts with a dot. */
static Ast *name(Author a, const char *text) {
    return made(a, (Ast){AST_NAME, .as.name = intern(a.s->c, text)});
}

static Ast *assignment(Author a, Ast *target, Ast *value) {
    return made(a, (Ast){AST_ASSIGN, .as.assign = {kept(a, NODES(target)), value}});
}

static Ast *call(Author a, Ast *callee, Asts args) {
    return made(a, (Ast){AST_CALL, .as.call = {callee, kept(a, args), {0}}});
}

static Ast *returning(Author a, Ast *value) {
    return made(a, (Ast){AST_RETURN, .as.value = value});
}

static Ast *flow(Author a, AstKind kind, Ast *target, Ast *test, Asts body) {
    return made(a, (Ast){kind, .as.flow = {target, test, kept(a, body), {0}}});
}

static Ast *element_of(Author a) {
    if (a.whole->kind != AST_DICT_COMP) return a.whole->as.comp.value;
    Asts pair = kept(a, NODES(a.whole->as.comp.key, a.whole->as.comp.value));
    return made(a, (Ast){AST_TUPLE, .as.items = pair});
}

/* The comprehension's loops and conditions, around `body`. */
static Ast *loops_around(Author a, Asts body) {
    Asts generators = a.whole->as.comp.generators;
    for (size_t level = generators.count; level--;) {
        const Ast *generator = generators.items[level];
        Asts conditions = generator->as.generator.conditions;
        for (size_t i = conditions.count; i--;)
            body = kept(a, NODES(flow(a, AST_IF, NULL, conditions.items[i], body)));
        Ast *iterable = level ? generator->as.generator.iterable : name(a, ".iterable");
        body = kept(a, NODES(flow(a, AST_FOR, generator->as.generator.target, iterable, body)));
    }
    return body.items[0];
}

static IrNode *build_function(Author a, Asts parameters, Asts body) {
    Arena *arena = a.s->arena;
    Ast *list = made(a, (Ast){.kind = AST_PARAMETERS}),
        *tree = made(a, (Ast){.kind = AST_FUNCTION});
    list->as.parameters = arena_alloc(arena, sizeof *list->as.parameters);
    VEC_EACH (parameter, parameters)
        VEC_PUSH(arena, list->as.parameters->positional,
                 made(a, (Ast){AST_PARAMETER, .as.named.name = (*parameter)->as.name}));
    tree->as.def = arena_alloc(arena, sizeof *tree->as.def);
    tree->as.def->name = intern(a.s->c, "comprehension");
    tree->as.def->name_span = a.whole->span;
    tree->as.def->parameters = list;
    tree->as.def->body = kept(a, body);
    Definition *inner = inner_definition(a.s, tree);
    inner->ssa.is_comprehension = true;
    if (inner->nonlocals.count)
        return refuse(a.s, a.whole->span, "a comprehension that assigns outer variables",
                      "write a `for` loop");
    return build_definition(a.s, tree);
}

static IrNode *build_mapping(Author a, IrNode *iterable) {
    Ast *item = name(a, ".item");
    Ast *target = a.whole->as.comp.generators.items[0]->as.generator.target;
    IrNode *function = build_function(
        a, NODES(item), NODES(assignment(a, target, item), returning(a, element_of(a))));
    return emit_builtin_call(a.s, a.whole->span, "builtins.map", IR_LIST(function, iterable));
}

static IrNode *build_listing(Author a, IrNode *iterable) {
    Ast *items = name(a, ".items");
    Ast *append = made(a, (Ast){AST_ATTRIBUTE, .as.attribute = {items, intern(a.s->c, "append")}});
    Ast *step = made(a, (Ast){AST_EXPRESSION, .as.value = call(a, append, NODES(element_of(a)))});
    IrNode *function = build_function(a, NODES(name(a, ".iterable")),
                                      NODES(assignment(a, items, made(a, (Ast){.kind = AST_LIST})),
                                            loops_around(a, NODES(step)), returning(a, items)));
    return emit_call(a.s, a.whole->span, IR_LIST(function, iterable));
}

static IrNode *build_folding(Author a, IrNode *iterable) {
    Ast *state = name(a, ".state"), *step = name(a, ".step"), *is_done = name(a, ".is_done");
    Ast *both = made(a, (Ast){AST_TUPLE, .as.items = kept(a, NODES(state, is_done))});
    Asts body = NODES(assignment(a, both, call(a, step, NODES(state, element_of(a)))),
                      flow(a, AST_IF, NULL, is_done, NODES(returning(a, state))));
    IrNode *function = build_function(a, NODES(name(a, ".iterable"), state, step),
                                      NODES(loops_around(a, body), returning(a, state)));
    return emit_builtin_call(a.s, a.whole->span, "_pyk.generator", IR_LIST(function, iterable));
}

typedef struct {
    const Builder *s;
    bool found;
} Leak;

/* `:=` binds in the function around, where only an earlier value could show that ours does not. */
static void note_leak(void *context, Symbol bound, Span span) {
    (void)span;
    Leak *leak = context;
    const Variable *variable = find_variable(leak->s, bound);
    leak->found |= variable && variable->times_bound > 1;
}

static bool is_lambda(const Ast *node) {
    return node->kind == AST_LAMBDA;
}

/* A lambda in a list sees the last value of the loop's variable, so that must be a loop. */
bool is_mapping(const Ast *node) {
    Asts generators = node->as.comp.generators;
    const Ast *value = node->as.comp.value;
    return generators.count == 1 && !generators.items[0]->as.generator.conditions.count &&
           !is_lambda(value) && !ast_contains(value, is_lambda, NULL);
}

IrNode *build_comprehension(Builder *s, const Ast *node, bool is_folded) {
    Author a = {s, node};
    Leak leak = {s, false};
    ast_each_binding(s->c, node, note_leak, &leak);
    if (leak.found)
        return refuse(s, node->span,
                      "`:=` in a comprehension, to a name that is assigned elsewhere,",
                      "give it a name of its own");
    const Ast *value = node->as.comp.value;
    if (node->kind == AST_GENERATOR && is_lambda(value) &&
        !value->as.def->parameters->as.parameters->defaults.count)
        return refuse(s, value->span, "a generator of functions", "make it a list, with `[...]`");
    Asts generators = node->as.comp.generators;
    IrNode *iterable = build_expression(s, generators.items[0]->as.generator.iterable);
    if (!is_mapping(node) && is_folded) return build_folding(a, iterable);
    IrNode *items = (is_mapping(node) ? build_mapping : build_listing)(a, iterable);
    if (node->kind == AST_GENERATOR)
        return emit_builtin_call(s, node->span, "_pyk.read_once", IR_LIST(items));
    if (node->kind == AST_LIST_COMP && !is_mapping(node)) return items;
    return emit_builtin_call(s, node->span,
                             node->kind == AST_DICT_COMP ? "builtins.dict" : "builtins.list",
                             IR_LIST(items));
}

IrNode *build_within(Builder *s, const Ast *generator, IrNodes items, Ast *expression) {
    Author a = {s, generator};
    Asts parameters = {0}, body = {0};
    for (size_t i = 0; i < items.count; i++) {
        Ast *target = generator->as.comp.generators.items[i]->as.generator.target;
        VEC_PUSH(s->arena, parameters, name(a, arena_printf(s->arena, ".item%zu", i)));
        VEC_PUSH(s->arena, body, assignment(a, target, VEC_LAST(parameters)));
    }
    VEC_PUSH(s->arena, body, returning(a, expression));
    return emit_call(s, expression->span,
                     ir_concatenate(s->arena, IR_LIST(build_function(a, parameters, body)), items));
}

const Ast *filter_as_generator(Builder *s, const Ast *filter) {
    Author a = {s, filter};
    Ast *function = filter->as.call.args.items[0], *item = name(a, ".kept");
    Ast *is_none = made(a, (Ast){AST_COMPARE, .as.compare.left = function});
    VEC_PUSH(s->arena, is_none->as.compare.ops, OP_IS);
    VEC_PUSH(s->arena, is_none->as.compare.rights,
             made(a, (Ast){AST_CONSTANT, .as.literal.kind = LITERAL_NONE}));
    Ast *test = made(a, (Ast){AST_IF_EXP, .as.choice = {.test = is_none,
                                                        .body = item,
                                                        .orelse = call(a, function, NODES(item))}});
    Ast *level = made(a, (Ast){.kind = AST_COMPREHENSION});
    level->as.generator.target = item;
    level->as.generator.iterable = filter->as.call.args.items[1];
    level->as.generator.conditions = kept(a, NODES(test));
    return made(
        a, (Ast){AST_GENERATOR, .as.comp = {.value = item, .generators = kept(a, NODES(level))}});
}

IrNode *stored_in(Builder *s, const Variable *variable, IrNode *value) {
    CallShape *shape = value->op == IR_PY_CALL ? (CallShape *)value->as.py.detail : NULL;
    if (shape) {
        shape->is_stored = true;
        shape->is_reread |= is_reread(variable);
    }
    if (value->op != IR_PY_OPERATOR || !string_equal(value->as.py.name, "_pyk.read_once"))
        return value;
    IrNode *again = emit_constant(s, value->span, object_bool(s->arena, is_reread(variable)));
    return emit_builtin_call(s, value->span, "_pyk.stored", IR_LIST(value, again));
}
