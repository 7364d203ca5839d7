/* compiler/passes/arrays/records.h: runs a loop with ordered updates (sites.h) in parallel.
 * The loop keeps its early code, and leaves a *record* of the inputs wherever it would run a site.
 * Records are numbered in the loop's order, sorted by a hash of their cell, and then *replayed*:
 *
 *     for i in range(n):             map i: bucket[i], cell[i], value[i] = k[i] % 251, k[i], x[i]
 *         a[k[i]] += x[i]     ->     order = stable sort of 0..n by bucket
 *                                    map b: for r in its part of order: a[cell[r]] += value[r]
 *
 * So each cell sees the very operations that it would have, in the same order. To bound the memory
 * for records, the loop goes in batches. */
#pragma once

#include "compiler/ir/rewrite.h"
#include "compiler/passes/arrays/sites.h"
#include "compiler/passes/arrays/sort.h"

/* A list with one field of each record. Sites share them where their types agree. */
typedef struct {
    const Type *type;
    IrNode *list;
} Field;

/* The records of one group in one batch. */
typedef struct {
    const Group *group;
    IrNode *each;           /* how many an iteration has room for; NULL in a ragged loop */
    IrNode *cursors, *base; /* there: each iteration's next number, and that of the batch's first */
    IrNode *buckets;        /* a prime; a record with that as its bucket was never made */
    IrNode *digits;         /* of that prime */
    Pairs pairs;            /* buckets and numbers */
    IrNode *cells, *sites;  /* lists of int64 and uint8, or NULL where they are not needed */
    VEC(Field) fields;
} Records;

typedef struct {
    const OrderedUpdates *updates;
    VEC(Records) records;
    IrOpenFor loop;
    IrNode *start, *count; /* the first value of the counter in this batch, and its iterations */
} Batch;

/* Whether this way is right for the values at hand, and unless `at_any_size`, whether it pays. */
IrNode *emit_suits_records(IrRewriter *rw, const OrderedUpdates *updates, bool at_any_size);

/* In a rewrite that has come to the loop. The caller then copies the iterations of the batch, with
 * rewrite_as_record in its hook. `identities` suit an iteration's carried values. */
Batch *begin_batch(IrRewriter *rw, const OrderedUpdates *updates, IrNodes identities);

/* Emits what replaces `node`, if that is late or has to do with a site. */
bool rewrite_as_record(IrRewriter *rw, const Batch *batch, const IrNode *node);

/* Whether a loop inside the one with these updates must not become parallel. */
bool numbers_records_in_order(const OrderedUpdates *updates, const IrNode *inner);

/* Takes what the batch's iterations have made of `batch->loop.carried`, and gives the results. */
IrNodes end_batch(IrRewriter *rw, Batch *batch, IrNodes carried);

/* replay.c */
void replay_records(IrRewriter *rw, const Records *records);
const Field *field_of(const Records *records, const Site *site, size_t input); /* or NULL */
