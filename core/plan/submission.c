#include "core/plan/submission.h"

#include "core/pool/ad_fields.h"
#include "core/pool/load.h"
#include "core/pool/records.h"

static void count_queued(const Pool *pool, Id schedd, Submission *submission)
{
    Eval eval = pool_eval(pool);
    size_t length = strcspn(submission->owner, "@");
    vec_each(job, &pool->jobs) {
        if (job->schedd != schedd || job->status == JOB_GONE)
            continue;
        const char *owner = field_string(&eval, job->ad, NAME_Owner);
        submission->queued_jobs++;
        submission->owner_jobs +=
            owner && strncmp(owner, submission->owner, length) == 0 && !owner[length];
    }
    eval_free(&eval);
}

static SubmitOutcome admit(const Pool *pool, Id id, const char *path, const char *owner,
                           SubmitResult *result, Error *error)
{
    const ScheddPolicy *policy = pool->policy->schedds.at[id];
    const Schedd *schedd = &pool->schedds.at[id];
    if (!policy->submit) {
        error_copy(error, &policy->submit_fault);
        return SUBMIT_BAD_FILE;
    }
    Submission submission = {path, owner, schedd->name, schedd->next_cluster, .now = pool->now};
    count_queued(pool, id, &submission);
    return submit_file(policy->submit, pool->store, &submission, result, error);
}

SubmitOutcome pool_submit(Pool *pool, Id schedd, const char *path, const char *owner,
                          Strings *warnings, Error *error)
{
    SubmitResult result = {0};
    SubmitOutcome outcome = admit(pool, schedd, path, owner, &result, error);
    pool->schedds.at[schedd].next_cluster += outcome == SUBMIT_REFUSED;
    size_t first = 0;
    vec_each(size, &result.cluster_sizes) {
        pool_queue_cluster(pool, schedd, result.jobs.at + first, *size);
        first += *size;
    }
    vec_each(warning, &result.warnings)
        if (warnings)
            vec_push(warnings, *warning);
    submit_result_free(&result);
    return outcome;
}

bool arrivals_admit(Pool *pool, Policy *policy, Error *error)
{
    vec_each(arrival, &pool->arrivals) {
        SubmitResult result = {0};
        if (admit(pool, arrival->schedd, arrival->path, arrival->owner, &result, error) ==
            SUBMIT_BAD_FILE)
            return false;
        error_clear(error);
        size_t count = result.jobs.count;
        arrival->jobs =
            (Ads){arena_copy(&policy->arena, result.jobs.at, count, sizeof(Ad *)), count, count};
        submit_result_free(&result);
    }
    return true;
}
