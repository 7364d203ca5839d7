/* codegen/cpp/writer.h: what the parts of the C++ writer share. Private to this folder. */
#pragma once

#include "codegen/stub/callables.h"

typedef struct {
    Arena *arena;
    const CInterface *interface;
    Text out;
} CppWriter;

/* functions.c. `name` is C++'s. A method of a handle is written inside its class. */
void write_cpp_function(CppWriter *w, const Prototype *prototype, const char *name);
void write_cpp_constructor(CppWriter *w, const Prototype *prototype, const char *class);

/* Those that take more than their own type: strided arrays and floats. */
size_t count_loose_parameters(const Prototype *prototype);

/* Whether C++ can tell all its signatures apart. */
bool can_overload(const Callable *callable);
