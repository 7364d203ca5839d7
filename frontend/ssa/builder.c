/* Variables, and how their values pass through structured control flow. */
#include "frontend/ssa/builder.h"

IrNode *emit(Builder *s, IrOp op, Span span, const char *name, const void *detail, IrNodes args) {
    s->b.span = span;
    IrNode *node = ir_emit(&s->b, op, NULL, args);
    node->as.py.name = name;
    node->as.py.detail = detail;
    return node;
}

IrNode *emit_operator(Builder *s, Span span, const char *function, const char *spelling,
                      IrNodes args) {
    return emit(s, IR_PY_OPERATOR, span, arena_printf(s->arena, "operator.%s", function), spelling,
                args);
}

IrNode *emit_builtin_call(Builder *s, Span span, const char *name, IrNodes args) {
    return emit(s, IR_PY_OPERATOR, span, name, NULL, args);
}

IrNode *emit_constant(Builder *s, Span span, Object *value) {
    return emit(s, IR_PY_CONSTANT, span, NULL, value, (IrNodes){0});
}

IrNode *refuse(Builder *s, Span span, const char *what, const char *help) {
    Diags held = {.arena = s->arena};
    Diag *diag = diag_error(&held, span, "%s cannot be used in device code", what);
    diag->help = help;
    return emit(s, IR_PY_REFUSE, span, NULL, diag, (IrNodes){0});
}

void bind_variable(Builder *s, const Variable *variable, IrNode *value) {
    map_put(s->arena, &s->values, variable, value);
}

void show_variable(Builder *s, const Variable *variable, IrNode *value, Span span,
                   IrVariable about) {
    bind_variable(s, variable, value);
    if (s->c->settings.target != TARGET_CPU || !span_is_users(span)) return;
    about.name = variable->name;
    emit(s, IR_PY_ASSIGN, span, about.name, arena_copy(s->arena, &about, sizeof about),
         IR_LIST(value));
}

static void merge_variable(Builder *s, const Variable *variable, IrNode *value) {
    show_variable(s, variable, value, s->b.span, (IrVariable){.is_merged = true});
}

IrNodes current_values(Builder *s, IrNode *first_or_null, Variables variables) {
    IrNodes values = {0};
    if (first_or_null) VEC_PUSH(s->arena, values, first_or_null);
    VEC_EACH (variable, variables) VEC_PUSH(s->arena, values, map_get(&s->values, *variable));
    return values;
}

Join join_open(Builder *s, IrOp op, IrNode *control, Variables variables, Span span) {
    bool is_loop = op == IR_LOOP || op == IR_PY_ITERATE;
    Join join = {
        .outer = s->b.block, .variables = variables, .before = current_values(s, NULL, variables)};
    s->b.span = span;
    join.node = ir_emit_structure(&s->b, op,
                                  current_values(s, control, is_loop ? variables : (Variables){0}));
    s->b.block = join.node->blocks[0];
    if (op == IR_PY_ITERATE) ir_add_parameter(&s->b, join.node, NULL);
    if (is_loop)
        VEC_EACH (variable, variables)
            merge_variable(s, *variable, ir_add_parameter(&s->b, join.node, NULL));
    return join;
}

void join_jump(Builder *s, const Join *join, IrNode *value_or_null) {
    ir_jump(&s->b, join->node, current_values(s, value_or_null, join->variables));
}

void join_else(Builder *s, const Join *join) {
    s->b.block = join->node->blocks[1];
    for (size_t i = 0; i < join->variables.count; i++)
        bind_variable(s, join->variables.items[i], join->before.items[i]);
}

IrNode *join_close(Builder *s, const Join *join) {
    IrNode *node = join->node, *value = NULL;
    s->b.block = join->outer;
    if (node->op == IR_LOOP) return NULL;
    s->b.span = node->span;
    if (!node->jumps.count || node->jumps.items[0]->args.count > join->variables.count)
        value = node->op == IR_PY_ITERATE ? NULL : ir_add_result(&s->b, node, NULL);
    VEC_EACH (variable, join->variables)
        merge_variable(s, *variable, ir_add_result(&s->b, node, NULL));
    return value;
}
