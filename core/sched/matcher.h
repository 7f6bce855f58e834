// Sets one request at a time against a cycle's offers, and keeps what it learns for the others.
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

void matcher_init(Matcher *matcher, Offers *offers);
void matcher_free(Matcher *matcher);
// Turns to a request, whose job has that ad.
void matcher_begin(Matcher *matcher, const Record *job, const Ad *ad);

// These drop from `set`, whose offers have no consumption policy, those that fail one side's
// Requirements.
void matcher_keep_wanted_by_job(Matcher *matcher, uint64_t *set);
void matcher_keep_wanting_job(Matcher *matcher, uint64_t *set);
const SlotClauses *matcher_slot_clauses(Matcher *matcher);

// With no classes and nothing kept.
Value matcher_evaluate(Matcher *matcher, const Expr *expr, Side side, Id offer);
// Of an offer that is not altered, and for all of its class.
Value matcher_evaluate_class(Matcher *matcher, const Expr *expr, Side side, Id offer);
// Zeroed. If it is `fleeting` it lasts for this request, and else as long as the matcher's maps.
void *matcher_allocate(Matcher *matcher, bool fleeting, size_t count, size_t size);
