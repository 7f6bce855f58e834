#include <ctype.h>

#include "core/submit/steps.h"

enum { STATUS_IDLE = 1, STATUS_HELD = 5, HELD_AT_SUBMIT = 15 };
enum { DEFAULT_PREP_TIME = 300, DEFAULT_SCHEDD_INTERVAL = 300 };

void make_status(Maker *maker)
{
    Setting hold = maker_keyword(maker, "hold", NULL);
    bool held = maker_boolean(maker, hold, false);
    maker_set(maker, "JobStatus", value_integer(held ? STATUS_HELD : STATUS_IDLE));
    maker_set(maker, "EnteredCurrentStatus", value_integer(maker->run->submission->now));
    if (!held)
        return;
    maker_set(maker, "HoldReason", value_string("submitted on hold at user's request"));
    maker_set(maker, "HoldReasonCode", value_integer(HELD_AT_SUBMIT));
    maker_set(maker, "NumHolds", value_integer(1));
    maker_set_expression(maker, "NumHoldsByReason", setting_with(hold, "[SubmittedOnHold = 1]"));
}

void make_rank(Maker *maker)
{
    Setting rank = setting_or(maker_keyword(maker, "rank", "preferences"),
                              maker_universe_knob(maker, "DEFAULT_RANK_VANILLA", "DEFAULT_RANK"));
    Setting extra = maker_universe_knob(maker, "APPEND_RANK_VANILLA", "APPEND_RANK");
    if (rank.text && extra.text && maker_parse(maker, extra))
        rank.text = submit_format(maker->run, "(%s) + (%s)", rank.text, extra.text);
    maker_set(maker, "Rank", value_real(0));
    maker_set_expression(maker, "Rank", setting_or(rank, extra));
}

// NAME or GROUP.NAME, with or without :AMOUNT.
static bool is_limit(Maker *maker, const char *limit)
{
    char *name = arena_span(&maker->run->eval.scratch, limit, strcspn(limit, ":"));
    char *dot = strchr(name, '.');
    if (dot)
        *dot = '\0';
    return is_attribute_name(name) && (!dot || is_attribute_name(dot + 1));
}

void make_concurrency_limits(Maker *maker)
{
    Setting list = maker_keyword(maker, "concurrency_limits", NULL);
    Setting expression = maker_keyword(maker, "concurrency_limits_expr", NULL);
    maker_set_expression(maker, "ConcurrencyLimits", expression);
    if (!list.text)
        return;
    if (expression.text)
        maker_fail(maker, expression,
                   "concurrency_limits_expr cannot be used with concurrency_limits");
    char *lower = submit_format(maker->run, "%s", list.text);
    for (char *at = lower; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    Strings limits = maker_split(maker, lower, LIST_SEPARATORS);
    vec_each(limit, &limits)
        if (!is_limit(maker, *limit))
            maker_fail(maker, list, "`%s` cannot be a concurrency limit's name", *limit);
    vec_sort(&limits, string_order);
    if (limits.count)
        maker_set(maker, "ConcurrencyLimits", value_string(maker_join(maker, &limits, ",")));
}

static void set_submitter_part(Maker *maker, const char *attribute, Setting setting)
{
    if (setting.text && strpbrk(setting.text, " \t\n\v\f\r"))
        maker_fail(maker, setting, "%s cannot hold white space: `%s`", setting.name, setting.text);
    maker_set_string(maker, attribute, setting);
}

void make_accounting_group(Maker *maker)
{
    Setting group = maker_keyword(maker, "accounting_group", "AccountingGroup");
    Setting user = maker_keyword(maker, "accounting_group_user", "AcctGroupUser");
    if (maker_boolean(maker, maker_keyword(maker, "nice_user", "NiceUser"), false)) {
        if (group.text)
            submit_warn(maker->run,
                        "nice_user leaves a job that names an accounting_group in that group.");
        group = setting_or(group, maker_knob(maker, "NICE_USER_ACCOUNTING_GROUP_NAME"));
        maker_set(maker, "MaxJobRetirementTime", value_integer(0));
    }
    if (!group.text && !user.text)
        return;
    user = setting_or(user, setting_with(user, maker->run->owner));
    set_submitter_part(maker, "AcctGroup", group);
    set_submitter_part(maker, "AcctGroupUser", user);
    const char *name =
        group.text ? submit_format(maker->run, "%s.%s", group.text, user.text) : user.text;
    maker_set(maker, "AccountingGroup", value_string(name));
}

bool maker_is_deferred(const Maker *maker)
{
    static const char *const SIGNS[] = {"DeferralTime",   "CronMinute", "CronHour",
                                        "CronDayOfMonth", "CronMonth",  "CronDayOfWeek"};
    for (size_t i = 0; i < COUNT_OF(SIGNS); i++)
        if (maker_has(maker, SIGNS[i]))
            return true;
    return false;
}

static void set_seconds(Maker *maker, const char *attribute, Setting setting)
{
    double seconds = 0;
    maker_set_expression(maker, attribute, setting);
    if (setting.text && maker_literal_number(maker, attribute, &seconds) && seconds < 0)
        maker_fail(maker, setting, "%s must not be negative", setting.name);
}

void make_deferral(Maker *maker)
{
    Setting start = maker_keyword(maker, "deferral_time", "DeferralTime");
    if (start.text && maker->kind->universe == UNIVERSE_SCHEDULER)
        maker_fail(maker, start, "a scheduler universe job cannot be deferred; a local one can");
    set_seconds(maker, "DeferralTime", start);
    if (!maker_is_deferred(maker))
        return;
    maker_set(maker, "DeferralWindow", value_integer(0));
    set_seconds(maker, "DeferralWindow",
                setting_or(maker_keyword(maker, "cron_window", "CronWindow"),
                           maker_keyword(maker, "deferral_window", "DeferralWindow")));
    maker_set(maker, "DeferralPrepTime", value_integer(DEFAULT_PREP_TIME));
    set_seconds(maker, "DeferralPrepTime",
                setting_or(maker_keyword(maker, "cron_prep_time", "CronPrepTime"),
                           maker_keyword(maker, "deferral_prep_time", "DeferralPrepTime")));
    maker_set_default(maker, "ScheddInterval", value_integer(DEFAULT_SCHEDD_INTERVAL));
    maker_set_expression(maker, "ScheddInterval", maker_knob(maker, "SCHEDD_INTERVAL"));
}
