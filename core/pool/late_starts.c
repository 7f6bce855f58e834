// The collector hears of a start seconds after the schedd does, and a large pool takes longer than
// that to read. So some jobs run on slots whose ads do not show them yet.
#include <math.h>

#include "core/base/hash.h"
#include "core/pool/ad_fields.h"
#include "core/pool/claim.h"
#include "core/pool/load.h"
#include "core/pool/policy.h"

// How long after a job's start its slot may yet be advertised without it.
enum { LONGEST_LAG = 10 };

// "slot1_4@host" is the fourth dynamic slot of "slot1@host".
static Id find_top(const Map *tops, const char *name, uint16_t *child_number, Arena *scratch)
{
    const MapEntry *top = map_find(tops, hash_string(name));
    const char *underscore = memrchr(name, '_', strcspn(name, "@"));
    *child_number = 0;
    if (!top && underscore) {
        char *rest;
        *child_number = (uint16_t)strtoul(underscore + 1, &rest, 10);
        top = map_find(tops, hash_string(arena_format(scratch, "%.*s%s", (int)(underscore - name),
                                                      name, rest)));
    }
    return top ? (Id)top->number : NO_ID;
}

// The parent's ad may be the newer, and lack the job's cores already.
static bool has_parted_with(const Pool *pool, Eval *eval, Id id, double cores)
{
    const Slot *parent = &pool->slots.at[id];
    const Resource *cpus = &pool->machines.at[parent->machine].hardware->resources[RESOURCE_CPUS];
    double missing = field_number(eval, parent->ad, cpus->names[FORM_TOTAL_SLOT], 0);
    startd_each_slot(other, pool, parent->machine)
        if (other == id || pool->slots.at[other].parent == id)
            missing -= pool->slots.at[other].amounts.of[RESOURCE_CPUS];
    return missing >= cores;
}

static Id split_off(Pool *pool, Eval *eval, Id parent_id, uint16_t number, const Ad *job)
{
    Slot *parent = &pool->slots.at[parent_id];
    const Hardware *hardware = pool->machines.at[parent->machine].hardware;
    Slot child = slot_child_of(pool, parent_id, number);
    for (size_t i = 0; i < hardware->resource_count; i++) {
        const Name *names = hardware->resources[i].names;
        double asked = field_number(eval, job, names[FORM_REQUEST], i == RESOURCE_CPUS);
        child.amounts.of[i] = fmax(field_number(eval, job, names[FORM_PROVISIONED], asked), 0);
    }
    if (!has_parted_with(pool, eval, parent_id, child.amounts.of[RESOURCE_CPUS]))
        for (size_t i = 0; i < hardware->resource_count; i++)
            parent->amounts.of[i] = fmax(parent->amounts.of[i] - child.amounts.of[i], 0);
    slot_take_assigned(hardware, eval, job, parent, &child);
    return pool_add_slot(pool, &child);
}

// Otherwise it is the job's ad that is out of date.
static bool is_later_news(Eval *eval, const Slot *slot, const Job *job)
{
    if (slot->activation.active || slot->left_over)
        return false;
    if (slot->kind == SLOT_PARTITIONABLE)
        return job->started + LONGEST_LAG >= field_integer(eval, slot->ad, NAME_MyCurrentTime, 0);
    if (slot_is_claimed(slot) && slot->activity != ACTIVITY_IDLE)
        return job->started > field_integer(eval, slot->ad, NAME_JobStart, slot->entered_activity);
    return job->started + (slot_is_claimed(slot) ? LONGEST_LAG : 0) >= slot->entered_activity;
}

// NO_ID if the job does not run in this pool, as far as can be told.
static Id find_seat(Pool *pool, Eval *eval, const Map *tops, const Job *job)
{
    const char *name = field_string(eval, job->ad, NAME_RemoteHost);
    uint16_t number;
    Id top = name ? find_top(tops, name, &number, &eval->scratch) : NO_ID, seat = top;
    if (top == NO_ID || (pool->slots.at[top].kind == SLOT_PARTITIONABLE) != (number > 0))
        return NO_ID;
    startd_each_slot(id, pool, pool->slots.at[top].machine)
        if (pool->slots.at[id].parent == top && pool->slots.at[id].child_number == number)
            seat = id;
    if (!is_later_news(eval, &pool->slots.at[seat], job))
        return NO_ID;
    return number && seat == top ? split_off(pool, eval, top, number, job->ad) : seat;
}

static void seat_job(Pool *pool, Eval *eval, Id id, Id job_id)
{
    Slot *slot = &pool->slots.at[id];
    const Job *job = &pool->jobs.at[job_id];
    const NegotiatorPolicy *policy = pool->policy->negotiator;
    const char *group =
        policy->groups[policy_group_of(policy, pool->accounts.at[job->account].name)].name;
    if (!slot_is_claimed(slot) || slot->claim.account != job->account)
        slot->entered_state = job->started;
    slot->waiting = NO_CLAIM;
    slot->claim = (Claim){.group = policy->group_count > 1 ? group : NULL,
                          .negotiating_group = group,
                          .account = job->account,
                          .schedd = job->schedd,
                          .job = job_id,
                          .since = slot->entered_state};
    claim_read_job(pool, eval, id, &slot->claim);
    slot->claim.reuse_rank = slot->claim.rank;
    slot->state = STATE_CLAIMED;
    slot->activity = ACTIVITY_BUSY;
    slot->entered_activity = job->started;
    pool_begin_activation(pool, eval, id, job->started);
}

static int compare_starts(const void *a, const void *b, void *pool)
{
    const Job *jobs = ((const Pool *)pool)->jobs.at;
    Id first = *(const Id *)a, second = *(const Id *)b;
    return jobs[first].started != jobs[second].started
               ? COMPARE(jobs[first].started, jobs[second].started)
               : COMPARE(first, second);
}

// In the order that they started, since an ad that knows of one knows of those before it.
void pool_seat_late_starts(Pool *pool, Eval *eval, Ids *jobs)
{
    if (!jobs->count)
        return;
    qsort_r(jobs->at, jobs->count, sizeof *jobs->at, compare_starts, pool);
    Map tops = {0};
    for (Id id = 0; id < pool->slots.count; id++)
        if (pool->slots.at[id].kind != SLOT_DYNAMIC)
            map_insert(&tops, hash_string(pool->slots.at[id].top_name), NULL)->number = id;
    vec_each(job, jobs) {
        Id seat = find_seat(pool, eval, &tops, &pool->jobs.at[*job]);
        if (seat != NO_ID)
            seat_job(pool, eval, seat, *job);
        arena_clear(&eval->scratch);
    }
    map_free(&tops);
}
