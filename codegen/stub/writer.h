/* codegen/stub/writer.h: what the parts of the stub writer share. Private to this folder. */
#pragma once

#include "codegen/images.h"
#include "codegen/stub/c_interface.h"
#include "codegen/stub/c_types.h"
#include "codegen/stub/stub.h"

/* header.c and constants.c: the header less its banner. The macro, if any, comes before each
 * function. */
void write_header(Text *out, const CInterface *interface, const char *export_macro);
void write_constants(Text *out, const Program *program);

/* embedding.c: the tables by which runtime/stub/cuda_images.h knows the images. */
void write_cuda_module(Text *out, const Program *program, Archs archs, Images images);
unsigned cuda_module_uses(const Program *program, Images images); /* for PYK_USES */

void add_quoted(Text *out, const char *string, const char *after);

/* C has no empty arrays, and a function that does nothing has no kernels. */
void end_kernel_table(Text *out, const Program *program, const char *blank_row);

/* Whether the stub exports the function that seeds them. */
bool takes_random_states(const Program *program);

/* add_embedded_source, for a file of runtime/stub/. */
void add_runtime_file(Text *out, const char *name);

/* No longer than the stub will show, and than a C99 compiler must accept. */
const char *shortened_message(Arena *arena, const char *message);

typedef struct {
    Text *out; /* the preamble of the next function */
    CTypes *types;
    CInterface *interface;
} Declarer;

/* c_interface.c */
void declare_c_function(Declarer *d, const char *name, CParameters parameters); /* of a status */
void declare_with_result(Declarer *d, const char *result, const char *name, CParameters parameters);
CParameters joined_parameters(Arena *arena, CParameters first, CParameters second);

/* `name`, or NULL if the module has that already. Functions that users did not ask for by name give
 * way to those that they did. */
const char *name_if_free(const Declarer *d, const char *name);
const char *first_free_name(const Declarer *d, const char *name); /* with underscores after it */

/* Fills in the prototype, and gives its parameters, with none of the `taken` names. */
CParameters declare_parameters(Declarer *d, Prototype *prototype, Strings taken);

typedef struct {
    Text *out;
    const Program *program;
    Table plans; /* of kernels, by their text: see kernel_entry.c */
    Map called;  /* the plans that other plans call, once they are defined */
} Definer;

/* What each kind of entry point adds to the header and to the stub. */
typedef struct {
    void (*declare)(Declarer *d, Prototype *prototype);
    void (*define)(Definer *d, const Prototype *prototype);
    const char *runtime_files; /* separated by spaces */
} EntryWriter;

const EntryWriter *writer_for(const EntryPoint *entry);

/* kernel_entry.c, function_entry.c, ufunc_entry.c */
void declare_kernel(Declarer *d, Prototype *prototype);
void define_kernel_entry(Definer *d, const Prototype *prototype);
void declare_function(Declarer *d, Prototype *prototype);
void define_function_entry(Definer *d, const Prototype *prototype);
void declare_ufunc(Declarer *d, Prototype *prototype);
void define_ufunc_entry(Definer *d, const Prototype *prototype);

/* The member of a handle's struct that says that a method has failed midway: its arrays may have
 * changed, and its fields have not. */
#define SPOILT "is_spoilt"

/* handles.c: all but their constructors and methods, which are array functions. */
void declare_handle(Declarer *d, const Handle *handle);
void define_handles(Definer *d, const CInterface *interface);
size_t count_addresses(const Handle *handle);
