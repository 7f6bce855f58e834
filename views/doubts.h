// A misspelt attribute is undefined, and would pass for one that no row satisfies.
#pragma once

#include "views/table.h"

// Each appends a sentence for every name that is no column, and that no row's ad has.
void doubt_condition(const Table *table, const char *condition, Arena *arena, Strings *doubts);
// `keys` is as for --sort and --columns. It may be NULL, as may the condition.
void doubt_keys(const Table *table, const char *keys, Arena *arena, Strings *doubts);
