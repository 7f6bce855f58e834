#include "core/pool/slot_state.h"

#include <pthread.h>

#include "core/pool/policy.h"

enum { MINUTE = 60, MINUTES_A_DAY = 24 * 60 };

static const Expr *usual_requirements;

static void parse_usual_requirements(void)
{
    usual_requirements = expr_parse(store_lasting(), "Start && (WithinResourceLimits)", NULL);
}

static Value string_if(const char *string)
{
    return string ? value_string(string) : value_undefined();
}

static Value value_if(bool present, Value value)
{
    return present ? value : value_undefined();
}

static Value as_read(const Ad *ad, Name name)
{
    const Value *value = ad_find(ad, name);
    return value ? *value : value_undefined();
}

bool slot_borrows_ad(const Pool *pool, const Slot *slot)
{
    return slot->kind == SLOT_DYNAMIC && slot->ad == pool->slots.at[slot->parent].ad;
}

bool slot_is_unavailable(const Pool *pool, const Slot *slot)
{
    return machine_is_closing(&pool->machines.at[slot->machine]) ||
           slot->state == STATE_PREEMPTING || slot->state == STATE_MATCHED ||
           slot->state == STATE_DRAINED;
}

OUT_OF_LINE static Value requirements(const Pool *pool, const Slot *slot)
{
    if (slot_is_unavailable(pool, slot))
        return value_boolean(false);
    const Value *read = slot_as_read(pool, slot, NAME_Requirements);
    if (!read || read->type != VALUE_BOOLEAN || read->boolean)
        return read ? *read : value_undefined();
    // The ad was read while the slot was unavailable.
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, parse_usual_requirements);
    return expr_as_value(usual_requirements);
}

// Moves the machine's own clock on, since its time zone is not known.
OUT_OF_LINE static Value clock_attribute(const Pool *pool, const Ad *ad, Name name)
{
    Value day = as_read(ad, NAME_ClockDay), minute = as_read(ad, NAME_ClockMin);
    Value then = as_read(ad, NAME_MyCurrentTime);
    if (day.type != VALUE_INTEGER || minute.type != VALUE_INTEGER || then.type != VALUE_INTEGER)
        return as_read(ad, name);
    uint64_t minutes = (uint64_t)day.integer * MINUTES_A_DAY + (uint64_t)minute.integer +
                       (uint64_t)(pool->now / MINUTE - then.integer / MINUTE);
    return value_integer(
        (int64_t)(name == NAME_ClockMin ? minutes % MINUTES_A_DAY : minutes / MINUTES_A_DAY % 7));
}

OUT_OF_LINE static int64_t count_slots(const Pool *pool, const Slot *slot, bool children_only)
{
    int64_t count = 0;
    startd_each_slot(id, pool, slot->machine) {
        const Slot *other = &pool->slots.at[id];
        count += !children_only || (other->kind == SLOT_DYNAMIC && other->number == slot->number);
    }
    return count;
}

static bool identity_attribute(const Pool *pool, const Slot *slot, Name name, Arena *scratch,
                               Value *value)
{
    bool dynamic = slot->kind == SLOT_DYNAMIC, partitionable = slot->kind == SLOT_PARTITIONABLE;
    switch (name) {
    case NAME_PartitionableSlot:
        *value = value_if(partitionable, value_boolean(true));
        return true;
    case NAME_NumDynamicSlots:
        *value = partitionable ? value_integer(count_slots(pool, slot, true)) : value_undefined();
        return true;
    case NAME_TotalSlots:
        *value = value_integer(count_slots(pool, slot, false));
        return true;
    case NAME_Name:
        if (!slot_borrows_ad(pool, slot))
            return false;
        *value = value_string(
            slot_key_name((SlotKey){slot->top_name, NULL, slot->child_number}, scratch));
        return true;
    case NAME_DynamicSlot:
        *value = value_boolean(true);
        return dynamic;
    case NAME_SlotType:
        *value = value_string("Dynamic");
        return dynamic;
    case NAME_DSlotId:
        *value = value_integer(slot->child_number);
        return dynamic;
    case NAME_ParentSlotId:
        *value = value_integer(slot->number);
        return dynamic;
    default:
        return false;
    }
}

static Value accounting_group(const Pool *pool, const Claim *claim)
{
    return string_if(claim->names_group ? pool->accounts.at[claim->account].name : NULL);
}

static bool claim_attribute(const Pool *pool, const Slot *slot, Name name, Value *value)
{
    const Claim *claim = &slot->claim, *waiting = &slot->waiting;
    switch (name) {
    case NAME_CurrentRank:
        *value = value_real(claim->rank);
        return true;
    case NAME_RemoteUser:
    case NAME_RemoteOwner:
        *value = string_if(claim->user);
        return true;
    case NAME_AccountingGroup:
        *value = accounting_group(pool, claim);
        return true;
    case NAME_RemoteScheddName:
        *value = string_if(claim->schedd == NO_ID ? NULL : pool->schedds.at[claim->schedd].name);
        return true;
    case NAME_RemoteGroup:
        *value = string_if(claim->group);
        return true;
    case NAME_RemoteNegotiatingGroup:
        *value = string_if(claim->negotiating_group);
        return true;
    case NAME_RemoteAutoregroup:
        *value = value_if(claim->negotiating_group, value_boolean(claim->autoregroup));
        return true;
    case NAME_ConcurrencyLimits:
        *value = string_if(claim->limits);
        return true;
    case NAME_TotalClaimRunTime:
        *value = value_if(claim->user && pool->now > claim->since,
                          value_integer(pool->now - claim->since));
        return true;
    case NAME_PreemptingUser:
    case NAME_PreemptingOwner:
        *value = string_if(waiting->user);
        return true;
    case NAME_PreemptingAccountingGroup:
        *value = accounting_group(pool, waiting);
        return true;
    case NAME_PreemptingRank:
        *value = value_if(waiting->user, value_real(waiting->rank));
        return true;
    case NAME_PreemptingConcurrencyLimits:
        *value = string_if(waiting->limits);
        return true;
    default:
        return false;
    }
}

static Value seconds_if_any(int64_t seconds)
{
    return value_if(seconds > 0, value_integer(seconds));
}

OUT_OF_LINE static Value job_attribute(const SlotRecord *record, Name name, Arena *scratch)
{
    const Slot *slot = record->slot;
    if (!slot->activation.active)
        return value_undefined();
    JobRecord job = job_record(record->pool, slot->claim.job);
    if (name == NAME_JobId)
        return value_string(arena_format(scratch, "%d.%d", job.job->cluster, job.job->proc));
    Value value;
    return job.record.find(&job.record, name, scratch, &value) ? value : value_undefined();
}

static bool activation_attribute(const SlotRecord *record, Name name, Arena *scratch, Value *value)
{
    const Slot *slot = record->slot;
    const Activation *activation = &slot->activation;
    int64_t now = record->pool->now;
    switch (name) {
    case NAME_JobId:
    case NAME_GlobalJobId:
        if (activation->as_read)
            return false;
        *value = job_attribute(record, name, scratch);
        return true;
    case NAME_RemoteProject:
        if (activation->as_read)
            return false;
        *value = job_attribute(record, NAME_ProjectName, scratch);
        return true;
    case NAME_JobStart:
        *value = value_if(activation->active, value_integer(activation->started));
        return true;
    case NAME_TotalJobRunTime:
        *value = seconds_if_any(slot_run_time(slot, now));
        return true;
    case NAME_TotalJobSuspendTime:
        *value = seconds_if_any(
            activation->active ? now - activation->started - slot_run_time(slot, now) : 0);
        return true;
    case NAME_RetirementTimeRemaining:
        *value = value_integer(slot_retirement_left(record));
        return true;
    default:
        return false;
    }
}

bool slot_state_attribute(const SlotRecord *record, Name name, Arena *scratch, Value *value)
{
    const Pool *pool = record->pool;
    const Slot *slot = record->slot;
    switch (name) {
    case NAME_State:
        *value = value_string(slot_state_name(slot->state));
        return true;
    case NAME_Activity:
        *value = value_string(activity_name(slot->activity));
        return true;
    case NAME_EnteredCurrentState:
        *value = value_integer(slot->entered_state);
        return true;
    case NAME_EnteredCurrentActivity:
        *value = value_integer(slot->entered_activity);
        return true;
    case NAME_MyCurrentTime:
    case NAME_LastHeardFrom:
        *value = value_integer(pool->now);
        return true;
    case NAME_ClockMin:
    case NAME_ClockDay:
        *value = clock_attribute(pool, slot->ad, name);
        return true;
    case NAME_Requirements:
        *value = requirements(pool, slot);
        return true;
    case NAME_Draining:
        *value = value_if(pool->machines.at[slot->machine].drain, value_boolean(true));
        return true;
    case NAME_ResourceConflict:
        *value = string_if(slot_conflict_text(pool, slot, scratch));
        return true;
    default:
        return identity_attribute(pool, slot, name, scratch, value) ||
               claim_attribute(pool, slot, name, value) ||
               activation_attribute(record, name, scratch, value);
    }
}

OUT_OF_LINE int64_t slot_retirement_left(const SlotRecord *record)
{
    const Slot *slot = record->slot;
    if (!slot->activation.active || record->depth >= SLOT_RECORD_MAX_DEPTH)
        return 0;
    SlotRecord machine = *record;
    machine.internal = true;
    machine.depth++;
    JobRecord job = job_record(record->pool, slot->claim.job);
    double allowed = value_number_or(
        eval_attribute(record->eval, NAME_MaxJobRetirementTime, &machine.record, &job.record), 0);
    if (record->pool->machines.at[slot->machine].shutdown == SHUTDOWN_PEACEFUL && allowed != -1)
        allowed = INT32_MAX;
    if (!(allowed > 0))
        return 0;
    // A job may ask for less, and not for more.
    double asked = value_number_or(
        eval_attribute(record->eval, NAME_MaxJobRetirementTime, &job.record, &machine.record),
        allowed);
    int64_t left =
        whole_number(asked < allowed ? asked : allowed) - slot_run_time(slot, record->pool->now);
    return left > 0 ? left : 0;
}
