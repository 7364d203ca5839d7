/* String literals: escapes, f-string fields, and the joining of adjacent strings. */
#include <ctype.h>
#include <string.h>

#include "frontend/syntax/parser.h"
#include "frontend/syntax/unicode.h"

typedef struct {
    bool raw, bytes, formatted;
    uint32_t prefix_length, quote_length;
} StringForm;

/* The parts of a joined string, and the constant text that has come since the last field. */
typedef struct {
    Asts parts;
    Text pending;
    Span pending_span;
} Joined;

static StringForm string_form(Span token) {
    const char *start = span_text(token).data, *at = start;
    StringForm form = {0};
    for (; isalpha((unsigned char)*at); at++) {
        int letter = tolower((unsigned char)*at);
        form.raw |= letter == 'r';
        form.bytes |= letter == 'b';
        form.formatted |= letter == 'f';
    }
    form.prefix_length = (uint32_t)(at - start);
    bool triple =
        span_text(token).size >= form.prefix_length + 3 && at[1] == at[0] && at[2] == at[0];
    form.quote_length = triple ? 3 : 1;
    return form;
}

enum { BAD_ESCAPE = UINT32_MAX };

static uint32_t read_digits(const char **at, const char *end, int fewest, int most, uint32_t base) {
    uint32_t value = 0;
    int count = 0;
    for (; count < most && *at < end && isxdigit((unsigned char)**at); count++, (*at)++) {
        int c = tolower((unsigned char)**at);
        uint32_t digit = (uint32_t)(c <= '9' ? c - '0' : c - 'a' + 10);
        if (digit >= base) break;
        value = value * base + digit;
    }
    return count < fewest || value > 0x10FFFF ? BAD_ESCAPE : value;
}

/* `{NAME}` */
static uint32_t read_character_name(Arena *arena, const char **at, const char *end) {
    const char *closing = *at < end && **at == '{' ? memchr(*at, '}', (size_t)(end - *at)) : NULL;
    if (!closing) return BAD_ESCAPE;
    char *name = arena_string(arena, *at + 1, (size_t)(closing - *at - 1));
    *at = closing + 1;
    for (char *letter = name; *letter; letter++) *letter = (char)toupper((unsigned char)*letter);
    uint32_t c;
    return find_named_character(name, &c) ? c : BAD_ESCAPE;
}

/* The character that the escape after a backslash stands for. An unknown escape is the backslash.
 */
static uint32_t read_escape(Arena *arena, const char **at, const char *end, bool in_bytes) {
    static const char letters[] = "\\'\"abfnrtv", meanings[] = "\\'\"\a\b\f\n\r\t\v";
    char letter = **at;
    if (letter >= '0' && letter <= '7') return read_digits(at, end, 1, 3, 8);
    const char *known = strchr(letters, letter);
    if (!known && letter != 'x' && (in_bytes || !strchr("uUN", letter))) return '\\';
    (*at)++;
    if (known) return (uint32_t)meanings[known - letters];
    if (letter == 'N') return read_character_name(arena, at, end);
    int digits = letter == 'x' ? 2 : letter == 'u' ? 4 : 8;
    return read_digits(at, end, digits, digits, 16);
}

static void decode(Parser *p, Text *out, Span span, StringForm form) {
    for (const char *at = span_text(span).data, *end = at + span_text(span).size; at < end;) {
        char c = *at++;
        if (form.bytes && (c & 0x80)) syntax_error(p, span, "a bytes literal can hold only ASCII");
        if (c != '\\' || form.raw || at == end) {
            text_add_char(out, c);
            if (form.formatted && (c == '{' || c == '}')) at++; /* they come doubled */
        } else if (*at == '\n') {
            at++;
        } else {
            uint32_t begin = (uint32_t)(at - 1 - p->source->text.data);
            uint32_t meaning = read_escape(p->arena, &at, end, form.bytes);
            if (meaning == BAD_ESCAPE)
                diag_help(syntax_error(p, (Span){p->source, begin, begin + 2},
                                       "this escape is not valid"),
                          "for a backslash, write `\\\\` or use a raw string");
            else if (form.bytes)
                text_add_char(out, (char)meaning);
            else
                text_add_utf8(out, meaning);
        }
    }
}

static void extend_pending(Joined *joined, Span span) {
    joined->pending_span =
        joined->pending_span.source ? span_join(joined->pending_span, span) : span;
}

static Ast *take_pending(Parser *p, Joined *joined, LiteralKind kind) {
    Ast *node = start_node(p, AST_CONSTANT, 0);
    node->span = joined->pending_span;
    node->as.literal = (Literal){kind, text_bytes(&joined->pending)};
    joined->pending = (Text){.arena = p->arena};
    joined->pending_span = (Span){0};
    return node;
}

static void flush_pending(Parser *p, Joined *joined) {
    Ast *constant = take_pending(p, joined, LITERAL_STRING);
    if (constant->as.literal.text.size) VEC_PUSH(p->arena, joined->parts, constant);
}

static Ast *finish_fstring(Parser *p, Joined *joined, uint32_t begin) {
    flush_pending(p, joined);
    Ast *node = start_node(p, AST_FSTRING, begin);
    node->as.items = joined->parts;
    return finish(p, node);
}

static int parse_conversion(Parser *p) {
    if (!accept_token(p, TOKEN_BANG)) return -1;
    Span span = next_span(p);
    Symbol name = expect_name(p);
    if (strlen(name) != 1 || !strchr("sra", *name) ||
        span.begin != p->tokens.list.items[p->next - 2].end)
        syntax_error(p, span, "the conversion must be `!s`, `!r` or `!a`");
    return *name;
}

/* `{x = }` shows its own text, less any comments between the tokens. */
static void add_field_text(Parser *p, Joined *joined, size_t opening) {
    const Token *tokens = p->tokens.list.items;
    const char *text = p->source->text.data;
    for (size_t i = opening + 1; i <= p->next; i++) {
        for (const char *at = text + tokens[i - 1].end; at < text + tokens[i].begin; at++) {
            if (*at == '#') at = strchrnul(at, '\n');
            text_add_char(&joined->pending, *at);
        }
        if (i < p->next)
            text_add_bytes(&joined->pending, text + tokens[i].begin,
                           tokens[i].end - tokens[i].begin);
    }
    extend_pending(joined, (Span){p->source, tokens[opening].end, here(p)});
}

static void parse_fstring_parts(Parser *p, Joined *joined, StringForm form);

/* '{' expressions ['='] ['!' NAME] [':' parts] '}' */
static void parse_field(Parser *p, Joined *joined, StringForm form) {
    size_t opening = p->next;
    Ast *node = start_node(p, AST_FORMATTED, advance(p).begin);
    node->as.formatted.value = parse_yield_or_expressions(p);
    bool shows_text = accept_token(p, TOKEN_ASSIGN);
    if (shows_text) add_field_text(p, joined, opening);
    flush_pending(p, joined);
    node->as.formatted.conversion = parse_conversion(p);
    if (peek(p) == TOKEN_COLON) {
        uint32_t colon = advance(p).begin;
        Joined format = {.pending = {.arena = p->arena}};
        parse_fstring_parts(p, &format, form);
        node->as.formatted.spec = finish_fstring(p, &format, colon);
    } else if (shows_text && node->as.formatted.conversion < 0) {
        node->as.formatted.conversion = 'r';
    }
    expect(p, TOKEN_RIGHT_BRACE);
    VEC_PUSH(p->arena, joined->parts, finish(p, node));
}

static void parse_fstring_parts(Parser *p, Joined *joined, StringForm form) {
    while (peek(p) == TOKEN_FSTRING_TEXT || peek(p) == TOKEN_LEFT_BRACE) {
        if (peek(p) == TOKEN_LEFT_BRACE) {
            parse_field(p, joined, form);
            continue;
        }
        Span text = advance(p);
        size_t before = joined->pending.size;
        decode(p, &joined->pending, text, form);
        if (joined->pending.size > before) extend_pending(joined, text);
    }
}

Ast *parse_strings(Parser *p) {
    uint32_t begin = here(p);
    Joined joined = {.pending = {.arena = p->arena}};
    bool bytes = string_form(next_span(p)).bytes, formatted = false;
    while (peek(p) == TOKEN_STRING || peek(p) == TOKEN_FSTRING_START) {
        Span token = advance(p);
        StringForm form = string_form(token);
        if (form.bytes != bytes) syntax_error(p, token, "bytes and text literals cannot be joined");
        formatted |= form.formatted;
        if (form.formatted) {
            parse_fstring_parts(p, &joined, form);
            expect(p, TOKEN_FSTRING_END);
            continue;
        }
        extend_pending(&joined, token);
        token.begin += form.prefix_length + form.quote_length;
        token.end -= form.quote_length;
        decode(p, &joined.pending, token, form);
    }
    if (formatted) return finish_fstring(p, &joined, begin);
    return take_pending(p, &joined, bytes ? LITERAL_BYTES : LITERAL_STRING);
}
