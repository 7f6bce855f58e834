#include "core/source/history.h"

#include "core/base/file.h"
#include "core/classad/ad_reader.h"
#include "core/plan/forecast.h"
#include "core/source/live.h"
#include "core/source/projection.h"

enum { MOST_PROJECTED_READS = 3 };

bool history_read_file(History *history, const char *path, Error *error)
{
    history->store = store_create();
    return ads_read_file(history->store, path, &history->ads, error);
}

static bool read_snapshot(History *history, const Session *session, Error *error)
{
    const char *path = arena_format(&history->arena, "%s/" HISTORY_FILE, session->source.place);
    vec_each(gap, &session->survey->history_gaps)
        vec_push(&history->gaps, arena_string(&history->arena, *gap));
    return !file_exists(path) || history_read_file(history, path, error);
}

// Finished jobs arrive again, so they need all that matching and the guards read of a job.
static bool close_names(const History *history, const Session *session, Map *names)
{
    Survey finished = {.ads = {session->survey->ads[ADS_SLOTS], history->ads}};
    return projection_close(session->survey, session->pool, names) &&
           projection_close(&finished, session->edited ? session->edited : session->pool, names);
}

// The ads that come back may refer to attributes that were not asked for.
static void read_live(History *history, const Session *session, bool whole, Progress *progress)
{
    Gather gather = {&session->live->link, .earlier = session->survey, .progress = progress};
    Map names = {0};
    projection_add_text(&names, FORECAST_HISTORY_ATTRIBUTES);
    vec_each(guard, &session->guards)
        projection_add_text(&names, guard->rule);
    whole = whole || !close_names(history, session, &names);
    for (int reads = 1;; reads++) {
        size_t asked = names.count;
        gather.projection = whole ? NULL : &names;
        history_free(history);
        gather_history(&gather, history);
        if (whole)
            break;
        whole = !close_names(history, session, &names);
        if (!whole && names.count == asked)
            break;
        whole = whole || reads == MOST_PROJECTED_READS;
    }
    map_free(&names);
}

bool history_read(History *history, const Session *session, bool whole, Progress *progress,
                  Error *error)
{
    if (!session->live)
        return session->source.kind != SOURCE_SNAPSHOT || read_snapshot(history, session, error);
    if (session->live->link.type->no_history)
        vec_push(&history->gaps, session->live->link.type->no_history);
    else
        read_live(history, session, whole, progress);
    return !progress_cancelled(progress) || fail(error, "cancelled");
}

void history_free(History *history)
{
    vec_free(&history->ads);
    vec_free(&history->gaps);
    arena_free(&history->arena);
    store_release(history->store);
    *history = (History){0};
}
