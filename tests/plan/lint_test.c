// Each rule finds its mistake, and is silent once the mistake is put right.
#include "core/plan/lint.h"
#include "tests/support/cases.h"
#include "tests/support/folder.h"
#include "tests/support/test.h"

#define STATIC "NUM_CPUS = 6\nMEMORY = 6144\nuse FEATURE : StaticSlots\n"
#define BUSY(n) "(slot" #n "_Activity =?= \"Busy\")"
#define FIVE_BUSY BUSY(1) "+" BUSY(2) "+" BUSY(3) "+" BUSY(4) "+" BUSY(5)
#define COUNTING STATIC "STARTD_SLOT_ATTRS = Activity\nSTART = "
#define BACKFILL \
    "use FEATURE : PartitionableSlot(1)\nuse FEATURE : PartitionableSlot(2)\n" \
    "SLOT_TYPE_2_BACKFILL = true\nSLOT_TYPE_1_START = Owner == \"ann\"\n"
#define MAP "SCHEDD_CLASSAD_USER_MAP_NAMES = g\nCLASSAD_USER_MAPDATA_g @=end\n"

// Checks that the rule's finding is the only error or warning, or that there is none.
static const Finding *expect(const Findings *findings, const char *rule, const char *subject)
{
    const Finding *found = NULL;
    vec_each(finding, &findings->list) {
        assert_true(*finding->problem && *finding->consequence && *finding->fix);
        if (rule && strcmp(finding->rule, rule) == 0)
            found = found ? found : finding;
        else if (finding->severity != LINT_NOTE)
            fail_msg("%s: %s [%s]", subject, finding->problem, finding->rule);
    }
    if (rule && !found)
        fail_msg("%s: no finding of %s", subject, rule);
    return found;
}

static bool has(const Findings *findings, const char *rule)
{
    vec_each(finding, &findings->list)
        if (strcmp(finding->rule, rule) == 0)
            return true;
    return false;
}

static Findings lint_source(Source source)
{
    Error error = {0};
    Session *session = session_open(&source, NULL, &error);
    if (!session)
        fail_msg("%s", error.cause);
    Findings findings = lint_run(session->pool, NULL);
    session_close(session);
    return findings;
}

static Findings lint_file(const char *text)
{
    Folder folder = folder_create();
    folder_write(&folder, "beside.map", "* ann a\n* \".*\" rest\n");
    Findings findings = lint_source(
        (Source){SOURCE_CONFIG, .config = folder_write(&folder, "site.conf", "%s", text)});
    folder_remove(&folder);
    return findings;
}

static const struct {
    const char *rule;
    Severity severity;
    int line;
    const char *naive, *working, *words;
} files[] = {
    {"bad-value", LINT_ERROR, 2, "\nSTART = Owner ==", "START = Owner == \"ann\"", "START"},
    {"bad-value", LINT_ERROR, 1, "GROUP_ACCEPT_SURPLUS = perhaps", "JOB_DEFAULT_REQUESTMEMORY = 2G",
     "perhaps"},
    {"bad-value", LINT_WARNING, 1, "Room = B 12\nSTARTD_ATTRS = Room",
     "Room = \"B 12\"\nSTARTD_ATTRS = Room", "Room"},
    {"empty-macro", LINT_ERROR, 2, "IsX = Experiment =?= \"X\"\nRANK = $(X) * 70",
     "IsX = Experiment =?= \"X\"\nRANK = $(IsX) * 70", "$(IsX)"},
    {"empty-macro", LINT_WARNING, 2, "Mine = $(ELSEWHERE)\nSTART = true && $(Mine)",
     "START = $(START) && $(ELSEWHERE:true)", "ELSEWHERE"},
    {"misspelt-knob", LINT_WARNING, 1, "PREEMPTION_REQUIREMENT = false",
     "PREEMPTION_REQUIREMENT = false\nPREEMPTION_REQUIREMENTS = $(PREEMPTION_REQUIREMENT)",
     "PREEMPTION_REQUIREMENTS"},
    {"misspelt-knob", LINT_WARNING, 1, "STRAT = false", "STARTD = /usr/sbin/condor_startd",
     "START"},
    {"misspelt-knob", LINT_WARNING, 1, "GROUP_QOUTA_a = 4", "MY_QUOTA_a = 4", "GROUP_QUOTA_a"},
    {"misspelt-knob", LINT_WARNING, 1, "SLOT_TYPE_1_PARTITIONBLE = true",
     "SLOT_TYPE_1_PARTITIONABLE = true", "SLOT_TYPE_1_PARTITIONABLE"},
    {"wrong-daemon", LINT_ERROR, 1, "SCHEDD.RANK = 1", "STARTD.RANK = 1", "startd"},
    {"wrong-daemon", LINT_WARNING, 2, "DAEMON_LIST = MASTER SCHEDD\nRANK = 1",
     "DAEMON_LIST = MASTER STARTD\nRANK = 1", "RANK"},
    {"unlisted-rule", LINT_WARNING, 1, "JOB_TRANSFORM_A = SET A 1",
     "JOB_TRANSFORM_A = SET A 1\nJOB_TRANSFORM_NAMES = A", "JOB_TRANSFORM_NAMES"},
    {"unlisted-rule", LINT_WARNING, 1, "SUBMIT_REQUIREMENT_NAMES = B",
     "SUBMIT_REQUIREMENT_NAMES = B\nSUBMIT_REQUIREMENT_B = true\nSUBMIT_REQUIREMENT_B_REASON = not "
     "so fast",
     "SUBMIT_REQUIREMENT_B"},
    {"bad-transform", LINT_WARNING, 2, "JOB_TRANSFORM_NAMES = A\nJOB_TRANSFORM_A = [ set_A = ",
     "JOB_TRANSFORM_NAMES = A\nJOB_TRANSFORM_A = [ set_A = 1 ]", "JOB_TRANSFORM_A"},
    {"map-literal-key", LINT_ERROR, 1, MAP "* * rest\n@end", MAP "* /.*/ rest\n@end", "/.*/"},
    {"map-literal-key", LINT_ERROR, 2, "use FEATURE : AssignAccountingGroup(/nowhere/beside.map)",
     "use FEATURE : AssignAccountingGroup(/nowhere/other.map)", ".*"},
    {"map-line", LINT_WARNING, 1, MAP "* ann a, b\n@end", MAP "* ann a,b\n@end", "ignored"},
    {"unknown-group", LINT_WARNING, 2, "GROUP_NAMES = physics\nGROUP_QUOTA_physcs = 4",
     "GROUP_NAMES = physics\nGROUP_QUOTA_Physics = 4", "Write physics"},
    {"unknown-group", LINT_WARNING, 1, "GROUP_NAMES = a.x", "GROUP_NAMES = a, a.x", "List a too"},
    {"scaled-quotas", LINT_WARNING, 2,
     "GROUP_NAMES = s l\nGROUP_QUOTA_DYNAMIC_s = 1\nGROUP_QUOTA_DYNAMIC_l = 0.75",
     "GROUP_NAMES = s l\nGROUP_QUOTA_DYNAMIC_s = 0.25\nGROUP_QUOTA_DYNAMIC_l = 0.75", "57%"},
    {"backfill-never-yields", LINT_WARNING, 3, BACKFILL,
     BACKFILL "SLOT_TYPE_2_PREEMPT = size(ResourceConflict ?: \"\") > 0", "SLOT_TYPE_2_PREEMPT"},
    {"uncounted-slots", LINT_WARNING, 5, COUNTING FIVE_BUSY " < 2",
     COUNTING FIVE_BUSY "+" BUSY(6) " < 2", "has 6"},
};

static void expect_words(const Finding *finding, const char *words)
{
    if (!strstr(finding->problem, words) && !strstr(finding->fix, words))
        fail_msg("%s %s lacks: %s", finding->problem, finding->fix, words);
}

TEST(checks_a_lone_file)
{
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        Findings findings = lint_file(files[i].naive);
        const Finding *finding = expect(&findings, files[i].rule, files[i].naive);
        if (finding->severity != files[i].severity || finding->line != files[i].line)
            fail_msg("%s: %s at line %d", files[i].naive, severity_name(finding->severity),
                     finding->line);
        expect_words(finding, files[i].words);
        findings_free(&findings);
        findings = lint_file(files[i].working);
        expect(&findings, NULL, files[i].working);
        findings_free(&findings);
    }
}

// One machine, and jobs that wait. The naive or the working text goes in `file`.
static const struct {
    const char *rule, *file, *naive, *working, *words;
} pools[] = {
    {"wrong-daemon", "schedd.conf", "RANK = Owner == \"ann\"", "APPEND_RANK = Memory",
     "The schedd does not read RANK"},
    {"wrong-daemon", "startd/node.conf", STATIC "PREEMPTION_REQUIREMENTS = true", STATIC,
     "negotiator"},
    {"always-undefined", "startd/node.conf", STATIC "START = Cpus > 0 && TARGET.Owmer == \"ann\"",
     STATIC "START = Cpus > 0 && TARGET.Owmer =!= \"ann\"", "no job has Owmer"},
    {"always-undefined", "startd/node.conf", STATIC "START = slot1_State == \"Idle\"",
     STATIC "STARTD_SLOT_ATTRS = RemoteUser\nSTART = slot1_RemoteUser == \"ann\"", "slot1_State"},
    {"always-undefined", "negotiator.conf",
     "PREEMPTION_REQUIREMENTS = RemoteUserPrio > SubmiterUserPrio",
     "PREEMPTION_REQUIREMENTS = RemoteUserPrio > SubmitterUserPrio", "SubmiterUserPrio"},
    {"uncounted-slots", "startd/node.conf",
     "NUM_CPUS = 6\nSTARTD_SLOT_ATTRS = Activity\nSTART = " FIVE_BUSY " < 2", "NUM_CPUS = 6",
     "only dynamic"},
    {"split-classes", "startd/node.conf", STATIC "START = TARGET.ProcId >= 0",
     STATIC "START = TARGET.ClusterId >= 0", "ProcId"},
    {"uncounted-slots", "startd/node.conf", COUNTING FIVE_BUSY " < 2",
     COUNTING FIVE_BUSY "+" BUSY(6) " < 2", "has 6"},
    {"unknown-group", "negotiator.conf", "GROUP_QUOTA_a = 2", "GROUP_NAMES = a\nGROUP_QUOTA_a = 2",
     "Add a"},
    {"stray-jobs", "negotiator.conf", "GROUP_NAMES = b", "GROUP_NAMES = a", "<none>"},
    {"quota-above-pool", "negotiator.conf", "GROUP_NAMES = a\nGROUP_QUOTA_a = 7",
     "GROUP_NAMES = a\nGROUP_QUOTA_a = 6", "has 6"},
    {"quota-above-pool", "negotiator.conf",
     "GROUP_NAMES = a b\nGROUP_QUOTA_a = 4\nGROUP_QUOTA_b = 4",
     "GROUP_NAMES = a b\nGROUP_QUOTA_a = 4\nGROUP_QUOTA_b = 2", "add up to 8"},
};

static Findings lint_pool(const char *file, const char *text)
{
    Folder folder = folder_create();
    folder_write(&folder, "startd/node.conf", STATIC);
    folder_write(&folder, "waiting/01-ann.sub",
                 "executable = /bin/sleep\naccounting_group = a\nqueue 1200\n");
    folder_write(&folder, file, "%s", text);
    Findings findings = lint_source((Source){SOURCE_SCENARIO, .place = folder.path});
    folder_remove(&folder);
    return findings;
}

TEST(checks_policy_against_the_pool)
{
    for (size_t i = 0; i < COUNT_OF(pools); i++) {
        Findings findings = lint_pool(pools[i].file, pools[i].naive);
        const Finding *finding = expect(&findings, pools[i].rule, pools[i].naive);
        assert_string_equal(path_base(finding->file), path_base(pools[i].file));
        expect_words(finding, pools[i].words);
        findings_free(&findings);
        findings = lint_pool(pools[i].file, pools[i].working);
        expect(&findings, NULL, pools[i].working);
        findings_free(&findings);
    }
}

static Findings lint_case(const char *folder, SourceKind kind)
{
    Arena arena = {0};
    Session *session = case_open(&arena, folder, kind, NULL);
    assert_non_null(session);
    Findings findings = lint_run(session->pool, session->edited);
    session_close(session);
    arena_free(&arena);
    return findings;
}

// Each of these went wrong on real HTCondor, and each of the others worked.
TEST(finds_the_recorded_traps)
{
    static const char *const traps[][3] = {
        {"rank-evicts-own", "condo-static-rank-added", "condo-static"},
        {"rank-outlasts-owner", "condo-static-owner-swapped", "condo-static"},
        {"rank-no-fit", "condo-dynamic-too-big", "condo-dynamic-same-size"},
        {"rank-copied", "condo-retirement", "condo-static"},
        {"backfill-open-primary", "condo-backfill-open-primary", "condo-backfill"},
        {"map-literal-key", "condo-mapfile-quoted-pattern", "condo-mapfile"},
        {"unset-limit", "limits-named-only", "per-group-pslot-limit-expr"},
        {"pool-wide-limit", "limits-named-only", "profiles-machine-resources"},
        {"rank-graded", "pipelines-graded-rank", "pipelines-quota-preemption"},
        {"quota-not-enforced", "pipelines-no-preemption", "pipelines-quota-preemption"},
        {"scaled-quotas", "short-long-only-long-static", "short-long-shares-sum-to-one"},
        {"map-literal-key", "short-long-mapfile", "short-long-static-quotas"},
        {"quota-overshoot", "short-long-only-long", "short-long-static-quotas"},
    };
    Arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(traps); i++) {
        Findings naive = lint_case(case_folder(&arena, traps[i][1]), SOURCE_SCENARIO),
                 working = lint_case(case_folder(&arena, traps[i][2]), SOURCE_SCENARIO);
        if (!has(&naive, traps[i][0]) || working.list.count)
            fail_msg("%s does not tell %s from %s", traps[i][0], traps[i][1], traps[i][2]);
        findings_free(&naive);
        findings_free(&working);
    }
    arena_free(&arena);
}

TEST(finds_no_error_in_a_pool_that_really_ran)
{
    Arena arena = {0};
    Strings folders = {0};
    cases_list(&arena, &folders);
    vec_each(folder, &folders) {
        Findings findings = lint_case(*folder, SOURCE_SNAPSHOT);
        vec_each(finding, &findings.list)
            if (finding->severity == LINT_ERROR && strcmp(finding->rule, "map-literal-key") != 0)
                fail_msg("%s: %s", *folder, finding->problem);
        findings_free(&findings);
    }
    vec_free(&folders);
    arena_free(&arena);
}

TEST(tells_what_is_staged_and_what_is_unread)
{
    Arena arena = {0};
    Findings findings = lint_case(case_folder(&arena, "condo-static-rank-added"), SOURCE_SNAPSHOT);
    assert_true(expect(&findings, "rank-evicts-own", "staged")->staged);
    findings_free(&findings);
    findings = lint_case(case_folder(&arena, "condo-mapfile"), SOURCE_SNAPSHOT);
    assert_false(expect(&findings, "unread", "no map file")->staged);
    findings_free(&findings);
    arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(checks_a_lone_file),
        cmocka_unit_test(checks_policy_against_the_pool),
        cmocka_unit_test(finds_the_recorded_traps),
        cmocka_unit_test(finds_no_error_in_a_pool_that_really_ran),
        cmocka_unit_test(tells_what_is_staged_and_what_is_unread),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
