// The demos open whole, and keep going.
#include "core/source/session.h"
#include "tests/support/test.h"

enum { HOUR = 3600 };

static Session *open_demo(const char *name)
{
    Error error = {0};
    Session *session = session_open(&(Source){SOURCE_DEMO, .place = name}, NULL, &error);
    if (!session)
        fail_msg("%s: %s", name, error.cause);
    return session;
}

static size_t count_starts(const Session *session)
{
    size_t starts = 0;
    vec_each(sample, &session->samples)
        starts += sample->starts;
    return starts;
}

TEST(every_demo_says_what_it_is_and_has_no_refused_job)
{
    Arena arena = {0};
    Strings names = {0};
    source_demo_names(&arena, &names);
    assert_int_equal(names.count, 6);
    vec_each(name, &names) {
        Session *session = open_demo(*name);
        assert_non_null(source_about(&session->source, &arena));
        assert_int_equal(session->pool->gaps.count, 0);
        session_close(session);
    }
    vec_free(&names);
    arena_free(&arena);
}

TEST(the_small_demos_still_start_jobs_after_a_day)
{
    static const char *const names[] = {"condo", "per-group", "profiles", "pipelines",
                                        "short-long"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        Session *session = open_demo(names[i]);
        session_advance(session, 24L * HOUR, NULL, NULL);
        assert_true(count_starts(session) > 0);
        assert_true(session->pool->jobs.count < 500);
        session_close(session);
    }
}

TEST(campus_stays_busy_and_evicts_little)
{
    Session *session = open_demo("campus");
    session_advance(session, 3L * HOUR, NULL, NULL);
    size_t evictions = 0;
    vec_each(sample, &session->samples) {
        assert_true(sample->cores_in_use > 0.8 * sample->cores);
        evictions += sample->evictions;
    }
    assert_true(count_starts(session) > 2000);
    assert_true(evictions * 10 < count_starts(session));
    session_close(session);
}

TEST(the_edit_that_campus_suggests_evicts_and_settles)
{
    Session *session = open_demo("campus");
    Edit edit = {EDIT_SET, .name = "GROUP_QUOTA_chemistry", .text = "1100"};
    assert_true(session_stage(session, &edit, NULL));
    const Plan *plan = session_plan(session, PLAN_DEFAULT_CYCLES, NULL, NULL);
    assert_true(plan->edited.settled);
    assert_in_range(plan->caused.count, 30, 150);
    vec_each(cycle, &plan->unedited->cycles)
        assert_int_equal(cycle->evicted.count, 0);
    session_close(session);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_demo_says_what_it_is_and_has_no_refused_job),
        cmocka_unit_test(the_small_demos_still_start_jobs_after_a_day),
        cmocka_unit_test(campus_stays_busy_and_evicts_little),
        cmocka_unit_test(the_edit_that_campus_suggests_evicts_and_settles),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
