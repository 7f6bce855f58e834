#include "core/pool/ad_fields.h"
#include "core/pool/load.h"
#include "core/pool/records.h"

static void load_account(Pool *pool, Eval *eval, const Ad *ad, const char *name)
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
}

void pool_load_accounts(Pool *pool, const Ads *ads)
{
    Eval eval = pool_eval(pool);
    vec_each(ad, ads) {
        const char *name = field_interned(&eval, *ad, NAME_Name);
        if (!name)
            continue;
        if (!field_flag(&eval, *ad, NAME_IsAccountingGroup))
            load_account(pool, &eval, *ad, name);
        else if (ad_find(*ad, NAME_EffectiveQuota))
            vec_push(&pool->groups,
                     (GroupMemory){name, field_number(&eval, *ad, NAME_EffectiveQuota, 0), 0});
    }
    eval_free(&eval);
}
