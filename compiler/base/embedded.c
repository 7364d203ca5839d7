#include "compiler/base/embedded.h"

const EmbeddedFile *embedded_file(const char *path) {
    for (const EmbeddedFile *file = embedded_files; file->path; file++)
        if (string_equal(file->path, path)) return file;
    return NULL;
}
