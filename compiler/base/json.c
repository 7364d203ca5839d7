#include "compiler/base/json.h"

#include <stdlib.h>
#include <string.h>

enum { DEEPEST = 64 };

Json *json_new(Arena *arena, JsonKind kind) {
    Json *value = ARENA_NEW(arena, Json);
    *value = (Json){.kind = kind, .arena = arena, .text = ""};
    return value;
}

Json *json_add(Json *parent, const char *key, JsonKind kind) {
    Json *value = json_new(parent->arena, kind);
    if (key) value->key = arena_string(parent->arena, key, strlen(key));
    VEC_PUSH(parent->arena, parent->members, value);
    return value;
}

void json_add_string(Json *parent, const char *key, const char *text) {
    if (text)
        json_add(parent, key, JSON_STRING)->text = arena_string(parent->arena, text, strlen(text));
}

void json_add_number(Json *parent, const char *key, size_t number) {
    json_add(parent, key, JSON_WORD)->text = arena_printf(parent->arena, "%zu", number);
}

const Json *json_get(const Json *object, const char *key) {
    static const Json missing = {.text = ""};
    VEC_EACH (member, object->members)
        if ((*member)->key && string_equal((*member)->key, key)) return *member;
    return &missing;
}

static void print_value(Text *out, const Json *value, size_t depth) {
    if (value->kind == JSON_WORD) text_add(out, value->text);
    if (value->kind == JSON_STRING) text_add_json_string(out, bytes_of(value->text));
    if (value->kind < JSON_ARRAY) return;
    bool is_flat = true;
    VEC_EACH (member, value->members)
        is_flat &= (*member)->kind < JSON_ARRAY && strlen((*member)->text) < 40;
    text_add_char(out, value->kind == JSON_ARRAY ? '[' : '{');
    VEC_EACH (member, value->members) {
        if (member != value->members.items) text_add(out, is_flat ? ", " : ",");
        if (!is_flat) text_addf(out, "\n%*s", 2 * (int)depth + 2, "");
        if ((*member)->key) text_add_json_string(out, bytes_of((*member)->key));
        if ((*member)->key) text_add(out, ": ");
        print_value(out, *member, depth + 1);
    }
    if (!is_flat) text_addf(out, "\n%*s", 2 * (int)depth, "");
    text_add_char(out, value->kind == JSON_ARRAY ? ']' : '}');
}

void json_print(Text *out, const Json *value) {
    print_value(out, value, 0);
    text_add_char(out, '\n');
}

typedef struct {
    Arena *arena;
    const char *at;
} JsonReader;

static bool accept(JsonReader *r, char c) {
    r->at += strspn(r->at, " \t\r\n");
    if (*r->at != c) return false;
    r->at++;
    return true;
}

/* After `\u`. Above 0x10FFFF unless four hexadecimal digits follow. */
static uint32_t read_code_unit(JsonReader *r) {
    if (strspn(r->at, "0123456789abcdefABCDEF") < 4) return UINT32_MAX;
    r->at += 4;
    return (uint32_t)strtoul(arena_string(r->arena, r->at - 4, 4), NULL, 16);
}

static bool read_escape(JsonReader *r, Text *text) {
    static const char letters[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
    const char *letter = *r->at ? strchr(letters, *r->at) : NULL;
    if (!letter && *r->at != 'u') return false;
    r->at++;
    uint32_t c = letter ? (uint32_t)meanings[letter - letters] : read_code_unit(r);
    if (c >= 0xD800 && c < 0xDC00 && starts_with(r->at, "\\u")) {
        r->at += 2;
        c = 0x10000 + ((c & 0x3FF) << 10) + (read_code_unit(r) & 0x3FF);
    }
    if (c <= 0x10FFFF) text_add_utf8(text, c);
    return c <= 0x10FFFF;
}

/* After the opening quote. */
static const char *read_string(JsonReader *r) {
    Text text = {.arena = r->arena};
    while (*r->at && *r->at != '"') {
        char c = *r->at++;
        if (c != '\\')
            text_add_char(&text, c);
        else if (!read_escape(r, &text))
            return NULL;
    }
    return accept(r, '"') ? text_string(&text) : NULL;
}

static Json *read_value(JsonReader *r, int depth);

static Json *read_members(JsonReader *r, JsonKind kind, char close, int depth) {
    Json *parent = json_new(r->arena, kind);
    if (accept(r, close)) return parent;
    do {
        const char *key = kind == JSON_OBJECT && accept(r, '"') ? read_string(r) : NULL;
        Json *member =
            kind == JSON_ARRAY || (key && accept(r, ':')) ? read_value(r, depth + 1) : NULL;
        if (!member) return NULL;
        member->key = key;
        VEC_PUSH(r->arena, parent->members, member);
    } while (accept(r, ','));
    return accept(r, close) ? parent : NULL;
}

static Json *read_value(JsonReader *r, int depth) {
    if (depth > DEEPEST) return NULL;
    if (accept(r, '[')) return read_members(r, JSON_ARRAY, ']', depth);
    if (accept(r, '{')) return read_members(r, JSON_OBJECT, '}', depth);
    Json *value = json_new(r->arena, accept(r, '"') ? JSON_STRING : JSON_WORD);
    if (value->kind == JSON_STRING) return (value->text = read_string(r)) ? value : NULL;
    size_t length = strspn(r->at, "0123456789+-.Eaeflnrstu");
    value->text = arena_string(r->arena, r->at, length);
    r->at += length;
    return length ? value : NULL;
}

Json *json_parse(Arena *arena, Bytes text) {
    JsonReader reader = {arena, text.data};
    Json *value = read_value(&reader, 0);
    return value && accept(&reader, '\0') && reader.at == text.data + text.size + 1 ? value : NULL;
}
