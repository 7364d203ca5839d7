/* cmd/depfile.h: the Make rule that names every file that a compilation read. */
#pragma once

#include "cmd/options.h"

/* `output` is the target unless -MT gives others. The result has no data after reporting a path
 * that a rule cannot hold. */
Bytes dependency_rule(Compiler *c, const Options *options, const char *output);
