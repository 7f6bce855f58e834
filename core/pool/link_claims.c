// Ties the claims that slot ads describe to the jobs that job ads describe.
#include "core/pool/ad_fields.h"
#include "core/pool/load.h"
#include "core/pool/policy.h"
#include "core/pool/records.h"

// As much of a job's ad as its slot tells.
static const Ad *stand_in_ad(Pool *pool, Eval *eval, const Slot *slot)
{
    const char *user = slot->claim.user, *account = pool->accounts.at[slot->claim.account].name;
    AdDraft draft = {.store = pool->store};
    ad_draft_set(&draft, NAME_User, value_string(user));
    ad_draft_set(&draft, NAME_Owner,
                 value_string(arena_span(&eval->scratch, user, strcspn(user, "@"))));
    if (slot->claim.names_group)
        ad_draft_set(&draft, NAME_AccountingGroup,
                     value_string(arena_span(&eval->scratch, account, strcspn(account, "@"))));
    if (slot->claim.group)
        ad_draft_set(&draft, NAME_AcctGroup, value_string(slot->claim.group));
    const Hardware *hardware = pool->machines.at[slot->machine].hardware;
    for (size_t i = 0; i < FIRST_CUSTOM_RESOURCE; i++)
        ad_draft_set(&draft, hardware->resources[i].names[FORM_REQUEST],
                     value_of_amount(slot->amounts.of[i]));
    return ad_draft_finish(&draft);
}

// False if the slot's ad does not give the job's id in full.
static bool read_job_key(const Pool *pool, Eval *eval, const Slot *slot, JobKey *key)
{
    const char *id = field_string(eval, slot->ad, NAME_JobId);
    char *dot = NULL;
    key->schedd = pool->schedds.at[slot->claim.schedd].name;
    key->cluster = id ? (int32_t)strtol(id, &dot, 10) : 0;
    if (dot && *dot)
        key->proc = (int32_t)strtol(dot + 1, NULL, 10);
    return dot && *dot;
}

static Id find_job(Pool *pool, Eval *eval, const Map *jobs, const Slot *slot, size_t *stand_ins)
{
    JobKey key = {.proc = (int32_t)*stand_ins};
    const MapEntry *entry =
        read_job_key(pool, eval, slot, &key) ? map_find(jobs, job_key_hash(key)) : NULL;
    if (entry && pool->jobs.at[entry->number].slot == NO_ID)
        return (Id)entry->number;
    ++*stand_ins;
    vec_push(&pool->jobs, (Job){.ad = stand_in_ad(pool, eval, slot),
                                .queued = slot->entered_state,
                                .entered_status = slot->entered_activity,
                                .cluster = key.cluster,
                                .proc = key.proc,
                                .universe = UNIVERSE_VANILLA,
                                .stand_in = true,
                                .schedd = slot->claim.schedd,
                                .account = slot->claim.account});
    return (Id)pool->jobs.count - 1;
}

static Cause cause_of_leaving(const Pool *pool, const Slot *slot)
{
    if (slot->waiting.user)
        return slot->waiting.rank > slot->claim.rank ? CAUSE_RANK : CAUSE_PRIORITY;
    if (machine_is_closing(&pool->machines.at[slot->machine]))
        return CAUSE_DRAIN;
    if (slot->activity != ACTIVITY_RETIRING && slot->state != STATE_PREEMPTING)
        return CAUSE_NONE;
    return ad_find(slot->ad, NAME_ResourceConflict) ? CAUSE_BACKFILL : CAUSE_POLICY;
}

void pool_begin_activation(Pool *pool, Eval *eval, Id id, int64_t started)
{
    Slot *slot = &pool->slots.at[id];
    Job *job = &pool->jobs.at[slot->claim.job];
    job->slot = id;
    job->started = slot->activation.started = started;
    slot->activation.active = true;
    slot->activation.shadow = pool->policy->schedds.at[job->schedd];
    SlotRecord machine = slot_record_internal(pool, id, eval);
    JobRecord ad = job_record(pool, slot->claim.job);
    slot->activation.vacate_time = whole_number(value_number_or(
        eval_attribute(eval, NAME_MachineMaxVacateTime, &machine.record, &ad.record), 0));
    double run_time =
        value_number_or(eval_attribute(eval, NAME_RunTime, &ad.record, &machine.record), -1);
    job->run_time = run_time >= 1 ? (int32_t)whole_number(run_time) : run_time >= 0;
}

static void link_slot(Pool *pool, Eval *eval, Id id, Id job)
{
    Slot *slot = &pool->slots.at[id];
    slot->claim.job = job;
    Cause leaving = cause_of_leaving(pool, slot);
    slot->activation = (Activation){
        .suspended_for = field_integer(eval, slot->ad, NAME_TotalJobSuspendTime, 0),
        .leaving = leaving,
        .preempt_was_true = leaving == CAUSE_POLICY || leaving == CAUSE_BACKFILL,
        .as_read = true,
    };
    if (slot->activity == ACTIVITY_SUSPENDED) {
        int64_t advertised = field_integer(eval, slot->ad, NAME_MyCurrentTime, pool->now);
        slot->activation.suspended_for = whole_number(
            (double)(slot->activation.suspended_for - (advertised - slot->entered_activity)));
    }
    // The two ads were not read at the same moment, and the slot's is the one that is charged.
    Job *row = &pool->jobs.at[job];
    if (row->status != JOB_TRANSFERRING)
        row->status = slot->activity == ACTIVITY_SUSPENDED ? JOB_SUSPENDED : JOB_RUNNING;
    pool_begin_activation(pool, eval, id,
                          field_integer(eval, slot->ad, NAME_JobStart, slot->entered_activity));
}

// Procs come in runs, so each entry of the map has a bit for each of 64.
static bool check_jobs_differ(const Pool *pool, Error *error)
{
    Map seen = {0};
    bool ok = true;
    for (Id id = 0; ok && id < pool->jobs.count; id++) {
        JobKey key = pool_job_key(pool, id), run = {key.schedd, key.cluster, key.proc / 64};
        uint64_t *procs = &map_insert(&seen, job_key_hash(run), NULL)->number;
        ok = !bitset_has(procs, (size_t)key.proc % 64) ||
             fail(error, "ad %u repeats the job %d.%d", id + 1, key.cluster, key.proc);
        bitset_add(procs, (size_t)key.proc % 64);
    }
    map_free(&seen);
    return ok;
}

static bool runs_job(const Slot *slot)
{
    return slot_is_claimed(slot) && slot->kind != SLOT_PARTITIONABLE &&
           slot->activity != ACTIVITY_IDLE && !slot->left_over;
}

static bool has_moved_on(Eval *eval, const Job *job, const Slot *slot)
{
    return job->started > field_integer(eval, slot->ad, NAME_JobStart, job->started) &&
           value_hash(eval_in_ad(eval, job->ad, NAME_RemoteHost)) !=
               value_hash(eval_in_ad(eval, slot->ad, NAME_Name));
}

// The jobs that slots name: their Ids by job_key_hash. Running jobs that no slot's ad shows
// where they now are go in `late`.
static Map index_named_jobs(const Pool *pool, Eval *eval, Ids *late)
{
    Map slots = {0}, jobs = {0};
    JobKey key;
    for (Id id = 0; id < pool->slots.count; id++)
        if (runs_job(&pool->slots.at[id]) && read_job_key(pool, eval, &pool->slots.at[id], &key))
            map_insert(&slots, job_key_hash(key), NULL)->number = id;
    for (Id id = 0; id < pool->jobs.count; id++) {
        const Job *job = &pool->jobs.at[id];
        uint64_t hash = job_key_hash(pool_job_key(pool, id));
        const MapEntry *named = map_find(&slots, hash);
        if (named)
            map_insert(&jobs, hash, NULL)->number = id;
        if (job_has_shadow(job) &&
            (!named || has_moved_on(eval, job, &pool->slots.at[named->number])))
            vec_push(late, id);
    }
    map_free(&slots);
    return jobs;
}

bool pool_link_claims(Pool *pool, Error *error)
{
    if (!check_jobs_differ(pool, error))
        return false;
    Eval eval = pool_eval(pool);
    Ids late = {0};
    Map jobs = index_named_jobs(pool, &eval, &late);
    pool_seat_late_starts(pool, &eval, &late);
    vec_free(&late);
    size_t stand_ins = 0;
    for (Id id = 0; id < pool->slots.count; id++) {
        const Slot *slot = &pool->slots.at[id];
        if (runs_job(slot) && !slot->activation.active)
            link_slot(pool, &eval, id, find_job(pool, &eval, &jobs, slot, &stand_ins));
        arena_clear(&eval.scratch);
    }
    if (stand_ins)
        pool_add_gap(pool,
                     "Running jobs whose ads were not read (%zu) are known only from their slots: "
                     "policy sees few of their attributes, and once evicted they do not return.",
                     stand_ins);
    eval_free(&eval);
    map_free(&jobs);
    return true;
}
