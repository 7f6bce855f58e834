// What a claim takes from the ads of its job and its slot.
#pragma once

#include "core/pool/records.h"

// As daemons read an attribute of a pair: the first's or, if it has none, the second's. So a
// machine with no RANK ranks a job by the job's own Rank.
Value eval_either(Eval *eval, Name name, const Record *first, const Record *second);
// A job's concurrency limits on a slot, interned, or NULL. A job with none that takes over a
// claimed slot inherits the slot's, and goes on counting against them.
const char *limits_on(Eval *eval, const Record *job, const Record *slot);
// Fills in what the startd takes from the ad of the claim's job. It gives `eval` the startd's maps.
void claim_read_job(const Pool *pool, Eval *eval, Id slot, Claim *claim);
