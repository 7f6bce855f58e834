// What running jobs add up to under an at-most or a share guard, kept up as they come and go.
#pragma once

#include "core/plan/guard.h"
#include "core/pool/records.h"

// The jobs that count together: those of one machine and one value of the guard's attribute.
typedef struct {
    double amount; // jobs, or cores for a share
    const char *machine, *value;
} Bucket;

typedef struct {
    uint32_t bucket;
    double amount;
} Member;

// Set `guard`, and zero the rest.
typedef struct {
    const Guard *guard;
    double limit, pool_cores;
    Name by;
    Vec(Bucket) buckets;
    Vec(Member) members;
    Map bucket_ids, member_ids;
    Arena values;
} Tally;

// Whether the guard is about this job. `slot` may be NULL.
bool guard_covers(const Guard *guard, Eval *eval, const Record *job, const char *submitter,
                  const Record *slot);
bool guard_covers_submitter(const Guard *guard, const char *submitter);

// Brings it up to date with the jobs that are running. It must have heard each start and departure.
void tally_recount(Tally *tally, const Pool *pool, Eval *eval);
// Counts the job that runs on the slot. Returns its bucket; NULL if the guard is not about it.
const Bucket *tally_enter(Tally *tally, const Pool *pool, Eval *eval, Id id);
// Returns whether the job had counted.
bool tally_leave(Tally *tally, JobKey job);
// The fullest; an empty one if no job counts.
Bucket tally_peak(const Tally *tally);
// Whether the bucket is above a ceiling, or below a floor.
bool tally_is_out_of_bounds(const Tally *tally, const Bucket *bucket);
// "3 such jobs run on node1 with Team = "a"", "a has 81.2% of the pool (13 of 16 cores)"
const char *tally_describe(const Tally *tally, const Bucket *bucket, Arena *arena);
void tally_free(Tally *tally);
