// Arrivals. A window of the past is played again and again, from a point that the seed picks, which
// keeps its bursts and its rhythm.
#include <math.h>

#include "core/base/hash.h"
#include "core/plan/forecast_workload.h"
#include "core/pool/ad_fields.h"
#include "core/pool/records.h"

enum {
    DAY = 86400,
    SHORTEST_WINDOW = 60,
    LONGEST_WINDOW = 7 * DAY,
    MOST_IDLE = 10000, // people stop submitting at some point, and memory is finite
};

// What running has written into an ad.
static const char *const dropped[] = {
    "ProcId",          "RemoteHost",          "LastRemoteHost",
    "JobStartDate",    "JobCurrentStartDate", "JobCurrentStartExecutingDate",
    "ShadowBday",      "CompletionDate",      "MemoryUsage",
    "ResidentSetSize", "LastVacateTime",      "NumHolds",
    "ExitCode"};
static const char *const zeroed[] = {"NumJobStarts",       "NumShadowStarts",     "JobRunCount",
                                     "NumRestarts",        "RemoteWallClockTime", "CommittedTime",
                                     "CumulativeSlotTime", "CurrentHosts"};

static const Ad *as_submitted(Store *store, const Ad *ad)
{
    AdDraft draft = {store, .parent = ad};
    for (size_t i = 0; i < COUNT_OF(dropped); i++)
        ad_draft_delete(&draft, name_of(dropped[i]));
    for (size_t i = 0; i < COUNT_OF(zeroed); i++)
        ad_draft_set(&draft, name_of(zeroed[i]), value_integer(0));
    ad_draft_set(&draft, NAME_JobStatus, value_integer(JOB_IDLE));
    return ad_draft_finish(&draft);
}

// By schedd. Every job that was submitted after the oldest end in a history is in that history or
// in the queue; of earlier ones, only the slow are. 0 where there is no history.
static int64_t *history_windows(Workload *workload, const Pool *pool, const SeenJobs *seen)
{
    int64_t *windows = arena_new(&workload->arena, int64_t, pool->schedds.count);
    vec_each(job, seen) {
        int64_t ago = workload->evidence.observed_until - job->left;
        ago = ago < LONGEST_WINDOW ? ago : LONGEST_WINDOW;
        if (job->left && ago >= SHORTEST_WINDOW && ago > windows[job->schedd])
            windows[job->schedd] = ago;
    }
    return windows;
}

typedef struct {
    Map batch_ids;
    Map whole_ads; // by submitter: one that can be matched
    size_t jobs, unusable;
    double per_day;
} Gathering;

// A history that was cut down to a few attributes borrows an ad from the submitter's queue.
static void gather(Workload *workload, Gathering *found, const SeenJob *job, int64_t window)
{
    const Ad *ad = ad_find(job->ad, NAME_Requirements)
                       ? job->ad
                       : map_get(&found->whole_ads, (uintptr_t)job->submitter);
    found->unusable += !ad;
    if (!ad)
        return;
    uint64_t key = hash_mix(hash_mix((uintptr_t)job->submitter, job->schedd),
                            job->cluster < 0 ? (uint64_t)job->queued : (uint64_t)job->cluster);
    uint32_t id = map_number(&found->batch_ids, key);
    if (id == workload->batches.count)
        vec_push(&workload->batches,
                 (Arrival){.schedd = job->schedd,
                           .next = workload->evidence.observed_until - job->queued,
                           .mean_interval = (double)window,
                           .max_idle = MOST_IDLE});
    Ads *jobs = &workload->batches.at[id].jobs;
    vec_push(jobs, jobs->count ? jobs->at[0] : as_submitted(workload->store, ad));
    found->jobs++;
    found->per_day += DAY / (double)window;
}

static void state(Workload *workload, const Gathering *found, int64_t window, Text *sentence)
{
    const char *span = workload_span(window ? (double)window : DAY, &workload->arena);
    if (found->jobs)
        text_format(sentence,
                    "The %zu jobs submitted in the last %s%s arrive again in the same pattern, "
                    "over and over (%.10g an hour).",
                    found->jobs, span, window ? "" : " that are still queued",
                    round(found->per_day / 2.4) / 10);
    else
        text_format(sentence, "No job arrives, since none %s submitted in the last %s.",
                    window ? "was" : "in the queue was", span);
    if (!window)
        text_add(sentence, " Without a history, that misses the jobs that have come and gone.");
    if (found->unusable)
        text_format(sentence, " %zu more cannot, since their ads lack Requirements.",
                    found->unusable);
}

static void learn_batches(Workload *workload, const Pool *pool, const SeenJobs *seen,
                          Text *sentence)
{
    const int64_t *windows = history_windows(workload, pool, seen);
    Gathering found = {0};
    int64_t longest = 0;
    vec_each(job, seen)
        if (ad_find(job->ad, NAME_Requirements))
            map_insert(&found.whole_ads, (uintptr_t)job->submitter, NULL)->pointer =
                (void *)job->ad;
    vec_each(job, seen) {
        int64_t window = windows[job->schedd] ? windows[job->schedd] : DAY;
        int64_t ago = workload->evidence.observed_until - job->queued;
        longest = windows[job->schedd] > longest ? windows[job->schedd] : longest;
        if (job->queued && ago >= 0 && ago < window)
            gather(workload, &found, job, window);
    }
    state(workload, &found, longest, sentence);
    map_free(&found.batch_ids);
    map_free(&found.whole_ads);
}

void workload_learn_arrivals(Workload *workload, const Pool *pool, const SeenJobs *seen,
                             Text *sentence)
{
    const Evidence *evidence = &workload->evidence;
    if (evidence->no_arrivals || (evidence->simulated && !pool->arrivals.count))
        text_add(sentence, "No job arrives.");
    else if (evidence->simulated)
        text_add(sentence, "Jobs arrive as the scenario says.");
    else
        learn_batches(workload, pool, seen, sentence);
}

static void add_at_random(Timetable *timetable, const Arrival *batch, uint64_t stream,
                          int64_t start, int64_t end)
{
    for (double time = (double)start + 1; batch->jobs.count && batch->mean_interval >= 1;) {
        time -= log(1 - random_fraction(&stream)) * batch->mean_interval;
        if (time >= (double)end)
            return;
        vec_push(timetable, (Due){(int64_t)time, timetable->count, batch});
    }
}

// `phase` is where in the window the replay begins, as a fraction.
static void add_replayed(Timetable *timetable, const Arrival *batch, double phase, int64_t start,
                         int64_t end)
{
    int64_t window = (int64_t)batch->mean_interval;
    int64_t first = (window - batch->next + (int64_t)(phase * (double)window)) % window;
    for (int64_t time = start + 1 + first; time < end; time += window)
        vec_push(timetable, (Due){time, timetable->count, batch});
}

static int compare_dues(const void *left, const void *right)
{
    const Due *a = left, *b = right;
    return a->time != b->time ? COMPARE(a->time, b->time) : COMPARE(a->place, b->place);
}

Timetable workload_timetable(const Workload *workload, uint64_t seed, const Arrival *own,
                             size_t own_count, int64_t end)
{
    Timetable timetable = {0};
    for (size_t i = 0; i < own_count && !workload->evidence.no_arrivals; i++)
        add_at_random(&timetable, &own[i], hash_mix(seed, i), workload->start, end);
    double phase = random_fraction(&seed);
    vec_each(batch, &workload->batches)
        add_replayed(&timetable, batch, phase, workload->start, end);
    vec_sort(&timetable, compare_dues);
    return timetable;
}
