#include "views/heat.h"

#include <math.h>

#include "views/chart.h"
#include "views/format.h"
#include "views/resources.h"

static const char *const letters[GROUP_ROLE_COUNT] = {"A", "B", "C", "D", "E", "F"};

// Top-level groups take the colours in order. The last colour is for the rest, and for no group.
static size_t colour_of(const NegotiatorPolicy *negotiator, const char *submitter)
{
    Id group = policy_group_of(negotiator, submitter);
    while (group != ROOT_GROUP && negotiator->groups[group].parent != ROOT_GROUP)
        group = negotiator->groups[group].parent;
    return group == ROOT_GROUP || group >= GROUP_ROLE_COUNT ? GROUP_ROLE_COUNT - 1 : group - 1;
}

static size_t largest_colour(const Pool *pool, Id machine, const size_t *colours)
{
    double cores[GROUP_ROLE_COUNT] = {0};
    size_t largest = 0;
    machine_each_slot(id, pool, machine) {
        const Slot *slot = &pool->slots.at[id];
        if (!slot_is_claimed(slot) || slot->claim.account == NO_ID)
            continue;
        size_t colour = colours[slot->claim.account];
        cores[colour] += slot->amounts.of[RESOURCE_CPUS];
        largest = cores[colour] > cores[largest] ? colour : largest;
    }
    return largest;
}

// `colours` is by account, or NULL to colour by load.
static Tile tile_of(const Pool *pool, Id machine, const size_t *colours)
{
    const Machine *host = &pool->machines.at[machine];
    MachineUse use = machine_use(pool, machine);
    Tile tile = {.load = use.used.of[RESOURCE_CPUS] / fmax(1, use.total.of[RESOURCE_CPUS]),
                 .role = ROLE_FREE};
    tile.closed = host->drain || (host->first_slot != NO_ID && tile.load == 0 &&
                                  pool->slots.at[host->first_slot].state == STATE_OWNER);
    if (tile.load > 0 && colours) {
        size_t colour = largest_colour(pool, machine, colours);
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
    size_t *colours = arena_new(&page->arena, size_t, pool->accounts.count);
    for (Id id = 0; id < pool->accounts.count; id++)
        colours[id] = colour_of(negotiator, pool->accounts.at[id].name);
    Part *part = page_add(page, PART_TILES);
    Ids machines = machines_by_name(pool);
    unsigned roles = 0;
    bool any_closed = false;
    vec_each(machine, &machines) {
        Tile tile = tile_of(pool, *machine, by_group ? colours : NULL);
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
