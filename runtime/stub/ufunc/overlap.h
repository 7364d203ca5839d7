/* Whether two views share a byte. Views that only interleave, as a[::2] and a[1::2] do, share none.
 * Counting up from one's lowest byte and down from the other's highest, they meet if the distance
 * between those is a sum of whole steps along their axes, give or take the size of the elements. */
#pragma once

#include "runtime/stub/spans.h"
#include "runtime/stub/ufunc/operands.h"

typedef struct {
    uint64_t step, most;
} pyk_term;

typedef struct {
    pyk_term terms[2 * PYK_MOST_AXES]; /* by falling step */
    int count, patience;
    uint64_t slack;
} pyk_meeting;

PYK_HELPER pyk_span pyk_span_of_view(const pyk_view *view) {
    return pyk_span_of((const void *)view->data, view->ndim, view->shape, view->stride, 1,
                       view->type->size);
}

PYK_COLD void pyk_add_terms(pyk_meeting *m, const pyk_view *view) {
    for (int axis = 0; axis < view->ndim; axis++) {
        pyk_term term = {(uint64_t)pyk_magnitude(view->stride[axis]),
                         (uint64_t)view->shape[axis] - 1};
        int at = 0;
        while (at < m->count && m->terms[at].step > term.step) at++;
        if (at < m->count && m->terms[at].step == term.step) {
            m->terms[at].most += term.most;
        } else if (term.step) {
            memmove(m->terms + at + 1, m->terms + at, (size_t)(m->count++ - at) * sizeof term);
            m->terms[at] = term;
        }
    }
}

PYK_HELPER uint64_t pyk_common_divisor(uint64_t x, uint64_t y) {
    return y ? pyk_common_divisor(y, x % y) : x;
}

/* The problem is hard in general, so after a while the answer is yes. */
PYK_COLD int pyk_can_cover(pyk_meeting *m, int first, uint64_t distance) {
    if (first == m->count || m->patience-- <= 0) return distance <= m->slack || m->patience < 0;
    pyk_term term = m->terms[first];
    uint64_t rest = m->slack, divisor = term.step;
    for (int i = first + 1; i < m->count; i++) {
        rest += m->terms[i].step * m->terms[i].most;
        divisor = pyk_common_divisor(divisor, m->terms[i].step);
    }
    if (distance % divisor > m->slack) return 0;
    for (uint64_t steps = distance > rest ? (distance - rest - 1) / term.step + 1 : 0;
         steps <= term.most && steps <= distance / term.step; steps++)
        if (pyk_can_cover(m, first + 1, distance - steps * term.step)) return 1;
    return 0;
}

PYK_HELPER int pyk_views_overlap(const pyk_view *a, const pyk_view *b) {
    pyk_span first = pyk_span_of_view(a), second = pyk_span_of_view(b);
    if (!a->data || !b->data || !pyk_spans_meet(first, second)) return 0;
    pyk_meeting m;
    m.count = 0;
    m.patience = 100000;
    m.slack = (uint64_t)(a->type->size + b->type->size - 2);
    pyk_add_terms(&m, a);
    pyk_add_terms(&m, b);
    return pyk_can_cover(&m, 0, second.end - 1 - first.start);
}

/* Whether they are the same elements in the same places, once broadcast. */
PYK_HELPER int pyk_views_coincide(const pyk_view *a, const pyk_view *b) {
    int same =
        a->data == b->data && a->type->size == b->type->size && a->type->rank == b->type->rank;
    for (int i = 1; same && (i <= a->ndim || i <= b->ndim); i++)
        same = (i <= a->ndim ? a->stride[a->ndim - i] : 0) ==
               (i <= b->ndim ? b->stride[b->ndim - i] : 0);
    return same;
}
