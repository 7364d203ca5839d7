/* The C functions of an array function, as the header has them. */
#include "codegen/stub/function_writer.h"

const char *result_name(Arena *arena, const EntryPoint *entry, size_t index) {
    return entry->results.count == 1 ? "result" : arena_printf(arena, "result%zu", index);
}

/* An array result is a dense view, and a number is a pointer to device memory. */
static const char *result_type(Declarer *d, const Type *result, const char *stem) {
    bool is_written = true;
    const char *type =
        c_parameter_type(d->types, &(Interface){.is_written = &is_written}, result, 0, stem);
    return is_array(result) ? type : arena_printf(d->out->arena, "%s *", type);
}

static const char *describe_results(Arena *arena, const EntryPoint *entry) {
    Text text = {.arena = arena};
    for (size_t i = 0; i < entry->results.count; i++)
        text_addf(&text, "%s%s", i ? ", " : " -> ", type_name(arena, entry->results.items[i]));
    return text_string(&text);
}

static void describe_needs(Text *out, const EntryPoint *entry) {
    for (size_t i = 0; i < entry->results.count; i++)
        if (entry->is_late[i])
            text_addf(out,
                      "/* The shape of %s depends on the data. Give it any dense array with enough "
                      "elements.\n * The call puts the true shape in `sizes`, also if it returns "
                      "PYK_E_TOO_SMALL. */\n",
                      result_name(out->arena, entry, i));
    if (entry->needs & HOST_NEEDS_CUFFT)
        text_add(out, "/* For a large FFT, this loads cuFFT. */\n");
    if (entry->needs & HOST_NEEDS_CUSOLVER)
        text_add(out, "/* For a large matrix, this loads cuSOLVER. */\n");
    if (entry->waits)
        text_add(
            out,
            "/* This waits for values that it computes, so it cannot be captured in a graph. */\n");
}

/* Gives their parameters, and the members of the struct of their shapes. */
static CParameters declare_results(Declarer *d, Prototype *prototype, Strings *taken,
                                   Text *shapes) {
    Arena *arena = d->out->arena;
    const EntryPoint *entry = prototype->entry;
    CParameters results = {0};
    for (size_t i = 0; i < entry->results.count; i++) {
        const char *name = result_name(arena, entry, i);
        const char *type = result_type(d, entry->results.items[i],
                                       arena_printf(arena, "%s_%s", entry->c_name, name));
        VEC_PUSH(arena, *taken, name);
        VEC_PUSH(arena, prototype->result_types, type);
        VEC_PUSH(arena, results, (CParameter){type, name});
        if (entry->results.items[i]->ndim)
            text_addf(shapes, " int64_t %s[%zu];", name, entry->results.items[i]->ndim);
    }
    return results;
}

static const char *form_name(const Declarer *d, const EntryPoint *entry, const char *ending) {
    return arena_printf(d->out->arena, "%s_%s", entry->c_name, ending);
}

/* A pointer has no extent, so nothing says how much of it to copy. */
static void declare_host_form(Declarer *d, Prototype *prototype, CParameters parameters,
                              CParameters results) {
    Arena *arena = d->out->arena;
    const EntryPoint *entry = prototype->entry;
    VEC_EACH (buffer, entry->interface.buffers)
        if (buffer->type->kind == TYPE_POINTER && !is_in_handle(entry, buffer)) return;
    prototype->host_name = name_if_free(d, form_name(d, entry, "host"));
    CParameters all = joined_parameters(arena, parameters, results);
    for (size_t i = 0; i < entry->results.count; i++)
        if (is_array(entry->results.items[i]))
            all.items[parameters.count + i].type =
                arena_printf(arena, "%s *", results.items[i].type);
    if (prototype->host_name) declare_c_function(d, prototype->host_name, all);
}

static const CParameter stream = {"pyk_stream", "stream"};

static void declare_constructor(Declarer *d, Prototype *prototype, CParameters parameters) {
    Arena *arena = d->out->arena;
    CParameter self = {arena_printf(arena, "%s*", parameters.items[0].type),
                       parameters.items[0].name};
    CParameters all = joined_parameters(
        arena, (CParameters){parameters.items + 1, parameters.count - 1, 0}, C_PARAMETERS(self));
    declare_c_function(d, prototype->entry->c_name,
                       joined_parameters(arena, C_PARAMETERS(stream), all));
    declare_host_form(d, prototype, all, (CParameters){0});
}

static void declare_device_forms(Declarer *d, Prototype *prototype, CParameters parameters,
                                 CParameters results) {
    Arena *arena = d->out->arena;
    const EntryPoint *entry = prototype->entry;
    CParameter sizes = {arena_printf(arena, "%s_sizes *", entry->c_name), "sizes"};
    CParameters all = joined_parameters(arena, parameters, results);
    if (has_late_results(entry)) VEC_PUSH(arena, all, sizes);
    declare_c_function(d, entry->c_name, joined_parameters(arena, C_PARAMETERS(stream), all));
    CParameters workspace =
        C_PARAMETERS(stream, {"void *", "workspace"}, {"size_t", "workspace_bytes"});
    if (!entry->handle)
        declare_c_function(d, form_name(d, entry, "in"), joined_parameters(arena, workspace, all));
    declare_c_function(d, form_name(d, entry, "measure"),
                       joined_parameters(arena, C_PARAMETERS(sizes), parameters));
    if (results.count) prototype->with_name = first_free_name(d, form_name(d, entry, "with"));
    if (prototype->with_name)
        declare_c_function(d, prototype->with_name,
                           joined_parameters(arena,
                                             C_PARAMETERS(stream, {"pyk_allocator", "pyk_results"}),
                                             parameters));
}

void declare_function(Declarer *d, Prototype *prototype) {
    Arena *arena = d->out->arena;
    const EntryPoint *entry = prototype->entry;
    Strings taken =
        LIST_OF(Strings, const char *, "stream", "workspace", "workspace_bytes", "sizes");
    Text shapes = {.arena = arena};
    CParameters results = declare_results(d, prototype, &taken, &shapes),
                parameters = declare_parameters(d, prototype, taken);
    write_entry_comment(d->out, entry, describe_results(arena, entry));
    describe_needs(d->out, entry);
    if (entry->is_constructor) {
        declare_constructor(d, prototype, parameters);
        return;
    }
    text_addf(&d->types->definitions, "typedef struct {%s size_t workspace_bytes; } %s_sizes;\n",
              text_string(&shapes), entry->c_name);
    declare_device_forms(d, prototype, parameters, results);
    declare_host_form(d, prototype, parameters, results);
}
