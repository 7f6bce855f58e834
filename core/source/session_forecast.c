// Gives a forecast what the session's source knows.
#include "core/source/session_forecast.h"

#include "core/base/file.h"
#include "core/classad/ad_reader.h"

static const char *own_history(const Source *source, Arena *arena)
{
    const char *path = source->kind == SOURCE_SNAPSHOT
                           ? arena_format(arena, "%s/history.ads", source->place)
                           : NULL;
    return path && file_exists(path) ? path : NULL;
}

Forecast *session_forecast(const Session *session, ForecastRequest request, const char *history,
                           Progress *progress, Error *error)
{
    Arena arena = {0};
    Ads ads = {0};
    Store *store = store_create();
    SourceKind kind = session->source.kind;
    history = history ? history : own_history(&session->source, &arena);
    request.pool = session->pool;
    request.edits = &session->staged;
    request.guards = &session->guards;
    request.evidence.history = &ads;
    request.evidence.observed_until = session->read_at;
    request.evidence.simulated = kind == SOURCE_DEMO || kind == SOURCE_SCENARIO;
    Forecast *forecast = !history || ads_read_file(store, history, &ads, error)
                             ? forecast_create(&request, progress, error)
                             : NULL;
    vec_free(&ads);
    store_release(store);
    arena_free(&arena);
    return forecast;
}
