#include <math.h>

#include "core/base/hash.h"
#include "core/pool/ad_fields.h"
#include "core/pool/factory.h"
#include "core/pool/load.h"
#include "core/pool/policy.h"
#include "core/pool/records.h"

// GlobalJobId is SCHEDD#CLUSTER.PROC#TIME.
static Id schedd_of(Pool *pool, Eval *eval, const Ad *ad, Id likely)
{
    const char *id = field_string(eval, ad, NAME_GlobalJobId);
    if (!id)
        id = field_string(eval, ad, NAME_RemoteScheddName);
    if (!id)
        return pool->schedds.count ? 0 : pool_schedd(pool, UNNAMED_SCHEDD);
    size_t length = strcspn(id, "#");
    const char *guess = likely < pool->schedds.count ? pool->schedds.at[likely].name : NULL;
    if (guess && strncmp(guess, id, length) == 0 && !guess[length])
        return likely;
    return pool_schedd(pool, arena_span(&eval->scratch, id, length));
}

void pool_load_schedds(Pool *pool, const Ads *jobs)
{
    Eval eval = pool_eval(pool);
    Id schedd = 0;
    vec_each(job, jobs)
        schedd = schedd_of(pool, &eval, *job, schedd);
    vec_each(slot, &pool->slots)
        if (slot->claim.user)
            schedd = slot->claim.schedd = schedd_of(pool, &eval, slot->ad, schedd);
    eval_free(&eval);
}

const char *job_submitter_name(Eval *eval, const Ad *job, const char *domain)
{
    const char *user = field_string(eval, job, NAME_User);
    if (!user)
        user = field_string(eval, job, NAME_Owner);
    if (!user)
        return NULL;
    const char *group = field_string(eval, job, NAME_AccountingGroup);
    const char *at = strrchr(user, '@');
    if (!domain && !(group && *group))
        return user;
    Text name = {0};
    if (group && *group)
        text_add(&name, group);
    else
        text_add_span(&name, user, at ? (size_t)(at - user) : strlen(user));
    text_add_char(&name, '@');
    text_add(&name, domain ? domain : at ? at + 1 : "");
    return text_finish(&name, &eval->scratch);
}

static bool has_own_periodic_policy(const Ad *ad)
{
    static const Name triggers[] = {NAME_PeriodicHold,       NAME_PeriodicRelease,
                                    NAME_PeriodicRemove,     NAME_PeriodicVacate,
                                    NAME_AllowedJobDuration, NAME_AllowedExecuteDuration};
    for (size_t i = 0; i < COUNT_OF(triggers); i++) {
        const Value *trigger = ad_find(ad, triggers[i]);
        if (trigger && (trigger->type == VALUE_EXPR || value_is_true(*trigger)))
            return true;
    }
    return false;
}

const Name job_priority_names[JOB_PRIORITY_COUNT] = {
    NAME_PreJobPrio1, NAME_PreJobPrio2, NAME_JobPrio, NAME_PostJobPrio1, NAME_PostJobPrio2};

static Detour detour_of(Eval *eval, const Ad *ad)
{
    const char *managed = field_string(eval, ad, NAME_Managed);
    if (managed && strcmp(managed, "External") == 0)
        return DETOUR_ROUTER;
    if (field_flag(eval, ad, NAME_WantParallelScheduling))
        return DETOUR_DEDICATED;
    return field_flag(eval, ad, NAME_IsNoopJob) ? DETOUR_NOOP : DETOUR_NONE;
}

void job_set_ad(Job *job, Eval *eval, const Ad *ad)
{
    job->ad = ad;
    job->autocluster = 0;
    job->cpus = (int32_t)whole_number(fmax(field_number(eval, ad, NAME_RequestCpus, 1), 1));
    job->detour = detour_of(eval, ad);
    job->periodic = has_own_periodic_policy(ad);
    job->limited = ad_find(ad, NAME_ConcurrencyLimits);
    job->may_linger = ad_find(ad, NAME_KillSig) || ad_find(ad, NAME_VacateDelay);
    job->prioritized = false;
    for (size_t i = 0; i < JOB_PRIORITY_COUNT; i++)
        job->prioritized |= field_integer(eval, ad, job_priority_names[i], 0) != 0;
}

// All but the job's id and times. Its account is NO_ID if it names no user.
static Job describe(Pool *pool, Eval *eval, const Ad *ad, Id schedd)
{
    int64_t status = field_integer(eval, ad, NAME_JobStatus, JOB_IDLE);
    const char *submitter = job_submitter_name(eval, ad, pool->policy->schedds.at[schedd]->domain);
    Job job = {
        .status = status >= JOB_IDLE && status <= JOB_SUSPENDED ? (JobStatus)status : JOB_HELD,
        .universe = (uint8_t)field_integer(eval, ad, NAME_JobUniverse, UNIVERSE_VANILLA),
        .schedd = schedd,
        .account = submitter ? pool_account(pool, submitter) : NO_ID,
        .slot = NO_ID,
    };
    job_set_ad(&job, eval, ad);
    return job;
}

static void add_job(Pool *pool, const Job *job)
{
    Schedd *schedd = &pool->schedds.at[job->schedd];
    if (job->cluster >= schedd->next_cluster && job->cluster < INT32_MAX / 2)
        schedd->next_cluster = job->cluster + 1;
    vec_push(&pool->jobs, *job);
}

void pool_queue_cluster(Pool *pool, Id schedd, const Ad *const *procs, size_t count)
{
    int32_t cluster = pool->schedds.at[schedd].next_cluster;
    Eval eval = pool_eval(pool);
    Job job = {0};
    Factory factory = {0};
    bool is_throttled = false;
    for (size_t proc = 0; proc < count; proc++) {
        if (procs[proc] != job.ad)
            job = describe(pool, &eval, procs[proc], schedd);
        job.cluster = cluster;
        job.proc = (int32_t)proc;
        job.queued = job.entered_status = pool->now;
        if (job.account == NO_ID)
            continue;
        if (!proc)
            is_throttled = factory_read(&eval, &job, (int32_t)count, &factory);
        if (is_throttled && proc &&
            (factory.idle >= factory.max_idle || factory.jobs >= factory.max_jobs)) {
            factory.model = job;
            factory.next_proc = job.proc;
            vec_push(&pool->factories, factory);
            break;
        }
        factory_count(&factory, job.status, 1);
        add_job(pool, &job);
    }
    eval_free(&eval);
}

static bool load_job(Pool *pool, Eval *eval, const Ad *ad, Id schedd, Error *error)
{
    int64_t cluster = field_integer(eval, ad, NAME_ClusterId, -1);
    int64_t proc = field_integer(eval, ad, NAME_ProcId, -1);
    if (cluster < 0 || cluster > INT32_MAX || proc < 0 || proc > INT32_MAX)
        return fail(error, "has no ClusterId and ProcId, so it is not a job's");
    Job job = describe(pool, eval, ad, schedd);
    if (job.account == NO_ID)
        return fail(error, "has neither User nor Owner");
    job.cluster = (int32_t)cluster;
    job.proc = (int32_t)proc;
    job.queued = field_integer(eval, ad, NAME_QDate, pool->now);
    job.entered_status = field_integer(eval, ad, NAME_EnteredCurrentStatus, job.queued);
    job.started = field_integer(eval, ad, NAME_JobCurrentStartDate, 0);
    if (job.status == JOB_IDLE &&
        field_integer(eval, ad, NAME_JobCoolDownExpiration, 0) > pool->now)
        pool_add_gap(
            pool, "Jobs that are cooling down after an eviction are matched as if they were not.");
    add_job(pool, &job);
    return true;
}

bool pool_load_jobs(Pool *pool, const Ads *ads, Error *error)
{
    Eval eval = pool_eval(pool);
    Id schedd = 0;
    bool ok = true;
    vec_reserve(&pool->jobs, ads->count);
    for (size_t i = 0; ok && i < ads->count; i++) {
        schedd = schedd_of(pool, &eval, ads->at[i], schedd);
        ok = load_job(pool, &eval, ads->at[i], schedd, error);
        if (!ok)
            error_prefix(error, "ad %zu", i + 1);
        arena_clear(&eval.scratch);
    }
    eval_free(&eval);
    return ok;
}
