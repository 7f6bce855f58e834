// Why a job waits, a slot is empty, or a group has what it has.
#include "core/plan/why.h"

#include "views/chart.h"
#include "views/events.h"
#include "views/format.h"
#include "views/views.h"

typedef struct {
    const char *stage, *test;
    size_t dropped, left, all;
    bool binds;
} StepRow;

static void show_left(const Cell *cell, Line *line)
{
    const StepRow *step = cell->data;
    chart_gauge(line, cell->width, (double)step->all, (double)step->left, ROLE_USED);
}

static void show_test(const Cell *cell, Line *line)
{
    const StepRow *step = cell->data;
    line_add(line, ROLE_BAD, step->binds ? "binds: " : "");
    line_add(line, step->binds ? ROLE_BAD : step->dropped ? ROLE_TEXT : ROLE_MUTED, step->test);
}

static const Column step_columns[] = {
    {"stage", "STAGE", USEFUL, FORMAT_TEXT, FIELD(StepRow, stage), .role = ROLE_MUTED},
    {"dropped", "FAIL", ESSENTIAL, FORMAT_SPARSE, FIELD(StepRow, dropped)},
    {"left", "LEFT", ESSENTIAL, FORMAT_AMOUNT, FIELD(StepRow, left)},
    {"test", "TEST", ESSENTIAL, FORMAT_TEXT, FIELD(StepRow, test), .show = show_test},
    {"binds", "BINDS", HIDDEN, FORMAT_TEXT, FIELD(StepRow, binds)},
    {"funnel", "", EXTRA, FORMAT_CHART, .show = show_left},
};

static const char *whole_test(const Cell *cell)
{
    return ((const StepRow *)cell->data)->test;
}

static const RowType step_rows = {"test", COLUMNS(step_columns), .note = whole_test};

static Why *ask(Page *page, const Inquiry *inquiry, Subject subject, Error *error)
{
    const Pool *pool = page->model->pool;
    if (subject.kind == SUBJECT_JOB)
        return why_job(inquiry, pool_job_key(pool, subject.id), error);
    if (subject.kind == SUBJECT_GROUP)
        return why_group(inquiry, pool->policy->negotiator->groups[subject.id].name, error);
    return why_slot(inquiry, slot_key_name(pool_slot_key(pool, subject.id), &page->arena), error);
}

// A remedy takes several more runs, so the console shows the answer meanwhile.
static bool puts_off_remedy(const Page *page, Desk *desk, const Why *why)
{
    uint64_t key = query_hash(&page->query, "--cycles") + desk->version;
    bool first = page->query.medium == MEDIUM_CONSOLE && why->stuck.schedd && desk->why_key != key;
    desk->why_key = first ? key : 0;
    return first;
}

static Why *work_out(Page *page, Desk *desk, Error *error)
{
    Subject subject;
    JobKey unmade = {0};
    const char *name = query_argument(&page->query, 0);
    if (!model_find_subject(page->model, name, &subject, error)) {
        if (!model_find_unmade_job(page->model, name, &unmade))
            return NULL;
        error_clear(error);
    }
    const Inquiry *inquiry = desk_inquiry(desk, query_cycles(&page->query), error);
    Why *why = !inquiry        ? NULL
               : unmade.schedd ? why_job(inquiry, unmade, error)
                               : ask(page, inquiry, subject, error);
    if (!why || query_option(&page->query, "--no-remedy"))
        return why;
    page->unfinished = puts_off_remedy(page, desk, why);
    if (page->unfinished ||
        why_find_remedy(why, inquiry, &desk->session->guards, desk->progress, error))
        return why;
    why_free(why);
    return NULL;
}

static void add_funnel(Page *page, const Why *why)
{
    Part *part = page_table(page, &step_rows);
    part->key = "funnel";
    vec_each(step, &why->funnel) {
        StepRow row = {step->stage, page_string(page, step->test), step->dropped,
                       step->left,  why->funnel.at[0].left,        step->binds};
        if (step->binds)
            page->first_row = part->table.rows.count;
        table_add(&part->table,
                  (Row){.key = part->table.rows.count, .data = page_keep(page, &row)});
    }
}

static Part *add_events(Page *page, const RowType *type, const Events *events)
{
    Part *part = page_table(page, type);
    vec_each(event, events)
        events_add(page, &part->table, event, false);
    return part;
}

static void add_first_evictions(Page *page, Events evictions)
{
    enum { MOST_LISTED = 10 };
    bool cut = page->query.medium == MEDIUM_TEXT && evictions.count > MOST_LISTED;
    size_t more = cut ? evictions.count - MOST_LISTED : 0;
    evictions.count -= more;
    add_events(page, &eviction_rows, &evictions)->optional = true;
    if (more)
        line_format(page_more(page), ROLE_MUTED, "and %zu more", more);
}

static void add_remedy(Page *page, const Why *why)
{
    const Remedy *remedy = &why->remedy;
    if (page->unfinished)
        line_add(page_text(page), ROLE_MUTED, "Looking for a change that would start it.");
    if (!remedy->change) {
        if (remedy->outcome)
            line_add(page_text(page), ROLE_MUTED, page_string(page, remedy->outcome));
        return;
    }
    Line *line = page_text(page);
    line_add(line, ROLE_GOOD, "To start it: ");
    line_format(line, ROLE_TEXT, "%s. ", remedy->change);
    line_add(line, remedy->evictions.count ? ROLE_WARNING : ROLE_TEXT,
             page_string(page, remedy->outcome));
    vec_each(command, &remedy->commands) {
        Part *part = page_add(page, PART_TEXT);
        part->joined = part->unbroken = true;
        line_format(&part->text, ROLE_KEY, "    %s", *command);
    }
}

static json_t *why_json(const Why *why)
{
    const Remedy *remedy = &why->remedy;
    json_t *fix = remedy->change ? json_pack("{so so so}", "change", json_text(remedy->change),
                                             "outcome", json_text(remedy->outcome), "commands",
                                             json_texts(&remedy->commands))
                                 : json_null();
    return json_pack("{so ss so so so ss so}", "subject", json_text(why->subject), "verdict",
                     why_verdict_name(why->verdict), "reason", json_text(why->reason), "answer",
                     json_text(why->answer), "details", json_texts(&why->details), "counted",
                     why->counted, "remedy", fix);
}

static bool build(Page *page, Desk *desk, Error *error)
{
    Why *why = work_out(page, desk, error);
    if (!why)
        return false;
    bool well = why->verdict == WHY_STARTS || why->verdict == WHY_RUNS;
    line_add(page_text(page), well ? ROLE_GOOD : ROLE_WARNING, page_string(page, why->answer));
    vec_each(detail, &why->details)
        line_add(page_more(page), ROLE_TEXT, page_string(page, *detail));
    add_funnel(page, why);
    add_remedy(page, why);
    if (page->query.medium == MEDIUM_JSON) {
        page->document = why_json(why);
        add_events(page, &eviction_rows, &why->remedy.evictions)->key = "remedy_evictions";
        add_events(page, &event_rows, &why->events)->key = "events";
    } else {
        add_first_evictions(page, why->remedy.evictions);
    }
    why_free(why);
    return true;
}

const View why_view = {"why", .build = build, .previews = true};
