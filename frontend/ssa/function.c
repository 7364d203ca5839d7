/* Whole functions to SSA, inner ones included. */
#include "frontend/ssa/builder.h"
#include "frontend/syntax/binding.h"

static void declare_parameters(Builder *s) {
    Definition *function = s->function;
    const Ast *tree = function->ssa.tree;
    Span name_span = tree->as.def->name_span;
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
}

static void build_body(Compiler *c, Evaluator *ev, Definition *function) {
    const Ast *tree = function->ssa.tree;
    Span name_span = tree->as.def->name_span;
    Builder builder = {.c = c, .arena = c->arena, .ev = ev, .function = function}, *s = &builder;
    declare_parameters(s);
    declare_inner_functions(s);
    declare_containers(s);
    declare_late_variables(s);
    const Ast *value = tree->as.def->value;
    if (!value) build_block(s, function->body);
    build_return(s, value ? value->span : name_span, value ? build_expression(s, value) : NULL);
    settle_second_names(s);
}

IrNode *build_closure(Builder *s, Definition *inner, IrNode *defaults, Span span) {
    if (!inner->ssa.body) build_body(s->c, s->ev, inner);
    IrNodes held = current_values(s, defaults, inner->captures);
    for (size_t i = 1; i < held.count; i++) held.items[i] = recaptured(s, held.items[i], span);
    return emit(s, IR_PY_CLOSURE, span, NULL, &inner->ssa, held);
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
    for (size_t i = decorators.count; i--;)
        function = emit_call(s, decorators.items[i]->span,
                             IR_LIST(build_decorator(s, decorators.items[i]), function));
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

const SsaFunction *build_ssa(Compiler *c, Evaluator *ev, const Function *function) {
    Definition *definition = new_definition(c, function, function->tree, NULL);
    build_body(c, ev, definition);
    return &definition->ssa;
}

static IrNode *build_passing_on(Builder *s, Object *callee, size_t count) {
    const Ast *tree = s->function->ssa.tree, *list = tree->as.def->parameters;
    Span span = tree->as.def->name_span;
    IrNodes given = {s->b.fn->body->parameters.items, count, 0};
    IrNode *call = emit_call(
        s, span, ir_concatenate(s->arena, IR_LIST(emit_constant(s, span, callee)), given));
    CallShape *shape = (CallShape *)call->as.py.detail;
    size_t places =
        list->as.parameters->positional_only.count + list->as.parameters->positional.count;
    Asts parameters = ast_parameter_list(s->arena, tree);
    for (size_t i = places; i < count; i++)
        if (parameters.items[i] == list->as.parameters->star)
            ((bool *)shape->starred)[i] = true;
        else
            VEC_PUSH(s->arena, shape->keywords, parameters.items[i]->as.named.name);
    return call;
}

const SsaFunction *build_forwarder(Compiler *c, Evaluator *ev, const Jit *jit, size_t count) {
    const Ast *tree = jit->function->tree;
    Span span = tree->as.def->name_span;
    Builder s = {.c = c,
                 .arena = c->arena,
                 .ev = ev,
                 .function = new_definition(c, jit->function, tree, NULL)};
    declare_parameters(&s);
    build_return(&s, span,
                 jit->is_cached_property ? emit(&s, IR_PY_ATTRIBUTE, span, tree->as.def->name, NULL,
                                                IR_LIST(s.b.fn->body->parameters.items[0]))
                                         : build_passing_on(&s, jit->wrapper, count));
    return &s.function->ssa;
}
