/* codegen/stub/exported.h: what a finished header exports, whatever its kinds of entry point.
 * This relies on the header's form: each function's declaration starts an unindented line. */
#pragma once

#include "codegen/stub/stub.h"

typedef struct {
    const char *name;
    const char *declaration; /* without its semicolon */
} Exported;
typedef VEC(Exported) ExportedList;

ExportedList exported_functions(Arena *arena, Bytes header);

/* PREFIX_ABI's value, as in "0x5d1c0e77a3b942f1". */
const char *exported_abi(Arena *arena, Bytes header, const char *prefix);

/* Puts `macro` before each declaration. Unless the user defines it, it makes them visible from a
 * shared library. */
Stub with_export_macro(Arena *arena, Stub stub, const char *macro);
