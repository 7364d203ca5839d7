/* NAME_host, which takes and gives host memory. runtime/stub/host_memory.h does the copying. */
#include <string.h>

#include "codegen/stub/function_writer.h"

/* The plan gets a copy of each parameter, whose arrays then point to the device. */
typedef struct {
    CPaths paths;
    Text arguments;
} Copies;

static bool is_copied(const Parameter *parameter) {
    return !parameter->type->is_handle;
}

static Copies declare_copies(FunctionWriter *f) {
    Arena *arena = f->w.out->arena;
    Copies copies = {.arguments.arena = arena};
    for (size_t i = 0; i < f->prototype->parameters.count; i++) {
        const Parameter *parameter = f->prototype->parameters.items[i];
        const char *type = f->prototype->types.items[i];
        add_leaf_paths(arena, parameter->type, (CPath){arena_printf(arena, "b%zu", i), ""},
                       &copies.paths);
        text_addf(&copies.arguments,
                  !is_copied(parameter)          ? ", a%zu"
                  : parameter->type->is_instance ? ", &b%zu"
                                                 : ", b%zu",
                  i);
        if (!is_copied(parameter)) continue;
        if (parameter->type->is_instance && starts_with(type, "const ")) type += strlen("const ");
        plan_line(&f->w, "%.*s b%zu = %sa%zu;",
                  (int)(strlen(type) - (parameter->type->is_instance ? strlen(" *") : 0)), type, i,
                  parameter->type->is_instance ? "*" : "", i);
    }
    return copies;
}

static size_t list_arrays(FunctionWriter *f, CPaths copies) {
    PlanWriter *w = &f->w;
    const Interface *interface = &w->entry->interface;
    Checks checks = no_checks(w->out->arena);
    Text rows = {.arena = w->out->arena};
    VEC_EACH (buffer, interface->buffers) {
        size_t leaf = buffer->first_leaf;
        if (is_in_handle(w->entry, buffer)) continue;
        add_rule(w, &checks, buffer->type, f->paths.items + leaf);
        text_addf(&rows, "{&%s, &%s, %d, {0, 0}, 0}, ", f->paths.items[leaf].code,
                  copies.items[leaf].code, interface->is_written[leaf]);
    }
    plan_line(w, "static const pyk_rule rules[] = {%s{NULL, PYK_DENSE, 0, 0, 0, 0}};",
              text_string(&checks.rules));
    plan_line(w, "pyk_host_array arrays[] = {%s{NULL, NULL, 0, {0, 0}, 0}};", text_string(&rows));
    return checks.count;
}

static void list_results(FunctionWriter *f) {
    PlanWriter *w = &f->w;
    Arena *arena = w->out->arena;
    Text rooms = {.arena = arena}, rows = {.arena = arena};
    for (size_t i = 0; i < w->entry->results.count; i++) {
        const Type *type = w->entry->results.items[i];
        plan_line(w, "if (!r%zu) return pyk_fail(PYK_E_ARG, \"%%s is NULL\", %s);", i,
                  quoted_name(arena, w->entry->name, result_name(arena, w->entry, i)));
        text_addf(&rooms, is_array(type) ? "{NULL, pyk_room_of(r%zu, %zu)}, " : "{NULL, 1}, ", i,
                  type->ndim);
        text_addf(&rows, "{r%zu, %d, 0, NULL, NULL, 0, NULL}, ", i, is_array(type));
    }
    plan_line(w, "const pyk_destination rooms[] = {%s{NULL, 0}};", text_string(&rooms));
    plan_line(w, "pyk_host_result results[] = {%s{NULL, 0, 0, NULL, NULL, 0, NULL}};",
              text_string(&rows));
}

static void write_head(FunctionWriter *f) {
    const EntryPoint *entry = f->w.entry;
    Text parameters = {.arena = f->w.out->arena};
    text_add(&parameters, public_parameters(f));
    for (size_t i = 0; i < entry->results.count; i++)
        text_addf(&parameters, ", %s %sr%zu", f->prototype->result_types.items[i],
                  is_array(entry->results.items[i]) ? "*" : "", i);
    text_addf(f->w.out, "\nPYK_PLAIN pyk_status %s(%s) {\n", f->prototype->host_name,
              parameters.size ? text_string(&parameters) + strlen(", ") : "void");
}

/* Only a pointer to an instance whose fields may be set is not const. */
static void update_instances(FunctionWriter *f) {
    for (size_t i = 0; i < f->prototype->parameters.count; i++) {
        const Parameter *parameter = f->prototype->parameters.items[i];
        if (is_copied(parameter) && parameter->type->is_instance &&
            !starts_with(f->prototype->types.items[i], "const "))
            plan_line(&f->w, "if (!status) *a%1$zu = b%1$zu;", i);
    }
}

void define_host_form(FunctionWriter *f) {
    PlanWriter *w = &f->w;
    const EntryPoint *entry = w->entry;
    write_head(f);
    list_results(f);
    if (entry->is_constructor) begin_constructor(f);
    plan_line(w, "pyk_status status = pyk_check_%s(%s);", entry->c_name,
              *f->arguments ? f->arguments + strlen(", ") : "");
    plan_line(w, "int64_t extents[%zu] = {0};", f->extents + 1);
    plan_line(w, "pyk_call call = pyk_begin_dry_run(%s, extents);", f->name);
    plan_line(w, "call.results = rooms;");
    write_rehearsal(f);
    plan_line(w, "if (!status) {");
    w->indent++;
    Copies copies = declare_copies(f);
    size_t arrays = list_arrays(f, copies.paths);
    plan_line(w, "pyk_host_call host = {&call, rules, arrays, %zu, results, %zu};", arrays,
              entry->results.count);
    plan_line(w, "call = pyk_begin_call(%s, NULL, NULL, 0, extents);", f->name);
    plan_line(w, "call.results = rooms;");
    if (entry->host_overlap)
        plan_line(w, "status = pyk_check_overlap(&host, %d);",
                  entry->host_overlap == OVERLAP_WHOLLY);
    plan_line(w, "if (!status) status = pyk_begin_on_host(&host);");
    plan_line(w, "if (!status) status = pyk_run_%s(&call%s);", entry->c_name,
              text_string(&copies.arguments));
    plan_line(w, "status = pyk_end_call(&call, pyk_end_on_host(&host, &pyk_this_module, status));");
    update_instances(f);
    w->indent--;
    plan_line(w, "}");
    end_form(f, "NULL");
}
