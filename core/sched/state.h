// What the parts of the engine share.
#pragma once

#include "core/pool/claim.h"
#include "core/pool/policy.h"
#include "core/sched/engine.h"
#include "core/sched/kin.h"
#include "core/sched/queue.h"
#include "core/sched/reads.h"

#define NEVER INT64_MAX

// A schedd asking a startd for a slot.
typedef struct {
    Id slot;
    Claim claim;
    Ids victims; // dynamic slots that make way for it; freed with the request
} ClaimRequest;

typedef struct Negotiation Negotiation;
typedef struct Lore Lore;

struct Engine {
    Pool *pool;
    EngineOptions options;
    Eval eval;
    ReadsCache reads;
    Kins kins;
    Lore *lore;
    int cycle;
    Ids closure;      // room to extend the pool's significant names
    Job last_classed; // the last to be given an autocluster, if its ad alone decided; else zero
    Queues queues;
    size_t *jobs_placed; // by schedd: running, or matched to a slot
    size_t jobs_gone;    // vacant rows
    bool has_periodic_jobs, has_periodic_shadows;
    Negotiation *negotiation; // during a cycle
    Slot *seen_slots;         // room for each cycle's view
    Vec(ClaimRequest) requests;
    Ids claimed;     // slots whose claims are yet to start their jobs
    int64_t *visits; // by machine: when its startd next has something to do
    bool unsettled;  // some visit is due now
};

// Starts an event about a job and a slot, either of which may be NO_ID.
Event engine_event(const Engine *engine, EventKind kind, Id job, Id slot);
// Names the job and the submitter of another claim in the event.
void engine_event_other(const Engine *engine, Event *event, const Claim *other);
void engine_emit(Engine *engine, Event *event);
// The evaluator, as the daemon sees things.
Eval *engine_eval(Engine *engine, const DaemonPolicy *daemon);
// Has the machine's startd look at its slots before time moves on.
void engine_touch(Engine *engine, Id machine);
// Brings the next cycle forward, as a schedd with new jobs asks for.
void engine_reschedule(Engine *engine, Id schedd);
// Has startds answer the oldest claim requests.
void engine_send_claims(Engine *engine, size_t most);
// Plays out claims, starts and evictions until nothing more happens at this moment.
void engine_settle(Engine *engine);
// Whether a job and a slot each meet the other's Requirements.
bool is_mutual_match(Engine *engine, const Record *job, const Record *slot);

static inline int64_t next_multiple(int64_t time, int64_t interval)
{
    return time - time % interval + interval;
}

static inline Slot *engine_slot(const Engine *engine, Id id)
{
    return &engine->pool->slots.at[id];
}

static inline Job *engine_job(const Engine *engine, Id id)
{
    return &engine->pool->jobs.at[id];
}

static inline const StartdPolicy *engine_startd(const Engine *engine, Id slot)
{
    return engine->pool->policy->startds.at[engine_slot(engine, slot)->machine];
}
