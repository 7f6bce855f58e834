// A cheap test that is true wherever a slot's expression is, for the matcher's present request. It
// has those clauses of each of the expression's alternatives that are worth applying to all offers.
#pragma once

#include "core/sched/condition.h"

typedef struct {
    size_t count;
    Condition *alternatives[];
} Outline;

// For both, a NULL `expr` is never true, and `offer` is any that is not altered.
const Outline *outline_of(Matcher *matcher, const Expr *expr, Id offer);
// Until the memo is emptied, outlines with the same identity keep the same unaltered offers.
uint64_t outline_identity(Matcher *matcher, const Expr *expr, Id offer);
uint64_t outline_keep(Matcher *matcher, const Outline *outline, size_t word, uint64_t offers);
