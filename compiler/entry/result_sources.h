/* compiler/entry/result_sources.h: what an array function returns. That is the leaves of its
 * result, and then those of its instances. */
#pragma once

#include "compiler/program.h"

size_t count_fields(const Interface *interface); /* the leaves of its instances */

/* The new arrays that are left in those. */
IrNodes kept_arrays(Arena *arena, const Interface *interface, IrNodes returned);

/* Fills in `entry->sources`. No copy may have been dropped yet. */
void find_result_sources(Arena *arena, const IrFunc *fn, EntryPoint *entry);
