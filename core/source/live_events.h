// What happened in a real pool between two reads of it.
#pragma once

#include "core/sched/event.h"

// Appends the departures and then the starts. A job that came and went in between is missed, and
// the ads do not tell why one was evicted.
void live_events_between(const Pool *before, const Pool *after, Events *events);
