// Some groups are never evicted, and may evict one other to reach their quotas.
#include <math.h>
#include <strings.h>

#include "core/plan/recipe_parts.h"
#include "core/sched/census.h"

typedef struct {
    Allowances quotas;
    const char *victim;
    const char *pattern; // the protected groups: "X|Y"
    double weight;       // of the pool
    double rest;         // what all other groups' quotas leave for the victim
    bool needs_joining;  // of dynamic slots, for a job that is larger than the victim's
    size_t watchful, ranking, ranking_dynamic; // machines
} Protection;

static const char *is_protected(Recipe *recipe, const Protection *protection, const char *attribute)
{
    return recipe_in_groups(recipe, attribute, protection->pattern);
}

static const char *is_victim(Recipe *recipe, const Protection *protection, const char *attribute)
{
    return recipe_in_groups(recipe, attribute, protection->victim);
}

static void write_quotas(Draft *draft, const Protection *protection)
{
    Text names = {0};
    for (size_t i = 0; i < protection->quotas.count; i++)
        text_format(&names, "%s ", protection->quotas.at[i].name);
    text_add(&names, protection->victim);
    draft_comment(draft, "%s has the rest of the pool, and whatever the others are not using.",
                  protection->victim);
    draft_extend(draft, "GROUP_NAMES", text_finish(&names, &draft->recipe->arena));
    for (size_t i = 0; i < protection->quotas.count; i++)
        draft_quota(draft, protection->quotas.at[i].name, protection->quotas.at[i].amount, false);
    draft_quota(draft, protection->victim, lround(fmax(0, floor(protection->rest))), true);
}

// Slots are joined without a look at their own START, so RANK could then evict a protected job.
static void write_joining(Draft *draft, const Protection *protection)
{
    bool allowed = draft->recipe->pool->policy->negotiator->pslot_preemption;
    if (protection->ranking_dynamic && allowed) {
        draft_comment(draft, "With this on, a machine's RANK could evict a protected job.");
        draft_line(draft, "ALLOW_PSLOT_PREEMPTION = false");
    } else if (!protection->ranking_dynamic && protection->needs_joining && !allowed) {
        draft_comment(draft, "Lets a large job take several of %s's dynamic slots on one machine.",
                      protection->victim);
        draft_line(draft, "ALLOW_PSLOT_PREEMPTION = true");
    }
}

static void write_negotiator(Draft *draft, void *context)
{
    const Protection *protection = context;
    Recipe *recipe = draft->recipe;
    write_quotas(draft, protection);
    bool keeps = policy_preempts_by_priority(recipe->pool->policy->negotiator);
    draft_comment(draft,
                  "Nobody evicts a protected group. One that is under its quota may evict %s, and "
                  "no other.%s",
                  protection->victim, keeps ? " Among the rest, the earlier rule stands." : "");
    if (!recipe->pool->policy->negotiator->consider_preemption)
        draft_line(draft, "NEGOTIATOR_CONSIDER_PREEMPTION = true");
    draft_line(draft, "PROTECTED_ASKS = %s", is_protected(recipe, protection, "SubmitterGroup"));
    draft_line(draft, "VICTIM_RUNS = %s", is_victim(recipe, protection, "RemoteGroup"));
    draft_line(draft, "MAY_TAKE = $(VICTIM_RUNS) && SubmitterGroupResourcesInUse < "
                      "SubmitterGroupQuota");
    if (keeps)
        draft_line(draft,
                   "PROTECTED_RUNS = %s\nPREEMPTION_REQUIREMENTS = $(PROTECTED_ASKS) ? $(MAY_TAKE) "
                   ": \\\n    !$(PROTECTED_RUNS)%s",
                   is_protected(recipe, protection, "RemoteGroup"),
                   draft_value(draft, "PREEMPTION_REQUIREMENTS")
                       ? " && ($(PREEMPTION_REQUIREMENTS))"
                       : "");
    else
        draft_line(draft, "PREEMPTION_REQUIREMENTS = $(PROTECTED_ASKS) && $(MAY_TAKE)");
    draft_comment(draft, "Use changes with every match, so the test must be made each time.");
    draft_line(draft, "PREEMPTION_REQUIREMENTS_STABLE = false");
    write_joining(draft, protection);
}

// RANK evicts whatever PREEMPTION_REQUIREMENTS says, but START can stop it.
static void write_machine(Draft *draft, void *context)
{
    Protection *protection = context;
    Recipe *recipe = draft->recipe;
    const Pool *pool = recipe->pool;
    protection->watchful += pool->policy->startds.at[draft->host.id]->watchful;
    if (!survey_has_rank(pool, draft->host.id))
        return;
    protection->ranking++;
    protection->ranking_dynamic += survey_machine(pool, draft->host.id).partitionables > 0;
    draft_comment(draft, "This machine's RANK evicts whatever the negotiator's rule says, so START "
                         "holds it to the same rule.");
    draft_line(draft, "PROTECTED_ASKS = %s",
               is_protected(recipe, protection, "TARGET.AccountingGroup"));
    draft_line(draft, "PROTECTED_RUNS = %s",
               is_protected(recipe, protection, "MY.AccountingGroup"));
    draft_line(draft, "VICTIM_RUNS = %s", is_victim(recipe, protection, "MY.AccountingGroup"));
    draft_line(draft, "PROTECT_START = (MY.Activity =?= \"Idle\" || \\\n"
                      "    ($(PROTECTED_ASKS) ? $(VICTIM_RUNS) : !$(PROTECTED_RUNS)))");
    draft_restrict_start(draft, "PROTECT_START");
}

static bool is_named(const Protection *protection, const char *group)
{
    for (size_t i = 0; i < protection->quotas.count; i++)
        if (strcasecmp(protection->quotas.at[i].name, group) == 0)
            return true;
    return false;
}

static bool divide_pool(const Pool *pool, Protection *protection, Error *error)
{
    const NegotiatorPolicy *negotiator = pool->policy->negotiator;
    Census census = census_take(pool);
    double asked = 0, others = 0;
    for (size_t i = 0; i < protection->quotas.count; i++)
        asked += (double)protection->quotas.at[i].amount;
    for (Id id = 0; id < census.groups.count; id++) {
        const Group *group = &negotiator->groups[id];
        if (group->parent == ROOT_GROUP && !is_named(protection, group->name) &&
            strcasecmp(group->name, protection->victim) != 0)
            others += census.groups.at[id].subtree_quota;
    }
    protection->weight = census.pool_weight;
    protection->rest = census.pool_weight - asked - others;
    census_free(&census);
    return asked <= protection->weight ||
           fail(error, "the quotas come to %.0f, and the pool has %.0f", asked, protection->weight);
}

static void add_notes(Recipe *recipe, const Protection *protection)
{
    for (size_t i = 0; i <= protection->quotas.count; i++) {
        const char *name =
            i < protection->quotas.count ? protection->quotas.at[i].name : protection->victim;
        if (!survey_jobs(recipe->pool, recipe_in_groups(recipe, "MY.AccountingGroup", name)))
            recipe_note(recipe, "No queued job is in %s. A job joins with accounting_group = %s.",
                        name, name);
    }
    if (protection->rest < 0)
        recipe_note(recipe,
                    "With the other groups', the quotas pass the size of the pool by %.0f, so not "
                    "all can be met.",
                    -protection->rest);
    if (survey_pool(recipe->pool).partitionables)
        recipe_note(recipe, "A group that is given an idle partitionable slot can fill it past its "
                            "quota, and a protected group is not evicted for that.");
    if (protection->ranking)
        recipe_note(
            recipe,
            "Machines with a RANK (%zu here) keep it. Where it prefers a protected group, that "
            "group can evict %s beyond its quota; where it prefers %s, not at all.",
            protection->ranking, protection->victim, protection->victim);
    if (survey_pool(recipe->pool).partitionables &&
        (protection->ranking_dynamic || !protection->needs_joining))
        recipe_note(recipe,
                    "A protected job can take only a dynamic slot that it fits in, so one that is "
                    "larger than %s's jobs waits.",
                    protection->victim);
    if (protection->watchful)
        recipe_note(recipe,
                    "Machines with their own PREEMPT or SUSPEND (%zu here) can still stop a "
                    "protected job.",
                    protection->watchful);
}

bool recipe_protect(Recipe *recipe, const ProtectWish *wish, Error *error)
{
    Protection protection = {.victim = wish->victim};
    if (!recipe_read_allowances(recipe, wish->quotas, "a top-level group", &protection.quotas,
                                error) ||
        !recipe_check_name(wish->victim, "a top-level group", error))
        return false;
    if (is_named(&protection, wish->victim))
        return fail(error, "%s cannot be both protected and evicted", wish->victim);
    Text pattern = {0};
    for (size_t i = 0; i < protection.quotas.count; i++)
        text_format(&pattern, "%s%s", i ? "|" : "", protection.quotas.at[i].name);
    protection.pattern = text_finish(&pattern, &recipe->arena);
    const char *protected_job = is_protected(recipe, &protection, "MY.AccountingGroup");
    protection.needs_joining =
        survey_pool(recipe->pool).partitionables &&
        !survey_jobs_fit(recipe->pool, protected_job,
                         is_victim(recipe, &protection, "MY.AccountingGroup"));
    if (!divide_pool(recipe->pool, &protection, error) ||
        !recipe_write(recipe, DAEMON_STARTD, NULL, "protect.conf", write_machine, &protection,
                      error) ||
        !recipe_write(recipe, DAEMON_NEGOTIATOR, NULL, "protect.conf", write_negotiator,
                      &protection, error))
        return false;
    recipe_guard(recipe, "protect: never-evict %s", protected_job);
    add_notes(recipe, &protection);
    return true;
}
