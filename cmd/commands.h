/* cmd/commands.h: what pyk2cubin can be asked to do. Each prints its own messages. */
#pragma once

#include "cmd/options.h"

ExitStatus command_compile(Arena *arena, const Options *options);
ExitStatus command_check(Arena *arena, const Options *options);
ExitStatus command_list(Arena *arena, const Options *options);
ExitStatus command_run(Arena *arena, const Options *options);

/* What starts the C names of `input`. */
const char *prefix_for(Arena *arena, const Options *options, const char *input);
