// Commands that stage edits, and those that commit, drop and revert them.
#include <math.h>
#include <strings.h>

#include "core/base/file.h"
#include "core/config/knob.h"
#include "core/plan/tool_command.h"
#include "core/source/live_apply.h"
#include "tui/handlers.h"
#include "views/format.h"
#include "views/plan.h"
#include "views/vocabulary.h"

static bool is_brief(const Change *change)
{
    enum { LONGEST_VALUE = 24 };
    const char *value = change->after ? change->after : change->before;
    return !value || strlen(value) <= LONGEST_VALUE;
}

void report_changes(Reply *reply, const char *verb, const Changes *changes, size_t staged)
{
    enum { MOST_NAMED = 3 };
    size_t count = changes->list.count;
    line_format(&reply->summary, ROLE_TEXT, "%s %s%s", verb,
                format_count(&reply->arena, count, "change"), count ? ": " : ".");
    for (size_t i = count > MOST_NAMED ? count - MOST_NAMED : 0, first = i; i < count; i++) {
        line_add(&reply->summary, ROLE_TEXT, i > first ? ", " : i ? "…, " : "");
        const Change *change = &changes->list.at[i];
        if (count == 1 || is_brief(change))
            change_describe(change, &reply->summary);
        else
            line_format(&reply->summary, ROLE_TEXT, "%s", change->name);
    }
    vec_each(note, &changes->notes)
        vec_push(&reply->notes, arena_string(&reply->arena, *note));
    Page *page = page_create(&(Query){.medium = MEDIUM_JSON}, NULL);
    page->document = json_pack("{sI}", "staged", (json_int_t)staged);
    plan_add_changes(page, changes);
    page_finish(page, NULL, NULL);
    reply->json = json_incref(page->document);
    page_free(page);
}

// For all of the targets or, if one fails, for none.
static bool stage_for_each(Session *session, Edit edit, const Strings *targets, Error *error)
{
    Edits earlier = {0};
    Guards guards = {0};
    vec_each(each, &session->staged.list)
        edits_add(&earlier, each);
    vec_each(guard, &session->guards)
        vec_push(&guards, *guard);
    size_t done = 0;
    for (; done < targets->count; done++) {
        edit.target = targets->at[done];
        if (!session_stage(session, &edit, error))
            break;
    }
    if (done && done < targets->count) {
        if (earlier.list.count)
            session_stage_all(session, &earlier, NULL);
        else
            session_discard(session);
        session->guards.count = 0; // a staged file brings the guards beside it
        vec_each(guard, &guards)
            vec_push(&session->guards, *guard);
    }
    vec_free(&guards);
    edits_free(&earlier);
    return done == targets->count;
}

static void drop_notes(Reply *reply, const Strings *said)
{
    size_t kept = 0;
    vec_each(note, &reply->notes)
        if (!strings_have_nocase(said, *note))
            reply->notes.at[kept++] = *note;
    reply->notes.count = kept;
}

// The target may be a list. The notes of earlier edits are not said again.
static bool stage(Desk *desk, Edit edit, Reply *reply, Error *error)
{
    Session *session = desk->session;
    Strings targets = {0}, said = {0};
    vec_each(note, &session->changes.notes)
        vec_push(&said, arena_string(&reply->arena, *note));
    string_split(&reply->arena, edit.target ? edit.target : "", ",", &targets);
    bool staged = targets.count ? stage_for_each(session, edit, &targets, error)
                                : session_stage(session, &edit, error);
    vec_free(&targets);
    if (staged)
        report_changes(reply, "Staged", &session->changes, session->staged.list.count);
    drop_notes(reply, &said);
    vec_free(&said);
    return staged;
}

// A name that no daemon reads may be a helper macro, so it is staged all the same.
static bool stage_knob(Desk *desk, Edit edit, Reply *reply, Error *error)
{
    const char *doubt = vocabulary_doubt_knob(desk_edited_pool(desk), edit.name, &reply->arena);
    if (doubt)
        vec_push(&reply->notes, doubt);
    return stage(desk, edit, reply, error);
}

bool check_set(const Query *query, Error *error)
{
    const char *assignment = query_argument(query, 0),
               *end = assignment + strcspn(assignment, "= \t");
    return (end > assignment && end[strspn(end, " \t")] == '=') ||
           fail(error, "expected a name, = and a value");
}

bool run_set(Desk *desk, const Query *query, Reply *reply, Error *error)
{
    char *name = arena_string(&reply->arena, query_argument(query, 0)), *value = strchr(name, '=');
    *value++ = '\0';
    Edit edit = {EDIT_SET, query_option(query, "--on"), string_trim(name),
                 .text = string_trim(value)};
    return stage_knob(desk, edit, reply, error);
}

bool run_unset(Desk *desk, const Query *query, Reply *reply, Error *error)
{
    return stage_knob(
        desk, (Edit){EDIT_UNSET, query_option(query, "--on"), .name = query_argument(query, 0)},
        reply, error);
}

// A step that suits the size of the number, and that the opposite nudge takes back.
static double nudged(double value, bool up, bool fraction)
{
    if (fraction)
        return fmax(0, fmin(1, round(value * 100 + (up ? 1 : -1)) / 100));
    double step = fmax(1, pow(10, floor(log10(fmax(1, up ? value : value - 1))) - 1));
    return fmax(0, value + (up ? step : -step));
}

static const Config *config_of(const Pool *pool, const char *target, Daemon daemon)
{
    if (daemon == DAEMON_SCHEDD && pool->policy->schedds.count)
        return pool->policy->schedds.at[0]->daemon.config;
    size_t stem = target ? strcspn(target, "*?[,") : 0;
    for (Id id = 0; daemon == DAEMON_STARTD && id < pool->machines.count; id++)
        if (!stem || !strncasecmp(pool->machines.at[id].name, target, stem))
            return pool->policy->startds.at[id]->daemon.config;
    return pool->policy->negotiator->daemon.config;
}

static bool nudge_knob(Desk *desk, const Query *query, bool up, Reply *reply, Error *error)
{
    const char *name = query_argument(query, 0), *target = query_option(query, "--on");
    Daemon daemon =
        target && !strcmp(target, "negotiator") ? DAEMON_NEGOTIATOR : knob_readers(name);
    daemon = daemon                                    ? daemon & -daemon
             : target && strcmp(target, "schedd") != 0 ? DAEMON_STARTD
                                                       : DAEMON_SCHEDD;
    const char *text = config_value(config_of(desk_edited_pool(desk), target, daemon), daemon, name,
                                    &reply->arena);
    char *end = NULL;
    double value = text ? strtod(text, &end) : 0;
    if (!text && !string_has_prefix_nocase(name, "GROUP_QUOTA_"))
        return fail(error, "%s is not set; give it a value first", name);
    if (end && *end)
        return fail(error, "%s is not a plain number, so edit it instead", name);
    value = nudged(value, up, string_has_prefix_nocase(name, "GROUP_QUOTA_DYNAMIC_"));
    return stage(
        desk, (Edit){EDIT_SET, target, name, .text = arena_format(&reply->arena, "%.15g", value)},
        reply, error);
}

bool run_nudge(Desk *desk, const Query *query, Reply *reply, Error *error)
{
    const char *name = query_argument(query, 0);
    bool up = !strcmp(query_argument(query, 1), "up");
    if (!query_option(query, "--factor"))
        return nudge_knob(desk, query, up, reply, error);
    const Pool *pool = desk_edited_pool(desk);
    Id account = pool_find_account(pool, name);
    if (account == NO_ID)
        return fail(error, "there is no submitter %s", name);
    double factor =
        nudged(policy_factor(pool->policy->negotiator, &pool->accounts.at[account]), up, false);
    return stage(desk, (Edit){EDIT_FACTOR, .name = name, .number = fmax(1, factor)}, reply, error);
}

bool check_stage(const Query *query, Error *error)
{
    return !query_option(query, "--map") || !query_option(query, "--on") ||
           fail(error, "a map file goes to every daemon that names it, so --map takes no --on");
}

bool run_stage(Desk *desk, const Query *query, Reply *reply, Error *error)
{
    EditKind kind = query_option(query, "--map") ? EDIT_MAP : EDIT_CONFIG;
    const char *path = query_argument(query, 0);
    if (stage(desk, (Edit){kind, query_option(query, "--on"), .name = path}, reply, error))
        return true;
    return kind == EDIT_CONFIG && policy_find_file(desk_edited_pool(desk)->policy, path)
               ? fail(error, "%s is a map file; stage it with --map", path_base(path))
               : false;
}

// The command's words are those of HTCondor's tool of the same name.
static bool read_tool_command(const char *tool, const Query *query, Edit *edit, Error *error)
{
    Strings words = {0};
    vec_push(&words, tool);
    vec_each(option, &query->options)
        vec_push(&words, option->name);
    vec_each(argument, &query->arguments)
        vec_push(&words, *argument);
    bool ok = edit_from_tool_command(words.at, words.count, edit, error);
    vec_free(&words);
    return ok;
}

bool check_userprio(const Query *query, Error *error)
{
    return query->options.count ? read_tool_command("userprio", query, &(Edit){0}, error)
                                : fail(error, "say what to set");
}

bool run_userprio(Desk *desk, const Query *query, Reply *reply, Error *error)
{
    Edit edit;
    return read_tool_command("userprio", query, &edit, error) && stage(desk, edit, reply, error);
}

bool run_drain(Desk *desk, const Query *query, Reply *reply, Error *error)
{
    Edit edit;
    return read_tool_command("drain", query, &edit, error) && stage(desk, edit, reply, error);
}

bool run_submit(Desk *desk, const Query *query, Reply *reply, Error *error)
{
    const char *owner = query_option(query, "--as");
    owner = owner ? owner : getenv("USER");
    Edit edit = {EDIT_SUBMIT, query_option(query, "--on"), query_argument(query, 0),
                 .text = owner ? owner : "nobody"};
    return stage(desk, edit, reply, error);
}

bool run_apply(Desk *desk, const Query *query, Reply *reply, Error *error)
{
    const char *saved = query_argument(query, 0);
    if ((desk->session->live && !live_may_apply(desk->session, error)) ||
        (saved && !saved_plan_stage(desk->session, saved, desk->progress, error)))
        return false;
    if (desk->session->staged.list.count &&
        !session_guards_allow(desk->session, query_option(query, "--override"), desk->progress,
                              &reply->forbidden, error)) {
        reply->json = json_pack("{sb so}", "applied", false, "reason", json_text(error->cause));
        return false;
    }
    if (desk->session->live && desk->session->staged.list.count)
        return run_live_apply(desk, query, reply, error);
    Changes changes = {0};
    bool applied =
        !desk->session->staged.list.count || session_apply(desk->session, &changes, error);
    if (applied)
        report_changes(reply, "Applied", &changes, 0);
    changes_free(&changes);
    return applied;
}

bool run_discard(Desk *desk, const Query *query, Reply *reply, Error *error)
{
    (void)query, (void)error;
    report_changes(reply, "Discarded", &desk->session->changes, 0);
    reply->notes.count = 0;
    session_discard(desk->session);
    return true;
}

bool run_undo(Desk *desk, const Query *query, Reply *reply, Error *error)
{
    if (desk->session->live)
        return live_stage_undo(desk->session, error) && run_apply(desk, query, reply, error);
    Changes changes = {0};
    bool undone = session_undo(desk->session, &changes, error);
    vec_each(change, &changes.list)
        *change = (Change){change->name, change->after, change->before, change->where, NULL};
    if (undone)
        report_changes(reply, "Reverted", &changes, desk->session->staged.list.count);
    changes_free(&changes);
    return undone;
}
