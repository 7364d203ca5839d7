/* codegen/stub/c_interface.h: all that a module offers to C, as data. The header, the ABI hash, the
 * report and the stub's entry points are written from it. It says nothing of kernels' bodies or
 * lines, so editing those changes none of them. */
#pragma once

#include "codegen/stub/c_types.h"

typedef struct {
    const char *type, *name;
} CParameter;
typedef VEC(CParameter) CParameters;

#define C_PARAMETERS(...) LIST_OF(CParameters, CParameter, __VA_ARGS__)

typedef struct {
    const char *result, *name;
    CParameters parameters;
    const char *preamble; /* the lines that come before it in the header: chiefly its comment */
} CFunction;

/* An entry point's C parameters, after its launch. A Python parameter with no leaves has none. */
typedef struct {
    const EntryPoint *entry;
    Strings types;
    VEC(const Parameter *) parameters;
    Strings result_types;
    const char *with_name, *host_name; /* of those forms of an array function; NULL without one */
} Prototype;

/* The function that reads a field of a handle, and for an array the one that copies it. */
typedef struct {
    const Handle *handle;
    const HandleField *field;
    const char *name, *type, *host_name, *host_type;
} Getter;

typedef struct {
    const Program *program;
    Prototype *prototypes;   /* one for each entry point */
    const char *definitions; /* of the types that those use */
    CViews views;
    const char *fill_name, *copy_name; /* which give way to the user's names */
    VEC(Getter) getters;
    VEC(CFunction) functions;
    uint64_t abi;
} CInterface;

CInterface describe_interface(Arena *arena, const Program *program);

/* As in `pyk_status k_load(pyk_stream stream)`. */
const char *c_declaration(Arena *arena, const CFunction *function);

/* PREFIX_ABI's value, as in "0x5d1c0e77a3b942f1". */
const char *abi_text(Arena *arena, const CInterface *interface);
