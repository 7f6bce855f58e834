// Hierarchical group quotas: divides the pool, then meets demand from quota and surplus.
#pragma once

#include "core/sched/ledger.h"

// A group's part in one cycle's allocation.
typedef struct {
    double wanted;         // its demand that is not yet met
    double subtree_wanted; // with that of the subgroups that accept surplus
    int64_t served, subtree_served;
    bool had_turn; // in this round's round robin
} Claimant;

typedef struct {
    const NegotiatorPolicy *policy;
    GroupFigures *figures; // the ledger's
    Claimant *claimants;
    double whole;
} Quotas;

// Sets each group's quota in the ledger, which owns the result.
Quotas quotas_assign(Ledger *ledger);
// One allocation round: sets each group's allocation, and takes that from what it wants.
void quotas_allocate(const Quotas *quotas);
// Cuts a target for the group's use down to what it and the groups above it have room for.
double quotas_enforce(const Quotas *quotas, Id group_id, double used, double target);
