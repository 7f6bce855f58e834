// A cycle's offers in classes, each of which has the same values of some attributes.
#pragma once

#include "core/sched/column.h"

typedef struct {
    const uint32_t *class_of; // by kin, or else by offer
    const Kins *kins;         // NULL if it is by offer
    size_t count;
    const uint64_t *members; // a set for each class, if they are few; else NULL
} Partition;

// What they return points into `arena`.
Partition partition_by_column(const Column *column, const Offers *offers, const Kins *kins,
                              Arena *arena);
// Offers share a class if they do in both.
Partition partition_meet(const Partition *a, const Partition *b, const Offers *offers,
                         Arena *arena);
Partition partition_whole(const Offers *offers, const Kins *kins, Arena *arena);
Partition partition_singly(const Offers *offers, Arena *arena);

static inline uint32_t partition_class(const Partition *partition, size_t offer)
{
    return partition->class_of[partition->kins ? partition->kins->of_offer[offer] : offer];
}

// Some of the offer's class, itself among them, as bits of its word in a set.
static inline uint64_t partition_peers(const Partition *partition, size_t offer)
{
    return partition->kins ? partition->kins->peers[offer] : (uint64_t)1 << offer % 64;
}
