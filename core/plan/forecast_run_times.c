#include "core/plan/forecast_run_times.h"

#include <math.h>

#include "core/base/hash.h"
#include "core/pool/ad_fields.h"
#include "core/pool/records.h"

enum {
    FEWEST_ENDED = 5, // to learn a kind of job from
    // Running jobs tell of run times only if there are enough, and the pool has not just started.
    FEWEST_AGES = 10,
    LEAST_MEDIAN_AGE = 10 * MINUTE,
};

typedef enum { KIND_CLUSTER, KIND_SUBMITTER, KIND_GROUP, KIND_ANY, KIND_COUNT } Kind;

// The group is read from the name, since the edits may change GROUP_NAMES.
static uint64_t kind_key(Kind kind, const PastJob *job)
{
    const char *name = job->submitter, *dot = memrchr(name, '.', strcspn(name, "@"));
    uint64_t key = kind == KIND_CLUSTER     ? hash_mix(job->schedd, (uint32_t)job->cluster)
                   : kind == KIND_SUBMITTER ? hash_string(name)
                   : kind == KIND_GROUP     ? hash_nocase(name, dot ? (size_t)(dot - name) : 0)
                                            : 0;
    return hash_mix(key, kind);
}

// NULL unless enough of that kind have ended.
static const Lifetimes *known_kind(const RunTimes *times, Kind kind, const PastJob *like)
{
    const MapEntry *entry = map_find(&times->kind_ids, kind_key(kind, like));
    const Lifetimes *lifetimes = entry ? &times->kinds.at[entry->number] : NULL;
    return lifetimes && lifetimes->ended >= FEWEST_ENDED ? lifetimes : NULL;
}

// A running job tells only of the time in which its end would have shown: not before its schedd's
// history began, nor after that was read, if the pool has been moved on since.
static void learn_lifetime(RunTimes *times, const Past *past, const PastJob *job, int64_t read_at)
{
    int64_t begins = past->history_begins[job->schedd];
    double watched = (double)((job->left ? job->left : read_at) - begins + 1);
    double ran = job->ran - (double)(job->left ? 0 : times->start - read_at);
    if (!(ran > 0) || !begins || watched <= 0)
        return;
    for (Kind kind = job->cluster < 0 ? KIND_SUBMITTER : KIND_CLUSTER; kind < KIND_COUNT; kind++) {
        Id id = map_number(&times->kind_ids, kind_key(kind, job));
        if (id == times->kinds.count)
            vec_push(&times->kinds, (Lifetimes){0});
        lifetimes_add(&times->kinds.at[id], (Lifetime){fmax(0, ran - watched), ran, job->left});
    }
}

static int compare_ages(const void *a, const void *b)
{
    return COMPARE(*(const double *)a, *(const double *)b);
}

// 0 if too few jobs run.
static double median_age(const Past *past)
{
    Vec(double) ages = {0};
    vec_each(job, &past->jobs)
        if (job->ran > 0 && !job->left)
            vec_push(&ages, job->ran);
    vec_sort(&ages, compare_ages);
    double median = ages.count >= FEWEST_AGES ? ages.at[ages.count / 2] : 0;
    vec_free(&ages);
    return median;
}

// Under lifetime_by_median, a pool in a steady state has that same median as its jobs' median age.
static const char *choose_median(RunTimes *times, const Past *past, double asked)
{
    times->median = asked;
    if (asked > 0)
        return "as asked";
    times->median = median_age(past);
    if (times->median >= LEAST_MEDIAN_AGE)
        return "the median age of the running jobs, for want of a history";
    times->median = HOUR;
    return "a guess, for want of a history";
}

static double outlast_all(Fate fate)
{
    return lifetime_by_median(fmax(1, fate.age), fate);
}

static double median_of(const Lifetimes *lifetimes)
{
    SurvivalCurve curve = lifetimes_estimate(lifetimes, 0);
    Fate fate = {0, 0.5};
    double median = survival_draw(&curve, &fate) ? fate.age : outlast_all(fate);
    vec_free(&curve);
    return median;
}

static const char *state(const RunTimes *times, const Past *past, const char *grounds, Arena *arena)
{
    const Lifetimes *all = known_kind(times, KIND_ANY, &(PastJob){.submitter = ""});
    Text sentence = {0};
    size_t stated = 0;
    vec_each(job, &past->jobs)
        stated += ad_find(job->ad, NAME_RunTime) != NULL;
    bool all_stated = stated && stated == past->jobs.count;
    if (stated && !all_stated)
        text_format(&sentence, "%zu of %zu jobs have their own RunTime. ", stated,
                    past->jobs.count);
    text_add(&sentence, stated && !all_stated ? "Other run times " : "Run times ");
    if (all_stated)
        text_add(&sentence, "are the jobs' own RunTime.");
    else if (all)
        text_format(&sentence,
                    "are drawn from the %zu finished jobs of the history (median %s): those of the "
                    "same cluster, submitter or group, where %d or more have finished.",
                    all->ended, span_in_words(median_of(all), arena), FEWEST_ENDED);
    else
        text_format(&sentence,
                    "have a median of %s (%s); four in five last from a third of that to three "
                    "times it.",
                    span_in_words(times->median, arena), grounds);
    text_add(&sentence, " An evicted job starts over.");
    return text_finish(&sentence, arena);
}

void run_times_learn(RunTimes *times, const Pool *pool, const Past *past, const Evidence *evidence,
                     Arena *arena, Strings *model)
{
    *times = (RunTimes){.start = pool->now};
    if (evidence->history && evidence->history->count && past->finished < FEWEST_ENDED)
        vec_push(model,
                 arena_format(arena,
                              "Only %zu of the history's %zu ads tell of a finished job's user, "
                              "start and end, which is too few to learn run times from.",
                              past->finished, evidence->history->count));
    if (!(evidence->median_run_time > 0))
        vec_each(job, &past->jobs)
            learn_lifetime(times, past, job, evidence->observed_until);
    const char *grounds = choose_median(times, past, evidence->median_run_time);
    vec_push(model, state(times, past, grounds, arena));
}

void run_times_free(RunTimes *times)
{
    vec_each(lifetimes, &times->kinds)
        vec_free(&lifetimes->seen);
    vec_free(&times->kinds);
    map_free(&times->kind_ids);
}

RunTimeDraws run_time_draws(const RunTimes *times, uint64_t seed)
{
    return (RunTimeDraws){times, seed, mem_zeroed(times->kinds.count, sizeof(SurvivalCurve))};
}

void run_time_draws_free(RunTimeDraws *draws)
{
    for (size_t id = 0; id < draws->times->kinds.count; id++)
        vec_free(&draws->curves[id]);
    free(draws->curves);
}

// NULL if too little is known of that kind.
static const SurvivalCurve *curve_for(RunTimeDraws *draws, Kind kind, const PastJob *like)
{
    const Lifetimes *lifetimes = known_kind(draws->times, kind, like);
    if (!lifetimes)
        return NULL;
    size_t id = (size_t)(lifetimes - draws->times->kinds.at);
    if (!draws->curves[id].count)
        draws->curves[id] = lifetimes_estimate(lifetimes, hash_mix(draws->seed, id));
    return &draws->curves[id];
}

// A job that arrives has the ad, and so the ClusterId, of the one that it repeats. One that
// outlasts all of its cluster so far goes on as its submitter's other jobs do.
static double draw(RunTimeDraws *draws, const Pool *pool, const Job *job, Fate fate)
{
    const Value *cluster = ad_find(job->ad, NAME_ClusterId);
    PastJob like = {.submitter = pool->accounts.at[job->account].name,
                    .schedd = job->schedd,
                    .cluster = (int32_t)whole_number(cluster ? value_number_or(*cluster, 0) : 0)};
    for (Kind kind = 0; kind < KIND_COUNT; kind++) {
        const SurvivalCurve *curve = curve_for(draws, kind, &like);
        if (curve && survival_draw(curve, &fate))
            return fate.age;
        if (curve && kind != KIND_CLUSTER)
            return outlast_all(fate);
    }
    return lifetime_by_median(draws->times->median, fate);
}

// A cluster that arrives may have another number in the other future, but has the same time.
static uint64_t job_seed(const RunTimeDraws *draws, const Pool *pool, const Job *job)
{
    uint64_t batch =
        job->queued > draws->times->start ? (uint64_t)job->queued : (uint32_t)job->cluster;
    const Value *owner = ad_find(job->ad, NAME_Owner);
    uint64_t seed = hash_mix(draws->seed, hash_string(pool->schedds.at[job->schedd].name));
    return hash_mix(hash_mix(hash_mix(seed, owner ? value_hash(*owner) : 0), batch),
                    (uint32_t)job->proc);
}

int32_t run_time_draw(RunTimeDraws *draws, const Pool *pool, Id id, int64_t age)
{
    Eval eval = pool_eval(pool);
    JobRecord job = job_record(pool, id);
    SlotRecord slot = slot_record_internal(pool, job.job->slot, &eval);
    eval.random_state = job_seed(draws, pool, job.job);
    double seconds;
    if (!value_to_number(eval_attribute(&eval, NAME_RunTime, &job.record, &slot.record), &seconds))
        seconds = draw(draws, pool, job.job,
                       (Fate){(double)age, 1 - random_fraction(&eval.random_state)});
    eval_free(&eval);
    return (int32_t)whole_number(fmax(1, round(seconds)));
}
