#include "core/pool/pool.h"

#include "core/base/hash.h"
#include "core/pool/policy.h"

#define EACH_TABLE(action, pool) \
    (action(&(pool)->machines), action(&(pool)->slots), action(&(pool)->jobs), \
     action(&(pool)->schedds), action(&(pool)->accounts), action(&(pool)->groups), \
     action(&(pool)->miscounts), action(&(pool)->arrivals), action(&(pool)->significant), \
     action(&(pool)->vacant_slots), action(&(pool)->gaps), action(&(pool)->factories))

Pool *pool_create(Store *store, int64_t now)
{
    Pool *pool = mem_zeroed(1, sizeof *pool);
    pool->store = store_retain(store);
    pool->now = pool->next_cycle = pool->priorities_updated = now;
    return pool;
}

Pool *pool_fork(const Pool *pool)
{
    Pool *fork = mem_copy(pool, 1, sizeof *pool);
    store_retain(fork->store);
    policy_retain(fork->policy);
    EACH_TABLE(vec_unshare, fork);
    fork->account_ids = map_copy(&pool->account_ids);
    return fork;
}

void pool_free(Pool *pool)
{
    if (!pool)
        return;
    EACH_TABLE(vec_free, pool);
    map_free(&pool->account_ids);
    policy_release(pool->policy);
    store_release(pool->store);
    free(pool);
}

static void regroup(Pool *pool, const NegotiatorPolicy *negotiator)
{
    vec_each(account, &pool->accounts) {
        const char *group = negotiator->groups[policy_group_of(negotiator, account->name)].name;
        if (!account->group || account->group == group)
            continue;
        pool_miscount(pool, account->group)->excess += account->booked;
        pool_miscount(pool, group)->excess -= account->booked;
        account->group = group;
    }
}

void pool_set_policy(Pool *pool, const Policy *policy)
{
    policy_release(pool->policy);
    pool->policy = policy;
    pool->significant.count = 0;
    if (policy && policy->negotiator && policy->negotiator->group_count)
        regroup(pool, policy->negotiator);
}

void pool_add_gap(Pool *pool, const char *format, ...)
{
    Text text = {0};
    va_list args;
    va_start(args, format);
    text_vformat(&text, format, args);
    va_end(args);
    // Not interned, since a live pool's sentences have counts that keep changing.
    if (!strings_have_nocase(&pool->gaps, text_string(&text)))
        vec_push(&pool->gaps, store_string(pool->store, text_string(&text)));
    text_free(&text);
}

Id pool_account(Pool *pool, const char *name)
{
    Id id = map_number(&pool->account_ids, hash_string(name));
    if (id == pool->accounts.count)
        vec_push(&pool->accounts,
                 (Account){.name = intern(name), .real_priority = BEST_PRIORITY, .ceiling = -1});
    return id;
}

Id pool_find_account(const Pool *pool, const char *name)
{
    const MapEntry *entry = map_find(&pool->account_ids, hash_string(name));
    return entry ? (Id)entry->number : NO_ID;
}

Id pool_schedd(Pool *pool, const char *name)
{
    for (Id id = 0; id < pool->schedds.count; id++)
        if (strcmp(pool->schedds.at[id].name, name) == 0)
            return id;
    vec_push(&pool->schedds, (Schedd){intern(name), 1});
    return (Id)pool->schedds.count - 1;
}

const GroupMemory *pool_group_memory(const Pool *pool, const char *name)
{
    vec_each(memory, &pool->groups)
        if (memory->name == name)
            return memory;
    return NULL;
}

const Miscount *pool_find_miscount(const Pool *pool, const char *group)
{
    vec_each(miscount, &pool->miscounts)
        if (miscount->group == group)
            return miscount;
    return NULL;
}

Miscount *pool_miscount(Pool *pool, const char *group)
{
    const Miscount *known = pool_find_miscount(pool, group);
    if (!known)
        vec_push(&pool->miscounts, (Miscount){group, 0});
    return &pool->miscounts
                .at[known ? (size_t)(known - pool->miscounts.at) : pool->miscounts.count - 1];
}

Slot slot_child_of(const Pool *pool, Id parent_id, uint16_t number)
{
    const Slot *parent = &pool->slots.at[parent_id];
    return (Slot){.ad = parent->ad,
                  .top_name = parent->top_name,
                  .machine = parent->machine,
                  .parent = parent_id,
                  .type = parent->type,
                  .number = parent->number,
                  .child_number = number,
                  .kind = SLOT_DYNAMIC,
                  .state = STATE_UNCLAIMED,
                  .backfill = parent->backfill,
                  .entered_state = pool->now,
                  .entered_activity = pool->now,
                  .claim = NO_CLAIM,
                  .waiting = NO_CLAIM};
}

static bool comes_before(const Slot *a, const Slot *b)
{
    if (a->left_over != b->left_over)
        return b->left_over;
    return a->number != b->number ? a->number < b->number : a->child_number <= b->child_number;
}

Id pool_add_slot(Pool *pool, const Slot *slot)
{
    Slot added = *slot;
    Id id = (Id)pool->slots.count;
    if (pool->vacant_slots.count)
        id = pool->vacant_slots.at[--pool->vacant_slots.count];
    else
        vec_push(&pool->slots, added);
    Machine *machine = &pool->machines.at[added.machine];
    Id *link = &machine->first_slot;
    if (!pool->first_ad)
        pool->first_ad = added.ad;
    if (*link == NO_ID) {
        machine->first_ad = added.ad;
        ads_add_differences(pool->first_ad, added.ad, &pool->varying);
    }
    ads_add_differences(machine->first_ad, added.ad, &machine->varying);
    while (*link != NO_ID && comes_before(&pool->slots.at[*link], &added))
        link = &pool->slots.at[*link].next;
    added.next = *link;
    *link = id;
    pool->slots.at[id] = added;
    return id;
}

void pool_remove_slot(Pool *pool, Id id)
{
    Slot *slot = &pool->slots.at[id];
    Id *link = &pool->machines.at[slot->machine].first_slot;
    while (*link != id)
        link = &pool->slots.at[*link].next;
    *link = slot->next;
    slot->kind = SLOT_GONE;
    vec_push(&pool->vacant_slots, id);
}

void pool_compact_jobs(Pool *pool)
{
    Id *moved = mem_zeroed(pool->jobs.count, sizeof *moved);
    Id kept = 0;
    for (Id id = 0; id < pool->jobs.count; id++) {
        moved[id] = pool->jobs.at[id].status == JOB_GONE ? NO_ID : kept;
        if (moved[id] != NO_ID)
            pool->jobs.at[kept++] = pool->jobs.at[id];
    }
    pool->jobs.count = kept;
    vec_each(slot, &pool->slots) {
        if (slot->claim.job != NO_ID)
            slot->claim.job = moved[slot->claim.job];
        if (slot->waiting.job != NO_ID)
            slot->waiting.job = moved[slot->waiting.job];
    }
    free(moved);
}

SlotKey pool_slot_key(const Pool *pool, Id id)
{
    if (id == NO_ID)
        return (SlotKey){0};
    const Slot *slot = &pool->slots.at[id];
    return (SlotKey){slot->top_name, pool->machines.at[slot->machine].name, slot->child_number};
}

JobKey pool_job_key(const Pool *pool, Id id)
{
    if (id == NO_ID)
        return (JobKey){0};
    const Job *job = &pool->jobs.at[id];
    return (JobKey){pool->schedds.at[job->schedd].name, job->cluster, job->proc};
}

uint64_t job_key_hash(JobKey key)
{
    return hash_mix(hash_mix((uintptr_t)key.schedd, (uint32_t)key.cluster), (uint32_t)key.proc);
}

const char *slot_key_name(SlotKey key, Arena *arena)
{
    if (!key.child_number)
        return key.top_name;
    int prefix = (int)strcspn(key.top_name, "@");
    return arena_format(arena, "%.*s_%d%s", prefix, key.top_name, key.child_number,
                        key.top_name + prefix);
}

const char *slot_state_name(SlotState state)
{
    static const char *const names[STATE_COUNT] = {"Owner",      "Unclaimed", "Matched", "Claimed",
                                                   "Preempting", "Backfill",  "Drained"};
    return names[state];
}

const char *activity_name(Activity activity)
{
    static const char *const names[ACTIVITY_COUNT] = {
        "Idle", "Busy", "Retiring", "Suspended", "Vacating", "Killing", "Benchmarking"};
    return names[activity];
}

const char *job_status_name(JobStatus status)
{
    static const char *const names[] = {"gone",      "idle", "running",      "removed",
                                        "completed", "held", "transferring", "suspended"};
    return names[status];
}

const char *cause_name(Cause cause)
{
    static const char *const names[] = {"none", "rank", "priority", "backfill", "policy", "drain"};
    return names[cause];
}

double pool_cores(const Pool *pool)
{
    double cores = 0;
    vec_each(slot, &pool->slots)
        cores += slot->kind == SLOT_GONE || slot->backfill ? 0 : slot->amounts.of[RESOURCE_CPUS];
    return cores;
}

int64_t slot_run_time(const Slot *slot, int64_t now)
{
    if (!slot->activation.active)
        return 0;
    int64_t until = slot->activity == ACTIVITY_SUSPENDED ? slot->entered_activity : now;
    return until - slot->activation.started - slot->activation.suspended_for;
}

const char *pool_tie_name(const Pool *pool, const char *name)
{
    const char *other = pool->tie_names ? map_get(pool->tie_names, hash_string(name)) : NULL;
    return other ? other : name;
}
