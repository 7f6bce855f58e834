#include "core/pool/ad_fields.h"
#include "core/pool/load.h"
#include "core/pool/records.h"

static Account *load_account(Pool *pool, Eval *eval, const Ad *ad, const char *name)
{
    Id id = pool_account(pool, name);
    Account *account = &pool->accounts.at[id];
    double factor = value_number_or(eval_in_ad(eval, ad, NAME_PriorityFactor), 0);
    double priority = value_number_or(eval_in_ad(eval, ad, NAME_Priority), 0);
    if (factor >= 1) {
        account->factor = factor;
        if (priority / factor > BEST_PRIORITY)
            account->real_priority = priority / factor;
    }
    account->charged = field_number(eval, ad, NAME_WeightedResourcesUsed, 0);
    account->floor = (int)whole_number(field_number(eval, ad, NAME_Floor, 0));
    double ceiling = field_number(eval, ad, NAME_Ceiling, -1);
    account->ceiling = ceiling < 0 ? -1 : (int)whole_number(ceiling);
    return account;
}

static void load_group(Pool *pool, Eval *eval, const Ad *ad, const char *name)
{
    if (ad_find(ad, NAME_EffectiveQuota))
        vec_push(&pool->groups,
                 (GroupMemory){name, field_number(eval, ad, NAME_EffectiveQuota, 0), 0});
    if (ad_find(ad, NAME_WeightedResourcesUsed))
        pool_miscount(pool, name)->excess = field_number(eval, ad, NAME_WeightedResourcesUsed, 0);
}

// A collector goes on serving the ad of a submitter that has left, with its last figures.
static void count_in_group(Pool *pool, Eval *eval, const Ad *ad, Account *account, int64_t updated)
{
    const char *group = field_interned(eval, ad, NAME_AccountingGroup);
    if (account->group || !pool_find_miscount(pool, group) ||
        field_integer(eval, ad, NAME_LastUpdate, updated) < updated)
        return;
    account->group = group;
    account->booked = account->charged;
    pool_miscount(pool, group)->excess -= account->booked;
}

void pool_load_accounts(Pool *pool, const Ads *ads)
{
    Eval eval = pool_eval(pool);
    int64_t updated = 0;
    vec_each(ad, ads) {
        const char *name = field_interned(&eval, *ad, NAME_Name);
        if (!name || !field_flag(&eval, *ad, NAME_IsAccountingGroup))
            continue;
        load_group(pool, &eval, *ad, name);
        int64_t time = field_integer(&eval, *ad, NAME_LastUpdate, 0);
        updated = time > updated ? time : updated;
    }
    vec_each(ad, ads) {
        const char *name = field_interned(&eval, *ad, NAME_Name);
        if (name && !field_flag(&eval, *ad, NAME_IsAccountingGroup))
            count_in_group(pool, &eval, *ad, load_account(pool, &eval, *ad, name), updated);
    }
    eval_free(&eval);
}
