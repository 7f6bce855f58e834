// A cycle that makes no match, in which every slot is an offer, so that the negotiator's own sieve
// and matcher can say what keeps each slot from each request.
#pragma once

#include "core/plan/why_parts.h"
#include "core/sched/negotiation.h"

typedef struct {
    const Inquiry *inquiry;
    Focus focus;
    Negotiation *negotiation;
    uint64_t *hidden, *withheld; // offers that a real cycle would not see, or would not offer
    uint64_t *set, *kept, *fitting, *others; // to work in
    uint64_t *by_entry[ENTRY_COUNT];         // as the sieve left them
    Vec(Resource) resources;                 // of all machines, each name once
    Slot *emptied;                           // by partitionable offer: with no job on it
    Map when_empty;                          // by clause and request: the offers that pass
} Rehearsal;

// For the request that the negotiation is deciding.
void funnel_run(Rehearsal *rehearsal, Diagnosis *diagnosis);

void sizes_prepare(Rehearsal *rehearsal);
// Whether the clause reads how much a slot has of some resource.
bool sizes_is_clause(Rehearsal *rehearsal, const Expr *clause, Side side);
// The partitionable offers that would pass the clause with no job on them.
const uint64_t *sizes_pass_when_empty(Rehearsal *rehearsal, const Expr *clause, Side side);
// Sets the request against what the offers in `set` have free, or would have if `when_empty`.
Needs sizes_compare(Rehearsal *rehearsal, const uint64_t *set, bool when_empty);
