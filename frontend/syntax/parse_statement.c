/* Statements, other than definitions and `match`. */
#include "frontend/syntax/parser.h"

/* NAME ('.' NAME)* */
static Symbol parse_dotted_name(Parser *p) {
    Text name = {.arena = p->arena};
    text_add(&name, expect_name(p));
    while (accept_token(p, TOKEN_DOT)) text_addf(&name, ".%s", expect_name(p));
    return intern_bytes(p->c, text_bytes(&name));
}

static Ast *parse_alias(Parser *p, Symbol parse_name(Parser *)) {
    Ast *node = start_node(p, AST_ALIAS, here(p));
    node->as.alias.name = parse_name(p);
    if (accept_token(p, TOKEN_AS)) node->as.alias.as = expect_name(p);
    return finish(p, node);
}

/* 'from' ('.'* dotted_name | '.'+) 'import' ('*' | '(' alias,+ [','] ')' | alias,+) */
static void parse_import_from(Parser *p, Ast *node) {
    while (peek(p) == TOKEN_DOT || peek(p) == TOKEN_ELLIPSIS)
        node->as.import_from.level += (int)span_text(advance(p)).size;
    if (peek(p) != TOKEN_IMPORT || !node->as.import_from.level)
        node->as.import_from.module = parse_dotted_name(p);
    expect(p, TOKEN_IMPORT);
    Asts *names = &node->as.import_from.names;
    if (peek(p) == TOKEN_STAR) {
        Ast *star = start_node(p, AST_ALIAS, advance(p).begin);
        star->as.alias.name = intern(p->c, "*");
        VEC_PUSH(p->arena, *names, finish(p, star));
        return;
    }
    bool enclosed = accept_token(p, TOKEN_LEFT_PAREN);
    do VEC_PUSH(p->arena, *names, parse_alias(p, expect_name));
    while (enclosed ? more_items(p, TOKEN_RIGHT_PAREN) : accept_token(p, TOKEN_COMMA));
    if (enclosed) expect(p, TOKEN_RIGHT_PAREN);
}

/* The operator of `+=` and its kin; OP_COUNT for other tokens. */
static Operator augmented_operator(TokenKind kind) {
    static const Operator in_token_order[] = {
        OP_POW, OP_FLOORDIV, OP_LSHIFT, OP_RSHIFT,  OP_ADD,    OP_SUB,    OP_MUL,
        OP_DIV, OP_MOD,      OP_MATMUL, OP_BIT_AND, OP_BIT_OR, OP_BIT_XOR};
    bool is_augmented = kind >= TOKEN_POWER_ASSIGN && kind <= TOKEN_CARET_ASSIGN;
    return is_augmented ? in_token_order[kind - TOKEN_POWER_ASSIGN] : OP_COUNT;
}

static void set_single_target(Parser *p, Ast *node, AstKind kind, Ast *target) {
    require_target(p, target);
    if (target->kind == AST_TUPLE || target->kind == AST_LIST || target->kind == AST_STARRED)
        syntax_error(p, target->span, "this kind of assignment takes a single target");
    node->kind = kind;
    node->as.update.target = target;
}

static Ast *parse_assignment_or_expression(Parser *p) {
    Ast *node = start_node(p, AST_EXPRESSION, here(p));
    Ast *value = parse_yield_or_expressions(p);
    Operator op = augmented_operator(peek(p));
    if (op != OP_COUNT) {
        advance(p);
        set_single_target(p, node, AST_AUG_ASSIGN, value);
        node->as.update.op = op;
        node->as.update.value = parse_yield_or_expressions(p);
    } else if (accept_token(p, TOKEN_COLON)) {
        set_single_target(p, node, AST_ANN_ASSIGN, value);
        node->as.update.simple = value->kind == AST_NAME && !value->parenthesized;
        node->as.update.annotation = parse_expression(p);
        if (accept_token(p, TOKEN_ASSIGN)) node->as.update.value = parse_yield_or_expressions(p);
    } else if (peek(p) == TOKEN_ASSIGN) {
        node->kind = AST_ASSIGN;
        for (; accept_token(p, TOKEN_ASSIGN); value = parse_yield_or_expressions(p)) {
            require_target(p, value);
            VEC_PUSH(p->arena, node->as.assign.targets, value);
        }
        node->as.assign.value = value;
    } else {
        node->as.value = value;
        if (value->kind == AST_NAME && string_equal(value->as.name, "print") && at_expression(p))
            diag_help(syntax_error(p, value->span, "this is Python 2's `print`"),
                      "write `print(...)`");
    }
    return finish(p, node);
}

/* 'type' NAME [type_params] '=' expression */
static Ast *parse_type_alias(Parser *p) {
    Ast *node = start_node(p, AST_TYPE_ALIAS, advance(p).begin);
    node->as.type_alias.name = parse_atom(p);
    node->as.type_alias.type_params = parse_type_params(p);
    expect(p, TOKEN_ASSIGN);
    node->as.type_alias.value = parse_expression(p);
    return finish(p, node);
}

static void parse_after_keyword(Parser *p, Ast *node) {
    switch (node->kind) {
    case AST_RETURN:
        if (at_expression(p)) node->as.value = parse_star_expressions(p);
        break;
    case AST_RAISE:
    case AST_ASSERT:
        if (node->kind == AST_RAISE && !at_expression(p)) break;
        node->as.pair.first = parse_expression(p);
        if (accept_token(p, node->kind == AST_RAISE ? TOKEN_FROM : TOKEN_COMMA))
            node->as.pair.second = parse_expression(p);
        break;
    case AST_DELETE:
        do VEC_PUSH(p->arena, node->as.items, parse_target(p));
        while (accept_token(p, TOKEN_COMMA) && at_expression(p));
        break;
    case AST_GLOBAL:
    case AST_NONLOCAL:
        do VEC_PUSH(p->arena, node->as.names, expect_name(p));
        while (accept_token(p, TOKEN_COMMA));
        break;
    case AST_IMPORT:
        do VEC_PUSH(p->arena, node->as.items, parse_alias(p, parse_dotted_name));
        while (accept_token(p, TOKEN_COMMA));
        break;
    case AST_IMPORT_FROM: parse_import_from(p, node); break;
    default: break;
    }
}

static Ast *parse_simple_statement(Parser *p) {
    static const AstKind by_keyword[TOKEN_KIND_COUNT] = {
        [TOKEN_RETURN] = AST_RETURN,     [TOKEN_RAISE] = AST_RAISE,
        [TOKEN_ASSERT] = AST_ASSERT,     [TOKEN_DEL] = AST_DELETE,
        [TOKEN_GLOBAL] = AST_GLOBAL,     [TOKEN_NONLOCAL] = AST_NONLOCAL,
        [TOKEN_IMPORT] = AST_IMPORT,     [TOKEN_FROM] = AST_IMPORT_FROM,
        [TOKEN_PASS] = AST_PASS,         [TOKEN_BREAK] = AST_BREAK,
        [TOKEN_CONTINUE] = AST_CONTINUE,
    };
    if (peek_word(p, "type") && peek_ahead(p, 1) == TOKEN_NAME) return parse_type_alias(p);
    if (peek(p) == TOKEN_PERCENT || peek(p) == TOKEN_BANG)
        diag_help(syntax_error(p, next_span(p), "this is a notebook command, not Python"),
                  "remove the line");
    AstKind kind = by_keyword[peek(p)];
    if (!kind) return parse_assignment_or_expression(p);
    Ast *node = start_node(p, kind, advance(p).begin);
    parse_after_keyword(p, node);
    return finish(p, node);
}

/* simple_statement (';' simple_statement)* [';'] NEWLINE */
static void parse_simple_line(Parser *p, Asts *statements) {
    do VEC_PUSH(p->arena, *statements, parse_simple_statement(p));
    while (accept_token(p, TOKEN_SEMICOLON) && peek(p) != TOKEN_NEWLINE);
    expect(p, TOKEN_NEWLINE);
}

/* ':' (NEWLINE INDENT statement+ DEDENT | simple_line) */
Asts parse_block(Parser *p) {
    Asts statements = {0};
    expect(p, TOKEN_COLON);
    if (!accept_token(p, TOKEN_NEWLINE)) {
        parse_simple_line(p, &statements);
        return statements;
    }
    if (!accept_token(p, TOKEN_INDENT)) expected(p, "an indented block");
    nest(p);
    while (!p->error && !accept_token(p, TOKEN_DEDENT)) parse_statement(p, &statements);
    p->nesting--;
    return statements;
}

/* ('if' | 'elif' | 'while') named_expression block ['elif' ... | 'else' block] */
static Ast *parse_conditional(Parser *p, AstKind kind) {
    Ast *node = start_node(p, kind, advance(p).begin);
    node->as.flow.test = parse_named_expression(p);
    node->as.flow.body = parse_block(p);
    if (kind == AST_IF && peek(p) == TOKEN_ELIF) {
        lengthen(p);
        VEC_PUSH(p->arena, node->as.flow.orelse, parse_conditional(p, AST_IF));
        p->chain--;
    } else if (accept_token(p, TOKEN_ELSE)) {
        node->as.flow.orelse = parse_block(p);
    }
    return finish(p, node);
}

/* ['async'] 'for' targets 'in' star_expressions block ['else' block] */
static Ast *parse_for(Parser *p) {
    Ast *node = start_node(p, AST_FOR, here(p));
    if (accept_token(p, TOKEN_ASYNC)) node->kind = AST_ASYNC_FOR;
    advance(p);
    node->as.flow.target = parse_targets(p);
    expect(p, TOKEN_IN);
    node->as.flow.test = parse_star_expressions(p);
    node->as.flow.body = parse_block(p);
    if (accept_token(p, TOKEN_ELSE)) node->as.flow.orelse = parse_block(p);
    return finish(p, node);
}

static Asts parse_with_items(Parser *p, bool enclosed) {
    Asts items = {0};
    do {
        Ast *item = start_node(p, AST_WITH_ITEM, here(p));
        item->as.pair.first = parse_expression(p);
        if (accept_token(p, TOKEN_AS)) item->as.pair.second = parse_target(p);
        VEC_PUSH(p->arena, items, finish(p, item));
    } while (enclosed ? more_items(p, TOKEN_RIGHT_PAREN) : accept_token(p, TOKEN_COMMA));
    return items;
}

/* ['async'] 'with' ('(' item,+ [','] ')' | item,+) block */
static Ast *parse_with(Parser *p) {
    Ast *node = start_node(p, AST_WITH, here(p));
    if (accept_token(p, TOKEN_ASYNC)) node->kind = AST_ASYNC_WITH;
    advance(p);
    Parser before = *p;
    bool enclosed = accept_token(p, TOKEN_LEFT_PAREN);
    if (enclosed) node->as.with.items = parse_with_items(p, true);
    if (!enclosed || !accept_token(p, TOKEN_RIGHT_PAREN) || peek(p) != TOKEN_COLON) {
        *p = before; /* any parenthesis belongs to the first expression */
        node->as.with.items = parse_with_items(p, false);
    }
    node->as.with.body = parse_block(p);
    return finish(p, node);
}

/* 'except' ['*'] [expression ['as' NAME]] block */
static Ast *parse_handler(Parser *p, Ast *statement) {
    Ast *node = start_node(p, AST_HANDLER, advance(p).begin);
    bool is_star = accept_token(p, TOKEN_STAR);
    if (statement->as.attempt->handlers.count && is_star != (statement->kind == AST_TRY_STAR))
        syntax_error(p, finish(p, node)->span, "one `try` cannot have both `except` and `except*`");
    if (is_star) statement->kind = AST_TRY_STAR;
    if (is_star || peek(p) != TOKEN_COLON) node->as.clause.test = parse_expression(p);
    if (accept_token(p, TOKEN_AS)) node->as.clause.name = expect_name(p);
    node->as.clause.body = parse_block(p);
    return finish(p, node);
}

/* 'try' block (handler+ ['else' block] ['finally' block] | 'finally' block) */
static Ast *parse_try(Parser *p) {
    Ast *node = start_node(p, AST_TRY, advance(p).begin);
    node->as.attempt->body = parse_block(p);
    if (peek(p) != TOKEN_EXCEPT && peek(p) != TOKEN_FINALLY) expected(p, "`except` or `finally`");
    while (peek(p) == TOKEN_EXCEPT)
        VEC_PUSH(p->arena, node->as.attempt->handlers, parse_handler(p, node));
    if (accept_token(p, TOKEN_ELSE)) node->as.attempt->orelse = parse_block(p);
    if (accept_token(p, TOKEN_FINALLY)) node->as.attempt->finalbody = parse_block(p);
    return finish(p, node);
}

/* NULL when the next statement is a simple one. */
static Ast *parse_compound_statement(Parser *p) {
    switch (peek(p) == TOKEN_ASYNC ? peek_ahead(p, 1) : peek(p)) {
    case TOKEN_AT:
    case TOKEN_DEF:
    case TOKEN_CLASS: return parse_definition(p);
    case TOKEN_FOR: return parse_for(p);
    case TOKEN_WITH: return parse_with(p);
    default: break;
    }
    if (peek(p) == TOKEN_IF) return parse_conditional(p, AST_IF);
    if (peek(p) == TOKEN_WHILE) return parse_conditional(p, AST_WHILE);
    if (peek(p) == TOKEN_TRY) return parse_try(p);
    return peek_word(p, "match") ? parse_match(p) : NULL;
}

void parse_statement(Parser *p, Asts *statements) {
    fatal_set_place(next_span(p));
    if (peek(p) == TOKEN_INDENT)
        diag_help(syntax_error(p, next_span(p), "this line is indented, but no block starts here"),
                  "line it up with the line before");
    Ast *compound = parse_compound_statement(p);
    if (compound)
        VEC_PUSH(p->arena, *statements, compound);
    else
        parse_simple_line(p, statements);
}
