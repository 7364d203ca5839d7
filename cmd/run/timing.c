/* There are three kinds of repetition. The warm-up also counts the launches. Then whole calls are
 * timed. Last, if a call has several launches, they are timed one by one: doing that in the same
 * calls would add the timer's cost to the whole. */
#include "cmd/run/timing.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "compiler/base/phase.h"

/* Repeating ends after `milliseconds`, or later for a slow call that has had few rounds. */
typedef struct {
    double milliseconds, most_milliseconds;
} Budget;
static const Budget WARM_UP = {100, 100}, MEASUREMENT = {1000, 5000};

enum {
    FEW_ROUNDS = 5,
    MOST_ROUNDS = 1000,
    MOST_TIMED_LAUNCHES = 32 /* of one kernel in one call */
};

typedef VEC(double) Times; /* in milliseconds */

/* The launches of one kernel. */
typedef struct {
    int64_t count; /* in a call */
    pyk_launch largest;
    bool shapes_differ;
    int64_t seen; /* while timing them */
    Times times;
    pyk_usage usage;
} Launches;

typedef struct {
    Arena *arena;
    const Program *program;
    const Repeatable *call;
    char device[128];
    Times times;
    size_t unheld;      /* calls in which the GPU may have waited for the host */
    Launches *launches; /* by kernel */
    VEC(int) launched;  /* the kernels, in order of first launch */
    bool is_timing_launch;
} Timing;

static double thread_count(const pyk_launch *launch) {
    double count = 1;
    for (size_t axis = 0; axis < 3; axis++)
        count *= (double)launch->grid[axis] * launch->block[axis];
    return count;
}

static bool same_shape(const pyk_launch *a, const pyk_launch *b) {
    return !memcmp(a->grid, b->grid, sizeof a->grid) &&
           !memcmp(a->block, b->block, sizeof a->block) && a->shared_bytes == b->shared_bytes;
}

static pyk_status count_launch(void *context, int kernel, const pyk_launch *launch) {
    Timing *t = context;
    Launches *launches = &t->launches[kernel];
    if (launches->count++)
        launches->shapes_differ |= !same_shape(launch, &launches->largest);
    else
        VEC_PUSH(t->arena, t->launched, kernel);
    if (thread_count(launch) > thread_count(&launches->largest)) launches->largest = *launch;
    return 0;
}

/* Timing a launch waits for it, so of a long loop's only an evenly spaced sample is timed. */
static pyk_status start_launch(void *context, int kernel, const pyk_launch *launch) {
    Timing *t = context;
    Launches *launches = &t->launches[kernel];
    (void)launch;
    t->is_timing_launch = launches->seen++ % (launches->count / MOST_TIMED_LAUNCHES + 1) == 0;
    return t->is_timing_launch ? t->call->timer->start(true) : 0;
}

static pyk_status stop_launch(void *context, int kernel) {
    Timing *t = context;
    double time;
    int was_held;
    if (!t->is_timing_launch) return 0;
    pyk_status status = t->call->timer->stop(&time, &was_held);
    VEC_PUSH(t->arena, t->launches[kernel].times, time);
    return status;
}

typedef pyk_status Round(Timing *t);

static pyk_status call_untimed(Timing *t) {
    return t->call->call(t->call->context);
}

static pyk_status call_watched(Timing *t, pyk_watcher watcher) {
    t->call->timer->watch(&watcher);
    pyk_status status = call_untimed(t);
    t->call->timer->watch(NULL);
    return status;
}

static pyk_status warm_up(Timing *t) {
    if (!t->call->timer || t->launched.count) return call_untimed(t);
    return call_watched(t, (pyk_watcher){t, count_launch, stop_launch});
}

static pyk_status time_launches(Timing *t) {
    return call_watched(t, (pyk_watcher){t, start_launch, stop_launch});
}

static pyk_status time_on_cpu(Timing *t) {
    double started = clock_milliseconds();
    pyk_status status = call_untimed(t);
    VEC_PUSH(t->arena, t->times, clock_milliseconds() - started);
    return status;
}

static pyk_status time_on_gpu(Timing *t) {
    double time = 0;
    int was_held = false;
    pyk_status status = t->call->timer->start(!t->program->entries.items[0]->waits);
    if (!status) status = call_untimed(t);
    if (!status) status = t->call->timer->stop(&time, &was_held);
    VEC_PUSH(t->arena, t->times, time);
    t->unheld += !was_held;
    return status;
}

static pyk_status repeat(Timing *t, Round *round, Budget budget) {
    const Repeatable *call = t->call;
    double started = clock_milliseconds();
    for (int rounds = 1;; rounds++) {
        pyk_status status = call->restore(call->context);
        if (!status) status = round(t);
        if (!status) status = call->sync(call->context);
        double allowed = rounds < FEW_ROUNDS ? budget.most_milliseconds : budget.milliseconds;
        if (status || rounds == MOST_ROUNDS || clock_milliseconds() - started >= allowed)
            return status;
    }
}

static bool has_several_launches(const Timing *t) {
    return t->launched.count > 1 ||
           (t->launched.count && t->launches[t->launched.items[0]].count > 1);
}

static pyk_status measure(Timing *t) {
    const pyk_timer *timer = t->call->timer;
    pyk_status status = timer ? timer->open(t->device, sizeof t->device) : 0;
    if (!status) status = repeat(t, warm_up, WARM_UP);
    if (!status) status = repeat(t, timer ? time_on_gpu : time_on_cpu, MEASUREMENT);
    if (!status && has_several_launches(t)) status = repeat(t, time_launches, MEASUREMENT);
    VEC_EACH (kernel, t->launched) {
        Launches *launches = &t->launches[*kernel];
        if (!status) status = timer->find_usage(*kernel, &launches->largest, &launches->usage);
    }
    return status;
}

/* Kernels print through the C library on both targets. Returns the real output, or -1. */
static int discard_output(void) {
    fflush(stdout);
    int output = dup(STDOUT_FILENO), sink = open("/dev/null", O_WRONLY);
    if (sink < 0) return output;
    if (output >= 0) dup2(sink, STDOUT_FILENO);
    close(sink);
    return output;
}

static void resume_output(int output) {
    if (output < 0) return;
    fflush(stdout);
    dup2(output, STDOUT_FILENO);
    close(output);
}

static int compare_times(const void *a, const void *b) {
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

/* Sorts the times, and interpolates as np.quantile does. */
static double quantile(Times times, double fraction) {
    qsort(times.items, times.count, sizeof *times.items, compare_times);
    double place = fraction * (double)(times.count - 1);
    size_t below = (size_t)place, above = below + (below + 1 < times.count);
    return times.items[below] + (place - (double)below) * (times.items[above] - times.items[below]);
}

static const char *shown_quantile(Arena *arena, Times times, double fraction) {
    double time = quantile(times, fraction);
    return time < 1      ? arena_printf(arena, "%.2f us", time * 1e3)
           : time < 1000 ? arena_printf(arena, "%.3f ms", time)
                         : arena_printf(arena, "%.3f s", time / 1e3);
}

static bool launches_nothing(const Timing *t) {
    return t->call->timer && !t->launched.count;
}

static void describe_call(Text *out, const Timing *t) {
    Arena *arena = out->arena;
    double median = quantile(t->times, 0.5);
    text_addf(out, "time:      %s, the median of %zu call%s on %s\n",
              shown_quantile(arena, t->times, 0.5), t->times.count, plural(t->times.count),
              t->device);
    text_addf(out, "spread:    least %s, middle half %s to %s, most %s\n",
              shown_quantile(arena, t->times, 0), shown_quantile(arena, t->times, 0.25),
              shown_quantile(arena, t->times, 0.75), shown_quantile(arena, t->times, 1));
    if (t->call->bytes && !launches_nothing(t))
        text_addf(out, "bandwidth: %.4g GB/s, for %zu bytes: each array and result counted once\n",
                  (double)t->call->bytes / median / 1e6, t->call->bytes);
    if (t->program->entries.items[0]->waits && t->call->timer)
        text_add(out, "note:      the call waits for values that it computes, so the time includes "
                      "the host's\n");
    else if (2 * t->unheld > t->times.count)
        text_add(out, "note:      the GPU began before all was queued, so the time may include "
                      "the host's\n");
}

static void describe_launches(Text *out, const Kernel *kernel, const Launches *launches) {
    const pyk_launch *shape = &launches->largest;
    const pyk_usage *usage = &launches->usage;
    text_addf(out, "kernel:    %s (variant: %s), %lld launch%s", kernel->fn->name,
              variant_name(kernel->variant), (long long)launches->count,
              launches->count == 1 ? "" : "es");
    if (launches->times.count)
        text_addf(out, ", median %s", shown_quantile(out->arena, launches->times, 0.5));
    text_addf(out,
              "\n           grid %lld,%lld,%lld, block %d,%d,%d, %u bytes of shared memory%s\n",
              (long long)shape->grid[0], (long long)shape->grid[1], (long long)shape->grid[2],
              shape->block[0], shape->block[1], shape->block[2],
              (unsigned)usage->static_shared_bytes + shape->shared_bytes,
              launches->shapes_differ ? " (the largest launch)" : "");
    text_addf(out, "           %d registers, theoretical occupancy %.0f%% (%d of %d warps)\n",
              usage->registers, 100.0 * usage->warps / usage->most_warps, usage->warps,
              usage->most_warps);
}

pyk_status time_call(const Program *program, const Repeatable *call, Text *report) {
    Timing t = {report->arena, program, call, "the CPU, by the wall clock",
                .launches = ARENA_ARRAY(report->arena, Launches, program->kernels.count)};
    int output = discard_output();
    pyk_status status = measure(&t);
    resume_output(output);
    if (status) return status;
    describe_call(report, &t);
    VEC_EACH (kernel, t.launched)
        describe_launches(report, &program->kernels.items[*kernel], &t.launches[*kernel]);
    if (launches_nothing(&t)) text_add(report, "kernel:    none was launched\n");
    return 0;
}
