/* The time, for a host function that measures its own work. */
#pragma once

#include <sys/time.h>

#include "runtime/stub/call.h"

PYK_COLD double pyk_read_clock(pyk_call *call) {
    struct timeval now;
    call->status = call->is_dry_run ? (pyk_status)PYK_STOPPED : pyk_wait_for_stream(call->stream);
    gettimeofday(&now, NULL);
    return (double)now.tv_sec + 1e-6 * (double)now.tv_usec;
}
