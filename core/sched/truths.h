// Applies clauses to sets of offers, for the matcher's present request. Each is evaluated once for
// each distinct input in a cycle, and what is learnt is kept as bitsets.
#pragma once

#include "core/sched/matcher.h"

// These drop from `set` the offers for which something is not true.
void matcher_keep(Matcher *matcher, const Expr *expr, Side side, uint64_t *set);
void matcher_keep_by_slot_clause(Matcher *matcher, const SlotClause *clause, uint64_t *set);
