// Each submitter's idle jobs at each schedd, in the order that the schedd offers them.
#pragma once

#include "core/sched/engine.h"

// Neighbours of one autocluster. Those from `next` to `end` are still to be matched.
typedef struct {
    uint64_t autocluster;
    size_t first, next, end;
    bool found_protected; // each has been rejected for PREEMPTION_REQUIREMENTS
} Run;

typedef struct {
    Ids jobs;
    Vec(Run) runs;
    bool stale;
} Queue;

typedef struct {
    Map by_submitter;
    Vec(Queue *) all;
} Queues;

void queues_fill(Engine *engine);
void queues_free(Queues *queues);
// In order and up to date. Its runs last until a job is added to it or leaves unmatched.
Queue *queue_of(Engine *engine, Id schedd, Id account);
// Call it when a job has become idle and unmatched, or has stopped being so without queue_take.
void queue_update(Engine *engine, Id job_id);
bool queue_comes_before(Eval *eval, const Job *a, const Job *b);
// Marks the run's next job as matched.
Id queue_take(Engine *engine, Queue *queue, Run *run);

static inline uint64_t submitter_key(Id schedd, Id account)
{
    return (uint64_t)schedd << 32 | account;
}
