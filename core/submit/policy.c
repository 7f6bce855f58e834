#include "core/submit/policy.h"

#include <math.h>
#include <strings.h>

const Macro *submit_policy_tool_knob(const SubmitPolicy *policy, const char *name)
{
    char *own_name = mem_format("SUBMIT.%s", name);
    const Macro *own = config_find(policy->config, DAEMON_NONE, own_name);
    free(own_name);
    return own ? own : config_find(policy->config, DAEMON_NONE, name);
}

const char *submit_policy_limit_exceeded(const SubmitPolicy *policy, const Submission *submission,
                                         size_t count)
{
    if ((double)(submission->queued_jobs + count) > policy->max_jobs)
        return "MAX_JOBS_SUBMITTED";
    if ((double)(submission->owner_jobs + count) > policy->max_owner_jobs)
        return "MAX_JOBS_PER_OWNER";
    return (double)count > policy->max_submission_jobs ? "MAX_JOBS_PER_SUBMISSION" : NULL;
}

const char *submit_policy_value(SubmitPolicy *policy, const char *name)
{
    return config_value(policy->config, DAEMON_SCHEDD, name, &policy->arena);
}

bool submit_policy_blame(const SubmitPolicy *policy, const char *name, Error *error)
{
    if (error)
        error_set(error, "%s", error->cause); // drops any place within the knob's own text
    return config_blame(policy->config, DAEMON_SCHEDD, name, error);
}

typedef bool ItemReader(SubmitPolicy *policy, const char *item, Error *error);

static bool read_each(SubmitPolicy *policy, const char *knob, const char *separators,
                      ItemReader *read, Error *error)
{
    const char *list = submit_policy_value(policy, knob);
    Strings items = {0};
    string_split(&policy->arena, list ? list : "", separators, &items);
    bool ok = true;
    vec_each(item, &items)
        ok = ok && read(policy, *item, error);
    vec_free(&items);
    return ok;
}

// Whether PREFIX_NAMES lists a name that has a knob. The schedd passes over one that has none.
static bool is_defined(SubmitPolicy *policy, const char *knob, const char *name)
{
    if (strcasecmp(name, "NAMES") == 0)
        return false;
    const Macro *macro = config_find(policy->config, DAEMON_SCHEDD, knob);
    if (!macro)
        vec_push(&policy->warnings,
                 arena_format(&policy->arena, "%s is listed but not set.", knob));
    return macro && *macro->raw;
}

static bool read_transform(SubmitPolicy *policy, const char *name, Error *error)
{
    const char *knob = arena_format(&policy->arena, "JOB_TRANSFORM_%s", name);
    Transform transform = {.knob = knob};
    if (!is_defined(policy, knob, name))
        return true;
    if (!transform_read(&transform, policy, error))
        return submit_policy_blame(policy, knob, error);
    vec_push(&policy->transforms, transform);
    return true;
}

static bool read_requirement(SubmitPolicy *policy, const char *name, Error *error)
{
    const char *knob = arena_format(&policy->arena, "SUBMIT_REQUIREMENT_%s", name);
    SubmitRequirement requirement = {.name = name};
    if (!is_defined(policy, knob, name) || !submit_policy_value(policy, knob))
        return true;
    if (!submit_requirement_read(&requirement, policy, knob, error))
        return false;
    vec_push(&policy->requirements, requirement);
    return true;
}

static bool read_secure(SubmitPolicy *policy, const char *name, Error *error)
{
    (void)error;
    map_insert(&policy->secure, name_of(name), NULL);
    return true;
}

// A site declares a keyword by an example of its value.
static KeywordKind kind_of_example(Value example)
{
    switch (example.type) {
    case VALUE_ERROR:
        return KEYWORD_FORBIDDEN;
    case VALUE_BOOLEAN:
        return KEYWORD_BOOLEAN;
    case VALUE_INTEGER:
        return example.integer < 0 ? KEYWORD_INTEGER : KEYWORD_COUNT;
    case VALUE_STRING:
        return strchr(example.string, ',') ? KEYWORD_LIST : KEYWORD_UNQUOTED;
    default:
        return KEYWORD_EXPRESSION;
    }
}

static bool read_keyword(SubmitPolicy *policy, const char *line, Error *error)
{
    char *example = arena_string(&policy->arena, line);
    const char *name = string_trim(strsep(&example, "="));
    const Expr *expr = example ? expr_parse(policy->store, example, NULL) : NULL;
    if (!expr || !is_attribute_name(name)) {
        error_set(error, "expected NAME = EXAMPLE, not `%s`", line);
        return submit_policy_blame(policy, "EXTENDED_SUBMIT_COMMANDS", error);
    }
    if (expr_as_value(expr).type != VALUE_UNDEFINED)
        vec_push(&policy->keywords, (Keyword){name, name, kind_of_example(expr_as_value(expr))});
    return true;
}

static bool read_schedd_attribute(SubmitPolicy *policy, const char *name, Error *error)
{
    (void)error;
    const char *text = submit_policy_value(policy, name);
    AdDraft draft = {.store = policy->store, .parent = policy->schedd_attributes};
    if (text)
        ad_draft_parse(&draft, name_of(name), text, NULL);
    policy->schedd_attributes = ad_draft_finish(&draft);
    return true;
}

static bool read_limits(SubmitPolicy *policy, Error *error)
{
    const Config *config = policy->config;
    policy->max_jobs = policy->max_owner_jobs = policy->max_submission_jobs = INFINITY;
    return config_number(config, DAEMON_SCHEDD, "MAX_JOBS_SUBMITTED", &policy->max_jobs, error) &&
           config_number(config, DAEMON_SCHEDD, "MAX_JOBS_PER_OWNER", &policy->max_owner_jobs,
                         error) &&
           config_number(config, DAEMON_SCHEDD, "MAX_JOBS_PER_SUBMISSION",
                         &policy->max_submission_jobs, error) &&
           config_boolean(config, DAEMON_SCHEDD, "QUEUE_ALL_USERS_TRUSTED",
                          &policy->trusts_everyone, error);
}

static const struct {
    const char *knob, *separators;
    ItemReader *read;
} LISTS[] = {
    {"JOB_TRANSFORM_NAMES", LIST_SEPARATORS, read_transform},
    {"SUBMIT_REQUIREMENT_NAMES", LIST_SEPARATORS, read_requirement},
    {"SYSTEM_SECURE_JOB_ATTRS", LIST_SEPARATORS, read_secure},
    {"SECURE_JOB_ATTRS", LIST_SEPARATORS, read_secure},
    {"SCHEDD_ATTRS", LIST_SEPARATORS, read_schedd_attribute},
    {"EXTENDED_SUBMIT_COMMANDS", "\n", read_keyword},
};

SubmitPolicy *submit_policy_create(const Config *config, const UserMaps *maps, Error *error)
{
    SubmitPolicy *policy = mem_zeroed(1, sizeof *policy);
    policy->config = config_retain(config);
    policy->maps = maps ? user_maps_retain(maps) : NULL;
    policy->store = store_create();
    policy->domain = submit_policy_value(policy, "UID_DOMAIN");
    bool ok = read_limits(policy, error) && roundings_read(policy, error);
    for (size_t i = 0; ok && i < COUNT_OF(LISTS); i++)
        ok = read_each(policy, LISTS[i].knob, LISTS[i].separators, LISTS[i].read, error);
    if (ok)
        return policy;
    submit_policy_free(policy);
    return NULL;
}

void submit_policy_free(SubmitPolicy *policy)
{
    if (!policy)
        return;
    vec_free(&policy->warnings);
    vec_free(&policy->keywords);
    vec_free(&policy->transforms);
    vec_free(&policy->requirements);
    map_free(&policy->secure);
    map_free(&policy->roundings);
    arena_free(&policy->arena);
    store_release(policy->store);
    user_maps_release(policy->maps);
    config_release(policy->config);
    free(policy);
}
