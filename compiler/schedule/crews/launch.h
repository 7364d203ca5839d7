/* compiler/schedule/crews/launch.h: kernels that are run by crews. */
#pragma once

#include "compiler/schedule/crews/workload.h"
#include "compiler/schedule/schedule.h"

/* Its nodes are int64 values of the plan. */
typedef struct {
    IrNode *wanted_blocks, *threads;
    IrNode *blocks; /* that will run; 0 where launches are the better way */
    IrNode *waits;  /* a constant, for the caller to set: how often an iteration of those waits */
    IrNode *spare_shared_bytes; /* that are worth filling with the loop's arrays */
    unsigned most_threads;
} CrewSize;

/* For a loop that is to stay on the device. */
CrewSize plan_crew(const Tuner *tuner, Scales *scales, const IrNode *loop);

/* Has one crew run a STAGE_OF_LOOP, which needs so much dynamic shared memory. */
void launch_crew(Scheduler *scheduler, Stage stage, CrewSize size, IrNode *shared_bytes,
                 Launcher *launcher);
