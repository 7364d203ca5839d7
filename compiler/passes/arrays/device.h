/* compiler/passes/arrays/device.h: makes a kernel of part of an array function, and launches it.
 * A value of the function lives in one of three places. The stub computes it, and passes it to each
 * kernel that needs it; or a kernel has left it in a *slot* of device memory; or it is pure, and
 * each kernel computes it again. */
#pragma once

#include "compiler/ir/rewrite.h"
#include "compiler/passes/tuning/tuner.h"
#include "compiler/program.h"

typedef struct {
    Compiler *c;
    const Tuner *tuner;
    Program *program;
    const EntryPoint *entry;
    const IrFunc *fn;
    IrRewriter plan;     /* its copies are the values that the stub has */
    const bool *is_host; /* by id */
    uint32_t *slots;     /* by id: one more than the slot's number, or 0 */
    uint32_t slot_count;
    IrNode *slot_memory; /* in the plan */
    IrNodes held;        /* in the plan: the scratch memory that is still needed at this point */
    bool has_mark, may_have_raised; /* see raising.h; the second, at this point */
    bool has_failed;
} Host;

enum { SLOT_BYTES = 8, THREADS_IN_BLOCK = 256 };

/* Gives `value` a slot if it has none, and returns the slot's offset. */
size_t slot_offset(Host *host, const IrNode *value);

/* In the plan: scratch memory, which lasts for as long as it is in `held`. */
IrNode *emit_scratch(Host *host, IrNode *bytes);

/* In the plan: calls the function `name` of runtime/stub/, for its int64 result. */
IrNode *ask_stub(Host *host, const Builtin *function, IrNodes args);

typedef struct {
    Host *host;
    IrRewriter rw; /* into the kernel */
    IrNodes arguments;
    Map parameters;        /* arguments to the kernel's parameters */
    IrNode *launch_number; /* in the kernel, if the call has a mark */
} Device;

Device *device_begin(Host *host, Span span);

/* The kernel's own copy of a value of the plan. */
IrNode *device_argument(Device *d, IrNode *in_plan);

/* Makes a value of the function, or all that `nodes` need from before them, available from the
 * builder's place on. Call these before opening any branch. */
IrNode *device_import(Device *d, const IrNode *value);
void device_import_for(Device *d, IrNodes nodes);

void device_copy(Device *d, IrNodes nodes);
void device_keep(Device *d, const IrNode *place, IrNode *value); /* stores it in the place's slot */

/* blockIdx * blockDim + threadIdx along an axis, as an int64. */
IrNode *device_index(Device *d, unsigned axis);
IrNode *device_position(Device *d, PositionKind kind, unsigned axis); /* as an int64 */
void device_barrier(Device *d);

/* Ends the kernel, and launches it in the plan unless the grid is empty. `shape` is the grid's x
 * and y and the block's x and y. Only a kernel that `is_hot` gets tuned variants. */
void device_launch(Device *d, IrNodes shape, bool is_hot);
