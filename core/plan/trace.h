// Every decision of the cycles that a plan runs, for stepping through in either direction.
#pragma once

#include "core/plan/edit.h"
#include "core/sched/inspect.h"

// The same run as plan_create's, with its edits. Cycles are numbered from 1.
bool trace_record(const Pool *pool, const Edits *edits, int max_cycles, Progress *progress,
                  Events *events, Error *error);

// Runs again as far as the event at `index`, and calls `visit` there: the engine is deterministic,
// so nothing has to be kept. `visit` may use engine_inspect and engine_pool.
typedef void TraceVisitor(void *context, const Event *event, Engine *engine);
bool trace_visit(const Pool *pool, const Edits *edits, size_t index, TraceVisitor *visit,
                 void *context, Error *error);
// The same run as trace_record's, with `visit` called at every event, for breakpoints.
bool trace_walk(const Pool *pool, const Edits *edits, int max_cycles, Progress *progress,
                TraceVisitor *visit, void *context, Error *error);
