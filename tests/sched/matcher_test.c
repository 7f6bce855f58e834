// The matcher's shortcuts, on pools whose sets of slots take several words.
#include "core/plan/future.h"
#include "core/sched/inspect.h"
#include "core/source/session.h"
#include "tests/support/folder.h"
#include "tests/support/test.h"

enum { MACHINES = 70 };

static size_t count_starts(Folder *folder)
{
    Error error = {0};
    Session *session =
        session_open(&(Source){SOURCE_SCENARIO, .place = folder->path}, NULL, &error);
    if (!session)
        fail_msg("%s", error_describe(&error));
    Future future = {0};
    assert_true(future_run(session->pool, &(FutureOptions){.max_cycles = 3}, &future, NULL));
    size_t starts = 0;
    vec_each(cycle, &future.cycles)
        starts += cycle->started.count;
    future_free(&future);
    session_close(session);
    folder_remove(folder);
    return starts;
}

static void write_rack(Folder *folder, const char *name, const char *config)
{
    folder_write(folder, arena_format(&folder->arena, "startd/%s-.example.org.conf", name),
                 "SCENARIO_MACHINES = %d\nNUM_CPUS = 1\nMEMORY = 1000\nuse FEATURE : StaticSlots\n"
                 "STARTD_ATTRS = Level\n%s\n",
                 MACHINES, config);
}

static void write_jobs(Folder *folder, const char *file, const char *lines)
{
    folder_write(folder, file, "executable = /bin/sleep\n%s\nqueue %d\n", lines, 2 * MACHINES);
}

// Single precision cannot tell these numbers from their neighbours.
static const struct {
    const char *level, *requirements;
    size_t starts;
} comparisons[] = {
    {"16777217", "Level > 16777216", MACHINES},
    {"16777217", "Level == 16777216", 0},
    {"16777216", "Level < 16777217", MACHINES},
    {"16777216", "Level >= 16777217", 0},
    {"16777217", "16777217 <= Level", MACHINES},
    {"0.1", "Level != 0.10000000001", MACHINES},
    {"9007199254740993", "Level > 9007199254740992", MACHINES},
    {"\"7\"", "Level != 6", 0},
    {"true", "Level == 1", MACHINES},
};

TEST(close_numbers_compare_exactly)
{
    for (size_t i = 0; i < COUNT_OF(comparisons); i++) {
        Folder folder = folder_create();
        write_rack(&folder, "with",
                   arena_format(&folder.arena, "Level = %s", comparisons[i].level));
        write_rack(&folder, "without", "");
        write_jobs(&folder, "waiting/01-ann.sub",
                   arena_format(&folder.arena, "requirements = %s", comparisons[i].requirements));
        size_t starts = count_starts(&folder);
        if (starts != comparisons[i].starts)
            fail_msg("%s on %s starts %zu", comparisons[i].requirements, comparisons[i].level,
                     starts);
    }
}

// ann holds both racks. The clause that guards her jobs on one is in the START of the other.
TEST(a_clause_of_some_slots_is_not_mistaken_for_one_of_all)
{
    Folder folder = folder_create();
    folder_write(&folder, "negotiator.conf",
                 "PREEMPTION_REQUIREMENTS = Level %% 2 == 1 && TARGET.Owner == \"bob\"\n"
                 "NEGOTIATOR_IGNORE_USER_PRIORITIES = true\n");
    write_rack(&folder, "a", "Level = 2");
    write_rack(&folder, "b", "Level = 1\nSTART = Level % 2 == 1");
    write_jobs(&folder, "running/01-ann.sub", "");
    write_jobs(&folder, "waiting/02-bob.sub", "");
    assert_int_equal(count_starts(&folder), MACHINES);
}

// Only the second test of RemoteOwner tells ann's rack from bob's.
TEST(an_attribute_that_is_first_tested_for_presence_is_still_read_whole)
{
    Folder folder = folder_create();
    folder_write(&folder, "negotiator.conf",
                 "PREEMPTION_REQUIREMENTS = (RemoteOwner =?= undefined ? false : RemoteOwner == "
                 "\"bob@example.org\")\n"
                 "NEGOTIATOR_IGNORE_USER_PRIORITIES = true\nUID_DOMAIN = example.org\n");
    write_rack(&folder, "a", "Level = 1");
    write_rack(&folder, "b", "Level = 2");
    write_jobs(&folder, "running/01-ann.sub", "requirements = Level == 1");
    write_jobs(&folder, "running/02-bob.sub", "requirements = Level == 2");
    write_jobs(&folder, "waiting/03-cat.sub", "");
    assert_int_equal(count_starts(&folder), MACHINES);
}

static void count_blamed_starts(void *count, const Event *event, Engine *engine)
{
    if (event->kind != EVENT_REJECT)
        return;
    Inspection inspection = engine_inspect(engine, event);
    Text text = {0};
    vec_each(rejected, &inspection.rejected)
        expr_unparse(rejected->clause, &text);
    for (const char *at = text_string(&text); (at = strstr(at, "Owner")); at++)
        ++*(size_t *)count;
    text_free(&text);
    inspection_free(&inspection);
}

// The slots are too small as well, which their Requirements ask about after START.
TEST(the_first_clause_to_fail_is_blamed)
{
    Folder folder = folder_create();
    write_rack(&folder, "a", "START = Owner == \"bob\"");
    write_rack(&folder, "b", "START = Cpus > 0 && Owner == \"cat\"");
    write_jobs(&folder, "waiting/01-ann.sub", "+RequestCpus = 2\n+Requirements = true");
    Session *session = session_open(&(Source){SOURCE_SCENARIO, .place = folder.path}, NULL, NULL);
    assert_non_null(session);
    size_t count = 0;
    Future future = {0};
    assert_true(future_run(
        session->pool,
        &(FutureOptions){.max_cycles = 1, .hear = count_blamed_starts, .context = &count}, &future,
        NULL));
    assert_int_equal(count, 2 * MACHINES);
    future_free(&future);
    session_close(session);
    folder_remove(&folder);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(close_numbers_compare_exactly),
        cmocka_unit_test(a_clause_of_some_slots_is_not_mistaken_for_one_of_all),
        cmocka_unit_test(an_attribute_that_is_first_tested_for_presence_is_still_read_whole),
        cmocka_unit_test(the_first_clause_to_fail_is_blamed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
