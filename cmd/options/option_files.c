#include "cmd/options/option_files.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "compiler/base/file.h"
#include "compiler/base/limits.h"
#include "frontend/syntax/decode.h"
#include "frontend/syntax/unicode.h"

enum { MOST_OPTION_FILES = 256 };

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

typedef struct {
    Diags *diags;
    const Source *source;
    const char *at, *end;
} Splitter;

static bool refuse(Splitter *s, const char *place, const char *problem, const char *help) {
    uint32_t offset = (uint32_t)(place - s->source->text.data);
    diag_help(diag_error(s->diags, (Span){s->source, offset, offset + 1}, "%s", problem), "%s",
              help);
    return false;
}

/* The length of a backslash that ends its line, with the line's end; else 0. */
static size_t continuation(const char *at) {
    if (*at != '\\') return 0;
    size_t length = 1 + (at[1] == '\r');
    return at[length] == '\n' ? length + 1 : length > 1 || !at[1] ? length : 0;
}

/* Files that were joined have a byte-order mark in the middle. */
static void skip_to_word(Splitter *s) {
    for (;;) {
        size_t length = isspace((unsigned char)*s->at)        ? 1
                        : *s->at == '#'                       ? strcspn(s->at, "\r\n")
                        : starts_with(s->at, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK)
                                                              : continuation(s->at);
        if (!length) return;
        s->at += length;
    }
}

/* Word processors and web pages put these in place of a space, a quote or a `-`. */
static bool is_lookalike(uint32_t c, bool starts_word) {
    return c >= 0x80 && (is_unicode_blank(c) || (starts_word && is_dash_or_quote(c)));
}

static bool check_unquoted(Splitter *s, const char *word) {
    const char *next = s->at;
    uint32_t c = utf8_next(&next, s->end);
    if (!is_lookalike(c, s->at == word || s->at[-1] == '=')) return true;
    return refuse(
        s, s->at,
        arena_printf(s->diags->arena, "this is the typographic character U+%04X, not a plain one",
                     c),
        "retype it as a plain space, quote or `-`; if it is meant, put the word in quotes");
}

/* As in gcc, quotes of either kind hold a word together, and a backslash escapes anywhere. */
static bool read_word(Splitter *s, Text *word) {
    const char *start = s->at, *quote = NULL;
    while (*s->at && (quote || !isspace((unsigned char)*s->at))) {
        if (continuation(s->at)) {
            s->at += continuation(s->at);
            continue;
        }
        if (!quote && !check_unquoted(s, start)) return false;
        if (*s->at == '\\')
            text_add_char(word, *++s->at);
        else if (quote ? *s->at == *quote : *s->at == '"' || *s->at == '\'')
            quote = quote ? NULL : s->at;
        else
            text_add_char(word, *s->at);
        s->at++;
    }
    return !quote || refuse(s, quote, "this quote is never closed",
                            "close it, or put a backslash before it if it is part of the word");
}

static bool split_words(Diags *diags, const Source *source, Strings *words) {
    Splitter s = {diags, source, source->text.data, source->text.data + source->text.size};
    for (skip_to_word(&s); *s.at; skip_to_word(&s)) {
        Text word = {.arena = diags->arena};
        if (!read_word(&s, &word)) return false;
        VEC_PUSH(diags->arena, *words, text_string(&word));
    }
    return true;
}

/* Windows PowerShell's `>` writes UTF-16, with a mark. Other bytes stay, since paths are bytes. */
static Bytes without_utf16(Arena *arena, Bytes raw) {
    if (!starts_with(raw.data, "\xFF\xFE") && !starts_with(raw.data, "\xFE\xFF")) return raw;
    Bytes text;
    return convert_to_utf8(arena, "UTF-16", raw, &text) == raw.size ? text : raw;
}

static bool read_option_file(Diags *diags, const char *path, Strings *words) {
    Bytes text;
    int error = file_read(diags->arena, path, LIMIT_SOURCE_BYTES, &text);
    if (!error) text = without_utf16(diags->arena, text);
    if (!error && !memchr(text.data, '\0', text.size))
        return split_words(diags, source_new(diags->arena, SOURCE_FILE, path, text), words);
    Diag *diag = diag_error(diags, (Span){0}, "cannot read the options in %s: %s", path,
                            error ? strerror(error) : "it holds a NUL byte, so it is not UTF-8");
    if (!error) diag_help(diag, "save it as plain text in UTF-8");
    return false;
}

bool expand_option_files(Diags *diags, Strings words, Strings *expanded, Strings *files) {
    VEC_EACH (word, words) {
        if (**word != '@') {
            VEC_PUSH(diags->arena, *expanded, *word);
            continue;
        }
        VEC_PUSH(diags->arena, *files, *word + 1);
        if (files->count > MOST_OPTION_FILES) {
            diag_error(diags, (Span){0},
                       "cannot read the options in %s: the files name one another without end",
                       *word + 1);
            return false;
        }
        Strings inner = {0};
        if (!read_option_file(diags, *word + 1, &inner) ||
            !expand_option_files(diags, inner, expanded, files))
            return false;
    }
    return true;
}
