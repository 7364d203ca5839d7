#include "cmd/outputs.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "codegen/stub/stub.h"
#include "compiler/base/file.h"
#include "compiler/base/leftovers.h"

static bool is_generated(const char *path) {
    char start[sizeof GENERATED_BANNER] = "";
    FILE *file = fopen(path, "rb");
    size_t size = file ? fread(start, 1, sizeof start - 1, file) : 0;
    if (file) fclose(file);
    return file && (size == 0 || string_equal(start, GENERATED_BANNER));
}

static bool may_replace(Compiler *c, const Output *output) {
    const char *reason = is_folder(output->path) ? "it is a folder" : NULL;
    if (output->is_c && is_file(output->path) && !is_generated(output->path))
        reason = "pyk2cubin did not generate it";
    VEC_EACH (input, c->inputs)
        if (is_same_file(*input, output->path)) reason = "it is an input";
    if (reason)
        diag_help(
            diag_error(&c->diags, (Span){0}, "refusing to replace %s: %s", output->path, reason),
            "choose another place for the output");
    return !reason;
}

/* Such as /dev/null, which is written to and must not be replaced. */
static bool is_device(const char *path) {
    struct stat info;
    return starts_with(path, "/dev/std") || (stat(path, &info) == 0 && !S_ISREG(info.st_mode));
}

static ExitStatus cannot_write(Compiler *c, const char *path, int error) {
    Diag *diag = diag_error(&c->diags, (Span){0}, "cannot write %s: %s", path, strerror(error));
    if (error == ENOENT) diag_help(diag, "create the folder %s first", path_folder(c->arena, path));
    return EXIT_TOOLCHAIN;
}

static bool are_distinct(Compiler *c, Outputs outputs) {
    Symbols places = {0};
    VEC_EACH (output, outputs) {
        const char *folder = path_absolute(c->arena, path_folder(c->arena, output->path));
        Symbol place = intern(c, path_join(c->arena, folder, path_name(output->path)));
        if (symbols_contain(places, place) && !is_device(place)) {
            diag_error(&c->diags, (Span){0}, "two outputs would both be written to %s",
                       output->path);
            return false;
        }
        VEC_PUSH(c->arena, places, place);
    }
    return true;
}

ExitStatus write_outputs(Compiler *c, Outputs outputs) {
    if (!are_distinct(c, outputs)) return EXIT_USAGE;
    for (size_t i = outputs.count; i-- > 0;) /* the last is the main one */
        if (!may_replace(c, &outputs.items[i])) return EXIT_TOOLCHAIN;
    Strings drafts = {0};
    ExitStatus status = EXIT_OK;
    for (size_t i = 0; i < outputs.count && !status; i++) {
        const char *path = outputs.items[i].path;
        VEC_PUSH(c->arena, drafts,
                 is_device(path) ? NULL
                                 : arena_printf(c->arena, "%s.%ld.tmp", path, (long)getpid()));
        if (drafts.items[i]) leftover_path(drafts.items[i]);
        int error = file_write(drafts.items[i] ? drafts.items[i] : path, outputs.items[i].contents);
        if (error) status = cannot_write(c, path, error);
    }
    for (size_t i = 0; i < drafts.count; i++) {
        if (!drafts.items[i]) continue;
        if (!status && rename(drafts.items[i], outputs.items[i].path) != 0)
            status = cannot_write(c, outputs.items[i].path, errno);
        if (status) unlink(drafts.items[i]);
        leftover_dismiss(drafts.items[i]);
    }
    return status;
}
