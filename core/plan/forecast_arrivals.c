#include "core/plan/forecast_arrivals.h"

#include <math.h>

#include "core/base/hash.h"
#include "core/pool/ad_fields.h"
#include "core/pool/records.h"

enum {
    SHORTEST_WINDOW = MINUTE,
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

typedef struct {
    Arrivals *arrivals;
    const Past *past;
    int64_t now;
    Map stream_ids, batch_ids;
    Map whole_ads; // by submitter: one that can be matched
    size_t jobs, unusable;
} Gathering;

// How much of the schedd's history tells of every submit, or 0 if too little does. A day or more
// is cut to whole days, so that the replay keeps the time of day.
static int64_t history_window(const Gathering *found, Id schedd)
{
    int64_t begins = found->past->history_begins[schedd], span = found->now - begins;
    if (!begins || span < SHORTEST_WINDOW)
        return 0;
    return span >= LONGEST_WINDOW ? LONGEST_WINDOW : span >= DAY ? span - span % DAY : span;
}

// A history that was cut down to a few attributes borrows an ad from the submitter's queue.
static void gather(Gathering *found, const PastJob *job, int64_t window)
{
    Arrivals *arrivals = found->arrivals;
    const Ad *ad = ad_find(job->ad, NAME_Requirements)
                       ? job->ad
                       : map_get(&found->whole_ads, (uintptr_t)job->submitter);
    found->unusable += !ad;
    if (!ad)
        return;
    uint64_t sender = hash_mix(hash_string(job->submitter), job->schedd);
    Id stream = map_number(&found->stream_ids, sender);
    if (stream == arrivals->streams.count)
        vec_push(&arrivals->streams, (Stream){sender, .window = window});
    uint64_t cluster = job->cluster < 0 ? (uint64_t)job->queued : (uint64_t)job->cluster;
    Id id = map_number(&found->batch_ids, hash_mix(sender, cluster));
    if (id == arrivals->batches.count)
        vec_push(
            &arrivals->batches,
            (Batch){{.schedd = job->schedd, .max_idle = MOST_IDLE}, stream, .queued = job->queued});
    Batch *batch = &arrivals->batches.at[id];
    if (!batch->size++)
        vec_push(&batch->arrival.jobs, as_submitted(arrivals->store, ad));
    found->jobs++;
}

static int compare_batches(const void *left, const void *right)
{
    const Batch *a = left, *b = right;
    return a->stream != b->stream ? COMPARE(a->stream, b->stream) : COMPARE(a->queued, b->queued);
}

// The variance of a ratio of sums, from how each batch departs from what the gap before it would
// bring at the mean rate. A clock's submits give little, and random ones a Poisson count's. A few
// can be even by luck, hence the first term.
static double rate_variance(const Batch *first, size_t count, int64_t window)
{
    double jobs = 0;
    for (size_t i = 0; i < count; i++)
        jobs += (double)first[i].size;
    double variance = pow((double)count, -3);
    int64_t previous = first[count - 1].queued - window;
    for (size_t i = 0; i < count; previous = first[i++].queued) {
        double gap = (double)(first[i].queued - previous) / (double)window;
        variance += pow((double)first[i].size / jobs - gap, 2);
    }
    return variance;
}

static void measure_streams(Arrivals *arrivals)
{
    vec_sort(&arrivals->batches, compare_batches);
    const Batch *batches = arrivals->batches.at;
    for (size_t first = 0, end = 0; first < arrivals->batches.count; first = end) {
        Stream *stream = &arrivals->streams.at[batches[first].stream];
        while (end < arrivals->batches.count && batches[end].stream == batches[first].stream)
            end++;
        stream->variance = rate_variance(&batches[first], end - first, stream->window);
    }
}

static void state_missing_history(const Gathering *found, const Pool *pool, Arena *arena,
                                  Text *sentence)
{
    size_t lacking = 0;
    int64_t begins = 0;
    for (Id schedd = 0; schedd < pool->schedds.count; schedd++) {
        int64_t own = found->past->history_begins[schedd];
        lacking += !history_window(found, schedd);
        begins = own && (!begins || own < begins) ? own : begins;
    }
    if (lacking < pool->schedds.count) {
        if (lacking)
            text_format(sentence, " Only the queue tells of %s with under a minute of history.",
                        format_count(arena, lacking, "schedd"));
    } else if (begins) {
        text_format(sentence,
                    " The history reaches back only %s, so that misses the jobs that have come "
                    "and gone.",
                    span_in_words(fmax(0, (double)(found->now - begins)), arena));
    } else {
        text_add(sentence, " Without a history, that misses the jobs that have come and gone.");
    }
}

static void state(const Gathering *found, const Pool *pool, Text *sentence)
{
    Arena arena = {0};
    int64_t window = 0;
    for (Id schedd = 0; schedd < pool->schedds.count; schedd++)
        window = history_window(found, schedd) > window ? history_window(found, schedd) : window;
    const char *span = span_in_words(window ? (double)window : DAY, &arena);
    if (found->jobs)
        text_format(sentence,
                    "The %zu jobs submitted in the last %s%s arrive again in the same pattern, "
                    "over and over (%.10g an hour).",
                    found->jobs, span, window ? "" : " that are still queued",
                    round(arrivals_per_second(found->arrivals) * HOUR * 10) / 10);
    else
        text_format(sentence, "No job arrives, since none %s submitted in the last %s.",
                    window ? "was" : "in the queue was", span);
    state_missing_history(found, pool, &arena, sentence);
    if (found->unusable)
        text_format(sentence, " %zu more cannot, since their ads lack Requirements.",
                    found->unusable);
    arena_free(&arena);
}

static void learn_batches(Gathering *found, const Pool *pool, Text *sentence)
{
    vec_each(job, &found->past->jobs)
        if (ad_find(job->ad, NAME_Requirements))
            map_insert(&found->whole_ads, (uintptr_t)job->submitter, NULL)->pointer =
                (void *)job->ad;
    vec_each(job, &found->past->jobs) {
        int64_t window = history_window(found, job->schedd), ago = found->now - job->queued;
        window = window ? window : DAY;
        if (job->queued && ago >= 0 && ago < window)
            gather(found, job, window);
    }
    measure_streams(found->arrivals);
    state(found, pool, sentence);
    map_free(&found->stream_ids);
    map_free(&found->batch_ids);
    map_free(&found->whole_ads);
}

void arrivals_learn(Arrivals *arrivals, const Pool *pool, const Past *past,
                    const Evidence *evidence, Text *sentence)
{
    *arrivals = (Arrivals){.store = store_create()};
    if (evidence->no_arrivals || (evidence->simulated && !pool->arrivals.count)) {
        text_add(sentence, "No job arrives.");
    } else if (evidence->simulated) {
        text_add(sentence, "Jobs arrive as the scenario says.");
        arrivals->scenario = true;
    } else {
        learn_batches(&(Gathering){arrivals, past, .now = evidence->observed_until}, pool,
                      sentence);
    }
}

void arrivals_free(Arrivals *arrivals)
{
    vec_each(batch, &arrivals->batches)
        vec_free(&batch->arrival.jobs);
    vec_free(&arrivals->batches);
    vec_free(&arrivals->streams);
    store_release(arrivals->store);
}

double arrivals_per_second(const Arrivals *arrivals)
{
    double rate = 0;
    vec_each(batch, &arrivals->batches)
        rate += (double)batch->size / (double)arrivals->streams.at[batch->stream].window;
    return rate;
}
