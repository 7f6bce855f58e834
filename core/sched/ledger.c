#include "core/sched/ledger.h"

#include <float.h>
#include <math.h>

#include "core/pool/ad_fields.h"
#include "core/pool/records.h"
#include "core/sched/collector_order.h"
#include "core/sched/queue.h"

// What adding and taking away fractional weights can leave.
#define ROUNDING 1e-3

// The accountant's log keeps six decimal places.
static double as_logged(double number)
{
    return number < 1e9 ? round(number * 1e6) / 1e6 : number;
}

void accounts_decay(Pool *pool)
{
    double elapsed = (double)(pool->now - pool->priorities_updated);
    if (elapsed <= 0)
        return;
    double kept = pow(0.5, elapsed / pool->policy->negotiator->half_life);
    vec_each(account, &pool->accounts)
        account->real_priority = as_logged(
            fmax(account->real_priority * kept + account->charged * (1 - kept), BEST_PRIORITY));
    pool->priorities_updated = pool->now;
}

void ledger_charge(Ledger *ledger, Id id, double weight)
{
    AccountFigures *account = &ledger->census.accounts.at[id];
    GroupFigures *group = &ledger->census.groups.at[account->group];
    ledger->charges++;
    account->in_use = account->in_use > -weight ? account->in_use + weight : 0;
    group->in_use = group->in_use > -weight ? group->in_use + weight : 0;
}

bool slot_own_weight(Eval *eval, const Record *slot, double *weight)
{
    return value_to_number(eval_attribute(eval, NAME_SlotWeight, slot, NULL), weight);
}

double slot_weight(const NegotiatorPolicy *policy, Eval *eval, const Record *slot)
{
    double weight = 1;
    if (!policy->use_slot_weights)
        return 1;
    if ((policy->force_slot_weight || !slot_own_weight(eval, slot, &weight)) && policy->slot_weight)
        weight = value_number_or(eval_expr(eval, policy->slot_weight, slot, NULL), 1);
    return weight >= 0 ? weight : 1;
}

// What the last slot had, which its neighbours mostly share.
typedef struct {
    const SlotPolicy *policy;
    Id machine;
    bool weighs_its_cores;
} Scale;

// Nearly every slot's does, and evaluating that for each is a tenth of a quiet cycle.
static bool weighs_its_cores(const NegotiatorPolicy *policy, const SlotRecord *record, Scale *scale)
{
    const Slot *slot = record->slot;
    const SlotPolicy *own = policy_of_slot(record->pool->policy, slot);
    if (scale->policy != own || scale->machine != slot->machine ||
        name_filter_may_have(&record->pool->machines.at[slot->machine].varying, NAME_SlotWeight)) {
        Value weight;
        Reference only;
        *scale = (Scale){own, slot->machine,
                         policy->use_slot_weights && !policy->force_slot_weight &&
                             slot_find_stored(record, NAME_SlotWeight, &weight) &&
                             weight.type == VALUE_EXPR && expr_is_reference(weight.expr, &only) &&
                             only.name == NAME_Cpus && only.scope != SCOPE_TARGET};
    }
    return scale->weighs_its_cores && !slot->backfill && slot->amounts.of[RESOURCE_CPUS] >= 0;
}

static bool passes(Eval *eval, const Expr *constraint, const Record *record)
{
    return !constraint || value_is_true(eval_expr(eval, constraint, record, NULL));
}

// `kept` has, by group, the charges that stand from the last cycle. The others have been taken off
// the accountant's figure, which goes no lower than zero.
static void add_miscounts(Ledger *ledger, const double *kept)
{
    for (Id id = 0; id < ledger->policy->group_count; id++) {
        const Miscount *known = pool_find_miscount(ledger->pool, ledger->policy->groups[id].name);
        GroupFigures *group = &ledger->census.groups.at[id];
        group->miscount =
            known && fabs(known->excess) > ROUNDING ? fmax(known->excess, -kept[id]) : 0;
        group->in_use += group->miscount;
    }
}

static void enter_slot(Ledger *ledger, Eval *eval, Id id, double *kept, Scale *scale)
{
    const NegotiatorPolicy *policy = ledger->policy;
    SlotRecord record = slot_record(ledger->pool, id, eval);
    const Slot *slot = record.slot;
    SlotEntry *entry = &ledger->slots[id];
    entry->weight = weighs_its_cores(policy, &record, scale)
                        ? slot->amounts.of[RESOURCE_CPUS]
                        : slot_weight(policy, eval, &record.record);
    entry->visible = passes(eval, policy->slot_constraint, &record.record);
    if (!entry->visible)
        return;
    ledger->visible_slots++;
    if (entry->weight < ledger->least_weight)
        ledger->least_weight = entry->weight;
    if (passes(eval, policy->poolsize_constraint, &record.record)) {
        ledger->census.pool_weight += entry->weight;
        bool by_cores = !policy->use_slot_weights && slot->kind == SLOT_PARTITIONABLE;
        ledger->whole_quota += by_cores ? slot->amounts.of[RESOURCE_CPUS] : entry->weight;
    }
    entry->charged = slot_is_claimed(slot) &&
                     !(policy->discount_suspended && slot->activity == ACTIVITY_SUSPENDED);
    bool booked = slot->booking.by_accountant && slot->booking.account == slot->claim.account;
    entry->charge = booked ? slot->booking.weight : entry->weight;
    if (entry->charged)
        ledger_charge(ledger, slot->claim.account, entry->charge);
    if (entry->charged && booked)
        kept[ledger->census.accounts.at[slot->claim.account].group] += entry->charge;
    ledger_use_limits(ledger, slot->claim.limits);
    ledger_use_limits(ledger, slot->waiting.limits);
}

// The schedd guesses the weight of the slot that an idle job will get, in whole numbers.
OUT_OF_LINE static double guess_weight(const Pool *pool, Eval *eval, Id id)
{
    JobRecord job = job_record(pool, id);
    const ScheddPolicy *schedd = pool->policy->schedds.at[job.job->schedd];
    double cpus = job.job->cpus;
    if (schedd->job_weight)
        return trunc(value_number_or(eval_expr(eval, schedd->job_weight, &job.record, NULL), cpus));
    Overlay slot = overlay_on(NULL);
    overlay_set(&slot, NAME_Cpus, value_of_amount(cpus));
    overlay_set(
        &slot, NAME_Memory,
        value_integer(field_integer(eval, job.job->ad, NAME_RequestMemory, (int64_t)cpus * 1024)));
    overlay_set(
        &slot, NAME_Disk,
        value_integer(field_integer(eval, job.job->ad, NAME_RequestDisk, (int64_t)cpus * 1024)));
    return trunc(value_number_or(eval_expr(eval, schedd->slot_weight, &slot.record, NULL), cpus));
}

static double idle_weight(const Pool *pool, Eval *eval, Id id)
{
    const Job *job = &pool->jobs.at[id];
    const ScheddPolicy *schedd = pool->policy->schedds.at[job->schedd];
    bool guesses = schedd->use_slot_weight && (schedd->job_weight || schedd->slot_weight);
    return guesses ? guess_weight(pool, eval, id) : job->cpus;
}

static double running_weight(const Pool *pool, const Job *job)
{
    const Slot *slot = &pool->slots.at[job->slot];
    return pool->policy->schedds.at[job->schedd]->use_slot_weight ? slot->booking.at_schedd
                                                                  : slot->amounts.of[RESOURCE_CPUS];
}

static Submitter *submitter_of(Ledger *ledger, Map *ids, const Job *job)
{
    size_t index = map_number(ids, submitter_key(job->schedd, job->account));
    if (index == ledger->submitters.count)
        vec_push(&ledger->submitters, (Submitter){.schedd = job->schedd, .account = job->account});
    return &ledger->submitters.at[index];
}

static void enter_jobs(Ledger *ledger, Eval *eval)
{
    Map ids = {0};
    Submitter *submitter = NULL;
    for (Id id = 0; id < ledger->pool->jobs.count; id++) {
        const Job *job = &ledger->pool->jobs.at[id];
        if (job->status == JOB_HELD)
            ledger->census.accounts.at[job->account].held++;
        bool idle = job->status == JOB_IDLE && job_is_matchable(job);
        if (!idle && job->slot == NO_ID)
            continue;
        if (!submitter || submitter->account != job->account || submitter->schedd != job->schedd)
            submitter = submitter_of(ledger, &ids, job);
        if (idle) {
            submitter->idle++;
            submitter->idle_weight += idle_weight(ledger->pool, eval, id);
        } else {
            submitter->running++;
            submitter->running_weight += running_weight(ledger->pool, job);
        }
    }
    map_free(&ids);
}

static bool is_heard(const Ledger *ledger, Eval *eval, const Submitter *submitter)
{
    const char *name = ledger->pool->accounts.at[submitter->account].name;
    Value schedd = value_string(ledger->pool->schedds.at[submitter->schedd].name);
    Overlay ad = overlay_on(NULL);
    overlay_set(&ad, NAME_MyType, value_string("Submitter"));
    overlay_set(&ad, NAME_Name, value_string(name));
    overlay_set(&ad, NAME_ScheddName, schedd);
    overlay_set(&ad, NAME_Machine, schedd);
    overlay_set(&ad, NAME_IdleJobs, value_integer((int64_t)submitter->idle));
    overlay_set(&ad, NAME_RunningJobs, value_integer((int64_t)submitter->running));
    overlay_set(&ad, NAME_WeightedIdleJobs, value_real(submitter->idle_weight));
    overlay_set(&ad, NAME_WeightedRunningJobs, value_real(submitter->running_weight));
    return !name[strcspn(name, " \t\n")] &&
           passes(eval, ledger->policy->submitter_constraint, &ad.record);
}

static void put_in_collector_order(Ledger *ledger)
{
    const Pool *pool = ledger->pool;
    size_t count = ledger->submitters.count;
    uint64_t *hashes = arena_new(&ledger->arena, uint64_t, count);
    Submitter *unordered =
        arena_copy(&ledger->arena, ledger->submitters.at, count, sizeof *unordered);
    for (size_t i = 0; i < count; i++) {
        const char *name = pool_tie_name(pool, pool->accounts.at[unordered[i].account].name);
        const char *schedd = pool_tie_name(pool, pool->schedds.at[unordered[i].schedd].name);
        hashes[i] = collector_hash(collector_hash(0, name, strlen(name)), schedd, strlen(schedd));
    }
    uint32_t *order = collector_order(hashes, count);
    for (size_t i = 0; i < count; i++)
        ledger->submitters.at[i] = unordered[order[i]];
    free(order);
}

static void enter_submitters(Ledger *ledger, Eval *eval)
{
    put_in_collector_order(ledger);
    size_t heard = 0;
    vec_each(submitter, &ledger->submitters) {
        AccountFigures *account = &ledger->census.accounts.at[submitter->account];
        GroupFigures *group = &ledger->census.groups.at[account->group];
        account->idle += submitter->idle;
        account->running += submitter->running;
        group->idle += submitter->idle;
        group->running += submitter->running;
        if (!is_heard(ledger, eval, submitter))
            continue;
        double demand = ledger->policy->weighted_demand
                            ? submitter->idle_weight + submitter->running_weight
                            : (double)(submitter->idle + submitter->running);
        account->demand += demand;
        group->demand += demand;
        ledger->submitters.at[heard++] = *submitter;
    }
    ledger->submitters.count = heard;
}

void ledger_open(Ledger *ledger, const Pool *pool, Eval *eval)
{
    const NegotiatorPolicy *policy = pool->policy->negotiator;
    *ledger = (Ledger){pool, policy, .least_weight = DBL_MAX};
    for (size_t i = 0; i < policy->group_count; i++)
        vec_push(&ledger->census.groups, (GroupFigures){0});
    vec_each(account, &pool->accounts) {
        double factor = policy_factor(policy, account);
        vec_push(&ledger->census.accounts,
                 (AccountFigures){.group = policy_group_of(policy, account->name),
                                  .priority = account->real_priority * factor,
                                  .factor = factor});
    }
    ledger->slots = arena_new(&ledger->arena, SlotEntry, pool->slots.count);
    double *kept = arena_new(&ledger->arena, double, policy->group_count);
    Scale scale = {0};
    for (Id id = 0; id < pool->slots.count; id++)
        if (pool->slots.at[id].kind != SLOT_GONE)
            enter_slot(ledger, eval, id, kept, &scale);
    add_miscounts(ledger, kept);
    enter_jobs(ledger, eval);
    enter_submitters(ledger, eval);
}

void ledger_close(Ledger *ledger)
{
    census_free(&ledger->census);
    vec_free(&ledger->submitters);
    map_free(&ledger->limit_ids);
    map_free(&ledger->parsed_limits);
    arena_free(&ledger->arena);
}
