// Forecasts of pools whose future can be worked out by hand.
#include "tests/plan/workbench.h"

#include <math.h>

#include "core/plan/forecast_lifetimes.h"
#include "core/plan/forecast_timetable.h"
#include "core/source/session_forecast.h"

#define assert_near(figure, expected, margin) check_near(#figure, figure, expected, margin)

static void check_near(const char *what, double figure, double expected, double margin)
{
    if (!(fabs(figure - expected) <= margin))
        fail_msg("%s is %g, not %g", what, figure, expected);
}

static Forecast *latest;

static const Forecast *run(ForecastRequest request, const char *history)
{
    forecast_free(latest);
    request.seeds = request.seeds ? request.seeds : FORECAST_DEFAULT_SEEDS;
    latest = session_forecast(bench.session, request, history, NULL, &bench.error);
    must(latest);
    return latest;
}

static int free_latest(void **state)
{
    (void)state;
    forecast_free(latest);
    return 0;
}

static JobKey job(int cluster, int proc)
{
    return (JobKey){bench.session->pool->schedds.at[0].name, cluster, proc};
}

// NAN if it outlasts all that were seen.
static double draw(const Lifetimes *lifetimes, uint64_t seed, Fate fate)
{
    SurvivalCurve curve = lifetimes_estimate(lifetimes, seed);
    bool ends = survival_draw(&curve, &fate);
    vec_free(&curve);
    return ends ? fate.age : NAN;
}

TEST(jobs_that_are_still_running_lengthen_the_estimate)
{
    Lifetimes lifetimes = {0};
    lifetimes_add(&lifetimes, (Lifetime){0, 30, true});
    lifetimes_add(&lifetimes, (Lifetime){0, 10, true});
    lifetimes_add(&lifetimes, (Lifetime){0, 20, false});
    lifetimes_add(&lifetimes, (Lifetime){0, 40, true});
    // A quarter end at 10; the rest divide between 30 and 40.
    assert_near(draw(&lifetimes, 0, (Fate){0, 0.76}), 10, 0);
    assert_near(draw(&lifetimes, 0, (Fate){0, 0.74}), 30, 0);
    assert_near(draw(&lifetimes, 0, (Fate){0, 0.38}), 30, 0);
    assert_near(draw(&lifetimes, 0, (Fate){0, 0.37}), 40, 0);
    assert_near(draw(&lifetimes, 0, (Fate){15, 0.99}), 30, 0);
    assert_near(draw(&lifetimes, 0, (Fate){35, 0.99}), 40, 0);
    assert_true(isnan(draw(&lifetimes, 0, (Fate){1000, 0.5})));
    vec_free(&lifetimes.seen);
}

// A job starts every second, and lasts 10 or 1000 in turn. The history has the last 100 seconds,
// so five in six of the jobs that are seen are long ones that are still running.
TEST(jobs_older_than_the_history_do_not_lengthen_it)
{
    Lifetimes lifetimes = {0};
    for (int age = 1; age < 1100; age++) {
        double seconds = age % 2 ? 10 : 1000, unseen = fmax(0, age - 100);
        if (seconds > unseen)
            lifetimes_add(&lifetimes, (Lifetime){unseen, fmin(age, seconds), age >= seconds});
    }
    assert_near(draw(&lifetimes, 0, (Fate){0, 0.52}), 10, 0);
    assert_near(draw(&lifetimes, 0, (Fate){0, 0.48}), 1000, 0);
    vec_free(&lifetimes.seen);
}

TEST(an_older_job_shows_that_some_outlast_the_young)
{
    Lifetimes lifetimes = {0};
    lifetimes_add(&lifetimes, (Lifetime){0, 10, true});
    lifetimes_add(&lifetimes, (Lifetime){900, 1000, true});
    assert_near(draw(&lifetimes, 0, (Fate){0, 0.6}), 10, 0);
    assert_near(draw(&lifetimes, 0, (Fate){0, 0.4}), 1000, 0);
    vec_free(&lifetimes.seen);
}

// The median of n evenly spread run times has a standard error of 1 / (2 sqrt n) of their range.
TEST(seeds_differ_as_samples_of_that_size_would)
{
    enum { SEEDS = 200 };
    for (int count = 25; count <= 400; count *= 16) {
        Lifetimes lifetimes = {0};
        for (int i = 0; i < count; i++)
            lifetimes_add(&lifetimes, (Lifetime){0, (i + 0.5) / count, true});
        double squares = 0, expected = 0.5 / sqrt(count);
        for (uint64_t seed = 1; seed <= SEEDS; seed++)
            squares += pow(draw(&lifetimes, hash_mix(0, seed), (Fate){0, 0.5}) - 0.5, 2);
        assert_near(sqrt(squares / SEEDS), expected, expected / 5);
        vec_free(&lifetimes.seen);
    }
}

TEST(the_stated_model_is_as_it_is_stated)
{
    assert_near(lifetime_by_median(60, (Fate){0, 0.5}), 60, 1e-6);
    assert_near(lifetime_by_median(60, (Fate){0, 0.9}), 20, 1e-6);
    assert_near(lifetime_by_median(60, (Fate){0, 0.1}), 180, 1e-6);
    assert_near(lifetime_by_median(60, (Fate){500, 1}), 500, 1e-6);
}

TEST(known_run_times_give_exact_figures)
{
    write_machine("node1", 2, "");
    write_jobs("waiting/01-ann", 6, "+RunTime = 600");
    open_source(SOURCE_SCENARIO, bench.folder.path);
    const Forecast *forecast = run((ForecastRequest){.seconds = HOUR, .job = job(1, 5)}, NULL);
    const Figures *whole = &forecast->edited.whole;
    assert_true(forecast->by_submitter && !forecast->has_edits);
    assert_near(whole->of[MEASURE_CORE_HOURS].low, 1, 1e-6);
    assert_near(whole->of[MEASURE_SHARE].high, 50, 1e-4);
    assert_near(whole->of[MEASURE_FINISHES].mean, 6, 0);
    assert_near(whole->share[23].mean, 100, 1e-4);
    assert_near(whole->share[24].mean, 0, 1e-4);
    assert_near(whole->of[MEASURE_LONG_WAIT].mean - whole->of[MEASURE_WAIT].mean, 600, 0);
    assert_near(forecast->edited.job_start.mean, 1200, 0);
    assert_int_equal(forecast->edited.job_seeds, FORECAST_DEFAULT_SEEDS);
}

static double long_wait(void)
{
    const Forecast *forecast = run((ForecastRequest){.seconds = 12 * HOUR}, NULL);
    return forecast->edited.whole.of[MEASURE_LONG_WAIT].mean;
}

TEST(a_submit_brings_the_next_cycle_forward)
{
    write_machine("node1", 16, "");
    folder_write(&bench.folder, "negotiator.conf", "NEGOTIATOR_INTERVAL = 300\n");
    write_jobs("arriving/01-ann", 1, "+ArrivesEvery = 600\n+RunTime = 1");
    open_source(SOURCE_SCENARIO, bench.folder.path);
    assert_true(long_wait() < 20);
    set_knob(NULL, "SCHEDD_SEND_RESCHEDULE", "false");
    assert_near(long_wait(), 270, 20);
    set_knob(NULL, "NEGOTIATOR_INTERVAL", "1");
    assert_near(long_wait(), 18, 2);
    set_knob(NULL, "NEGOTIATOR_CYCLE_DELAY", "0");
    assert_near(long_wait(), 4, 1);
}

static void open_busy_pool(void)
{
    write_machine("node1", 8, "CLAIM_WORKLIFE = 0");
    folder_write(
        &bench.folder, "negotiator.conf",
        "GROUP_NAMES = a, a.x, b\nGROUP_QUOTA_a = 6\nGROUP_QUOTA_a.x = 6\nGROUP_QUOTA_b = 2\n");
    write_jobs("running/01-ann", 100, "accounting_group = a.x\n+RunTime = 1200 + random(1200)");
    write_jobs("arriving/02-bob", 4, "accounting_group = b\n+ArrivesEvery = 1800");
    open_source(SOURCE_SCENARIO, bench.folder.path);
}

TEST(an_edit_that_does_nothing_changes_no_figure)
{
    open_busy_pool();
    set_knob(NULL, "UNUSED_LIMIT", "1");
    const Forecast *forecast = run((ForecastRequest){.seconds = 4 * HOUR}, NULL);
    Figures first = forecast->edited.whole;
    assert_true(first.of[MEASURE_CORE_HOURS].low < first.of[MEASURE_CORE_HOURS].high);
    assert_memory_equal(&first, &forecast->unedited.whole, sizeof first);
    assert_memory_equal(&first, &run((ForecastRequest){.seconds = 4 * HOUR}, NULL)->edited.whole,
                        sizeof first);
}

TEST(shares_move_as_jobs_finish)
{
    open_busy_pool();
    set_knob(NULL, "GROUP_QUOTA_a", "2");
    set_knob(NULL, "GROUP_QUOTA_a.x", "2");
    add_guard("share a <= 25%");
    const Forecast *forecast = run((ForecastRequest){.seconds = 4 * HOUR}, NULL);
    const Figures *a = &forecast->edited.parties.at[0];
    assert_int_equal(forecast->edited.parties.count, 3);
    assert_string_equal(a->name, "a");
    assert_memory_equal(a->of, a[1].of, sizeof a->of);
    assert_near(a->share[0].mean, 75, 1);
    assert_near(a->share[FORECAST_POINTS - 1].mean, 25, 5);
    assert_near(forecast->unedited.parties.at[0].of[MEASURE_SHARE].mean, 74, 1);
    assert_near(a->of[MEASURE_EVICTIONS].high, 0, 0);
    assert_int_equal(forecast->edited.guards.at[0].verdict.state, GUARD_MENDED);
    assert_int_equal(forecast->unedited.guards.at[0].broken_seeds, FORECAST_DEFAULT_SEEDS);
}

TEST(thrashing_starvation_and_late_breaches_are_found)
{
    write_machine("node1", 2, "MAXJOBRETIREMENTTIME = 0");
    write_jobs("running/01-ann", 2, "+RunTime = 7200");
    write_jobs("waiting/02-bob", 1, "request_cpus = 4");
    open_source(SOURCE_SCENARIO, bench.folder.path);
    set_knob(NULL, "PREEMPT", "time() - JobStart > 1800");
    add_guard("never-evict true");
    assert_int_equal(make_plan()->edited.verdicts.list.at[0].state, GUARD_HOLDS);
    const Forecast *forecast = run((ForecastRequest){.seconds = 3 * HOUR, .job = job(2, 0)}, NULL);
    const Trouble *troubles = forecast->edited.troubles.at;
    assert_int_equal(forecast->edited.troubles.count, 2);
    assert_true(troubles[0].kind == TROUBLE_THRASHING && troubles[0].amount.low == 2);
    assert_true(troubles[1].kind == TROUBLE_STARVATION && troubles[1].amount.low == 3 * HOUR);
    assert_string_equal(troubles[1].submitter, "bob@example.org");
    assert_int_equal(forecast->unedited.troubles.count, 1);
    assert_int_equal(forecast->edited.job_seeds, 0);
    assert_near(forecast->edited.whole.of[MEASURE_LOST_CORE_HOURS].mean, 5, 0.1);
    const GuardOutlook *guard = forecast->edited.guards.at;
    assert_int_equal(guard->verdict.state, GUARD_BROKEN);
    assert_int_equal(guard->cycle.at[0].kind, EVENT_CYCLE);
    assert_int_equal(guard->cycle.at[guard->cycle.count - 1].kind, EVENT_EVICT);
}

#define MATCHABLE "Requirements = true\nRequestCpus = 1\nRequestMemory = 1\nRequestDisk = 1"

// A cluster of one job of ann's, which ran for ten minutes from its submit.
static void add_finished(Text *history, long long ago, const char *more)
{
    long long queued = bench.session->read_at - ago;
    text_format(history,
                "ClusterId = %zu\nProcId = 0\nUser = \"ann@example.org\"\nJobStatus = 4\n"
                "QDate = %lld\nJobCurrentStartDate = %lld\nCompletionDate = %lld\n%s\n\n",
                1000 + history->length, queued, queued, queued + 10LL * MINUTE, more);
}

static const char *save_history(Text *history)
{
    return folder_write(&bench.folder, "history.ads", "%s", text_finish(history, &bench.arena));
}

// One job every five minutes for `hours`.
static const char *write_history(int hours, const char *more)
{
    Text history = {0};
    for (int i = 2; i < hours * 12 + 2; i++)
        add_finished(&history, i * 5LL * MINUTE, more);
    return save_history(&history);
}

TEST(a_history_gives_run_times_and_arrivals)
{
    open_case("condo-static-rank-added");
    session_discard(bench.session);
    const char *history = write_history(10, MATCHABLE);
    const Forecast *forecast = run((ForecastRequest){.seconds = 12 * HOUR, .seeds = 8}, history);
    assert_contains(forecast->model.at[0], "120 finished jobs of the history (median 10 minutes)");
    const Figures *ann = forecast->edited.parties.at;
    assert_string_equal(ann->name, "ann@example.org");
    assert_near(ann->of[MEASURE_STARTS].mean, 12 * 12, 6);
    assert_near(ann->of[MEASURE_CORE_HOURS].mean, 2 * 12, 1);
    forecast = run((ForecastRequest){.seconds = HOUR, .evidence.no_arrivals = true}, history);
    assert_near(forecast->edited.whole.of[MEASURE_FINISHES].high, 13, 0);
    assert_near(forecast->edited.whole.of[MEASURE_WAITING].high, 0, 0);
}

// The snapshot's jobs have no RunTime, so none ends while it is moved on.
TEST(moving_a_pool_on_does_not_lengthen_what_is_learnt)
{
    open_case("condo-static");
    session_discard(bench.session);
    session_advance(bench.session, 2LL * HOUR, NULL, NULL);
    Text history = {0};
    for (int i = 0; i < 5; i++)
        add_finished(&history, (10LL + i) * MINUTE, MATCHABLE);
    const Forecast *forecast = run((ForecastRequest){.seconds = MINUTE}, save_history(&history));
    assert_contains(forecast->model.at[0], "(median 10 minutes)");
}

static double spread_of_starts(const char *history)
{
    const Forecast *forecast = run((ForecastRequest){.seconds = 10 * HOUR, .seeds = 19}, history);
    Range starts = forecast->edited.parties.at[0].of[MEASURE_STARTS];
    return (starts.high - starts.low) / starts.mean;
}

static void open_empty_pool(void)
{
    write_machine("node1", 16, "");
    write_jobs("running/01-ann", 1, "+RunTime = 1");
    open_source(SOURCE_SCENARIO, bench.folder.path);
    bench.session->source.kind = SOURCE_SNAPSHOT; // which learns its arrivals
}

// Of 19 normal draws, the highest and the lowest are about 3.7 standard deviations apart.
TEST(the_range_is_as_wide_as_the_rate_of_arrivals_is_unsure)
{
    open_empty_pool();
    assert_true(spread_of_starts(write_history(4, MATCHABLE)) < 0.2);
    Text history = {0};
    uint64_t state_of_luck = 0;
    for (int i = 0; i < 48; i++)
        add_finished(&history,
                     10 * MINUTE + (long long)(random_fraction(&state_of_luck) * 4 * HOUR),
                     MATCHABLE);
    assert_near(spread_of_starts(save_history(&history)), 3.7 * sqrt(1.4 / 48), 0.25);
}

TEST(arrivals_keep_their_time_of_day)
{
    open_empty_pool();
    Text history = {0};
    for (int i = 0; i < 3 * 8; i++)
        add_finished(&history, i % 3 * DAY + 18 * HOUR, MATCHABLE);
    const Forecast *forecast =
        run((ForecastRequest){.seconds = DAY, .seeds = 2}, save_history(&history));
    const Range *shares = forecast->edited.whole.share;
    assert_contains(forecast->model.at[1], "submitted in the last 2 days");
    for (int point = 1; point < FORECAST_POINTS - 1; point++)
        assert_int_equal(shares[point].high > 0, point == 6 * FORECAST_POINTS / 24);
}

TEST(a_history_that_has_just_begun_is_called_so)
{
    open_case("condo-static");
    Text history = {0};
    add_finished(&history, 10 * MINUTE + 40, MATCHABLE);
    const Forecast *forecast = run((ForecastRequest){.seconds = MINUTE}, save_history(&history));
    assert_contains(forecast->model.at[2], "The history reaches back only 40 seconds");
    assert_contains(run((ForecastRequest){.seconds = MINUTE}, NULL)->model.at[1],
                    "Without a history");
}

TEST(a_history_that_tells_too_little_says_so)
{
    open_case("condo-static");
    const Forecast *forecast = run((ForecastRequest){.seconds = HOUR}, write_history(1, ""));
    assert_contains(forecast->model.at[1], "cannot, since their ads lack Requirements");
    const char *history = folder_write(&bench.folder, "other.ads", "Name = \"slot1\"\n");
    forecast = run((ForecastRequest){.seconds = HOUR}, history);
    assert_contains(forecast->model.at[0], "Only 0 of the history's 1 ads");
    assert_contains(forecast->model.at[1], "a guess");
    history = folder_write(&bench.folder, "bad.ads", "A = 1\nB = (\n");
    assert_null(session_forecast(bench.session, (ForecastRequest){.seconds = HOUR, .seeds = 1},
                                 history, NULL, &bench.error));
    assert_int_equal(bench.error.line, 2);
}

TEST(a_job_that_has_run_long_runs_on)
{
    write_machine("node1", 16, "");
    write_jobs("running/01-ann", 16, "+RanFor = 360000");
    open_source(SOURCE_SCENARIO, bench.folder.path);
    const Forecast *forecast =
        run((ForecastRequest){.seconds = HOUR, .evidence.median_run_time = HOUR}, NULL);
    assert_true(forecast->edited.whole.of[MEASURE_FINISHES].mean < 2);
    assert_contains(run((ForecastRequest){.seconds = MINUTE}, NULL)->model.at[0],
                    "4 days (the median age");
}

TEST(too_many_arrivals_are_refused_at_once)
{
    write_machine("node1", 1, "");
    write_jobs("arriving/01-ann", 1000, "+ArrivesEvery = 1");
    open_source(SOURCE_SCENARIO, bench.folder.path);
    assert_null(session_forecast(bench.session, (ForecastRequest){.seconds = 24 * HOUR, .seeds = 1},
                                 NULL, NULL, &bench.error));
    assert_contains(bench.error.cause, "86400000 jobs would arrive");
}

TEST(a_cancelled_forecast_gives_nothing)
{
    open_busy_pool();
    assert_null(session_forecast(bench.session, (ForecastRequest){.seconds = HOUR, .seeds = 2},
                                 NULL, &(Progress){.cancelled = true}, &bench.error));
    assert_string_equal(bench.error.cause, "cancelled");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BENCH_TEST(jobs_that_are_still_running_lengthen_the_estimate),
        BENCH_TEST(jobs_older_than_the_history_do_not_lengthen_it),
        BENCH_TEST(an_older_job_shows_that_some_outlast_the_young),
        BENCH_TEST(seeds_differ_as_samples_of_that_size_would),
        BENCH_TEST(the_stated_model_is_as_it_is_stated),
        BENCH_TEST(known_run_times_give_exact_figures),
        BENCH_TEST(a_submit_brings_the_next_cycle_forward),
        BENCH_TEST(an_edit_that_does_nothing_changes_no_figure),
        BENCH_TEST(shares_move_as_jobs_finish),
        BENCH_TEST(thrashing_starvation_and_late_breaches_are_found),
        BENCH_TEST(a_history_gives_run_times_and_arrivals),
        BENCH_TEST(moving_a_pool_on_does_not_lengthen_what_is_learnt),
        BENCH_TEST(the_range_is_as_wide_as_the_rate_of_arrivals_is_unsure),
        BENCH_TEST(arrivals_keep_their_time_of_day),
        BENCH_TEST(a_history_that_has_just_begun_is_called_so),
        BENCH_TEST(a_history_that_tells_too_little_says_so),
        BENCH_TEST(a_job_that_has_run_long_runs_on),
        BENCH_TEST(too_many_arrivals_are_refused_at_once),
        BENCH_TEST(a_cancelled_forecast_gives_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, free_latest);
}
