#include "views/debugger.h"

#include "core/plan/trace.h"
#include "views/stop.h"

// A run takes in the stops within this cost on either side. A match costs 1. A stop outside the
// negotiator needs a census of the pool, which costs more.
enum { REACH = 64, CENSUS_COST = 8 };

static int cost_of(const Event *event)
{
    return event->kind <= EVENT_REJECT ? 1 : CENSUS_COST;
}

static void keep_stop(Debugger *debugger, size_t index, const Event *event, Engine *engine)
{
    MapEntry *entry = map_insert(&debugger->stops, index, NULL);
    if (!entry->pointer)
        entry->pointer = (void *)stop_take(engine, event, false, &debugger->arena);
}

typedef struct {
    Debugger *debugger;
    int reach; // that is left
} Recording;

// A turn weighs no slots, so its stop costs next to nothing.
static void record(void *context, const Event *event, Engine *engine)
{
    Recording *recording = context;
    Events *trace = &recording->debugger->trace;
    if (recording->reach > 0 || event->kind <= EVENT_SUBMITTER)
        keep_stop(recording->debugger, trace->count, event, engine);
    recording->reach -= recording->reach > 0 ? cost_of(event) : 0;
    vec_push(trace, *event);
}

bool debugger_record(Debugger *debugger, const Session *session, int cycles, bool with_stops,
                     Progress *progress, Error *error)
{
    const Pool *pool = session->pool;
    debugger_free(debugger);
    bool ok = with_stops
                  ? trace_walk(pool, &session->staged, cycles, progress, record,
                               &(Recording){debugger, REACH}, error)
                  : trace_record(pool, &session->staged, cycles, progress, &debugger->trace, error);
    debugger->cycles = ok ? cycles : 0;
    return ok;
}

typedef struct {
    Debugger *debugger;
    size_t index, first, last;
    Progress progress;
} Rerun;

static void revisit(void *context, const Event *event, Engine *engine)
{
    Rerun *rerun = context;
    if (rerun->index >= rerun->first && !progress_cancelled(&rerun->progress))
        keep_stop(rerun->debugger, rerun->index, event, engine);
    if (rerun->index++ == rerun->last)
        rerun->progress.cancelled = true;
}

const Stop *debugger_stop(Debugger *debugger, const Session *session, size_t index,
                          const Progress *progress, Error *error)
{
    if (map_get(&debugger->stops, index))
        return map_get(&debugger->stops, index);
    const Events *trace = &debugger->trace;
    Rerun rerun = {debugger, 0, index, index, {.parent = progress}};
    for (int cost = 0; cost < REACH && rerun.first > 0;)
        cost += cost_of(&trace->at[--rerun.first]);
    for (int cost = 0; cost < REACH && rerun.last + 1 < trace->count;)
        cost += cost_of(&trace->at[++rerun.last]);
    trace_walk(session->pool, &session->staged, debugger->cycles, &rerun.progress, revisit, &rerun,
               NULL);
    const Stop *stop = map_get(&debugger->stops, index);
    if (!stop)
        error_set(error, "cancelled");
    return stop;
}

void debugger_free(Debugger *debugger)
{
    vec_free(&debugger->trace);
    map_free(&debugger->stops);
    arena_free(&debugger->arena);
    *debugger = (Debugger){0};
}
