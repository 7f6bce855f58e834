// Offers of one machine that are alike in everything but their state. What their ads and config
// say is looked up once for all of them, and once for all of an engine's cycles.
#pragma once

#include "core/sched/offer.h"

typedef struct {
    Id first;   // offer
    Id lasting; // the same in every cycle
    bool alone;
} Kin;

typedef struct {
    const Offers *offers;
    Vec(Kin) all;
    uint32_t *of_offer;
    uint64_t *peers; // by offer: those of its kin in the same word of a set
} Kins;

// The caller frees `all`; the rest lives in `arena`.
Kins kins_find(const Offers *offers, Arena *arena);
// By Kin.lasting, and filled in for these kins. Valid until the next call.
const Stored *kins_stored(const Kins *kins, Name name);
