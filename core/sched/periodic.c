// Periodic expressions: the job's own, and the schedd's SYSTEM_PERIODIC_ ones.
#include "core/sched/schedd.h"
#include "core/sched/startd.h"

static const struct {
    Name own;
    const char *by_job, *by_system;
} actions[PERIODIC_COUNT] = {
    [PERIODIC_VACATE] = {NAME_PeriodicVacate, "its PeriodicVacate is true",
                         "SYSTEM_PERIODIC_VACATE is true"},
    [PERIODIC_HOLD] = {NAME_PeriodicHold, "its PeriodicHold is true",
                       "SYSTEM_PERIODIC_HOLD is true"},
    [PERIODIC_RELEASE] = {NAME_PeriodicRelease, "its PeriodicRelease is true",
                          "SYSTEM_PERIODIC_RELEASE is true"},
    [PERIODIC_REMOVE] = {NAME_PeriodicRemove, "its PeriodicRemove is true",
                         "SYSTEM_PERIODIC_REMOVE is true"},
};

typedef struct {
    Periodic action;
    const char *why; // NULL if nothing is to be done
    int hold_code;
} Verdict;

static bool has_expressions(const ScheddPolicy *policy)
{
    for (Periodic action = 0; action < PERIODIC_COUNT; action++)
        if (policy->periodic[action].count)
            return true;
    return false;
}

int64_t periodic_next(const Engine *engine)
{
    int64_t now = engine->pool->now, next = NEVER;
    vec_each(policy, &engine->pool->policy->schedds) {
        int64_t interval = whole_number((*policy)->periodic_interval);
        bool needed =
            engine->has_periodic_jobs || engine->has_periodic_shadows || has_expressions(*policy);
        if (interval && needed && next_multiple(now, interval) < next)
            next = next_multiple(now, interval);
    }
    return next;
}

bool periodic_in_shadows(const Pool *pool)
{
    vec_each(slot, &pool->slots)
        if (slot->kind != SLOT_GONE && slot->activation.active &&
            has_expressions(slot->activation.shadow))
            return true;
    return false;
}

static Verdict check(Eval *eval, const JobRecord *job, const ScheddPolicy *policy, Periodic action)
{
    if (job->job->periodic &&
        value_is_true(eval_attribute(eval, actions[action].own, &job->record, NULL)))
        return (Verdict){action, actions[action].by_job, HOLD_BY_JOB_POLICY};
    vec_each(expr, &policy->periodic[action])
        if (value_is_true(eval_expr(eval, *expr, &job->record, NULL)))
            return (Verdict){action, actions[action].by_system, HOLD_BY_SYSTEM_POLICY};
    return (Verdict){0};
}

static Verdict check_durations(Eval *eval, const JobRecord *job)
{
    double ran = (double)(eval->now - job->job->started), allowed;
    if (value_to_number(eval_attribute(eval, NAME_AllowedJobDuration, &job->record, NULL),
                        &allowed) &&
        ran >= allowed)
        return (Verdict){PERIODIC_HOLD, "it has passed its AllowedJobDuration",
                         HOLD_FOR_JOB_DURATION};
    if (value_to_number(eval_attribute(eval, NAME_AllowedExecuteDuration, &job->record, NULL),
                        &allowed) &&
        ran > allowed)
        return (Verdict){PERIODIC_HOLD, "it has passed its AllowedExecuteDuration",
                         HOLD_FOR_EXECUTE_DURATION};
    return (Verdict){0};
}

static bool applies(Eval *eval, const JobRecord *job, Periodic action)
{
    bool held = job->job->status == JOB_HELD;
    if (action == PERIODIC_VACATE)
        return job->job->slot != NO_ID;
    if (action == PERIODIC_RELEASE)
        return held &&
               value_number_or(eval_attribute(eval, NAME_HoldReasonCode, &job->record, NULL), 0) !=
                   HOLD_BY_USER;
    return action == PERIODIC_REMOVE || !held;
}

static Verdict judge(Engine *engine, Id id, const ScheddPolicy *policy)
{
    JobRecord job = job_record(engine->pool, id);
    Eval *eval = engine_eval(engine, &policy->daemon);
    Verdict verdict = {0};
    if (job.job->periodic && job.job->slot != NO_ID)
        verdict = check_durations(eval, &job);
    for (Periodic action = 0; !verdict.why && action < PERIODIC_COUNT; action++)
        if (applies(eval, &job, action))
            verdict = check(eval, &job, policy, action);
    return verdict;
}

static void note(Engine *engine, EventKind kind, Id job, const char *why)
{
    Event event = engine_event(engine, kind, job, NO_ID);
    event.detail = why;
    engine_emit(engine, &event);
}

// The claim of a job that its own schedd stops is kept, and runs the submitter's next job.
static void carry_out(Engine *engine, Id id, Verdict verdict)
{
    Id slot = engine_job(engine, id)->slot;
    if (slot != NO_ID)
        startd_evict(engine, slot, CAUSE_POLICY, verdict.why, NULL);
    else if (engine_job(engine, id)->matched)
        startd_forget_waiting(engine, id);
    if (verdict.action == PERIODIC_HOLD) {
        schedd_hold(engine, id, verdict.why, verdict.hold_code);
    } else if (verdict.action != PERIODIC_VACATE) {
        bool removed = verdict.action == PERIODIC_REMOVE;
        schedd_unplace(engine, id, removed ? JOB_GONE : JOB_IDLE);
        note(engine, removed ? EVENT_REMOVE : EVENT_RELEASE, id, verdict.why);
    }
    if (slot != NO_ID)
        startd_job_left(engine, slot, verdict.action != PERIODIC_VACATE);
}

void schedd_remove(Engine *engine, Id job, const char *why)
{
    carry_out(engine, job, (Verdict){PERIODIC_REMOVE, why, 0});
}

void periodic_run(Engine *engine)
{
    const Pool *pool = engine->pool;
    for (Id id = 0; id < pool->jobs.count; id++) {
        const Job *job = engine_job(engine, id);
        const ScheddPolicy *policy = pool->policy->schedds.at[job->schedd];
        int64_t interval = whole_number(policy->periodic_interval);
        if (!interval || pool->now % interval || job->stand_in)
            continue;
        if (job->slot != NO_ID)
            policy = engine_slot(engine, job->slot)->activation.shadow;
        else if (job->status != JOB_IDLE && job->status != JOB_HELD)
            continue;
        Verdict verdict =
            job->periodic || has_expressions(policy) ? judge(engine, id, policy) : (Verdict){0};
        if (verdict.why)
            carry_out(engine, id, verdict);
        arena_clear(&engine->eval.scratch);
    }
}
