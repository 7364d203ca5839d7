#include "frontend/syntax/lexer.h"
#include "frontend/syntax/unicode.h"

#include <ctype.h>
#include <string.h>

#define X(tag, spelling) spelling,
static const char *const spellings[] = {TOKENS_WITHOUT_SPELLING(X) TOKENS_PUNCTUATION(X)
                                            TOKENS_KEYWORDS(X)};
#undef X

const char *token_description(Arena *arena, TokenKind kind) {
    return kind < TOKEN_LEFT_PAREN ? spellings[kind] : arena_printf(arena, "`%s`", spellings[kind]);
}

/* Python measures indentation with tabs of 8 and of 1, and both must order lines alike. */
typedef struct {
    uint32_t wide, narrow;
} Indent;

typedef struct {
    const char *start; /* of the prefix */
    char mark;
    int length; /* 1 or 3 */
    bool raw;
} Quote;

typedef struct {
    Arena *arena;
    const Source *source;
    const char *at, *end;
    Tokens tokens;
    VEC(Indent) indents;
    VEC(const char *) brackets; /* the open ones, the braces of f-string fields included */
} Lexer;

static void lex_token(Lexer *lx);

static Span span_between(const Lexer *lx, const char *begin, const char *end) {
    const char *text = lx->source->text.data;
    return (Span){lx->source, (uint32_t)(begin - text), (uint32_t)(end - text)};
}

static void emit(Lexer *lx, TokenKind kind, const char *begin) {
    if (lx->tokens.error) return;
    Span span = span_between(lx, begin, lx->at);
    VEC_PUSH(lx->arena, lx->tokens.list, (Token){kind, span.begin, span.end});
}

PRINTF_LIKE(3) static Diag *fail(Lexer *lx, const char *where, const char *format, ...) {
    Diags held = {.arena = lx->arena};
    va_list args;
    va_start(args, format);
    Diag *diag =
        diag_verror(&held, span_between(lx, where, where + (where < lx->end)), format, args);
    va_end(args);
    emit(lx, TOKEN_ERROR, lx->at);
    if (!lx->tokens.error) lx->tokens.error = diag;
    lx->at = lx->end;
    return diag;
}

static bool is_one_of(char c, const char *set) {
    return c && strchr(set, c);
}

static void skip_comment(Lexer *lx) {
    if (*lx->at == '#') lx->at = strchrnul(lx->at, '\n');
}

static void skip_spaces(Lexer *lx, bool across_lines) {
    for (;;) {
        lx->at += strspn(lx->at, " \t\f");
        skip_comment(lx);
        if (lx->at[0] == '\\' && lx->at[1] == '\n' && lx->at[2])
            lx->at += 2;
        else if (across_lines && *lx->at == '\n')
            lx->at++;
        else
            return;
    }
}

/* Skips blank lines and measures the next one. */
static Indent measure_indent(Lexer *lx) {
    Indent indent = {0, 0};
    for (bool continued = false;; lx->at++) {
        skip_comment(lx);
        if (*lx->at == '\n') {
            indent = (Indent){0, 0};
            continued = false;
        } else if (lx->at[0] == '\\' && lx->at[1] == '\n' && lx->at[2]) {
            continued = indent.wide > 0;
            lx->at++;
        } else if (!is_one_of(*lx->at, " \t\f")) {
            return lx->at < lx->end ? indent : (Indent){0, 0};
        } else if (!continued) {
            indent.wide = *lx->at == '\t' ? (indent.wide / 8 + 1) * 8 : indent.wide + 1;
            indent.narrow++;
            if (*lx->at == '\f') indent = (Indent){0, 0};
        }
    }
}

static void lex_indent(Lexer *lx) {
    Indent indent = measure_indent(lx), outer = VEC_LAST(lx->indents);
    bool consistent;
    if (indent.wide > outer.wide) {
        consistent = indent.narrow > outer.narrow;
        VEC_PUSH(lx->arena, lx->indents, indent);
        if (consistent) emit(lx, TOKEN_INDENT, lx->at);
    } else {
        for (; indent.wide < outer.wide; outer = VEC_LAST(lx->indents)) {
            lx->indents.count--;
            if (indent.wide > VEC_LAST(lx->indents).wide)
                diag_help(fail(lx, lx->at, "this line's indentation matches no enclosing block"),
                          "line it up with the block that it belongs to");
            emit(lx, TOKEN_DEDENT, lx->at);
        }
        consistent = indent.narrow == outer.narrow;
    }
    if (!consistent)
        diag_help(fail(lx, lx->at, "the indentation mixes tabs and spaces inconsistently"),
                  "indent with spaces only");
}

/* Digits from `digits`, with single underscores between them. */
static bool skip_digits(Lexer *lx, const char *digits) {
    if (!is_one_of(*lx->at, digits)) return false;
    while (is_one_of(*lx->at, digits) || (*lx->at == '_' && is_one_of(lx->at[1], digits))) lx->at++;
    return true;
}

/* Python still accepts `1if x else 2`. */
static bool may_follow_number(const char *at) {
    static const char *const keywords[] = {"and", "else", "for", "if", "in", "is", "not", "or"};
    for (size_t i = 0; i < COUNT_OF(keywords); i++)
        if (starts_with(at, keywords[i])) return true;
    return !isalnum((unsigned char)*at) && *at != '_';
}

static void lex_decimal(Lexer *lx) {
    static const char decimal[] = "0123456789";
    const char *start = lx->at;
    skip_digits(lx, decimal);
    const char *integer_end = lx->at;
    if (*lx->at == '.') {
        lx->at++;
        skip_digits(lx, decimal);
    }
    if (is_one_of(*lx->at, "eE")) {
        const char *before = lx->at;
        lx->at += 1 + is_one_of(lx->at[1], "+-");
        if (!skip_digits(lx, decimal)) lx->at = before;
    }
    lx->at += is_one_of(*lx->at, "jJ");
    if (lx->at == integer_end && *start == '0' && start + strspn(start, "0_") < integer_end)
        diag_help(fail(lx, start, "a decimal integer cannot start with 0"),
                  "drop the zero, or write `0o` for octal");
}

static void lex_number(Lexer *lx) {
    const char *start = lx->at;
    char base = *start == '0' ? (char)tolower((unsigned char)start[1]) : '\0';
    bool valid = true;
    if (is_one_of(base, "xob")) {
        lx->at += 2 + (start[2] == '_');
        valid = skip_digits(lx, base == 'x'   ? "0123456789abcdefABCDEF"
                                : base == 'o' ? "01234567"
                                              : "01");
    } else {
        lex_decimal(lx);
    }
    if (valid && may_follow_number(lx->at))
        emit(lx, TOKEN_NUMBER, start);
    else
        fail(lx, start, "this is not a valid number");
}

static bool at_closing_quote(const Lexer *lx, Quote quote) {
    const char *at = lx->at;
    return at[0] == quote.mark && (quote.length == 1 || (at[1] == at[0] && at[2] == at[0]));
}

/* Fails when the string cannot go on at the current character. */
static bool string_goes_on(Lexer *lx, Quote quote) {
    if (lx->at < lx->end && (quote.length == 3 || *lx->at != '\n')) return true;
    diag_help(fail(lx, quote.start, "this string is never closed"), "end it with %.*s",
              quote.length, quote.mark == '"' ? "\"\"\"" : "'''");
    return false;
}

static void open_bracket(Lexer *lx) {
    VEC_PUSH(lx->arena, lx->brackets, lx->at);
    if (lx->brackets.count > LIMIT_NESTING)
        fail(lx, lx->at, "brackets are nested more than %d deep", LIMIT_NESTING);
}

static void close_bracket(Lexer *lx) {
    if (!lx->brackets.count) {
        fail(lx, lx->at, "this `%c` closes nothing", *lx->at);
        return;
    }
    const char *opening = VEC_POP(lx->brackets);
    if (*lx->at != (*opening == '(' ? ')' : *opening + 2))
        diag_note(fail(lx, lx->at, "`%c` does not match the open `%c`", *lx->at, *opening),
                  span_between(lx, opening, opening + 1), "it was opened here");
}

static void lex_fstring_text(Lexer *lx, Quote quote, bool in_format);

/* `{` expression [`:` format] `}` */
static void lex_fstring_field(Lexer *lx, Quote quote) {
    lex_token(lx);
    for (size_t depth = lx->brackets.count; lx->brackets.count >= depth && lx->at < lx->end;) {
        skip_spaces(lx, true);
        if (*lx->at == ':' && lx->brackets.count == depth) {
            emit(lx, TOKEN_COLON, lx->at++);
            lex_fstring_text(lx, quote, true);
        } else if (lx->at < lx->end) {
            lex_token(lx);
        }
    }
}

static void skip_fstring_escape(Lexer *lx, Quote quote) {
    lx->at++;
    if (!quote.raw && starts_with(lx->at, "N{"))
        lx->at += strcspn(lx->at, "}\n'\"");
    else if (is_one_of(*lx->at, "{}"))
        return;
    if (lx->at < lx->end) lx->at++;
}

/* Text and fields up to the closing quote or, in a format, up to the `}` of its field. */
static void lex_fstring_text(Lexer *lx, Quote quote, bool in_format) {
    for (const char *start = lx->at; !lx->tokens.error;) {
        bool is_brace = is_one_of(*lx->at, "{}");
        bool ends =
            at_closing_quote(lx, quote) || (in_format && *lx->at == '\n' && quote.length == 1);
        if (is_brace && !in_format && lx->at[1] == lx->at[0]) {
            lx->at += 2;
        } else if (is_brace || ends) {
            if (lx->at > start) emit(lx, TOKEN_FSTRING_TEXT, start);
            if (*lx->at == '}' && !in_format)
                diag_help(fail(lx, lx->at, "a single `}` in an f-string"),
                          "write `}}` for the character");
            if (*lx->at != '{') return;
            lex_fstring_field(lx, quote);
            start = lx->at;
        } else if (*lx->at == '\\') {
            skip_fstring_escape(lx, quote);
        } else if (string_goes_on(lx, quote)) {
            lx->at++;
        }
    }
}

/* The prefix runs from `start` to the quote at the current character. */
static void lex_string(Lexer *lx, const char *start) {
    Quote quote = {start, *lx->at, lx->at[1] == *lx->at && lx->at[2] == *lx->at ? 3 : 1, false};
    bool formatted = false;
    for (const char *letter = start; letter < lx->at; letter++) {
        quote.raw |= is_one_of(*letter, "rR");
        formatted |= is_one_of(*letter, "fF");
    }
    lx->at += quote.length;
    if (formatted) {
        emit(lx, TOKEN_FSTRING_START, start);
        lex_fstring_text(lx, quote, false);
        start = lx->at;
    }
    while (!at_closing_quote(lx, quote) && string_goes_on(lx, quote))
        lx->at += 1 + (*lx->at == '\\' && lx->at[1]);
    if (lx->tokens.error) return;
    lx->at += quote.length;
    emit(lx, formatted ? TOKEN_FSTRING_END : TOKEN_STRING, start);
}

static bool is_string_prefix(const char *word, size_t length) {
    static const char *const prefixes[] = {"r", "u", "b", "f", "br", "rb", "fr", "rf"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (strlen(prefixes[i]) == length && strncasecmp(word, prefixes[i], length) == 0)
            return true;
    return false;
}

static void lex_word(Lexer *lx) {
    const char *start = lx->at;
    for (;;) {
        while (isalnum((unsigned char)*lx->at) || *lx->at == '_') lx->at++;
        const char *character = lx->at;
        if (!(*character & 0x80)) break;
        uint32_t c = utf8_next(&lx->at, lx->end);
        if (is_identifier_character(lx->arena, c, character == start)) continue;
        diag_help(fail(lx, character, "the character `%.*s` (U+%04X) is not allowed in Python code",
                       (int)(lx->at - character), character, c),
                  "retype it in plain ASCII; text pasted from a web page or a PDF often has these");
        return;
    }
    size_t length = (size_t)(lx->at - start);
    if (is_one_of(*lx->at, "'\"") && is_string_prefix(start, length)) {
        lex_string(lx, start);
        return;
    }
    TokenKind kind = TOKEN_NAME;
    for (TokenKind k = TOKEN_FALSE; k < TOKEN_KIND_COUNT; k++)
        if (*spellings[k] == *start && bytes_equal(bytes_of(spellings[k]), (Bytes){start, length}))
            kind = k;
    emit(lx, kind, start);
}

static void lex_punctuation(Lexer *lx) {
    const char *start = lx->at;
    for (TokenKind kind = TOKEN_LEFT_PAREN; kind < TOKEN_FALSE; kind++) {
        if (*spellings[kind] != *start || !starts_with(start, spellings[kind])) continue;
        if (is_one_of(*start, "([{")) open_bracket(lx);
        if (is_one_of(*start, ")]}")) close_bracket(lx);
        if (!lx->tokens.error) lx->at += strlen(spellings[kind]);
        emit(lx, kind, start);
        return;
    }
    if (*start == '\\')
        fail(lx, start, "a `\\` must end its line, and another line must follow");
    else if (isprint((unsigned char)*start))
        fail(lx, start, "`%c` is not allowed in Python code", *start);
    else
        fail(lx, start, "the control character U+%04X is not allowed in Python code", *start);
}

static void lex_token(Lexer *lx) {
    unsigned char c = (unsigned char)*lx->at;
    if (isalpha(c) || c == '_' || c >= 0x80)
        lex_word(lx);
    else if (isdigit(c) || (c == '.' && isdigit((unsigned char)lx->at[1])))
        lex_number(lx);
    else if (c == '"' || c == '\'')
        lex_string(lx, lx->at);
    else
        lex_punctuation(lx);
}

static void lex_logical_line(Lexer *lx, bool across_lines) {
    for (skip_spaces(lx, across_lines); lx->at < lx->end && *lx->at != '\n';) {
        lex_token(lx);
        skip_spaces(lx, across_lines || lx->brackets.count);
    }
    if (lx->brackets.count && !lx->tokens.error) {
        fail(lx, VEC_LAST(lx->brackets), "this `%c` is never closed", *VEC_LAST(lx->brackets));
        lx->tokens.unclosed = true;
    }
}

Tokens lex(Arena *arena, const Source *source, bool one_expression) {
    Bytes text = source->text;
    Lexer lx = {.arena = arena, .source = source, .at = text.data, .end = text.data + text.size};
    VEC_PUSH(arena, lx.indents, (Indent){0, 0});
    if (one_expression) lex_logical_line(&lx, true);
    for (lex_indent(&lx); lx.at < lx.end; lex_indent(&lx)) {
        lex_logical_line(&lx, false);
        emit(&lx, TOKEN_NEWLINE, lx.at);
    }
    emit(&lx, TOKEN_END, lx.at);
    return lx.tokens;
}
