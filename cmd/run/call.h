/* cmd/run/call.h: builds the stub that users get with the system's C compiler, loads it, and calls
 * it through libffi. So `run` has no launch path of its own that could differ. */
#pragma once

#include "cmd/pipeline.h"
#include "cmd/run/ufuncs.h"

/* The prefix to compile with. */
#define RUN_PREFIX "run"

/* Runs the compilation's one entry point. Files that it wrote are marked and hold the new data.
 * `*variant` names the variant that ran. With --time, the call is then repeated, which changes no
 * file, and `timing` gets the report. Returns EXIT_OK, or another status after reporting. */
ExitStatus call_stub(Compilation *k, RunArguments *arguments, const UfuncCall *call,
                     const char **variant, Text *timing);
