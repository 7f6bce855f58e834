// What a slot advertises of its cores, memory, disk, custom resources and devices.
#include <math.h>

#include "core/base/bitset.h"
#include "core/pool/slot_state.h"

Value value_of_amount(double amount)
{
    bool whole = fabs(amount) < 0x1p62 && amount == (double)(int64_t)amount;
    return whole ? value_integer((int64_t)amount) : value_real(amount);
}

bool slot_holds_resources(const Slot *slot)
{
    return slot->kind == SLOT_DYNAMIC || (slot->kind == SLOT_STATIC && slot_is_claimed(slot));
}

DeviceSet machine_primary_devices(const Pool *pool, Id machine)
{
    DeviceSet devices = {0};
    startd_each_slot(id, pool, machine) {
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
    startd_each_slot(id, pool, slot->machine) {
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

// A list of references, not of ads: a job's RequireGPUs sees the job only from inside the slot.
Value device_list(const Pool *pool, const Hardware *hardware, const Resource *resource,
                  const DeviceSet *devices)
{
    Text names = {0};
    for (size_t i = resource->first_device; i < resource->first_device + resource->device_count;
         i++)
        if (bitset_has(devices->bits, i))
            add_listed(&names, name_text(hardware->devices.at[i].properties));
    char *text = mem_format("{ %s }", text_string(&names));
    const Expr *list = expr_parse(pool->store, text, NULL);
    free(text);
    text_free(&names);
    return list ? expr_as_value(list) : value_error();
}

bool is_device_list(const Pool *pool, const Slot *slot, Name name)
{
    const Hardware *hardware = pool->machines.at[slot->machine].hardware;
    size_t resource;
    ResourceForm form;
    return hardware_role(hardware, name, &resource, &form) && form == FORM_AVAILABLE &&
           hardware->resources[resource].device_count;
}

// GPUs_Capability and the like: what all the devices of a new dynamic slot have in common.
static Value common_property(const SlotRecord *record, const Hardware *hardware,
                             const Resource *resource, Name name)
{
    const char *property = name_text(name) + strlen(name_text(resource->names[FORM_PLAIN])) + 1;
    Value common = value_undefined();
    bool first = true;
    for (size_t i = resource->first_device; i < resource->first_device + resource->device_count;
         i++) {
        if (!bitset_has(record->slot->devices.bits, i))
            continue;
        Name device = hardware->devices.at[i].properties;
        const Value *described = ad_find(record->slot->ad, device);
        if (name == device && described)
            return *described;
        Value ad = eval_in_ad(record->eval, record->slot->ad, device);
        Value own = ad.type == VALUE_CLASSAD
                        ? eval_nested(record->eval, ad.nested, name_of(property))
                        : value_undefined();
        common = first || value_hash(own) == value_hash(common) ? own : value_undefined();
        first = false;
    }
    return common;
}

static bool device_attribute(const SlotRecord *record, const Hardware *hardware, Name name,
                             Value *value)
{
    if (!hardware->devices.count || !slot_borrows_ad(record->pool, record->slot))
        return false;
    for (size_t i = FIRST_CUSTOM_RESOURCE; i < hardware->resource_count; i++) {
        const Resource *resource = &hardware->resources[i];
        const char *kind = name_text(resource->names[FORM_PLAIN]);
        if (resource->device_count && string_has_prefix_nocase(name_text(name), kind) &&
            name_text(name)[strlen(kind)] == '_') {
            *value = common_property(record, hardware, resource, name);
            return true;
        }
    }
    return false;
}

bool slot_resource_attribute(const SlotRecord *record, Name name, Arena *scratch, Value *value)
{
    const Slot *slot = record->slot;
    const Hardware *hardware = record->pool->machines.at[slot->machine].hardware;
    size_t index;
    ResourceForm form;
    if (!hardware_role(hardware, name, &index, &form))
        return device_attribute(record, hardware, name, value);
    const Resource *resource = &hardware->resources[index];
    if (form == FORM_PLAIN) {
        DeviceSet devices;
        *value =
            value_of_amount(slot->backfill ? slot_offered(record->pool, slot, &devices).of[index]
                                           : slot->amounts.of[index]);
        return true;
    }
    if (form == FORM_AVAILABLE && resource->device_count) {
        DeviceSet devices;
        slot_offered(record->pool, slot, &devices);
        *value = device_list(record->pool, hardware, resource, &devices);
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
