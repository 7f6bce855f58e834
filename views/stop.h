// What the negotiator had before it at one decision of a plan's trace.
#pragma once

#include "core/sched/inspect.h"
#include "views/page.h"

// Adds the submitter's share, the candidate slots, the rejections by reason, and the allocation.
// Only from a trace's visitor. `each_slot` lists every slot in one table, which becomes the page's.
void stop_describe(Page *page, const Events *trace, size_t index, Engine *engine, bool each_slot);
// The same, by running the plan again as far as that decision.
bool stop_visit(Page *page, const Desk *desk, size_t index, bool each_slot, Error *error);
