/* compiler/schedule/teams.h: how the threads of a launch share the terms of a reduce or a scan.
 * Each output's terms are cut into *parts*. A *team* of threads in one block,
 * a power of two of them, takes one part: the first member its first packet of terms, the next the
 * next, and so on around. The sizes follow from the extents alone, so the order in which terms are
 * combined is the same on every GPU. Strides decide only which thread plays which member. */
#pragma once

#include "compiler/schedule/emitter.h"

/* All are int64 values of the plan. */
typedef struct {
    IrNode *outputs;
    IrNode *team_bits;    /* a team has 2 to that power members */
    IrNode *shift;        /* of a member's number, within threadIdx */
    IrNode *span, *parts; /* the last part has all the terms that are left */
    IrNode *partials;     /* scratch memory, for a result from each part */
} Sharing;

enum { FEW_TERMS = 31 }; /* that always go to a team of one, and so are combined in order */

bool has_uniform_terms(const Work *work); /* the plan knows how many each output has */

/* Fills in all a schedule needs to propose for the stage's inner operation, whose iterations run
 * `nodes`. */
void choose_sharing(const Work *work, IrNodes nodes, Schedule *schedule);
const char *describe_sharing(const Work *work, const Schedule *schedule, const char *operation);

Sharing plan_teams(Emitter *e, const Schedule *schedule); /* with one part */
Sharing plan_sharing(Emitter *e, const Schedule *schedule);

/* For a second launch, whose terms are the first one's parts. */
Sharing plan_sharing_of_parts(Emitter *e, const Sharing *first);

/* One thread of a kernel, with the stage's prologue run for its output. Past the last output it
 * repeats that, so that it can reach the barriers. */
typedef struct {
    Emitter *e;
    const Sharing *sharing;
    IrNode *output, *exists;
    IrNode *member, *members;
    IrNodes identities;
    IrNodes cells; /* in shared memory: for each value, one for each thread */
} Member;

Member begin_member(Emitter *e, const Sharing *sharing);
Member begin_member_of(Emitter *e, const Sharing *sharing, IrNode *block); /* and not blockIdx.x */

IrOpenIf begin_if_leader(const Member *m); /* the first member of a team that has an output */
IrNode *thread_of_member(const Member *m, IrNode *member); /* of the same team; an int32 */

/* In a loop whose counter is the first of a batch of places, at which the members take turns. */
IrNode *place_in_batch(const Member *m, IrOpenFor batches, unsigned number);

typedef struct {
    IrNode *start, *end;
} Part;

Part own_part(const Member *m);

IrNodes combine(const Member *m, IrNodes first, IrNodes second);
IrNodes combine_if(const Member *m, IrNode *condition, IrNodes so_far, IrNodes values);

/* What `member` has. Like the next two, it holds barriers, so the whole block must call it. */
IrNodes share_from(const Member *m, IrNodes own, IrNode *member);

/* What the members before this one have, combined; and what all have. No thread may have ended. */
typedef struct {
    IrNodes earlier, all;
} TeamTotals;

TeamTotals scan_team(const Member *m, IrNodes own);

/* What all the members have, combined as a tree. Only the first gets it. */
IrNodes join_team(const Member *m, IrNodes own);

/* Of the results in `partials`, those of the first `count` parts that fall to this member. */
IrNodes combine_partials(const Member *m, const Sharing *writer, IrNode *count);
void store_partial(const Member *m, IrNodes values);

LaunchShape shape_of(Emitter *e, const Sharing *sharing);

/* terms.c: combines this member's terms. Each is what `nodes` give for `values`. */
IrNodes combine_own_terms(const Member *m, const Schedule *schedule, IrNodes nodes, IrNodes values);
