// The table of a forecast: each group's share over time, and its figures as ranges.
#pragma once

#include "views/page.h"

typedef enum { UNIT_COUNT, UNIT_PERCENT, UNIT_SECONDS } Unit;

// "12", "12-15", "40-42%", "5m-1h10m"; "" if it has no figure.
const char *format_range(Arena *arena, Range range, Unit unit);
// Adds a row for each party and future, which is "shares" in the page's JSON.
Part *forecast_add_figures(Page *page, const Forecast *forecast);
