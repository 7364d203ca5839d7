/* The C functions of an array function that take device memory: NAME, NAME_in with the caller's
 * workspace, NAME_with an allocator for its results, and NAME_measure. */
#include <string.h>

#include "codegen/stub/function_writer.h"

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
    text_addf(w->out, "\nPYK_PLAIN static pyk_status pyk_plan_%s(pyk_call *call%s) {\n",
              w->entry->c_name, f->parameters);
    plan_line(w, "pyk_status status = 0;");
    VEC_EACH (path, f->paths)
        if (path->code) VEC_PUSH(arena, parameters, path->code);
    VEC_EACH (leaf, w->entry->updated_leaves)
        VEC_PUSH(arena, w->updated, f->paths.items[*leaf].code);
    write_plan(w, w->entry->plan, parameters);
    text_add(w->out, "}\n");
}

static void define_check(FunctionWriter *f) {
    text_addf(f->w.out,
              "\nPYK_PLAIN static pyk_status pyk_check_%s(%s) {\n    pyk_status status = 0;\n",
              f->w.entry->c_name, *f->parameters ? f->parameters + strlen(", ") : "void");
    write_argument_checks(&f->w, f->paths);
    if (f->w.entry->handle && !f->w.entry->is_constructor)
        plan_line(&f->w, "if (a0->" SPOILT ") return pyk_refuse_spoilt(%s);", f->name);
    text_add(f->w.out, "    return status;\n}\n");
}

static void keep_memory(FunctionWriter *f) {
    const EntryPoint *entry = f->w.entry;
    Text addresses = {.arena = f->w.out->arena};
    bool may_change = false;
    VEC_EACH (leaf, entry->updated_leaves)
        may_change |= entry->interface.leaves.items[*leaf] == type_address;
    if (!entry->handle || !may_change) return;
    VEC_EACH (buffer, entry->interface.buffers)
        if (is_in_handle(entry, buffer))
            text_addf(&addresses, "%s, ", f->paths.items[buffer->first_leaf].code);
    plan_line(&f->w, "const void *addresses[] = {%sNULL};", text_string(&addresses));
    plan_line(&f->w, "status = pyk_keep_memory(call, a0->kept, addresses, %zu, status);",
              count_addresses(entry->handle));
}

static bool is_harmless_when_stopped(const PlanWriter *w) {
    return !w->entry->awaits_faults && are_faults_harmless(w->program, w->entry);
}

static void define_run(FunctionWriter *f) {
    PlanWriter *w = &f->w;
    const char *why = w->entry->waits          ? "waits for values that it computes"
                      : w->entry->keeps_memory ? "gives its handle new memory"
                                               : NULL;
    text_addf(w->out, "\nPYK_PLAIN static pyk_status pyk_run_%s(pyk_call *call%s) {\n",
              w->entry->c_name, f->parameters);
    plan_line(w, "pyk_status status = 0;");
    if (why)
        plan_line(
            w,
            "if ((status = pyk_refuse_capture(call->entry, \"%s\", call->stream))) return status;",
            why);
    plan_line(w, "status = pyk_plan_%s(call%s);", w->entry->c_name, f->arguments);
    keep_memory(f);
    if (w->entry->waits && may_raise_on_device(w->program, w->entry))
        plan_line(w, "status = pyk_first_failure(call, &pyk_this_module, status);");
    if (w->entry->awaits_faults)
        plan_line(w, "if (!status) status = pyk_sync(&pyk_this_module, call->stream, NULL);");
    if (w->entry->changes_handle)
        plan_line(w, "if (status && !call->is_harmless%s) a0->" SPOILT " = 1;",
                  is_harmless_when_stopped(w) ? " && status != PYK_STOPPED" : "");
    text_add(w->out, "    return status;\n}\n");
}

/* A lack of room or of memory is no exception of Python's, so the call can be made again. */
void write_rehearsal(FunctionWriter *f) {
    PlanWriter *w = &f->w;
    plan_line(w, "if (!status) {");
    plan_line(w, "    status = pyk_end_call(&call, pyk_plan_%s(&call%s));", w->entry->c_name,
              f->arguments);
    if (w->entry->changes_handle)
        plan_line(w, "    if (status == PYK_E_ARG && !call.is_harmless) a0->" SPOILT " = 1;");
    plan_line(w, "}");
}

static void copy_out_shapes(PlanWriter *w, const char *sizes) {
    Types results = w->entry->results;
    for (size_t i = 0, first = 0; i < results.count; first += results.items[i++]->ndim)
        if (results.items[i]->ndim)
            plan_line(w, "memcpy(%1$s->%2$s, extents + %3$zu, sizeof %1$s->%2$s);", sizes,
                      result_name(w->out->arena, w->entry, i), first);
}

/* Leaves `extents`, `call` and `status`. */
static void write_dry_run(FunctionWriter *f) {
    PlanWriter *w = &f->w;
    plan_line(w, "int64_t extents[%zu] = {0};", f->extents + 1);
    plan_line(w, "pyk_call call = pyk_begin_dry_run(%s, extents);", f->name);
    plan_line(w, "pyk_status status = pyk_check_%s(%s);", w->entry->c_name,
              *f->arguments ? f->arguments + strlen(", ") : "");
    write_rehearsal(f);
}

static void write_run(FunctionWriter *f) {
    plan_line(&f->w, "if (!status) status = pyk_end_call(&call, pyk_run_%s(&call%s));",
              f->w.entry->c_name, f->arguments);
}

static void define_measure(FunctionWriter *f) {
    PlanWriter *w = &f->w;
    text_addf(w->out, "\nPYK_PLAIN pyk_status %1$s_measure(%1$s_sizes *sizes%2$s) {\n",
              w->entry->c_name, f->parameters);
    plan_line(w, "if (!sizes) return pyk_fail(PYK_E_ARG, \"%%s: sizes is NULL\", %s);", f->name);
    write_dry_run(f);
    copy_out_shapes(w, "sizes");
    plan_line(w, "sizes->workspace_bytes = call.used;");
    end_form(f, "NULL");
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
    Text spans = {.arena = arena}, names = {.arena = arena}, destinations = {.arena = arena},
         sizes = {.arena = arena};
    Checks checks = no_checks(arena);
    VEC_EACH (buffer, entry->interface.buffers)
        if (buffer->type->kind != TYPE_POINTER)
            add_span(&spans, &names, buffer->type, f->paths.items + buffer->first_leaf);
    for (size_t i = 0; i < entry->results.count; i++) {
        const Type *type = entry->results.items[i];
        CPaths paths = paths_of_result(arena, entry, i);
        add_rule(w, &checks, type, paths.items);
        text_addf(&destinations, "{%s, pyk_count_elements(%zu, %s%s)}, ", paths.items[0].code,
                  type->ndim, type->ndim ? "&" : "", type->ndim ? paths.items[1].code : "NULL");
        if (type->ndim && !entry->is_late[i])
            text_addf(
                &sizes,
                "    if ((status = pyk_check_result(%s, %zu, &%s, sizes.%s))) return status;\n",
                quoted_name(arena, entry->name, paths.items[0].shown), type->ndim,
                paths.items[1].code, paths.items[0].shown);
        add_span(&spans, &names, type, paths.items);
    }
    write_checks(w, &checks, "result");
    text_add(w->out, text_string(&sizes));
    plan_line(w, "const pyk_destination results[] = {%s{NULL, 0}};", text_string(&destinations));
    if (!entry->results.count) return;
    plan_line(w, "pyk_span spans[] = {%s};", text_string(&spans));
    plan_line(w, "static const char *const names[] = {%s};", text_string(&names));
    plan_line(w,
              "if ((status = pyk_check_results_apart(%s, spans, names, sizeof spans / sizeof "
              "*spans, %zu))) return status;",
              f->name, entry->results.count);
}

static void define_with_results(FunctionWriter *f) {
    PlanWriter *w = &f->w;
    const EntryPoint *entry = w->entry;
    Text parameters = {.arena = w->out->arena}, arguments = {.arena = w->out->arena};
    for (size_t i = 0; i < entry->results.count; i++) {
        text_addf(&parameters, ", %s r%zu", f->prototype->result_types.items[i], i);
        text_addf(&arguments, ", r%zu", i);
    }
    if (has_late_results(entry)) text_addf(&parameters, ", %s_sizes *found", entry->c_name);
    if (has_late_results(entry)) text_add(&arguments, ", found");
    text_addf(
        w->out,
        "\nPYK_PLAIN %spyk_status %s_in(pyk_stream stream, void *workspace, size_t bytes%s%s) {\n",
        entry->handle ? "static " : "", entry->c_name, f->parameters, text_string(&parameters));
    plan_line(w, "%s_sizes sizes;", entry->c_name);
    plan_line(w, "pyk_status status = %s_measure(&sizes%s);", entry->c_name, f->arguments);
    plan_line(w, "if (status) return status;");
    if (has_late_results(entry))
        plan_line(w, "if (!found) return pyk_fail(PYK_E_ARG, \"%%s: sizes is NULL\", %s);",
                  f->name);
    write_result_checks(f);
    plan_line(w, "int64_t extents[%zu] = {0};", f->extents + 1);
    plan_line(w, "pyk_call call = pyk_begin_call(%s, stream, workspace, bytes, extents);", f->name);
    plan_line(w, "call.results = results;");
    write_run(f);
    if (has_late_results(entry)) {
        plan_line(w, "found->workspace_bytes = sizes.workspace_bytes;");
        copy_out_shapes(w, "found");
    }
    end_form(f, "stream");
    text_addf(w->out,
              "\nPYK_PLAIN pyk_status %1$s(pyk_stream stream%2$s%3$s) {\n"
              "    return %1$s_in(stream, NULL, 0%4$s%5$s);\n}\n",
              entry->c_name, f->parameters, text_string(&parameters), f->arguments,
              text_string(&arguments));
}

static void define_with_allocator(FunctionWriter *f) {
    PlanWriter *w = &f->w;
    text_addf(w->out, "\nPYK_PLAIN pyk_status %s(pyk_stream stream, pyk_allocator allocator%s) {\n",
              f->prototype->with_name, f->parameters);
    plan_line(
        w,
        "if (!allocator.allocate) return pyk_fail(PYK_E_ARG, \"%%s: the allocator is NULL\", %s);",
        f->name);
    write_dry_run(f);
    plan_line(w, "call = pyk_begin_call(%s, stream, NULL, 0, extents);", f->name);
    plan_line(w, "call.allocator = allocator;");
    write_run(f);
    end_form(f, "stream");
}

const char *public_parameters(const FunctionWriter *f) {
    if (!f->w.entry->is_constructor) return f->parameters;
    const char *others = strchr(f->parameters + 1, ',');
    return arena_printf(f->w.out->arena, "%s, %s **made", others ? others : "",
                        f->w.entry->handle->c_name);
}

void begin_constructor(FunctionWriter *f) {
    PlanWriter *w = &f->w;
    plan_line(
        w, "if (!made) return pyk_fail(PYK_E_ARG, \"%%s: the place for the handle is NULL\", %s);",
        f->name);
    plan_line(w, "%1$s *a0 = *made = (%1$s *)calloc(1, sizeof *a0);", w->entry->handle->c_name);
    plan_line(w, "if (!a0) return pyk_fail(PYK_OUT_OF_MEMORY, \"%%s: out of host memory\", %s);",
              f->name);
}

void end_form(FunctionWriter *f, const char *stream) {
    const EntryPoint *entry = f->w.entry;
    if (entry->is_constructor)
        plan_line(&f->w, "if (status) %s_destroy(%s, a0), *made = NULL;", entry->handle->c_name,
                  stream);
    text_add(f->w.out, "    return status;\n}\n");
}

static void define_constructor(FunctionWriter *f) {
    PlanWriter *w = &f->w;
    text_addf(w->out, "\nPYK_PLAIN pyk_status %s(pyk_stream stream%s) {\n", w->entry->c_name,
              public_parameters(f));
    begin_constructor(f);
    write_dry_run(f);
    plan_line(w, "call = pyk_begin_call(%s, stream, NULL, 0, extents);", f->name);
    write_run(f);
    end_form(f, "stream");
}

void define_function_entry(Definer *d, const Prototype *prototype) {
    Arena *arena = d->out->arena;
    const EntryPoint *entry = prototype->entry;
    FunctionWriter f = {{d->out, d->program, entry, .indent = 1},
                        prototype,
                        quoted_name(arena, entry->name, NULL),
                        .extents = 0};
    Text arguments = {.arena = arena};
    for (size_t i = 0; i < prototype->parameters.count; i++) text_addf(&arguments, ", a%zu", i);
    VEC_EACH (result, entry->results) f.extents += (*result)->ndim;
    f.arguments = text_string(&arguments);
    f.parameters = parameter_list(arena, prototype, &f.paths);
    define_called_plans(&f.w, entry->plan, &d->called);
    define_plan(&f);
    define_check(&f);
    define_run(&f);
    if (entry->is_constructor) {
        define_constructor(&f);
    } else {
        define_measure(&f);
        define_with_results(&f);
    }
    if (prototype->with_name) define_with_allocator(&f);
    if (prototype->host_name) define_host_form(&f);
}
