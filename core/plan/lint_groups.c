// Rules on quotas and concurrency limits.
#include <math.h>

#include "core/base/hash.h"
#include "core/plan/lint_parts.h"
#include "core/pool/ad_fields.h"

#define SLACK 1e-6

static const NegotiatorPolicy *policy_of(const Lint *lint)
{
    return lint->pool->policy->negotiator;
}

static const Macro *quota_macro(Lint *lint, const Group *group)
{
    return lint_macro(lint, arena_format(&lint->arena, "GROUP_QUOTA_%s%s",
                                         group->is_static ? "" : "DYNAMIC_", group->name));
}

static const char *fix_for_unknown(Lint *lint, const char *name)
{
    const NegotiatorPolicy *policy = policy_of(lint);
    for (Id id = ROOT_GROUP + 1; id < policy->group_count; id++)
        if (string_distance(name, policy->groups[id].name) <= strlen(name) / 4)
            return lint_text(lint, "Write %s, or add %s to GROUP_NAMES.", policy->groups[id].name,
                             name);
    return lint_text(lint, "Add %s to GROUP_NAMES.", name);
}

void lint_unknown_groups(Lint *lint)
{
    Strings listed = {0};
    config_list(lint->site->config, DAEMON_NEGOTIATOR, "GROUP_NAMES", &lint->arena, &listed);
    vec_each(name, &listed) {
        const char *dot = strrchr(*name, '.');
        if (dot && policy_find_group(policy_of(lint), *name) == NO_ID)
            lint_allow_for_other_files(
                lint,
                lint_report(
                    lint, lint_macro(lint, "GROUP_NAMES"),
                    lint_text(lint, "GROUP_NAMES lists %s without the groups above it.", *name),
                    lint_text(lint, "List %.*s too.", (int)(dot - *name), *name)));
    }
    vec_each(macro, &lint->site->macros) {
        const Knob *knob = knob_find((*macro)->name);
        if (!knob || !string_has_prefix_nocase(knob->name, "GROUP_") || !strchr(knob->name, '*') ||
            !*(*macro)->raw)
            continue;
        const char *group = lint_plain_name(*macro) + strlen(knob->name) - 1;
        if (!strings_have_nocase(&listed, group))
            lint_allow_for_other_files(
                lint, lint_report(lint, *macro,
                                  lint_text(lint, "%s is for %s, which is not in GROUP_NAMES.",
                                            (*macro)->name, group),
                                  fix_for_unknown(lint, group)));
    }
    vec_free(&listed);
}

// Where no group is configured, AccountingGroup only names a submitter.
void lint_stray_jobs(Lint *lint)
{
    const NegotiatorPolicy *policy = policy_of(lint);
    for (size_t i = 0; policy->group_count > 1 && i < lint->jobs.count; i++) {
        const Job *job = &lint->pool->jobs.at[lint->jobs.at[i]];
        const char *whole = field_string(&lint->eval, job->ad, NAME_AccountingGroup);
        const char *named = field_string(&lint->eval, job->ad, name_of("AcctGroup"));
        if (!whole || string_has_prefix_nocase(whole, "nice-user"))
            continue;
        const char *dot = strrchr(whole, '.');
        if (!named || !string_has_prefix_nocase(whole, named))
            named = dot ? arena_span(&lint->arena, whole, (size_t)(dot - whole)) : whole;
        const char *actual = policy->groups[lint->census.accounts.at[job->account].group].name;
        if (strcasecmp(named, actual) == 0 || !lint_is_new(lint, hash_string(named)))
            continue;
        lint_report(
            lint, lint_macro(lint, "GROUP_NAMES"),
            lint_text(lint, "Jobs name the group %s, and count in %s.", named, actual),
            policy_find_group(policy, named) == NO_ID
                ? fix_for_unknown(lint, named)
                : lint_text(lint,
                            "Have them set accounting_group = %s, which adds the user's name.",
                            named));
    }
}

typedef struct {
    double sum;
    const Group *largest; // NULL if there are none
} Quotas;

static Quotas sum_quotas(const NegotiatorPolicy *policy, const Group *parent, bool is_static)
{
    Quotas quotas = {0};
    for (Id id = parent->first_child; id < parent->first_child + parent->child_count; id++) {
        const Group *group = &policy->groups[id];
        if (group->is_static != is_static)
            continue;
        quotas.sum += group->quota;
        if (!quotas.largest || group->quota > quotas.largest->quota)
            quotas.largest = group;
    }
    return quotas;
}

// A sum that is off by rounding alone does no harm.
void lint_scaled_quotas(Lint *lint)
{
    const NegotiatorPolicy *policy = policy_of(lint);
    for (const Group *parent = policy->groups; parent < policy->groups + policy->group_count;
         parent++) {
        Quotas quotas = sum_quotas(policy, parent, false);
        if (!quotas.largest || quotas.sum <= 1.005)
            continue;
        const Group *largest = quotas.largest;
        lint_report(lint, quota_macro(lint, largest),
                    lint_text(lint, "Dynamic quotas add up to %.4g, so %s gets %.0f%%, not %.0f%%.",
                              quotas.sum, largest->name, 100 * largest->quota / quotas.sum,
                              100 * largest->quota),
                    "Make them add up to 1, or use static quotas, which may overlap.");
    }
}

// Quotas that overlap are meant to, where the config says so or says who goes first.
void lint_large_quotas(Lint *lint)
{
    const NegotiatorPolicy *policy = policy_of(lint);
    Quotas quotas = sum_quotas(policy, &policy->groups[ROOT_GROUP], true);
    double weight = lint->census.pool_weight;
    if (!quotas.largest || weight <= 0 || quotas.sum <= weight + SLACK)
        return;
    bool meant =
        policy->oversubscription && (lint_macro(lint, "GROUP_SORT_EXPR") ||
                                     lint_macro(lint, "NEGOTIATOR_ALLOW_QUOTA_OVERSUBSCRIPTION"));
    const Group *largest = quotas.largest;
    const char *fix =
        "Lower the quotas, or use GROUP_QUOTA_DYNAMIC_, which follows the pool's size.";
    if (largest->quota > weight + SLACK)
        lint_report(lint, quota_macro(lint, largest),
                    lint_text(lint, "The quota of %s is %.8g, and the pool has %.8g.",
                              largest->name, largest->quota, weight),
                    fix);
    else if (!meant)
        lint_report(lint, quota_macro(lint, largest),
                    lint_text(lint, "Static quotas add up to %.8g, and the pool has %.8g.",
                              quotas.sum, weight),
                    fix);
}

void lint_unenforced_quotas(Lint *lint)
{
    const NegotiatorPolicy *policy = policy_of(lint);
    const GroupFigures *groups = lint->census.groups.at;
    if (lint->alone || policy_preempts_by_priority(policy))
        return;
    double unused = lint->census.pool_weight, owed = 0, excess = 0;
    Id short_of = NO_ID, over = NO_ID;
    for (Id id = 0; id < policy->group_count; id++) {
        double lacks = fmin(groups[id].quota, groups[id].demand) - groups[id].in_use;
        double extra = groups[id].in_use - groups[id].quota;
        unused -= groups[id].in_use;
        short_of = id != ROOT_GROUP && lacks > owed ? id : short_of;
        owed = id == short_of ? lacks : owed;
        over = extra > excess ? id : over;
        excess = fmax(excess, extra);
    }
    if (owed >= fmax(unused, 0) + 1 && excess >= 1)
        lint_report(lint, quota_macro(lint, &policy->groups[short_of]),
                    lint_text(lint, "%s waits below its quota, while %s is over its own.",
                              policy->groups[short_of].name, policy->groups[over].name),
                    "If that is too slow, set PREEMPTION_REQUIREMENTS; recipe protect writes it.");
}

static bool hands_out_whole_slots(Lint *lint)
{
    const Pool *pool = lint->pool;
    for (Id id = 0; id < pool->slots.count; id++) {
        if (pool->slots.at[id].kind != SLOT_PARTITIONABLE ||
            !pool->policy->startds.at[pool->slots.at[id].machine]->gives_leftovers)
            continue;
        SlotRecord slot = slot_record(pool, id, &lint->eval);
        Value policy;
        if (!slot.record.find(&slot.record, name_of("ConsumptionCpus"), &lint->eval.scratch,
                              &policy))
            return true;
    }
    return false;
}

// A job that names a concurrency limit takes no leftovers.
void lint_overshoot(Lint *lint)
{
    const NegotiatorPolicy *policy = policy_of(lint);
    if (policy->group_count == 1 || !hands_out_whole_slots(lint))
        return;
    vec_each(id, &lint->jobs) {
        const Job *job = &lint->pool->jobs.at[*id];
        Id place = lint->census.accounts.at[job->account].group;
        const Group *group = &policy->groups[place];
        const GroupFigures *figures = &lint->census.groups.at[place];
        if (group->accepts_surplus || group->autoregroup || figures->demand <= figures->quota ||
            figures->quota <= 0 || figures->quota >= lint->census.pool_weight ||
            ad_find(job->ad, NAME_ConcurrencyLimits))
            continue;
        lint_report(
            lint, quota_macro(lint, group),
            lint_text(lint, "%s wants more than its quota, on partitionable slots.", group->name),
            "For an exact cap, use a concurrency limit or CONSUMPTION_POLICY = true.");
        return;
    }
}

static const Macro *limit_macro(Lint *lint, const char *limit)
{
    const char *dot = strrchr(limit, '.');
    const Macro *macro = lint_macro(lint, arena_format(&lint->arena, "%s_LIMIT", limit));
    if (!macro && dot)
        macro = lint_macro(lint, arena_format(&lint->arena, "CONCURRENCY_LIMIT_DEFAULT_%.*s",
                                              (int)(dot - limit), limit));
    return macro ? macro : lint_macro(lint, "CONCURRENCY_LIMIT_DEFAULT");
}

void lint_unset_limits(Lint *lint)
{
    vec_each(limit, &lint->census.limits)
        if (!lint->site->policy->guessed && limit->idle + limit->running &&
            !limit_macro(lint, limit->name))
            lint_report(lint, NULL,
                        lint_text(lint, "Jobs name the concurrency limit %s, which nobody set.",
                                  limit->name),
                        lint_text(lint, "Set %s_LIMIT for the negotiator.", limit->name));
}

// One that has no size, or a size of one or two, looks meant for each machine.
void lint_pool_wide_limits(Lint *lint)
{
    if (lint->site->policy->guessed || !hands_out_whole_slots(lint))
        return;
    vec_each(limit, &lint->census.limits) {
        const Macro *macro = limit_macro(lint, limit->name);
        if (limit->idle && !strchr(limit->name, '.') && (!macro || limit->size <= 2))
            lint_report(lint, macro,
                        lint_text(lint,
                                  "Jobs on partitionable slots name the concurrency limit %s.",
                                  limit->name),
                        "To limit jobs on each machine, use a machine resource; recipe profiles "
                        "writes one.");
    }
}
