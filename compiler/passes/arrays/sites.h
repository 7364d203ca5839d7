/* compiler/passes/arrays/sites.h: the updates of a loop that must keep their order, cell by cell.
 * Take an array whose elements several iterations may touch. Its accesses are *late*, and so is all
 * that rests on them. What is left of the loop is *early*. Late code falls into *sites*:
 *
 *     for i in range(n):
 *         k, d = labels[i], cost(x[i])        early
 *         if d < best[k]:                     one site, whose *inputs* are k, d and i
 *             best[k], winner[k] = d, i
 *
 * Each run of a site touches one *cell*. Runs with different cells are independent. */
#pragma once

#include "compiler/analysis/dependence.h"

typedef struct {
    IrNodes nodes;        /* late, and all in one block */
    const IrNode *anchor; /* the last of them, or the row */
    Accesses accesses;    /* to shared arrays */
    VEC(Term) cell;       /* early terms, which add up to the same for runs with the same cell */
    IrNodes inputs;       /* early numbers from the loop */
    IrNodes addresses;    /* early ones, in order, that follow from those */
} Site;

/* Arrays whose late code is connected, and all their sites. */
typedef struct {
    Map arrays, late;
    VEC(Site) sites; /* in order */

    /* A cell is one element of one array, or else all that lies at some subscripts in each. */
    bool has_element_cells;

    /* NULL, or a map or a `for` whose body is the one site: `sums[k] += x[i]`. Then a cell is a row
     * of elements, of which each iteration of this has its own. */
    const IrNode *row;
    VEC(Term) columns; /* from the cell to that element */
} Group;

typedef struct {
    const IrNode *loop;
    VEC(Group) groups;
    IrNodes equal_extents; /* in pairs, from before the loop; all of this holds only if they are */

    /* How often a site may run differs between iterations. Then no early code reads what the loop
     * writes, but for an iteration's own arrays, so it can run once more to count. */
    bool is_ragged;
} OrderedUpdates;

/* `shared` has the roots of the arrays in which iterations meet. `atomics` are accesses that need
 * no order if they are early (updates.h). NULL if the late code cannot be set apart. */
OrderedUpdates *find_ordered_updates(const Indexing *x, Aliases *aliases, const IrNode *loop,
                                     IrNodes shared, const Map *atomics);

bool is_late(const OrderedUpdates *updates, const IrNode *node);
bool holds_a_site(const Group *group, const IrNode *node); /* or is the anchor of one */

/* Of a row or a loop around a site, without carried values. */
IrNodes bounds_of(const IrNode *loop);

/* Whether each iteration allocates for itself the array that `address` is in. */
bool is_own_array(const IrNode *loop, const IrNode *address);
