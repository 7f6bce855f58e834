#include "core/plan/forecast_past.h"

#include <math.h>

#include "core/pool/ad_fields.h"
#include "core/pool/load.h"
#include "core/pool/records.h"

// GlobalJobId is SCHEDD#CLUSTER.PROC#TIME. Jobs of a schedd that was not read go to the first.
static Id schedd_of(const Pool *pool, Eval *eval, const Ad *ad)
{
    const char *id = field_string(eval, ad, NAME_GlobalJobId);
    size_t length = id ? strcspn(id, "#") : 0;
    for (Id schedd = 0; length && schedd < pool->schedds.count; schedd++) {
        const char *name = pool->schedds.at[schedd].name;
        if (strncmp(name, id, length) == 0 && !name[length])
            return schedd;
    }
    return 0;
}

static double last_run(Eval *eval, const Ad *ad, int64_t left)
{
    int64_t started = field_integer(eval, ad, NAME_JobCurrentStartDate, 0);
    if (started <= 0 || started > left)
        return field_number(eval, ad, name_of("RemoteWallClockTime"), 0);
    return fmax(1, (double)(left - started) -
                       field_number(eval, ad, name_of("CommittedSuspensionTime"), 0));
}

// False if it is not a job that was matched and ran to its end.
static bool read_finished(const Pool *pool, Eval *eval, const Ad *ad, PastJob *job)
{
    Id schedd = schedd_of(pool, eval, ad);
    const char *submitter = job_submitter_name(eval, ad, pool->policy->schedds.at[schedd]->domain);
    int64_t left = field_integer(eval, ad, name_of("CompletionDate"), 0);
    left = left > 0 ? left : field_integer(eval, ad, NAME_EnteredCurrentStatus, 0);
    Job row = {.universe = (uint8_t)field_integer(eval, ad, NAME_JobUniverse, UNIVERSE_VANILLA)};
    if (!submitter || left <= 0 || !job_is_matchable(&row) ||
        field_integer(eval, ad, NAME_JobStatus, JOB_COMPLETED) != JOB_COMPLETED)
        return false;
    *job = (PastJob){ad,
                     intern(submitter),
                     schedd,
                     (int32_t)field_integer(eval, ad, NAME_ClusterId, -1),
                     field_integer(eval, ad, NAME_QDate, 0),
                     left,
                     last_run(eval, ad, left)};
    return job->ran > 0;
}

// A job that ended between the two readings is in both, and counts once.
static void see_history(const Pool *pool, const Ads *history, Map *known, Past *past)
{
    Eval eval = pool_eval(pool);
    vec_each(ad, history) {
        PastJob job = {0};
        bool added = read_finished(pool, &eval, *ad, &job);
        int32_t proc = (int32_t)field_integer(&eval, *ad, NAME_ProcId, -1);
        if (added && job.cluster >= 0 && proc >= 0)
            map_insert(known,
                       job_key_hash((JobKey){pool->schedds.at[job.schedd].name, job.cluster, proc}),
                       &added);
        if (added)
            vec_push(&past->jobs, job);
        arena_clear(&eval.scratch);
    }
    eval_free(&eval);
}

static void see_queue(const Pool *pool, const Map *known, Past *past)
{
    for (Id id = 0; id < pool->jobs.count; id++) {
        const Job *job = &pool->jobs.at[id];
        if (job->status == JOB_GONE || job->status == JOB_REMOVED || job->status == JOB_HELD ||
            !job_is_matchable(job) || map_find(known, job_key_hash(pool_job_key(pool, id))))
            continue;
        int64_t age = job->slot == NO_ID ? 0 : slot_run_time(&pool->slots.at[job->slot], pool->now);
        vec_push(&past->jobs,
                 (PastJob){job->ad, pool->accounts.at[job->account].name, job->schedd, job->cluster,
                           job->stand_in ? 0 : job->queued, 0, (double)age});
    }
}

Past past_read(const Pool *pool, const Ads *history)
{
    Past past = {.history_begins = mem_zeroed(pool->schedds.count, sizeof(int64_t))};
    Map known = {0};
    if (history)
        see_history(pool, history, &known, &past);
    past.finished = past.jobs.count;
    vec_each(job, &past.jobs) {
        int64_t *begins = &past.history_begins[job->schedd];
        *begins = *begins && *begins < job->left ? *begins : job->left;
    }
    see_queue(pool, &known, &past);
    map_free(&known);
    return past;
}

void past_free(Past *past)
{
    vec_free(&past->jobs);
    free(past->history_begins);
}

const char *span_in_words(double seconds, Arena *arena)
{
    if (seconds < 2 * MINUTE)
        return arena_format(arena, "%.0f seconds", seconds);
    if (seconds < 2 * HOUR)
        return arena_format(arena, "%.0f minutes", seconds / MINUTE);
    return seconds < 2 * DAY ? arena_format(arena, "%.2g hours", seconds / HOUR)
                             : arena_format(arena, "%.0f days", seconds / DAY);
}
