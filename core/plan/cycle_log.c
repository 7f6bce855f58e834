// Boils a cycle's events down to the net difference in running jobs.
#include "core/plan/plan.h"

void cycle_log_hear(void *context, const Event *event, Engine *engine)
{
    (void)engine;
    CycleLog *log = context;
    if (event->kind == EVENT_START || event->kind == EVENT_EVICT)
        vec_push(&log->events, *event);
    else if (event->kind == EVENT_SUSPEND || event->kind == EVENT_CONTINUE ||
             event->kind >= EVENT_HOLD)
        vec_push(&log->effects, *event);
}

// A job was running before if its first event is an eviction, and is after if its last is a start.
PlanCycle cycle_log_close(CycleLog *log)
{
    PlanCycle cycle = {0};
    Map last = {0};
    for (size_t i = 0; i < log->events.count; i++) {
        const Event *event = &log->events.at[i];
        bool first;
        map_insert(&last, job_key_hash(event->job), &first)->number = i;
        if (first && event->kind == EVENT_EVICT)
            vec_push(&cycle.evicted, *event);
    }
    for (size_t i = 0; i < log->events.count; i++) {
        const Event *event = &log->events.at[i];
        const MapEntry *entry = map_find(&last, job_key_hash(event->job));
        if (event->kind == EVENT_START && entry && entry->number == i)
            vec_push(&cycle.started, *event);
    }
    map_free(&last);
    log->events.count = 0;
    return cycle;
}

void cycle_log_free(CycleLog *log)
{
    vec_free(&log->events);
    vec_free(&log->effects);
}

void plan_cycle_free(PlanCycle *cycle)
{
    vec_free(&cycle->started);
    vec_free(&cycle->evicted);
}
