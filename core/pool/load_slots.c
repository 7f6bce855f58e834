#include "core/base/hash.h"
#include "core/pool/ad_fields.h"
#include "core/pool/load.h"
#include "core/pool/records.h"

// An ad, and where it sorts.
typedef struct {
    const Ad *ad;
    const char *name;
    Id machine;
    int64_t number, child_number;
    size_t position;
} Entry;

typedef Vec(Entry) Entries;

// One machine's slots being added.
typedef struct {
    Pool *pool;
    Eval *eval;
    Id machine, parent;
    int64_t started;    // the startd, most recently
    DeviceSet taken[2]; // by primary slots, and by backfill slots
} Loader;

static int compare_entries(const void *left, const void *right)
{
    const Entry *a = left, *b = right;
    if (a->machine != b->machine)
        return COMPARE(a->machine, b->machine);
    if (a->number != b->number)
        return COMPARE(a->number, b->number);
    if (a->child_number != b->child_number)
        return COMPARE(a->child_number, b->child_number);
    return COMPARE(a->position, b->position);
}

static Entry read_entry(Eval *eval, const Ad *ad, size_t position)
{
    Entry entry = {ad, field_string(eval, ad, NAME_Name), .position = position};
    entry.number = field_integer(eval, ad, NAME_SlotID, 1) & UINT16_MAX;
    if (!entry.name || !field_flag(eval, ad, NAME_DynamicSlot))
        return entry;
    // Before DSlotId was advertised, the name alone told: "slot1_4@host".
    const char *underscore = memrchr(entry.name, '_', strcspn(entry.name, "@"));
    entry.child_number =
        field_integer(eval, ad, NAME_DSlotId,
                      underscore ? strtol(underscore + 1, NULL, 10) & UINT16_MAX : 0) &
        UINT16_MAX;
    return entry;
}

static SlotState read_state(Pool *pool, const char *name)
{
    for (SlotState state = 0; name && state < STATE_COUNT; state++)
        if (strcasecmp(name, slot_state_name(state)) == 0)
            return state;
    if (!name)
        return STATE_UNCLAIMED;
    pool_add_gap(pool, "Slots whose State is none that eyrie knows get no job.");
    return STATE_MATCHED;
}

static Activity read_activity(const char *name)
{
    for (Activity activity = 0; name && activity < ACTIVITY_COUNT; activity++)
        if (strcasecmp(name, activity_name(activity)) == 0)
            return activity;
    return ACTIVITY_IDLE;
}

typedef struct {
    Name user, accounting_group, rank, limits;
} ClaimNames;

static Claim read_claim(Loader *loader, const Ad *ad, ClaimNames names)
{
    Eval *eval = loader->eval;
    Claim claim = NO_CLAIM;
    claim.user = field_interned(eval, ad, names.user);
    if (!claim.user)
        return claim;
    const char *group = field_string(eval, ad, names.accounting_group);
    claim.names_group = group != NULL;
    claim.account = pool_account(loader->pool, group ? group : claim.user);
    claim.rank = claim.reuse_rank = field_number(eval, ad, names.rank, 0);
    claim.limits = field_interned(eval, ad, names.limits);
    claim.since = loader->pool->now;
    return claim;
}

static void read_claims(Loader *loader, Slot *slot)
{
    Eval *eval = loader->eval;
    const Ad *ad = slot->ad;
    slot->claim = read_claim(loader, ad,
                             (ClaimNames){NAME_RemoteUser, NAME_AccountingGroup, NAME_CurrentRank,
                                          NAME_ConcurrencyLimits});
    slot->waiting = read_claim(loader, ad,
                               (ClaimNames){NAME_PreemptingUser, NAME_PreemptingAccountingGroup,
                                            NAME_PreemptingRank, NAME_PreemptingConcurrencyLimits});
    slot->claim.since = slot->entered_state;
    slot->claim.group = field_interned(eval, ad, NAME_RemoteGroup);
    slot->claim.negotiating_group = field_interned(eval, ad, NAME_RemoteNegotiatingGroup);
    slot->claim.autoregroup = field_flag(eval, ad, NAME_RemoteAutoregroup);
}

static uint16_t read_conflicts(Eval *eval, const Hardware *hardware, const Ad *ad)
{
    const char *text = field_string(eval, ad, NAME_ResourceConflict);
    Strings names = {0};
    string_split(&eval->scratch, text ? text : "", LIST_SEPARATORS, &names);
    uint16_t conflicts = 0;
    size_t resource;
    ResourceForm form;
    vec_each(name, &names)
        if (hardware_role(hardware, name_of(*name), &resource, &form))
            conflicts |= (uint16_t)(1U << resource);
    vec_free(&names);
    return conflicts;
}

void slot_take_assigned(const Hardware *hardware, Eval *eval, const Ad *ad, Slot *parent,
                        Slot *child)
{
    DeviceSet elsewhere;
    memset(&elsewhere, 0xff, sizeof elsewhere);
    device_set_remove(&elsewhere, &parent->devices);
    child->devices = hardware_assigned(hardware, eval, ad, &elsewhere);
    device_set_remove(&parent->devices, &child->devices);
}

// A backfill slot advertises less than it has, so its amounts are worked out from its size.
static void read_resources(Loader *loader, Slot *slot)
{
    const Hardware *hardware = loader->pool->machines.at[loader->machine].hardware;
    for (size_t i = 0; i < hardware->resource_count; i++) {
        const Name *names = hardware->resources[i].names;
        double advertised = field_number(loader->eval, slot->ad, names[FORM_PLAIN], 0);
        slot->amounts.of[i] =
            slot->backfill && i != RESOURCE_DISK
                ? field_number(loader->eval, slot->ad, names[FORM_TOTAL_SLOT], advertised)
                : advertised;
    }
    if (slot->left_over)
        return;
    slot->conflicts = read_conflicts(loader->eval, hardware, slot->ad);
    if (slot->kind != SLOT_DYNAMIC) {
        DeviceSet *taken = &loader->taken[slot->backfill];
        slot->devices = hardware_assigned(hardware, loader->eval, slot->ad, taken);
        device_set_add(taken, &slot->devices);
        return;
    }
    Slot *parent = &loader->pool->slots.at[slot->parent];
    slot_take_assigned(hardware, loader->eval, slot->ad, parent, slot);
    for (size_t i = 0; parent->backfill && i < hardware->resource_count; i++)
        if (i != RESOURCE_DISK)
            parent->amounts.of[i] -= slot->amounts.of[i];
}

// A dynamic slot whose parent was not read stands alone, as a static one. So does one that is left
// over.
static void place(Loader *loader, const Entry *entry, Slot *slot)
{
    const Slot *parent = loader->parent == NO_ID ? NULL : &loader->pool->slots.at[loader->parent];
    if (entry->child_number && !slot->left_over && parent && parent->number == entry->number) {
        slot->kind = SLOT_DYNAMIC;
        slot->parent = loader->parent;
        slot->child_number = (uint16_t)entry->child_number;
        slot->top_name = parent->top_name;
        slot->type = parent->type;
        slot->backfill = parent->backfill;
        return;
    }
    bool partitionable = field_flag(loader->eval, slot->ad, NAME_PartitionableSlot);
    slot->kind = partitionable ? SLOT_PARTITIONABLE : SLOT_STATIC;
    slot->top_name = intern(entry->name);
    slot->type = (uint16_t)llabs(field_integer(loader->eval, slot->ad, NAME_SlotTypeID, 0));
    slot->backfill = field_flag(loader->eval, slot->ad, NAME_BackfillSlot);
}

static void add_slot(Loader *loader, const Entry *entry)
{
    Pool *pool = loader->pool;
    Eval *eval = loader->eval;
    const Ad *ad = entry->ad;
    Slot slot = {
        .ad = ad,
        .machine = loader->machine,
        .parent = NO_ID,
        .number = (uint16_t)entry->number,
        .state = read_state(pool, field_string(eval, ad, NAME_State)),
        .activity = read_activity(field_string(eval, ad, NAME_Activity)),
        .entered_state = field_integer(eval, ad, NAME_EnteredCurrentState, pool->now),
        .entered_activity = field_integer(eval, ad, NAME_EnteredCurrentActivity, pool->now),
        .left_over =
            field_integer(eval, ad, NAME_DaemonStartTime, loader->started) < loader->started,
    };
    place(loader, entry, &slot);
    read_resources(loader, &slot);
    read_claims(loader, &slot);
    if (slot_is_claimed(&slot) && !slot.claim.user)
        slot.state = STATE_MATCHED; // held by someone unknown, so out of reach
    Machine *machine = &pool->machines.at[loader->machine];
    machine->has_backfill |= slot.backfill;
    if (!slot.left_over && (slot.state == STATE_DRAINED || field_flag(eval, ad, NAME_Draining)))
        machine->drain = DRAIN_GRACEFUL;
    Id id = pool_add_slot(pool, &slot);
    if (slot.kind != SLOT_DYNAMIC && !slot.left_over)
        loader->parent = slot.kind == SLOT_PARTITIONABLE ? id : NO_ID;
}

static void add_machine_slots(Pool *pool, Eval *eval, const Entry *entries, size_t count)
{
    Loader loader = {pool, eval, entries->machine, .parent = NO_ID};
    Ads tops = {0};
    for (size_t i = 0; i < count; i++) {
        if (entries[i].child_number && i)
            continue;
        vec_push(&tops, entries[i].ad);
        int64_t started = field_integer(eval, entries[i].ad, NAME_DaemonStartTime, 0);
        loader.started = started > loader.started ? started : loader.started;
    }
    pool->machines.at[loader.machine].hardware = hardware_of(eval, &tops);
    vec_free(&tops);
    for (size_t i = 0; i < count; i++)
        add_slot(&loader, &entries[i]);
}

// A host may run several startds, whose slots differ after the first "@" of their names.
static Id find_machine(Pool *pool, Eval *eval, Map *startds, const Entry *entry)
{
    const char *at = strchr(entry->name, '@');
    const char *startd = at ? at + 1 : entry->name;
    Id id = map_number(startds, hash_string(startd));
    if (id == pool->machines.count) {
        const char *name = field_interned(eval, entry->ad, NAME_Machine);
        vec_push(&pool->machines, (Machine){name ? name : intern(startd), .first_slot = NO_ID});
    }
    return id;
}

bool slot_type_is_known(const char *type)
{
    return !type || strcasecmp(type, "Machine") == 0 || strcasecmp(type, "Slot") == 0;
}

static bool check_entry(Eval *eval, const Entry *entry, Map *names, Error *error)
{
    const char *type = field_string(eval, entry->ad, NAME_MyType);
    if (!slot_type_is_known(type))
        return fail(error, "ad %zu is a %s ad, not a slot's", entry->position + 1, type);
    if (!entry->name)
        return fail(error, "ad %zu has no Name", entry->position + 1);
    bool added;
    map_insert(names, hash_string(entry->name), &added);
    return added || fail(error, "ad %zu repeats the slot %s", entry->position + 1, entry->name);
}

bool pool_load_slots(Pool *pool, const Ads *ads, Error *error)
{
    Eval eval = pool_eval(pool);
    Entries entries = {0};
    Map startds = {0}, names = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < ads->count; i++) {
        Entry entry = read_entry(&eval, ads->at[i], i);
        ok = check_entry(&eval, &entry, &names, error);
        if (ok) {
            entry.machine = find_machine(pool, &eval, &startds, &entry);
            vec_push(&entries, entry);
        }
    }
    vec_sort(&entries, compare_entries);
    vec_reserve(&pool->slots, entries.count);
    for (size_t first = 0, end = 0; ok && first < entries.count; first = end) {
        while (end < entries.count && entries.at[end].machine == entries.at[first].machine)
            end++;
        add_machine_slots(pool, &eval, &entries.at[first], end - first);
    }
    if (ok)
        pool_read_machine_status(pool, &eval);
    map_free(&startds);
    map_free(&names);
    vec_free(&entries);
    eval_free(&eval);
    return ok;
}

void pool_replace_slots(Pool *pool, Id id, const Ads *ads)
{
    Machine *machine = &pool->machines.at[id];
    while (machine->first_slot != NO_ID)
        pool_remove_slot(pool, machine->first_slot);
    pool->significant.count = 0;
    machine->has_backfill = false;
    machine->drain = DRAIN_NONE;
    machine->shutdown = SHUTDOWN_NONE;
    Eval eval = pool_eval(pool);
    Entries entries = {0};
    for (size_t i = 0; i < ads->count; i++) {
        vec_push(&entries, read_entry(&eval, ads->at[i], i));
        entries.at[i].machine = id;
    }
    if (entries.count)
        add_machine_slots(pool, &eval, entries.at, entries.count);
    vec_free(&entries);
    eval_free(&eval);
}
