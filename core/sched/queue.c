#include "core/sched/queue.h"

#include "core/pool/ad_fields.h"
#include "core/pool/load.h"
#include "core/sched/autocluster.h"
#include "core/sched/state.h"

typedef struct {
    int64_t priorities[JOB_PRIORITY_COUNT];
    int32_t cluster, proc;
    Id job;
} SortKey;

static Queue *find_queue(Queues *queues, Id schedd, Id account)
{
    MapEntry *entry = map_insert(&queues->by_submitter, submitter_key(schedd, account), NULL);
    if (!entry->pointer) {
        entry->pointer = mem_zeroed(1, sizeof(Queue));
        vec_push(&queues->all, entry->pointer);
    }
    return entry->pointer;
}

void queues_fill(Engine *engine)
{
    queues_free(&engine->queues);
    Queue *queue = NULL;
    const Job *last = NULL;
    for (Id id = 0; id < engine->pool->jobs.count; id++) {
        const Job *job = engine_job(engine, id);
        engine->has_periodic_jobs |= job->periodic;
        if (!job_awaits_match(job))
            continue;
        if (!last || job->account != last->account || job->schedd != last->schedd)
            queue = find_queue(&engine->queues, job->schedd, job->account);
        last = job;
        vec_push(&queue->jobs, id);
        queue->stale = true;
    }
}

void queues_free(Queues *queues)
{
    vec_each(queue, &queues->all) {
        vec_free(&(*queue)->jobs);
        vec_free(&(*queue)->runs);
        free(*queue);
    }
    vec_free(&queues->all);
    map_free(&queues->by_submitter);
}

static SortKey key_of(Eval *eval, const Job *job, Id id)
{
    SortKey key = {.cluster = job->cluster, .proc = job->proc, .job = id};
    for (size_t i = 0; job->prioritized && i < JOB_PRIORITY_COUNT; i++)
        key.priorities[i] = field_integer(eval, job->ad, job_priority_names[i], 0);
    return key;
}

static SortKey sort_key(Engine *engine, Id id)
{
    return key_of(&engine->eval, engine_job(engine, id), id);
}

static int compare_keys(const void *left, const void *right)
{
    const SortKey *a = left, *b = right;
    for (size_t i = 0; i < JOB_PRIORITY_COUNT; i++)
        if (a->priorities[i] != b->priorities[i])
            return COMPARE(b->priorities[i], a->priorities[i]);
    return a->cluster != b->cluster ? COMPARE(a->cluster, b->cluster) : COMPARE(a->proc, b->proc);
}

inline bool queue_comes_before(Eval *eval, const Job *a, const Job *b)
{
    if (!a->prioritized && !b->prioritized)
        return a->cluster != b->cluster ? a->cluster < b->cluster : a->proc < b->proc;
    SortKey first = key_of(eval, a, NO_ID), second = key_of(eval, b, NO_ID);
    return compare_keys(&first, &second) < 0;
}

static void append(Engine *engine, Queue *queue, Id job)
{
    uint64_t autocluster = autocluster_of(engine, job);
    size_t at = queue->jobs.count;
    if (!queue->runs.count || queue->runs.at[queue->runs.count - 1].autocluster != autocluster)
        vec_push(&queue->runs, (Run){autocluster, at, at, .end = at});
    queue->runs.at[queue->runs.count - 1].end++;
    vec_push(&queue->jobs, job);
}

// Sorts the jobs after the first `sorted`, which are mostly few, and merges them in from the back.
static void sort_in(Engine *engine, Ids *jobs, size_t sorted)
{
    Vec(SortKey) keys = {0};
    for (size_t i = sorted; i < jobs->count; i++)
        vec_push(&keys, sort_key(engine, jobs->at[i]));
    vec_sort(&keys, compare_keys);
    while (keys.count) {
        Id last = keys.at[keys.count - 1].job, *place = &jobs->at[sorted + keys.count - 1];
        if (sorted && queue_comes_before(&engine->eval, engine_job(engine, last),
                                         engine_job(engine, jobs->at[sorted - 1]))) {
            *place = jobs->at[--sorted];
        } else {
            *place = last;
            keys.count--;
        }
    }
    vec_free(&keys);
}

static void refresh(Engine *engine, Queue *queue)
{
    Ids *jobs = &queue->jobs;
    size_t count = 0, sorted = 0;
    const Job *last = NULL;
    vec_each(id, jobs) {
        const Job *job = engine_job(engine, *id);
        if (!job_awaits_match(job))
            continue;
        sorted += sorted == count && (!last || !queue_comes_before(&engine->eval, job, last));
        last = job;
        jobs->at[count++] = *id;
    }
    jobs->count = count;
    sort_in(engine, jobs, sorted);
    jobs->count = queue->runs.count = 0;
    for (size_t i = 0; i < count; i++)
        if (!jobs->count || jobs->at[i] != jobs->at[jobs->count - 1])
            append(engine, queue, jobs->at[i]);
    queue->stale = false;
}

Queue *queue_of(Engine *engine, Id schedd, Id account)
{
    Queue *queue = find_queue(&engine->queues, schedd, account);
    if (queue->stale)
        refresh(engine, queue);
    return queue;
}

// A refused job goes back to where it was taken from, which spares sorting the queue again.
static bool put_back(Engine *engine, Queue *queue, Id job)
{
    uint64_t autocluster = engine_job(engine, job)->autocluster;
    Id *jobs = queue->jobs.at;
    vec_each(run, &queue->runs) {
        size_t at = run->autocluster == autocluster ? run->next : run->first;
        while (at > run->first && jobs[at - 1] != job)
            at--;
        if (at == run->first)
            continue;
        jobs[at - 1] = jobs[--run->next];
        SortKey key = sort_key(engine, job);
        for (at = run->next; at + 1 < run->end; at++) {
            SortKey after = sort_key(engine, jobs[at + 1]);
            if (compare_keys(&key, &after) < 0)
                break;
            jobs[at] = jobs[at + 1];
        }
        jobs[at] = job;
        vec_each(any, &queue->runs)
            any->found_protected = false;
        return true;
    }
    return false;
}

void queue_update(Engine *engine, Id id)
{
    const Job *job = engine_job(engine, id);
    Queue *queue = find_queue(&engine->queues, job->schedd, job->account);
    engine->has_periodic_jobs |= job->periodic;
    if (job_awaits_match(job) && !queue->stale && put_back(engine, queue, id))
        return;
    if (job_awaits_match(job))
        vec_push(&queue->jobs, id);
    queue->stale = true;
}

Id queue_take(Engine *engine, Queue *queue, Run *run)
{
    Id id = queue->jobs.at[run->next++];
    Job *job = engine_job(engine, id);
    job->matched = true;
    engine->jobs_placed[job->schedd]++;
    return id;
}
