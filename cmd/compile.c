/* The commands that compile: to files, to one stage's text, or only to check. */
#include "cmd/commands.h"
#include "cmd/outputs.h"
#include "cmd/pipeline.h"
#include "cmd/report.h"
#include "codegen/stub/names.h"
#include "compiler/base/file.h"
#include "frontend/ssa/ssa.h"
#include "frontend/syntax/parse.h"

static const char *output_path(Arena *arena, const Options *options, const char *input) {
    if (options->output && options->emit == EMIT_FILES) return options->output;
    return arena_printf(arena, "%s.%s", path_without_extension(arena, path_name(input)),
                        options->image.settings.target == TARGET_CPU ? "o" : "cubin");
}

static const char *prefix_for(Arena *arena, const Options *options, const char *input) {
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

static ExitStatus only_select(Compilation *k, void *context) {
    (void)context;
    return select_entries(k);
}

static ExitStatus print_stage(Compilation *k, const char *input, Text *out) {
    Emit emit = k->options->emit;
    ExitStatus status = read_source(k, input);
    if (!status && emit == EMIT_AST) {
        const Ast *tree = parse_module(k->c, &k->c->diags, k->source);
        if (tree) ast_print(out, tree);
        return tree ? EXIT_OK : EXIT_SOURCE;
    }
    k->prefix = prefix_for(out->arena, k->options, input);
    if (!status)
        status = analyse_source(k, emit == EMIT_SSA ? only_select : select_and_build, NULL);
    if (!status && emit == EMIT_SSA)
        VEC_EACH (entry, k->entries)
            ir_print(out, build_ssa(k->c, k->ev, entry->jit->function)->body);
    if (status || emit == EMIT_SSA) return status;
    if (emit == EMIT_IR) {
        VEC_EACH (kernel, k->program.kernels) print_functions(out, kernel->fn);
        VEC_EACH (entry, k->program.entries) ir_print(out, (*entry)->plan);
    }
    if (emit == EMIT_IR) return EXIT_OK;
    status = generate_code(k);
    if (!status) text_add(out, k->images.items[0].text.data);
    return status;
}

static ExitStatus emit_stage(Compilation *k, const char *input) {
    Text text = {.arena = k->c->arena};
    ExitStatus status = print_stage(k, input, &text);
    if (status || !k->options->output)
        return status ? status : print_output(&k->c->diags, text_bytes(&text));
    return write_outputs(k->c,
                         LIST_OF(Outputs, Output, {k->options->output, text_bytes(&text), false}));
}

static ExitStatus compile_to_files(Compilation *k, const char *input) {
    Arena *arena = k->c->arena;
    const char *binary = output_path(arena, k->options, input),
               *stem = path_without_extension(arena, binary);
    if (ends_with(binary, ".c") || ends_with(binary, ".h")) {
        diag_help(diag_error(&k->c->diags, (Span){0}, "-o names the cubin or object file, not %s",
                             binary),
                  "write `-o %s.cubin`; the .c and .h go beside it", stem);
        return EXIT_USAGE;
    }
    ExitStatus status = compile_file(k, input, prefix_for(arena, k->options, input));
    if (status) return status;
    Outputs outputs = LIST_OF(Outputs, Output, {binary, k->images.items[0].binaries[0], false},
                              {arena_printf(arena, "%s.c", stem), k->stub.stub, true},
                              {arena_printf(arena, "%s.h", stem), k->stub.header, true});
    if (string_equal(binary, "/dev/null")) outputs.count = 1;
    return write_outputs(k->c, outputs);
}

ExitStatus command_compile(Arena *arena, const Options *options) {
    Compilation k = compilation_new(arena, options);
    ExitStatus status = (options->emit == EMIT_FILES ? compile_to_files
                                                     : emit_stage)(&k, options->operands.items[0]);
    print_diags(&k.c->diags);
    return status;
}

ExitStatus command_check(const Options *options) {
    ExitStatus worst = EXIT_OK;
    VEC_EACH (input, options->operands) {
        Arena arena = {0};
        Compilation k = compilation_new(&arena, options);
        ExitStatus status = compile_file(&k, *input, prefix_for(&arena, options, *input));
        print_diags(&k.c->diags);
        fatal_forget_place();
        arena_free(&arena);
        if (status > worst) worst = status;
    }
    return worst;
}
