#include "core/source/live_apply.h"

#include <pwd.h>
#include <time.h>
#include <unistd.h>

#include "core/config/knob.h"
#include "core/source/live.h"
#include "core/source/rollout.h"
#include "core/source/session_guards.h"

bool live_may_apply(const Session *session, Error *error)
{
    if (session->source.kind != SOURCE_POOL)
        return fail(error, "htcondor-restd is read-only; export writes the edits as files");
    if (!session->source.allow_apply)
        return fail(error, "this pool is read-only; start eyrie with --allow-apply, or use export");
    return !session->source.config ||
           fail(error,
                "with --config the plan is not of the policy in force, so it is not applied");
}

static const char *negotiator_name(const Session *session)
{
    return daemon_of_host(session, host_at(session->pool, 0)).name;
}

static const char *user_name(Arena *arena)
{
    const struct passwd *account = getpwuid(getuid());
    const char *name = account ? account->pw_name : arena_format(arena, "uid %u", getuid());
    const char *behind = getenv("SUDO_USER");
    return behind ? arena_format(arena, "%s as %s", behind, name) : arena_string(arena, name);
}

static const char *summarize(const Changes *changes, Arena *arena)
{
    Text text = {0};
    vec_each(change, &changes->list)
        text_format(&text, "%s%s = %s on %s", text.length ? "; " : "", change->name,
                    change->after ? change->after : "(unset)", change->where);
    return text_finish(&text, arena);
}

static JournalEntry *open_entry(const Journal *journal)
{
    vec_each(entry, &journal->entries)
        if (!entry->outcome)
            return entry;
    return NULL;
}

// The last apply on this pool that is neither an undo nor undone; NULL if there is none.
static const JournalEntry *last_standing(const Session *session, const Journal *journal)
{
    Ids undone = {0};
    const JournalEntry *found = NULL;
    for (size_t i = journal->entries.count; !found && i--;) {
        const JournalEntry *entry = &journal->entries.at[i];
        if (!entry->outcome || strcmp(entry->outcome, OUTCOME_APPLIED) != 0 ||
            strcmp(entry->negotiator, negotiator_name(session)) != 0)
            continue;
        if (entry->undoes)
            vec_push(&undone, (uint32_t)entry->undoes);
        else if (!ids_have(&undone, (uint32_t)entry->number))
            found = entry;
    }
    vec_free(&undone);
    return found;
}

static const Plan *plan_afresh(Session *session, Progress *progress, Error *error)
{
    if (!live_refresh(session, progress, error) ||
        !live_need_for_edits(session, &session->staged, error))
        return NULL;
    return live_plan(session, PLAN_DEFAULT_CYCLES, progress, error);
}

static bool prepare(const Session *session, const Journal *journal, Operations *operations,
                    Error *error)
{
    int64_t undoing = session->live->undoing;
    const JournalEntry *last = last_standing(session, journal);
    if (!undoing)
        return rollout_prepare(session, operations, error);
    return last && last->number == undoing
               ? rollout_prepare_undo(session, last, operations, error)
               : fail(error, "there has been another apply since; discard, and undo again");
}

static void note_restarts(Session *session, const Operations *operations)
{
    Arena arena = {0};
    vec_each(machine, &operations->restarts) {
        ToolCommand command = restart_command(session->source.place, *machine);
        const char *line = tool_describe(&command, &arena, NULL);
        changes_note(&session->changes, "Restart it yourself, when you are ready: %s", line);
    }
    arena_free(&arena);
}

static bool put_in_force(Session *session, Journal *journal, const Plan *plan, Error *error)
{
    Live *live = session->live;
    JournalEntry draft = {.time = time(NULL),
                          live->undoing,
                          user_name(&journal->arena),
                          summarize(&plan->changes, &journal->arena),
                          session->source.place,
                          negotiator_name(session),
                          (int64_t)plan_evictions(plan),
                          plan->more_started,
                          &plan->caused};
    JournalEntry *entry = NULL;
    bool ok = prepare(session, journal, &draft.operations, error) &&
              (entry = journal_begin(journal, &draft, error)) &&
              rollout_run(&live->link, journal, entry, error);
    operations_free(&draft.operations);
    if (!ok)
        return false;
    note_restarts(session, &entry->operations);
    scoreboard_open(&live->scoreboard,
                    entry->operations.restarts.count
                        ? NULL
                        : prediction_create(session->pool, plan, entry->number, time(NULL)));
    return true;
}

static bool apply_locked(Session *session, Journal *journal, const Approval *approval,
                         const char *overrides, Progress *progress, Error *error)
{
    if (open_entry(journal))
        return fail(error, "apply %lld was cut short; start eyrie again, which takes it back",
                    (long long)open_entry(journal)->number);
    const Plan *plan = plan_afresh(session, progress, error);
    return plan && approval_holds(approval, session, plan, error) &&
           session_guards_allow(session, overrides, progress, &(bool){false}, error) &&
           (plan = session_plan(session, PLAN_DEFAULT_CYCLES, progress, error)) &&
           put_in_force(session, journal, plan, error);
}

bool live_apply(Session *session, const Approval *approval, const char *overrides,
                Progress *progress, Changes *changes, Error *error)
{
    Journal journal = {0};
    bool ok = live_may_apply(session, error) &&
              journal_open(&journal, &session->live->link, true, error) &&
              apply_locked(session, &journal, approval, overrides, progress, error);
    journal_close(&journal);
    if (!ok)
        return false;
    *changes = session->changes;
    session->changes = (Changes){0};
    session_commit_guards(session, session->version);
    session_discard(session);
    live_refresh(session, progress, NULL);
    return true;
}

// A name can be both a schedd's and a machine's, so the kind serves where there is only one.
static const char *target_of(const Pool *pool, DaemonName who)
{
    size_t count = who.daemon == DAEMON_SCHEDD   ? pool->schedds.count
                   : who.daemon == DAEMON_STARTD ? pool->machines.count
                                                 : 1;
    return count == 1 ? daemon_name(who.daemon) : who.name;
}

static void add_reverse_edit(const Pool *pool, const Operation *done, Edits *edits)
{
    const char *before = done->before ? done->before : "";
    if (done->kind == OPERATION_KNOB)
        edits_add(edits, &(Edit){done->origin ? EDIT_SET : EDIT_UNSET, target_of(pool, done->who),
                                 done->name, .text = done->origin ? before : NULL});
    else if (done->kind == OPERATION_MAP)
        edits_add(edits, &(Edit){EDIT_MAP, .name = done->name, .text = before});
    else if (done->kind == OPERATION_USERPRIO)
        edits_add(edits, &(Edit){operation_userprio_kind(done), .name = done->name,
                                 .number = strtod(before, NULL)});
    else if (done->kind == OPERATION_DRAIN)
        edits_add(edits, &(Edit){EDIT_DRAIN, done->who.name,
                                 .drain = done->before ? DRAIN_GRACEFUL : DRAIN_NONE});
}

static bool stage_reverse(Session *session, const JournalEntry *entry, Error *error)
{
    if (!entry)
        return fail(error, "the journal has no apply to undo");
    Edits edits = {0};
    vec_each(operation, &entry->operations.list)
        add_reverse_edit(session->pool, operation, &edits);
    bool ok = session_stage_all(session, &edits, error);
    edits_free(&edits);
    session->live->undoing = ok ? entry->number : 0;
    return ok;
}

bool live_stage_undo(Session *session, Error *error)
{
    if (session->live->undoing)
        return true;
    if (session->staged.list.count)
        return fail(error, "other edits are staged; discard them first");
    Journal journal = {0};
    bool ok = live_may_apply(session, error) &&
              journal_open(&journal, &session->live->link, false, error) &&
              stage_reverse(session, last_standing(session, &journal), error);
    journal_close(&journal);
    return ok;
}

#define give_notice(live, ...) strings_format(&(live)->notices, &(live)->link.arena, __VA_ARGS__)

// If the lock is taken, the apply is not cut short but under way.
static void take_back_open_entry(Live *live)
{
    Journal journal = {0};
    Error error = {0};
    JournalEntry *entry =
        journal_open(&journal, &live->link, true, NULL) ? open_entry(&journal) : NULL;
    if (entry && rollout_recover(&live->link, &journal, entry, &error))
        give_notice(live, "Apply %lld was cut short, and has been taken back.",
                    (long long)entry->number);
    else if (entry)
        give_notice(live, "Apply %lld was cut short, and could not all be taken back: %s",
                    (long long)entry->number, error.cause);
    error_clear(&error);
    journal_close(&journal);
}

void live_recover(Session *session)
{
    if (session->source.kind != SOURCE_POOL)
        return;
    Live *live = session->live;
    Journal journal = {0};
    const JournalEntry *entry =
        journal_open(&journal, &live->link, false, NULL) ? open_entry(&journal) : NULL;
    if (entry && session->source.allow_apply)
        take_back_open_entry(live);
    else if (entry)
        give_notice(live,
                    "Apply %lld is under way or was cut short; if it was, a start with "
                    "--allow-apply takes it back.",
                    (long long)entry->number);
    journal_close(&journal);
}

void live_record_score(const Session *session, const Score *score)
{
    Journal journal = {0};
    if (journal_open(&journal, &session->live->link, true, NULL))
        journal_score(&journal, score->apply, score->exact + score->alike, score->misses.count,
                      NULL);
    journal_close(&journal);
}
