// Sums a forecast's runs up as ranges over the seeds.
#pragma once

#include "core/plan/forecast_run.h"

// Fills the forecast's outlooks. `outcomes` are the seeds with the edits, then those without. Both
// futures are summed by `groups`, or by submitter if that is NULL.
void outlooks_sum_up(Forecast *forecast, const Outcome *outcomes, const NegotiatorPolicy *groups);
void outlook_free(Outlook *outlook);
