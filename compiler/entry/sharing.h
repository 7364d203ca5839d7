/* compiler/entry/sharing.h: whether a kernel can tell that an array which it writes shares memory
 * with another that it only reads. */
#pragma once

#include "compiler/program.h"

/* Whether they could be one view. */
static inline bool are_alike(Buffer a, Buffer b) {
    return a.type->ndim == b.type->ndim && a.type->element == b.type->element;
}

typedef struct {
    bool reads_first;       /* only a race could show it what it has written */
    bool reads_first_alone; /* so it is with just one thread, where nothing races */
    bool works_in_place;    /* as one view, each thread reads an element before it writes that */
} Sharing;

/* The kernel is prepared, and takes the leaves that the buffers count. */
Sharing find_sharing(Arena *arena, const IrFunc *kernel, Buffer written, Buffer read);
