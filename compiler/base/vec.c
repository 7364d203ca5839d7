#include "compiler/base/vec.h"

#include <string.h>

void *vec_grow(Arena *arena, const void *items, size_t count, size_t *capacity, size_t item_size) {
    *capacity = count ? 2 * count : 2;
    void *grown = arena_alloc(arena, *capacity * item_size);
    if (count) memcpy(grown, items, count * item_size);
    return grown;
}
