// Filters, sorts and picks the columns of any table.
#pragma once

#include "core/base/progress.h"
#include "views/query.h"
#include "views/table.h"

// Whether the condition is true of the row's ad, and of its columns where the ad has no such name.
bool cell_satisfies(const Cell *cell, const Expr *condition);
// Keeps the rows that satisfy --where and hold the text of --search, and their ancestors.
bool table_filter(Table *table, const Query *query, Progress *progress, Error *error);
// `keys` is a list of columns and attributes, each descending if a minus leads it; or NULL.
// A tree's siblings are sorted among themselves. This also lays out its guides.
bool table_sort(Table *table, const char *keys, Progress *progress, Arena *arena, Error *error);
// `keys` is a list of columns and attributes; "+KEY" and "-KEY" alter the usual ones. Or NULL.
bool table_pick_columns(Table *table, const char *keys, Medium medium, Arena *arena, Error *error);
