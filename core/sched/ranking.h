// Candidates in the order that the negotiator would take them, sorted only as far as they are read.
// Its sort is not stable, so to break ties as it does, this one makes the same moves.
#pragma once

#include "core/pool/pool.h"

// In rising order of preference.
typedef enum { ENTRY_BY_PRIORITY, ENTRY_BY_RANK, ENTRY_FREE, ENTRY_COUNT } Entry;

typedef struct {
    double pre_job_rank, job_rank, post_job_rank, preemption_rank;
    Entry entry;
    Id offer;
} Candidate;

// A zeroed one is empty and ready.
typedef struct {
    Vec(Candidate) candidates;
    size_t taken, sorted;
    Ids cuts; // ends of the parts that are still to be sorted, the nearest last
} Ranking;

// Makes room in an empty one, to be filled in the collector's order.
Candidate *ranking_begin(Ranking *ranking, size_t count);
// Negative if `a` is the better, and 0 if they rank equally.
int candidate_compare(const Candidate *a, const Candidate *b);
// The candidate `ahead` places after the next one; NULL past the last.
const Candidate *ranking_peek(Ranking *ranking, size_t ahead);
bool ranking_take(Ranking *ranking, Candidate *best);
// Puts the last one taken back, with new ranks.
void ranking_return(Ranking *ranking, const Candidate *candidate);
void ranking_clear(Ranking *ranking);
void ranking_free(Ranking *ranking);
