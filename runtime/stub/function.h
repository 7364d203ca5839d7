/* One call of an array function. Its plan runs twice: a dry run, which launches nothing, checks the
 * shapes and measures the results and the scratch memory, and then comes the real thing. */
#pragma once

#include "runtime/stub/call.h"
#include "runtime/stub/crews.h"
#include "runtime/stub/spans.h"

/* Waits for the eight bytes of a slot. */
PYK_HELPER int64_t pyk_fetch(pyk_call *call, const void *slot) {
    int64_t bits = 0;
    call->status = call->is_dry_run ? (pyk_status)PYK_STOPPED
                                    : pyk_copy(&bits, slot, sizeof bits, call->stream, 0);
    return bits;
}

/* Where work may follow a raise, a mark in device memory holds the number of the step that
 * raised, or else all ones. Later steps see it, and do nothing. */
PYK_HELPER int64_t pyk_clear_mark(pyk_call *call, const void *mark) {
    if (!call->is_dry_run)
        call->status = pyk_set_bytes((void *)(uintptr_t)mark, 0xFF, sizeof(uint64_t), call->stream);
    return 0;
}

PYK_HELPER uint64_t pyk_number_step(pyk_call *call) {
    return call->steps++;
}

/* The slot follows the mark, so one copy brings both. */
PYK_HELPER int64_t pyk_fetch_unless_raised(pyk_call *call, const void *slot) {
    int64_t both[2] = {0, 0};
    if (!call->is_dry_run)
        call->status = pyk_copy(both, (const int64_t *)slot - 1, sizeof both, call->stream, 0);
    if (!call->status && both[0] != -1) call->status = (pyk_status)PYK_STOPPED;
    return both[1];
}

/* A kernel of the user's sets no mark, so its exception is looked for in the module's record. */
PYK_HELPER int64_t pyk_await_faults(pyk_call *call, const pyk_module *module) {
    call->status =
        call->is_dry_run ? (pyk_status)PYK_STOPPED : pyk_sync(module, call->stream, NULL);
    return 0;
}

/* What a kernel has raised came before the stub's own failure, and must not be left for a later
 * call. */
PYK_COLD pyk_status pyk_first_failure(pyk_call *call, const pyk_module *module, pyk_status own) {
    int is_own = own == PYK_E_ARG || own == PYK_E_TOO_SMALL || own == PYK_OUT_OF_MEMORY;
    pyk_status earlier = is_own ? pyk_sync(module, call->stream, NULL) : 0;
    return earlier ? earlier : own;
}

/* A negative one is told as 0: the call will raise when it gets there. */
PYK_HELPER int64_t pyk_note_extent(pyk_call *call, int64_t number, int64_t extent) {
    return call->extents[number] = extent < 0 ? 0 : extent;
}

/* For a field of any pointer type. */
PYK_HELPER void pyk_set_pointer(void *field, const void *address) {
    memcpy(field, &address, sizeof address);
}

/* Sizes stop growing at more than any memory has. */
PYK_HELPER int64_t pyk_checked_product(int64_t x, int64_t y) {
    const int64_t huge = INT64_C(1) << 62;
    int64_t product;
    return pyk_checked_multiply(x, y, &product) || product > huge || product < 0 ? huge : product;
}

PYK_COLD pyk_status pyk_wrong_result(const char *name, int axis, int64_t given, int64_t needed) {
    return pyk_fail(PYK_E_ARG, "%s has %lld elements along axis %d, and must have %lld", name,
                    (long long)given, axis, (long long)needed);
}

PYK_HELPER pyk_status pyk_check_result(const char *name, int ndim, const int64_t *given,
                                       const int64_t *needed) {
    for (int axis = 0; axis < ndim; axis++)
        if (given[axis] != needed[axis])
            return pyk_wrong_result(name, axis, given[axis], needed[axis]);
    return 0;
}

PYK_HELPER int64_t pyk_count_elements(int ndim, const int64_t *shape) {
    int64_t count = 1;
    for (int axis = 0; axis < ndim; axis++) count = pyk_checked_product(count, shape[axis]);
    return count;
}

/* Its extents have been noted, from `first` on. */
PYK_COLD const void *pyk_place_result(pyk_call *call, int64_t result, int64_t first, int64_t ndim,
                                      int64_t item_size) {
    const int64_t *shape = call->extents + first;
    const pyk_destination *given = call->results ? &call->results[result] : NULL;
    int64_t elements = pyk_count_elements((int)ndim, shape),
            bytes = pyk_checked_product(elements, item_size);
    if (given && elements > given->room)
        call->status =
            pyk_fail(PYK_E_TOO_SMALL, "%s: result %d needs room for %lld elements, and has %lld",
                     call->entry, (int)result, (long long)elements, (long long)given->room);
    if (call->status || call->is_dry_run) return NULL;
    if (!call->allocator.allocate) return given ? given->data : NULL;
    const void *memory = call->allocator.allocate(call->allocator.context, (int)result, (int)ndim,
                                                  shape, (size_t)bytes);
    if (!memory && bytes && !call->status)
        call->status =
            pyk_fail(PYK_OUT_OF_MEMORY, "%s: there is no memory for the %lld bytes of result %d",
                     call->entry, (long long)bytes, (int)result);
    return memory;
}

PYK_HELPER int64_t pyk_has_allocator(const pyk_call *call) {
    return call->allocator.allocate != NULL;
}

/* The last `results` of the spans must be apart from all the others. */
PYK_HELPER pyk_status pyk_check_results_apart(const char *entry, const pyk_span *spans,
                                              const char *const *names, size_t count,
                                              size_t results) {
    for (size_t result = count - results; result < count; result++)
        for (size_t other = 0; other < result; other++)
            if (pyk_spans_meet(spans[result], spans[other]))
                return pyk_fail(PYK_E_ARG, "%s: %s overlaps %s", entry, names[result],
                                names[other]);
    return 0;
}
