/* compiler/base/json.h: JSON values, built piece by piece and printed, or read from text. */
#pragma once

#include "compiler/base/text.h"
#include "compiler/base/vec.h"

typedef enum {
    JSON_WORD /* a number, true, false or null */,
    JSON_STRING,
    JSON_ARRAY,
    JSON_OBJECT
} JsonKind;

typedef struct Json {
    JsonKind kind;
    Arena *arena;
    const char *key;  /* in the object that holds it */
    const char *text; /* of a word or string; else "" */
    VEC(struct Json *) members;
} Json;

Json *json_new(Arena *arena, JsonKind kind);

/* Each appends a member, copying the strings that it is given. In an array, `key` is NULL. */
Json *json_add(Json *parent, const char *key, JsonKind kind);
void json_add_string(Json *parent, const char *key, const char *text); /* not if it is NULL */
void json_add_number(Json *parent, const char *key, size_t number);

/* Never NULL: a missing member is an empty word, so lookups can be chained. */
const Json *json_get(const Json *object, const char *key);

/* Indented, with a final newline. A value that holds only words and strings takes one line. */
void json_print(Text *out, const Json *value);

/* NULL unless the NUL-terminated `text` is one value. */
Json *json_parse(Arena *arena, Bytes text);
