/* cmd/run/arguments.h: the arguments of `pyk2cubin run`: Python literals, .npy files and views of
 * them. Literals convert to a signature's types, and arrays never do. */
#pragma once

#include "frontend/data/npy.h"

typedef struct RunValue RunValue;
typedef VEC(RunValue) RunValues;

struct RunValue {
    const Type *type; /* as given: a number, None, a tuple or an array */
    Number number;
    RunValues items;
    NpyFile *file;
    Geometry geometry;
};

typedef struct {
    RunValues values;
    VEC(NpyFile *) files; /* each once, however often it is named */
    const Type *self; /* of a method, set beforehand: `self.FIELD=ARG` words make the first value */
} RunArguments;

/* False after reporting. */
bool read_arguments(Compiler *c, Evaluator *ev, Strings words, RunArguments *arguments);

/* The signature that the arguments fit best, or that they give if there are none to choose from.
 * False after reporting. */
bool choose_signature(Compiler *c, const char *entry, Symbols names, Signatures choices,
                      RunValues values, Signature *chosen);

/* The bytes of the elements of `file` that the values hold. Equal views count once, and the total
 * is at most the file's. */
size_t viewed_bytes(Arena *arena, RunValues values, const NpyFile *file);

/* As `numba.typeof` has it, but that an array with no dimensions is a scalar. */
const Type *geometry_type(Compiler *c, const Geometry *geometry);
