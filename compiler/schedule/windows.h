/* compiler/schedule/windows.h: the rows of arrays that the iterations of a map walk by themselves.
 * Iteration i reaches such an array only within its *window*: so many bytes from `array + i *
 * step`.
 */
#pragma once

#include "compiler/schedule/schedule.h"

typedef struct {
    const IrNode *array; /* a parameter of the stage */
    Step step;
    const Type *unit; /* in which it can be copied */
    bool is_written;

    /* Unless the stage declares its bytes: the loop over it, and how far that steps in memory. */
    const IrNode *loop;
    Step inner_step;
} Window;
typedef VEC(Window) Windows;

/* Of a map with one axis. Those that are written are apart from every other array. */
Windows find_windows(const Work *work);

/* The place among an `element`'s operands of the index that is the map's own; 0 if there is none.
 */
size_t find_own_index(const Work *work, const IrNode *element);
