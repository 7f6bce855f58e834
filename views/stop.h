// What the negotiator had before it at one decision of a plan's trace.
#pragma once

#include "core/sched/engine.h"
#include "views/page.h"

// Only from a trace's visitor; the result lives in the arena. With `each_slot` it has every slot,
// and otherwise the best candidates and the rejections by reason.
const Stop *stop_take(Engine *engine, const Event *event, bool each_slot, Arena *arena);
// Adds the submitter's share, the slots and the allocation. A table of each slot becomes the
// page's.
void stop_show(Page *page, const Events *trace, size_t index, const Stop *stop);
