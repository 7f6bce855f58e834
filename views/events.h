// Tables of the engine's events, which the Pool, Plan and Cycle views share.
#pragma once

#include "views/page.h"

// What a row of events points at.
typedef struct {
    Event event;
    size_t number; // in the trace, from 1
    Id job, slot;  // in the page's pool, or NO_ID
    bool anyway;   // it would happen without the staged edits too
} EventRow;

extern const RowType event_rows;    // any kind, a sentence each
extern const RowType eviction_rows; // evictions, and retirements that will end in one
extern const RowType start_rows;
extern const RowType decision_rows; // a trace
extern const RowType foreseen_rows; // the same, of a forecast, so its rows lead nowhere

// Returns the row's data, which the page owns. `links` looks up its job and slot, for their ads.
EventRow *events_add(Page *page, Table *table, const Event *event, bool links);
// Adds the session's latest events, the newest first.
Part *events_add_recent(Page *page, const Session *session, size_t most, bool evictions_only);
// What happened, with names cut short.
const char *events_sentence(const Event *event, Arena *arena);
// [{"started": [...], "evicted": [...]}, ...]
json_t *events_cycles_json(const Query *query, const PlanCycle *cycles, size_t count);
// What `cycle` and `advance` report. It has yet to be finished.
Page *events_page_of_cycles(Desk *desk, const Query *query, const PlanCycles *cycles);
