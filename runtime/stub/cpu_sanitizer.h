/* --sanitize: follows each block's threads, and reports the first of these as an exception:
 * a race on shared memory, a read of unset shared memory, or a barrier that only some reach.
 *
 * Two accesses race unless something orders them. A barrier starts a new *epoch*, which comes after
 * all earlier ones. Within an epoch, vector clocks follow syncwarp, and locks: a fence publishes
 * what its thread has done, and an atomic picks up what has been published. */
#pragma once

#include "runtime/stub/cpu.h"

typedef struct {
    uint64_t epoch; /* 0: never */
    uint32_t clock, site;
    int32_t thread;
} pyk_access;

/* One byte. Two readers show a writer that it is not alone, unless a lock or a syncwarp of part of
 * a warp orders just those. */
typedef struct {
    pyk_access write, reads[2], atomics[2];
    pyk_access
        equals[2];       /* earlier writes of the same value, which nothing orders before `write` */
    pyk_access replaced; /* the last write of another value */
    uint64_t set_in;     /* an epoch */
} pyk_cell;

typedef struct {
    uint32_t count;
    uint32_t site; /* of the first */
} pyk_tally;

/* How often in this epoch a thread has left the branches and loops around one barrier, and how many
 * iterations of those loops it has begun. */
typedef struct {
    pyk_tally passes, iterations;
} pyk_approach;

typedef struct {
    pyk_event waits_in; /* its last arrival, or PYK_WATCH_RESUME once that is dealt with */
    uint32_t site;
    uint64_t operand;         /* of that arrival */
    pyk_approach *approaches; /* by barrier */
    size_t barrier_count;
} pyk_follower;

typedef struct {
    uint64_t epoch, first_epoch;
    int32_t position[3];
    pyk_cell *cells;
    pyk_follower *threads;
    uint32_t *clocks; /* a row for each thread, and one for what fences have published */
    int has_fence;    /* in this epoch */
} pyk_watched_block;

typedef struct {
    pyk_job *job;
    pyk_watched_block *blocks;
    const pyk_cell *found_unset; /* that this worker's finding is about */
    uint64_t found_in;
} pyk_watch_state;

/* One event, and where it happens. */
typedef struct {
    pyk_watch_state *state;
    pyk_watched_block *block;
    const pyk_thread *first; /* of the block, if its threads wait */
    int32_t thread, size;    /* of the block */
    uint32_t site;
} pyk_scene;

typedef enum {
    PYK_READ_AFTER_WRITE,
    PYK_WRITE_AFTER_READ,
    PYK_WRITE_AFTER_WRITE,
    PYK_UNSET,
    PYK_OTHER_BARRIER,
    PYK_SKIPPED_BARRIER,
    PYK_OTHER_ITERATION,
    PYK_STUCK
} pyk_finding;

/* The values of a finding's fault record. */
enum { PYK_FINDING, PYK_OTHER_SITE, PYK_OTHER_THREAD };

PYK_HELPER void pyk_set_finding(const pyk_scene *at, pyk_finding finding, int32_t other,
                                uint32_t other_site) {
    const pyk_job *job = at->state->job;
    pyk_fault_record *record = &at->state->job->fault;
    int32_t own[3], others[3];
    pyk_unravel(at->thread, job->shape->block, own);
    pyk_unravel(other, job->shape->block, others);
    record->site = at->site;
    record->values[PYK_FINDING] = finding;
    record->values[PYK_OTHER_SITE] = other_site;
    for (int axis = 0; axis < 3; axis++) {
        record->block[axis] = (uint32_t)at->block->position[axis];
        record->thread[axis] = (uint32_t)own[axis];
        record->values[PYK_OTHER_THREAD + axis] = others[axis];
    }
}

/* Returns whether it is the launch's first fault; a later finding may be an echo, and is dropped.
 */
PYK_HELPER int pyk_find(const pyk_scene *at, pyk_finding finding, int32_t other,
                        uint32_t other_site) {
    uint32_t none = 0;
    int is_first = __atomic_compare_exchange_n(&at->state->job->fault.count, &none, 1, 0,
                                               __ATOMIC_RELAXED, __ATOMIC_RELAXED);
    if (is_first) pyk_set_finding(at, finding, other, other_site);
    return is_first;
}

PYK_HELPER uint32_t *pyk_clocks(const pyk_scene *at, int32_t thread) {
    return at->block->clocks + (size_t)thread * (size_t)at->size;
}

PYK_HELPER int pyk_is_unordered(const pyk_scene *at, const pyk_access *earlier) {
    return earlier->epoch == at->block->epoch && earlier->thread != at->thread &&
           earlier->clock >= pyk_clocks(at, at->thread)[earlier->thread];
}

/* Threads take turns here, so a read that comes too early first looks like one of unset memory. */
PYK_HELPER void pyk_check_order(const pyk_scene *at, const pyk_cell *cell,
                                const pyk_access *earlier, int count, pyk_finding finding) {
    pyk_watch_state *state = at->state;
    for (; count--; earlier++) {
        if (!pyk_is_unordered(at, earlier)) continue;
        if (state->found_unset == cell && state->found_in == at->block->epoch) {
            pyk_set_finding(at, finding, earlier->thread, earlier->site);
            state->found_unset = NULL;
        }
        pyk_find(at, finding, earlier->thread, earlier->site);
    }
}

PYK_HELPER void pyk_check_set(const pyk_scene *at, const pyk_cell *cell) {
    if (cell->set_in >= at->block->first_epoch || !pyk_find(at, PYK_UNSET, at->thread, at->site))
        return;
    at->state->found_unset = cell;
    at->state->found_in = at->block->epoch;
}

/* Two from different warps are never given up, since no syncwarp orders a writer after both. */
PYK_HELPER void pyk_remember(const pyk_scene *at, pyk_access pair[2], pyk_access access) {
    if (!pyk_is_unordered(at, &pair[0]))
        pair[0] = access;
    else if (!pyk_is_unordered(at, &pair[1]) ||
             pair[0].thread / PYK_WARP == pair[1].thread / PYK_WARP)
        pair[1] = access;
}

PYK_HELPER pyk_access pyk_this_access(const pyk_scene *at) {
    pyk_access access = {at->block->epoch, pyk_clocks(at, at->thread)[at->thread], at->site,
                         at->thread};
    return access;
}

PYK_HELPER int pyk_has_unordered_write(const pyk_scene *at, const pyk_cell *cell) {
    return pyk_is_unordered(at, &cell->write) || pyk_is_unordered(at, &cell->equals[0]) ||
           pyk_is_unordered(at, &cell->equals[1]);
}

PYK_HELPER void pyk_touch(const pyk_scene *at, pyk_cell *cell, pyk_event event) {
    int reads = event == PYK_WATCH_LOAD || event == PYK_WATCH_COPY_FROM;
    int is_atomic = event == PYK_WATCH_ATOMIC || event == PYK_WATCH_EXCHANGE;
    pyk_finding after_write = reads ? PYK_READ_AFTER_WRITE : PYK_WRITE_AFTER_WRITE;
    pyk_check_order(at, cell, &cell->write, 1, after_write);
    if (!is_atomic) pyk_check_order(at, cell, cell->atomics, 2, after_write);
    if (!reads) pyk_check_order(at, cell, cell->equals, 2, after_write);
    if (!reads) pyk_check_order(at, cell, cell->reads, 2, PYK_WRITE_AFTER_READ);
    if (event == PYK_WATCH_LOAD || event == PYK_WATCH_ATOMIC) pyk_check_set(at, cell);
    if (!reads) cell->set_in = at->block->epoch;
    if (reads || is_atomic)
        pyk_remember(at, reads ? cell->reads : cell->atomics, pyk_this_access(at));
    else
        cell->write = pyk_this_access(at);
}

/* Many threads may store one value: whichever wins, the result is the same. */
PYK_HELPER void pyk_watch_store(const pyk_scene *at, pyk_cell *cells, const char *address,
                                uint64_t bytes, uint64_t value) {
    int is_same = memcmp(address, &value, bytes) == 0, repeats = is_same;
    for (uint64_t i = 0; repeats && i < bytes; i++)
        repeats = pyk_has_unordered_write(at, &cells[i]);
    for (pyk_cell *cell = cells; cell < cells + bytes; cell++) {
        if (!is_same) cell->replaced = cell->write;
        if (repeats) {
            pyk_check_order(at, cell, &cell->replaced, 1, PYK_WRITE_AFTER_WRITE);
            if (pyk_is_unordered(at, &cell->write)) pyk_remember(at, cell->equals, cell->write);
            cell->write = pyk_this_access(at);
        } else {
            pyk_touch(at, cell, PYK_WATCH_STORE);
        }
    }
}

PYK_HELPER void pyk_watch_shared(const pyk_scene *at, pyk_event event, pyk_cell *cells,
                                 uint64_t bytes) {
    int is_any_set = 0;
    for (uint64_t i = 0; i < bytes; i++) {
        pyk_touch(at, &cells[i], event);
        is_any_set |= cells[i].set_in >= at->block->first_epoch;
    }
    if (bytes && !is_any_set) pyk_check_set(at, cells);
}

PYK_HELPER void pyk_join_clocks(uint32_t *to, const uint32_t *from, int32_t first, int32_t end) {
    for (int32_t i = first; i < end; i++) to[i] = from[i] > to[i] ? from[i] : to[i];
}

/* Its offset in the block's shared memory, or -1. */
PYK_HELPER int64_t pyk_shared_offset(const pyk_thread *thread, const char *address,
                                     uint64_t bytes) {
    const pyk_watch_state *state =
        (const pyk_watch_state *)((pyk_worker *)thread->spare)->watch_state;
    uint64_t offset = (uintptr_t)address - (uintptr_t)thread->shared,
             size = pyk_shared_size(state->job);
    return offset < size && bytes <= size - offset ? (int64_t)offset : -1;
}

PYK_HELPER void pyk_watch_fence(const pyk_scene *at) {
    pyk_clocks(at, at->thread)[at->thread]++;
    pyk_join_clocks(pyk_clocks(at, at->size), pyk_clocks(at, at->thread), 0, at->size);
    at->block->has_fence = 1;
}

PYK_HELPER void pyk_watch_approach(const pyk_scene *at, pyk_event event, size_t barrier) {
    pyk_follower *self = &at->block->threads[at->thread];
    if (barrier >= self->barrier_count) {
        pyk_approach *more =
            (pyk_approach *)realloc(self->approaches, (barrier + 1) * sizeof *more);
        if (!more) {
            __atomic_store_n(&at->state->job->failure, PYK_NO_ROOM, __ATOMIC_RELAXED);
            return;
        }
        memset(more + self->barrier_count, 0, (barrier + 1 - self->barrier_count) * sizeof *more);
        self->approaches = more;
        self->barrier_count = barrier + 1;
    }
    pyk_approach *approach = &self->approaches[barrier];
    pyk_tally *tally = event == PYK_WATCH_PASS ? &approach->passes : &approach->iterations;
    if (!tally->count++) tally->site = at->site;
}

PYK_HELPER pyk_approach pyk_approach_of(const pyk_follower *thread, size_t barrier) {
    pyk_approach none = {{0, 0}, {0, 0}};
    return barrier < thread->barrier_count ? thread->approaches[barrier] : none;
}

PYK_HELPER void pyk_start_epoch(pyk_watched_block *block, int32_t size) {
    block->epoch++;
    block->has_fence = 0;
    for (pyk_follower *each = block->threads; each < block->threads + size; each++) {
        each->waits_in = PYK_WATCH_RESUME;
        for (size_t i = 0; i < each->barrier_count; i++)
            memset(&each->approaches[i], 0, sizeof(pyk_approach));
    }
}

/* A thread that has ended counts as having arrived, unless it went round the barrier first. */
PYK_HELPER void pyk_leave_barrier(const pyk_scene *at) {
    const pyk_follower *threads = at->block->threads, *self = &threads[at->thread];
    size_t barrier = (size_t)self->operand;
    pyk_approach own = pyk_approach_of(self, barrier);
    for (int32_t i = 0; i < at->size; i++) {
        const pyk_follower *other = &threads[i];
        pyk_approach its = pyk_approach_of(other, barrier);
        if (other->waits_in != PYK_WATCH_ARRIVE_BARRIER) {
            if (its.passes.count > own.passes.count)
                pyk_find(at, PYK_SKIPPED_BARRIER, i, its.passes.site);
        } else if (other->operand != barrier) {
            pyk_find(at, PYK_OTHER_BARRIER, i, other->site);
        } else if (its.iterations.count != own.iterations.count) {
            pyk_find(at, PYK_OTHER_ITERATION, i,
                     (its.iterations.count > own.iterations.count ? its : own).iterations.site);
        }
    }
    pyk_start_epoch(at->block, at->size);
}

/* Each lane learns what all know. Without a fence, none knows anything of other warps. */
PYK_HELPER void pyk_leave_syncwarp(const pyk_scene *at) {
    pyk_follower *threads = at->block->threads;
    int32_t warp = at->thread / PYK_WARP * PYK_WARP,
            end = warp + PYK_WARP < at->size ? warp + PYK_WARP : at->size;
    int32_t from = at->block->has_fence ? 0 : warp, to = at->block->has_fence ? at->size : end;
    uint64_t mask = threads[at->thread].operand, lanes = 0;
    uint32_t *all = pyk_clocks(at, at->thread);
    for (int32_t i = warp; i < end; i++) {
        int has_ended = at->first[i].wait == PYK_ENDED;
        if (!(mask >> (i - warp) & 1) && i != at->thread) continue;
        if (!has_ended) lanes |= (uint64_t)1 << (i - warp);
        pyk_clocks(at, i)[i]++;
        pyk_join_clocks(all, pyk_clocks(at, i), from, to);
    }
    for (int32_t i = warp; i < end; i++) {
        if (!(lanes >> (i - warp) & 1)) continue;
        pyk_join_clocks(pyk_clocks(at, i), all, from, to);
        threads[i].waits_in = PYK_WATCH_RESUME;
    }
}

PYK_HELPER pyk_scene pyk_scene_of(const pyk_worker *worker, const pyk_thread *thread,
                                  uint32_t site) {
    pyk_watch_state *state = (pyk_watch_state *)worker->watch_state;
    const int32_t *index = thread->position[0], *shape = thread->position[2];
    int32_t size = state->job->block_size;
    ptrdiff_t block = state->job->kernel->waits ? (thread - worker->threads) / size : 0;
    pyk_scene at = {state,
                    &state->blocks[block],
                    worker->threads + block * size,
                    (index[2] * shape[1] + index[1]) * shape[0] + index[0],
                    size,
                    site};
    if (!at.block->epoch ||
        memcmp(at.block->position, thread->position[1], sizeof at.block->position) != 0) {
        memcpy(at.block->position, thread->position[1], sizeof at.block->position);
        pyk_start_epoch(at.block, size);
        at.block->first_epoch = at.block->epoch;
    }
    return at;
}

/* The first thread to resume from a wait deals with it for all, while the others are still there.
 */
static void pyk_watch(pyk_thread *thread, uint32_t site, int32_t kind, const char *address,
                      uint64_t bytes, uint64_t value) {
    pyk_event event = (pyk_event)kind;
    int64_t offset = pyk_shared_offset(thread, address, bytes);
    if (event < PYK_WATCH_ATOMIC && offset < 0) return;
    pyk_scene at = pyk_scene_of((const pyk_worker *)thread->spare, thread, site);
    pyk_follower *self = &at.block->threads[at.thread];
    if (event <= PYK_WATCH_EXCHANGE) {
        if (event >= PYK_WATCH_ATOMIC && at.block->has_fence)
            pyk_join_clocks(pyk_clocks(&at, at.thread), pyk_clocks(&at, at.size), 0, at.size);
        if (event == PYK_WATCH_STORE)
            pyk_watch_store(&at, at.block->cells + offset, address, bytes, value);
        else if (offset >= 0)
            pyk_watch_shared(&at, event, at.block->cells + offset, bytes);
    } else if (event == PYK_WATCH_FENCE) {
        pyk_watch_fence(&at);
    } else if (event == PYK_WATCH_ITERATION || event == PYK_WATCH_PASS) {
        pyk_watch_approach(&at, event, (size_t)value);
    } else if (event != PYK_WATCH_RESUME) {
        self->waits_in = event;
        self->site = site;
        self->operand = value;
    } else if (self->waits_in == PYK_WATCH_ARRIVE_BARRIER) {
        pyk_leave_barrier(&at);
    } else if (self->waits_in == PYK_WATCH_ARRIVE_WARP) {
        pyk_leave_syncwarp(&at);
    }
}

static int pyk_start_watching(pyk_job *job, pyk_worker *worker) {
    size_t size = (size_t)job->block_size;
    pyk_watch_state *state = (pyk_watch_state *)calloc(1, sizeof *state);
    worker->watch_state = state;
    if (!state) return PYK_NO_ROOM;
    state->job = job;
    state->blocks = (pyk_watched_block *)calloc((size_t)job->group_blocks, sizeof *state->blocks);
    if (!state->blocks) return PYK_NO_ROOM;
    for (pyk_watched_block *block = state->blocks; block < state->blocks + job->group_blocks;
         block++) {
        block->cells = (pyk_cell *)calloc(pyk_shared_size(job) + 1, sizeof *block->cells);
        block->threads = (pyk_follower *)calloc(size, sizeof *block->threads);
        block->clocks = (uint32_t *)calloc((size + 1) * size, sizeof *block->clocks);
        if (!block->cells || !block->threads || !block->clocks) return PYK_NO_ROOM;
    }
    for (int64_t i = 0; i < worker->thread_count; i++) worker->threads[i].watch = pyk_watch;
    return 0;
}

PYK_HELPER int pyk_waits_at(const pyk_worker *worker, int64_t index, pyk_scene *at) {
    const pyk_thread *thread = &worker->threads[index];
    if (thread->wait == PYK_ENDED) return 0;
    *at = pyk_scene_of(worker, thread, 0);
    at->site = at->block->threads[at->thread].site;
    return 1;
}

/* Names two threads that wait in different places, or else the first and the last that wait. */
PYK_HELPER void pyk_explain_deadlock(const pyk_worker *worker) {
    pyk_scene first, other;
    int64_t i = 0;
    while (!pyk_waits_at(worker, i, &first)) i++;
    for (other = first; other.site == first.site && ++i < worker->thread_count;)
        pyk_waits_at(worker, i, &other);
    pyk_find(&first, PYK_STUCK, other.thread, other.site);
}

static int pyk_stop_watching(pyk_job *job, pyk_worker *worker, int failure) {
    pyk_watch_state *state = (pyk_watch_state *)worker->watch_state;
    if (failure == PYK_DEADLOCK) pyk_explain_deadlock(worker);
    for (int64_t i = 0; state && state->blocks && i < job->group_blocks; i++) {
        pyk_watched_block *block = &state->blocks[i];
        for (int j = 0; block->threads && j < job->block_size; j++)
            free(block->threads[j].approaches);
        free(block->cells);
        free(block->threads);
        free(block->clocks);
    }
    if (state) free(state->blocks);
    free(state);
    return failure == PYK_DEADLOCK ? 0 : failure;
}

/* Writes the message, and returns the exception's type. A site's message is the text of an access,
 * or else the calls that lead to the site. */
static const char *pyk_describe_finding(const pyk_site *sites, const pyk_fault_record *record) {
    static const struct {
        const char *type, *own, *other, *end;
    } texts[] = {
        {"RaceError", "race on shared memory: `%.60s` reads what", "wrote",
         ", with no barrier between"},
        {"RaceError", "race on shared memory: `%.60s` writes what", "read",
         ", with no barrier between"},
        {"RaceError", "race on shared memory: `%.60s` writes what", "wrote",
         ", with no barrier between"},
        {"UnsetError",
         "`%.60s` reads unset shared memory: no thread of the block has initialized it", NULL,
         NULL},
        {"BarrierError", "not all live threads reach this barrier%.60s:", "waits", NULL},
        {"BarrierError", "not all live threads reach this barrier%.60s:", "goes round it", NULL},
        {"BarrierError", "not all live threads reach this barrier%.60s:",
         "is in another iteration of the loop", NULL},
        {"BarrierError",
         "deadlock: not all live threads reach this barrier or warp operation%.60s:", "waits",
         NULL},
    };
    const int64_t *values = record->values, *thread = values + PYK_OTHER_THREAD;
    const pyk_site *other = &sites[values[PYK_OTHER_SITE]];
    int64_t finding = values[PYK_FINDING];
    int length = snprintf(pyk_fault_message, sizeof pyk_fault_message, texts[finding].own,
                          sites[record->site].message);
    if (texts[finding].other)
        snprintf(pyk_fault_message + length, sizeof pyk_fault_message - (size_t)length,
                 " thread (%d, %d, %d) %s at %.60s:%u%.60s", (int)thread[0], (int)thread[1],
                 (int)thread[2], texts[finding].other, other->file, other->line,
                 texts[finding].end ? texts[finding].end : other->message);
    return texts[finding].type;
}

static const pyk_sanitizer pyk_the_sanitizer = {pyk_start_watching, pyk_stop_watching,
                                                pyk_describe_finding};
