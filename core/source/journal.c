#include "core/source/journal.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/file.h"
#include "core/base/file_write.h"
#include "core/classad/value_json.h"
#include "core/source/stored.h"

#define FORMAT "eyrie journal"
enum { VERSION = 1 };

static const char *const kind_names[OPERATION_KIND_COUNT] = {
    "file", "map", "check", "set", "userprio", "reconfig", "knob", "drain"};
static const char *const daemon_names[] = {
    [DAEMON_NEGOTIATOR] = "negotiator", [DAEMON_SCHEDD] = "schedd", [DAEMON_STARTD] = "startd"};

const char *local_config_folder(const Link *link, Arena *arena, Error *error)
{
    ToolCommand command = tool_command("condor_config_val", NULL);
    tool_add(&command, "LOCAL_CONFIG_DIR", NULL);
    const char *list = tool_ask(&command, link, arena, error);
    Strings folders = {0};
    string_split(arena, list ? list : "", LIST_SEPARATORS, &folders);
    const char *last = folders.count ? folders.at[folders.count - 1] : NULL;
    vec_free(&folders);
    if (list && !last)
        error_set(error, "this host has no LOCAL_CONFIG_DIR");
    return last;
}

static json_t *operation_json(const Operation *operation)
{
    json_t *json = json_pack("{ss ss}", "kind", kind_names[operation->kind], "daemon",
                             daemon_names[operation->who.daemon]);
    stored_set_text(json, "on", operation->who.name);
    stored_set_text(json, "name", operation->name);
    stored_set_text(json, "before", operation->before);
    stored_set_text(json, "after", operation->after);
    stored_set_text(json, "option", operation->option);
    stored_set_text(json, "origin", operation->origin);
    return json;
}

static bool read_operation(const json_t *json, Operations *operations, Error *error)
{
    Arena *arena = &operations->strings;
    int kind = stored_choice(json, "kind", kind_names, COUNT_OF(kind_names));
    int daemon = stored_choice(json, "daemon", daemon_names, COUNT_OF(daemon_names));
    if (kind < 0 || daemon < 0)
        return fail(error, "an operation has no kind or no daemon");
    Operation operation = {(OperationKind)kind,
                           {(Daemon)daemon, stored_text(json, "on", arena)},
                           stored_text(json, "name", arena),
                           stored_text(json, "before", arena),
                           stored_text(json, "after", arena),
                           stored_text(json, "option", arena),
                           stored_text(json, "origin", arena)};
    vec_push(&operations->list, operation);
    return (operation.who.name &&
            (operation.name || kind == OPERATION_RECONFIG || kind == OPERATION_DRAIN) &&
            (kind != OPERATION_USERPRIO ||
             (operation.option && operation.before && operation.after))) ||
           fail(error, "an operation is incomplete");
}

static int64_t integer_at(const json_t *json, const char *key)
{
    return json_integer_value(json_object_get(json, key));
}

static const char *text_at(const json_t *json, const char *key, Arena *arena)
{
    const char *text = stored_text(json, key, arena);
    return text ? text : "";
}

static bool read_beginning(Journal *journal, const json_t *line, Error *error)
{
    Arena *arena = &journal->arena;
    JournalEntry entry = {integer_at(line, "apply"),           integer_at(line, "time"),
                          integer_at(line, "undoes"),          text_at(line, "user", arena),
                          text_at(line, "summary", arena),     stored_text(line, "pool", arena),
                          text_at(line, "negotiator", arena),  integer_at(line, "evictions"),
                          .starts = integer_at(line, "starts")};
    const json_t *operations = json_object_get(line, "operations");
    bool ok = stored_check(line, FORMAT, VERSION, error) &&
              (entry.number == (int64_t)journal->entries.count + 1 ||
               fail(error, "apply %lld is out of order", (long long)entry.number));
    for (size_t i = 0; ok && i < json_array_size(operations); i++)
        ok = read_operation(json_array_get(operations, i), &entry.operations, error);
    vec_push(&journal->entries, entry);
    return ok;
}

static bool read_line(Journal *journal, const json_t *line, Error *error)
{
    int64_t number = integer_at(line, "apply");
    if (json_object_get(line, "format"))
        return read_beginning(journal, line, error);
    if (number < 1 || number > (int64_t)journal->entries.count)
        return fail(error, "this line belongs to no apply");
    JournalEntry *entry = &journal->entries.at[number - 1];
    if (json_object_get(line, "step")) {
        size_t step = (size_t)integer_at(line, "step"), count = entry->operations.list.count;
        entry->begun = step < count ? step : count;
    } else if (json_object_get(line, "outcome")) {
        entry->outcome = text_at(line, "outcome", &journal->arena);
        entry->cause = stored_text(line, "cause", &journal->arena);
    } else if (json_object_get(line, "agreed")) {
        entry->scored = true;
        entry->agreed = integer_at(line, "agreed");
        entry->missed = integer_at(line, "missed");
    }
    return true;
}

// A last line with no end was cut short by a crash, before anything was done on its word.
static bool read_lines(Journal *journal, Error *error)
{
    char *text = file_read_text(&journal->arena, journal->path, error), *start = text;
    bool ok = text != NULL;
    char *end;
    for (int number = 1; ok && (end = strchr(start, '\n')); number++, start = end + 1) {
        json_error_t problem;
        json_t *line = json_loadb(start, (size_t)(end - start), 0, &problem);
        ok = line ? read_line(journal, line, error) : fail(error, "%s", problem.text);
        json_decref(line);
        if (!ok)
            error_locate(error, journal->path, number);
    }
    return ok &&
           (!journal->locked || !*start || ftruncate(journal->descriptor, start - text) == 0 ||
            fail(error, "cannot mend %s: %s", journal->path, strerror(errno)));
}

static bool take_lock(Journal *journal, Error *error)
{
    if (!file_make_folders(journal->path, error) ||
        ((journal->descriptor =
              open(journal->path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, DEFFILEMODE)) < 0 &&
         !fail(error, "cannot write %s: %s", journal->path, strerror(errno)))) {
        error_prefix(error, "an apply needs its journal, whose folder EYRIE_STATE_DIR can name");
        return false;
    }
    journal->locked = flock(journal->descriptor, LOCK_EX | LOCK_NB) == 0;
    if (journal->locked)
        return true;
    error_set(error, "%s",
              errno == EWOULDBLOCK ? "another eyrie is applying now" : strerror(errno));
    error_locate(error, journal->path, 0);
    close(journal->descriptor);
    return false;
}

// HTCondor does not look into the folders of a config folder.
bool journal_open(Journal *journal, const Link *link, bool lock, Error *error)
{
    const char *given = getenv("EYRIE_STATE_DIR");
    const char *folder = given ? given : local_config_folder(link, &journal->arena, error);
    if (!folder)
        return false;
    journal->path =
        arena_format(&journal->arena, "%s%s/journal.jsonl", folder, given ? "" : "/.eyrie");
    return (!lock || take_lock(journal, error)) &&
           (!file_exists(journal->path) || read_lines(journal, error));
}

void journal_close(Journal *journal)
{
    if (journal->locked)
        close(journal->descriptor);
    vec_each(entry, &journal->entries)
        operations_free(&entry->operations);
    vec_free(&journal->entries);
    arena_free(&journal->arena);
}

// Takes the line. One that is not written whole is taken out again.
static bool append(Journal *journal, json_t *line, Error *error)
{
    char *json = json_dumps(line, JSON_COMPACT), *text = mem_format("%s\n", json);
    off_t size = lseek(journal->descriptor, 0, SEEK_END);
    size_t length = strlen(text);
    errno = ENOSPC;
    bool ok = write(journal->descriptor, text, length) == (ssize_t)length &&
              fsync(journal->descriptor) == 0;
    int problem = errno;
    bool whole = ok || ftruncate(journal->descriptor, size) == 0;
    free(text);
    free(json);
    json_decref(line);
    return ok || fail(error, "cannot write %s: %s%s", journal->path, strerror(problem),
                      whole ? "" : "; its last line is cut short");
}

static json_t *evicted_json(const Events *events)
{
    json_t *jobs = json_array();
    Arena arena = {0};
    vec_each(event, events)
        json_array_append_new(jobs,
                              string_to_json(arena_format(&arena, "%s#%d.%d", event->job.schedd,
                                                          event->job.cluster, event->job.proc)));
    arena_free(&arena);
    return jobs;
}

JournalEntry *journal_begin(Journal *journal, JournalEntry *entry, Error *error)
{
    json_t *line = stored_create(FORMAT, VERSION), *operations = json_array();
    entry->number = (int64_t)journal->entries.count + 1;
    json_object_update_new(line,
                           json_pack("{sI sI sI}", "apply", (json_int_t)entry->number, "time",
                                     (json_int_t)entry->time, "undoes", (json_int_t)entry->undoes));
    stored_set_text(line, "user", entry->user);
    stored_set_text(line, "pool", entry->pool);
    stored_set_text(line, "negotiator", entry->negotiator);
    stored_set_text(line, "summary", entry->summary);
    vec_each(operation, &entry->operations.list)
        json_array_append_new(operations, operation_json(operation));
    json_object_update_new(line,
                           json_pack("{sI sI so so}", "evictions", (json_int_t)entry->evictions,
                                     "starts", (json_int_t)entry->starts, "evicted",
                                     evicted_json(entry->evicted), "operations", operations));
    if (!append(journal, line, error))
        return NULL;
    vec_push(&journal->entries, *entry);
    entry->operations = (Operations){0};
    return &journal->entries.at[entry->number - 1];
}

bool journal_step(Journal *journal, JournalEntry *entry, Error *error)
{
    json_t *line = json_pack("{sI sI}", "apply", (json_int_t)entry->number, "step",
                             (json_int_t)entry->begun + 1);
    bool ok = append(journal, line, error);
    entry->begun += ok;
    return ok;
}

bool journal_end(Journal *journal, JournalEntry *entry, const char *outcome, const char *cause,
                 Error *error)
{
    json_t *line = json_pack("{sI ss}", "apply", (json_int_t)entry->number, "outcome", outcome);
    stored_set_text(line, "cause", cause);
    bool ok = append(journal, line, error);
    entry->outcome = ok ? outcome : NULL;
    return ok;
}

bool journal_score(Journal *journal, int64_t number, size_t agreed, size_t missed, Error *error)
{
    return number > (int64_t)journal->entries.count ||
           append(journal,
                  json_pack("{sI sI sI}", "apply", (json_int_t)number, "agreed", (json_int_t)agreed,
                            "missed", (json_int_t)missed),
                  error);
}
