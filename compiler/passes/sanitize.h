/* compiler/passes/sanitize.h: has a kernel tell the sanitizer what its threads do. */
#pragma once

#include "compiler/ir/ir.h"

/* In place, and in its callees: adds a `watch` at each access, fence and wait, and wherever a
 * thread begins an iteration of a loop, or leaves a branch or loop, that holds a barrier. */
void add_watches(Arena *arena, IrFunc *kernel);
