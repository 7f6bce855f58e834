#include "core/submit/steps.h"

enum { SHORTEST_LEASE = 20 };

static const char *const ZERO_COUNTERS[] = {
    "CommittedSlotTime",
    "CommittedSuspensionTime",
    "CommittedTime",
    "CumulativeSlotTime",
    "CumulativeSuspensionTime",
    "CurrentHosts",
    "ExitStatus",
    "LastSuspensionTime",
    "NumCkpts",
    "NumJobCompletions",
    "NumJobStarts",
    "NumRestarts",
    "NumSystemHolds",
    "TotalSuspensions",
};

static const char *const ZERO_CLOCKS[] = {
    "CumulativeRemoteSysCpu", "CumulativeRemoteUserCpu", "RemoteSysCpu",
    "RemoteUserCpu",          "RemoteWallClockTime",
};

// What follows `+` or `MY.`; NULL if the name has neither.
static const char *forced_name(const char *name)
{
    if (*name == '+')
        return name + 1;
    return string_has_prefix_nocase(name, "MY.") ? name + strlen("MY.") : NULL;
}

static Strings site_attributes(Maker *maker)
{
    static const char *const LISTS[] = {"SUBMIT_ATTRS", "SUBMIT_EXPRS", "SYSTEM_SUBMIT_ATTRS"};
    Strings names = {0};
    for (size_t i = 0; i < COUNT_OF(LISTS); i++) {
        Setting list = maker_knob(maker, LISTS[i]);
        if (list.text)
            string_split(&maker->run->eval.scratch, list.text, LIST_SEPARATORS, &names);
    }
    return names;
}

static void set_site_defaults(Maker *maker)
{
    Strings names = site_attributes(maker);
    vec_each(name, &names) {
        Setting knob = maker_knob(maker, *name);
        if (forced_name(*name) || !knob.text)
            continue;
        if (expr_parse(maker->run->store, knob.text, NULL))
            maker_set_expression(maker, *name, knob);
        else
            submit_warn(maker->run,
                        "SUBMIT_ATTRS names %s, which is no expression and is left out.", *name);
    }
    vec_free(&names);
}

void make_starting_attributes(Maker *maker)
{
    if (maker->ad.draft.parent)
        return;
    for (size_t i = 0; i < COUNT_OF(ZERO_COUNTERS); i++)
        maker_set(maker, ZERO_COUNTERS[i], value_integer(0));
    for (size_t i = 0; i < COUNT_OF(ZERO_CLOCKS); i++)
        maker_set(maker, ZERO_CLOCKS[i], value_real(0));
    maker_set(maker, "MyType", value_string("Job"));
    maker_set(maker, "TargetType", value_string("Machine"));
    maker_set(maker, "QDate", value_integer(maker->run->submission->now));
    maker_set(maker, "ExitBySignal", value_boolean(false));
    set_site_defaults(maker);
}

static void set_lease(Maker *maker)
{
    if (maker_runs_on_startd(maker) && !maker_has(maker, "JobLeaseDuration"))
        maker_set_expression(maker, "JobLeaseDuration",
                             maker_knob(maker, "JOB_DEFAULT_LEASE_DURATION"));
    double lease = 0;
    if (maker->run->proc == 0 && maker_literal_number(maker, "JobLeaseDuration", &lease) &&
        lease > 0 && lease < SHORTEST_LEASE)
        maker_set(maker, "JobLeaseDuration", value_integer(SHORTEST_LEASE));
}

void make_implied_attributes(Maker *maker)
{
    maker_set_default(maker, "MinHosts", value_integer(1));
    maker_set_default(maker, "MaxHosts", value_integer(1));
    maker_set_default(maker, "JobPrio", value_integer(0));
    maker_set_default(maker, "LeaveJobInQueue", value_boolean(false));
    if (maker_has(maker, "SuccessCheckpointExitCode"))
        maker_set(maker, "WantFTOnCheckpoint", value_boolean(true));
    if (value_is_true(maker_value(maker, "NiceUser")))
        maker_set_default(maker, "MaxJobRetirementTime", value_integer(0));
    if (maker_value(maker, "OCUWanted").type == VALUE_BOOLEAN)
        maker_set(maker, "MaxJobRetirementTime", value_integer(INT32_MAX));
    set_lease(maker);
}

void make_forced_attributes(Maker *maker)
{
    Strings names = site_attributes(maker);
    vec_each(name, &names) {
        const char *attribute = forced_name(*name);
        if (attribute)
            maker_force(maker, attribute, maker_knob(maker, attribute));
    }
    vec_free(&names);

    vec_each(macro, &maker->keywords->macros) {
        const char *attribute = forced_name(macro->name);
        if (!attribute)
            continue;
        Setting setting = maker_keyword(maker, macro->name, NULL);
        maker_force(maker, attribute, setting.text ? setting : setting_with(setting, "undefined"));
    }
    maker_set(maker, "ClusterId", value_integer(maker->run->cluster));
}
