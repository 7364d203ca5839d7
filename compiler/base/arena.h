/* compiler/base/arena.h: memory that belongs to a compilation.
 * Arena memory is zeroed, never NULL and released all at once. An arena is used by one thread. */
#pragma once

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* A zero-initialised Arena is empty and ready to use. */
typedef struct Arena {
    struct ArenaChunk *chunks;
    char *next, *end;
    size_t reserved; /* bytes taken from the system so far */
    struct ArenaBudget *budget;
} Arena;

void *arena_alloc(Arena *arena, size_t size);
void *arena_copy(Arena *arena, const void *data, size_t size);
void arena_free(Arena *arena); /* which leaves it empty, and ready to use */
bool arena_owns(const Arena *arena, const void *pointer);

/* Takes over what `other` has handed out, leaving it empty. */
void arena_adopt(Arena *arena, Arena *other);

/* An arena for passing work, to be freed by the caller. It draws on the budget of `arena`. */
Arena *arena_scratch(Arena *arena);

/* Calls `work(context)`, and abandons it, returning false, at the allocation that would take more
 * than `bytes` in all. So `work` must own nothing but memory from `arena` and its scratch arenas,
 * and what it was changing may be left half done. What `arena` adopts does not count. */
bool arena_within(Arena *arena, size_t bytes, void work(void *context), void *context);

/* These return NUL-terminated strings. */
char *arena_string(Arena *arena, const char *bytes, size_t length);
char *arena_printf(Arena *arena, const char *format, ...) PRINTF_LIKE(2);
char *arena_vprintf(Arena *arena, const char *format, va_list args);

#define ARENA_NEW(arena, T) ((T *)arena_alloc((arena), sizeof(T)))
#define ARENA_ARRAY(arena, T, count) ((T *)arena_alloc((arena), sizeof(T) * (count)))
