#include "codegen/stub/exported.h"

#include <ctype.h>
#include <string.h>

#include "codegen/stub/names.h"

static Bytes line_at(const char *start) {
    return (Bytes){start, strcspn(start, "\n")};
}

static const char *after(Bytes line) {
    return line.data + line.size + (line.data[line.size] == '\n');
}

static bool declares_a_function(Bytes line) {
    return isalpha((unsigned char)*line.data) && !starts_with(line.data, "typedef ") &&
           !starts_with(line.data, "static ") && !starts_with(line.data, "PYK_INLINE ") &&
           memchr(line.data, '(', line.size);
}

static const char *on_one_line(Arena *arena, const char *at, const char *end) {
    Text text = {.arena = arena};
    for (; at < end; at++) {
        if (*at == '\n')
            at += strspn(at + 1, " ");
        else
            text_add_char(&text, *at);
    }
    return text_string(&text);
}

ExportedList exported_functions(Arena *arena, Bytes header) {
    ExportedList list = {0};
    for (Bytes line = line_at(header.data); *line.data; line = line_at(after(line))) {
        if (!declares_a_function(line)) continue;
        const char *open = strchr(line.data, '('), *name = open, *end = strstr(open, ");") + 1;
        while (name > line.data && (isalnum((unsigned char)name[-1]) || name[-1] == '_')) name--;
        VEC_PUSH(arena, list,
                 (Exported){arena_string(arena, name, (size_t)(open - name)),
                            on_one_line(arena, line.data, end)});
    }
    return list;
}

const char *exported_abi(Arena *arena, Bytes header, const char *prefix) {
    const char *start = arena_printf(arena, "\n#define %s UINT64_C(", abi_macro(arena, prefix));
    const char *value = strstr(header.data, start);
    CHECK(value != NULL);
    value += strlen(start);
    return arena_string(arena, value, strcspn(value, ")"));
}

Stub with_export_macro(Arena *arena, Stub stub, const char *macro) {
    Text header = {.arena = arena}, source = {.arena = arena};
    for (Bytes line = line_at(stub.header.data); *line.data; line = line_at(after(line))) {
        if (declares_a_function(line)) text_addf(&header, "%s ", macro);
        text_addf(&header, "%.*s\n", (int)line.size, line.data);
        if (starts_with(line.data, "#define PYK_H_"))
            text_addf(
                &header,
                "#ifndef %1$s\n#define %1$s __attribute__((visibility(\"default\")))\n#endif\n",
                macro);
    }
    text_add(&source, text_string(&header));
    text_add(&source, stub.stub.data + stub.header.size); /* the stub starts with the header */
    stub.header = text_bytes(&header);
    stub.stub = text_bytes(&source);
    return stub;
}
