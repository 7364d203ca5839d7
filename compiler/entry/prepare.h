/* compiler/entry/prepare.h: the first steps, which the kinds of entry point share. */
#pragma once

#include "compiler/analysis/alias.h"

/* A function that only calls `fn`, so that inlining starts from one that is not recursive. */
IrFunc *called_once(Arena *arena, const IrFunc *fn);

/* Code for one thread, with its calls inlined and its array expressions lowered. `aliases` gains
 * what the stub must then require. NULL after reporting. */
IrFunc *prepare_kernel(Compiler *c, Aliases *aliases, const IrFunc *typed);
