/* Atoms, displays, comprehensions, and the calls, subscripts and attributes that follow them. */
#include <string.h>

#include "frontend/syntax/parser.h"

static Ast *parse_constant(Parser *p, LiteralKind kind) {
    Ast *node = start_node(p, AST_CONSTANT, advance(p).begin);
    node->as.literal.kind = kind;
    return finish(p, node);
}

static Ast *parse_number(Parser *p) {
    Ast *node = parse_constant(p, LITERAL_INT);
    Bytes spelling = span_text(node->span);
    Text digits = {.arena = p->arena};
    for (size_t i = 0; i < spelling.size; i++) {
        if (strchr("jJ", spelling.data[i]))
            node->as.literal.kind = LITERAL_IMAGINARY;
        else if (spelling.data[i] != '_')
            text_add_char(&digits, spelling.data[i]);
    }
    const char *text = text_string(&digits);
    if (node->as.literal.kind == LITERAL_INT && !strpbrk(text, "xX") && strpbrk(text, ".eE"))
        node->as.literal.kind = LITERAL_FLOAT;
    node->as.literal.text = text_bytes(&digits);
    return node;
}

static bool at_comprehension(const Parser *p) {
    return peek(p) == TOKEN_FOR || (peek(p) == TOKEN_ASYNC && peek_ahead(p, 1) == TOKEN_FOR);
}

/* (['async'] 'for' targets 'in' disjunction ('if' disjunction)*)+ */
static void parse_comprehension(Parser *p, Ast *node, AstKind kind, Ast *key, Ast *value) {
    if (value->kind == AST_STARRED)
        syntax_error(p, value->span, "a comprehension cannot unpack with `*`");
    node->kind = kind;
    node->as.comp.key = key;
    node->as.comp.value = value;
    node->as.comp.generators = (Asts){0};
    unsigned nesting = p->nesting;
    while (at_comprehension(p)) {
        nest(p);
        Ast *clause = start_node(p, AST_COMPREHENSION, here(p));
        clause->as.generator.is_async = accept_token(p, TOKEN_ASYNC);
        advance(p);
        clause->as.generator.target = parse_targets(p);
        expect(p, TOKEN_IN);
        clause->as.generator.iterable = parse_disjunction(p);
        while (accept_token(p, TOKEN_IF))
            VEC_PUSH(p->arena, clause->as.generator.conditions, parse_disjunction(p));
        VEC_PUSH(p->arena, node->as.comp.generators, finish(p, clause));
    }
    p->nesting = nesting;
}

/* The rest of a tuple, list or set after its first item, or of the matching comprehension. */
static Ast *finish_display(Parser *p, Ast *node, Ast *first, AstKind comprehension,
                           TokenKind closer) {
    if (at_comprehension(p)) {
        parse_comprehension(p, node, comprehension, NULL, first);
    } else {
        VEC_PUSH(p->arena, node->as.items, first);
        while (more_items(p, closer))
            VEC_PUSH(p->arena, node->as.items, parse_star_named_expression(p));
    }
    expect(p, closer);
    return finish(p, node);
}

static Ast *parse_parenthesized(Parser *p) {
    Ast *node = start_node(p, AST_TUPLE, advance(p).begin);
    if (accept_token(p, TOKEN_RIGHT_PAREN)) return finish(p, node);
    bool is_yield = peek(p) == TOKEN_YIELD;
    Ast *first = is_yield ? parse_yield_or_expressions(p) : parse_star_named_expression(p);
    if (!is_yield && peek(p) != TOKEN_RIGHT_PAREN)
        return finish_display(p, node, first, AST_GENERATOR, TOKEN_RIGHT_PAREN);
    if (first->kind == AST_STARRED)
        syntax_error(p, first->span, "`*` needs a tuple here: add a comma");
    expect(p, TOKEN_RIGHT_PAREN);
    first->parenthesized = true;
    return first;
}

static Ast *parse_list(Parser *p) {
    Ast *node = start_node(p, AST_LIST, advance(p).begin);
    if (accept_token(p, TOKEN_RIGHT_BRACKET)) return finish(p, node);
    return finish_display(p, node, parse_star_named_expression(p), AST_LIST_COMP,
                          TOKEN_RIGHT_BRACKET);
}

/* The rest of a dict whose first key has been read, or is NULL for `**`. */
static Ast *finish_dict(Parser *p, Ast *node, Ast *key) {
    for (;;) {
        expect(p, key ? TOKEN_COLON : TOKEN_POWER);
        Ast *value = parse_expression(p);
        if (key && !node->as.mapping.keys.count && at_comprehension(p)) {
            parse_comprehension(p, node, AST_DICT_COMP, key, value);
            break;
        }
        VEC_PUSH(p->arena, node->as.mapping.keys, key);
        VEC_PUSH(p->arena, node->as.mapping.values, value);
        if (!more_items(p, TOKEN_RIGHT_BRACE)) break;
        key = peek(p) == TOKEN_POWER ? NULL : parse_expression(p);
    }
    expect(p, TOKEN_RIGHT_BRACE);
    return finish(p, node);
}

static Ast *parse_braces(Parser *p) {
    Ast *node = start_node(p, AST_DICT, advance(p).begin);
    if (accept_token(p, TOKEN_RIGHT_BRACE)) return finish(p, node);
    if (peek(p) == TOKEN_POWER) return finish_dict(p, node, NULL);
    Ast *first = parse_star_named_expression(p);
    if (peek(p) == TOKEN_COLON && first->kind != AST_STARRED) return finish_dict(p, node, first);
    node->kind = AST_SET;
    return finish_display(p, node, first, AST_SET_COMP, TOKEN_RIGHT_BRACE);
}

Ast *parse_atom(Parser *p) {
    switch (peek(p)) {
    case TOKEN_NUMBER: return parse_number(p);
    case TOKEN_STRING:
    case TOKEN_FSTRING_START: return parse_strings(p);
    case TOKEN_NONE: return parse_constant(p, LITERAL_NONE);
    case TOKEN_TRUE: return parse_constant(p, LITERAL_TRUE);
    case TOKEN_FALSE: return parse_constant(p, LITERAL_FALSE);
    case TOKEN_ELLIPSIS: return parse_constant(p, LITERAL_ELLIPSIS);
    case TOKEN_LEFT_PAREN: return parse_parenthesized(p);
    case TOKEN_LEFT_BRACKET: return parse_list(p);
    case TOKEN_LEFT_BRACE: return parse_braces(p);
    case TOKEN_NAME: break;
    default: expected(p, "an expression");
    }
    Ast *node = start_node(p, AST_NAME, here(p));
    node->as.name = expect_name(p);
    return finish(p, node);
}

/* NAME '=' expression | '**' expression */
static Ast *parse_keyword(Parser *p) {
    Ast *node = start_node(p, AST_KEYWORD, here(p));
    if (peek(p) == TOKEN_NAME) node->as.named.name = expect_name(p);
    advance(p);
    node->as.named.value = parse_expression(p);
    return finish(p, node);
}

/* A generator that is a call's only argument shares the call's parentheses. */
static Ast *parse_bare_generator(Parser *p, uint32_t opening, Ast *value) {
    Ast *node = start_node(p, AST_GENERATOR, opening);
    parse_comprehension(p, node, AST_GENERATOR, NULL, value);
    expect(p, TOKEN_RIGHT_PAREN);
    return finish(p, node);
}

void parse_arguments(Parser *p, Asts *args, Asts *keywords) {
    uint32_t opening = advance(p).begin;
    for (bool more = peek(p) != TOKEN_RIGHT_PAREN; more; more = more_items(p, TOKEN_RIGHT_PAREN)) {
        if (peek(p) == TOKEN_POWER || (peek(p) == TOKEN_NAME && peek_ahead(p, 1) == TOKEN_ASSIGN)) {
            VEC_PUSH(p->arena, *keywords, parse_keyword(p));
            continue;
        }
        bool starred = peek(p) == TOKEN_STAR;
        Ast *arg = starred ? parse_starred(p, parse_expression) : parse_named_expression(p);
        if (keywords->count && (!starred || !VEC_LAST(*keywords)->as.named.name))
            syntax_error(p, arg->span, "a positional argument cannot follow keyword arguments");
        if (!args->count && at_comprehension(p)) {
            VEC_PUSH(p->arena, *args, parse_bare_generator(p, opening, arg));
            return;
        }
        VEC_PUSH(p->arena, *args, arg);
    }
    expect(p, TOKEN_RIGHT_PAREN);
}

/* slice: '*' expression | named_expression | [expression] ':' [expression] [':' [expression]] */
static Ast *parse_slice(Parser *p) {
    if (peek(p) == TOKEN_STAR) return parse_starred(p, parse_expression);
    uint32_t begin = here(p);
    Ast *lower = peek(p) == TOKEN_COLON ? NULL : parse_named_expression(p);
    if (lower && peek(p) != TOKEN_COLON) return lower;
    advance(p);
    Ast *node = start_node(p, AST_SLICE, begin);
    node->as.slice.lower = lower;
    if (at_expression(p)) node->as.slice.upper = parse_expression(p);
    if (accept_token(p, TOKEN_COLON) && at_expression(p)) node->as.slice.step = parse_expression(p);
    return finish(p, node);
}

static Ast *parse_slices(Parser *p) {
    uint32_t begin = here(p);
    Ast *first = parse_slice(p);
    if (peek(p) == TOKEN_RIGHT_BRACKET && first->kind != AST_STARRED) return first;
    Ast *tuple = start_node(p, AST_TUPLE, begin);
    VEC_PUSH(p->arena, tuple->as.items, first);
    while (more_items(p, TOKEN_RIGHT_BRACKET)) VEC_PUSH(p->arena, tuple->as.items, parse_slice(p));
    return finish(p, tuple);
}

/* '.' NAME | '(' arguments ')' | '[' slices ']'; NULL when none follows. */
static Ast *parse_trailer(Parser *p, uint32_t begin, Ast *value) {
    Ast *node = NULL;
    if (accept_token(p, TOKEN_DOT)) {
        node = start_node(p, AST_ATTRIBUTE, begin);
        node->as.attribute.value = value;
        node->as.attribute.name = expect_name(p);
    } else if (peek(p) == TOKEN_LEFT_PAREN) {
        node = start_node(p, AST_CALL, begin);
        node->as.call.callee = value;
        parse_arguments(p, &node->as.call.args, &node->as.call.keywords);
    } else if (accept_token(p, TOKEN_LEFT_BRACKET)) {
        node = start_node(p, AST_SUBSCRIPT, begin);
        node->as.pair.first = value;
        node->as.pair.second = parse_slices(p);
        expect(p, TOKEN_RIGHT_BRACKET);
    }
    return node;
}

Ast *parse_primary(Parser *p) {
    uint32_t begin = here(p);
    unsigned chain = p->chain;
    Ast *value = parse_atom(p);
    for (Ast *outer; (outer = parse_trailer(p, begin, value)); lengthen(p))
        value = finish(p, outer);
    p->chain = chain;
    return value;
}
