// Splits the offers' Requirements into clauses, through START and the like.
#pragma once

#include "core/sched/truths.h"

// The offers of one word that have one clause.
typedef struct {
    Id clause, word;
    Id place;   // among the clause's holdings
    Id earlier; // of those, or NO_ID
    Id depth;   // the latest place that it has among the clauses of any of these offers
    uint64_t offers;
} Holding;

typedef struct {
    Test test; // its expression is NULL for Requirements that are missing or plainly not true
    Id newest; // holding
} SlotClause;

typedef struct {
    Vec(SlotClause) all;
    Vec(Holding) holdings; // word by word
    Ids ends;              // of each word's holdings
} SlotClauses;

SlotClauses slot_clauses_collect(Matcher *matcher);
void slot_clauses_free(SlotClauses *clauses);

// Those of some offers of one word whose Requirements the present request meets.
uint64_t slot_clauses_keep(Matcher *matcher, SlotClauses *clauses, size_t word, uint64_t offers);
// Those whose Requirements some request might meet.
uint64_t slot_clauses_keep_viable(Matcher *matcher, SlotClauses *clauses, size_t word,
                                  uint64_t offers);
// Drops from a whole set the offers that have this clause and fail it. Returns whether any did.
bool slot_clause_apply(Matcher *matcher, SlotClauses *clauses, Id clause, uint64_t *set);
