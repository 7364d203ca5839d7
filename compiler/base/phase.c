#include "compiler/base/phase.h"

#include <stdatomic.h>
#include <time.h>

static atomic_llong microseconds[PHASE_COUNT];
static _Atomic Phase latest;
static _Thread_local Phase current;
static _Thread_local double started;

double clock_milliseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

Phase enter_phase(Phase phase) {
    Phase ended = current;
    double now = clock_milliseconds();
    if (ended != PHASE_NONE) microseconds[ended] += (long long)((now - started) * 1e3);
    current = phase;
    if (phase != PHASE_NONE) latest = phase;
    started = now;
    return ended;
}

Phase latest_phase(void) {
    return latest;
}

const char *phase_name(Phase phase) {
#define X(tag, name) name,
    static const char *const names[] = {"", PHASES(X)};
#undef X
    return names[phase];
}

double phase_milliseconds(Phase phase) {
    return (double)microseconds[phase] / 1e3;
}
