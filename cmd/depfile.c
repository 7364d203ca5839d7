#include "cmd/depfile.h"

#include <string.h>

#include "compiler/base/file.h"
#include "compiler/base/process.h"

static void add_dependency(Compiler *c, Symbols *files, const char *path);

/* NVRTC does not say which headers it read, so those of linked CUDA C++ are looked for here. */
static void add_includes(Compiler *c, Symbols *files, const char *path) {
    Bytes text;
    if (file_read(c->arena, path, LIMIT_SOURCE_BYTES, &text)) return;
    Strings lines = split_list(c->arena, text.data, '\n');
    VEC_EACH (line, lines) {
        const char *at = *line + strspn(*line, " \t#");
        if (!strchr(*line, '#') || !starts_with(at, "include") || !(at = strpbrk(at, "\"<")))
            continue;
        const char *name = arena_string(c->arena, at + 1, strcspn(at + 1, "\">"));
        const char *const beside[] = {path, files->items[0]};
        for (size_t i = 0; i < COUNT_OF(beside); i++) {
            const char *header = path_absolute(
                c->arena, path_join(c->arena, path_folder(c->arena, beside[i]), name));
            if (!is_file(header) || symbols_contain(*files, intern(c, header))) continue;
            add_dependency(c, files, header);
            add_includes(c, files, header);
        }
    }
}

/* Links are left unresolved, so that pointing one elsewhere is seen. */
static void add_dependency(Compiler *c, Symbols *files, const char *path) {
    Symbol absolute = intern(c, path_join(c->arena, path_absolute(c->arena, "."), path));
    if (symbols_contain(*files, absolute)) return;
    VEC_PUSH(c->arena, *files, absolute);
    if (ends_with(path, ".cu")) add_includes(c, files, absolute);
}

/* Backslashes are doubled only where Make would take them for escapes. */
static void add_escaped(Text *out, const char *path) {
    for (; *path; path++) {
        const char *next = path + strspn(path, "\\");
        if (*next && strchr(" \t#:", *next)) text_add_char(out, '\\');
        if (*path == '$') text_add_char(out, '$');
        text_add_char(out, *path);
    }
}

static bool can_be_written(Compiler *c, const char *path) {
    if (!strpbrk(path, "\r\n")) return true;
    diag_help(diag_error(&c->diags, (Span){0},
                         "a Make rule cannot name %s, which has a line break in it", path),
              "rename it");
    return false;
}

Bytes dependency_rule(Compiler *c, const Options *options, const char *output) {
    Symbols files = {0};
    VEC_EACH (input, c->inputs) add_dependency(c, &files, *input);
    VEC_EACH (input, options->option_files) add_dependency(c, &files, *input);
    Text rule = {.arena = c->arena}, phony = {.arena = c->arena};
    VEC_EACH (target, options->depfile.targets)
        text_addf(&rule, "%s%s", rule.size ? " " : "", *target);
    if (!rule.size && !can_be_written(c, output)) return (Bytes){0};
    if (!rule.size) add_escaped(&rule, output);
    text_add_char(&rule, ':');
    VEC_EACH (file, files) {
        if (!can_be_written(c, *file)) return (Bytes){0};
        text_add(&rule, file == files.items ? " " : " \\\n  ");
        add_escaped(&rule, *file);
        add_escaped(&phony, *file);
        text_add(&phony, ":\n");
    }
    text_addf(&rule, "\n%s", options->depfile.has_phony_rules ? text_string(&phony) : "");
    return text_bytes(&rule);
}
