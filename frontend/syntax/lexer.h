/* frontend/syntax/lexer.h: splits source text into Python's tokens. */
#pragma once

#include "compiler/compiler.h"

// clang-format off
#define TOKENS_WITHOUT_SPELLING(X) \
    X(END, "the end of the file") X(ERROR, "an invalid token") X(NEWLINE, "the end of the line") \
    X(INDENT, "an indented line") X(DEDENT, "the end of the block") X(NAME, "a name") \
    X(NUMBER, "a number") X(STRING, "a string") X(FSTRING_START, "an f-string") \
    X(FSTRING_TEXT, "f-string text") X(FSTRING_END, "the end of the f-string")

/* Longer spellings come before their prefixes. */
#define TOKENS_PUNCTUATION(X) \
    X(LEFT_PAREN, "(") X(RIGHT_PAREN, ")") X(COMMA, ",") X(LEFT_BRACKET, "[") X(RIGHT_BRACKET, "]") \
    X(LEFT_BRACE, "{") X(RIGHT_BRACE, "}") X(ELLIPSIS, "...") X(DOT, ".") X(EQ, "==") X(ASSIGN, "=") \
    X(WALRUS, ":=") X(COLON, ":") X(SEMICOLON, ";") X(ARROW, "->") X(NE, "!=") X(BANG, "!") \
    X(POWER_ASSIGN, "**=") X(FLOORDIV_ASSIGN, "//=") X(LSHIFT_ASSIGN, "<<=") X(RSHIFT_ASSIGN, ">>=") \
    X(PLUS_ASSIGN, "+=") X(MINUS_ASSIGN, "-=") X(STAR_ASSIGN, "*=") X(SLASH_ASSIGN, "/=") \
    X(PERCENT_ASSIGN, "%=") X(AT_ASSIGN, "@=") X(AMPERSAND_ASSIGN, "&=") X(BAR_ASSIGN, "|=") \
    X(CARET_ASSIGN, "^=") X(POWER, "**") X(FLOORDIV, "//") X(LSHIFT, "<<") X(RSHIFT, ">>") \
    X(LE, "<=") X(GE, ">=") X(LT, "<") X(GT, ">") X(PLUS, "+") X(MINUS, "-") X(STAR, "*") \
    X(SLASH, "/") X(PERCENT, "%") X(AT, "@") X(AMPERSAND, "&") X(BAR, "|") X(CARET, "^") X(TILDE, "~")

#define TOKENS_KEYWORDS(X) \
    X(FALSE, "False") X(NONE, "None") X(TRUE, "True") X(AND, "and") X(AS, "as") X(ASSERT, "assert") \
    X(ASYNC, "async") X(AWAIT, "await") X(BREAK, "break") X(CLASS, "class") X(CONTINUE, "continue") \
    X(DEF, "def") X(DEL, "del") X(ELIF, "elif") X(ELSE, "else") X(EXCEPT, "except") \
    X(FINALLY, "finally") X(FOR, "for") X(FROM, "from") X(GLOBAL, "global") X(IF, "if") \
    X(IMPORT, "import") X(IN, "in") X(IS, "is") X(LAMBDA, "lambda") X(NONLOCAL, "nonlocal") \
    X(NOT, "not") X(OR, "or") X(PASS, "pass") X(RAISE, "raise") X(RETURN, "return") X(TRY, "try") \
    X(WHILE, "while") X(WITH, "with") X(YIELD, "yield")

typedef enum {
#define X(tag, spelling) TOKEN_##tag,
    TOKENS_WITHOUT_SPELLING(X) TOKENS_PUNCTUATION(X) TOKENS_KEYWORDS(X)
#undef X
    TOKEN_KIND_COUNT
} TokenKind;
// clang-format on

typedef struct {
    TokenKind kind;
    uint32_t begin, end;
} Token;

typedef struct {
    VEC(Token) list; /* the last is TOKEN_END, or TOKEN_ERROR where lexing had to stop */
    Diag *error;     /* what TOKEN_ERROR stands for */
    bool unclosed;   /* the error is a bracket that is never closed */
} Tokens;

/* An error is returned, not reported: the parser may meet an earlier one. With `one_expression`,
 * line ends and indentation mean nothing, as inside brackets. */
Tokens lex(Arena *arena, const Source *source, bool one_expression);

/* "`)`" or "a name", for messages. */
const char *token_description(Arena *arena, TokenKind kind);
