// A job's place in its submitter's queue, and the rejections that reached it there.
#include "core/plan/why_parts.h"
#include "core/pool/records.h"
#include "core/sched/queue.h"

size_t why_jobs_ahead(const Pool *pool, const Diagnoses *diagnoses, Id job)
{
    Eval eval = pool_eval(pool);
    size_t ahead = 0;
    for (Id id = 0; id < pool->jobs.count; id++)
        ahead += diagnoses->of_job.at[id] == diagnoses->of_job.at[job] &&
                 queue_comes_before(&eval, &pool->jobs.at[id], &pool->jobs.at[job]);
    eval_free(&eval);
    return ahead;
}

static bool has_job(const Events *events, JobKey job)
{
    vec_each(event, events)
        if (job_key_equals(event->job, job))
            return true;
    return false;
}

// By cycle, from 1: whether the job is off every slot when it begins.
static bool *list_idle_cycles(const Inquiry *inquiry, JobKey key)
{
    const Future *future = &inquiry->future;
    bool *idle = mem_zeroed((size_t)future->cycles_run + 1, sizeof *idle);
    Id first = why_find_job(inquiry->pool, key);
    bool now = first == NO_ID || inquiry->pool->jobs.at[first].status == JOB_IDLE;
    for (size_t i = 0; i < (size_t)future->cycles_run; i++) {
        idle[i + 1] = now;
        if (i < future->cycles.count)
            now = (now || has_job(&future->cycles.at[i].evicted, key)) &&
                  !has_job(&future->cycles.at[i].started, key);
    }
    return idle;
}

static bool is_listed(const Setbacks *list, const Setback *setback)
{
    vec_each(known, list)
        if (known->block == setback->block && known->detail == setback->detail)
            return true;
    return false;
}

// Jobs that are alike are matched in order, so a rejection reaches those from its own job on.
static bool reaches(const Setback *rejection, const Pool *pool, const Job *job)
{
    Id first = why_find_job(pool, rejection->job);
    if (first == NO_ID || pool->jobs.at[first].schedd != job->schedd)
        return false;
    Eval eval = pool_eval(pool);
    bool before = queue_comes_before(&eval, job, &pool->jobs.at[first]);
    eval_free(&eval);
    return !before;
}

Setbacks why_setbacks(const Inquiry *inquiry, Id id)
{
    const Pool *pool = inquiry->future.pool;
    const Job *job = &pool->jobs.at[id];
    JobKey key = pool_job_key(pool, id);
    bool *idle = list_idle_cycles(inquiry, key);
    Setbacks own = {0};
    vec_each(setback, &inquiry->setbacks) {
        if (setback->submitter != pool->accounts.at[job->account].name || is_listed(&own, setback))
            continue;
        if (job_key_equals(setback->job, key) ||
            (setback->block && setback->autocluster == job->autocluster && idle[setback->cycle] &&
             reaches(setback, pool, job)))
            vec_push(&own, *setback);
    }
    free(idle);
    return own;
}
