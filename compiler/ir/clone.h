/* compiler/ir/clone.h: exact copies that outlive the arena in which passes made the originals. */
#pragma once

#include "compiler/ir/ir.h"

/* Callees, exceptions, and storages other than local ones are shared with the original. */
IrFunc *ir_clone(Arena *arena, const IrFunc *fn);

/* Values that are computed from a function's parameters alone, with all their operands. */
IrNodes ir_clone_expressions(Arena *arena, IrNodes values);
