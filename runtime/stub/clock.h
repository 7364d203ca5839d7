/* The time, for a host function that measures its own work. */
#pragma once

#include "runtime/stub/call.h"

#ifdef _WIN32
PYK_COLD double pyk_seconds_since_1970(void) {
    uint64_t ticks; /* of 100 ns, since 1601 */
    GetSystemTimePreciseAsFileTime((struct _FILETIME *)&ticks);
    return 1e-7 * (double)(ticks - UINT64_C(116444736000000000));
}
#else
#include <sys/time.h>

PYK_COLD double pyk_seconds_since_1970(void) {
    struct timeval now;
    gettimeofday(&now, NULL);
    return (double)now.tv_sec + 1e-6 * (double)now.tv_usec;
}
#endif

PYK_COLD double pyk_read_clock(pyk_call *call) {
    call->status = call->is_dry_run ? (pyk_status)PYK_STOPPED : pyk_wait_for_stream(call->stream);
    return pyk_seconds_since_1970();
}
