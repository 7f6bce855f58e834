#include "views/heat.h"

#include <math.h>

#include "core/base/hash.h"
#include "views/chart.h"
#include "views/format.h"
#include "views/resources.h"

static const char *const letters[GROUP_ROLE_COUNT] = {"A", "B", "C", "D", "E", "F"};

static Id top_group_of(const NegotiatorPolicy *negotiator, const char *submitter)
{
    Id group = policy_group_of(negotiator, submitter);
    while (group != ROOT_GROUP && negotiator->groups[group].parent != ROOT_GROUP)
        group = negotiator->groups[group].parent;
    return group;
}

// Top-level groups take the colours in order. The last colour is for the rest, and for no group.
static size_t colour_of(Id group)
{
    return group == ROOT_GROUP || group >= GROUP_ROLE_COUNT ? GROUP_ROLE_COUNT - 1 : group - 1;
}

// By account.
static const Id *top_groups(Page *page)
{
    const Pool *pool = page->model->pool;
    Id *groups = arena_new(&page->arena, Id, pool->accounts.count);
    for (Id id = 0; id < pool->accounts.count; id++)
        groups[id] = top_group_of(pool->policy->negotiator, pool->accounts.at[id].name);
    return groups;
}

static Id largest_group(const Pool *pool, Id machine, const Id *groups)
{
    Vec(double) cores = {0}; // by group
    Id largest = ROOT_GROUP;
    machine_each_slot(id, pool, machine) {
        const Slot *slot = &pool->slots.at[id];
        if (!slot_is_claimed(slot) || slot->claim.account == NO_ID)
            continue;
        Id group = groups[slot->claim.account];
        vec_extend_to(&cores, (size_t)group + 1);
        cores.at[group] += slot->amounts.of[RESOURCE_CPUS];
        largest = cores.at[group] > cores.at[largest] ? group : largest;
    }
    vec_free(&cores);
    return largest;
}

// `groups` is from top_groups, or NULL to colour by load.
static Tile tile_of(const Pool *pool, Id machine, const Id *groups)
{
    const Machine *host = &pool->machines.at[machine];
    MachineUse use = machine_use(pool, machine);
    Tile tile = {.load = use.used.of[RESOURCE_CPUS] / fmax(1, use.total.of[RESOURCE_CPUS]),
                 .role = ROLE_FREE};
    tile.closed =
        machine_is_closing(host) || (host->first_slot != NO_ID && tile.load == 0 &&
                                     pool->slots.at[host->first_slot].state == STATE_OWNER);
    if (tile.load > 0 && groups) {
        size_t colour = colour_of(largest_group(pool, machine, groups));
        tile.role = (Role)(ROLE_GROUP_1 + colour);
        tile.letter = letters[colour];
    } else if (tile.load > 0) {
        tile.role = tile.load < 0.5 ? ROLE_LENT : tile.load < 1 ? ROLE_USED : ROLE_BORROWED;
    }
    return tile;
}

static void add_group_legend(Line *line, const NegotiatorPolicy *negotiator, unsigned roles)
{
    for (size_t colour = 0; colour < GROUP_ROLE_COUNT; colour++) {
        if (!(roles >> (ROLE_GROUP_1 + colour) & 1))
            continue;
        bool named = colour + 1 < GROUP_ROLE_COUNT;
        chart_legend(line, (Role)(ROLE_GROUP_1 + colour), chart_level(1),
                     named ? negotiator->groups[colour + 1].name : "other");
        line->at[line->count - 2].plain = letters[colour];
    }
}

void heat_add_map(Page *page, bool by_group)
{
    const Pool *pool = page->model->pool;
    const NegotiatorPolicy *negotiator = pool->policy->negotiator;
    const Id *groups = by_group ? top_groups(page) : NULL;
    Part *part = page_add(page, PART_TILES);
    Ids machines = machines_by_name(pool);
    unsigned roles = 0;
    bool any_closed = false;
    vec_each(machine, &machines) {
        Tile tile = tile_of(pool, *machine, groups);
        vec_push(&part->tiles, tile);
        roles |= 1U << tile.role;
        any_closed |= tile.closed;
    }
    vec_free(&machines);
    line_add(&part->text, ROLE_TITLE, format_count(&page->arena, part->tiles.count, "machine"));
    if (by_group) {
        add_group_legend(&part->text, negotiator, roles);
    } else {
        chart_legend(&part->text, ROLE_LENT, chart_level(0.3), "under half");
        chart_legend(&part->text, ROLE_USED, chart_level(0.7), "over half");
        chart_legend(&part->text, ROLE_BORROWED, chart_level(1), "full");
    }
    if (any_closed)
        chart_legend(&part->text, ROLE_WARNING, GLYPH_CLOSED, "closed");
}

typedef struct {
    const char *name, *group;
    double cores, in_use;
    bool closed;
} MachineRow;

static const Column columns[] = {
    {"machine", "MACHINE", ESSENTIAL, FORMAT_HOST, FIELD(MachineRow, name)},
    {"cores", "CORES", ESSENTIAL, FORMAT_AMOUNT, FIELD(MachineRow, cores)},
    {"in_use", "IN USE", ESSENTIAL, FORMAT_AMOUNT, FIELD(MachineRow, in_use)},
    {"group", "LARGEST GROUP", USEFUL, FORMAT_GROUP, FIELD(MachineRow, group)},
    {"closed", "CLOSED", USEFUL, FORMAT_TEXT, FIELD(MachineRow, closed)},
};

static const RowType machine_rows = {"machine", COLUMNS(columns)};

void heat_add_table(Page *page)
{
    Table *table = &page_table(page, &machine_rows)->table;
    const Pool *pool = table->pool;
    const Id *groups = top_groups(page);
    Ids machines = machines_by_name(pool);
    vec_each(id, &machines) {
        MachineUse use = machine_use(pool, *id);
        MachineRow row = {pool->machines.at[*id].name, NULL, use.total.of[RESOURCE_CPUS],
                          use.used.of[RESOURCE_CPUS], tile_of(pool, *id, NULL).closed};
        if (row.in_use > 0)
            row.group = pool->policy->negotiator->groups[largest_group(pool, *id, groups)].name;
        table_add(table, (Row){.key = hash_string(row.name), .data = page_keep(page, &row)});
    }
    vec_free(&machines);
}
