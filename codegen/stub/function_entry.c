/* The C functions of an array function: NAME, NAME_in with the caller's workspace, and
 * NAME_measure. */
#include "codegen/stub/plan.h"

static const char *result_name(Arena *arena, const EntryPoint *entry, size_t index) {
    return entry->results.count == 1 ? "result" : arena_printf(arena, "result%zu", index);
}

static size_t count_extents(const EntryPoint *entry) {
    size_t count = 0;
    VEC_EACH (result, entry->results) count += (*result)->ndim;
    return count;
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

void declare_function(Declarer *d, Prototype *prototype) {
    Arena *arena = d->out->arena;
    const EntryPoint *entry = prototype->entry;
    Strings taken =
        LIST_OF(Strings, const char *, "stream", "workspace", "workspace_bytes", "sizes");
    CParameters results = {0};
    Text shapes = {.arena = arena};
    for (size_t i = 0; i < entry->results.count; i++) {
        const char *name = result_name(arena, entry, i);
        const char *type = result_type(d, entry->results.items[i],
                                       arena_printf(arena, "%s_%s", entry->c_name, name));
        VEC_PUSH(arena, taken, name);
        VEC_PUSH(arena, prototype->result_types, type);
        VEC_PUSH(arena, results, (CParameter){type, name});
        if (entry->results.items[i]->ndim)
            text_addf(&shapes, " int64_t %s[%zu];", name, entry->results.items[i]->ndim);
    }
    CParameters parameters = declare_parameters(d, prototype, taken);
    text_addf(&d->types->definitions, "typedef struct {%s size_t workspace_bytes; } %s_sizes;\n",
              text_string(&shapes), entry->c_name);
    write_entry_comment(d->out, entry, describe_results(arena, entry));
    describe_needs(d->out, entry);
    CParameter stream = {"pyk_stream", "stream"},
               sizes = {arena_printf(arena, "%s_sizes *", entry->c_name), "sizes"};
    if (has_late_results(entry)) VEC_PUSH(arena, results, sizes);
    CParameters all = joined_parameters(arena, parameters, results);
    declare_c_function(d, entry->c_name, joined_parameters(arena, C_PARAMETERS(stream), all));
    declare_c_function(d, arena_printf(arena, "%s_in", entry->c_name),
                       joined_parameters(arena,
                                         C_PARAMETERS(stream, {"void *", "workspace"},
                                                      {"size_t", "workspace_bytes"}),
                                         all));
    declare_c_function(d, arena_printf(arena, "%s_measure", entry->c_name),
                       joined_parameters(arena, C_PARAMETERS(sizes), parameters));
}

typedef struct {
    PlanWriter w;
    const Prototype *prototype;
    CPaths paths, result_paths;
    const char *parameters, *arguments, *result_parameters, *result_arguments;
} FunctionWriter;

static const char *name_of(const FunctionWriter *f) {
    return quoted_name(f->w.out->arena, f->w.entry->name, NULL);
}

static void list_parameters(FunctionWriter *f) {
    Arena *arena = f->w.out->arena;
    Text arguments = {.arena = arena}, results = {.arena = arena},
         result_arguments = {.arena = arena};
    f->parameters = parameter_list(arena, f->prototype, &f->paths);
    for (size_t i = 0; i < f->prototype->parameters.count; i++) text_addf(&arguments, ", a%zu", i);
    for (size_t i = 0; i < f->w.entry->results.count; i++) {
        text_addf(&results, ", %s r%zu", f->prototype->result_types.items[i], i);
        text_addf(&result_arguments, ", r%zu", i);
    }
    if (has_late_results(f->w.entry)) {
        text_addf(&results, ", %s_sizes *found", f->w.entry->c_name);
        text_add(&result_arguments, ", found");
    }
    f->arguments = text_string(&arguments);
    f->result_parameters = text_string(&results);
    f->result_arguments = text_string(&result_arguments);
}

static CPaths paths_of_result(Arena *arena, const EntryPoint *entry, size_t index) {
    CPath root = {arena_printf(arena, "r%zu", index), result_name(arena, entry, index)};
    CPaths paths = {0};
    if (is_array(entry->results.items[index]))
        add_leaf_paths(arena, entry->results.items[index], root, &paths);
    else
        VEC_PUSH(arena, paths, root);
    return paths;
}

static void define_plan(FunctionWriter *f) {
    PlanWriter *w = &f->w;
    Arena *arena = w->out->arena;
    Strings parameters = {0};
    text_addf(w->out,
              "\nPYK_PLAIN static pyk_status pyk_plan_%s(pyk_call *call, const void *const "
              "*results%s) {\n",
              w->entry->c_name, f->parameters);
    plan_line(w, "pyk_status status = 0;");
    VEC_EACH (path, f->paths)
        if (path->code) VEC_PUSH(arena, parameters, path->code);
    for (size_t i = 0; i < w->entry->results.count; i++)
        VEC_PUSH(arena, parameters, arena_printf(arena, "results[%zu]", i));
    VEC_EACH (leaf, w->entry->updated_leaves)
        VEC_PUSH(arena, w->updated, f->paths.items[*leaf].code);
    write_plan(w, w->entry->plan, parameters);
    text_add(w->out, "}\n");
}

static void copy_out_shapes(PlanWriter *w, const char *sizes) {
    Types results = w->entry->results;
    for (size_t i = 0, first = 0; i < results.count; first += results.items[i++]->ndim)
        if (results.items[i]->ndim)
            plan_line(w, "memcpy(%1$s->%2$s, extents + %3$zu, sizeof %1$s->%2$s);", sizes,
                      result_name(w->out->arena, w->entry, i), first);
}

static void define_measure(FunctionWriter *f) {
    PlanWriter *w = &f->w;
    const EntryPoint *entry = w->entry;
    text_addf(w->out, "\nPYK_PLAIN pyk_status %1$s_measure(%1$s_sizes *sizes%2$s) {\n",
              entry->c_name, f->parameters);
    plan_line(w, "const void *results[%zu] = {NULL};", entry->results.count + 1);
    plan_line(w, "int64_t extents[%zu] = {0};", count_extents(entry) + 1);
    plan_line(w, "pyk_call call = pyk_begin_dry_run(%s, extents);", name_of(f));
    plan_line(w, "pyk_status status = 0;");
    plan_line(w, "if (!sizes) return pyk_fail(PYK_E_ARG, \"%%s: sizes is NULL\", %s);", name_of(f));
    write_argument_checks(w, f->paths);
    plan_line(w, "status = pyk_end_call(&call, pyk_plan_%s(&call, results%s));", entry->c_name,
              f->arguments);
    copy_out_shapes(w, "sizes");
    plan_line(w, "sizes->workspace_bytes = call.used;");
    text_add(w->out, "    return status;\n}\n");
}

static void add_span(Text *spans, Text *names, const Type *type, const CPath *paths) {
    text_addf(spans, "pyk_span_of(%1$s, %2$zu, %2$zu), ", array_geometry(spans->arena, type, paths),
              (type->element ? type->element : type)->size);
    text_addf(names, "%s, ", quoted_name(names->arena, paths[0].shown, NULL));
}

static void write_result_checks(FunctionWriter *f) {
    PlanWriter *w = &f->w;
    Arena *arena = w->out->arena;
    const EntryPoint *entry = w->entry;
    Text spans = {.arena = arena}, names = {.arena = arena}, addresses = {.arena = arena},
         room = {.arena = arena}, sizes = {.arena = arena};
    Checks checks = no_checks(arena);
    VEC_EACH (buffer, entry->interface.buffers)
        if (buffer->type->kind != TYPE_POINTER)
            add_span(&spans, &names, buffer->type, f->paths.items + buffer->first_leaf);
    for (size_t i = 0; i < entry->results.count; i++) {
        const Type *type = entry->results.items[i];
        CPaths paths = paths_of_result(arena, entry, i);
        add_rule(w, &checks, type, paths.items);
        text_addf(&room, "pyk_count_elements(%zu, %s%s), ", type->ndim, type->ndim ? "&" : "",
                  type->ndim ? paths.items[1].code : "NULL");
        if (type->ndim && !entry->is_late[i])
            text_addf(
                &sizes,
                "    if ((status = pyk_check_result(%s, %zu, &%s, sizes.%s))) return status;\n",
                quoted_name(arena, entry->name, paths.items[0].shown), type->ndim,
                paths.items[1].code, paths.items[0].shown);
        add_span(&spans, &names, type, paths.items);
        text_addf(&addresses, "%s, ", paths.items[0].code);
    }
    write_checks(w, &checks, "result");
    text_add(w->out, text_string(&sizes));
    plan_line(w, "const void *results[] = {%sNULL};", text_string(&addresses));
    plan_line(w, "const int64_t room[] = {%s0};", text_string(&room));
    if (!entry->results.count) return;
    plan_line(w, "pyk_span spans[] = {%s};", text_string(&spans));
    plan_line(w, "static const char *const names[] = {%s};", text_string(&names));
    plan_line(w,
              "if ((status = pyk_check_results_apart(%s, spans, names, sizeof spans / sizeof "
              "*spans, %zu))) return status;",
              name_of(f), entry->results.count);
}

void define_function_entry(Definer *d, const Prototype *prototype) {
    Text *out = d->out;
    const EntryPoint *entry = prototype->entry;
    FunctionWriter f = {.w = {out, d->program, entry, .indent = 1}, .prototype = prototype};
    list_parameters(&f);
    define_called_plans(&f.w, entry->plan);
    define_plan(&f);
    define_measure(&f);
    text_addf(
        out,
        "\nPYK_PLAIN pyk_status %s_in(pyk_stream stream, void *workspace, size_t bytes%s%s) {\n",
        entry->c_name, f.parameters, f.result_parameters);
    plan_line(&f.w, "%s_sizes sizes;", entry->c_name);
    plan_line(&f.w, "pyk_status status = %s_measure(&sizes%s);", entry->c_name, f.arguments);
    plan_line(&f.w, "if (status) return status;");
    if (has_late_results(entry))
        plan_line(&f.w, "if (!found) return pyk_fail(PYK_E_ARG, \"%%s: sizes is NULL\", %s);",
                  name_of(&f));
    write_result_checks(&f);
    if (entry->waits)
        plan_line(&f.w, "if ((status = pyk_refuse_capture(%s, stream))) return status;",
                  name_of(&f));
    plan_line(&f.w, "int64_t extents[%zu] = {0};", count_extents(entry) + 1);
    plan_line(&f.w, "pyk_call call = pyk_begin_call(%s, stream, workspace, bytes, extents);",
              name_of(&f));
    plan_line(&f.w, "call.room = room;");
    plan_line(&f.w, "status = pyk_end_call(&call, pyk_plan_%s(&call, results%s));", entry->c_name,
              f.arguments);
    if (has_late_results(entry)) {
        plan_line(&f.w, "found->workspace_bytes = sizes.workspace_bytes;");
        copy_out_shapes(&f.w, "found");
    }
    plan_line(&f.w, "return status;");
    text_addf(out,
              "}\n\nPYK_PLAIN pyk_status %1$s(pyk_stream stream%2$s%3$s) {\n    return "
              "%1$s_in(stream, NULL, "
              "0%4$s%5$s);\n}\n",
              entry->c_name, f.parameters, f.result_parameters, f.arguments, f.result_arguments);
}
