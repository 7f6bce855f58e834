// What a pool's ads do not say outright, or no longer say truly.
#include "core/pool/records.h"
#include "core/source/session.h"
#include "tests/support/folder.h"
#include "tests/support/test.h"

#define SLOT(name, more) \
    "Name = \"" name "@node\"\nMachine = \"node\"\nRequirements = Cpus >= RequestCpus\n" \
    "Memory = 100\nMyCurrentTime = 1000\nEnteredCurrentActivity = 900\n" more "\n\n"
#define FREE "Cpus = 1\nState = \"Unclaimed\"\nActivity = \"Idle\""
#define BUSY(job) \
    "Cpus = 1\nState = \"Claimed\"\nActivity = \"Busy\"\nRemoteUser = \"bob@x\"\nJobStart = 900\n" \
    "JobId = \"" job "\""
#define WHOLE(free) \
    "PartitionableSlot = true\nState = \"Unclaimed\"\nTotalSlotCpus = 3\nCpus = " #free
#define JOB(id, more) \
    "ClusterId = " #id "\nProcId = 0\nUser = \"ann@x\"\nRequestCpus = 1\nRequestMemory = 1\n" \
    "RequestDisk = 0\nRequirements = true\n" more "\n\n"
#define RUNS(host, since) "JobStatus = 2\nRemoteHost = \"" host "\"\nJobCurrentStartDate = " #since

static const struct {
    const char *slots, *job;
    const char *runs_on; // or "" if in another pool
    size_t starts;       // of three more jobs
} readings[] = {
    {SLOT("slot1", FREE), JOB(1, RUNS("slot1@node", 1001)), "slot1@node", 0},
    {SLOT("slot1", FREE), JOB(1, RUNS("slot1@other", 1001)), "", 1},
    // The job has ended since its ad was read.
    {SLOT("slot1", FREE), JOB(1, RUNS("slot1@node", 800)), "", 1},
    // The slot has passed from one job to the next.
    {SLOT("slot1", BUSY("9.0")), JOB(1, RUNS("slot1@node", 1001)), "slot1@node", 0},
    {SLOT("slot1", BUSY("9.0")), JOB(1, RUNS("slot1@node", 800)), "", 0},
    {SLOT("slot1", WHOLE(3)), JOB(1, RUNS("slot1_2@node", 1001)), "slot1_2@node", 2},
    {SLOT("slot1", WHOLE(3)), JOB(1, RUNS("slot1_2@node", 1001) "\nCpusProvisioned = 2"),
     "slot1_2@node", 1},
    // The partitionable slot was advertised, and its child not yet.
    {SLOT("slot1", WHOLE(2)), JOB(1, RUNS("slot1_1@node", 999)), "slot1_1@node", 2},
    {SLOT("slot1", WHOLE(3)), JOB(1, RUNS("slot1_1@node", 800)), "", 3},
    // It knows of the earlier and larger of two.
    {SLOT("slot1", WHOLE(2) "\nTotalSlotCpus = 4"),
     JOB(1, RUNS("slot1_2@node", 1001)) JOB(5, RUNS("slot1_1@node", 999) "\nCpusProvisioned = 2"),
     "slot1_2@node", 1},
    // The job has been evicted, and has started again.
    {SLOT("slot1", BUSY("1.0")) SLOT("slot2", FREE "\nSlotID = 2"),
     JOB(1, RUNS("slot2@node", 1003)) JOB(5, RUNS("slot1@node", 1001)), "slot2@node", 0},
    // A backfill slot does not yield to a primary one that is gone.
    {SLOT("slot1", WHOLE(3) "\nDaemonStartTime = 900\nRequirements = false")
         SLOT("slot1_1", BUSY("9.0") "\nDaemonStartTime = 5\nDynamicSlot = true\nCpus = 2")
             SLOT("slot2", WHOLE(3) "\nDaemonStartTime = 900\nSlotID = 2\nBackfillSlot = true"),
     JOB(1, "JobStatus = 5"), "", 3},
};

static Session *open_folder(const Folder *folder)
{
    Session *session = session_open(&(Source){SOURCE_SNAPSHOT, .place = folder->path}, NULL, NULL);
    assert_non_null(session);
    return session;
}

static size_t count_starts(Session *session)
{
    size_t starts = 0;
    vec_each(cycle, &session_plan(session, PLAN_DEFAULT_CYCLES, NULL, NULL)->edited.cycles)
        starts += cycle->started.count;
    return starts;
}

static bool assumes(Session *session, const char *words)
{
    vec_each(sentence, &session_plan(session, PLAN_DEFAULT_CYCLES, NULL, NULL)->assumptions)
        if (strstr(*sentence, words))
            return true;
    return false;
}

TEST(a_job_takes_a_slot_whose_ad_does_not_show_it_yet)
{
    for (size_t i = 0; i < COUNT_OF(readings); i++) {
        Folder folder = folder_create();
        folder_write(&folder, "slots.ads", "%s", readings[i].slots);
        folder_write(&folder, "jobs.ads", "%s" JOB(2, "") JOB(3, "") JOB(4, ""), readings[i].job);
        Session *session = open_folder(&folder);
        const Pool *pool = session->pool;
        Id slot = pool->jobs.at[0].slot;
        const char *name =
            slot == NO_ID ? "" : slot_key_name(pool_slot_key(pool, slot), &folder.arena);
        if (strcmp(name, readings[i].runs_on) != 0 || count_starts(session) != readings[i].starts)
            fail_msg("reading %zu: runs on '%s', and %zu start", i, name, count_starts(session));
        if (slot != NO_ID)
            assert_string_equal(pool->slots.at[slot].claim.user, "ann@x");
        vec_each(job, &pool->jobs)
            assert_true(!job->stand_in || slot == NO_ID);
        session_close(session);
        folder_remove(&folder);
    }
}

// The startd had three static slots, and now has one. Its old ads say that it is draining.
TEST(no_job_starts_on_a_slot_from_before_a_restart)
{
    Folder folder = folder_create();
    folder_write(
        &folder, "slots.ads",
        SLOT("slot1", FREE "\nDaemonStartTime = 900") SLOT(
            "slot2", FREE "\nSlotID = 2\nDaemonStartTime = 5\nLastHeardFrom = 880\nDraining = true")
            SLOT("slot3", BUSY("2.0") "\nSlotID = 3\nDaemonStartTime = 5\nLastHeardFrom = 880"));
    folder_write(&folder, "jobs.ads", JOB(2, "") JOB(3, "") JOB(4, ""));
    Session *session = open_folder(&folder);
    Pool *pool = session->pool;
    assert_int_equal(pool->jobs.at[0].status, JOB_IDLE);
    Events events = {0};
    Engine *engine = engine_create(pool, &(EngineOptions){events_hear, &events, .still = true});
    engine_advance(engine, 779);
    size_t starts = 0, refusals = 0;
    vec_each(event, &events) {
        starts += event->kind == EVENT_START;
        refusals += event->kind == EVENT_REFUSE;
    }
    assert_int_equal(starts, 1);
    assert_true(refusals > 1 && pool_cores(pool) == 3);
    engine_advance(engine, 1);
    assert_true(pool_cores(pool) == 1);
    vec_free(&events);
    engine_free(engine);
    session_close(session);
    folder_remove(&folder);
}

TEST(a_plan_names_a_machine_that_has_gone_silent)
{
    for (int heard = 300; heard <= 400; heard += 100) {
        Folder folder = folder_create();
        folder_write(&folder, "slots.ads", SLOT("slot1", FREE "\nLastHeardFrom = %d"), heard);
        Session *session = open_folder(&folder);
        assert_int_equal(assumes(session, "for over 10 minutes (1, such as node)"), heard == 300);
        session_close(session);
        folder_remove(&folder);
    }
}

// The ad says START = true, and has Healthy from a program.
static const struct {
    const char *config;
    size_t starts;
    bool lags;
} configs[] = {
    {"Healthy = false\nSTARTD_ATTRS = Healthy", 1, false},
    {"START = TARGET.ClusterId > 5", 0, true},
    {"START = Healthy && Open\nHealthy = false\nOpen = true\nSTARTD_ATTRS = Healthy, Open", 1,
     true},
    {"RANK = 5", 1, true},
};

TEST(a_config_in_force_outranks_an_ad_from_before_it)
{
    for (size_t i = 0; i < COUNT_OF(configs); i++) {
        Folder folder = folder_create();
        folder_write(
            &folder, "slots.ads",
            SLOT("slot1", FREE "\nStart = true\nRank = 0.0\nHealthy = true\nRequirements = Start"));
        folder_write(&folder, "jobs.ads", JOB(2, ""));
        folder_write(&folder, "config/startd/node.conf", "%s\n", configs[i].config);
        Session *session = open_folder(&folder);
        if (count_starts(session) != configs[i].starts ||
            assumes(session, "another START or RANK") != configs[i].lags)
            fail_msg("%zu start under %s", count_starts(session), configs[i].config);
        session_close(session);
        folder_remove(&folder);
    }
}

#define STOPPING "\nRequirements = false\nMaxJobRetirementTime = 0"

// The attributes are as a real startd had them after condor_off, with and without -peaceful.
TEST(a_startd_that_is_shutting_down_takes_no_job)
{
    for (int peaceful = 0; peaceful < 2; peaceful++) {
        Folder folder = folder_create();
        folder_write(&folder, "slots.ads",
                     SLOT("slot1", BUSY("1.0") STOPPING
                          "\nActivity = \"Retiring\"\nRetirementTimeRemaining = %d")
                         SLOT("slot2", FREE STOPPING "\nSlotID = 2"),
                     peaceful ? INT32_MAX - 100 : 0);
        folder_write(&folder, "jobs.ads", JOB(1, RUNS("slot1@node", 900)) JOB(2, ""));
        Session *session = open_folder(&folder);
        assert_int_equal(count_starts(session), 0);
        const Future *future = &session->plan->edited;
        assert_int_equal(future->cycles.count, !peaceful);
        assert_int_equal(future->pending.count, 0);
        if (!peaceful)
            assert_string_equal(future->cycles.at[0].evicted.at[0].detail,
                                "its startd is shutting down");
        session_close(session);
        folder_remove(&folder);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_job_takes_a_slot_whose_ad_does_not_show_it_yet),
        cmocka_unit_test(no_job_starts_on_a_slot_from_before_a_restart),
        cmocka_unit_test(a_plan_names_a_machine_that_has_gone_silent),
        cmocka_unit_test(a_config_in_force_outranks_an_ad_from_before_it),
        cmocka_unit_test(a_startd_that_is_shutting_down_takes_no_job),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
