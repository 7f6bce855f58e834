// The one way that a preview runs: on a fork, with the edits made, and with no job finishing or
// arriving, until two cycles in a row change nothing.
#pragma once

#include "core/plan/plan.h"

typedef struct {
    const Edits *edits; // may be NULL
    int max_cycles;
    Progress *progress;
    // Also hears every event. May be NULL.
    void (*hear)(void *context, const Event *event, Engine *engine);
    void *context;
    Changes *changes;     // may be NULL
    bool pairwise;        // see EngineOptions
    const Guards *guards; // may be NULL
    Blame blame;
} FutureOptions;

// Fills a zeroed `future`, which the caller frees either way. Fails if cancelled.
bool future_run(const Pool *pool, const FutureOptions *options, Future *future, Error *error);
void future_free(Future *future);
