// Each case in recipes.tar.xz ran a recipe's output on real HTCondor. Beside a case's usual files
// it has `recipes`, the commands. Where their output is in change/, they looked at setup/. Where
// it needed a restart or new jobs, they looked at before/, and setup/ has it appended.
// tests/cases/agreement_test.c compares eyrie's plan with these recordings too.
#include "core/base/file.h"
#include "core/plan/host.h"
#include "core/plan/lint.h"
#include "tests/support/cases.h"
#include "tests/support/test.h"
#include "tui/command.h"

// `net` has the jobs that each cluster started and lost: "1: -4, 2: +4". No machine may start more
// than `most[N]` jobs of cluster N + 1, where that is given.
typedef struct {
    const char *name, *net;
    int most[4];
    size_t broken_guards;
} Wish;

static const Wish wishes[] = {
    {"condo-static", .net = "1: -4, 2: +4"},
    {"condo-static-handed-over", .net = "1: -3, 2: +3"},
    {"condo-static-members", .net = "1: -3, 3: +3"},
    {"condo-pslot-same-size", .net = "1: -4, 2: +4"},
    {"condo-pslot-backfill", .net = "1: -6, 2: +1"},
    {"condo-backfill-already", .net = "2: -2, 3: +2"},
    {"per-group-static", "1: +4, 2: +1", .most = {2}},
    {"per-group-static-three-groups", .net = "1: +2, 2: +2, 3: +2"},
    {"per-group-pslot", "1: +2, 2: +2, 3: +4", .most = {2, 2, 2}},
    {"per-user-static", .net = "3: +1"},
    {"per-user-pslot", .net = "2: +1, 3: +3"},
    {"profiles-static", "1: +2, 2: +4", .most = {1, 2}},
    {"profiles-static-running", "2: +1, 3: +4", .most = {0, 1, 2}},
    {"profiles-pslot", "1: +2, 2: +4, 3: +2", .most = {1, 2}},
    {"profiles-pslot-environment", .net = "1: +1, 2: +2, 3: +2"},
    {"profiles-pslot-reuse", .net = "2: +1"},
    {"profiles-backfill", .net = "1: -1, 2: +1", .broken_guards = 1}, // while the guest leaves
    {"profiles-two-pslots", .net = "2: +2"}, // falls short, as the recipe's note says
    {"protect-static-earlier-rule", .net = "2: -5, 3: +3, 4: +2"},
    {"protect-static", .net = "1: -10, 2: +6, 3: +4"},
    {"protect-static-graded-rank", .net = "2: -8, 3: +8"},
    {"protect-pslot", .net = "1: -10, 2: +6, 3: +4"},
    {"protect-pslot-large-jobs", .net = "1: -10, 2: +3, 3: +4"},
    {"short-long-static-only-long", .net = "1: +9"},
    {"short-long-static-both", .net = "1: +2, 2: +10"},
    {"short-long-pslot-only-long", .net = "1: +9"},
    {"short-long-pslot-both", .net = "1: +2, 2: +10"},
    {"short-long-other-groups", .net = "1: +1, 2: +3, 3: +2"},
};

typedef struct {
    const Wish *wish;
    const char *folder;
    bool has_before;
    Desk desk; // with the recipes staged
    Arena arena;
} Case;

static const char *path_in(Case *recorded, const char *part, const char *name)
{
    return arena_format(&recorded->arena, "%s/%s/%s", recorded->folder, part, name);
}

static const char *text_of(Case *recorded, const char *part, const char *name)
{
    const char *text = file_read_text(&recorded->arena, path_in(recorded, part, name), NULL);
    return text ? text : "";
}

static void run_line(Desk *desk, const char *line)
{
    Query query = {0};
    Reply reply;
    Error error = {0};
    reply_start(&reply);
    const Command *command = command_parse((Words){.line = line}, &query, &error);
    if (!command || !command->run(desk, &query, &reply, &error))
        fail_msg("%s: %s", line, error.cause);
    reply_free(&reply);
    query_free(&query);
}

static void stage_recipes(Case *recorded)
{
    const char *part = recorded->has_before ? "before" : "setup";
    Source source = {SOURCE_SCENARIO, .place = path_in(recorded, part, "")};
    recorded->desk.session = session_open(&source, NULL, NULL);
    assert_non_null(recorded->desk.session);
    Strings lines = {0};
    string_split(&recorded->arena, text_of(recorded, ".", "recipes"), "\n", &lines);
    vec_each(line, &lines)
        run_line(&recorded->desk, *line);
    vec_free(&lines);
}

static const char *without_comments(const char *text, Arena *arena)
{
    Strings lines = {0};
    Text rest = {0};
    string_split_trimmed(arena, text, "\n", &lines);
    vec_each(line, &lines)
        if (**line != '#')
            text_format(&rest, "%s\n", *line);
    vec_free(&lines);
    return text_finish(&rest, arena);
}

static void assert_same_statements(Case *recorded, const char *ours, const char *real)
{
    assert_string_equal(without_comments(ours, &recorded->arena),
                        without_comments(real, &recorded->arena));
}

static void check_config(Case *recorded, Host host)
{
    const Session *session = recorded->desk.session;
    const char *name =
        arena_format(&recorded->arena, "%s%s.conf", host.daemon == DAEMON_STARTD ? "startd/" : "",
                     host_name(session->pool, host));
    Text ours = {0};
    text_add(&ours, text_of(recorded, "before", name));
    vec_each(edit, &session->staged.list)
        if (edit->kind == EDIT_CONFIG && host_is_target(session->pool, host, edit->target))
            text_add(&ours, edit->text);
    assert_same_statements(recorded, text_finish(&ours, &recorded->arena),
                           text_of(recorded, recorded->has_before ? "setup" : "change", name));
}

static void check_files(Case *recorded)
{
    const Session *session = recorded->desk.session;
    for (size_t i = 0; i < host_count(session->pool); i++)
        check_config(recorded, host_at(session->pool, i));
    vec_each(edit, &session->staged.list)
        if (edit->kind == EDIT_MAP)
            assert_same_statements(recorded, edit->text, text_of(recorded, "setup", edit->name));
}

static void assert_lint_is_silent(const Session *session)
{
    Findings findings = lint_run(session->pool, session->edited);
    // The one note repeats what recipe protect says of itself.
    vec_each(finding, &findings.list)
        if (strcmp(finding->rule, "quota-overshoot") != 0)
            fail_msg("%s: %s", finding->rule, finding->problem);
    findings_free(&findings);
}

// On the real pool's own ads.
static void check_guards(Case *recorded)
{
    Session *session = case_open(&recorded->arena, recorded->folder, SOURCE_SNAPSHOT, NULL);
    assert_non_null(session);
    vec_each(guard, &recorded->desk.session->guards)
        assert_non_null(session_add_guard(session, guard->rule, false, NULL));
    const Plan *plan = session_plan(session, PLAN_DEFAULT_CYCLES, NULL, NULL);
    assert_true(plan->edited.verdicts.list.count > 0);
    assert_int_equal(verdicts_count(&plan->edited.verdicts, GUARD_BROKEN),
                     recorded->wish->broken_guards);
    session_close(session);
}

// How many of the cluster's jobs are in the list, on any machine if `machine` is NULL.
static int count_jobs(const json_t *jobs, long cluster, const char *machine)
{
    int count = 0;
    for (size_t i = 0; i < json_array_size(jobs); i++) {
        const json_t *job = json_array_get(jobs, i);
        count += strtol(json_string_value(json_object_get(job, "job")), NULL, 10) == cluster &&
                 (!machine || !strcmp(json_string_value(json_object_get(job, "machine")), machine));
    }
    return count;
}

// A timed case has only the jobs that were running at its end.
static int count_events(const json_t *outcome, const char *kind, long cluster, const char *machine)
{
    const json_t *cycles = json_object_get(outcome, "cycles");
    const json_t *running = json_object_get(json_object_get(outcome, "advance"), "running");
    int count = strcmp(kind, "started") == 0 ? count_jobs(running, cluster, machine) : 0;
    for (size_t i = 0; i < json_array_size(cycles); i++)
        count += count_jobs(json_object_get(json_array_get(cycles, i), kind), cluster, machine);
    return count;
}

static void check_outcome(Case *recorded)
{
    json_t *outcome = case_outcome(recorded->folder);
    Text net = {0};
    for (long cluster = 1; cluster <= (long)COUNT_OF(wishes->most); cluster++) {
        int started = count_events(outcome, "started", cluster, NULL),
            evicted = count_events(outcome, "evicted", cluster, NULL),
            most = recorded->wish->most[cluster - 1];
        if (started)
            text_format(&net, "%s%ld: +%d", net.length ? ", " : "", cluster, started);
        if (evicted)
            text_format(&net, "%s%ld: -%d", net.length ? ", " : "", cluster, evicted);
        vec_each(machine, &recorded->desk.session->pool->machines)
            assert_true(!most || count_events(outcome, "started", cluster, machine->name) <= most);
    }
    assert_string_equal(text_finish(&net, &recorded->arena), recorded->wish->net);
    json_decref(outcome);
}

static void recipe_did_what_was_asked(void **state)
{
    Case recorded = {.wish = *state};
    recorded.folder = case_folder(&recorded.arena,
                                  arena_format(&recorded.arena, "recipe-%s", recorded.wish->name));
    recorded.has_before = folder_exists(path_in(&recorded, "before", ""));
    stage_recipes(&recorded);
    check_files(&recorded);
    assert_lint_is_silent(recorded.desk.session);
    check_outcome(&recorded);
    check_guards(&recorded);
    desk_close(&recorded.desk);
    arena_free(&recorded.arena);
}

// Lint finds a trap in each of these cases. The recipe stands in for the case's own change.
static const char *const trapped[][2] = {
    {"condo-static-rank-added", "recipe condo bioinfo gpu1"},
    {"condo-static-owner-swapped", "recipe condo data gpu1"},
    {"condo-dynamic-too-big", "recipe condo data gpu2"},
    {"condo-backfill-open-primary", "recipe condo bioinfo gpu1"},
    {"pipelines-no-preemption", "recipe protect X=10,Y=7 Z"},
    {"short-long-only-long-static", "recipe short-long 75%"},
};

TEST(recipes_lead_out_of_the_traps)
{
    Arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(trapped); i++) {
        const char *folder = case_folder(&arena, trapped[i][0]);
        Desk desk = {.session = case_open(&arena, folder, SOURCE_SCENARIO, NULL)};
        Findings naive = lint_run(desk.session->pool, desk.session->edited);
        assert_true(naive.counts[LINT_WARNING] > 0);
        findings_free(&naive);
        session_discard(desk.session);
        run_line(&desk, trapped[i][1]);
        assert_lint_is_silent(desk.session);
        desk_close(&desk);
    }
    arena_free(&arena);
}

int main(void)
{
    struct CMUnitTest tests[COUNT_OF(wishes) + 1] = {
        [COUNT_OF(wishes)] = cmocka_unit_test(recipes_lead_out_of_the_traps)};
    for (size_t i = 0; i < COUNT_OF(wishes); i++)
        tests[i] = (struct CMUnitTest){wishes[i].name, recipe_did_what_was_asked,
                                       .initial_state = (void *)&wishes[i]};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
