/* Expressions to SSA. */
#include "frontend/ssa/builder.h"

const char bytes_description[] = "bytes";

/* CPython computes such an expression before Numba sees it, by Python's rules: 2**-1 is 0.5. */
static bool has_only_literals(Builder *s, const Ast *node) {
    if (node->kind != AST_UNARY && node->kind != AST_BINARY) return node->kind == AST_CONSTANT;
    static const bool answers[] = {false, true};
    const bool *answer = map_get(&s->literal, node);
    if (!answer) {
        answer = &answers[(!node->as.binary.left || has_only_literals(s, node->as.binary.left)) &&
                          has_only_literals(s, node->as.binary.right)];
        map_put(s->arena, &s->literal, node, answer);
    }
    return *answer;
}

IrNode *build_name(Builder *s, const Ast *node, bool is_called) {
    Symbol name = node->as.name;
    const Variable *variable = find_variable(s, name);
    if (!variable) return emit(s, IR_PY_GLOBAL, node->span, name, NULL, (IrNodes){0});
    const IrNode *earlier = variable->owner == s->function ? variable->latest : NULL;
    IrNode *value = emit(s, IR_PY_READ, node->span, name, earlier,
                         IR_LIST(recaptured(s, map_get(&s->values, variable), node->span)));
    watch_read(s, variable, value);
    if (!variable->function) return value;
    if (variable->function->nonlocals.count && !is_called)
        return refuse(s, node->span, "a function with `nonlocal`, as a value,",
                      "call it directly, or have it return the new values");
    return build_closure(s, variable->function, value, node->span);
}

static IrNode *apply(Builder *s, Span span, Operator op, IrNodes args) {
    return emit_operator(s, span, operator_function(op), operator_spelling(op), args);
}

IrNode *build_truth(Builder *s, Span span, IrNode *value) {
    return emit_operator(s, span, "truth", "bool()", IR_LIST(value));
}

/* Module scope has no bytes, so a literal stays as it was parsed. */
static Object *bytes_literal(Builder *s, const Ast *node) {
    Object *bytes = object_new(s->arena, OBJECT_OPAQUE);
    bytes->as.opaque.description = bytes_description;
    bytes->as.opaque.data = &node->as.literal.text;
    return bytes;
}

static IrNode *build_arithmetic(Builder *s, const Ast *node) {
    if (node->kind == AST_CONSTANT && node->as.literal.kind == LITERAL_BYTES)
        return emit_constant(s, node->span, bytes_literal(s, node));
    if (has_only_literals(s, node)) {
        Object *value = evaluate_literals(s->ev, node);
        if (!is_unknown(value) || node->kind == AST_CONSTANT)
            return emit_constant(s, node->span, value);
    }
    Operator op = node->as.binary.op;
    if (node->kind == AST_UNARY)
        return apply(
            s, node->span, op,
            IR_LIST((op == OP_NOT ? build_condition : build_expression)(s, node->as.binary.right)));
    IrNode *left = build_expression(s, node->as.binary.left);
    return apply(s, node->span, op, IR_LIST(left, build_expression(s, node->as.binary.right)));
}

/* Opens the branch where `and` or `or` needs its next operand; in the other, `value` is the result.
 */
static Join open_short_circuit(Builder *s, Operator op, IrNode *value, Variables assigned,
                               Span span) {
    IrNode *goes_on = build_truth(s, span, value);
    if (op == OP_OR) goes_on = apply(s, span, OP_NOT, IR_LIST(goes_on));
    return join_open(s, IR_IF, goes_on, assigned, span);
}

static IrNode *close_short_circuit(Builder *s, const Join *join, IrNode *next, IrNode *value) {
    join_jump(s, join, next);
    join_else(s, join);
    join_jump(s, join, value);
    return join_close(s, join);
}

static IrNode *build_bool_op(Builder *s, const Ast *node,
                             IrNode *build_operand(Builder *, const Ast *)) {
    Asts operands = node->as.bool_op.values;
    IrNode *decided = build_truth(
        s, node->span,
        emit_constant(s, node->span, object_bool(s->arena, node->as.bool_op.op == OP_OR)));
    IrNode *value = build_operand(s, operands.items[0]);
    for (size_t i = 1; i < operands.count; i++) {
        Join join = open_short_circuit(s, node->as.bool_op.op, value,
                                       assigned_variables(s, NODES(operands.items[i])), node->span);
        /* A constant here lets `x and FALSE` be pruned, as Numba does. */
        IrNode *next = build_operand(s, operands.items[i]);
        value =
            close_short_circuit(s, &join, next, build_operand == build_condition ? decided : value);
    }
    return value;
}

static IrNode *build_items(Builder *s, const Ast *node);

static IrNode *search_set(Builder *s, Span span, Operator op, IrNode *wanted, IrNode *items) {
    IrNode *found = emit_builtin_call(s, span, "_pyk.in_set", IR_LIST(wanted, items));
    return op == OP_IN ? found : apply(s, span, OP_NOT, IR_LIST(found));
}

static IrNode *build_comparisons(Builder *s, const Ast *node, IrNode *left, size_t index,
                                 Variables assigned) {
    Asts rights = node->as.compare.rights;
    const Ast *right_node = rights.items[index];
    Operator op = node->as.compare.ops.items[index];
    /* A set that is only searched is just its items. */
    bool is_searched = (op == OP_IN || op == OP_NOT_IN) && right_node->kind == AST_SET;
    IrNode *right = is_searched ? build_items(s, right_node) : build_expression(s, right_node);
    IrNode *value = is_searched ? search_set(s, node->span, op, left, right)
                                : apply(s, node->span, op, IR_LIST(left, right));
    if (++index == rights.count) return value;
    if (index == 1) /* once for the whole chain, so that a long one stays linear */
        assigned = assigned_variables(s, (Asts){rights.items + 1, rights.count - 1, 0});
    Join join = open_short_circuit(s, OP_AND, value, assigned, node->span);
    return close_short_circuit(s, &join, build_comparisons(s, node, right, index, assigned), value);
}

/* A view is typed as a tuple, whose order would count. */
static bool compares_views(const Ast *node) {
    Operator op = node->as.compare.ops.items[0];
    return op != OP_IN && op != OP_NOT_IN && viewed_dict(node->as.compare.left) &&
           viewed_dict(node->as.compare.rights.items[0]);
}

static IrNode *build_choice(Builder *s, const Ast *node) {
    IrNode *condition = build_condition(s, node->as.choice.test);
    Join join = join_open(
        s, IR_IF, condition,
        assigned_variables(s, NODES(node->as.choice.body, node->as.choice.orelse)), node->span);
    join_jump(s, &join, build_expression(s, node->as.choice.body));
    join_else(s, &join);
    join_jump(s, &join, build_expression(s, node->as.choice.orelse));
    return join_close(s, &join);
}

static IrNode *build_items(Builder *s, const Ast *node) {
    IrNode *tuple = NULL;
    IrNodes run = {0};
    for (size_t i = 0; i <= node->as.items.count; i++) {
        const Ast *item = i < node->as.items.count ? node->as.items.items[i] : NULL;
        if (item && item->kind != AST_STARRED) {
            VEC_PUSH(s->arena, run, build_expression(s, item));
            continue;
        }
        IrNode *part =
            emit(s, IR_PY_TUPLE, node->span, node->kind == AST_LIST ? "list" : NULL, NULL, run);
        run.count = 0;
        tuple = tuple ? apply(s, node->span, OP_ADD, IR_LIST(tuple, part)) : part;
        if (!item) break;
        IrNode *spread = emit_builtin_call(s, item->span, "builtins.tuple",
                                           IR_LIST(build_expression(s, item->as.value)));
        tuple = apply(s, item->span, OP_ADD, IR_LIST(tuple, spread));
    }
    return tuple;
}

static IrNode *build_slice(Builder *s, const Ast *node) {
    const Ast *parts[] = {node->as.slice.lower, node->as.slice.upper, node->as.slice.step};
    IrNodes args = {0};
    for (size_t i = 0; i < 3; i++)
        VEC_PUSH(s->arena, args,
                 parts[i] ? build_expression(s, parts[i])
                          : emit_constant(s, node->span, object_new(s->arena, OBJECT_NONE)));
    return emit_builtin_call(s, node->span, "builtins.slice", args);
}

static IrNode *build_subscript(Builder *s, const Ast *node) {
    IrNode *value = build_expression(s, node->as.pair.first);
    return emit_operator(s, node->span, "getitem", "[]",
                         IR_LIST(value, build_expression(s, node->as.pair.second)));
}

static IrNode *take_nonlocals(Builder *s, const Definition *inner, IrNode *call) {
    IrNode *unpack = emit(s, IR_PY_UNPACK, call->span, NULL, NULL, IR_LIST(call));
    IrNode *result = ir_add_result(&s->b, unpack, NULL);
    VEC_EACH (variable, inner->nonlocals)
        show_variable(s, *variable, ir_add_result(&s->b, unpack, NULL), unpack->span,
                      (IrVariable){0});
    return result;
}

static IrNode *build_argument(Builder *s, const Ast *call, const Ast *arg) {
    Symbol callee = ast_last_name(call->as.call.callee);
    if (arg->kind == AST_GENERATOR && callee && has_word(" sum prod min max any all ", callee))
        return build_comprehension(s, arg, true);
    if (changed_object(call) && has_word(" extend update ", callee))
        check_addition(s, changed_object(call), arg);
    IrNode *value = build_expression(s, arg->kind == AST_STARRED ? arg->as.value : arg);
    bool is_kept = container_changed_by(s, call) && !has_word(" extend update ", callee);
    return is_kept ? checked_for_sharing(s, value) : value;
}

/* A container is read after the arguments, which may have changed it. */
static IrNode *build_callee(Builder *s, const Ast *call) {
    const Ast *callee = call->as.call.callee;
    if (container_changed_by(s, call))
        return emit(s, IR_PY_ATTRIBUTE, callee->span, callee->as.attribute.name, NULL,
                    IR_LIST(build_owned(s, callee->as.attribute.value)));
    return callee->kind == AST_NAME ? build_name(s, callee, true) : build_expression(s, callee);
}

IrNode *emit_call(Builder *s, Span span, IrNodes callee_and_args) {
    CallShape *shape = ARENA_NEW(s->arena, CallShape);
    shape->starred = ARENA_ARRAY(s->arena, bool, callee_and_args.count);
    return emit(s, IR_PY_CALL, span, NULL, shape, callee_and_args);
}

static IrNode *build_call(Builder *s, const Ast *node) {
    Variable *container = container_changed_by(s, node);
    IrNodes args = {0};
    VEC_PUSH(s->arena, args, container ? NULL : build_callee(s, node));
    bool *starred =
        ARENA_ARRAY(s->arena, bool, node->as.call.args.count + node->as.call.keywords.count);
    CallShape shape = {.starred = starred};
    VEC_EACH (arg, node->as.call.args) {
        *starred++ = (*arg)->kind == AST_STARRED;
        VEC_PUSH(s->arena, args, build_argument(s, node, *arg));
    }
    VEC_EACH (keyword, node->as.call.keywords) {
        VEC_PUSH(s->arena, shape.keywords, (*keyword)->as.named.name);
        VEC_PUSH(s->arena, args, build_expression(s, (*keyword)->as.named.value));
    }
    if (container) args.items[0] = build_callee(s, node);
    IrNode *call =
        emit(s, IR_PY_CALL, node->span, NULL, arena_copy(s->arena, &shape, sizeof shape), args);
    const Definition *inner = named_function(s, node->as.call.callee);
    if (container) return take_change(s, container, call);
    return inner && inner->nonlocals.count ? take_nonlocals(s, inner, call) : call;
}

/* `pairs`, and then those of `**table`. */
static IrNode *with_pairs_of(Builder *s, IrNode *pairs, const Ast *table) {
    IrNode *copy =
        emit_builtin_call(s, table->span, "builtins.dict", IR_LIST(build_expression(s, table)));
    IrNode *more = emit_builtin_call(s, table->span, "dict.items", IR_LIST(copy));
    return apply(s, table->span, OP_ADD, IR_LIST(pairs, more));
}

static IrNode *build_dict(Builder *s, const Ast *node) {
    Asts keys = node->as.mapping.keys, values = node->as.mapping.values;
    IrNode *pairs = NULL;
    IrNodes run = {0};
    for (size_t i = 0; i <= keys.count; i++) {
        if (i < keys.count && keys.items[i]) {
            IrNode *key = build_expression(s, keys.items[i]);
            IrNodes pair =
                IR_LIST(key, checked_for_sharing(s, build_expression(s, values.items[i])));
            VEC_PUSH(s->arena, run, emit(s, IR_PY_TUPLE, keys.items[i]->span, NULL, NULL, pair));
            continue;
        }
        IrNode *part = emit(s, IR_PY_TUPLE, node->span, NULL, NULL, run);
        run.count = 0;
        pairs = pairs ? apply(s, node->span, OP_ADD, IR_LIST(pairs, part)) : part;
        if (i < keys.count) pairs = with_pairs_of(s, pairs, values.items[i]);
    }
    return emit_builtin_call(s, node->span, "builtins.dict", IR_LIST(pairs));
}

static IrNode *build_message(Builder *s, const Ast *node) {
    IrNodes parts = {0};
    VEC_EACH (item, node->as.items) VEC_PUSH(s->arena, parts, build_expression(s, *item));
    return emit_builtin_call(s, node->span, "_pyk.message", parts);
}

static IrNode *build_formatted(Builder *s, const Ast *node) {
    IrNode *value = build_expression(s, node->as.formatted.value);
    if (!node->as.formatted.spec) return value;
    return emit_builtin_call(s, node->span, "builtins.format",
                             IR_LIST(value, build_expression(s, node->as.formatted.spec)));
}

static IrNode *refuse_expression(Builder *s, const Ast *node) {
    switch (node->kind) {
    case AST_STARRED:
        return refuse(s, node->span, "`*` outside a call or tuple", "write `(*x,)` for a tuple");
    case AST_AWAIT: return refuse(s, node->span, "`await`", "call the function directly");
    case AST_YIELD:
    case AST_YIELD_FROM:
        return refuse(s, node->span, "`yield`", "store the values in an array instead");
    default: return refuse(s, node->span, "a set", "use a tuple, or an array and `np.unique`");
    }
}

IrNode *build_expression(Builder *s, const Ast *node) {
    IrNode *value = build_view(s, node);
    if (value) return value;
    switch (node->kind) {
    case AST_CONSTANT:
    case AST_UNARY:
    case AST_BINARY: return build_arithmetic(s, node);
    case AST_NAME: return build_name(s, node, false);
    case AST_BOOL_OP: return build_bool_op(s, node, build_expression);
    case AST_COMPARE:
        if (compares_views(node))
            return refuse(s, node->span, "a comparison of a dict's views, which are like sets,",
                          "test each key, as in `all(key in other for key in table)`");
        return build_comparisons(s, node, build_expression(s, node->as.compare.left), 0,
                                 (Variables){0});
    case AST_IF_EXP: return build_choice(s, node);
    case AST_LIST:
    case AST_TUPLE: return build_items(s, node);
    case AST_SLICE: return build_slice(s, node);
    case AST_SUBSCRIPT: return build_subscript(s, node);
    case AST_CALL: return build_call(s, node);
    case AST_DICT: return build_dict(s, node);
    case AST_LIST_COMP:
    case AST_DICT_COMP:
    case AST_GENERATOR: return build_comprehension(s, node, false);
    case AST_FSTRING: return build_message(s, node);
    case AST_FORMATTED: return build_formatted(s, node);
    case AST_LAMBDA: return build_definition(s, node);
    case AST_ATTRIBUTE:
        return emit(s, IR_PY_ATTRIBUTE, node->span, node->as.attribute.name, NULL,
                    IR_LIST(build_expression(s, node->as.attribute.value)));
    case AST_NAMED:
        value = build_expression(s, node->as.update.value);
        build_assignment(s, node->as.update.target, value);
        return value;
    default: return refuse_expression(s, node);
    }
}

/* In a condition the operands of `and` and `or` are only tested, so their types need not agree. */
IrNode *build_condition(Builder *s, const Ast *node) {
    if (node->kind == AST_BOOL_OP) return build_bool_op(s, node, build_condition);
    return build_truth(s, node->span, build_expression(s, node));
}
