/* compiler/base/map.h: hash tables in an arena. Zero-initialised tables are empty. */
#pragma once

#include "compiler/base/text.h"
#include "compiler/base/vec.h"

uint64_t hash_bytes(Bytes bytes);
uint64_t hash_mix(uint64_t hash, uint64_t word);

/* A set of entries that are found by content: the base of interning. */
typedef struct {
    struct TableSlot *slots;
    size_t count, capacity;
} Table;

typedef bool TableMatch(const void *entry, const void *key);

/* Returns an entry added under `hash` that matches `key`, or NULL. */
void *table_find(const Table *table, uint64_t hash, TableMatch *matches, const void *key);
void table_add(Arena *arena, Table *table, uint64_t hash, void *entry);

/* A map from pointers to pointers. It iterates in order of insertion, so that nothing we write
 * depends on addresses. */
typedef struct {
    const void *key;
    void *value;
} MapEntry;

typedef struct {
    VEC(MapEntry *) entries;
    Table index;
} Map;

void *map_get(const Map *map, const void *key); /* NULL when absent */
void map_put(Arena *arena, Map *map, const void *key, const void *value);

/* Runs the next statement with `(*it)->key` and `(*it)->value` for each entry. */
#define MAP_EACH(it, map) VEC_EACH (it, (map).entries)
