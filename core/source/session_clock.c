// Moves a session's pool on, and keeps the record of what happened.
#include "core/source/session_clock.h"

#include "core/pool/records.h"

typedef struct {
    Session *session;
    PlanCycles *cycles;
    bool in_cycle;
} Run;

static void measure(const Pool *pool, Sample *sample)
{
    sample->time = pool->now;
    sample->cores = pool_cores(pool);
    sample->cores_in_use = 0;
    vec_each(slot, &pool->slots) {
        if (slot->kind == SLOT_GONE)
            continue;
        sample->cores_in_use += slot->activation.active ? slot->amounts.of[RESOURCE_CPUS] : 0;
    }
}

static Sample *last_sample(Session *session)
{
    return &session->samples.at[session->samples.count - 1];
}

void session_sample(Session *session)
{
    vec_push(&session->samples, (Sample){0});
    vec_keep_last(&session->samples, SESSION_SAMPLES);
    measure(session->pool, last_sample(session));
}

void session_note(Session *session, const Event *event)
{
    cycle_log_hear(&session->log, event, NULL);
    session->log.effects.count = 0;
    if (event->kind < EVENT_START)
        return;
    last_sample(session)->starts += event->kind == EVENT_START;
    last_sample(session)->evictions += event->kind == EVENT_EVICT;
    vec_push(&session->recent, *event);
    if (session->recent.count >= 2 * (size_t)SESSION_RECENT_EVENTS)
        vec_keep_last(&session->recent, SESSION_RECENT_EVENTS);
}

static void close_cycle(Run *run)
{
    PlanCycle cycle = cycle_log_close(&run->session->log);
    if (run->cycles && (run->in_cycle || cycle.started.count || cycle.evicted.count))
        vec_push(run->cycles, cycle);
    else
        plan_cycle_free(&cycle);
    run->in_cycle = false;
}

static void hear(void *context, const Event *event, Engine *engine)
{
    (void)engine;
    Run *run = context;
    if (event->kind != EVENT_CYCLE) {
        session_note(run->session, event);
        return;
    }
    measure(run->session->pool, last_sample(run->session));
    session_sample(run->session);
    if (run->in_cycle)
        close_cycle(run);
    run->in_cycle = true;
}

// In steps of one interval, each of which begins with a cycle if `force_cycles`.
static void move_on(Session *session, int64_t seconds, bool force_cycles, Progress *progress,
                    PlanCycles *cycles)
{
    if (session->live)
        return;
    Run run = {session, cycles, false};
    Engine *engine =
        engine_create(session->pool, &(EngineOptions){hear, &run, .blame = BLAME_NONE});
    int64_t interval = whole_number(session->pool->policy->negotiator->interval);
    for (int64_t left = seconds; left > 0 && !progress_cancelled(progress); left -= interval) {
        (force_cycles ? engine_cycle : engine_advance)(engine, left < interval ? left : interval);
        if (force_cycles)
            close_cycle(&run);
        progress_report(progress, 1 - (double)left / (double)seconds);
    }
    engine_free(engine);
    close_cycle(&run);
    measure(session->pool, last_sample(session));
    vec_keep_last(&session->recent, SESSION_RECENT_EVENTS);
    session_pool_changed(session);
}

void session_cycle(Session *session, int count, Progress *progress, PlanCycles *cycles)
{
    move_on(session, count * whole_number(session->pool->policy->negotiator->interval), true,
            progress, cycles);
}

void session_advance(Session *session, int64_t seconds, Progress *progress, PlanCycles *cycles)
{
    move_on(session, seconds, false, progress, cycles);
}
