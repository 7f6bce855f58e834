// A preview: what staged edits would do, set against what would happen anyway.
#pragma once

#include "core/plan/edit.h"
#include "core/plan/guard.h"
#include "core/sched/census.h"

enum { PLAN_DEFAULT_CYCLES = 8, PLAN_CALM_CYCLES = 2, PLAN_MOST_CYCLES = 1000000 };

// The net difference in running jobs that one cycle makes.
typedef struct {
    Events started, evicted;
} PlanCycle;

// One future of the pool.
typedef struct {
    Vec(PlanCycle) cycles; // up to the last that changes something
    int cycles_run;
    bool settled;   // it ended on two calm cycles
    Events pending; // evictions that are waiting for a retirement to end, with their times
    Events effects; // suspensions, holds and removals
    Pool *pool;     // at the end
    Census census;  // at the end
    Verdicts verdicts;
} Future;

typedef struct {
    Changes changes;
    Census now;
    Future edited;
    const Future *unedited; // the same as `edited` if nothing is staged
    // What the edits add to what would happen anyway.
    Events caused;          // evictions of jobs that would otherwise keep running
    size_t spared;          // jobs that would be evicted without the edits, and are not
    size_t caused_pending;  // of edited.pending
    long more_started;      // negative if fewer start
    double lost_core_hours; // by `caused`
    struct {
        bool tried; // only where the negotiator miscounts some group
        size_t evicted, started;
    } after_restart;       // of the negotiator, once the plan has run
    Strings assumptions;   // sentences
    size_t tie_assumption; // the number, from 1, of the one on which equals are evicted; or 0
    Arena strings;
    Future own_unedited;
} Plan;

// Leaves `pool` untouched. Cycles are numbered from 1. NULL on failure or if cancelled.
Plan *plan_create(const Pool *pool, const Edits *edits, int max_cycles, Progress *progress,
                  Error *error);
// The same, with `guards` checked if they are not NULL, and quicker: takes the unedited future from
// `earlier`, which it frees. That is a plan of the same pool, guards and number of cycles, or NULL.
Plan *plan_create_after(Plan *earlier, const Pool *pool, const Edits *edits, const Guards *guards,
                        int max_cycles, Progress *progress, Error *error);
// The same, but borrows the unedited future, so `other` must outlive the plan.
Plan *plan_create_beside(const Plan *other, const Pool *pool, const Edits *edits,
                         const Guards *guards, int max_cycles, Progress *progress, Error *error);
void plan_free(Plan *plan); // NULL-safe

// Gathers a cycle's events, as an engine's listener.
typedef struct {
    Events events; // every start and departure since the last cycle_log_close
    Events effects;
} CycleLog;

void cycle_log_hear(void *context, const Event *event, Engine *engine);
// The net difference since the last call. The caller frees it.
PlanCycle cycle_log_close(CycleLog *log);
void cycle_log_free(CycleLog *log);
void plan_cycle_free(PlanCycle *cycle);
