/* codegen/stub/writer.h: what the parts of the stub writer share. Private to this folder. */
#pragma once

#include "codegen/stub/c_types.h"

/* An entry point's C parameters, after its launch. A Python parameter with no leaves has none. */
typedef struct {
    const EntryPoint *entry;
    Strings types;
    VEC(const Parameter *) parameters;
    Strings result_types;
} Prototype;

/* header.c: the header less its banner. Gives each entry point's prototype. */
void write_declarations(Text *out, const Program *program, Prototype *prototypes);

/* Whether the stub exports the function that seeds them. */
bool takes_random_states(const Program *program);

/* Appends a file of runtime/stub/, less its includes of other such files and its opening comment.
 */
void add_runtime_file(Text *out, const char *name);

/* No longer than the stub will show, and than a C99 compiler must accept. */
const char *shortened_message(Arena *arena, const char *message);

typedef struct {
    Text *out;
    CTypes *types;
} Declarer;

/* header.c: fills in the prototype, and returns its parameters as `, TYPE name, TYPE name`, with
 * none of the `taken` names. */
const char *declare_parameters(Declarer *d, Prototype *prototype, Strings taken);
void write_entry_comment(Text *out, const EntryPoint *entry, const char *after_signature_or_null);

/* What each kind of entry point adds to the header and to the stub. */
typedef struct {
    void (*declare)(Declarer *d, Prototype *prototype);
    void (*define)(Text *out, const Program *program, const Prototype *prototype);
    const char *runtime_files; /* separated by spaces */
} EntryWriter;

const EntryWriter *writer_for(const EntryPoint *entry);

/* kernel_entry.c, function_entry.c, ufunc_entry.c */
void declare_kernel(Declarer *d, Prototype *prototype);
void define_kernel_entry(Text *out, const Program *program, const Prototype *prototype);
void declare_function(Declarer *d, Prototype *prototype);
void define_function_entry(Text *out, const Program *program, const Prototype *prototype);
void declare_ufunc(Declarer *d, Prototype *prototype);
void define_ufunc_entry(Text *out, const Program *program, const Prototype *prototype);
