#include "core/sched/partition.h"

#include "core/base/hash.h"

static Partition *create(Partitions *owner, const Aspects *aspects)
{
    Partition *partition = mem_copy(&(Partition){.aspects = *aspects}, 1, sizeof *partition);
    vec_unshare(&partition->aspects);
    vec_push(&owner->all, partition);
    return partition;
}

static Partition *renew_by_kin(Partitions *lasting, uint64_t key, const Offers *offers,
                               const Aspects *aspects)
{
    MapEntry *entry = map_insert(&lasting->by_aspects, key, NULL);
    if (!entry->pointer)
        entry->pointer = create(lasting, aspects);
    Partition *partition = entry->pointer;
    partition->offers = offers;
    partition->by_kin = true;
    partition->unit_of = offers->kin_of;
    partition->peers_in = offers->kins_in;
    vec_extend_to(&partition->class_of, offers->engine->kins.all.count);
    return partition;
}

static Partition *create_for_cycle(Partitions *partitions, const Offers *offers,
                                   const Aspects *aspects)
{
    bool by_holder = true;
    vec_each(aspect, aspects)
        by_holder &= column_is_by_holder(aspect->column);
    Partition *partition = create(partitions, aspects);
    partition->offers = offers;
    partition->unit_of = by_holder ? offers->holder_of : NULL;
    partition->peers_in = arena_new(&offers->ledger->arena, const Peers *, offers->words);
    vec_extend_to(&partition->class_of,
                  by_holder ? offers->ledger->census.accounts.count + 1 : offers->all.count);
    return partition;
}

Partition *partitions_find(Partitions *partitions, Partitions *lasting, const Offers *offers,
                           const Aspects *aspects)
{
    uint64_t key = 0;
    bool by_kin = true;
    vec_each(aspect, aspects) {
        key += hash_mix(aspect->type_only, aspect->column->name);
        by_kin &= column_is_by_kin(aspect->column);
    }
    MapEntry *entry = map_insert(&partitions->by_aspects, key, NULL);
    if (!entry->pointer)
        entry->pointer = by_kin ? renew_by_kin(lasting, key, offers, aspects)
                                : create_for_cycle(partitions, offers, aspects);
    return entry->pointer;
}

void partitions_free(Partitions *partitions)
{
    vec_each(partition, &partitions->all) {
        vec_free(&(*partition)->aspects);
        vec_free(&(*partition)->class_of);
        vec_free(&(*partition)->examples);
        map_free(&(*partition)->classes);
        free(*partition);
    }
    vec_free(&partitions->all);
    map_free(&partitions->by_aspects);
}

bool partition_is_fine(const Partition *partition)
{
    return !partition->unit_of &&
           partition->examples.count > 64 + partition->offers->all.count / 16;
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
        vec_push(&partition->examples,
                 partition->by_kin ? partition->offers->kin_of[offer] : offer);
    return class;
}

Id partition_example(const Partition *partition, uint32_t class)
{
    Id example = partition->examples.at[class];
    return partition->by_kin ? partition->offers->engine->kins.all.at[example].example : example;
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
