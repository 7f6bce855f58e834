#include "core/plan/forecast_run.h"

#include <math.h>

#include "core/plan/forecast_timetable.h"
#include "core/plan/locator.h"
#include "core/pool/records.h"

typedef struct {
    ForecastWork *work;
    Outcome *outcome;
    Pool *pool;
    int seed;
    int64_t start, end;
    JobKey job;
    RunTimeDraws draws;
    Map evictions; // by job
    Map run_times; // of the jobs that were running at the start, for when they start over
    Locator locator;
    GuardWatch *watch;
    Events cycle; // its events so far, if there are guards
    size_t step;
} Run;

static Fortune *fortune_of(Run *run, Id account)
{
    for (size_t id = run->outcome->fortunes.count; id <= account; id++)
        vec_push(&run->outcome->fortunes, (Fortune){.name = run->pool->accounts.at[id].name,
                                                    .counted_until = run->pool->now,
                                                    .served_at = run->pool->now});
    return &run->outcome->fortunes.at[account];
}

// Spreads its use since the last change over the points of the chart.
static void accrue(const Run *run, Fortune *fortune)
{
    double width = (double)(run->end - run->start) / FORECAST_POINTS;
    double from = (double)(fortune->counted_until - run->start);
    double to = (double)(run->pool->now - run->start);
    for (int point = (int)(from / width); point < FORECAST_POINTS && point * width < to; point++)
        fortune->core_seconds[point] +=
            fortune->cores * fmax(0, fmin(to, (point + 1) * width) - fmax(from, point * width));
    fortune->counted_until = run->pool->now;
}

static void count_start(Run *run, Fortune *fortune, const Event *event)
{
    const Pool *pool = run->pool;
    const Slot *slot = &pool->slots.at[locate_slot(&run->locator, pool, event->slot)];
    fortune->cores += event->cores;
    fortune->running++;
    fortune->starts++;
    if (!map_find(&run->evictions, job_key_hash(event->job)))
        vec_push(
            &fortune->waits,
            (uint32_t)whole_number((double)(event->time - pool->jobs.at[slot->claim.job].queued)));
    if (isnan(run->outcome->job_start) && job_key_hash(event->job) == job_key_hash(run->job))
        run->outcome->job_start = (double)(event->time - run->start);
}

static void count_departure(Run *run, Fortune *fortune, const Event *event)
{
    fortune->cores = --fortune->running ? fortune->cores - event->cores : 0;
    fortune->served_at = event->time;
    fortune->finishes += event->kind == EVENT_FINISH;
    if (event->kind != EVENT_EVICT)
        return;
    fortune->evictions++;
    fortune->lost_core_seconds += event->cores * (double)event->ran;
    fortune->trouble[TROUBLE_THRASHING] +=
        ++map_insert(&run->evictions, job_key_hash(event->job), NULL)->number ==
        THRASHING_EVICTIONS;
}

// A review at a cycle's first event is of the cycle before, so that one is kept until then.
static void check_guards(Run *run, const Event *event)
{
    run->step++;
    vec_push(&run->cycle, *event);
    if (guard_watch_hear(run->watch, event, run->pool)) {
        Lead lead = {run->step, run->cycle};
        vec_unshare(&lead.events);
        vec_push(&run->outcome->leads, lead);
    }
    if (event->kind == EVENT_CYCLE)
        vec_keep_last(&run->cycle, 1);
}

static void hear(void *context, const Event *event, Engine *engine)
{
    (void)engine;
    Run *run = context;
    const Guards *guards = run->work->request->guards;
    if (guards && guards->count)
        check_guards(run, event);
    if (event->kind != EVENT_START && !event_is_departure(event))
        return;
    Fortune *fortune = fortune_of(run, pool_find_account(run->pool, event->submitter));
    accrue(run, fortune);
    (event->kind == EVENT_START ? count_start : count_departure)(run, fortune, event);
}

static int32_t draw_run_time(void *context, Id job)
{
    Run *run = context;
    const MapEntry *known = map_find(&run->run_times, job_key_hash(pool_job_key(run->pool, job)));
    return known ? (int32_t)known->number : run_time_draw(&run->draws, run->pool, job, 0);
}

static void take_over_running_jobs(Run *run)
{
    Pool *pool = run->pool;
    vec_each(slot, &pool->slots) {
        if (slot->kind == SLOT_GONE || !slot->activation.active)
            continue;
        Job *job = &pool->jobs.at[slot->claim.job];
        if (!job->run_time)
            job->run_time =
                run_time_draw(&run->draws, pool, slot->claim.job, slot_run_time(slot, pool->now));
        map_insert(&run->run_times, job_key_hash(pool_job_key(pool, slot->claim.job)), NULL)
            ->number = (uint64_t)job->run_time;
        Fortune *fortune = fortune_of(run, job->account);
        fortune->cores += slot->amounts.of[RESOURCE_CPUS];
        fortune->running++;
    }
}

static void look_at_queues(Run *run)
{
    const Pool *pool = run->pool;
    vec_each(fortune, &run->outcome->fortunes)
        fortune->waiting = 0;
    vec_each(job, &pool->jobs)
        if (job->status == JOB_IDLE && job_is_matchable(job))
            fortune_of(run, job->account)->waiting++;
    vec_each(fortune, &run->outcome->fortunes) {
        if (fortune->running || !fortune->waiting)
            fortune->served_at = pool->now;
        fortune->trouble[TROUBLE_STARVATION] =
            fmax(fortune->trouble[TROUBLE_STARVATION], (double)(pool->now - fortune->served_at));
    }
}

static void advance(Run *run, const EngineOptions *options)
{
    enum { LONGEST_STRETCH = 60 };
    Pool *pool = run->pool;
    ForecastWork *work = run->work;
    Timetable timetable = timetable_make(&work->arrivals, pool, run->seed, run->end);
    Engine *engine = engine_create(pool, options);
    look_at_queues(run);
    while (pool->now < run->end && !progress_cancelled(work->progress)) {
        int64_t left = run->end - pool->now,
                stretch = left < LONGEST_STRETCH ? left : LONGEST_STRETCH;
        timetable_hand_over(&timetable, pool, pool->now + stretch);
        engine_advance(engine, stretch);
        look_at_queues(run);
        int64_t done = atomic_fetch_add(&work->seconds_done, stretch) + stretch;
        progress_report(work->progress, (double)done / (double)work->total_seconds);
    }
    run->outcome->overran = engine_overruns(engine) > 0;
    engine_free(engine);
    timetable_free(&timetable);
}

// A job that the edits submit has no part in the other future, where its number may be another's.
static JobKey job_to_follow(const ForecastRequest *request, const Edits *edits)
{
    Locator locator = {0};
    bool exists = request->job.schedd &&
                  (edits || locate_job(&locator, request->pool, request->job) != NO_ID);
    locator_free(&locator);
    return exists ? request->job : (JobKey){0};
}

void forecast_run(ForecastWork *work, const Edits *edits, int seed, Outcome *outcome)
{
    const ForecastRequest *request = work->request;
    Pool *pool = pool_fork(request->pool);
    Run run = {work,
               outcome,
               pool,
               seed,
               pool->now,
               pool->now + request->seconds,
               job_to_follow(request, edits),
               .watch = guard_watch_begin(request->guards, pool)};
    EngineOptions options = {hear, &run, work->progress, .blame = BLAME_NONE,
                             .run_time = draw_run_time};
    Changes changes = {0};
    run.draws = run_time_draws(&work->run_times, forecast_seed(seed));
    outcome->job_start = NAN;
    pool->random_state = forecast_seed(seed);
    // A real pool's next cycle is some seconds off, and who gets its idle cores can turn on that.
    double unsure = request->evidence.simulated ? 0 : pool->policy->negotiator->cycle_delay;
    pool->next_cycle =
        pool->now + whole_number(random_fraction(&(uint64_t){~pool->random_state}) * unsure);
    pool->still_until = 0;
    take_over_running_jobs(&run);
    bool made = !edits || edits_make(edits, pool, &options, &changes, &outcome->error);
    if (made)
        advance(&run, &options);
    vec_each(fortune, &outcome->fortunes)
        accrue(&run, fortune);
    outcome->pool_cores = pool_cores(pool);
    outcome->verdicts = guard_watch_end(run.watch, made ? pool : request->pool, NULL);
    changes_free(&changes);
    run_time_draws_free(&run.draws);
    map_free(&run.evictions);
    map_free(&run.run_times);
    locator_free(&run.locator);
    vec_free(&run.cycle);
    pool_free(pool);
}

void outcome_free(Outcome *outcome)
{
    vec_each(fortune, &outcome->fortunes)
        vec_free(&fortune->waits);
    vec_free(&outcome->fortunes);
    verdicts_free(&outcome->verdicts);
    vec_each(lead, &outcome->leads)
        vec_free(&lead->events);
    vec_free(&outcome->leads);
    error_clear(&outcome->error);
}
