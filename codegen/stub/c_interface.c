#include "codegen/stub/c_interface.h"

#include <string.h>

#include "codegen/stub/dlpack.h"
#include "codegen/stub/names.h"
#include "codegen/stub/writer.h"
#include "compiler/base/process.h"
#include "compiler/types/record.h"

CParameters joined_parameters(Arena *arena, CParameters first, CParameters second) {
    CParameters all = {0};
    VEC_EACH (each, first) VEC_PUSH(arena, all, *each);
    VEC_EACH (each, second) VEC_PUSH(arena, all, *each);
    return all;
}

static void add_typed_name(Text *out, const char *type, const char *name) {
    text_addf(out, "%s%s%s", type, ends_with(type, "*") ? "" : " ", name);
}

const char *c_declaration(Arena *arena, const CFunction *function) {
    Text text = {.arena = arena};
    add_typed_name(&text, function->result, function->name);
    VEC_EACH (parameter, function->parameters) {
        text_add(&text, parameter == function->parameters.items ? "(" : ", ");
        add_typed_name(&text, parameter->type, parameter->name);
    }
    text_add(&text, function->parameters.count ? ")" : "(void)");
    return text_string(&text);
}

void declare_with_result(Declarer *d, const char *result, const char *name,
                         CParameters parameters) {
    Arena *arena = d->out->arena;
    CFunction function = {result, name, joined_parameters(arena, parameters, (CParameters){0}),
                          text_string(d->out)};
    VEC_PUSH(arena, d->interface->functions, function);
    *d->out = (Text){.arena = arena};
}

void declare_c_function(Declarer *d, const char *name, CParameters parameters) {
    declare_with_result(d, "pyk_status", name, parameters);
}

const char *name_if_free(const Declarer *d, const char *name) {
    VEC_EACH (entry, d->interface->program->entries)
        if (string_equal((*entry)->c_name, name)) return NULL;
    VEC_EACH (function, d->interface->functions)
        if (string_equal(function->name, name)) return NULL;
    return name;
}

const char *first_free_name(const Declarer *d, const char *name) {
    while (!name_if_free(d, name)) name = arena_printf(d->out->arena, "%s_", name);
    return name;
}

void write_entry_comment(Text *out, const EntryPoint *entry, const char *after) {
    Text signature = {.arena = out->arena};
    VEC_EACH (parameter, entry->interface.parameters)
        if (!entry->is_constructor || !parameter->type->is_handle)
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
    if (parameter->type->is_handle && (entry->changes_handle || entry->is_constructor)) return true;
    VEC_EACH (leaf, entry->updated_leaves)
        if (parameter_with_leaf(&entry->interface, *leaf) == parameter) return true;
    return false;
}

CParameters declare_parameters(Declarer *d, Prototype *prototype, Strings taken) {
    Arena *arena = d->out->arena;
    const EntryPoint *entry = prototype->entry;
    CParameters list = {0};
    Strings stems = {0};
    VEC_EACH (name, taken) VEC_PUSH(arena, stems, *name);
    VEC_EACH (parameter, entry->interface.parameters) {
        if (!parameter->type->leaves.count) continue;
        const char *stem = c_type_stem(arena, parameter->name, &stems);
        const char *type =
            parameter->type->is_handle
                ? entry->handle->c_name
                : c_parameter_type(d->types, &entry->interface, parameter->type,
                                   parameter->first_leaf,
                                   arena_printf(arena, "%s_%s", entry->c_name, stem));
        if (parameter->type->is_instance)
            type =
                arena_printf(arena, "%s%s *", is_updated(entry, parameter) ? "" : "const ", type);
        VEC_PUSH(arena, list, (CParameter){type, c_variable_name(arena, parameter->name, &taken)});
        VEC_PUSH(arena, prototype->types, type);
        VEC_PUSH(arena, prototype->parameters, parameter);
    }
    return list;
}

bool takes_random_states(const Program *program) {
    VEC_EACH (entry, program->entries)
        VEC_EACH (buffer, (*entry)->interface.buffers)
            if (buffer->type->element && is_random_state(buffer->type->element)) return true;
    return false;
}

static void declare_own(Declarer *d, const char *comment, const char *result, const char *name,
                        CParameters parameters) {
    if (comment) text_addf(d->out, "\n/* %s */\n", comment);
    declare_with_result(d, result,
                        arena_printf(d->out->arena, "%s_%s", d->interface->program->prefix, name),
                        parameters);
}

/* Those of runtime/stub/exports.h. */
static void declare_stub_functions(Declarer *d) {
    const CParameter stream = {"pyk_stream", "stream"}, bytes = {"size_t", "bytes"};
    const CParameters none = {0};
    const char *status = "pyk_status";
    // clang-format off
    declare_own(d, "The stub's copy of the hash.", "uint64_t", "abi", none);
    declare_own(d, "Why this thread's last failing call failed.", "const char *", "last_error", none);
    declare_own(d, "Waits for the stream, then fetches and clears the first device exception. `fault` may be NULL.",
                status, "sync", C_PARAMETERS(stream, {"pyk_fault *", "fault"}));
    declare_own(d, "Optional: kernels otherwise load at their first launch, and stay.", status, "load", C_PARAMETERS(stream));
    declare_own(d, NULL, status, "unload", none);
    declare_own(d, "Makes this thread's launches run the named variant wherever its guard holds, and otherwise\n"
                   " * \"general\". NULL gives the choice back to the stub.",
                status, "force_variant", C_PARAMETERS({"const char *", "name"}));
    declare_own(d, NULL, "const char *", "last_variant", none);
    declare_own(d, "For programs that use no CUDA header. The copies wait until they are done.",
                status, "set_device", C_PARAMETERS({"int", "device"}));
    declare_own(d, NULL, status, "alloc", C_PARAMETERS({"void **", "memory"}, bytes));
    declare_own(d, NULL, status, "free", C_PARAMETERS({"void *", "memory"}));
    declare_own(d, NULL, status, "upload", C_PARAMETERS({"void *", "device"}, {"const void *", "host"}, bytes, stream));
    declare_own(d, NULL, status, "download", C_PARAMETERS({"void *", "host"}, {"const void *", "device"}, bytes, stream));
    // clang-format on
}

static void declare_fill_and_copy(Declarer *d) {
    Arena *arena = d->out->arena;
    CInterface *interface = d->interface;
    const CParameter stream = {"pyk_stream", "stream"};
    const char *prefix = interface->program->prefix;
    interface->fill_name = first_free_name(d, arena_printf(arena, "%s_device_fill", prefix));
    interface->copy_name = first_free_name(d, arena_printf(arena, "%s_device_copy", prefix));
    text_add(d->out, "\n/* These do not wait. `item` is in host memory, and `to` and `from` may "
                     "not overlap. */\n");
    declare_c_function(d, interface->fill_name,
                       C_PARAMETERS({"void *", "device"}, {"const void *", "item"},
                                    {"size_t", "item_bytes"}, {"size_t", "count"}, stream));
    declare_c_function(
        d, interface->copy_name,
        C_PARAMETERS({"void *", "to"}, {"const void *", "from"}, {"size_t", "bytes"}, stream));
}

static void declare_seeding(Declarer *d) {
    const CParameter seed = {"uint64_t", "seed"};
    if (takes_random_states(d->interface->program))
        declare_own(d,
                    "Fills `count` states of 16 bytes in device memory, exactly as Numba's "
                    "function of this name\n"
                    " * does. It waits until they are there.",
                    "pyk_status", "init_xoroshiro128p_states",
                    C_PARAMETERS({"void *", "states"}, {"int64_t", "count"}, seed,
                                 {"uint64_t", "subsequence_start"}, {"pyk_stream", "stream"}));
    if (program_needs(d->interface->program) & HOST_NEEDS_SEED)
        declare_own(d,
                    "The numbers that a call draws follow from this seed, which is 0 at first, and "
                    "from how many\n"
                    " * calls have drawn any since it was set.",
                    "pyk_status", "seed", C_PARAMETERS(seed));
}

static CInterface describe_entries(Arena *arena, const Program *program, bool spells_out_fields) {
    CInterface interface = {program, ARENA_ARRAY(arena, Prototype, program->entries.count),
                            .abi = 0};
    CTypes types = {
        arena, {.arena = arena}, .prefix = program->prefix, .spells_out_fields = spells_out_fields};
    for (size_t i = 0; i < program->entries.count; i++) {
        Prototype *prototype = &interface.prototypes[i];
        prototype->entry = program->entries.items[i];
        writer_for(prototype->entry)
            ->declare(&(Declarer){&(Text){.arena = arena}, &types, &interface}, prototype);
    }
    VEC_EACH (handle, program->handles)
        declare_handle(&(Declarer){&(Text){.arena = arena}, &types, &interface}, *handle);
    interface.views = types.views;
    interface.definitions = text_string(&types.definitions);
    return interface;
}

/* Stored reports hold it, so it must never change for the same source. Parameters' names have no
 * part in it, and nor has the way that a field's Greek letters are spelt. */
static uint64_t abi_of(Arena *arena, const Program *program) {
    CInterface plain = describe_entries(arena, program, false);
    uint64_t abi = 0;
    for (const Prototype *each = plain.prototypes; each < plain.prototypes + program->entries.count;
         each++) {
        VEC_EACH (type, each->result_types) abi = hash_mix(abi, hash_bytes(bytes_of(*type)));
        abi = hash_mix(abi, hash_bytes(bytes_of(each->entry->c_name)));
        VEC_EACH (type, each->types) abi = hash_mix(abi, hash_bytes(bytes_of(*type)));
    }
    VEC_EACH (getter, plain.getters)
        abi = hash_mix(hash_mix(abi, hash_bytes(bytes_of(getter->name))),
                       hash_bytes(bytes_of(getter->type)));
    return hash_mix(abi, hash_bytes(bytes_of(plain.definitions)));
}

CInterface describe_interface(Arena *arena, const Program *program) {
    CInterface interface = describe_entries(arena, program, true);
    Declarer d = {&(Text){.arena = arena}, NULL, &interface};
    declare_dlpack(&d);
    declare_stub_functions(&d);
    declare_fill_and_copy(&d);
    declare_seeding(&d);
    interface.abi = abi_of(arena, program);
    return interface;
}

const char *abi_text(Arena *arena, const CInterface *interface) {
    return arena_printf(arena, "0x%016llx", (unsigned long long)interface->abi);
}
