/* cmd/run/timing.h: `run --time`: repeats a call, measures it, and describes what it launched. */
#pragma once

#include "compiler/program.h"
#include "runtime/stub/timer_api.h"

/* A call that has succeeded once. */
typedef struct {
    void *context;
    pyk_status (*restore)(void *context); /* gives it its inputs again */
    pyk_status (*call)(void *context);
    pyk_status (*sync)(void *context); /* waits for it, and fails if it raised */
    const pyk_timer *timer;            /* NULL on the CPU */
    size_t bytes;                      /* of its arrays */
} Repeatable;

/* Times a call of the program's one entry point, and appends whole lines to `report`. What the
 * repetitions print is discarded. A failure has its message in the stub. */
pyk_status time_call(const Program *program, const Repeatable *call, Text *report);
