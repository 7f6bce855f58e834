// The guard command, and the usage of forecast, sweep and plan.
#include <errno.h>

#include "core/base/file.h"
#include "tui/handlers.h"
#include "views/format.h"
#include "views/views.h"

bool check_guard(const Query *query, Error *error)
{
    return query->options.count + query->arguments.count <= 1 ||
           fail(error, "give one rule, or one of the options");
}

static bool list_unsaved(const Guards *guards, const Guards *saved, Guards *unsaved, Error *error)
{
    vec_each(guard, guards) {
        const Guard *namesake = guards_find(saved, guard->name);
        bool there = false;
        vec_each(old, saved)
            there |= old->rule == guard->rule;
        if (!there && namesake)
            return fail(error, "%s has another guard named %s", namesake->origin, guard->name);
        if (!there)
            vec_push(unsaved, *guard);
    }
    return true;
}

static bool append_guards(const Guards *guards, const char *path, Error *error)
{
    Text text = {0};
    text_add(&text, guards->count && file_exists(path) ? "\n" : "");
    guards_unparse(guards, &text);
    FILE *file = fopen(path, "a");
    bool written = file && fputs(text_string(&text), file) >= 0;
    written = file && fclose(file) == 0 && written;
    text_free(&text);
    return written || fail(error, "cannot write %s: %s", path, strerror(errno));
}

// It only adds, and only to a file of guards, so that no comment and no other file is lost.
static bool save_guards(const Guards *guards, const char *path, Error *error)
{
    Guards saved = {0}, unsaved = {0};
    bool ok = (!file_exists(path) || guards_read(path, &saved, error)) &&
              list_unsaved(guards, &saved, &unsaved, error) && append_guards(&unsaved, path, error);
    vec_free(&saved);
    vec_free(&unsaved);
    return ok;
}

static void report_guard(const Session *session, const Guard *guard, Reply *reply)
{
    Verdicts verdicts = guards_check(&(Guards){(Guard *)guard, 1, 1}, session->pool);
    const Verdict *verdict = verdicts.list.at;
    line_format(&reply->summary, ROLE_TEXT, "Added the guard %s.", guard->name);
    if (verdict->state == GUARD_BROKEN)
        line_format(&reply->summary, ROLE_BAD, " It is broken as the pool stands: %s",
                    verdict->example);
    if (verdict->vacuous)
        line_add(&reply->summary, ROLE_WARNING, " No job in the pool matches it.");
    verdicts_free(&verdicts);
}

static bool change_guards(Session *session, const Query *query, Reply *reply, Error *error)
{
    const char *rule = query_argument(query, 0), *load = query_option(query, "--load");
    const char *drop = query_option(query, "--drop"), *save = query_option(query, "--save");
    if (rule) {
        const Guard *guard = session_add_guard(session, rule, false, error);
        if (guard)
            report_guard(session, guard, reply);
        return guard != NULL;
    }
    if ((load && !session_load_guards(session, load, error)) ||
        (drop && !session_drop_guard(session, drop, error)) ||
        (save && !save_guards(&session->guards, save, error)))
        return false;
    line_format(&reply->summary, ROLE_TEXT, "%s %s.", save ? "Saved" : "Plans check",
                format_count(&reply->arena, session->guards.count, "guard"));
    return true;
}

// Scripts get the list: as JSON, or if they asked for nothing else.
bool run_guard(Desk *desk, const Query *query, Reply *reply, Error *error)
{
    if (!change_guards(desk->session, query, reply, error))
        return false;
    if (query->medium != MEDIUM_JSON && query->options.count + query->arguments.count)
        return true;
    reply->page = page_build(desk, &(Query){&guards_view, .medium = query->medium}, error);
    return reply->page != NULL;
}

bool check_plan(const Query *query, Error *error)
{
    return !query_option(query, "--markdown") || query->medium == MEDIUM_TEXT ||
           fail(error, "--markdown is for plain output, not the console, --json or --csv");
}

bool check_forecast(const Query *query, Error *error)
{
    const char *duration = query_argument(query, 0), *seeds = query_option(query, "--seeds");
    const char *run_time = query_option(query, "--run-time");
    if (duration && !check_advance(query, error))
        return false;
    if (duration && parse_duration(duration) < 1)
        return fail(error, "a forecast is of one second or more");
    if (run_time && parse_duration(run_time) < 1)
        return fail(error, "%s is not a run time such as 90s, 15m or 2h", run_time);
    return !seeds || strtol(seeds, NULL, 10) <= FORECAST_MOST_SEEDS ||
           fail(error, "the most is %d seeds", FORECAST_MOST_SEEDS);
}

bool check_sweep(const Query *query, Error *error)
{
    Arena arena = {0};
    Strings values = {0};
    bool ok = sweep_values(query_argument(query, 1), query_option(query, "--step"), &arena, &values,
                           error);
    vec_free(&values);
    arena_free(&arena);
    return ok;
}
