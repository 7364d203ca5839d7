/* compiler/analysis/index.h: integers as affine forms, and addresses as sums of indices times
 * strides. Every question about which element an access touches is asked through these. */
#pragma once

#include "compiler/analysis/ranges.h"
#include "compiler/analysis/variance.h"
#include "compiler/ir/rewrite.h"

/* What the questions about one function need. */
typedef struct {
    Arena *arena;
    const IrFunc *fn;
    Ranges ranges;
    Variances variances;
    bool sums_are_exact; /* 64-bit sums and small multiples are taken not to wrap */
} Indexing;

Indexing analyse_indices(Arena *arena, const IrFunc *fn);

enum { MOST_AFFINE_TERMS = 8 };

typedef struct {
    const IrNode *atom; /* any value that is not taken apart */
    Wide factor;        /* never 0 */
} AffineTerm;

/* `constant` plus the terms, exactly: `2 * (i + 1) - n` is 2 + 2 i - n, if none of that wraps. */
typedef struct {
    Wide constant;
    size_t count;
    AffineTerm terms[MOST_AFFINE_TERMS];
} Affine;

Affine affine_of(const Indexing *x, const IrNode *value);

/* Adds `factor` times `other`. False, leaving nonsense, if that takes too many terms. */
bool affine_add(Affine *sum, const Affine *other, Wide factor);
Wide affine_factor(const Affine *form, const IrNode *atom); /* 0 if it has no such term */
bool affine_equal(const Affine *a, const Affine *b);

/* It holds where all the forms of some clause are at least 0. */
typedef VEC(Affine) Clause;
typedef VEC(Clause) Condition;

/* Whether `a + gap <= b` follows from ranges and the bounds of loops. */
bool is_at_most(const Indexing *x, const Affine *a, Wide gap, const Affine *b);

/* The values of a `for`'s counter or a parallel operation's index: `start` and on, short of `stop`.
 */
typedef struct {
    const IrNode *start; /* NULL for 0 */
    const IrNode *stop;
    Wide step;     /* 0 if it is not a constant */
    int direction; /* the step's sign; 0 if that is not known */
} AxisBounds;

/* False for any other value. */
bool find_axis_bounds(const IrNode *value, AxisBounds *bounds);

typedef struct {
    IrNode *index, *stride;
    size_t scale;
} Term;

/* An address as `root`, plus `offset` bytes, plus the sum of the terms. */
typedef struct {
    IrNode *root;
    Wide offset;
    VEC(Term) terms;
    IrNode *address;
} Place;

Place locate(Arena *arena, IrNode *address);

/* The same, where no axis is broadcast. Adds to `conditions`, each once, the values from before
 * `boundary` that must then be true. */
Place locate_unbroadcast(Arena *arena, IrNode *address, const IrNode *boundary,
                         IrNodes *conditions);

/* Without the offset of a leaf inside its element. */
IrNode *element_of(IrNode *address);

/* Whether two places in one array can be compared axis by axis. Not so after a reshape, where
 * steps by one stride can make up for steps by another. */
bool have_common_axes(Place first, Place second);

/* Whether `stride` is `axis` times some steps, as in a slice of that axis. */
bool is_multiple_of(const IrNode *stride, const IrNode *axis);

/* Whether two strides may step along the same axis. */
bool shares_an_axis(const IrNode *stride, const IrNode *other);

/* How far an address moves when `axis` grows by one: `bytes`, times `stride` unless that is NULL.
 */
typedef struct {
    bool is_known;
    Wide bytes;
    IrNode *stride;
} Step;

/* `axis` is a counter, an index or the element's position, and `bit` is its variance. */
Step step_along(const Indexing *x, IrNode *address, const IrNode *axis, Variance bit);

typedef struct {
    IrNode *stride; /* NULL for 1 */
    Affine bytes;
} LinearTerm;

/* An address as `root` plus the sum of the terms, no two of which have the same stride. */
typedef struct {
    IrNode *root;          /* NULL if the address has no such form */
    VEC(LinearTerm) terms; /* the first is the one without a stride */
} LinearAddress;

LinearAddress linearise(const Indexing *x, IrNode *address);
IrNode *rewrite_address(IrRewriter *rw, LinearAddress address); /* whose parts have been copied */
bool linear_equal(LinearAddress a, LinearAddress b);

/* Whether `to` is what `from` will be once `counter` has grown by a constant, which is `*steps`. */
bool find_steps_between(LinearAddress from, LinearAddress to, const IrNode *counter, Wide *steps);

/* Of the indices in `address` that have one of these variances, the stride of the one whose axis
 * lies furthest in; or NULL. */
const IrNode *innermost_stride(const Indexing *x, IrNode *address, Variance bits);

/* Of two strides of one array: above 0 if the first one's axis lies further in. */
int compare_depths(const IrNode *first, const IrNode *second);

/* Greater for the stride of an axis that lies further in, among those of one array. */
Wide depth_of_axis(const IrNode *stride);

/* Which of two axes more of the accesses among `nodes` find adjacent elements along, if arrays are
 * in the order that their types suggest: above 0 for the first. */
int compare_adjacency(const Indexing *x, IrNodes nodes, const IrNode *first, const IrNode *second);

/* A parallel operation's indices. The last stays last unless more accesses are adjacent along
 * another.
 */
IrNodes adjacent_axis_last(const Indexing *x, const IrNode *op);

/* Whether the accesses of `inner` are no less adjacent along its last axis than along `outer`. */
bool is_adjacent_within(const Indexing *x, const IrNode *inner, const IrNode *outer);

/* Whether the next value of `axis` takes an access to another cache line, as far as its form shows.
 */
bool is_scattered_along(const Indexing *x, IrNode *address, const IrNode *axis);
