// A job's attributes: its ad, under what has happened to it since.
#include "core/pool/records.h"

static Value counted_on(const Job *job, Name name, int more)
{
    const Value *before = ad_find(job->ad, name);
    return value_of_amount((before ? value_number_or(*before, 0) : 0) + more);
}

static bool history_attribute(const JobRecord *record, Name name, Arena *scratch, Value *value)
{
    const Job *job = record->job;
    switch (name) {
    case NAME_RemoteHost:
        *value = job->slot == NO_ID
                     ? value_undefined()
                     : value_string(slot_key_name(pool_slot_key(record->pool, job->slot), scratch));
        return true;
    case NAME_CurrentHosts:
        *value = value_integer(job->slot != NO_ID);
        return true;
    case NAME_JobStartDate:
        *value = value_integer(job->started);
        return job->starts && !ad_find(job->ad, name);
    case NAME_JobCurrentStartDate:
    case NAME_JobCurrentStartExecutingDate:
    case NAME_ShadowBday:
        *value = value_integer(job->started);
        return job->starts;
    case NAME_NumJobStarts:
    case NAME_NumShadowStarts:
        *value = counted_on(job, name, job->starts);
        return job->starts;
    case NAME_NumHolds:
        *value = counted_on(job, name, job->holds);
        return job->holds;
    case NAME_HoldReason:
        *value = job->hold_reason ? value_string(job->hold_reason) : value_undefined();
        return true;
    case NAME_HoldReasonCode:
        *value = job->hold_reason ? value_integer(job->hold_code) : value_undefined();
        return true;
    default:
        return false;
    }
}

OUT_OF_LINE static bool state_attribute(const JobRecord *record, Name name, Arena *scratch,
                                        Value *value)
{
    const Job *job = record->job;
    switch (name) {
    case NAME_ClusterId:
        *value = value_integer(job->cluster);
        return true;
    case NAME_ProcId:
        *value = value_integer(job->proc);
        return true;
    case NAME_JobStatus:
        *value = value_integer(job->status);
        return true;
    case NAME_QDate:
        *value = value_integer(job->queued);
        return true;
    case NAME_EnteredCurrentStatus:
        *value = value_integer(job->entered_status);
        return true;
    case NAME_ServerTime:
        *value = value_integer(record->pool->now);
        return true;
    case NAME_GlobalJobId:
        // Jobs that the simulation queued share an ad, which has no ProcId.
        if (ad_find(job->ad, NAME_ProcId))
            return false;
        *value = value_string(arena_format(scratch, "%s#%d.%d#%lld",
                                           record->pool->schedds.at[job->schedd].name, job->cluster,
                                           job->proc, (long long)job->queued));
        return true;
    default:
        return job->changed && history_attribute(record, name, scratch, value);
    }
}

bool job_row_holds(Name name)
{
    return name == NAME_ClusterId || name == NAME_ProcId || name == NAME_JobStatus ||
           name == NAME_QDate || name == NAME_EnteredCurrentStatus || name == NAME_GlobalJobId;
}

bool job_history_holds(Name name)
{
    return name == NAME_RemoteHost || name == NAME_CurrentHosts || name == NAME_JobStartDate ||
           name == NAME_JobCurrentStartDate || name == NAME_JobCurrentStartExecutingDate ||
           name == NAME_ShadowBday || name == NAME_NumJobStarts || name == NAME_NumShadowStarts ||
           name == NAME_NumHolds || name == NAME_HoldReason || name == NAME_HoldReasonCode;
}

static bool find(const Record *base, Name name, Arena *scratch, Value *value)
{
    const JobRecord *record = (const JobRecord *)base;
    bool may_be_state = job_row_holds(name) || name == NAME_ServerTime ||
                        (record->job->changed && job_history_holds(name));
    if (may_be_state && state_attribute(record, name, scratch, value))
        return value->type != VALUE_UNDEFINED;
    const Value *found = ad_find(record->job->ad, name);
    if (found)
        *value = *found;
    return found != NULL;
}

JobRecord job_record(const Pool *pool, Id job)
{
    return (JobRecord){{find}, pool, &pool->jobs.at[job]};
}

void job_attributes(const JobRecord *job, Arena *scratch, Attributes *attributes)
{
    record_attributes(&job->record, &job->job->ad, 1, scratch, attributes);
}
