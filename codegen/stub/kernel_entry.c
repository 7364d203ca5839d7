/* The C function of a kernel. */
#include "codegen/stub/plan.h"

void declare_kernel(Declarer *d, Prototype *prototype) {
    write_entry_comment(d->out, prototype->entry, NULL);
    const char *parameters =
        declare_parameters(d, prototype, LIST_OF(Strings, const char *, "launch"));
    text_addf(d->out, "pyk_status %s(pyk_launch launch%s);\n", prototype->entry->c_name,
              parameters);
}

void define_kernel_entry(Text *out, const Program *program, const Prototype *prototype) {
    const EntryPoint *entry = prototype->entry;
    PlanWriter w = {out, program, entry, 1, {0}};
    CPaths paths = {0};
    text_addf(out, "\npyk_status %s(pyk_launch launch%s) {\n", entry->c_name,
              parameter_list(out->arena, prototype, &paths));
    plan_line(&w, "pyk_status status = pyk_check_launch(%s, &launch);",
              quoted_name(out->arena, entry->name, NULL));
    plan_line(&w, "if (status) return status;");
    write_argument_checks(&w, paths);
    plan_line(&w, "if (launch.grid[0] == 0) return 0;");
    Strings parameters =
        LIST_OF(Strings, const char *, "launch.grid[0]", "launch.grid[1]", "launch.grid[2]",
                "launch.block[0]", "launch.block[1]", "launch.block[2]", "launch.shared_bytes");
    VEC_EACH (path, paths)
        if (path->code) VEC_PUSH(out->arena, parameters, path->code);
    write_plan(&w, entry->plan, parameters);
    text_add(out, "}\n");
}
