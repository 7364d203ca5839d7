#include "cmd/pipeline.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "cmd/constants.h"
#include "cmd/file_types.h"
#include "cmd/progress.h"
#include "cmd/report.h"
#include "codegen/stub/names.h"
#include "compiler/base/file.h"
#include "compiler/base/phase.h"
#include "compiler/base/process.h"
#include "compiler/entry/entry.h"
#include "compiler/passes/passes.h"
#include "frontend/data/linked_files.h"
#include "frontend/syntax/decode.h"
#include "typeinfer/array_function.h"
#include "typeinfer/builtins/table.h"
#include "typeinfer/ufunc_core.h"

Compilation compilation_new(Arena *arena, const Options *options) {
    return (Compilation){.options = options, .c = compiler_new(arena, options->image.settings)};
}

ExitStatus read_source(Compilation *k, const char *path) {
    Bytes raw;
    int limit = ends_with(path, ".ipynb") ? LIMIT_TEXT_BYTES : LIMIT_SOURCE_BYTES;
    int error = file_read(k->c->arena, path, (size_t)limit, &raw);
    if (error) {
        Diag *diag =
            diag_error(&k->c->diags, (Span){0}, "cannot read %s: %s", path, strerror(error));
        if (error == EFBIG) diag_help(diag, "a source file may have at most %d MiB", limit >> 20);
        if (error == EPIPE) diag_help(diag, "start the program that writes to this pipe first");
        if (error == EISDIR) diag_help(diag, "name a .py file inside it");
        return EXIT_USAGE;
    }
    VEC_PUSH(k->c->arena, k->c->inputs, path);
    k->source = decode_source(k->c, path, raw);
    return k->source ? EXIT_OK : EXIT_SOURCE;
}

static bool read_requests(Compilation *k) {
    VEC_EACH (selector, k->options->selectors) {
        Request request;
        if (selector->has_types ? !parse_signature_request(k->c, selector->text, &request)
                                : !parse_name_request(k->c, "--kernel", selector->text, &request))
            return false;
        VEC_PUSH(k->c->arena, k->requests, request);
    }
    return true;
}

EntrySearch entry_search(const Compilation *k) {
    return (EntrySearch){k->c, k->ev, k->module};
}

static bool read_defines(Compiler *c, Strings texts, Define *parse(Compiler *, const char *),
                         Defines *defines) {
    VEC_EACH (text, texts) {
        VEC_PUSH(c->arena, *defines, parse(c, *text));
        if (!VEC_LAST(*defines)) return false;
    }
    return true;
}

static Strings import_path(Compilation *k) {
    Arena *arena = k->c->arena;
    Strings path = {0};
    VEC_EACH (folder, k->options->import_path) {
        VEC_PUSH(arena, path, *folder);
        if (!is_folder(*folder))
            diag_warning(&k->c->diags, "missing-folder", (Span){0},
                         "-I names %s, which is not a folder", *folder);
    }
    const char *variable = getenv("PYTHONPATH");
    Strings inherited = variable ? split_list(arena, variable, ':') : (Strings){0};
    VEC_EACH (folder, inherited) VEC_PUSH(arena, path, *folder);
    return path;
}

static ExitStatus evaluate_source(Compilation *k, Effort *effort) {
    enter_phase(PHASE_MODULE);
    EvaluatorSetup setup = {
        .is_builtin = is_builtin, .import_path = import_path(k), .effort = effort};
    if (!read_requests(k) ||
        !read_defines(k->c, k->options->defines, parse_define, &setup.defines) ||
        !read_defines(k->c, k->options->assumed, parse_assumption, &setup.assumed))
        return EXIT_USAGE;
    VEC_EACH (request, k->requests) VEC_PUSH(k->c->arena, setup.requested, request->name);
    k->ev = evaluator_new(k->c, setup);
    VEC_EACH (request, k->requests)
        if (!read_file_types(k->c, k->ev, request)) return EXIT_USAGE;
    k->module = evaluate_module(k->ev, k->source);
    return k->module ? EXIT_OK : EXIT_SOURCE;
}

typedef struct {
    Compilation *k;
    Stage *stage;
    void *context;
    ExitStatus status;
} Analysis;

static void analyse_with_enough_effort(void *context) {
    Analysis *analysis = context;
    Compilation *k = analysis->k;
    Effort *effort = ARENA_NEW(k->c->arena, Effort);
    const Compilation fresh = *k;
    size_t earlier = k->c->diags.list.count;
    do {
        *k = fresh;
        k->c->diags.list.count = earlier;
        analysis->status = evaluate_source(k, effort);
        if (!analysis->status) analysis->status = analysis->stage(k, analysis->context);
    } while (k->ev && grant_more_effort(k->ev));
}

ExitStatus analyse_source(Compilation *k, Stage *stage, void *context) {
    const Compilation fresh = *k;
    Analysis analysis = {k, stage, context, EXIT_OK};
    if (!arena_within(k->c->arena, LIMIT_MEMORY_BYTES, analyse_with_enough_effort, &analysis)) {
        *k = fresh;
        diag_help(diag_error(&k->c->diags, fatal_place(),
                             "compiling needs more than %d MiB, and had got this far",
                             LIMIT_MEMORY_BYTES >> 20),
                  "use loops and arrays in place of repeated code, or split the file");
        analysis.status = EXIT_SOURCE;
    }
    ExitStatus status = analysis.status;
    apply_warning_options(&k->c->diags, k->options);
    return status || !diags_first_error(&k->c->diags, 0) ? status : EXIT_SOURCE;
}

ExitStatus select_entries(Compilation *k) {
    enter_phase(PHASE_ENTRIES);
    EntrySearch search = entry_search(k);
    k->entries =
        k->requests.count ? requested_entries(&search, k->requests) : default_entries(&search);
    add_launch_types(&search, k->entries);
    if (k->entries.count) return EXIT_OK;
    if (!k->requests.count) report_no_entries(&search);
    return EXIT_SOURCE;
}

/* A kernel's signatures after the first are told apart by their types, as in `scale_f64_1c_f64`. */
static const char *name_with_types(Arena *arena, const char *name, Types types) {
    Text text = {.arena = arena};
    text_add(&text, name);
    VEC_EACH (each, types) {
        const Type *type = is_array(*each) ? (*each)->element : *each;
        text_addf(&text, "_%s",
                  is_number(type)             ? type_short_name(type)
                  : type->kind == TYPE_RECORD ? "record"
                                              : c_identifier(arena, type_name(arena, type)));
        if (is_array(*each)) text_addf(&text, "_%zu%c", (*each)->ndim, "scf"[(*each)->layout]);
    }
    return text_string(&text);
}

/* A ufunc always has its inputs' types, so that a new signature renames nothing. */
static const char *ufunc_name(Arena *arena, const char *name, const Ufunc *ufunc) {
    Types elements = {0};
    for (size_t i = 0; i < ufunc->input_count; i++)
        VEC_PUSH(arena, elements, ufunc->operands.items[i].element);
    return name_with_types(arena, name, elements);
}

/* Its symbol in the cubin, marked to keep it apart, and its names in C. */
static Symbols names_of(Compiler *c, const EntryPoint *entry) {
    const char *endings = entry->ufunc                    ? "_nd _dl _reduce _reduce_in"
                          : entry->kind == ENTRY_FUNCTION ? "_in _measure _sizes"
                                                          : "";
    Strings each = split_list(c->arena, endings, ' ');
    Symbols names = {0};
    VEC_PUSH(c->arena, names, intern(c, arena_printf(c->arena, "@%s", entry->symbol)));
    VEC_PUSH(c->arena, names, intern(c, entry->c_name));
    VEC_EACH (ending, each)
        VEC_PUSH(c->arena, names,
                 intern(c, arena_printf(c->arena, "%s%s", entry->c_name, *ending)));
    return names;
}

static bool claim_names(Compilation *k, EntryPoint *entry) {
    Symbols names = names_of(k->c, entry);
    VEC_EACH (name, names) {
        const EntryPoint *other = map_get(&k->taken_names, *name);
        map_put(k->c->arena, &k->taken_names, *name, entry);
        if (!other) continue;
        Diag *diag =
            diag_error(&k->c->diags, entry->span, "two entry points would both be called `%s` in C",
                       **name == '@' ? entry->c_name : *name);
        diag_note(diag, other->span, "this is the other");
        diag_help(diag, "choose another C name for one, as in --sig 'NEW=%s(...)'", entry->name);
        return false;
    }
    return true;
}

static KernelOptions kernel_options(Compiler *c, const Jit *jit) {
    const Settings *settings = &c->settings;
    KernelOptions options = jit->options;
    options.link = read_linked_files(c, &c->diags, jit->link, jit->span);
    options.shared_carveout = (unsigned)jit->shared_carveout;
    options.no_opt = jit->no_opt;
    options.fast_math |= settings->fast_math;
    options.line_info |= settings->line_info || settings->debug || jit->debug;
    if (!options.max_registers && !options.max_threads)
        options.max_registers = settings->max_registers;
    return options;
}

typedef bool EntryBuilder(Compilation *k, Inference *inference, const Entry *entry,
                          EntryPoint *point, const Signature *signature, KernelOptions options);

static bool build_function(Compilation *k, Inference *inference, const Entry *entry,
                           EntryPoint *point, const Signature *signature, KernelOptions options) {
    const Type *result = signature->result;
    const IrFunc *typed =
        infer_array_function(inference, entry->jit, signature->parameters, &result);
    enter_phase(PHASE_PASSES);
    return typed && build_function_entry(k->c, &k->program, point, typed, result, options);
}

static bool build_kernel(Compilation *k, Inference *inference, const Entry *entry,
                         EntryPoint *point, const Signature *signature, KernelOptions options) {
    const IrFunc *typed = infer_kernel(inference, entry->jit, signature->parameters);
    enter_phase(PHASE_PASSES);
    return typed && build_kernel_entry(k->c, &k->program, point, typed, options);
}

/* A parallel reduction regroups and reorders its terms, as numba-cuda's does. A ufunc's can take
 * them in order instead, as NumPy does. False after reporting. */
static bool check_regrouping(Compiler *c, const Jit *jit, const EntryPoint *point,
                             const IrFunc *core) {
    Ufunc *ufunc = point->ufunc;
    if (!can_reduce(ufunc)) return true;
    ufunc->is_reorderable = may_reorder_terms(c->arena, jit, core);
    const char *example =
        ufunc->only_reduces ? show_not_associative(c->arena, core, point->name) : NULL;
    if (!example) return true;
    Diag *diag =
        diag_error(&c->diags, point->span,
                   "`%s` is not associative, so a reduction cannot regroup its terms", point->name);
    diag_note(diag, (Span){0}, "%s", example);
    diag_help(diag, "transform the elements first and reduce with `a + b` or the like, or use the "
                    "`reduce` of a `@vectorize` function, which keeps the order");
    return false;
}

static bool build_ufunc(Compilation *k, Inference *inference, const Entry *entry, EntryPoint *point,
                        const Signature *signature, KernelOptions options) {
    Ufunc *ufunc = point->ufunc;
    const Type *result = ufunc->layout         ? type_none
                         : ufunc->only_reduces ? signature->parameters.items[0]
                                               : signature->result;
    size_t before = k->c->diags.list.count;
    const IrFunc *typed = infer_ufunc_core(inference, entry->jit, signature->parameters, &result);
    EntrySearch search = entry_search(k);
    Diag *error = diags_first_error(&k->c->diags, before);
    if (error) explain_ufunc_error(&search, entry, ufunc, error);
    if (!ufunc->layout)
        VEC_PUSH(
            k->c->arena, ufunc->operands,
            (UfuncOperand){.name = "out", .type = result, .element = result, .is_written = true});
    enter_phase(PHASE_PASSES);
    return typed && check_regrouping(k->c, entry->jit, point, typed) &&
           build_ufunc_entry(k->c, &k->program, point, typed, options);
}

/* As in NumPy, a ufunc runs the first of its signatures that has the inputs' types. */
static bool is_shadowed(const Compilation *k, const EntryPoint *point) {
    const EntryPoint *other = map_get(&k->taken_names, intern(k->c, point->c_name));
    return point->ufunc && other && other->name == point->name;
}

static void add_entry_point(Compilation *k, Inference *inference, const Entry *entry,
                            size_t signature) {
    Arena *arena = k->c->arena;
    const Function *function = entry->jit->function;
    const Overload *overload = &entry->overloads.items[signature];
    Types types = overload->signature.parameters;
    EntrySearch search = entry_search(k);
    Ufunc *ufunc =
        is_ufunc_kind(entry->kind) ? describe_ufunc(&search, entry, &overload->signature) : NULL;
    const char *name = overload->c_name;
    if (!name && ufunc) name = ufunc_name(arena, entry->name, ufunc);
    if (!name) name = signature ? name_with_types(arena, entry->name, types) : entry->name;
    Symbols names = parameter_names(arena, function);
    names.count = types.count; /* the rest keep their defaults */
    EntryPoint *point = ARENA_NEW(arena, EntryPoint);
    *point = (EntryPoint){.kind = entry->kind,
                          .name = entry->name,
                          .c_name = entry_c_name(arena, k->program.prefix, name),
                          .symbol = kernel_symbol(arena, name),
                          .span = function->tree->as.def->name_span,
                          .doc = ast_docstring(function->tree),
                          .interface = interface_new(arena, names, types),
                          .ufunc = ufunc};
    if (entry->types_from != TYPES_OPTION && is_shadowed(k, point)) return;
    KernelOptions options = kernel_options(k->c, entry->jit);
    if (!options.link || !claim_names(k, point)) return;
    enter_phase(PHASE_TYPES);
    EntryBuilder *build = ufunc                           ? build_ufunc
                          : entry->kind == ENTRY_FUNCTION ? build_function
                                                          : build_kernel;
    if (build(k, inference, entry, point, &overload->signature, options))
        VEC_PUSH(arena, k->program.entries, point);
}

static void add_entry(Compilation *k, Inference *inference, const Entry *entry) {
    EntrySearch search = entry_search(k);
    size_t before = k->c->diags.list.count;
    size_t count = check_entry(&search, entry) ? entry->overloads.count : 0;
    for (size_t i = 0; i < count && !diags_first_error(&k->c->diags, before); i++)
        add_entry_point(k, inference, entry, i);
}

/* Only a stub that draws random numbers has that function. */
static void check_seeding_name(Compilation *k) {
    const EntryPoint *entry =
        map_get(&k->taken_names, intern(k->c, arena_printf(k->c->arena, "%s_seed", k->prefix)));
    if (entry && (program_needs(&k->program) & HOST_NEEDS_SEED))
        diag_help(diag_error(&k->c->diags, entry->span,
                             "`%s` is the stub's function that seeds random numbers",
                             entry->c_name),
                  "choose another C name for this, as in --sig 'NEW=%s(...)'", entry->name);
}

ExitStatus build_program(Compilation *k) {
    k->program = (Program){.prefix = k->prefix, .source_name = k->source->path};
    Inference *inference = inference_new(k->c, k->ev);
    VEC_EACH (entry, k->entries) add_entry(k, inference, entry);
    check_seeding_name(k);
    add_constants(k);
    if (diags_first_error(&k->c->diags, 0)) return EXIT_SOURCE;
    warn_of_unread_defines(k->ev);
    return EXIT_OK;
}

ExitStatus select_and_build(Compilation *k, void *context) {
    (void)context;
    ExitStatus status = select_entries(k);
    return status ? status : build_program(k);
}

ExitStatus generate_code(Compilation *k) {
    const ImageOptions *options = &k->options->image;
    if (!k->options->verbose) begin_progress(k->source->path);
    ExitStatus status = build_images(k->c, &k->program, options, &k->images);
    end_progress();
    if (!status && options->stop == STOP_AT_BINARY)
        k->stub = write_stub(k->c->arena, &k->program, options, k->images,
                             k->options->files.export_macro);
    return status;
}

ExitStatus compile_file(Compilation *k, const char *path, const char *prefix) {
    k->prefix = prefix;
    ExitStatus status = read_source(k, path);
    if (!status) status = analyse_source(k, select_and_build, NULL);
    return status ? status : generate_code(k);
}
