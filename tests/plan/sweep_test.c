#include "tests/plan/workbench.h"

#include "core/plan/sweep.h"

// The values with spaces between, or the error.
static const char *values_of(const char *range, const char *step)
{
    Strings values = {0};
    Text text = {0};
    bool ok = sweep_values(range, step, &bench.arena, &values, &bench.error);
    vec_each(value, &values)
        text_format(&text, "%s%s", text.length ? " " : "", *value);
    vec_free(&values);
    const char *joined = text_finish(&text, &bench.arena);
    return ok ? joined : bench.error.cause;
}

TEST(a_range_steps_by_its_last_digit_and_keeps_both_ends)
{
    assert_string_equal(values_of("4..7", NULL), "4 5 6 7");
    assert_string_equal(values_of("7..4", NULL), "7 6 5 4");
    assert_string_equal(values_of("0.1..0.4", NULL), "0.1 0.2 0.3 0.4");
    assert_string_equal(values_of("0..1", "0.25"), "0.00 0.25 0.50 0.75 1.00");
    assert_string_equal(values_of("-2..5", "3"), "-2 1 4 5");
    assert_string_equal(values_of("3..3", NULL), "3");
    assert_contains(values_of("0..1000", NULL), "0 50 100 150 ");
    assert_string_equal(values_of("true, false", NULL), "true false");
}

TEST(a_bad_range_is_refused)
{
    static const char *const ranges[] = {"4",     "4-16",     "4..",     "a..b",
                                         "1...5", "1..1e400", "0x1..0x4"};
    for (size_t i = 0; i < COUNT_OF(ranges); i++)
        assert_contains(values_of(ranges[i], NULL), "neither a range");
    assert_contains(values_of("1..5", "0"), "above zero");
    assert_contains(values_of("0..1000000", "1"), "more than 200 values");
    assert_contains(values_of("1,2", "1"), "takes no step");
}

static bool run(const char *knob, const char *range, Progress *progress, Sweep *sweep)
{
    Session *session = bench.session;
    Strings values = {0};
    must(sweep_values(range, NULL, &bench.arena, &values, &bench.error));
    SweepRequest request = {
        session->pool, &session->staged, &session->guards, make_plan(), PLAN_DEFAULT_CYCLES, knob,
        NULL,          &values};
    bool ok = sweep_run(&request, progress, sweep, &bench.error);
    vec_free(&values);
    return ok;
}

TEST(each_value_gives_what_its_own_plan_gives)
{
    open_case("quota-moved-with-preemption");
    add_guard("share b <= 50%");
    Sweep sweep = {0};
    must(run("GROUP_QUOTA_b", "2..12", NULL, &sweep));
    assert_string_equal(sweep.present, "4");
    vec_each(point, &sweep.points) {
        set_knob(NULL, "GROUP_QUOTA_b", point->value);
        const Plan *plan = make_plan();
        assert_int_equal(point->evictions, plan->caused.count);
        assert_int_equal(point->more_started, plan->more_started);
        assert_int_equal(point->broken != NULL,
                         verdicts_count(&plan->edited.verdicts, GUARD_BROKEN));
    }
    assert_int_equal(sweep.points.at[8].evictions, 6);
    assert_string_equal(sweep.points.at[8].broken, "share-b");
    sweep_free(&sweep);
}

TEST(the_largest_safe_change_evicts_nobody)
{
    write_machine("node1", 8, "PREEMPT = SlotID > $(KEPT)\nKEPT = 8\nMAXJOBRETIREMENTTIME = 0");
    write_jobs("running/01-ann", 3, "rank = -SlotID");
    open_source(SOURCE_SCENARIO, bench.folder.path);
    Sweep sweep = {0};
    must(run("KEPT", "0..9", NULL, &sweep));
    assert_string_equal(sweep_largest_safe_change(&sweep)->value, "3");
    assert_false(sweep.points.at[2].safe);
    sweep_free(&sweep);
}

TEST(a_value_that_is_refused_leaves_the_others)
{
    open_case("quota-moved-with-preemption");
    Sweep sweep = {0};
    must(run("PREEMPTION_REQUIREMENTS", "false,1 +", NULL, &sweep));
    assert_true(sweep.points.at[0].safe && !sweep.points.at[1].safe);
    assert_contains(sweep.points.at[1].refusal, "PREEMPTION_REQUIREMENTS");
    sweep_free(&sweep);
    assert_false(run("PREEMPTION_REQUIREMENTS", "(,1 +", NULL, &sweep));
    sweep_free(&sweep);
    assert_false(run("GROUP_QUOTA_a", "1..4", &(Progress){.cancelled = true}, &sweep));
    assert_string_equal(bench.error.cause, "cancelled");
    sweep_free(&sweep);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BENCH_TEST(a_range_steps_by_its_last_digit_and_keeps_both_ends),
        BENCH_TEST(a_bad_range_is_refused),
        BENCH_TEST(each_value_gives_what_its_own_plan_gives),
        BENCH_TEST(the_largest_safe_change_evicts_nobody),
        BENCH_TEST(a_value_that_is_refused_leaves_the_others),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
