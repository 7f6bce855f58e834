// The one scheduler: moves a pool through time as its negotiator, schedds and startds would.
// It is deterministic and does no I/O.
#pragma once

#include "core/base/progress.h"
#include "core/sched/event.h"

typedef struct Engine Engine;

// Which rejections are to name the reason that the negotiator would. The others may name a lesser
// one, since finding it takes a look at slots that the request could not have had anyway.
typedef enum {
    BLAME_ALL,
    // Those for more than BLOCK_OVER_SHARE, unless they would only say again of the same jobs that
    // PREEMPTION_REQUIREMENTS is false.
    BLAME_NEWS,
    BLAME_NONE,
} Blame;

typedef struct {
    // Called as each event happens; the pool is then as the event left it.
    void (*hear)(void *context, const Event *event, Engine *engine);
    void *context;
    Progress *progress; // once it is cancelled, the engine returns early
    bool still;         // no job finishes or arrives
    Blame blame;
    bool pairwise; // evaluates every job against every slot, with no shortcuts, as a check
    // If set, gives the seconds that a job which is starting will run, in place of its RunTime.
    int32_t (*run_time)(void *context, Id job);
} EngineOptions;

// A `hear` that appends to the Events that are its context.
void events_hear(void *events, const Event *event, Engine *engine);

// Nothing else may change the pool until the engine is freed.
Engine *engine_create(Pool *pool, const EngineOptions *options);
void engine_free(Engine *engine);
const Pool *engine_pool(const Engine *engine);
// How many of its evaluations have run out of work.
size_t engine_overruns(const Engine *engine);

// Runs a cycle now, and lets `seconds` pass for its matches to play out.
void engine_cycle(Engine *engine, int64_t seconds);
// Lets time pass, with a cycle whenever one is due.
void engine_advance(Engine *engine, int64_t seconds);

// What an admin's actions set off at once.
void engine_drain(Engine *engine, Id machine, Drain how);
void engine_evict_machine(Engine *engine, Id machine, const char *detail);
// Returns how many jobs it evicts to get down to MAX_JOBS_RUNNING.
size_t engine_shed_jobs(Engine *engine, Id schedd);
void engine_remove_cluster(Engine *engine, Id schedd, int32_t cluster);

// Appends an EVENT_RETIRE for each job that is waiting to be evicted.
void engine_pending(Engine *engine, Events *events);
// Gives the daemons of a pool that was just loaded the memory of a previous cycle under the policy
// in force, where the ads did not tell it.
void engine_assume_previous_cycle(Pool *pool);
