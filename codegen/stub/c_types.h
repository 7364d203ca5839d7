/* codegen/stub/c_types.h: the C structs that parameters are passed in.
 * Each array type has a struct of its own, so a wrong dtype, rank or constness is a compile error
 * even in C. A struct's members are exactly the type's argument leaves, in order. */
#pragma once

#include "compiler/program.h"

/* The struct of an array. One with a standard name has a twin, NAME_ro. */
typedef struct {
    const char *name;
    const Type *type;
    bool has_twin;
} CView;
typedef VEC(CView) CViews;

typedef struct {
    Arena *arena;
    Text definitions;   /* of every type asked for so far */
    Map defined;        /* arrays and records to their names */
    const char *prefix; /* of the names of classes */
    Strings classes;    /* the names that they have taken */
    CViews views;       /* each once */
    bool spells_out_fields;
} CTypes;

/* The C type of a parameter, or of the part of one whose leaves start at `leaf`. Types that have no
 * standard name are named after `stem`. */
const char *c_parameter_type(CTypes *types, const Interface *interface, const Type *type,
                             size_t leaf, const char *stem);

/* The members of a struct for a tuple, all of whose arrays are writable. */
const char *c_writable_members(CTypes *types, const Type *tuple, const char *stem);

/* A part of the parameters, by its C expression and by the path that a message calls it. */
typedef struct {
    const char *code, *shown;
} CPath;
typedef VEC(CPath) CPaths;

/* Appends, for each leaf of `type`, the way to it from `root`; a leaf that is no argument has none.
 * An array's address is shown as the array itself. */
void add_leaf_paths(Arena *arena, const Type *type, CPath root, CPaths *paths);
