// Ads are not all of one moment, and the later are to be believed.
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
};

TEST(a_job_takes_a_slot_whose_ad_does_not_show_it_yet)
{
    for (size_t i = 0; i < COUNT_OF(readings); i++) {
        Folder folder = folder_create();
        folder_write(&folder, "slots.ads", "%s", readings[i].slots);
        folder_write(&folder, "jobs.ads", "%s" JOB(2, "") JOB(3, "") JOB(4, ""), readings[i].job);
        Session *session =
            session_open(&(Source){SOURCE_SNAPSHOT, .place = folder.path}, NULL, NULL);
        assert_non_null(session);
        const Pool *pool = session->pool;
        Id slot = pool->jobs.at[0].slot;
        const char *name =
            slot == NO_ID ? "" : slot_key_name(pool_slot_key(pool, slot), &folder.arena);
        size_t starts = 0;
        vec_each(cycle, &session_plan(session, PLAN_DEFAULT_CYCLES, NULL, NULL)->edited.cycles)
            starts += cycle->started.count;
        if (strcmp(name, readings[i].runs_on) != 0 || starts != readings[i].starts)
            fail_msg("reading %zu: runs on '%s', and %zu start", i, name, starts);
        if (slot != NO_ID) {
            assert_string_equal(pool->slots.at[slot].claim.user, "ann@x");
            assert_int_equal(pool->jobs.count, 4);
        }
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
    Session *session = session_open(&(Source){SOURCE_SNAPSHOT, .place = folder.path}, NULL, NULL);
    assert_non_null(session);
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
        Session *session =
            session_open(&(Source){SOURCE_SNAPSHOT, .place = folder.path}, NULL, NULL);
        assert_non_null(session);
        bool told = false;
        vec_each(sentence, &session_plan(session, 1, NULL, NULL)->assumptions)
            told |= strstr(*sentence, "not reported for over 10 minutes (1, such as node)") != NULL;
        assert_int_equal(told, heard == 300);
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
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
