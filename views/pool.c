// The pool at a glance: resources, the queue, recent history, a map of machines, and events.
#include <math.h>

#include "core/base/hash.h"
#include "views/chart.h"
#include "views/events.h"
#include "views/format.h"
#include "views/heat.h"
#include "views/resources.h"
#include "views/samples.h"
#include "views/views.h"

enum { TEXT_EVENTS = 10 };

// A resource, or the queue: running jobs are in use.
typedef struct {
    const char *name;
    double total, in_use, idle, stranded, held;
    bool is_memory;
} Meter;

static void show_meter(const Cell *cell, Line *line)
{
    const Meter *meter = cell->data;
    Segment segments[] = {
        {meter->in_use, ROLE_USED, GLYPH_USED},
        {meter->stranded, ROLE_WARNING, GLYPH_LENT},
        {meter->held, ROLE_BAD, GLYPH_LENT},
        {meter->idle, ROLE_FREE, GLYPH_FREE},
    };
    chart_bar(line, cell->width, meter->total, segments, COUNT_OF(segments));
}

static void show_amount(const Cell *cell, Line *line, double amount, Role role)
{
    const Meter *meter = cell->data;
    if (!isnan(amount))
        line_add(line, amount > 0 ? role : ROLE_MUTED,
                 (meter->is_memory ? format_memory : format_amount)(cell->arena, amount));
}

static void show_total(const Cell *cell, Line *line)
{
    show_amount(cell, line, ((const Meter *)cell->data)->total, ROLE_TEXT);
}

static void show_in_use(const Cell *cell, Line *line)
{
    show_amount(cell, line, ((const Meter *)cell->data)->in_use, ROLE_USED);
}

static void show_idle(const Cell *cell, Line *line)
{
    show_amount(cell, line, ((const Meter *)cell->data)->idle, ROLE_TEXT);
}

static void show_stranded(const Cell *cell, Line *line)
{
    show_amount(cell, line, ((const Meter *)cell->data)->stranded, ROLE_WARNING);
}

static const Column meter_columns[] = {
    {"name", "", ESSENTIAL, FORMAT_TEXT, FIELD(Meter, name), .role = ROLE_TITLE},
    {"use", "", ESSENTIAL, FORMAT_CHART, .show = show_meter},
    {"total", "TOTAL", ESSENTIAL, FORMAT_AMOUNT, FIELD(Meter, total), .show = show_total},
    {"in_use", "IN USE", ESSENTIAL, FORMAT_AMOUNT, FIELD(Meter, in_use), .show = show_in_use},
    {"idle", "IDLE", USEFUL, FORMAT_AMOUNT, FIELD(Meter, idle), .show = show_idle},
    {"stranded", "STRANDED", USEFUL, FORMAT_AMOUNT, FIELD(Meter, stranded), .show = show_stranded},
    {"held", "HELD", USEFUL, FORMAT_SPARSE, FIELD(Meter, held), .role = ROLE_BAD},
};

static const RowType meter_rows = {"resource", COLUMNS(meter_columns)};

// The least cores and memory that any idle job asks for.
static Amounts smallest_request(const Pool *pool)
{
    double cpus = INFINITY, memory = INFINITY;
    Eval eval = pool_eval(pool);
    const Job *last = NULL;
    vec_each(job, &pool->jobs) {
        if (job->status != JOB_IDLE || (last && last->ad == job->ad))
            continue;
        cpus = fmin(cpus, value_number_or(eval_in_ad(&eval, job->ad, NAME_RequestCpus), 1));
        memory = fmin(memory, value_number_or(eval_in_ad(&eval, job->ad, NAME_RequestMemory), 1));
        last = job;
    }
    eval_free(&eval);
    return (Amounts){{[RESOURCE_CPUS] = last ? fmax(cpus, 1) : 1,
                      [RESOURCE_MEMORY] = last ? fmax(memory, 1) : 1}};
}

// What is free on slots that are closed, or have too few cores or too little memory for any job.
static double stranded_on(const Pool *pool, Id machine, size_t resource, const Amounts *smallest)
{
    double stranded = 0;
    machine_each_slot(id, pool, machine) {
        const Slot *slot = &pool->slots.at[id];
        const double *has = slot->amounts.of;
        if (!slot_is_claimed(slot) && !slot->backfill &&
            (machine_is_closing(&pool->machines.at[machine]) || slot->state == STATE_OWNER ||
             has[RESOURCE_CPUS] < smallest->of[RESOURCE_CPUS] ||
             has[RESOURCE_MEMORY] < smallest->of[RESOURCE_MEMORY]))
            stranded += has[resource];
    }
    return stranded;
}

static Meter measure_resource(const Pool *pool, const char *label, Name name,
                              const Amounts *smallest)
{
    Meter meter = {label, .held = NAN, .is_memory = name == NAME_Memory};
    for (Id machine = 0; machine < pool->machines.count; machine++) {
        size_t resource = hardware_resource(pool->machines.at[machine].hardware, name);
        if (resource == NO_RESOURCE)
            continue;
        MachineUse use = machine_use(pool, machine);
        meter.total += use.total.of[resource];
        meter.in_use += use.used.of[resource];
        meter.stranded += fmin(use.total.of[resource] - use.used.of[resource],
                               stranded_on(pool, machine, resource, smallest));
    }
    meter.idle = meter.total - meter.in_use - meter.stranded;
    return meter;
}

static Meter measure_queue(const Pool *pool)
{
    Meter meter = {"jobs", .stranded = NAN};
    vec_each(job, &pool->jobs) {
        meter.idle += job->status == JOB_IDLE;
        meter.held += job->status == JOB_HELD;
        meter.in_use += job_is_under_way(job);
    }
    meter.total = meter.in_use + meter.idle + meter.held;
    return meter;
}

static void add_meters(Page *page)
{
    Part *part = page_table(page, &meter_rows);
    Table *table = &part->table;
    part->whole = true;
    const Pool *pool = table->pool;
    Amounts smallest = smallest_request(pool);
    Meter meters[] = {
        measure_resource(pool, "cores", NAME_Cpus, &smallest),
        measure_resource(pool, "memory", NAME_Memory, &smallest),
        measure_resource(pool, "gpus", NAME_GPUs, &smallest),
        measure_queue(pool),
    };
    for (const Meter *meter = meters; meter < meters + COUNT_OF(meters); meter++)
        if (meter->total > 0 || query_is_flat(&page->query))
            table_add(table,
                      (Row){.key = hash_string(meter->name), .data = page_keep(page, meter)});
}

static void add_overview(Page *page, const Desk *desk)
{
    const char *heat = query_option(&page->query, "--heat");
    bool in_console = page->query.medium == MEDIUM_CONSOLE;
    add_meters(page);
    samples_add_sparklines(page, desk->session);
    heat_add_map(page, heat ? !strcmp(heat, "group")
                            : page->model->pool->policy->negotiator->group_count > 1);
    Part *events = events_add_recent(page, desk->session,
                                     in_console ? SESSION_RECENT_EVENTS : TEXT_EVENTS, false);
    if (in_console)
        page->table = &events->table;
}

static bool build(Page *page, Desk *desk, Error *error)
{
    (void)error;
    if (query_option(&page->query, "--history"))
        samples_add_table(page, desk->session);
    else if (query_option(&page->query, "--machines"))
        heat_add_table(page);
    else
        add_overview(page, desk);
    return true;
}

const View pool_view = {"pool", .build = build, .modest = true};
