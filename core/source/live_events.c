#include "core/source/live_events.h"

#include "core/pool/policy.h"

static bool is_on_slot(const Job *job)
{
    return job && job->slot != NO_ID && job->status != JOB_IDLE;
}

static Map jobs_by_key(const Pool *pool)
{
    Map jobs = {0};
    for (Id id = 0; id < pool->jobs.count; id++)
        map_insert(&jobs, job_key_hash(pool_job_key(pool, id)), NULL)->pointer = &pool->jobs.at[id];
    return jobs;
}

static Event event_of(const Pool *pool, Id id, EventKind kind, int64_t time)
{
    const Job *job = &pool->jobs.at[id];
    const NegotiatorPolicy *negotiator = pool->policy->negotiator;
    Event event = {kind, .time = time, .job = pool_job_key(pool, id),
                   .slot = pool_slot_key(pool, job->slot),
                   .cores = pool->slots.at[job->slot].amounts.of[RESOURCE_CPUS]};
    if (job->account != NO_ID) {
        event.submitter = pool->accounts.at[job->account].name;
        event.group = negotiator->groups[policy_group_of(negotiator, event.submitter)].name;
    }
    return event;
}

// A job whose schedd still has it running has only lost its slot's ad.
static void add_departures(const Pool *before, const Pool *after, Events *events)
{
    Map jobs = jobs_by_key(after);
    for (Id id = 0; id < before->jobs.count; id++) {
        if (!is_on_slot(&before->jobs.at[id]))
            continue;
        const Job *job = map_get(&jobs, job_key_hash(pool_job_key(before, id)));
        JobStatus status = job ? job->status : JOB_COMPLETED;
        if (status == JOB_COMPLETED || status == JOB_REMOVED)
            vec_push(events, event_of(before, id, EVENT_FINISH, after->now));
        else if (status == JOB_IDLE || status == JOB_HELD)
            vec_push(events, event_of(before, id, EVENT_EVICT, after->now));
    }
    map_free(&jobs);
}

void live_events_between(const Pool *before, const Pool *after, Events *events)
{
    add_departures(before, after, events);
    Map jobs = jobs_by_key(before);
    for (Id id = 0; id < after->jobs.count; id++)
        if (is_on_slot(&after->jobs.at[id]) &&
            !is_on_slot(map_get(&jobs, job_key_hash(pool_job_key(after, id)))))
            vec_push(events, event_of(after, id, EVENT_START, after->now));
    map_free(&jobs);
}
