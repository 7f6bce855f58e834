// Gives a machine the slots that a restarted startd would make, on the host that its ads describe.
#include "core/config/knob.h"
#include "core/config/slot_layout.h"
#include "core/plan/edit_parts.h"
#include "core/pool/load.h"

static bool differs(const Config *old, const Config *edited, const char *knob, Arena *arena)
{
    const char *before = config_value(old, DAEMON_STARTD, knob, arena);
    const char *after = config_value(edited, DAEMON_STARTD, knob, arena);
    return strcasecmp(before ? before : "", after ? after : "") != 0;
}

bool restart_is_needed(const Config *old, const Config *edited)
{
    Macros macros = {0};
    config_macros(old, &macros);
    config_macros(edited, &macros);
    Arena arena = {0};
    bool needed = false;
    vec_each(macro, &macros) {
        const Knob *knob = needed ? NULL : knob_find((*macro)->name);
        if (knob && knob->flags & KNOB_NEEDS_RESTART)
            needed = differs(old, edited, (*macro)->name, &arena);
    }
    arena_free(&arena);
    vec_free(&macros);
    return needed;
}

static const char *number_in(const Ad *ad, const char *name, Arena *arena)
{
    const Value *value = ad_find(ad, name_of(name));
    return value ? arena_format(arena, "%.0f", value_number_or(*value, 0)) : NULL;
}

static const char *stock_of(const Hardware *hardware, const Resource *resource, const Ad *ad,
                            Arena *arena)
{
    if (!resource->device_count)
        return number_in(ad, arena_format(arena, "Total%s", name_text(resource->names[FORM_PLAIN])),
                         arena);
    Text ids = {0};
    for (size_t i = 0; i < resource->device_count; i++)
        text_format(&ids, "%s%s", i ? ", " : "",
                    hardware->devices.at[resource->first_device + i].id);
    return text_finish(&ids, arena);
}

// What the startd would detect, or ask a program for, is taken from what it found last time.
static void add_discoveries(Config *config, const Config *old, const Policy *policy,
                            const Hardware *hardware, const Ad *ad, Arena *arena)
{
    static const char *const detected[][2] = {{"DETECTED_CPUS", "DetectedCpus"},
                                              {"DETECTED_MEMORY", "DetectedMemory"},
                                              {"DISK", "TotalDisk"}};
    for (size_t i = 0; i < COUNT_OF(detected); i++) {
        const char *value = number_in(ad, detected[i][1], arena);
        if (value)
            config_set_detected(config, detected[i][0], value);
    }
    for (size_t i = FIRST_CUSTOM_RESOURCE; i < hardware->resource_count; i++) {
        const char *name = name_text(hardware->resources[i].names[FORM_PLAIN]);
        const char *listed = arena_format(arena, "MACHINE_RESOURCE_%s", name);
        const char *program = arena_format(arena, "MACHINE_RESOURCE_INVENTORY_%s", name);
        const char *command = config_value(config, DAEMON_STARTD, program, arena);
        const char *stock = stock_of(hardware, &hardware->resources[i], ad, arena);
        if (!stock || (command ? policy_find_file(policy, command) != NULL
                               : config_value(config, DAEMON_STARTD, listed, arena) ||
                                     config_value(old, DAEMON_STARTD, listed, arena)))
            continue;
        config_unset(config, program);
        config_set(config, listed, stock, NULL, NULL);
    }
}

static bool describes_slot(const Hardware *hardware, const StartdPolicy *startd, Name name)
{
    size_t resource;
    ResourceForm form;
    if (name == NAME_ClockDay || name == NAME_ClockMin || name == NAME_MyCurrentTime)
        return false;
    return name < KNOWN_NAME_COUNT || hardware_role(hardware, name, &resource, &form) ||
           ids_have(&startd->job_attributes, name) || ad_find(startd->slots->internal, name) ||
           string_has_prefix_nocase(name_text(name), "Child") ||
           string_has_prefix_nocase(name_text(name), "Total") ||
           string_has_prefix_nocase(name_text(name), "slot");
}

static void add_host_facts(Pool *pool, Id machine, const Config *config, const Ad *old, Ads *ads)
{
    Attributes facts = {0};
    ad_attributes(old, &facts);
    vec_each(ad, ads) {
        AdDraft draft = {.store = pool->store, .parent = *ad};
        vec_each(fact, &facts)
            if (!describes_slot(pool->machines.at[machine].hardware,
                                pool->policy->startds.at[machine], fact->name) &&
                !(ad_find(*ad, fact->name) &&
                  config_find(config, DAEMON_STARTD, name_text(fact->name)) &&
                  config_find(config, DAEMON_STARTD, name_text(fact->name))->file))
                ad_draft_set(&draft, fact->name, fact->value);
        *ad = ad_draft_finish(&draft);
    }
    vec_free(&facts);
}

bool restart_startd(Editor *editor, const Policy *policy, Id id, const Config *old,
                    const Config *config)
{
    Pool *pool = editor->pool;
    const Machine *machine = &pool->machines.at[id];
    const Slot *first = &pool->slots.at[machine->first_slot];
    const char *at = strchr(first->top_name, '@');
    Arena arena = {0};
    Config *complete = config_derive(config);
    add_discoveries(complete, old, policy, machine->hardware, first->ad, &arena);
    FileSupplier files = policy_files(policy);
    StartdSetup setup = {complete, at ? at + 1 : machine->name, pool->now, &files};
    Ads ads = {0};
    bool ok = slot_layout_ads(&setup, pool->store, &ads, editor->error) &&
              (ads.count || fail(editor->error, "the config makes no slots"));
    if (ok) {
        add_host_facts(pool, id, config, first->ad, &ads);
        pool_replace_slots(pool, id, &ads);
    } else {
        error_prefix(editor->error, "on %s", machine->name);
    }
    vec_free(&ads);
    config_release(complete);
    arena_free(&arena);
    return ok;
}
