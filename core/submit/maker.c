#include "core/submit/maker.h"

#include <strings.h>

#include "core/config/scalar.h"
#include "core/submit/policy.h"
#include "core/submit/steps.h"

// In condor_submit's order, since each may read or replace what the earlier ones set.
static void (*const STEPS[])(Maker *) = {
    make_starting_attributes,
    make_universe,
    make_executable,
    make_arguments,
    make_machine_count,
    make_environment,
    make_status,
    make_rank,
    make_requests,
    make_concurrency_limits,
    make_accounting_group,
    make_plain_keywords,
    make_site_keywords,
    make_deferral,
    make_transfer,
    make_sizes,
    make_implied_attributes,
    make_forced_attributes,
    make_gpu_requirements,
    make_requirements,
};

bool maker_build(Maker *maker)
{
    for (size_t i = 0; i < COUNT_OF(STEPS) && !maker->failed; i++)
        STEPS[i](maker);
    return !maker->failed;
}

void maker_fail(Maker *maker, Setting place, const char *format, ...)
{
    if (maker->failed)
        return;
    maker->failed = true;
    va_list args;
    va_start(args, format);
    error_set(maker->error, "%s", arena_vformat(&maker->run->eval.scratch, format, args));
    va_end(args);
    error_locate(maker->error, place.file, place.line);
}

Setting maker_keyword(Maker *maker, const char *name, const char *alias)
{
    const Macro *macro = macro_table_find(maker->keywords, name);
    if (!macro && alias)
        macro = macro_table_find(maker->keywords, alias);
    if (!macro)
        return (Setting){.name = name};
    Setting setting = {macro->name, macro->raw, macro->file, macro->line};
    if (strchr(macro->raw, '$')) {
        Error error = {0};
        maker->macros.seed = submit_seed(maker->run, name);
        setting.text = macro_expand(&maker->macros, submit_watch_macro(maker->run, macro->raw),
                                    &maker->run->eval.scratch, &error);
        if (!setting.text)
            maker_fail(maker, setting, "%s: %s", macro->name, error.cause);
        error_clear(&error);
    }
    return setting.text && *setting.text ? setting : setting_with(setting, NULL);
}

Setting maker_knob(Maker *maker, const char *name)
{
    const Macro *knob = submit_policy_tool_knob(maker->run->policy, name);
    if (!knob)
        return (Setting){.name = name};
    const char *text = config_expand(maker->run->policy->config, DAEMON_NONE, knob->raw,
                                     &maker->run->eval.scratch);
    return (Setting){name, text && *text ? text : NULL, knob->file, knob->line};
}

Setting maker_universe_knob(Maker *maker, const char *vanilla_name, const char *name)
{
    Setting general = maker_knob(maker, name);
    bool vanilla = maker->kind->universe == UNIVERSE_VANILLA;
    return vanilla ? setting_or(maker_knob(maker, vanilla_name), general) : general;
}

Setting setting_or(Setting setting, Setting fallback)
{
    return setting.text ? setting : fallback;
}

bool setting_is(Setting setting, const char *word)
{
    return setting.text && strcasecmp(setting.text, word) == 0;
}

Setting setting_with(Setting setting, const char *text)
{
    setting.text = text;
    return setting;
}

bool maker_boolean(Maker *maker, Setting setting, bool fallback)
{
    bool value = fallback;
    if (setting.text && !scalar_boolean(setting.text, &value))
        maker_fail(maker, setting, "%s must be true or false, not `%s`", setting.name,
                   setting.text);
    return value;
}

int64_t maker_integer(Maker *maker, Setting setting)
{
    int64_t value = 0;
    if (!scalar_integer(setting.text, &value))
        maker_fail(maker, setting, "%s must be a whole number, not `%s`", setting.name,
                   setting.text);
    return value;
}

const char *maker_unquoted(Maker *maker, const char *text)
{
    size_t length = strlen(text);
    bool quoted = length >= 2 && text[0] == '"' && text[length - 1] == '"';
    return quoted ? arena_span(&maker->run->eval.scratch, text + 1, length - 2) : text;
}

Strings maker_split(Maker *maker, const char *text, const char *separators)
{
    Strings items = {0};
    string_split_trimmed(&maker->run->eval.scratch, text, separators, &items);
    return items;
}

const char *maker_join(Maker *maker, Strings *items, const char *separator)
{
    const char *joined = strings_join(&maker->run->eval.scratch, items, separator);
    vec_free(items);
    return joined;
}

const Expr *maker_parse(Maker *maker, Setting setting)
{
    Error error = {0};
    const Expr *expr = expr_parse(maker->run->store, setting.text, &error);
    if (!expr)
        maker_fail(maker, setting, "%s = %s: %s", setting.name, setting.text, error.cause);
    error_clear(&error);
    return expr;
}

bool maker_has(const Maker *maker, const char *attribute)
{
    return job_ad_has(&maker->ad, name_of(attribute));
}

Value maker_value(const Maker *maker, const char *attribute)
{
    const Value *value = ad_draft_find(&maker->ad.draft, name_of(attribute));
    return value ? job_ad_evaluate(&maker->ad, *value) : value_undefined();
}

bool maker_literal_number(const Maker *maker, const char *attribute, double *number)
{
    const Value *value = ad_draft_find(&maker->ad.draft, name_of(attribute));
    if (!value || value->type != VALUE_EXPR)
        return value && value_to_number(*value, number);
    const char *source = submit_value_text(maker->run, *value),
               *start = source + strspn(source, "(");
    char *end = NULL;
    *number = strtod(start, &end);
    return end > start && strchr("-0123456789", *start) && !end[strspn(end, ")")];
}

void maker_set(Maker *maker, const char *attribute, Value value)
{
    Name name = name_of(attribute);
    if (string_has_prefix_nocase(attribute, "Request"))
        ids_add_once(maker->requests, name);
    job_ad_set(&maker->ad, name, value);
}

void maker_set_default(Maker *maker, const char *attribute, Value value)
{
    if (!maker_has(maker, attribute))
        maker_set(maker, attribute, value);
}

void maker_set_expression(Maker *maker, const char *attribute, Setting setting)
{
    const Expr *expr = setting.text ? maker_parse(maker, setting) : NULL;
    if (expr)
        maker_set(maker, attribute, expr_as_value(expr));
}

void maker_force(Maker *maker, const char *attribute, Setting setting)
{
    if (is_attribute_name(attribute))
        maker_set_expression(maker, attribute, setting);
    else
        maker_fail(maker, setting, "`%s` cannot be an attribute's name", attribute);
}

void maker_set_string(Maker *maker, const char *attribute, Setting setting)
{
    if (setting.text)
        maker_set(maker, attribute, value_string(setting.text));
}
