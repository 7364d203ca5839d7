/* compiler/ir/clone.h: exact copies that outlive the arena in which passes made the originals. */
#pragma once

#include "compiler/ir/ir.h"

/* What `fn` refers to, such as callees and exceptions, is copied too if it lies in `from`. */
IrFunc *ir_clone(Arena *arena, const IrFunc *fn, const Arena *from);

/* Frees all that earlier passes have left in `scratch`, and returns `fn` at its new place there.
 * `scratch` came from `outer`. */
IrFunc *ir_compact(Arena *outer, Arena *scratch, const IrFunc *fn);

/* Values that are computed from a function's parameters alone, with all their operands. */
IrNodes ir_clone_expressions(Arena *arena, IrNodes values, const Arena *from);
