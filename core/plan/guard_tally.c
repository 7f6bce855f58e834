#include "core/plan/guard_tally.h"

#include "core/base/hash.h"

// By name, so that a guard means the same whatever GROUP_NAMES says.
bool guard_covers_submitter(const Guard *guard, const char *submitter)
{
    return submitter && string_has_prefix_nocase(submitter, guard->group) &&
           strchr(".@", submitter[strlen(guard->group)]);
}

bool guard_covers(const Guard *guard, Eval *eval, const Record *job, const char *submitter,
                  const Record *slot)
{
    if (guard->group)
        return guard_covers_submitter(guard, submitter);
    bool covered = !guard->jobs || value_is_true(eval_expr(eval, guard->jobs, job, slot));
    arena_clear(&eval->scratch);
    return covered;
}

// Like ==, it takes no heed of letter case.
static uint32_t bucket_of(Tally *tally, const char *machine, Value value)
{
    uint64_t key = value.type == VALUE_STRING ? hash_nocase(value.string, strlen(value.string))
                                              : value_hash(value);
    uint32_t id = map_number(&tally->bucket_ids, hash_mix(key, (uintptr_t)machine));
    if (id == tally->buckets.count)
        vec_push(&tally->buckets, (Bucket){0, machine, value_source(value, &tally->values)});
    return id;
}

static Value value_to_count_by(const Tally *tally, Eval *eval, const Record *job,
                               const Record *slot)
{
    if (!tally->guard->by)
        return value_undefined();
    Value value = eval_attribute(eval, tally->by, job, slot);
    return value.type != VALUE_UNDEFINED ? value : eval_attribute(eval, tally->by, slot, job);
}

const Bucket *tally_enter(Tally *tally, const Pool *pool, Eval *eval, Id id)
{
    const Guard *guard = tally->guard;
    SlotRecord slot = slot_record(pool, id, eval);
    JobRecord job = job_record(pool, slot.slot->claim.job);
    if (!guard_covers(guard, eval, &job.record, pool->accounts.at[job.job->account].name,
                      &slot.record))
        return NULL;
    Member member = {
        bucket_of(tally, guard->per_machine ? pool->machines.at[slot.slot->machine].name : NULL,
                  value_to_count_by(tally, eval, &job.record, &slot.record)),
        guard->group ? slot.slot->amounts.of[RESOURCE_CPUS] : 1};
    map_insert(&tally->member_ids, job_key_hash(pool_job_key(pool, slot.slot->claim.job)), NULL)
        ->number = tally->members.count;
    vec_push(&tally->members, member);
    tally->buckets.at[member.bucket].amount += member.amount;
    return &tally->buckets.at[member.bucket];
}

bool tally_leave(Tally *tally, JobKey job)
{
    const MapEntry *entry = map_find(&tally->member_ids, job_key_hash(job));
    if (!entry)
        return false;
    Member *member = &tally->members.at[entry->number];
    tally->buckets.at[member->bucket].amount -= member->amount;
    member->amount = 0;
    return true;
}

void tally_recount(Tally *tally, const Pool *pool, Eval *eval)
{
    const Guard *guard = tally->guard;
    double cores = pool_cores(pool);
    // A share reads nothing that changes while a job runs, so it only sheds those that have left.
    if (guard->group && cores == tally->pool_cores && tally->members.count <= 2 * pool->slots.count)
        return;
    tally_free(tally);
    tally->pool_cores = cores;
    tally->by = guard->by ? name_of(guard->by) : 0;
    tally->limit = guard->group ? guard->bound / 100 * tally->pool_cores : guard->bound;
    for (Id id = 0; id < pool->slots.count; id++)
        if (pool->slots.at[id].kind != SLOT_GONE && pool->slots.at[id].activation.active)
            tally_enter(tally, pool, eval, id);
}

Bucket tally_peak(const Tally *tally)
{
    Bucket peak = {0};
    vec_each(bucket, &tally->buckets)
        peak = bucket->amount > peak.amount ? *bucket : peak;
    return peak;
}

bool tally_is_out_of_bounds(const Tally *tally, const Bucket *bucket)
{
    const double rounding = 1e-6;
    return tally->guard->kind == GUARD_SHARE_FLOOR ? bucket->amount < tally->limit - rounding
                                                   : bucket->amount > tally->limit + rounding;
}

const char *tally_describe(const Tally *tally, const Bucket *bucket, Arena *arena)
{
    const Guard *guard = tally->guard;
    if (guard->group)
        return arena_format(arena, "%s has %.4g%% of the pool (%.10g of %.10g cores)", guard->group,
                            tally->pool_cores > 0 ? 100 * bucket->amount / tally->pool_cores : 0,
                            bucket->amount, tally->pool_cores);
    Text text = {0};
    text_format(&text, "%.0f such %s", bucket->amount,
                bucket->amount == 1 ? "job runs" : "jobs run");
    if (bucket->machine)
        text_format(&text, " on %s", bucket->machine);
    if (guard->by)
        text_format(&text, " with %s = %s", guard->by, bucket->value);
    return text_finish(&text, arena);
}

void tally_free(Tally *tally)
{
    vec_free(&tally->buckets);
    vec_free(&tally->members);
    map_free(&tally->bucket_ids);
    map_free(&tally->member_ids);
    arena_free(&tally->values);
}
