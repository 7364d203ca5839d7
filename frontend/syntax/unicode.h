/* frontend/syntax/unicode.h: what Python's syntax asks of Unicode. */
#pragma once

#include "compiler/base/text.h"

/* How many bytes at the start are valid UTF-8. */
size_t valid_utf8_size(Bytes text);

/* In the form NFKC, in which Python compares identifiers. `text` is valid. */
Bytes unicode_normalised(Arena *arena, Bytes text);

/* The properties XID_Start and XID_Continue, for a character outside ASCII. */
bool is_identifier_character(Arena *arena, uint32_t c, bool is_first);

/* Whether it is a space or invisible; and whether it is a dash or a quotation mark. */
bool is_unicode_blank(uint32_t c);
bool is_dash_or_quote(uint32_t c);

/* Finds a character by its name in capitals, as in "GREEK SMALL LETTER MU". */
bool find_named_character(const char *name, uint32_t *c);
