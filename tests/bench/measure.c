// measure SNAPSHOT [--plans | --why ROW]: times eyrie's core on a pool from tools/bench, and prints
// one JSON object.
#include <jansson.h>
#include <stdio.h>
#include <time.h>

#include "core/base/file.h"
#include "core/plan/why.h"
#include "core/source/session.h"

typedef struct {
    json_int_t matches;
    // Preemptions, by the group that gains the slot and by the one that loses it.
    json_t *gained, *lost;
} Matches;

static double seconds_on(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void note_since(json_t *figures, const char *name, clockid_t clock, double start)
{
    json_object_set_new(figures, name, json_real(seconds_on(clock) - start));
}

// getrusage would count the memory of the process that started this one.
static double peak_mib(void)
{
    Arena arena = {0};
    const char *status = file_read_text(&arena, "/proc/self/status", NULL);
    const char *peak = status ? strstr(status, "VmHWM:") : NULL;
    double kib = peak ? strtod(peak + strlen("VmHWM:"), NULL) : 0;
    arena_free(&arena);
    return kib / 1024;
}

static void count_one(json_t *counts, const char *group)
{
    json_object_set_new(counts, group,
                        json_integer(json_integer_value(json_object_get(counts, group)) + 1));
}

static void count_match(void *context, const Event *event, Engine *engine)
{
    (void)engine;
    Matches *matches = context;
    matches->matches += event->kind == EVENT_MATCH;
    if (event->kind == EVENT_MATCH && event->other_group) {
        count_one(matches->gained, event->group);
        count_one(matches->lost, event->other_group);
    }
}

// The schedds' and startds' part is timed too, although the negotiator's figure lacks it.
static void measure_cycle(const Pool *loaded, json_t *figures)
{
    Matches matches = {0, json_object(), json_object()};
    Pool *pool = pool_fork(loaded);
    double start = seconds_on(CLOCK_PROCESS_CPUTIME_ID);
    Engine *engine = engine_create(pool, &(EngineOptions){count_match, &matches, .still = true});
    engine_cycle(engine, 0);
    engine_free(engine);
    note_since(figures, "cycle", CLOCK_PROCESS_CPUTIME_ID, start);
    pool_free(pool);
    json_object_set_new(figures, "matches", json_integer(matches.matches));
    json_object_set_new(figures, "gained", matches.gained);
    json_object_set_new(figures, "lost", matches.lost);
}

static bool measure_plan(Session *session, const char *name, const char *knob, const char *value,
                         json_t *figures, Error *error)
{
    double start = seconds_on(CLOCK_MONOTONIC), cpu = seconds_on(CLOCK_PROCESS_CPUTIME_ID);
    bool ok = session_stage(session, &(Edit){EDIT_SET, NULL, knob, .text = value}, error) &&
              session_plan(session, PLAN_DEFAULT_CYCLES, NULL, error);
    note_since(figures, name, CLOCK_MONOTONIC, start);
    char *cpu_name = mem_format("%s_cpu", name);
    note_since(figures, cpu_name, CLOCK_PROCESS_CPUTIME_ID, cpu);
    free(cpu_name);
    return ok;
}

// The last in the queue that still waits at the end of the run.
static void choose_job(const Pool *pool, json_t *figures)
{
    Inquiry *inquiry = inquiry_create(pool, NULL, PLAN_DEFAULT_CYCLES, NULL, NULL);
    Reasons *reasons = why_all(inquiry, NULL, NULL);
    Id id = (Id)pool->jobs.count - 1;
    while (id && (!reasons_of(reasons, id) || reasons_of(reasons, id)->verdict == WHY_STARTS))
        id--;
    reasons_free(reasons);
    inquiry_free(inquiry);
    JobKey job = pool_job_key(pool, id);
    json_object_set_new(figures, "why_job", json_sprintf("%d.%d", job.cluster, job.proc));
    json_object_set_new(figures, "why_row", json_integer(id));
}

static bool measure_why(const Pool *pool, Id row, json_t *figures, Error *error)
{
    if (row >= pool->jobs.count)
        return fail(error, "there is no job in row %u", row);
    JobKey job = pool_job_key(pool, row);
    double start = seconds_on(CLOCK_MONOTONIC);
    Inquiry *inquiry = inquiry_create(pool, NULL, PLAN_DEFAULT_CYCLES, NULL, error);
    double ran = seconds_on(CLOCK_MONOTONIC);
    Why *why = inquiry ? why_job(inquiry, job, error) : NULL;
    note_since(figures, "why_run", CLOCK_MONOTONIC, start);
    note_since(figures, "why", CLOCK_MONOTONIC, ran);
    bool ok = why && why_find_remedy(why, inquiry, NULL, NULL, error);
    note_since(figures, "why_remedy", CLOCK_MONOTONIC, start);
    why_free(why);
    inquiry_free(inquiry);
    return ok;
}

static bool measure_plans(Session *session, json_t *figures, Error *error)
{
    choose_job(session->pool, figures);
    return measure_plan(session, "plan", "GROUP_QUOTA_DYNAMIC_physics", "0.30", figures, error) &&
           measure_plan(session, "replan", "GROUP_QUOTA_DYNAMIC_bio", "0.35", figures, error);
}

static bool measure(int count, char **words, json_t *figures, Error *error)
{
    double start = seconds_on(CLOCK_MONOTONIC);
    Session *session = session_open(&(Source){SOURCE_SNAPSHOT, .place = words[1]}, NULL, error);
    if (!session)
        return false;
    note_since(figures, "load", CLOCK_MONOTONIC, start);
    json_object_set_new(figures, "load_mib", json_real(peak_mib()));
    bool ok = true;
    if (count > 3) {
        ok = measure_why(session->pool, (Id)strtoul(words[3], NULL, 10), figures, error);
    } else {
        measure_cycle(session->pool, figures);
        ok = count == 2 || measure_plans(session, figures, error);
    }
    session_close(session);
    return ok;
}

int main(int count, char **words)
{
    if (count < 2) {
        fputs("usage: measure SNAPSHOT [--plans | --why ROW]\n", stderr);
        return 2;
    }
    mem_keep_freed();
    Error error = {0};
    json_t *figures = json_object();
    bool ok = measure(count, words, figures, &error);
    if (ok)
        json_dumpf(figures, stdout, JSON_REAL_PRECISION(4));
    else
        fprintf(stderr, "measure: %s\n", error.cause);
    json_decref(figures);
    error_clear(&error);
    return !ok;
}
