/* compiler/passes/tuning/tuner.h: the transformations that the stub's knowledge of a launch allows.
 * Each takes a specialised kernel, decides by the switches and a cost model, says what it decided,
 * and returns the kernel itself when it does nothing. None changes a result. */
#pragma once

#include "compiler/ir/build.h"

typedef struct {
    Arena *arena;
    Diags *diags; /* for remarks; NULL to keep quiet */
    const Tuning *tuning;
} Tuner;

bool is_forbidden(const Tuner *t, TuningKind kind);
bool is_forced(const Tuner *t, TuningKind kind);

/* A remark for --explain. */
void explain(const Tuner *t, TuningKind kind, Span span, const char *format, ...) PRINTF_LIKE(4);

/* Drops the zeroing of each local array of which only written elements are read. */
IrFunc *drop_zero_fill(const Tuner *t, IrFunc *kernel);

/* Exchanges the x axis of the launch with the axis along which the kernel's accesses are adjacent,
 * so that a warp's accesses coalesce. `*axis` becomes that axis, or 0. */
IrFunc *swap_axes(const Tuner *t, IrFunc *kernel, unsigned *axis);

/* Tests once, before a loop nest, that its bounds tests, clamps and negative-index fix-ups will
 * all be idle, and then runs a copy without them. */
IrFunc *hoist_bounds_tests(const Tuner *t, IrFunc *kernel);

/* Divides by multiplying wherever the divisor is the same for the whole launch. Each of `divisors`
 * adds two parameters to the kernel, which add_divisor_arguments computes in a launch plan from
 * what it passes to the kernel otherwise. */
IrFunc *multiply_for_division(const Tuner *t, IrFunc *kernel, IrNodes *divisors);
void add_divisor_arguments(IrBuilder *plan, IrNodes divisors, IrNodes *launch);

/* Computes before each loop the part of its addresses that no round changes, so that the copies
 * of its body that later passes make share it, and the cost model sees what a round really costs.
 */
IrFunc *hoist_addresses(Arena *arena, IrFunc *kernel);

typedef struct {
    unsigned blocks[2];    /* logical blocks in each physical one, along x and y */
    unsigned fill_percent; /* of the GPU that the smaller grid must fill, for it to pay off */
} Coarsening;

/* A kernel in which each thread does the work of its counterparts in several blocks, interleaved.
 * It has two more parameters, for the logical grid's x and y. NULL when there is none. */
IrFunc *coarsen(const Tuner *t, IrFunc *kernel, Coarsening *chosen);

/* Unrolls innermost loops with the loads of several rounds first, so that they wait together. */
IrFunc *unroll_loops(const Tuner *t, IrFunc *kernel);
