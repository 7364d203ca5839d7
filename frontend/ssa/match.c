/* `match` to SSA. Each case is a scope that is left as soon as one of its tests fails. */
#include "frontend/ssa/builder.h"

/* Names are bound only once the whole pattern has matched. */
typedef struct {
    const Ast *pattern;
    IrNode *value;
} Capture;
typedef VEC(Capture) Captures;

static void build_pattern(Builder *s, const Ast *pattern, IrNode *subject, const Join *failed,
                          Captures *captures);

static void leave_unless(Builder *s, IrNode *condition, const Join *failed) {
    Join test = join_open(s, IR_IF, condition, (Variables){0}, condition->span);
    join_jump(s, &test, NULL);
    join_else(s, &test);
    join_jump(s, failed, NULL);
    join_close(s, &test);
}

static void match_and_bind(Builder *s, const Ast *pattern, IrNode *subject, const Join *failed) {
    Captures captures = {0};
    build_pattern(s, pattern, subject, failed, &captures);
    VEC_EACH (capture, captures)
        if (capture->pattern->as.named.name)
            assign_name(s, capture->pattern->as.named.name, capture->pattern->span, capture->value);
}

static void build_choices(Builder *s, const Ast *pattern, IrNode *subject, const Join *failed) {
    Variables bound = assigned_variables(s, pattern->as.items);
    Join matched = join_open(s, IR_SCOPE, NULL, bound, pattern->span);
    VEC_EACH (choice, pattern->as.items) {
        Join next = join_open(s, IR_SCOPE, NULL, bound, (*choice)->span);
        match_and_bind(s, *choice, subject, &next);
        join_jump(s, &matched, NULL);
        join_close(s, &next);
    }
    join_jump(s, failed, NULL);
    join_close(s, &matched);
}

static void build_sequence(Builder *s, const Ast *pattern, IrNode *subject, const Join *failed,
                           Captures *captures) {
    Asts items = pattern->as.items;
    Span span = pattern->span;
    size_t stars = 0;
    VEC_EACH (item, items) stars += (*item)->kind == AST_MATCH_STAR;
    IrNode *wanted = emit_constant(s, span, object_int(s->arena, items.count - stars));
    IrNode *length = emit_builtin_call(s, span, "_pyk.sequence_length", IR_LIST(subject));
    leave_unless(s, emit_operator(s, span, stars ? "ge" : "eq", "==", IR_LIST(length, wanted)),
                 failed);
    IrNode *unpack = emit(s, IR_PY_UNPACK, span, NULL, NULL, IR_LIST(subject));
    VEC_EACH (item, items) {
        IrNode *part = ir_add_result(&s->b, unpack, NULL);
        if ((*item)->kind == AST_MATCH_STAR) unpack->as.py.detail = part;
        build_pattern(s, *item, part, failed, captures);
    }
}

static void build_pattern(Builder *s, const Ast *pattern, IrNode *subject, const Join *failed,
                          Captures *captures) {
    Span span = pattern->span;
    Ast singleton = *pattern;
    singleton.kind = AST_CONSTANT;
    IrNode *value;
    switch (pattern->kind) {
    case AST_MATCH_VALUE:
        value = build_expression(s, pattern->as.value);
        value = emit_operator(s, span, "eq", "==", IR_LIST(subject, value));
        leave_unless(s, build_truth(s, span, value), failed);
        break;
    case AST_MATCH_SINGLETON:
        value = build_expression(s, &singleton);
        leave_unless(s, emit_operator(s, span, "is_", "is", IR_LIST(subject, value)), failed);
        break;
    case AST_MATCH_AS:
    case AST_MATCH_STAR:
        if (pattern->as.named.value)
            build_pattern(s, pattern->as.named.value, subject, failed, captures);
        VEC_PUSH(s->arena, *captures, (Capture){pattern, subject});
        break;
    case AST_MATCH_OR: build_choices(s, pattern, subject, failed); break;
    case AST_MATCH_SEQUENCE: build_sequence(s, pattern, subject, failed, captures); break;
    default:
        refuse(s, span, "a class or mapping pattern",
               "match on values, names and tuples, or use `if`");
    }
}

void build_match(Builder *s, const Ast *node) {
    IrNode *subject = build_expression(s, node->as.match.subject);
    Join exit = join_open(s, IR_SCOPE, NULL, assigned_variables(s, node->as.match.cases),
                          node->as.match.subject->span);
    VEC_EACH (clause, node->as.match.cases) {
        const Ast *pattern = (*clause)->as.clause.test, *guard = (*clause)->as.clause.guard;
        Join next =
            join_open(s, IR_SCOPE, NULL, assigned_variables(s, NODES(*clause)), pattern->span);
        match_and_bind(s, pattern, subject, &next);
        if (guard) leave_unless(s, build_condition(s, guard), &next);
        build_block(s, (*clause)->as.clause.body);
        join_jump(s, &exit, NULL);
        join_close(s, &next);
    }
    join_jump(s, &exit, NULL);
    join_close(s, &exit);
}
