/* compiler/entry/launch_loops.h: a loop of the user's small launches becomes a loop of maps, which
 * can then run as one kernel (resident.h). Larger launches keep the loop as it was written. */
#pragma once

#include "compiler/schedule/schedule.h"

/* Its launches have been planned, and their shapes hoisted. */
IrFunc *version_launch_loops(Scheduler *s, Arena *arena, IrFunc *fn);
