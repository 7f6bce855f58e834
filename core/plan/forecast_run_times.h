// How long a forecast takes each job to run. A draw depends on the seed and the job alone, so that
// two futures differ by their edits and not by luck.
#pragma once

#include "core/plan/forecast_lifetimes.h"
#include "core/plan/forecast_past.h"

// Immutable once it is made.
typedef struct {
    int64_t start;
    Map kind_ids; // by cluster, by submitter, by group and of all
    Vec(Lifetimes) kinds;
    double median; // for jobs of which too little has been seen
} RunTimes;

// Appends sentences that state the model to `model`; they live in `arena`.
void run_times_learn(RunTimes *times, const Pool *pool, const Past *past, const Evidence *evidence,
                     Arena *arena, Strings *model);
void run_times_free(RunTimes *times);

// What one seed takes the run times to be. Each reweighs the past in its own way, so that the less
// there is of it, the more the seeds differ.
typedef struct {
    const RunTimes *times;
    uint64_t seed;
    SurvivalCurve *curves; // by kind; each is empty until it is needed
} RunTimeDraws;

RunTimeDraws run_time_draws(const RunTimes *times, uint64_t seed);
// The whole run time of the job, which is on a slot and has run there for `age`.
int32_t run_time_draw(RunTimeDraws *draws, const Pool *pool, Id id, int64_t age);
void run_time_draws_free(RunTimeDraws *draws);
