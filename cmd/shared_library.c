#include "cmd/shared_library.h"

#include <stdlib.h>

#include "compiler/base/process.h"

const char *build_shared_library(Compilation *k, Bytes source, Strings flags) {
    Arena *arena = k->c->arena;
    bool is_cpu = k->c->settings.target == TARGET_CPU;
    const char *library = memory_file(arena, bytes_of("")),
               *object = is_cpu ? memory_file(arena, k->images.items[0].binaries[0]) : NULL;
    Strings command = split_list(arena, getenv("CC"), ' ');
    if (!command.count) VEC_PUSH(arena, command, "cc");
    Strings common = LIST_OF(Strings, const char *, "-shared", "-fPIC", "-pipe", "-o", library,
                             "-x", "c", "-", "-x", "none", "-pthread");
    VEC_EACH (flag, common) VEC_PUSH(arena, command, *flag);
    VEC_EACH (flag, flags) VEC_PUSH(arena, command, *flag);
    if (object) VEC_PUSH(arena, command, object);
    VEC_PUSH(arena, command, "-ldl");
    if (is_cpu) VEC_PUSH(arena, command, "-lm");
    ProcessResult built = library ? process_run(arena, command, source)
                                  : (ProcessResult){.failure = "has nowhere to write"};
    if (built.succeeded) return library;
    Diag *diag = diag_error(&k->c->diags, (Span){0}, "cannot build the stub: `%s` %s",
                            command.items[0], built.failure);
    if (built.errors.size) diag_note(diag, (Span){0}, "%.600s", built.errors.data);
    diag_help(diag, "this needs a C compiler: install one, or name it in CC");
    return NULL;
}
