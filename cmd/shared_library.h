/* cmd/shared_library.h: has the C compiler make a shared library of a stub. */
#pragma once

#include "cmd/pipeline.h"

/* Gives the path of a file in memory, or NULL after reporting. `flags` go to the C compiler. */
const char *build_shared_library(Compilation *k, Bytes source, Strings flags);
