#include "core/plan/forecast_outlook.h"

#include <math.h>

typedef struct {
    Forecast *forecast;
    const Outcome *outcomes;
    size_t count;
    const NegotiatorPolicy *groups;
    Strings submitters, parties;
} Summary;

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

static bool belongs(const Summary *summary, const char *submitter, const char *party)
{
    return !party ||
           (summary->groups ? is_within(summary->groups, submitter, party) : submitter == party);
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

static Sums sum_up(const Summary *summary, const Outcome *outcome, const char *party)
{
    Sums sums = {0};
    Ids waits = {0};
    double capacity = fmax(outcome->pool_cores, 1) * (double)summary->forecast->seconds;
    vec_each(fortune, &outcome->fortunes) {
        if (!belongs(summary, fortune->name, party))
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

static Figures figures_of(const Summary *summary, const Outcome *outcomes, const char *party)
{
    int seeds = summary->forecast->seeds;
    Figures figures = {.name = party};
    Sums *sums = mem_zeroed((size_t)seeds, sizeof *sums);
    for (int seed = 0; seed < seeds; seed++)
        sums[seed] = sum_up(summary, &outcomes[seed], party);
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

static void find_trouble(const Summary *summary, const Outcome *outcomes, Trouble trouble,
                         Outlook *outlook)
{
    const Forecast *forecast = summary->forecast;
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

static void sum_up_future(const Summary *summary, const Outcome *outcomes, Outlook *outlook)
{
    Forecast *forecast = summary->forecast;
    outlook->whole = figures_of(summary, outcomes, NULL);
    vec_each(party, &summary->parties)
        vec_push(&outlook->parties, figures_of(summary, outcomes, *party));
    for (TroubleKind kind = 0; kind < TROUBLE_COUNT; kind++)
        vec_each(submitter, &summary->submitters)
            find_trouble(summary, outcomes, (Trouble){kind, *submitter, 0, NO_RANGE}, outlook);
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

static void list_parties(Summary *summary)
{
    Map listed = {0};
    for (size_t i = 0; i < summary->count; i++)
        vec_each(fortune, &summary->outcomes[i].fortunes)
            if (takes_part(fortune) &&
                map_number(&listed, (uintptr_t)fortune->name) == summary->submitters.count)
                vec_push(&summary->submitters, fortune->name);
    map_free(&listed);
    const NegotiatorPolicy *groups = summary->groups;
    for (size_t i = 0; i < (groups ? groups->group_count : summary->submitters.count); i++) {
        const char *party = groups ? groups->groups[i].name : summary->submitters.at[i];
        bool active = !groups;
        vec_each(submitter, &summary->submitters)
            active = active || is_within(groups, *submitter, party);
        if (active)
            vec_push(&summary->parties, party);
    }
    vec_sort(&summary->submitters, string_order_nocase);
    vec_sort(&summary->parties, string_order_nocase);
}

void outlooks_sum_up(Forecast *forecast, const Outcome *outcomes, const NegotiatorPolicy *groups)
{
    Summary summary = {forecast, outcomes, (size_t)forecast->seeds * (1 + forecast->has_edits),
                       .groups = groups};
    list_parties(&summary);
    sum_up_future(&summary, outcomes, &forecast->edited);
    if (forecast->has_edits)
        sum_up_future(&summary, outcomes + forecast->seeds, &forecast->unedited);
    vec_free(&summary.submitters);
    vec_free(&summary.parties);
}

void outlook_free(Outlook *outlook)
{
    vec_each(guard, &outlook->guards)
        vec_free(&guard->cycle);
    vec_free(&outlook->guards);
    vec_free(&outlook->parties);
    vec_free(&outlook->troubles);
}
