/* Large factorisations, by cuSOLVER. Its matrices are dense and in Fortran order, and hold float64
 * or complex128. Each function leaves LAPACK's `info` in device memory. */
#pragma once

#include "runtime/stub/libraries.h"

typedef const void *pyk_matrix;
#define PYK_BYTES_NEEDED size_t *, size_t *
#define PYK_WORK_AND_INFO const void *, size_t, void *, size_t, const void *
#define PYK_LU void *, void *, int64_t, int64_t, int, pyk_matrix, int64_t
#define PYK_CHOLESKY void *, void *, int, int64_t, int, pyk_matrix, int64_t, int
#define PYK_EIGEN void *, void *, int, int, int64_t, int, pyk_matrix, int64_t, int, pyk_matrix, int
#define PYK_SINGULAR                                                                               \
    void *, void *, signed char, signed char, int64_t, int64_t, int, pyk_matrix, int64_t, int,     \
        pyk_matrix, int, pyk_matrix, int64_t, int, pyk_matrix, int64_t, int

static struct {
    int (*create)(void **), (*destroy)(void *), (*set_stream)(void *, pyk_stream);
    int (*getrf_bytes)(PYK_LU, int, PYK_BYTES_NEEDED);
    int (*getrf)(PYK_LU, const void *, int, PYK_WORK_AND_INFO);
    int (*getrs)(void *, void *, int, int64_t, int64_t, int, pyk_matrix, int64_t, const void *, int,
                 pyk_matrix, int64_t, const void *);
    int (*potrf_bytes)(PYK_CHOLESKY, PYK_BYTES_NEEDED), (*potrf)(PYK_CHOLESKY, PYK_WORK_AND_INFO);
    int (*syevd_bytes)(PYK_EIGEN, PYK_BYTES_NEEDED), (*syevd)(PYK_EIGEN, PYK_WORK_AND_INFO);
    int (*gesvd_bytes)(PYK_SINGULAR, PYK_BYTES_NEEDED);
    int (*gesvd)(PYK_SINGULAR, PYK_WORK_AND_INFO); /* set last */
} pyk_cusolver;

PYK_COLD pyk_status pyk_load_cusolver(void) {
    static const char *const files[] = {PYK_LIBRARY_FILE("cusolver", "12"),
                                        PYK_LIBRARY_FILE("cusolver", "11"), "libcusolver.so", NULL};
    const pyk_import imports[] = {{"cusolverDnCreate", &pyk_cusolver.create},
                                  {"cusolverDnDestroy", &pyk_cusolver.destroy},
                                  {"cusolverDnSetStream", &pyk_cusolver.set_stream},
                                  {"cusolverDnXgetrf_bufferSize", &pyk_cusolver.getrf_bytes},
                                  {"cusolverDnXgetrf", &pyk_cusolver.getrf},
                                  {"cusolverDnXgetrs", &pyk_cusolver.getrs},
                                  {"cusolverDnXpotrf_bufferSize", &pyk_cusolver.potrf_bytes},
                                  {"cusolverDnXpotrf", &pyk_cusolver.potrf},
                                  {"cusolverDnXsyevd_bufferSize", &pyk_cusolver.syevd_bytes},
                                  {"cusolverDnXsyevd", &pyk_cusolver.syevd},
                                  {"cusolverDnXgesvd_bufferSize", &pyk_cusolver.gesvd_bytes},
                                  {"cusolverDnXgesvd", &pyk_cusolver.gesvd},
                                  {NULL, NULL}};
    return pyk_load_library("cuSOLVER", files, imports);
}

/* As runtime/prelude/expressions/factors.py numbers them. */
enum { PYK_GETRF, PYK_GETRS, PYK_POTRF, PYK_SYEVD, PYK_GESVD };
enum { PYK_REAL_64 = 1, PYK_COMPLEX_64 = 5, PYK_TRANSPOSED = 1, PYK_UPPER = 1 };

typedef struct {
    int routine, type, job;
    int64_t m, n;
    pyk_matrix a, values, left, right; /* `values` may be the pivots, and `left` the right side */
    const void *info;
} pyk_problem;

typedef struct {
    const void *device;
    void *host;
    size_t device_bytes, host_bytes;
} pyk_work;

PYK_HELPER int pyk_measure_work(void *handle, const pyk_problem *p, pyk_work *w) {
    switch (p->routine) {
    case PYK_GETRF:
        return pyk_cusolver.getrf_bytes(handle, NULL, p->n, p->n, p->type, p->a, p->n, p->type,
                                        &w->device_bytes, &w->host_bytes);
    case PYK_POTRF:
        return pyk_cusolver.potrf_bytes(handle, NULL, PYK_UPPER, p->n, p->type, p->a, p->n, p->type,
                                        &w->device_bytes, &w->host_bytes);
    case PYK_SYEVD:
        return pyk_cusolver.syevd_bytes(handle, NULL, p->job, PYK_UPPER, p->n, p->type, p->a, p->n,
                                        PYK_REAL_64, p->values, p->type, &w->device_bytes,
                                        &w->host_bytes);
    case PYK_GESVD:
        return pyk_cusolver.gesvd_bytes(handle, NULL, (signed char)p->job, (signed char)p->job,
                                        p->m, p->n, p->type, p->a, p->m, PYK_REAL_64, p->values,
                                        p->type, p->left, p->m, p->type, p->right, p->n, p->type,
                                        &w->device_bytes, &w->host_bytes);
    default: return 0;
    }
}

PYK_HELPER int pyk_start_routine(void *handle, const pyk_problem *p, const pyk_work *w) {
#define PYK_REST w->device, w->device_bytes, w->host, w->host_bytes, p->info
    switch (p->routine) {
    case PYK_GETRF:
        return pyk_cusolver.getrf(handle, NULL, p->n, p->n, p->type, p->a, p->n, p->values, p->type,
                                  PYK_REST);
    case PYK_GETRS:
        return pyk_cusolver.getrs(handle, NULL, PYK_TRANSPOSED, p->n, p->m, p->type, p->a, p->n,
                                  p->values, p->type, p->left, p->n, p->info);
    case PYK_POTRF:
        return pyk_cusolver.potrf(handle, NULL, PYK_UPPER, p->n, p->type, p->a, p->n, p->type,
                                  PYK_REST);
    case PYK_SYEVD:
        return pyk_cusolver.syevd(handle, NULL, p->job, PYK_UPPER, p->n, p->type, p->a, p->n,
                                  PYK_REAL_64, p->values, p->type, PYK_REST);
    default:
        return pyk_cusolver.gesvd(handle, NULL, (signed char)p->job, (signed char)p->job, p->m,
                                  p->n, p->type, p->a, p->m, PYK_REAL_64, p->values, p->type,
                                  p->left, p->m, p->type, p->right, p->n, p->type, PYK_REST);
    }
#undef PYK_REST
}

PYK_HELPER void pyk_destroy_solver(const pyk_kept *kept) {
    pyk_cusolver.destroy(kept->handle);
}

PYK_COLD int pyk_make_solver(pyk_kept *kept) {
    int result = pyk_cusolver.create(&kept->handle);
    if (result) return result;
    result = pyk_cusolver.set_stream(kept->handle, kept->stream);
    if (result) pyk_destroy_solver(kept);
    kept->destroy = result ? NULL : pyk_destroy_solver;
    return result;
}

PYK_HELPER pyk_status pyk_run_routine(pyk_call *call, const void *problem) {
    enum { PYK_ALLOCATION_FAILED = 2 };
    static const int64_t key[PYK_KEY_WORDS] = {-1, 0, 0, 0, 0, 0};
    pyk_work work = {NULL, NULL, 0, 0};
    pyk_status status = pyk_cusolver.gesvd ? 0 : pyk_load_cusolver();
    if (status) return status;
    pyk_kept *kept = pyk_find_kept(call->stream, key);
    int result = kept->destroy ? 0 : pyk_make_solver(kept);
    if (!result) result = pyk_measure_work(kept->handle, (const pyk_problem *)problem, &work);
    if (!result) work.device = pyk_scratch(call, (int64_t)work.device_bytes);
    if (call->status) return call->status;
    if (!result && work.host_bytes && !(work.host = malloc(work.host_bytes)))
        result = PYK_ALLOCATION_FAILED;
    if (!result) result = pyk_start_routine(kept->handle, (const pyk_problem *)problem, &work);
    if (work.host) pyk_driver.cuStreamSynchronize(call->stream);
    free(work.host);
    return pyk_library_status(result, "cuSOLVER", call);
}

PYK_HELPER int64_t pyk_factorise(pyk_call *call, int64_t routine, int64_t is_complex, int64_t job,
                                 int64_t m, int64_t n, pyk_matrix a, pyk_matrix values,
                                 pyk_matrix left, pyk_matrix right, const void *info) {
    pyk_problem problem = {(int)routine,
                           is_complex ? PYK_COMPLEX_64 : PYK_REAL_64,
                           (int)job,
                           m,
                           n,
                           a,
                           values,
                           left,
                           right,
                           info};
    return pyk_use_library(call, pyk_run_routine, &problem);
}
