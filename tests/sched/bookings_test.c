// What the accounting ads reveal of how the negotiator counts its groups.
#include "core/source/session.h"
#include "tests/support/cases.h"
#include "tests/support/folder.h"
#include "tests/support/test.h"

#define SLOT(n) \
    "Name = \"slot" #n "@node\"\nSlotID = " #n \
    "\nCpus = 1\nSlotWeight = Cpus\nState = \"Claimed\"\n" \
    "Activity = \"Busy\"\nRemoteUser = \"ann@x\"\nAccountingGroup = \"a.ann@x\"\nMyCurrentTime = " \
    "1000\n\n"
#define GROUP(name, used) \
    "Name = \"" name "\"\nIsAccountingGroup = true\nWeightedResourcesUsed = " #used \
    "\nLastUpdate = 990\n\n"
#define USER(name, group, used, updated) \
    "Name = \"" name "\"\nAccountingGroup = \"" group "\"\nWeightedResourcesUsed = " #used \
    "\nLastUpdate = " #updated "\n\n"

// ann runs two jobs in group a.
static const struct {
    const char *accounting;
    double root, a; // miscounts
} readings[] = {
    {"", 0, 0},
    {GROUP("<none>", 0) GROUP("a", 2) USER("a.ann@x", "a", 2, 990), 0, 0},
    // Jobs have ended since the last cycle.
    {GROUP("<none>", 0) GROUP("a", 7) USER("a.ann@x", "a", 7, 990), 0, 0},
    // The collector still has the ad of bob, who left.
    {GROUP("<none>", 0) GROUP("a", 2) USER("a.ann@x", "a", 2, 990) USER("a.bob@x", "a", 5, 400), 0,
     0},
    {GROUP("<none>", 0) GROUP("a", 2), 0, 0},
    {USER("a.ann@x", "a", 2, 990), 0, 0},
    // The group was added while her jobs ran, before the last cycle and after it.
    {GROUP("<none>", 2) GROUP("a", 0) USER("a.ann@x", "a", 2, 990), 2, -2},
    {GROUP("<none>", 2) USER("a.ann@x", "<none>", 2, 990), 2, -2},
    // Its figure goes no lower than zero as those jobs end.
    {GROUP("<none>", 7) GROUP("a", 0) USER("a.ann@x", "a", 7, 990), 7, -2},
};

TEST(a_group_is_miscounted_only_where_its_ad_differs_from_its_submitters)
{
    for (size_t i = 0; i < COUNT_OF(readings); i++) {
        Folder folder = folder_create();
        folder_write(&folder, "slots.ads", SLOT(1) SLOT(2));
        folder_write(&folder, "accounting.ads", "%s", readings[i].accounting);
        folder_write(&folder, "config/negotiator.conf", "GROUP_NAMES = a\nGROUP_QUOTA_a = 2\n");
        Session *session =
            session_open(&(Source){SOURCE_SNAPSHOT, .place = folder.path}, NULL, NULL);
        assert_non_null(session);
        Census census = census_take(session->pool);
        const GroupFigures *root = &census.groups.at[ROOT_GROUP], *a = root + 1;
        if (root->miscount != readings[i].root || a->miscount != readings[i].a || a->in_use != 2)
            fail_msg("reading %zu: off by %g and %g, with %g in use", i, root->miscount,
                     a->miscount, a->in_use);
        const Plan *plan = session_plan(session, 1, NULL, NULL);
        bool told = false;
        vec_each(sentence, &plan->assumptions)
            told |= strstr(*sentence, "has a at 0 in use, not 2") != NULL;
        assert_int_equal(told, readings[i].a != 0);
        census_free(&census);
        session_close(session);
        folder_remove(&folder);
    }
}

// Recounted, a is six over its quota and b six under.
TEST(a_plan_says_what_restarting_the_negotiator_would_evict)
{
    Arena arena = {0};
    Session *session =
        case_open(&arena, case_folder(&arena, "groups-added-while-running"), SOURCE_SNAPSHOT, NULL);
    const Plan *plan = session_plan(session, PLAN_DEFAULT_CYCLES, NULL, NULL);
    assert_int_equal(plan->caused.count, 0);
    assert_non_null(strstr(plan->assumptions.at[0], "which evicts 6 jobs and starts 6."));
    session_close(session);
    arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_group_is_miscounted_only_where_its_ad_differs_from_its_submitters),
        cmocka_unit_test(a_plan_says_what_restarting_the_negotiator_would_evict),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
