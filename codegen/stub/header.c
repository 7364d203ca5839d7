/* The header. */
#include <ctype.h>
#include <string.h>

#include "codegen/stub/names.h"
#include "codegen/stub/stub.h"
#include "codegen/stub/writer.h"
#include "compiler/base/embedded.h"

void add_embedded_source(Text *out, const char *path) {
    const char *at = embedded_file(path)->contents.data;
    for (at = strstr(at, "*/\n") + 3; *at;) {
        const char *end = strchr(at, '\n') + 1;
        bool is_ours = starts_with(at, "#include \"") || starts_with(at, "#pragma once") ||
                       starts_with(at, "// clang-format");
        if (!is_ours) text_add_bytes(out, at, (size_t)(end - at));
        at = end;
    }
}

void add_runtime_file(Text *out, const char *name) {
    add_embedded_source(out, arena_printf(out->arena, "runtime/stub/%s", name));
}

static bool has_capital(const char *name) {
    while (*name && !isupper((unsigned char)*name)) name++;
    return *name;
}

/* A program may well have a macro called N, and <complex.h> has I. */
static Strings names_like_macros(Arena *arena, const CInterface *interface) {
    Strings names = {0};
    VEC_EACH (function, interface->functions) {
        VEC_EACH (parameter, function->parameters) {
            bool is_new = has_capital(parameter->name);
            VEC_EACH (name, names) is_new = is_new && !string_equal(*name, parameter->name);
            if (is_new) VEC_PUSH(arena, names, parameter->name);
        }
    }
    return names;
}

static void write_functions(Text *out, const CInterface *interface, const char *export_macro) {
    Strings hidden = names_like_macros(out->arena, interface);
    VEC_EACH (name, hidden) text_addf(out, "#pragma push_macro(\"%1$s\")\n#undef %1$s\n", *name);
    text_add(out, "#ifdef __cplusplus\nextern \"C\" {\n#endif\n");
    VEC_EACH (function, interface->functions)
        text_addf(out, "%s%s%s%s;\n", function->preamble, export_macro ? export_macro : "",
                  export_macro ? " " : "", c_declaration(out->arena, function));
    text_add(out, "\n#ifdef __cplusplus\n}\n#endif\n");
    VEC_EACH (name, hidden) text_addf(out, "#pragma pop_macro(\"%s\")\n", *name);
}

/* They are no part of the definitions, which the ABI's hash covers. */
static void write_conversions(Text *out, CViews views) {
    VEC_EACH (view, views) {
        if (!view->has_twin) continue;
        CPaths paths = {0};
        add_leaf_paths(out->arena, view->type, (CPath){"", ""}, &paths);
        text_addf(out,
                  "#ifndef PYK1_TO_RO_%1$s\n#define PYK1_TO_RO_%1$s\nPYK_INLINE %1$s_ro "
                  "%1$s_to_ro(%1$s view) {\n    %1$s_ro same;\n   ",
                  view->name);
        VEC_EACH (path, paths)
            if (path->code) text_addf(out, " same%1$s = view%1$s;", path->code);
        text_add(out, "\n    return same;\n}\n#endif\n");
    }
}

void write_header(Text *out, const CInterface *interface, const char *export_macro) {
    const Program *program = interface->program;
    text_addf(out, "#ifndef PYK_H_%1$s\n#define PYK_H_%1$s\n", program->prefix);
    if (export_macro)
        text_addf(
            out,
            "#ifndef %1$s\n#ifndef _WIN32\n#define %1$s __attribute__((visibility(\"default\")))\n"
            "#elif defined(PYK_IN_STUB)\n#define %1$s __declspec(dllexport)\n#else\n#define "
            "%1$s\n#endif\n#endif\n",
            export_macro);
    add_runtime_file(out, "core.h");
    text_addf(out, "\n%s\n", interface->definitions);
    write_conversions(out, interface->views);
    write_constants(out, program);
    text_addf(out,
              "/* A hash of the names and layouts here, not of the kernels' bodies. */\n#define %s "
              "UINT64_C(%s)\n\n",
              abi_macro(out->arena, program->prefix), abi_text(out->arena, interface));
    write_functions(out, interface, export_macro);
    text_add(out, "#endif\n");
}
