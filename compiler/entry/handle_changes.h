/* compiler/entry/handle_changes.h: what a method that fails leaves of its handle.
 * Python would have run all the statements before the exception. We may have run none of them, or
 * some, so a handle is *spoilt* by any failure that may come after a change to it. */
#pragma once

#include "compiler/program.h"

/* For a method whose instances are promoted and whose launches are planned. Replaces each
 * `changed_marker`, sets `changes_handle`, and marks the exceptions that are harmless. */
IrFunc *settle_handle_changes(Arena *arena, IrFunc *fn, EntryPoint *entry);
