#include "compiler/base/arena.h"

#include <setjmp.h>
#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "compiler/base/fatal.h"
#include "compiler/base/vec.h"

/* ASan sees a chunk as one block, so it is told which parts have been handed out. */
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
enum { RED_ZONE_BYTES = 16, CHUNK_BYTES = 96 << 10 }; /* ASan maps each larger block afresh */
#else
#define ASAN_POISON_MEMORY_REGION(start, size) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(start, size) ((void)0)
enum { RED_ZONE_BYTES = 0, CHUNK_BYTES = 256 << 10 };
#endif

enum { ALIGNMENT = 16 };

/* Page faults are half the time of a large compilation, so a large arena asks for huge pages. */
enum { HUGE_PAGE_BYTES = 2 << 20, LARGE_ARENA_BYTES = 16 << 20 };

struct ArenaBudget {
    Arena *owner; /* which outlasts the others, and so holds the list of them */
    size_t room;
    VEC(Arena *) scratch;
    jmp_buf abandon;
};

struct ArenaChunk {
    struct ArenaChunk *older;
    size_t size;
    alignas(ALIGNMENT) char bytes[];
};

static char *add_chunk(Arena *arena, size_t size) {
    if (arena->budget && size > arena->budget->room) longjmp(arena->budget->abandon, 1);
    if (arena->budget) arena->budget->room -= size;
    struct ArenaChunk *chunk = calloc(1, sizeof *chunk + size);
    if (!chunk) out_of_memory();
    chunk->size = size;
    chunk->older = arena->chunks;
    arena->chunks = chunk;
    arena->reserved += size;
    ASAN_POISON_MEMORY_REGION(chunk->bytes, size);
    return chunk->bytes;
}

static void start_chunk(Arena *arena) {
    bool is_large = arena->reserved >= LARGE_ARENA_BYTES;
    size_t size = is_large ? LARGE_ARENA_BYTES : CHUNK_BYTES;
    arena->next = add_chunk(arena, size);
    arena->end = arena->next + size;
    if (is_large)
        madvise(arena->next + -(uintptr_t)arena->next % HUGE_PAGE_BYTES, size - HUGE_PAGE_BYTES,
                MADV_HUGEPAGE);
}

static void *take_block(Arena *arena, size_t size) {
    /* A large block gets a chunk of its own, so the rest of the current one stays in use. */
    if (size > CHUNK_BYTES / 4) return add_chunk(arena, size);
    if (!arena->next || size > (size_t)(arena->end - arena->next)) start_chunk(arena);
    void *block = arena->next;
    arena->next += size;
    return block;
}

void *arena_alloc(Arena *arena, size_t size) {
    if (size > PTRDIFF_MAX) out_of_memory();
    void *block =
        take_block(arena, (size + RED_ZONE_BYTES + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1));
    ASAN_UNPOISON_MEMORY_REGION(block, size);
    return block;
}

void *arena_copy(Arena *arena, const void *data, size_t size) {
    void *copy = arena_alloc(arena, size);
    if (size) memcpy(copy, data, size);
    return copy;
}

void arena_free(Arena *arena) {
    if (arena->budget) arena->budget->room += arena->reserved;
    while (arena->chunks) {
        struct ArenaChunk *older = arena->chunks->older;
        free(arena->chunks);
        arena->chunks = older;
    }
    *arena = (Arena){.budget = arena->budget};
}

Arena *arena_scratch(Arena *arena) {
    if (arena->budget) arena = arena->budget->owner;
    Arena *scratch = arena_copy(arena, &(Arena){.budget = arena->budget}, sizeof *scratch);
    if (arena->budget) VEC_PUSH(arena, arena->budget->scratch, scratch);
    return scratch;
}

bool arena_within(Arena *arena, size_t bytes, void work(void *context), void *context) {
    CHECK(!arena->budget);
    arena->budget = ARENA_NEW(arena, struct ArenaBudget);
    arena->budget->owner = arena;
    arena->budget->room = bytes;
    if (setjmp(arena->budget->abandon)) {
        while (arena->budget->scratch.count) arena_free(VEC_POP(arena->budget->scratch));
        arena->budget = NULL;
        return false;
    }
    work(context);
    arena->budget = NULL;
    return true;
}

char *arena_string(Arena *arena, const char *bytes, size_t length) {
    char *copy = arena_alloc(arena, length + 1);
    if (length) memcpy(copy, bytes, length);
    return copy;
}

char *arena_vprintf(Arena *arena, const char *format, va_list args) {
    va_list measured;
    va_copy(measured, args);
    size_t size = (size_t)vsnprintf(NULL, 0, format, measured) + 1;
    va_end(measured);
    char *string = arena_alloc(arena, size);
    vsnprintf(string, size, format, args);
    return string;
}

char *arena_printf(Arena *arena, const char *format, ...) {
    va_list args;
    va_start(args, format);
    char *string = arena_vprintf(arena, format, args);
    va_end(args);
    return string;
}

void arena_adopt(Arena *arena, Arena *other) {
    while (other->chunks) {
        struct ArenaChunk *chunk = other->chunks;
        other->chunks = chunk->older;
        chunk->older = arena->chunks;
        arena->chunks = chunk;
    }
    arena->reserved += other->reserved;
    *other = (Arena){.budget = other->budget};
}

bool arena_owns(const Arena *arena, const void *pointer) {
    for (const struct ArenaChunk *chunk = arena->chunks; chunk; chunk = chunk->older)
        if ((uintptr_t)pointer - (uintptr_t)chunk->bytes < chunk->size) return true;
    return false;
}
