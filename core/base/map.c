#include "core/base/map.h"

#include <stdlib.h>

#include "core/base/memory.h"

// Key 0 marks a free entry, so a real key of 0 stands in as a value that no id takes.
static uint64_t stored_key(uint64_t key)
{
    return key ? key : 0xd6e8feb86659fd93U;
}

static MapEntry *probe(const Map *map, uint64_t key)
{
    size_t mask = map->capacity - 1;
    size_t i = (((key ^ (key >> 32)) * 0x9e3779b97f4a7c15U) >> 32) & mask;
    while (map->entries[i].key && map->entries[i].key != key)
        i = (i + 1) & mask;
    return &map->entries[i];
}

static void grow(Map *map)
{
    Map old = *map;
    map->capacity = old.capacity ? old.capacity * 2 : 16;
    map->entries = mem_zeroed(map->capacity, sizeof *map->entries);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.entries[i].key)
            *probe(map, old.entries[i].key) = old.entries[i];
    free(old.entries);
}

MapEntry *map_find(const Map *map, uint64_t key)
{
    MapEntry *entry = map->count ? probe(map, stored_key(key)) : NULL;
    return entry && entry->key ? entry : NULL;
}

MapEntry *map_insert(Map *map, uint64_t key, bool *added)
{
    if (map->count * 2 >= map->capacity)
        grow(map);
    MapEntry *entry = probe(map, stored_key(key));
    if (added)
        *added = !entry->key;
    map->count += !entry->key;
    entry->key = stored_key(key);
    return entry;
}

void *map_get(const Map *map, uint64_t key)
{
    const MapEntry *entry = map_find(map, key);
    return entry ? entry->pointer : NULL;
}

uint32_t map_number(Map *map, uint64_t key)
{
    bool added;
    MapEntry *entry = map_insert(map, key, &added);
    if (added)
        entry->number = map->count - 1;
    return (uint32_t)entry->number;
}

Map map_copy(const Map *map)
{
    return (Map){mem_copy(map->entries, map->capacity, sizeof *map->entries), map->count,
                 map->capacity};
}

void map_free(Map *map)
{
    free(map->entries);
    *map = (Map){0};
}
