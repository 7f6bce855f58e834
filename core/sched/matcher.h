// Evaluates expressions for one request against sets of offers. Each clause is evaluated once for
// each distinct input in a cycle, and the results are combined as bitsets.
#pragma once

#include "core/sched/slot_clauses.h"

typedef struct {
    Offers *offers;
    Classes classes;
    SlotClauses slot_clauses;
    bool has_slot_clauses;
    const Expr *requirements; // MY.Requirements
    const Record *job;
    Credit credit; // for the job's own expressions
    // If set, gets for each offer that is dropped the clause that dropped it.
    const Expr **culprits;
    Map truths, passing, numbers;
    Arena kept, fleeting;
    size_t kept_bytes;
} Matcher;

// An expression's values for the present request.
typedef struct {
    const Expr *expr;
    Side side;
    double fallback; // where it is not a number
    const Partition *partition;
    double *by_class; // NaN until it is known
} Numbers;

void matcher_init(Matcher *matcher, Offers *offers);
void matcher_free(Matcher *matcher);
// Turns to a request. Numbers from before are no longer valid.
void matcher_begin(Matcher *matcher, const Record *job);

// These drop from `set` the offers for which something is not true.
void matcher_keep(Matcher *matcher, const Expr *expr, Side side, uint64_t *set);
void matcher_keep_by_slot_clause(Matcher *matcher, const SlotClause *clause, uint64_t *set);
// For offers with no consumption policy.
void matcher_keep_wanted_by_job(Matcher *matcher, uint64_t *set);
void matcher_keep_wanting_job(Matcher *matcher, uint64_t *set);
const SlotClauses *matcher_slot_clauses(Matcher *matcher);

// `expr` may be NULL.
Numbers matcher_numbers(Matcher *matcher, const Expr *expr, Side side, double fallback);
double matcher_number(Matcher *matcher, const Numbers *numbers, Id offer);
// With no classes and nothing kept.
Value matcher_evaluate(Matcher *matcher, const Expr *expr, Side side, Id offer);
