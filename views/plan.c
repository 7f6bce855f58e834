// What the staged edits would do, set against what would happen anyway.
#include "views/plan.h"

#include <math.h>

#include "core/base/hash.h"
#include "core/source/saved_plan.h"
#include "views/events.h"
#include "views/format.h"
#include "views/guards.h"
#include "views/lint.h"
#include "views/plan_shares.h"
#include "views/views.h"

static void show_difference(const Change *change, Line *line)
{
    enum { LONGEST_BEFORE = 16 };
    if (change->before)
        line_format(line, ROLE_TEXT, "%s ",
                    strlen(change->before) > LONGEST_BEFORE && change->after ? "…"
                                                                             : change->before);
    line_format(line, ROLE_STAGED, "→ %s", change->after ? change->after : "(unset)");
}

void change_describe(const Change *change, Line *line)
{
    line_format(line, ROLE_TEXT, "%s ", change->name);
    show_difference(change, line);
}

static void show_name(const Cell *cell, Line *line)
{
    const Change *change = cell->data;
    line_add(line, ROLE_STAGED, !change->before ? "+ " : change->after ? "~ " : "- ");
    line_add(line, ROLE_TEXT, change->name);
}

static void show_after(const Cell *cell, Line *line)
{
    show_difference(cell->data, line);
}

static const Column change_columns[] = {
    {"name", "CHANGE", ESSENTIAL, FORMAT_TEXT, FIELD(Change, name), .show = show_name, .snug = 40},
    {"before", "BEFORE", HIDDEN, FORMAT_TEXT, FIELD(Change, before)},
    {"after", "AFTER", ESSENTIAL, FORMAT_TEXT, FIELD(Change, after), .show = show_after},
    {"on", "ON", USEFUL, FORMAT_HOST, FIELD(Change, where), .role = ROLE_MUTED},
    {"source", "FROM", EXTRA, FORMAT_TEXT, FIELD(Change, origin), .role = ROLE_MUTED},
};

static const RowType change_rows = {"change", COLUMNS(change_columns)};

void plan_add_changes(Page *page, const Changes *changes)
{
    Part *part = page_table(page, &change_rows);
    part->key = "changes";
    part->table.untitled = true;
    vec_each(change, &changes->list) {
        Change copy = {page_string(page, change->name), page_string(page, change->before),
                       page_string(page, change->after), page_string(page, change->where),
                       page_string(page, change->origin)};
        table_add(&part->table,
                  (Row){.key = hash_string(copy.name), .data = page_keep(page, &copy)});
    }
    vec_each(note, &changes->notes)
        line_format(page_more(page), ROLE_WARNING, "! %s", *note);
    if (page->document)
        json_object_set_new(page->document, "notes", json_texts(&changes->notes));
}

typedef struct {
    size_t started, evicted;
} Totals;

static Totals totals_of(const Future *future)
{
    Totals totals = {0};
    vec_each(cycle, &future->cycles) {
        totals.started += cycle->started.count;
        totals.evicted += cycle->evicted.count;
    }
    return totals;
}

static bool has_edits(const Plan *plan)
{
    return plan->unedited != &plan->edited;
}

static void add_starts(const Plan *plan, Line *line)
{
    if (!plan->more_started)
        line_add(line, ROLE_TEXT, "Starts no more.");
    else
        line_format(line, plan->more_started > 0 ? ROLE_GOOD : ROLE_WARNING, "Starts %ld %s.",
                    labs(plan->more_started), plan->more_started > 0 ? "more" : "fewer");
}

static void add_evictions_anyway(const Plan *plan, Line *line)
{
    size_t evicted = totals_of(&plan->edited).evicted;
    if (evicted > plan->caused.count)
        line_format(line, ROLE_TEXT, " Evicts %zu anyway.", evicted - plan->caused.count);
}

void plan_headline(const Plan *plan, Line *line)
{
    Arena *arena = line->arena;
    if (plan->caused.count)
        line_format(line, ROLE_BAD, "Evicts %s (%s core-hours). ",
                    format_count(arena, plan->caused.count, "job"),
                    format_amount(arena, plan->lost_core_hours));
    else
        line_add(line, ROLE_GOOD, plan->caused_pending ? "" : "Evicts no job. ");
    if (plan->caused_pending)
        line_format(line, ROLE_WARNING, "Evicts %zu later. ", plan->caused_pending);
    add_starts(plan, line);
    add_evictions_anyway(plan, line);
    line_add(line, ROLE_WARNING, plan->edited.settled ? "" : " Does not settle.");
    guards_summarize(&plan->edited.verdicts, line);
}

static void add_evictions_sentence(const Plan *plan, Line *line)
{
    Arena *arena = line->arena;
    size_t evicted = totals_of(&plan->edited).evicted, caused = plan->caused.count;
    if (caused)
        line_format(
            line, ROLE_BAD, "Evicts %s that would otherwise keep running (%s core-hours lost).",
            format_count(arena, caused, "job"), format_amount(arena, plan->lost_core_hours));
    else
        line_format(line, plan->caused_pending ? ROLE_TEXT : ROLE_GOOD, "Evicts no job%s%s.",
                    evicted ? " that would otherwise keep running" : "",
                    plan->caused_pending ? " at once" : "");
    if (plan->caused_pending)
        line_format(line, ROLE_WARNING, " Evicts %zu later, when retirement ends.",
                    plan->caused_pending);

    if (plan->spared)
        line_format(line, ROLE_GOOD, " Spares %zu.", plan->spared);
}

// The notes on the edits come first among the assumptions, and are shown with the changes.
static Strings other_assumptions(const Plan *plan)
{
    size_t notes = 0;
    while (notes < plan->assumptions.count &&
           strings_have_nocase(&plan->changes.notes, plan->assumptions.at[notes]))
        notes++;
    return notes ? (Strings){.at = plan->assumptions.at + notes,
                             .count = plan->assumptions.count - notes}
                 : plan->assumptions;
}

static void add_summary(Page *page, const Plan *plan)
{
    const Future *future = &plan->edited;
    Line *line = page_text(page);
    if (has_edits(plan)) {
        add_evictions_sentence(plan, line);
        add_starts(plan, line = page_more(page));
        add_evictions_anyway(plan, line);
    } else {
        Totals totals = totals_of(future);
        line_format(line, ROLE_TEXT,
                    "Nothing is staged. As it is, the pool starts %s and evicts %zu.",
                    format_count(&page->arena, totals.started, "job"), totals.evicted);
    }
    if (!future->settled)
        line_format(line, ROLE_WARNING, " Has not settled after %s.",
                    format_count(&page->arena, (size_t)future->cycles_run, "cycle"));
    else if (future->cycles.count)
        line_format(line, ROLE_TEXT, " Settles after %s.",
                    format_count(&page->arena, future->cycles.count, "cycle"));
    guards_summarize(&future->verdicts, line);
    if (future->effects.count)
        line_format(line, ROLE_WARNING, " Suspends, holds or removes %s.",
                    format_count(&page->arena, future->effects.count, "job"));
    size_t assumed = other_assumptions(plan).count;
    if (assumed)
        line_format(line, ROLE_WARNING, " Makes %s.",
                    format_count(&page->arena, assumed, "assumption"));
}

static void add_events(Page *page, Table *table, const Events *events, const Map *caused)
{
    bool links = page->query.options.count > 0;
    vec_each(event, events)
        events_add(page, table, event, links)->anyway =
            caused && !map_find(caused, job_key_hash(event->job));
}

static Part *add_evictions(Page *page, const Plan *plan)
{
    Part *part = page_table(page, &eviction_rows);
    Map caused = {0};
    vec_each(event, &plan->caused)
        map_insert(&caused, job_key_hash(event->job), NULL);
    vec_each(cycle, &plan->edited.cycles)
        add_events(page, &part->table, &cycle->evicted, has_edits(plan) ? &caused : NULL);
    add_events(page, &part->table, &plan->edited.pending, NULL);
    map_free(&caused);
    return part;
}

static Part *add_list(Page *page, const RowType *type, const char *key, const Events *events)
{
    Part *part = page_table(page, type);
    part->key = key;
    add_events(page, &part->table, events, NULL);
    return part;
}

static Value sentence_value(const Cell *cell)
{
    return value_string(cell->data);
}

static const char *sentence_note(const Cell *cell)
{
    return cell->data;
}

// A few are paragraphs; more than that are a table, which can scroll.
void plan_add_assumptions(Page *page, const Strings *assumptions)
{
    static const Column columns[] = {{"assumed", "ASSUMED", ESSENTIAL, FORMAT_TEXT,
                                      .value = sentence_value, .role = ROLE_WARNING}};
    static const RowType rows = {"assumption", COLUMNS(columns), .note = sentence_note};
    Part *part = page->query.medium == MEDIUM_CONSOLE && assumptions->count > 2
                     ? page_table(page, &rows)
                     : NULL;
    for (size_t i = 0; i < assumptions->count; i++) {
        const char *sentence = page_string(page, assumptions->at[i]);
        if (part) {
            table_add(&part->table, (Row){.key = i, .data = sentence});
        } else {
            Line *line = i ? page_more(page) : page_text(page);
            line_add(line, ROLE_WARNING, "Assumed: ");
            line_add(line, ROLE_TEXT, sentence);
        }
    }
}

// For people: the evictions are the page's table, or the starts if there are none.
static void add_lists(Page *page, const Plan *plan)
{
    Table *evictions = &add_evictions(page, plan)->table;
    Part *starts = page_table(page, &start_rows);
    vec_each(cycle, &plan->edited.cycles)
        add_events(page, &starts->table, &cycle->started, NULL);
    starts->optional = evictions->rows.count > 0;
    page->table = starts->optional ? evictions : &starts->table;
    add_list(page, &event_rows, NULL, &plan->edited.effects);
    Strings assumptions = other_assumptions(plan);
    plan_add_assumptions(page, &assumptions);
}

// For CSV, which has room for one table.
static void add_every_event(Page *page, const Future *future)
{
    page->table = &page_table(page, &event_rows)->table;
    vec_each(cycle, &future->cycles) {
        add_events(page, page->table, &cycle->evicted, NULL);
        add_events(page, page->table, &cycle->started, NULL);
    }
    add_events(page, page->table, &future->pending, NULL);
    add_events(page, page->table, &future->effects, NULL);
}

static json_t *future_json(const Page *page, const Future *future)
{
    Totals totals = totals_of(future);
    return json_pack("{sb so si sI sI}", "settled", future->settled, "cycles",
                     events_cycles_json(&page->query, future->cycles.at, future->cycles.count),
                     "cycles_run", future->cycles_run, "starts", (json_int_t)totals.started,
                     "evictions", (json_int_t)totals.evicted);
}

static json_t *plan_json(const Page *page, const Plan *plan)
{
    json_t *json = future_json(page, &plan->edited);
    json_object_set_new(json, "unchanged", future_json(page, plan->unedited));
    json_object_set_new(json, "costs",
                        json_pack("{sI sI sI sI sf}", "evictions", (json_int_t)plan->caused.count,
                                  "pending_evictions", (json_int_t)plan->caused_pending, "spared",
                                  (json_int_t)plan->spared, "more_started",
                                  (json_int_t)plan->more_started, "lost_core_hours",
                                  plan->lost_core_hours));
    json_object_set_new(json, "assumptions", json_texts(&plan->assumptions));
    return json;
}

static bool build(Page *page, Desk *desk, Error *error)
{
    const Plan *plan =
        session_plan(desk->session, query_cycles(&page->query), desk->progress, error);
    const char *out = query_option(&page->query, "--out");
    if (!plan || (out && !saved_plan_write(desk->session, plan, out, error)))
        return false;
    if (page->query.medium == MEDIUM_JSON)
        page->document = plan_json(page, plan);
    plan_add_changes(page, &plan->changes);
    add_summary(page, plan);
    guards_add_to_plan(page, plan);
    lint_add_to_plan(page, desk);
    plan_add_shares(page, desk->session->pool, plan);
    if (page->query.medium == MEDIUM_JSON) {
        page->table = &add_list(page, &eviction_rows, "caused", &plan->caused)->table;
        add_list(page, &eviction_rows, "pending", &plan->edited.pending);
        add_list(page, &event_rows, "effects", &plan->edited.effects);
    } else if (page->query.medium == MEDIUM_CSV) {
        add_every_event(page, &plan->edited);
    } else {
        add_lists(page, plan);
    }
    return true;
}

const View plan_view = {"plan", .build = build, .previews = true};
