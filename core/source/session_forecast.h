// A forecast of a session's pool, with its staged edits and its guards.
#pragma once

#include "core/plan/forecast.h"
#include "core/source/session.h"

// Fills in what `request` needs of the session. `history` is a file of condor_history's ads; with
// NULL, it is a snapshot's history.ads, if there is one. The caller frees the result.
Forecast *session_forecast(const Session *session, ForecastRequest request, const char *history,
                           Progress *progress, Error *error);
