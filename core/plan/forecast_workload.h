// What a forecast takes the jobs to be: how long they run, and which arrive when. Draws depend on
// the seed and the job alone, so that two futures differ by their edits and not by luck.
#pragma once

#include "core/plan/forecast.h"
#include "core/plan/forecast_lifetimes.h"

// Immutable once it is made.
typedef struct {
    Evidence evidence;
    int64_t start;
    Map lifetimes;          // Lifetimes *, by cluster, by submitter, by group and of all
    Vec(Lifetimes *) kinds; // the same, each once
    double median;          // for jobs of which too little has been seen
    // `next` is how long ago each came, and `mean_interval` the window that it came in.
    Vec(Arrival) batches; // that the history or the queue tells of
    Store *store;         // of their ads
    Arena arena;
} Workload;

// Appends sentences that state the model to `model`; they live in `arena`.
void workload_learn(Workload *workload, const Pool *pool, const Evidence *evidence, Arena *arena,
                    Strings *model);
void workload_free(Workload *workload);
// The whole run time of the job, which is on a slot and has run there for `age`.
int32_t workload_run_time(const Workload *workload, uint64_t seed, const Pool *pool, Id id,
                          int64_t age);

typedef struct {
    int64_t time;
    size_t place; // settles ties
    const Arrival *batch;
} Due;

typedef Vec(Due) Timetable;

// The arrivals of one seed before `end`, in order. `own` are the pool's.
Timetable workload_timetable(const Workload *workload, uint64_t seed, const Arrival *own,
                             size_t own_count, int64_t end);

// What the two halves of workload_learn share: one job of the history or the queue.
typedef struct {
    const Ad *ad;
    const char *submitter; // interned
    Id schedd;
    int32_t cluster;
    int64_t queued;
    int64_t left; // when it left the queue; 0 if it has not
    double ran;   // its last run, so far; 0 if there is none to learn from
} SeenJob;

typedef Vec(SeenJob) SeenJobs;

void workload_learn_arrivals(Workload *workload, const Pool *pool, const SeenJobs *seen,
                             Text *sentence);
// "40 seconds", "12 minutes", "3.5 hours", "2 days", in the arena.
const char *workload_span(double seconds, Arena *arena);
