// Who uses and wants what, and what each group and submitter is due: the figures that a cycle
// would start from. Use is in slot weight, which is cores unless SLOT_WEIGHT says otherwise.
#pragma once

#include "core/pool/policy.h"

typedef struct {
    Id group;
    double priority, factor; // the priority is the effective one: real priority times factor
    double in_use, demand;   // the demand counts running and idle jobs
    double share;            // the weight that it is due, of its group's allocation or of the pool
    size_t running, idle, held;
} AccountFigures;

// Each is the group's own, without its subgroups', unless it says so.
typedef struct {
    double quota, subtree_quota; // effective
    double allocated;            // the demand that is met, from quota and surplus
    double in_use, demand;
    double miscount; // what the accountant counts beyond its use; a ledger's `in_use` includes it
    size_t running, idle;
} GroupFigures;

typedef struct {
    const char *name; // interned, in lower case
    double size, in_use;
    bool configured;      // else it has the default size
    size_t running, idle; // jobs that name it
} LimitFigures;

typedef struct {
    double pool_weight;
    Vec(AccountFigures) accounts; // by Id
    Vec(GroupFigures) groups;     // as NegotiatorPolicy.groups
    Vec(LimitFigures) limits;     // configured or named by a job, sorted
} Census;

Census census_take(const Pool *pool);
// The group that the accountant is furthest out on, the root last of all; NO_ID if it is right on
// all.
Id census_worst_miscount(const Census *census);
void census_free(Census *census);
