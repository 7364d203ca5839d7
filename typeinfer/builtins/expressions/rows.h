/* typeinfer/builtins/expressions/rows.h: the typers of the rows in functions.c. Where numpy.c or
 * views.c has a row of the same name, that one keeps the calls that Numba accepts in a kernel. */
#pragma once

#include "typeinfer/builtins/expressions/expressions.h"
#include "typeinfer/builtins/table.h"

/* Which calls a row leaves to those rows. */
typedef enum {
    LEAVES_NONE,
    LEAVES_WHOLE,   /* reductions of a whole array, with at most a dtype */
    LEAVES_VECTORS, /* calls on vectors alone */
    LEAVES_PLAIN,   /* any call on arrays that exist already */
    LEAVES_OTHERS,  /* Python's own: calls on a vector, and any call but on one array */
} Leaves;

BuiltinTyper expand; /* calls the row's `prelude`, unless its `lowering.code` leaves the call */

/* These decline what another row does: arrays of records, one value to search for in an array, one
 * to put in a bin, and an array's own attribute. */
BuiltinTyper expand_for_numbers, expand_for_many, expand_unless_first_is_number,
    expand_unless_array;

BuiltinTyper expand_if_ordered; /* only a call that names an `order` */
BuiltinTyper index_grid;        /* `np.mgrid[...]` and its kin */
BuiltinTyper result_type;
