/* compiler/schedule/crews/crew.h: the threads that run serial code together, and how they meet.
 * A crew is a grid whose blocks are all on the GPU at once, or one block, or a *team* of adjacent
 * lanes in a warp. Its size is a power of two. A crew of blocks may give each point of a step to a
 * team; a team gives each to a thread.
 *
 * Sums must come out the same on every GPU, so their order rests on the blocks that the plan
 * *wanted*, which follow from the extents. Where fewer fit, each stands in for several. */
#pragma once

#include "compiler/schedule/crews/roles.h"
#include "compiler/schedule/emitter.h"

/* Cells of eight bytes, through which threads pass values: write, wait, read. Exchanges use two
 * sets of cells in turn, so none needs a second barrier before the next one writes. */
typedef struct {
    IrNode *memory;
    IrNode *turn; /* a variable */
    size_t cells; /* in each set: as many as have been used so far */
} Channel;

/* What all the crews of a kernel share. */
typedef struct {
    Emitter *e;
    Roles *roles;
    Channel in_block, in_grid;
    IrNode *has_raised; /* a variable */
    unsigned in_flight; /* points whose loads a thread starts together */
} Gang;

/* Sets of alias classes. */
typedef struct {
    uint64_t read, written;
} Footprint;

/* The accesses since the crew last waited. */
typedef struct {
    Footprint by_leader, by_others;
} Pending;

/* Its values are int64, but for `lanes`. */
typedef struct {
    Gang *gang;
    IrNode *member, *members;
    IrNode *lanes;                          /* of a team, as a mask; else NULL */
    IrNode *block, *blocks, *wanted_blocks; /* of the others */
    Pending pending;
    IrNode *end;        /* the scope that all leave after an exception */
    IrNodes unfinished; /* its results then */
} Crew;

enum { MOST_CREW_THREADS = 1024 };

/* `blocks` and `wanted_blocks` are values of the kernel. With a constant 1 for both, each block of
 * the launch is a crew of its own. */
Crew begin_crew(Emitter *e, Roles *roles, IrNode *blocks, IrNode *wanted_blocks);

/* Once the kernel is complete: gives the channels their memory. */
void end_crew(Crew *crew);

int64_t shared_bytes_for_channel(const IrNode *code); /* the most that its crew may need */

/* This thread's team, where `crew` is cut into teams of 2 to the power `bits`. */
Crew team_within(const Crew *crew, IrNode *bits);

IrNode *is_leader(const Crew *crew);

/* All of a crew must make each of the calls below. */

void wait_for_crew(Crew *crew);

/* The leader's values. */
IrNodes broadcast(Crew *crew, IrNodes values);

/* Whether any thread's condition holds. */
IrNode *holds_for_any(Crew *crew, IrNode *condition);

typedef struct {
    IrFunc *combiner;
    IrNodes identities;
} Monoid;

/* Each gives all threads the same bits: the values of a team or a block, combined as a tree. */
IrNodes join_near(Crew *crew, Monoid monoid, IrNodes own);

/* In a grid: a block leaves the values of one part, and then all take the join of so many parts. */
void leave_part(Crew *crew, IrNode *part, IrNodes values);
IrNodes join_parts(Crew *crew, Monoid monoid, IrNode *parts);

IrNode *emit_log2(IrBuilder *b, IrNode *x); /* rounded down, and 0 below 1; an int64 */
IrNode *emit_power_of_two(IrBuilder *b, IrNode *bits);

/* run.c: copies serial code, whose roles have been assigned, for the whole crew to run. Gives
 * `values`, which only the leader may have, or `unfinished` after an exception. */
IrNodes run_together(Crew *crew, IrNodes nodes, IrNodes values, IrNodes unfinished);

/* Between these a thread copies code on its own, if `condition` holds. It has `otherwise` as the
 * results if that does not hold, or after an exception. */
typedef struct Solo Solo;
Solo *begin_solo(const Gang *gang, IrNode *condition, IrNodes otherwise);
IrNodes end_solo(Solo *solo, IrNodes results);

/* steps.c: shares out the points of a step, and gives all threads its results. */
void spread(Crew *crew, const IrNode *step);
