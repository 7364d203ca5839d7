/* `pyk2cubin run`: compiles one entry point, runs it, and shows or saves what it wrote. */
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "cmd/commands.h"
#include "cmd/outputs.h"
#include "cmd/report.h"
#include "cmd/run/call.h"
#include "compiler/base/file.h"
#include "frontend/eval/instance_types.h"

typedef struct {
    RunArguments arguments;
    UfuncCall ufunc;
} Run;

/* `NAME.reduce` names the ufunc NAME. Returns whether `request` did. */
static bool strip_reduce(Compilation *k, Request *request) {
    if (!ends_with(request->name, ".reduce")) return false;
    const char *stem =
        arena_string(k->c->arena, request->name, strlen(request->name) - strlen(".reduce"));
    const Object *object = find_by_name(k->ev, k->module, stem);
    if (!object || object->kind != OBJECT_JIT || object->as.jit->kind < JIT_VECTORIZE) return false;
    request->name = stem;
    return true;
}

/* Of the `--sig` options, only those for the entry point that runs count. */
static ExitStatus select_named_entry(Compilation *k, Run *run) {
    Request named;
    Requests all = k->requests;
    if (!parse_name_request(k->c, "run", k->options->operands.items[1], &named)) return EXIT_USAGE;
    run->ufunc.reduces = strip_reduce(k, &named);
    k->requests = (Requests){0};
    VEC_EACH (request, all)
        if (string_equal(request->name, named.name)) VEC_PUSH(k->c->arena, k->requests, *request);
    if (!k->requests.count) VEC_PUSH(k->c->arena, k->requests, named);
    EntrySearch search = entry_search(k);
    k->entries = requested_entries(&search, k->requests);
    return diags_first_error(&k->c->diags, 0) ? EXIT_SOURCE : EXIT_OK;
}

static bool read_call(Compilation *k, const Entry *entry, Strings words, RunArguments *arguments,
                      Signature *chosen) {
    Symbols names = parameter_names(k->c->arena, entry->jit->function);
    arguments->self = entry->class ? instance_type(k->ev, entry->class) : NULL;
    if (!read_arguments(k->c, k->ev, words, arguments)) return false;
    size_t given = arguments->values.count;
    if (function_takes(entry->jit->function, given))
        names.count = given; /* the rest keep their defaults */
    Signatures choices = entry_signatures(k->c->arena, entry);
    if (!choose_signature(k->c, entry->name, names, choices, arguments->values, chosen))
        return false;
    for (size_t i = 0; i < given && !choices.count && takes_python_numbers(entry); i++) {
        const RunValue *value = &arguments->values.items[i];
        if (is_number(value->type) && !value->number.is_numpy)
            chosen->parameters.items[i] = type_with_marks(k->c, value->type, MARK_WEAK);
    }
    return true;
}

/* Leaves the entry point with the one signature that the arguments fit, or give. */
static ExitStatus type_by_arguments(Compilation *k, Run *run) {
    Strings operands = k->options->operands;
    Entry *entry = &k->entries.items[0];
    EntrySearch search = entry_search(k);
    if (entry->is_constructor) {
        diag_help(diag_error(&k->c->diags, (Span){0},
                             "`run` cannot keep a handle, which `%s` makes", entry->name),
                  "run a function that makes and uses one, or call it through `--python`");
        return EXIT_SOURCE;
    }
    if (!(entry->types_from == TYPES_MISSING ? check_entry_kind : check_entry)(&search, entry))
        return EXIT_SOURCE;
    Overload chosen = {.span = entry->jit->span};
    Strings words = {operands.items + 2, operands.count - 2, 0};
    if (is_ufunc_kind(entry->kind)
            ? !read_ufunc_call(k, entry, words, &run->arguments, &run->ufunc, &chosen.signature)
            : !read_call(k, entry, words, &run->arguments, &chosen.signature))
        return EXIT_USAGE;
    *entry = (Entry){entry->name, entry->kind, entry->jit, .types_from = TYPES_OPTION};
    VEC_PUSH(k->c->arena, entry->overloads, chosen);
    return EXIT_OK;
}

static ExitStatus build_for_arguments(Compilation *k, void *context) {
    Run *run = context;
    *run = (Run){0};
    ExitStatus status = select_named_entry(k, run);
    if (!status) status = type_by_arguments(k, run);
    return status ? status : build_program(k);
}

static ExitStatus compile_for_arguments(Compilation *k, Run *run) {
    const char *variant = k->options->run.variant;
    k->c->settings.tuning.only_general =
        variant && string_equal(variant, variant_name(VARIANT_GENERAL));
    k->prefix = RUN_PREFIX;
    ExitStatus status = read_source(k, k->options->operands.items[0]);
    if (!status) status = analyse_source(k, build_for_arguments, run);
    if (!status && k->program.entries.items[0]->ufunc &&
        !add_ufunc_outputs(k, &run->ufunc, &run->arguments))
        status = EXIT_USAGE;
    return status ? status : generate_code(k);
}

static ExitStatus print_results(Compilation *k, const RunArguments *arguments) {
    Text text = {.arena = k->c->arena};
    VEC_EACH (file, arguments->files) {
        if (!(*file)->is_written) continue;
        text_add(&text, (*file)->path);
        if ((*file)->member) text_addf(&text, "[%s]", (*file)->member);
        text_addf(&text, ":%c", (*file)->geometry.ndim > 1 ? '\n' : ' ');
        print_array(&text, &(*file)->geometry, (*file)->data);
        text_add_char(&text, '\n');
    }
    return print_output(&k->c->diags, text_bytes(&text));
}

static ExitStatus save_results(Compilation *k, const RunArguments *arguments) {
    const char *folder = k->options->run.out_folder;
    Outputs outputs = {0};
    VEC_EACH (file, arguments->files) {
        if (!(*file)->is_written) continue;
        const char *name =
            (*file)->member ? arena_printf(k->c->arena, "%s.npy", (*file)->member) : (*file)->path;
        npy_swap_bytes(*file);
        Output output = {path_join(k->c->arena, folder, path_name(name)),
                         .contents = (*file)->contents};
        VEC_EACH (earlier, outputs) {
            if (!string_equal(earlier->path, output.path)) continue;
            diag_help(diag_error(&k->c->diags, (Span){0},
                                 "two written arrays would both be saved as %s", output.path),
                      "give their files different names");
            return EXIT_USAGE;
        }
        VEC_PUSH(k->c->arena, outputs, output);
    }
    mkdir(folder, 0777); /* if this fails, writing will say why */
    return write_outputs(k->c, k->options, outputs);
}

static bool has_dynamic_shared(Compilation *k) {
    VEC_EACH (kernel, k->program.kernels) {
        Storages storages = kernel_storages(k->c->arena, kernel->fn);
        VEC_EACH (storage, storages)
            if ((*storage)->kind == STORAGE_DYNAMIC_SHARED) return true;
    }
    return false;
}

static void note_missing_shared(Compilation *k) {
    const Entry *entry = &k->entries.items[0];
    if (entry->kind == ENTRY_KERNEL && !k->options->run.shared_bytes && has_dynamic_shared(k))
        fprintf(stderr,
                "pyk2cubin: note: %s has a dynamic shared array, which is empty without "
                "--shared BYTES\n",
                entry->name);
}

ExitStatus command_run(Arena *arena, const Options *options) {
    Compilation k = compilation_new(arena, options);
    Run run = {0};
    const char *variant = "";
    Text timing = {.arena = arena};
    ExitStatus status = compile_for_arguments(&k, &run);
    print_diags(&k.c->diags);
    if (!status) note_missing_shared(&k);
    if (!status) status = call_stub(&k, &run.arguments, &run.ufunc, &variant, &timing);
    if (!status) {
        bool is_cpu = k.c->settings.target == TARGET_CPU;
        fprintf(stderr, "pyk2cubin: ran %s on the %s (variant: %s)\n", k.entries.items[0].name,
                is_cpu ? "CPU" : "GPU", *variant ? variant : "none");
        status = (options->run.out_folder ? save_results : print_results)(&k, &run.arguments);
        fputs(text_string(&timing), stderr); /* last, so that long arrays do not hide it */
    }
    print_diags(&k.c->diags);
    return status;
}
