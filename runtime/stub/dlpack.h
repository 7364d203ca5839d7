/* Reads DLPack tensors for the _dl functions, which then call the typed ones. It follows the
 * target's runtime in the stub. */
#pragma once

#include "runtime/stub/common.h"
#include "runtime/stub/dlpack_api.h"

/* The layout of a DLTensor, which is the same in every version of DLPack. */
typedef struct {
    char *data;
    int32_t device_type, device_id, ndim;
    uint8_t code, bits;
    uint16_t lanes;
    const int64_t *shape, *strides; /* in elements; no strides means C order */
    uint64_t byte_offset;
} pyk_dl;

enum { PYK_DL_CPU = 1, PYK_DL_CUDA = 2, PYK_DL_PINNED = 3, PYK_DL_MANAGED = 13 };

/* In place of a stream, for a call that only measures. */
#define PYK_DL_ANYWHERE ((pyk_stream)UINTPTR_MAX)

#ifdef PYK_TARGET_IS_CUDA
PYK_COLD pyk_status pyk_dl_check_device(const char *name, const pyk_dl *tensor, pyk_stream stream) {
    pyk_visit visit;
    if (tensor->device_type != PYK_DL_CUDA)
        return pyk_fail(PYK_E_ARG, "%s is not on a CUDA GPU: its DLPack device type is %d", name,
                        (int)tensor->device_type);
    pyk_status status = pyk_need_driver();
    if (status || (pyk_driver.devices == 1 && !tensor->device_id)) return status;
    status = pyk_enter(stream, &visit);
    pyk_leave(&visit, status);
    if (status || visit.device == tensor->device_id) return status;
    return pyk_fail(PYK_E_ARG, "%s is on GPU %d, and the stream on GPU %d", name,
                    (int)tensor->device_id, visit.device);
}
#else
PYK_COLD pyk_status pyk_dl_check_device(const char *name, const pyk_dl *tensor, pyk_stream stream) {
    (void)stream;
    if (tensor->device_type == PYK_DL_CPU) return 0;
    return pyk_fail(PYK_E_ARG, "%s is not on the CPU: its DLPack device type is %d", name,
                    (int)tensor->device_type);
}
#endif

/* Copies the description, with `data` at the first element, if the target can reach that. */
PYK_COLD pyk_status pyk_dl_read(const char *name, const pyk_tensor *from, pyk_stream stream,
                                pyk_dl *tensor) {
    memset(tensor, 0, sizeof *tensor);
    if (!from) return pyk_fail(PYK_E_ARG, "%s is NULL", name);
    memcpy(tensor, from, sizeof *tensor);
    if (tensor->ndim < 0 || (tensor->ndim && !tensor->shape))
        return pyk_fail(PYK_E_ARG, "%s has no valid shape", name);
    if (tensor->data) tensor->data += tensor->byte_offset;
    if (stream == PYK_DL_ANYWHERE || tensor->device_type == PYK_DL_PINNED ||
        tensor->device_type == PYK_DL_MANAGED)
        return 0;
    return pyk_dl_check_device(name, tensor, stream);
}

/* A dtype as one number: its code, then its bits as three decimal digits. -1 for a vector. */
PYK_COLD int pyk_dl_dtype(const pyk_dl *tensor) {
    return tensor->lanes == 1 ? 1000 * tensor->code + tensor->bits : -1;
}

PYK_COLD pyk_status pyk_dl_wrong_dtypes(const char *name, const pyk_dl *tensors, int count,
                                        const char *expected) {
    static const char *const kinds[] = {"int",    "uint",    "float", "handle",
                                        "bfloat", "complex", "bool",  "other"};
    char found[200] = "";
    for (int i = 0; i < count; i++) {
        size_t used = strlen(found);
        snprintf(found + used, sizeof found - used, "%s%s%d%s", i ? ", " : "",
                 kinds[tensors[i].code < 7 ? tensors[i].code : 7], tensors[i].bits,
                 tensors[i].lanes == 1 ? "" : " vectors");
    }
    return pyk_fail(PYK_E_ARG,
                    count == 1 ? "%s holds %s, and must hold %s"
                               : "%s: the tensors hold (%s), and must hold %s",
                    name, found, expected);
}

/* An axis of one element may have any stride, and so may all axes of an empty tensor. */
PYK_COLD int pyk_dl_is_dense(const pyk_dl *tensor, char order) {
    uint64_t dense = 1;
    int long_axes = 0, matches = 1;
    for (int i = 0; i < tensor->ndim; i++) {
        int axis = order == 'f' ? i : tensor->ndim - 1 - i;
        if (tensor->shape[axis] == 0) return 1;
        if (tensor->shape[axis] == 1) continue;
        matches &= tensor->strides ? (uint64_t)tensor->strides[axis] == dense
                                   : order == 'c' || !long_axes++;
        dense *= (uint64_t)tensor->shape[axis];
    }
    return matches;
}

/* What a typed view is. `layout` is 'c', 'f' or, for strided, 's'. */
typedef struct {
    const char *name, *dtype_name;
    int dtype, ndim;
    char layout;
} pyk_dl_view;

/* Fills in a view's members. `stride` is NULL unless it is strided. */
PYK_COLD pyk_status pyk_dl_to_view(const pyk_dl_view *view, const pyk_tensor *from,
                                   pyk_stream stream, void *data, int64_t *shape, int64_t *stride) {
    pyk_dl tensor;
    pyk_status status = pyk_dl_read(view->name, from, stream, &tensor);
    if (status) return status;
    if (pyk_dl_dtype(&tensor) != view->dtype)
        return pyk_dl_wrong_dtypes(view->name, &tensor, 1, view->dtype_name);
    if (tensor.ndim != view->ndim)
        return pyk_fail(PYK_E_ARG, "%s has %d dimensions, and must have %d", view->name,
                        (int)tensor.ndim, view->ndim);
    if (view->layout != 's' && !pyk_dl_is_dense(&tensor, view->layout))
        return pyk_fail(PYK_E_ARG, "%s must be %s-contiguous", view->name,
                        view->layout == 'c' ? "C" : "Fortran");
    uint64_t dense = 1;
    for (int axis = tensor.ndim - 1; shape && axis >= 0; dense *= (uint64_t)shape[axis--]) {
        shape[axis] = tensor.shape[axis];
        if (stride) stride[axis] = tensor.strides ? tensor.strides[axis] : (int64_t)dense;
    }
    memcpy(data, &tensor.data, sizeof tensor.data);
    return 0;
}

/* Declares an operand of any rank. */
#define PYK_DL_OPERAND(type, name, tensor)                                                         \
    type name;                                                                                     \
    memset(&name, 0, sizeof name);                                                                 \
    memcpy(&name.data, &(tensor).data, sizeof name.data);                                          \
    name.ndim = (tensor).ndim, name.shape = (tensor).shape, name.stride = (tensor).strides
