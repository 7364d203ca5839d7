/* The header. */
#include <ctype.h>
#include <string.h>

#include "codegen/stub/names.h"
#include "codegen/stub/writer.h"
#include "compiler/base/embedded.h"

void add_runtime_file(Text *out, const char *name) {
    const char *at =
        embedded_file(arena_printf(out->arena, "runtime/stub/%s", name))->contents.data;
    for (at = strstr(at, "*/\n") + 3; *at;) {
        const char *end = strchr(at, '\n') + 1;
        bool is_ours = starts_with(at, "#include \"") || starts_with(at, "#pragma once") ||
                       starts_with(at, "// clang-format");
        if (!is_ours) text_add_bytes(out, at, (size_t)(end - at));
        at = end;
    }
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

void write_header(Text *out, const CInterface *interface, const char *export_macro) {
    const Program *program = interface->program;
    text_addf(out, "#ifndef PYK_H_%1$s\n#define PYK_H_%1$s\n", program->prefix);
    if (export_macro)
        text_addf(out,
                  "#ifndef %1$s\n#define %1$s __attribute__((visibility(\"default\")))\n#endif\n",
                  export_macro);
    add_runtime_file(out, "core.h");
    text_addf(out, "\n%s\n", interface->definitions);
    write_constants(out, program);
    text_addf(out,
              "/* A hash of the names and layouts here, not of the kernels' bodies. */\n#define %s "
              "UINT64_C(%s)\n\n",
              abi_macro(out->arena, program->prefix), abi_text(out->arena, interface));
    write_functions(out, interface, export_macro);
    text_add(out, "#endif\n");
}
