/* Operators, from the loosest binding to the tightest. */
#include "frontend/syntax/parser.h"

typedef struct {
    Operator op;
    int precedence; /* 0: not a binary operator */
} BinaryRule;

enum { BIT_OR_PRECEDENCE = 1, SUM_PRECEDENCE = 5 };

static const BinaryRule binary_rules[TOKEN_KIND_COUNT] = {
    [TOKEN_BAR] = {OP_BIT_OR, BIT_OR_PRECEDENCE},
    [TOKEN_CARET] = {OP_BIT_XOR, 2},
    [TOKEN_AMPERSAND] = {OP_BIT_AND, 3},
    [TOKEN_LSHIFT] = {OP_LSHIFT, 4},
    [TOKEN_RSHIFT] = {OP_RSHIFT, 4},
    [TOKEN_PLUS] = {OP_ADD, SUM_PRECEDENCE},
    [TOKEN_MINUS] = {OP_SUB, SUM_PRECEDENCE},
    [TOKEN_STAR] = {OP_MUL, 6},
    [TOKEN_SLASH] = {OP_DIV, 6},
    [TOKEN_FLOORDIV] = {OP_FLOORDIV, 6},
    [TOKEN_PERCENT] = {OP_MOD, 6},
    [TOKEN_AT] = {OP_MATMUL, 6},
};

bool at_expression(const Parser *p) {
    switch (peek(p)) {
    case TOKEN_NAME:
    case TOKEN_NUMBER:
    case TOKEN_STRING:
    case TOKEN_FSTRING_START:
    case TOKEN_LEFT_PAREN:
    case TOKEN_LEFT_BRACKET:
    case TOKEN_LEFT_BRACE:
    case TOKEN_ELLIPSIS:
    case TOKEN_PLUS:
    case TOKEN_MINUS:
    case TOKEN_TILDE:
    case TOKEN_STAR:
    case TOKEN_FALSE:
    case TOKEN_TRUE:
    case TOKEN_NONE:
    case TOKEN_NOT:
    case TOKEN_LAMBDA:
    case TOKEN_AWAIT: return true;
    default: return false;
    }
}

static Ast *nested(Parser *p, Ast *parse(Parser *)) {
    nest(p);
    Ast *node = parse(p);
    p->nesting--;
    return node;
}

static Ast *parse_unary(Parser *p, Operator op, Ast *parse_operand(Parser *)) {
    Ast *node = start_node(p, AST_UNARY, advance(p).begin);
    node->as.binary.op = op;
    node->as.binary.right = nested(p, parse_operand);
    return finish(p, node);
}

static Ast *new_binary(Parser *p, uint32_t begin, Operator op, Ast *left, Ast *right) {
    Ast *node = start_node(p, AST_BINARY, begin);
    node->as.binary.op = op;
    node->as.binary.left = left;
    node->as.binary.right = right;
    return finish(p, node);
}

/* await_primary: ['await'] primary */
static Ast *parse_await(Parser *p) {
    if (peek(p) != TOKEN_AWAIT) return parse_primary(p);
    Ast *node = start_node(p, AST_AWAIT, advance(p).begin);
    node->as.value = parse_primary(p);
    return finish(p, node);
}

/* factor: ('+' | '-' | '~') factor | await_primary ['**' factor] */
static Ast *parse_factor(Parser *p) {
    if (peek(p) == TOKEN_PLUS) return parse_unary(p, OP_PLUS, parse_factor);
    if (peek(p) == TOKEN_MINUS) return parse_unary(p, OP_MINUS, parse_factor);
    if (peek(p) == TOKEN_TILDE) return parse_unary(p, OP_INVERT, parse_factor);
    uint32_t begin = here(p);
    Ast *base = parse_await(p);
    if (!accept_token(p, TOKEN_POWER)) return base;
    return new_binary(p, begin, OP_POW, base, nested(p, parse_factor));
}

static Ast *parse_binary(Parser *p, int loosest) {
    uint32_t begin = here(p);
    unsigned chain = p->chain;
    Ast *left = parse_factor(p);
    while (binary_rules[peek(p)].precedence >= loosest) {
        BinaryRule rule = binary_rules[peek(p)];
        advance(p);
        lengthen(p);
        left = new_binary(p, begin, rule.op, left, parse_binary(p, rule.precedence + 1));
    }
    p->chain = chain;
    return left;
}

static Ast *parse_bitwise_or(Parser *p) {
    return parse_binary(p, BIT_OR_PRECEDENCE);
}

Ast *parse_sum(Parser *p) {
    return parse_binary(p, SUM_PRECEDENCE);
}

/* Takes a comparison operator; OP_COUNT when there is none. */
static Operator accept_comparison(Parser *p) {
    static const struct {
        TokenKind token;
        Operator op;
    } simple[] = {{TOKEN_EQ, OP_EQ}, {TOKEN_NE, OP_NE}, {TOKEN_LT, OP_LT}, {TOKEN_LE, OP_LE},
                  {TOKEN_GT, OP_GT}, {TOKEN_GE, OP_GE}, {TOKEN_IN, OP_IN}};
    for (size_t i = 0; i < COUNT_OF(simple); i++)
        if (accept_token(p, simple[i].token)) return simple[i].op;
    if (accept_token(p, TOKEN_IS)) return accept_token(p, TOKEN_NOT) ? OP_IS_NOT : OP_IS;
    if (peek_ahead(p, 1) == TOKEN_IN && accept_token(p, TOKEN_NOT) && accept_token(p, TOKEN_IN))
        return OP_NOT_IN;
    return OP_COUNT;
}

/* inversion: 'not' inversion | bitwise_or (comparison_operator bitwise_or)* */
static Ast *parse_inversion(Parser *p) {
    if (peek(p) == TOKEN_NOT) return parse_unary(p, OP_NOT, parse_inversion);
    uint32_t begin = here(p);
    unsigned chain = p->chain;
    Ast *left = parse_bitwise_or(p);
    Operator op = accept_comparison(p);
    if (op == OP_COUNT) return left;
    Ast *node = start_node(p, AST_COMPARE, begin);
    node->as.compare.left = left;
    for (; op != OP_COUNT; op = accept_comparison(p)) {
        lengthen(p);
        VEC_PUSH(p->arena, node->as.compare.ops, op);
        VEC_PUSH(p->arena, node->as.compare.rights, parse_bitwise_or(p));
    }
    p->chain = chain;
    return finish(p, node);
}

static Ast *parse_bool_op(Parser *p, TokenKind keyword, Operator op, Ast *parse_operand(Parser *)) {
    uint32_t begin = here(p);
    unsigned chain = p->chain;
    Ast *first = parse_operand(p);
    if (peek(p) != keyword) return first;
    Ast *node = start_node(p, AST_BOOL_OP, begin);
    node->as.bool_op.op = op;
    VEC_PUSH(p->arena, node->as.bool_op.values, first);
    while (accept_token(p, keyword)) {
        lengthen(p);
        VEC_PUSH(p->arena, node->as.bool_op.values, parse_operand(p));
    }
    p->chain = chain;
    return finish(p, node);
}

static Ast *parse_conjunction(Parser *p) {
    return parse_bool_op(p, TOKEN_AND, OP_AND, parse_inversion);
}

Ast *parse_disjunction(Parser *p) {
    return parse_bool_op(p, TOKEN_OR, OP_OR, parse_conjunction);
}

/* lambda: 'lambda' parameters ':' expression */
static Ast *parse_lambda(Parser *p) {
    Span keyword = advance(p);
    Ast *node = start_node(p, AST_LAMBDA, keyword.begin);
    node->as.def->name = intern(p->c, "<lambda>");
    node->as.def->name_span = keyword;
    node->as.def->parameters = parse_parameters(p, TOKEN_COLON);
    node->as.def->value = parse_expression(p);
    return finish(p, node);
}

/* expression: lambda | disjunction ['if' disjunction 'else' expression] */
Ast *parse_expression(Parser *p) {
    if (peek(p) == TOKEN_LAMBDA) return nested(p, parse_lambda);
    uint32_t begin = here(p);
    Ast *body = parse_disjunction(p);
    if (!accept_token(p, TOKEN_IF)) return body;
    Ast *node = start_node(p, AST_IF_EXP, begin);
    node->as.choice.body = body;
    node->as.choice.test = parse_disjunction(p);
    expect(p, TOKEN_ELSE);
    node->as.choice.orelse = nested(p, parse_expression);
    return finish(p, node);
}

/* named_expression: [NAME ':='] expression */
Ast *parse_named_expression(Parser *p) {
    if (peek(p) != TOKEN_NAME || peek_ahead(p, 1) != TOKEN_WALRUS) return parse_expression(p);
    Ast *node = start_node(p, AST_NAMED, here(p));
    node->as.update.target = parse_atom(p);
    advance(p);
    node->as.update.value = parse_expression(p);
    return finish(p, node);
}

Ast *parse_starred(Parser *p, Ast *parse_operand(Parser *)) {
    Ast *node = start_node(p, AST_STARRED, advance(p).begin);
    node->as.value = parse_operand(p);
    return finish(p, node);
}

Ast *parse_star_expression(Parser *p) {
    return peek(p) == TOKEN_STAR ? parse_starred(p, parse_bitwise_or) : parse_expression(p);
}

Ast *parse_star_named_expression(Parser *p) {
    return peek(p) == TOKEN_STAR ? parse_starred(p, parse_bitwise_or) : parse_named_expression(p);
}

Ast *parse_comma_list(Parser *p, Ast *parse_item(Parser *)) {
    uint32_t begin = here(p);
    Ast *first = parse_item(p);
    if (peek(p) != TOKEN_COMMA) return first;
    Ast *tuple = start_node(p, AST_TUPLE, begin);
    VEC_PUSH(p->arena, tuple->as.items, first);
    while (accept_token(p, TOKEN_COMMA) && at_expression(p))
        VEC_PUSH(p->arena, tuple->as.items, parse_item(p));
    return finish(p, tuple);
}

Ast *parse_star_expressions(Parser *p) {
    return parse_comma_list(p, parse_star_expression);
}

/* 'yield' 'from' expression | 'yield' [star_expressions] | star_expressions */
Ast *parse_yield_or_expressions(Parser *p) {
    if (peek(p) != TOKEN_YIELD) return parse_star_expressions(p);
    Ast *node = start_node(p, AST_YIELD, advance(p).begin);
    if (accept_token(p, TOKEN_FROM)) {
        node->kind = AST_YIELD_FROM;
        node->as.value = parse_expression(p);
    } else if (at_expression(p)) {
        node->as.value = parse_star_expressions(p);
    }
    return finish(p, node);
}

void require_target(Parser *p, const Ast *target) {
    switch (target->kind) {
    case AST_NAME:
    case AST_ATTRIBUTE:
    case AST_SUBSCRIPT: break;
    case AST_STARRED: require_target(p, target->as.value); break;
    case AST_TUPLE:
    case AST_LIST:
        VEC_EACH (item, target->as.items) require_target(p, *item);
        break;
    case AST_CALL:
        diag_help(syntax_error(p, target->span, "cannot assign to a call"),
                  "an element of an array is written with square brackets");
        break;
    default: syntax_error(p, target->span, "cannot assign to this expression");
    }
}

/* A target stops short of comparisons, so the `in` of a for loop is left alone. */
Ast *parse_target(Parser *p) {
    Ast *target = peek(p) == TOKEN_STAR ? parse_starred(p, parse_bitwise_or) : parse_bitwise_or(p);
    require_target(p, target);
    return target;
}

Ast *parse_targets(Parser *p) {
    return parse_comma_list(p, parse_target);
}
