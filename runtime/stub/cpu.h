/* The CPU target: spreads a launch's blocks over the cores, and returns when all have run.
 * Pointers are host pointers, and streams are ignored. */
#pragma once

#include <sched.h>
#include <unistd.h>

#include "runtime/stub/cpu_waits.h"

typedef struct {
    const char *entry;
    pyk_cpu_kernel *run;
    int variant;
    int64_t shared_bytes; /* static, rounded up to where the dynamic may start */
    int waits, is_cooperative;
    int is_serial;    /* its blocks run in order, for a debugger or the sanitizer */
    int most_threads; /* in a block, by its launch bounds; or 0 */
} pyk_kernel;

typedef struct {
    const pyk_site *sites;
    const pyk_kernel *kernels;
    pyk_fault_record *fault;               /* guarded by the lock */
    const struct pyk_sanitizer *sanitizer; /* or NULL */
} pyk_module;

enum {
    PYK_MOST_WORKERS = 256,
    PYK_ALIGNMENT = 256,
    PYK_MOST_LIVE_BLOCKS = 1024,
    PYK_MOST_LIVE_THREADS = 1 << 20
};

static pthread_mutex_t pyk_lock = PTHREAD_MUTEX_INITIALIZER;

/* One launch. Workers take *groups* of blocks: one block each, or all for a cooperative kernel. */
typedef struct {
    const struct pyk_sanitizer *sanitizer;
    const pyk_kernel *kernel;
    const pyk_shape *shape;
    void **arguments;
    int block_size;
    int64_t groups, group_blocks, batch;
    int64_t next_group; /* atomic */
    int failure;        /* atomic */
    pyk_fault_record fault;
} pyk_job;

enum { PYK_NO_ROOM = 1, PYK_DEADLOCK };

/* Rounds of polling after which a block is taken to be waiting for another block. */
enum { PYK_PATIENCE = 1000 };

/* What one worker reuses from group to group. */
typedef struct {
    pyk_thread *threads;
    int64_t thread_count;
    void *shared_block, *frame_block; /* as malloc gave them */
    pthread_t relief;                 /* takes further blocks while this worker's block polls */
    int has_relief;
    void *watch_state;
} pyk_worker;

/* The first two return a failure, or 0. A site with no type is one of the sanitizer's. */
typedef struct pyk_sanitizer {
    int (*start)(pyk_job *job, pyk_worker *worker);
    int (*stop)(pyk_job *job, pyk_worker *worker, int failure);
    const char *(*describe)(const pyk_site *sites, const pyk_fault_record *record);
} pyk_sanitizer;

PYK_HELPER size_t pyk_round_up(size_t size, size_t multiple) {
    return (size + multiple - 1) / multiple * multiple;
}

PYK_HELPER char *pyk_aligned(void *block) {
    return (char *)block + (PYK_ALIGNMENT - (uintptr_t)block % PYK_ALIGNMENT);
}

/* All of a kernel's frames have one size, so the first request provides for every thread. */
static void *pyk_allocate_frame(pyk_thread *thread, uint64_t bytes) {
    pyk_worker *worker = (pyk_worker *)thread->spare;
    size_t size = pyk_round_up(bytes, 64);
    if (!worker->frame_block)
        worker->frame_block = malloc(size * (size_t)worker->thread_count + PYK_ALIGNMENT);
    return worker->frame_block
               ? pyk_aligned(worker->frame_block) + size * (size_t)(thread - worker->threads)
               : NULL;
}

PYK_HELPER void pyk_unravel(int64_t index, const int64_t *shape, int32_t *position) {
    position[0] = (int32_t)(index % shape[0]);
    position[1] = (int32_t)(index / shape[0] % shape[1]);
    position[2] = (int32_t)(index / shape[0] / shape[1]);
}

PYK_HELPER size_t pyk_shared_size(const pyk_job *job) {
    return (size_t)(job->kernel->shared_bytes + job->shape->shared_bytes);
}

PYK_HELPER int pyk_start_worker(pyk_job *job, pyk_worker *worker) {
    const pyk_shape *shape = job->shape;
    size_t shared = pyk_round_up(pyk_shared_size(job), PYK_ALIGNMENT);
    worker->thread_count = job->kernel->waits ? job->group_blocks * job->block_size : 1;
    worker->threads = (pyk_thread *)calloc((size_t)worker->thread_count, sizeof(pyk_thread));
    worker->shared_block = calloc(1, shared * (size_t)job->group_blocks + PYK_ALIGNMENT);
    if (!worker->threads || !worker->shared_block) return PYK_NO_ROOM;
    for (int64_t i = 0; i < worker->thread_count; i++) {
        pyk_thread *thread = &worker->threads[i];
        pyk_unravel(i % job->block_size, shape->block, thread->position[0]);
        for (int axis = 0; axis < 3; axis++) {
            thread->position[2][axis] = (int32_t)shape->block[axis];
            thread->position[3][axis] = (int32_t)shape->grid[axis];
        }
        thread->shared_bytes = (int32_t)shape->shared_bytes;
        thread->shared = pyk_aligned(worker->shared_block) + shared * (size_t)(i / job->block_size);
        thread->fault = &job->fault;
        thread->allocate = pyk_allocate_frame;
        thread->spare = worker;
    }
    return job->sanitizer ? job->sanitizer->start(job, worker) : 0;
}

static void *pyk_work(void *argument);

/* On a GPU many blocks run at once, so the awaited one may be one that has not started here. */
PYK_HELPER void pyk_let_others_run(pyk_job *job, pyk_worker *worker) {
    int64_t started = __atomic_load_n(&job->next_group, __ATOMIC_RELAXED);
    if (!worker->has_relief && started < job->groups && started < PYK_MOST_LIVE_BLOCKS)
        worker->has_relief = pthread_create(&worker->relief, NULL, pyk_work, job) == 0;
    sched_yield();
}

PYK_HELPER int pyk_take_turns(pyk_job *job, pyk_worker *worker) {
    int64_t polls = 0;
    for (;; pyk_release(worker->threads, worker->thread_count, job->block_size)) {
        int ran = 0, live = 0, polled = 0;
        for (pyk_thread *thread = worker->threads; thread < worker->threads + worker->thread_count;
             thread++) {
            if (thread->wait == PYK_READY) {
                job->kernel->run(job->arguments, thread);
                if (!thread->frame) return PYK_NO_ROOM;
                ran = 1;
                polled |= thread->wait == PYK_READY;
            }
            live |= thread->wait != PYK_ENDED;
        }
        if (!live || !ran) return live ? PYK_DEADLOCK : 0;
        if (polled && ++polls > PYK_PATIENCE) pyk_let_others_run(job, worker);
    }
}

PYK_HELPER int pyk_run_group(pyk_job *job, pyk_worker *worker, int64_t group) {
    int32_t block[3] = {0, 0, 0};
    for (int64_t i = 0; i < worker->thread_count; i++) {
        pyk_thread *thread = &worker->threads[i];
        if (i == 0 || (job->group_blocks > 1 && i % job->block_size == 0))
            pyk_unravel(group + i / job->block_size, job->shape->grid, block);
        memcpy(thread->position[1], block, sizeof block);
        thread->wait = PYK_READY;
        thread->frame = NULL;
    }
    if (job->kernel->waits) return pyk_take_turns(job, worker);
    job->kernel->run(job->arguments, worker->threads);
    return 0;
}

static void *pyk_work(void *argument) {
    pyk_job *job = (pyk_job *)argument;
    pyk_worker worker;
    memset(&worker, 0, sizeof worker);
    int failure = pyk_start_worker(job, &worker);
    while (!failure && !__atomic_load_n(&job->failure, __ATOMIC_RELAXED)) {
        int64_t first = __atomic_fetch_add(&job->next_group, job->batch, __ATOMIC_RELAXED);
        if (first >= job->groups) break;
        for (int64_t group = first; !failure && group < first + job->batch && group < job->groups;
             group++)
            failure = pyk_run_group(job, &worker, group);
    }
    if (job->sanitizer) failure = job->sanitizer->stop(job, &worker, failure);
    if (failure) __atomic_store_n(&job->failure, failure, __ATOMIC_RELAXED);
    free(worker.threads);
    free(worker.shared_block);
    free(worker.frame_block);
    if (worker.has_relief) pthread_join(worker.relief, NULL);
    return NULL;
}

/* The calling thread works too, so the launch completes even if no other can be started. */
PYK_HELPER void pyk_run_job(pyk_job *job) {
    pthread_t helpers[PYK_MOST_WORKERS];
    int64_t wanted = job->groups > 1 && !job->kernel->is_serial ? sysconf(_SC_NPROCESSORS_ONLN) : 1,
            started = 0;
    if (wanted > job->groups) wanted = job->groups;
    job->batch = 1 + job->groups / 4096;
    while (started + 1 < wanted && started < PYK_MOST_WORKERS &&
           pthread_create(&helpers[started], NULL, pyk_work, job) == 0)
        started++;
    pyk_work(job);
    while (started) pthread_join(helpers[--started], NULL);
}

PYK_HELPER pyk_status pyk_launch_kernel(const pyk_module *module, int index, const pyk_shape *shape,
                                        void **arguments) {
    const pyk_kernel *kernel = &module->kernels[index];
    int64_t blocks = shape->grid[0] * shape->grid[1] * shape->grid[2];
    int block_size = (int)(shape->block[0] * shape->block[1] * shape->block[2]);
    if (kernel->most_threads && block_size > kernel->most_threads)
        return pyk_fail(PYK_E_LAUNCH, "%s: the block has %d threads, and this kernel allows %d",
                        kernel->entry, block_size, kernel->most_threads);
    if (kernel->is_cooperative && blocks > PYK_MOST_LIVE_THREADS / block_size)
        return pyk_fail(PYK_E_LAUNCH,
                        "%s: it synchronises the grid, which may then have at most %d threads",
                        kernel->entry, PYK_MOST_LIVE_THREADS);
    int64_t group_blocks = kernel->is_cooperative ? blocks : 1;
    pyk_job job = {module->sanitizer,     kernel,       shape, arguments, block_size,
                   blocks / group_blocks, group_blocks, 1,     0,         0,
                   {0, 0, {0}, {0}, {0}}};
    pyk_last_variant = kernel->variant;
    pyk_run_job(&job);
    pthread_mutex_lock(&pyk_lock);
    if (module->fault->count)
        module->fault->count += job.fault.count;
    else
        *module->fault = job.fault;
    pthread_mutex_unlock(&pyk_lock);
    if (job.failure == PYK_DEADLOCK)
        return pyk_fail(
            PYK_E_LAUNCH,
            "%s: deadlock: threads wait at barriers or warp operations that the others never reach",
            kernel->entry);
    return job.failure ? pyk_fail(PYK_E_LAUNCH, "%s: out of memory for its threads", kernel->entry)
                       : 0;
}

PYK_COLD pyk_status pyk_load(const pyk_module *module, pyk_stream stream) {
    (void)module;
    (void)stream;
    return 0;
}

PYK_COLD pyk_status pyk_unload(const pyk_module *module) {
    (void)module;
    return 0;
}

PYK_COLD pyk_status pyk_sync(const pyk_module *module, pyk_stream stream, pyk_fault *fault) {
    (void)stream;
    pthread_mutex_lock(&pyk_lock);
    pyk_fault_record record = *module->fault;
    module->fault->count = 0;
    pthread_mutex_unlock(&pyk_lock);
    const pyk_site *site = &module->sites[record.site];
    if (record.count && !*site->type)
        return pyk_report_as(module->sanitizer->describe(module->sites, &record), site, &record,
                             fault);
    return pyk_report_fault(module->sites, &record, fault);
}

PYK_COLD pyk_status pyk_set_device(int device) {
    return device ? pyk_fail(PYK_E_ARG, "set_device: the CPU target has only device 0") : 0;
}

PYK_COLD pyk_status pyk_alloc(void **memory, size_t bytes) {
    *memory = malloc(bytes);
    return *memory ? 0 : pyk_fail(PYK_OUT_OF_MEMORY, "alloc: out of memory");
}

PYK_COLD pyk_status pyk_free(void *memory) {
    free(memory);
    return 0;
}

PYK_COLD pyk_status pyk_copy(void *to, const void *from, size_t bytes, pyk_stream stream,
                             int uploads) {
    (void)stream;
    (void)uploads;
    memcpy(to, from, bytes);
    return 0;
}

/* Few, so that a kernel which is sized by this goes round its loop. */
PYK_HELPER int64_t pyk_resident_threads(void) {
    return 1024;
}

PYK_HELPER int64_t pyk_count_processors(void) {
    return 2;
}

/* Likewise, so that some arrays fit and some do not. */
PYK_HELPER int64_t pyk_shared_limit(void) {
    return 24 << 10;
}

/* Likewise, so that blocks stand in for others. */
PYK_HELPER pyk_status pyk_count_resident_blocks(pyk_stream stream, int runs_long, int64_t *blocks) {
    (void)stream;
    (void)runs_long;
    *blocks = 2;
    return 0;
}

/* The variants that are meant for a full GPU run here only when they are forced. */
PYK_HELPER int pyk_fills_gpu(int64_t threads, int32_t percent) {
    (void)threads;
    (void)percent;
    return 0;
}

PYK_HELPER pyk_status pyk_set_bytes(void *memory, unsigned char byte, size_t bytes,
                                    pyk_stream stream) {
    (void)stream;
    memset(memory, byte, bytes);
    return 0;
}

PYK_HELPER pyk_status pyk_copy_on_device(void *to, const void *from, size_t bytes,
                                         pyk_stream stream) {
    return pyk_copy(to, from, bytes, stream, 0);
}
