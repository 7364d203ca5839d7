/* compiler/ir/linked.h: code from outside Python, which `link=` names. */
#pragma once

#include "compiler/base/source.h"

typedef struct {
    const char *name;      /* its path, or what to call it */
    const char *extension; /* says what it holds: ".cu", ".ptx", or one that nvlink reads */
    Bytes contents;
    Span span; /* where Python names it */
} LinkedFile;

typedef struct LinkedFiles {
    VEC(LinkedFile) list;
} LinkedFiles;
