// A startd's knobs, and the attributes that they give each of its slots.
#include <ctype.h>
#include <limits.h>

#include "core/config/knob.h"
#include "core/config/slot_policy.h"
#include "core/pool/records.h"
#include "core/pool/settings.h"

typedef struct {
    SettingReader reader;
    Policy *policy;
    StartdPolicy *startd;
    bool draining; // so that its ads have another START
} Builder;

static void release(DaemonPolicy *daemon)
{
    StartdPolicy *startd = (StartdPolicy *)daemon;
    config_release(startd->advertised_config);
    vec_free(&startd->shared_attributes);
    vec_free(&startd->child_attributes);
    vec_free(&startd->job_attributes);
}

static const Value *find_attribute(const Attributes *attributes, Name name)
{
    vec_each(attribute, attributes)
        if (attribute->name == name)
            return &attribute->value;
    return NULL;
}

static bool ad_disagrees(const Ad *ad, const Attributes *configured, Name name)
{
    const Value *told = ad_find(ad, name), *set = find_attribute(configured, name);
    if (name == NAME_Rank && is_stand_in_rank(told) && is_stand_in_rank(set))
        return false;
    return told && set && value_hash(*told) != value_hash(*set);
}

// For some seconds after a reconfig, the collector still has the ad from before it. Other
// attributes may differ from the config for good, since programs can set them.
static bool is_overdue(const Ad *ad, Name name)
{
    return name == NAME_Start || name == NAME_Rank || !ad_find(ad, name);
}

// The ad is the truth for as long as the config is the one that it was made from.
static bool find_edited(Builder *builder, const Slot *slot, const Attributes *now, AdDraft *edited)
{
    const Config *config = builder->reader.config, *original = builder->startd->advertised_config;
    Attributes before = {0};
    if (!original)
        return true;
    if (original == config) {
        before = *now;
        vec_unshare(&before);
    } else if (!slot_policy_attributes(original, slot->type, slot->number, &before,
                                       builder->reader.error)) {
        return false;
    }
    bool lags = !builder->draining && (ad_disagrees(slot->ad, &before, NAME_Start) ||
                                       ad_disagrees(slot->ad, &before, NAME_Rank));
    builder->startd->ads_lag |= lags;
    vec_each(attribute, now) {
        const Value *old = find_attribute(&before, attribute->name);
        if ((!old || value_hash(*old) != value_hash(attribute->value) ||
             (lags && is_overdue(slot->ad, attribute->name))) &&
            slot_policy_is_advertised(config, slot->type, slot->number, attribute->name))
            ad_draft_set(edited, attribute->name, attribute->value);
    }
    vec_each(attribute, &before)
        if (!find_attribute(now, attribute->name))
            ad_draft_set(edited, attribute->name, value_undefined());
    vec_free(&before);
    return true;
}

static bool acts_unasked(const Attributes *attributes)
{
    static const Name triggers[] = {NAME_PREEMPT, NAME_PREEMPT_VANILLA, NAME_SUSPEND,
                                    NAME_SUSPEND_VANILLA, NAME_IsOwner};
    for (size_t i = 0; i < COUNT_OF(triggers); i++) {
        const Value *trigger = find_attribute(attributes, triggers[i]);
        if (trigger && can_be_true(*trigger))
            return true;
    }
    return false;
}

static bool read_request_modifiers(SettingReader *reader, const Slot *slot, SlotPolicy *policy)
{
    static const char *const knobs[FIRST_CUSTOM_RESOURCE] = {
        [RESOURCE_CPUS] = "MODIFY_REQUEST_EXPR_REQUESTCPUS",
        [RESOURCE_MEMORY] = "MODIFY_REQUEST_EXPR_REQUESTMEMORY",
        [RESOURCE_DISK] = "MODIFY_REQUEST_EXPR_REQUESTDISK",
    };
    for (size_t i = 0; i < FIRST_CUSTOM_RESOURCE; i++) {
        const char *knob = slot_type_knob(reader->config, slot->type, knobs[i], &reader->scratch);
        if (!setting_expression(reader, knob, &policy->modify_request[i]))
            return false;
    }
    return true;
}

static bool read_slot(Builder *builder, const Slot *slot, SlotPolicy *policy)
{
    SettingReader *reader = &builder->reader;
    Attributes attributes = {0};
    AdDraft internal = {.store = builder->policy->store}, edited = internal;
    bool ok = slot_policy_attributes(reader->config, slot->type, slot->number, &attributes,
                                     reader->error) &&
              find_edited(builder, slot, &attributes, &edited) &&
              read_request_modifiers(reader, slot, policy);
    vec_each(attribute, &attributes)
        ad_draft_set(&internal, attribute->name, attribute->value);
    policy->internal = ad_draft_finish(&internal);
    if (edited.changes.count)
        policy->advertised = ad_draft_finish(&edited);
    policy->has_rank =
        slot_type_value(reader->config, slot->type, "RANK", &reader->scratch) != NULL;
    builder->startd->watchful |= acts_unasked(&attributes);
    vec_free(&attributes);
    return ok;
}

// Whether any macro is for one numbered slot, as SLOT3_START is.
static bool tells_slots_apart(const Config *config)
{
    Macros macros = {0};
    config_macros(config, &macros);
    bool apart = false;
    vec_each(macro, &macros) {
        const char *dot = strchr((*macro)->name, '.');
        const char *name = dot ? dot + 1 : (*macro)->name;
        apart |= string_has_prefix_nocase(name, "SLOT") && isdigit((unsigned char)name[4]);
    }
    vec_free(&macros);
    return apart;
}

static bool read_slots(Builder *builder, const Pool *pool, Id machine)
{
    StartdPolicy *startd = builder->startd;
    startd_each_slot(id, pool, machine)
        startd->slot_count = pool->slots.at[id].number + 1U;
    SlotPolicy *policies = arena_new(&builder->policy->arena, SlotPolicy, startd->slot_count + 1);
    startd->slots = policies;
    bool apart = startd->slot_count > 2 && tells_slots_apart(builder->reader.config);
    const Slot *last = NULL;
    startd_each_slot(id, pool, machine) {
        const Slot *slot = &pool->slots.at[id];
        if (slot->kind == SLOT_DYNAMIC)
            continue;
        if (last && last->type == slot->type && !apart)
            policies[slot->number] = policies[last->number];
        else if (!read_slot(builder, slot, &policies[slot->number]))
            return false;
        last = slot;
    }
    // Machines that share this policy may number their slots otherwise.
    for (size_t i = 0; last && i < startd->slot_count; i++)
        if (!policies[i].internal)
            policies[i] = policies[last->number];
    return true;
}

static void read_names(SettingReader *reader, const char *knob, Ids *names)
{
    Strings items = {0};
    setting_list(reader, knob, &items);
    setting_list(reader, arena_format(&reader->scratch, "SYSTEM_%s", knob), &items);
    vec_each(item, &items)
        vec_push(names, name_of(*item));
    vec_free(&items);
}

void policy_share_startd(Policy *policy, Id machine, const StartdPolicy *startd)
{
    vec_extend_to(&policy->startds, machine + 1);
    policy->startds.at[machine] = startd;
}

bool policy_set_startd(Policy *policy, const Pool *pool, Id machine, const Config *config,
                       const Config *advertised, bool guessed, Error *error)
{
    if (!policy->store)
        policy->store = store_create();
    Builder builder = {{config, DAEMON_STARTD, .error = error},
                       policy,
                       .draining = pool->machines.at[machine].drain};
    SettingReader *reader = &builder.reader;
    StartdPolicy *startd = policy_add_daemon(policy, sizeof *startd, reader, guessed, release);
    builder.startd = startd;
    policy_share_startd(policy, machine, startd);
    startd->advertised_config = advertised ? config_retain(advertised) : NULL;
    read_names(reader, "STARTD_SLOT_ATTRS", &startd->shared_attributes);
    read_names(reader, "STARTD_PARTITIONABLE_SLOT_ATTRS", &startd->child_attributes);
    read_names(reader, "STARTD_JOB_ATTRS", &startd->job_attributes);
    vec_each(name, &startd->job_attributes)
        name_filter_add(&startd->from_job, *name);
    bool ok = knobs_check(config, DAEMON_STARTD, error) &&
              config_boolean(config, DAEMON_STARTD, "MUST_MODIFY_REQUEST_EXPRS",
                             &startd->must_modify_request, error) &&
              config_boolean(config, DAEMON_STARTD, "CLAIM_PARTITIONABLE_LEFTOVERS",
                             &startd->gives_leftovers, error) &&
              setting_in_range(reader, "POLLING_INTERVAL", 0, INT_MAX, &startd->polling_interval) &&
              read_slots(&builder, pool, machine);
    arena_free(&reader->scratch);
    return ok;
}
