// The parts of the Plan view that other screens and commands show too.
#pragma once

#include "views/page.h"

// "Evicts 6 jobs, starts 6 more."
void plan_headline(const Plan *plan, Line *line);
// Adds a table of the changes, which is "changes" in the page's JSON, and their notes.
void plan_add_changes(Page *page, const Changes *changes);
void plan_add_assumptions(Page *page, const Strings *assumptions);
// Appends "GROUP_QUOTA_a 12 → 6".
void change_describe(const Change *change, Line *line);
