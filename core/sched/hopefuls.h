// The offers that a request could have if their Requirements and its own allowed. On a busy pool
// they are few, and the same for many requests, so the sieve need not look at the rest.
#pragma once

#include "core/sched/negotiation.h"

typedef struct {
    size_t word;
    uint64_t offers;
} Hopeful;

typedef struct {
    bool some_are_safe; // it may leave out slots that match
    // Under ALLOW_PSLOT_PREEMPTION, the open offers with a child that may be preempted by priority.
    // NULL stands for all.
    const uint64_t *yielding;
    size_t count;
    Hopeful at[]; // in rising order of words
} Hopefuls;

// For the matcher's present request, and valid until the next. It may include more than it must.
const Hopefuls *hopefuls_find(Negotiation *negotiation, const Turn *turn);
