#include "codegen/fatbin.h"

#include <string.h>

#include "codegen/tables.h"
#include "compiler/base/process.h"

typedef struct {
    Arena *arena;
    Strings command, files;
} Packing;

static void add_member(Packing *p, const char *kind, Arch arch, Bytes contents) {
    const char *file = memory_file(p->arena, contents);
    VEC_PUSH(p->arena, p->files, file);
    VEC_PUSH(p->arena, p->command,
             arena_printf(p->arena, "--image3=kind=%s,sm=%s,file=%s", kind,
                          arch_name(p->arena, arch) + strlen("sm_"), file ? file : ""));
}

Bytes make_fatbin(Diags *diags, const ImageOptions *options, const Image *image) {
    const char *tool = toolkit_beside_ptxas(diags->arena, &options->toolkit, "fatbinary");
    if (!tool) {
        diag_help(diag_error(diags, (Span){0},
                             "a fatbin needs NVIDIA's fatbinary, which is not beside %s",
                             options->toolkit.ptxas),
                  "write a .cubin instead: the stub embeds every architecture either way");
        return (Bytes){0};
    }
    Packing p = {
        diags->arena, LIST_OF(Strings, const char *, tool, "--64", "--create=/dev/stdout"), {0}};
    for (size_t i = 0; i < options->archs.count; i++)
        add_member(&p, "elf", options->archs.items[i], whole_cubin(p.arena, image, i));
    if (!image->is_linked)
        add_member(&p, "ptx", oldest_arch(options->archs), whole_ptx(p.arena, image));
    ProcessResult result = process_run(p.arena, p.command, bytes_of(""));
    VEC_EACH (file, p.files) memory_file_close(*file);
    if (result.succeeded) return result.output;
    Diag *diag = diag_error(diags, (Span){0}, "%s %s", tool, result.failure);
    if (result.errors.size) diag_note(diag, (Span){0}, "%.300s", result.errors.data);
    return (Bytes){0};
}
