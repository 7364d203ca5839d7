/* Large FFTs, by cuFFT. */
#pragma once

#include "runtime/stub/libraries.h"

static struct {
    int (*create)(int *), (*destroy)(int), (*set_auto_allocation)(int, int);
    int (*make_plan)(int, int, long long *, long long *, long long, long long, long long *,
                     long long, long long, int, long long, size_t *);
    int (*set_stream)(int, pyk_stream), (*set_work_area)(int, const void *);
    int (*execute)(int, const void *, const void *, int); /* set last */
} pyk_cufft;

PYK_COLD pyk_status pyk_load_cufft(void) {
    static const char *const files[] = {PYK_LIBRARY_FILE("cufft", "12"),
                                        PYK_LIBRARY_FILE("cufft", "11"), "libcufft.so", NULL};
    const pyk_import imports[] = {{"cufftCreate", &pyk_cufft.create},
                                  {"cufftDestroy", &pyk_cufft.destroy},
                                  {"cufftSetAutoAllocation", &pyk_cufft.set_auto_allocation},
                                  {"cufftMakePlanMany64", &pyk_cufft.make_plan},
                                  {"cufftSetStream", &pyk_cufft.set_stream},
                                  {"cufftSetWorkArea", &pyk_cufft.set_work_area},
                                  {"cufftXtExec", &pyk_cufft.execute},
                                  {NULL, NULL}};
    return pyk_load_library("cuFFT", files, imports);
}

typedef struct {
    const void *in, *out;
    int64_t in_bytes, out_bytes, direction;
    int64_t key[PYK_KEY_WORDS]; /* cuFFT's type, the batch, the rank and three lengths */
} pyk_transform;

PYK_HELPER void pyk_destroy_plan(const pyk_kept *kept) {
    pyk_cufft.destroy(kept->plan);
}

/* Its work area is the call's scratch memory. */
PYK_COLD int pyk_make_plan(pyk_kept *kept) {
    const int64_t *key = kept->key;
    long long lengths[] = {key[3], key[4], key[5]};
    int result = pyk_cufft.create(&kept->plan);
    if (result) return result;
    result = pyk_cufft.set_auto_allocation(kept->plan, 0);
    if (!result)
        result = pyk_cufft.make_plan(kept->plan, (int)key[2], lengths, NULL, 1, 0, NULL, 1, 0,
                                     (int)key[0], key[1], &kept->work_bytes);
    if (!result) result = pyk_cufft.set_stream(kept->plan, kept->stream);
    if (result) pyk_destroy_plan(kept);
    kept->destroy = result ? NULL : pyk_destroy_plan;
    return result;
}

PYK_HELPER int pyk_copy_if_apart(const void *to, const void *from, int64_t bytes,
                                 pyk_stream stream) {
    return to == from
               ? 0
               : pyk_driver.cuMemcpyDtoDAsync((void *)(uintptr_t)to, from, (size_t)bytes, stream);
}

/* cuFFT wants more alignment than the caller's arrays need have. */
PYK_HELPER pyk_status pyk_run_transform(pyk_call *call, const void *problem) {
    const pyk_transform *t = (const pyk_transform *)problem;
    pyk_status status = pyk_cufft.execute ? 0 : pyk_load_cufft();
    if (status) return status;
    pyk_kept *kept = pyk_find_kept(call->stream, t->key);
    if (!kept->destroy && (status = pyk_library_status(pyk_make_plan(kept), "cuFFT", call)))
        return status;
    const void *work = pyk_scratch(call, (int64_t)kept->work_bytes);
    const void *in =
        !call->status && (uintptr_t)t->in % 16 ? pyk_scratch(call, t->in_bytes) : t->in;
    const void *out =
        !call->status && (uintptr_t)t->out % 16 ? pyk_scratch(call, t->out_bytes) : t->out;
    if (call->status) return call->status;
    int result = pyk_copy_if_apart(in, t->in, t->in_bytes, call->stream);
    if (!result && work) result = pyk_cufft.set_work_area(kept->plan, work);
    if (!result) result = pyk_cufft.execute(kept->plan, in, out, (int)t->direction);
    if (!result) result = pyk_copy_if_apart(t->out, out, t->out_bytes, call->stream);
    return pyk_library_status(result, "cuFFT", call);
}

/* Over the last `rank` axes of dense arrays, with no scaling. */
PYK_HELPER int64_t pyk_fft(pyk_call *call, const void *in, const void *out, int64_t in_bytes,
                           int64_t out_bytes, int64_t direction, int64_t type, int64_t batch,
                           int64_t rank, int64_t first, int64_t second, int64_t third) {
    pyk_transform t = {in,        out,       in_bytes,
                       out_bytes, direction, {type, batch, rank, first, second, third}};
    return pyk_use_library(call, pyk_run_transform, &t);
}
