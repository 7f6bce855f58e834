#include "core/plan/plan.h"

#include "core/base/parallel.h"
#include "core/plan/assumptions.h"
#include "core/plan/future.h"

enum { HOUR = 3600 };

static void index_jobs(const Events *events, Map *jobs)
{
    vec_each(event, events)
        map_insert(jobs, job_key_hash(event->job), NULL);
}

// Returns how many jobs start.
static long index_evicted(const Future *future, Map *jobs)
{
    long started = 0;
    vec_each(cycle, &future->cycles) {
        index_jobs(&cycle->evicted, jobs);
        started += (long)cycle->started.count;
    }
    return started;
}

static void compare_futures(Plan *plan)
{
    Map anyway = {0}, with_edits = {0};
    plan->more_started =
        index_evicted(&plan->edited, &with_edits) - index_evicted(plan->unedited, &anyway);
    size_t in_both = 0;
    Map counted = {0};
    vec_each(cycle, &plan->edited.cycles) {
        vec_each(event, &cycle->evicted) {
            bool first;
            map_insert(&counted, job_key_hash(event->job), &first);
            if (map_find(&anyway, job_key_hash(event->job))) {
                in_both += first;
                continue;
            }
            vec_push(&plan->caused, *event);
            plan->lost_core_hours += event->cores * (double)event->ran / HOUR;
        }
    }
    plan->spared = anyway.count - in_both;
    index_jobs(&plan->unedited->pending, &anyway);
    vec_each(event, &plan->edited.pending)
        plan->caused_pending += !map_find(&anyway, job_key_hash(event->job));
    map_free(&counted);
    map_free(&anyway);
    map_free(&with_edits);
}

typedef struct {
    const Pool *pool;
    FutureOptions options;
    Future *future;
    Error *error;
    bool ok;
} Run;

static void run_future(void *runs, size_t index)
{
    Run *run = (Run *)runs + index;
    run->ok = future_run(run->pool, &run->options, run->future, run->error);
    if (run->ok)
        run->future->census = census_take(run->future->pool);
}

// A negotiator that starts counts its groups afresh, and remembers no quotas.
static bool try_restart(Plan *plan, FutureOptions options, Error *error)
{
    if (census_worst_miscount(&plan->edited.census) == NO_ID)
        return true;
    Pool *pool = pool_fork(plan->edited.pool);
    pool->miscounts.count = pool->groups.count = 0;
    Future future = {0};
    options.guards = NULL;
    bool ok = plan->after_restart.tried = future_run(pool, &options, &future, error);
    vec_each(cycle, &future.cycles) {
        plan->after_restart.evicted += cycle->evicted.count;
        plan->after_restart.started += cycle->started.count;
    }
    if (future.pending.count > plan->edited.pending.count)
        plan->after_restart.evicted += future.pending.count - plan->edited.pending.count;
    future_free(&future);
    pool_free(pool);
    return ok;
}

static bool run_futures(Plan *plan, const Pool *pool, const Edits *edits, FutureOptions options,
                        Error *error)
{
    bool staged = edits->list.count > 0, needs_unedited = staged && !plan->unedited->pool;
    Ties ties = {0};
    Progress unwatched = {.parent = options.progress};
    Run runs[] = {{pool, options, &plan->edited, .error = error},
                  {pool, options, .future = &plan->own_unedited}};
    runs[0].options.edits = edits;
    runs[0].options.hear = ties_hear;
    runs[0].options.context = &ties;
    runs[0].options.changes = &plan->changes;
    runs[1].options.progress = &unwatched;
    parallel_each(needs_unedited ? 2 : 1, run_future, runs);
    if (!runs[0].ok)
        return false;
    if (needs_unedited && !runs[1].ok)
        return fail(error, "cancelled");
    if (!staged)
        plan->unedited = &plan->edited;
    if (!try_restart(plan, runs[1].options, error))
        return false;
    compare_futures(plan);
    assumptions_list(plan, &ties);
    return true;
}

static Plan *complete(Plan *plan, const Pool *pool, const Edits *edits, const Guards *guards,
                      int max_cycles, Progress *progress, Error *error)
{
    FutureOptions options = {
        .max_cycles = max_cycles, .progress = progress, .guards = guards, .blame = BLAME_NONE};
    plan->now = census_take(pool);
    if (run_futures(plan, pool, edits, options, error))
        return plan;
    plan_free(plan);
    return NULL;
}

Plan *plan_create_after(Plan *earlier, const Pool *pool, const Edits *edits, const Guards *guards,
                        int max_cycles, Progress *progress, Error *error)
{
    Plan *plan = mem_zeroed(1, sizeof *plan);
    plan->unedited = &plan->own_unedited;
    if (earlier) {
        Future *unedited =
            earlier->unedited == &earlier->edited ? &earlier->edited : &earlier->own_unedited;
        plan->own_unedited = *unedited;
        *unedited = (Future){0};
        plan_free(earlier);
    }
    return complete(plan, pool, edits, guards, max_cycles, progress, error);
}

Plan *plan_create_beside(const Plan *other, const Pool *pool, const Edits *edits,
                         const Guards *guards, int max_cycles, Progress *progress, Error *error)
{
    Plan *plan = mem_zeroed(1, sizeof *plan);
    plan->unedited = other->unedited;
    return complete(plan, pool, edits, guards, max_cycles, progress, error);
}

Plan *plan_create(const Pool *pool, const Edits *edits, int max_cycles, Progress *progress,
                  Error *error)
{
    return plan_create_after(NULL, pool, edits, NULL, max_cycles, progress, error);
}

void plan_free(Plan *plan)
{
    if (!plan)
        return;
    changes_free(&plan->changes);
    census_free(&plan->now);
    future_free(&plan->edited);
    future_free(&plan->own_unedited);
    vec_free(&plan->caused);
    vec_free(&plan->assumptions);
    arena_free(&plan->strings);
    free(plan);
}
