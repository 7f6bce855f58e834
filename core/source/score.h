// Sets what a plan predicted against what the real pool then did.
#pragma once

#include "core/plan/plan.h"

typedef struct Prediction Prediction;

typedef struct {
    JobKey job;
    bool eviction;  // else a start
    bool predicted; // and did not happen; else it happened, and was not predicted
} Miss;

// Counts starts and evictions.
typedef struct {
    int64_t apply; // its number in the journal; 0 if the pool was left as it was
    int64_t made;
    size_t exact;
    size_t alike;         // it happened to another job of the same cluster
    size_t unforeseeable; // a job ended or was held, which no plan claims to know
    Vec(Miss) misses;
} Score;

// A zeroed one is empty and ready.
typedef struct {
    Prediction *open;              // NULL if there is none
    Vec(Score) scores;             // the latest, oldest first
    size_t judged, agreed, missed; // over all of them
} Scoreboard;

// `pool` is the one that was planned on, and `now` is when the plan takes effect.
Prediction *prediction_create(const Pool *pool, const Plan *plan, int64_t apply, int64_t now);
void prediction_free(Prediction *prediction); // NULL-safe
// When the pool has had time for every cycle of the plan.
int64_t prediction_due(const Prediction *prediction);

// Takes the prediction, in place of any that is open.
void scoreboard_open(Scoreboard *board, Prediction *prediction);
// Notes what has happened in `pool`, which was read at `now`. If that ends the open prediction,
// returns its score; else NULL.
const Score *scoreboard_observe(Scoreboard *board, const Pool *pool, int64_t now);
void scoreboard_free(Scoreboard *board);
