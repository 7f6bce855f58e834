// Submits jobs to one of a pool's schedds.
#pragma once

#include "core/pool/policy.h"

// Queues the file's jobs. A refused submit uses up a cluster number. `warnings` may be NULL; the
// pool's store owns what is added to it.
SubmitOutcome pool_submit(Pool *pool, Id schedd, const char *path, const char *owner,
                          Strings *warnings, Error *error);
// Puts the jobs of the pool's arrivals through their schedds' present policy. `policy` is the
// pool's, and comes to own the lists.
bool arrivals_admit(Pool *pool, Policy *policy, Error *error);
