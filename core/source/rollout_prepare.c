// Decides how each edit reaches its daemon, and refuses before anything has been touched.
#include "core/base/file.h"
#include "core/config/knob.h"
#include "core/source/config_text.h"
#include "core/source/live.h"
#include "core/source/probe.h"
#include "core/source/rollout.h"
#include "core/source/site.h"

#define USE_EXPORT "; export writes files for it"

typedef struct {
    const Session *session;
    const Link *link;
    Operations *operations;
    Arena arena;
    Error *error;
} Preparer;

static bool is_local(const Preparer *preparer, DaemonName who)
{
    return link_is_local(preparer->link, preparer->session->survey, who);
}

static bool builds_on_itself(const Preparer *preparer, const char *name, Arena *arena)
{
    const char *reference = arena_format(arena, "$(%s", name);
    vec_each(edit, &preparer->session->staged.list)
        if (edit->text && strcasestr(edit->text, reference))
            return true;
    return false;
}

// The daemon's own word is what a roll-back has to come back to.
static bool read_present_value(Preparer *preparer, Operation *knob)
{
    const char *modelled = knob->before;
    if (!probe_knob(preparer->link, knob, IN_DAEMON, &preparer->arena, &knob->before,
                    preparer->error))
        return false;
    bool unknown_default = !modelled && knob->before && *knob->before;
    return !unknown_default || !builds_on_itself(preparer, knob->name, &preparer->arena) ||
           fail(preparer->error,
                "the edit builds on HTCondor's default for %s, which is %s; "
                "spell that out",
                knob->name, knob->before);
}

static bool allows_remote_setting(Preparer *preparer, DaemonName who)
{
    const DaemonConfig *read = survey_config(preparer->session->survey, who.daemon, who.name);
    Config *config = daemon_config_parse(read, NULL);
    bool allowed = false;
    config_boolean(config, who.daemon, "ENABLE_PERSISTENT_CONFIG", &allowed, NULL);
    config_release(config);
    return allowed || fail(preparer->error,
                           "the %s %s is on another host, and does not have "
                           "ENABLE_PERSISTENT_CONFIG" USE_EXPORT,
                           daemon_name(who.daemon), who.name);
}

static bool prepare_remote_knob(Preparer *preparer, const Operation *knob)
{
    Text line = {0};
    bool ok =
        allows_remote_setting(preparer, knob->who) &&
        config_text_add(&line, knob->name, knob->after, preparer->error) &&
        (!strchr(knob->after, '\n') ||
         fail(preparer->error,
              "%s has several lines, which cannot be set on another host" USE_EXPORT, knob->name));
    text_free(&line);
    if (ok)
        operations_add(preparer->operations,
                       (Operation){OPERATION_SET, knob->who, knob->name,
                                   origin_is_persistent(knob->origin) ? knob->before : NULL,
                                   .after = knob->after});
    return ok;
}

static bool prepare_knob(Preparer *preparer, Operation knob)
{
    if (!survey_config(preparer->session->survey, knob.who.daemon, knob.who.name))
        return fail(preparer->error, "the config of the %s %s was not read, so it cannot be edited",
                    daemon_name(knob.who.daemon), knob.who.name);
    if (!read_present_value(preparer, &knob))
        return false;
    operations_add(preparer->operations, knob);
    if (!is_local(preparer, knob.who))
        return prepare_remote_knob(preparer, &knob);
    knob.kind = OPERATION_CHECK;
    operations_add(preparer->operations, knob);
    return !origin_is_persistent(knob.origin) ||
           fail(preparer->error, "%s would be overridden by %s", knob.name, knob.origin);
}

// NULL if there is no such file.
static bool read_file_if_any(Preparer *preparer, const char *path, const char **text)
{
    *text = file_exists(path) ? file_read_verbatim(&preparer->arena, path, preparer->error) : NULL;
    return *text || !file_exists(path);
}

static bool prepare_map(Preparer *preparer, Operation map)
{
    if (!is_local(preparer, map.who))
        return fail(preparer->error, "the %s %s reads %s on another host" USE_EXPORT,
                    daemon_name(map.who.daemon), map.who.name, map.name);
    vec_each(listed, &preparer->operations->list)
        if (listed->kind == OPERATION_MAP && strcmp(listed->name, map.name) == 0)
            return true;
    bool ok = read_file_if_any(preparer, map.name, &map.before);
    operations_add(preparer->operations, map);
    return ok;
}

static bool prepare_managed_file(Preparer *preparer, const Site *site)
{
    Arena *arena = &preparer->arena;
    const char *folder = local_config_folder(preparer->link, arena, preparer->error);
    Operation file = {OPERATION_FILE, site->residents.at[0].who,
                      .name = folder ? arena_format(arena, "%s/" MANAGED_FILE, folder) : NULL};
    if (!folder || !read_file_if_any(preparer, file.name, &file.before) ||
        !(file.after = site_config_text(site, file.before, arena, preparer->error)))
        return false;
    if (*file.after)
        operations_add(preparer->operations, file);
    return true;
}

static bool prepare_local_site(Preparer *preparer, const Operations *edits)
{
    Sites sites = sites_of(preparer->session, edits);
    bool ok = true;
    vec_each(site, &sites)
        if (ok && site->operations.count && is_local(preparer, site->residents.at[0].who))
            ok = prepare_managed_file(preparer, site);
    sites_free(&sites);
    return ok;
}

static bool check_operation(Preparer *preparer, const Operation *operation)
{
    OperationKind kind = operation->kind;
    if (kind == OPERATION_FILE || kind == OPERATION_MAP || kind == OPERATION_CHECK ||
        kind == OPERATION_KNOB)
        return true;
    ToolCommand command = operation_command(operation, preparer->link->place, &preparer->arena);
    const char *program = command.words.at[0];
    return tool_describe(&command, &preparer->arena, preparer->error) &&
           (process_is_on_path(program) || fail(preparer->error, "%s is not on PATH", program)) &&
           (kind != OPERATION_RECONFIG || !is_local(preparer, operation->who) ||
            probe_files_are_read(preparer->link, preparer->session->survey, operation->who,
                                 preparer->error));
}

static bool finish(Preparer *preparer, bool ok)
{
    operations_sort(preparer->operations);
    vec_each(operation, &preparer->operations->list)
        ok = ok && check_operation(preparer, operation);
    arena_free(&preparer->arena);
    return ok && (preparer->operations->list.count ||
                  fail(preparer->error, "the edits change nothing that a daemon reads"));
}

bool rollout_prepare(const Session *session, Operations *operations, Error *error)
{
    Preparer preparer = {session, &session->live->link, operations, .error = error};
    Operations edits = {0};
    bool ok = operations_from_edits(session, &edits, error);
    vec_each(operation, &edits.list) {
        if (operation->kind == OPERATION_KNOB)
            ok = ok && prepare_knob(&preparer, *operation);
        else if (operation->kind == OPERATION_MAP)
            ok = ok && prepare_map(&preparer, *operation);
        else
            operations_add(operations, *operation);
    }
    ok = ok && prepare_local_site(&preparer, &edits);
    operations_list_restarts(session, operations);
    operations_free(&edits);
    return finish(&preparer, ok);
}

static bool check_untouched(Preparer *preparer, const Operation *file)
{
    const char *text;
    return read_file_if_any(preparer, file->name, &text) &&
           ((text && string_same(text, file->after)) ||
            fail(preparer->error, "%s has changed since that apply, so it is not put back",
                 file->name));
}

// A drain that has since ended, or begun again, is left alone.
static bool drain_stands(const Pool *pool, const Operation *drain)
{
    vec_each(machine, &pool->machines)
        if (strcmp(machine->name, drain->who.name) == 0)
            return !machine->drain == !drain->after;
    return false;
}

bool rollout_prepare_undo(const Session *session, const JournalEntry *entry, Operations *operations,
                          Error *error)
{
    Preparer preparer = {session, &session->live->link, operations, .error = error};
    bool ok = true;
    vec_each(operation, &entry->operations.list) {
        Operation reversed = operation_reversed(*operation);
        if (operation->kind == OPERATION_FILE || operation->kind == OPERATION_MAP)
            ok = ok && check_untouched(&preparer, operation);
        if (operation->kind != OPERATION_DRAIN || drain_stands(session->pool, operation))
            operations_add(operations, reversed);
    }
    operations_list_restarts(session, operations);
    return finish(&preparer, ok);
}
