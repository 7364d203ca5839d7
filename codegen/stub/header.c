/* The header. It says nothing of kernels' bodies or lines, so editing those leaves it unchanged. */
#include <string.h>

#include "codegen/stub/dlpack.h"
#include "codegen/stub/names.h"
#include "codegen/stub/writer.h"
#include "compiler/base/embedded.h"
#include "compiler/base/process.h"
#include "compiler/types/record.h"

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

void write_entry_comment(Text *out, const EntryPoint *entry, const char *after) {
    Text signature = {.arena = out->arena};
    VEC_EACH (parameter, entry->interface.parameters)
        text_addf(&signature, "%s%s: %s", signature.size ? ", " : "", parameter->name,
                  type_name(out->arena, parameter->type));
    text_add(out, "\n/* ");
    text_add_c_comment_body(out,
                            bytes_of(arena_printf(out->arena, "%s(%s)%s", entry->name,
                                                  text_string(&signature), after ? after : "")));
    Strings lines = split_list(out->arena, entry->doc.data, '\n');
    VEC_EACH (line, lines) {
        const char *words = *line + strspn(*line, " \t");
        if (*words) text_add(out, "\n * ");
        text_add_c_comment_body(out, bytes_of(words));
    }
    text_add(out, " */\n");
}

/* Whether the entry point may set a field of this instance. */
static bool is_updated(const EntryPoint *entry, const Parameter *parameter) {
    VEC_EACH (leaf, entry->updated_leaves)
        if (parameter_with_leaf(&entry->interface, *leaf) == parameter) return true;
    return false;
}

const char *declare_parameters(Declarer *d, Prototype *prototype, Strings taken) {
    Arena *arena = d->out->arena;
    const EntryPoint *entry = prototype->entry;
    Text list = {.arena = arena};
    VEC_EACH (parameter, entry->interface.parameters) {
        if (!parameter->type->leaves.count) continue;
        const char *name = c_parameter_name(arena, parameter->name, &taken);
        const char *type =
            c_parameter_type(d->types, &entry->interface, parameter->type, parameter->first_leaf,
                             arena_printf(arena, "%s_%s", entry->c_name, name));
        if (parameter->type->is_instance)
            type =
                arena_printf(arena, "%s%s *", is_updated(entry, parameter) ? "" : "const ", type);
        text_addf(&list, ", %s%s%s", type, ends_with(type, "*") ? "" : " ", name);
        VEC_PUSH(arena, prototype->types, type);
        VEC_PUSH(arena, prototype->parameters, parameter);
    }
    return text_string(&list);
}

bool takes_random_states(const Program *program) {
    VEC_EACH (entry, program->entries)
        VEC_EACH (buffer, (*entry)->interface.buffers)
            if (buffer->type->element && is_random_state(buffer->type->element)) return true;
    return false;
}

static void write_stub_functions(Text *out, const Program *program) {
    Text api = {.arena = out->arena};
    add_runtime_file(&api, "api.h");
    if (takes_random_states(program)) add_runtime_file(&api, "seeding_api.h");
    if (program_needs(program) & HOST_NEEDS_SEED) add_runtime_file(&api, "draws_api.h");
    const char *at = text_string(&api);
    for (const char *name; (name = strstr(at, "PYK_NAME(")); at = strchr(name, ')') + 1) {
        text_add_bytes(out, at, (size_t)(name - at));
        name += strlen("PYK_NAME(");
        text_addf(out, "%s_%.*s", program->prefix, (int)strcspn(name, ")"), name);
    }
    text_add(out, at);
}

void write_declarations(Text *out, const Program *program, Prototype *prototypes) {
    Arena *arena = out->arena;
    CTypes types = {.arena = arena, .definitions = {.arena = arena}, .prefix = program->prefix};
    Text entries = {.arena = arena};
    uint64_t abi = 0;
    for (size_t i = 0; i < program->entries.count; i++) {
        prototypes[i].entry = program->entries.items[i];
        writer_for(prototypes[i].entry)->declare(&(Declarer){&entries, &types}, &prototypes[i]);
        VEC_EACH (type, prototypes[i].result_types)
            abi = hash_mix(abi, hash_bytes(bytes_of(*type)));
        abi = hash_mix(abi, hash_bytes(bytes_of(prototypes[i].entry->c_name)));
        VEC_EACH (type, prototypes[i].types) abi = hash_mix(abi, hash_bytes(bytes_of(*type)));
    }
    text_addf(out, "#ifndef PYK_H_%1$s\n#define PYK_H_%1$s\n", program->prefix);
    add_runtime_file(out, "core.h");
    text_addf(out, "\n%s\n#ifdef __cplusplus\nextern \"C\" {\n#endif\n%s",
              text_string(&types.definitions), text_string(&entries));
    declare_dlpack(out, program, prototypes);
    text_addf(out,
              "\n/* A hash of the names and layouts above, not of the kernels' bodies. */\n#define "
              "%s UINT64_C(0x%016llx)\n",
              abi_macro(arena, program->prefix),
              (unsigned long long)hash_mix(abi, hash_bytes(text_bytes(&types.definitions))));
    write_stub_functions(out, program);
    text_add(out, "\n#ifdef __cplusplus\n}\n#endif\n#endif\n");
}
