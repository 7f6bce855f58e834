#include "core/pool/hardware.h"

#include <ctype.h>
#include <pthread.h>

#include "core/base/bitset.h"
#include "core/base/hash.h"

static const char *const form_prefixes[FORM_COUNT] = {
    [FORM_PLAIN] = "",
    [FORM_TOTAL_SLOT] = "TotalSlot",
    [FORM_ASSIGNED] = "Assigned",
    [FORM_AVAILABLE] = "Available",
    [FORM_REQUEST] = "Request",
    [FORM_REQUIRE] = "Require",
    [FORM_CONSUMPTION] = "Consumption",
    [FORM_UNCONSUMED] = "_cp_orig_Request",
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Map known_hardware;

static void list_attribute(Eval *eval, const Ad *ad, Name name, Strings *words)
{
    string_split(&eval->scratch, value_string_or(eval_in_ad(eval, ad, name), ""), LIST_SEPARATORS,
                 words);
}

static bool is_custom(const char *resource)
{
    static const char *const standard[] = {"Cpus", "Memory", "Disk", "Swap"};
    for (size_t i = 0; i < COUNT_OF(standard); i++)
        if (strcasecmp(resource, standard[i]) == 0)
            return false;
    return true;
}

static Name properties_name(Arena *scratch, const char *resource, const char *id)
{
    char *name = arena_format(scratch, "%s_%s", resource, id);
    for (char *c = name; *c; c++)
        if (!isalnum((unsigned char)*c))
            *c = '_';
    return name_of(name);
}

static bool has_device(const Hardware *hardware, size_t first, const char *id)
{
    for (size_t i = first; i < hardware->devices.count; i++)
        if (strcmp(hardware->devices.at[i].id, id) == 0)
            return true;
    return false;
}

// Primary slots divide the devices, so an id that repeats among them is a shared device.
// Backfill slots list the same devices again.
static void add_devices(Hardware *hardware, Resource *resource, Eval *eval, const Ads *slots,
                        bool backfill)
{
    vec_each(slot, slots) {
        if (value_is_true(eval_in_ad(eval, *slot, NAME_BackfillSlot)) != backfill)
            continue;
        Strings ids = {0};
        list_attribute(eval, *slot, resource->names[FORM_ASSIGNED], &ids);
        vec_each(id, &ids) {
            if (backfill && has_device(hardware, resource->first_device, *id))
                continue;
            const char *kind = name_text(resource->names[FORM_PLAIN]);
            Device device = {intern(*id), properties_name(&eval->scratch, kind, *id)};
            vec_push(&hardware->devices, device);
        }
        vec_free(&ids);
    }
}

static void add_resource(Hardware *hardware, const char *name, Eval *eval, const Ads *slots)
{
    if (hardware->resource_count == MAX_RESOURCES) {
        hardware->truncated = true;
        return;
    }
    size_t index = hardware->resource_count++;
    Resource *resource = &hardware->resources[index];
    for (size_t form = 0; form < FORM_COUNT; form++) {
        resource->names[form] = form == FORM_PROVISIONED ? name_joined(name, "Provisioned")
                                                         : name_joined(form_prefixes[form], name);
        map_insert(&hardware->roles, resource->names[form], NULL)->number =
            index * FORM_COUNT + form;
        name_filter_add(&hardware->with_roles, resource->names[form]);
    }
    resource->first_device = hardware->devices.count;
    add_devices(hardware, resource, eval, slots, false);
    add_devices(hardware, resource, eval, slots, true);
    if (hardware->devices.count > MAX_DEVICES) {
        hardware->devices.count = resource->first_device;
        hardware->truncated = true;
    }
    resource->device_count = hardware->devices.count - resource->first_device;
}

static const Expr *usual_limits(const Hardware *hardware)
{
    Text text = {0};
    for (size_t i = 0; i < hardware->resource_count; i++) {
        const char *name = name_text(hardware->resources[i].names[FORM_PLAIN]);
        text_add(&text, i ? " && " : "");
        if (i < FIRST_CUSTOM_RESOURCE)
            text_format(&text, "MY.%s > 0 && TARGET.Request%s <= MY.%s", name, name, name);
        else
            text_format(&text, "(TARGET.Request%s =?= undefined || MY.%s >= TARGET.Request%s)",
                        name, name, name);
    }
    const Expr *expr = expr_parse(store_lasting(), text_string(&text), NULL);
    text_free(&text);
    return expr;
}

static uint64_t identify(Eval *eval, const Strings *custom, const Ads *slots)
{
    uint64_t hash = 0;
    vec_each(resource, custom) {
        Name assigned = name_joined(form_prefixes[FORM_ASSIGNED], *resource);
        hash = hash_mix(hash, assigned);
        vec_each(slot, slots) {
            hash = hash_mix(hash, value_hash(eval_in_ad(eval, *slot, assigned)));
            hash = hash_mix(hash, value_is_true(eval_in_ad(eval, *slot, NAME_BackfillSlot)));
        }
    }
    return hash;
}

static Hardware *describe(Eval *eval, const Strings *custom, const Ads *slots)
{
    Hardware *hardware = mem_zeroed(1, sizeof *hardware);
    add_resource(hardware, "Cpus", eval, slots);
    add_resource(hardware, "Memory", eval, slots);
    add_resource(hardware, "Disk", eval, slots);
    vec_each(resource, custom)
        add_resource(hardware, *resource, eval, slots);
    hardware->within_limits = usual_limits(hardware);
    return hardware;
}

const Hardware *hardware_of(Eval *eval, const Ads *slots)
{
    Strings listed = {0}, custom = {0};
    list_attribute(eval, slots->at[0], NAME_MachineResources, &listed);
    vec_each(resource, &listed)
        if (is_custom(*resource))
            vec_push(&custom, *resource);
    uint64_t key = identify(eval, &custom, slots);
    pthread_mutex_lock(&lock);
    MapEntry *entry = map_insert(&known_hardware, key, NULL);
    if (!entry->pointer)
        entry->pointer = describe(eval, &custom, slots);
    const Hardware *hardware = entry->pointer;
    pthread_mutex_unlock(&lock);
    vec_free(&listed);
    vec_free(&custom);
    return hardware;
}

bool hardware_role(const Hardware *hardware, Name name, size_t *resource, ResourceForm *form)
{
    const MapEntry *entry =
        name_filter_may_have(&hardware->with_roles, name) ? map_find(&hardware->roles, name) : NULL;
    if (!entry)
        return false;
    *resource = entry->number / FORM_COUNT;
    *form = (ResourceForm)(entry->number % FORM_COUNT);
    return true;
}

static void assign_first_free(const Hardware *hardware, const Resource *resource, const char *id,
                              const DeviceSet *taken, DeviceSet *set)
{
    for (size_t n = 0; n < resource->device_count; n++) {
        size_t i = resource->first_device + n;
        if (!bitset_has(taken->bits, i) && !bitset_has(set->bits, i) &&
            strcmp(hardware->devices.at[i].id, id) == 0) {
            bitset_add(set->bits, i);
            return;
        }
    }
}

DeviceSet hardware_assigned(const Hardware *hardware, Eval *eval, const Ad *slot,
                            const DeviceSet *taken)
{
    DeviceSet set = {0};
    for (size_t i = FIRST_CUSTOM_RESOURCE; i < hardware->resource_count; i++) {
        const Resource *resource = &hardware->resources[i];
        Strings ids = {0};
        list_attribute(eval, slot, resource->names[FORM_ASSIGNED], &ids);
        vec_each(id, &ids)
            assign_first_free(hardware, resource, *id, taken, &set);
        vec_free(&ids);
    }
    return set;
}

size_t device_set_count(const DeviceSet *set, const Resource *resource)
{
    size_t count = 0;
    for (size_t i = 0; i < resource->device_count; i++)
        count += bitset_has(set->bits, resource->first_device + i);
    return count;
}

void device_set_add(DeviceSet *set, const DeviceSet *more)
{
    for (size_t i = 0; i < DEVICE_WORDS; i++)
        set->bits[i] |= more->bits[i];
}

void device_set_remove(DeviceSet *set, const DeviceSet *fewer)
{
    for (size_t i = 0; i < DEVICE_WORDS; i++)
        set->bits[i] &= ~fewer->bits[i];
}
