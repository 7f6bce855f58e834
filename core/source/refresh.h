// One new read of a live pool, on the caller's thread or in the background.
#pragma once

#include <pthread.h>

#include "core/source/gather.h"
#include "core/source/score.h"

typedef struct {
    // Set by the caller. What they point to must not change until the pool is read.
    Gather gather;            // less its projection
    const Pool *earlier_pool; // NULL for whole ads
    Map wanted;               // Names to read besides the usual ones; owned
    bool predicts;
    // The outcome.
    Sighting sighting; // empty on failure
    Prediction *prediction;
    Error error;
    int64_t began, took;
    // In the background.
    Progress progress;
    pthread_t thread;
    atomic_bool is_read; // all of the outcome but the prediction may be taken
    atomic_bool over;
    bool concluded; // for the caller
} Refresh;

void refresh_run(Refresh *refresh);
// The refresh is `over` at once, with an error, if no thread can be started.
void refresh_start(Refresh *refresh);
// Cancels one that was started and is not over, and waits for it.
void refresh_join(Refresh *refresh);
// Frees what the caller has not taken.
void refresh_clear(Refresh *refresh);
// Seconds until the next one: the pool spends at most a tenth of its time answering, and a pool
// that fails is asked less and less often.
int64_t refresh_delay(int64_t least, int64_t took, int failures);
