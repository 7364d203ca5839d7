/* compiler/base/embedded.h: the files of runtime/, which the build puts inside the compiler. */
#pragma once

#include "compiler/base/text.h"

typedef struct {
    const char *path; /* as in "runtime/stub/core.h" */
    Bytes contents;   /* followed by a NUL */
} EmbeddedFile;

/* Written by tools/embed.sh; the last entry has no path. */
extern const EmbeddedFile embedded_files[];

/* NULL when there is no such file. */
const EmbeddedFile *embedded_file(const char *path);
