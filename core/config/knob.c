#include "core/config/knob.h"

#include <ctype.h>
#include <strings.h>

#include "core/config/layer.h"

const char *daemon_name(Daemon daemon)
{
    if (daemon == DAEMON_NEGOTIATOR)
        return "negotiator";
    return daemon == DAEMON_SCHEDD ? "schedd" : "startd";
}

static bool row_matches(const char *pattern, const char *name)
{
    for (; *pattern != '*'; pattern++, name++) {
        if (*pattern != *name && tolower((unsigned char)*pattern) != tolower((unsigned char)*name))
            return false;
        if (!*name)
            return true;
    }
    return strlen(name) >= strlen(pattern) && string_has_suffix_nocase(name, pattern + 1);
}

static size_t specificity(const Knob *knob)
{
    return strchr(knob->name, '*') ? strlen(knob->name) : SIZE_MAX;
}

static const Knob *find_row(const char *name)
{
    size_t count;
    const Knob *knobs = knob_table(&count), *best = NULL;
    for (const Knob *knob = knobs; knob < knobs + count; knob++)
        if (row_matches(knob->name, name) && (!best || specificity(knob) > specificity(best)))
            best = knob;
    return best;
}

// What follows SLOT_TYPE_n_ or SLOTn_, or NULL.
static const char *after_slot_prefix(const char *name)
{
    const char *prefix = string_has_prefix_nocase(name, "SLOT_TYPE_") ? "SLOT_TYPE_" : "SLOT";
    if (!string_has_prefix_nocase(name, prefix))
        return NULL;
    const char *number = name + strlen(prefix), *end = number + strspn(number, "0123456789");
    return end > number && *end == '_' ? end + 1 : NULL;
}

const Knob *knob_find(const char *name)
{
    daemon_prefix(&name);
    const Knob *knob = find_row(name);
    const char *rest = after_slot_prefix(name);
    if (!rest || (knob && string_has_prefix_nocase(knob->name, "SLOT_TYPE_*_")))
        return knob;
    knob = find_row(rest);
    return knob && knob->readers & DAEMON_STARTD ? knob : NULL;
}

Daemon knob_readers(const char *name)
{
    Daemon daemon = daemon_prefix(&name);
    if (daemon)
        return daemon;
    if (after_slot_prefix(name))
        return DAEMON_STARTD;
    const Knob *knob = knob_find(name);
    return knob ? knob->readers : DAEMON_NONE;
}

bool knob_origin_is_stock(const char *origin)
{
    return origin && string_has_prefix_nocase(origin, "AUTO_USE_FEATURE_PelicanRetryPolicy");
}

static bool check_value(const Config *config, Daemon daemon, const char *name, KnobType type,
                        Error *error)
{
    bool boolean;
    double number;
    const Expr *expr;
    if (type == KNOB_BOOLEAN)
        return config_boolean(config, daemon, name, &boolean, error);
    if (type == KNOB_INTEGER || type == KNOB_REAL)
        return config_number(config, daemon, name, &number, error);
    if (type == KNOB_EXPRESSION)
        return config_expression(config, daemon, name, &expr, error);
    Arena arena = {0};
    const char *text;
    bool ok = config_string(config, daemon, name, &arena, &text, error);
    arena_free(&arena);
    return ok;
}

static bool blame_missing_macro(const Config *config, Daemon daemon, const Macro *macro,
                                Error *error)
{
    Arena arena = {0};
    Strings missing = config_missing_macros(config, daemon, macro, &arena);
    if (missing.count && error) {
        char *cause = error->cause;
        error->cause = mem_format("%s; $(%s) is not set", cause, missing.at[0]);
        free(cause);
    }
    vec_free(&missing);
    arena_free(&arena);
    return false;
}

bool knobs_check(const Config *config, Daemon daemon, Error *error)
{
    Macros macros = {0};
    config_macros(config, &macros);
    bool ok = true;
    vec_each(macro, &macros) {
        const char *name = (*macro)->name;
        const Knob *knob = knob_find(name);
        if (!knob || knob->flags & KNOB_READ_ON_DEMAND || entry_of(*macro)->is_summarized)
            continue;
        Daemon readers = (Daemon)(knob->readers & knob_readers(name) & daemon);
        daemon_prefix(&name);
        for (size_t view = 1; ok && view < VIEW_COUNT; view++)
            if (readers & view_daemon(view))
                ok = check_value(config, view_daemon(view), name, knob->type, error) ||
                     blame_missing_macro(config, view_daemon(view), *macro, error);
    }
    vec_free(&macros);
    return ok;
}
