#include "compiler/base/vec.h"

#include <string.h>

void *vec_grow(Arena *arena, const void *items, size_t count, size_t *capacity, size_t item_size) {
    size_t larger = count ? 2 * count : 2;
    void *grown = arena_alloc(arena, larger * item_size);
    *capacity = larger; /* not before, since allocating may abandon the work */
    if (count) memcpy(grown, items, count * item_size);
    return grown;
}
