#include "core/submit/description.h"

#include <inttypes.h>
#include <strings.h>
#include <time.h>

#include "core/submit/maker.h"
#include "core/submit/policy.h"
#include "core/submit/queue_statement.h"

typedef struct {
    Description *description;
    SubmitRun *run;
    MacroTable keywords, defaults;
    MacroSource macros;
    const char *executable; // raw, as the present cluster has it
    bool has_queued;
    size_t job_count;
    int64_t row, step;
    JobKind kind;
    Ids requests;
    Map procs; // by the hash of their changes
} Reader;

// The macros that move as procs are queued.
static const char *counter(const Reader *reader, const char *name)
{
    SubmitRun *run = reader->run;
    bool is_step = strcasecmp(name, "Step") == 0;
    if (is_step || strcasecmp(name, "Process") == 0 || strcasecmp(name, "ProcId") == 0) {
        run->varies = true;
        return submit_format(run, "%" PRId64, is_step ? reader->step : run->proc);
    }
    if (strcasecmp(name, "Row") == 0 || strcasecmp(name, "ItemIndex") == 0)
        return submit_format(run, "%" PRId64, reader->row);
    if (strcasecmp(name, "Cluster") == 0 || strcasecmp(name, "ClusterId") == 0)
        return submit_format(run, "%d", run->cluster);
    if (strcasecmp(name, "Node") == 0)
        return reader->kind.universe == UNIVERSE_PARALLEL ? "#pArAlLeLnOdE#" : "";
    return NULL;
}

static const char *lookup(const void *context, const char *name)
{
    const Reader *reader = context;
    const Macro *macro = macro_table_find(&reader->keywords, name);
    if (!macro)
        macro = macro_table_find(&reader->defaults, name);
    return macro ? submit_watch_macro(reader->run, macro->raw) : counter(reader, name);
}

static void set_default(Reader *reader, const char *name, const char *raw)
{
    macro_table_set(&reader->defaults, (Macro){.name = name, .raw = raw ? raw : ""});
}

static void set_defaults(Reader *reader)
{
    static const char *const KNOBS[] = {"ARCH", "OPSYS", "OPSYSANDVER", "OPSYSMAJORVER",
                                        "OPSYSVER"};
    SubmitRun *run = reader->run;
    for (size_t i = 0; i < COUNT_OF(KNOBS); i++)
        set_default(reader, KNOBS[i],
                    config_value(run->policy->config, DAEMON_NONE, KNOBS[i], &run->eval.scratch));
    set_default(reader, "IsLinux", "1");
    set_default(reader, "IsWindows", "0");
    set_default(reader, "JobId", "$(ClusterId).$(ProcId)");
    set_default(reader, "Request_CPUs", "$(RequestCPUs)");
    set_default(reader, "Request_Memory", "$(RequestMemory)");
    set_default(reader, "SUBMIT_FILE", run->submission->path);
    set_default(reader, "SUBMIT_TIME", submit_format(run, "%" PRId64, run->submission->now));
    struct tm date = {0};
    gmtime_r(&(time_t){run->submission->now}, &date);
    set_default(reader, "Year", submit_format(run, "%d", date.tm_year + 1900));
    set_default(reader, "Month", submit_format(run, "%02d", date.tm_mon + 1));
    set_default(reader, "Day", submit_format(run, "%02d", date.tm_mday));
}

static Cluster *last_cluster(const Reader *reader)
{
    return &reader->description->clusters.at[reader->description->clusters.count - 1];
}

// A new cluster's ad starts from the previous one's, as in condor_submit.
static void choose_cluster(Reader *reader)
{
    const Macro *macro = macro_table_find(&reader->keywords, "executable");
    const char *executable = macro ? macro->raw : "";
    if (reader->executable && strcmp(executable, reader->executable) == 0)
        return;
    const Ad *previous = reader->executable ? last_cluster(reader)->ad : NULL;
    vec_push(&reader->description->clusters, (Cluster){.ad = previous});
    reader->executable = executable;
}

static const Proc *shared_proc(Reader *reader, const Attributes *changes, uint64_t hash)
{
    MapEntry *entry = map_insert(&reader->procs, hash, NULL);
    if (!entry->pointer) {
        Arena *arena = &reader->description->arena;
        Proc proc = {arena_copy(arena, changes->at, changes->count, sizeof *changes->at),
                     changes->count};
        entry->pointer = arena_copy(arena, &proc, 1, sizeof proc);
    }
    return entry->pointer;
}

static const Proc *build_proc(Reader *reader, Error *error)
{
    SubmitRun *run = reader->run;
    Cluster *cluster = last_cluster(reader);
    submit_begin_proc(run, run->submission->cluster + (int)reader->description->clusters.count - 1,
                      (int)cluster->procs.count);
    Maker maker = {.ad = job_ad_begin(run, cluster->ad),
                   .run = run,
                   .keywords = &reader->keywords,
                   .macros = reader->macros,
                   .kind = &reader->kind,
                   .requests = &reader->requests,
                   .error = error};
    bool built = maker_build(&maker) && submit_check_size(run, error);
    Attributes changes = {0};
    uint64_t hash = 0;
    if (run->proc == 0) {
        cluster->ad = job_ad_finish(&maker.ad);
        run->varies = true; // the next proc starts from this one's attributes
    } else {
        hash = job_ad_changes(&maker.ad, &changes);
        job_ad_discard(&maker.ad);
    }
    const Proc *proc = built ? shared_proc(reader, &changes, hash) : NULL;
    vec_free(&changes);
    return proc;
}

static void set_variable(Reader *reader, const char *name, const char *value,
                         const Statement *statement)
{
    macro_table_set(&reader->keywords, (Macro){name, value, statement->file, statement->line});
}

static void set_item(Reader *reader, const QueueStatement *queue, const Statement *statement)
{
    const char *item = queue->items.at[reader->row];
    if (!*item) {
        if (queue->variables.count)
            submit_warn(reader->run,
                        "A blank line among the items queues the item before it again.");
        return;
    }
    Strings fields = {0};
    queue_statement_fields(queue, item, &reader->run->eval.scratch, &fields);
    for (size_t i = 0; i < fields.count; i++)
        set_variable(reader, queue->variables.at[i], fields.at[i], statement);
    vec_free(&fields);
}

static bool queue_item(Reader *reader, const QueueStatement *queue, Error *error)
{
    const Proc *proc = NULL;
    for (reader->step = 0; reader->step < queue->count; reader->step++) {
        if (!proc || reader->run->varies)
            proc = build_proc(reader, error);
        if (!proc)
            return false;
        vec_push(&last_cluster(reader)->procs, proc);
    }
    return true;
}

// With these the schedd makes procs as they are needed, and its limits only slow it down.
static bool materializes_late(const Reader *reader)
{
    static const char *const KEYWORDS[] = {"max_materialize", "max_idle", "materialize_max_idle"};
    for (size_t i = 0; i < COUNT_OF(KEYWORDS); i++)
        if (macro_table_find(&reader->keywords, KEYWORDS[i]))
            return true;
    return false;
}

static bool admit(Reader *reader, size_t count, Error *error)
{
    SubmitRun *run = reader->run;
    reader->job_count += count;
    const char *limit =
        submit_policy_limit_exceeded(run->policy, run->submission, reader->job_count);
    if (!materializes_late(reader) && limit)
        return refuse(run, error, "Number of submitted jobs would exceed %s", limit);
    return reader->job_count <= JOB_LIMIT ||
           fail(error, "more jobs than the limit of %d", JOB_LIMIT);
}

static bool queue_items(Reader *reader, const QueueStatement *queue, const Statement *statement,
                        Error *error)
{
    if (queue->first >= queue->end)
        return true;
    int64_t rows = (queue->end - queue->first - 1) / queue->stride + 1;
    if (!admit(reader, (size_t)(rows * queue->count), error))
        return false;
    choose_cluster(reader);
    if (!queue->variables.count)
        set_variable(reader, "Item", "", statement);
    for (reader->row = queue->first; reader->row < queue->end; reader->row += queue->stride) {
        set_item(reader, queue, statement);
        if (!queue_item(reader, queue, error))
            return false;
    }
    vec_each(variable, &queue->variables)
        set_variable(reader, *variable, "<Queue_item>", statement); // as condor_submit leaves it
    return true;
}

static bool read_queue(void *context, const Statement *statement, Error *error)
{
    Reader *reader = context;
    const char *arguments = queue_statement_arguments(statement->text);
    if (string_has_prefix_nocase(statement->text, "use "))
        return fail(error, "submit templates are not supported; write out the template's lines");
    if (!arguments)
        return fail(error, "expected NAME = VALUE or a queue statement");
    reader->has_queued = true;
    QueueStatement queue = {0};
    arguments = macro_expand(&reader->macros, arguments, &queue.arena, error);
    bool queued = arguments &&
                  queue_statement_read(&queue, reader->run, arguments, statement, error) &&
                  queue_items(reader, &queue, statement, error);
    queue_statement_free(&queue);
    return queued;
}

static bool assign(void *context, const Statement *statement, Error *error)
{
    Reader *reader = context;
    return macro_table_assign(&reader->keywords, statement, error);
}

static void omit(void *context, const char *sentence)
{
    const Reader *reader = context;
    submit_warn(reader->run, "%s", sentence);
}

bool description_read(Description *description, SubmitRun *run, Error *error)
{
    const char *path = run->submission->path;
    Reader reader = {.description = description, .run = run};
    reader.macros = (MacroSource){.lookup = lookup, .context = &reader, .tally = &run->tally};
    set_defaults(&reader);
    StatementHandler handler = {.macros = reader.macros,
                                .context = &reader,
                                .submit_syntax = true,
                                .assign = assign,
                                .other = read_queue,
                                .omit = omit};
    bool read = statements_read_file(&handler, path, error);
    if (read && !reader.has_queued)
        read = read_queue(&reader, &(Statement){.text = "queue", .file = path}, error);
    if (!read)
        error_locate(error, path, 0);
    macro_table_free(&reader.keywords);
    macro_table_free(&reader.defaults);
    vec_free(&reader.requests);
    map_free(&reader.procs);
    return read;
}

void description_free(Description *description)
{
    vec_each(cluster, &description->clusters)
        vec_free(&cluster->procs);
    vec_free(&description->clusters);
    arena_free(&description->arena);
}
