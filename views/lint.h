// Lint's findings, where another view shows them.
#pragma once

#include "views/page.h"

// Adds what lint finds with the staged edits made: a key of the page's JSON, or a few lines.
void lint_add_to_plan(Page *page, const Desk *desk);
