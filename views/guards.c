// The guards, and how the pool stands by them.
#include "views/guards.h"

#include "core/base/hash.h"
#include "views/format.h"
#include "views/views.h"

static const Verdict *verdict_of(const Cell *cell)
{
    return &((const GuardRow *)cell->data)->verdict;
}

static Role role_of(const Verdict *verdict)
{
    return verdict->state == GUARD_BROKEN ? ROLE_BAD : verdict->vacuous ? ROLE_WARNING : ROLE_GOOD;
}

static Value state_value(const Cell *cell)
{
    return value_string(guard_state_name(verdict_of(cell)->state));
}

static void show_state(const Cell *cell, Line *line)
{
    const Verdict *verdict = verdict_of(cell);
    line_add(line, role_of(verdict),
             verdict->vacuous ? "no jobs" : guard_state_name(verdict->state));
    line_add(line, ROLE_STAGED, verdict->guard.staged ? ", staged" : "");
}

static Value counted(int64_t number)
{
    return number ? value_integer(number) : value_undefined();
}

static Value cycle_value(const Cell *cell)
{
    return counted(verdict_of(cell)->cycle);
}

static Value step_value(const Cell *cell)
{
    return counted((int64_t)verdict_of(cell)->step);
}

static Value time_value(const Cell *cell)
{
    return counted(verdict_of(cell)->time);
}

static Value job_value(const Cell *cell)
{
    JobKey job = verdict_of(cell)->job;
    return value_of_text(job.schedd ? job_key_id(job, cell->arena) : NULL);
}

static Value slot_value(const Cell *cell)
{
    return value_of_text(slot_key_name(verdict_of(cell)->slot, cell->arena));
}

#define VERDICT(member) FIELD(GuardRow, verdict.member)

// Those of a run come last, and those of a forecast after them.
static const Column columns[] = {
    {"name", "GUARD", ESSENTIAL, FORMAT_TEXT, VERDICT(guard.name)},
    {"state", "STATE", ESSENTIAL, FORMAT_TEXT, .value = state_value, .show = show_state},
    {"rule", "RULE", ESSENTIAL, FORMAT_TEXT, VERDICT(guard.rule)},
    {"source", "FROM", EXTRA, FORMAT_TEXT, VERDICT(guard.origin), .role = ROLE_MUTED},
    {"staged", "STAGED", HIDDEN, FORMAT_TEXT, VERDICT(guard.staged)},
    {"matches_no_job", "NO JOBS", HIDDEN, FORMAT_TEXT, VERDICT(vacuous)},
    {"example", "COUNTER-EXAMPLE", USEFUL, FORMAT_TEXT, VERDICT(example)},
    {"broken_now", "BROKEN NOW", HIDDEN, FORMAT_TEXT, VERDICT(broken_at_start)},
    {"unchanged", "IF UNCHANGED", HIDDEN, FORMAT_TEXT, FIELD(GuardRow, unchanged)},
    {"cycle", "CYCLE", HIDDEN, FORMAT_AMOUNT, .value = cycle_value},
    {"step", "STEP", HIDDEN, FORMAT_AMOUNT, .value = step_value},
    {"time", "TIME", HIDDEN, FORMAT_CLOCK, .value = time_value},
    {"job", "JOB", HIDDEN, FORMAT_TEXT, .value = job_value},
    {"schedd", "SCHEDD", HIDDEN, FORMAT_HOST, VERDICT(job.schedd)},
    {"slot", "SLOT", HIDDEN, FORMAT_HOST, .value = slot_value},
    {"seed", "SEED", HIDDEN, FORMAT_AMOUNT, FIELD(GuardRow, seed)},
    {"broken_seeds", "SEEDS", HIDDEN, FORMAT_AMOUNT, FIELD(GuardRow, broken_seeds)},
};

enum { PRESENT_COLUMNS = 7, PLAN_COLUMNS = COUNT_OF(columns) - 2 };

static const char *command(const Cell *cell, Action action)
{
    const Guard *guard = &verdict_of(cell)->guard;
    return action == ACTION_EDIT
               ? arena_format(cell->arena, "guard %s: %s", guard->name, guard->rule)
               : NULL;
}

static const char *note(const Cell *cell)
{
    return verdict_of(cell)->example ? verdict_of(cell)->example : verdict_of(cell)->guard.rule;
}

static const RowType present_rows = {"guard", columns, PRESENT_COLUMNS, .command = command,
                                     .note = note};
static const RowType plan_rows = {"guard", columns, .column_count = PLAN_COLUMNS};
static const RowType forecast_rows = {"guard", COLUMNS(columns)};

static void add_row(Page *page, Table *table, GuardRow row)
{
    row.verdict.example = page_string(page, row.verdict.example);
    table_add(table,
              (Row){.key = hash_string(row.verdict.guard.name), .data = page_keep(page, &row)});
}

void guards_summarize(const Verdicts *verdicts, Line *line)
{
    size_t broken = verdicts_count(verdicts, GUARD_BROKEN), kept = verdicts->list.count - broken;
    if (!verdicts->list.count)
        return;
    line_add(line, ROLE_TEXT, " Guards: ");
    if (kept)
        line_format(line, ROLE_GOOD, "%zu hold%s%s", kept, kept == 1 ? "s" : "",
                    broken ? ", " : ".");
    if (broken)
        line_format(line, ROLE_BAD, "%zu broken.", broken);
}

static void describe(const GuardRow *row, Line *line)
{
    const Verdict *verdict = &row->verdict;
    line_format(line, role_of(verdict), "%s %s",
                verdict->vacuous                 ? "No job matches"
                : verdict->state == GUARD_BROKEN ? "Broken:"
                                                 : "Mended:",
                verdict->guard.name);
    line_format(line, ROLE_MUTED, " (%s).", verdict->guard.rule);
    if (verdict->state == GUARD_MENDED)
        line_format(line, ROLE_TEXT, " Now %s It holds from %s.", verdict->example, row->where);
    if (verdict->state != GUARD_BROKEN)
        return;
    if (row->where)
        line_format(line, ROLE_TEXT, " In %s: %s", row->where, verdict->example);
    else
        line_format(line, ROLE_TEXT, " As the pool stands, %s", verdict->example);
    if (row->unchanged && !strcmp(row->unchanged, guard_state_name(GUARD_BROKEN)))
        line_add(line, ROLE_MUTED, " It is broken without the edits too.");
    if (row->command) {
        line_add(line, ROLE_MUTED, " See ");
        line_add(line, ROLE_KEY, row->command);
    }
}

void guards_add_report(Page *page, const GuardRow *rows, size_t count)
{
    Part *part =
        page->document ? page_table(page, count && rows->seed ? &forecast_rows : &plan_rows) : NULL;
    if (part)
        part->key = "guards";
    bool begun = false;
    for (const GuardRow *row = rows; row < rows + count; row++) {
        if (row->verdict.state == GUARD_BROKEN) {
            page->failed_check = true;
            page->follow_up = page->follow_up ? page->follow_up : row->command;
        }
        if (part) {
            add_row(page, &part->table, *row);
        } else if (row->verdict.state != GUARD_HOLDS || row->verdict.vacuous) {
            describe(row, begun ? page_more(page) : page_text(page));
            begun = true;
        }
    }
}

void guards_add_to_plan(Page *page, const Plan *plan)
{
    Arena *arena = &page->arena;
    const char *cycles = query_option(&page->query, "--cycles");
    size_t count = plan->edited.verdicts.list.count;
    GuardRow *rows = arena_new(arena, GuardRow, count);
    for (size_t i = 0; i < count; i++) {
        const Verdict *verdict = &plan->edited.verdicts.list.at[i];
        rows[i].verdict = *verdict;
        if (plan->unedited != &plan->edited)
            rows[i].unchanged = guard_state_name(plan->unedited->verdicts.list.at[i].state);
        if (verdict->cycle)
            rows[i].where = arena_format(arena, "cycle %d", verdict->cycle);
        if (verdict->step)
            rows[i].command = arena_format(arena, "step --from %zu%s%s", verdict->step,
                                           cycles ? " --cycles " : "", cycles ? cycles : "");
    }
    guards_add_report(page, rows, count);
}

static bool build(Page *page, Desk *desk, Error *error)
{
    (void)error;
    Verdicts verdicts = guards_check(&desk->session->guards, desk->session->pool);
    Table *table = &page_table(page, &present_rows)->table;
    table->empty = "There are no guards. State one, as in: guard never-evict AcctGroup == \"a\"";
    vec_each(verdict, &verdicts.list)
        add_row(page, table, (GuardRow){.verdict = *verdict});
    if (verdicts.list.count)
        line_add(page_text(page), ROLE_MUTED,
                 "That is the pool as it stands; plan and forecast check what is to come.");
    verdicts_free(&verdicts);
    return true;
}

const View guards_view = {"guards", .build = build};
