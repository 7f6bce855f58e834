#include "core/source/live.h"

#include <time.h>
#include <unistd.h>

#include "core/config/knob.h"
#include "core/plan/edit_parts.h"
#include "core/source/live_apply.h"
#include "core/source/live_events.h"
#include "core/source/projection.h"
#include "core/source/session_clock.h"

// In seconds.
enum { USUAL_TIMEOUT = 60, USUAL_DELAY = 10, LONGEST_SETTING = 86400 };
enum { CONFIG_LIFETIME = 300, WHOLE_ADS_LINGER = 120 };
enum { MOST_REPLANS = 3 };

static bool read_seconds(const char *variable, int *seconds, Error *error)
{
    const char *text = getenv(variable);
    char *end = NULL;
    long number = text ? strtol(text, &end, 10) : *seconds;
    *seconds = (int)number;
    return (number >= 1 && number <= LONGEST_SETTING && (!end || !*end)) ||
           fail(error, "%s must be a number of seconds from 1 to %d", variable, LONGEST_SETTING);
}

static Gather gather_for(const Session *session, Progress *progress)
{
    return (Gather){&session->live->link, session->source.config, session->survey,
                    .progress = progress};
}

static void stop_background(Live *live)
{
    if (!live->background)
        return;
    refresh_join(live->background);
    refresh_clear(live->background);
    free(live->background);
    live->background = NULL;
}

static void free_retired(Live *live)
{
    vec_each(sighting, &live->retired)
        sighting_free(sighting);
    vec_free(&live->retired);
}

void live_close(Live *live)
{
    if (!live)
        return;
    stop_background(live);
    free_retired(live);
    scoreboard_free(&live->scoreboard);
    map_free(&live->wanted);
    map_free(&live->asked);
    vec_free(&live->notices);
    arena_free(&live->link.arena);
    free(live->stale);
    free(live);
}

static void note_events(Session *session, const Pool *before)
{
    Events events = {0};
    live_events_between(before, session->pool, &events);
    vec_each(event, &events)
        session_note(session, event);
    vec_free(&events);
    cycle_log_free(&session->log); // a real pool's cycles are not seen
}

static void adopt(Session *session, Refresh *refresh)
{
    Live *live = session->live;
    const Pool *before = session->pool;
    vec_push(&live->retired, (Sighting){session->survey, session->pool});
    session->survey = refresh->sighting.survey;
    session->pool = refresh->sighting.pool;
    session->read_at = refresh->began;
    refresh->sighting = (Sighting){0};
    if (!refresh->gather.keep_configs) {
        live->configs_read_at = refresh->began;
        map_free(&live->asked);
    }
    const Score *score = scoreboard_observe(&live->scoreboard, session->pool, refresh->began);
    if (score && score->apply)
        live_record_score(session, score);
    session_sample(session);
    if (before)
        note_events(session, before);
    session_pool_changed(session);
}

static void take_prediction(Live *live, Refresh *refresh)
{
    if (!refresh->prediction || live->scoreboard.open)
        return;
    scoreboard_open(&live->scoreboard, refresh->prediction);
    refresh->prediction = NULL;
}

static bool conclude(Session *session, Refresh *refresh)
{
    Live *live = session->live;
    bool ok = refresh->sighting.pool != NULL;
    free(live->stale);
    live->stale = ok ? NULL : error_describe(&refresh->error);
    live->failures = ok ? 0 : live->failures + 1;
    live->due = time(NULL) + refresh_delay(live->least_delay, refresh->took, live->failures);
    if (ok)
        adopt(session, refresh);
    return ok;
}

// The usual refresh: it keeps config that is young, and projects unless whole ads are in use.
static Refresh usual_refresh(const Session *session, Progress *progress)
{
    const Live *live = session->live;
    bool whole = session->staged.list.count || time(NULL) < live->whole_until;
    Gather gather = gather_for(session, progress);
    gather.keep_configs = time(NULL) - live->configs_read_at < CONFIG_LIFETIME;
    Refresh refresh = {gather, whole ? NULL : session->pool, .wanted = map_copy(&live->wanted)};
    vec_each(guard, &session->guards)
        projection_add_text(&refresh.wanted, guard->rule);
    return refresh;
}

static bool refresh_now(Session *session, Refresh refresh, Error *error)
{
    stop_background(session->live);
    refresh_run(&refresh);
    bool cancelled = refresh.error.cause && progress_cancelled(refresh.gather.progress);
    bool ok = !cancelled && conclude(session, &refresh);
    if (ok)
        take_prediction(session->live, &refresh);
    else
        error_copy(error, &refresh.error);
    refresh_clear(&refresh);
    return ok;
}

bool live_refresh(Session *session, Progress *progress, Error *error)
{
    return !session->live ||
           refresh_now(session, (Refresh){.gather = gather_for(session, progress)}, error);
}

bool live_open(Session *session, Progress *progress, Error *error)
{
    Live *live = session->live = mem_zeroed(1, sizeof *live);
    int delay = USUAL_DELAY;
    live->link = (Link){.place = session->source.place, .seconds = USUAL_TIMEOUT};
    if (!read_seconds("EYRIE_TIMEOUT", &live->link.seconds, error) ||
        !read_seconds("EYRIE_REFRESH", &delay, error) ||
        !(session->source.kind == SOURCE_URL ? link_open_rest : link_open_tools)(&live->link,
                                                                                 error))
        return false;
    live->least_delay = delay;
    live_recover(session);
    return live_refresh(session, progress, error);
}

bool live_poll(Session *session)
{
    Live *live = session->live;
    if (!live)
        return false;
    free_retired(live);
    Refresh *refresh = live->background;
    if (!refresh && time(NULL) >= live->due) {
        Refresh usual = usual_refresh(session, NULL);
        usual.predicts = !live->scoreboard.open;
        refresh_start(live->background = mem_copy(&usual, 1, sizeof usual));
    }
    if (!refresh)
        return false;
    // The new ads show at once, while the prediction is still being planned.
    bool over = refresh->over, is_new = refresh->is_read && !refresh->concluded;
    if (is_new)
        conclude(session, refresh);
    refresh->concluded |= is_new;
    if (over) {
        take_prediction(live, refresh);
        stop_background(live);
    }
    return is_new;
}

// A refresh that is under way may have asked for less than is now needed.
static void drop_projecting(Live *live)
{
    if (live->background && live->background->earlier_pool && !live->background->concluded)
        stop_background(live);
}

bool live_need_whole_ads(Session *session, Progress *progress, Error *error)
{
    if (!session->live)
        return true;
    session->live->whole_until = time(NULL) + WHOLE_ADS_LINGER;
    drop_projecting(session->live);
    return !session->survey->projection.count ||
           refresh_now(session, usual_refresh(session, progress), error);
}

static bool reads_any(const char *text)
{
    const Expr *expr = expr_parse(store_lasting(), text, NULL);
    References references = {0};
    bool any = expr && expr_references(expr, &references) & EXPR_READS_ANY;
    vec_free(&references);
    return any;
}

bool live_need_names(Session *session, const char *text, Progress *progress, Error *error)
{
    Live *live = session->live;
    if (!projection_check_withheld(session->survey, text, error))
        return false;
    if (!live || reads_any(text))
        return live_need_whole_ads(session, progress, error);
    size_t known = live->wanted.count;
    projection_add_text(&live->wanted, text);
    if (live->wanted.count > known)
        drop_projecting(live);
    return projection_covers(session->survey, &live->wanted) ||
           refresh_now(session, usual_refresh(session, progress), error);
}

static bool is_worth_asking(Session *session, DaemonName who)
{
    bool added = false;
    if (who.daemon & session->live->link.type->configs &&
        !survey_config(session->survey, who.daemon, who.name))
        map_insert(&session->live->asked, (uintptr_t)intern(who.name) + who.daemon, &added);
    return added;
}

static bool rebuild_pool(Session *session, Error *error)
{
    Pool *pool = survey_to_pool(session->survey, session->source.config, error);
    if (!pool)
        return false;
    vec_push(&session->live->retired, (Sighting){NULL, session->pool});
    session->pool = pool;
    session_pool_changed(session);
    return true;
}

bool live_need_configs(Session *session, const DaemonNames *daemons, Progress *progress,
                       Error *error)
{
    DaemonNames unread = {0};
    vec_each(who, daemons)
        if (session->live && is_worth_asking(session, *who))
            vec_push(&unread, *who);
    if (!unread.count)
        return true;
    stop_background(session->live);
    Gather gather = gather_for(session, progress);
    gather_configs(&gather, &unread, session->survey);
    vec_free(&unread);
    if (progress_cancelled(progress))
        map_free(&session->live->asked);
    return rebuild_pool(session, error);
}

static bool reaches_machines(const Edit *edit)
{
    if (edit->kind == EDIT_SET || edit->kind == EDIT_UNSET)
        return !knob_readers(edit->name) || knob_readers(edit->name) & DAEMON_STARTD;
    return edit->kind == EDIT_CONFIG || edit->kind == EDIT_DRAIN;
}

bool live_need_for_edit(Session *session, const Edit *edit, Error *error)
{
    if (((edit->kind == EDIT_SET || edit->kind == EDIT_CONFIG) &&
         !projection_check_withheld(session->survey, edit->text, error)) ||
        !live_need_whole_ads(session, NULL, error))
        return false;
    const Pool *pool = session->pool;
    DaemonNames reached = {0};
    for (Id id = 0; session->live && reaches_machines(edit) && id < pool->machines.count; id++)
        if (!edit->target || host_is_target(pool, (Host){DAEMON_STARTD, id}, edit->target))
            vec_push(&reached, (DaemonName){DAEMON_STARTD, pool->machines.at[id].name});
    bool ok = live_need_configs(session, &reached, NULL, error);
    vec_free(&reached);
    return ok;
}

bool live_need_for_edits(Session *session, const Edits *edits, Error *error)
{
    vec_each(edit, &edits->list)
        if (!live_need_for_edit(session, edit, error))
            return false;
    return true;
}

static void add_machines(const Events *events, DaemonNames *machines)
{
    vec_each(event, events)
        if (event->slot.machine)
            vec_push(machines, (DaemonName){DAEMON_STARTD, event->slot.machine});
}

const Plan *live_plan(Session *session, int max_cycles, Progress *progress, Error *error)
{
    for (int round = 0;; round++) {
        const Plan *plan = session_plan(session, max_cycles, progress, error);
        if (!plan || round == MOST_REPLANS)
            return plan;
        DaemonNames machines = {0};
        vec_each(cycle, &plan->edited.cycles)
            add_machines(&cycle->evicted, &machines);
        add_machines(&plan->edited.pending, &machines);
        bool ok = live_need_configs(session, &machines, progress, error);
        vec_free(&machines);
        if (!ok || session->plan)
            return ok ? session->plan : NULL;
    }
}

static bool wait_until(int64_t when, Progress *progress, Error *error)
{
    enum { NAP_MICROSECONDS = 100000 };
    while (time(NULL) < when && !progress_cancelled(progress))
        usleep(NAP_MICROSECONDS);
    return !progress_cancelled(progress) || fail(error, "cancelled");
}

bool live_await_score(Session *session, Progress *progress, Error *error)
{
    Live *live = session->live;
    if (live && !live->scoreboard.open) {
        Refresh refresh = usual_refresh(session, progress);
        refresh.predicts = true;
        if (!refresh_now(session, refresh, error))
            return false;
    }
    while (live && live->scoreboard.open) {
        int64_t due = prediction_due(live->scoreboard.open);
        if (!wait_until(live->due < due ? live->due : due, progress, error) ||
            !refresh_now(session, usual_refresh(session, progress), error))
            return false;
    }
    return true;
}

void live_warnings(const Session *session, Arena *arena, Strings *warnings)
{
    if (!session->live)
        return;
    if (session->live->stale)
        vec_push(warnings, arena_format(arena, "Stale: %s", session->live->stale));
    vec_each(notice, &session->live->notices)
        vec_push(warnings, *notice);
    const char *caveat = session->live->link.type->caveat;
    vec_each(gap, &session->survey->gaps)
        if (!caveat || strcmp(*gap, caveat) != 0)
            vec_push(warnings, arena_string(arena, *gap));
}
