/* compiler/analysis/presburger.h: two iterations of a loop, as a set of integer points for isl.
 * Each value that is not taken apart becomes a variable: one that both *sides* share if the loop
 * does not change it, and else one for each side. Sums, multiples, minima, maxima, selects, and
 * quotients and remainders by constants are exact. isl works under a limit, past which every set is
 * NULL; its functions pass that on. */
#pragma once

#include <isl/aff.h>
#include <isl/set.h>

#include "compiler/analysis/index.h"

typedef struct {
    const IrNode *value;
    isl_id *id;
    bool is_shared;
} Variable;

typedef struct {
    const Indexing *x;
    Variance moving; /* the axes along which the sides may differ */
    isl_ctx *isl;
    VEC(Variable) variables;
    Map known[2];     /* on each side: a value to its isl_pw_aff */
    isl_set *facts;   /* the ranges and bounds of all the variables so far */
    unsigned budget;  /* of values to take apart */
    bool met_unknown; /* one that the loop changes could not be taken apart */
} Pair;

Pair pair_begin(const Indexing *x, const IrNode *loop_or_parallel);
void pair_end(Pair *p);

/* The caller owns what these return. */
isl_pw_aff *pair_constant(Pair *p, Wide value);
isl_pw_aff *pair_value(Pair *p, size_t side, const IrNode *value);
isl_pw_aff *pair_affine(Pair *p, size_t side, const Affine *form);
isl_set *pair_condition(Pair *p, size_t side, const IrNode *condition);

/* Adds the fact that the index which a `wrap` is given lies inside its axis. */
void pair_assume_inside(Pair *p, size_t side, const IrNode *wrap);

/* Takes `meaning` for what `value` is on that side. */
void pair_bind(Pair *p, size_t side, const IrNode *value, isl_pw_aff *meaning);

/* Where the points of `set` lie, seen in just the variables for which `keeps` holds. */
typedef bool VariableFilter(const Variable *variable, const void *context);
isl_set *pair_project(const Pair *p, isl_set *set, VariableFilter *keeps, const void *context);

/* A condition that holds on all of `set`, which it frees, and perhaps elsewhere. False if that
 * would be too long. */
bool pair_describe(const Pair *p, isl_set *set, Condition *condition);
