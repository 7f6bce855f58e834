// A plan's trace, and what is known of its stops. Reaching a stop means running the plan again, so
// each run takes in the stops that the next keys are likely to ask for.
#pragma once

#include "core/source/session.h"

typedef struct Stop Stop;

// A zeroed one has no trace.
typedef struct {
    Events trace;
    int cycles;
    Map stops; // by index in the trace
    Arena arena;
} Debugger;

// `with_stops` also takes in the first stops, and those of every turn.
bool debugger_record(Debugger *debugger, const Session *session, int cycles, bool with_stops,
                     Progress *progress, Error *error);
// NULL on failure or if cancelled. It lasts as long as the trace.
const Stop *debugger_stop(Debugger *debugger, const Session *session, size_t index,
                          const Progress *progress, Error *error);
void debugger_free(Debugger *debugger);
