// Consumption policies: the slot, not the job, says how much of each resource a job takes.
#pragma once

#include "core/pool/records.h"

// Whether the slot has a Consumption attribute for each of its resources.
bool has_consumption_policy(const SlotRecord *slot);
// What the job would take. An amount is negative if the policy gives no number for it.
Amounts consumption_of(Eval *eval, const Hardware *hardware, const Record *slot, const Record *job);
double consumption_of_one(Eval *eval, const Resource *resource, const Record *slot,
                          const Record *job);
// Whether the slot has that much, and it is more than nothing.
bool consumption_fits(const Hardware *hardware, const Amounts *there, const Amounts *use);
// The job, with its requests replaced by `use`.
Overlay consumption_request(const Hardware *hardware, const Record *job, const Amounts *use,
                            Arena *scratch);
