// The quota tree.
#include <math.h>

#include "core/base/hash.h"
#include "views/chart.h"
#include "views/events.h"
#include "views/format.h"
#include "views/shares.h"
#include "views/views.h"

enum { RECENT_EVENTS = 40 };

typedef struct {
    Group group, staged;
    const char *parent;
    GroupFigures sum, own;
    double lent, borrowed, scale;
} GroupRow;

static const char *configured(Arena *arena, const Group *group)
{
    if (group->parent == NO_ID)
        return "";
    return group->is_static ? format_amount(arena, group->quota)
                            : arena_format(arena, "%s%%", format_amount(arena, group->quota * 100));
}

static void show_configured(const Cell *cell, Line *line)
{
    const GroupRow *row = cell->data;
    show_change(line, configured(cell->arena, &row->group), configured(cell->arena, &row->staged));
}

static void show_surplus(const Cell *cell, Line *line)
{
    const Group *group = &((const GroupRow *)cell->data)->group;
    if (group->parent != NO_ID)
        line_add(line, ROLE_MUTED,
                 group->autoregroup       ? "regroup"
                 : group->accepts_surplus ? "accepts"
                                          : "");
}

static void show_use(const Cell *cell, Line *line)
{
    const GroupRow *row = cell->data;
    double within = row->sum.in_use - row->borrowed;
    Segment segments[] = {
        {within, ROLE_USED, GLYPH_USED},
        {row->borrowed, ROLE_BORROWED, GLYPH_BORROWED},
        {row->lent, ROLE_LENT, GLYPH_LENT},
        {row->sum.quota - within - row->lent - 1e-6, ROLE_FREE, GLYPH_FREE},
    };
    chart_bar(line, cell->width, row->scale, segments, COUNT_OF(segments));
}

static const Column columns[] = {
    {"name", "GROUP", ESSENTIAL, FORMAT_TEXT, FIELD(GroupRow, group.name)},
    {"parent_group", "PARENT", HIDDEN, FORMAT_TEXT, FIELD(GroupRow, parent)},
    {"configured", "SET", ESSENTIAL, FORMAT_AMOUNT, FIELD(GroupRow, group.quota),
     .show = show_configured},
    {"static", "STATIC", HIDDEN, FORMAT_TEXT, FIELD(GroupRow, group.is_static)},
    {"quota", "QUOTA", ESSENTIAL, FORMAT_AMOUNT, FIELD(GroupRow, sum.quota)},
    {"own_quota", "OWN QUOTA", HIDDEN, FORMAT_AMOUNT, FIELD(GroupRow, own.quota)},
    {"demand", "DEMAND", USEFUL, FORMAT_AMOUNT, FIELD(GroupRow, sum.demand)},
    {"allocated", "ALLOCATED", EXTRA, FORMAT_AMOUNT, FIELD(GroupRow, sum.allocated)},
    {"in_use", "IN USE", ESSENTIAL, FORMAT_AMOUNT, FIELD(GroupRow, sum.in_use)},
    {"own_in_use", "OWN USE", HIDDEN, FORMAT_AMOUNT, FIELD(GroupRow, own.in_use)},
    {"lent", "LENT", USEFUL, FORMAT_SPARSE, FIELD(GroupRow, lent), .role = ROLE_LENT},
    {"borrowed", "BORROWED", USEFUL, FORMAT_SPARSE, FIELD(GroupRow, borrowed),
     .role = ROLE_BORROWED},
    {"use", "USE OF QUOTA", ESSENTIAL, FORMAT_CHART, .show = show_use},
    {"running", "RUN", EXTRA, FORMAT_SPARSE, FIELD(GroupRow, sum.running)},
    {"idle", "IDLE", EXTRA, FORMAT_SPARSE, FIELD(GroupRow, sum.idle)},
    {"accepts_surplus", "SURPLUS", EXTRA, FORMAT_TEXT, FIELD(GroupRow, group.accepts_surplus),
     .show = show_surplus},
    {"autoregroup", "REGROUP", HIDDEN, FORMAT_TEXT, FIELD(GroupRow, group.autoregroup)},
};

static const char *users_command(Arena *arena, const Group *group)
{
    if (group->parent == NO_ID || !group->child_count)
        return command_where(arena, "users", "group", group->name);
    const char *prefix = arena_format(arena, "%s.", group->name);
    const char *where = arena_format(arena, "substr(submitter, 0, %zu) == %s", strlen(prefix),
                                     quote_string(arena, prefix));
    return arena_format(arena, "users --where %s", shell_quote(arena, where));
}

static const char *command(const Cell *cell, Action action)
{
    const Group *group = &((const GroupRow *)cell->data)->staged;
    Arena *arena = cell->arena;
    if (action == ACTION_OPEN)
        return users_command(arena, group);
    if (action == ACTION_WHY)
        return arena_format(arena, "why %s", quote_argument(arena, group->name));
    if (group->parent == NO_ID)
        return NULL;
    const char *knob =
        arena_format(arena, "GROUP_QUOTA_%s%s", group->is_static ? "" : "DYNAMIC_", group->name);
    return command_on_knob(arena, action, "negotiator", knob,
                           arena_format(arena, "%.15g", group->quota));
}

static const RowType group_rows = {"group", COLUMNS(columns), .command = command};

// Who lends to whom is not recorded, so what is borrowed is set against all unused quota alike.
static double lent_fraction(const Census *census)
{
    double borrowed = 0, unused = 0;
    vec_each(own, &census->groups) {
        borrowed += fmax(0, own->in_use - own->quota);
        unused += fmax(0, own->quota - own->in_use);
    }
    return unused > 0 ? fmin(1, borrowed / unused) : 0;
}

static GroupRow *describe_groups(Page *page, const NegotiatorPolicy *staged)
{
    const NegotiatorPolicy *negotiator = page->model->pool->policy->negotiator;
    const Census *census = model_census(page->model);
    const GroupFigures *sums = shares_by_subtree(negotiator, census->groups.at, &page->arena);
    GroupRow *rows = arena_new(&page->arena, GroupRow, negotiator->group_count);
    double scale = 0, lent = lent_fraction(census);
    for (size_t id = 0; id < negotiator->group_count; id++)
        scale = fmax(scale, fmax(sums[id].quota, sums[id].in_use));
    for (size_t id = 0; id < negotiator->group_count; id++) {
        const Group *group = &negotiator->groups[id];
        Id edited = policy_find_group(staged, group->name);
        rows[id] = (GroupRow){
            .group = *group,
            .staged = edited == NO_ID ? *group : staged->groups[edited],
            .parent = group->parent == NO_ID ? NULL : negotiator->groups[group->parent].name,
            .sum = sums[id],
            .own = census->groups.at[id],
            .lent = round(fmax(0, sums[id].quota - sums[id].in_use) * lent),
            .borrowed = fmax(0, sums[id].in_use - sums[id].quota),
            .scale = scale,
        };
    }
    return rows;
}

static void add_children(Table *table, const GroupRow *rows, Id id, uint32_t parent, bool flat)
{
    const Group *group = &rows[id].group;
    for (Id child = group->first_child; child - group->first_child < group->child_count; child++) {
        uint32_t added = table_add(
            table, (Row){hash_string(rows[child].group.name), &rows[child], .parent = parent});
        add_children(table, rows, child, flat ? 0 : added, flat);
    }
}

static bool build(Page *page, Desk *desk, Error *error)
{
    (void)error;
    Table *table = &page_table(page, &group_rows)->table;
    const GroupRow *rows = describe_groups(page, desk_edited_pool(desk)->policy->negotiator);
    add_children(table, rows, ROOT_GROUP, 0, query_is_flat(&page->query));
    table_add(table, (Row){.key = hash_string(ROOT_GROUP_NAME), .data = &rows[ROOT_GROUP]});
    Line *legend = page_more(page);
    chart_legend(legend, ROLE_USED, GLYPH_USED, "in use");
    chart_legend(legend, ROLE_BORROWED, GLYPH_BORROWED, "borrowed");
    chart_legend(legend, ROLE_LENT, GLYPH_LENT, "lent");
    chart_legend(legend, ROLE_FREE, GLYPH_FREE, "unused quota");
    if (page->query.medium == MEDIUM_CONSOLE)
        events_add_recent(page, desk->session, RECENT_EVENTS, true)->optional = true;
    return true;
}

const View groups_view = {"groups", .build = build, .modest = true};
