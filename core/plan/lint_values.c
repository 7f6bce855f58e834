// Rules on the values of knobs.
#include "core/plan/lint_parts.h"

static bool is_read_here(const Lint *lint, const Macro *macro, const Knob *knob)
{
    return knob->readers & knob_readers(macro->name) & lint->site->daemon;
}

static bool is_well_formed(Lint *lint, const Macro *macro, KnobType type, Error *error)
{
    const Site *site = lint->site;
    const char *name = lint_plain_name(macro), *text;
    const Expr *expr;
    double number;
    bool flag;
    switch (type) {
    case KNOB_BOOLEAN:
        return config_boolean(site->config, site->daemon, name, &flag, error);
    case KNOB_INTEGER:
    case KNOB_REAL:
        return config_number(site->config, site->daemon, name, &number, error);
    case KNOB_EXPRESSION:
        return config_expression(site->config, site->daemon, name, &expr, error);
    default:
        return config_string(site->config, site->daemon, name, &lint->arena, &text, error);
    }
}

// A lone file may get its macros from another.
static Finding *check_value(Lint *lint, const Macro *macro, KnobType type)
{
    Error error = {0};
    if (is_well_formed(lint, macro, type, &error))
        return NULL;
    Strings missing =
        config_missing_macros(lint->site->config, lint->site->daemon, macro, &lint->arena);
    Finding *finding = lint->alone && missing.count
                           ? NULL
                           : lint_report(lint, macro, lint_text(lint, "%s.", error.cause),
                                         type == KNOB_EXPRESSION
                                             ? "Correct the expression; text needs double quotes."
                                             : "Correct the value.");
    vec_free(&missing);
    error_clear(&error);
    return finding;
}

static void check_advertised(Lint *lint)
{
    Strings names = {0};
    config_list(lint->site->config, DAEMON_STARTD, "STARTD_ATTRS", &lint->arena, &names);
    vec_each(name, &names) {
        const Macro *macro = lint_macro(lint, *name);
        Finding *finding =
            macro && !knob_find(*name) ? check_value(lint, macro, KNOB_EXPRESSION) : NULL;
        if (finding) {
            finding->severity = LINT_WARNING;
            finding->consequence = "STARTD_ATTRS lists it, but the slots do not get the attribute.";
        }
    }
    vec_free(&names);
}

void lint_bad_values(Lint *lint)
{
    vec_each(macro, &lint->site->macros) {
        const Knob *knob = lint_knob_in_force(lint, *macro);
        if (knob && is_read_here(lint, *macro, knob))
            check_value(lint, *macro, knob->type);
    }
    if (lint->site->daemon == DAEMON_STARTD)
        check_advertised(lint);
}

// A macro that nothing uses, and whose name is nearly the missing one.
static const char *likely_macro(const Lint *lint, const char *missing)
{
    vec_each(macro, &lint->site->macros) {
        const char *name = (*macro)->name;
        size_t length = strlen(missing), distance = string_distance(name, missing);
        bool alike = string_has_suffix_nocase(name, missing)
                         ? distance <= strlen("Is_")
                         : distance <= length / 4 && distance <= 2;
        if (alike && !knob_find(name) && !lint_is_mentioned(lint, name))
            return name;
    }
    return NULL;
}

static void report_missing(Lint *lint, const Macro *macro, const Knob *knob, const char *missing)
{
    const char *likely = likely_macro(lint, missing);
    Finding *finding = lint_report(
        lint, macro, lint_text(lint, "%s uses $(%s), which is not set.", macro->name, missing),
        likely ? lint_text(lint, "Write $(%s).", likely)
               : lint_text(lint, "Set %s%s, or give a default, as in $(%s:0).", missing,
                           lint->alone ? " if no other file does" : "", missing));
    if (likely && !is_well_formed(lint, macro, knob->type, NULL)) {
        finding->severity = LINT_ERROR;
        finding->consequence =
            "HTCondor puts nothing in its place, and what is left does not parse.";
    }
}

// Text and lists are often built from parts that may be absent.
void lint_empty_macros(Lint *lint)
{
    vec_each(macro, &lint->site->macros) {
        const Knob *knob = strchr((*macro)->raw, '$') ? lint_knob_in_force(lint, *macro) : NULL;
        if (!knob || knob->type == KNOB_TEXT || knob->type == KNOB_LIST)
            continue;
        Strings missing =
            config_missing_macros(lint->site->config, lint->site->daemon, *macro, &lint->arena);
        vec_each(name, &missing)
            report_missing(lint, *macro, knob, *name);
        vec_free(&missing);
    }
}
