/* compiler/schedule/variants.h: the forms of one kernel, and how a launch plan chooses among them.
 * This is the part of a schedule that concerns threads alone, so kernels that keep their own launch
 * have it too. */
#pragma once

#include "compiler/passes/tuner.h"
#include "compiler/schedule/facts.h"

typedef struct {
    unsigned blocks[2];    /* logical blocks in each physical one, along x and y */
    unsigned fill_percent; /* of the GPU that the smaller grid must fill, for it to pay off */
} Coarsening;

enum { LONGEST_GRID_AXIS = 65535 }; /* but for x */

typedef struct {
    unsigned axis;  /* that takes the place of x; or 0 */
    bool is_folded; /* x goes to y and z, and its blocks are one more parameter */
} Exchange;

typedef struct {
    VariantKind kind;
    IrFunc *fn;
    Facts facts;
    /* How its launch differs from the one that was asked for, in this order. */
    Exchange exchange;
    IrNodes divisors;
    Coarsening coarsening; /* zero for none */
} Variant;

/* From the least to the most preferred. */
typedef VEC(Variant) Variants;

enum {
    FORM_PLAIN = 1 << 0,  /* assumes nothing */
    FORM_TUNED = 1 << 1,  /* assumes facts, and has the tuning passes */
    FORM_COARSE = 1 << 2, /* that, and coarsened */
    FORMS_ALL = FORM_PLAIN | FORM_TUNED | FORM_COARSE,
};

typedef struct {
    unsigned forms;
    VariantKind least, most; /* a form's usual kind is brought within these; a `most` of 0 is any */
    unsigned unrolling;      /* of every loop that can be, unless a switch says otherwise; or 0 */
    unsigned lanes;          /* of a coarse form, likewise */
    bool shares_arrays;      /* its threads also copy what the marked accesses touch */
    bool is_aloud;           /* it has remarks */
} Wishes;

/* `kernel` takes the interface's leaves, and its variants the interface's arguments. */
Variants make_variants(Compiler *c, const IrFunc *kernel, const Interface *interface,
                       Wishes wishes);

/* Names them after `symbol`, and adds them to the program. */
void add_variants(Arena *arena, Program *program, const EntryPoint *entry, Variants variants,
                  const char *symbol);

typedef struct {
    IrNodes launch;       /* as for IR_LAUNCH */
    IrNodes leaves;       /* of the interface */
    IrNode *pays;         /* NULL if any variant but a coarsened one does */
    IrNodes tuned_launch; /* in place of `launch` for all but the general variant; or empty */
} Request;

/* In a plan: launches the best variant that may run, if there is one, and then leaves `done`. */
void launch_best_variant(IrBuilder *plan, Variants variants, Request request, IrNode *done);

IrNode *emit_resident_threads(IrBuilder *plan); /* that the GPU can hold at once */
IrNode *emit_shared_limit(IrBuilder *plan);     /* the bytes that a block can have on it */

/* In a plan: whether that many threads would keep this share of the GPU busy. */
IrNode *emit_fills_gpu(IrBuilder *plan, IrNode *threads, unsigned percent);

/* swap_axes.c: exchanges the x axis of the launch with the axis along which the kernel's accesses
 * are adjacent, so that a warp's accesses coalesce. */
IrFunc *swap_axes(const Tuner *t, IrFunc *kernel, Exchange *exchange);
void add_exchange_facts(Arena *arena, Facts *facts, Exchange exchange); /* the hardware's limits */
void exchange_in_launch(IrBuilder *plan, Exchange exchange, IrNodes *launch);

/* coarsen.c: a kernel in which each thread does the work of its counterparts in several blocks,
 * interleaved. It has two more parameters, for the logical grid's x and y. NULL if there is none.
 */
IrFunc *coarsen(const Tuner *t, IrFunc *kernel, Coarsening *chosen);
