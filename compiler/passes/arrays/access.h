/* compiler/passes/arrays/access.h: which element an access touches, and which accesses can meet. */
#pragma once

#include "compiler/passes/facts.h"

typedef struct {
    IrNode *index, *stride;
    size_t scale;
} Term;

/* An address as `root`, plus `offset` bytes, plus the sum of the terms. */
typedef struct {
    IrNode *root;
    Wide offset;
    VEC(Term) terms;
} Place;

Place locate(Arena *arena, IrNode *address);

/* Without the offset of a leaf inside its element. */
IrNode *element_of(IrNode *address);

/* Whether two addresses in one array can be compared axis by axis. Not so after a reshape, where
 * steps by one stride can make up for steps by another. */
bool have_common_axes(Arena *arena, IrNode *x, IrNode *y);

/* Whether `stride` is `axis` times some steps, as in a slice of that axis. */
bool is_multiple_of(const IrNode *stride, const IrNode *axis);

/* Whether two strides may step along the same axis. */
bool shares_an_axis(const IrNode *stride, const IrNode *other);

/* The `allocate` that gives this address, or NULL. */
const IrNode *allocation_of(const IrNode *root);

typedef struct {
    IrNode *node;
    IrNode *address; /* NULL for an operation that may touch anything */
    bool writes;
} Access;
typedef VEC(Access) Accesses;

Accesses find_accesses(Arena *arena, IrNodes nodes); /* at any depth, in order */

typedef struct {
    Arena *arena;
    const Interface *interface; /* whose arrays may be taken not to overlap; or NULL */
    VEC(Fact) assumed;          /* those that have been */
    Map overwritten; /* allocations not fused, because a write may change what they are made of */
} Aliases;

/* False only if two addresses, both in scope at one place, point into different memory. */
bool may_overlap(Aliases *aliases, IrNode *x, IrNode *y);
