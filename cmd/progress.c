#include "cmd/progress.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdbool.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "compiler/base/file.h"
#include "compiler/base/phase.h"

enum { QUIET_SECONDS = 2 };

static pthread_t thread;
static sem_t finished;
static bool is_running;

static void *show_progress(void *path) {
    struct timespec next;
    clock_gettime(CLOCK_REALTIME, &next);
    next.tv_sec += QUIET_SECONDS;
    int seconds = QUIET_SECONDS;
    for (; sem_timedwait(&finished, &next); seconds++, next.tv_sec++)
        fprintf(stderr, "\rcompiling %.32s: %s, %d s\033[K", path_name(path),
                phase_name(latest_phase()), seconds);
    if (seconds > QUIET_SECONDS) fputs("\r\033[K", stderr);
    return NULL;
}

void begin_progress(const char *path) {
    is_running = isatty(STDERR_FILENO) && !sem_init(&finished, 0, 0) &&
                 !pthread_create(&thread, NULL, show_progress, (void *)path);
}

void end_progress(void) {
    if (!is_running) return;
    sem_post(&finished);
    pthread_join(thread, NULL);
    sem_destroy(&finished);
    is_running = false;
}
