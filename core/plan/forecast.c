// Learns the workload, runs every seed, and says what the result rests on.

#include "core/base/parallel.h"
#include "core/plan/assumptions.h"
#include "core/plan/forecast_outlook.h"
#include "core/plan/forecast_timetable.h"

enum { STARVATION_SECONDS = 4 * HOUR, MOST_ARRIVALS = 10000000 };

typedef struct {
    ForecastWork work;
    Forecast *forecast;
    Outcome *outcomes; // the seeds with the edits, then those without
    size_t outcome_count;
} Forecaster;

static void run_one(void *context, size_t index)
{
    Forecaster *forecaster = context;
    const ForecastRequest *request = forecaster->work.request;
    size_t seeds = (size_t)request->seeds;
    forecast_run(&forecaster->work, index < seeds ? request->edits : NULL, (int)(index % seeds) + 1,
                 &forecaster->outcomes[index]);
}

static bool check_size(const ForecastWork *work, Error *error)
{
    double jobs =
        timetable_expected_jobs(&work->arrivals, work->request->pool, work->request->seconds);
    return jobs <= MOST_ARRIVALS ||
           fail(error,
                "%.0f jobs would arrive, and the most is %d; forecast less time, or use "
                "--no-arrivals",
                jobs, MOST_ARRIVALS);
}

static bool run_all(Forecaster *forecaster, Error *error)
{
    parallel_each(forecaster->outcome_count, run_one, forecaster);
    if (progress_cancelled(forecaster->work.progress))
        return fail(error, "cancelled");
    for (size_t i = 0; i < forecaster->outcome_count; i++) {
        if (forecaster->outcomes[i].error.cause) {
            error_copy(error, &forecaster->outcomes[i].error);
            return false;
        }
    }
    return true;
}

static bool schedds_differ(const Policy *a, const Policy *b)
{
    bool differ = false;
    for (size_t id = 0; id < a->schedds.count; id++)
        differ |= a->schedds.at[id] != b->schedds.at[id];
    return differ;
}

// `outline` has the edited pool and the changes, as a plan of no cycles would.
static void list_assumptions(Forecaster *forecaster, Plan *outline)
{
    Forecast *forecast = forecaster->forecast;
    Ties ties = {0};
    for (size_t i = 0; i < forecaster->outcome_count; i++)
        ties.overran |= forecaster->outcomes[i].overran;
    outline->edited.census = census_take(outline->edited.pool);
    assumptions_list(outline, &ties);
    vec_each(sentence, &outline->assumptions)
        vec_push(&forecast->assumptions, arena_string(&forecast->strings, *sentence));
    if (forecaster->work.arrivals.batches.count &&
        schedds_differ(forecaster->work.request->pool->policy, outline->edited.pool->policy))
        vec_push(&forecast->assumptions,
                 "Jobs that arrive are copies of past ones, so staged job transforms, submit "
                 "requirements and map files do not act on them.");
}

static const NegotiatorPolicy *groups_of(const Pool *pool)
{
    return pool->policy->negotiator->group_count > 1 ? pool->policy->negotiator : NULL;
}

// If the model is right, an outcome is one more draw, as likely as any seed to be the lowest or the
// highest.
static const char *state_range(int seeds, Arena *arena)
{
    if (seeds == 1)
        return "One seed is one possible future, and gives no range.";
    return arena_format(arena,
                        "A range runs from the lowest of the %d seeds to the highest. At best, "
                        "%.0f%% of outcomes fall inside it%s.",
                        seeds, 100.0 * (seeds - 1) / (seeds + 1),
                        seeds < 19 ? "; with --seeds 19, 90%" : "");
}

static void learn(ForecastWork *work, Forecast *forecast)
{
    const ForecastRequest *request = work->request;
    Past past = past_read(request->pool, request->evidence.history);
    Text arrivals = {0};
    run_times_learn(&work->run_times, request->pool, &past, &request->evidence, &forecast->strings,
                    &forecast->model);
    arrivals_learn(&work->arrivals, request->pool, &past, &request->evidence, &arrivals);
    vec_push(&forecast->model, text_finish(&arrivals, &forecast->strings));
    vec_push(&forecast->model, state_range(request->seeds, &forecast->strings));
    past_free(&past);
}

static bool fill(Forecast *forecast, const ForecastRequest *request, Plan *outline,
                 Progress *progress, Error *error)
{
    size_t count = (size_t)request->seeds * (1 + forecast->has_edits);
    Forecaster forecaster = {
        {request, .progress = progress, .total_seconds = (int64_t)count * request->seconds},
        forecast,
        mem_zeroed(count, sizeof(Outcome)),
        count};
    learn(&forecaster.work, forecast);
    const Pool *grouped = groups_of(outline->edited.pool) ? outline->edited.pool : request->pool;
    const NegotiatorPolicy *groups = request->by_submitter ? NULL : groups_of(grouped);
    forecast->by_submitter = !groups;
    bool ok = check_size(&forecaster.work, error) && run_all(&forecaster, error);
    if (ok) {
        outlooks_sum_up(forecast, forecaster.outcomes, groups);
        list_assumptions(&forecaster, outline);
    }
    for (size_t i = 0; i < count; i++)
        outcome_free(&forecaster.outcomes[i]);
    free(forecaster.outcomes);
    run_times_free(&forecaster.work.run_times);
    arrivals_free(&forecaster.work.arrivals);
    return ok;
}

Forecast *forecast_create(const ForecastRequest *request, Progress *progress, Error *error)
{
    if (!request->pool->machines.count) {
        error_set(error, "a forecast needs a pool with machines");
        return NULL;
    }
    Forecast *forecast = mem_zeroed(1, sizeof *forecast);
    int64_t half = (request->seconds + 1) / 2;
    *forecast = (Forecast){
        request->pool->now, request->seconds, request->seeds, request->edits->list.count > 0,
        .starvation_seconds = half < STARVATION_SECONDS ? half : STARVATION_SECONDS};
    Plan *outline = mem_zeroed(1, sizeof *outline);
    outline->edited.pool = pool_fork(request->pool);
    bool ok = edits_make(request->edits, outline->edited.pool, &(EngineOptions){0},
                         &outline->changes, error) &&
              fill(forecast, request, outline, progress, error);
    plan_free(outline);
    if (!ok)
        forecast_free(forecast);
    return ok ? forecast : NULL;
}

void forecast_free(Forecast *forecast)
{
    if (!forecast)
        return;
    outlook_free(&forecast->edited);
    outlook_free(&forecast->unedited);
    vec_free(&forecast->model);
    vec_free(&forecast->assumptions);
    arena_free(&forecast->strings);
    free(forecast);
}
