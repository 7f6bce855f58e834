#include "core/pool/claim.h"

#include "core/pool/ad_fields.h"
#include "core/pool/policy.h"

Value eval_either(Eval *eval, Name name, const Record *first, const Record *second)
{
    Value value;
    if (first->find(first, name, &eval->scratch, &value))
        return eval_value(eval, value, first, second);
    return second ? eval_attribute(eval, name, second, first) : value_undefined();
}

const char *limits_on(Eval *eval, const Record *job, const Record *slot)
{
    const char *limits = value_string_or(eval_either(eval, NAME_ConcurrencyLimits, job, slot), "");
    return *limits ? intern(limits) : NULL;
}

void claim_read_job(const Pool *pool, Eval *eval, Id slot, Claim *claim)
{
    eval->maps = pool->policy->startds.at[pool->slots.at[slot].machine]->daemon.maps;
    JobRecord job = job_record(pool, claim->job);
    SlotRecord machine = slot_record_internal(pool, slot, eval);
    claim->rank = value_number_or(eval_either(eval, NAME_Rank, &machine.record, &job.record), 0);
    claim->limits = limits_on(eval, &job.record, &machine.record);
    claim->user = field_interned(eval, job.job->ad, NAME_User);
    if (!claim->user)
        claim->user = pool->accounts.at[claim->account].name;
    const char *group = field_string(eval, job.job->ad, NAME_AccountingGroup);
    claim->names_group = group && *group;
}
