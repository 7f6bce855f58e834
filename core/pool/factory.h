// Clusters with max_idle or max_materialize, whose schedd makes their jobs as there is room.
#pragma once

#include "core/pool/records.h"

// For a cluster of `total` jobs like this one, none of them made. False if its ad sets no limit.
bool factory_read(Eval *eval, const Job *job, int32_t total, Factory *factory);
// Finds the clusters of the loaded jobs that have more to come.
void pool_load_factories(Pool *pool);
// NULL if the job's cluster has none. Valid until the pool's factories change.
Factory *pool_factory_of(const Pool *pool, const Job *job);
// Whether the job is among those that it has yet to make.
bool factory_owes(const Factory *factory, int64_t cluster, int64_t proc);
// Adds to its counts of jobs, or takes from them.
void factory_count(Factory *factory, JobStatus status, int change);
// Queues its next job, however many are idle. NO_ID if there is none, or no room for one.
Id factory_make(Pool *pool, Factory *factory);
