// One run of a forecast: one seed, with or without the edits.
#pragma once

#include "core/plan/forecast_arrivals.h"
#include "core/plan/forecast_run_times.h"

// What happened to one submitter.
typedef struct {
    const char *name;
    double core_seconds[FORECAST_POINTS];
    double lost_core_seconds;
    size_t starts, finishes, evictions, waiting;
    Ids waits;                     // in seconds, of the jobs that started
    double trouble[TROUBLE_COUNT]; // as Trouble.amount
    // While it runs.
    double cores;
    size_t running;
    int64_t counted_until, served_at;
} Fortune;

// The events of a cycle, up to one that broke a guard.
typedef struct {
    size_t last_step;
    Events events;
} Lead;

// A zeroed one is empty and ready.
typedef struct {
    Vec(Fortune) fortunes; // by account
    double pool_cores;
    double job_start; // seconds from the start; NAN if the job does not start
    bool overran;     // some evaluation ran out of work
    Verdicts verdicts;
    Vec(Lead) leads;
    Error error;
} Outcome;

typedef struct {
    const ForecastRequest *request;
    RunTimes run_times;
    Arrivals arrivals;
    Progress *progress;
    int64_t total_seconds;
    _Atomic int64_t seconds_done; // over all the runs
} ForecastWork;

// `edits` may be NULL. A failure leaves `outcome->error` set.
void forecast_run(ForecastWork *work, const Edits *edits, int seed, Outcome *outcome);
void outcome_free(Outcome *outcome);
