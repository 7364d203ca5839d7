/* codegen/python/kinds.h: types as the Python module has them. */
#pragma once

#include "compiler/program.h"

const char *python_string(Arena *arena, const char *text);
const char *python_bool(bool value);
const char *python_dtype(Arena *arena, const Type *element); /* as `np.dtype` takes it */

/* An expression for its kind in runtime/python/module/values.py. `is_written` is by leaf. */
const char *python_kind(Arena *arena, const Type *type, const bool *is_written);

const char *python_annotation(Arena *arena, const Type *type);

/* The arguments of a `_Signature` for a function's results: their list, and how to arrange them. */
const char *python_results(Arena *arena, const EntryPoint *entry);
