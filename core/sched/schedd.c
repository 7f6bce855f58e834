#include "core/sched/schedd.h"

#include "core/pool/factory.h"

static const ScheddPolicy *policy_of(const Engine *engine, Id schedd)
{
    return engine->pool->policy->schedds.at[schedd];
}

size_t schedd_room(const Engine *engine, Id schedd)
{
    return (size_t)whole_number(policy_of(engine, schedd)->max_running -
                                (double)engine->jobs_placed[schedd]);
}

static bool same_limits(const char *a, const char *b)
{
    return strcasecmp(a ? a : "", b ? b : "") == 0;
}

static bool may_use(Engine *engine, const Claim *claim, Id id, const Record *slot, bool is_match)
{
    const ScheddPolicy *policy = policy_of(engine, claim->schedd);
    Eval *eval = engine_eval(engine, &policy->daemon);
    JobRecord job = job_record(engine->pool, id);
    if (policy->reuse_considers_limits &&
        !same_limits(claim->limits, limits_on(eval, &job.record, slot)))
        return false;
    return (is_match || is_mutual_match(engine, &job.record, slot)) &&
           !(value_number_or(eval_either(eval, NAME_Rank, slot, &job.record), claim->reuse_rank) <
             claim->reuse_rank);
}

// Jobs of the autocluster `matching`, which may be 0, are known to match the slot.
static Id find_job(Engine *engine, const Claim *claim, const Record *slot, uint64_t matching)
{
    Queue *queue = queue_of(engine, claim->schedd, claim->account);
    Map unfit = {0};
    Id job = NO_ID;
    vec_each(run, &queue->runs) {
        if (run->next == run->end || map_find(&unfit, run->autocluster))
            continue;
        if (may_use(engine, claim, queue->jobs.at[run->next], slot, run->autocluster == matching)) {
            job = queue_take(engine, queue, run);
            break;
        }
        map_insert(&unfit, run->autocluster, NULL);
    }
    map_free(&unfit);
    return job;
}

Id schedd_find_job(Engine *engine, const Claim *claim, const Record *slot)
{
    return find_job(engine, claim, slot, 0);
}

static void refuse(Engine *engine, Id slot, Id job, const char *why)
{
    Event event = engine_event(engine, EVENT_REFUSE, job, slot);
    event.detail = why;
    event.autocluster = engine_job(engine, job)->autocluster;
    engine_emit(engine, &event);
}

// Only the first match is sure to go to the job that asked. A later one goes to the submitter's
// best job that fits, which may be of another kind.
void schedd_take_match(Engine *engine, const ClaimRequest *request, Id job, Run *run,
                       const Record *slot, bool run_matches)
{
    ClaimRequest asked = *request;
    if (!schedd_room(engine, asked.claim.schedd)) {
        refuse(engine, asked.slot, job, "the schedd is at MAX_JOBS_RUNNING");
        return;
    }
    asked.claim.job =
        engine_job(engine, job)->matched
            ? find_job(engine, &asked.claim, slot, run_matches ? run->autocluster : 0)
            : queue_take(engine, queue_of(engine, asked.claim.schedd, asked.claim.account), run);
    if (asked.claim.job == NO_ID) {
        refuse(engine, asked.slot, job, "the schedd has no job left for it");
        return;
    }
    vec_unshare(&asked.victims);
    vec_push(&engine->requests, asked);
}

static bool make_job(Engine *engine, Factory *factory)
{
    Id job = factory_make(engine->pool, factory);
    if (job == NO_ID)
        return false;
    engine_job(engine, job)->autocluster = 0;
    queue_update(engine, job);
    engine_reschedule(engine, factory->model.schedd);
    return true;
}

void schedd_run_factories(Engine *engine)
{
    Pool *pool = engine->pool;
    size_t kept = 0;
    vec_each(factory, &pool->factories) {
        while (factory->idle < factory->max_idle && make_job(engine, factory))
            continue;
        if (factory->next_proc < factory->total)
            pool->factories.at[kept++] = *factory;
    }
    pool->factories.count = kept;
}

// Leftovers come before the job that was just placed has started, but after those before it have,
// for which more have been made.
static bool make_job_for_leftovers(Engine *engine, Id placed)
{
    const Job *job = engine_job(engine, placed);
    Factory *factory = pool_factory_of(engine->pool, job);
    if (!factory)
        return false;
    int32_t idle = factory->idle;
    vec_each(slot, &engine->claimed) {
        Id other = engine_slot(engine, *slot)->claim.job;
        idle -= other != NO_ID && other != placed &&
                engine_job(engine, other)->cluster == job->cluster &&
                engine_job(engine, other)->schedd == job->schedd;
    }
    return idle < factory->max_idle && make_job(engine, factory);
}

// Leftovers come with no concurrency limits, so no job that names one can use them.
void schedd_take_leftovers(Engine *engine, Id slot, const Claim *claim)
{
    if (!schedd_room(engine, claim->schedd))
        return;
    ClaimRequest asked = {slot, *claim, {0}};
    asked.claim.limits = asked.claim.grounds = NULL;
    asked.claim.reuse_rank = 0;
    SlotRecord record = slot_record(engine->pool, slot, &engine->eval);
    asked.claim.job = schedd_find_job(engine, &asked.claim, &record.record);
    if (asked.claim.job == NO_ID && make_job_for_leftovers(engine, claim->job))
        asked.claim.job = schedd_find_job(engine, &asked.claim, &record.record);
    if (asked.claim.job != NO_ID)
        vec_push(&engine->requests, asked);
}

void schedd_set_status(Engine *engine, Id id, JobStatus status)
{
    Job *job = engine_job(engine, id);
    if (job->status == status)
        return;
    Factory *factory = pool_factory_of(engine->pool, job);
    if (factory) {
        factory_count(factory, job->status, -1);
        factory_count(factory, status, 1);
    }
    engine->jobs_gone += status == JOB_GONE;
    job->status = status;
    job->entered_status = engine->pool->now;
    job->changed = true;
    if (status == JOB_IDLE && (!job->steady || engine->options.pairwise))
        job->autocluster = 0;
    if (status != JOB_HELD)
        job->hold_reason = NULL;
}

void schedd_unplace(Engine *engine, Id id, JobStatus status)
{
    Job *job = engine_job(engine, id);
    bool was_queued = job->status == JOB_IDLE;
    engine->jobs_placed[job->schedd] -= job->matched || job_has_shadow(job);
    job->matched = false;
    job->slot = NO_ID;
    schedd_set_status(engine, id, job->stand_in ? JOB_GONE : status);
    if (was_queued || job->status == JOB_IDLE)
        queue_update(engine, id);
}

void schedd_claim_failed(Engine *engine, Id slot, Id job, const char *why)
{
    if (job == NO_ID)
        return;
    schedd_unplace(engine, job, JOB_IDLE);
    refuse(engine, slot, job, why);
}

void schedd_hold(Engine *engine, Id id, const char *reason, int code)
{
    schedd_unplace(engine, id, JOB_HELD);
    Job *job = engine_job(engine, id);
    job->hold_reason = reason;
    job->hold_code = (uint16_t)code;
    job->holds++;
    Event event = engine_event(engine, EVENT_HOLD, id, NO_ID);
    event.detail = reason;
    engine_emit(engine, &event);
}
