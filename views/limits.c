// Concurrency limits, which count over the pool, and custom resources, which count on each machine.
#include <math.h>
#include <strings.h>

#include "core/base/hash.h"
#include "core/pool/records.h"
#include "views/chart.h"
#include "views/format.h"
#include "views/resources.h"
#include "views/views.h"

typedef struct {
    const char *name, *scope, *machine;
    double size, staged_size, in_use;
    size_t running, idle;
    const char *holders, *waiters;
    Name request; // of a resource
    Id charger; // a slot whose consumption policy charges the resource to jobs, if `charge` is set
    Name charge;
} LimitRow;

typedef struct {
    Id account;
    size_t jobs;
} Count;

// Jobs by submitter.
typedef Vec(Count) Tally;

static void tally_add(Tally *tally, Id account, size_t jobs)
{
    vec_each(count, tally) {
        if (count->account == account) {
            count->jobs += jobs;
            return;
        }
    }
    if (account != NO_ID)
        vec_push(tally, (Count){account, jobs});
}

static int compare_counts(const void *left, const void *right)
{
    const Count *a = left, *b = right;
    return a->jobs != b->jobs ? COMPARE(b->jobs, a->jobs) : COMPARE(a->account, b->account);
}

// "ann 6, bob 2", or NULL. Frees the tally.
static const char *tally_finish(Tally *tally, Page *page, size_t *total)
{
    const NegotiatorPolicy *negotiator = page->model->pool->policy->negotiator;
    Text text = {0};
    *total = 0;
    vec_sort(tally, compare_counts);
    vec_each(count, tally) {
        const char *name = page->model->pool->accounts.at[count->account].name;
        text_format(&text, "%s%s %zu", text.length ? ", " : "",
                    format_member(&page->arena, name,
                                  negotiator->groups[policy_group_of(negotiator, name)].name),
                    count->jobs);
        *total += count->jobs;
    }
    vec_free(tally);
    return text.length ? text_finish(&text, &page->arena) : NULL;
}

static const char *size_text(Arena *arena, double size)
{
    return isnan(size) ? "none" : format_amount(arena, size);
}

static void show_size(const Cell *cell, Line *line)
{
    const LimitRow *row = cell->data;
    show_change(line, size_text(cell->arena, row->size), size_text(cell->arena, row->staged_size));
}

static void show_name(const Cell *cell, Line *line)
{
    const LimitRow *row = cell->data;
    line_add(line, ROLE_TEXT,
             cell->row->parent ? format_host(cell->arena, row->machine) : row->name);
}

static void show_use(const Cell *cell, Line *line)
{
    const LimitRow *row = cell->data;
    if (!isnan(row->size))
        chart_gauge(line, cell->width, fmax(row->size, row->in_use), row->in_use,
                    row->in_use >= row->size && row->idle ? ROLE_WARNING : ROLE_USED);
}

static const Column columns[] = {
    {"name", "LIMIT", ESSENTIAL, FORMAT_TEXT, FIELD(LimitRow, name), .show = show_name},
    {"scope", "PER", EXTRA, FORMAT_TEXT, FIELD(LimitRow, scope), .role = ROLE_MUTED},
    {"machine", "MACHINE", HIDDEN, FORMAT_HOST, FIELD(LimitRow, machine)},
    {"size", "SIZE", ESSENTIAL, FORMAT_AMOUNT, FIELD(LimitRow, size), .show = show_size},
    {"in_use", "IN USE", ESSENTIAL, FORMAT_AMOUNT, FIELD(LimitRow, in_use)},
    {"use", "", USEFUL, FORMAT_CHART, .show = show_use, .snug = 40},
    {"running", "RUN", EXTRA, FORMAT_SPARSE, FIELD(LimitRow, running), .role = ROLE_GOOD},
    {"idle", "IDLE", EXTRA, FORMAT_SPARSE, FIELD(LimitRow, idle), .role = ROLE_WARNING},
    {"holders", "HELD BY", ESSENTIAL, FORMAT_TEXT, FIELD(LimitRow, holders), .snug = 18},
    {"waiters", "WANTED BY", ESSENTIAL, FORMAT_TEXT, FIELD(LimitRow, waiters), .snug = 18},
};

static const char *jobs_condition(Arena *arena, const LimitRow *row)
{
    if (!row->request) {
        const char *pattern = arena_format(arena, "(^|[ ,])\\Q%s\\E($|[ ,:])", row->name);
        return arena_format(arena, "regexp(%s, ConcurrencyLimits, \"i\")",
                            quote_string(arena, pattern));
    }
    if (!row->machine)
        return arena_format(arena, "%s > 0", name_text(row->request));
    return arena_format(arena, "%s > 0 && machine == %s", name_text(row->request),
                        quote_string(arena, row->machine));
}

static const char *command(const Cell *cell, Action action)
{
    const LimitRow *row = cell->data;
    Arena *arena = cell->arena;
    if (action == ACTION_OPEN)
        return arena_format(arena, "jobs --where %s",
                            shell_quote(arena, jobs_condition(arena, row)));
    if (row->request)
        return NULL;
    return command_on_knob(
        arena, action, "negotiator", arena_format(arena, "%s_LIMIT", row->name),
        isnan(row->staged_size) ? "" : arena_format(arena, "%.15g", row->staged_size));
}

static const RowType limit_rows = {"limit", COLUMNS(columns), .command = command};

// Jobs in a row that share an ad and a status: one speaks for them all.
typedef struct {
    const Job *job;
    size_t count;
} Run;

typedef Vec(Run) Runs;

static Runs runs_of(const Pool *pool)
{
    Runs runs = {0};
    vec_each(job, &pool->jobs) {
        Run *last = runs.count ? &runs.at[runs.count - 1] : NULL;
        if (last && last->job->ad == job->ad && last->job->status == job->status)
            last->count++;
        else if (job->status == JOB_IDLE || job->status == JOB_RUNNING)
            vec_push(&runs, (Run){job, 1});
    }
    return runs;
}

static bool names_limit(const char *limits, const char *name)
{
    size_t length = strlen(name);
    for (const char *item = limits; *item; item += strcspn(item, LIST_SEPARATORS)) {
        item += strspn(item, LIST_SEPARATORS);
        if (strcspn(item, LIST_SEPARATORS ":") == length && !strncasecmp(item, name, length))
            return true;
    }
    return false;
}

static bool is_charged(const Pool *pool, Eval *eval, const LimitRow *row, const Job *job)
{
    const Value *charge =
        row->charge ? ad_find(pool->slots.at[row->charger].ad, row->charge) : NULL;
    if (!charge || charge->type != VALUE_EXPR)
        return false;
    SlotRecord slot = slot_record_internal(pool, row->charger, eval);
    JobRecord asker = job_record(pool, (Id)(job - pool->jobs.at));
    return value_is_true(eval_expr(eval, charge->expr, &slot.record, &asker.record));
}

static void count_users(Page *page, const Runs *runs, LimitRow *row)
{
    const Pool *pool = page->model->pool;
    Eval eval = pool_eval(pool);
    Tally holders = {0}, waiters = {0};
    vec_each(run, runs) {
        if (row->request && run->job->status != JOB_IDLE)
            continue; // the slots tell who holds a resource
        Value asked =
            eval_in_ad(&eval, run->job->ad, row->request ? row->request : NAME_ConcurrencyLimits);
        if (row->request ? value_is_true(asked) || is_charged(pool, &eval, row, run->job)
                         : names_limit(value_string_or(asked, ""), row->name))
            tally_add(run->job->status == JOB_IDLE ? &waiters : &holders, run->job->account,
                      run->count);
        arena_clear(&eval.scratch);
    }
    eval_free(&eval);
    row->holders = tally_finish(&holders, page, &row->running);
    row->waiters = tally_finish(&waiters, page, &row->idle);
}

static void add_pool_limits(Page *page, const Runs *runs, const NegotiatorPolicy *staged)
{
    vec_each(limit, &model_census(page->model)->limits) {
        // HTCondor's default size is so large as to be no limit.
        double unlimited = 1e6, edited = policy_limit(staged, limit->name, NULL);
        LimitRow row = {.name = limit->name, .scope = "pool", .in_use = limit->in_use};
        row.size = limit->configured || limit->size < unlimited ? limit->size : NAN;
        row.staged_size = edited == limit->size ? row.size : edited;
        count_users(page, runs, &row);
        table_add(page->table, (Row){.key = hash_string(row.name), .data = page_keep(page, &row)});
    }
}

static LimitRow machine_row(Page *page, Id machine, size_t resource, const LimitRow *whole,
                            Tally *all_holders)
{
    const Pool *pool = page->model->pool;
    MachineUse use = machine_use(pool, machine);
    LimitRow row = {whole->name, "machine", pool->machines.at[machine].name,
                    .request = whole->request};
    row.size = row.staged_size = use.total.of[resource];
    row.in_use = use.used.of[resource];
    Tally holders = {0};
    machine_each_slot(id, pool, machine) {
        const Slot *slot = &pool->slots.at[id];
        if (slot_is_claimed(slot) && slot->amounts.of[resource] > 0) {
            tally_add(&holders, slot->claim.account, 1);
            tally_add(all_holders, slot->claim.account, 1);
        }
    }
    row.holders = tally_finish(&holders, page, &row.running);
    return row;
}

// The sum over the pool comes first, and then each machine's.
static void add_resource(Page *page, const Runs *runs, const Ids *machines,
                         const Resource *resource)
{
    const Pool *pool = page->model->pool;
    Name name = resource->names[FORM_PLAIN];
    LimitRow *whole = arena_new(&page->arena, LimitRow, 1);
    *whole = (LimitRow){name_text(name), "machines", .request = resource->names[FORM_REQUEST]};
    uint32_t parent = 0;
    Tally holders = {0};
    vec_each(machine, machines) {
        size_t index = hardware_resource(pool->machines.at[*machine].hardware, name);
        LimitRow row = index == NO_RESOURCE ? (LimitRow){0}
                                            : machine_row(page, *machine, index, whole, &holders);
        if (row.size <= 0)
            continue;
        Id slot = pool->machines.at[*machine].first_slot;
        if (!whole->charge && ad_find(pool->slots.at[slot].ad, resource->names[FORM_CONSUMPTION])) {
            whole->charge = resource->names[FORM_CONSUMPTION];
            whole->charger = slot;
        }
        if (!parent)
            parent = table_add(page->table, (Row){.key = name, .data = whole});
        whole->staged_size = whole->size += row.size;
        whole->in_use += row.in_use;
        table_add(page->table, (Row){hash_mix(name, *machine), page_keep(page, &row),
                                     .parent = query_is_flat(&page->query) ? 0 : parent});
    }
    if (parent)
        count_users(page, runs, whole);
    whole->holders = tally_finish(&holders, page, &whole->running);
}

static bool build(Page *page, Desk *desk, Error *error)
{
    (void)error;
    const Pool *pool = page->model->pool;
    page_table(page, &limit_rows)->table.empty =
        "The pool has no concurrency limit and no custom resource.";
    Runs runs = runs_of(pool);
    Ids machines = machines_by_name(pool);
    Map seen = {0};
    add_pool_limits(page, &runs, desk_edited_pool(desk)->policy->negotiator);
    vec_each(machine, &machines) {
        const Hardware *hardware = pool->machines.at[*machine].hardware;
        for (size_t i = FIRST_CUSTOM_RESOURCE; i < hardware->resource_count; i++) {
            bool is_new;
            map_insert(&seen, hardware->resources[i].names[FORM_PLAIN], &is_new);
            if (is_new)
                add_resource(page, &runs, &machines, &hardware->resources[i]);
        }
    }
    map_free(&seen);
    vec_free(&machines);
    vec_free(&runs);
    return true;
}

const View limits_view = {"limits", .build = build, .modest = true};
