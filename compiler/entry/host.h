/* compiler/entry/host.h: the state of an array function's plan while it is made.
 * A value of the function lives in one of three places. The stub computes it, and passes it to each
 * step that needs it; or a step has left it in a *slot* of device memory; or it is pure, and each
 * step computes it again. */
#pragma once

#include "compiler/analysis/alias.h"
#include "compiler/ir/rewrite.h"
#include "compiler/schedule/schedule.h"

typedef struct {
    Arena *arena;
    Scheduler *scheduler;
    Table *steps; /* those that have been scheduled, which equal ones share */
    const IrFunc *fn;
    Aliases *aliases;    /* of `fn`, and closed */
    IrRewriter plan;     /* its copies are the values that the stub has */
    IrNode **in_stage;   /* by id: likewise, for one stage after another */
    const bool *is_host; /* by id */
    uint32_t *slots;     /* by id: one more than the slot's number, or 0 */
    uint32_t slot_count;
    IrNode *slot_memory; /* in the plan */
    IrNodes held;        /* in the plan: the scratch memory that is still needed at this point */
    bool has_mark, may_have_raised; /* see raising.h; the second, at this point */
} Host;

enum { SLOT_BYTES = 8 };

/* Gives `value` a slot if it has none, and returns the slot's offset. */
size_t slot_offset(Host *host, const IrNode *value);

size_t new_slot(Host *host); /* its offset */

/* In the plan: waits for what is in a slot. The first also ends the call if a step has raised; its
 * slot is that of `awaited`. */
IrNode *await_slot(Host *host, const Type *type);
IrNode *fetch_slot(Host *host, size_t offset, const Type *type);
extern const IrNode awaited;

/* In the plan: calls a function of runtime/stub/, for its int64 result. */
IrNode *ask_stub(Host *host, const Builtin *function, IrNodes args);

/* In the plan: a size, which stops growing at more than any memory has. */
IrNode *checked_product(Host *host, IrNode *x, IrNode *y);

/* In the plan: lets all scratch memory be used again but what is `held`. */
void release_scratch(Host *host);
