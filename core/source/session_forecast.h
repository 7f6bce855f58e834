// A forecast of a session's pool, with its staged edits and its guards.
#pragma once

#include "core/plan/forecast.h"
#include "core/source/session.h"

// Fills in what `request` needs of the session. `file` has condor_history's ads; with NULL, the
// source's own history is read. The caller frees the result.
Forecast *session_forecast(const Session *session, ForecastRequest request, const char *file,
                           Progress *progress, Error *error);
