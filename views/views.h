// The views, one to a file. The command table gives each its name, options and help.
#pragma once

#include "views/page.h"

extern const View pool_view, slots_view, jobs_view, groups_view, users_view, limits_view;
extern const View policy_view, config_view, staged_view, plan_view, step_view, decision_view;
extern const View events_view, ad_view, why_view, lint_view, about_view;
extern const View guards_view, forecast_view, sweep_view;
extern const View score_view, journal_view;
