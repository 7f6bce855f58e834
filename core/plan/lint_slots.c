// Rules on how a machine is divided.
#include "core/config/slot_layout.h"
#include "core/config/slot_policy.h"
#include "core/plan/lint_parts.h"

enum { MOST_TYPES = 100 };

static const Expr *type_expr(Lint *lint, int type, const char *name)
{
    const Config *config = lint->site->config;
    const Expr *expr;
    config_expression(config, DAEMON_STARTD, slot_type_knob(config, type, name, &lint->arena),
                      &expr, NULL);
    return expr;
}

// The types that have slots, and are backfill or are not.
static Ids list_types(Lint *lint, bool backfill)
{
    Ids types = {0};
    const char *prefix = "NUM_SLOTS_TYPE_";
    vec_each(macro, &lint->site->macros) {
        const char *name = lint_plain_name(*macro);
        long type =
            string_has_prefix_nocase(name, prefix) ? strtol(name + strlen(prefix), NULL, 10) : 0;
        double count = 0;
        if (type > 0 && type <= MOST_TYPES &&
            config_number(lint->site->config, DAEMON_STARTD, name, &count, NULL) && count > 0 &&
            slot_type_flag(lint->site->config, (int)type, "BACKFILL", false) == backfill)
            ids_add_once(&types, (uint32_t)type);
    }
    return types;
}

static const Macro *backfill_macro(Lint *lint, uint32_t type)
{
    return lint_macro(lint, arena_format(&lint->arena, "SLOT_TYPE_%u_BACKFILL", type));
}

void lint_open_primary(Lint *lint)
{
    Ids backfills = list_types(lint, true), primaries = list_types(lint, false);
    for (size_t i = 0; backfills.count && i < primaries.count; i++) {
        const Expr *start = type_expr(lint, (int)primaries.at[i], "START");
        const Expr *guests = type_expr(lint, (int)backfills.at[0], "START");
        bool open = !start || value_is_true(expr_as_value(start)) ||
                    (guests && expr_hash(guests) == expr_hash(start));
        if (open)
            lint_report(lint, backfill_macro(lint, backfills.at[0]),
                        lint_text(lint, "The primary slots of type %u have no START of their own.",
                                  primaries.at[i]),
                        lint_text(lint, "Set SLOT_TYPE_%u_START to accept only the owner's jobs.",
                                  primaries.at[i]));
    }
    vec_free(&backfills);
    vec_free(&primaries);
}

// It may read the attribute through one of the slot's own.
static bool minds_conflicts(Lint *lint)
{
    vec_each(macro, &lint->site->macros)
        if (strcasestr((*macro)->raw, "ResourceConflict"))
            return true;
    return false;
}

void lint_stubborn_backfill(Lint *lint)
{
    Ids backfills = list_types(lint, true);
    vec_each(type, &backfills)
        if (!minds_conflicts(lint))
            lint_report(
                lint, backfill_macro(lint, *type),
                lint_text(lint,
                          "No PREEMPT for the backfill slots of type %u reads ResourceConflict.",
                          *type),
                lint_text(lint, "Set SLOT_TYPE_%u_PREEMPT = size(ResourceConflict ?: \"\") > 0",
                          *type));
    vec_free(&backfills);
}

// What the config asks for and the machine's slots are not, or NULL.
static const Macro *unmet_type(Lint *lint, const Ids *types, bool backfill)
{
    vec_each(type, types) {
        bool partitionable = slot_type_is_partitionable(lint->site->config, (int)*type),
             met = false;
        startd_each_slot(id, lint->pool, lint->machine) {
            const Slot *slot = &lint->pool->slots.at[id];
            met |= slot->type == *type && slot->backfill == backfill &&
                   slot->kind == (partitionable ? SLOT_PARTITIONABLE : SLOT_STATIC);
        }
        if (!met)
            return lint_macro(lint, arena_format(&lint->arena, "NUM_SLOTS_TYPE_%u", *type));
    }
    return NULL;
}

static const Macro *unmet_resource(Lint *lint, const Slot *slot)
{
    const char *prefix = "MACHINE_RESOURCE_";
    vec_each(macro, &lint->site->macros) {
        const char *name = lint_plain_name(*macro);
        char *end = NULL;
        long amount = string_has_prefix_nocase(name, prefix) ? strtol((*macro)->raw, &end, 10) : 0;
        if (amount <= 0 || *end || lint_macro(lint, "MACHINE_RESOURCE_NAMES"))
            continue;
        const Value *total = ad_find(
            slot->ad, name_of(arena_format(&lint->arena, "Total%s", name + strlen(prefix))));
        if (!total || value_number_or(*total, 0) != (double)amount)
            return *macro;
    }
    return NULL;
}

static void check_restarted(Lint *lint, Id id)
{
    if (!lint_is_new(lint, lint->machine + 1))
        return;
    Ids backfills = list_types(lint, true), primaries = list_types(lint, false);
    const Macro *unmet = unmet_type(lint, &backfills, true);
    unmet = unmet ? unmet : unmet_type(lint, &primaries, false);
    if (!unmet && !lint->pool->slots.at[id].left_over)
        unmet = unmet_resource(lint, &lint->pool->slots.at[id]);
    if (unmet)
        lint_report(lint, unmet,
                    lint_text(lint, "The slots are not those that %s asks for.", unmet->name),
                    "Restart the startd, which evicts its jobs: condor_restart -daemon startd "
                    "-name MACHINE");
    vec_free(&backfills);
    vec_free(&primaries);
}

void lint_restart_owed(Lint *lint)
{
    lint_each_slot(lint, check_restarted);
}

// The N of each slotN_NAME that the expression reads.
static Ids slots_read(const Expr *start)
{
    References references = {0};
    Ids numbers = {0};
    expr_references(start, &references);
    vec_each(reference, &references) {
        const char *name = name_text(reference->name);
        char *end = NULL;
        long number =
            string_has_prefix_nocase(name, "slot") ? strtol(name + strlen("slot"), &end, 10) : 0;
        if (number > 0 && number <= UINT16_MAX && *end == '_')
            ids_add_once(&numbers, (uint32_t)number);
    }
    vec_free(&references);
    return numbers;
}

// A START that reads one or two slots pairs them, and does not count.
static void check_count(Lint *lint, const Expr *start, const Macro *macro, size_t slots)
{
    Ids numbers = slots_read(start);
    if (numbers.count > 2 && !slots)
        lint_report(
            lint, macro,
            lint_text(lint,
                      "START looks at %zu numbered slots, and the machine has only dynamic ones.",
                      numbers.count),
            "Count in the partitionable slot's Child lists; recipe per-group writes that.");
    else if (numbers.count > 2 && numbers.count + 1 < slots + ids_have(&numbers, 1))
        lint_report(lint, macro,
                    lint_text(lint, "START looks at %zu slots, and the machine has %zu.",
                              numbers.count, slots),
                    "List every slot in it; recipe per-group writes that.");
    vec_free(&numbers);
}

static void check_machine(Lint *lint, Id id)
{
    const Expr *start = lint_slot_expr(lint, id, NAME_Start);
    if (!start || !lint_is_new(lint, expr_hash(start) + lint->machine))
        return;
    size_t slots = 0;
    machine_each_slot(other, lint->pool, lint->machine)
        slots += lint->pool->slots.at[other].kind == SLOT_STATIC;
    check_count(lint, start, lint_slot_macro(lint, &lint->pool->slots.at[id], "START"), slots);
}

// A lone file gives the number of slots only if it does not leave that to the machine.
static void check_lone_file(Lint *lint)
{
    const Expr *start = type_expr(lint, 0, "START");
    const Macro *cpus = lint_macro(lint, "NUM_CPUS");
    cpus = cpus ? cpus : lint_macro(lint, "NUM_SLOTS");
    cpus = cpus ? cpus : lint_macro(lint, "NUM_SLOTS_TYPE_1");
    Ids numbers = start ? slots_read(start) : (Ids){0};
    if (numbers.count && cpus && !strchr(cpus->raw, '$')) {
        Store *store = store_create();
        Ads ads = {0};
        if (slot_layout_ads(&(StartdSetup){lint->site->config, .host = "localhost"}, store, &ads,
                            NULL))
            check_count(lint, start, lint_macro(lint, "START"), ads.count);
        vec_free(&ads);
        store_release(store);
    }
    vec_free(&numbers);
}

void lint_uncounted_slots(Lint *lint)
{
    if (lint->alone)
        check_lone_file(lint);
    lint_each_slot(lint, check_machine);
}
