#include "core/plan/trace.h"

#include "core/plan/future.h"

typedef struct {
    size_t left;
    TraceVisitor *visit;
    void *context;
    Progress stop;
} Seeker;

bool trace_walk(const Pool *pool, const Edits *edits, int max_cycles, Progress *progress,
                TraceVisitor *visit, void *context, Error *error)
{
    FutureOptions options = {edits, max_cycles, progress, visit, .context = context};
    Future future = {0};
    bool ok = future_run(pool, &options, &future, error);
    future_free(&future);
    return ok;
}

bool trace_record(const Pool *pool, const Edits *edits, int max_cycles, Progress *progress,
                  Events *events, Error *error)
{
    return trace_walk(pool, edits, max_cycles, progress, events_hear, events, error);
}

static void seek(void *context, const Event *event, Engine *engine)
{
    Seeker *seeker = context;
    if (seeker->stop.cancelled || seeker->left--)
        return;
    seeker->visit(seeker->context, event, engine);
    seeker->stop.cancelled = true;
}

bool trace_visit(const Pool *pool, const Edits *edits, size_t index, TraceVisitor *visit,
                 void *context, Error *error)
{
    Seeker seeker = {index, visit, .context = context};
    bool ended = trace_walk(pool, edits, PLAN_MOST_CYCLES, &seeker.stop, seek, &seeker, error);
    if (!seeker.stop.cancelled)
        return ended && fail(error, "the run has no event %zu", index + 1);
    error_clear(error);
    return true;
}
