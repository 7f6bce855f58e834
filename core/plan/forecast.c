// Runs every seed, and sums the runs up as ranges.
#include <math.h>

#include "core/base/parallel.h"
#include "core/plan/assumptions.h"
#include "core/plan/forecast_run.h"

enum { HOUR = 3600, STARVATION_SECONDS = 4 * HOUR, MOST_ARRIVALS = 10000000 };

typedef struct {
    ForecastWork work;
    Forecast *forecast;
    Outcome *outcomes; // the seeds with the edits, then those without
    size_t outcome_count;
    const NegotiatorPolicy *groups; // by which both futures are summed; NULL if by submitter
    Strings submitters, parties;
} Forecaster;

#define NO_RANGE ((Range){NAN, NAN, NAN})

// `count` is how many figures it has had.
static void range_add(Range *range, int *count, double figure)
{
    if (isnan(figure))
        return;
    double mean = ++*count > 1 ? range->mean + (figure - range->mean) / *count : figure;
    *range = (Range){fmin(range->low, figure), mean, fmax(range->high, figure)};
}

static bool is_within(const NegotiatorPolicy *groups, const char *submitter, const char *group)
{
    Id id = policy_group_of(groups, submitter);
    while (groups->groups[id].name != group && id != ROOT_GROUP &&
           groups->groups[id].parent != ROOT_GROUP)
        id = groups->groups[id].parent;
    return groups->groups[id].name == group;
}

static bool belongs(const Forecaster *forecaster, const char *submitter, const char *party)
{
    return !party || (forecaster->groups ? is_within(forecaster->groups, submitter, party)
                                         : submitter == party);
}

static int compare_waits(const void *a, const void *b)
{
    return COMPARE(*(const uint32_t *)a, *(const uint32_t *)b);
}

static double percentile(const Ids *sorted, double fraction)
{
    return sorted->count ? (double)sorted->at[(size_t)((double)sorted->count * fraction)] : NAN;
}

// One seed's figures.
typedef struct {
    double of[MEASURE_COUNT], share[FORECAST_POINTS];
} Sums;

static Sums sum_up(const Forecaster *forecaster, const Outcome *outcome, const char *party)
{
    Sums sums = {0};
    Ids waits = {0};
    double capacity = fmax(outcome->pool_cores, 1) * (double)forecaster->forecast->seconds;
    vec_each(fortune, &outcome->fortunes) {
        if (!belongs(forecaster, fortune->name, party))
            continue;
        for (size_t point = 0; point < FORECAST_POINTS; point++) {
            sums.share[point] += 100 * fortune->core_seconds[point] * FORECAST_POINTS / capacity;
            sums.of[MEASURE_CORE_HOURS] += fortune->core_seconds[point] / HOUR;
        }
        sums.of[MEASURE_STARTS] += (double)fortune->starts;
        sums.of[MEASURE_FINISHES] += (double)fortune->finishes;
        sums.of[MEASURE_EVICTIONS] += (double)fortune->evictions;
        sums.of[MEASURE_LOST_CORE_HOURS] += fortune->lost_core_seconds / HOUR;
        sums.of[MEASURE_WAITING] += (double)fortune->waiting;
        vec_each(wait, &fortune->waits)
            vec_push(&waits, *wait);
    }
    vec_sort(&waits, compare_waits);
    sums.of[MEASURE_SHARE] = 100 * sums.of[MEASURE_CORE_HOURS] * HOUR / capacity;
    sums.of[MEASURE_WAIT] = percentile(&waits, 0.5);
    sums.of[MEASURE_LONG_WAIT] = percentile(&waits, 0.9);
    vec_free(&waits);
    return sums;
}

static Figures figures_of(const Forecaster *forecaster, const Outcome *outcomes, const char *party)
{
    int seeds = forecaster->forecast->seeds;
    Figures figures = {.name = party};
    Sums *sums = mem_zeroed((size_t)seeds, sizeof *sums);
    for (int seed = 0; seed < seeds; seed++)
        sums[seed] = sum_up(forecaster, &outcomes[seed], party);
    for (size_t i = 0; i < MEASURE_COUNT + FORECAST_POINTS; i++) {
        bool is_point = i >= MEASURE_COUNT;
        Range range = NO_RANGE;
        for (int seed = 0, count = 0; seed < seeds; seed++)
            range_add(&range, &count,
                      is_point ? sums[seed].share[i - MEASURE_COUNT] : sums[seed].of[i]);
        *(is_point ? &figures.share[i - MEASURE_COUNT] : &figures.of[i]) = range;
    }
    free(sums);
    return figures;
}

static void find_trouble(const Forecaster *forecaster, const Outcome *outcomes, Trouble trouble,
                         Outlook *outlook)
{
    const Forecast *forecast = forecaster->forecast;
    double least = trouble.kind == TROUBLE_STARVATION ? (double)forecast->starvation_seconds : 1;
    for (int seed = 0; seed < forecast->seeds; seed++)
        vec_each(fortune, &outcomes[seed].fortunes)
            if (fortune->name == trouble.submitter && fortune->trouble[trouble.kind] >= least)
                range_add(&trouble.amount, &trouble.seeds, fortune->trouble[trouble.kind]);
    if (trouble.seeds)
        vec_push(&outlook->troubles, trouble);
}

// A breach by an event says more than one that the pool had from the start.
static bool is_worse(const Verdict *a, const Verdict *b)
{
    if (a->state != b->state)
        return a->state > b->state;
    if (a->state != GUARD_BROKEN)
        return a->time > b->time || (b->vacuous && !a->vacuous);
    return a->step && (!b->step || a->time < b->time);
}

static GuardOutlook guard_outlook(Forecast *forecast, const Outcome *outcomes, size_t index)
{
    GuardOutlook guard = {outcomes->verdicts.list.at[index], .seed = 1};
    for (int seed = 0; seed < forecast->seeds; seed++) {
        const Verdict *verdict = &outcomes[seed].verdicts.list.at[index];
        guard.broken_seeds += verdict->state == GUARD_BROKEN;
        if (is_worse(verdict, &guard.verdict)) {
            guard.verdict = *verdict;
            guard.seed = seed + 1;
        }
    }
    if (guard.verdict.example)
        guard.verdict.example = arena_string(&forecast->strings, guard.verdict.example);
    vec_each(lead, &outcomes[guard.seed - 1].leads)
        if (guard.verdict.state == GUARD_BROKEN && lead->last_step == guard.verdict.step)
            guard.cycle = lead->events;
    vec_unshare(&guard.cycle);
    guard.first_step = guard.verdict.step + 1 - guard.cycle.count;
    return guard;
}

static void sum_up_future(const Forecaster *forecaster, const Outcome *outcomes, Outlook *outlook)
{
    Forecast *forecast = forecaster->forecast;
    outlook->whole = figures_of(forecaster, outcomes, NULL);
    vec_each(party, &forecaster->parties)
        vec_push(&outlook->parties, figures_of(forecaster, outcomes, *party));
    for (TroubleKind kind = 0; kind < TROUBLE_COUNT; kind++)
        vec_each(submitter, &forecaster->submitters)
            find_trouble(forecaster, outcomes, (Trouble){kind, *submitter, 0, NO_RANGE}, outlook);
    for (size_t i = 0; i < outcomes->verdicts.list.count; i++)
        vec_push(&outlook->guards, guard_outlook(forecast, outcomes, i));
    outlook->job_start = NO_RANGE;
    for (int seed = 0; seed < forecast->seeds; seed++)
        range_add(&outlook->job_start, &outlook->job_seeds, outcomes[seed].job_start);
}

static bool takes_part(const Fortune *fortune)
{
    return fortune->running || fortune->waiting || fortune->finishes || fortune->evictions;
}

static void list_parties(Forecaster *forecaster)
{
    Map listed = {0};
    for (size_t i = 0; i < forecaster->outcome_count; i++)
        vec_each(fortune, &forecaster->outcomes[i].fortunes)
            if (takes_part(fortune) &&
                map_number(&listed, (uintptr_t)fortune->name) == forecaster->submitters.count)
                vec_push(&forecaster->submitters, fortune->name);
    map_free(&listed);
    const NegotiatorPolicy *groups = forecaster->groups;
    for (size_t i = 0; i < (groups ? groups->group_count : forecaster->submitters.count); i++) {
        const char *party = groups ? groups->groups[i].name : forecaster->submitters.at[i];
        bool active = !groups;
        vec_each(submitter, &forecaster->submitters)
            active = active || is_within(groups, *submitter, party);
        if (active)
            vec_push(&forecaster->parties, party);
    }
    vec_sort(&forecaster->submitters, string_order_nocase);
    vec_sort(&forecaster->parties, string_order_nocase);
}

static void run_one(void *context, size_t index)
{
    Forecaster *forecaster = context;
    const ForecastRequest *request = forecaster->work.request;
    size_t seeds = (size_t)request->seeds;
    forecast_run(&forecaster->work, index < seeds ? request->edits : NULL, (int)(index % seeds) + 1,
                 &forecaster->outcomes[index]);
}

static bool check_size(const ForecastRequest *request, const Workload *workload, Error *error)
{
    double per_second = 0;
    vec_each(batch, &workload->batches)
        per_second += (double)batch->jobs.count / batch->mean_interval;
    vec_each(batch, &request->pool->arrivals)
        if (!request->evidence.no_arrivals && batch->mean_interval >= 1)
            per_second += (double)batch->jobs.count / batch->mean_interval;
    return per_second * (double)request->seconds <= MOST_ARRIVALS ||
           fail(error,
                "%.0f jobs would arrive, and the most is %d; forecast less time, or use "
                "--no-arrivals",
                per_second * (double)request->seconds, MOST_ARRIVALS);
}

static bool run_all(Forecaster *forecaster, Error *error)
{
    Forecast *forecast = forecaster->forecast;
    parallel_each(forecaster->outcome_count, run_one, forecaster);
    if (progress_cancelled(forecaster->work.progress))
        return fail(error, "cancelled");
    for (size_t i = 0; i < forecaster->outcome_count; i++) {
        if (forecaster->outcomes[i].error.cause) {
            error_copy(error, &forecaster->outcomes[i].error);
            return false;
        }
    }
    list_parties(forecaster);
    sum_up_future(forecaster, forecaster->outcomes, &forecast->edited);
    if (forecast->has_edits)
        sum_up_future(forecaster, forecaster->outcomes + forecast->seeds, &forecast->unedited);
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
    assumptions_list(outline, &ties);
    vec_each(sentence, &outline->assumptions)
        vec_push(&forecast->assumptions, arena_string(&forecast->strings, *sentence));
    if (forecaster->work.workload->batches.count &&
        schedds_differ(forecaster->work.request->pool->policy, outline->edited.pool->policy))
        vec_push(&forecast->assumptions,
                 "Jobs that arrive are copies of past ones, so staged job transforms, submit "
                 "requirements and map files do not act on them.");
}

static const NegotiatorPolicy *groups_of(const Pool *pool)
{
    return pool->policy->negotiator->group_count > 1 ? pool->policy->negotiator : NULL;
}

static bool fill(Forecast *forecast, const ForecastRequest *request, Plan *outline,
                 Progress *progress, Error *error)
{
    Workload workload;
    workload_learn(&workload, request->pool, &request->evidence, &forecast->strings,
                   &forecast->model);
    size_t count = (size_t)request->seeds * (1 + forecast->has_edits);
    Forecaster forecaster = {{request, &workload, progress, (int64_t)count * request->seconds, 0},
                             forecast,
                             mem_zeroed(count, sizeof(Outcome)),
                             .outcome_count = count};
    const Pool *grouped = groups_of(outline->edited.pool) ? outline->edited.pool : request->pool;
    forecaster.groups = request->by_submitter ? NULL : groups_of(grouped);
    forecast->by_submitter = !forecaster.groups;
    bool ok = check_size(request, &workload, error) && run_all(&forecaster, error);
    list_assumptions(&forecaster, outline);
    for (size_t i = 0; i < count; i++)
        outcome_free(&forecaster.outcomes[i]);
    free(forecaster.outcomes);
    vec_free(&forecaster.submitters);
    vec_free(&forecaster.parties);
    workload_free(&workload);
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

static void outlook_free(Outlook *outlook)
{
    vec_each(guard, &outlook->guards)
        vec_free(&guard->cycle);
    vec_free(&outlook->guards);
    vec_free(&outlook->parties);
    vec_free(&outlook->troubles);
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
