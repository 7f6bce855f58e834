#include "core/sched/census.h"

#include <math.h>

#include "core/pool/ad_fields.h"
#include "core/pool/records.h"
#include "core/sched/quota.h"

#define LIMIT_SUFFIX "_LIMIT"

// A submitter's share is inversely proportional to its priority.
static void work_out_shares(Ledger *ledger)
{
    Census *census = &ledger->census;
    double *totals = arena_new(&ledger->arena, double, census->groups.count);
    vec_each(account, &census->accounts)
        totals[account->group] += account->demand > 0 ? 1 / account->priority : 0;
    vec_each(account, &census->accounts) {
        double pie = census->groups.count > 1 ? census->groups.at[account->group].allocated
                                              : census->pool_weight;
        if (account->demand > 0)
            account->share = pie / account->priority / totals[account->group];
    }
}

// Any knob that ends in _LIMIT is a limit if a job names it, but HTCondor has such knobs of its
// own.
static bool is_other_knob(const char *name)
{
    return string_has_prefix_nocase(name, "DETECTED_") || strstr(name, "_MEMORY_") ||
           strstr(name, "_RATE_") || string_has_prefix_nocase(name, "CGROUP_");
}

static void add_configured_limits(Ledger *ledger)
{
    Macros macros = {0};
    config_macros(ledger->policy->daemon.config, &macros);
    vec_each(macro, &macros) {
        const char *name = (*macro)->name;
        if (string_has_prefix_nocase(name, "NEGOTIATOR."))
            name = strchr(name, '.') + 1;
        double size;
        if (string_has_suffix_nocase(name, LIMIT_SUFFIX) && !is_other_knob(name) &&
            config_number(ledger->policy->daemon.config, DAEMON_NEGOTIATOR, name, &size, NULL))
            ledger_limits(ledger,
                          arena_span(&ledger->arena, name, strlen(name) - strlen(LIMIT_SUFFIX)));
    }
    vec_free(&macros);
}

static void count_limited_jobs(Ledger *ledger, Eval *eval)
{
    const Pool *pool = ledger->pool;
    vec_each(job, &pool->jobs) {
        if (job->slot == NO_ID && job->status != JOB_IDLE)
            continue;
        LimitUses uses = ledger_limits(
            ledger, job->slot == NO_ID ? field_string(eval, job->ad, NAME_ConcurrencyLimits)
                                       : pool->slots.at[job->slot].claim.limits);
        vec_each(use, &uses) {
            LimitFigures *limit = &ledger->census.limits.at[use->limit];
            ++*(job->slot == NO_ID ? &limit->idle : &limit->running);
        }
    }
}

static int compare_limits(const void *a, const void *b)
{
    return strcmp(((const LimitFigures *)a)->name, ((const LimitFigures *)b)->name);
}

Census census_take(const Pool *pool)
{
    Eval eval = pool_eval(pool);
    Ledger ledger;
    ledger_open(&ledger, pool, &eval);
    Quotas quotas = quotas_assign(&ledger);
    quotas_allocate(&quotas);
    work_out_shares(&ledger);
    add_configured_limits(&ledger);
    count_limited_jobs(&ledger, &eval);
    Census census = ledger.census;
    vec_each(group, &census.groups)
        group->in_use -= group->miscount;
    ledger.census = (Census){0};
    vec_sort(&census.limits, compare_limits);
    ledger_close(&ledger);
    eval_free(&eval);
    return census;
}

Id census_worst_miscount(const Census *census)
{
    const GroupFigures *groups = census->groups.at;
    Id worst = NO_ID;
    for (Id id = ROOT_GROUP + 1; id < census->groups.count; id++)
        if (fabs(groups[id].miscount) > (worst == NO_ID ? 0 : fabs(groups[worst].miscount)))
            worst = id;
    bool only_root = worst == NO_ID && census->groups.count > 1 && groups[ROOT_GROUP].miscount != 0;
    return only_root ? ROOT_GROUP : worst;
}

void census_free(Census *census)
{
    vec_free(&census->accounts);
    vec_free(&census->groups);
    vec_free(&census->limits);
}
