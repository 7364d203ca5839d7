/* The match statement and its patterns. */
#include "frontend/syntax/parser.h"

static Ast *parse_pattern(Parser *p);

/* The name to bind, or NULL for `_`. */
static Symbol parse_capture(Parser *p) {
    Symbol name = expect_name(p);
    return string_equal(name, "_") ? NULL : name;
}

static Ast *parse_maybe_star_pattern(Parser *p) {
    if (peek(p) != TOKEN_STAR) return parse_pattern(p);
    Ast *node = start_node(p, AST_MATCH_STAR, advance(p).begin);
    node->as.named.name = parse_capture(p);
    return finish(p, node);
}

/* NAME ('.' NAME)* */
static Ast *parse_dotted_value(Parser *p) {
    uint32_t begin = here(p);
    unsigned chain = p->chain;
    Ast *value = parse_atom(p);
    while (accept_token(p, TOKEN_DOT)) {
        lengthen(p);
        Ast *outer = start_node(p, AST_ATTRIBUTE, begin);
        outer->as.attribute.value = value;
        outer->as.attribute.name = expect_name(p);
        value = finish(p, outer);
    }
    p->chain = chain;
    return value;
}

static bool is_literal(const Ast *node) {
    if (node->kind == AST_UNARY)
        return node->as.binary.op == OP_MINUS && is_literal(node->as.binary.right);
    if (node->kind == AST_BINARY) /* a complex number */
        return node->as.binary.op <= OP_SUB && is_literal(node->as.binary.left) &&
               node->as.binary.right->kind == AST_CONSTANT &&
               node->as.binary.right->as.literal.kind == LITERAL_IMAGINARY;
    return node->kind == AST_CONSTANT || node->kind == AST_FSTRING;
}

static Ast *parse_pattern_value(Parser *p) {
    if (peek(p) == TOKEN_NAME) return parse_dotted_value(p);
    Ast *value = parse_sum(p);
    if (!is_literal(value))
        syntax_error(p, value->span, "a pattern's value must be a literal or a dotted name");
    return value;
}

/* Brackets make a sequence; so do parentheses, unless they only group one pattern. */
static Ast *parse_sequence_pattern(Parser *p, TokenKind closer) {
    Ast *node = start_node(p, AST_MATCH_SEQUENCE, advance(p).begin);
    for (bool more = peek(p) != closer; more; more = more_items(p, closer)) {
        Ast *item = parse_maybe_star_pattern(p);
        bool may_be_group =
            closer == TOKEN_RIGHT_PAREN && !node->as.items.count && item->kind != AST_MATCH_STAR;
        if (may_be_group && accept_token(p, closer)) return item;
        VEC_PUSH(p->arena, node->as.items, item);
    }
    expect(p, closer);
    return finish(p, node);
}

/* '{' (value ':' pattern),* ['**' NAME] '}' */
static Ast *parse_mapping_pattern(Parser *p) {
    Ast *node = start_node(p, AST_MATCH_MAPPING, advance(p).begin);
    for (bool more = peek(p) != TOKEN_RIGHT_BRACE; more && !node->as.mapping.rest;
         more = more_items(p, TOKEN_RIGHT_BRACE)) {
        if (accept_token(p, TOKEN_POWER)) {
            node->as.mapping.rest = expect_name(p);
            continue;
        }
        VEC_PUSH(p->arena, node->as.mapping.keys, parse_pattern_value(p));
        expect(p, TOKEN_COLON);
        VEC_PUSH(p->arena, node->as.mapping.values, parse_pattern(p));
    }
    expect(p, TOKEN_RIGHT_BRACE);
    return finish(p, node);
}

/* class '(' pattern,* (NAME '=' pattern),* ')' */
static Ast *parse_class_pattern(Parser *p, Ast *class) {
    Ast *node = start_node(p, AST_MATCH_CLASS, class->span.begin);
    __typeof__(node->as.match_class) parts = node->as.match_class;
    parts->class = class;
    advance(p);
    for (bool more = peek(p) != TOKEN_RIGHT_PAREN; more; more = more_items(p, TOKEN_RIGHT_PAREN)) {
        if (!parts->keywords.count && peek_ahead(p, 1) != TOKEN_ASSIGN) {
            VEC_PUSH(p->arena, parts->patterns, parse_pattern(p));
            continue;
        }
        VEC_PUSH(p->arena, parts->keywords, expect_name(p));
        expect(p, TOKEN_ASSIGN);
        VEC_PUSH(p->arena, parts->keyword_patterns, parse_pattern(p));
    }
    expect(p, TOKEN_RIGHT_PAREN);
    return finish(p, node);
}

static Ast *parse_closed_pattern(Parser *p) {
    if (peek(p) == TOKEN_LEFT_PAREN) return parse_sequence_pattern(p, TOKEN_RIGHT_PAREN);
    if (peek(p) == TOKEN_LEFT_BRACKET) return parse_sequence_pattern(p, TOKEN_RIGHT_BRACKET);
    if (peek(p) == TOKEN_LEFT_BRACE) return parse_mapping_pattern(p);
    Ast *value = parse_pattern_value(p);
    if (peek(p) == TOKEN_LEFT_PAREN) return parse_class_pattern(p, value);
    Ast *node = start_node(p, AST_MATCH_VALUE, value->span.begin);
    if (value->kind == AST_NAME) {
        node->kind = AST_MATCH_AS;
        node->as.named.name = string_equal(value->as.name, "_") ? NULL : value->as.name;
    } else if (value->kind == AST_CONSTANT && value->as.literal.kind <= LITERAL_FALSE) {
        node->kind = AST_MATCH_SINGLETON;
        node->as.literal = value->as.literal;
    } else {
        node->as.value = value;
    }
    return finish(p, node);
}

/* closed_pattern ('|' closed_pattern)* ['as' NAME] */
static Ast *parse_pattern(Parser *p) {
    uint32_t begin = here(p);
    Ast *pattern = parse_closed_pattern(p);
    if (peek(p) == TOKEN_BAR) {
        Ast *choices = start_node(p, AST_MATCH_OR, begin);
        VEC_PUSH(p->arena, choices->as.items, pattern);
        while (accept_token(p, TOKEN_BAR))
            VEC_PUSH(p->arena, choices->as.items, parse_closed_pattern(p));
        pattern = finish(p, choices);
    }
    if (!accept_token(p, TOKEN_AS)) return pattern;
    Ast *node = start_node(p, AST_MATCH_AS, begin);
    node->as.named.value = pattern;
    node->as.named.name = expect_name(p);
    return finish(p, node);
}

/* 'case' pattern,+ ['if' named_expression] block */
static Ast *parse_case(Parser *p) {
    Ast *node = start_node(p, AST_CASE, here(p));
    if (!peek_word(p, "case")) expected(p, "`case`");
    advance(p);
    Ast *pattern = parse_comma_list(p, parse_maybe_star_pattern);
    if (pattern->kind == AST_TUPLE) pattern->kind = AST_MATCH_SEQUENCE;
    if (pattern->kind == AST_MATCH_STAR)
        syntax_error(p, pattern->span, "`*` needs a sequence pattern");
    node->as.clause.test = pattern;
    if (accept_token(p, TOKEN_IF)) node->as.clause.guard = parse_named_expression(p);
    node->as.clause.body = parse_block(p);
    return finish(p, node);
}

/* 'match' subject ':' NEWLINE INDENT case+ DEDENT */
Ast *parse_match(Parser *p) {
    Parser before = *p;
    Ast *node = start_node(p, AST_MATCH, advance(p).begin);
    node->as.match.subject = parse_comma_list(p, parse_star_named_expression);
    if (!accept_token(p, TOKEN_COLON) || !accept_token(p, TOKEN_NEWLINE)) {
        *p = before;
        return NULL;
    }
    expect(p, TOKEN_INDENT);
    do {
        lengthen(p);
        VEC_PUSH(p->arena, node->as.match.cases, parse_case(p));
    } while (!p->error && !accept_token(p, TOKEN_DEDENT));
    p->chain = before.chain;
    return finish(p, node);
}
