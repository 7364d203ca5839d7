/* frontend/entry/search.h: what the parts of this folder share. Private to it. */
#pragma once

#include "frontend/entry/entry.h"
#include "frontend/eval/instance_types.h"

/* find.c: what `object` is as an entry point, with the types that its definition gives.
 * False if it is no function. */
bool entry_of(const EntrySearch *s, const char *name, const Object *object, Entry *entry);

/* Whether it launches a kernel, or calls a function that does. */
bool is_host_function(const EntrySearch *s, const Object *function);

/* Adds a signature, unless the entry has it already; false then. The types for a `*args` may be
 * given one by one. */
bool add_overload(const EntrySearch *s, Entry *entry, Overload overload);

/* ufuncs.c: their parts of check_entry_kind and check_entry. */
bool check_ufunc_kind(const EntrySearch *s, const Entry *entry);
bool check_ufunc_signature(const EntrySearch *s, const Entry *entry, const Overload *overload);

/* What a function's code shows about one of its parameters. */
typedef struct Usage {
    size_t rank;           /* the least that fits; 0 for a scalar or a tuple */
    size_t tuple_length;   /* it is unpacked into so many */
    struct Usage *members; /* one for each of those, where each is given a name */
    Symbols fields;        /* that it, or each element, has */
    VEC(struct Usage *) field_usages;
    bool is_integer, is_unsigned, is_complex, is_random_state;
    bool is_tested, is_computed_with;
} Usage;

/* usage.c: one for each parameter. It follows the calls that `function` makes. */
Usage *parameter_usages(const EntrySearch *s, const Function *function);
