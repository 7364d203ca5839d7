#include "compiler/base/map.h"

struct TableSlot {
    uint64_t hash;
    void *entry;
};

uint64_t hash_bytes(Bytes bytes) {
    uint64_t hash = UINT64_C(0xCBF29CE484222325); /* FNV-1a */
    for (size_t i = 0; i < bytes.size; i++)
        hash = (hash ^ (unsigned char)bytes.data[i]) * UINT64_C(0x100000001B3);
    return hash;
}

uint64_t hash_mix(uint64_t hash, uint64_t word) {
    hash = (hash ^ word ^ word >> 32) * UINT64_C(0x9E3779B97F4A7C15);
    return hash ^ hash >> 29;
}

void *table_find(const Table *table, uint64_t hash, TableMatch *matches, const void *key) {
    if (!table->count) return NULL;
    size_t mask = table->capacity - 1;
    for (size_t i = hash & mask; table->slots[i].entry; i = (i + 1) & mask) {
        const struct TableSlot *slot = &table->slots[i];
        if (slot->hash == hash && matches(slot->entry, key)) return slot->entry;
    }
    return NULL;
}

static void place(Table *table, struct TableSlot slot) {
    size_t mask = table->capacity - 1, i = slot.hash & mask;
    while (table->slots[i].entry) i = (i + 1) & mask;
    table->slots[i] = slot;
}

void table_add(Arena *arena, Table *table, uint64_t hash, void *entry) {
    if (2 * (table->count + 1) > table->capacity) {
        Table old = *table;
        size_t larger = old.capacity ? 2 * old.capacity : 8;
        *table = (Table){ARENA_ARRAY(arena, struct TableSlot, larger), old.count, larger};
        for (size_t i = 0; i < old.capacity; i++)
            if (old.slots[i].entry) place(table, old.slots[i]);
    }
    place(table, (struct TableSlot){hash, entry});
    table->count++;
}

static bool has_key(const void *entry, const void *key) {
    return ((const MapEntry *)entry)->key == key;
}

static MapEntry *find_entry(const Map *map, const void *key) {
    return table_find(&map->index, hash_mix(0, (uintptr_t)key), has_key, key);
}

void *map_get(const Map *map, const void *key) {
    MapEntry *entry = find_entry(map, key);
    return entry ? entry->value : NULL;
}

void map_put(Arena *arena, Map *map, const void *key, const void *value) {
    MapEntry *entry = find_entry(map, key);
    if (!entry) {
        entry = ARENA_NEW(arena, MapEntry);
        entry->key = key;
        VEC_PUSH(arena, map->entries, entry);
        table_add(arena, &map->index, hash_mix(0, (uintptr_t)key), entry);
    }
    entry->value = (void *)value;
}
