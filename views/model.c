#include "views/model.h"

#include <strings.h>

#include "core/base/hash.h"
#include "core/pool/factory.h"
#include "views/format.h"

Model *model_create(const Pool *pool)
{
    Model *model = mem_zeroed(1, sizeof *model);
    model->references = 1;
    model->pool = pool_fork(pool);
    return model;
}

Model *model_retain(Model *model)
{
    model->references++;
    return model;
}

void model_release(Model *model)
{
    if (!model || --model->references)
        return;
    census_free(&model->census);
    map_free(&model->job_ids);
    map_free(&model->slot_ids);
    reasons_free(model->reasons);
    pool_free(model->pool);
    free(model);
}

const Census *model_census(Model *model)
{
    if (!model->counted)
        model->census = census_take(model->pool);
    model->counted = true;
    return &model->census;
}

const char *job_key_id(JobKey key, Arena *arena)
{
    return arena_format(arena, "%d.%d", key.cluster, key.proc);
}

const char *job_key_word(const Pool *pool, JobKey key, Arena *arena)
{
    const char *id = job_key_id(key, arena);
    return pool->schedds.count > 1
               ? quote_argument(arena, arena_format(arena, "%s#%s", key.schedd, id))
               : id;
}

static Id id_at(const Map *ids, uint64_t key)
{
    const MapEntry *entry = map_find(ids, key);
    return entry ? (Id)entry->number : NO_ID;
}

Id model_find_job(Model *model, JobKey key)
{
    const Pool *pool = model->pool;
    if (!model->job_ids.count)
        for (Id id = 0; id < pool->jobs.count; id++)
            if (pool->jobs.at[id].status != JOB_GONE)
                map_insert(&model->job_ids, job_key_hash(pool_job_key(pool, id)), NULL)->number =
                    id;
    return id_at(&model->job_ids, job_key_hash(key));
}

static uint64_t slot_key_hash(SlotKey key)
{
    return hash_mix((uintptr_t)key.top_name, key.child_number);
}

Id model_find_slot(Model *model, SlotKey key)
{
    const Pool *pool = model->pool;
    if (!model->slot_ids.count)
        for (Id id = 0; id < pool->slots.count; id++)
            if (pool->slots.at[id].kind != SLOT_GONE)
                map_insert(&model->slot_ids, slot_key_hash(pool_slot_key(pool, id)), NULL)->number =
                    id;
    Id id = id_at(&model->slot_ids, slot_key_hash(key));
    key.child_number = 0;
    return id != NO_ID ? id : id_at(&model->slot_ids, slot_key_hash(key));
}

// A host may be given without its domain.
static bool names_host(const char *given, size_t length, const char *host)
{
    return !strncasecmp(given, host, length) && (!host[length] || host[length] == '.');
}

// "2" stands for the cluster's first job.
static bool parse_job_id(const char *id, long *cluster, long *proc)
{
    char *end;
    *cluster = strtol(id, &end, 10);
    *proc = -1;
    if (end > id && *end == '.')
        *proc = strtol(id = end + 1, &end, 10);
    return end > id && !*end;
}

bool model_find_unmade_job(const Model *model, const char *name, JobKey *key)
{
    const Pool *pool = model->pool;
    const char *mark = strrchr(name, '#');
    long cluster, proc;
    size_t found = 0;
    if (!parse_job_id(mark ? mark + 1 : name, &cluster, &proc))
        return false;
    vec_each(factory, &pool->factories) {
        const char *schedd = pool->schedds.at[factory->model.schedd].name;
        if (factory_owes(factory, cluster, proc) &&
            (!mark || names_host(name, (size_t)(mark - name), schedd))) {
            *key = (JobKey){schedd, (int32_t)cluster, (int32_t)proc};
            found++;
        }
    }
    return found == 1;
}

static bool find_job(const Pool *pool, const char *name, long cluster, long proc, Id *found,
                     Error *error)
{
    const char *mark = strrchr(name, '#');
    *found = NO_ID;
    for (Id id = 0; id < pool->jobs.count; id++) {
        const Job *job = &pool->jobs.at[id];
        if (job->status == JOB_GONE || job->cluster != cluster || (proc >= 0 && job->proc != proc))
            continue;
        const char *schedd = pool->schedds.at[job->schedd].name;
        if (mark && !names_host(name, (size_t)(mark - name), schedd))
            continue;
        if (*found == NO_ID)
            *found = id;
        else if (pool->jobs.at[*found].schedd != job->schedd)
            return fail(error, "several schedds have a job %s; name one, as in %s#%s", name, schedd,
                        mark ? mark + 1 : name);
    }
    return *found != NO_ID || fail(error, "there is no job %s", name);
}

static Id find_slot(const Pool *pool, const char *name, Arena *arena, Strings *names)
{
    for (Id machine = 0; machine < pool->machines.count; machine++) {
        machine_each_slot(id, pool, machine) {
            const char *slot = slot_key_name(pool_slot_key(pool, id), arena);
            if (names_host(name, strlen(name), slot) ||
                names_host(name, strlen(name), pool->machines.at[machine].name))
                return id;
            vec_push(names, format_host(arena, slot));
        }
    }
    return NO_ID;
}

bool model_find_subject(const Model *model, const char *name, Subject *subject, Error *error)
{
    const Pool *pool = model->pool;
    const NegotiatorPolicy *negotiator = pool->policy->negotiator;
    const char *mark = strrchr(name, '#');
    long cluster, proc;
    subject->kind = SUBJECT_JOB;
    if (parse_job_id(mark ? mark + 1 : name, &cluster, &proc))
        return find_job(pool, name, cluster, proc, &subject->id, error);
    *subject = (Subject){SUBJECT_GROUP, policy_find_group(negotiator, name)};
    if (subject->id != NO_ID)
        return true;
    Arena arena = {0};
    Strings names = {0};
    for (size_t i = 0; i < negotiator->group_count; i++)
        vec_push(&names, negotiator->groups[i].name);
    *subject = (Subject){SUBJECT_SLOT, find_slot(pool, name, &arena, &names)};
    if (subject->id == NO_ID)
        error_set(error, "there is no job, slot or group %s%s", name,
                  suggest_nearest(&arena, name, &names));
    vec_free(&names);
    arena_free(&arena);
    return subject->id != NO_ID;
}
