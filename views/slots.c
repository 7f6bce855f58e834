// Machines, their static and partitionable slots, and the dynamic slots of those.
#include "core/base/hash.h"
#include "views/chart.h"
#include "views/format.h"
#include "views/resources.h"
#include "views/views.h"

// A machine's heading points at its first slot.
static const Slot *slot_of(const Cell *cell)
{
    return cell->data;
}

static Id id_of(const Cell *cell)
{
    return (Id)(slot_of(cell) - cell->pool->slots.at);
}

static const Machine *machine_of(const Cell *cell)
{
    return &cell->pool->machines.at[slot_of(cell)->machine];
}

static const Claim *claim_of(const Cell *cell)
{
    const Claim *claim = &slot_of(cell)->claim;
    return claim->user && !cell->row->heading ? claim : NULL;
}

static Value of_slot(const Cell *cell, Value value)
{
    return cell->row->heading ? value_undefined() : value;
}

static Value name_value(const Cell *cell)
{
    return value_string(cell->row->heading
                            ? machine_of(cell)->name
                            : slot_key_name(pool_slot_key(cell->pool, id_of(cell)), cell->arena));
}

static void show_name(const Cell *cell, Line *line)
{
    const char *name = name_value(cell).string;
    line_add(line, cell->row->heading ? ROLE_TITLE : ROLE_TEXT,
             cell->row->parent ? format_user(cell->arena, name) : format_host(cell->arena, name));
}

static Value machine_value(const Cell *cell)
{
    return value_string(machine_of(cell)->name);
}

static Value kind_value(const Cell *cell)
{
    static const char *const names[] = {[SLOT_STATIC] = "static",
                                        [SLOT_PARTITIONABLE] = "partitionable",
                                        [SLOT_DYNAMIC] = "dynamic"};
    return of_slot(cell, value_string(names[slot_of(cell)->kind]));
}

static void show_kind(const Cell *cell, Line *line)
{
    static const char *const names[] = {
        [SLOT_STATIC] = "static", [SLOT_PARTITIONABLE] = "p-slot", [SLOT_DYNAMIC] = "dynamic"};
    const Slot *slot = slot_of(cell);
    if (!cell->row->heading)
        line_add(line, slot->backfill ? ROLE_LENT : ROLE_MUTED,
                 slot->backfill ? "backfill" : names[slot->kind]);
}

static Value backfill_value(const Cell *cell)
{
    return of_slot(cell, value_boolean(slot_of(cell)->backfill));
}

static Value draining_value(const Cell *cell)
{
    return value_boolean(machine_of(cell)->drain != DRAIN_NONE);
}

static Value state_value(const Cell *cell)
{
    return of_slot(cell, value_string(slot_state_name(slot_of(cell)->state)));
}

static Value activity_value(const Cell *cell)
{
    return of_slot(cell, value_string(activity_name(slot_of(cell)->activity)));
}

// One word for the state and the activity: the one that tells more.
static void show_state(const Cell *cell, Line *line)
{
    const Slot *slot = slot_of(cell);
    if (cell->row->heading)
        line_add(line, ROLE_WARNING,
                 machine_of(cell)->shutdown ? "Stopping"
                 : machine_of(cell)->drain  ? "Draining"
                                            : "");
    else if (slot->activity == ACTIVITY_IDLE)
        line_add(line, slot->state == STATE_UNCLAIMED ? ROLE_MUTED : ROLE_WARNING,
                 slot_state_name(slot->state));
    else
        line_add(line, slot->activity == ACTIVITY_BUSY ? ROLE_GOOD : ROLE_WARNING,
                 activity_name(slot->activity));
}

// What the slot has; of a machine, what is in use.
static double amount_of(const Cell *cell, size_t resource)
{
    return cell->row->heading
               ? machine_use(cell->pool, slot_of(cell)->machine).used.of[resource]
               : slot_offered(cell->pool, slot_of(cell), &(DeviceSet){0}).of[resource];
}

static void show_amount(const Cell *cell, size_t resource, Line *line)
{
    const char *(*format)(Arena *, double) =
        resource == RESOURCE_MEMORY ? format_memory : format_amount;
    bool in_use = cell->row->heading || slot_is_claimed(slot_of(cell));
    line_add(line, in_use ? ROLE_TEXT : ROLE_MUTED, format(cell->arena, amount_of(cell, resource)));
    if (cell->row->heading)
        line_format(line, ROLE_MUTED, "/%s",
                    format(cell->arena,
                           machine_use(cell->pool, slot_of(cell)->machine).total.of[resource]));
}

static Value cpus_value(const Cell *cell)
{
    return value_of_amount(amount_of(cell, RESOURCE_CPUS));
}

static void show_cpus(const Cell *cell, Line *line)
{
    show_amount(cell, RESOURCE_CPUS, line);
}

static Value memory_value(const Cell *cell)
{
    return value_of_amount(amount_of(cell, RESOURCE_MEMORY));
}

static void show_memory(const Cell *cell, Line *line)
{
    show_amount(cell, RESOURCE_MEMORY, line);
}

static Value gpus_value(const Cell *cell)
{
    size_t gpus = hardware_resource(machine_of(cell)->hardware, NAME_GPUs);
    return value_of_amount(gpus == NO_RESOURCE ? 0 : amount_of(cell, gpus));
}

static void show_custom(const Cell *cell, Line *line)
{
    const Hardware *hardware = machine_of(cell)->hardware;
    Amounts has = cell->row->heading ? machine_use(cell->pool, slot_of(cell)->machine).total
                                     : slot_of(cell)->amounts;
    for (size_t i = FIRST_CUSTOM_RESOURCE; i < hardware->resource_count; i++) {
        if (has.of[i] <= 0)
            continue;
        line_add(line, ROLE_TEXT, line->count ? ", " : "");
        show_amount(cell, i, line);
        line_format(line, ROLE_BORROWED, " %s",
                    name_text(hardware->resources[i].names[FORM_PLAIN]));
    }
}

static Value custom_value(const Cell *cell)
{
    Line line = {.arena = cell->arena};
    Text text = {0};
    show_custom(cell, &line);
    line_text(&line, &text);
    return line.count ? value_string(text_finish(&text, cell->arena)) : value_undefined();
}

static Value submitter_value(const Cell *cell)
{
    const Claim *claim = claim_of(cell);
    if (!claim)
        return value_undefined();
    return value_string(claim->account == NO_ID ? claim->user
                                                : cell->pool->accounts.at[claim->account].name);
}

static Value group_value(const Cell *cell)
{
    const NegotiatorPolicy *negotiator = cell->pool->policy->negotiator;
    if (!claim_of(cell))
        return value_undefined();
    return value_string(
        negotiator->groups[policy_group_of(negotiator, submitter_value(cell).string)].name);
}

static void show_user(const Cell *cell, Line *line)
{
    line_add(line, ROLE_TEXT,
             format_member(cell->arena, value_string_or(submitter_value(cell), NULL),
                           value_string_or(group_value(cell), NULL)));
}

static JobKey job_of(const Cell *cell)
{
    const Claim *claim = claim_of(cell);
    return claim && claim->job != NO_ID ? pool_job_key(cell->pool, claim->job) : (JobKey){0};
}

static Value job_value(const Cell *cell)
{
    JobKey job = job_of(cell);
    return value_of_text(job.schedd ? job_key_id(job, cell->arena) : NULL);
}

static Value schedd_value(const Cell *cell)
{
    return value_of_text(job_of(cell).schedd);
}

static Value run_time_value(const Cell *cell)
{
    if (cell->row->heading || !slot_of(cell)->activation.active)
        return value_undefined();
    return value_integer(slot_run_time(slot_of(cell), cell->pool->now));
}

static Value leaving_value(const Cell *cell)
{
    Cause cause = slot_of(cell)->activation.leaving;
    return of_slot(cell, value_of_text(cause ? cause_name(cause) : NULL));
}

static void show_load(const Cell *cell, Line *line)
{
    if (!cell->row->heading)
        return;
    MachineUse use = machine_use(cell->pool, slot_of(cell)->machine);
    chart_gauge(line, cell->width, use.total.of[RESOURCE_CPUS], use.used.of[RESOURCE_CPUS],
                ROLE_USED);
}

static const Column columns[] = {
    {"name", "SLOT", ESSENTIAL, FORMAT_HOST, .value = name_value, .show = show_name},
    {"machine", "MACHINE", HIDDEN, FORMAT_HOST, .value = machine_value},
    {"kind", "KIND", ESSENTIAL, FORMAT_TEXT, .value = kind_value, .show = show_kind},
    {"backfill", "BACKFILL", HIDDEN, FORMAT_TEXT, .value = backfill_value},
    {"draining", "DRAINING", HIDDEN, FORMAT_TEXT, .value = draining_value},
    {"state", "STATE", ESSENTIAL, FORMAT_TEXT, .value = state_value, .show = show_state},
    {"activity", "ACTIVITY", HIDDEN, FORMAT_TEXT, .value = activity_value},
    {"cpus", "CPUS", ESSENTIAL, FORMAT_AMOUNT, .value = cpus_value, .show = show_cpus},
    {"memory", "MEMORY", USEFUL, FORMAT_MEMORY, .value = memory_value, .show = show_memory},
    {"gpus", "GPUS", HIDDEN, FORMAT_SPARSE, .value = gpus_value},
    {"resources", "OTHER", USEFUL, FORMAT_TEXT, .value = custom_value, .show = show_custom,
     .snug = 10},
    {"submitter", "USER", ESSENTIAL, FORMAT_USER, .value = submitter_value, .show = show_user,
     .snug = 12},
    {"group", "GROUP", EXTRA, FORMAT_GROUP, .value = group_value, .role = ROLE_MUTED},
    {"job", "JOB", USEFUL, FORMAT_TEXT, .value = job_value},
    {"schedd", "SCHEDD", HIDDEN, FORMAT_HOST, .value = schedd_value},
    {"run_time", "RAN", EXTRA, FORMAT_DURATION, .value = run_time_value},
    {"leaving", "LEAVING", EXTRA, FORMAT_TEXT, .value = leaving_value, .role = ROLE_WARNING},
    {"load", "CORES IN USE", EXTRA, FORMAT_CHART, .show = show_load, .snug = 24},
};

static const Record *record(const Cell *cell)
{
    return cell_slot_record(cell, id_of(cell));
}

static const char *command(const Cell *cell, Action action)
{
    const char *name = name_value(cell).string, *word = quote_argument(cell->arena, name);
    if (action == ACTION_OPEN && cell->row->heading)
        return command_where(cell->arena, "jobs --flat", "machine", name);
    if (action == ACTION_OPEN || action == ACTION_AD)
        return arena_format(cell->arena, "ad %s", word);
    return action == ACTION_WHY ? arena_format(cell->arena, "why %s", word) : NULL;
}

static const RowType slot_rows = {"slot", COLUMNS(columns), .record = record, .command = command};

static void add_machine(Table *table, Id machine, bool flat)
{
    const Pool *pool = table->pool;
    const Machine *host = &pool->machines.at[machine];
    uint32_t heading = 0, top = 0;
    machine_each_slot(id, pool, machine) {
        const Slot *slot = &pool->slots.at[id];
        if (!flat && !heading)
            heading = table_add(table, (Row){hash_string(host->name), slot, .heading = true});
        uint64_t key = hash_mix(hash_string(slot->top_name), slot->child_number);
        bool dynamic = slot->kind == SLOT_DYNAMIC;
        uint32_t added =
            table_add(table, (Row){key, slot, .parent = dynamic && top ? top : heading});
        if (!flat && !dynamic)
            top = added;
    }
}

static bool build(Page *page, Desk *desk, Error *error)
{
    (void)desk, (void)error;
    Table *table = &page_table(page, &slot_rows)->table;
    table->empty = "The pool has no slots.";
    Ids machines = machines_by_name(table->pool);
    vec_each(machine, &machines)
        add_machine(table, *machine, query_is_flat(&page->query));
    vec_free(&machines);
    return true;
}

const View slots_view = {"slots", .build = build, .modest = true};
