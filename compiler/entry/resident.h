/* compiler/entry/resident.h: runs a loop of small steps as one kernel, where it would otherwise be
 * a launch for each. The plan has both ways, and chooses by the extents.
 *
 * The stub still needs what it would have learnt by running the loop: its own errors, which way the
 * loop was left, and the values that it computes. If the loop never waits for the device, the
 * planner has the stub *rehearse* it, with no launches. Otherwise the kernel says by which *exit*
 * it left. */
#pragma once

#include "compiler/entry/placement.h"
#include "compiler/entry/rooms.h"
#include "compiler/schedule/crews/launch.h"

/* The analyses of a function that its loops share, made when the first needs them. */
typedef struct {
    Host *host;
    const Placement *placement;
    Indexing x;
    Roles *roles;
} Residence;

typedef struct {
    Residence *residence;
    IrNode *loop;
    IrNode *is_chosen; /* in the plan */
    CrewSize size;
    Map rooms;
} Resident;

/* As far as the options and its iterations say. */
bool wants_resident_loop(const Scheduler *s, const IrNode *loop);

/* For a loop that the stub would run. NULL if it cannot stay on the device. */
Resident *plan_resident_loop(Residence *residence, IrNode *loop);

/* In the plan, where it is chosen and the scratch memory is released. `waits` is how many places in
 * the loop would wait. With any, this also leaves the loop as the kernel did. */
void launch_resident_loop(Resident *resident, size_t waits);
