#include "core/submit/transform_command.h"

#include <strings.h>

#include "core/config/pattern.h"

#define BLANKS " \t"

typedef struct Call Call;

typedef struct {
    const char *word;
    void (*run)(const Call *call); // NULL for one that means nothing to a schedd
    bool takes_value, takes_pattern;
} Command;

struct Call {
    const Transforming *state;
    const Command *command;
    const char *subject; // an attribute, a macro or a pattern; macros are not expanded in it
    const char *value;
    const char *pattern_options; // NULL unless the subject is a pattern
};

static void skip(const Call *call, const char *why)
{
    submit_warn(call->state->job->run, "%s: `%s %s %s` is skipped: %s.", call->state->knob,
                call->command->word, call->subject, call->value, why);
}

static bool parse_value(const Call *call, Value *value)
{
    const Expr *expr = expr_parse(call->state->job->run->store, call->value, NULL);
    if (expr)
        *value = expr_as_value(expr);
    else
        skip(call, "its value is no expression");
    return expr;
}

static void run_set(const Call *call)
{
    Value value;
    if (parse_value(call, &value))
        job_ad_set(call->state->job, name_of(call->subject), value);
}

static void run_default(const Call *call)
{
    if (!job_ad_has(call->state->job, name_of(call->subject)))
        run_set(call);
}

static void run_evalset(const Call *call)
{
    JobAd *job = call->state->job;
    Value value;
    if (parse_value(call, &value))
        job_ad_set_result(job, name_of(call->subject), value, job_ad_evaluate(job, value));
}

static void run_evalmacro(const Call *call)
{
    JobAd *job = call->state->job;
    Value value;
    if (!parse_value(call, &value))
        return;
    const char *text = submit_value_text(job->run, job_ad_evaluate(job, value));
    macro_table_set(call->state->macros, (Macro){.name = call->subject, .raw = text});
}

static bool copy(const Call *call)
{
    if (is_attribute_name(call->value))
        return job_ad_copy(call->state->job, name_of(call->subject), name_of(call->value));
    skip(call, "that cannot be an attribute's name");
    return false;
}

static void run_copy(const Call *call)
{
    copy(call);
}

// Later transforms and the submit requirements miss the old name, yet the queued job keeps it.
static void run_rename(const Call *call)
{
    if (copy(call) && strcasecmp(call->subject, call->value) != 0)
        ad_draft_delete(&call->state->job->draft, name_of(call->subject));
}

static void run_delete(const Call *call)
{
    job_ad_delete(call->state->job, name_of(call->subject));
}

static const Command COMMANDS[] = {
    {"COPY", run_copy, true, true},        {"DEFAULT", run_default, true, false},
    {"DELETE", run_delete, false, true},   {"EVALMACRO", run_evalmacro, true, false},
    {"EVALSET", run_evalset, true, false}, {"NAME", NULL, false, false},
    {"RENAME", run_rename, true, true},    {"SET", run_set, true, false},
    {"TRANSFORM", NULL, false, false},     {"UNIVERSE", NULL, false, false},
};

static void run_on_matches(const Call *call)
{
    Pattern *pattern = pattern_compile(call->subject, call->pattern_options, NULL);
    if (!pattern) {
        skip(call, "its pattern is malformed");
        return;
    }
    Arena *scratch = &call->state->job->run->eval.scratch;
    Strings names = job_ad_names(call->state->job), groups = {0};
    vec_each(name, &names) {
        groups.count = 0;
        if (!pattern_match(pattern, *name, scratch, &groups))
            continue;
        Call single = *call;
        single.subject = *name;
        single.value = pattern_substitute(call->value, &groups, scratch);
        call->command->run(&single);
    }
    vec_free(&groups);
    vec_free(&names);
    pattern_free(pattern);
}

static char *take_word(char **rest)
{
    char *word = *rest;
    *rest += strcspn(*rest, BLANKS);
    if (**rest)
        *(*rest)++ = '\0';
    *rest += strspn(*rest, BLANKS);
    return word;
}

// /PATTERN/FLAGS
static bool take_pattern(Call *call, char **rest, Error *error)
{
    ++*rest;
    call->subject = strsep(rest, "/");
    const char *flags = *rest ? take_word(rest) : NULL;
    if (!flags || flags[strspn(flags, "gimU")])
        return fail(error, "a pattern is written /PATTERN/, with any of the flags i, m and U");
    call->pattern_options = strchr(flags, 'U') ? "iU" : "i";
    return true;
}

static bool take_subject(Call *call, char **rest, Error *error)
{
    if (call->command->takes_pattern && **rest == '/')
        return take_pattern(call, rest, error);
    char *subject = take_word(rest);
    size_t length = strlen(subject);
    if (length && strchr(",=", subject[length - 1]))
        subject[length - 1] = '\0';
    call->subject = subject;
    return *subject || fail(error, "%s needs a name", call->command->word);
}

static bool take_value(Call *call, char *rest, Error *error)
{
    call->value = "";
    if (!call->command->takes_value)
        return true;
    if (strcspn(rest, BLANKS) == 1 && strchr(",=", *rest))
        take_word(&rest);
    if (!*rest)
        return fail(error, "%s %s needs a value", call->command->word, call->subject);
    call->value =
        macro_expand(&call->state->source, rest, &call->state->job->run->eval.scratch, error);
    return call->value;
}

bool transform_command_run(const Transforming *state, const char *line, Error *error)
{
    char *rest = submit_format(state->job->run, "%s", line);
    const char *word = take_word(&rest);
    Call call = {.state = state};
    for (size_t i = 0; i < COUNT_OF(COMMANDS); i++)
        if (strcasecmp(word, COMMANDS[i].word) == 0)
            call.command = &COMMANDS[i];
    if (!call.command)
        return fail(error, "`%s` is not a transform command", word);
    if (!call.command->run)
        return true;
    if (!take_subject(&call, &rest, error) || !take_value(&call, rest, error))
        return false;
    (call.pattern_options ? run_on_matches : call.command->run)(&call);
    return true;
}
