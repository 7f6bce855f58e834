// How every slot fared at one decision of the plan.
#include "core/plan/trace.h"
#include "views/stop.h"
#include "views/views.h"

typedef struct {
    const Stop *stop;
    Arena arena;
} Visit;

static void take_stop(void *context, const Event *event, Engine *engine)
{
    Visit *visit = context;
    visit->stop = stop_take(engine, event, true, &visit->arena);
}

static bool build(Page *page, Desk *desk, Error *error)
{
    const Events *trace = desk_trace(desk, query_cycles(&page->query), false, error);
    size_t number = strtoul(query_argument(&page->query, 0), NULL, 10);
    if (!trace)
        return false;
    if (number > trace->count)
        return fail(error, "the plan has only %s",
                    format_count(&page->arena, trace->count, "decision"));
    if (page->query.medium == MEDIUM_JSON)
        page->document = json_pack("{sI ss}", "number", (json_int_t)number, "kind",
                                   event_kind_name(trace->at[number - 1].kind));
    const Session *session = desk->session;
    Visit visit = {0};
    bool ok = trace_visit(session->pool, &session->staged, number - 1, take_stop, &visit, error);
    if (ok)
        stop_show(page, trace, number - 1, visit.stop);
    arena_free(&visit.arena);
    return ok;
}

const View decision_view = {"decision", .build = build, .previews = true};
