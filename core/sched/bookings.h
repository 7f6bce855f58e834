// What daemons carry from one cycle to the next of how much each claim counts for.
#pragma once

#include "core/sched/ledger.h"

// The accountant's charge for each slot, as the ledger found it when it was opened.
void book_slots(const Ledger *ledger, Pool *pool);
// The use of each submitter and group, as the ledger has it at the end of a cycle.
void book_accounts(const Ledger *ledger, Pool *pool);
// What a schedd counts a claim on the slot at, if it is made now.
double claim_weight(const Pool *pool, Eval *eval, Id slot_id);
