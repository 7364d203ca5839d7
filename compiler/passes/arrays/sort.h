/* compiler/passes/arrays/sort.h: a stable radix sort, written in maps, reduces and scans, so that
 * every schedule and both targets run it as they do any other array code. */
#pragma once

#include "compiler/ir/parallel.h"

enum { DIGIT_BITS = 4 };

/* Two dense arrays, with room to spare. The keys are unsigned, and the items uint32. */
typedef struct {
    const Type *key_type;
    IrNode *keys, *items;
    IrNode *count; /* an int64 below 2**31 */
} Pairs;

Pairs allocate_pairs(IrBuilder *b, const Type *key_type, IrNode *count);

/* Orders them by the lowest `digits` digits of their keys, and keeps the order of equal ones. The
 * arrays that were given are overwritten, and the result may be those or new ones. */
Pairs sort_pairs(IrBuilder *b, Pairs pairs, IrNode *digits);

/* Of sorted pairs: a new uint32 array that has, for each key from 0 to `last`, how many are less.
 */
IrNode *find_key_starts(IrBuilder *b, Pairs sorted, IrNode *last);

/* A new dense array with one axis, and its elements. */
IrNode *allocate_list(IrBuilder *b, const Type *type, IrNode *count);
IrNode *load_from_list(IrBuilder *b, const Type *type, IrNode *list, IrNode *index);
void store_in_list(IrBuilder *b, IrNode *list, IrNode *index, IrNode *value);

/* A new list, in which each item is the sum of the earlier ones of this. */
IrNode *sum_earlier_items(IrBuilder *b, const Type *type, IrNode *list, IrNode *count);
