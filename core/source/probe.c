#include "core/source/probe.h"

#include <math.h>
#include <time.h>
#include <unistd.h>

#include "core/config/knob.h"
#include "core/pool/ad_fields.h"
#include "core/source/config_text.h"

enum { RETRY_MICROSECONDS = 250000 };

static ToolCommand config_val(const Link *link, DaemonName who, Whereabouts where)
{
    static const char *const subsystems[] = {
        [DAEMON_NEGOTIATOR] = "NEGOTIATOR", [DAEMON_SCHEDD] = "SCHEDD", [DAEMON_STARTD] = "STARTD"};
    if (where == IN_DAEMON)
        return tool_config_val(link->place, who);
    ToolCommand command = tool_command("condor_config_val", NULL);
    tool_add(&command, "-subsystem", subsystems[who.daemon], NULL);
    return command;
}

static const char *ask(const Link *link, const Operation *knob, Whereabouts where, const char *view,
                       Arena *arena, Error *error)
{
    ToolCommand command = config_val(link, knob->who, where);
    tool_add(&command, view, NULL);
    tool_add_name(&command, knob->name);
    return tool_ask(&command, link, arena, error);
}

bool probe_knob(const Link *link, const Operation *knob, Whereabouts where, Arena *arena,
                const char **raw, Error *error)
{
    Error problem = {0};
    *raw = ask(link, knob, where, "-raw", arena, &problem);
    bool ok = *raw || strstr(problem.cause, "Not defined");
    if (!ok)
        error_copy(error, &problem);
    error_clear(&problem);
    return ok;
}

static bool blame_override(const Link *link, const Operation *knob, Whereabouts where,
                           const char *raw, Arena *arena, Error *error)
{
    const char *mark = "# at: ", *details = ask(link, knob, where, "-verbose", arena, NULL);
    const char *place = details ? strstr(details, mark) : NULL;
    place = place ? place + strlen(mark) : "its default";
    return fail(error, "the %s %s %s = %s, from %.*s", daemon_name(knob->who.daemon),
                where == IN_FILES ? "would be overridden with" : "still has", knob->name,
                raw ? raw : "", (int)strcspn(place, "\n"), place);
}

static bool pause_before(time_t deadline)
{
    return time(NULL) < deadline && usleep(RETRY_MICROSECONDS) <= 0;
}

bool probe_expect_knob(const Link *link, const Operation *knob, Whereabouts where, Error *error)
{
    Arena arena = {0};
    time_t deadline = where == IN_DAEMON ? time(NULL) + link->seconds : 0;
    const char *raw;
    bool answered, ok;
    do {
        error_clear(error);
        answered = probe_knob(link, knob, where, &arena, &raw, error);
        ok = answered && config_text_same(config_text_less_stock(knob->name, raw, &arena),
                                          config_text_less_stock(knob->name, knob->after, &arena));
    } while (!ok && pause_before(deadline));
    if (answered && !ok)
        blame_override(link, knob, where, raw, &arena, error);
    arena_free(&arena);
    return ok;
}

// A real priority drifts from the moment that it is set.
static bool account_has(Eval *eval, const Ad *ad, const Operation *userprio)
{
    EditKind kind = operation_userprio_kind(userprio);
    double wanted = strtod(userprio->after, NULL),
           factor = field_number(eval, ad, NAME_PriorityFactor, 1);
    double found = kind == EDIT_FACTOR     ? factor
                   : kind == EDIT_PRIORITY ? field_number(eval, ad, NAME_Priority, 0) / factor
                   : kind == EDIT_FLOOR    ? fmax(0, field_number(eval, ad, NAME_Floor, 0))
                                           : fmax(-1, field_number(eval, ad, NAME_Ceiling, -1));
    return fabs(found - wanted) <= (kind == EDIT_PRIORITY ? 0.1 : 1e-5) * fabs(wanted);
}

bool probe_expect_account(const Link *link, const Operation *userprio, Error *error)
{
    AdQuery query = {ADS_ACCOUNTING, .store = store_create()};
    Answer answer = {0};
    Eval eval = {0};
    bool found = false, answered = link->type->read_ads(link, &query, &answer, error);
    vec_each(ad, &answer.ads)
        found |= field_interned(&eval, *ad, NAME_Name) == intern(userprio->name) &&
                 account_has(&eval, *ad, userprio);
    eval_free(&eval);
    answer_free(&answer);
    store_release(query.store);
    return answered && (found || fail(error, "the negotiator did not take %s %s %s",
                                      userprio->option, userprio->name, userprio->after));
}

bool origin_is_persistent(const char *origin)
{
    return origin && string_has_prefix_nocase(path_base(origin), ".config.");
}

// What comes from the environment or was set remotely is in no file that the tool reads.
static bool is_elsewhere(const Macro *macro)
{
    return macro && macro->file && (*macro->file == '<' || origin_is_persistent(macro->file));
}

static bool compare_macros(const Config *running, const Config *on_disk, DaemonName who,
                           Error *error)
{
    Macros macros = {0};
    config_macros(running, &macros);
    config_macros(on_disk, &macros);
    bool ok = true;
    vec_each(macro, &macros) {
        const char *name = (*macro)->name;
        const Macro *old = config_find(running, who.daemon, name),
                    *new = config_find(on_disk, who.daemon, name);
        if (ok && (!knob_readers(name) || knob_readers(name) & who.daemon) && !is_elsewhere(old) &&
            !is_elsewhere(new) && !config_text_same(old ? old->raw : NULL, new ? new->raw : NULL))
            ok = fail(error,
                      "%s has changed in %s since the %s read it, and a reconfig would put that in "
                      "force too",
                      name, new &&new->file ? new->file : (*macro)->file, daemon_name(who.daemon));
    }
    vec_free(&macros);
    return ok;
}

bool probe_files_are_read(const Link *link, const Survey *survey, DaemonName who, Error *error)
{
    const DaemonConfig *read = survey_config(survey, who.daemon, who.name);
    if (!read)
        return fail(error, "the config of the %s %s was not read", daemon_name(who.daemon),
                    who.name);
    Arena arena = {0};
    ToolCommand command = config_val(link, who, IN_FILES);
    tool_add(&command, "-summary", NULL);
    DaemonConfig files = {read->name, tool_ask(&command, link, &arena, error), "this host's config",
                          who.daemon};
    Config *running = daemon_config_parse(read, error);
    Config *on_disk = files.text ? daemon_config_parse(&files, error) : NULL;
    bool ok = running && on_disk && compare_macros(running, on_disk, who, error);
    config_release(running);
    config_release(on_disk);
    arena_free(&arena);
    return ok;
}
