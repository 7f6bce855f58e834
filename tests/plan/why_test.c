// Small pools in which one thing is known to be in the way.
#include "core/plan/why.h"
#include "core/source/session.h"
#include "tests/support/folder.h"
#include "tests/support/test.h"

#define STATIC "NUM_CPUS = 2\nMEMORY = 2048\nuse FEATURE : StaticSlots\n"
#define SHARED "NUM_CPUS = 4\nMEMORY = 4096\n"
#define GROUPS "GROUP_NAMES = a, b\nGROUP_QUOTA_a = 1\nGROUP_QUOTA_b = 3\n"

// Two machines alike; ann's jobs run, and bob's wait.
typedef struct {
    const char *negotiator, *schedd, *startd, *running, *waiting;
    Edit edit;
} Setup;

typedef struct {
    Folder folder;
    Session *session;
    Inquiry *inquiry;
} Bench;

static void inquire(Bench *bench)
{
    bench->inquiry = inquiry_create(bench->session->pool, &bench->session->staged,
                                    PLAN_DEFAULT_CYCLES, NULL, NULL);
    assert_non_null(bench->inquiry);
}

static Why *with_remedy(const Bench *bench, Why *why)
{
    assert_true(why_find_remedy(why, bench->inquiry, &bench->session->guards, NULL, NULL));
    return why;
}

static void open_bench(Bench *bench, const Setup *setup)
{
    Folder *folder = &bench->folder;
    *folder = folder_create();
    folder_write(folder, "negotiator.conf", "%s", setup->negotiator ? setup->negotiator : "");
    folder_write(folder, "schedd.conf", "%s", setup->schedd ? setup->schedd : "");
    folder_write(folder, "startd/node1.example.org.conf", "%s", setup->startd);
    folder_write(folder, "startd/node2.example.org.conf", "%s", setup->startd);
    if (setup->running)
        folder_write(folder, "running/01-ann.sub", "executable = /bin/sleep\n%s\n", setup->running);
    if (setup->waiting)
        folder_write(folder, "waiting/02-bob.sub", "executable = /bin/sleep\n%s\n", setup->waiting);
    Error error = {0};
    bench->session = session_open(&(Source){SOURCE_SCENARIO, .place = folder->path}, NULL, &error);
    if (!bench->session || ((setup->edit.name || setup->edit.target) &&
                            !session_stage(bench->session, &setup->edit, &error)))
        fail_msg("%s", error.cause);
    inquire(bench);
}

static void close_bench(Bench *bench, Why *why)
{
    why_free(why);
    inquiry_free(bench->inquiry);
    session_close(bench->session);
    folder_remove(&bench->folder);
}

static void expect(const Why *why, WhyVerdict verdict, const char *words, const char *command)
{
    assert_non_null(why);
    if (why->verdict != verdict || !strstr(why->answer, words))
        fail_msg("%s (%s), not: %s", why->answer, why_verdict_name(why->verdict), words);
    const Strings *commands = &why->remedy.commands;
    const char *first = commands->count ? commands->at[0] : "";
    if (command ? !strstr(first, command) : commands->count > 0)
        fail_msg("%s The remedy is \"%s\", not %s", why->answer, first, command);
}

// The job is the last in the queue.
static const struct {
    Setup setup;
    WhyVerdict verdict;
    const char *words, *command;
} jobs[] = {
    {{.startd = STATIC, .waiting = "queue"}, WHY_STARTS, "in cycle 1 on slot", NULL},
    {{.startd = STATIC "RANK = Owner == \"bob\"", .running = "queue 4", .waiting = "queue"},
     WHY_STARTS,
     "at the cost of ann@example.org's job 1.",
     NULL},
    {{.startd = STATIC, .running = "queue"}, WHY_RUNS, "nothing evicts it", NULL},
    {{.startd = STATIC, .running = "queue", .edit = {EDIT_SET, NULL, "PREEMPT", .text = "true"}},
     WHY_EVICTED,
     "PREEMPT is true",
     NULL},
    {{.startd = STATIC, .waiting = "hold = true\nqueue"},
     WHY_HELD,
     "is held",
     "condor_release 1.0"},
    {{.startd = STATIC, .waiting = "+Managed = \"External\"\nqueue"},
     WHY_UNIVERSE,
     "the job router",
     NULL},
    {{.startd = STATIC, .waiting = "+WantParallelScheduling = true\nqueue"},
     WHY_UNIVERSE,
     "the dedicated scheduler",
     NULL},
    {{.startd = STATIC, .waiting = "noop_job = true\nqueue"}, WHY_UNIVERSE, "no-op", NULL},
    {{.startd = STATIC, .waiting = "universe = local\nqueue"},
     WHY_UNIVERSE,
     "its schedd runs it",
     NULL},
    {{.schedd = "MAX_JOBS_RUNNING = 2", .startd = STATIC, .running = "queue 2", .waiting = "queue"},
     WHY_SCHEDD_FULL,
     "MAX_JOBS_RUNNING",
     "set MAX_JOBS_RUNNING = 3"},
    {{.schedd = "MAX_JOBS_RUNNING = 2",
      .startd = STATIC,
      .waiting = "request_cpus = 9\nqueue 2\nrequest_cpus = 1\nqueue"},
     WHY_OWN_JOBS,
     "earlier jobs",
     "condor_qedit 1.2 JobPrio 1"},
    {{"NEGOTIATOR_JOB_CONSTRAINT = Owner != \"bob\"", .startd = STATIC, .waiting = "queue"},
     WHY_HIDDEN,
     "NEGOTIATOR_JOB_CONSTRAINT",
     "unset NEGOTIATOR_JOB_CONSTRAINT"},
    {{"NEGOTIATOR_SUBMITTER_CONSTRAINT = false", .startd = STATIC, .waiting = "queue"},
     WHY_HIDDEN,
     "passes over its submitter",
     "unset NEGOTIATOR_SUBMITTER_CONSTRAINT"},
    {{"NEGOTIATOR_SLOT_CONSTRAINT = SlotID == 1", .startd = STATIC,
      .waiting = "requirements = SlotID == 2\nqueue"},
     WHY_HIDDEN,
     "NEGOTIATOR_SLOT_CONSTRAINT",
     "unset NEGOTIATOR_SLOT_CONSTRAINT"},
    {{.startd = STATIC, .waiting = "requirements = HasMatlab\nqueue"},
     WHY_REQUIREMENTS,
     "Requirements",
     "condor_qedit 1.0 Requirements '"},
    {{.startd = SHARED "START = Owner == \"ann\"", .waiting = "queue"},
     WHY_START,
     "START",
     "set --on node1.example.org START = ($(START)) || (TARGET.Owner =?= \"bob\")"},
    {{.startd = STATIC, .waiting = "queue", .edit = {EDIT_DRAIN, "node*", .drain = DRAIN_GRACEFUL}},
     WHY_UNAVAILABLE,
     "draining",
     "drain -cancel node1.example.org"},
    {{.startd = SHARED, .running = "queue", .waiting = "request_cpus = 6\nqueue"},
     WHY_TOO_BIG,
     "even when empty",
     "condor_qedit 2.0 RequestCpus 4"},
    {{.startd = SHARED,
      .running = "request_cpus = 3\nqueue 2",
      .waiting = "request_cpus = 2\nrequirements = PartitionableSlot\nqueue"},
     WHY_FRAGMENTATION,
     "not on any one slot",
     "condor_qedit 2.0 RequestCpus 1"},
    {{.startd = SHARED, .running = "queue 8", .waiting = "request_cpus = 2\nqueue"},
     WHY_FULL,
     "no room",
     "set ALLOW_PSLOT_PREEMPTION = True"},
    {{.startd = STATIC, .running = "queue 5"}, WHY_OWN_JOBS, "the same submitter", NULL},
    {{GROUPS, .startd = STATIC, .waiting = "accounting_group = a\nqueue 3"},
     WHY_QUOTA,
     "a is at its quota",
     "set GROUP_QUOTA_a = 3"},
    {{GROUPS, .startd = STATIC, .waiting = "accounting_group = a\nqueue",
      .edit = {EDIT_SET, NULL, "GROUP_QUOTA_a", .text = "0"}},
     WHY_QUOTA,
     "a gets no quota",
     "set GROUP_QUOTA_a = 1"},
    {{.startd = STATIC, .waiting = "queue 2", .edit = {EDIT_CEILING, NULL, "bob", .number = 1}},
     WHY_CEILING,
     "ceiling",
     "userprio -setceil bob@example.org 2"},
    {{"DB_LIMIT = 3", .startd = STATIC, .waiting = "concurrency_limits = db:2\nqueue 2"},
     WHY_LIMIT,
     "limit db is reached",
     "set db_LIMIT = 4"},
    {{.startd = STATIC, .running = "queue 4", .waiting = "queue"},
     WHY_PREEMPTION,
     "PREEMPTION_REQUIREMENTS is false",
     "set PREEMPTION_REQUIREMENTS = "},
    {{"PREEMPTION_REQUIREMENTS = true", .startd = STATIC "RANK = Owner == \"ann\"",
      .running = "queue 4", .waiting = "queue"},
     WHY_MACHINE_RANK,
     "RANK",
     NULL},
    {{.startd = STATIC "RANK = Owner == \"bob\"\nMAXJOBRETIREMENTTIME = 7200",
      .running = "queue 4",
      .waiting = "queue"},
     WHY_RETIREMENT,
     "retirement time left",
     "MAXJOBRETIREMENTTIME = 0"},
    {{"NEGOTIATOR_CONSIDER_EARLY_PREEMPTION = true",
      .startd = STATIC "RANK = Owner == \"bob\"\nMAXJOBRETIREMENTTIME = 1200", .running = "queue 4",
      .waiting = "queue"},
     WHY_RETIREMENT,
     "is matched to slot",
     NULL},
    {{.startd = SHARED "MUST_MODIFY_REQUEST_EXPRS = true\nMODIFY_REQUEST_EXPR_REQUESTCPUS = 8",
      .waiting = "queue"},
     WHY_REFUSED,
     "comes to nothing",
     NULL},
};

TEST(names_what_binds_and_the_least_that_cures_it)
{
    for (size_t i = 0; i < COUNT_OF(jobs); i++) {
        Bench bench;
        open_bench(&bench, &jobs[i].setup);
        const Pool *pool = bench.session->pool;
        Why *why = with_remedy(
            &bench, why_job(bench.inquiry, pool_job_key(pool, (Id)pool->jobs.count - 1), NULL));
        expect(why, jobs[i].verdict, jobs[i].words, jobs[i].command);
        close_bench(&bench, why);
    }
}

TEST(counts_the_slots_that_each_clause_takes)
{
    Bench bench;
    open_bench(&bench,
               &(Setup){.startd = STATIC "START = (KeyboardIdle >= 0 || true) && SlotID == 2",
                        .waiting = "requirements = SlotID == 1\nqueue"});
    Why *why =
        with_remedy(&bench, why_job(bench.inquiry, pool_job_key(bench.session->pool, 0), NULL));
    const FunnelStep *steps = why->funnel.at, *last = &steps[why->funnel.count - 1];
    assert_int_equal(steps[0].left, 4);
    assert_non_null(strstr(steps[1].test, "SlotID == 1"));
    assert_int_equal(steps[1].dropped, 2);
    assert_string_equal(last->test, "SlotID == 2");
    assert_true(last->binds && last->dropped == 2);
    close_bench(&bench, why);
}

TEST(says_what_a_remedy_evicts)
{
    Bench bench;
    open_bench(&bench, &(Setup){.startd = STATIC, .running = "queue 4", .waiting = "queue"});
    Why *why =
        with_remedy(&bench, why_job(bench.inquiry, pool_job_key(bench.session->pool, 4), NULL));
    assert_int_equal(why->remedy.evictions.count, 1);
    assert_int_equal(why->remedy.evictions.at[0].job.cluster, 1);
    close_bench(&bench, why);
}

// The limit lets two of the four jobs start, and turns the others away in the same cycle.
TEST(a_rejection_is_told_only_of_the_jobs_that_it_reached)
{
    Bench bench;
    open_bench(&bench, &(Setup){"LIC_LIMIT = 2", .startd = STATIC,
                                .waiting = "concurrency_limits = lic\nqueue 4"});
    for (Id id = 0; id < 4; id++) {
        Why *why = why_job(bench.inquiry, pool_job_key(bench.session->pool, id), NULL);
        size_t told = 0;
        vec_each(detail, &why->details)
            told += strstr(*detail, "Rejected in cycle 1: concurrency limit lic") != NULL;
        assert_int_equal(why->verdict, id < 2 ? WHY_STARTS : WHY_LIMIT);
        assert_int_equal(told, id >= 2);
        why_free(why);
    }
    close_bench(&bench, NULL);
}

TEST(says_what_keeps_a_job_from_free_cores)
{
    Bench bench;
    open_bench(
        &bench,
        &(Setup){.startd = STATIC "START = SlotID == 1", .running = "queue 2", .waiting = "queue"});
    Why *why = why_job(bench.inquiry, pool_job_key(bench.session->pool, 2), NULL);
    assert_int_equal(why->verdict, WHY_PREEMPTION);
    assert_string_equal(why->details.at[0], "START keeps it from 2 free cores.");
    close_bench(&bench, why);
}

TEST(a_remedy_names_a_guard_that_it_breaks)
{
    Bench bench;
    open_bench(&bench, &(Setup){.startd = STATIC, .running = "queue 4", .waiting = "queue"});
    assert_non_null(
        session_add_guard(bench.session, "bobs: never-evict Owner == \"bob\"", false, NULL));
    assert_non_null(
        session_add_guard(bench.session, "anns: never-evict Owner == \"ann\"", false, NULL));
    Why *why =
        with_remedy(&bench, why_job(bench.inquiry, pool_job_key(bench.session->pool, 4), NULL));
    assert_non_null(strstr(why->remedy.outcome, "evicts 1 job. It breaks the guard anns."));
    close_bench(&bench, why);
}

TEST(explains_slots_and_groups)
{
    Bench bench;
    open_bench(&bench,
               &(Setup){GROUPS, .startd = STATIC, .running = "accounting_group = a\nqueue 3"});
    const Pool *pool = bench.session->pool;
    Arena arena = {0};
    for (Id id = 0; id < pool->slots.count; id++) {
        Why *why = with_remedy(
            &bench, why_slot(bench.inquiry, slot_key_name(pool_slot_key(pool, id), &arena), NULL));
        if (slot_is_claimed(&pool->slots.at[id]))
            expect(why, WHY_RUNS, "job 1.0", NULL);
        else
            expect(why, WHY_QUOTA, "(2 of 2): a is at its quota", NULL);
        why_free(why);
    }
    arena_free(&arena);
    Why *why = with_remedy(&bench, why_group(bench.inquiry, "b", NULL));
    expect(why, WHY_NO_DEMAND, "None of its jobs waits", NULL);
    why_free(why);
    assert_null(why_group(bench.inquiry, "c", NULL));
    assert_null(why_slot(bench.inquiry, "slot9@node1.example.org", NULL));
    assert_null(why_job(bench.inquiry, (JobKey){pool->schedds.at[0].name, 7, 0}, NULL));
    why = with_remedy(&bench, why_group(bench.inquiry, "a", NULL));
    expect(why, WHY_QUOTA, "stays at 1 in use", "set GROUP_QUOTA_a = 2");
    close_bench(&bench, why);
}

TEST(gives_reasons_for_imagined_jobs_too)
{
    Bench bench;
    open_bench(&bench, &(Setup){.startd = STATIC, .running = "queue 3"});
    const char *path =
        folder_write(&bench.folder, "more.sub", "executable = /bin/sleep\nqueue 2\n");
    assert_true(
        session_stage(bench.session, &(Edit){EDIT_SUBMIT, NULL, path, .text = "ann"}, NULL));
    inquiry_free(bench.inquiry);
    inquire(&bench);
    Reasons *reasons = why_all(bench.inquiry, NULL, NULL);
    assert_null(reasons_of(reasons, 2));
    assert_string_equal(reasons_of(reasons, 3)->text, "starts in cycle 1");
    assert_int_equal(reasons_of(reasons, 4)->verdict, WHY_OWN_JOBS);
    assert_null(reasons_of(reasons, 5));
    reasons_free(reasons);
    Progress progress = {.cancelled = true};
    assert_null(why_all(bench.inquiry, &progress, NULL));
    assert_null(inquiry_create(bench.session->pool, NULL, 1, &progress, NULL));
    close_bench(&bench, NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_what_binds_and_the_least_that_cures_it),
        cmocka_unit_test(counts_the_slots_that_each_clause_takes),
        cmocka_unit_test(says_what_a_remedy_evicts),
        cmocka_unit_test(a_rejection_is_told_only_of_the_jobs_that_it_reached),
        cmocka_unit_test(says_what_keeps_a_job_from_free_cores),
        cmocka_unit_test(a_remedy_names_a_guard_that_it_breaks),
        cmocka_unit_test(explains_slots_and_groups),
        cmocka_unit_test(gives_reasons_for_imagined_jobs_too),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
