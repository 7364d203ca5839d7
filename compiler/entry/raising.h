/* compiler/entry/raising.h: ends a call at the step that raises, with no waiting.
 * Such a call numbers its steps, and has a *mark* in its first slot: the number of the step that
 * raised, or all ones. A kernel does nothing if the mark is below its step's number. No thread of
 * a launch can change that answer, so either all reach its barriers or none does. */
#pragma once

#include "compiler/entry/outline.h"
#include "compiler/entry/placement.h"

/* Whether `node`, which stands in a block that the stub runs, may raise in a kernel. */
bool raises_on_device(const Placement *placement, IrNode *node);

/* In the plan, before any slot is given out: sets up the mark, if some work may follow a raise. */
void begin_marking(Host *host, const Placement *placement);

/* At the start of a stage. */
void skip_after_raise(Outline *o);

/* The finished stage of `o`, in which each raise at any depth of calls first sets the mark. */
IrFunc *with_marked_raises(Outline *o, IrFunc *stage);
