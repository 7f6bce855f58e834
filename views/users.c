// Submitters: those with jobs first, and the best priority first.
#include <math.h>

#include "core/base/hash.h"
#include "views/chart.h"
#include "views/format.h"
#include "views/views.h"

typedef struct {
    Account account;
    AccountFigures figures;
    const char *group;
    double floor, ceiling, staged_factor, scale;
} UserRow;

static void show_factor(const Cell *cell, Line *line)
{
    const UserRow *row = cell->data;
    show_change(line, format_amount(cell->arena, row->figures.factor),
                format_amount(cell->arena, row->staged_factor));
}

static void show_use(const Cell *cell, Line *line)
{
    const UserRow *row = cell->data;
    double in_use = row->figures.in_use,
           share = round(fmin(row->figures.share, row->figures.demand));
    Segment segments[] = {
        {fmin(in_use, share), ROLE_USED, GLYPH_USED},
        {in_use - share, ROLE_BORROWED, GLYPH_BORROWED},
        {share - in_use, ROLE_FREE, GLYPH_FREE},
    };
    chart_bar(line, cell->width, row->scale, segments, COUNT_OF(segments));
}

static const Column columns[] = {
    {"submitter", "USER", ESSENTIAL, FORMAT_USER, FIELD(UserRow, account.name)},
    {"group", "GROUP", EXTRA, FORMAT_GROUP, FIELD(UserRow, group), .role = ROLE_MUTED},
    {"priority", "PRIORITY", ESSENTIAL, FORMAT_AMOUNT, FIELD(UserRow, figures.priority)},
    {"real_priority", "REAL", EXTRA, FORMAT_AMOUNT, FIELD(UserRow, account.real_priority)},
    {"factor", "FACTOR", ESSENTIAL, FORMAT_AMOUNT, FIELD(UserRow, figures.factor),
     .show = show_factor},
    {"floor", "FLOOR", USEFUL, FORMAT_AMOUNT, FIELD(UserRow, floor)},
    {"ceiling", "CEILING", USEFUL, FORMAT_AMOUNT, FIELD(UserRow, ceiling)},
    {"share", "SHARE", ESSENTIAL, FORMAT_AMOUNT, FIELD(UserRow, figures.share)},
    {"in_use", "IN USE", ESSENTIAL, FORMAT_AMOUNT, FIELD(UserRow, figures.in_use)},
    {"use", "USE OF SHARE", ESSENTIAL, FORMAT_CHART, .show = show_use},
    {"demand", "DEMAND", EXTRA, FORMAT_AMOUNT, FIELD(UserRow, figures.demand)},
    {"running", "RUN", EXTRA, FORMAT_SPARSE, FIELD(UserRow, figures.running), .role = ROLE_GOOD},
    {"idle", "IDLE", USEFUL, FORMAT_SPARSE, FIELD(UserRow, figures.idle), .role = ROLE_WARNING},
    {"held", "HELD", EXTRA, FORMAT_SPARSE, FIELD(UserRow, figures.held), .role = ROLE_BAD},
};

static const char *command(const Cell *cell, Action action)
{
    const UserRow *row = cell->data;
    const char *word = quote_argument(cell->arena, row->account.name);
    switch (action) {
    case ACTION_OPEN:
        return command_where(cell->arena, "jobs", "submitter", row->account.name);
    case ACTION_EDIT:
        return arena_format(cell->arena, "userprio -setfactor %s %.15g", word, row->staged_factor);
    case ACTION_RAISE:
    case ACTION_LOWER:
        return arena_format(cell->arena, "nudge --factor %s %s", word,
                            action == ACTION_RAISE ? "up" : "down");
    default:
        return NULL;
    }
}

static const RowType user_rows = {"user", COLUMNS(columns), .command = command};

static int compare_users(const void *left, const void *right)
{
    const UserRow *a = ((const Row *)left)->data, *b = ((const Row *)right)->data;
    int order = COMPARE(b->figures.demand > 0, a->figures.demand > 0);
    order = order ? order : COMPARE(a->figures.priority, b->figures.priority);
    return order ? order : strcmp(a->account.name, b->account.name);
}

static bool build(Page *page, Desk *desk, Error *error)
{
    (void)error;
    Table *table = &page_table(page, &user_rows)->table;
    const Pool *pool = table->pool, *edited = desk_edited_pool(desk);
    const Census *census = model_census(page->model);
    double scale = 0;
    vec_each(figures, &census->accounts)
        scale = fmax(scale, fmax(figures->in_use, fmin(figures->share, figures->demand)));
    for (Id id = 0; id < pool->accounts.count; id++) {
        const Account *account = &pool->accounts.at[id];
        UserRow row = {
            .account = *account,
            .figures = census->accounts.at[id],
            .group = pool->policy->negotiator->groups[census->accounts.at[id].group].name,
            .floor = account->floor > 0 ? (double)account->floor : NAN,
            .ceiling = account->ceiling >= 0 ? (double)account->ceiling : NAN,
            .staged_factor = policy_factor(edited->policy->negotiator, &edited->accounts.at[id]),
            .scale = scale,
        };
        table_add(table, (Row){.key = hash_string(account->name), .data = page_keep(page, &row)});
    }
    vec_sort(&table->rows, compare_users);
    table->empty = "Nobody has submitted a job.";
    Line *legend = page_more(page);
    chart_legend(legend, ROLE_USED, GLYPH_USED, "in use");
    chart_legend(legend, ROLE_BORROWED, GLYPH_BORROWED, "beyond the share");
    chart_legend(legend, ROLE_FREE, GLYPH_FREE, "due, and wanted");
    return true;
}

const View users_view = {"users", .build = build, .modest = true};
