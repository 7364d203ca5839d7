/* Evaluates expressions. */
#include "frontend/eval/number.h"
#include "frontend/eval/values.h"

Object *raise_exception(Evaluator *ev, Span span, const char *class, const char *format, ...) {
    if (ev->raised) return ev->raised;
    va_list args;
    va_start(args, format);
    const char *message = arena_vprintf(ev->arena, format, args);
    va_end(args);
    ev->raised_class = class;
    return ev->raised = object_unknown(ev->arena, span, "this raises %s: %s", class, message);
}

static Object *evaluate_constant(Evaluator *ev, const Ast *node) {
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
    if (number.error)
        return object_unknown(ev->arena, node->span, "this integer has more than 127 bits");
    return object_number(ev->arena, number.value);
}

/* Appends the values of `nodes`, spreading `*x`. Gives an unknown if their count is unknown. */
static Object *evaluate_items(Evaluator *ev, Scope *scope, Asts nodes, Objects *values) {
    Object *unknown = NULL;
    VEC_EACH (node, nodes) {
        if ((*node)->kind != AST_STARRED) {
            VEC_PUSH(ev->arena, *values, evaluate(ev, scope, *node));
            continue;
        }
        Object *list = to_list(ev, evaluate(ev, scope, (*node)->as.value), (*node)->span);
        if (is_unknown(list))
            unknown = list;
        else
            VEC_EACH (item, list->as.items) VEC_PUSH(ev->arena, *values, *item);
    }
    return unknown;
}

static Object *evaluate_sequence(Evaluator *ev, Scope *scope, const Ast *node) {
    Object *sequence = object_new(ev->arena, node->kind == AST_TUPLE ? OBJECT_TUPLE : OBJECT_LIST);
    Object *unknown = evaluate_items(ev, scope, node->as.items, &sequence->as.items);
    return unknown ? unknown : sequence;
}

static Object *evaluate_dict(Evaluator *ev, Scope *scope, const Ast *node) {
    Object *dict = object_dict(ev->arena);
    for (size_t i = 0; i < node->as.mapping.keys.count; i++) {
        const Ast *key_node = node->as.mapping.keys.items[i];
        Object *key = key_node ? evaluate(ev, scope, key_node) : NULL;
        Object *value = evaluate(ev, scope, node->as.mapping.values.items[i]);
        if (key ? is_unknown(key) : is_unknown(value)) return key ? key : value;
        if (key)
            dict_put(ev->arena, dict->as.dict, key, value);
        else if (value->kind != OBJECT_DICT)
            return raise_exception(ev, node->span, "TypeError", "`**` needs a dict");
        for (size_t k = 0; !key && k < value->as.dict->keys.count; k++)
            dict_put(ev->arena, dict->as.dict, value->as.dict->keys.items[k],
                     value->as.dict->values.items[k]);
    }
    return dict;
}

/* Gives an unknown if the keywords themselves are unknown. */
static Object *add_keyword(Evaluator *ev, Scope *scope, const Ast *keyword, Arguments *arguments) {
    Object *value = evaluate(ev, scope, keyword->as.named.value);
    if (keyword->as.named.name) {
        VEC_PUSH(ev->arena, arguments->keywords, keyword->as.named.name);
        VEC_PUSH(ev->arena, arguments->values, value);
        return NULL;
    }
    if (is_unknown(value)) return value;
    if (value->kind != OBJECT_DICT)
        return raise_exception(ev, keyword->span, "TypeError", "`**` needs a dict");
    for (size_t i = 0; i < value->as.dict->keys.count; i++) {
        const Object *key = value->as.dict->keys.items[i];
        if (key->kind != OBJECT_STRING)
            return raise_exception(ev, keyword->span, "TypeError", "keywords must be strings");
        VEC_PUSH(ev->arena, arguments->keywords, intern_bytes(ev->c, key->as.string));
        VEC_PUSH(ev->arena, arguments->values, value->as.dict->values.items[i]);
    }
    return NULL;
}

static Object *evaluate_call(Evaluator *ev, Scope *scope, const Ast *node) {
    Object *callee = evaluate(ev, scope, node->as.call.callee);
    Arguments arguments = {.span = node->span};
    Object *unknown = evaluate_items(ev, scope, node->as.call.args, &arguments.values);
    VEC_EACH (keyword, node->as.call.keywords)
        if (!unknown) unknown = add_keyword(ev, scope, *keyword, &arguments);
    return ev->raised ? ev->raised : unknown ? unknown : call_object(ev, callee, &arguments);
}

static Object *evaluate_attribute(Evaluator *ev, Scope *scope, const Ast *node) {
    Object *object = evaluate(ev, scope, node->as.attribute.value);
    Symbol name = node->as.attribute.name;
    Object *value = object_attribute(ev, object, name, node->span);
    if (value) return value;
    Object *unknown =
        object_unknown(ev->arena, node->span, "`.%s` of %s is not known at compile time", name,
                       object_description(object));
    object_forget(object, unknown); /* it may be a method that changes the object */
    return unknown;
}

static Object *evaluate_bool_op(Evaluator *ev, Scope *scope, const Ast *node) {
    Object *value = NULL;
    VEC_EACH (operand, node->as.bool_op.values) {
        value = evaluate(ev, scope, *operand);
        if (is_unknown(value))
            skip_code(ev, scope, (Asts){operand + 1, (size_t)(operand_end - operand - 1), 0},
                      value);
        if (is_unknown(value) || object_is_true(value) == (node->as.bool_op.op == OP_OR)) break;
    }
    return value;
}

static Object *evaluate_compare(Evaluator *ev, Scope *scope, const Ast *node) {
    Object *left = evaluate(ev, scope, node->as.compare.left), *result = NULL;
    for (size_t i = 0; i < node->as.compare.ops.count; i++) {
        Object *right = evaluate(ev, scope, node->as.compare.rights.items[i]);
        result = apply_comparison(ev, node->as.compare.ops.items[i], left, right, node->span);
        if (is_unknown(result) || !object_is_true(result)) break;
        left = right;
    }
    return result;
}

static Object *evaluate_choice(Evaluator *ev, Scope *scope, const Ast *node) {
    Object *test = evaluate(ev, scope, node->as.choice.test);
    if (!is_unknown(test))
        return evaluate(ev, scope,
                        object_is_true(test) ? node->as.choice.body : node->as.choice.orelse);
    skip_code(ev, scope, LIST_OF(Asts, Ast *, node->as.choice.body, node->as.choice.orelse), test);
    return test;
}

static Object *evaluate_slice(Evaluator *ev, Scope *scope, const Ast *node) {
    const Ast *parts[] = {node->as.slice.lower, node->as.slice.upper, node->as.slice.step};
    Object *slice = object_new(ev->arena, OBJECT_SLICE);
    for (size_t i = 0; i < 3; i++)
        VEC_PUSH(ev->arena, slice->as.items, parts[i] ? evaluate(ev, scope, parts[i]) : ev->none);
    Object *unknown = first_unknown(slice->as.items);
    return unknown ? unknown : slice;
}

static Object *evaluate_pair(Evaluator *ev, Scope *scope, const Ast *node) {
    bool is_binary = node->kind == AST_BINARY;
    Object *first = evaluate(ev, scope, is_binary ? node->as.binary.left : node->as.pair.first);
    Object *second = evaluate(ev, scope, is_binary ? node->as.binary.right : node->as.pair.second);
    return is_binary ? apply_binary(ev, node->as.binary.op, first, second, node->span)
                     : get_item(ev, first, second, node->span);
}

Object *evaluate(Evaluator *ev, Scope *scope, const Ast *node) {
    if (ev->raised) return ev->raised;
    ev->steps++;
    Object *value;
    switch (node->kind) {
    case AST_CONSTANT: return evaluate_constant(ev, node);
    case AST_NAME:
        value = scope_lookup(ev, scope, node->as.name);
        return value ? value
                     : object_unknown(ev->arena, node->span, "`%s` is not defined", node->as.name);
    case AST_NAMED:
        value = evaluate(ev, scope, node->as.update.value);
        assign(ev, scope, node->as.update.target, value);
        return value;
    case AST_BINARY:
    case AST_SUBSCRIPT: return evaluate_pair(ev, scope, node);
    case AST_UNARY:
        return apply_unary(ev, node->as.binary.op, evaluate(ev, scope, node->as.binary.right),
                           node->span);
    case AST_BOOL_OP: return evaluate_bool_op(ev, scope, node);
    case AST_COMPARE: return evaluate_compare(ev, scope, node);
    case AST_IF_EXP: return evaluate_choice(ev, scope, node);
    case AST_TUPLE:
    case AST_LIST: return evaluate_sequence(ev, scope, node);
    case AST_DICT: return evaluate_dict(ev, scope, node);
    case AST_SLICE: return evaluate_slice(ev, scope, node);
    case AST_ATTRIBUTE: return evaluate_attribute(ev, scope, node);
    case AST_CALL: return evaluate_call(ev, scope, node);
    case AST_LAMBDA: return make_function(ev, scope, node);
    default:
        value = object_unknown(ev->arena, node->span,
                               "this expression is not evaluated at compile time");
        skip_code(ev, scope, LIST_OF(Asts, Ast *, (Ast *)node), value);
        return value;
    }
}

Object *evaluate_literals(Evaluator *ev, const Ast *expression) {
    ev->steps = 0;
    Object *value = evaluate(ev, &ev->type_scope, expression);
    ev->raised = NULL;
    return value;
}
