// Forecasts against what real HTCondor daemons went on to do; tools/cases/record-forecast made
// these.
#include "tests/plan/workbench.h"

#include <math.h>

#include "core/base/file.h"
#include "core/base/hash.h"
#include "core/pool/ad_fields.h"
#include "core/source/session_forecast.h"

enum { GROUPS = 2 }; // a and b

typedef struct {
    const char *name;
    int64_t seconds;
    double used[GROUPS]; // core-seconds
} Recording;

static Recording open_recording(const char *folder)
{
    Arena *arena = &bench.arena;
    open_source(SOURCE_SNAPSHOT, arena_format(arena, "%s/snapshot", folder));
    Edit change = {EDIT_CONFIG, .name = arena_format(arena, "%s/change.conf", folder)};
    must(session_stage(bench.session, &change, &bench.error));
    json_t *used = json_load_file(arena_format(arena, "%s/used.json", folder), 0, NULL);
    Recording recording = {.name = path_base(folder)};
    json_int_t seconds = 0;
    assert_int_equal(json_unpack(used, "{sI s{sF sF}}", "seconds", &seconds, "core_seconds", "a",
                                 &recording.used[0], "b", &recording.used[1]),
                     0);
    recording.seconds = seconds;
    json_decref(used);
    return recording;
}

static void assert_within(const Recording *recording, double figure, double real, double fraction)
{
    if (!(fabs(figure - real) <= real * fraction))
        fail_msg("%s: %.0f core-seconds were used, not %.0f", recording->name, real, figure);
}

// On 12 cores two real runs can differ by more than a tenth in each group's part. docs/forecast.md
// explains the one larger pool that is missed.
static double tolerance(const Recording *recording)
{
    return pool_cores(bench.session->pool) <= 12          ? 0.5
           : !strcmp(recording->name, "slow-arrivals-24") ? 0.2
                                                          : 0.1;
}

static void check_forecast(const Recording *recording)
{
    ForecastRequest request = {.seconds = recording->seconds, .seeds = 4};
    Forecast *forecast = session_forecast(bench.session, request, NULL, NULL, &bench.error);
    must(forecast);
    const Outlook *outlook = &forecast->edited;
    assert_int_equal(outlook->parties.count, GROUPS);
    assert_within(recording, outlook->whole.of[MEASURE_CORE_HOURS].mean * 3600,
                  recording->used[0] + recording->used[1], 0.1);
    for (size_t i = 0; i < GROUPS; i++)
        assert_within(recording, outlook->parties.at[i].of[MEASURE_CORE_HOURS].mean * 3600,
                      recording->used[i], tolerance(recording));
    forecast_free(forecast);
}

// The engine alone, given every job's true submit and run time.
typedef struct {
    Pool *pool;
    int64_t end;
    Map run_times;
    double used[GROUPS];
} Replay;

static int32_t true_run_time(void *context, Id id)
{
    const Replay *replay = context;
    const Job *job = &replay->pool->jobs.at[id];
    const MapEntry *entry =
        map_find(&replay->run_times, hash_mix((uint64_t)job->cluster, (uint64_t)job->proc));
    return entry ? (int32_t)entry->number : 0;
}

// Charges a job from now to the end, or takes that back.
static void charge(Replay *replay, const char *submitter, double cores)
{
    replay->used[*submitter == 'b'] += cores * (double)(replay->end - replay->pool->now);
}

static void hear(void *context, const Event *event, Engine *engine)
{
    (void)engine;
    if (event->kind == EVENT_START || event_is_departure(event))
        charge(context, event->submitter, event_is_departure(event) ? -event->cores : event->cores);
}

// Only b submits after the snapshot, and its jobs are all alike.
static const Ad *idle_job_of_b(Pool *pool)
{
    AdDraft draft = {.store = pool->store};
    vec_each(job, &pool->jobs)
        if (*pool->accounts.at[job->account].name == 'b' && !job->stand_in)
            draft.parent = job->ad;
    ad_draft_set(&draft, NAME_JobStatus, value_integer(JOB_IDLE));
    return ad_draft_finish(&draft);
}

static void read_true_jobs(Replay *replay, char *text)
{
    Pool *pool = replay->pool;
    const Ad *ad = idle_job_of_b(pool);
    for (; *text; text++) {
        uint64_t cluster = strtoull(text, &text, 10), proc = strtoull(text, &text, 10);
        int64_t queued = strtoll(text, &text, 10);
        map_insert(&replay->run_times, hash_mix(cluster, proc), NULL)->number =
            strtoull(text, &text, 10);
        if (cluster < (uint64_t)pool->schedds.at[0].next_cluster)
            continue;
        if (!proc)
            vec_push(&pool->arrivals,
                     (Arrival){.next = queued, .mean_interval = 1e18, .max_idle = SIZE_MAX});
        vec_push(&pool->arrivals.at[pool->arrivals.count - 1].jobs, ad);
    }
}

static void check_replay(const Recording *recording, char *true_jobs)
{
    Pool *pool = pool_fork(bench.session->edited);
    Replay replay = {pool, .end = pool->now + recording->seconds};
    read_true_jobs(&replay, true_jobs);
    vec_each(slot, &pool->slots) {
        if (slot->kind == SLOT_GONE || !slot->activation.active)
            continue;
        pool->jobs.at[slot->claim.job].run_time = true_run_time(&replay, slot->claim.job);
        charge(&replay, pool->accounts.at[slot->claim.account].name,
               slot->amounts.of[RESOURCE_CPUS]);
    }
    Engine *engine =
        engine_create(pool, &(EngineOptions){hear, &replay, .run_time = true_run_time});
    engine_advance(engine, recording->seconds);
    engine_free(engine);
    print_message("%s, replayed: a %+.1f%%, b %+.1f%%\n", recording->name,
                  100 * (replay.used[0] / recording->used[0] - 1),
                  100 * (replay.used[1] / recording->used[1] - 1));
    for (size_t i = 0; i < GROUPS; i++)
        assert_within(recording, replay.used[i], recording->used[i], tolerance(recording));
    vec_each(arrival, &pool->arrivals)
        vec_free(&arrival->jobs);
    map_free(&replay.run_times);
    pool_free(pool);
}

TEST(core_seconds_agree_with_real_pools)
{
    Arena *arena = &bench.arena;
    Strings folders = {0};
    size_t replays = 0;
    folder_list(arena, case_folder(arena, "forecasts"), &folders);
    vec_each(folder, &folders) {
        Recording recording = open_recording(*folder);
        check_forecast(&recording);
        char *true_jobs = file_read_text(arena, arena_format(arena, "%s/jobs.txt", *folder), NULL);
        replays += true_jobs != NULL;
        if (true_jobs)
            check_replay(&recording, true_jobs);
    }
    assert_true(replays > 0);
    vec_free(&folders);
}

int main(void)
{
    const struct CMUnitTest tests[] = {BENCH_TEST(core_seconds_agree_with_real_pools)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
