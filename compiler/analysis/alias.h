/* compiler/analysis/alias.h: which memory an address may point into, and who writes it.
 * An address comes from a parameter, a storage or an allocation. Those that meet, at a join or in a
 * call, fall into one *region*. Whether two parameters overlap is known only at run time, so it is
 * assumed that they do not, and the stub tests that. */
#pragma once

#include "compiler/program.h"

enum {
    USE_READ = 1 << 0,
    USE_WRITTEN = 1 << 1,
    USE_ESCAPES = 1 << 2, /* into code that we cannot see */
    USE_STORAGE = 1 << 3, /* the region holds a shared, local or constant array */
};

typedef struct {
    uint32_t *leader; /* by id; a region is known by the id of its leader */
    unsigned *uses;   /* by region */
} Regions;

Regions find_regions(Arena *arena, const IrFunc *fn);

uint32_t region_of(const Regions *regions, const IrNode *address);
unsigned region_uses(const Regions *regions, const IrNode *address);

/* Fills in `is_written`, for a function that takes the interface's leaves. */
void find_written_buffers(Arena *arena, const IrFunc *fn, Interface *interface);

/* Of an operation that is no plain access, such as a launch. */
bool may_write_operand(const IrNode *node, size_t index);

typedef struct {
    IrNode *node;
    IrNode *address; /* NULL for an operation that may touch anything */
    bool writes;
} Access;
typedef VEC(Access) Accesses;

Accesses find_accesses(Arena *arena, IrNodes nodes); /* at any depth, in order */

/* Whether it may read, or else write, in the region of `array`. Without an address of its own, it
 * reaches only what its operands point into. */
bool may_read_region(const Regions *regions, Access access, const IrNode *array);
bool may_write_region(const Regions *regions, Access access, const IrNode *array);

/* False only if the marks of two operations (`alias_class`, PROVED_READ_ONLY) show that neither
 * changes what the other touches. An array with a class is apart from the kernel's storage. */
bool are_marked_to_meet(const IrNode *a, const IrNode *b);

typedef struct {
    Buffer first, second;
} Disjoint;

/* What may be assumed about a function's array parameters, and what has been. */
typedef struct {
    Arena *arena;
    const Interface *interface; /* NULL if nothing may be */
    VEC(Disjoint) assumed;
    bool is_closed; /* nothing more may be */
} Aliases;

/* False only if two addresses, both in scope at one place, point into different memory. Within a
 * region it follows the joins, so the two arrays of `u, v = v, u` stay apart. NULL is any address.
 */
bool may_overlap(Aliases *aliases, IrNode *x, IrNode *y);

/* In place, for an operation that will be all of a kernel: marks the loads that none of its writes
 * can change, and gives a class to each other array that is apart from the rest. In a loop, arrays
 * that may overlap share one. Returns how many there are. */
unsigned mark_accesses(Aliases *aliases, IrNode *op);
