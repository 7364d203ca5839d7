/* The `_host` form of a function. Its arrays are copied to scratch memory, where they overlap just
 * as they did, and those that it writes are copied back. */
#pragma once

#include "runtime/stub/checks.h"
#include "runtime/stub/function.h"

/* An array argument. Each view is a pointer, its extents, and then any strides. */
typedef struct {
    const void *view; /* the caller's */
    void *copy;       /* of that view, for the plan */
    int is_written;
    pyk_span span;   /* with all that overlap it */
    uintptr_t shift; /* from the host to the device */
} pyk_host_array;

typedef struct {
    void *view; /* or, for a number, its place */
    int is_array, ndim;
    const int64_t *shape;
    const void *device;
    size_t bytes;
    void *made; /* for a view that came with no memory */
} pyk_host_result;

typedef struct {
    pyk_call *call;
    const pyk_rule *rules;
    pyk_host_array *arrays;
    size_t array_count;
    pyk_host_result *results;
    size_t result_count;
} pyk_host_call;

PYK_COLD char *pyk_data_of(const void *view) {
    char *data;
    memcpy(&data, view, sizeof data);
    return data;
}

PYK_TINY const int64_t *pyk_shape_of(const void *view) {
    return (const int64_t *)view + 1;
}

PYK_COLD pyk_span pyk_span_by_rule(const pyk_rule *rule, const void *view) {
    const int64_t *shape = pyk_shape_of(view);
    return pyk_span_of(pyk_data_of(view), rule->ndim, shape,
                       rule->kind == PYK_STRIDED ? shape + rule->ndim : NULL, rule->item_size,
                       rule->item_size);
}

/* A view with no memory has room for anything. */
PYK_COLD int64_t pyk_room_of(const void *view, int ndim) {
    const int64_t *shape = pyk_shape_of(view);
    for (int axis = 0; pyk_data_of(view) && axis < ndim; axis++)
        if (shape[axis] < 0) return 0;
    return pyk_data_of(view) ? pyk_count_elements(ndim, shape) : INT64_MAX;
}

PYK_COLD char *pyk_pinned_scratch(pyk_call *call, size_t bytes) {
    if (!bytes || !pyk_new_piece(call, bytes)) return NULL;
    pyk_piece *piece = &call->pieces[call->piece_count - 1];
    piece->is_pinned = 1;
    return piece->start;
}

PYK_COLD void *pyk_allocate_for_host(void *context, int number, int ndim, const int64_t *shape,
                                     size_t bytes) {
    pyk_host_call *host = (pyk_host_call *)context;
    pyk_host_result *result = &host->results[number];
    char *device = pyk_pinned_scratch(host->call, bytes);
    result->ndim = ndim, result->shape = shape, result->bytes = bytes, result->device = device;
    return device;
}

PYK_COLD void pyk_join_spans(pyk_host_array *arrays, size_t count) {
    for (size_t pair = 0; pair < count * count; pair++) {
        pyk_span *a = &arrays[pair / count].span, *b = &arrays[pair % count].span;
        if (!pyk_spans_meet(*a, *b) || (a->start == b->start && a->end == b->end)) continue;
        a->start = b->start = a->start < b->start ? a->start : b->start;
        a->end = b->end = a->end > b->end ? a->end : b->end;
        pair = 0;
    }
}

PYK_COLD pyk_status pyk_upload_array(pyk_host_call *host, pyk_host_array *array) {
    enum { PYK_WIDEST_ELEMENT = 16 };
    pyk_span span = array->span;
    const pyk_host_array *first = host->arrays;
    while (first->span.start != span.start) first++;
    array->shift = first->shift;
    if (first != array || span.start == span.end) return 0;
    size_t margin = span.start % PYK_WIDEST_ELEMENT, bytes = span.end - span.start;
    char *device = pyk_pinned_scratch(host->call, margin + bytes);
    if (!device) return host->call->status;
    array->shift = (uintptr_t)device + margin - span.start;
    return pyk_copy(device + margin, (const void *)span.start, bytes, NULL, 1);
}

PYK_COLD int pyk_are_one_view(const pyk_host_call *host, size_t i, size_t j) {
    const pyk_rule *a = &host->rules[i], *b = &host->rules[j];
    size_t words = 1 + (size_t)a->ndim * (a->kind == PYK_STRIDED ? 2 : 1);
    return a->kind == b->kind && a->ndim == b->ndim && a->item_size == b->item_size &&
           !memcmp(host->arrays[i].view, host->arrays[j].view, words * sizeof(int64_t));
}

/* For a function that passes its arguments straight to a kernel, where Numba would copy each. */
PYK_COLD pyk_status pyk_check_overlap(const pyk_host_call *host, int allows_one_view) {
    for (size_t pair = 0; pair < host->array_count * host->array_count; pair++) {
        size_t i = pair / host->array_count, j = pair % host->array_count;
        if (i != j && host->arrays[i].is_written &&
            pyk_spans_meet(pyk_span_by_rule(&host->rules[i], host->arrays[i].view),
                           pyk_span_by_rule(&host->rules[j], host->arrays[j].view)) &&
            !(allows_one_view && pyk_are_one_view(host, i, j)))
            return pyk_fail(PYK_E_ARG,
                            "%s overlaps %s, and a kernel is given both; pass a copy, or declare "
                            "them as `host_array` in --sig",
                            host->rules[i].name, host->rules[j].name);
    }
    return 0;
}

PYK_COLD pyk_status pyk_begin_on_host(pyk_host_call *host) {
    pyk_host_array *end = host->arrays + host->array_count;
    pyk_status status = 0;
    host->call->allocator.allocate = pyk_allocate_for_host;
    host->call->allocator.context = host;
    for (size_t i = 0; i < host->array_count; i++)
        host->arrays[i].span = pyk_span_by_rule(&host->rules[i], host->arrays[i].view);
    pyk_join_spans(host->arrays, host->array_count);
    for (pyk_host_array *array = host->arrays; !status && array < end; array++) {
        status = pyk_upload_array(host, array);
        pyk_set_pointer(array->copy,
                        (const void *)((uintptr_t)pyk_data_of(array->view) + array->shift));
    }
    return status;
}

/* From an array to the same places in another, or with no `to_stride` to a dense one. Returns the
 * end of that. */
PYK_HELPER char *pyk_copy_elements(char *to, const int64_t *to_stride, const char *from,
                                   const int64_t *stride, const int64_t *shape, int ndim,
                                   int64_t size) {
    if (!ndim) return (char *)memcpy(to, from, (size_t)size) + size;
    char *next = to;
    for (int64_t i = 0; i < *shape; i++)
        next = pyk_copy_elements(to_stride ? to + i * *to_stride * size : next,
                                 to_stride ? to_stride + 1 : NULL, from + i * *stride * size,
                                 stride + 1, shape + 1, ndim - 1, size);
    return next;
}

/* The elements of a view, at `device`, go to those same places at `to`, or else are packed there.
 * What lies between them may be another thread's. */
PYK_COLD pyk_status pyk_download_view(char *to, int packs, const pyk_rule *rule, const void *view,
                                      uintptr_t device) {
    pyk_span span = pyk_span_by_rule(rule, view);
    size_t bytes = span.end - span.start, before = (uintptr_t)pyk_data_of(view) - span.start;
    if (!bytes || rule->kind != PYK_STRIDED)
        return bytes ? pyk_copy(to, (const void *)device, bytes, NULL, 0) : 0;
    const int64_t *shape = pyk_shape_of(view), *stride = shape + rule->ndim;
    char *whole = (char *)malloc(bytes);
    if (!whole) return pyk_fail(PYK_OUT_OF_MEMORY, "%s: out of host memory", rule->name);
    pyk_status status = pyk_copy(whole, (const void *)(device - before), bytes, NULL, 0);
    if (!status)
        pyk_copy_elements(to, packs ? NULL : stride, whole + before, stride, shape, rule->ndim,
                          rule->item_size);
    free(whole);
    return status;
}

/* NULL if there is no memory for it. */
PYK_COLD char *pyk_memory_for(pyk_host_result *result) {
    if (!result->is_array) return (char *)result->view;
    if (pyk_data_of(result->view)) return pyk_data_of(result->view);
    return (char *)(result->made = malloc(result->bytes + !result->bytes));
}

/* The caller's views change only if all has gone well. */
PYK_COLD pyk_status pyk_hand_over(pyk_host_result *results, size_t count, pyk_status status) {
    for (pyk_host_result *result = results; result < results + count; result++) {
        if (status) free(result->made);
        if (status || !result->is_array) continue;
        if (result->made) pyk_set_pointer(result->view, result->made);
        for (int axis = 0; axis < result->ndim; axis++)
            ((int64_t *)result->view)[1 + axis] = result->shape[axis];
    }
    return status;
}

/* A field of an instance may have become a view of any argument. */
PYK_COLD void pyk_point_to_host(const pyk_host_call *host, void *copy) {
    for (const pyk_host_array *array = host->arrays; array < host->arrays + host->array_count;
         array++) {
        uintptr_t address = (uintptr_t)pyk_data_of(copy) - array->shift;
        if (address < array->span.start || address >= array->span.end) continue;
        pyk_set_pointer(copy, (const void *)address);
        return;
    }
}

/* `status` is that of the plan. */
PYK_COLD pyk_status pyk_end_on_host(pyk_host_call *host, const pyk_module *module,
                                    pyk_status status) {
    if (status && status != PYK_STOPPED) return status;
    status = pyk_sync(module, NULL, NULL);
    for (size_t i = 0; !status && i < host->array_count; i++) {
        const pyk_host_array *array = &host->arrays[i];
        char *data = pyk_data_of(array->view);
        if (array->is_written)
            status = pyk_download_view(data, 0, &host->rules[i], array->view,
                                       (uintptr_t)data + array->shift);
        pyk_point_to_host(host, array->copy);
    }
    for (pyk_host_result *result = host->results;
         !status && result < host->results + host->result_count; result++) {
        char *to = pyk_memory_for(result);
        if (!to) status = pyk_fail(PYK_OUT_OF_MEMORY, "%s: out of host memory", host->call->entry);
        if (to && result->bytes) status = pyk_copy(to, result->device, result->bytes, NULL, 0);
    }
    return pyk_hand_over(host->results, host->result_count, status);
}

/* A dense copy of a handle's array. */
PYK_COLD pyk_status pyk_download_field(const pyk_module *module, const pyk_rule *rule,
                                       const void *field, void *view) {
    if (!view) return pyk_fail(PYK_E_ARG, "%s: result is NULL", rule->name);
    int64_t elements =
        pyk_data_of(field) || rule->ndim ? pyk_count_elements(rule->ndim, pyk_shape_of(field)) : 0;
    pyk_host_result result = {
        view, 1, rule->ndim, pyk_shape_of(field), NULL, (size_t)(elements * rule->item_size), NULL};
    if (elements > pyk_room_of(view, rule->ndim))
        return pyk_fail(PYK_E_TOO_SMALL, "%s needs room for %lld elements", rule->name,
                        (long long)elements);
    char *to = pyk_memory_for(&result);
    pyk_status status = to ? pyk_sync(module, NULL, NULL)
                           : pyk_fail(PYK_OUT_OF_MEMORY, "%s: out of host memory", rule->name);
    if (!status && elements)
        status = pyk_download_view(to, 1, rule, field, (uintptr_t)pyk_data_of(field));
    return pyk_hand_over(&result, 1, status);
}
