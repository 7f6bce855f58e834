// Fills in events from the pool, and hands them to the listener.
#include "core/sched/negotiation.h"

static const char *group_of(const Engine *engine, Id account)
{
    const NegotiatorPolicy *policy = engine->pool->policy->negotiator;
    const Account *row = &engine->pool->accounts.at[account];
    return row->group ? row->group : policy->groups[policy_group_of(policy, row->name)].name;
}

Event engine_event(const Engine *engine, EventKind kind, Id job, Id slot)
{
    const Pool *pool = engine->pool;
    // What happens before the first cycle counts in the first.
    Event event = {.kind = kind,
                   .cycle = engine->cycle ? engine->cycle : 1,
                   .time = pool->now,
                   .job = pool_job_key(pool, job),
                   .slot = pool_slot_key(pool, slot)};
    if (job != NO_ID) {
        event.submitter = pool->accounts.at[pool->jobs.at[job].account].name;
        event.group = group_of(engine, pool->jobs.at[job].account);
    }
    if (slot != NO_ID)
        event.cores = pool->slots.at[slot].amounts.of[RESOURCE_CPUS];
    return event;
}

void engine_event_other(const Engine *engine, Event *event, const Claim *other)
{
    if (other->account == NO_ID)
        return;
    event->other_job = pool_job_key(engine->pool, other->job);
    event->other_submitter = engine->pool->accounts.at[other->account].name;
    event->other_group = group_of(engine, other->account);
}

void engine_emit(Engine *engine, Event *event)
{
    if (engine->options.hear)
        engine->options.hear(engine->options.context, event, engine);
}

void events_hear(void *events, const Event *event, Engine *engine)
{
    (void)engine;
    vec_push((Events *)events, *event);
}
