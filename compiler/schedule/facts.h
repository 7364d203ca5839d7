/* compiler/schedule/facts.h: what a variant assumes about a launch.
 * One list of facts both specialises the kernel and generates the stub's guard for it, so the two
 * cannot drift apart. Facts concern only extents, strides, byte ranges, launch dimensions and
 * scalar arguments, never the data. */
#pragma once

#include "compiler/analysis/alias.h"
#include "compiler/analysis/ranges.h"
#include "compiler/ir/build.h"

typedef enum {
    FACT_IN_RANGE, /* `leaf` lies in `range` */
    FACT_THREADS,  /* the threads along x number at most `range.high` */
    FACT_LAUNCH,   /* the plan's parameter `leaf`, a launch dimension, lies in `range` */
    FACT_DISJOINT, /* the arrays of `pair` share no byte */
} FactKind;

typedef struct {
    FactKind kind;
    size_t leaf;
    Range range;
    Disjoint pair;
} Fact;

typedef struct {
    VEC(Fact) list;
    bool separates_arrays; /* every written array is disjoint from all others */
} Facts;

/* Facts that ordinary launches satisfy and that help this kernel. */
Facts choose_facts(Arena *arena, const IrFunc *kernel, const Interface *interface);

/* The kernel under `facts`, taking the interface's arguments instead of its leaves. */
IrFunc *specialise(Arena *arena, const IrFunc *kernel, const Interface *interface, Facts facts);

/* Adds a parameter for each argument, and returns all the leaves. */
IrNodes add_interface_parameters(IrBuilder *b, const Interface *interface);

/* In a launch plan: whether all the facts hold. `launch` is the plan's first parameters. */
IrNode *emit_guard(IrBuilder *b, Facts facts, IrNodes launch, IrNodes leaves);
IrNode *emit_are_apart(IrBuilder *b, Disjoint pair, IrNodes leaves);
IrNode *emit_has_gaps(IrBuilder *b, Buffer array, IrNodes leaves); /* between its elements */
