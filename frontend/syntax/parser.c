#include "frontend/syntax/parser.h"

#include <stdlib.h>

#include "frontend/syntax/ast_schema.h"
#include "frontend/syntax/parse.h"
#include "frontend/syntax/unicode.h"

TokenKind peek_ahead(const Parser *p, size_t distance) {
    size_t index = p->next + distance;
    return p->error || index >= p->tokens.list.count ? TOKEN_END : p->tokens.list.items[index].kind;
}

TokenKind peek(const Parser *p) {
    return peek_ahead(p, 0);
}

Span next_span(const Parser *p) {
    Token token = p->tokens.list.items[p->next];
    return (Span){p->source, token.begin, token.end};
}

uint32_t here(const Parser *p) {
    return next_span(p).begin;
}

bool peek_word(const Parser *p, const char *soft_keyword) {
    return peek(p) == TOKEN_NAME && bytes_equal(span_text(next_span(p)), bytes_of(soft_keyword));
}

Span advance(Parser *p) {
    Span span = next_span(p);
    if (peek(p) >= TOKEN_NAME) p->last_end = span.end;
    if (peek(p) > TOKEN_ERROR) p->next++;
    return span;
}

bool accept_token(Parser *p, TokenKind kind) {
    if (peek(p) != kind) return false;
    advance(p);
    return true;
}

Diag *syntax_error(Parser *p, Span span, const char *format, ...) {
    Diags held = {.arena = p->arena};
    va_list args;
    va_start(args, format);
    Diag *diag = diag_verror(&held, span, format, args);
    va_end(args);
    if (p->error) return diag;
    /* Whatever goes wrong after a bracket that is never closed, the bracket is the cause. */
    bool in_open_bracket = p->tokens.unclosed && here(p) > p->tokens.error->span.begin;
    p->error = peek(p) == TOKEN_ERROR || in_open_bracket ? p->tokens.error : diag;
    return diag;
}

Diag *expected(Parser *p, const char *what) {
    return syntax_error(p, next_span(p), "expected %s, found %s", what,
                        token_description(p->arena, peek(p)));
}

void expect(Parser *p, TokenKind kind) {
    if (accept_token(p, kind)) return;
    bool at_assignment = peek(p) == TOKEN_ASSIGN;
    Diag *diag = expected(p, token_description(p->arena, kind));
    if (at_assignment && kind == TOKEN_COLON) diag_help(diag, "to compare, write `==`");
}

bool more_items(Parser *p, TokenKind closer) {
    if (accept_token(p, TOKEN_COMMA)) return peek(p) != closer;
    if (peek(p) != closer)
        expected(p, arena_printf(p->arena, "`,` or %s", token_description(p->arena, closer)));
    return false;
}

static Symbol intern_identifier(Compiler *c, Bytes spelling) {
    size_t ascii = 0;
    while (ascii < spelling.size && !(spelling.data[ascii] & 0x80)) ascii++;
    return intern_bytes(c,
                        ascii == spelling.size ? spelling : unicode_normalised(c->arena, spelling));
}

Symbol expect_name(Parser *p) {
    if (peek(p) == TOKEN_NAME) return intern_identifier(p->c, span_text(advance(p)));
    expected(p, "a name");
    return "";
}

void nest(Parser *p) {
    if (++p->nesting > 2 * LIMIT_NESTING)
        syntax_error(p, next_span(p), "this code is nested more than %d deep", LIMIT_NESTING);
}

static void refuse_chain(Parser *p, Span span) {
    diag_help(syntax_error(p, span, "this chain has more than %d links", LIMIT_CHAIN),
              "split it into several statements, or use a loop");
}

void lengthen(Parser *p) {
    p->links++;
    if (++p->chain > LIMIT_CHAIN) refuse_chain(p, next_span(p));
}

/* Chains that start with other chains, as in `(a + b) + c`, add up only in the finished tree. */
static void check_depth(void *parser, const Ast *node) {
    enum { DEEPEST = LIMIT_CHAIN + 10 * LIMIT_NESTING }; /* a level of nesting is a few nodes */
    Parser *p = parser;
    if (++p->chain > DEEPEST) refuse_chain(p, node->span);
    if (!p->error) ast_each_child(node, check_depth, p);
    p->chain--;
}

Ast *start_node(Parser *p, AstKind kind, uint32_t begin) {
    Ast *node = ARENA_NEW(p->arena, Ast);
    node->kind = kind;
    node->span = (Span){p->source, begin, begin};
    size_t boxed_size = ast_schemas[kind].boxed_size;
    if (boxed_size) node->as.def = arena_alloc(p->arena, boxed_size);
    return node;
}

Ast *finish(Parser *p, Ast *node) {
    if (p->last_end > node->span.begin) node->span.end = p->last_end;
    return node;
}

static Parser start_parser(Compiler *c, const Source *source, bool one_expression) {
    if (source->kind == SOURCE_FILE) fatal_set_place((Span){source, 0, 0});
    return (Parser){.c = c,
                    .arena = c->arena,
                    .source = source,
                    .tokens = lex(c->arena, source, one_expression)};
}

static const Ast *conclude(Parser *p, Diags *diags, Ast *root) {
    if (!p->error && p->links > LIMIT_CHAIN) check_depth(p, root);
    if (!p->error) return root;
    diags_add_copy(diags, p->error);
    return NULL;
}

const Ast *parse_module(Compiler *c, Diags *diags, const Source *source) {
    Parser p = start_parser(c, source, false);
    Ast *module = start_node(&p, AST_MODULE, 0);
    while (peek(&p) != TOKEN_END) parse_statement(&p, &module->as.items);
    return conclude(&p, diags, finish(&p, module));
}

const Ast *parse_lone_expression(Compiler *c, Diags *diags, const Source *source) {
    Parser p = start_parser(c, source, true);
    Ast *expression = parse_star_expressions(&p);
    if (peek(&p) != TOKEN_END) expected(&p, "the end of the expression");
    return conclude(&p, diags, expression);
}
