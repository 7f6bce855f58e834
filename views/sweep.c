// What each value of a knob would do, side by side.
#include <math.h>

#include "core/base/hash.h"
#include "views/chart.h"
#include "views/format.h"
#include "views/plan.h"
#include "views/views.h"
#include "views/vocabulary.h"

typedef struct {
    const char *knob, *target, *present;
    double most_evictions, most_starts;
} Context;

static void show_value(const Cell *cell, Line *line)
{
    const SweepPoint *point = cell->data;
    const char *present = ((const Context *)cell->table->context)->present;
    line_add(line, point->safe ? ROLE_GOOD : ROLE_TEXT, point->value);
    line_add(line, ROLE_MUTED, present && !strcmp(present, point->value) ? " now" : "");
}

static void show_evictions(const Cell *cell, Line *line)
{
    const SweepPoint *point = cell->data;
    double scale = ((const Context *)cell->table->context)->most_evictions;
    Segment segments[] = {
        {(double)point->evictions, ROLE_BAD, GLYPH_USED},
        {(double)point->pending, ROLE_WARNING, GLYPH_BORROWED},
        {scale - (double)(point->evictions + point->pending), ROLE_FREE, GLYPH_FREE}};
    chart_bar(line, cell->width, scale, segments, COUNT_OF(segments));
}

static void show_starts(const Cell *cell, Line *line)
{
    double more = (double)((const SweepPoint *)cell->data)->more_started;
    double scale = ((const Context *)cell->table->context)->most_starts;
    Segment segments[] = {{more, ROLE_GOOD, GLYPH_USED},
                          {-more, ROLE_WARNING, GLYPH_LENT},
                          {scale - fabs(more), ROLE_FREE, GLYPH_FREE}};
    chart_bar(line, cell->width, scale, segments, COUNT_OF(segments));
}

static void show_unsettled(const Cell *cell, Line *line)
{
    const SweepPoint *point = cell->data;
    line_add(line, ROLE_WARNING, point->settled || point->refusal ? "" : "no");
}

static const Column columns[] = {
    {"value", "VALUE", ESSENTIAL, FORMAT_TEXT, FIELD(SweepPoint, value), .show = show_value},
    {"evictions", "EVICTS", ESSENTIAL, FORMAT_AMOUNT, FIELD(SweepPoint, evictions)},
    {"pending_evictions", "LATER", USEFUL, FORMAT_SPARSE, FIELD(SweepPoint, pending)},
    {"evictions_chart", "", USEFUL, FORMAT_CHART, .show = show_evictions},
    {"lost_core_hours", "LOST", EXTRA, FORMAT_SPARSE, FIELD(SweepPoint, lost_core_hours)},
    {"more_started", "STARTS", ESSENTIAL, FORMAT_AMOUNT, FIELD(SweepPoint, more_started)},
    {"starts_chart", "", USEFUL, FORMAT_CHART, .show = show_starts},
    {"settled", "SETTLES", EXTRA, FORMAT_TEXT, FIELD(SweepPoint, settled), .show = show_unsettled},
    {"safe", "SAFE", HIDDEN, FORMAT_TEXT, FIELD(SweepPoint, safe)},
    {"broken_guards", "BREAKS", USEFUL, FORMAT_TEXT, FIELD(SweepPoint, broken), .role = ROLE_BAD},
    {"refusal", "REFUSED", USEFUL, FORMAT_TEXT, FIELD(SweepPoint, refusal), .role = ROLE_BAD},
};

static const char *command(const Cell *cell, Action action)
{
    const Context *context = cell->table->context;
    if (action != ACTION_OPEN && action != ACTION_EDIT)
        return NULL;
    return arena_format(cell->arena, "set %s%s%s%s = %s", context->target ? "--on " : "",
                        context->target ? shell_quote(cell->arena, context->target) : "",
                        context->target ? " " : "", context->knob,
                        ((const SweepPoint *)cell->data)->value);
}

static const RowType point_rows = {"value", COLUMNS(columns), .command = command};

static void add_points(Page *page, const Sweep *sweep)
{
    Part *part = page_table(page, &point_rows);
    Context context = {query_argument(&page->query, 0), query_option(&page->query, "--on"),
                       page_string(page, sweep->present), 1, 1};
    vec_each(point, &sweep->points) {
        SweepPoint copy = *point;
        copy.value = page_string(page, point->value);
        copy.refusal = page_string(page, point->refusal);
        copy.broken = page_string(page, point->broken);
        table_add(&part->table,
                  (Row){.key = hash_string(copy.value), .data = page_keep(page, &copy)});
        context.most_evictions =
            fmax(context.most_evictions, (double)(point->evictions + point->pending));
        context.most_starts = fmax(context.most_starts, fabs((double)point->more_started));
    }
    part->key = "values";
    part->table.context = page_keep(page, &context);
}

// "8 to 12, 14"
static const char *safe_stretches(const Sweep *sweep, Arena *arena)
{
    Text text = {0};
    const SweepPoint *end = sweep->points.at + sweep->points.count;
    for (const SweepPoint *first = sweep->points.at, *last; first < end; first = last + 1) {
        for (last = first; first->safe && last + 1 < end && last[1].safe;)
            last++;
        if (first->safe)
            text_format(&text, "%s%s", text.length ? ", " : "", first->value);
        if (last > first)
            text_format(&text, "%s%s", last > first + 1 ? " to " : ", ", last->value);
    }
    return text_finish(&text, arena);
}

static bool is_flat(const Sweep *sweep)
{
    const SweepPoint *first = sweep->points.at;
    bool flat = sweep->points.count > 1;
    vec_each(point, &sweep->points)
        flat &= point->evictions == first->evictions && point->pending == first->pending &&
                point->more_started == first->more_started && point->safe == first->safe;
    return flat;
}

static void add_summary(Page *page, const Sweep *sweep, bool guarded)
{
    Line *line = page_text(page);
    const char *safe = safe_stretches(sweep, &page->arena);
    const SweepPoint *largest = sweep_largest_safe_change(sweep);
    line_format(line, ROLE_TITLE, "%s", query_argument(&page->query, 0));
    line_format(line, ROLE_TEXT, " is %s. ", sweep->present ? sweep->present : "not set");
    if (*safe)
        line_format(line, ROLE_GOOD, "Evicts nobody%s: %s.", guarded ? " and breaks no guard" : "",
                    safe);
    else
        line_format(line, ROLE_BAD, "Every value evicts somebody%s.",
                    guarded ? " or breaks a guard" : "");
    if (is_flat(sweep))
        line_add(line, ROLE_WARNING, " The value makes no difference to these counts.");
    else if (largest)
        line_format(line, ROLE_TEXT, " The largest such change is to %s.", largest->value);
    if (page->document)
        json_object_set_new(page->document, "largest_safe_change",
                            json_text(largest ? largest->value : NULL));
}

static bool run(const Query *query, Desk *desk, Arena *arena, Error *error)
{
    Session *session = desk->session;
    Strings values = {0};
    SweepRequest request = {session->pool,
                            &session->staged,
                            &session->guards,
                            NULL,
                            query_cycles(query),
                            query_argument(query, 0),
                            query_option(query, "--on"),
                            &values};
    sweep_free(&desk->sweep);
    bool ok = sweep_values(query_argument(query, 1), query_option(query, "--step"), arena, &values,
                           error) &&
              (request.base = session_plan(session, request.max_cycles, desk->progress, error)) &&
              sweep_run(&request, desk->progress, &desk->sweep, error);
    vec_free(&values);
    return ok;
}

static bool build(Page *page, Desk *desk, Error *error)
{
    const Query *query = &page->query;
    uint64_t key = query_hash(query, "--step --on --cycles");
    if (desk->sweep_key != key) {
        desk->sweep_key = 0;
        if (!run(query, desk, &page->arena, error))
            return false;
        desk->sweep_key = key;
    }
    const Sweep *sweep = &desk->sweep;
    // A misspelt knob would pass for one that is safe at any value.
    const char *doubt =
        vocabulary_doubt_knob(desk_edited_pool(desk), query_argument(query, 0), &page->arena);
    if (doubt && is_flat(sweep))
        return fail(error, "%s", doubt);
    if (query->medium == MEDIUM_JSON)
        page->document =
            json_pack("{so so so}", "knob", json_text(query_argument(query, 0)), "present",
                      json_text(sweep->present), "assumptions", json_texts(&sweep->assumptions));
    add_summary(page, sweep, desk->session->guards.count);
    add_points(page, sweep);
    plan_add_assumptions(page, &sweep->assumptions);
    return true;
}

const View sweep_view = {"sweep", .build = build, .previews = true};
