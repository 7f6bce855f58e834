// Commands that evaluate, move the pool on, and set breakpoints.
#include "core/classad/value_json.h"
#include "tui/handlers.h"
#include "views/events.h"
#include "views/format.h"

static Value result_type(const Cell *cell)
{
    return value_string(value_type_name(((const Value *)cell->data)->type));
}

static Value result_value(const Cell *cell)
{
    return value_of_text(cell->table->context);
}

static const Column result_columns[] = {
    {"type", "TYPE", ESSENTIAL, FORMAT_TEXT, .value = result_type},
    {"value", "VALUE", ESSENTIAL, FORMAT_TEXT, .value = result_value},
};

static Page *result_as_table(const Query *query, Value value)
{
    static const RowType result_rows = {"value", COLUMNS(result_columns)};
    Page *page = page_create(query, NULL);
    Table *table = &page_table(page, &result_rows)->table;
    table->context = page_string(page, format_value(&page->arena, value_in_seconds(value)));
    table_add(table, (Row){.data = page_keep(page, &value)});
    page_finish(page, NULL, NULL);
    return page;
}

static bool find_record(Desk *desk, const Query *query, SubjectKind kind, Id *id, Error *error)
{
    const char *noun = kind == SUBJECT_JOB ? "job" : "slot";
    const char *name = query_option(query, kind == SUBJECT_JOB ? "--job" : "--slot");
    Subject subject = {kind, NO_ID};
    if (name && !model_find_subject(desk_model(desk, false), name, &subject, error))
        return false;
    *id = subject.id;
    return subject.kind == kind || fail(error, "%s is not a %s", name, noun);
}

bool run_eval(Desk *desk, const Query *query, Reply *reply, Error *error)
{
    Id job, slot;
    const Expr *expr = expr_parse(store_lasting(), query_argument(query, 0), error);
    if (!expr || !find_record(desk, query, SUBJECT_JOB, &job, error) ||
        !find_record(desk, query, SUBJECT_SLOT, &slot, error))
        return false;
    Cell cell = cell_open(&(Table){.pool = desk->session->pool});
    const Record *job_ad = cell_job_record(&cell, job), *slot_ad = cell_slot_record(&cell, slot);
    Value value = eval_expr(cell.eval, expr, job_ad ? job_ad : slot_ad, job_ad ? slot_ad : NULL);
    line_add(&reply->summary, ROLE_TEXT, value_source(value, &reply->arena));
    reply->json = value_to_typed_json(value);
    if (query->medium == MEDIUM_CSV)
        reply->page = result_as_table(query, value);
    cell_close(&cell);
    return true;
}

static bool report_cycles(Desk *desk, const Query *query, PlanCycles *cycles, Reply *reply,
                          Error *error)
{
    reply->page = events_page_of_cycles(desk, query, cycles);
    line_append(&reply->summary, &reply->page->parts.at[0]->text);
    if (desk->session->staged.list.count)
        vec_push(
            &reply->notes,
            "the pool moved on without the staged edits; apply them first to see their effect");
    vec_each(cycle, cycles)
        plan_cycle_free(cycle);
    vec_free(cycles);
    return page_finish(reply->page, NULL, error);
}

bool check_simulated(const Source *source, Error *error)
{
    return !source_is_live(source) ||
           fail(error, "a live pool keeps its own time; plan previews its next cycles, and a "
                       "capture of it can be moved on");
}

bool run_cycle(Desk *desk, const Query *query, Reply *reply, Error *error)
{
    if (!check_simulated(&desk->session->source, error))
        return false;
    const char *count = query_argument(query, 0);
    PlanCycles cycles = {0};
    session_cycle(desk->session, count ? (int)strtol(count, NULL, 10) : 1, desk->progress, &cycles);
    return report_cycles(desk, query, &cycles, reply, error);
}

bool check_advance(const Query *query, Error *error)
{
    enum { MOST_DAYS = 366 };
    double seconds = parse_duration(query_argument(query, 0));
    if (seconds < 0)
        return fail(error, "%s is not a duration such as 90s, 15m, 2h or 1d12h",
                    query_argument(query, 0));
    return seconds <= MOST_DAYS * 86400.0 || fail(error, "the most is %d days", MOST_DAYS);
}

bool run_advance(Desk *desk, const Query *query, Reply *reply, Error *error)
{
    if (!check_simulated(&desk->session->source, error))
        return false;
    PlanCycles cycles = {0};
    session_advance(desk->session, (int64_t)parse_duration(query_argument(query, 0)),
                    desk->progress, &cycles);
    return report_cycles(desk, query, &cycles, reply, error);
}

// What a name is compared with, among a decision's columns and its job's attributes.
static const struct {
    const char *kind, *names;
} breakpoint_kinds[] = {
    {"job", "job, by, strcat(schedd, \"#\", job), split(job, \".\")[0]"},
    {"user", "Owner, submitter, splitUserName(submitter)[0], other_submitter, "
             "splitUserName(other_submitter)[0]"},
    {"group", "group, other_group"},
    {"machine", "machine, split(machine, \".\")[0]"},
};

static const char *breakpoint_condition(const char *spec, Arena *arena)
{
    if (!strcmp(spec, "eviction"))
        return "kind == \"evict\" || kind == \"retire\" || (kind == \"match\" && by isnt "
               "undefined)";
    Strings words = {0};
    string_split(arena, spec, " \t", &words);
    for (size_t i = 0; words.count == 2 && i < COUNT_OF(breakpoint_kinds); i++)
        if (!strcmp(words.at[0], breakpoint_kinds[i].kind))
            spec = arena_format(arena, "member(%s, {%s})", quote_string(arena, words.at[1]),
                                breakpoint_kinds[i].names);
    vec_free(&words);
    return spec;
}

bool run_break(Desk *desk, const Query *query, Reply *reply, Error *error)
{
    const char *spec = query_argument(query, 0);
    if (spec && !strcmp(spec, "clear")) {
        vec_free(&desk->breakpoints);
    } else if (spec) {
        const Expr *condition =
            expr_parse(store_lasting(), breakpoint_condition(spec, &reply->arena), error);
        if (!condition)
            return false;
        vec_push(&desk->breakpoints, (Breakpoint){intern(spec), condition});
    }
    json_t *labels = json_array();
    line_add(&reply->summary, ROLE_TEXT,
             desk->breakpoints.count ? "Breakpoints: " : "No breakpoints.");
    vec_each(breakpoint, &desk->breakpoints) {
        line_format(&reply->summary, ROLE_TEXT, "%s%s", json_array_size(labels) ? "; " : "",
                    breakpoint->label);
        json_array_append_new(labels, json_text(breakpoint->label));
    }
    reply->json = json_pack("{so}", "breakpoints", labels);
    return true;
}

bool run_quit(Desk *desk, const Query *query, Reply *reply, Error *error)
{
    (void)desk, (void)query, (void)error;
    reply->quit = true;
    reply->json = json_pack("{sb}", "quit", true);
    return true;
}
