#include "cmd/ci/review.h"

#include <stdlib.h>
#include <string.h>

#include "cmd/inputs.h"
#include "cmd/warnings.h"
#include "compiler/base/file.h"

enum { REPORT_VERSION = 1 };

bool read_baseline(Diags *diags, const Options *options, const Json **baseline) {
    const char *path = options->ci.abi_baseline;
    Bytes text;
    *baseline = NULL;
    if (!path) return true;
    int error = file_read(diags->arena, path, LIMIT_SOURCE_BYTES, &text);
    if (!error) *baseline = json_parse(diags->arena, text).value;
    if (*baseline && json_get(*baseline, "files")->kind == JSON_ARRAY &&
        strtol(json_get(*baseline, "version")->text, NULL, 10) == REPORT_VERSION)
        return true;
    diag_help(diag_error(diags, (Span){0}, "cannot read %s: %s", path,
                         error ? strerror(error) : "it is not a report of this version"),
              "--check-abi takes a file that --report wrote");
    return false;
}

static const char *describe(Arena *arena, const Resources *r) {
    return arena_printf(arena, "`%s` (%s, %s)", r->kernel->entry->name,
                        variant_name(r->kernel->variant), arch_name(arena, r->arch));
}

static const char *remedy(Arena *arena, const Resources *r, const char *general) {
    return r->kernel->variant == VARIANT_GENERAL
               ? general
               : arena_printf(arena, "%s; or leave out the tuned variants with -O1", general);
}

/* The message about a gate that fails the build, or NULL. */
static Diag *apply_gates(Compilation *k, const Resources *r) {
    Arena *arena = k->c->arena;
    Diags found = {.arena = arena};
    Span span = r->kernel->entry->span;
    unsigned most = k->options->ci.max_registers;
    if (most && r->registers > most)
        diag_help(diag_error(&found, span, "%s needs %zu registers, and --max-registers allows %u",
                             describe(arena, r), r->registers, most),
                  "%s",
                  remedy(arena, r,
                         arena_printf(arena, "-maxrregcount=%u makes it fit, though it may spill",
                                      most)));
    if (r->spill_store_bytes)
        diag_help(diag_warning(&found, "spill", span, "%s spills %zu bytes from its %zu registers",
                               describe(arena, r), r->spill_store_bytes, r->registers),
                  "%s",
                  remedy(arena, r, "keep fewer values live at once, or allow more registers"));
    apply_warning_options(&found, k->options);
    VEC_EACH (diag, found.list) diags_add_copy(&k->c->diags, *diag);
    return diags_first_error(&found, 0);
}

static int by_symbol_and_arch(const void *a, const void *b) {
    const Resources *x = a, *y = b;
    int order = strcmp(x->kernel->entry->c_name, y->kernel->entry->c_name);
    if (!order) order = (int)x->kernel->variant - (int)y->kernel->variant;
    if (!order) order = strcmp(x->kernel->fn->name, y->kernel->fn->name);
    if (!order) order = (int)x->arch.sm - (int)y->arch.sm;
    return order ? order : x->arch.suffix - y->arch.suffix;
}

static void add_kernel(Json *kernel, const Resources *r) {
    json_add_string(kernel, "name", r->kernel->entry->name);
    json_add_string(kernel, "function", r->kernel->entry->c_name);
    json_add_string(kernel, "symbol", r->kernel->fn->name);
    json_add_string(kernel, "variant", variant_name(r->kernel->variant));
    json_add_string(kernel, "arch", arch_name(kernel->arena, r->arch));
    json_add_number(kernel, "registers", r->registers);
    json_add_number(kernel, "spill_store_bytes", r->spill_store_bytes);
    json_add_number(kernel, "spill_load_bytes", r->spill_load_bytes);
    json_add_number(kernel, "stack_bytes", r->stack_bytes);
    json_add_number(kernel, "shared_bytes", r->shared_bytes);
    json_add_number(kernel, "parameter_bytes", r->parameter_bytes);
}

static int by_name(const void *a, const void *b) {
    return strcmp(((const CFunction *)a)->name, ((const CFunction *)b)->name);
}

static void add_libraries(Json *report, unsigned needs) {
    if (!(needs & (HOST_NEEDS_CUFFT | HOST_NEEDS_CUSOLVER))) return;
    Json *libraries = json_add(report, "libraries", JSON_ARRAY);
    if (needs & HOST_NEEDS_CUFFT) json_add_string(libraries, NULL, "cuFFT");
    if (needs & HOST_NEEDS_CUSOLVER) json_add_string(libraries, NULL, "cuSOLVER");
}

static Json *report_of(Arena *arena, const Compilation *k, const char *path,
                       ResourceList resources) {
    Json *report = json_new(arena, JSON_OBJECT);
    json_add_string(report, "file", path_from_here(arena, path));
    json_add_string(report, "prefix", k->prefix);
    json_add_string(report, "abi", abi_text(arena, &k->stub.interface));
    if (resources.count) json_add_number(report, "minimum_driver", minimum_driver(k->images.items));
    add_libraries(report, program_needs(&k->program));
    size_t count = k->stub.interface.functions.count;
    CFunction *sorted =
        arena_copy(arena, k->stub.interface.functions.items, count * sizeof(CFunction));
    qsort(sorted, count, sizeof(CFunction), by_name);
    Json *functions = json_add(report, "functions", JSON_OBJECT),
         *kernels = json_add(report, "kernels", JSON_ARRAY);
    for (size_t i = 0; i < count; i++)
        json_add_string(functions, arena_printf(arena, "%s", sorted[i].name),
                        c_declaration(arena, &sorted[i]));
    VEC_EACH (r, resources) add_kernel(json_add(kernels, NULL, JSON_OBJECT), r);
    return report;
}

static const char *table_of(Arena *arena, const char *path, ResourceList resources) {
    Text text = {.arena = arena};
    text_addf(&text, "%s:\n  %-8s %9s %6s %6s %7s %10s  %s\n", path, "arch", "registers", "spills",
              "stack", "shared", "parameters", "kernel");
    VEC_EACH (r, resources)
        text_addf(&text, "  %-8s %9zu %6zu %6zu %7zu %10zu  %s\n", arch_name(arena, r->arch),
                  r->registers, r->spill_store_bytes, r->stack_bytes, r->shared_bytes,
                  r->parameter_bytes, r->kernel->fn->name);
    return text_string(&text);
}

ExitStatus review(Compilation *k, ExitStatus status, const Json *baseline, Arena *arena,
                  Findings *findings) {
    const CiOptions *ci = &k->options->ci;
    bool needs_figures = ci->report || ci->junit || ci->max_registers || ci->shows_resources ||
                         k->options->warnings.count;
    ResourceList resources = {0};
    apply_warning_options(&k->c->diags, k->options);
    if (!status && needs_figures)
        resources = list_resources(k->c->arena, &k->program, &k->options->image, k->images);
    if (resources.count)
        qsort(resources.items, resources.count, sizeof(Resources), by_symbol_and_arch);
    Diag **gated = ARENA_ARRAY(k->c->arena, Diag *, resources.count);
    for (size_t i = 0; i < resources.count; i++) gated[i] = apply_gates(k, &resources.items[i]);
    if (!status && (ci->report || baseline))
        findings->report = report_of(arena, k, findings->path, resources);
    if (!status && baseline) check_abi(k, findings->report, baseline);
    Symbols inputs = ci->report || ci->junit ? list_inputs(k->c, k->options) : (Symbols){0};
    VEC_EACH (input, inputs) VEC_PUSH(arena, findings->inputs, arena_printf(arena, "%s", *input));
    if (ci->junit) findings->junit = junit_suite(arena, k, findings->path, resources, gated);
    findings->table =
        ci->shows_resources && resources.count ? table_of(arena, findings->path, resources) : "";
    return status || !diags_first_error(&k->c->diags, 0) ? status : EXIT_SOURCE;
}

static int by_file(const void *a, const void *b) {
    return strcmp(json_get(*(Json *const *)a, "file")->text,
                  json_get(*(Json *const *)b, "file")->text);
}

static Bytes whole_report(Arena *arena, const Findings *findings, size_t count) {
    Json *report = json_new(arena, JSON_OBJECT);
    json_add_number(report, "version", REPORT_VERSION);
    Json *files = json_add(report, "files", JSON_ARRAY),
         *failed = json_add(report, "failed", JSON_ARRAY);
    for (const Findings *each = findings; each < findings + count; each++) {
        if (each->report)
            VEC_PUSH(arena, files->members, each->report);
        else
            json_add_string(failed, NULL, path_from_here(arena, each->path));
    }
    if (files->members.count)
        qsort(files->members.items, files->members.count, sizeof(Json *), by_file);
    Text text = {.arena = arena};
    json_print(&text, report);
    return text_bytes(&text);
}

static Bytes whole_junit(Arena *arena, const Findings *findings, size_t count) {
    Text text = {.arena = arena};
    text_add(&text,
             "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"pyk2cubin\">\n");
    for (size_t i = 0; i < count; i++) text_add(&text, findings[i].junit);
    text_add(&text, "</testsuites>\n");
    return text_bytes(&text);
}

Outputs findings_as_files(Compiler *c, const Options *options, const Findings *findings,
                          size_t count) {
    const CiOptions *ci = &options->ci;
    Outputs outputs = {0};
    for (size_t i = 0; i < count; i++)
        VEC_EACH (input, findings[i].inputs) VEC_PUSH(c->arena, c->inputs, *input);
    if (ci->report)
        VEC_PUSH(c->arena, outputs,
                 (Output){ci->report, whole_report(c->arena, findings, count), .mark = "{"});
    if (ci->junit)
        VEC_PUSH(c->arena, outputs,
                 (Output){ci->junit, whole_junit(c->arena, findings, count), .mark = "<"});
    return outputs;
}
