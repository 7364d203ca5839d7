#include "compiler/base/parallel.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>

#include "compiler/base/fatal.h"
#include "compiler/base/phase.h"

/* Address space only: pages are touched as they are needed. */
enum { STACK_BYTES = 512 << 20, MOST_THREADS = 64 };

typedef struct {
    size_t count;
    void (*work)(void *, size_t);
    void *context;
    atomic_size_t next;
} Queue;

static void *drain(void *argument) {
    Queue *queue = argument;
    for (size_t index; (index = atomic_fetch_add(&queue->next, 1)) < queue->count;)
        queue->work(queue->context, index);
    enter_phase(PHASE_NONE);
    return NULL;
}

static bool start_thread(pthread_t *thread, Queue *queue) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    bool started = fatal_start_thread(thread, &attributes, drain, queue) == 0;
    pthread_attr_destroy(&attributes);
    return started;
}

static size_t usable_cores(void) {
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (size_t)CPU_COUNT(&cores) : 1;
}

void parallel_for(size_t count, void work(void *context, size_t index), void *context) {
    static atomic_size_t all_helpers; /* nested loops share the cores, with some to spare */
    Phase phase = enter_phase(PHASE_NONE);
    Queue queue = {count, work, context, 0};
    pthread_t helpers[MOST_THREADS];
    size_t started = 0, cores = count > 1 ? usable_cores() : 1;
    while (started + 1 < count && started + 1 < cores && started < MOST_THREADS &&
           all_helpers < 2 * cores && start_thread(&helpers[started], &queue)) {
        started++;
        all_helpers++;
    }
    enter_phase(phase);
    drain(&queue);
    for (; started; all_helpers--) pthread_join(helpers[--started], NULL);
    enter_phase(phase);
}

void run_on_deep_stack(void work(void *context, size_t index), void *context) {
    Queue queue = {1, work, context, 0};
    pthread_t thread;
    if (!start_thread(&thread, &queue)) {
        drain(&queue);
        return;
    }
    sigset_t all, earlier; /* signals are for threads that know which line they are at */
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &earlier);
    pthread_join(thread, NULL);
    pthread_sigmask(SIG_SETMASK, &earlier, NULL);
}
