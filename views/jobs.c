// The queues: one row a job, or folded into batches as condor_q does.
#include "core/base/hash.h"
#include "views/chart.h"
#include "views/format.h"
#include "views/resources.h"
#include "views/views.h"

// Jobs of one submitter that share a batch name or, if they have none, a cluster.
typedef struct {
    const Job *first, *last, *waiting;
    size_t jobs, running, idle, held;
} Batch;

static const RowType batch_rows;

static const Job *job_of(const Cell *cell)
{
    return cell->table->type == &batch_rows ? ((const Batch *)cell->data)->first : cell->data;
}

static Id id_of(const Cell *cell, const Job *job)
{
    return (Id)(job - cell->pool->jobs.at);
}

static const Slot *slot_of(const Cell *cell)
{
    Id slot = job_of(cell)->slot;
    return slot == NO_ID || job_of(cell)->status == JOB_IDLE ? NULL : &cell->pool->slots.at[slot];
}

static Value id_value(const Cell *cell)
{
    return value_string(
        job_key_id(pool_job_key(cell->pool, id_of(cell, job_of(cell))), cell->arena));
}

static Value schedd_value(const Cell *cell)
{
    return value_string(cell->pool->schedds.at[job_of(cell)->schedd].name);
}

static void show_schedd(const Cell *cell, Line *line)
{
    if (cell->pool->schedds.count > 1)
        line_add(line, ROLE_MUTED, format_host(cell->arena, schedd_value(cell).string));
}

static Value submitter_value(const Cell *cell)
{
    Id account = job_of(cell)->account;
    return value_of_text(account == NO_ID ? NULL : cell->pool->accounts.at[account].name);
}

static Value group_value(const Cell *cell)
{
    const NegotiatorPolicy *negotiator = cell->pool->policy->negotiator;
    const char *submitter = value_string_or(submitter_value(cell), "");
    return value_string(negotiator->groups[policy_group_of(negotiator, submitter)].name);
}

static Value status_value(const Cell *cell)
{
    return value_string(job_status_name(job_of(cell)->status));
}

static void show_status(const Cell *cell, Line *line)
{
    JobStatus status = job_of(cell)->status;
    Role role = status == JOB_RUNNING ? ROLE_GOOD : status == JOB_HELD ? ROLE_BAD : ROLE_WARNING;
    line_add(line, role, job_status_name(status));
}

static Value slot_value(const Cell *cell)
{
    if (!slot_of(cell))
        return value_undefined();
    return value_string(slot_key_name(pool_slot_key(cell->pool, job_of(cell)->slot), cell->arena));
}

static Value machine_value(const Cell *cell)
{
    const Slot *slot = slot_of(cell);
    return value_of_text(slot ? cell->pool->machines.at[slot->machine].name : NULL);
}

static Value run_time_value(const Cell *cell)
{
    const Slot *slot = slot_of(cell);
    return slot ? value_integer(slot_run_time(slot, cell->pool->now)) : value_undefined();
}

static Value age_value(const Cell *cell)
{
    int64_t queued = job_of(cell)->queued;
    return queued ? value_integer(cell->pool->now - queued) : value_undefined();
}

static Value gpus_value(const Cell *cell)
{
    return value_of_amount(value_number_or(cell_attribute(cell, NAME_RequestGPUs), 0));
}

static const char *reason_of(const Cell *cell, const Job *job)
{
    if (!job)
        return NULL;
    if (job->status != JOB_HELD) {
        const Reason *reason = reasons_of(cell->table->context, id_of(cell, job));
        return reason ? reason->text : NULL;
    }
    const Record *ad = cell_job_record(cell, id_of(cell, job));
    return job->hold_reason
               ? job->hold_reason
               : value_string_or(eval_attribute(cell->eval, NAME_HoldReason, ad, NULL), "held");
}

// The job that a batch's reason is about.
static const Job *waiting_job(const Cell *cell)
{
    return cell->table->type == &batch_rows ? ((const Batch *)cell->data)->waiting : cell->data;
}

static const char *note(const Cell *cell)
{
    return reason_of(cell, waiting_job(cell));
}

static Value reason_value(const Cell *cell)
{
    return value_of_text(note(cell));
}

static const Column job_columns[] = {
    {"job", "JOB", ESSENTIAL, FORMAT_TEXT, .value = id_value},
    {"schedd", "SCHEDD", EXTRA, FORMAT_HOST, .value = schedd_value, .show = show_schedd},
    {"cluster", "CLUSTER", HIDDEN, FORMAT_AMOUNT, FIELD(Job, cluster)},
    {"proc", "PROC", HIDDEN, FORMAT_AMOUNT, FIELD(Job, proc)},
    {"batch", "BATCH", EXTRA, FORMAT_TEXT, .attribute = NAME_JobBatchName, .snug = 14},
    {"owner", "OWNER", ESSENTIAL, FORMAT_TEXT, .attribute = NAME_Owner},
    {"submitter", "SUBMITTER", HIDDEN, FORMAT_USER, .value = submitter_value},
    {"group", "GROUP", EXTRA, FORMAT_GROUP, .value = group_value, .role = ROLE_MUTED},
    {"status", "STATUS", ESSENTIAL, FORMAT_TEXT, .value = status_value, .show = show_status},
    {"cpus", "CPUS", USEFUL, FORMAT_AMOUNT, .attribute = NAME_RequestCpus},
    {"memory", "MEMORY", EXTRA, FORMAT_MEMORY, .attribute = NAME_RequestMemory},
    {"gpus", "GPUS", EXTRA, FORMAT_SPARSE, .value = gpus_value},
    {"slot", "SLOT", USEFUL, FORMAT_HOST, .value = slot_value},
    {"machine", "MACHINE", HIDDEN, FORMAT_HOST, .value = machine_value},
    {"run_time", "RAN", USEFUL, FORMAT_DURATION, .value = run_time_value},
    {"age", "AGE", EXTRA, FORMAT_DURATION, .value = age_value},
    {"reason", "WAITING BECAUSE", ESSENTIAL, FORMAT_TEXT, .value = reason_value, .snug = 28},
};

static void show_range(const Cell *cell, Line *line)
{
    const Batch *batch = cell->data;
    line_add(line, ROLE_TEXT, id_value(cell).string);
    if (batch->last->cluster != batch->first->cluster)
        line_add(line, ROLE_MUTED, "…");
    else if (batch->last != batch->first)
        line_format(line, ROLE_MUTED, "-%d", batch->last->proc);
}

static void show_progress(const Cell *cell, Line *line)
{
    const Batch *batch = cell->data;
    chart_gauge(line, cell->width, (double)batch->jobs, (double)batch->running, ROLE_USED);
}

static const Column batch_columns[] = {
    {"job", "JOBS", ESSENTIAL, FORMAT_TEXT, .value = id_value, .show = show_range},
    {"schedd", "SCHEDD", EXTRA, FORMAT_HOST, .value = schedd_value, .show = show_schedd},
    {"batch", "BATCH", USEFUL, FORMAT_TEXT, .attribute = NAME_JobBatchName, .snug = 14},
    {"owner", "OWNER", ESSENTIAL, FORMAT_TEXT, .attribute = NAME_Owner},
    {"submitter", "SUBMITTER", HIDDEN, FORMAT_USER, .value = submitter_value},
    {"group", "GROUP", EXTRA, FORMAT_GROUP, .value = group_value, .role = ROLE_MUTED},
    {"running", "RUN", ESSENTIAL, FORMAT_SPARSE, FIELD(Batch, running), .role = ROLE_GOOD},
    {"idle", "IDLE", ESSENTIAL, FORMAT_SPARSE, FIELD(Batch, idle), .role = ROLE_WARNING},
    {"held", "HELD", USEFUL, FORMAT_SPARSE, FIELD(Batch, held), .role = ROLE_BAD},
    {"cpus", "CPUS", EXTRA, FORMAT_AMOUNT, .attribute = NAME_RequestCpus},
    {"memory", "MEMORY", EXTRA, FORMAT_MEMORY, .attribute = NAME_RequestMemory},
    {"gpus", "GPUS", EXTRA, FORMAT_SPARSE, .value = gpus_value},
    {"age", "AGE", EXTRA, FORMAT_DURATION, .value = age_value},
    {"progress", "RUNNING", EXTRA, FORMAT_CHART, .show = show_progress, .snug = 20},
    {"reason", "WAITING BECAUSE", ESSENTIAL, FORMAT_TEXT, .value = reason_value, .snug = 32},
};

static const Record *record(const Cell *cell)
{
    return cell_job_record(cell, id_of(cell, job_of(cell)));
}

static const char *job_command(const Cell *cell, Action action)
{
    if (action == ACTION_OPEN && slot_of(cell))
        return command_where(cell->arena, "slots", "name", slot_value(cell).string);
    if (action != ACTION_OPEN && action != ACTION_AD && action != ACTION_WHY)
        return NULL;
    const Job *job = job_of(cell), *waiting = waiting_job(cell);
    job = action == ACTION_WHY && waiting ? waiting : job;
    return arena_format(
        cell->arena, "%s %s", action == ACTION_WHY ? "why" : "ad",
        job_key_word(cell->pool, pool_job_key(cell->pool, id_of(cell, job)), cell->arena));
}

static const char *batch_command(const Cell *cell, Action action)
{
    if (action != ACTION_OPEN)
        return job_command(cell, action);
    Arena *arena = cell->arena;
    const char *name = value_string_or(cell_attribute(cell, NAME_JobBatchName), NULL);
    Text where = {0};
    if (name)
        text_format(&where, "batch is %s", quote_string(arena, name));
    else
        text_format(&where, "cluster == %d", job_of(cell)->cluster);
    if (job_of(cell)->account != NO_ID)
        text_format(&where, " && submitter == %s",
                    quote_string(arena, submitter_value(cell).string));
    if (cell->pool->schedds.count > 1)
        text_format(&where, " && schedd == %s", quote_string(arena, schedd_value(cell).string));
    return arena_format(arena, "jobs --flat --where %s",
                        shell_quote(arena, text_finish(&where, arena)));
}

static const RowType job_rows = {"job", COLUMNS(job_columns), .record = record,
                                 .command = job_command, .note = note};
static const RowType batch_rows = {"batch", COLUMNS(batch_columns), .record = record,
                                   .command = batch_command, .note = note};

static void batch_add(Batch *batch, const Job *job)
{
    batch->first = batch->first ? batch->first : job;
    batch->last = job;
    batch->jobs++;
    batch->running += job_is_under_way(job);
    batch->idle += job->status == JOB_IDLE;
    batch->held += job->status == JOB_HELD;
    // The first idle job may be about to start; the last tells what holds the batch back.
    if (job->status == JOB_IDLE || (job->status == JOB_HELD && !batch->waiting))
        batch->waiting = job;
}

// Whether the option names a column that single jobs have, and batches do not.
static bool wants_single_jobs(Page *page, const char *option)
{
    const char *keys = query_option(&page->query, option);
    Strings words = {0};
    string_split(&page->arena, keys ? keys : "", LIST_SEPARATORS "+-", &words);
    bool wants = false;
    vec_each(key, &words)
        wants |= row_type_column(&job_rows, *key) && !row_type_column(&batch_rows, *key);
    vec_free(&words);
    return wants;
}

static void fold(Page *page)
{
    if (wants_single_jobs(page, "--columns") || wants_single_jobs(page, "--sort"))
        return;
    Table *jobs = page->table, batches = *jobs;
    batches.type = &batch_rows;
    memset(&batches.rows, 0, sizeof batches.rows);
    Map by_cluster = {0}, by_name = {0};
    Cell cell = cell_open(jobs);
    for (size_t i = 0; i < jobs->rows.count; i++) {
        cell_seek(&cell, i);
        const Job *job = cell.data;
        uint64_t owner = hash_mix(job->schedd, job->account),
                 key = hash_mix(owner, (uint32_t)job->cluster);
        MapEntry *cluster = map_insert(&by_cluster, key, NULL);
        if (!cluster->pointer) {
            const char *name = value_string_or(cell_attribute(&cell, NAME_JobBatchName), NULL);
            MapEntry *batch =
                map_insert(&by_name, name ? hash_mix(owner, hash_string(name)) : key, NULL);
            if (!batch->pointer) {
                batch->pointer = arena_new(&page->arena, Batch, 1);
                table_add(&batches, (Row){.key = batch->key, .data = batch->pointer});
            }
            cluster->pointer = batch->pointer;
        }
        batch_add(cluster->pointer, job);
    }
    cell_close(&cell);
    map_free(&by_cluster);
    map_free(&by_name);
    table_free(jobs);
    *jobs = batches;
}

static int compare_jobs(const void *left, const void *right)
{
    const Job *a = ((const Row *)left)->data, *b = ((const Row *)right)->data;
    if (a->schedd != b->schedd)
        return COMPARE(a->schedd, b->schedd);
    return a->cluster != b->cluster ? COMPARE(a->cluster, b->cluster) : COMPARE(a->proc, b->proc);
}

// A very large pool gets its reasons from the next cycle alone, for speed.
static Reasons *find_reasons(Desk *desk, const Pool *pool, Error *error)
{
    enum { MOST_JOBS_PLANNED_FOR = 50000 };
    if (pool->jobs.count <= MOST_JOBS_PLANNED_FOR) {
        const Inquiry *whole = desk_inquiry(desk, PLAN_DEFAULT_CYCLES, error);
        return whole ? why_all(whole, desk->progress, error) : NULL;
    }
    Inquiry *brief =
        inquiry_create(desk->session->pool, &desk->session->staged, 1, desk->progress, error);
    Reasons *reasons = brief ? why_all(brief, desk->progress, error) : NULL;
    inquiry_free(brief);
    return reasons;
}

static bool build(Page *page, Desk *desk, Error *error)
{
    Model *model = page->model;
    if (!model->reasons)
        model->reasons = find_reasons(desk, model->pool, error);
    if (!model->reasons)
        return false;
    Table *table = &page_table(page, &job_rows)->table;
    table->context = model->reasons;
    const Pool *pool = table->pool;
    table->empty = "The queue is empty.";
    for (Id id = 0; id < pool->jobs.count; id++)
        if (pool->jobs.at[id].status != JOB_GONE)
            table_add(table, (Row){.key = job_key_hash(pool_job_key(pool, id)),
                                   .data = &pool->jobs.at[id]});
    vec_sort(&table->rows, compare_jobs);
    return true;
}

const View jobs_view = {"jobs", .build = build, .fold = fold, .modest = true};
