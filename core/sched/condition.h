// An expression as clauses, which apply to every offer.
#pragma once

#include "core/sched/truths.h"

typedef struct {
    size_t count;
    size_t strictest; // the last to leave nothing of a word, which is then tried first
    Test tests[];
} Condition;

// Both are valid until the next request. The second is of the present one.
Condition *matcher_condition(Matcher *matcher, const Expr *expr, Side side);
Condition *matcher_requirements(Matcher *matcher);

// Those of some offers of one word for which it is true.
uint64_t condition_keep(Matcher *matcher, Condition *condition, size_t word, uint64_t offers);
// Those of its clauses that are worth applying to every offer, for the present request; and their
// identity together. See test_identity.
Condition *condition_outline(Matcher *matcher, Condition *condition, Id offer);
uint64_t condition_identity(Matcher *matcher, Condition *condition, Id offer);
// Drops from a whole set the offers for which the expression is not true.
void matcher_keep(Matcher *matcher, const Expr *expr, Side side, uint64_t *set);
