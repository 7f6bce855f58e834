// Who gets what in the hours to come, with and without the staged edits.
#include <math.h>
#include <strings.h>

#include "core/source/session_forecast.h"
#include "views/events.h"
#include "views/forecast_figures.h"
#include "views/format.h"
#include "views/guards.h"
#include "views/views.h"

// Those that change what is worked out, and not only how it is shown.
#define RUN_OPTIONS "--seeds --by --job --history --run-time --no-arrivals"

enum { DEFAULT_SECONDS = 86400, MOST_TROUBLES_NAMED = 3 };

static bool find_job(Page *page, JobKey *key, Error *error)
{
    const char *name = query_option(&page->query, "--job");
    const Pool *pool = page->model->pool;
    Subject subject;
    if (!name)
        return true;
    if (!model_find_subject(page->model, name, &subject, error))
        return false;
    if (subject.kind != SUBJECT_JOB)
        return fail(error, "%s is not a job", name);
    if (pool->jobs.at[subject.id].slot != NO_ID)
        return fail(error, "%s is running already", name);
    *key = pool_job_key(pool, subject.id);
    return true;
}

static const Forecast *forecast_for(Page *page, Desk *desk, Error *error)
{
    const Query *query = &page->query;
    uint64_t key = query_hash(query, RUN_OPTIONS);
    if (desk->forecast && desk->forecast_key == key)
        return desk->forecast;
    const char *duration = query_argument(query, 0), *seeds = query_option(query, "--seeds");
    const char *by = query_option(query, "--by"), *run_time = query_option(query, "--run-time");
    ForecastRequest request = {
        .evidence = {.no_arrivals = query_option(query, "--no-arrivals"),
                     .median_run_time = run_time ? parse_duration(run_time) : 0},
        .seconds = duration ? (int64_t)parse_duration(duration) : DEFAULT_SECONDS,
        .seeds = seeds ? (int)strtol(seeds, NULL, 10) : FORECAST_DEFAULT_SEEDS,
        .by_submitter = by && !strcmp(by, "user")};
    if (!find_job(page, &request.job, error))
        return NULL;
    forecast_free(desk->forecast);
    desk->forecast_key = key;
    return desk->forecast = session_forecast(
               desk->session, request, query_option(query, "--history"), desk->progress, error);
}

static void describe_costs(const Figures *whole, Line *line)
{
    Arena *arena = line->arena;
    const Range *of = whole->of;
    line_format(line, ROLE_TEXT, "%s in use, ",
                format_range(arena, of[MEASURE_SHARE], UNIT_PERCENT));
    if (of[MEASURE_EVICTIONS].high > 0)
        line_format(line, ROLE_BAD, "%s evicted, %s core-hours lost.",
                    format_range(arena, of[MEASURE_EVICTIONS], UNIT_COUNT),
                    format_range(arena, of[MEASURE_LOST_CORE_HOURS], UNIT_COUNT));
    else
        line_add(line, ROLE_GOOD, "no job evicted.");
}

static void add_summary(Page *page, const Forecast *forecast)
{
    Line *line = page_text(page);
    line_format(line, ROLE_TITLE, "The next %s", format_duration(&page->arena, forecast->seconds));
    line_format(line, ROLE_MUTED, ", over %s.",
                format_count(&page->arena, (size_t)forecast->seeds, "seed"));
    Verdicts verdicts = {0};
    vec_each(guard, &forecast->edited.guards)
        vec_push(&verdicts.list, guard->verdict);
    guards_summarize(&verdicts, line);
    verdicts_free(&verdicts);
    line_add(line = page_more(page), ROLE_TEXT, forecast->has_edits ? "With the edits: " : "");
    describe_costs(&forecast->edited.whole, line);
    if (!forecast->has_edits)
        return;
    line_add(line = page_more(page), ROLE_TEXT, "Unchanged: ");
    describe_costs(&forecast->unedited.whole, line);
}

static const char *in_seeds(Arena *arena, int some, const Forecast *forecast)
{
    return some == forecast->seeds
               ? ""
               : arena_format(arena, " in %d of %d seeds", some, forecast->seeds);
}

static json_t *json_figure(double figure)
{
    return isnan(figure) ? json_null() : json_real(figure);
}

static json_t *range_json(Range range, int seeds)
{
    return json_pack("{si so so so}", "seeds", seeds, "low", json_figure(range.low), "mean",
                     json_figure(range.mean), "high", json_figure(range.high));
}

static const char *start_in_words(Arena *arena, const Forecast *forecast, const Outlook *outlook)
{
    if (!outlook->job_seeds)
        return "does not start in this time";
    if (outlook->job_start.high == 0 && outlook->job_seeds == forecast->seeds)
        return "starts in the next cycle";
    return arena_format(arena, "starts after %s%s",
                        format_range(arena, outlook->job_start, UNIT_SECONDS),
                        in_seeds(arena, outlook->job_seeds, forecast));
}

static void add_job(Page *page, const Forecast *forecast, bool imagined)
{
    const char *name = query_option(&page->query, "--job");
    const Outlook *edited = &forecast->edited, *unedited = &forecast->unedited;
    bool compared = forecast->has_edits && !imagined;
    Line *line = page_more(page);
    line_format(line, ROLE_TITLE, "Job %s %s.", name,
                start_in_words(&page->arena, forecast, edited));
    if (compared)
        line_format(line, ROLE_TEXT, " Unchanged, it %s.",
                    start_in_words(&page->arena, forecast, unedited));
    if (page->document)
        json_object_set_new(page->document, "job",
                            json_pack("{so so so}", "job", json_text(name), "starts_after",
                                      range_json(edited->job_start, edited->job_seeds), "unchanged",
                                      compared
                                          ? range_json(unedited->job_start, unedited->job_seeds)
                                          : json_null()));
}

static const Trouble *find_trouble(const Outlook *outlook, const Trouble *like)
{
    vec_each(trouble, &outlook->troubles)
        if (trouble->kind == like->kind && trouble->submitter == like->submitter)
            return trouble;
    return NULL;
}

static int compare_troubles(const void *left, const void *right)
{
    const Trouble *a = left, *b = right;
    int order = COMPARE(b->amount.mean * b->seeds, a->amount.mean * a->seeds);
    return order ? order : strcmp(a->submitter, b->submitter);
}

// The worst first.
static void describe_troubles(Page *page, const Forecast *forecast, TroubleKind kind)
{
    Arena *arena = &page->arena;
    Vec(Trouble) troubles = {0};
    size_t cured = 0;
    vec_each(trouble, &forecast->edited.troubles)
        if (trouble->kind == kind)
            vec_push(&troubles, *trouble);
    vec_each(trouble, &forecast->unedited.troubles)
        cured += trouble->kind == kind && !find_trouble(&forecast->edited, trouble);
    vec_sort(&troubles, compare_troubles);
    Line *line = page_text(page);
    bool thrashing = kind == TROUBLE_THRASHING;
    if (troubles.count && thrashing)
        line_format(line, ROLE_WARNING,
                    "Thrashing (jobs evicted %d times or more): ", THRASHING_EVICTIONS);
    else if (troubles.count)
        line_add(line, ROLE_WARNING, "Starving (jobs wait, and none runs): ");
    for (size_t i = 0; i < troubles.count && i < MOST_TROUBLES_NAMED; i++) {
        const Trouble *trouble = &troubles.at[i];
        line_format(line, ROLE_TEXT, "%s%s %s%s%s%s", i ? "; " : "",
                    format_user(arena, trouble->submitter), thrashing ? "has " : "for ",
                    format_range(arena, trouble->amount, thrashing ? UNIT_COUNT : UNIT_SECONDS),
                    in_seeds(arena, trouble->seeds, forecast),
                    forecast->has_edits && !find_trouble(&forecast->unedited, trouble)
                        ? ", by the edits"
                        : "");
    }
    if (troubles.count > MOST_TROUBLES_NAMED)
        line_format(line, ROLE_TEXT, "; %zu more", troubles.count - MOST_TROUBLES_NAMED);
    line_add(line, ROLE_TEXT, troubles.count ? ". " : "");
    if (cured)
        line_format(line, ROLE_GOOD, "The edits end the %s of %s.",
                    thrashing ? "thrashing" : "starving", format_count(arena, cured, "submitter"));
    vec_free(&troubles);
}

static void append_troubles(json_t *array, const Outlook *outlook, const char *future,
                            TroubleKind kind)
{
    vec_each(trouble, &outlook->troubles) {
        if (trouble->kind != kind)
            continue;
        json_t *json =
            json_pack("{so ss}", "submitter", json_text(trouble->submitter), "future", future);
        json_object_update_new(json, range_json(trouble->amount, trouble->seeds));
        json_array_append_new(array, json);
    }
}

static json_t *troubles_json(const Forecast *forecast, TroubleKind kind)
{
    json_t *array = json_array();
    append_troubles(array, &forecast->edited, forecast->has_edits ? "edited" : "unchanged", kind);
    append_troubles(array, &forecast->unedited, "unchanged", kind);
    return array;
}

static const char *trace_command(Page *page, const char *guard)
{
    Text text = {0};
    Strings names = {0};
    const char *duration = query_argument(&page->query, 0);
    text_format(&text, "forecast%s%s", duration ? " " : "", duration ? duration : "");
    string_split(&page->arena, RUN_OPTIONS, " ", &names);
    vec_each(name, &names) {
        const char *value = query_option(&page->query, *name);
        if (value)
            text_format(&text, " %s%s%s", *name, *value ? " " : "",
                        *value ? shell_quote(&page->arena, value) : "");
    }
    text_format(&text, " --trace %s", shell_quote(&page->arena, guard));
    vec_free(&names);
    return text_finish(&text, &page->arena);
}

static GuardRow guard_row(Page *page, const Forecast *forecast, size_t index)
{
    Arena *arena = &page->arena;
    const GuardOutlook *guard = &forecast->edited.guards.at[index];
    GuardRow row = {guard->verdict, .seed = guard->seed, .broken_seeds = guard->broken_seeds};
    const char *after = format_duration(arena, row.verdict.time - forecast->start);
    if (forecast->has_edits)
        row.unchanged = guard_state_name(forecast->unedited.guards.at[index].verdict.state);
    if (row.verdict.state == GUARD_MENDED)
        row.where = arena_format(arena, "%s on", after);
    else if (row.verdict.step)
        row.where = arena_format(arena, "%d of %s, first after %s", guard->broken_seeds,
                                 format_count(arena, (size_t)forecast->seeds, "seed"), after);
    if (guard->cycle.count)
        row.command = trace_command(page, row.verdict.guard.name);
    return row;
}

static void add_guards(Page *page, const Forecast *forecast)
{
    size_t count = forecast->edited.guards.count;
    GuardRow *rows = arena_new(&page->arena, GuardRow, count);
    for (size_t i = 0; i < count; i++)
        rows[i] = guard_row(page, forecast, i);
    guards_add_report(page, rows, count);
}

// The decisions of the cycle in which a guard broke, up to the one that broke it. The console has
// that one on top.
static bool add_trace(Page *page, const Forecast *forecast, const char *name, Error *error)
{
    for (size_t index = 0; index < forecast->edited.guards.count; index++) {
        const GuardOutlook *guard = &forecast->edited.guards.at[index];
        if (strcasecmp(guard->verdict.guard.name, name) != 0)
            continue;
        if (!guard->cycle.count)
            return fail(error, "no event of the forecast breaks the guard %s", name);
        GuardRow row = guard_row(page, forecast, index);
        row.command = NULL;
        guards_add_report(page, &row, 1);
        Table *table = &page_table(page, &foreseen_rows)->table;
        for (size_t i = 0; i < guard->cycle.count; i++) {
            size_t place = page->query.medium == MEDIUM_CONSOLE ? guard->cycle.count - 1 - i : i;
            events_add(page, table, &guard->cycle.at[place], false)->number =
                guard->first_step + place;
            table->rows.at[i].key = guard->first_step + place;
        }
        return true;
    }
    return fail(error, "there is no guard named %s", name);
}

static Value finding_value(const Cell *cell)
{
    Text text = {0};
    line_text(cell->data, &text);
    return value_string(text_finish(&text, cell->arena));
}

static void show_finding(const Cell *cell, Line *line)
{
    line_append(line, cell->data);
}

static const char *finding_note(const Cell *cell)
{
    return finding_value(cell).string;
}

// On a screen, paragraphs would crowd out the charts, so those from `first` on become rows.
static void fold_findings(Page *page, size_t first)
{
    static const Column columns[] = {{"finding", "NOTES (Tab selects)", ESSENTIAL, FORMAT_TEXT,
                                      .value = finding_value, .show = show_finding}};
    static const RowType rows = {"note", COLUMNS(columns), .note = finding_note};
    size_t end = page->parts.count;
    Part *findings = page_table(page, &rows);
    for (size_t i = first; i < end; i++)
        if (page->parts.at[i]->text.count)
            table_add(&findings->table, (Row){.key = i, .data = &page->parts.at[i]->text});
    page->parts.count = first;
    vec_push(&page->parts, findings);
}

static void add_sentences(Page *page, const char *label, const Strings *sentences)
{
    vec_each(sentence, sentences) {
        Line *line = sentence == sentences->at ? page_text(page) : page_more(page);
        line_add(line, ROLE_WARNING, label);
        line_add(line, ROLE_MUTED, page_string(page, *sentence));
    }
}

static json_t *forecast_json(const Forecast *forecast)
{
    return json_pack("{sI sI si ss so so so so}", "start", (json_int_t)forecast->start, "seconds",
                     (json_int_t)forecast->seconds, "seeds", forecast->seeds, "by",
                     forecast->by_submitter ? "user" : "group", "thrashing",
                     troubles_json(forecast, TROUBLE_THRASHING), "starvation",
                     troubles_json(forecast, TROUBLE_STARVATION), "model",
                     json_texts(&forecast->model), "assumptions",
                     json_texts(&forecast->assumptions));
}

static bool build(Page *page, Desk *desk, Error *error)
{
    const Forecast *forecast = forecast_for(page, desk, error);
    const char *traced = query_option(&page->query, "--trace");
    if (!forecast || traced)
        return forecast && add_trace(page, forecast, traced, error);
    if (page->query.medium == MEDIUM_JSON)
        page->document = forecast_json(forecast);
    add_summary(page, forecast);
    JobKey job = {0};
    if (find_job(page, &job, NULL) && job.schedd)
        add_job(page, forecast, model_find_job(desk_model(desk, false), job) == NO_ID);
    page->table = &forecast_add_figures(page, forecast)->table;
    size_t findings = page->parts.count;
    add_guards(page, forecast);
    for (TroubleKind kind = 0; kind < TROUBLE_COUNT; kind++)
        describe_troubles(page, forecast, kind);
    add_sentences(page, "Model: ", &forecast->model);
    add_sentences(page, "Assumed: ", &forecast->assumptions);
    if (page->query.medium == MEDIUM_CONSOLE)
        fold_findings(page, findings);
    return true;
}

const View forecast_view = {"forecast", .build = build, .previews = true};
