#include "cmd/pipeline.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "cmd/constants.h"
#include "cmd/entry_points.h"
#include "cmd/file_types.h"
#include "cmd/progress.h"
#include "cmd/report.h"
#include "compiler/base/file.h"
#include "compiler/base/phase.h"
#include "compiler/base/process.h"
#include "frontend/syntax/decode.h"
#include "typeinfer/builtins/table.h"
#include "typeinfer/exceptions.h"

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
    add_entry_points(k, inference);
    k->program.exception_classes = raised_classes(inference);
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
