/* Evaluates expressions. */
#include "frontend/eval/instance_types.h"
#include "frontend/eval/library/library.h"
#include "frontend/eval/rehearsal/rehearsal.h"
#include "frontend/eval/values/big_int.h"

Object *raise_exception(Evaluator *ev, Span span, const char *class, const char *format, ...) {
    if (ev->raised) return ev->raised;
    va_list args;
    va_start(args, format);
    const char *message = arena_vprintf(ev->arena, format, args);
    va_end(args);
    ev->raised_class = class;
    return ev->raised = object_unknown(ev->arena, span, "this raises %s: %s", class, message);
}

static Object *literal_value(Evaluator *ev, const Ast *node) {
    Literal literal = node->as.literal;
    switch (literal.kind) {
    case LITERAL_NONE: return ev->none;
    case LITERAL_TRUE:
    case LITERAL_FALSE: return object_bool(ev->arena, literal.kind == LITERAL_TRUE);
    case LITERAL_ELLIPSIS: return object_new(ev->arena, OBJECT_ELLIPSIS);
    case LITERAL_STRING: return object_string(ev->arena, literal.text);
    case LITERAL_BYTES: return object_unknown(ev->arena, node->span, "bytes are not supported");
    default: break;
    }
    NumberResult number = number_parse(literal);
    if (!number.error) return object_number(ev->arena, number.value);
    Object *digits = object_string(ev->arena, literal.text);
    return call_named(ev, "builtins.int", OBJECTS(digits, object_int(ev->arena, 0)), node->span);
}

static Object *evaluate_constant(Evaluator *ev, const Ast *node) {
    Object *value = map_get(&value_state(ev)->constants, node);
    if (!value && !is_unknown(value = literal_value(ev, node)))
        map_put(ev->arena, &ev->values->constants, node, value);
    return value;
}

/* Inside `try`, an unbound name raises, unless it may be a builtin that we do not list. */
static Object *evaluate_name(Evaluator *ev, Scope *scope, const Ast *node) {
    Symbol name = node->as.name;
    Object *value = scope_lookup(ev, scope, name);
    if (value) return value;
    bool may_exist = starts_with(name, "__") || ends_with(name, "Error") ||
                     ends_with(name, "Warning") || scope->module->star_libraries.count;
    if (scope->attempts && !may_exist)
        return raise_exception(ev, node->span, "NameError", "`%s` is not defined", name);
    return object_unknown(ev->arena, node->span, "`%s` is not defined", name);
}

/* Appends the values of `nodes`, spreading `*x`. Gives an unknown if their count is unknown. */
static Object *evaluate_items(Evaluator *ev, Scope *scope, Asts nodes, Objects *values) {
    Object *unknown = NULL;
    VEC_EACH (node, nodes) {
        if ((*node)->kind != AST_STARRED) {
            VEC_PUSH(ev->arena, *values, evaluate(ev, scope, *node));
            continue;
        }
        Object *list = to_list(ev, evaluate(ev, scope, (*node)->as.value), place_of(ev, *node));
        if (is_unknown(list)) unknown = list;
        Objects items = is_unknown(list) ? (Objects){&list, 1, 0} : list->as.items;
        VEC_EACH (item, items) VEC_PUSH(ev->arena, *values, *item);
    }
    return unknown;
}

static Object *evaluate_display(Evaluator *ev, Scope *scope, const Ast *node) {
    Object *sequence = object_new(ev->arena, node->kind == AST_TUPLE ? OBJECT_TUPLE : OBJECT_LIST);
    Object *unknown = evaluate_items(ev, scope, node->as.items, &sequence->as.items);
    if (unknown) return escape(ev, sequence->as.items, unknown);
    if (node->kind != AST_SET) return sequence;
    return call_named(ev, "builtins.set", OBJECTS(sequence), place_of(ev, node));
}

/* The dict that `**node` spreads, or an unknown. */
static Object *evaluate_mapping(Evaluator *ev, Scope *scope, const Ast *node) {
    Object *value = evaluate(ev, scope, node);
    if (is_unknown(value)) return value;
    if (value->kind != OBJECT_DICT)
        return call_named(ev, "builtins.dict", OBJECTS(value), place_of(ev, node));
    Object *unknown = spend(ev, node->span, value->as.dict->keys.count);
    return unknown ? skip_iteration(ev, value, unknown) : value;
}

static Object *evaluate_dict(Evaluator *ev, Scope *scope, const Ast *node) {
    Object *dict = object_dict(ev->arena);
    Span span = place_of(ev, node);
    for (size_t i = 0; i < node->as.mapping.keys.count; i++) {
        const Ast *key = node->as.mapping.keys.items[i], *value = node->as.mapping.values.items[i];
        Object *first = key ? evaluate(ev, scope, key) : evaluate_mapping(ev, scope, value);
        if (key) set_item(ev, dict, first, evaluate(ev, scope, value), span);
        if (is_unknown(first)) forget(ev, dict, first);
        for (size_t k = 0; !key && !is_unknown(first) && k < first->as.dict->keys.count; k++)
            set_item(ev, dict, first->as.dict->keys.items[k], first->as.dict->values.items[k],
                     span);
    }
    return dict;
}

/* Gives an unknown if the keywords themselves are unknown. */
static Object *add_keyword(Evaluator *ev, Scope *scope, const Ast *keyword, Arguments *arguments) {
    if (keyword->as.named.name) {
        VEC_PUSH(ev->arena, arguments->keywords, keyword->as.named.name);
        VEC_PUSH(ev->arena, arguments->values, evaluate(ev, scope, keyword->as.named.value));
        return NULL;
    }
    Object *value = evaluate_mapping(ev, scope, keyword->as.named.value);
    if (is_unknown(value)) {
        VEC_PUSH(ev->arena, arguments->keywords, NULL);
        VEC_PUSH(ev->arena, arguments->values, value);
        return value;
    }
    for (size_t i = 0; i < value->as.dict->keys.count; i++) {
        const Object *key = value->as.dict->keys.items[i];
        if (key->kind != OBJECT_STRING)
            return raise_exception(ev, keyword->span, "TypeError", "keywords must be strings");
        VEC_PUSH(ev->arena, arguments->keywords, intern_bytes(ev->c, key->as.string));
        VEC_PUSH(ev->arena, arguments->values, value->as.dict->values.items[i]);
    }
    return NULL;
}

static bool is_library_code(const Object *callee) {
    while (callee->kind == OBJECT_PARTIAL) callee = callee->as.partial.callee;
    return callee->kind == OBJECT_LIBRARY ||
           (callee->kind == OBJECT_FUNCTION && !span_is_users(callee->as.function->tree->span));
}

static Object *evaluate_call(Evaluator *ev, Scope *scope, const Ast *node) {
    Object *callee = evaluate(ev, scope, node->as.call.callee);
    Arguments arguments = {.span = place_of(ev, node),
                           .spelling = ast_last_name(node->as.call.callee)};
    if (is_unknown(callee)) arguments.library = foreign_name(ev, scope, node->as.call.callee);
    Object *unknown = evaluate_items(ev, scope, node->as.call.args, &arguments.values);
    VEC_EACH (keyword, node->as.call.keywords) {
        Object *lost = add_keyword(ev, scope, *keyword, &arguments);
        if (!unknown) unknown = lost;
    }
    if (ev->raised) return ev->raised;
    arguments.is_incomplete = unknown != NULL;
    Object *result = unknown ? skip_call(ev, callee, &arguments, unknown)
                             : call_on_scope(ev, scope, callee, &arguments);
    if (result) return result;
    bool enters_library = span_is_users(node->span) && is_library_code(callee);
    return (enters_library ? call_library_code : call_object)(ev, callee, &arguments);
}

static Object *with_type(Evaluator *ev, const Ast *node, Objects operands, Object *result) {
    return ev->rehearsal ? typed_result(ev, node, operands, result) : result;
}

Object *operator_result(Evaluator *ev, const Ast *node, Objects operands, Object *result) {
    if (is_unknown(result) && !ev->raised) skip_operator(ev, operands, result);
    return with_type(ev, node, operands, result);
}

Object *read_attribute(Evaluator *ev, Object *owner, const Ast *node) {
    Object *value = find_attribute(ev, owner, node->as.attribute.name, place_of(ev, node));
    if (!value) {
        value = missing_attribute(ev, owner, node->as.attribute.name, place_of(ev, node));
        if (!ev->raised) escape(ev, OBJECTS(owner), value);
    }
    return with_type(ev, node, OBJECTS(owner), value);
}

static Object *evaluate_bool_op(Evaluator *ev, Scope *scope, const Ast *node) {
    Asts operands = node->as.bool_op.values;
    for (size_t i = 0; i + 1 < operands.count; i++) {
        Object *value = evaluate(ev, scope, operands.items[i]),
               *test = truth(ev, value, place_of(ev, node));
        if (ev->raised) return ev->raised;
        if (is_unknown(test))
            return skip_expressions(ev, scope, asts_from(operands, i + 1),
                                    escape(ev, OBJECTS(value), test));
        if (object_is_true(test) == (node->as.bool_op.op == OP_OR)) return value;
    }
    return evaluate(ev, scope, VEC_LAST(operands));
}

static Object *evaluate_compare(Evaluator *ev, Scope *scope, const Ast *node) {
    Object *left = evaluate(ev, scope, node->as.compare.left);
    for (size_t i = 0;; i++) {
        Object *right = evaluate(ev, scope, node->as.compare.rights.items[i]);
        Object *result =
            apply_comparison(ev, node->as.compare.ops.items[i], left, right, place_of(ev, node));
        bool is_last = i + 1 == node->as.compare.ops.count;
        Object *test = is_last ? result : truth(ev, result, place_of(ev, node));
        if (is_unknown(test) && !ev->raised) {
            skip_comparison(ev, OBJECTS(left, right), test);
            skip_expressions(ev, scope, asts_from(node->as.compare.rights, i + 1), test);
            return with_type(ev, node, OBJECTS(left, right), test);
        }
        if (ev->raised) return ev->raised;
        if (is_last || !object_is_true(test)) return result;
        left = right;
    }
}

static Object *evaluate_choice(Evaluator *ev, Scope *scope, const Ast *node) {
    Object *test = truth(ev, evaluate(ev, scope, node->as.choice.test), place_of(ev, node));
    if (!is_unknown(test))
        return evaluate(ev, scope,
                        object_is_true(test) ? node->as.choice.body : node->as.choice.orelse);
    if (is_rehearsed(ev, node)) {
        Object *first = evaluate(ev, scope, node->as.choice.body);
        return either(ev, first, evaluate(ev, scope, node->as.choice.orelse), test);
    }
    Asts sides = LIST_OF(Asts, Ast *, node->as.choice.body, node->as.choice.orelse);
    return ev->raised ? test : skip_expressions(ev, scope, sides, test);
}

static Object *evaluate_slice(Evaluator *ev, Scope *scope, const Ast *node) {
    const Ast *parts[] = {node->as.slice.lower, node->as.slice.upper, node->as.slice.step};
    Object *slice = object_new(ev->arena, OBJECT_SLICE);
    for (size_t i = 0; i < 3; i++)
        VEC_PUSH(ev->arena, slice->as.items, parts[i] ? evaluate(ev, scope, parts[i]) : ev->none);
    Object *unknown = first_unknown(slice->as.items);
    return is_rehearsed(ev, node) ? typed_slice(ev, slice) : unknown ? unknown : slice;
}

Object *read_item(Evaluator *ev, Object *container, Object *key, const Ast *node) {
    Object *value = get_item(ev, container, key, place_of(ev, node));
    value = with_type(ev, node, OBJECTS(container, key), value);
    if (!is_unknown(value)) return value;
    bool is_given_up = is_unknown(container) || container->kind == OBJECT_ARRAY ||
                       value == ev->program->budget.exceeded || unknown_within(OBJECTS(key));
    return is_given_up && !ev->raised ? skip_indexing(ev, container, key, value) : value;
}

static Object *evaluate_subscript(Evaluator *ev, Scope *scope, const Ast *node) {
    Object *container = evaluate(ev, scope, node->as.pair.first);
    return read_item(ev, container, evaluate(ev, scope, node->as.pair.second), node);
}

/* Sets `*spare` if the operand is a temporary, whose memory the result may take. */
static Object *evaluate_operand(Evaluator *ev, Scope *scope, const Ast *node, Object **spare) {
    Object *value = evaluate(ev, scope, node);
    if (node->kind == AST_BINARY && value == ev->values->temporary) *spare = value;
    return value;
}

static bool is_plain_number(const Object *object) {
    return object->kind == OBJECT_NUMBER && !object->instance;
}

static Object *evaluate_binary(Evaluator *ev, Scope *scope, const Ast *node) {
    Operator op = node->as.binary.op;
    Object *spare = NULL, *a = evaluate_operand(ev, scope, node->as.binary.left, &spare);
    Object *b = evaluate_operand(ev, scope, node->as.binary.right, &spare);
    if (is_plain_number(a) && is_plain_number(b) &&
        (op != OP_DIV || !is_index(a) || !is_index(b))) {
        NumberResult result = number_binary(op, a->as.number, b->as.number);
        ev->steps += result.surcharge;
        if (!result.error && spare) spare->as.number = result.value;
        if (!result.error)
            return ev->values->temporary = spare ? spare : object_number(ev->arena, result.value);
    }
    Object *value = apply_binary(ev, op, a, b, place_of(ev, node));
    ev->values->temporary = NULL;
    return operator_result(ev, node, OBJECTS(a, b), value);
}

static Object *evaluate_field(Evaluator *ev, Scope *scope, const Ast *node) {
    Object *value = evaluate(ev, scope, node->as.formatted.value);
    if (node->as.formatted.conversion > 0)
        value = to_text(ev, value, node->as.formatted.conversion != 's', place_of(ev, node));
    Object *spec =
        node->as.formatted.spec ? evaluate(ev, scope, node->as.formatted.spec) : string_of(ev, "");
    return is_unknown(spec) ? spec : format_object(ev, value, spec->as.string, place_of(ev, node));
}

static Object *evaluate_fstring(Evaluator *ev, Scope *scope, const Ast *node) {
    return call_named(ev, HOST "join",
                      OBJECTS(string_of(ev, ""), evaluate_display(ev, scope, node)),
                      place_of(ev, node));
}

static Object *evaluate_yield(Evaluator *ev, Scope *scope, const Ast *node) {
    Object *value = node->as.value ? evaluate(ev, scope, node->as.value) : ev->none;
    Objects *yielded = value_state(ev)->yielded;
    const Object *source = value;
    if (node->kind == AST_YIELD_FROM) value = to_list(ev, value, place_of(ev, node));
    if (!yielded || (node->kind == AST_YIELD_FROM && is_unknown(value)))
        return raise_exception(ev, node->span, "BaseException", "what this yields is not known");
    Objects items = node->kind == AST_YIELD_FROM ? value->as.items : (Objects){&value, 1, 0};
    VEC_EACH (item, items)
        if (!ev->raised) VEC_PUSH(ev->arena, *yielded, *item);
    return node->kind == AST_YIELD_FROM ? generator_result(ev, source) : ev->none;
}

static Object *evaluate_node(Evaluator *ev, Scope *scope, const Ast *node) {
    Object *value;
    switch (node->kind) {
    case AST_CONSTANT: return evaluate_constant(ev, node);
    case AST_NAME: return evaluate_name(ev, scope, node);
    case AST_NAMED:
        value = evaluate(ev, scope, node->as.update.value);
        if (!ev->raised)
            assign(ev, outside_comprehensions(ev, scope), node->as.update.target, value);
        return value;
    case AST_BINARY: return evaluate_binary(ev, scope, node);
    case AST_SUBSCRIPT: return evaluate_subscript(ev, scope, node);
    case AST_UNARY:
        value = evaluate(ev, scope, node->as.binary.right);
        return with_type(ev, node, OBJECTS(value),
                         apply_unary(ev, node->as.binary.op, value, place_of(ev, node)));
    case AST_BOOL_OP: return evaluate_bool_op(ev, scope, node);
    case AST_COMPARE: return evaluate_compare(ev, scope, node);
    case AST_IF_EXP: return evaluate_choice(ev, scope, node);
    case AST_TUPLE:
    case AST_SET:
    case AST_LIST: return evaluate_display(ev, scope, node);
    case AST_DICT: return evaluate_dict(ev, scope, node);
    case AST_LIST_COMP:
    case AST_SET_COMP:
    case AST_DICT_COMP:
    case AST_GENERATOR: return evaluate_comprehension(ev, scope, node);
    case AST_FSTRING: return evaluate_fstring(ev, scope, node);
    case AST_FORMATTED: return evaluate_field(ev, scope, node);
    case AST_YIELD:
    case AST_YIELD_FROM: return evaluate_yield(ev, scope, node);
    case AST_SLICE: return evaluate_slice(ev, scope, node);
    case AST_ATTRIBUTE:
        return read_attribute(ev, evaluate(ev, scope, node->as.attribute.value), node);
    case AST_CALL: return evaluate_call(ev, scope, node);
    case AST_LAMBDA: return make_function(ev, scope, node);
    default:
        value = object_unknown(ev->arena, node->span,
                               "this expression is not evaluated at compile time");
        return skip_expressions(ev, scope, ONE_STATEMENT(node), value);
    }
}

Object *evaluate(Evaluator *ev, Scope *scope, const Ast *node) {
    if (ev->raised) return ev->raised;
    ev->steps++;
    Object *value = evaluate_node(ev, scope, node);
    if (ev->raised) value = ev->raised;
    if (value_state(ev)->is_in_jitclass && span_is_users(node->span))
        value = as_in_numba(ev, scope, node, value);
    if (is_unknown(value) && node->kind != AST_NAME && !ev->raised && span_is_users(node->span))
        ev->program->may_have_raised = value;
    return value;
}

Object *evaluate_literals(Evaluator *ev, const Ast *expression) {
    return evaluate_alone(ev, &ev->type_scope, expression);
}

Object *evaluate_beside(Evaluator *ev, const Function *function, const Ast *expression) {
    return evaluate_alone(ev, scope_new(ev, SCOPE_FUNCTION, function->scope, NULL), expression);
}
