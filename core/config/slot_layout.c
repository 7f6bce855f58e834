#include "core/config/slot_layout.h"

#include <ctype.h>
#include <math.h>

#include "core/config/platform.h"
#include "core/config/slot_policy.h"
#include "core/config/slot_shares.h"

enum { SHARED_LIMIT = 1000000 };

// What a partitionable slot lists of its children, besides their resources.
static const char *const child_attributes[] = {
    "AccountingGroup",
    "Activity",
    "CurrentRank",
    "DSlotId",
    "EnteredCurrentState",
    "Name",
    "RemoteOwner",
    "RemoteUser",
    "State",
    "RetirementTimeRemaining",
};

typedef struct {
    const StartdSetup *setup;
    Inventory inventory;
    Division slots;
    AdDraft draft;
    Arena *arena;
    Error *error;
} Layout;

static void set(Layout *layout, const char *prefix, const char *name, Value value)
{
    ad_draft_set(&layout->draft, name_joined(prefix, name), value);
}

// Whole amounts are integers.
static void set_amount(Layout *layout, const char *prefix, const char *name, double amount)
{
    bool is_whole = amount == trunc(amount) && fabs(amount) < 0x1p62;
    set(layout, prefix, name, is_whole ? value_integer((int64_t)amount) : value_real(amount));
}

// The text is this file's own, so it fails only on a name that no expression can refer to.
static void set_text(Layout *layout, const char *prefix, const char *name, const char *expression)
{
    if (!ad_draft_parse(&layout->draft, name_joined(prefix, name), expression, NULL))
        set(layout, prefix, name, value_error());
}

static bool is_on(const Layout *layout, const char *knob)
{
    bool value = false;
    config_boolean(layout->setup->config, DAEMON_STARTD, knob, &value, NULL);
    return value;
}

// The disk that slots have been given, if none takes what is left over.
static double provisioned_disk(const Layout *layout)
{
    double given[2] = {0};
    vec_each(slot, &layout->slots) {
        if (slot->shares[STOCK_DISK].is_automatic)
            return layout->inventory.stocks.at[STOCK_DISK].amount;
        given[slot->is_backfill] += slot->shares[STOCK_DISK].amount;
    }
    return fmax(given[0], given[1]);
}

static void set_totals(Layout *layout)
{
    const Stock *stocks = layout->inventory.stocks.at;
    Strings names = {0};
    set(layout, "Total", "Cpus", value_real(stocks[STOCK_CPUS].amount));
    set_amount(layout, "Total", "Memory", stocks[STOCK_MEMORY].amount);
    set_amount(layout, "Total", "Disk", provisioned_disk(layout));
    set_amount(layout, "Detected", "Disk", stocks[STOCK_DISK].amount);
    set_amount(layout, "Total", "VirtualMemory", stocks[STOCK_SWAP].amount);
    set_amount(layout, "Total", "Slots", (double)layout->slots.count);
    vec_each(stock, &layout->inventory.stocks) {
        vec_push(&names, stock->name);
        if (stock < stocks + FIRST_CUSTOM_STOCK)
            continue;
        set_amount(layout, "Total", stock->name, stock->amount);
        set_amount(layout, "Detected", stock->name, stock->amount);
        if (stock->offline.count)
            set(layout, "Offline", stock->name,
                value_string(strings_join(layout->arena, &stock->offline, ",")));
    }
    set(layout, "", "MachineResources", value_string(strings_join(layout->arena, &names, " ")));
    vec_free(&names);
    vec_each(extra, &layout->inventory.extras)
        set(layout, "", extra->name, extra->value);
}

// "GPUs_GPU_a" for the device GPU-a.
static const char *device_attribute(Layout *layout, const Stock *stock, const Device *device)
{
    Text name = {0};
    for (const char *at = arena_format(layout->arena, "%s_%s", stock->name, device->id); *at; at++)
        if (isalnum((unsigned char)*at))
            text_add_char(&name, *at);
        else if (!name.length || name.bytes[name.length - 1] != '_')
            text_add_char(&name, '_');
    return text_finish(&name, layout->arena);
}

static bool all_have(const Share *share, const Property *property)
{
    for (size_t i = 0; i < share->device_count; i++) {
        const Device *device = share->devices[i];
        const Property *own = property_find(&device->properties, property->name);
        if (device->is_described && (!own || value_hash(own->value) != value_hash(property->value)))
            return false;
    }
    return true;
}

static void set_devices(Layout *layout, const Stock *stock, const Share *share, bool is_backfill)
{
    const char *prefix = arena_format(layout->arena, "%s_", stock->name);
    Strings ids = {0}, attributes = {0};
    for (size_t i = 0; i < share->device_count; i++) {
        const Device *device = share->devices[is_backfill ? share->device_count - 1 - i : i];
        const char *attribute = device_attribute(layout, stock, device);
        vec_push(&ids, share->devices[i]->id);
        vec_push(&attributes, attribute);
        if (device->is_described)
            set_text(layout, "", attribute, device_ad_text(device, layout->arena));
    }
    set_text(layout, "Available", stock->name,
             arena_format(layout->arena, "{%s}", strings_join(layout->arena, &attributes, ",")));
    if (ids.count) {
        set(layout, "Assigned", stock->name, value_string(strings_join(layout->arena, &ids, ",")));
        vec_each(property, &share->devices[0]->properties)
            if (all_have(share, property))
                set(layout, prefix, property->name, property->value);
    }
    vec_free(&ids);
    vec_free(&attributes);
}

static void set_resources(Layout *layout, const SlotShares *slot)
{
    for (size_t i = 0; i < layout->inventory.stocks.count; i++) {
        const Stock *stock = &layout->inventory.stocks.at[i];
        const Share *share = &slot->shares[i];
        double amount = trunc(share->amount + (i == STOCK_CPUS ? 0.1 : 0));
        set_amount(layout, "", i == STOCK_SWAP ? "VirtualMemory" : stock->name, amount);
        if (i != STOCK_SWAP)
            set_amount(layout, "TotalSlot", stock->name, amount);
        if (stock->devices.count)
            set_devices(layout, stock, share, slot->is_backfill);
    }
    set(layout, "TotalSlot", "Disk", value_real(slot->shares[STOCK_DISK].amount));
    if (slot->has_fractional_cpus) {
        set(layout, "", "Cpus", value_real(slot->shares[STOCK_CPUS].amount));
        set(layout, "TotalSlot", "Cpus", value_real(slot->shares[STOCK_CPUS].amount));
    }
}

// Each `#` stands for the resource's name.
static const char *limit_clause(const Layout *layout, const SlotShares *slot, size_t stock)
{
    bool is_custom = stock >= FIRST_CUSTOM_STOCK;
    if (slot_type_has_consumption_policy(layout->setup->config, slot->type))
        return "ifThenElse(TARGET._cp_orig_Request# =!= undefined, TARGET.Request# <= MY.#, "
               "MY.Consumption# <= MY.#)";
    if (!is_on(layout, "STARTD_JOB_HAS_REQUEST_ATTRS"))
        return is_custom ? "(TARGET.Request# =?= undefined || MY.# >= TARGET.Request#)"
                         : "MY.# > 0 && TARGET.Request# <= MY.#";
    if (is_custom)
        return "(TARGET.Request# =?= undefined || MY.# >= ifThenElse(TARGET._condor_Request# =?= "
               "undefined, TARGET.Request#, TARGET._condor_Request#))";
    return arena_format(layout->arena,
                        "ifThenElse(TARGET._condor_Request# =!= undefined, MY.# > 0 && "
                        "TARGET._condor_Request# <= MY.#, ifThenElse(TARGET.Request# =!= "
                        "undefined, MY.# > 0 && TARGET.Request# <= MY.#, %s))",
                        stock == STOCK_CPUS ? "1 <= MY.#" : "false");
}

static void set_resource_limits(Layout *layout, const SlotShares *slot)
{
    Strings clauses = {0};
    for (size_t i = 0; i < layout->inventory.stocks.count; i++) {
        Text clause = {0};
        if (i == STOCK_SWAP)
            continue;
        for (const char *at = limit_clause(layout, slot, i); *at; at++)
            if (*at == '#')
                text_add(&clause, layout->inventory.stocks.at[i].name);
            else
                text_add_char(&clause, *at);
        vec_push(&clauses, text_finish(&clause, layout->arena));
    }
    if (slot_type_has_consumption_policy(layout->setup->config, slot->type))
        vec_sort(&clauses, string_order_nocase);
    set_text(layout, "", "WithinResourceLimits",
             arena_format(layout->arena, "(%s)", strings_join(layout->arena, &clauses, " && ")));
    vec_free(&clauses);
}

static void set_child_lists(Layout *layout)
{
    Strings names = {0};
    config_list(layout->setup->config, DAEMON_STARTD, "STARTD_PARTITIONABLE_SLOT_ATTRS",
                layout->arena, &names);
    for (size_t i = 0; i < COUNT_OF(child_attributes); i++)
        vec_push(&names, child_attributes[i]);
    for (size_t i = 0; i < layout->inventory.stocks.count; i++)
        if (i != STOCK_SWAP)
            vec_push(&names, layout->inventory.stocks.at[i].name);
    vec_each(name, &names)
        set_text(layout, "Child", *name, "{}");
    set(layout, "", "PslotRollupInformation", value_boolean(true));
    vec_free(&names);
}

static bool set_partitionable(Layout *layout, const SlotShares *slot)
{
    const Config *config = layout->setup->config;
    set(layout, "", "PartitionableSlot", value_boolean(true));
    set(layout, "", "NumDynamicSlots", value_integer(0));
    if (is_on(layout, "ADVERTISE_PSLOT_ROLLUP_INFORMATION"))
        set_child_lists(layout);
    if (!slot_type_has_consumption_policy(config, slot->type))
        return true;
    double claims = ceil(slot->shares[STOCK_CPUS].amount);
    const char *knob = slot_type_knob(config, slot->type, "NUM_CLAIMS", layout->arena);
    bool ok = config_number(config, DAEMON_STARTD, knob, &claims, layout->error);
    set_amount(layout, "", "NumClaims", claims);
    return ok;
}

static const char *short_name(Layout *layout, const SlotShares *slot)
{
    return slot_short_name(layout->setup->config, slot->type, (int)(slot - layout->slots.at) + 1,
                           layout->arena);
}

static const char *startd_name(Layout *layout)
{
    const char *host = layout->setup->host;
    const char *name =
        config_value(layout->setup->config, DAEMON_STARTD, "STARTD_NAME", layout->arena);
    if (!name || strcmp(name, host) == 0)
        return host;
    return strchr(name, '@') ? name : arena_format(layout->arena, "%s@%s", name, host);
}

static bool set_policy(Layout *layout, int type, int id)
{
    const Config *config = layout->setup->config;
    Attributes attributes = {0};
    bool ok = slot_policy_attributes(config, type, id, &attributes, layout->error);
    vec_each(attribute, &attributes)
        ad_draft_set(&layout->draft, attribute->name, attribute->value);
    Eval eval = {.now = layout->setup->now};
    DraftRecord record = record_of_draft(&layout->draft);
    if (value_is_true(eval_attribute(&eval, name_of("IsOwner"), &record.record, NULL)))
        set(layout, "", "State", value_string("Owner"));
    eval_free(&eval);
    vec_each(attribute, &attributes)
        if (!slot_policy_is_advertised(config, type, id, attribute->name))
            ad_draft_delete(&layout->draft, attribute->name);
    vec_free(&attributes);
    return ok;
}

static bool set_slot(Layout *layout, const SlotShares *slot)
{
    int id = (int)(slot - layout->slots.at) + 1;
    bool partitionable = slot_type_is_partitionable(layout->setup->config, slot->type);
    set(layout, "", "Name",
        value_string(
            arena_format(layout->arena, "%s@%s", short_name(layout, slot), startd_name(layout))));
    set(layout, "", "SlotID", value_integer(id));
    set(layout, "", "SlotTypeID", value_integer(slot->type));
    set(layout, "", "SlotType", value_string(partitionable ? "Partitionable" : "Static"));
    if (slot->is_backfill)
        set(layout, "", "BackfillSlot", value_boolean(true));
    set_resources(layout, slot);
    set_resource_limits(layout, slot);
    return (!partitionable || set_partitionable(layout, slot)) &&
           set_policy(layout, slot->type, id);
}

// Copies each slot's STARTD_SLOT_ATTRS into the draft, as slotN_NAME.
static void set_shared_attributes(Layout *layout, const Strings *names, const Ad *const *ads)
{
    bool as_values = is_on(layout, "STARTD_EVAL_SLOT_ATTRS");
    Eval eval = {.now = layout->setup->now};
    vec_each(slot, &layout->slots) {
        const Ad *ad = ads[slot - layout->slots.at];
        const char *prefix = arena_format(layout->arena, "%s_", short_name(layout, slot));
        vec_each(name, names) {
            const Value *found = ad_find(ad, name_of(*name));
            Value value = as_values ? eval_in_ad(&eval, ad, name_of(*name)) : value_error();
            if (value.type >= VALUE_BOOLEAN && value.type <= VALUE_STRING)
                set(layout, prefix, *name, value);
            else if (found && (!as_values || value.type > VALUE_STRING))
                set(layout, prefix, *name, *found);
        }
    }
    eval_free(&eval);
}

static bool add_ads(Layout *layout, const Ad *const *slot_ads, Ads *ads)
{
    static const char *const lists[] = {"STARTD_SLOT_ATTRS", "STARTD_SLOT_EXPRS",
                                        "SYSTEM_STARTD_SLOT_ATTRS"};
    Strings shared = {0};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        config_list(layout->setup->config, DAEMON_STARTD, lists[i], layout->arena, &shared);
    bool fits = layout->slots.count * layout->slots.count * shared.count <= SHARED_LIMIT;
    vec_each(slot, &layout->slots) {
        const Ad *ad = slot_ads[slot - layout->slots.at];
        if (!fits || slot_type_flag(layout->setup->config, slot->type, "HIDDEN", false))
            continue;
        if (shared.count) {
            layout->draft = (AdDraft){layout->draft.store, .parent = ad};
            set_shared_attributes(layout, &shared, slot_ads);
            ad = ad_draft_finish(&layout->draft);
        }
        vec_push(ads, ad);
    }
    vec_free(&shared);
    if (!fits)
        error_set(layout->error, "the slots would share more than %d attributes", SHARED_LIMIT);
    return fits || config_blame(layout->setup->config, DAEMON_STARTD, lists[0], layout->error);
}

static bool make_ads(Layout *layout, Store *store, Ads *ads)
{
    layout->draft = (AdDraft){.store = store};
    platform_describe(layout->setup, &layout->draft);
    set_totals(layout);
    const Ad *machine = ad_draft_finish(&layout->draft);
    const Ad **slot_ads = arena_new(layout->arena, const Ad *, layout->slots.count);
    vec_each(slot, &layout->slots) {
        layout->draft = (AdDraft){store, .parent = machine};
        if (!set_slot(layout, slot)) {
            ad_draft_discard(&layout->draft);
            return false;
        }
        slot_ads[slot - layout->slots.at] = ad_draft_finish(&layout->draft);
    }
    layout->draft.store = store;
    return add_ads(layout, slot_ads, ads);
}

bool slot_layout_ads(const StartdSetup *setup, Store *store, Ads *ads, Error *error)
{
    Layout layout = {.setup = setup, .error = error};
    layout.arena = &layout.inventory.arena;
    bool ok = inventory_read(&layout.inventory, setup->config, setup->files, error) &&
              machine_divide(setup->config, &layout.inventory, &layout.slots, error) &&
              make_ads(&layout, store, ads);
    vec_free(&layout.slots);
    inventory_free(&layout.inventory);
    return ok;
}
