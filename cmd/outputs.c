#include "cmd/outputs.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cmd/inputs.h"
#include "codegen/python/module.h"
#include "compiler/base/file.h"
#include "compiler/base/leftovers.h"

bool is_device(const char *path) {
    struct stat info;
    return starts_with(path, "/dev/std") || (stat(path, &info) == 0 && !S_ISREG(info.st_mode));
}

static bool is_python(const char *path) {
    const char *extension = path_extension(path);
    return *extension && has_word(" .py .pyi .pyw .pyx .ipynb ", extension);
}

static bool is_empty_or_marked(Arena *arena, const char *path, const char *mark) {
    char *start = ARENA_ARRAY(arena, char, strlen(mark) + 1);
    FILE *file = fopen(path, "rb");
    size_t size = file ? fread(start, 1, strlen(mark), file) : 0;
    if (file) fclose(file);
    return file && (size == 0 || string_equal(start, mark));
}

/* Why the output may not go to its path, or NULL. A file need not be among the inputs to be the
 * user's: in `--junit *.py`, the shell takes the first source away from them. */
static const char *objection(Arena *arena, Symbols inputs, const Output *output) {
    const char *path = output->path;
    struct stat info;
    if (output->is_link)
        return lstat(path, &info) || S_ISLNK(info.st_mode) ? NULL : "pyk2cubin did not generate it";
    VEC_EACH (input, inputs)
        if (is_file(path) && is_same_file(*input, path)) return "it is an input";
    if (is_folder(path)) return "it is a folder";
    bool is_module = output->mark && string_equal(output->mark, PYTHON_BANNER);
    if (!is_module && (is_python(path) || is_python(path_absolute(arena, path))))
        return "it is a Python source";
    if (output->mark && is_file(path) && !is_device(path) &&
        !is_empty_or_marked(arena, path, output->mark))
        return "pyk2cubin did not generate it";
    return NULL;
}

static bool may_replace(Compiler *c, Symbols inputs, const Output *output) {
    const char *reason = objection(c->arena, inputs, output);
    if (reason)
        diag_help(
            diag_error(&c->diags, (Span){0}, "refusing to write to %s: %s", output->path, reason),
            "name another file for the output");
    return !reason;
}

/* The same for every spelling of a file, whether or not it exists yet. */
static Symbol identity(Compiler *c, const Output *output) {
    struct stat info;
    if (!output->is_link && stat(output->path, &info) == 0)
        return intern(
            c, arena_printf(c->arena, "%ju:%ju", (uintmax_t)info.st_dev, (uintmax_t)info.st_ino));
    const char *folder = path_absolute(c->arena, path_folder(c->arena, output->path));
    return intern(c, path_join(c->arena, folder, path_name(output->path)));
}

static bool are_distinct(Compiler *c, Outputs outputs) {
    Symbols places = {0};
    VEC_EACH (output, outputs) {
        Symbol place = identity(c, output);
        if (symbols_contain(places, place) && !is_device(output->path)) {
            diag_error(&c->diags, (Span){0}, "two outputs would both be written to %s",
                       output->path);
            return false;
        }
        VEC_PUSH(c->arena, places, place);
    }
    return true;
}

static ExitStatus cannot_write(Compiler *c, const char *path, int error) {
    Diag *diag = diag_error(&c->diags, (Span){0}, "cannot write %s: %s", path, strerror(error));
    if (error == ENOENT) diag_help(diag, "create the folder %s first", path_folder(c->arena, path));
    return EXIT_TOOLCHAIN;
}

static bool already_holds(Arena *arena, const char *path, Bytes contents) {
    Bytes old;
    return is_file(path) && !file_read(arena, path, contents.size, &old) &&
           bytes_equal(old, contents);
}

/* Returns 0 or an errno value. `*draft` is left alone if there will be nothing to rename. */
static int write_draft(Arena *arena, const Output *output, const char **draft) {
    if (output->keeps_time && already_holds(arena, output->path, output->contents)) return 0;
    if (!output->is_link && is_device(output->path))
        return file_write(output->path, output->contents);
    *draft = arena_printf(arena, "%s.%ld.tmp", output->path, (long)getpid());
    leftover_path(*draft);
    if (output->is_link) return symlink(output->contents.data, *draft) ? errno : 0;
    return file_write(*draft, output->contents);
}

ExitStatus write_outputs(Compiler *c, const Options *options, Outputs outputs) {
    if (!outputs.count) return EXIT_OK;
    if (!are_distinct(c, outputs)) return EXIT_USAGE;
    Symbols inputs = list_inputs(c, options);
    for (size_t i = outputs.count; i-- > 0;) /* the last is the main one */
        if (!may_replace(c, inputs, &outputs.items[i])) return EXIT_TOOLCHAIN;
    const char **drafts = ARENA_ARRAY(c->arena, const char *, outputs.count);
    ExitStatus status = EXIT_OK;
    for (size_t i = 0; i < outputs.count && !status; i++) {
        int error = write_draft(c->arena, &outputs.items[i], &drafts[i]);
        if (error) status = cannot_write(c, outputs.items[i].path, error);
    }
    for (size_t i = 0; i < outputs.count; i++) {
        if (!drafts[i]) continue;
        if (!status && rename(drafts[i], outputs.items[i].path) != 0)
            status = cannot_write(c, outputs.items[i].path, errno);
        if (status) unlink(drafts[i]);
        leftover_dismiss(drafts[i]);
    }
    return status;
}
