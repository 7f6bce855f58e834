// Gives a forecast what the session's source knows.
#include "core/source/session_forecast.h"

#include "core/source/history.h"

Forecast *session_forecast(const Session *session, ForecastRequest request, const char *file,
                           Progress *progress, Error *error)
{
    History history = {0};
    SourceKind kind = session->source.kind;
    request.pool = session->pool;
    request.edits = &session->staged;
    request.guards = &session->guards;
    request.evidence.history = &history.ads;
    request.evidence.observed_until = session->read_at;
    request.evidence.simulated = kind == SOURCE_DEMO || kind == SOURCE_SCENARIO;
    bool needless = request.evidence.no_arrivals && request.evidence.median_run_time > 0;
    bool ok = file ? history_read_file(&history, file, error)
                   : needless || history_read(&history, session, false, progress, error);
    Forecast *forecast = ok ? forecast_create(&request, progress, error) : NULL;
    for (size_t i = 0; forecast && i < history.gaps.count; i++)
        vec_push(&forecast->model, arena_string(&forecast->strings, history.gaps.at[i]));
    history_free(&history);
    return forecast;
}
