// The order in which a slot's attributes are looked for: its state, what it shows of other slots
// and of its job, edited policy, and last the ad that was read.
#include <ctype.h>

#include "core/base/hash.h"
#include "core/pool/policy.h"
#include "core/pool/slot_state.h"

#define CHILD_PREFIX "Child"
#define SLOT_PREFIX "slot"

static Value evaluate_on(const SlotRecord *record, Id other, Name name)
{
    if (record->depth >= SLOT_RECORD_MAX_DEPTH)
        return value_undefined();
    SlotRecord view = slot_record_internal(record->pool, other, record->eval);
    view.depth = record->depth + 1;
    return eval_attribute(record->eval, name, &view.record, NULL);
}

// ChildCpus and the like: a partitionable slot's list of one attribute of each dynamic slot.
OUT_OF_LINE static bool child_list(const SlotRecord *record, const StartdPolicy *startd, Name name,
                                   Arena *scratch, Value *value)
{
    const Pool *pool = record->pool;
    const Slot *slot = record->slot;
    if (slot->kind == SLOT_STATIC || !string_has_prefix_nocase(name_text(name), CHILD_PREFIX))
        return false;
    Name listed = name_of(name_text(name) + strlen(CHILD_PREFIX));
    if (!ad_find(slot->ad, name) && !ids_have(&startd->child_attributes, listed))
        return false;
    *value = value_undefined();
    if (slot->kind == SLOT_DYNAMIC)
        return true;
    Vec(Value) items = {0};
    for (Id id = slot->next; id != NO_ID && pool->slots.at[id].kind == SLOT_DYNAMIC;
         id = pool->slots.at[id].next)
        vec_push(&items, evaluate_on(record, id, listed));
    *value = value_list(scratch, items.at, items.count);
    vec_free(&items);
    return true;
}

// Reads "12_" and moves past it.
static bool take_number(const char **text, unsigned long *number)
{
    char *end;
    unsigned long read = strtoul(*text, &end, 10);
    if (!isdigit((unsigned char)**text) || *end != '_')
        return false;
    *number = read;
    *text = end + 1;
    return true;
}

// slot2_Activity and slot1_4_State, from STARTD_SLOT_ATTRS.
OUT_OF_LINE static bool sibling_attribute(const SlotRecord *record, const StartdPolicy *startd,
                                          Name name, Value *value)
{
    const char *text = name_text(name);
    unsigned long number, child_number = 0;
    if (!string_has_prefix_nocase(text, SLOT_PREFIX))
        return false;
    text += strlen(SLOT_PREFIX);
    if (!take_number(&text, &number))
        return false;
    take_number(&text, &child_number);
    Name shared = name_of(text);
    bool seen_shared = startd->daemon.guessed && ad_find(record->slot->ad, name);
    if (!seen_shared && !ids_have(&startd->shared_attributes, shared))
        return false;
    *value = value_undefined();
    startd_each_slot(id, record->pool, record->slot->machine) {
        const Slot *other = &record->pool->slots.at[id];
        if (other->number == number && other->child_number == child_number)
            *value = evaluate_on(record, id, shared);
    }
    return true;
}

// What STARTD_JOB_ATTRS copies from the job.
static bool copied_attribute(const SlotRecord *record, const StartdPolicy *startd, Name name,
                             Arena *scratch, Value *value)
{
    const Slot *slot = record->slot;
    if (!ids_have(&startd->job_attributes, name) ||
        (slot->activation.as_read && ad_find(slot->ad, name)))
        return false;
    *value = value_undefined();
    if (slot->claim.job != NO_ID) {
        JobRecord job = job_record(record->pool, slot->claim.job);
        if (!job.record.find(&job.record, name, scratch, value))
            *value = value_undefined();
    }
    return true;
}

static inline bool begins_like(const char *text, const char *prefix)
{
    const int lower = 'a' - 'A';
    return (text[0] | lower) == (prefix[0] | lower) && text[1] && (text[1] | lower) == prefix[1];
}

OUT_OF_LINE static bool derived_attribute(const SlotRecord *record, const StartdPolicy *startd,
                                          Name name, Arena *scratch, Value *value)
{
    return slot_resource_attribute(record, name, scratch, value) ||
           child_list(record, startd, name, scratch, value) ||
           sibling_attribute(record, startd, name, value) ||
           copied_attribute(record, startd, name, scratch, value);
}

// Most names are plainly none of those.
static inline bool may_be_derived(const SlotRecord *record, const StartdPolicy *startd, Name name)
{
    const Hardware *hardware = record->pool->machines.at[record->slot->machine].hardware;
    return name_filter_may_have(&hardware->with_roles, name) || hardware->devices.count ||
           name_filter_may_have(&startd->from_job, name) ||
           begins_like(name_text(name), CHILD_PREFIX) || begins_like(name_text(name), SLOT_PREFIX);
}

static inline bool computed_attribute(const SlotRecord *record, Name name, Arena *scratch,
                                      Value *value)
{
    if (name < KNOWN_NAME_COUNT && slot_state_attribute(record, name, scratch, value))
        return true;
    const StartdPolicy *startd = record->pool->policy->startds.at[record->slot->machine];
    return may_be_derived(record, startd, name) &&
           derived_attribute(record, startd, name, scratch, value);
}

// These pass on what an ad holds, which may be an expression.
static bool is_passed_on(Name name)
{
    return name == NAME_JobId || name == NAME_GlobalJobId || name == NAME_RemoteProject ||
           name == NAME_ClockMin || name == NAME_ClockDay || name == NAME_Requirements;
}

Origin slot_attribute_origin(const SlotRecord *record, Name name, Value *value)
{
    const Machine *machine = &record->pool->machines.at[record->slot->machine];
    Arena *scratch = &record->eval->scratch;
    size_t resource;
    ResourceForm form;
    if (name < KNOWN_NAME_COUNT && !is_passed_on(name) &&
        slot_state_attribute(record, name, scratch, value))
        return ORIGIN_STATE;
    if (hardware_role(machine->hardware, name, &resource, &form) && form == FORM_PLAIN) {
        *value = value_integer((int64_t)resource);
        return record->slot->backfill ? ORIGIN_STATE : ORIGIN_AMOUNT;
    }
    if (name_filter_may_have(&machine->varying, name))
        return ORIGIN_OTHER;
    if (!computed_attribute(record, name, scratch, value))
        return slot_find_stored(record, name, value) ? ORIGIN_STORED : ORIGIN_NONE;
    // All that Requirements take from the state is in the key.
    return name == NAME_Requirements && value->type != VALUE_UNDEFINED ? ORIGIN_STORED
                                                                       : ORIGIN_OTHER;
}

uint64_t slot_storage_key(const Pool *pool, const Slot *slot)
{
    const SlotPolicy *policy = policy_of_slot(pool->policy, slot);
    uint64_t traits = (uint64_t)slot->machine << 6 | slot->backfill << 5 | slot->kind << 3 |
                      slot_is_unavailable(pool, slot) << 2 | slot->activation.as_read << 1 |
                      slot_borrows_ad(pool, slot);
    return hash_mix((uintptr_t)policy->advertised * 31 + (uintptr_t)policy->internal, traits);
}

bool is_stand_in_rank(const Value *rank)
{
    return !rank || (rank->type == VALUE_REAL && rank->real == 0);
}

bool slot_find_stored(const SlotRecord *record, Name name, Value *value)
{
    const SlotPolicy *policy = policy_of_slot(record->pool->policy, record->slot);
    const Value *found = ad_find(policy->advertised, name);
    if (!found)
        found = slot_as_read(record->pool, record->slot, name);
    if (name == NAME_Rank && record->internal && !policy->has_rank && is_stand_in_rank(found))
        return false;
    // An ad that was read while the slot was unavailable has neither half of its Requirements.
    if (!found && (record->internal || name == NAME_Start))
        found = ad_find(policy->internal, name);
    const Expr *limits = record->pool->machines.at[record->slot->machine].hardware->within_limits;
    if (found)
        *value = *found;
    else if (name == NAME_WithinResourceLimits && limits)
        *value = expr_as_value(limits);
    else
        return false;
    return true;
}

inline bool slot_find(const SlotRecord *record, Name name, Arena *scratch, Value *value)
{
    if (computed_attribute(record, name, scratch, value))
        return value->type != VALUE_UNDEFINED;
    return slot_find_stored(record, name, value);
}

static bool find(const Record *record, Name name, Arena *scratch, Value *value)
{
    return slot_find((const SlotRecord *)record, name, scratch, value);
}

SlotRecord slot_record(const Pool *pool, Id slot, Eval *eval)
{
    return (SlotRecord){{find}, pool, &pool->slots.at[slot], eval, false, 0};
}

SlotRecord slot_record_internal(const Pool *pool, Id slot, Eval *eval)
{
    SlotRecord record = slot_record(pool, slot, eval);
    record.internal = true;
    return record;
}

void slot_attributes(const SlotRecord *slot, Attributes *attributes)
{
    const SlotPolicy *policy = policy_of_slot(slot->pool->policy, slot->slot);
    const Ad *ads[] = {slot->slot->ad, policy->advertised, policy->internal};
    record_attributes(&slot->record, ads, COUNT_OF(ads), &slot->eval->scratch, attributes);
}
