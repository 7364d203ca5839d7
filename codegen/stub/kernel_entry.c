/* The C function of a kernel. It checks its arguments and calls its plan, which it shares with any
 * kernel whose plan reads the same. */
#include "codegen/stub/plan.h"

void declare_kernel(Declarer *d, Prototype *prototype) {
    write_entry_comment(d->out, prototype->entry, NULL);
    CParameters parameters =
        declare_parameters(d, prototype, LIST_OF(Strings, const char *, "launch"));
    declare_c_function(
        d, prototype->entry->c_name,
        joined_parameters(d->out->arena, C_PARAMETERS({"pyk_launch", "launch"}), parameters));
}

typedef struct {
    const char *text, *name;
} SharedPlan;

static bool has_text(const void *plan, const void *text) {
    return string_equal(((const SharedPlan *)plan)->text, text);
}

static size_t first_kernel_of(const Program *program, const EntryPoint *entry) {
    size_t index = 0;
    while (index < program->kernels.count && program->kernels.items[index].entry != entry) index++;
    return index;
}

/* Gives the name of its function. */
static const char *define_plan(Definer *d, const Prototype *prototype) {
    Arena *arena = d->out->arena;
    const EntryPoint *entry = prototype->entry;
    PlanWriter w = {&(Text){.arena = arena}, d->program, entry, .indent = 1,
                    .first_kernel = first_kernel_of(d->program, entry)};
    CPaths paths = {0};
    text_addf(w.out, "(int first, const pyk_launch *launch%s) {\n",
              parameter_list(arena, prototype, &paths));
    plan_line(&w, "pyk_status status = 0;");
    Strings parameters =
        LIST_OF(Strings, const char *, "launch->grid[0]", "launch->grid[1]", "launch->grid[2]",
                "launch->block[0]", "launch->block[1]", "launch->block[2]", "launch->shared_bytes");
    VEC_EACH (path, paths)
        if (path->code) VEC_PUSH(arena, parameters, path->code);
    write_plan(&w, entry->plan, parameters);
    SharedPlan own = {text_string(w.out), arena_printf(arena, "pyk_plan_%s", entry->c_name)};
    uint64_t hash = hash_bytes(bytes_of(own.text));
    const SharedPlan *earlier = table_find(&d->plans, hash, has_text, own.text);
    if (earlier) return earlier->name;
    table_add(arena, &d->plans, hash, arena_copy(arena, &own, sizeof own));
    text_addf(d->out, "\nPYK_PLAIN static pyk_status %s%s}\n", own.name, own.text);
    return own.name;
}

void define_kernel_entry(Definer *d, const Prototype *prototype) {
    Arena *arena = d->out->arena;
    const EntryPoint *entry = prototype->entry;
    const char *plan = define_plan(d, prototype);
    PlanWriter w = {d->out, d->program, entry, .indent = 1};
    CPaths paths = {0};
    Text arguments = {.arena = arena};
    for (size_t i = 0; i < prototype->parameters.count; i++) text_addf(&arguments, ", a%zu", i);
    text_addf(d->out, "\nPYK_PLAIN pyk_status %s(pyk_launch launch%s) {\n", entry->c_name,
              parameter_list(arena, prototype, &paths));
    plan_line(&w, "pyk_status status = pyk_check_launch(%s, &launch);",
              quoted_name(arena, entry->name, NULL));
    plan_line(&w, "if (status) return status;");
    write_argument_checks(&w, paths);
    plan_line(&w, "return launch.grid[0] ? %s(%zu, &launch%s) : 0;", plan,
              first_kernel_of(d->program, entry), text_string(&arguments));
    text_add(d->out, "}\n");
}
