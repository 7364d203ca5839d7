/* The sizes of crews (compiler/schedule/crews/), and whether they pay. Only extents go into these,
 * since a crew's size decides the order of its sums. Times are in nanoseconds on an H100, and work
 * is in instructions of one thread. */
#pragma once

#include "runtime/stub/call.h"

enum { PYK_MOST_CREW_BLOCKS = 128 };

#define PYK_BLOCK_SPEED 130.0 /* work in a nanosecond, for a crew of one block */
#define PYK_GRID_SPEED 80.0   /* for each block of a larger crew */
#define PYK_GPU_SPEED 38400.0 /* for a launch, whose schedules are better */
#define PYK_THREAD_PACE 3.0   /* for each unit of work in a row */
#define PYK_STEP_IN_BLOCK 300.0
#define PYK_STEP_IN_GRID 1150.0
#define PYK_LAUNCH_ON_HOST 3300.0
#define PYK_LAUNCH_ON_GPU 1500.0
#define PYK_WAIT_ON_HOST 10000.0
#define PYK_LAUNCH_OF_GRID 8000.0
#define PYK_IDLE_STEP 60.0 /* the work of a thread that has no point in a step */

PYK_HELPER double pyk_longer(double x, double y) {
    return x > y ? x : y;
}

PYK_HELPER double pyk_crew_time(int64_t blocks, double steps, double work, double depth) {
    volatile double waiting = steps * (blocks > 1 ? PYK_STEP_IN_GRID : PYK_STEP_IN_BLOCK);
    double speed = blocks > 1 ? (double)blocks * PYK_GRID_SPEED : PYK_BLOCK_SPEED;
    return waiting + pyk_longer(work / speed, depth * PYK_THREAD_PACE);
}

/* A grid's barrier takes as long for many blocks as for two. */
PYK_HELPER int64_t pyk_crew_blocks(double steps, double work) {
    int64_t most = PYK_MOST_CREW_BLOCKS;
    return pyk_crew_time(most, steps, work, 0) < pyk_crew_time(1, steps, work, 0) ? most : 1;
}

/* Each warp goes through all the serial code, so a block grows large only for enough work. */
PYK_HELPER int64_t pyk_crew_threads(double widest, double work_in_step, int64_t blocks,
                                    int64_t most) {
    double busy = blocks > 1 ? widest : pyk_longer(256, work_in_step / 80);
    int64_t threads = 32;
    while (threads < most && (double)(threads * blocks) < (busy < widest ? busy : widest))
        threads *= 2;
    return threads;
}

/* All but `iterations` are for one of them. */
PYK_HELPER int pyk_crew_pays(double time, double iterations, double kernels, int64_t waits,
                             double work) {
    volatile double on_host = kernels * PYK_LAUNCH_ON_HOST, on_gpu = kernels * PYK_LAUNCH_ON_GPU;
    double launched = pyk_longer(on_host, on_gpu + work / PYK_GPU_SPEED);
    volatile double waited = (double)waits * PYK_WAIT_ON_HOST;
    return (launched + waited - time) * iterations > PYK_LAUNCH_OF_GRID;
}

/* How many of the wanted blocks to launch. A dry run follows the launches of a loop that waits, and
 * so finds the errors that come before the first wait. */
PYK_HELPER int64_t pyk_resident_blocks(pyk_call *call, int64_t wanted, int64_t waits, double time) {
    const double tolerated = 2e8; /* by the watchdog of a GPU that drives a display */
    int64_t fit = 0;
    if (!wanted || call->is_dry_run) return waits ? 0 : wanted;
    call->status = pyk_count_resident_blocks(call->stream, time > tolerated, &fit);
    while (wanted > fit) wanted /= 2;
    return wanted;
}

/* Either a latency or a throughput bounds a launch. */
PYK_HELPER double pyk_launch_time(int64_t points, double in_a_row, double work) {
    return pyk_longer(in_a_row * PYK_THREAD_PACE, (double)points * work / PYK_GPU_SPEED);
}

/* For a block that runs one point of a map: up to `most`, or 0 if a thread is better. That thread
 * would have work `in_a_row`, which is as slow as `alone` where its accesses are scattered. */
PYK_HELPER int64_t pyk_threads_for_point(int64_t points, int64_t most, double steps, double work,
                                         double serial, double in_a_row, double alone) {
    volatile double idle = steps * PYK_IDLE_STEP;
    double best = pyk_launch_time(points, in_a_row, alone) / 2;
    int64_t chosen = 0;
    for (int64_t threads = 32; threads <= most && points <= INT32_MAX; threads *= 2) {
        double common = serial + idle, shared = work / (double)threads;
        double time = pyk_launch_time(points, common + shared, (common + shared) * (double)threads);
        if (time >= best) continue;
        best = time;
        chosen = threads;
    }
    return chosen;
}
