#include "core/submit/transform.h"

#include <ctype.h>
#include <strings.h>

#include "core/submit/policy.h"
#include "core/submit/transform_command.h"

enum { ATTRIBUTE_LIMIT = 5000 };

// What follows the keyword, if the line is that statement and not an assignment; else NULL.
static const char *statement_argument(const char *line, const char *keyword)
{
    line += strspn(line, " \t");
    const char *rest = line + strlen(keyword) * string_has_prefix_nocase(line, keyword);
    if (rest == line || !isspace((unsigned char)*rest))
        return NULL;
    rest += strspn(rest, " \t");
    return *rest == '=' || *rest == ':' ? NULL : rest;
}

// The schedd takes REQUIREMENTS out of the text before it heeds any condition or macro.
static bool read_statements(Transform *transform, SubmitPolicy *policy, const char *text,
                            Error *error)
{
    Strings lines = {0};
    string_split(&policy->arena, text, "\r\n", &lines);
    Text rest = {0};
    const char *requirements = NULL;
    for (size_t i = 0; i < lines.count && !statement_argument(lines.at[i], "TRANSFORM"); i++) {
        const char *condition = statement_argument(lines.at[i], "REQUIREMENTS");
        if (condition)
            requirements = condition;
        else
            text_format(&rest, "%s\n", lines.at[i]);
    }
    vec_free(&lines);
    transform->statements = text_finish(&rest, &policy->arena);
    if (!requirements || (transform->requirements = expr_parse(policy->store, requirements, error)))
        return true;
    if (strstr(requirements, "$("))
        error_set(error, "the schedd expands no macros here");
    error_prefix(error, "REQUIREMENTS %s", requirements);
    return false;
}

bool transform_read(Transform *transform, SubmitPolicy *policy, Error *error)
{
    const char *text = config_find(policy->config, DAEMON_SCHEDD, transform->knob)->raw;
    if (text[strspn(text, " \t\r\n")] != '[')
        return read_statements(transform, policy, text, error);
    const char *expanded = submit_policy_value(policy, transform->knob);
    transform->route = route_read(expanded ? expanded : text, policy->store, &policy->arena, error);
    return transform->route;
}

// For $(MY.Name): a string's text, and any other value's source.
static const char *attribute_text(const JobAd *job, const char *name)
{
    Value value;
    return job_ad_find(job, name_of(name), &value) ? submit_value_text(job->run, value) : NULL;
}

static const char *lookup(const void *context, const char *name)
{
    static const char *const FIXED[][2] = {{"IsClusterAd", "0"},
                                           {"IsLinux", "1"},
                                           {"IsWindows", "0"},
                                           {"Iterating", "0"},
                                           {"LateMaterialization", "0"}};
    const Transforming *state = context;
    SubmitRun *run = state->job->run;
    const Macro *macro = macro_table_find(state->macros, name);
    if (macro)
        return submit_watch_macro(run, macro->raw);
    for (size_t i = 0; i < COUNT_OF(FIXED); i++)
        if (strcasecmp(name, FIXED[i][0]) == 0)
            return FIXED[i][1];
    if (string_has_prefix_nocase(name, "MY."))
        return attribute_text(state->job, name + strlen("MY."));
    macro = config_find(run->policy->config, DAEMON_SCHEDD, name);
    return macro ? submit_watch_macro(run, macro->raw) : NULL;
}

static bool assign(void *context, const Statement *statement, Error *error)
{
    const Transforming *state = context;
    return macro_table_assign(state->macros, statement, error);
}

static bool perform(void *context, const Statement *statement, Error *error)
{
    const JobAd *job = ((const Transforming *)context)->job;
    return transform_command_run(context, statement->text, error) &&
           submit_check_size(job->run, error) &&
           (job->draft.changes.count <= ATTRIBUTE_LIMIT ||
            fail(error, "the job has more than %d attributes", ATTRIBUTE_LIMIT));
}

static void omit(void *context, const char *sentence)
{
    const Transforming *state = context;
    submit_warn(state->job->run, "%s", sentence);
}

bool transform_apply(const Transform *transform, JobAd *job, MacroTable *macros, Error *error)
{
    if (transform->route) {
        route_apply(transform->route, job);
        return true;
    }
    if (transform->requirements &&
        !value_is_true(job_ad_evaluate(job, expr_as_value(transform->requirements))))
        return true;
    Transforming state = {.knob = transform->knob, .job = job, .macros = macros};
    state.source = (MacroSource){.lookup = lookup,
                                 .context = &state,
                                 .ad = &job->record,
                                 .no_environment = true,
                                 .tally = &job->run->tally,
                                 .seed = submit_seed(job->run, transform->knob)};
    StatementHandler handler = {.macros = state.source,
                                .context = &state,
                                .submit_syntax = true,
                                .no_includes = true,
                                .assign = assign,
                                .other = perform,
                                .omit = omit};
    const char *statements = submit_watch_macro(job->run, transform->statements);
    return statements_read_text(&handler, statements, transform->knob, error) ||
           submit_policy_blame(job->run->policy, transform->knob, error);
}
