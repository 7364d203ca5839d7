/* compiler/ir/stub_calls.h: what the stub itself does between the steps of an array function. Each
 * is a builtin: one that is lowered to a function of the stub, as a call of cuFFT is, or a launch.
 */
#pragma once

#include "compiler/ir/ir.h"

/* Of one that works on arrays. Nothing is moved across it, and no kernel can hold it. */
enum { EFFECTS_OF_STUB_WORK = EFFECT_READS | EFFECT_WRITES | EFFECT_ORDERS | EFFECT_OUTSIDE };

/* Its operands are those of a kernel's plan (compiler/program.h), but with all the leaves. Launches
 * of one kernel with the same types share one of these, and so their code. */
typedef struct {
    Builtin builtin; /* LOWER_LAUNCH */
    const IrFunc *typed;
    Symbols names;
    Types parameters; /* with MARKS_OF_ARRAYS */
    KernelOptions options;
    bool is_debugged;           /* so Numba raises its exception at the launch */
    struct EntryPoint *planned; /* see compiler/entry/launches.h */
    const IrFunc *prepared;     /* once it is planned */
    bool is_map;                /* a map can stand for its launch */
} KernelLaunch;

static inline KernelLaunch *launch_of(const IrNode *node) {
    return ir_is_lowered_as(node, LOWER_LAUNCH) ? (KernelLaunch *)node->as.builtin : NULL;
}

/* Of a planned kernel. */
static inline bool launch_may_raise(const IrNode *node) {
    return launch_of(node) && (ir_block_effects(launch_of(node)->prepared->body) & EFFECT_RAISES);
}

static inline bool is_stub_call(const IrNode *node) {
    return ir_is_lowered_as(node, LOWER_HOST) || ir_is_lowered_as(node, LOWER_LAUNCH);
}

static inline bool is_stub_work(const IrNode *node) {
    return is_stub_call(node) && (node->as.builtin->effects & EFFECT_WRITES);
}
