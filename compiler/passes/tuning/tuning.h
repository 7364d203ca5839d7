/* compiler/passes/tuning/tuning.h: the passes on one thread's code that the stub's knowledge of a
 * launch allows. Each takes a specialised kernel, decides by the switches and by costs, says what
 * it decided, and returns the kernel itself when it does nothing. None changes a result. */
#pragma once

#include "compiler/passes/tuner.h"

/* Drops the zeroing of each local array of which only written elements are read. */
IrFunc *drop_zero_fill(const Tuner *t, IrFunc *kernel);

/* In place: asks LLVM to unroll completely the short loops that index small local arrays. */
void keep_local_arrays_in_registers(const Tuner *t, IrFunc *kernel);

/* Tests once, before a loop nest, that its bounds tests, clamps and negative-index fix-ups will
 * all be idle, and then runs a copy without them. */
IrFunc *hoist_bounds_tests(const Tuner *t, IrFunc *kernel);

/* Divides by multiplying wherever the divisor is the same for the whole launch. Each of `divisors`
 * adds two parameters to the kernel, which add_divisor_arguments computes in a launch plan from
 * what it passes to the kernel otherwise. */
IrFunc *multiply_for_division(const Tuner *t, IrFunc *kernel, IrNodes *divisors);
void add_divisor_arguments(IrBuilder *plan, IrNodes divisors, IrNodes *launch);

/* The quotient of an int32 that is not negative, given what the stub has computed for the divisor.
 */
IrNode *divide_by_multiplying(IrBuilder *b, IrNode *n, IrNode *multiplier, IrNode *shift);

/* Computes before each loop the part of its addresses that no iteration changes, so that the copies
 * of its body that later passes make share it, and the cost model sees what an iteration really
 * costs.
 */
IrFunc *hoist_addresses(Arena *arena, IrFunc *kernel);

/* Where all threads compute the same costly values in a loop, has each lane of a warp compute those
 * of another iteration. */
IrFunc *share_uniform_work(const Tuner *t, IrFunc *kernel);

/* Unrolls innermost loops with the loads of several iterations first, so that they wait together.
 */
IrFunc *unroll_loops(const Tuner *t, IrFunc *kernel);
