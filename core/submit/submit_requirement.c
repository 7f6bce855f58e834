#include "core/submit/submit_requirement.h"

#include "core/submit/policy.h"

bool submit_requirement_read(SubmitRequirement *requirement, SubmitPolicy *policy, const char *knob,
                             Error *error)
{
    requirement->condition =
        expr_parse_new(policy->store, submit_policy_value(policy, knob), error);
    if (!requirement->condition)
        return submit_policy_blame(policy, knob, error);
    Arena *arena = &policy->arena;
    const char *reason = submit_policy_value(policy, arena_format(arena, "%s_REASON", knob));
    requirement->reason = reason ? expr_parse_new(policy->store, reason, NULL) : NULL;
    if (reason && !requirement->reason)
        vec_push(
            &policy->warnings,
            arena_format(arena, "%s_REASON is ignored: plain text needs double quotes.", knob));
    return config_boolean(policy->config, DAEMON_SCHEDD, arena_format(arena, "%s_IS_WARNING", knob),
                          &requirement->is_warning, error);
}

// The schedd's own ad, which is MY. The job is TARGET.
typedef struct {
    Record record;
    const JobAd *job;
} ScheddRecord;

static bool is_statistic(const char *name)
{
    static const char *const PREFIXES[] = {"Total",   "Recent",   "Jobs",
                                           "MaxJobs", "NumUsers", "NumOwners"};
    for (size_t i = 0; i < COUNT_OF(PREFIXES); i++)
        if (strncmp(name, PREFIXES[i], strlen(PREFIXES[i])) == 0)
            return true;
    return false;
}

static bool find_in_schedd(const Record *record, Name name, Arena *scratch, Value *value)
{
    (void)scratch;
    const JobAd *job = ((const ScheddRecord *)record)->job;
    SubmitRun *run = job->run;
    const char *schedd = run->submission->schedd, *at = strchr(schedd, '@');
    const Value *configured = ad_find(run->policy->schedd_attributes, name);
    if (name == NAME_JOB || name == NAME_SCHEDD)
        *value = expr_as_value(expr_parse(run->store, name == NAME_JOB ? "TARGET" : "MY", NULL));
    else if (name == NAME_Name || name == NAME_Machine)
        *value = value_string(name == NAME_Machine && at ? at + 1 : schedd);
    else if (name == NAME_MyType)
        *value = value_string("Scheduler");
    else if (configured)
        *value = *configured;
    else {
        if (is_statistic(name_text(name)) && !job_ad_has(job, name))
            submit_warn(run, "The schedd's %s was taken as undefined.", name_text(name));
        return false;
    }
    return true;
}

static Value evaluate(const Expr *expr, const JobAd *job)
{
    ScheddRecord schedd = {{find_in_schedd}, job};
    return submit_evaluate(job->run, expr_as_value(expr), &schedd.record, &job->record);
}

bool submit_requirement_check(const SubmitRequirement *requirement, const JobAd *job, Error *error)
{
    double met = 0;
    if (!value_to_number(evaluate(requirement->condition, job), &met))
        return fail(error, "Submit requirement %s evaluated to non-boolean.", requirement->name);
    if (met != 0)
        return true;
    const char *reason =
        submit_format(job->run, "Submit requirement %s not met.", requirement->name);
    if (requirement->reason)
        reason = value_string_or(evaluate(requirement->reason, job), reason);
    if (!requirement->is_warning)
        return fail(error, "%s", reason);
    submit_warn(job->run, "%s", reason);
    return true;
}
