/* compiler/ir/compare.h: whether two operations, or two whole functions, do the same. */
#pragma once

#include "compiler/ir/ir.h"

/* What an operation has beside its op, type and operands. Callees are not part of it. */
uint64_t ir_attribute(const IrNode *node);

uint64_t ir_hash_value(const IrNode *value); /* of a constant's bits, or else its id */

/* Alike but for their names, and the places of all but their raises. Both must be fresh from a
 * rewrite, so that their ids can agree. */
bool ir_functions_equal(const IrFunc *a, const IrFunc *b);
uint64_t ir_hash_function(const IrFunc *fn);
