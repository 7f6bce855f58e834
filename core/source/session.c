// Staging, planning, applying and undoing.
#include "core/source/session.h"

#include "core/base/file.h"
#include "core/pool/records.h"
#include "core/source/live.h"
#include "core/source/loaders.h"
#include "core/source/projection.h"
#include "core/source/session_clock.h"
#include "core/source/session_guards.h"

static bool load(Session *session, Progress *progress, Error *error)
{
    session->pool = source_read(&session->source, &session->survey, progress, error);
    if (!session->pool)
        return false;
    session->read_at = session->pool->now;
    session_sample(session);
    return true;
}

Session *session_open(const Source *source, Progress *progress, Error *error)
{
    Session *session = mem_zeroed(1, sizeof *session);
    session->source = *source;
    if ((source_is_live(source) ? live_open : load)(session, progress, error) &&
        session_load_source_guards(session, error))
        return session;
    session_close(session);
    return NULL;
}

static void applied_free(Applied *applied)
{
    edits_free(&applied->edits);
    changes_free(&applied->changes);
    vec_free(&applied->next_clusters);
    pool_free(applied->before);
}

void session_close(Session *session)
{
    if (!session)
        return;
    session_discard(session);
    live_close(session->live);
    survey_free(session->survey);
    session_forget_plans(session);
    vec_each(applied, &session->applied)
        applied_free(applied);
    vec_free(&session->applied);
    vec_free(&session->guards);
    vec_free(&session->recent);
    vec_free(&session->samples);
    cycle_log_free(&session->log);
    pool_free(session->pool);
    free(session);
}

void session_forget_plans(Session *session)
{
    plan_free(session->plan);
    plan_free(session->outdated_plan);
    session->plan = session->outdated_plan = NULL;
}

// The plan's unedited future stays true for as long as the pool does.
static void restaged(Session *session)
{
    if (session->live)
        session->live->undoing = 0;
    if (session->plan) {
        plan_free(session->outdated_plan);
        session->outdated_plan = session->plan;
        session->plan = NULL;
    }
    session->version++;
}

static bool try_edits(Session *session, const Edits *edits, Error *error)
{
    Pool *edited = pool_fork(session->pool);
    Changes changes = {0};
    if (!edits_make(edits, edited, &(EngineOptions){0}, &changes, error)) {
        pool_free(edited);
        changes_free(&changes);
        return false;
    }
    pool_free(session->edited);
    changes_free(&session->changes);
    session->edited = edited;
    session->changes = changes;
    return true;
}

void session_pool_changed(Session *session)
{
    session_forget_plans(session);
    session->version++;
    // Edits that no longer fit stay staged, and the next plan says why.
    if (session->staged.list.count)
        try_edits(session, &session->staged, NULL);
}

static bool same_text(const char *a, const char *b)
{
    return a && b ? strcasecmp(a, b) == 0 : a == b;
}

static bool is_knob_edit(const Edit *edit)
{
    return edit->kind == EDIT_SET || edit->kind == EDIT_UNSET;
}

static bool supersedes(const Edit *later, const Edit *earlier)
{
    if (!same_text(later->target, earlier->target) || later->kind == EDIT_SUBMIT ||
        later->kind == EDIT_CONFIG)
        return false;
    if (!is_knob_edit(later))
        return later->kind == earlier->kind &&
               (!later->name || strcmp(later->name, earlier->name) == 0);
    bool builds_on_it =
        later->kind == EDIT_SET && strchr(later->text, '$') && strcasestr(later->text, later->name);
    return is_knob_edit(earlier) && same_text(later->name, earlier->name) && !builds_on_it;
}

bool session_stage(Session *session, const Edit *edit, Error *error)
{
    Edits edits = {0};
    vec_each(earlier, &session->staged.list)
        if (!supersedes(edit, earlier))
            edits_add(&edits, earlier);
    Edit added = *edit;
    bool is_file = edit->kind == EDIT_CONFIG || edit->kind == EDIT_MAP;
    if (is_file)
        added.text = file_read_verbatim(&edits.strings, edit->name, error);
    edits_add(&edits, &added);
    Guards guards = {0};
    if ((is_file && !added.text) || !live_need_for_edit(session, &added, error) ||
        (edit->kind == EDIT_CONFIG && !guards_read_beside(edit->name, &guards, error)) ||
        !try_edits(session, &edits, error)) {
        vec_free(&guards);
        edits_free(&edits);
        return false;
    }
    session_take_guards(session, &guards, true);
    edits_free(&session->staged);
    session->staged = edits;
    restaged(session);
    return true;
}

bool session_stage_all(Session *session, const Edits *edits, Error *error)
{
    if (!live_need_for_edits(session, edits, error) || !try_edits(session, edits, error))
        return false;
    edits_free(&session->staged);
    vec_each(edit, &edits->list)
        edits_add(&session->staged, edit);
    restaged(session);
    return true;
}

bool session_stage_recipe(Session *session, const Recipe *recipe, Error *error)
{
    Edits edits = {0};
    Guards guards = {0};
    vec_each(earlier, &session->staged.list)
        edits_add(&edits, earlier);
    recipe_edits(recipe, &edits);
    bool ok =
        recipe_read_guards(recipe, &guards, error) && session_stage_all(session, &edits, error);
    if (ok)
        session_take_guards(session, &guards, true);
    vec_free(&guards);
    edits_free(&edits);
    return ok;
}

void session_discard(Session *session)
{
    edits_free(&session->staged);
    changes_free(&session->changes);
    pool_free(session->edited);
    session->edited = NULL;
    session_withdraw_guards(session, 0);
    restaged(session);
}

const Plan *session_plan(Session *session, int max_cycles, Progress *progress, Error *error)
{
    vec_each(guard, &session->guards)
        if (!projection_check_withheld(session->survey, guard->rule, error))
            return NULL;
    if (!live_need_whole_ads(session, progress, error))
        return NULL;
    if (max_cycles != session->plan_cycles)
        session_forget_plans(session);
    session->plan_cycles = max_cycles;
    if (!session->plan) {
        session->plan = plan_create_after(session->outdated_plan, session->pool, &session->staged,
                                          &session->guards, max_cycles, progress, error);
        session->outdated_plan = NULL;
    }
    return session->plan;
}

// Takes over `pool`, and lets the session hear what making it set off. Returns the old pool.
static Pool *move_to(Session *session, Pool *pool, Events *events)
{
    Pool *old = session->pool;
    session->pool = pool;
    pool->next_cycle = pool->now;
    vec_each(event, events)
        session_note(session, event);
    vec_free(events);
    return old;
}

static void remember_applied(Session *session, Applied *applied)
{
    vec_each(schedd, &session->pool->schedds)
        vec_push(&applied->next_clusters, (uint32_t)schedd->next_cluster);
    if (session->applied.count == SESSION_UNDO_DEPTH)
        applied_free(session->applied.at);
    vec_push(&session->applied, *applied);
    vec_keep_last(&session->applied, SESSION_UNDO_DEPTH);
}

bool session_apply(Session *session, Changes *changes, Error *error)
{
    if (!session->staged.list.count)
        return true;
    if (session->live)
        return fail(error, "a real pool takes edits only once they are confirmed");
    const Plan *plan = NULL;
    if (session->source.kind == SOURCE_DEMO &&
        !(plan = session_plan(session, session->plan ? session->plan_cycles : PLAN_DEFAULT_CYCLES,
                              NULL, error)))
        return false;
    Pool *pool = pool_fork(session->pool);
    Events events = {0};
    Applied applied = {0};
    if (!edits_make(&session->staged, pool, &(EngineOptions){events_hear, &events, .still = true},
                    &applied.changes, error)) {
        applied_free(&applied);
        vec_free(&events);
        pool_free(pool);
        return false;
    }
    if (plan)
        pool->still_until =
            pool->now + 1 +
            (int64_t)plan->edited.cycles.count * whole_number(pool->policy->negotiator->interval);
    applied.before = move_to(session, pool, &events);
    applied.edits = session->staged;
    *changes = session->changes;
    session->staged = (Edits){0};
    session->changes = (Changes){0};
    applied.version = session->version;
    session_commit_guards(session, applied.version);
    remember_applied(session, &applied);
    session_discard(session);
    session_pool_changed(session);
    return true;
}

bool session_undo(Session *session, Changes *changes, Error *error)
{
    if (!session->applied.count)
        return fail(error, "nothing has been applied");
    Applied *applied = &session->applied.at[session->applied.count - 1];
    Pool *pool = pool_fork(session->pool);
    Events events = {0};
    if (!edits_revert(&applied->edits, applied->before, &applied->next_clusters, pool,
                      &(EngineOptions){events_hear, &events, .still = true}, error)) {
        vec_free(&events);
        pool_free(pool);
        return false;
    }
    pool_free(move_to(session, pool, &events));
    *changes = applied->changes;
    applied->changes = (Changes){0};
    session_withdraw_guards(session, applied->version);
    applied_free(applied);
    session->applied.count--;
    session_pool_changed(session);
    return true;
}
