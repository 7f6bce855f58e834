// Compares eyrie with what real HTCondor did in each recorded case, three ways: from the snapshot,
// from the snapshot with machines compared too, and from the config and submit files.
// tests/cases/excused.txt lists the comparisons that are known to differ, and why.
#include <stdio.h>

#include "core/base/file.h"
#include "tests/support/cases.h"

#define EXCUSED "tests/cases/excused.txt"

typedef struct {
    const char *name;
    SourceKind source;
    bool by_machine;
} Mode;

static const Mode modes[] = {{"snapshot", SOURCE_SNAPSHOT, false},
                             {"placement", SOURCE_SNAPSHOT, true},
                             {"scenario", SOURCE_SCENARIO, false}};

// One line for each job that something happened to, without its proc number.
typedef struct {
    Arena *arena;
    bool by_machine;
    Strings lines;
} Tally;

static void add(Tally *tally, const char *what, const char *schedd, long cluster,
                const char *machine)
{
    bool placed = machine && tally->by_machine;
    vec_push(&tally->lines, arena_format(tally->arena, "%s %s#%ld%s%s", what, schedd, cluster,
                                         placed ? " on " : "", placed ? machine : ""));
}

static void add_recorded(Tally *tally, const char *what, const json_t *jobs)
{
    size_t i;
    json_t *job;
    json_array_foreach(jobs, i, job) {
        const char *schedd = json_string_value(json_object_get(job, "schedd"));
        add(tally, what, schedd ? schedd : "ap.example.org",
            strtol(json_string_value(json_object_get(job, "job")), NULL, 10),
            json_string_value(json_object_get(job, "machine")));
    }
}

static void add_events(Tally *tally, const char *what, const Events *events, EventKind kind)
{
    bool placed = kind == EVENT_START || kind == EVENT_EVICT;
    vec_each(event, events)
        if (event->kind == kind)
            add(tally, what, event->job.schedd, event->job.cluster,
                placed ? event->slot.machine : NULL);
}

static void add_states(Tally *tally, const Pool *pool, bool running_too)
{
    for (Id id = 0; id < pool->jobs.count; id++) {
        const Job *job = &pool->jobs.at[id];
        const char *schedd = pool_job_key(pool, id).schedd;
        if (job->status == JOB_HELD || job->status == JOB_SUSPENDED)
            add(tally, job_status_name(job->status), schedd, job->cluster, NULL);
        if (running_too && job->slot != NO_ID)
            add(tally, "running", schedd, job->cluster, pool_slot_key(pool, job->slot).machine);
    }
}

static const char *cycle_label(Tally *tally, size_t index, const char *what)
{
    return arena_format(tally->arena, "cycle %zu %s", index + 1, what);
}

static void tally_recorded(Tally *tally, const json_t *outcome)
{
    static const char *const states[] = {"running", "finished", "held", "removed", "suspended"};
    const json_t *timed = json_object_get(outcome, "advance");
    for (size_t i = 0; i < COUNT_OF(states); i++)
        add_recorded(tally, states[i], json_object_get(timed ? timed : outcome, states[i]));
    size_t i;
    json_t *cycle;
    json_array_foreach(json_object_get(outcome, "cycles"), i, cycle) {
        add_recorded(tally, cycle_label(tally, i, "started"), json_object_get(cycle, "started"));
        add_recorded(tally, cycle_label(tally, i, "evicted"), json_object_get(cycle, "evicted"));
    }
    if (json_is_true(json_object_get(outcome, "settled")))
        vec_push(&tally->lines, "settled");
}

static bool tally_plan(Tally *tally, Session *session, bool states_too, Error *error)
{
    const Plan *plan = session_plan(session, PLAN_DEFAULT_CYCLES, NULL, error);
    if (!plan)
        return false;
    for (size_t i = 0; i < plan->edited.cycles.count; i++) {
        const PlanCycle *cycle = &plan->edited.cycles.at[i];
        add_events(tally, cycle_label(tally, i, "started"), &cycle->started, EVENT_START);
        add_events(tally, cycle_label(tally, i, "evicted"), &cycle->evicted, EVENT_EVICT);
    }
    if (plan->edited.settled)
        vec_push(&tally->lines, "settled");
    if (states_too) {
        add_states(tally, plan->edited.pool, false);
        add_events(tally, "removed", &plan->edited.effects, EVENT_REMOVE);
    }
    return true;
}

static bool tally_advance(Tally *tally, Session *session, const json_t *timed, Error *error)
{
    Changes changes = {0};
    bool applied = session_apply(session, &changes, error);
    changes_free(&changes);
    session_advance(session, json_integer_value(json_object_get(timed, "seconds")), NULL, NULL);
    add_states(tally, session->pool, true);
    add_events(tally, "finished", &session->recent, EVENT_FINISH);
    add_events(tally, "removed", &session->recent, EVENT_REMOVE);
    return applied;
}

static void describe_difference(Tally *real, Tally *ours, Text *text)
{
    vec_sort(&real->lines, string_order);
    vec_sort(&ours->lines, string_order);
    for (size_t r = 0, o = 0; r < real->lines.count || o < ours->lines.count;) {
        int order = r == real->lines.count   ? 1
                    : o == ours->lines.count ? -1
                                             : strcmp(real->lines.at[r], ours->lines.at[o]);
        if (order)
            text_format(text, "#   only %s: %s\n", order < 0 ? "HTCondor" : "eyrie",
                        order < 0 ? real->lines.at[r] : ours->lines.at[o]);
        r += order <= 0;
        o += order >= 0;
    }
}

// Returns what differs, which is empty if nothing does.
static const char *compare(Arena *arena, const char *folder, const Mode *mode)
{
    json_t *outcome = case_outcome(folder);
    const json_t *timed = json_object_get(outcome, "advance");
    bool by_machine =
        mode->by_machine && json_is_true(json_object_get(outcome, "placement_repeats"));
    Tally real = {arena, .by_machine = by_machine}, ours = real;
    Error error = {0};
    Text text = {0};
    Session *session = case_open(arena, folder, mode->source, &error);
    if (session &&
        (timed ? tally_advance(&ours, session, timed, &error)
               : tally_plan(&ours, session, json_object_get(outcome, "held") != NULL, &error))) {
        tally_recorded(&real, outcome);
        describe_difference(&real, &ours, &text);
    } else {
        text_format(&text, "#   %s:%d: %s\n", error.file ? error.file : "", error.line,
                    error.cause);
    }
    error_clear(&error);
    session_close(session);
    json_decref(outcome);
    vec_free(&real.lines);
    vec_free(&ours.lines);
    return text_finish(&text, arena);
}

int main(void)
{
    Arena arena = {0};
    Strings folders = {0};
    cases_list(&arena, &folders);
    const char *excuses = file_read_text(&arena, EXCUSED, NULL);
    size_t failed = 0;
    for (size_t i = 0; i < COUNT_OF(modes); i++) {
        size_t agreed = 0;
        vec_each(folder, &folders) {
            const char *name = path_base(*folder),
                       *difference = compare(&arena, *folder, &modes[i]);
            bool excused =
                excuses && strstr(excuses, arena_format(&arena, "\n%s %s\n", name, modes[i].name));
            // An excuse that is no longer needed fails too, so that the list stays true.
            bool ok = excused == (*difference != '\0');
            printf("%s - %s %s%s\n%s", ok ? "ok" : "not ok", name, modes[i].name,
                   excused ? " (listed in " EXCUSED ")" : "", ok ? "" : difference);
            agreed += !*difference;
            failed += !ok;
        }
        printf("# %s: %zu of %zu agree\n", modes[i].name, agreed, folders.count);
    }
    vec_free(&folders);
    arena_free(&arena);
    return failed > 0;
}
