/* What `pyk2cubin run --time` finds in the stub that it builds for a GPU, as `pyk_the_timer`.
 * It is for one thread, after set_device(0), and for work on the default stream. */
#pragma once

#include "runtime/stub/core.h"

/* Is called around each launch that reaches the driver. `kernel` is an index among the program's.
 * If `before` succeeds, `after` follows. A failure of either becomes that of the launch. */
typedef struct {
    void *context;
    pyk_status (*before)(void *context, int kernel, const pyk_launch *launch);
    pyk_status (*after)(void *context, int kernel);
} pyk_watcher;

/* What the driver says of a kernel that is launched in some shape. */
typedef struct {
    int registers, static_shared_bytes;
    int warps, most_warps; /* on a multiprocessor: of this kernel, and of any */
} pyk_usage;

typedef struct {
    /* Comes first, and gives the GPU's name. */
    pyk_status (*open)(char *name, int size);

    /* Measure the GPU's time for the work that is queued between them; `stop` waits for it.
     * If `holds`, the GPU begins only at `stop`, so that it never waits for the host. Should the
     * host take too long, or wait for the GPU, it begins anyway, and `*was_held` is 0. */
    pyk_status (*start)(int holds);
    pyk_status (*stop)(double *milliseconds, int *was_held);

    /* NULL ends the watch. */
    void (*watch)(const pyk_watcher *watcher);

    /* Of a kernel that has been launched. */
    pyk_status (*find_usage)(int kernel, const pyk_launch *launch, pyk_usage *usage);
} pyk_timer;
