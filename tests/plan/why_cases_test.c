// Asks why of every idle job in every recorded case, and holds the answers against what real
// HTCondor did and logged.
#include "core/base/file.h"
#include "core/plan/why.h"
#include "tests/support/cases.h"
#include "tests/support/test.h"

typedef struct {
    const char *folder;
    Session *session;
    Inquiry *inquiry;
    Vec(Why *) answers; // by job; NULL unless it is idle
    Arena arena;
} Trial;

static size_t idle_jobs, waiting_jobs, remedies, logged_reasons, complaints;

#define complain(...) (print_error(__VA_ARGS__), print_error("\n"), complaints++)

// `schedd` and `submitter` may be NULL. NO_ID unless just one job fits.
static Id find_job(const Pool *pool, const char *name, const char *schedd, const char *submitter)
{
    char *dot;
    long cluster = strtol(name, &dot, 10), proc = strtol(dot + 1, NULL, 10);
    Id found = NO_ID;
    for (Id id = 0; id < pool->jobs.count; id++) {
        const Job *job = &pool->jobs.at[id];
        if (job->cluster != cluster || job->proc != proc ||
            (schedd && strcmp(schedd, pool->schedds.at[job->schedd].name) != 0) ||
            (submitter &&
             !string_has_prefix_nocase(submitter, pool->accounts.at[job->account].name)))
            continue;
        if (found != NO_ID)
            return NO_ID;
        found = id;
    }
    return found;
}

static void ask_all(Trial *trial)
{
    const Pool *pool = trial->session->pool;
    Reasons *reasons = why_all(trial->inquiry, NULL, NULL);
    for (Id id = 0; id < pool->jobs.count; id++) {
        const Reason *reason = reasons_of(reasons, id);
        assert_int_equal(reason != NULL, pool->jobs.at[id].status == JOB_IDLE);
        Why *why = reason ? why_job(trial->inquiry, pool_job_key(pool, id), NULL) : NULL;
        vec_push(&trial->answers, why);
        if (!reason)
            continue;
        assert_non_null(why);
        assert_non_null(why->answer);
        if (why->verdict != reason->verdict || strcmp(why->reason, reason->text) != 0)
            complain("%s: %s, but in short: %s", trial->folder, why->answer, reason->text);
        idle_jobs++;
    }
    reasons_free(reasons);
}

// Each cluster's idle jobs that really started, less those that are said to.
static void check_starts(Trial *trial)
{
    const Pool *pool = trial->session->pool;
    json_t *outcome = case_outcome(trial->folder), *cycle, *start;
    Map started = {0}, balance = {0};
    size_t i, n;
    json_array_foreach(json_object_get(outcome, "cycles"), i, cycle)
        json_array_foreach(json_object_get(cycle, "started"), n, start)
            map_insert(&started,
                       find_job(pool, json_string_value(json_object_get(start, "job")),
                                json_string_value(json_object_get(start, "schedd")), NULL),
                       NULL);
    for (Id id = 0; id < pool->jobs.count; id++)
        if (trial->answers.at[id])
            map_insert(&balance, (uint64_t)pool->jobs.at[id].cluster, NULL)->number +=
                (uint64_t)((map_find(&started, id) != NULL) -
                           (trial->answers.at[id]->verdict == WHY_STARTS));
    vec_each(job, &pool->jobs) {
        const MapEntry *entry = map_find(&balance, (uint64_t)job->cluster);
        if (entry && entry->number)
            complain("%s: cluster %d is off by %d", trial->folder, job->cluster,
                     (int)entry->number);
    }
    map_free(&started);
    map_free(&balance);
    json_decref(outcome);
}

static bool mentions(const Why *why, const char *words)
{
    vec_each(detail, &why->details)
        if (strstr(*detail, words))
            return true;
    vec_each(step, &why->funnel)
        if (strstr(step->test, words))
            return true;
    return strstr(why->answer, words) != NULL;
}

// The log lists the limits that any of the submitter's requests reached.
static bool includes(Trial *trial, const Why *why, const char *logged)
{
    const char *limit = "concurrency limit ";
    if (!string_has_prefix_nocase(logged, limit))
        return mentions(why, strstr(logged, "PREEMPTION_REQUIREMENTS") ? "PREEMPTION_REQUIREMENTS"
                                                                       : logged);
    Strings names = {0};
    string_split(&trial->arena, logged + strlen(limit), LIST_SEPARATORS, &names);
    bool any = false;
    vec_each(name, &names)
        any |= mentions(why, arena_format(&trial->arena, "%s%s ", limit, *name));
    vec_free(&names);
    return any;
}

static int start_cycle(const Why *why)
{
    vec_each(event, &why->events)
        if (event->kind == EVENT_START)
            return event->cycle;
    return 0;
}

static void check_log(Trial *trial)
{
    const char *path = arena_format(&trial->arena, "%s/negotiator.log", trial->folder);
    const char *log = file_read_text(&trial->arena, path, NULL);
    assert_non_null(log);
    Strings lines = {0};
    string_split(&trial->arena, log, "\n", &lines);
    // The log names a request by its first job, even once that one is matched.
    Id matched = 0;
    int cycle = 1;
    vec_each(line, &lines) {
        const char *count = strstr(*line, "(request count ");
        cycle += strstr(*line, "Finished Negotiation Cycle") != NULL;
        if (count)
            matched = (Id)strtol(count + strlen("(request count "), NULL, 10) - 1;
        const char *rejected = strstr(*line, "Rejected "), *logged = strstr(*line, ": ");
        if (!rejected || !logged || strstr(logged, "no match found"))
            continue;
        rejected += strlen("Rejected ");
        Id id = find_job(trial->session->pool, rejected, NULL, strchr(rejected, ' ') + 1);
        const Why *why = id == NO_ID || id + matched >= trial->answers.count
                             ? NULL
                             : trial->answers.at[id + matched];
        // A job that is rejected can still start in that cycle, on another's leftovers.
        if (why && why->verdict == WHY_STARTS && start_cycle(why) <= cycle)
            why = NULL;
        logged_reasons += why != NULL;
        if (why && !includes(trial, why, logged + 2))
            complain("%s: %s The log says%s", trial->folder, why->answer, logged);
    }
    vec_free(&lines);
}

static void check_funnel(const Trial *trial, const Why *why)
{
    if (why->verdict == WHY_STARTS || !why->funnel.count)
        return;
    waiting_jobs++;
    size_t binding = 0;
    for (size_t i = 1; i < why->funnel.count; i++) {
        const FunnelStep *step = &why->funnel.at[i];
        assert_int_equal(step[-1].left, step->left + step->dropped);
        binding += step->binds;
    }
    const FunnelStep *last = &why->funnel.at[why->funnel.count - 1];
    if (binding != 1 || !last->binds || last->left)
        complain("%s: nothing binds: %s", trial->folder, why->answer);
}

// A remedy that is all edits must start the job in a plan too.
static void check_remedy(Trial *trial, Id id)
{
    const Session *session = trial->session;
    JobKey key = pool_job_key(session->pool, id);
    Why *why = why_job(trial->inquiry, key, NULL);
    assert_true(why_find_remedy(why, trial->inquiry, NULL, NULL, NULL));
    remedies += why->remedy.change != NULL;
    if (why->remedy.change && why->remedy.edits.list.count == why->remedy.commands.count) {
        Edits edits = {0};
        vec_each(edit, &session->staged.list)
            edits_add(&edits, edit);
        vec_each(edit, &why->remedy.edits.list)
            edits_add(&edits, edit);
        Inquiry *inquiry = inquiry_create(session->pool, &edits, PLAN_DEFAULT_CYCLES, NULL, NULL);
        Why *after = why_job(inquiry, key, NULL);
        if (after->verdict != WHY_STARTS)
            complain("%s: %s, yet %s", trial->folder, why->remedy.change, after->answer);
        why_free(after);
        inquiry_free(inquiry);
        edits_free(&edits);
    }
    why_free(why);
}

static bool is_excused(Trial *trial)
{
    return strstr(file_read_text(&trial->arena, "tests/cases/excused.txt", NULL),
                  arena_format(&trial->arena, "\n%s snapshot\n", path_base(trial->folder))) != NULL;
}

// Not if jobs finished while it was recorded, or if the plan is known to differ by a tie.
static bool is_comparable(Trial *trial)
{
    json_t *outcome = case_outcome(trial->folder);
    bool has_cycles = json_object_get(outcome, "cycles") && !json_object_get(outcome, "advance");
    json_decref(outcome);
    return has_cycles && !is_excused(trial);
}

static void check_case(const char *folder)
{
    Trial trial = {.folder = folder};
    trial.session = case_open(&trial.arena, folder, SOURCE_SNAPSHOT, NULL);
    assert_non_null(trial.session);
    const Pool *pool = trial.session->pool;
    trial.inquiry = inquiry_create(pool, &trial.session->staged, PLAN_DEFAULT_CYCLES, NULL, NULL);
    ask_all(&trial);
    if (is_comparable(&trial)) {
        check_starts(&trial);
        check_log(&trial);
    }
    Ids clusters = {0};
    for (Id id = 0; id < pool->jobs.count; id++) {
        const Why *why = trial.answers.at[id];
        if (!why || why->verdict == WHY_STARTS)
            continue;
        check_funnel(&trial, why);
        if (ids_add_once(&clusters, (uint32_t)pool->jobs.at[id].cluster))
            check_remedy(&trial, id);
    }
    vec_each(why, &trial.answers)
        why_free(*why);
    vec_free(&trial.answers);
    vec_free(&clusters);
    inquiry_free(trial.inquiry);
    session_close(trial.session);
    arena_free(&trial.arena);
}

TEST(explains_every_idle_job)
{
    Arena arena = {0};
    Strings folders = {0};
    cases_list(&arena, &folders);
    vec_each(folder, &folders)
        check_case(*folder);
    print_message("%zu cases, %zu idle jobs, %zu funnels, %zu logged reasons, %zu remedies\n",
                  folders.count, idle_jobs, waiting_jobs, logged_reasons, remedies);

    vec_free(&folders);
    arena_free(&arena);
    assert_true(waiting_jobs && logged_reasons && remedies);
    assert_int_equal(complaints, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(explains_every_idle_job)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
