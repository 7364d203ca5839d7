/* cmd/constants.h: --constant. */
#pragma once

#include "cmd/pipeline.h"

/* Adds each named value to the program, whose entry points have claimed their names. Reports those
 * that C cannot have. */
void add_constants(Compilation *k);
