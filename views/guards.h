// Guards and their verdicts, for every view that checks them.
#pragma once

#include "views/page.h"

typedef struct {
    Verdict verdict;
    const char *unchanged;  // its state without the staged edits; NULL if there are none
    const char *where;      // in the run: "cycle 2, step 31"; NULL if it holds or is as it stands
    const char *command;    // that shows how it came about; or NULL
    int seed, broken_seeds; // of a forecast
} GuardRow;

// Appends " Guards: 2 hold, 1 broken.", if there are any.
void guards_summarize(const Verdicts *verdicts, Line *line);
// Adds the rows as "guards" in the page's JSON, and for people a paragraph for each guard that
// needs a look. Marks the page if one is broken. The page must outlast the rows' strings.
void guards_add_report(Page *page, const GuardRow *rows, size_t count);
// The same for a plan.
void guards_add_to_plan(Page *page, const Plan *plan);
