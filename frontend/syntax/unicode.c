#include "frontend/syntax/unicode.h"

#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>

size_t valid_utf8_size(Bytes text) {
    const uint8_t *bytes = (const uint8_t *)text.data;
    size_t at = 0;
    for (int32_t c; at < text.size;) {
        utf8proc_ssize_t size =
            bytes[at] < 0x80 ? 1
                             : utf8proc_iterate(bytes + at, (utf8proc_ssize_t)(text.size - at), &c);
        if (size < 0) break;
        at += (size_t)size;
    }
    return at;
}

Bytes unicode_normalised(Arena *arena, Bytes text) {
    uint8_t *normal = NULL;
    utf8proc_ssize_t size =
        utf8proc_map((const uint8_t *)text.data, (utf8proc_ssize_t)text.size, &normal,
                     UTF8PROC_STABLE | UTF8PROC_COMPOSE | UTF8PROC_COMPAT);
    if (size >= 0) text = (Bytes){arena_string(arena, (char *)normal, (size_t)size), (size_t)size};
    free(normal);
    return text;
}

static utf8proc_category_t category_of(uint32_t c) {
    return utf8proc_category((utf8proc_int32_t)c);
}

/* ID_Start and ID_Continue of Unicode's annex 31: some categories, and a few exceptions. */
static bool has_id_property(uint32_t c, bool is_first) {
    utf8proc_category_t category = category_of(c);
    bool is_letter =
        (category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_LO && c != 0x2E2F) ||
        category == UTF8PROC_CATEGORY_NL;
    if (is_letter || c == 0x1885 || c == 0x1886 || c == 0x2118 || c == 0x212E) return true;
    return !is_first && (category == UTF8PROC_CATEGORY_MN || category == UTF8PROC_CATEGORY_MC ||
                         category == UTF8PROC_CATEGORY_ND || category == UTF8PROC_CATEGORY_PC ||
                         c == 0xB7 || c == 0x387 || (c >= 0x1369 && c <= 0x1371) || c == 0x19DA);
}

/* The X is for those that still make an identifier once they are normalised. */
bool is_identifier_character(Arena *arena, uint32_t c, bool is_first) {
    if (!has_id_property(c, is_first)) return false;
    Text text = {.arena = arena};
    text_add_utf8(&text, c);
    Bytes normal = unicode_normalised(arena, text_bytes(&text));
    for (const char *at = normal.data, *end = at + normal.size; at < end; is_first = false)
        if (!has_id_property(utf8_next(&at, end), is_first)) return false;
    return true;
}

bool is_unicode_blank(uint32_t c) {
    utf8proc_category_t category = category_of(c);
    return (category >= UTF8PROC_CATEGORY_ZS && category <= UTF8PROC_CATEGORY_ZP) ||
           category == UTF8PROC_CATEGORY_CF || c == 0x85;
}

bool is_dash_or_quote(uint32_t c) {
    enum {
        MINUS = 0x2212,
        LOW_QUOTE = 0x201A,
        LOW_QUOTES = 0x201E,
        WIDE_QUOTES = 0xFF02,
        WIDE_QUOTE = 0xFF07
    };
    utf8proc_category_t category = category_of(c);
    return category == UTF8PROC_CATEGORY_PD || category == UTF8PROC_CATEGORY_PI ||
           category == UTF8PROC_CATEGORY_PF || c == MINUS || c == LOW_QUOTE || c == LOW_QUOTES ||
           c == WIDE_QUOTES || c == WIDE_QUOTE ||
           (c >= 0x300C && c <= 0x300F); /* corner brackets */
}
