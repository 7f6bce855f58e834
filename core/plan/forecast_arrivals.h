// Which jobs are submitted, and when: what the past tells of it.
#pragma once

#include "core/plan/forecast_past.h"

// One submitter's submits to one schedd.
typedef struct {
    uint64_t key;
    int64_t window;  // the seconds of the past in which they are all known
    double variance; // of the rate that they give, as a fraction of that rate
} Stream;

// One cluster of a stream.
typedef struct {
    Arrival arrival; // with one job, which stands for all
    Id stream;
    int64_t queued;
    size_t size;
} Batch;

// Immutable once it is made.
typedef struct {
    bool scenario; // the pool's own arrivals are to come
    Vec(Stream) streams;
    Vec(Batch) batches;
    Store *store; // of their ads
} Arrivals;

// Appends what it takes the arrivals to be to `sentence`.
void arrivals_learn(Arrivals *arrivals, const Pool *pool, const Past *past,
                    const Evidence *evidence, Text *sentence);
void arrivals_free(Arrivals *arrivals);
// Jobs, of the batches.
double arrivals_per_second(const Arrivals *arrivals);
