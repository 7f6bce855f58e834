// Turns ads into a pool's rows. In order: slots; the policy; jobs; pool_link_claims; accounts.
#pragma once

#include "core/pool/pool.h"

// Adds machines and their slots. An ad that is no slot's is an error.
bool pool_load_slots(Pool *pool, const Ads *ads, Error *error);
// Replaces the slots of a machine that has no claims with those of a startd that has just started.
void pool_replace_slots(Pool *pool, Id machine, const Ads *ads);
// Adds the schedds that the jobs name, so that they can be given policy.
void pool_load_schedds(Pool *pool, const Ads *jobs);
bool pool_load_jobs(Pool *pool, const Ads *ads, Error *error);
// Ties each claimed slot to its job, making a stand-in for a job whose ad was not read.
void pool_link_claims(Pool *pool);
// From `condor_userprio -long -modular`.
void pool_load_accounts(Pool *pool, const Ads *ads);

// Queues the procs of one cluster as of now.
void pool_queue_cluster(Pool *pool, Id schedd, int32_t cluster, const Ads *procs);
// "group.user@domain" or "user@domain". Without a `domain`, it is the one in the job's User.
const char *job_submitter_name(Eval *eval, const Ad *job, const char *domain);
