/* compiler/passes/arrays/forms.h: the form of parallel nest that one launch can run.
 *
 *     for each output:            any number of parallel loops, with only light operations between
 *         prologue                which writes nothing, if there is a fold
 *         for each term: fold     any number of loops of one combiner, likewise
 *         epilogue
 *
 * Parallel loops anywhere else inside it run in order, in one thread. */
#pragma once

#include "compiler/ir/ir.h"

typedef struct {
    IrNodes outputs, terms; /* the loops, outermost first */
    IrNodes prologue;       /* from all levels; the whole body if there is no fold */
    IrNodes round;          /* from all levels of the fold, without the combining */
    IrNodes epilogue;
    IrNodes contribution;
    IrFunc *combiner;
} NestForm;

/* Pure, or a load that the nest's own writes cannot change: any thread may repeat it. */
bool is_light(const IrNode *node);

/* A parallel loop with enough rounds, or loops inside, to be worth many threads. */
bool is_heavy(const IrNode *node);
bool holds_heavy_loop(IrNodes nodes);

/* Whether `node`, which stands directly in `loop`, can be spread over threads along with it. */
bool can_spread_within(const IrNode *loop, const IrNode *node);

/* Whether `node` may come before `inner` in the same launch. */
bool can_precede(const IrNode *node, const IrNode *inner);

/* Whether the fold `inner` gives `loop` its contribution, so that the two are one fold. */
bool continues_fold(const IrNode *loop, const IrNode *inner);

/* The call that ends each round of a parallel loop that carries something. */
IrNode *combining_call(const IrNode *loop);

/* `nest` is a heavy loop that flatten_nests has been through. */
NestForm form_of(Arena *arena, IrNode *nest);
