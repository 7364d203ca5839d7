/* frontend/entry/host_types.h: the types of values in host code, as far as constructors, copies and
 * literals show them. It yields no values, and so can read code that is never run. */
#pragma once

#include "frontend/entry/search.h"

typedef enum {
    HOST_UNKNOWN,
    HOST_NUMBER,
    HOST_ARRAY,
    HOST_TUPLE,
    HOST_LIST,
    HOST_TYPE,    /* a dtype: `element` */
    HOST_LIBRARY, /* `name`; CuPy's are spelt as NumPy's */
    HOST_OBJECT,  /* anything else that module scope holds: `object` */
    HOST_INNER,   /* a def inside a function: `tree` */
} HostKind;

enum { RANK_UNKNOWN = -1 };

typedef struct HostType {
    HostKind kind;
    const Type *element; /* of a number or array; NULL if it is not known */
    bool is_python;      /* a number that adapts to an array */
    int rank;
    Layout layout;
    VEC(struct HostType) items;
    const char *name;
    const Object *object;
    const Ast *tree;
    bool is_configured; /* a kernel after `[grid, block]` */
} HostType;

/* The arguments of a call: the positional ones, then one for each keyword. */
typedef struct {
    VEC(HostType) values;
    Symbols keywords;
} HostArguments;

HostType host_number(const Type *type, bool is_python);
HostType host_type_of(const EntrySearch *s, const Object *object);
HostType host_join(HostType a, HostType b);
HostType host_binary(Operator op, HostType a, HostType b);
HostType host_attribute(const EntrySearch *s, HostType owner, Symbol name);
HostType host_item(HostType container); /* what iterating gives */
HostType host_call(const EntrySearch *s, HostType callee, const HostArguments *arguments);
HostType host_method_call(const EntrySearch *s, HostType array, Symbol name,
                          const HostArguments *arguments);
