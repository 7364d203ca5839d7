/* compiler/schedule/fields.h: arrays of small structs, such as `[n, 3]`, `[x, y, 9]` or RGB.
 * A point of a map has a *struct* in an array if its accesses there differ only by constants and
 * by the counters of short loops. The adjacent elements that they span are its *fields*. */
#pragma once

#include "compiler/schedule/emitter.h"

typedef struct {
    const IrNode *anchor; /* one of its accesses: a store, if there is any */
    const Type *type;     /* of each field */
    unsigned count;       /* of fields: from 2 to 32 */
    LinearAddress address;
    int64_t anchor_offset; /* in bytes from that, with all counters at 0 */
    Step step;             /* to the next point's, which may be unknown */
    Map fields;            /* has its accesses; if it is written, nothing else touches its array */

    /* With a bit for each field. The last two hold whichever way a point goes. */
    uint32_t maybe_stored, stored, loaded;
} Struct;
typedef VEC(Struct) Structs;

Structs find_structs(const Work *work);

static inline uint32_t all_fields(const Struct *s) {
    return UINT32_MAX >> (32 - s->count);
}

static inline int64_t bytes_of_struct(const Struct *s) {
    return s->count * (int64_t)s->type->size;
}

/* Whether the plan can find that the structs of neighbouring points lie side by side. */
bool may_be_adjacent(const Struct *s);

/* In a rewrite that has come to `access`, as an int64. */
IrNode *number_of_field(IrRewriter *rw, const Struct *s, const IrNode *access);
