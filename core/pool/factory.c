#include "core/pool/factory.h"

#include "core/pool/ad_fields.h"

static int32_t bound_in(Eval *eval, const Ad *ad, Name name, int64_t least)
{
    int64_t bound = field_integer(eval, ad, name, INT32_MAX);
    return bound >= least && bound < INT32_MAX ? (int32_t)bound : INT32_MAX;
}

bool factory_read(Eval *eval, const Job *job, int32_t total, Factory *factory)
{
    *factory = (Factory){*job, .total = total,
                         .max_idle = bound_in(eval, job->ad, NAME_JobMaterializeMaxIdle, 0),
                         .max_jobs = bound_in(eval, job->ad, NAME_JobMaterializeLimit, 1)};
    return factory->max_idle < INT32_MAX || factory->max_jobs < INT32_MAX;
}

Factory *pool_factory_of(const Pool *pool, const Job *job)
{
    vec_each(factory, &pool->factories)
        if (factory->model.cluster == job->cluster && factory->model.schedd == job->schedd)
            return factory;
    return NULL;
}

bool factory_owes(const Factory *factory, int64_t cluster, int64_t proc)
{
    return factory->model.cluster == cluster && proc >= factory->next_proc && proc < factory->total;
}

void factory_count(Factory *factory, JobStatus status, int change)
{
    factory->jobs +=
        status != JOB_GONE && status != JOB_REMOVED && status != JOB_COMPLETED ? change : 0;
    factory->idle += status == JOB_IDLE || status == JOB_HELD ? change : 0;
}

Id factory_make(Pool *pool, Factory *factory)
{
    if (factory->next_proc >= factory->total || factory->jobs >= factory->max_jobs)
        return NO_ID;
    Job job = factory->model;
    job.proc = factory->next_proc++;
    job.entered_status = pool->now;
    vec_push(&pool->jobs, job);
    factory_count(factory, job.status, 1);
    return (Id)pool->jobs.count - 1;
}

static void load_factory(Pool *pool, Eval *eval, const Job *job)
{
    Factory factory;
    int64_t total = field_integer(eval, job->ad, NAME_TotalSubmitProcs, 0);
    int64_t next = field_integer(eval, job->ad, NAME_JobMaterializeNextProcId, total);
    if (next < 0 || next >= total || total > INT32_MAX ||
        field_flag(eval, job->ad, NAME_JobMaterializePaused) ||
        !factory_read(eval, job, (int32_t)total, &factory))
        return;
    factory.next_proc = (int32_t)next;
    vec_push(&pool->factories, factory);
}

// A job that has never run shows best what the next will be like.
static void learn_from(Factory *factory, const Job *job)
{
    factory_count(factory, job->status, 1);
    if (job->proc >= factory->next_proc && job->proc < factory->total)
        factory->next_proc = job->proc + 1;
    if (job->status == JOB_IDLE && !job->started)
        factory->model = *job;
}

void pool_load_factories(Pool *pool)
{
    Eval eval = pool_eval(pool);
    Factory *factory = NULL;
    for (const Job *job = pool->jobs.at; job && job < pool->jobs.at + pool->jobs.count; job++) {
        if (job == pool->jobs.at || job->cluster != job[-1].cluster ||
            job->schedd != job[-1].schedd) {
            if (ad_find(job->ad, NAME_JobMaterializeNextProcId) && !pool_factory_of(pool, job))
                load_factory(pool, &eval, job);
            factory = pool_factory_of(pool, job);
        }
        if (factory)
            learn_from(factory, job);
    }
    vec_each(loaded, &pool->factories) {
        Job *model = &loaded->model;
        model->changed = model->status != JOB_IDLE;
        model->status = JOB_IDLE;
        model->slot = NO_ID;
        model->started = model->run_time = 0;
    }
    eval_free(&eval);
}
