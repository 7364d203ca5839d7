/* compiler/ufunc.h: one signature of a ufunc, gufunc or `cuda.reduce` function, and its plans.
 * Ranks are known only at run time. So runtime/stub/ufunc/ first merges the axes of a call and cuts
 * it into pieces, and then runs a plan for each. */
#pragma once

#include "compiler/ir/ir.h"

/* The stub's writer checks these against runtime/stub/ufunc/limits.h. */
enum {
    UFUNC_MOST_OPERANDS = 32,
    UFUNC_MOST_DIMENSIONS = 32, /* named in a layout, counting repeats */
    UFUNC_KERNEL_AXES = 5,      /* that one launch covers */
};

typedef VEC(size_t) CoreAxes; /* indices among the ufunc's `dimensions` */

typedef struct {
    Symbol name;
    const Type *type; /* as the function takes or returns it: a number or an array */
    const Type *element;
    const Type *batch; /* a dense array of its cores */
    CoreAxes core;
    bool is_written;
} UfuncOperand;

typedef struct Ufunc {
    VEC(UfuncOperand) operands; /* the inputs, then the outputs */
    size_t input_count;
    const char *layout; /* of a gufunc; else NULL */
    Strings dimensions;
    bool only_reduces;   /* `cuda.reduce` */
    bool is_reorderable; /* a reduction may take its terms in any order */

    bool needs_operands_apart; /* its array expressions cannot work in place */

    IrFunc *map_plan, *reduce_plan; /* either may be NULL */
} Ufunc;
