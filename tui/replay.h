// After an apply: runs the plan's cycles one at a time, and checks them against the plan.
#pragma once

#include "core/source/session.h"
#include "views/line.h"

// A zeroed one has nothing to play.
typedef struct {
    Vec(uint64_t) expected; // a digest of each cycle
    size_t played, started, evicted;
    bool differs;
} Replay;

void replay_prepare(Replay *replay, const Plan *plan);
bool replay_is_playing(const Replay *replay);
// Runs the next cycle, and says what has happened so far.
void replay_step(Replay *replay, Session *session, Progress *progress, Line *report);
void replay_free(Replay *replay);
