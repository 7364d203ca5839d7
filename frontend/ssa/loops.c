/* Loops to SSA. */
#include "frontend/ssa/builder.h"

static void build_loop_body(Builder *s, const Ast *node, LoopTargets targets) {
    LoopTargets outer = s->loop;
    s->loop = targets;
    build_block(s, node->as.flow.body);
    join_jump(s, targets.repeat, NULL);
    s->loop = outer;
}

/* scope { loop { if test { body; repeat } else { orelse; leave } } } */
void build_while(Builder *s, const Ast *node) {
    Variables assigned = assigned_variables(s, NODES((Ast *)node));
    Span span = node->as.flow.test->span;
    Join exit = join_open(s, IR_SCOPE, NULL, assigned, span);
    Join repeat = join_open(s, IR_LOOP, NULL, assigned, span);
    Join test = join_open(s, IR_IF, build_condition(s, node->as.flow.test), assigned, span);
    build_loop_body(s, node, (LoopTargets){&exit, &repeat, {0}});
    join_else(s, &test);
    build_block(s, node->as.flow.orelse);
    join_jump(s, &exit, NULL);
    join_close(s, &exit);
}

/* Whether it calls one of those builtins, with plain arguments. */
static bool calls_builtin(const Builder *s, const Ast *node, const char *words) {
    const Ast *callee = node->kind == AST_CALL ? node->as.call.callee : node;
    if (callee == node || callee->kind != AST_NAME || !has_word(words, callee->as.name) ||
        find_variable(s, callee->as.name))
        return false;
    VEC_EACH (arg, node->as.call.args)
        if ((*arg)->kind == AST_STARRED) return false;
    return !is_users_function(function_global(s->ev, s->function->ssa.owner, callee->as.name));
}

/* The generator that it is, if that skips items or has several loops. Otherwise NULL. */
static const Ast *irregular_generator(Builder *s, const Ast *node) {
    if (calls_builtin(s, node, " filter ") && node->as.call.args.count == 2 &&
        node->as.call.args.items[0]->kind != AST_CALL) /* which is to be made only once */
        return filter_as_generator(s, node);
    return node->kind == AST_GENERATOR && !is_mapping(node) ? node : NULL;
}

/* Goes through what is read only as the loop goes. */
static void prepare_iterable(Builder *s, const Ast *over, Asts body) {
    const Ast *dict = viewed_dict(over);
    if (dict || over->kind == AST_NAME)
        follow_changes(s, dict ? dict : over, dict, body);
    else if (over->kind == AST_GENERATOR)
        prepare_iterable(s, over->as.comp.generators.items[0]->as.generator.iterable, body);
    else if (calls_builtin(s, over, " enumerate zip reversed iter map "))
        VEC_EACH (arg, over->as.call.args) prepare_iterable(s, *arg, body);
}

static IrNode *build_iterable(Builder *s, const Ast *over, Asts body) {
    prepare_iterable(s, over, body);
    IrNode *iterable = build_expression(s, over);
    if (s->function->has_changes) iterable = checked_for_iterating(s, iterable, body);
    return s->function->ssa.is_comprehension
               ? emit_builtin_call(s, over->span, "_pyk.unrolled", IR_LIST(iterable))
               : iterable;
}

/* A `for` statement. Over an irregular generator, it has that one's loops and conditions. */
typedef struct {
    const Ast *node, *generator;
    Asts levels;     /* of the generator */
    Variable *count; /* of its items so far, if `enumerate` is around it */
    Join exit;
    IrNodes items; /* of the loops that are open */
} Nest;

static void build_level(Builder *s, Nest nest, IrNode *iterable);

static void skip_unless(Builder *s, const Join *repeat, IrNode *value) {
    Join test =
        join_open(s, IR_IF, build_truth(s, value->span, value), (Variables){0}, value->span);
    join_jump(s, &test, NULL);
    join_else(s, &test);
    join_jump(s, repeat, NULL);
    join_close(s, &test);
}

static IrNode *counted(Builder *s, const Variable *count, IrNode *item) {
    IrNode *so_far = map_get(&s->values, count),
           *one = emit_constant(s, item->span, object_int(s->arena, 1));
    bind_variable(s, count, emit_operator(s, item->span, "add", "+", IR_LIST(so_far, one)));
    return emit(s, IR_PY_TUPLE, item->span, NULL, NULL, IR_LIST(so_far, item));
}

static void build_iteration(Builder *s, Nest nest, LoopTargets targets) {
    IrNode *item = VEC_LAST(nest.items);
    if (nest.generator)
        VEC_EACH (test, nest.levels.items[nest.items.count - 1]->as.generator.conditions)
            skip_unless(s, targets.repeat, build_within(s, nest.generator, nest.items, *test));
    if (nest.items.count < nest.levels.count) {
        Ast *inner = nest.levels.items[nest.items.count]->as.generator.iterable;
        build_level(s, nest,
                    checked_for_iterating(s, build_within(s, nest.generator, nest.items, inner),
                                          nest.node->as.flow.body));
        join_jump(s, targets.repeat, NULL);
        return;
    }
    if (nest.generator)
        item = build_within(s, nest.generator, nest.items, nest.generator->as.comp.value);
    build_assignment(s, nest.node->as.flow.target,
                     nest.count ? counted(s, nest.count, item) : item);
    build_loop_body(s, nest.node, targets);
}

static void build_level(Builder *s, Nest nest, IrNode *iterable) {
    Variables carried = nest.exit.variables;
    Join repeat = join_open(s, IR_PY_ITERATE, iterable, carried, nest.node->as.flow.test->span);
    LoopShape *shape = ARENA_NEW(s->arena, LoopShape);
    shape->carried = late_among(s, carried);
    if (nest.items.count + 1 >= nest.levels.count)
        shape->reservations = find_reservations(s, nest.node, carried);
    repeat.node->as.py.detail = shape;
    VEC_PUSH(s->arena, nest.items, repeat.node->blocks[0]->parameters.items[0]);
    build_iteration(s, nest, (LoopTargets){&nest.exit, &repeat, shape->reservations});
    join_close(s, &repeat);
}

/* scope { iterate { body; repeat }; orelse; leave } */
void build_for(Builder *s, const Ast *node) {
    const Ast *over = node->as.flow.test;
    bool counts = calls_builtin(s, over, " enumerate ") && over->as.call.args.count == 1 &&
                  !over->as.call.keywords.count;
    Nest nest = {node,
                 .generator = irregular_generator(s, counts ? over->as.call.args.items[0] : over)};
    if (nest.generator) {
        nest.levels = nest.generator->as.comp.generators;
        over = nest.levels.items[0]->as.generator.iterable;
    }
    IrNode *iterable = build_iterable(s, over, node->as.flow.body);
    Variables carried = assigned_variables(s, NODES((Ast *)node));
    if (nest.generator && counts) {
        nest.count =
            arena_copy(s->arena, &(Variable){.name = intern(s->c, "enumerated")}, sizeof(Variable));
        bind_variable(s, nest.count, emit_constant(s, over->span, object_int(s->arena, 0)));
        VEC_PUSH(s->arena, carried, nest.count);
    }
    nest.exit = join_open(s, IR_SCOPE, NULL, carried, node->as.flow.test->span);
    build_level(s, nest, iterable);
    build_block(s, node->as.flow.orelse);
    join_jump(s, &nest.exit, NULL);
    join_close(s, &nest.exit);
}
