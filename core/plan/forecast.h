// The pool run forward, with jobs finishing and arriving, with and without the staged edits.
#pragma once

#include "core/plan/edit.h"
#include "core/plan/guard.h"

enum {
    FORECAST_POINTS = 48, // of a chart over time
    FORECAST_DEFAULT_SEEDS = 3,
    FORECAST_MOST_SEEDS = 100,
    THRASHING_EVICTIONS = 3, // of one job
};

// What is read of a finished job, beside the known names and what matching needs.
#define FORECAST_HISTORY_ATTRIBUTES "CompletionDate RemoteWallClockTime CommittedSuspensionTime"

// What a forecast is given to learn run times and arrivals from.
typedef struct {
    const Ads *history;     // of jobs that have left the queue; may be NULL
    int64_t observed_until; // when the history and the queues were read
    bool simulated;         // the pool has its own arrivals, and its queue tells of no others
    bool no_arrivals;
    double median_run_time; // in seconds, in place of what is learnt; or 0
} Evidence;

typedef struct {
    const Pool *pool;
    const Edits *edits;
    const Guards *guards; // may be NULL
    Evidence evidence;
    int64_t seconds;
    int seeds;
    bool by_submitter; // as it also is where there are no groups
    JobKey job;        // whose start is wanted, if it has a schedd
} ForecastRequest;

// Over the seeds; NAN where no seed has a figure.
typedef struct {
    double low, mean, high;
} Range;

typedef enum {
    MEASURE_SHARE, // percent of the pool's cores
    MEASURE_CORE_HOURS,
    MEASURE_STARTS,
    MEASURE_FINISHES,
    MEASURE_EVICTIONS,
    MEASURE_LOST_CORE_HOURS,
    MEASURE_WAIT,      // the median, in seconds, from submit to start
    MEASURE_LONG_WAIT, // the 90th percentile
    MEASURE_WAITING,   // idle jobs at the end
    MEASURE_COUNT,
} Measure;

// Of a group with its subgroups, of a submitter, or of the whole pool.
typedef struct {
    const char *name; // interned; NULL for the pool
    Range of[MEASURE_COUNT];
    Range share[FORECAST_POINTS];
} Figures;

typedef enum {
    TROUBLE_THRASHING,  // `amount` jobs are evicted THRASHING_EVICTIONS times or more
    TROUBLE_STARVATION, // for `amount` seconds on end, jobs wait and none runs
    TROUBLE_COUNT,
} TroubleKind;

typedef struct {
    TroubleKind kind;
    const char *submitter; // interned
    int seeds;             // in which it shows, and over which `amount` ranges
    Range amount;
} Trouble;

typedef struct {
    Verdict verdict; // the worst of any seed, and of those the earliest
    int seed;        // from 1
    int broken_seeds;
    Events cycle;      // if an event broke it, that cycle's events up to there
    size_t first_step; // the number of the first of them
} GuardOutlook;

// One future, summed up over the seeds.
typedef struct {
    Figures whole;
    Vec(Figures) parties; // the same ones in both outlooks
    Vec(Trouble) troubles;
    Vec(GuardOutlook) guards;
    int job_seeds;   // in which the job starts
    Range job_start; // seconds from now
} Outlook;

typedef struct {
    int64_t start, seconds;
    int seeds;
    bool has_edits, by_submitter;
    int64_t starvation_seconds; // how long counts as starving
    Outlook edited, unedited;   // the second is empty if there are no edits
    Strings model, assumptions; // sentences
    Arena strings;
} Forecast;

// Leaves the pool untouched. The same request gives the same forecast. NULL on failure or if
// cancelled.
Forecast *forecast_create(const ForecastRequest *request, Progress *progress, Error *error);
void forecast_free(Forecast *forecast); // NULL-safe
