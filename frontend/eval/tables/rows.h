/* frontend/eval/tables/rows.h: the commonest arithmetic of tables, a row at a time. */
#pragma once

#include "frontend/eval/number.h"

/* Elements along an array's last axis. */
typedef struct {
    char *at;      /* NULL for a number, which stands for each element */
    int64_t step;  /* in bytes */
    Number number; /* for an array, a NumPy scalar of its type */
} Row;

/* Fills `count` elements of `to` from two operands, with what `number_binary` or `number_compare`
 * would give, but many times faster. False, with nothing written, for other operators and types. */
bool row_binary(Operator op, const Row *to, const Row *operands, int64_t count);
