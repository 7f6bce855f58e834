// Runs a plan's cycles, and keeps what the last one granted to each group and submitter.
#include <math.h>

#include "core/base/hash.h"
#include "core/plan/future.h"
#include "core/plan/why_parts.h"

bool job_key_equals(JobKey a, JobKey b)
{
    return a.cluster == b.cluster && a.proc == b.proc && a.schedd && b.schedd &&
           strcmp(a.schedd, b.schedd) == 0;
}

Id why_find_job(const Pool *pool, JobKey key)
{
    for (Id id = 0; id < pool->jobs.count; id++) {
        const Job *job = &pool->jobs.at[id];
        if (job->cluster == key.cluster && job->status != JOB_GONE &&
            job_key_equals(pool_job_key(pool, id), key))
            return id;
    }
    return NO_ID;
}

static uint64_t turns_key(const char *name, bool is_group)
{
    return (uintptr_t)name << 1 | is_group;
}

static uint64_t refusal_key(const char *submitter, uint64_t autocluster)
{
    return hash_mix((uintptr_t)submitter, autocluster);
}

static Turns *turns_of(Inquiry *inquiry, const char *name, bool is_group)
{
    MapEntry *entry = map_insert(&inquiry->turns, turns_key(name, is_group), NULL);
    if (!entry->pointer)
        entry->pointer = arena_new(&inquiry->arena, Turns, 1);
    return entry->pointer;
}

Turns inquiry_turns(const Inquiry *inquiry, const char *name, bool is_group)
{
    const Turns *turns = map_get(&inquiry->turns, turns_key(name, is_group));
    return turns ? *turns : (Turns){0};
}

const char *inquiry_refusal(const Inquiry *inquiry, const Job *job)
{
    const char *submitter = inquiry->future.pool->accounts.at[job->account].name;
    return map_get(&inquiry->refusals, refusal_key(submitter, job->autocluster));
}

const Event *inquiry_start(const Inquiry *inquiry, JobKey job)
{
    return map_get(&inquiry->starts, job_key_hash(job));
}

static void hear_turn(Turns *turns, const Event *event)
{
    turns->at_ceiling |= event->block == BLOCK_CEILING;
    if (turns->share == 0)
        turns->share = event->share;
    if (event->block)
        return;
    turns->had_turn = true;
    turns->limit = fmax(turns->limit, event->limit);
}

static void hear_setback(Inquiry *inquiry, const Event *event)
{
    vec_push(&inquiry->setbacks,
             (Setback){event->job, event->submitter, event->detail, event->autocluster,
                       event->cycle, event->block, inquiry->refused.count});
}

static void hear(void *context, const Event *event, Engine *engine)
{
    (void)engine;
    Inquiry *inquiry = context;
    switch (event->kind) {
    case EVENT_CYCLE:
        map_free(&inquiry->turns);
        map_free(&inquiry->refusals);
        arena_clear(&inquiry->arena);
        break;
    case EVENT_GROUP:
        hear_turn(turns_of(inquiry, event->group, true), event);
        break;
    case EVENT_SUBMITTER:
        hear_turn(turns_of(inquiry, event->submitter, false), event);
        break;
    case EVENT_MATCH:
        turns_of(inquiry, event->submitter, false)->matched = true;
        break;
    case EVENT_REFUSE:
        map_insert(&inquiry->refusals, refusal_key(event->submitter, event->autocluster), NULL)
            ->pointer = (void *)event->detail;
        hear_setback(inquiry, event);
        vec_push(&inquiry->refused, *event);
        break;
    case EVENT_REJECT:
        if (event->block > BLOCK_OVER_SHARE)
            hear_setback(inquiry, event);
        break;
    default:
        break;
    }
}

static Inquiry *run(const Pool *pool, FutureOptions options, Error *error)
{
    Inquiry *inquiry = mem_zeroed(1, sizeof *inquiry);
    *inquiry = (Inquiry){pool, options.edits, .max_cycles = options.max_cycles};
    options.hear = hear;
    options.context = inquiry;
    if (!future_run(pool, &options, &inquiry->future, error)) {
        inquiry_free(inquiry);
        return NULL;
    }
    vec_each(cycle, &inquiry->future.cycles) {
        vec_each(start, &cycle->started) {
            MapEntry *entry = map_insert(&inquiry->starts, job_key_hash(start->job), NULL);
            if (!entry->pointer)
                entry->pointer = start;
        }
    }
    return inquiry;
}

Inquiry *inquiry_create(const Pool *pool, const Edits *edits, int max_cycles, Progress *progress,
                        Error *error)
{
    return run(pool, (FutureOptions){edits, max_cycles, progress, .blame = BLAME_NEWS}, error);
}

Inquiry *inquiry_try(const Pool *pool, const Edits *edits, const Guards *guards, int max_cycles,
                     Progress *progress)
{
    return run(pool,
               (FutureOptions){edits, max_cycles, progress, .guards = guards, .blame = BLAME_NONE},
               NULL);
}

void inquiry_free(Inquiry *inquiry)
{
    if (!inquiry)
        return;
    future_free(&inquiry->future);
    map_free(&inquiry->starts);
    map_free(&inquiry->turns);
    map_free(&inquiry->refusals);
    vec_free(&inquiry->setbacks);
    vec_free(&inquiry->refused);
    arena_free(&inquiry->arena);
    free(inquiry);
}
