// Reads the history and the queue, and learns run times from them.
#include "core/plan/forecast_workload.h"

#include <math.h>

#include "core/base/hash.h"
#include "core/pool/ad_fields.h"
#include "core/pool/load.h"
#include "core/pool/records.h"

enum {
    MINUTE = 60,
    HOUR = 60 * MINUTE,
    DAY = 24 * HOUR,
    FEWEST_ENDED = 5, // to learn a kind of job from
    // Running jobs tell of run times only if there are enough, and the pool has not just started.
    FEWEST_AGES = 10,
    LEAST_MEDIAN_AGE = 10 * MINUTE,
};

typedef enum { KIND_CLUSTER, KIND_SUBMITTER, KIND_GROUP, KIND_ANY, KIND_COUNT } Kind;

const char *workload_span(double seconds, Arena *arena)
{
    if (seconds < 2 * MINUTE)
        return arena_format(arena, "%.0f seconds", seconds);
    if (seconds < 2 * HOUR)
        return arena_format(arena, "%.0f minutes", seconds / MINUTE);
    return seconds < 2 * DAY ? arena_format(arena, "%.2g hours", seconds / HOUR)
                             : arena_format(arena, "%.0f days", seconds / DAY);
}

// The group is read from the name, since the edits may change GROUP_NAMES.
static uint64_t kind_key(Kind kind, const SeenJob *job)
{
    const char *name = job->submitter, *dot = memrchr(name, '.', strcspn(name, "@"));
    uint64_t key = kind == KIND_CLUSTER     ? hash_mix(job->schedd, (uint32_t)job->cluster)
                   : kind == KIND_SUBMITTER ? hash_string(name)
                   : kind == KIND_GROUP     ? hash_nocase(name, dot ? (size_t)(dot - name) : 0)
                                            : 0;
    return hash_mix(key, kind);
}

// GlobalJobId is SCHEDD#CLUSTER.PROC#TIME. Jobs of a schedd that was not read go to the first.
static Id schedd_of(const Pool *pool, Eval *eval, const Ad *ad)
{
    const char *id = field_string(eval, ad, NAME_GlobalJobId);
    size_t length = id ? strcspn(id, "#") : 0;
    for (Id schedd = 0; length && schedd < pool->schedds.count; schedd++) {
        const char *name = pool->schedds.at[schedd].name;
        if (strncmp(name, id, length) == 0 && !name[length])
            return schedd;
    }
    return 0;
}

static double last_run(Eval *eval, const Ad *ad, int64_t left)
{
    int64_t started = field_integer(eval, ad, NAME_JobCurrentStartDate, 0);
    if (started <= 0 || started > left)
        return field_number(eval, ad, name_of("RemoteWallClockTime"), 0);
    return fmax(1, (double)(left - started) -
                       field_number(eval, ad, name_of("CommittedSuspensionTime"), 0));
}

// False if it is not a job that was matched and ran to its end.
static bool read_finished(const Pool *pool, Eval *eval, const Ad *ad, SeenJob *job)
{
    Id schedd = schedd_of(pool, eval, ad);
    const char *submitter = job_submitter_name(eval, ad, pool->policy->schedds.at[schedd]->domain);
    int64_t left = field_integer(eval, ad, name_of("CompletionDate"), 0);
    left = left > 0 ? left : field_integer(eval, ad, NAME_EnteredCurrentStatus, 0);
    Job row = {.universe = (uint8_t)field_integer(eval, ad, NAME_JobUniverse, UNIVERSE_VANILLA)};
    if (!submitter || left <= 0 || !job_is_matchable(&row) ||
        field_integer(eval, ad, NAME_JobStatus, JOB_COMPLETED) != JOB_COMPLETED)
        return false;
    *job = (SeenJob){ad,
                     intern(submitter),
                     schedd,
                     (int32_t)field_integer(eval, ad, NAME_ClusterId, -1),
                     field_integer(eval, ad, NAME_QDate, 0),
                     left,
                     last_run(eval, ad, left)};
    return job->ran > 0;
}

// A job that ended between the two readings is in both, and counts once.
static void see_history(const Pool *pool, const Ads *history, Map *known, SeenJobs *seen)
{
    Eval eval = pool_eval(pool);
    vec_each(ad, history) {
        SeenJob job = {0};
        bool added = read_finished(pool, &eval, *ad, &job);
        int32_t proc = (int32_t)field_integer(&eval, *ad, NAME_ProcId, -1);
        if (added && job.cluster >= 0 && proc >= 0)
            map_insert(known,
                       job_key_hash((JobKey){pool->schedds.at[job.schedd].name, job.cluster, proc}),
                       &added);
        if (added)
            vec_push(seen, job);
        arena_clear(&eval.scratch);
    }
    eval_free(&eval);
}

static void see_queue(const Pool *pool, const Map *known, SeenJobs *seen)
{
    for (Id id = 0; id < pool->jobs.count; id++) {
        const Job *job = &pool->jobs.at[id];
        if (job->status == JOB_GONE || job->status == JOB_REMOVED || job->status == JOB_HELD ||
            !job_is_matchable(job) || map_find(known, job_key_hash(pool_job_key(pool, id))))
            continue;
        int64_t age = job->slot == NO_ID ? 0 : slot_run_time(&pool->slots.at[job->slot], pool->now);
        vec_push(seen, (SeenJob){job->ad, pool->accounts.at[job->account].name, job->schedd,
                                 job->cluster, job->stand_in ? 0 : job->queued, 0, (double)age});
    }
}

static void learn_lifetimes(Workload *workload, const SeenJobs *seen)
{
    vec_each(job, seen) {
        for (Kind kind = job->cluster<0; job->ran> 0 && kind < KIND_COUNT; kind++) {
            MapEntry *entry = map_insert(&workload->lifetimes, kind_key(kind, job), NULL);
            if (!entry->pointer) {
                entry->pointer = arena_new(&workload->arena, Lifetimes, 1);
                vec_push(&workload->kinds, entry->pointer);
            }
            lifetimes_add(entry->pointer, job->ran, job->left);
        }
    }
    vec_each(lifetimes, &workload->kinds)
        lifetimes_estimate(*lifetimes);
}

static size_t count_with_run_time(const SeenJobs *seen)
{
    size_t count = 0;
    vec_each(job, seen)
        count += ad_find(job->ad, NAME_RunTime) != NULL;
    return count;
}

// Under lifetime_by_median, a pool in a steady state has that same median as its jobs' median age.
static const char *choose_median(Workload *workload, const Lifetimes *all)
{
    workload->median = workload->evidence.median_run_time;
    if (workload->median > 0)
        return "as asked";
    workload->median =
        all && all->seen.count >= FEWEST_AGES ? all->seen.at[all->seen.count / 2].seconds : 0;
    if (workload->median >= LEAST_MEDIAN_AGE)
        return "the median age of the running jobs, for want of a history";
    workload->median = HOUR;
    return "a guess, for want of a history";
}

static void state_run_times(Workload *workload, const SeenJobs *seen, Text *sentence)
{
    const Lifetimes *all =
        map_get(&workload->lifetimes, kind_key(KIND_ANY, &(SeenJob){.submitter = ""}));
    const char *grounds = choose_median(workload, all);
    size_t stated = count_with_run_time(seen);
    Arena *arena = &workload->arena;
    bool all_stated = stated && stated == seen->count;
    if (all_stated)
        text_add(sentence, "Run times are the jobs' own RunTime.");
    else if (all && all->ended >= FEWEST_ENDED)
        text_format(
            sentence,
            "Run times are drawn from the %zu finished jobs of the history (median %s): "
            "those of the same cluster, submitter or group, where %d or more have finished.",
            all->ended, workload_span(lifetimes_draw(all, 0, 0.5), arena), FEWEST_ENDED);
    else
        text_format(sentence,
                    "Run times have a median of %s (%s); four in five last from a third of that to "
                    "three times it.",
                    workload_span(workload->median, arena), grounds);
    if (stated && !all_stated)
        text_format(sentence,
                    " That is for jobs with no RunTime of their own; %zu of %zu have one.", stated,
                    seen->count);
    text_add(sentence, " An evicted job starts over.");
}

void workload_learn(Workload *workload, const Pool *pool, const Evidence *evidence, Arena *arena,
                    Strings *model)
{
    *workload = (Workload){*evidence, pool->now, .store = store_create()};
    SeenJobs seen = {0};
    Map known = {0};
    Text run_times = {0}, arrivals = {0};
    if (evidence->history)
        see_history(pool, evidence->history, &known, &seen);
    if (evidence->history && evidence->history->count && seen.count < FEWEST_ENDED)
        vec_push(model,
                 arena_format(arena,
                              "Only %zu of the history's %zu ads tell of a finished job's user, "
                              "start and end, which is too few to learn run times from.",
                              seen.count, evidence->history->count));
    see_queue(pool, &known, &seen);
    if (!(evidence->median_run_time > 0))
        learn_lifetimes(workload, &seen);
    state_run_times(workload, &seen, &run_times);
    workload_learn_arrivals(workload, pool, &seen, &arrivals);
    vec_push(model, text_finish(&run_times, arena));
    vec_push(model, text_finish(&arrivals, arena));
    map_free(&known);
    vec_free(&seen);
}

void workload_free(Workload *workload)
{
    vec_each(lifetimes, &workload->kinds)
        vec_free(&(*lifetimes)->seen);
    vec_free(&workload->kinds);
    map_free(&workload->lifetimes);
    vec_each(batch, &workload->batches)
        vec_free(&batch->jobs);
    vec_free(&workload->batches);
    store_release(workload->store);
    arena_free(&workload->arena);
}

// A cluster that arrives may have another number in the other future, but has the same time.
static uint64_t job_seed(const Workload *workload, uint64_t seed, const Pool *pool, const Job *job)
{
    uint64_t batch = job->queued > workload->start ? (uint64_t)job->queued : (uint32_t)job->cluster;
    const Value *owner = ad_find(job->ad, NAME_Owner);
    seed = hash_mix(seed, hash_string(pool->schedds.at[job->schedd].name));
    return hash_mix(hash_mix(hash_mix(seed, owner ? value_hash(*owner) : 0), batch),
                    (uint32_t)job->proc);
}

// A job that arrives has the ad, and so the ClusterId, of the one that it repeats.
static double draw(const Workload *workload, const Pool *pool, const Job *job, double age,
                   double chance)
{
    const Value *cluster = ad_find(job->ad, NAME_ClusterId);
    SeenJob like = {.submitter = pool->accounts.at[job->account].name,
                    .schedd = job->schedd,
                    .cluster = (int32_t)whole_number(cluster ? value_number_or(*cluster, 0) : 0)};
    for (Kind kind = 0; kind < KIND_COUNT; kind++) {
        const Lifetimes *lifetimes = map_get(&workload->lifetimes, kind_key(kind, &like));
        if (lifetimes && lifetimes->ended >= FEWEST_ENDED)
            return lifetimes_draw(lifetimes, age, chance);
    }
    return lifetime_by_median(workload->median, age, chance);
}

int32_t workload_run_time(const Workload *workload, uint64_t seed, const Pool *pool, Id id,
                          int64_t age)
{
    Eval eval = pool_eval(pool);
    JobRecord job = job_record(pool, id);
    SlotRecord slot = slot_record_internal(pool, job.job->slot, &eval);
    eval.random_state = job_seed(workload, seed, pool, job.job);
    double seconds;
    if (!value_to_number(eval_attribute(&eval, NAME_RunTime, &job.record, &slot.record), &seconds))
        seconds =
            draw(workload, pool, job.job, (double)age, 1 - random_fraction(&eval.random_state));
    eval_free(&eval);
    return (int32_t)whole_number(fmax(1, round(seconds)));
}
