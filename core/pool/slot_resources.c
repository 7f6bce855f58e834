// What a slot advertises of its cores, memory, disk, custom resources and devices.
#include <math.h>

#include "core/base/bitset.h"
#include "core/pool/slot_state.h"

Value value_of_amount(double amount)
{
    bool whole = amount == floor(amount) && fabs(amount) < 0x1p62;
    return whole ? value_integer((int64_t)amount) : value_real(amount);
}

bool slot_holds_resources(const Slot *slot)
{
    return slot->kind == SLOT_DYNAMIC || (slot->kind == SLOT_STATIC && slot_is_claimed(slot));
}

DeviceSet machine_primary_devices(const Pool *pool, Id machine)
{
    DeviceSet devices = {0};
    machine_each_slot(id, pool, machine) {
        const Slot *slot = &pool->slots.at[id];
        if (!slot->backfill && slot_holds_resources(slot))
            device_set_add(&devices, &slot->devices);
    }
    return devices;
}

static bool yields_to_primaries(const Slot *slot)
{
    return slot->backfill && slot->kind == SLOT_PARTITIONABLE;
}

Amounts slot_offered(const Pool *pool, const Slot *slot, DeviceSet *devices)
{
    Amounts amounts = slot->amounts;
    *devices = slot->devices;
    if (!slot->backfill)
        return amounts;
    const Hardware *hardware = pool->machines.at[slot->machine].hardware;
    machine_each_slot(id, pool, slot->machine) {
        const Slot *primary = &pool->slots.at[id];
        if (primary->backfill || !slot_holds_resources(primary))
            continue;
        device_set_remove(devices, &primary->devices);
        for (size_t i = 0; i < hardware->resource_count && yields_to_primaries(slot); i++)
            if (i != RESOURCE_DISK)
                amounts.of[i] -= primary->amounts.of[i];
    }
    for (size_t i = 0; i < hardware->resource_count; i++) {
        if (hardware->resources[i].device_count)
            amounts.of[i] = (double)device_set_count(devices, &hardware->resources[i]);
        else if (i < FIRST_CUSTOM_RESOURCE)
            amounts.of[i] = fmax(amounts.of[i], 0);
    }
    return amounts;
}

static void add_listed(Text *text, const char *item)
{
    text_format(text, "%s%s", text->length ? "," : "", item);
}

static void list_devices(const Hardware *hardware, const DeviceSet *devices, size_t first,
                         size_t count, Text *text)
{
    for (size_t i = first; i < first + count; i++)
        if (bitset_has(devices->bits, i))
            add_listed(text, hardware->devices.at[i].id);
}

const char *slot_conflict_text(const Pool *pool, const Slot *slot, Arena *scratch)
{
    if (!slot->backfill)
        return NULL;
    const Hardware *hardware = pool->machines.at[slot->machine].hardware;
    Text text = {0};
    for (size_t i = 0; i < hardware->resource_count; i++)
        if (slot->conflicts >> i & 1)
            add_listed(&text, name_text(hardware->resources[i].names[FORM_PLAIN]));
    if (slot->kind == SLOT_DYNAMIC) {
        DeviceSet contested = slot->devices, uncontested;
        slot_offered(pool, slot, &uncontested);
        device_set_remove(&contested, &uncontested);
        list_devices(hardware, &contested, 0, hardware->devices.count, &text);
    }
    return text.length ? text_finish(&text, scratch) : NULL;
}

static Value available_devices(const SlotRecord *record, const Resource *resource, Arena *scratch)
{
    const Hardware *hardware = record->pool->machines.at[record->slot->machine].hardware;
    DeviceSet devices;
    slot_offered(record->pool, record->slot, &devices);
    Value *items = arena_new(scratch, Value, resource->device_count);
    size_t count = 0;
    for (size_t i = resource->first_device; i < resource->first_device + resource->device_count;
         i++)
        if (bitset_has(devices.bits, i))
            items[count++] = device_properties(record, &hardware->devices.at[i]);
    return value_list(scratch, items, count);
}

Value device_properties(const SlotRecord *record, const Device *device)
{
    return eval_in_ad(record->eval, record->slot->ad, device->properties);
}

bool slot_resource_attribute(const SlotRecord *record, Name name, Arena *scratch, Value *value)
{
    const Slot *slot = record->slot;
    const Hardware *hardware = record->pool->machines.at[slot->machine].hardware;
    size_t index;
    ResourceForm form;
    if (!hardware_role(hardware, name, &index, &form))
        return false;
    const Resource *resource = &hardware->resources[index];
    if (form == FORM_PLAIN) {
        DeviceSet devices;
        *value =
            value_of_amount(slot->backfill ? slot_offered(record->pool, slot, &devices).of[index]
                                           : slot->amounts.of[index]);
        return true;
    }
    if (form == FORM_AVAILABLE && resource->device_count) {
        *value = available_devices(record, resource, scratch);
        return true;
    }
    if (!slot_borrows_ad(record->pool, slot))
        return false;
    if (form == FORM_TOTAL_SLOT) {
        *value = value_of_amount(slot->amounts.of[index]);
        return true;
    }
    if (form != FORM_ASSIGNED)
        return false;
    Text ids = {0};
    list_devices(hardware, &slot->devices, resource->first_device, resource->device_count, &ids);
    *value = ids.length ? value_string(text_finish(&ids, scratch)) : value_undefined();
    return true;
}
