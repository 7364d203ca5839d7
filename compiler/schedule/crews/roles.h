/* compiler/schedule/crews/roles.h: who runs each operation of serial code, when a *crew* of threads
 * goes through it together. The first of them is the *leader*.
 *
 *     for row in range(n):                  followed: it holds a step
 *         dot = reduce j: a[row, j] * x[j]  spread
 *         x[row] = (b[row] - dot) / ...     the leader's: nobody else needs the loads either
 */
#pragma once

#include "compiler/analysis/alias.h"

typedef enum {
    BY_LEADER,   /* who then tells the others any value that they need */
    BY_EVERYONE, /* each thread for itself */
    FOLLOWED, /* a structure or terminator: all go the same way, and what it holds has roles too */
    SPREAD,   /* a *step*: a parallel operation whose points are shared out */
} Role;

typedef struct {
    Arena *arena;
    Regions regions;
    const IrNode **first_local, **last_local; /* by region: the uses of a local array in it */
    Role *of;                                 /* by id */
    bool *is_common;                          /* by id, of a value: all of its crew have it */
} Roles;

/* With none assigned yet. */
Roles *begin_roles(Arena *arena, const IrFunc *fn);

/* Whether a crew can run these nodes at all. */
bool suits_a_crew(IrNodes nodes);

bool is_step(const Roles *roles, const IrNode *node);
const IrNode *first_step_in(const Roles *roles,
                            IrNodes nodes); /* or in their structures; or NULL */

static inline bool holds_steps(const Roles *roles, IrNodes nodes) {
    return first_step_in(roles, nodes) != NULL;
}

/* For the crew that runs `nodes`, and for those that run the points of its steps. A crew
 * `has_rivals` if other threads run meanwhile: where a user's `prange` has a race, its threads
 * might load different values and part ways. */
void assign_roles(Roles *roles, IrNodes nodes, bool has_rivals);

static inline IrNodes values_of(IrNode *const *node) {
    return (*node)->type ? (IrNodes){(IrNode **)node, 1, 0} : (*node)->results;
}
