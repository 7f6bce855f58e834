// Staging, planning, applying and undoing, on recorded pools.
#include "tests/support/test.h"

#include "core/plan/trace.h"
#include "tests/support/cases.h"
#include "tests/support/folder.h"

typedef struct {
    Arena arena;
    Folder folder;
    Session *session;
    Error error;
} Bench;

static Bench bench;

static int set_up(void **state)
{
    (void)state;
    bench = (Bench){.folder = folder_create()};
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    session_close(bench.session);
    error_clear(&bench.error);
    folder_remove(&bench.folder);
    arena_free(&bench.arena);
    return 0;
}

static Session *open_case(const char *name)
{
    bench.session =
        case_open(&bench.arena, case_folder(&bench.arena, name), SOURCE_SNAPSHOT, &bench.error);
    assert_non_null(bench.session);
    return bench.session;
}

static bool try_set(const char *target, const char *name, const char *value)
{
    return session_stage(bench.session, &(Edit){EDIT_SET, target, name, .text = value},
                         &bench.error);
}

static void stage(Edit edit)
{
    if (!session_stage(bench.session, &edit, &bench.error))
        fail_msg("%s", bench.error.cause);
}

static const Plan *plan(void)
{
    const Plan *made = session_plan(bench.session, PLAN_DEFAULT_CYCLES, NULL, &bench.error);
    assert_non_null(made);
    return made;
}

static void commit(bool (*action)(Session *, Changes *, Error *))
{
    Changes changes = {0};
    assert_true(action(bench.session, &changes, &bench.error));
    changes_free(&changes);
}

static bool assumes(const char *words)
{
    vec_each(sentence, &plan()->assumptions)
        if (strstr(*sentence, words))
            return true;
    return false;
}

static double in_use(const char *group)
{
    const Pool *pool = bench.session->pool;
    Census census = census_take(pool);
    double used = census.groups.at[policy_find_group(pool->policy->negotiator, group)].in_use;
    census_free(&census);
    return used;
}

static size_t count_jobs(JobStatus status)
{
    size_t count = 0;
    vec_each(job, &bench.session->pool->jobs)
        count += job->status == status;
    return count;
}

TEST(a_plan_gives_reasons_and_costs)
{
    open_case("quota-moved-with-preemption");
    const Plan *made = plan();
    assert_int_equal(made->caused.count, 6);
    assert_int_equal(made->unedited->cycles.count, 0);
    assert_int_equal(made->more_started, 6);
    const Event *first = made->caused.at;
    assert_int_equal(first->cycle, 2);
    assert_int_equal(first->cause, CAUSE_PRIORITY);
    assert_string_equal(first->detail, "b is under quota, a is over");
    assert_float_equal(made->lost_core_hours, 6 * (double)first->ran / 3600, 0.002);
    assert_string_equal(made->changes.list.at[0].before, "12");
    assert_string_equal(made->changes.list.at[0].origin, "10-site.conf");
}

// The case's negotiator.log has these limits. It gives the fourth as -nan.
TEST(groups_get_the_limits_that_the_negotiator_logged)
{
    const double logged[] = {7, 7, 5, 0, 7, 7, 5, 7};
    const Session *session = open_case("gen-4000");
    Events events = {0};
    assert_true(trace_record(session->pool, &session->staged, 2, NULL, &events, &bench.error));
    size_t seen = 0;
    vec_each(event, &events)
        if (event->kind == EVENT_GROUP && event->block == BLOCK_NONE && seen++ < COUNT_OF(logged))
            assert_float_equal(event->limit, logged[seen - 1], 0);
    assert_int_equal(seen, COUNT_OF(logged));
    vec_free(&events);
}

TEST(undo_restores_policy_and_not_jobs)
{
    Session *session = open_case("quota-moved-with-preemption");
    stage((Edit){EDIT_CEILING, NULL, "b.bob", .number = 9});
    commit(session_apply);
    session_cycle(session, 3, NULL, NULL);
    assert_true(in_use("a") == 7 && in_use("b") == 9);
    commit(session_undo);
    assert_true(in_use("a") == 7);
    assert_int_equal(
        session->pool->accounts.at[pool_find_account(session->pool, "b.bob@example.org")].ceiling,
        -1);
    session_cycle(session, 3, NULL, NULL);
    assert_true(in_use("a") == 12 && in_use("b") == 4);
    assert_false(session_undo(session, &(Changes){0}, &bench.error));
}

TEST(a_bad_edit_leaves_the_staged_ones)
{
    Session *session = open_case("quota-moved-with-preemption");
    const char *file =
        folder_write(&bench.folder, "bad.conf", "GROUP_QUOTA_a = 1\n\nRANK = (1 +\n");
    assert_false(session_stage(session, &(Edit){EDIT_CONFIG, .name = file}, &bench.error));
    assert_string_equal(bench.error.file, file);
    assert_int_equal(bench.error.line, 3);
    assert_false(try_set(NULL, "GROUP_QUOTA_a", "-3"));
    assert_false(try_set("nowhere", "START", "true"));
    assert_false(
        session_stage(session, &(Edit){EDIT_FACTOR, NULL, "nobody", .number = 2}, &bench.error));
    assert_int_equal(plan()->caused.count, 6);
}

TEST(a_later_edit_replaces_an_earlier_unless_it_builds_on_it)
{
    Session *session = open_case("startd-drain-fast");
    session_discard(session);
    assert_true(try_set(NULL, "START", "false") && try_set(NULL, "start", "Cpus > 0"));
    assert_int_equal(session->staged.list.count, 1);
    assert_true(try_set(NULL, "START", "$(START) && Memory > 0"));
    assert_string_equal(session->changes.list.at[0].after, "Cpus > 0 && Memory > 0");
    assert_string_equal(session->changes.list.at[0].where, "2 machines");
}

TEST(a_preemption_that_waits_for_retirement_is_pending)
{
    Session *session = open_case("condo-retirement");
    stage((Edit){EDIT_SET, NULL, "NEGOTIATOR_CONSIDER_EARLY_PREEMPTION", .text = "true"});
    stage((Edit){EDIT_SET, NULL, "REQUEST_CLAIM_TIMEOUT", .text = "7200"});
    const Events *pending = &plan()->edited.pending;
    assert_int_equal(pending->count, 2);
    assert_int_equal(plan()->caused_pending, 2);
    // An hour of retirement, less the ten minutes that vacating may take.
    Event first = pending->at[0];
    assert_int_equal(first.due - first.time + first.ran, 3000);
    commit(session_apply);
    session_advance(session, first.due - session->pool->now - 10, NULL, NULL);
    assert_int_equal(count_jobs(JOB_IDLE), 4);
    session_advance(session, 20, NULL, NULL);
    const Event *last = &session->recent.at[session->recent.count - 1];
    assert_int_equal(last->kind, EVENT_START);
    assert_in_range(last->time, first.due, first.due + 6);
}

// In the recording of the first, the real startd took the claims in another order.
TEST(a_plan_owns_up_to_a_race_for_leftovers)
{
    open_case("gen-4008");
    assert_true(assumes("race to claim what is left of node3"));
    session_close(bench.session);
    open_case("profiles-consumption-policy");
    assert_false(assumes("race to claim"));
}

TEST(new_slots_need_a_restart_that_evicts)
{
    open_case("condo-dynamic-too-big");
    assert_true(try_set("gpu2", "MACHINE_RESOURCE_Tokens", "2"));
    const Plan *made = plan();
    assert_int_equal(made->caused.count, 8);
    assert_true(assumes("restart of the startd on gpu2.example.org"));
    const Pool *after = made->edited.pool;
    assert_int_equal(after->machines.at[1].hardware->resource_count, 4);
    // The host stays the one that the snapshot describes.
    const Ad *ad = after->slots.at[after->machines.at[1].first_slot].ad;
    assert_string_equal(ad_find(ad, name_of("OpSysName"))->string, "Debian");
}

TEST(imagined_jobs_meet_the_staged_map_and_go_on_undo)
{
    Session *session = open_case("condo-mapfile-quoted-pattern");
    const char *job = folder_write(&bench.folder, "job.sub", "executable = /bin/true\nqueue 2\n");
    stage((Edit){EDIT_SUBMIT, NULL, job, .text = "gus"});
    assert_true(assumes("refuses job.sub"));
    stage((Edit){EDIT_MAP, .name = folder_write(&bench.folder, "groups.map", "* /.*/ no_group\n")});
    assert_false(assumes("refuses"));
    size_t idle = count_jobs(JOB_IDLE);
    commit(session_apply);
    assert_int_equal(count_jobs(JOB_IDLE), idle + 2);
    assert_int_not_equal(pool_find_account(session->pool, "no_group.gus@example.org"), NO_ID);
    commit(session_undo);
    assert_int_equal(count_jobs(JOB_IDLE), idle);
}

TEST(a_plan_says_what_it_cannot_know)
{
    open_case("quota-moved-with-preemption");
    assert_true(assumes("rank equally"));
    assert_false(assumes("not modelled"));
    assert_true(try_set(NULL, "USE_GLOBAL_JOB_PRIOS", "true") && try_set("schedd", "RANK", "1"));
    assert_true(assumes("USE_GLOBAL_JOB_PRIOS is set"));
    assert_true(assumes("The schedd does not read RANK"));
    assert_true(try_set(NULL, "REMOVE_SIGNIFICANT_ATTRIBUTES_REGEX", "^Slot[0-9]*_"));
    assert_false(assumes("REMOVE_SIGNIFICANT_ATTRIBUTES_REGEX"));
    static const char *const knobs[] = {"REMOVE_SIGNIFICANT_ATTRIBUTES_REGEX",
                                        "NEGOTIATE_ALL_JOBS_IN_CLUSTER",
                                        "STARTD_ENFORCE_DISK_LIMITS"};
    for (size_t i = 0; i < COUNT_OF(knobs); i++)
        assert_true(try_set(NULL, knobs[i], "true") && assumes(knobs[i]));
}

#define SLOT_AD \
    "Name = \"slot1@n1\"\nMachine = \"n1\"\nState = \"Claimed\"\nActivity = \"Busy\"\nCpus = 2\n" \
    "RemoteUser = \"ann@x\"\nJobId = \"7.1\"\nJobStart = 1000\nMyCurrentTime = 4600\n" \
    "Start = Cpus > 1\nRequirements = Start\n"

static Session *open_snapshot(void)
{
    bench.session =
        session_open(&(Source){SOURCE_SNAPSHOT, .place = bench.folder.path}, NULL, &bench.error);
    return bench.session;
}

TEST(slot_ads_alone_are_a_snapshot)
{
    folder_write(&bench.folder, "slots.ads", SLOT_AD);
    assert_non_null(open_snapshot());
    assert_true(try_set(NULL, "START", "$(START) && true") &&
                try_set(NULL, "PREEMPT", "Owner == \"ann\""));
    assert_true(assumes("no jobs.ads") && assumes("config of n1 was not read"));
    assert_string_equal(plan()->changes.list.at[1].after, "Cpus > 1 && true");
    assert_int_equal(plan()->caused.count, 1);
    assert_int_equal(plan()->caused.at[0].job.cluster, 7);
    assert_true(plan()->lost_core_hours == 2);
}

TEST(ads_of_the_wrong_kind_are_named)
{
    folder_write(&bench.folder, "slots.ads", SLOT_AD "\n" SLOT_AD);
    assert_null(open_snapshot());
    assert_string_equal(bench.error.cause, "ad 2 repeats the slot slot1@n1");
    folder_write(&bench.folder, "slots.ads", SLOT_AD);
    const char *jobs = folder_write(&bench.folder, "jobs.ads", SLOT_AD);
    assert_null(open_snapshot());
    assert_string_equal(bench.error.file, jobs);
    assert_non_null(strstr(bench.error.cause, "not a job's"));
}

TEST(a_slot_in_an_unknown_state_gets_no_job)
{
    static const char *const states[] = {"Shutdown", "unclaimed"};
    for (size_t starts = 0; starts < COUNT_OF(states); starts++) {
        folder_write(&bench.folder, "slots.ads",
                     "Name = \"slot1@n1\"\nState = \"%s\"\nCpus = 1\nRequirements = true\n",
                     states[starts]);
        folder_write(&bench.folder, "jobs.ads",
                     "ClusterId = 1\nProcId = 0\nOwner = \"ann\"\nRequirements = true\n");
        session_close(bench.session);
        bench.session = open_snapshot();
        const Plan *plan = session_plan(bench.session, 1, NULL, NULL);
        assert_int_equal(plan->edited.cycles.count, starts);
    }
}

#define BENCH_TEST(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        BENCH_TEST(a_plan_gives_reasons_and_costs),
        BENCH_TEST(groups_get_the_limits_that_the_negotiator_logged),
        BENCH_TEST(undo_restores_policy_and_not_jobs),
        BENCH_TEST(a_bad_edit_leaves_the_staged_ones),
        BENCH_TEST(a_later_edit_replaces_an_earlier_unless_it_builds_on_it),
        BENCH_TEST(a_preemption_that_waits_for_retirement_is_pending),
        BENCH_TEST(a_plan_owns_up_to_a_race_for_leftovers),
        BENCH_TEST(new_slots_need_a_restart_that_evicts),
        BENCH_TEST(imagined_jobs_meet_the_staged_map_and_go_on_undo),
        BENCH_TEST(a_plan_says_what_it_cannot_know),
        BENCH_TEST(slot_ads_alone_are_a_snapshot),
        BENCH_TEST(ads_of_the_wrong_kind_are_named),
        BENCH_TEST(a_slot_in_an_unknown_state_gets_no_job),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
