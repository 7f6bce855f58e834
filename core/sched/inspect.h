// A look inside the negotiator at one of its events, for the debugger. The pool is as the event
// found it: a match has been chosen, but not yet made.
#pragma once

#include "core/sched/census.h"
#include "core/sched/engine.h"

typedef struct {
    SlotKey slot;
    Cause preempts;                                                // CAUSE_NONE if the slot is free
    double pre_job_rank, job_rank, post_job_rank, preemption_rank; // -DBL_MAX where undefined
} RankedSlot;

typedef struct {
    SlotKey slot;
    Block block;
    const Expr *clause; // of Requirements or PREEMPTION_REQUIREMENTS, the first that is not true
} RejectedSlot;

typedef struct {
    Vec(GroupFigures) groups; // this round's allocation, and use so far
    // These two are filled at a match or a rejection.
    Vec(RankedSlot) candidates; // best first
    Vec(RejectedSlot) rejected;
} Inspection;

// Only from a listener.
Inspection engine_inspect(Engine *engine, const Event *event);
void inspection_free(Inspection *inspection);
