/* frontend/entry.h: finds a file's entry points, and the types to compile each for. */
#pragma once

#include "frontend/eval/evaluator.h"

typedef struct {
    const char *name; /* dotted */
    const Jit *jit;
    Signatures signatures; /* empty when nothing gives its types */
} Entry;
typedef VEC(Entry) Entries;

/* The kernels that `module` binds at module or class level, in order. Untyped ones that another
 * of them calls are left out. */
Entries find_entries(Compiler *c, Evaluator *ev, const Module *module);

/* The entry point called `name`. False after reporting that there is none. */
bool find_named_entry(Compiler *c, Evaluator *ev, const Module *module, const char *name,
                      Entry *entry);

/* False after reporting why `entry` cannot be compiled: a bad decorator, or missing or unfit types.
 */
bool check_entry(Compiler *c, const Entry *entry);

/* Says that the file has no entry points, and what it has instead. */
void report_no_entries(Compiler *c, const Module *module);

Symbols parameter_names(Arena *arena, const Function *function);
