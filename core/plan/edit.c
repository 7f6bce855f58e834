// Makes edits, and takes them back. Config comes first, so that imagined jobs meet the new policy.
#include "core/plan/edit_parts.h"
#include "core/plan/submission.h"
#include "core/pool/records.h"

static bool is_userprio(const Edit *edit)
{
    return edit->kind >= EDIT_FACTOR && edit->kind <= EDIT_CEILING;
}

// A submitter of that user, in any group, as an example of a whole name.
static const char *submitter_of_user(const Pool *pool, const char *user)
{
    size_t length = strlen(user);
    vec_each(account, &pool->accounts) {
        const char *name = account->name;
        size_t end = strcspn(name, "@");
        if (end >= length && strncmp(name + end - length, user, length) == 0 &&
            (end == length || name[end - length - 1] == '.'))
            return name;
    }
    return NULL;
}

// "ann" will do for "ann@example.org", where only one submitter could be meant.
static Id find_account(Editor *editor, const char *name)
{
    Pool *pool = editor->pool;
    Id found = pool_find_account(pool, name);
    size_t length = strlen(name), matches = 0;
    if (found == NO_ID && strchr(name, '@')) {
        changes_note(editor->changes, "The accountant has no record of %s; one is made.", name);
        return pool_account(pool, name);
    }
    for (Id id = 0; !strchr(name, '@') && id < pool->accounts.count; id++) {
        const char *account = pool->accounts.at[id].name;
        if (strncmp(account, name, length) == 0 && account[length] == '@') {
            found = id;
            matches++;
        }
    }
    if (found != NO_ID && matches <= 1)
        return found;
    const char *example = submitter_of_user(pool, name);
    error_set(editor->error, "give the submitter's whole name, as in %s%s",
              example ? example : name, example ? "" : "@DOMAIN");
    return NO_ID;
}

static double account_setting(const Pool *pool, const Account *account, EditKind kind)
{
    if (kind == EDIT_FACTOR)
        return policy_factor(pool->policy->negotiator, account);
    return kind == EDIT_PRIORITY ? account->real_priority
           : kind == EDIT_FLOOR  ? account->floor
                                 : account->ceiling;
}

static void set_account(Account *account, EditKind kind, double number)
{
    if (kind == EDIT_FACTOR)
        account->factor = number < 1 ? 1 : number;
    else if (kind == EDIT_PRIORITY)
        account->real_priority = number < BEST_PRIORITY ? BEST_PRIORITY : number;
    else if (kind == EDIT_FLOOR)
        account->floor = (int)whole_number(number);
    else
        account->ceiling = number < 0 ? -1 : (int)whole_number(number);
}

static bool edit_account(Editor *editor, const Edit *edit)
{
    static const char *const names[] = {[EDIT_FACTOR] = "factor",
                                        [EDIT_PRIORITY] = "real priority",
                                        [EDIT_FLOOR] = "floor",
                                        [EDIT_CEILING] = "ceiling"};
    Id id = find_account(editor, edit->name);
    if (id == NO_ID)
        return false;
    Account *account = &editor->pool->accounts.at[id];
    Arena *arena = &editor->changes->strings;
    double before = account_setting(editor->pool, account, edit->kind);
    set_account(account, edit->kind, edit->number);
    double after = account_setting(editor->pool, account, edit->kind);
    changes_add(editor->changes,
                &(Change){arena_format(arena, "%s of %s", names[edit->kind], account->name),
                          before < 0 ? NULL : arena_format(arena, "%.8g", before),
                          after < 0 ? NULL : arena_format(arena, "%.8g", after), "negotiator",
                          NULL});
    return true;
}

static bool drain(Editor *editor, Engine *engine, const Edit *edit)
{
    static const char *const names[] = {NULL, "graceful", "quick", "fast"};
    Pool *pool = editor->pool;
    Change change = {.name = "drain", .after = names[edit->drain]};
    size_t count = 0, matches = 0;
    for (Id id = 0; id < pool->machines.count; id++) {
        const Machine *machine = &pool->machines.at[id];
        if (!host_is_target(pool, (Host){DAEMON_STARTD, id}, edit->target))
            continue;
        matches++;
        if (!machine->drain == !edit->drain) {
            changes_note(editor->changes, "%s is %s.", machine->name,
                         machine->drain ? "draining already" : "not draining");
            continue;
        }
        change.before = names[machine->drain];
        change.where = count++ ? arena_format(&editor->changes->strings, "%zu machines", count)
                               : machine->name;
        engine_drain(engine, id, edit->drain);
    }
    if (count)
        changes_add(editor->changes, &change);
    return matches || fail(editor->error, "no machine is named %s", edit->target);
}

static Id find_schedd(Editor *editor, const char *target)
{
    for (Id id = 0; id < editor->pool->schedds.count; id++)
        if (!target || host_is_target(editor->pool, (Host){DAEMON_SCHEDD, id}, target))
            return id;
    error_set(editor->error, "the pool has no schedd%s%s", target ? " named " : "",
              target ? target : "");
    return NO_ID;
}

static bool submit(Editor *editor, const Edit *edit)
{
    Pool *pool = editor->pool;
    Id schedd = find_schedd(editor, edit->target);
    if (schedd == NO_ID)
        return false;
    Arena *arena = &editor->changes->strings;
    size_t before = pool->jobs.count;
    Strings warnings = {0};
    Error error = {0};
    SubmitOutcome outcome = pool_submit(pool, schedd, edit->name, edit->text, &warnings, &error);
    Change change = {arena_format(arena, "submit %s", path_base(edit->name)), .after = "refused",
                     .where = host_name(pool, (Host){DAEMON_SCHEDD, schedd})};
    if (outcome == SUBMIT_REFUSED)
        changes_note(editor->changes, "The schedd refuses %s: %s", path_base(edit->name),
                     error.cause);
    else if (outcome == SUBMIT_BAD_FILE)
        error_copy(editor->error, &error);
    else if (pool->jobs.count > before)
        change.after =
            arena_format(arena, "%zu of %s's jobs, as cluster %d", pool->jobs.count - before,
                         edit->text, pool->jobs.at[before].cluster);
    changes_add(editor->changes, &change);
    vec_each(warning, &warnings)
        changes_note(editor->changes, "%s", *warning);
    vec_free(&warnings);
    error_clear(&error);
    return outcome != SUBMIT_BAD_FILE;
}

bool edits_make(const Edits *edits, Pool *pool, const EngineOptions *options, Changes *changes,
                Error *error)
{
    Editor editor = {pool, options, changes, error};
    if (!edits->list.count)
        return true;
    bool ok = edit_configs(&editor, edits);
    vec_each(edit, &edits->list) {
        if (ok && is_userprio(edit))
            ok = edit_account(&editor, edit);
        else if (ok && edit->kind == EDIT_SUBMIT)
            ok = submit(&editor, edit);
    }
    Engine *engine = NULL;
    vec_each(edit, &edits->list) {
        if (!ok || edit->kind != EDIT_DRAIN)
            continue;
        engine = engine ? engine : engine_create(pool, options);
        ok = drain(&editor, engine, edit);
    }
    if (engine)
        engine_free(engine);
    return ok;
}

typedef struct {
    const Pool *before, *pool;
} Reversal;

static bool choose_earlier(void *context, Host host, const Config **old, const Config **chosen)
{
    const Reversal *reversal = context;
    if (host_policy(reversal->before->policy, host)->config !=
        host_policy(reversal->pool->policy, host)->config) {
        *old = host_config(reversal->pool, host);
        *chosen = host_config(reversal->before, host);
    }
    return true;
}

static void restore_account(Editor *editor, const Pool *before, const Edit *edit)
{
    Id id = find_account(editor, edit->name);
    if (id == NO_ID)
        return;
    Account *account = &editor->pool->accounts.at[id];
    Account fresh = {account->name, BEST_PRIORITY, .ceiling = -1};
    const Account *earlier = id < before->accounts.count ? &before->accounts.at[id] : &fresh;
    set_account(account, edit->kind, account_setting(before, earlier, edit->kind));
}

// The clusters that the edits submitted lie between the two pools' next numbers.
static void restore_actions(Pool *pool, const Pool *before, const Ids *next_clusters,
                            const Edits *edits, const EngineOptions *options)
{
    Engine *engine = engine_create(pool, options);
    for (Id schedd = 0; schedd < next_clusters->count; schedd++)
        for (int32_t cluster = before->schedds.at[schedd].next_cluster;
             cluster < (int32_t)next_clusters->at[schedd]; cluster++)
            engine_remove_cluster(engine, schedd, cluster);
    vec_each(edit, &edits->list)
        for (Id id = 0; edit->kind == EDIT_DRAIN && id < pool->machines.count; id++)
            if (host_is_target(pool, (Host){DAEMON_STARTD, id}, edit->target))
                engine_drain(engine, id, before->machines.at[id].drain);
    engine_free(engine);
}

bool edits_revert(const Edits *edits, const Pool *before, const Ids *next_clusters, Pool *pool,
                  const EngineOptions *options, Error *error)
{
    Changes changes = {0};
    Editor editor = {pool, options, &changes, error};
    Policy *policy = policy_derive(pool->policy);
    vec_free(&policy->files);
    vec_each(file, &before->policy->files)
        vec_push(&policy->files, *file);
    bool any_map = false;
    vec_each(edit, &edits->list)
        any_map |= edit->kind == EDIT_MAP;
    bool ok = reconfigure(&editor, policy, choose_earlier, &(Reversal){before, pool}, any_map);
    vec_each(edit, &edits->list)
        if (ok && is_userprio(edit))
            restore_account(&editor, before, edit);
    if (ok)
        restore_actions(pool, before, next_clusters, edits, options);
    changes_free(&changes);
    return ok;
}
