#include "views/resources.h"

#include <math.h>

MachineUse machine_use(const Pool *pool, Id machine)
{
    MachineUse use = {0};
    size_t count = pool->machines.at[machine].hardware->resource_count;
    machine_each_slot(id, pool, machine) {
        const Slot *slot = &pool->slots.at[id];
        for (size_t i = 0; i < count; i++) {
            use.total.of[i] += slot->backfill ? 0 : slot->amounts.of[i];
            use.used.of[i] += slot_is_claimed(slot) ? slot->amounts.of[i] : 0;
        }
    }
    for (size_t i = 0; i < count; i++)
        use.total.of[i] = fmax(use.total.of[i], use.used.of[i]);
    return use;
}

size_t hardware_resource(const Hardware *hardware, Name name)
{
    size_t resource;
    ResourceForm form;
    return hardware_role(hardware, name, &resource, &form) ? resource : NO_RESOURCE;
}

static int compare_machines(const void *a, const void *b, void *machines)
{
    const Machine *all = machines;
    return strverscmp(all[*(const Id *)a].name, all[*(const Id *)b].name);
}

Ids machines_by_name(const Pool *pool)
{
    Ids ids = {0};
    for (Id id = 0; id < pool->machines.count; id++)
        vec_push(&ids, id);
    if (ids.at)
        qsort_r(ids.at, ids.count, sizeof *ids.at, compare_machines, pool->machines.at);
    return ids;
}
