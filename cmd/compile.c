/* The commands that compile: to files, to one stage's text, or to a Make rule. */
#include <stdio.h>
#include <string.h>

#include "cmd/ci/review.h"
#include "cmd/commands.h"
#include "cmd/depfile.h"
#include "cmd/outputs.h"
#include "cmd/pipeline.h"
#include "cmd/report.h"
#include "cmd/shared_library.h"
#include "cmd/values.h"
#include "codegen/cpp/header.h"
#include "codegen/fatbin.h"
#include "codegen/python/module.h"
#include "codegen/stub/names.h"
#include "codegen/tables.h"
#include "compiler/base/file.h"
#include "compiler/base/process.h"
#include "compiler/ufunc.h"
#include "frontend/ssa/ssa.h"
#include "frontend/syntax/parse.h"

static const char *output_path(Arena *arena, const Options *options, const char *input) {
    const char *extension = options->files.extension;
    if (options->output && (options->emit == EMIT_FILES || extension)) return options->output;
    if (!extension) extension = options->image.settings.target == TARGET_CPU ? ".o" : ".cubin";
    return arena_printf(arena, "%s%s", path_without_extension(arena, path_name(input)), extension);
}

const char *prefix_for(Arena *arena, const Options *options, const char *input) {
    const char *prefix =
        options->prefix
            ? options->prefix
            : path_without_extension(arena, path_name(output_path(arena, options, input)));
    return c_identifier(arena, prefix);
}

static void print_functions(Text *out, IrFunc *root) {
    IrFuncs functions = ir_reachable_functions(out->arena, root);
    VEC_EACH (fn, functions) ir_print(out, *fn);
}

static void print_plans(Text *out, const EntryPoint *entry) {
    IrFunc *plans[] = {entry->plan, entry->ufunc ? entry->ufunc->map_plan : NULL,
                       entry->ufunc ? entry->ufunc->reduce_plan : NULL};
    for (size_t i = 0; i < COUNT_OF(plans); i++)
        if (plans[i]) print_functions(out, plans[i]);
}

static ExitStatus only_select(Compilation *k, void *context) {
    (void)context;
    return select_entries(k);
}

static ExitStatus list_values(Compilation *k, void *out) {
    print_values(out, k->ev);
    return EXIT_OK;
}

static ExitStatus print_stage(Compilation *k, const char *input, Text *out) {
    Emit emit = k->options->emit;
    ExitStatus status = read_source(k, input);
    if (!status && emit == EMIT_AST) {
        const Ast *tree = parse_module(k->c, &k->c->diags, k->source);
        if (tree) ast_print(out, tree);
        return tree ? EXIT_OK : EXIT_SOURCE;
    }
    if (!status && emit == EMIT_VALUES) return analyse_source(k, list_values, out);
    k->prefix = prefix_for(out->arena, k->options, input);
    if (!status)
        status = analyse_source(k, emit == EMIT_SSA ? only_select : select_and_build, NULL);
    if (!status && emit == EMIT_SSA)
        VEC_EACH (entry, k->entries)
            ir_print(out, build_ssa(k->c, k->ev, entry->jit->function)->body);
    if (status || emit == EMIT_SSA) return status;
    if (emit == EMIT_IR) {
        VEC_EACH (kernel, k->program.kernels) print_functions(out, kernel->fn);
        VEC_EACH (entry, k->program.entries) print_plans(out, *entry);
    }
    if (emit == EMIT_IR) return EXIT_OK;
    status = generate_code(k);
    if (!status) text_add(out, k->images.items[0].text.data);
    return status;
}

static const char *stem_of(Arena *arena, const char *path, const char *extension) {
    return arena_printf(arena, "%s%s", path_without_extension(arena, path), extension);
}

/* For -MD. False after reporting. */
static bool add_rule_for(Compilation *k, const char *output, Outputs *outputs) {
    const DepfileOptions *depfile = &k->options->depfile;
    if (!depfile->as_well) return true;
    const char *path = depfile->path ? depfile->path : arena_printf(k->c->arena, "%s.d", output);
    return add_depfile(k->c, k->options, path, output, outputs);
}

static ExitStatus emit_stage(Compilation *k, const char *input) {
    Text text = {.arena = k->c->arena};
    ExitStatus status = print_stage(k, input, &text);
    const char *path = k->options->files.extension ? output_path(k->c->arena, k->options, input)
                                                   : k->options->output;
    if (status || !path) return status ? status : print_output(&k->c->diags, text_bytes(&text));
    Outputs outputs = LIST_OF(Outputs, Output, {.path = path, .contents = text_bytes(&text)});
    return add_rule_for(k, path, &outputs) ? write_outputs(k->c, k->options, outputs) : EXIT_USAGE;
}

/* Imports are followed only where device code needs them, so that must be typed. */
static ExitStatus list_dependencies(Compilation *k, const char *input) {
    k->prefix = prefix_for(k->c->arena, k->options, input);
    ExitStatus status = read_source(k, input);
    if (!status) status = analyse_source(k, select_and_build, NULL);
    if (status) return status;
    const char *path = k->options->depfile.path;
    Outputs outputs = {0};
    if (!add_depfile(k->c, k->options, path, output_path(k->c->arena, k->options, input), &outputs))
        return EXIT_USAGE;
    return path ? write_outputs(k->c, k->options, outputs)
                : print_output(&k->c->diags, VEC_LAST(outputs).contents);
}

/* From the folder of `file`, so that the two can be moved together. */
static const char *path_beside(Arena *arena, const char *file, const char *other) {
    Strings from = split_list(arena, path_absolute(arena, path_folder(arena, file)), '/'),
            to = split_list(arena, path_absolute(arena, path_folder(arena, other)), '/');
    size_t common = 0;
    while (common < from.count && common < to.count &&
           string_equal(from.items[common], to.items[common]))
        common++;
    Text path = {.arena = arena};
    for (size_t i = common; i < from.count; i++) text_add(&path, "../");
    for (size_t i = common; i < to.count; i++) text_addf(&path, "%s/", to.items[i]);
    text_add(&path, path_name(other));
    return text_string(&path);
}

static bool add_cpp_header(Compilation *k, const char *c_header, Outputs *outputs) {
    Arena *arena = k->c->arena;
    const FileOptions *files = &k->options->files;
    const char *included = c_header ? path_beside(arena, files->cpp, c_header) : NULL;
    if (!included || strpbrk(included, "\"\n\r")) {
        diag_help(diag_error(&k->c->diags, (Span){0}, "--cpp needs a C header that it can include"),
                  "name one with `--header FILE`, with no quote or line break in its path");
        return false;
    }
    VEC_PUSH(arena, *outputs,
             (Output){files->cpp, write_cpp_header(arena, &k->stub.interface, included),
                      .mark = GENERATED_BANNER, .keeps_time = files->header_if_changed});
    return true;
}

static bool add_c_files(Compilation *k, const char *binary, Outputs *outputs) {
    Arena *arena = k->c->arena;
    const FileOptions *files = &k->options->files;
    const char *source = files->stub, *header = files->header;
    if (!files->no_stub && !starts_with(binary, "/dev/null") && !starts_with(binary, "/dev/std")) {
        if (!source) source = stem_of(arena, binary, ".c");
        if (!header) header = stem_of(arena, binary, ".h");
    }
    if (source) VEC_PUSH(arena, *outputs, (Output){source, k->stub.stub, .mark = GENERATED_BANNER});
    if (header)
        VEC_PUSH(arena, *outputs,
                 (Output){header, k->stub.header, .mark = GENERATED_BANNER,
                          .keeps_time = files->header_if_changed});
    return !files->cpp || add_cpp_header(k, header, outputs);
}

/* STEM.image0.ptx, STEM.image0.sm_90.cubin and so on. */
static void add_intermediates(Compilation *k, const char *binary, Outputs *outputs) {
    Arena *arena = k->c->arena;
    const FileOptions *files = &k->options->files;
    Archs archs = k->options->image.archs;
    if ((!files->keeps && !files->keep_folder) || k->c->settings.target != TARGET_CUDA) return;
    if (files->keep_folder) binary = path_join(arena, files->keep_folder, path_name(binary));
    VEC_EACH (image, k->images) {
        const char *stem =
            stem_of(arena, binary, arena_printf(arena, ".image%td", image - k->images.items));
        VEC_PUSH(
            arena, *outputs,
            (Output){arena_printf(arena, "%s.ptx", stem), .contents = whole_ptx(arena, image)});
        for (size_t i = 0; i < archs.count; i++)
            VEC_PUSH(
                arena, *outputs,
                (Output){arena_printf(arena, "%s.%s.cubin", stem, arch_name(arena, archs.items[i])),
                         .contents = whole_cubin(arena, image, i)});
    }
}

static bool is_shared_library(const Options *options, const char *binary) {
    return !options->files.extension && ends_with(binary, ".so");
}

static Bytes shared_library(Compilation *k, const char *binary) {
    Arena *arena = k->c->arena;
    const char *module = k->options->files.python,
               *name = path_without_extension(arena, path_name(binary));
    bool hides_module = module && string_equal(path_beside(arena, binary, module),
                                               arena_printf(arena, "%s.py", name));
    const char *library = build_shared_library(
        k, hides_module ? stub_as_extension(arena, k->stub.stub, name) : k->stub.stub,
        LIST_OF(Strings, const char *, "-O2"));
    Bytes code = {0};
    if (library && file_read(arena, library, file_size(library), &code))
        diag_error(&k->c->diags, (Span){0}, "cannot read what the C compiler wrote");
    return code;
}

static Bytes code_for(Compilation *k, const char *binary) {
    const char *extension = k->options->files.extension;
    if (is_shared_library(k->options, binary)) return shared_library(k, binary);
    return extension && string_equal(extension, ".fatbin")
               ? make_fatbin(&k->c->diags, &k->options->image, k->images.items)
               : whole_cubin(k->c->arena, k->images.items, 0);
}

static void add_python_module(Compilation *k, const char *binary, Outputs *outputs) {
    Arena *arena = k->c->arena;
    const char *path = k->options->files.python;
    if (!path) return;
    Bytes module = write_python_module(arena, &k->stub.interface, path_beside(arena, path, binary),
                                       k->c->settings.target == TARGET_CUDA);
    VEC_PUSH(arena, *outputs, (Output){path, module, .mark = PYTHON_BANNER});
}

/* Adds all of it or nothing. */
static ExitStatus add_code(Compilation *k, const char *binary, Outputs *outputs) {
    Bytes code = code_for(k, binary);
    if (!code.data) return EXIT_TOOLCHAIN;
    Outputs all = *outputs;
    if (!add_rule_for(k, binary, &all)) return EXIT_USAGE;
    add_intermediates(k, binary, &all);
    if (!add_c_files(k, binary, &all)) return EXIT_USAGE;
    add_python_module(k, binary, &all);
    /* Last, since a build takes it to stand for all. */
    VEC_PUSH(k->c->arena, all, (Output){binary, .contents = code});
    *outputs = all;
    return EXIT_OK;
}

static ExitStatus compile_to_files(Compilation *k, const char *input) {
    Arena *arena = k->c->arena;
    const char *binary = output_path(arena, k->options, input);
    if (ends_with(binary, ".c") || ends_with(binary, ".h")) {
        diag_help(diag_error(&k->c->diags, (Span){0}, "-o names the cubin or object file, not %s",
                             binary),
                  "write `-o %s`; the .c and .h go beside it", stem_of(arena, binary, ".cubin"));
        return EXIT_USAGE;
    }
    if (k->options->files.python && !is_shared_library(k->options, binary)) {
        diag_help(diag_error(&k->c->diags, (Span){0}, "--python needs a shared library to load"),
                  "write `-o %s`", stem_of(arena, binary, ".so"));
        return EXIT_USAGE;
    }
    const Json *baseline;
    if (!read_baseline(&k->c->diags, k->options, &baseline)) return EXIT_USAGE;
    Findings findings = {.path = input};
    ExitStatus status = compile_file(k, input, prefix_for(arena, k->options, input));
    status = review(k, status, baseline, arena, &findings);
    fputs(findings.table, stderr);
    Outputs outputs = findings_as_files(k->c, k->options, &findings, 1);
    if (!status) status = add_code(k, binary, &outputs);
    ExitStatus written = write_outputs(k->c, k->options, outputs);
    return written > status ? written : status;
}

ExitStatus command_compile(Arena *arena, const Options *options) {
    Compilation k = compilation_new(arena, options);
    const char *input = options->operands.items[0];
    ExitStatus status = options->depfile.only         ? list_dependencies(&k, input)
                        : options->emit == EMIT_FILES ? compile_to_files(&k, input)
                                                      : emit_stage(&k, input);
    print_messages(take_messages(arena, &k.c->diags, input));
    return status;
}
