/* Whole functions to SSA, inner ones included. */
#include "frontend/ssa/builder.h"
#include "frontend/syntax/binding.h"

static void build_body(Compiler *c, Evaluator *ev, Definition *function) {
    const Ast *tree = function->ssa.tree;
    Span name_span = tree->as.def->name_span;
    Builder builder = {.c = c, .arena = c->arena, .ev = ev, .function = function}, *s = &builder;
    s->b = ir_new_function(s->arena, tree->as.def->name, name_span);
    function->ssa.body = s->b.fn;
    s->unbound = emit(s, IR_PY_UNBOUND, name_span, NULL, NULL, (IrNodes){0});
    VEC_EACH (variable, function->own) bind_variable(s, *variable, s->unbound);
    VEC_EACH (variable, function->captures)
        show_variable(s, *variable, ir_add_parameter(&s->b, NULL, NULL), name_span,
                      (IrVariable){.is_merged = true});
    Asts parameters = ast_parameter_list(s->arena, tree);
    VEC_EACH (parameter, parameters) {
        s->b.span = (*parameter)->span;
        find_variable(s, (*parameter)->as.named.name)->is_parameter = true;
        show_variable(s, find_variable(s, (*parameter)->as.named.name),
                      ir_add_parameter(&s->b, NULL, NULL), s->b.span,
                      (IrVariable){.argument = (unsigned)(parameter - parameters.items) + 1});
    }
    declare_inner_functions(s);
    declare_containers(s);
    build_block(s, tree->as.def->body);
    const Ast *value = tree->as.def->value;
    build_return(s, value ? value->span : name_span, value ? build_expression(s, value) : NULL);
}

IrNode *build_closure(Builder *s, Definition *inner, IrNode *defaults, Span span) {
    if (!inner->ssa.body) build_body(s->c, s->ev, inner);
    return emit(s, IR_PY_CLOSURE, span, NULL, &inner->ssa,
                current_values(s, defaults, inner->captures));
}

static void note_local_name(void *builder, const Ast *node) {
    Builder **s = builder;
    if (*s && node->kind == AST_NAME && find_variable(*s, node->as.name)) *s = NULL;
    ast_each_child(node, note_local_name, builder);
}

static bool has_only_globals(Builder *s, const Ast *node) {
    note_local_name(&s, node);
    return s;
}

/* The evaluator reads the options of Numba's decorators. */
static IrNode *build_decorator(Builder *s, const Ast *node) {
    bool is_global = node->kind == AST_CALL && has_only_globals(s, node);
    Object *value = is_global ? evaluate_beside(s->ev, s->function->ssa.owner, node) : NULL;
    return value && value->kind == OBJECT_JIT ? emit_constant(s, node->span, value)
                                              : build_expression(s, node);
}

static IrNode *decorated(Builder *s, Asts decorators, IrNode *function) {
    static const bool starred = false;
    for (size_t i = decorators.count; i--;) {
        const Ast *decorator = decorators.items[i];
        CallShape *shape = arena_copy(s->arena, &(CallShape){.starred = &starred}, sizeof *shape);
        function = emit(
            s, IR_PY_CALL, decorator->span, NULL, shape,
            IR_LIST(build_decorator(s, decorator), storable_value(s, function, function->span)));
    }
    return function;
}

IrNode *build_definition(Builder *s, const Ast *tree) {
    Span span = tree->as.def->name_span;
    Definition *inner = inner_definition(s, tree);
    if (inner->nonlocals.count && !inner->is_named)
        return refuse(s, span, "a function that assigns outer variables and has no name of its own",
                      "define it once, with `def`, and call it directly");
    IrNodes values = {0};
    Asts expressions = parameter_defaults(s->arena, tree);
    VEC_EACH (value, expressions)
        if (*value) VEC_PUSH(s->arena, values, build_expression(s, *value));
    IrNode *defaults = emit(s, IR_PY_TUPLE, span, NULL, NULL, values);
    return inner->is_named
               ? defaults
               : decorated(s, tree->as.def->decorators, build_closure(s, inner, defaults, span));
}

static const Variable *changing_capture(const IrNode *value, Span span) {
    for (size_t i = 0; value->op == IR_PY_TUPLE && i < value->args.count; i++) {
        const Variable *variable = changing_capture(value->args.items[i], span);
        if (variable) return variable;
    }
    const Definition *inner = value->op == IR_PY_CLOSURE ? value->as.py.detail : NULL;
    if (inner)
        VEC_EACH (variable, inner->captures)
            if ((*variable)->last_bound >= span.begin) return *variable;
    return NULL;
}

IrNode *storable_value(Builder *s, IrNode *value, Span span) {
    if (is_generator_expression(value))
        return refuse(s, value->span, "a generator in a variable", "make it a list, with `[...]`");
    const Variable *changing = changing_capture(value, span);
    if (!changing) return value;
    return refuse(
        s, span,
        arena_printf(s->arena, "a stored function whose `%s` is assigned later", changing->name),
        "assign it before the function is defined; or define that once, with `def` and no "
        "decorator, and call it by that name");
}

const SsaFunction *build_ssa(Compiler *c, Evaluator *ev, const Function *function) {
    Definition *definition = new_definition(c, function->tree, NULL);
    definition->ssa.owner = function;
    build_body(c, ev, definition);
    return &definition->ssa;
}
