#include "core/sched/partition.h"

#include "core/base/hash.h"

static Partition *create(const Offers *offers, const Aspects *aspects)
{
    Arena *arena = &offers->ledger->arena;
    bool by_kin = true, by_holder = true;
    vec_each(aspect, aspects) {
        by_kin &= column_is_by_kin(aspect->column);
        by_holder &= column_is_by_holder(aspect->column);
    }
    size_t units = by_kin      ? offers->engine->kins.all.count
                   : by_holder ? offers->ledger->census.accounts.count + 1
                               : offers->all.count;
    Partition *partition = arena_new(arena, Partition, 1);
    *partition = (Partition){
        offers, *aspects, by_kin ? offers->kin_of : by_holder ? offers->holder_of : NULL,
        arena_new(arena, uint32_t, units),
        .peers_in = by_kin ? offers->kins_in : arena_new(arena, const Peers *, offers->words)};
    vec_unshare(&partition->aspects);
    return partition;
}

Partition *partitions_find(Partitions *partitions, const Offers *offers, const Aspects *aspects)
{
    uint64_t key = 0;
    vec_each(aspect, aspects)
        key += hash_mix(aspect->type_only, aspect->column->name);
    MapEntry *entry = map_insert(&partitions->by_aspects, key, NULL);
    if (!entry->pointer)
        vec_push(&partitions->all, entry->pointer = create(offers, aspects));
    return entry->pointer;
}

void partitions_free(Partitions *partitions)
{
    vec_each(partition, &partitions->all) {
        vec_free(&(*partition)->aspects);
        vec_free(&(*partition)->examples);
        map_free(&(*partition)->classes);
    }
    vec_free(&partitions->all);
    map_free(&partitions->by_aspects);
}

bool partition_is_fine(const Partition *partition)
{
    return !partition->unit_of && partition->examples.count > 64 + partition->offers->all.count / 16;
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
        vec_each(aspect, &partition->aspects)
            key = hash_mix(key, column_hash(*aspect, partition->offers, offer));
        // Neighbours are mostly alike.
        if (key != partition->last_key || !partition->classes.count)
            partition->last_class = map_number(&partition->classes, partition->last_key = key);
        class = partition->last_class;
    }
    partition->classified++;
    if (class == partition->examples.count)
        vec_push(&partition->examples, offer);
    return class;
}

OUT_OF_LINE static const Peers *find_peers(Partition *partition, size_t word)
{
    const Offers *offers = partition->offers;
    uint32_t classes[64];
    size_t count = offers_in_word(offers, word);
    for (size_t bit = 0; bit < count; bit++)
        classes[bit] = partition_class(partition, (Id)(word * 64 + bit));
    return peers_list(classes, count, &offers->ledger->arena);
}

inline const Peers *partition_peers(Partition *partition, size_t word)
{
    if (!partition->peers_in[word])
        partition->peers_in[word] = find_peers(partition, word);
    return partition->peers_in[word];
}
