#include "core/plan/locator.h"

Id locate_slot(Locator *locator, const Pool *pool, SlotKey key)
{
    if (!locator->machines.count)
        for (Id id = 0; id < pool->machines.count; id++)
            map_insert(&locator->machines, (uintptr_t)pool->machines.at[id].name, NULL)->number =
                id;
    const MapEntry *machine = map_find(&locator->machines, (uintptr_t)key.machine);
    if (!machine)
        return NO_ID;
    machine_each_slot(id, pool, machine->number)
        if (pool->slots.at[id].top_name == key.top_name &&
            pool->slots.at[id].child_number == key.child_number)
            return id;
    return NO_ID;
}

static Id find_from(Locator *locator, const Pool *pool, size_t first_unseen, uint64_t key)
{
    for (Id id = (Id)first_unseen; id < pool->jobs.count; id++)
        map_insert(&locator->jobs, job_key_hash(pool_job_key(pool, id)), NULL)->number = id;
    locator->jobs_seen = pool->jobs.count;
    const MapEntry *entry = map_find(&locator->jobs, key);
    Id id = entry ? (Id)entry->number : NO_ID;
    return id < pool->jobs.count && job_key_hash(pool_job_key(pool, id)) == key ? id : NO_ID;
}

// Jobs keep their rows until the pool is compacted, which shows as a miss.
Id locate_job(Locator *locator, const Pool *pool, JobKey key)
{
    Id id = find_from(locator, pool, locator->jobs_seen, job_key_hash(key));
    if (id != NO_ID)
        return id;
    map_free(&locator->jobs);
    return find_from(locator, pool, 0, job_key_hash(key));
}

void locator_free(Locator *locator)
{
    map_free(&locator->machines);
    map_free(&locator->jobs);
}
