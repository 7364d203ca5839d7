/* compiler/base/vec.h: growable arrays in an arena. A zero-initialised vector is empty.
 * Pushing may move the items, so pointers to them last only until the next push. */
#pragma once

#include "compiler/base/arena.h"

#define VEC(T)                                                                                     \
    struct {                                                                                       \
        T *items;                                                                                  \
        size_t count, capacity;                                                                    \
    }

/* The item is evaluated first, so computing it may itself push to `vec`. */
#define VEC_PUSH(arena, vec, ...)                                                                  \
    do {                                                                                           \
        __typeof__(*(vec).items) pushed_ = __VA_ARGS__;                                            \
        if ((vec).count >= (vec).capacity)                                                         \
            (vec).items =                                                                          \
                vec_grow((arena), (vec).items, (vec).count, &(vec).capacity, sizeof pushed_);      \
        (vec).items[(vec).count++] = pushed_;                                                      \
    } while (0)

#define VEC_LAST(vec) ((vec).items[(vec).count - 1])
#define VEC_POP(vec) ((vec).items[--(vec).count])

/* Runs the next statement with `it` pointing to each item in turn. */
#define VEC_EACH(it, vec)                                                                          \
    for (__typeof__(*(vec).items) *it = (vec).items, *it##_end = it ? it + (vec).count : it;       \
         it != it##_end; it++)

/* A vector of type `V` with the given items, which last to the end of the enclosing C block. */
#define LIST_OF(V, T, ...) ((V){(T[]){__VA_ARGS__}, sizeof((T[]){__VA_ARGS__}) / sizeof(T), 0})

typedef VEC(const char *) Strings;

void *vec_grow(Arena *arena, const void *items, size_t count, size_t *capacity, size_t item_size);
