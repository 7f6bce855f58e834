#include "core/config/slot_policy.h"

#include <strings.h>

#include "core/config/inventory.h"

enum { LISTED_LIMIT = 2000 };

// What the startd reads into each slot's ad, in the spelling that it gives the attribute.
static const struct {
    const char *name;
    const char *other_knob; // read if the name itself is not set
    const char *fallback;
    bool is_advertised;
} policy_rows[] = {
    {"Start", .fallback = "true", .is_advertised = true},
    {"Rank", .fallback = "0.0", .is_advertised = true},
    {"MaxJobRetirementTime", .fallback = "0", .is_advertised = true},
    {"MachineMaxVacateTime", .is_advertised = true},
    {"SlotWeight", .is_advertised = true},
    {"CpuBusy", "CPU_BUSY", "false", true},
    {"Unhibernate", .fallback = "MY.MachineLastMatchTime =!= undefined", .is_advertised = true},
    {"IsOwner", "IS_OWNER", .fallback = "(START =?= False)"},
    {"PREEMPT", .fallback = "false"},
    {"WANT_SUSPEND", .fallback = "false"},
    {"SUSPEND", .fallback = "false"},
    {"CONTINUE", .fallback = "true"},
    {"WANT_VACATE", .fallback = "true"},
    {"KILL", .fallback = "false"},
    {"WANT_HOLD", .fallback = "false"},
    {.name = "WANT_HOLD_REASON"},
    {.name = "WANT_HOLD_SUBCODE"},
    {.name = "CLAIM_WORKLIFE"},
    {.name = "PREEMPT_VANILLA"},
    {.name = "WANT_SUSPEND_VANILLA"},
    {.name = "SUSPEND_VANILLA"},
    {.name = "CONTINUE_VANILLA"},
    {.name = "WANT_VACATE_VANILLA"},
    {.name = "KILL_VANILLA"},
};

typedef struct {
    const Config *config;
    int type;
    const char *prefix; // "slot1_"
    Attributes *out;
    size_t first; // where this slot's attributes start in `out`
    Arena arena;
    Error *error;
} SlotReader;

static const char *type_knob(int slot_type, const char *name, Arena *arena)
{
    return arena_format(arena, "SLOT_TYPE_%d_%s", slot_type, name);
}

const char *slot_type_knob(const Config *config, int slot_type, const char *name, Arena *arena)
{
    const char *knob = type_knob(slot_type, name, arena);
    return config_find(config, DAEMON_STARTD, knob) ? knob : name;
}

const char *slot_type_value(const Config *config, int slot_type, const char *name, Arena *arena)
{
    return config_value(config, DAEMON_STARTD, slot_type_knob(config, slot_type, name, arena),
                        arena);
}

bool slot_type_flag(const Config *config, int slot_type, const char *name, bool fallback)
{
    Arena arena = {0};
    config_boolean(config, DAEMON_STARTD, type_knob(slot_type, name, &arena), &fallback, NULL);
    arena_free(&arena);
    return fallback;
}

bool slot_type_is_partitionable(const Config *config, int slot_type)
{
    return slot_type_flag(config, slot_type, "PARTITIONABLE", slot_type == 0);
}

bool slot_type_has_consumption_policy(const Config *config, int slot_type)
{
    bool everywhere = false;
    config_boolean(config, DAEMON_STARTD, "CONSUMPTION_POLICY", &everywhere, NULL);
    return slot_type_flag(config, slot_type, "CONSUMPTION_POLICY", everywhere) &&
           slot_type_is_partitionable(config, slot_type);
}

const char *slot_short_name(const Config *config, int slot_type, int slot_id, Arena *arena)
{
    const char *prefix =
        config_value(config, DAEMON_STARTD, type_knob(slot_type, "NAME_PREFIX", arena), arena);
    if (!prefix)
        prefix = config_value(config, DAEMON_STARTD, "STARTD_RESOURCE_PREFIX", arena);
    return arena_format(arena, "%s%d", prefix ? prefix : "slot", slot_id);
}

static void start_reader(SlotReader *reader, int slot_id)
{
    const char *name = slot_short_name(reader->config, reader->type, slot_id, &reader->arena);
    reader->prefix = arena_format(&reader->arena, "%.*s_", (int)strcspn(name, "_"), name);
}

static const char *typed(SlotReader *reader, const char *name)
{
    return slot_type_knob(reader->config, reader->type, name, &reader->arena);
}

// Sets the attribute, or removes it if `expr` is NULL.
static void put(SlotReader *reader, const char *attribute, const Expr *expr)
{
    Attributes *out = reader->out;
    Name name = name_of(attribute);
    for (size_t i = reader->first; i < out->count; i++)
        if (out->at[i].name == name)
            out->at[i] = out->at[--out->count];
    if (expr)
        vec_push(out, (Attribute){name, expr_as_value(expr)});
}

// The startd stops at a syntax error in these knobs.
static bool put_strict(SlotReader *reader, const char *attribute, const char *knob,
                       const char *other_knob, const char *fallback)
{
    const Expr *expr;
    if (!config_expression(reader->config, DAEMON_STARTD, knob, &expr, reader->error) ||
        (!expr && other_knob &&
         !config_expression(reader->config, DAEMON_STARTD, other_knob, &expr, reader->error)))
        return false;
    if (!expr && fallback)
        expr = expr_parse(store_lasting(), fallback, NULL);
    if (expr)
        put(reader, attribute, expr);
    return true;
}

// The startd passes over a syntax error in these.
static bool put_lenient(SlotReader *reader, const char *attribute, const char *knob)
{
    const Expr *expr;
    config_expression(reader->config, DAEMON_STARTD, knob, &expr, NULL);
    if (expr)
        put(reader, attribute, expr);
    return expr != NULL;
}

static bool read_policy_rows(SlotReader *reader)
{
    for (size_t i = 0; i < COUNT_OF(policy_rows); i++) {
        const char *name = policy_rows[i].name;
        if (!put_strict(reader, name, name, policy_rows[i].other_knob, policy_rows[i].fallback))
            return false;
        put_lenient(reader, name, type_knob(reader->type, name, &reader->arena));
    }
    return true;
}

// The names that every daemon publishes, which know nothing of slots.
static void list_daemon_attributes(SlotReader *reader, Strings *names)
{
    static const char *const lists[] = {"STARTD_ATTRS", "STARTD_EXPRS", "SYSTEM_STARTD_ATTRS"};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        config_list(reader->config, DAEMON_STARTD, lists[i], &reader->arena, names);
}

static void list_slot_attributes(SlotReader *reader, Strings *names)
{
    const char *lists[] = {"STARTD_ATTRS",
                           arena_format(&reader->arena, "%sSTARTD_ATTRS", reader->prefix),
                           "STARTD_LATCH_EXPRS", "SYSTEM_STARTD_ATTRS"};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        config_list(reader->config, DAEMON_STARTD, typed(reader, lists[i]), &reader->arena, names);
}

// SLOTn_NAME comes first, then SLOT_TYPE_n_NAME, then NAME. A type that sets nothing removes it.
static void read_slot_attribute(SlotReader *reader, const char *name)
{
    const char *knob = typed(reader, arena_format(&reader->arena, "%s%s", reader->prefix, name));
    if (!config_value(reader->config, DAEMON_STARTD, knob, &reader->arena))
        knob = typed(reader, name);
    if (knob != name && !config_value(reader->config, DAEMON_STARTD, knob, &reader->arena))
        put(reader, name, NULL);
    else
        put_lenient(reader, name, knob);
}

static bool read_listed_attributes(SlotReader *reader)
{
    Strings common = {0}, own = {0};
    list_daemon_attributes(reader, &common);
    list_slot_attributes(reader, &own);
    bool ok = common.count <= LISTED_LIMIT && own.count <= LISTED_LIMIT;
    for (size_t i = 0; ok && i < common.count; i++)
        put_lenient(reader, common.at[i], common.at[i]);
    for (size_t i = 0; ok && i < own.count; i++)
        read_slot_attribute(reader, own.at[i]);
    vec_free(&common);
    vec_free(&own);
    if (!ok)
        error_set(reader->error, "a slot may have at most %d listed attributes", LISTED_LIMIT);
    return ok || config_blame(reader->config, DAEMON_STARTD, "STARTD_ATTRS", reader->error);
}

static bool read_consumption(SlotReader *reader, const char *resource)
{
    Arena *arena = &reader->arena;
    const char *request = arena_format(arena, "target.Request%s", resource);
    return put_strict(reader, arena_format(arena, "Consumption%s", resource),
                      typed(reader, arena_format(arena, "CONSUMPTION_%s", resource)), NULL,
                      arena_format(arena, "ifthenelse(%s =?= undefined, 0, %s)", request, request));
}

static bool read_consumption_policy(SlotReader *reader)
{
    Strings resources = {0};
    custom_resource_names(reader->config, &reader->arena, &resources);
    bool ok = read_consumption(reader, "Cpus") && read_consumption(reader, "Memory") &&
              read_consumption(reader, "Disk");
    vec_each(resource, &resources)
        ok = ok && read_consumption(reader, *resource);
    vec_free(&resources);
    return ok;
}

// These are read last, so that STARTD_ATTRS cannot replace them.
static bool read_final_attributes(SlotReader *reader)
{
    const char *start = typed(reader, "START");
    if (!put_lenient(reader, "Start", start))
        put(reader, "Start",
            expr_parse(store_lasting(), strcmp(start, "START") == 0 ? "true" : "error", NULL));
    put_lenient(reader, "WithinResourceLimits", typed(reader, "WithinResourceLimits"));
    return put_strict(reader, "SlotWeight", typed(reader, "SLOT_WEIGHT"),
                      typed(reader, "SlotWeight"), "Cpus") &&
           (!slot_type_has_consumption_policy(reader->config, reader->type) ||
            read_consumption_policy(reader));
}

bool slot_policy_attributes(const Config *config, int slot_type, int slot_id, Attributes *out,
                            Error *error)
{
    SlotReader reader = {config, slot_type, .out = out, .first = out->count, .error = error};
    start_reader(&reader, slot_id);
    bool ok = read_policy_rows(&reader) && read_listed_attributes(&reader) &&
              read_final_attributes(&reader);
    arena_free(&reader.arena);
    return ok;
}

bool slot_policy_is_advertised(const Config *config, int slot_type, int slot_id, Name name)
{
    const char *text = name_text(name);
    size_t row = 0;
    while (row < COUNT_OF(policy_rows) && strcasecmp(policy_rows[row].name, text) != 0)
        row++;
    if (row == COUNT_OF(policy_rows) || policy_rows[row].is_advertised)
        return true;
    SlotReader reader = {config, .type = slot_type};
    Strings names = {0};
    start_reader(&reader, slot_id);
    list_daemon_attributes(&reader, &names);
    list_slot_attributes(&reader, &names);
    bool is_listed = strings_have_nocase(&names, text);
    vec_free(&names);
    arena_free(&reader.arena);
    return is_listed;
}
