/* compiler/passes/arrays/raising.h: ends a call at the launch that raises, with no waiting.
 * Such a call numbers its launches, and has a *mark* in its first slot: the number of the launch
 * that raised, or all ones. A kernel does nothing if the mark is below its own number. No thread of
 * a launch can change that answer, so either all reach its barriers or none does. */
#pragma once

#include "compiler/passes/arrays/device.h"
#include "compiler/passes/arrays/placement.h"

/* Whether `node`, which stands in a block that the stub runs, may raise in a kernel. */
bool raises_on_device(const Placement *placement, IrNode *node);

/* In the plan, before any slot is given out: sets up the mark, if some work may follow a raise. */
void begin_marking(Host *host, const Placement *placement);

/* At the start of a kernel. */
void skip_after_raise(Device *d);

/* After a barrier, before using what other threads have left: one that raised has left nothing. */
void stop_if_own_launch_raised(Device *d);

/* The finished kernel of `d`, in which each raise at any depth of calls first sets the mark. */
IrFunc *with_marked_raises(Device *d, IrFunc *kernel);
