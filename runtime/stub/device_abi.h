/* What compiled kernels and the stub agree on. Code generation reads these layouts too. */
#pragma once

#include <stdint.h>

/* The first thread that raises finds `count` zero and fills in the rest. */
typedef struct {
    uint32_t count, site;
    uint32_t block[3], thread[3];
    int64_t values[8];
} pyk_fault_record;

#define PYK_FAULT_SYMBOL "pyk_first_fault"

/* What only some modules need of the runtime. A stub defines PYK_USES as the sum of its own, and
 * the C compiler then spends no time on the rest. */
enum { PYK_FAULTS = 1, PYK_COOPERATION = 2, PYK_TABLES = 4, PYK_CARVEOUTS = 8 };
#ifndef PYK_USES
#define PYK_USES (~0)
#endif

/* Why a thread on the CPU is not running. */
typedef enum {
    PYK_READY,
    PYK_ENDED,
    PYK_WAIT_BLOCK,
    PYK_WAIT_BLOCK_COUNT,
    PYK_WAIT_BLOCK_AND,
    PYK_WAIT_BLOCK_OR,
    PYK_WAIT_GRID,
    PYK_WAIT_WARP,
    PYK_WAIT_SHUFFLE,
    PYK_WAIT_SHUFFLE_UP,
    PYK_WAIT_SHUFFLE_DOWN,
    PYK_WAIT_SHUFFLE_XOR,
    PYK_WAIT_BALLOT,
    PYK_WAIT_MATCH,
    PYK_WAIT_ACTIVE_MASK
} pyk_wait;

/* What a thread tells the sanitizer. The accesses come first, and the atomics last among them. */
typedef enum {
    PYK_WATCH_LOAD,
    PYK_WATCH_STORE,
    PYK_WATCH_COPY_FROM,
    PYK_WATCH_COPY_TO,
    PYK_WATCH_ATOMIC,
    PYK_WATCH_EXCHANGE,
    PYK_WATCH_FENCE,
    PYK_WATCH_ARRIVE,
    PYK_WATCH_ARRIVE_WARP,
    PYK_WATCH_ARRIVE_BARRIER,
    PYK_WATCH_RESUME,
    PYK_WATCH_ITERATION,
    PYK_WATCH_PASS
} pyk_event;

/* One thread on the CPU. A kernel that never waits is called once for each block, and steps
 * through `thread` itself. Any other is called for each thread until that has ended. */
typedef struct pyk_thread {
    int32_t position[4][3]; /* thread, block, block size, grid size */
    int32_t shared_bytes;   /* of dynamic shared memory, which follows the static */
    int32_t wait;           /* a pyk_wait */
    char *shared;
    pyk_fault_record *fault;
    uint64_t operands[3], result; /* of the wait */
    uint32_t site;                /* which wait of the kernel it is */
    void *frame; /* where a waiting thread keeps its values; NULL before it starts */
    void *(*allocate)(struct pyk_thread *, uint64_t bytes); /* makes the frame */
    /* Only --sanitize sets or calls it. `event` is a pyk_event. */
    void (*watch)(struct pyk_thread *, uint32_t site, int32_t event, const char *address,
                  uint64_t bytes, uint64_t value);
    void *spare; /* the stub's own */
} pyk_thread;

typedef void pyk_cpu_kernel(void **arguments, pyk_thread *thread);
