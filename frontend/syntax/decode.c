#include "frontend/syntax/decode.h"

#include <ctype.h>
#include <errno.h>
#include <iconv.h>
#include <string.h>

#include "frontend/syntax/notebook.h"
#include "frontend/syntax/unicode.h"

static bool begins_with(Bytes bytes, const char *prefix) {
    return bytes.size >= strlen(prefix) && memcmp(bytes.data, prefix, strlen(prefix)) == 0;
}

Bytes with_unix_line_ends(Arena *arena, Bytes raw) {
    if (!memchr(raw.data, '\r', raw.size)) return raw;
    Text text = {.arena = arena};
    for (size_t i = 0; i < raw.size; i++) {
        if (raw.data[i] != '\r')
            text_add_char(&text, raw.data[i]);
        else if (i + 1 == raw.size || raw.data[i + 1] != '\n')
            text_add_char(&text, '\n');
    }
    return text_bytes(&text);
}

/* The encoding that a comment on one of the first two lines declares (PEP 263). */
static Span declared_encoding(const Source *source) {
    for (uint32_t number = 1; number <= 2 && number <= source->line_starts.count; number++) {
        Bytes line = source_line(source, number);
        const char *at = line.data + strspn(line.data, " \t\f"), *end = line.data + line.size;
        if (at < end && *at != '#') break;
        while ((at = memmem(at, (size_t)(end - at), "coding", 6))) {
            at += 6;
            if (*at != ':' && *at != '=') continue;
            const char *name = at + 1 + strspn(at + 1, " \t"), *name_end = name;
            while (isalnum((unsigned char)*name_end) || (*name_end && strchr("-_.", *name_end)))
                name_end++;
            if (name == name_end) continue;
            const char *text = source->text.data;
            return (Span){source, (uint32_t)(name - text), (uint32_t)(name_end - text)};
        }
    }
    return (Span){0};
}

/* Python's name for an encoding, as iconv spells it. */
static const char *iconv_name(Arena *arena, Bytes declared) {
    static const char *const aliases[][2] = {
        {"utf-8", "UTF-8"},    {"latin-1", "LATIN1"},      {"iso-latin-1", "LATIN1"},
        {"latin-2", "LATIN2"}, {"mac-roman", "MACINTOSH"},
    };
    char *name = arena_string(arena, declared.data, declared.size);
    for (char *at = name; *at; at++) *at = *at == '_' ? '-' : (char)tolower((unsigned char)*at);
    for (size_t i = 0; i < COUNT_OF(aliases); i++) {
        size_t length = strlen(aliases[i][0]);
        if (starts_with(name, aliases[i][0]) && (!name[length] || name[length] == '-'))
            return aliases[i][1];
    }
    return name;
}

static Span span_at(const Source *source, const void *byte) {
    uint32_t offset = (uint32_t)((const char *)byte - source->text.data);
    return (Span){source, offset, offset + 1};
}

size_t convert_to_utf8(Arena *arena, const char *encoding, Bytes raw, Bytes *text) {
    if (string_equal(encoding, "UTF-8")) {
        *text = (Bytes){raw.data, valid_utf8_size(raw)};
        return text->size;
    }
    *text = bytes_of("");
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1) return SIZE_MAX;
    size_t unread = raw.size, room = 4 * unread;
    char *in = (char *)raw.data, *start = arena_alloc(arena, room + 1), *out = start;
    iconv(converter, &in, &unread, &out, &room);
    iconv_close(converter);
    *text = (Bytes){start, (size_t)(out - start)};
    return raw.size - unread;
}

static const Source *convert(Compiler *c, const Source *source, Span declared, const char *name) {
    Bytes text;
    size_t valid = convert_to_utf8(c->arena, name, source->text, &text);
    if (valid == SIZE_MAX) {
        diag_help(diag_error(&c->diags, declared, "unknown encoding `%s`", name),
                  "save the file as UTF-8 and remove the coding line");
        return NULL;
    }
    if (valid == source->text.size) return source_new(c->arena, SOURCE_FILE, source->path, text);
    const char *in = source->text.data + valid;
    diag_help(diag_error(&c->diags, span_at(source, in), "this byte is not valid %s", name),
              "correct the coding line, or save the file as UTF-8");
    return NULL;
}

static const Source *require_utf8(Compiler *c, const Source *source) {
    size_t valid = valid_utf8_size(source->text);
    if (valid == source->text.size) return source;
    const uint8_t *bad = (const uint8_t *)source->text.data + valid;
    diag_help(diag_error(&c->diags, span_at(source, bad), "byte 0x%02x is not valid UTF-8", *bad),
              "save the file as UTF-8, or name its encoding on line 1: `# coding: cp1252`");
    return NULL;
}

static bool looks_like_utf16(Bytes raw) {
    if (begins_with(raw, "\xFF\xFE") || begins_with(raw, "\xFE\xFF")) return true;
    if (raw.size < 4) return false;
    const char *b = raw.data;
    return (!b[0] && b[1] && !b[2] && b[3]) || (b[0] && !b[1] && b[2] && !b[3]);
}

static bool looks_like_notebook(Bytes raw) {
    return raw.data[strspn(raw.data, " \t\r\n")] == '{' && strstr(raw.data, "\"cells\"") &&
           strstr(raw.data, "\"nbformat\"");
}

/* Reports files that hold something other than Python text. */
static bool is_text(Compiler *c, const char *path, Bytes raw) {
    const char *problem, *help;
    if (looks_like_utf16(raw)) {
        problem = "this file is saved as UTF-16, which Python cannot read";
        help = "save it as UTF-8";
    } else if (memchr(raw.data, '\0', raw.size)) {
        problem = "this is a binary file, not Python source: it holds a NUL byte";
        help = "name the .py file that defines the kernels";
    } else {
        return true;
    }
    Span start = {source_new(c->arena, SOURCE_FILE, path, bytes_of("")), 0, 0};
    diag_help(diag_error(&c->diags, start, "%s", problem), "%s", help);
    return false;
}

const Source *decode_source(Compiler *c, const char *path, Bytes raw) {
    bool has_mark = begins_with(raw, "\xEF\xBB\xBF");
    if (has_mark) raw = (Bytes){raw.data + 3, raw.size - 3};
    if (!is_text(c, path, raw)) return NULL;
    if (ends_with(path, ".ipynb") || looks_like_notebook(raw)) return notebook_source(c, path, raw);
    const Source *source =
        source_new(c->arena, SOURCE_FILE, path, with_unix_line_ends(c->arena, raw));
    Span declared = declared_encoding(source);
    const char *name = declared.source ? iconv_name(c->arena, span_text(declared)) : "UTF-8";
    if (string_equal(name, "UTF-8")) return require_utf8(c, source);
    if (!has_mark) return convert(c, source, declared, name);
    diag_help(
        diag_error(&c->diags, declared, "the file is marked as UTF-8 but declares `%s`", name),
        "remove the coding line");
    return NULL;
}
