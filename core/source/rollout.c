#include "core/source/rollout.h"

#include "core/base/file.h"
#include "core/base/file_write.h"
#include "core/source/probe.h"

// What someone else has written meanwhile is never lost.
static bool replace_file(const Operation *file, Arena *arena, Error *error)
{
    const char *text = NULL;
    if (file_exists(file->name) && !(text = file_read_verbatim(arena, file->name, error)))
        return false;
    if (string_same(text, file->after))
        return true;
    if (!string_same(text, file->before))
        return fail(error, "someone else has changed %s", file->name);
    return file->after ? file_replace(file->name, file->after, error)
                       : file_remove(file->name, error);
}

static bool carry_out(const Link *link, const Operation *operation, Error *error)
{
    OperationKind kind = operation->kind;
    if (kind == OPERATION_CHECK || kind == OPERATION_KNOB)
        return probe_expect_knob(link, operation, kind == OPERATION_KNOB ? IN_DAEMON : IN_FILES,
                                 error);
    Arena arena = {0};
    bool ok;
    if (kind == OPERATION_FILE || kind == OPERATION_MAP) {
        ok = replace_file(operation, &arena, error);
    } else {
        ToolCommand command = operation_command(operation, link->place, &arena);
        ok = tool_run(&command, link, NULL, NULL, error) &&
             (kind != OPERATION_USERPRIO || probe_expect_account(link, operation, error));
    }
    arena_free(&arena);
    return ok;
}

static bool was_reconfigured(const JournalEntry *entry, DaemonName who)
{
    for (size_t i = 0; i < entry->begun; i++) {
        const Operation *done = &entry->operations.list.at[i];
        if (done->kind == OPERATION_RECONFIG && done->who.daemon == who.daemon &&
            strcmp(done->who.name, who.name) == 0)
            return true;
    }
    return false;
}

// The order is the same as forwards, since a reconfig has to follow the files that it reads.
// If the last command that was begun `was_refused`, its reverse may well be refused too.
static bool take_back(const Link *link, const JournalEntry *entry, bool was_refused, Error *error)
{
    Text remains = {0};
    for (size_t i = 0; i < entry->operations.list.count; i++) {
        Operation reversed = operation_reversed(entry->operations.list.at[i]);
        bool is_file = reversed.kind == OPERATION_FILE || reversed.kind == OPERATION_MAP;
        bool excused =
            was_refused && i + 1 == entry->begun && !is_file && reversed.kind != OPERATION_KNOB;
        Error problem = {0};
        if ((reversed.kind == OPERATION_KNOB
                 ? was_reconfigured(entry, reversed.who)
                 : i < entry->begun && reversed.kind != OPERATION_CHECK) &&
            !carry_out(link, &reversed, &problem) && !excused)
            text_format(&remains, "%s%s", remains.length ? "; " : "", problem.cause);
        error_clear(&problem);
    }
    bool ok = !remains.length || fail(error, "%s", text_string(&remains));
    text_free(&remains);
    return ok;
}

bool rollout_run(const Link *link, Journal *journal, JournalEntry *entry, Error *error)
{
    Error cause = {0}, remains = {0};
    bool refused = false;
    while (!refused && entry->begun < entry->operations.list.count &&
           journal_step(journal, entry, &cause))
        refused = !carry_out(link, &entry->operations.list.at[entry->begun - 1], &cause);
    if (!cause.cause && journal_end(journal, entry, OUTCOME_APPLIED, NULL, &cause))
        return true;
    if (take_back(link, entry, refused, &remains)) {
        journal_end(journal, entry, OUTCOME_ROLLED_BACK, cause.cause, NULL);
        error_set(error, "%s. The apply was rolled back", cause.cause);
    } else {
        error_set(error,
                  "%s. The roll-back FAILED (%s); the next start with --allow-apply tries again",
                  cause.cause, remains.cause);
    }
    error_clear(&cause);
    error_clear(&remains);
    return false;
}

bool rollout_recover(const Link *link, Journal *journal, JournalEntry *entry, Error *error)
{
    Link of_then = *link;
    of_then.place = entry->pool;
    Error remains = {0};
    bool whole = take_back(&of_then, entry, false, &remains);
    bool ok = journal_end(journal, entry, whole ? OUTCOME_ROLLED_BACK : OUTCOME_PARTLY_ROLLED_BACK,
                          whole ? "it was cut short" : remains.cause, error) &&
              (whole || fail(error, "%s", remains.cause));
    error_clear(&remains);
    return ok;
}
