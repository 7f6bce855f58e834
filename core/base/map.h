// A hash table from 64-bit keys (ids, addresses or hashes) to a number or a pointer.
// A zeroed Map is empty and ready.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t key;
    union {
        uint64_t number;
        void *pointer;
    };
} MapEntry;

typedef struct {
    MapEntry *entries;
    size_t count, capacity;
} Map;

// NULL if absent. An entry moves when the map grows.
MapEntry *map_find(const Map *map, uint64_t key);
// Finds the entry, or adds a zeroed one. `added` may be NULL.
MapEntry *map_insert(Map *map, uint64_t key, bool *added);
// The key's pointer, or NULL.
void *map_get(const Map *map, uint64_t key);
// Numbers keys from 0 in the order that they are first seen.
uint32_t map_number(Map *map, uint64_t key);
Map map_copy(const Map *map);
void map_free(Map *map);
