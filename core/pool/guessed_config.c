// Works a machine's config back from its ads, as far as they show it, so that an edit such as
// START = $(START) && x builds on what is really in force.
#include "core/pool/policy.h"
#include "core/pool/records.h"

#define ORIGIN "its slot ads"

static const struct {
    const char *knob;
    Name attribute;
} advertised[] = {
    {"START", NAME_Start},
    {"RANK", NAME_Rank},
    {"MAXJOBRETIREMENTTIME", NAME_MaxJobRetirementTime},
    {"MachineMaxVacateTime", NAME_MachineMaxVacateTime},
    {"SLOT_WEIGHT", NAME_SlotWeight},
};

static void guess_policy(Config *config, const Slot *slot, const Slot *first, Arena *arena)
{
    for (size_t i = 0; i < COUNT_OF(advertised); i++) {
        const Value *value = ad_find(slot->ad, advertised[i].attribute);
        const Value *usual = ad_find(first->ad, advertised[i].attribute);
        const char *knob = advertised[i].knob;
        if (!value ||
            (advertised[i].attribute == NAME_Rank && slot == first && is_stand_in_rank(value)) ||
            (slot != first && usual && value_hash(*usual) == value_hash(*value)))
            continue;
        if (slot != first)
            knob = arena_format(arena, "SLOT_TYPE_%d_%s", slot->type, knob);
        config_set(config, knob, value_source(*value, arena), ORIGIN, NULL);
    }
}

static void guess_layout(Config *config, const Hardware *hardware, const Slot *slot, size_t count,
                         Arena *arena)
{
    Text shares = {0};
    for (size_t i = 0; i < hardware->resource_count; i++) {
        const Name *names = hardware->resources[i].names;
        const Value *size = ad_find(slot->ad, names[FORM_TOTAL_SLOT]);
        if (size && i != RESOURCE_DISK)
            text_format(&shares, "%s%s=%.0f", shares.length ? ", " : "",
                        name_text(names[FORM_PLAIN]), value_number_or(*size, 0));
    }
    int type = slot->type ? slot->type : 1;
    config_set(config, arena_format(arena, "SLOT_TYPE_%d", type), text_finish(&shares, arena),
               ORIGIN, NULL);
    config_set(config, arena_format(arena, "NUM_SLOTS_TYPE_%d", type),
               arena_format(arena, "%zu", count), ORIGIN, NULL);
    config_set(config, arena_format(arena, "SLOT_TYPE_%d_PARTITIONABLE", type),
               slot->kind == SLOT_PARTITIONABLE ? "true" : "false", ORIGIN, NULL);
    if (slot->backfill)
        config_set(config, arena_format(arena, "SLOT_TYPE_%d_BACKFILL", type), "true", ORIGIN,
                   NULL);
}

Config *startd_config_from_ads(const Pool *pool, Id id)
{
    const Machine *machine = &pool->machines.at[id];
    Config *config = config_create(machine->name);
    Arena arena = {0};
    const Slot *first = &pool->slots.at[machine->first_slot];
    static const char *const totals[][2] = {{"NUM_CPUS", "TotalCpus"}, {"MEMORY", "TotalMemory"}};
    for (size_t i = 0; i < COUNT_OF(totals); i++) {
        const Value *total = ad_find(first->ad, name_of(totals[i][1]));
        if (total)
            config_set(config, totals[i][0],
                       arena_format(&arena, "%.0f", value_number_or(*total, 0)), ORIGIN, NULL);
    }
    Map counts = {0};
    machine_each_slot(slot_id, pool, id) {
        const Slot *slot = &pool->slots.at[slot_id];
        if (slot->kind == SLOT_DYNAMIC)
            continue;
        size_t count = ++map_insert(&counts, slot->type, NULL)->number;
        if (count == 1)
            guess_policy(config, slot, first, &arena);
        guess_layout(config, machine->hardware, slot, count, &arena);
    }
    map_free(&counts);
    arena_free(&arena);
    return config;
}
