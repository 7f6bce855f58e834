#include "views/plan_shares.h"

#include <math.h>

#include "core/base/hash.h"
#include "views/chart.h"
#include "views/format.h"
#include "views/shares.h"

typedef struct {
    const char *name;
    double due, due_after; // a group's quota, or a submitter's share
    double in_use, in_use_after, in_use_unchanged;
    size_t place;
} ShareRow;

static void show_due(const Cell *cell, Line *line)
{
    const ShareRow *row = cell->data;
    show_change(line, format_amount(cell->arena, row->due),
                format_amount(cell->arena, row->due_after));
}

static void show_in_use(const Cell *cell, Line *line)
{
    const ShareRow *row = cell->data;
    show_change(line, format_amount(cell->arena, row->in_use),
                format_amount(cell->arena, row->in_use_after));
}

static void show_unchanged(const Cell *cell, Line *line)
{
    const ShareRow *row = cell->data;
    if (row->in_use_unchanged != row->in_use && row->in_use_unchanged != row->in_use_after)
        line_add(line, ROLE_MUTED, format_amount(cell->arena, row->in_use_unchanged));
}

static void show_now(const Cell *cell, Line *line)
{
    chart_gauge(line, cell->width, *(const double *)cell->table->context,
                ((const ShareRow *)cell->data)->in_use, ROLE_USED);
}

static void show_after(const Cell *cell, Line *line)
{
    const ShareRow *row = cell->data;
    chart_gauge(line, cell->width, *(const double *)cell->table->context, row->in_use_after,
                row->in_use_after == row->in_use ? ROLE_USED : ROLE_STAGED);
}

// clang-format off
#define USE_COLUMNS \
    {"in_use", "IN USE", ESSENTIAL, FORMAT_AMOUNT, FIELD(ShareRow, in_use), .show = show_in_use}, \
    {"in_use_after", "AFTER", HIDDEN, FORMAT_AMOUNT, FIELD(ShareRow, in_use_after)}, \
    {"in_use_unchanged", "IF UNCHANGED", EXTRA, FORMAT_AMOUNT, FIELD(ShareRow, in_use_unchanged), \
     .show = show_unchanged}, \
    {"now", "NOW", USEFUL, FORMAT_CHART, .show = show_now}, \
    {"after", "AFTER", USEFUL, FORMAT_CHART, .show = show_after}
// clang-format on

static const Column group_columns[] = {
    {"group", "GROUP", ESSENTIAL, FORMAT_TEXT, FIELD(ShareRow, name)},
    {"quota", "QUOTA", ESSENTIAL, FORMAT_AMOUNT, FIELD(ShareRow, due), .show = show_due},
    {"quota_after", "AFTER", HIDDEN, FORMAT_AMOUNT, FIELD(ShareRow, due_after)},
    USE_COLUMNS,
};

static const Column user_columns[] = {
    {"submitter", "USER", ESSENTIAL, FORMAT_USER, FIELD(ShareRow, name)},
    {"share", "SHARE", ESSENTIAL, FORMAT_AMOUNT, FIELD(ShareRow, due), .show = show_due},
    {"share_after", "AFTER", HIDDEN, FORMAT_AMOUNT, FIELD(ShareRow, due_after)},
    USE_COLUMNS,
};

static const RowType group_rows = {"group", COLUMNS(group_columns)};
static const RowType user_rows = {"user", COLUMNS(user_columns)};

static GroupFigures figures_of(const Pool *pool, const GroupFigures *sums, const char *group)
{
    Id id = policy_find_group(pool->policy->negotiator, group);
    return id == NO_ID ? (GroupFigures){0} : sums[id];
}

static AccountFigures account_of(const Pool *pool, const Census *census, const char *name)
{
    Id id = pool_find_account(pool, name);
    return id == NO_ID ? (AccountFigures){0} : census->accounts.at[id];
}

static void add_row(Page *page, Table *table, ShareRow row)
{
    row.place = table->rows.count;
    if (row.due > 0 || row.due_after > 0 || row.in_use > 0 || row.in_use_after > 0)
        table_add(table, (Row){.key = hash_string(row.name), .data = page_keep(page, &row)});
}

static void add_groups(Page *page, Table *table, const Pool *pool, const Plan *plan)
{
    const Pool *edited = plan->edited.pool, *unedited = plan->unedited->pool;
    const NegotiatorPolicy *negotiator = edited->policy->negotiator;
    const GroupFigures *now =
        shares_by_subtree(pool->policy->negotiator, plan->now.groups.at, &page->arena);
    const GroupFigures *after =
        shares_by_subtree(negotiator, plan->edited.census.groups.at, &page->arena);
    const GroupFigures *anyway = shares_by_subtree(unedited->policy->negotiator,
                                                   plan->unedited->census.groups.at, &page->arena);
    for (size_t id = 0; id < negotiator->group_count; id++) {
        const char *name = negotiator->groups[id].name;
        GroupFigures before = figures_of(pool, now, name);
        add_row(page, table,
                (ShareRow){name, before.quota, after[id].quota, before.in_use, after[id].in_use,
                           .in_use_unchanged = figures_of(unedited, anyway, name).in_use});
    }
}

static void add_users(Page *page, Table *table, const Pool *pool, const Plan *plan)
{
    const Future *edited = &plan->edited, *unedited = plan->unedited;
    for (Id id = 0; id < edited->pool->accounts.count; id++) {
        const char *name = edited->pool->accounts.at[id].name;
        AccountFigures before = account_of(pool, &plan->now, name),
                       after = edited->census.accounts.at[id];
        add_row(page, table,
                (ShareRow){name, before.share, after.share, before.in_use, after.in_use,
                           .in_use_unchanged =
                               account_of(unedited->pool, &unedited->census, name).in_use});
    }
}

static double movement(const ShareRow *row)
{
    return fabs(row->in_use_after - row->in_use) + fabs(row->due_after - row->due);
}

// Those that move most come first, since a small screen shows only a few.
static int compare_shares(const void *left, const void *right)
{
    const ShareRow *a = ((const Row *)left)->data, *b = ((const Row *)right)->data;
    int order = COMPARE(movement(b), movement(a));
    return order ? order : COMPARE(a->place, b->place);
}

static void finish_table(Page *page, Table *table)
{
    double *scale = arena_new(&page->arena, double, 1), now = 0, after = 0;
    vec_each(row, &table->rows) {
        const ShareRow *share = row->data;
        now = fmax(now, fmax(share->in_use, share->due));
        after = fmax(after, fmax(share->in_use_after, share->due_after));
    }
    *scale = fmax(now, after);
    table->context = scale;
    vec_sort(&table->rows, compare_shares);
}

void plan_add_shares(Page *page, const Pool *pool, const Plan *plan)
{
    Part *groups = page_table(page, &group_rows), *users = page_table(page, &user_rows);
    groups->key = "shares";
    users->key = "user_shares";
    add_groups(page, &groups->table, pool, plan);
    add_users(page, &users->table, pool, plan);
    finish_table(page, &groups->table);
    finish_table(page, &users->table);
    if (page->document)
        return;
    bool groups_move = groups->table.rows.count > 1 && movement(groups->table.rows.at[0].data) > 0;
    (groups_move ? users : groups)->table.rows.count = 0;
}
