// The rule on knobs that are set for a daemon that does not read them.
#include "core/plan/lint_parts.h"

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
        const Knob *knob = lint_knob_in_force(lint, *macro);
        if (!knob || knob->readers & lint->site->daemon || knob->flags & KNOB_NOT_MODELLED)
            continue;
        bool is_policy = knob->type == KNOB_EXPRESSION ||
                         string_has_prefix_nocase(knob->name, "GROUP_") ||
                         string_has_prefix_nocase(knob->name, "JOB_TRANSFORM_") ||
                         strstr(knob->name, "PREEMPTION") || strstr(knob->name, "CONCURRENCY") ||
                         strstr(knob->name, "SLOT_TYPE") || strstr(knob->name, "MACHINE_RESOURCE");
        if ((is_policy || lint_plain_name(*macro) != (*macro)->name) &&
            !lint_is_mentioned(lint, (*macro)->name))
            check_reader(lint, *macro, knob);
    }
}
