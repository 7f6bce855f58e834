// Classes of jobs that matchmaking cannot tell apart, as the schedd forms them.
#pragma once

#include "core/pool/policy.h"
#include "core/sched/engine.h"

// Finds the job attributes that slots and policy read, and drops classes made by other ones.
void autoclusters_prepare(Engine *engine);
uint64_t autocluster_of(Engine *engine, Id job_id);
// For a pool that was just loaded, so that every fork starts with them, as a cycle does with a
// schedd's.
void autoclusters_assign(Pool *pool);
// Names that policy reads from claimed slots, which would put every job in a class of its own.
bool autoclusters_ignore(const NegotiatorPolicy *negotiator, Name name);
