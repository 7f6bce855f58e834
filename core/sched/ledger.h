// The accountant's books for one cycle: use, demand, priorities and concurrency limits.
#pragma once

#include "core/sched/census.h"

// One submitter at one schedd, as its submitter ad would describe it.
typedef struct {
    Id schedd, account;
    size_t idle, running;
    double idle_weight, running_weight;
    double starvation; // its use as a fraction of its share; the less, the sooner its turn
} Submitter;

typedef struct {
    double weight; // as the negotiator counts it
    double charge; // to its claim's account, which may be an older weight
    bool visible;  // it passes NEGOTIATOR_SLOT_CONSTRAINT
    bool charged;  // it counts in its claim's account
} SlotEntry;

typedef struct {
    const Pool *pool;
    const NegotiatorPolicy *policy;
    Census census;
    Vec(Submitter) submitters; // those that the negotiator hears of
    SlotEntry *slots;          // by Id
    size_t visible_slots;
    size_t charges; // how often some use has changed
    double least_weight;
    double whole_quota; // what the groups divide
    Map limit_ids, parsed_limits;
    Arena arena;
} Ledger;

// Leaves the groups' quotas and allocations, and the accounts' shares, at zero.
void ledger_open(Ledger *ledger, const Pool *pool, Eval *eval);
void ledger_close(Ledger *ledger);
// Adds to the use of an account and its group. The weight may be negative.
void ledger_charge(Ledger *ledger, Id account_id, double weight);
// False if its SlotWeight is not a number.
bool slot_own_weight(Eval *eval, const Record *slot, double *weight);
// What a slot, or a changed view of it, weighs.
double slot_weight(const NegotiatorPolicy *policy, Eval *eval, const Record *slot);

typedef struct {
    Id limit; // in Census.limits
    double amount;
} LimitUse;

typedef struct {
    const LimitUse *at;
    size_t count;
} LimitUses;

// Reads a ConcurrencyLimits string, such as "matlab, db:2". `limits` may be NULL.
LimitUses ledger_limits(Ledger *ledger, const char *limits);
void ledger_use_limits(Ledger *ledger, const char *limits);
// The name of the first of the limits that one more job would pass, or NULL.
const char *ledger_limit_reached(Ledger *ledger, const char *limits);

// Ages every real priority up to now.
void accounts_decay(Pool *pool);
