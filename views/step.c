// The cycle debugger: every decision of the plan. In the console the selected one is the stop.
#include "core/plan/trace.h"
#include "views/arrange.h"
#include "views/events.h"
#include "views/stop.h"
#include "views/views.h"

static uint8_t marks_of(EventKind kind)
{
    switch (kind) {
    case EVENT_CYCLE:
        return MARK_DECISION | MARK_CYCLE;
    case EVENT_GROUP:
        return MARK_DECISION | MARK_GROUP;
    case EVENT_SUBMITTER:
        return MARK_DECISION | MARK_SUBMITTER;
    case EVENT_RETIRE:
    case EVENT_EVICT:
        return MARK_DECISION | MARK_EVICTION;
    default:
        return MARK_DECISION;
    }
}

static Mark mark_named(const char *name)
{
    static const char *const names[] = {"decision", "submitter", "group",
                                        "cycle",    "eviction",  "breakpoint"};
    for (size_t i = 0; name && i < COUNT_OF(names); i++)
        if (!strcmp(name, names[i]))
            return (Mark)(1 << i);
    return MARK_DECISION;
}

// The table keeps the decisions that --by asks for.
static void add_decisions(Page *page, const Desk *desk, const Events *trace)
{
    Table *table = page->table;
    Mark wanted = mark_named(query_option(&page->query, "--by"));
    Cell cell = cell_open(table);
    // The console keeps the earlier ones, and only starts its selection there.
    const char *from =
        page->query.medium == MEDIUM_CONSOLE ? NULL : query_option(&page->query, "--from");
    for (size_t i = from ? strtoul(from, NULL, 10) - 1 : 0; i < trace->count; i++) {
        const Event *event = &trace->at[i];
        events_add(page, table, event, true)->number = i + 1;
        Row *row = &table->rows.at[table->rows.count - 1];
        row->key = i + 1;
        row->marks = marks_of(event->kind) |
                     (event->kind == EVENT_MATCH && event->cause ? MARK_EVICTION : 0);
        cell_seek(&cell, table->rows.count - 1);
        vec_each(breakpoint, &desk->breakpoints)
            if (cell_satisfies(&cell, breakpoint->condition))
                row->marks |= MARK_BREAKPOINT;
        table->rows.count -= !(row->marks & wanted);
    }
    cell_close(&cell);
}

static void add_breakpoints(Page *page, const Desk *desk)
{
    if (!desk->breakpoints.count)
        return;
    Line *line = page_more(page);
    vec_each(breakpoint, &desk->breakpoints) {
        line_add(line, ROLE_BAD, line->count ? "  ● " : "● ");
        line_add(line, ROLE_MUTED, breakpoint->label);
    }
}

typedef struct {
    Page *page;
    const Events *trace;
    Cell cell;
    size_t index, row;
} Walk;

static void add_stop(Page *page, const Walk *walk, Engine *engine)
{
    const Stop *stop = stop_take(engine, &walk->trace->at[walk->index], false, walk->cell.arena);
    stop_show(page, walk->trace, walk->index, stop);
}

static void add_stop_json(Walk *walk, Engine *engine)
{
    Page *stop = page_create(&(Query){.medium = MEDIUM_JSON}, NULL);
    stop->document = table_row_json(&walk->cell);
    add_stop(stop, walk, engine);
    page_finish(stop, NULL, NULL);
    json_array_append(walk->page->document, stop->document);
    page_free(stop);
}

static void visit(void *context, const Event *event, Engine *engine)
{
    (void)event;
    Walk *walk = context;
    const Table *table = walk->page->table;
    if (walk->row < table->rows.count && table->rows.at[walk->row].key == walk->index + 1) {
        cell_seek(&walk->cell, walk->row);
        if (walk->page->document)
            add_stop_json(walk, engine);
        else
            add_stop(walk->page, walk, engine);
        walk->row++;
    }
    walk->index++;
}

// For scripts: all that the console shows at each stop that the filter leaves.
static bool add_every_stop(Page *page, Desk *desk, Error *error)
{
    const Query *query = &page->query;
    if (!table_filter(page->table, query, desk->progress, error) ||
        !table_pick_columns(page->table, query_option(query, "--columns"), query->medium,
                            &page->arena, error))
        return false;
    if (query->medium == MEDIUM_JSON)
        page->document = json_array();
    Walk walk = {page, &desk->debugger.trace, .cell = cell_open(page->table)};
    bool walked = trace_walk(desk->session->pool, &desk->session->staged, query_cycles(query),
                             desk->progress, visit, &walk, error);
    cell_close(&walk.cell);
    return walked;
}

static bool build(Page *page, Desk *desk, Error *error)
{
    const Query *query = &page->query;
    const Events *trace =
        desk_trace(desk, query_cycles(query), query->medium == MEDIUM_CONSOLE, error);
    if (!trace)
        return false;
    page_table(page, &decision_rows)->table.empty = "No decision is of that kind.";
    add_decisions(page, desk, trace);
    if (query->medium != MEDIUM_CONSOLE)
        return !query_option(query, "--detail") || add_every_stop(page, desk, error);
    add_breakpoints(page, desk);
    if (!page->table->rows.count)
        return true;
    uint64_t number =
        query->focus && query->focus <= trace->count ? query->focus : page->table->rows.at[0].key;
    const Stop *stop =
        debugger_stop(&desk->debugger, desk->session, number - 1, desk->progress, error);
    if (stop)
        stop_show(page, trace, number - 1, stop);
    return stop != NULL;
}

const View step_view = {"step", .build = build, .previews = true, .follows_selection = true};
