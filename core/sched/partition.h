// A cycle's offers in classes, each of which looks the same in some attributes. An offer is put in
// its class when that is first asked.
#pragma once

#include "core/sched/dependence.h"

typedef struct {
    const Offers *offers;
    Aspects aspects;
    const Id *unit_of; // each offer's kin or holder, if that settles its class; else NULL
    bool by_kin;
    Ids class_of;           // by unit, or else by offer; counted from 1
    const Peers **peers_in; // by word; NULL until they are asked for
    Map classes;            // by the hash of their values
    Ids examples;           // of each class: a kin if it is by kin, else an offer
    size_t classified;
    uint64_t last_key;
    uint32_t last_class;
} Partition;

// A zeroed one is empty and ready.
typedef struct {
    Map by_aspects;
    Vec(Partition *) all;
} Partitions;

// One that is by kin comes from `lasting`, and keeps its classes from cycle to cycle.
Partition *partitions_find(Partitions *partitions, Partitions *lasting, const Offers *offers,
                           const Aspects *aspects);
void partitions_free(Partitions *partitions);

// Whether an offer stays in its class when it is altered. `partition` may be NULL, for one class.
static inline bool partition_outlasts_altering(const Partition *partition)
{
    return !partition || partition->unit_of;
}

// Whether its classes so far have few offers each.
bool partition_is_fine(const Partition *partition);
uint32_t partition_classify(Partition *partition, Id offer);
// NO_ID if no offer of this cycle is known to be of the class.
Id partition_example(const Partition *partition, uint32_t class);
// The word's offers in groups, each of one class. Several may be of the same.
const Peers *partition_peers(Partition *partition, size_t word);

static inline uint32_t partition_class_at(Partition *partition, size_t unit, Id offer)
{
    if (!partition->class_of.at[unit])
        partition->class_of.at[unit] = partition_classify(partition, offer) + 1;
    return partition->class_of.at[unit] - 1;
}

static inline uint32_t partition_class(Partition *partition, Id offer)
{
    return partition_class_at(partition, partition->unit_of ? partition->unit_of[offer] : offer,
                              offer);
}

// The same for an offer among these peers, with less to look up.
static inline uint32_t partition_class_of_peers(Partition *partition, const Peers *peers, Id offer)
{
    return partition->by_kin ? partition_class_at(partition, peers->class, offer) : peers->class;
}
