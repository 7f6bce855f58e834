#include "core/sched/partition.h"

#include "core/base/hash.h"

static Partition *create(const Offers *offers, const Columns *columns)
{
    Arena *arena = &offers->ledger->arena;
    bool by_kin = true;
    vec_each(column, columns)
        by_kin &= column_is_by_kin(*column);
    Partition *partition = arena_new(arena, Partition, 1);
    *partition = (Partition){
        offers, *columns, by_kin ? offers->kin_of : NULL,
        arena_new(arena, uint32_t, by_kin ? offers->engine->kins.all.count : offers->all.count),
        .peers_in = by_kin ? offers->kins_in : arena_new(arena, const Peers *, offers->words)};
    vec_unshare(&partition->columns);
    return partition;
}

Partition *partitions_find(Partitions *partitions, const Offers *offers, const Columns *columns)
{
    uint64_t key = 0;
    vec_each(column, columns)
        key += hash_mix(0, (*column)->name);
    MapEntry *entry = map_insert(&partitions->by_columns, key, NULL);
    if (!entry->pointer)
        vec_push(&partitions->all, entry->pointer = create(offers, columns));
    return entry->pointer;
}

void partitions_free(Partitions *partitions)
{
    vec_each(partition, &partitions->all) {
        vec_free(&(*partition)->columns);
        vec_free(&(*partition)->examples);
        map_free(&(*partition)->classes);
    }
    vec_free(&partitions->all);
    map_free(&partitions->by_columns);
}

bool partition_is_fine(const Partition *partition)
{
    return !partition->kin_of && partition->examples.count > 64 + partition->offers->all.count / 16;
}

// Where nearly every offer has had a class of its own, the rest are not worth comparing.
static bool is_in_vain(const Partition *partition)
{
    return partition_is_fine(partition) &&
           partition->examples.count * 4 > partition->classified * 3;
}

uint32_t partition_classify(Partition *partition, Id offer)
{
    uint32_t class = (uint32_t)partition->examples.count;
    if (!is_in_vain(partition)) {
        uint64_t key = 0;
        vec_each(column, &partition->columns)
            key = hash_mix(key, column_hash(*column, partition->offers, offer));
        class = map_number(&partition->classes, key);
    }
    partition->classified++;
    if (class == partition->examples.count)
        vec_push(&partition->examples, offer);
    return class;
}

const Peers *partition_peers(Partition *partition, size_t word)
{
    const Offers *offers = partition->offers;
    if (!partition->peers_in[word]) {
        word_each(bit, offers->every[word])
            partition_class(partition, (Id)(word * 64 + bit));
        partition->peers_in[word] =
            peers_list(partition->class_of, offers->all.count, word, &offers->ledger->arena);
    }
    return partition->peers_in[word];
}
