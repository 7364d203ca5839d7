/* def, class, and their parameter lists. */
#include "frontend/syntax/parser.h"

/* NAME [':' annotation]; a lambda's list ends at a colon, so it has no annotations. */
static Ast *parse_parameter(Parser *p, TokenKind closer, Ast *parse_annotation(Parser *)) {
    Ast *node = start_node(p, AST_PARAMETER, here(p));
    node->as.named.name = expect_name(p);
    if (closer != TOKEN_COLON && accept_token(p, TOKEN_COLON))
        node->as.named.value = parse_annotation(p);
    return finish(p, node);
}

static void parse_plain_parameter(Parser *p, Ast *node, TokenKind closer, bool keyword_only) {
    __typeof__(node->as.parameters) list = node->as.parameters;
    Ast *parameter = parse_parameter(p, closer, parse_expression);
    Ast *fallback = accept_token(p, TOKEN_ASSIGN) ? parse_expression(p) : NULL;
    if (keyword_only) {
        VEC_PUSH(p->arena, list->keyword_only, parameter);
        VEC_PUSH(p->arena, list->keyword_defaults, fallback);
        return;
    }
    VEC_PUSH(p->arena, list->positional, parameter);
    if (fallback)
        VEC_PUSH(p->arena, list->defaults, fallback);
    else if (list->defaults.count)
        syntax_error(p, parameter->span,
                     "this parameter needs a default, since an earlier one has one");
}

Ast *parse_parameters(Parser *p, TokenKind closer) {
    Ast *node = start_node(p, AST_PARAMETERS, here(p));
    __typeof__(node->as.parameters) list = node->as.parameters;
    bool after_star = false;
    for (bool more = peek(p) != closer; more; more = more_items(p, closer)) {
        bool may_take_slash = !after_star && list->positional.count && !list->positional_only.count;
        if (list->star_star) syntax_error(p, next_span(p), "no parameter can follow `**`");
        if (may_take_slash && accept_token(p, TOKEN_SLASH)) {
            list->positional_only = list->positional;
            list->positional = (Asts){0};
        } else if (accept_token(p, TOKEN_POWER)) {
            list->star_star = parse_parameter(p, closer, parse_expression);
        } else if (!after_star && accept_token(p, TOKEN_STAR)) {
            after_star = true;
            if (peek(p) != TOKEN_COMMA)
                list->star = parse_parameter(p, closer, parse_star_expression);
        } else {
            parse_plain_parameter(p, node, closer, after_star);
        }
    }
    if (after_star && !list->star && !list->keyword_only.count)
        expected(p, "a parameter after `*`");
    finish(p, node);
    expect(p, closer);
    return node;
}

/* ['*' | '**'] NAME [':' expression] ['=' expression] */
static Ast *parse_type_param(Parser *p) {
    Ast *node = start_node(p, AST_TYPE_VAR, here(p));
    if (accept_token(p, TOKEN_STAR))
        node->kind = AST_TYPE_VAR_TUPLE;
    else if (accept_token(p, TOKEN_POWER))
        node->kind = AST_PARAM_SPEC;
    node->as.named.name = expect_name(p);
    if (node->kind == AST_TYPE_VAR && accept_token(p, TOKEN_COLON))
        node->as.named.value = parse_expression(p);
    if (accept_token(p, TOKEN_ASSIGN)) node->as.named.fallback = parse_star_expression(p);
    return finish(p, node);
}

Asts parse_type_params(Parser *p) {
    Asts params = {0};
    if (!accept_token(p, TOKEN_LEFT_BRACKET)) return params;
    do VEC_PUSH(p->arena, params, parse_type_param(p));
    while (more_items(p, TOKEN_RIGHT_BRACKET));
    expect(p, TOKEN_RIGHT_BRACKET);
    return params;
}

/* ('@' named_expression NEWLINE)*
 * ( 'class' NAME [type_params] ['(' arguments ')']
 * | ['async'] 'def' NAME [type_params] '(' parameters ')' ['->' expression] ) block */
Ast *parse_definition(Parser *p) {
    Asts decorators = {0};
    while (accept_token(p, TOKEN_AT)) {
        VEC_PUSH(p->arena, decorators, parse_named_expression(p));
        expect(p, TOKEN_NEWLINE);
    }
    Ast *node = start_node(p, AST_FUNCTION, here(p));
    if (accept_token(p, TOKEN_ASYNC)) node->kind = AST_ASYNC_FUNCTION;
    if (node->kind == AST_FUNCTION && accept_token(p, TOKEN_CLASS))
        node->kind = AST_CLASS;
    else
        expect(p, TOKEN_DEF);
    node->as.def->decorators = decorators;
    node->as.def->name_span = next_span(p);
    node->as.def->name = expect_name(p);
    node->as.def->type_params = parse_type_params(p);
    if (node->kind != AST_CLASS) {
        expect(p, TOKEN_LEFT_PAREN);
        node->as.def->parameters = parse_parameters(p, TOKEN_RIGHT_PAREN);
        if (accept_token(p, TOKEN_ARROW)) node->as.def->returns = parse_expression(p);
    } else if (peek(p) == TOKEN_LEFT_PAREN) {
        parse_arguments(p, &node->as.def->bases, &node->as.def->keywords);
    }
    node->as.def->body = parse_block(p);
    return finish(p, node);
}
