#include "core/sched/autocluster.h"

#include "core/base/hash.h"
#include "core/sched/state.h"

typedef struct {
    Ids *significant;
    Ids unscoped; // read from the job only if a slot lacks them
} Found;

static void add_references(Engine *engine, const Expr *expr, Found *found)
{
    if (!expr)
        return;
    const Reads *reads = reads_of(&engine->reads, expr);
    for (size_t i = 0; i < reads->reference_count; i++) {
        const Reference *reference = &reads->references[i];
        if (reference->scope != SCOPE_MY)
            ids_add_once(reference->scope == SCOPE_TARGET ? found->significant : &found->unscoped,
                         reference->name);
    }
}

static void add_slot_references(Engine *engine, Found *found)
{
    Map seen = {0};
    Attributes expressions = {0};
    vec_each(slot, &engine->pool->slots) {
        if (slot->kind == SLOT_GONE)
            continue;
        const Ad *edited = policy_of_slot(engine->pool->policy, slot)->advertised;
        expressions.count = 0;
        ad_new_expressions(slot->ad, &seen, &expressions);
        if (edited)
            ad_new_expressions(edited, &seen, &expressions);
        vec_each(attribute, &expressions)
            if (!is_device_list(engine->pool, slot, attribute->name))
                add_references(engine, attribute->value.expr, found);
    }
    vec_free(&expressions);
    map_free(&seen);
}

static bool some_slot_lacks(const Pool *pool, Name name)
{
    for (Id machine = 0; machine < pool->machines.count; machine++) {
        machine_each_slot(id, pool, machine) {
            if (!slot_as_read(pool, &pool->slots.at[id], name))
                return true;
            if (!name_filter_may_have(&pool->machines.at[machine].varying, name))
                break;
        }
    }
    return false;
}

bool autoclusters_ignore(const NegotiatorPolicy *negotiator, Name name)
{
    vec_each(listed, &negotiator->insignificant)
        if (strcasecmp(*listed, name_text(name)) == 0)
            return true;
    return name == NAME_JobCurrentStartDate || name == NAME_TotalJobRunTime ||
           name == NAME_RemoteUser || name == NAME_RemoteOwner || name == NAME_LastHeardFrom;
}

static int compare_names(const void *a, const void *b)
{
    return COMPARE(*(const Name *)a, *(const Name *)b);
}

static void find_significant(Engine *engine)
{
    const NegotiatorPolicy *negotiator = engine->pool->policy->negotiator;
    Ids read = {0};
    Found found = {&read, {0}};
    add_slot_references(engine, &found);
    add_references(engine, negotiator->preemption_requirements, &found);
    add_references(engine, negotiator->preemption_rank, &found);
    add_references(engine, negotiator->pre_job_rank, &found);
    add_references(engine, negotiator->post_job_rank, &found);
    vec_each(name, &found.unscoped)
        if (some_slot_lacks(engine->pool, *name))
            ids_add_once(&read, *name);
    found.unscoped.count = 0;
    add_references(engine, negotiator->job_constraint, &found);
    vec_each(name, &found.unscoped)
        ids_add_once(&read, *name);

    static const Name always[] = {NAME_Requirements, NAME_Rank, NAME_ConcurrencyLimits};
    for (size_t i = 0; i < COUNT_OF(always); i++)
        ids_add_once(&read, always[i]);
    vec_each(name, &read)
        if (!autoclusters_ignore(negotiator, *name))
            vec_push(&engine->pool->significant, *name);
    vec_sort(&engine->pool->significant, compare_names);
    vec_free(&read);
    vec_free(&found.unscoped);
}

void autoclusters_prepare(Engine *engine)
{
    Pool *pool = engine->pool;
    if (!pool->significant.count)
        find_significant(engine);
    const Ids *names = &engine->pool->significant;
    uint64_t rule = hash_bytes(names->at, names->count * sizeof *names->at);
    if (rule != pool->autocluster_rule)
        vec_each(job, &pool->jobs)
            job->autocluster = 0;
    pool->autocluster_rule = rule;
}

// An attribute that is an expression brings in the job's own attributes that it reads.
OUT_OF_LINE static uint64_t find_autocluster(Engine *engine, Id id)
{
    Job *job = engine_job(engine, id);
    Ids *names = &engine->closure;
    // Neighbours are mostly of one submit. `names` is still the last job's.
    const Job *last = &engine->last_classed;
    if (last->ad && (last->steady || !job->changed) && ads_surely_agree(job->ad, last->ad, names)) {
        job->steady = last->steady;
        return job->autocluster = last->autocluster;
    }
    JobRecord record = job_record(engine->pool, id);
    names->count = 0;
    vec_each(name, &engine->pool->significant)
        vec_push(names, *name);
    uint64_t hash = 0;
    for (size_t i = 0; i < names->count; i++) {
        Value value;
        if (!record.record.find(&record.record, names->at[i], &engine->eval.scratch, &value))
            continue;
        hash = hash_mix(hash + i, value_hash(value));
        const Reads *reads = value.type == VALUE_EXPR ? reads_of(&engine->reads, value.expr) : NULL;
        for (size_t n = 0; reads && n < reads->reference_count; n++)
            if (reads->references[n].scope != SCOPE_TARGET)
                ids_add_once(names, reads->references[n].name);
    }
    bool by_row = false, by_history = false;
    vec_each(name, names) {
        by_row |= job_row_holds(*name);
        by_history |= job_history_holds(*name) || *name == NAME_ServerTime;
    }
    job->steady = !by_row && !by_history;
    job->autocluster = hash | 1;
    engine->last_classed = by_row || (by_history && job->changed) ? (Job){0} : *job;
    return job->autocluster;
}

uint64_t autocluster_of(Engine *engine, Id id)
{
    uint64_t known = engine_job(engine, id)->autocluster;
    return known ? known : find_autocluster(engine, id);
}

void autoclusters_assign(Pool *pool)
{
    Engine engine = {pool, .eval = pool_eval(pool)};
    autoclusters_prepare(&engine);
    for (Id id = 0; id < pool->jobs.count; id++) {
        if (job_awaits_match(&pool->jobs.at[id]) || pool->jobs.at[id].slot != NO_ID)
            autocluster_of(&engine, id);
        arena_clear(&engine.eval.scratch);
    }
    vec_free(&engine.closure);
    reads_cache_free(&engine.reads);
    eval_free(&engine.eval);
}
