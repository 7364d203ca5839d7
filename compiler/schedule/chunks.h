/* compiler/schedule/chunks.h: the loops of one point, with their rows passing through shared
 * memory.
 */
#pragma once

#include "compiler/schedule/walks.h"

/* As emit_iteration, in a block of that many threads. All the walks must be dense. */
void emit_iteration_in_chunks(Emitter *e, WalkingLoops loops, size_t threads);
