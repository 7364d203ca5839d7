/* codegen/stub/callables.h: the entry points as a language with overloads and classes sees them. */
#pragma once

#include "codegen/stub/c_interface.h"

/* The signatures that are called by one name. A constructor's is `__init__`. */
typedef struct {
    const char *owner; /* a class, or NULL */
    const char *name;
    VEC(const Prototype *) prototypes;
} Callable;
typedef VEC(Callable) Callables;

Callables find_callables(Arena *arena, const CInterface *interface);

/* The type of a method's instance; NULL for any other entry point. */
const Type *self_of(const EntryPoint *entry);
