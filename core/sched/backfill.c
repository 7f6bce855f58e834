// Backfill slots use what primary slots own but are not using, and conflict once they are.
#include "core/sched/startd.h"

static uint16_t overdrawn(const Amounts *balance)
{
    uint16_t resources = 0;
    for (size_t i = 0; i < MAX_RESOURCES; i++)
        if (balance->of[i] < 0)
            resources |= (uint16_t)(1U << i);
    return resources;
}

static void add_amounts(Amounts *balance, const Slot *slot, double sign)
{
    for (size_t i = 0; i < MAX_RESOURCES; i++)
        balance->of[i] += sign * slot->amounts.of[i];
}

// What backfill slots were given beyond all that the primary slots have.
static Amounts excess_of_backfill(const Engine *engine, Id machine)
{
    Amounts excess = {0};
    startd_each_slot(id, engine->pool, machine)
        add_amounts(&excess, engine_slot(engine, id), engine_slot(engine, id)->backfill ? 1 : -1);
    for (size_t i = 0; i < MAX_RESOURCES; i++)
        excess.of[i] = excess.of[i] > 0 ? excess.of[i] : 0;
    return excess;
}

static bool shares_device(const Slot *slot, const DeviceSet *primary)
{
    for (size_t i = 0; i < DEVICE_WORDS; i++)
        if (slot->devices.bits[i] & primary->bits[i])
            return true;
    return false;
}

static void mark(Slot *slot, Amounts *balance)
{
    slot->conflicts = overdrawn(balance);
    add_amounts(balance, slot, 1);
}

// Slots that hold a contested device give way first, then the rest in order, until enough is free.
// A mark stays when the conflict passes, until there is another.
void backfill_mark_conflicts(Engine *engine, Id machine)
{
    if (!engine->pool->machines.at[machine].has_backfill)
        return;
    DeviceSet primary = machine_primary_devices(engine->pool, machine);
    Amounts balance = excess_of_backfill(engine, machine);
    Ids contested = {0}, others = {0};
    startd_each_slot(id, engine->pool, machine) {
        const Slot *slot = engine_slot(engine, id);
        // A primary partitionable slot's amounts already lack its children's.
        if (slot->backfill ? slot_holds_resources(slot) : slot->kind != SLOT_DYNAMIC)
            add_amounts(&balance, slot, slot_holds_resources(slot) ? -1 : 1);
        Ids *list = shares_device(slot, &primary) ? &contested : &others;
        if (slot->backfill && slot_holds_resources(slot))
            vec_push(list, id);
    }
    bool conflict = overdrawn(&balance);
    for (size_t i = contested.count; conflict && i-- > 0;)
        mark(engine_slot(engine, contested.at[i]), &balance);
    for (size_t i = 0; conflict && i < others.count; i++)
        mark(engine_slot(engine, others.at[i]), &balance);
    vec_free(&contested);
    vec_free(&others);
}
