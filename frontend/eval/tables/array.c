#include "frontend/eval/tables/array.h"

int64_t array_size(const HostArray *array) {
    int64_t size = 1;
    for (size_t axis = 0; axis < array->ndim; axis++) size *= array->shape[axis];
    return size;
}

Object *array_bytes(Evaluator *ev, const HostArray *array, Bytes *bytes) {
    (void)ev;
    *bytes = (Bytes){0};
    return (Object *)array->storage->unknown;
}
