#include "core/sched/bookings.h"

#include "core/pool/records.h"
#include "core/sched/autocluster.h"
#include "core/sched/quota.h"

void book_slots(const Ledger *ledger, Pool *pool)
{
    for (Id id = 0; id < pool->slots.count; id++) {
        Slot *slot = &pool->slots.at[id];
        slot->booking.by_accountant = ledger->slots[id].charged;
        slot->booking.account = slot->claim.account;
        slot->booking.weight = ledger->slots[id].charge;
    }
}

void book_accounts(const Ledger *ledger, Pool *pool)
{
    const Group *groups = ledger->policy->groups;
    for (Id id = 0; id < ledger->policy->group_count; id++)
        pool_miscount(pool, groups[id].name)->excess = ledger->census.groups.at[id].in_use;
    for (Id id = 0; id < ledger->census.accounts.count; id++) {
        const AccountFigures *figures = &ledger->census.accounts.at[id];
        Account *account = &pool->accounts.at[id];
        account->group = groups[figures->group].name;
        account->booked = account->charged = figures->in_use;
        pool_miscount(pool, account->group)->excess -= account->booked;
    }
}

double claim_weight(const Pool *pool, Eval *eval, Id id)
{
    const NegotiatorPolicy *policy = pool->policy->negotiator;
    SlotRecord slot = slot_record(pool, id, eval);
    double weight;
    if (slot_own_weight(eval, &slot.record, &weight))
        return weight;
    return policy->force_slot_weight ? 1 : slot_weight(policy, eval, &slot.record);
}

// A group's ad counts the submitters that have no ad of their own too.
static void book_loaded_accounts(const Ledger *ledger, Pool *pool)
{
    for (Id id = 0; id < pool->accounts.count; id++) {
        const AccountFigures *figures = &ledger->census.accounts.at[id];
        Account *account = &pool->accounts.at[id];
        const char *group = ledger->policy->groups[figures->group].name;
        if (!account->group && pool_find_miscount(pool, group))
            pool_miscount(pool, group)->excess -= figures->in_use;
        account->group = group;
        account->booked = figures->in_use;
    }
}

void engine_assume_previous_cycle(Pool *pool)
{
    const NegotiatorPolicy *policy = pool->policy->negotiator;
    Eval eval = pool_eval(pool);
    for (Id id = 0; id < pool->slots.count; id++)
        pool->slots.at[id].booking.at_schedd = claim_weight(pool, &eval, id);
    Ledger ledger;
    ledger_open(&ledger, pool, &eval);
    book_slots(&ledger, pool);
    book_loaded_accounts(&ledger, pool);
    if (!pool->groups.count && policy->group_count > 1) {
        quotas_assign(&ledger);
        for (Id id = 0; id < policy->group_count; id++)
            vec_push(&pool->groups,
                     (GroupMemory){policy->groups[id].name, ledger.census.groups.at[id].quota, 0});
    }
    ledger_close(&ledger);
    autoclusters_assign(pool);
    eval_free(&eval);
}
