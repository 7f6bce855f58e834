// Turns ads into a pool's rows. In order: slots, schedds, the policy, jobs, claims, accounts.
#pragma once

#include "core/pool/pool.h"

#define UNNAMED_SCHEDD "schedd"

// Whether an ad of this MyType, which may be NULL, can be a slot's.
bool slot_type_is_known(const char *type);
// Adds machines and their slots. An ad that is no slot's is an error.
bool pool_load_slots(Pool *pool, const Ads *ads, Error *error);
// The last step of that.
void pool_read_machine_status(Pool *pool, Eval *eval);
// Replaces the slots of a machine that has no claims with those of a startd that has just started.
void pool_replace_slots(Pool *pool, Id machine_id, const Ads *ads);
// Adds the schedds that the jobs and claims name, so that they can be given policy.
void pool_load_schedds(Pool *pool, const Ads *jobs);
bool pool_load_jobs(Pool *pool, const Ads *ads, Error *error);
// Ties each claimed slot to its job, making a stand-in for a job whose ad was not read.
// A job that stands twice is an error.
bool pool_link_claims(Pool *pool, Error *error);
// Puts running jobs that no slot's ad shows on the slots that their own ads name.
void pool_seat_late_starts(Pool *pool, Eval *eval, Ids *jobs);
// From `condor_userprio -long -modular`.
void pool_load_accounts(Pool *pool, const Ads *ads);

// Moves the devices that the ad lists as assigned from a partitionable slot to its child.
void slot_take_assigned(const Hardware *hardware, Eval *eval, const Ad *ad, Slot *parent,
                        Slot *child);
// Queues the procs of a new cluster, as of now, or as many as its limits allow.
void pool_queue_cluster(Pool *pool, Id schedd, const Ad *const *procs, size_t count);
// Also sets what the row keeps of the ad for speed.
void job_set_ad(Job *job, Eval *eval, const Ad *ad);
// "group.user@domain" or "user@domain". Without a `domain`, it is the one in the job's User.
const char *job_submitter_name(Eval *eval, const Ad *job, const char *domain);
// Notes that the job of the slot's claim has run there since `started`, and for how long it will.
void pool_begin_activation(Pool *pool, Eval *eval, Id slot_id, int64_t started);

// The attributes that order a submitter's jobs, weightiest first.
enum { JOB_PRIORITY_COUNT = 5 };
extern const Name job_priority_names[JOB_PRIORITY_COUNT];
