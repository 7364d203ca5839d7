/* cmd/entry_points.h: names, types and plans each of a compilation's entries. */
#pragma once

#include "cmd/pipeline.h"
#include "typeinfer/infer.h"

/* Adds them to its program, going on past those that fail. */
void add_entry_points(Compilation *k, Inference *inference);
