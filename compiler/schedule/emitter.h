/* compiler/schedule/emitter.h: what every schedule builds its kernel and its launch with. */
#pragma once

#include "compiler/ir/rewrite.h"
#include "compiler/schedule/schedule.h"
#include "compiler/schedule/variants.h"
#include "compiler/schedule/words.h"

enum { THREADS_IN_BLOCK = 256 };

typedef struct {
    const Work *work;
    Launcher *launcher;
    IrBuilder *plan;
    IrRewriter rw;     /* from the stage into the kernel */
    IrNodes arguments; /* in the plan: those of the stage, and then those that were added */
} Emitter;

/* A kernel with the stage's parameters and all that comes before its map. */
Emitter *emitter_begin(const Work *work, Launcher *launcher);

/* Whether the plan can compute a value of the stage; and that value there. */
bool is_known_in_plan(const IrNode *value);
IrNode *in_plan(Emitter *e, const IrNode *value);
bool is_known_at_origin(const Work *work, const IrNode *value); /* given the map's indices too */

/* The kernel's own copy of a value of the plan. */
IrNode *in_kernel(Emitter *e, IrNode *value_in_plan);
IrNode *small_in_kernel(Emitter *e, IrNode *value_in_plan); /* an int64 that fits in 16 bits */

/* In the plan: how many values an index or a counter from 0 takes, and the product for several. */
IrNode *extent_in_plan(Emitter *e, const IrNode *index);
IrNode *points_in_plan(Emitter *e, IrNodes indices);
IrNode *iterations_in_plan(Emitter *e, const IrNode *loop); /* at the origin; below 1 for none */

/* Gives `indices` the values of the point that is `number` among theirs, in C order. */
void set_indices(Emitter *e, IrNodes indices, IrNode *number);

/* Gives each thread the point of its number, and opens the `if` that it has one. */
IrOpenIf begin_own_point(Emitter *e);

/* As int64. The second is blockIdx.x * blockDim.x + threadIdx.x. */
IrNode *emit_position(Emitter *e, PositionKind kind, unsigned axis);
IrNode *emit_thread_number(Emitter *e);

void emit_barrier(Emitter *e);
IrNode *emit_shared_memory(Emitter *e, size_t bytes); /* dynamic, for 0 */
IrNode *emit_local_memory(Emitter *e, size_t bytes, size_t alignment);

/* The bytes of a step, in the kernel and in the plan. */
IrNode *step_in_kernel(IrRewriter *rw, Step step);
IrNode *step_in_plan(Emitter *e, Step step);

/* Whether an access with this step may find its elements side by side. */
bool may_be_dense(Step step, const Type *type);

/* One iteration of the map as a function. It takes the map's indices and then `*free_values`, which
 * are what it needs from before the map. `hook` may change it on the way, as in any rewrite, and
 * may have more addresses as the last parameters. */
IrFunc *outline_iteration(const Work *work, IrRewriteHook *hook, void *context,
                          IrNodes *free_values, size_t more_addresses);

/* Whether a thread can go on to wait for others after any iteration of the map. */
bool can_outlast_iteration(const Work *work);

/* Copies one iteration, whose indices have been set. An exception in it is recorded, and ends only
 * the iteration. `replace` sees each operation first, as a rewriter's hook does. */
typedef bool Replacer(void *context, const IrNode *node);
void emit_iteration(Emitter *e, Replacer *replace, void *context);

/* The address of a variable of the thread's own, which starts with that value. */
IrNode *emit_variable_of(Emitter *e, IrNode *initial);

/* Left to save registers, ptxas would space out loads that are meant to wait together. */
void allow_registers(Emitter *e, unsigned threads, unsigned blocks_on_multiprocessor);

/* The variant that a schedule counts as where it is tried before another. */
VariantKind tuned_variant(const Work *work);
Wishes tuned_only(const Work *work); /* just that one */
bool is_optimising(const Work *work);

/* The CPU gains nothing from most schedules, and gets them only when they are forced. */
bool is_for_this_target(const Work *work, TuningKind kind);

typedef struct {
    IrNode *blocks, *parts; /* the grid's x, and its y or NULL */
    int64_t threads;
    IrNode *shared_bytes;    /* dynamic; or NULL */
    IrNode *pays;            /* NULL unless the schedule is tried before another */
    IrNode *threads_in_plan; /* in place of `threads`; or NULL */
} LaunchShape;

/* Ends the kernel and launches it in the plan, unless the grid is empty. With `is_last`, the plan
 * then goes on after the launcher's scope. */
void emitter_launch(Emitter *e, LaunchShape shape, Wishes wishes, bool is_last);
