// An expression as clauses, which apply to every offer.
#pragma once

#include "core/sched/truths.h"

typedef struct {
    size_t count;
    size_t strictest; // the last to leave nothing of a word, which is then tried first
    Test tests[];
} Condition;

// All are valid until the next request. The first has no tests yet, and the last is the job's.
Condition *condition_create(Matcher *matcher, size_t room);
Condition *matcher_condition(Matcher *matcher, const Expr *expr, Side side);
Condition *matcher_requirements(Matcher *matcher);

// Those of some offers of one word for which it is true.
uint64_t condition_keep(Matcher *matcher, Condition *condition, size_t word, uint64_t offers);
// Drops from a whole set the offers for which the expression is not true.
void matcher_keep(Matcher *matcher, const Expr *expr, Side side, uint64_t *set);
