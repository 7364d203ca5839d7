/* frontend/syntax/parser.h: what the parts of the parser share. Private to this folder.
 * After an error the parser sees only TOKEN_END, so every loop stops and every function still
 * returns a node: callers need no checks. */
#pragma once

#include "frontend/syntax/ast.h"
#include "frontend/syntax/lexer.h"

typedef struct {
    Compiler *c;
    Arena *arena;
    const Source *source;
    Tokens tokens;
    size_t next;
    uint32_t last_end; /* of the last token taken that is not layout */
    unsigned nesting, chain;
    size_t links; /* of all chains so far */
    Diag *error;
} Parser;

/* parser.c: the token cursor. Copy a Parser to try a reading, and copy it back to retreat. */
TokenKind peek(const Parser *p);
TokenKind peek_ahead(const Parser *p, size_t distance);
bool peek_word(const Parser *p, const char *soft_keyword);
Span next_span(const Parser *p);
uint32_t here(const Parser *p); /* where the next token begins */
Span advance(Parser *p);
bool accept_token(Parser *p, TokenKind kind);
void expect(Parser *p, TokenKind kind);
Symbol expect_name(Parser *p);

/* Takes a `,` or sees `closer`; true while more items follow. */
bool more_items(Parser *p, TokenKind closer);

Diag *syntax_error(Parser *p, Span span, const char *format, ...) PRINTF_LIKE(3);
Diag *expected(Parser *p, const char *what);

/* Bound recursion: `nest` for constructs inside one another, `lengthen` for each link of a chain
 * that deepens the tree without nesting in the source. Callers restore the counter. */
void nest(Parser *p);
void lengthen(Parser *p);

Ast *start_node(Parser *p, AstKind kind, uint32_t begin);
Ast *finish(Parser *p, Ast *node); /* ends its span at the last token taken */

/* parse_expression.c */
Ast *parse_expression(Parser *p);
Ast *parse_named_expression(Parser *p);
Ast *parse_star_expression(Parser *p);
Ast *parse_star_named_expression(Parser *p);
Ast *parse_star_expressions(Parser *p); /* a tuple when there is a comma */
Ast *parse_yield_or_expressions(Parser *p);
Ast *parse_target(Parser *p);
Ast *parse_targets(Parser *p);
Ast *parse_disjunction(Parser *p);
Ast *parse_sum(Parser *p);
Ast *parse_starred(Parser *p, Ast *parse_operand(Parser *)); /* from the `*` on */
bool at_expression(const Parser *p);
void require_target(Parser *p, const Ast *target);
Ast *parse_comma_list(Parser *p, Ast *parse_item(Parser *)); /* a tuple when there is a comma */

/* parse_primary.c */
Ast *parse_primary(Parser *p);
Ast *parse_atom(Parser *p);
void parse_arguments(Parser *p, Asts *args, Asts *keywords); /* from `(` to `)` */

/* parse_string.c: a run of adjacent strings and f-strings. */
Ast *parse_strings(Parser *p);

/* parse_definition.c */
Ast *parse_definition(Parser *p); /* def or class, with any decorators */
Ast *parse_parameters(Parser *p, TokenKind closer);
Asts parse_type_params(Parser *p);

/* parse_pattern.c: NULL, with nothing taken, when `match` is only a name here. */
Ast *parse_match(Parser *p);

/* parse_statement.c */
void parse_statement(Parser *p, Asts *statements);
Asts parse_block(Parser *p); /* from the `:` on */
