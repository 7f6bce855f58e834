// What views are built from: a session, and what has been worked out from it. One thread at a time.
#pragma once

#include "core/plan/forecast.h"
#include "core/plan/sweep.h"
#include "core/source/session.h"
#include "views/debugger.h"
#include "views/model.h"

typedef struct {
    const char *label;
    const Expr *condition; // on a decision's row
} Breakpoint;

// Set `session` and `progress`, and zero the rest.
typedef struct {
    Session *session;
    Progress *progress;
    Vec(Breakpoint) breakpoints;
    // These stand while the session is at `version`.
    uint64_t version;
    Model *present, *edited;
    Debugger debugger;
    Inquiry *inquiry;
    int inquiry_cycles;
    uint64_t why_key; // of the last question that the console has its answer to, if not its remedy
    Forecast *forecast;
    Sweep sweep;
    uint64_t forecast_key, sweep_key; // what each was asked for
} Desk;

// The pool as it is, or with the staged edits made. The desk holds the reference.
Model *desk_model(Desk *desk, bool edited);
// The pool with the staged edits made, if there are any.
const Pool *desk_edited_pool(const Desk *desk);
// Every decision of the plan, as debugger_record gives them. NULL on failure or if cancelled.
const Events *desk_trace(Desk *desk, int cycles, bool with_stops, Error *error);
// The plan's run, for `why`. NULL on failure or if cancelled.
const Inquiry *desk_inquiry(Desk *desk, int cycles, Error *error);
// Closes the session too.
void desk_close(Desk *desk);
