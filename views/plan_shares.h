// How a plan moves the pool between groups, and between submitters.
#pragma once

#include "views/page.h"

// JSON gets both tables. People get the groups' or, if no group moves, the submitters'.
void plan_add_shares(Page *page, const Pool *pool, const Plan *plan);
