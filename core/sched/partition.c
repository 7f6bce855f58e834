#include "core/sched/partition.h"

enum { FEW_CLASSES = 32 };

static Partition with_members(Partition partition, const Offers *offers, Arena *arena)
{
    if (partition.count > FEW_CLASSES)
        return partition;
    size_t words = offers->words, count = offers->all.count;
    uint64_t *members = arena_new(arena, uint64_t, partition.count * words);
    for (size_t word = 0; word < words; word++) {
        uint64_t left = count - word * 64 < 64 ? ((uint64_t)1 << count % 64) - 1 : UINT64_MAX;
        while (left) {
            size_t offer = word * 64 + (size_t)__builtin_ctzll(left);
            uint64_t peers = partition_peers(&partition, offer);
            members[partition_class(&partition, offer) * words + word] |= peers;
            left &= ~peers;
        }
    }
    partition.members = members;
    return partition;
}

// Equal strings are mostly one string, which need be hashed only once.
static uint32_t class_of_value(Map *classes, Map *strings, Value value)
{
    if (value.type != VALUE_STRING)
        return map_number(classes, column_value_is_missing(value) ? 0 : value_hash(value));
    bool added;
    MapEntry *entry = map_insert(strings, (uintptr_t)value.string, &added);
    if (added)
        entry->number = map_number(classes, value_hash(value));
    return (uint32_t)entry->number;
}

Partition partition_by_column(const Column *column, const Offers *offers, const Kins *kins,
                              Arena *arena)
{
    uint32_t *class_of = arena_new(arena, uint32_t, column->count);
    const Value *values = column->values;
    Map classes = {0}, strings = {0};
    for (size_t i = 0; i < column->count; i++)
        class_of[i] = i && value_is_copy(values[i], values[i - 1])
                          ? class_of[i - 1]
                          : class_of_value(&classes, &strings, values[i]);
    Partition partition = {class_of, column->unit_of ? kins : NULL, .count = classes.count};
    map_free(&classes);
    map_free(&strings);
    return with_members(partition, offers, arena);
}

Partition partition_meet(const Partition *a, const Partition *b, const Offers *offers, Arena *arena)
{
    if (a->count == 1 || b->count == 1)
        return a->count == 1 ? *b : *a;
    const Kins *kins = a->kins == b->kins ? a->kins : NULL;
    size_t count = kins ? kins->all.count : offers->all.count;
    uint32_t *class_of = arena_new(arena, uint32_t, count);
    Map pairs = {0};
    uint64_t last = 0;
    for (size_t i = 0; i < count; i++) {
        size_t offer = kins ? kins->all.at[i].first : i;
        uint64_t pair = (uint64_t)partition_class(a, offer) << 32 | partition_class(b, offer);
        class_of[i] = i && pair == last ? class_of[i - 1] : map_number(&pairs, pair);
        last = pair;
    }
    Partition partition = {class_of, kins, .count = pairs.count};
    map_free(&pairs);
    return with_members(partition, offers, arena);
}

Partition partition_whole(const Offers *offers, const Kins *kins, Arena *arena)
{
    return with_members((Partition){arena_new(arena, uint32_t, kins->all.count), kins, .count = 1},
                        offers, arena);
}

Partition partition_singly(const Offers *offers, Arena *arena)
{
    uint32_t *class_of = arena_new(arena, uint32_t, offers->all.count);
    for (uint32_t offer = 0; offer < offers->all.count; offer++)
        class_of[offer] = offer;
    return (Partition){class_of, .count = offers->all.count};
}
