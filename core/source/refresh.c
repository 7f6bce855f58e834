#include "core/source/refresh.h"

#include <time.h>

#include "core/source/projection.h"

// The ads that come back may refer to attributes that the last ones did not.
static bool is_complete(const Sighting *sighting, Map *names)
{
    return !sighting->survey->projection.count ||
           (projection_close(sighting->survey, sighting->pool, names) &&
            projection_covers(sighting->survey, names));
}

static bool read_pool(Refresh *refresh)
{
    Gather gather = refresh->gather;
    if (refresh->earlier_pool &&
        projection_close(gather.earlier, refresh->earlier_pool, &refresh->wanted))
        gather.projection = &refresh->wanted;
    if (!gather_pool(&gather, &refresh->sighting, &refresh->error))
        return false;
    if (is_complete(&refresh->sighting, &refresh->wanted))
        return true;
    sighting_free(&refresh->sighting);
    return gather_pool(&refresh->gather, &refresh->sighting, &refresh->error);
}

void refresh_run(Refresh *refresh)
{
    refresh->began = time(NULL);
    bool ok = read_pool(refresh);
    refresh->took = time(NULL) - refresh->began;
    Pool *pool = ok && refresh->predicts ? pool_fork(refresh->sighting.pool) : NULL;
    refresh->is_read = true;
    if (!pool)
        return;
    Plan *plan =
        plan_create(pool, &(Edits){0}, PLAN_DEFAULT_CYCLES, refresh->gather.progress, NULL);
    refresh->prediction = plan ? prediction_create(pool, plan, 0, refresh->began) : NULL;
    plan_free(plan);
    pool_free(pool);
}

static void *run_in_background(void *context)
{
    Refresh *refresh = context;
    refresh_run(refresh);
    refresh->over = true;
    return NULL;
}

void refresh_start(Refresh *refresh)
{
    refresh->gather.progress = &refresh->progress;
    int problem = pthread_create(&refresh->thread, NULL, run_in_background, refresh);
    if (problem) {
        error_set(&refresh->error, "cannot start a thread: %s", strerror(problem));
        refresh->gather.progress = NULL;
        refresh->is_read = true;
        refresh->over = true;
    }
}

void refresh_join(Refresh *refresh)
{
    if (refresh->gather.progress != &refresh->progress)
        return;
    refresh->progress.cancelled = true;
    pthread_join(refresh->thread, NULL);
}

void refresh_clear(Refresh *refresh)
{
    map_free(&refresh->wanted);
    sighting_free(&refresh->sighting);
    prediction_free(refresh->prediction);
    error_clear(&refresh->error);
}

int64_t refresh_delay(int64_t least, int64_t took, int failures)
{
    enum { IDLE_FOR_EACH_BUSY = 9, LONGEST_RETRY = 300 };
    int64_t delay = took * IDLE_FOR_EACH_BUSY > least ? took * IDLE_FOR_EACH_BUSY : least;
    for (; failures > 0 && delay < LONGEST_RETRY; failures--)
        delay = 2 * delay < LONGEST_RETRY ? 2 * delay : LONGEST_RETRY;
    return delay;
}
