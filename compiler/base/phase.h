/* compiler/base/phase.h: where the time goes, for --time-report.
 * Each thread is in one phase at a time. The totals are the process's, summed over its threads. */
#pragma once

// clang-format off
#define PHASES(X) /* tag, what users see */ \
    X(START, "start-up") \
    X(MODULE, "parsing and module scope") \
    X(ENTRIES, "finding entry points") \
    X(TYPES, "type inference") \
    X(PASSES, "passes and variants") \
    X(LOWERING, "lowering to LLVM") \
    X(LLVM_PASSES, "LLVM optimisation") \
    X(LLVM_CODE, "LLVM code generation") \
    X(PTXAS, "ptxas and nvlink") \
    X(OUTPUTS, "stub and outputs")

typedef enum {
    PHASE_NONE, /* waiting for other threads; not counted */
#define X(tag, name) PHASE_##tag,
    PHASES(X)
#undef X
    PHASE_COUNT
} Phase;
// clang-format on

/* Ends this thread's phase, which it returns, and starts another. */
Phase enter_phase(Phase phase);

Phase latest_phase(void); /* that any thread has entered */
const char *phase_name(Phase phase);
double phase_milliseconds(Phase phase);

/* Since some fixed moment. */
double clock_milliseconds(void);
