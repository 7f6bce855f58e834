// A schedd that runs more jobs than MAX_JOBS_RUNNING evicts some, with no retirement.
#include "core/sched/schedd.h"
#include "core/sched/startd.h"

// It goes by the process ids of their shadows, which mostly rise.
static int compare_starts(const void *left, const void *right, void *engine)
{
    Id a = *(const Id *)left, b = *(const Id *)right;
    int64_t first = engine_job(engine, a)->started, second = engine_job(engine, b)->started;
    return first != second ? COMPARE(first, second) : COMPARE(a, b);
}

size_t engine_shed_jobs(Engine *engine, Id schedd)
{
    Ids running = {0};
    for (Id id = 0; id < engine->pool->jobs.count; id++)
        if (engine_job(engine, id)->schedd == schedd && job_has_shadow(engine_job(engine, id)))
            vec_push(&running, id);
    double most = engine->pool->policy->schedds.at[schedd]->max_running;
    size_t excess = (size_t)whole_number((double)running.count - most);
    if (running.at)
        qsort_r(running.at, running.count, sizeof *running.at, compare_starts, engine);
    for (size_t i = 0; i < excess && i < running.count; i++) {
        Id slot = engine_job(engine, running.at[i])->slot;
        if (slot == NO_ID)
            continue;
        startd_evict(engine, slot, CAUSE_POLICY, "its schedd is past MAX_JOBS_RUNNING", NULL);
        startd_job_left(engine, slot, false);
    }
    vec_free(&running);
    engine_settle(engine);
    return excess;
}
