// Reading guards, checking them, and what they forbid.
#include "tests/plan/workbench.h"

#include "core/plan/trace.h"

static const Verdict *verdict_on(const char *line)
{
    add_guard(line);
    const Verdicts *verdicts = &make_plan()->edited.verdicts;
    return &verdicts->list.at[verdicts->list.count - 1];
}

TEST(every_kind_parses_in_any_letter_case)
{
    Guard guard;
    must(guard_parse(" Keep : NEVER-EVICT Team == \"a:b\" ", &guard, &bench.error));
    assert_string_equal(guard.name, "Keep");
    assert_string_equal(guard.rule, "NEVER-EVICT Team == \"a:b\"");
    must(guard_parse("guard at-most 2 by Team Per Machine bytes > 0", &guard, &bench.error));
    assert_true(guard.kind == GUARD_AT_MOST && guard.bound == 2 && guard.per_machine &&
                !guard.name);
    assert_string_equal(guard.by, "Team");
    must(guard_parse("share a.b-c>=12.5 %", &guard, &bench.error));
    assert_true(guard.kind == GUARD_SHARE_FLOOR && guard.bound == 12.5);
    assert_string_equal(guard.group, "a.b-c");
    must(guard_parse("lost-hours<=0", &guard, &bench.error));
    assert_int_equal(guard.kind, GUARD_LOST_HOURS);
    must(guard_parse("never-evict(a?b:c)", &guard, &bench.error));
    assert_null(guard.name);
}

TEST(a_bad_guard_says_what_was_expected)
{
    static const char *const cases[][2] = {
        {"", "expected never-evict, at-most"},
        {"never_evict true", "not: never_evict"},
        {"never-evict", "an expression"},
        {"never-evict $(IsX)", "$(MACRO)"},
        {"at-most two true", "a number of jobs"},
        {"at-most -1 true", "a number of jobs"},
        {"at-most 1.5 true", "whole number"},
        {"at-most 1 per node true", "machine after per"},
        {"at-most 1 by Team", "an expression"},
        {"share a <= 0.75", "% after the share"},
        {"share a <= 7,5%", "% after the share"},
        {"share a < 75%", "<= or >="},
        {"share a <= 101%", "at most 100%"},
        {"share <= 75%", "a group's name"},
        {"lost-hours <= 5 hours", "the end of the line"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Guard guard;
        assert_false(guard_parse(cases[i][0], &guard, &bench.error));
        assert_contains(bench.error.cause, cases[i][1]);
    }
}

TEST(a_file_reads_the_same_with_any_line_ends)
{
    const char *path = folder_write(&bench.folder, "a.guards",
                                    "\xef\xbb\xbf# intent\r\r\n\tkeep: never-evict A && \\\r\n"
                                    "# inside\r\n  B  \r\nGuard share b >= 25%%");
    Guards guards = {0};
    must(guards_read(path, &guards, &bench.error));
    assert_int_equal(guards.count, 2);
    assert_string_equal(guards.at[0].rule, "never-evict A && B");
    assert_string_equal(guards.at[0].origin, "a.guards:3");
    assert_string_equal(guards.at[1].origin, "a.guards:6");
    vec_free(&guards);
}

TEST(a_bad_file_names_its_line_and_adds_nothing)
{
    open_case("condo-static");
    const char *path =
        folder_write(&bench.folder, "a.guards", "a: never-evict true\n\nnever-evict (1\n");
    assert_false(session_load_guards(bench.session, path, &bench.error));
    assert_int_equal(bench.error.line, 3);
    assert_string_equal(bench.error.file, path);
    path = folder_write(&bench.folder, "b.guards", "a: never-evict true\nA: lost-hours <= 1\n");
    assert_false(session_load_guards(bench.session, path, &bench.error));
    assert_contains(bench.error.cause, "taken, at b.guards:1");
    assert_int_equal(bench.session->guards.count, 0);
}

TEST(names_stay_distinct)
{
    open_case("condo-static");
    static const char *const lines[] = {"never-evict A", "never-evict B", "never-evict A",
                                        "x: share a <= 5%", "X: share a <= 6%"};
    for (size_t i = 0; i < COUNT_OF(lines); i++)
        add_guard(lines[i]);
    must(session_add_guard(bench.session, "x: share a <= 7%", true, &bench.error));
    Text text = {0};
    guards_unparse(&bench.session->guards, &text);
    assert_string_equal(text_finish(&text, &bench.arena),
                        "never-evict: never-evict A\nnever-evict-2: never-evict B\n"
                        "X: share a <= 6%\nx-2: share a <= 7%\n");
}

TEST(the_counter_example_is_a_step_of_the_trace)
{
    open_case("quota-moved-with-preemption");
    const Verdict *verdict = verdict_on("never-evict AcctGroup == \"a\" && JobStatus == 2");
    Events trace = {0};
    must(trace_record(bench.session->pool, &bench.session->staged, PLAN_DEFAULT_CYCLES, NULL,
                      &trace, &bench.error));
    size_t first = 0;
    while (trace.at[first].kind != EVENT_EVICT)
        first++;
    assert_int_equal(verdict->state, GUARD_BROKEN);
    assert_int_equal(verdict->step, first + 1);
    assert_int_equal(verdict->cycle, 2);
    assert_int_equal(verdict->job.proc, trace.at[first].job.proc);
    assert_int_equal(make_plan()->unedited->verdicts.list.at[0].state, GUARD_HOLDS);
    vec_free(&trace);
}

TEST(never_evict_reads_the_eviction)
{
    open_case("quota-moved-with-preemption");
    assert_int_equal(
        verdict_on("never-evict EvictedByGroup == \"b\" && EvictedFor == \"priority\"")->state,
        GUARD_BROKEN);
    assert_int_equal(verdict_on("never-evict EvictedAfter > 60")->state, GUARD_BROKEN);
    const Verdict *verdict = verdict_on("never-evict EvictedAfter > 3600");
    assert_true(verdict->state == GUARD_HOLDS && !verdict->vacuous);
    assert_true(verdict_on("never-evict AcctGruop == \"a\"")->vacuous);
    assert_true(verdict_on("share c <= 10%")->vacuous);
}

TEST(lost_hours_add_up)
{
    open_case("quota-moved-with-preemption");
    double lost = make_plan()->lost_core_hours;
    const Verdict *verdict = verdict_on(arena_format(&bench.arena, "lost-hours <= %f", lost * 0.9));
    assert_int_equal(verdict->state, GUARD_BROKEN);
    assert_int_equal(verdict->job.proc, make_plan()->caused.at[5].job.proc);
    assert_int_equal(verdict_on(arena_format(&bench.arena, "lost-hours <= %f", lost * 1.1))->state,
                     GUARD_HOLDS);
}

TEST(an_eviction_that_waits_for_retirement_counts)
{
    open_case("condo-retirement");
    set_knob(NULL, "NEGOTIATOR_CONSIDER_EARLY_PREEMPTION", "true");
    const Verdict *verdict = verdict_on("never-evict Machine == \"gpu2.example.org\"");
    assert_int_equal(verdict->state, GUARD_BROKEN);
    assert_contains(verdict->example, "retires on");
    assert_true(verdict->step > 0);
}

// The owner's job starts on the primary slot a moment before the guests leave.
TEST(a_breach_inside_a_cycle_counts)
{
    open_case("condo-backfill");
    const Verdict *verdict = verdict_on("at-most 8 true");
    assert_int_equal(verdict->state, GUARD_BROKEN);
    assert_contains(verdict->example, "9 such jobs run");
    Verdicts at_end = guards_check(&bench.session->guards, make_plan()->edited.pool);
    assert_int_equal(at_end.list.at[0].state, GUARD_HOLDS);
    verdicts_free(&at_end);
}

TEST(a_breach_that_the_pool_has_shows_at_once_and_can_be_mended)
{
    open_case("quota-moved-with-preemption");
    add_guard("share A <= 50%");
    Verdicts now = guards_check(&bench.session->guards, bench.session->pool);
    assert_int_equal(now.list.at[0].state, GUARD_BROKEN);
    assert_string_equal(now.list.at[0].example, "A has 75% of the pool (12 of 16 cores).");
    verdicts_free(&now);
    const Verdict *verdict = make_plan()->edited.verdicts.list.at;
    assert_true(verdict->state == GUARD_MENDED && verdict->broken_at_start && verdict->cycle == 2);
    assert_int_equal(make_plan()->unedited->verdicts.list.at[0].state, GUARD_BROKEN);
}

TEST(a_floor_is_broken_by_the_eviction_that_goes_under_it)
{
    open_case("quota-moved-with-preemption");
    assert_contains(verdict_on("share a >= 50%")->example, "so a has 43.75% of the pool");
    assert_int_equal(verdict_on("share a >= 37.5%")->state, GUARD_HOLDS);
}

TEST(a_floor_applies_only_while_there_is_demand)
{
    write_machine("node1", 4, "");
    write_jobs("running/01-ann", 1, "accounting_group = a");
    write_jobs("running/02-bob", 3, "accounting_group = ab");
    open_source(SOURCE_SCENARIO, bench.folder.path);
    assert_int_equal(verdict_on("share a >= 50%")->state, GUARD_HOLDS);
    const char *more =
        folder_write(&bench.folder, "more.sub", "executable = job\naccounting_group = a\nqueue\n");
    must(session_stage(bench.session, &(Edit){EDIT_SUBMIT, .name = more, .text = "ann"},
                       &bench.error));
    assert_string_equal(make_plan()->edited.verdicts.list.at[0].example,
                        "a has 25% of the pool (1 of 4 cores) while its jobs wait.");
}

static bool allows(const char *overrides, bool *forbidden)
{
    *forbidden = false;
    return session_guards_allow(bench.session, overrides, NULL, forbidden, &bench.error);
}

TEST(a_broken_guard_forbids_apply_unless_it_is_named)
{
    bool forbidden;
    open_case("quota-moved-with-preemption");
    assert_true(allows(NULL, &forbidden));
    add_guard("keep: never-evict true");
    add_guard("cheap: lost-hours <= 0");
    add_guard("fine: share b <= 70%");
    // One cycle is too few to show the evictions.
    assert_non_null(session_plan(bench.session, 1, NULL, NULL));
    assert_true(!allows(NULL, &forbidden) && forbidden);
    assert_true(!allows("keep", &forbidden) && forbidden);
    assert_contains(bench.error.cause, "breaks the guard cheap");
    assert_true(!allows("keep,cheep", &forbidden) && !forbidden);
    assert_true(allows("KEEP, cheap", &forbidden));
}

TEST(guards_beside_a_staged_file_share_its_fate)
{
    open_case("condo-static");
    add_guard("mine: lost-hours <= 100");
    folder_write(&bench.folder, GUARDS_FILE, "theirs: at-most 100 true\n");
    Edit edit = {EDIT_CONFIG, .name = folder_write(&bench.folder, "new.conf", "X_LIMIT = 1\n")};
    Session *session = bench.session;
    Changes changes = {0};
    must(session_stage(session, &edit, &bench.error));
    assert_int_equal(session->guards.count, 2);
    session_discard(session);
    assert_int_equal(session->guards.count, 1);
    must(session_stage(session, &edit, &bench.error) &&
         session_apply(session, &changes, &bench.error));
    changes_free(&changes);
    session_discard(session);
    assert_int_equal(session->guards.count, 2);
    must(session_undo(session, &changes, &bench.error));
    changes_free(&changes);
    assert_int_equal(session->guards.count, 1);
    folder_write(&bench.folder, GUARDS_FILE, "nonsense\n");
    assert_false(session_stage(session, &edit, &bench.error));
    assert_int_equal(session->staged.list.count, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BENCH_TEST(every_kind_parses_in_any_letter_case),
        BENCH_TEST(a_bad_guard_says_what_was_expected),
        BENCH_TEST(a_file_reads_the_same_with_any_line_ends),
        BENCH_TEST(a_bad_file_names_its_line_and_adds_nothing),
        BENCH_TEST(names_stay_distinct),
        BENCH_TEST(the_counter_example_is_a_step_of_the_trace),
        BENCH_TEST(never_evict_reads_the_eviction),
        BENCH_TEST(lost_hours_add_up),
        BENCH_TEST(an_eviction_that_waits_for_retirement_counts),
        BENCH_TEST(a_breach_inside_a_cycle_counts),
        BENCH_TEST(a_breach_that_the_pool_has_shows_at_once_and_can_be_mended),
        BENCH_TEST(a_floor_is_broken_by_the_eviction_that_goes_under_it),
        BENCH_TEST(a_floor_applies_only_while_there_is_demand),
        BENCH_TEST(a_broken_guard_forbids_apply_unless_it_is_named),
        BENCH_TEST(guards_beside_a_staged_file_share_its_fate),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
