// The negotiator's knobs, and its tree of accounting groups.
#include <float.h>
#include <limits.h>
#include <stddef.h>

#include "core/base/hash.h"
#include "core/config/knob.h"
#include "core/pool/settings.h"

#define FIELD(name) offsetof(NegotiatorPolicy, name)
#define NICE_USER_PREFIX "nice-user"

enum { GROUP_LIMIT = 5000 };

// Where two rows fill one field, the later knob wins.
static const Setting settings[] = {
    {"PREEMPTION_REQUIREMENTS", SETTING_EXPRESSION, FIELD(preemption_requirements)},
    {"PREEMPTION_RANK", SETTING_EXPRESSION, FIELD(preemption_rank)},
    {"NEGOTIATOR_PRE_JOB_RANK", SETTING_EXPRESSION, FIELD(pre_job_rank)},
    {"NEGOTIATOR_POST_JOB_RANK", SETTING_EXPRESSION, FIELD(post_job_rank)},
    {"NEGOTIATOR_SLOT_CONSTRAINT", SETTING_EXPRESSION, FIELD(slot_constraint)},
    {"GROUP_DYNAMIC_MACH_CONSTRAINT", SETTING_EXPRESSION, FIELD(poolsize_constraint)},
    {"NEGOTIATOR_SLOT_POOLSIZE_CONSTRAINT", SETTING_EXPRESSION, FIELD(poolsize_constraint)},
    {"NEGOTIATOR_JOB_CONSTRAINT", SETTING_EXPRESSION, FIELD(job_constraint)},
    {"NEGOTIATOR_SUBMITTER_CONSTRAINT", SETTING_EXPRESSION, FIELD(submitter_constraint)},
    {"GROUP_SORT_EXPR", SETTING_EXPRESSION, FIELD(group_sort)},
    {"SLOT_WEIGHT", SETTING_EXPRESSION, FIELD(slot_weight)},
    {"NEGOTIATOR_CYCLE_DELAY", SETTING_NUMBER, FIELD(cycle_delay)},
    {"NEGOTIATOR_MIN_INTERVAL", SETTING_NUMBER, FIELD(min_interval)},
    {"NEGOTIATOR_CONSIDER_PREEMPTION", SETTING_FLAG, FIELD(consider_preemption)},
    {"NEGOTIATOR_CONSIDER_EARLY_PREEMPTION", SETTING_FLAG, FIELD(early_preemption)},
    {"ALLOW_PSLOT_PREEMPTION", SETTING_FLAG, FIELD(pslot_preemption)},
    {"NEGOTIATOR_DEPTH_FIRST", SETTING_FLAG, FIELD(depth_first)},
    {"PREEMPTION_REQUIREMENTS_STABLE", SETTING_FLAG, FIELD(requirements_stable)},
    {"PREEMPTION_RANK_STABLE", SETTING_FLAG, FIELD(rank_stable)},
    {"NEGOTIATOR_MATCHLIST_CACHING", SETTING_FLAG, FIELD(matchlist_caching)},
    {"NEGOTIATOR_USE_SLOT_WEIGHTS", SETTING_FLAG, FIELD(use_slot_weights)},
    {"FORCE_NEGOTIATOR_SLOT_WEIGHT", SETTING_FLAG, FIELD(force_slot_weight)},
    {"NEGOTIATOR_USE_WEIGHTED_DEMAND", SETTING_FLAG, FIELD(weighted_demand)},
    {"NEGOTIATOR_DISCOUNT_SUSPENDED_RESOURCES", SETTING_FLAG, FIELD(discount_suspended)},
    {"NEGOTIATOR_IGNORE_USER_PRIORITIES", SETTING_FLAG, FIELD(ignore_user_priorities)},
    {"NEGOTIATOR_ALLOW_QUOTA_OVERSUBSCRIPTION", SETTING_FLAG, FIELD(oversubscription)},
    {"NEGOTIATOR_STRICT_ENFORCE_QUOTA", SETTING_FLAG, FIELD(strict_quota)},
    {"DEFAULT_PRIO_FACTOR", SETTING_NUMBER, FIELD(default_factor)},
    {"NICE_USER_PRIO_FACTOR", SETTING_NUMBER, FIELD(nice_factor)},
    {"REMOTE_PRIO_FACTOR", SETTING_NUMBER, FIELD(remote_factor)},
    {"ACCOUNTANT_LOCAL_DOMAIN", SETTING_TEXT, FIELD(local_domain)},
};

typedef Vec(Group) Groups;

static void release(DaemonPolicy *daemon)
{
    NegotiatorPolicy *negotiator = (NegotiatorPolicy *)daemon;
    map_free(&negotiator->group_ids);
    vec_free(&negotiator->insignificant);
    free((void *)negotiator->groups);
}

static const char *group_knob(SettingReader *reader, const char *prefix, const Group *group)
{
    return arena_format(&reader->scratch, "%s_%s", prefix, group->name);
}

static bool group_flag(SettingReader *reader, const char *knob, const Group *group, bool *flag)
{
    return config_boolean(reader->config, reader->daemon, knob, flag, reader->error) &&
           config_boolean(reader->config, reader->daemon, group_knob(reader, knob, group), flag,
                          reader->error);
}

static bool read_group(SettingReader *reader, Group *group)
{
    double quota = -1;
    if (!setting_in_range(reader, group_knob(reader, "GROUP_QUOTA", group), 0, INT_MAX, &quota))
        return false;
    group->is_static = quota >= 0;
    if (group->is_static)
        group->quota = quota;
    else if (!setting_in_range(reader, group_knob(reader, "GROUP_QUOTA_DYNAMIC", group), 0, 1,
                               &group->quota))
        return false;
    return group_flag(reader, "GROUP_ACCEPT_SURPLUS", group, &group->accepts_surplus) &&
           group_flag(reader, "GROUP_AUTOREGROUP", group, &group->autoregroup) &&
           config_number(reader->config, reader->daemon,
                         group_knob(reader, "GROUP_PRIO_FACTOR", group), &group->priority_factor,
                         reader->error);
}

static bool is_child_name(const char *name, const Group *parent)
{
    const char *dot = strrchr(name, '.');
    if (parent->parent == NO_ID)
        return !dot && strcmp(name, ROOT_GROUP_NAME) != 0;
    return dot && strlen(parent->name) == (size_t)(dot - name) &&
           strncasecmp(name, parent->name, (size_t)(dot - name)) == 0;
}

// A name whose parent is not listed is left out, and so is a second of the same name.
static void add_children(Groups *groups, Id parent, const Strings *names, Map *ids)
{
    groups->at[parent].first_child = (Id)groups->count;
    vec_each(name, names) {
        if (!is_child_name(*name, &groups->at[parent]))
            continue;
        bool added;
        MapEntry *entry = map_insert(ids, hash_nocase(*name, strlen(*name)), &added);
        if (!added)
            continue;
        entry->number = groups->count;
        groups->at[parent].child_count++;
        vec_push(groups, (Group){.name = intern(*name), .parent = parent});
    }
}

static bool read_groups(SettingReader *reader, NegotiatorPolicy *negotiator)
{
    Strings names = {0};
    setting_list(reader, "GROUP_NAMES", &names);
    if (names.count > GROUP_LIMIT) {
        vec_free(&names);
        error_set(reader->error, "more than the limit of %d groups", GROUP_LIMIT);
        return config_blame(reader->config, reader->daemon, "GROUP_NAMES", reader->error);
    }
    vec_sort(&names, string_order_nocase);
    Groups groups = {0};
    vec_push(&groups,
             (Group){.name = intern(ROOT_GROUP_NAME), .parent = NO_ID, .accepts_surplus = true});
    map_insert(&negotiator->group_ids, hash_nocase(ROOT_GROUP_NAME, strlen(ROOT_GROUP_NAME)), NULL);
    for (Id id = 0; id < groups.count; id++)
        add_children(&groups, id, &names, &negotiator->group_ids);
    vec_free(&names);
    negotiator->groups = groups.at;
    negotiator->group_count = groups.count;

    Group *root = &groups.at[ROOT_GROUP];
    if (!config_boolean(reader->config, reader->daemon, "GROUP_AUTOREGROUP", &root->autoregroup,
                        reader->error) ||
        !config_boolean(reader->config, reader->daemon, "GROUP_ACCEPT_SURPLUS",
                        &negotiator->any_surplus, reader->error))
        return false;
    for (Id id = ROOT_GROUP + 1; id < groups.count; id++) {
        if (!read_group(reader, &groups.at[id]))
            return false;
        root->autoregroup |= groups.at[id].autoregroup;
        negotiator->any_surplus |= groups.at[id].accepts_surplus;
    }
    return true;
}

static bool read_numbers(SettingReader *reader, NegotiatorPolicy *negotiator)
{
    return setting_in_range(reader, "NEGOTIATOR_INTERVAL", 1, INT_MAX, &negotiator->interval) &&
           setting_in_range(reader, "PRIORITY_HALFLIFE", 0, DBL_MAX, &negotiator->half_life) &&
           setting_in_range(reader, "GROUP_QUOTA_MAX_ALLOCATION_ROUNDS", 1, INT_MAX,
                            &negotiator->allocation_rounds) &&
           setting_in_range(reader, "GROUP_QUOTA_ROUND_ROBIN_RATE", 1, DBL_MAX,
                            &negotiator->round_robin_rate);
}

bool policy_set_negotiator(Policy *policy, const Config *config, bool guessed, Error *error)
{
    SettingReader reader = {config, DAEMON_NEGOTIATOR, .error = error};
    NegotiatorPolicy *negotiator =
        policy_add_daemon(policy, sizeof *negotiator, &reader, guessed, release);
    policy->negotiator = negotiator;
    // The groups come first, so that even a policy that fails has its root.
    bool ok = read_groups(&reader, negotiator) && knobs_check(config, DAEMON_NEGOTIATOR, error) &&
              settings_read(&reader, settings, COUNT_OF(settings), negotiator) &&
              read_numbers(&reader, negotiator);
    setting_list(&reader, "REMOVE_SIGNIFICANT_ATTRIBUTES", &negotiator->insignificant);
    vec_each(name, &negotiator->insignificant)
        *name = intern(*name);
    arena_free(&reader.scratch);
    return ok;
}

static Id find_span(const NegotiatorPolicy *negotiator, const char *name, size_t length)
{
    const MapEntry *entry = map_find(&negotiator->group_ids, hash_nocase(name, length));
    return entry ? (Id)entry->number : NO_ID;
}

Id policy_find_group(const NegotiatorPolicy *negotiator, const char *name)
{
    return find_span(negotiator, name, strlen(name));
}

// The last dot before the domain parts the group from the user. An unknown subgroup falls to the
// nearest known group above it.
Id policy_group_of(const NegotiatorPolicy *negotiator, const char *submitter)
{
    const char *end = strrchr(submitter, '@');
    Id group = ROOT_GROUP;
    for (const char *dot = strchr(submitter, '.'); dot && end && dot < end;
         dot = strchr(dot + 1, '.')) {
        Id deeper = find_span(negotiator, submitter, (size_t)(dot - submitter));
        if (deeper == NO_ID)
            break;
        group = deeper;
    }
    return group;
}

double policy_limit(const NegotiatorPolicy *negotiator, const char *limit, bool *configured)
{
    const Config *config = negotiator->daemon.config;
    Arena scratch = {0};
    double size = DBL_MAX;
    config_number(config, DAEMON_NEGOTIATOR, "CONCURRENCY_LIMIT_DEFAULT", &size, NULL);
    const char *dot = strrchr(limit, '.');
    if (dot) {
        const char *family =
            arena_format(&scratch, "CONCURRENCY_LIMIT_DEFAULT_%.*s", (int)(dot - limit), limit);
        config_number(config, DAEMON_NEGOTIATOR, family, &size, NULL);
    }
    const char *knob = arena_format(&scratch, "%s_LIMIT", limit);
    if (configured)
        *configured = config_value(config, DAEMON_NEGOTIATOR, knob, &scratch) != NULL;
    config_number(config, DAEMON_NEGOTIATOR, knob, &size, NULL);
    arena_free(&scratch);
    return size;
}

double policy_factor(const NegotiatorPolicy *negotiator, const Account *account)
{
    if (account->factor >= 1)
        return account->factor;
    double group = negotiator->groups[policy_group_of(negotiator, account->name)].priority_factor;
    const char *at = strchr(account->name, '@');
    double factor = negotiator->default_factor;
    if (strncmp(account->name, NICE_USER_PREFIX, strlen(NICE_USER_PREFIX)) == 0)
        factor = negotiator->nice_factor;
    else if (group != 0)
        factor = group;
    else if (negotiator->local_domain && strcmp(negotiator->local_domain, at ? at + 1 : "") != 0)
        factor = negotiator->remote_factor;
    return factor < 1 ? 1 : factor;
}

bool policy_preempts_by_priority(const NegotiatorPolicy *negotiator)
{
    const Expr *requirements = negotiator->preemption_requirements;
    return negotiator->consider_preemption &&
           (!requirements || can_be_true(expr_as_value(requirements)));
}
