// Rules on single lines of config.
#include <ctype.h>

#include "core/plan/lint_parts.h"

enum { SHORT_NAME = 10 };

// The knob that the site's daemon takes the macro for, or NULL.
static const Knob *knob_in_force(const Lint *lint, const Macro *macro)
{
    const Knob *knob = knob_find(macro->name);
    return knob && !(knob->flags & KNOB_READ_ON_DEMAND) &&
                   lint_macro(lint, lint_plain_name(macro)) == macro
               ? knob
               : NULL;
}

static bool is_read_here(const Lint *lint, const Macro *macro, const Knob *knob)
{
    return knob->readers & knob_readers(macro->name) & lint->site->daemon;
}

// Watches an expansion for macros that are not there.
typedef struct {
    MacroSource source;
    Arena *arena;
    Strings texts, missing;
} Watch;

static const char *watch_lookup(const void *context, const char *name)
{
    Watch *watch = (Watch *)context;
    const char *raw = watch->source.lookup(watch->source.context, name);
    if (raw)
        vec_push(&watch->texts, raw);
    else if (!strings_have_nocase(&watch->missing, name))
        vec_push(&watch->missing, arena_string(watch->arena, name));
    return raw;
}

// Those that the value uses, at any depth, with no default of the form $(NAME:default).
static Strings missing_macros(Lint *lint, const Macro *macro)
{
    Watch watch = {config_source(lint->site->config, lint->site->daemon), .arena = &lint->arena};
    MacroSource watched = watch.source;
    watched.lookup = watch_lookup;
    watched.context = &watch;
    vec_push(&watch.texts, macro->raw);
    macro_expand(&watched, macro->raw, &lint->arena, NULL);
    Strings bare = {0};
    vec_each(name, &watch.missing) {
        const char *use = arena_format(&lint->arena, "$(%s)", *name);
        bool used = false;
        vec_each(text, &watch.texts)
            used |= strcasestr(*text, use) != NULL;
        if (used && strcasecmp(*name, "TILDE") != 0)
            vec_push(&bare, *name);
    }
    vec_free(&watch.texts);
    vec_free(&watch.missing);
    return bare;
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
    Strings missing = missing_macros(lint, macro);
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
        const Knob *knob = knob_in_force(lint, *macro);
        if (knob && is_read_here(lint, *macro, knob))
            check_value(lint, *macro, knob->type);
    }
    if (lint->site->daemon == DAEMON_STARTD)
        check_advertised(lint);
}

// Whether any value names it, as a macro or in a list.
static bool is_mentioned(const Lint *lint, const char *name)
{
    size_t length = strlen(name);
    vec_each(macro, &lint->site->macros) {
        const char *raw = (*macro)->raw;
        for (const char *at = raw; (at = strcasestr(at, name)); at += length)
            if ((at == raw || !is_identifier_char(at[-1])) && !is_identifier_char(at[length]))
                return true;
    }
    return false;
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
        if (alike && !knob_find(name) && !is_mentioned(lint, name))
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
        const Knob *knob = strchr((*macro)->raw, '$') ? knob_in_force(lint, *macro) : NULL;
        if (!knob || knob->type == KNOB_TEXT || knob->type == KNOB_LIST)
            continue;
        Strings missing = missing_macros(lint, *macro);
        vec_each(name, &missing)
            report_missing(lint, *macro, knob, *name);
        vec_free(&missing);
    }
}

static bool is_swap(const char *a, const char *b)
{
    size_t at = 0;
    while (a[at] && tolower((unsigned char)a[at]) == tolower((unsigned char)b[at]))
        at++;
    return a[at] && a[at + 1] && b[at] && b[at + 1] && strncasecmp(a + at, b + at + 1, 1) == 0 &&
           strncasecmp(a + at + 1, b + at, 1) == 0 && strcasecmp(a + at + 2, b + at + 2) == 0;
}

static bool is_slip(const char *typed, const char *meant)
{
    size_t length = strlen(meant), most = length < SHORT_NAME ? 1 : 2;
    return strlen(typed) + most >= length && strlen(typed) <= length + most &&
           (string_distance(typed, meant) <= most || is_swap(typed, meant));
}

// For a row such as GROUP_QUOTA_*, the name with its start put right.
static const char *meant_by(Lint *lint, const char *name, const char *row)
{
    const char *star = strchr(row, '*');
    if (!star)
        return is_slip(name, row) ? row : NULL;
    if (star[1] || star - row < SHORT_NAME)
        return NULL;
    const char *stem = arena_span(&lint->arena, row, (size_t)(star - row) - 1);
    for (const char *cut = strchr(name, '_'); cut; cut = strchr(cut + 1, '_'))
        if (labs((cut - name) - (star - row)) <= 3 &&
            is_slip(arena_span(&lint->arena, name, (size_t)(cut - name)), stem))
            return arena_format(&lint->arena, "%s%s", stem, cut);
    return NULL;
}

static const char *nearest_knob(Lint *lint, const char *name)
{
    // HTCondor's own, which bear on nothing here.
    if (strcasecmp(name, "STARTD") == 0 || string_has_prefix_nocase(name, "STARTER_"))
        return NULL;
    size_t count;
    const Knob *knobs = knob_table(&count);
    const char *nearest = NULL;
    for (size_t i = 0; i < count; i++) {
        const char *meant = meant_by(lint, name, knobs[i].name);
        if (meant && (!nearest || string_distance(name, meant) < string_distance(name, nearest)))
            nearest = meant;
    }
    return nearest;
}

// What follows SLOT_TYPE_n_, or else the whole name.
static const char *after_slot_type(const char *name)
{
    const char *prefix = "SLOT_TYPE_";
    if (!string_has_prefix_nocase(name, prefix))
        return name;
    const char *end = name + strlen(prefix) + strspn(name + strlen(prefix), "0123456789");
    return *end == '_' ? end + 1 : name;
}

static const char *nearest_name(Lint *lint, const char *name)
{
    static const char *const of_types[] = {"PARTITIONABLE", "BACKFILL"};
    const char *rest = after_slot_type(name), *meant = nearest_knob(lint, rest);
    for (size_t i = 0; rest != name && i < COUNT_OF(of_types); i++)
        meant = is_slip(rest, of_types[i]) ? of_types[i] : meant;
    return meant ? intern(arena_format(&lint->arena, "%.*s%s", (int)(rest - name), name, meant))
                 : NULL;
}

void lint_misspelt_knobs(Lint *lint)
{
    vec_each(macro, &lint->site->macros) {
        const char *name = lint_plain_name(*macro);
        bool added;
        MapEntry *entry = map_insert(&lint->seen, name_of(name), &added);
        if (added && !knob_find(name))
            entry->pointer = (void *)nearest_name(lint, name);
        if (entry->pointer && !is_mentioned(lint, name))
            lint_report(lint, *macro,
                        lint_text(lint, "%s is not a knob, and nothing uses it.", (*macro)->name),
                        lint_text(lint, "Write %s.", (const char *)entry->pointer));
    }
}

typedef enum { READERS_LACK_IT, READERS_DIFFER, READERS_HAVE_IT } Readers;

// Hosts often share their files, so a line is stray only if no reader has it too.
static Readers ask_readers(const Lint *lint, const Macro *macro, const Knob *knob)
{
    Readers readers = READERS_LACK_IT;
    vec_each(site, &lint->sites) {
        if (!(site->daemon & knob->readers))
            continue;
        const Macro *theirs = config_find(site->config, site->daemon, macro->name);
        bool has = theirs && theirs->file;
        if (has &&
            (strcmp(theirs->raw, macro->raw) == 0 || (macro->line && theirs->line == macro->line &&
                                                      strcmp(theirs->file, macro->file) == 0)))
            return READERS_HAVE_IT;
        if (has || site->policy->guessed)
            readers = READERS_DIFFER;
    }
    return readers;
}

static bool runs_a_reader(Lint *lint, const Knob *knob, bool if_unknown)
{
    if (!lint_macro(lint, "DAEMON_LIST"))
        return if_unknown;
    Strings daemons = {0};
    config_list(lint->site->config, lint->site->daemon, "DAEMON_LIST", &lint->arena, &daemons);
    bool runs = daemons.count <= 1 && if_unknown;
    for (Daemon daemon = DAEMON_NEGOTIATOR; daemon <= DAEMON_STARTD; daemon *= 2)
        runs |= knob->readers & daemon && strings_have_nocase(&daemons, daemon_name(daemon));
    vec_free(&daemons);
    return runs;
}

static Finding *report_stray(Lint *lint, const Macro *macro, const Knob *knob, const char *problem)
{
    Daemon reader = knob->readers & DAEMON_STARTD       ? DAEMON_STARTD
                    : knob->readers & DAEMON_NEGOTIATOR ? DAEMON_NEGOTIATOR
                                                        : DAEMON_SCHEDD;
    return lint_report(lint, macro, problem,
                       lint_text(lint, "Set %s where the %s reads it.", lint_plain_name(macro),
                                 daemon_name(reader)));
}

static void check_reader(Lint *lint, const Macro *macro, const Knob *knob)
{
    const char *name = lint_plain_name(macro);
    bool prefixed = name != macro->name;
    if (lint->alone && !prefixed) {
        if (!runs_a_reader(lint, knob, true))
            lint_allow_for_other_files(
                lint, report_stray(lint, macro, knob,
                                   lint_text(lint, "No daemon in DAEMON_LIST reads %s.", name)));
        return;
    }
    Readers readers = prefixed ? READERS_LACK_IT : ask_readers(lint, macro, knob);
    if (readers == READERS_HAVE_IT || (!prefixed && runs_a_reader(lint, knob, false)))
        return;
    Finding *finding = report_stray(
        lint, macro, knob,
        lint_text(lint, "The %s does not read %s.", daemon_name(lint->site->daemon), name));
    if (readers == READERS_DIFFER)
        finding->severity = LINT_WARNING;
}

// Only knobs of policy count: the others are often set on every host alike.
void lint_wrong_daemon(Lint *lint)
{
    vec_each(macro, &lint->site->macros) {
        const Knob *knob = knob_in_force(lint, *macro);
        if (!knob || knob->readers & lint->site->daemon || knob->flags & KNOB_NOT_MODELLED)
            continue;
        bool is_policy = knob->type == KNOB_EXPRESSION ||
                         string_has_prefix_nocase(knob->name, "GROUP_") ||
                         string_has_prefix_nocase(knob->name, "JOB_TRANSFORM_") ||
                         strstr(knob->name, "PREEMPTION") || strstr(knob->name, "CONCURRENCY") ||
                         strstr(knob->name, "SLOT_TYPE") || strstr(knob->name, "MACHINE_RESOURCE");
        if ((is_policy || lint_plain_name(*macro) != (*macro)->name) &&
            !is_mentioned(lint, (*macro)->name))
            check_reader(lint, *macro, knob);
    }
}
