// A session's guards: where they come from, how long they stay, and what they forbid.
#include "core/source/session_guards.h"

#include "core/base/file.h"
#include "core/source/session_clock.h"

// Both of a plan's futures hold verdicts.
static void guards_changed(Session *session)
{
    session_forget_plans(session);
    session->version++;
}

const Guard *session_add_guard(Session *session, const char *line, bool staged, Error *error)
{
    Guard guard;
    if (!guard_parse(line, &guard, error))
        return NULL;
    guard.staged = staged;
    guards_changed(session);
    return guards_add(&session->guards, &guard);
}

void session_take_guards(Session *session, Guards *guards, bool staged)
{
    vec_each(guard, guards) {
        guard->staged = staged;
        guards_add(&session->guards, guard);
        guards_changed(session);
    }
    vec_free(guards);
}

bool session_load_guards(Session *session, const char *path, Error *error)
{
    Guards guards = {0};
    bool ok = guards_read(path, &guards, error);
    session_take_guards(session, &guards, false);
    return ok;
}

bool guards_read_beside(const char *path, Guards *guards, Error *error)
{
    char *file = mem_format("%.*s" GUARDS_FILE, (int)(path_base(path) - path), path);
    bool ok = !file_exists(file) || guards_read(file, guards, error);
    free(file);
    return ok;
}

bool session_load_source_guards(Session *session, Error *error)
{
    const Source *source = &session->source;
    Arena arena = {0};
    Guards guards = {0};
    const char *folder = source_folder(source, &arena);
    bool ok = (!folder ||
               (guards_read_beside(arena_format(&arena, "%s/", folder), &guards, error) &&
                guards_read_beside(arena_format(&arena, "%s/config/", folder), &guards, error))) &&
              (!source->config || guards_read_beside(source->config, &guards, error));
    session_take_guards(session, &guards, false);
    arena_free(&arena);
    return ok;
}

static void remove_guard(Session *session, Guard *guard)
{
    const Guard *end = session->guards.at + --session->guards.count;
    memmove(guard, guard + 1, (size_t)(end - guard) * sizeof *guard);
    guards_changed(session);
}

static Guard *find_guard(const Session *session, const char *name, Error *error)
{
    Guard *guard = guards_find(&session->guards, name);
    if (!guard)
        error_set(error, "there is no guard named %s", name);
    return guard;
}

bool session_drop_guard(Session *session, const char *name, Error *error)
{
    Guard *guard = find_guard(session, name, error);
    if (guard)
        remove_guard(session, guard);
    return guard != NULL;
}

void session_withdraw_guards(Session *session, uint64_t applied_at)
{
    for (size_t i = session->guards.count; i--;) {
        Guard *guard = &session->guards.at[i];
        if (applied_at ? guard->applied_at == applied_at : guard->staged)
            remove_guard(session, guard);
    }
}

void session_commit_guards(Session *session, uint64_t applied_at)
{
    vec_each(guard, &session->guards) {
        guard->applied_at = guard->staged ? applied_at : guard->applied_at;
        guard->staged = false;
    }
}

static bool none_forbids(const Verdicts *verdicts, const Strings *overridden, Error *error)
{
    Text names = {0};
    const Verdict *first = NULL;
    vec_each(verdict, &verdicts->list) {
        if (verdict->state != GUARD_BROKEN)
            continue;
        text_format(&names, "%s%s", names.length ? "," : "", verdict->guard.name);
        if (!first && !strings_have_nocase(overridden, verdict->guard.name))
            first = verdict;
    }
    if (first)
        error_set(error, "the plan breaks the guard %s: %s To go on anyway: apply --override %s",
                  first->guard.name, first->example, text_string(&names));
    text_free(&names);
    return !first;
}

// A short plan may stop before the harm, and a long one may have shown harm that comes late.
bool session_guards_allow(Session *session, const char *overrides, Progress *progress,
                          bool *forbidden, Error *error)
{
    Arena arena = {0};
    Strings names = {0};
    string_split(&arena, overrides ? overrides : "", LIST_SEPARATORS, &names);
    bool ok = true;
    vec_each(name, &names)
        ok = ok && find_guard(session, *name, error);
    if (ok && session->guards.count) {
        int cycles = session->plan_cycles;
        const Plan *plan = session_plan(
            session, cycles > PLAN_DEFAULT_CYCLES ? cycles : PLAN_DEFAULT_CYCLES, progress, error);
        ok = plan && none_forbids(&plan->edited.verdicts, &names, error);
        *forbidden = plan && !ok;
    }
    vec_free(&names);
    arena_free(&arena);
    return ok;
}
