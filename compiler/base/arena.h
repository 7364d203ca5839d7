/* compiler/base/arena.h: memory that belongs to a compilation.
 * Arena memory is zeroed, never NULL and released all at once. An arena is used by one thread. */
#pragma once

#include <stdarg.h>
#include <stddef.h>

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* A zero-initialised Arena is empty and ready to use. */
typedef struct Arena {
    struct ArenaChunk *chunks;
    char *next, *end;
    size_t reserved; /* bytes taken from the system so far */
} Arena;

void *arena_alloc(Arena *arena, size_t size);
void *arena_copy(Arena *arena, const void *data, size_t size);
void arena_free(Arena *arena);

/* Takes over what `other` has handed out, leaving it empty. */
void arena_adopt(Arena *arena, Arena *other);

/* These return NUL-terminated strings. */
char *arena_string(Arena *arena, const char *bytes, size_t length);
char *arena_printf(Arena *arena, const char *format, ...) PRINTF_LIKE(2);
char *arena_vprintf(Arena *arena, const char *format, va_list args);

#define ARENA_NEW(arena, T) ((T *)arena_alloc((arena), sizeof(T)))
#define ARENA_ARRAY(arena, T, count) ((T *)arena_alloc((arena), sizeof(T) * (count)))
