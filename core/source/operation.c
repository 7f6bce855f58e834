#include "core/source/operation.h"

#include "core/base/file.h"
#include "core/config/knob.h"
#include "core/source/config_text.h"
#include "core/source/edit_names.h"

static const char *const userprio_options[] = {[EDIT_FACTOR] = "-setfactor",
                                               [EDIT_PRIORITY] = "-setprio",
                                               [EDIT_FLOOR] = "-setfloor",
                                               [EDIT_CEILING] = "-setceil"};

void operations_add(Operations *operations, Operation operation)
{
    const char **strings[] = {&operation.who.name, &operation.name,   &operation.before,
                              &operation.after,    &operation.option, &operation.origin};
    for (size_t i = 0; i < COUNT_OF(strings); i++)
        *strings[i] = *strings[i] ? arena_string(&operations->strings, *strings[i]) : NULL;
    vec_push(&operations->list, operation);
}

void operations_sort(Operations *operations)
{
    Operation *unsorted = mem_copy(operations->list.at, operations->list.count, sizeof *unsorted);
    size_t count = 0;
    for (OperationKind kind = 0; kind < OPERATION_KIND_COUNT; kind++)
        for (size_t i = 0; i < operations->list.count; i++)
            if (unsorted[i].kind == kind)
                operations->list.at[count++] = unsorted[i];
    free(unsorted);
}

void operations_free(Operations *operations)
{
    vec_free(&operations->list);
    vec_free(&operations->restarts);
    arena_free(&operations->strings);
}

Operation operation_reversed(Operation operation)
{
    const char *before = operation.before;
    operation.before = operation.after;
    operation.after = before;
    return operation;
}

EditKind operation_userprio_kind(const Operation *operation)
{
    EditKind kind = EDIT_FACTOR;
    while (kind < EDIT_CEILING && strcmp(operation->option, userprio_options[kind]) != 0)
        kind++;
    return kind;
}

static ToolCommand set_command(const Operation *operation, const char *pool, Arena *arena)
{
    ToolCommand command = tool_config_val(pool, operation->who);
    tool_add(&command, operation->after ? "-set" : "-unset", NULL);
    tool_add_name(&command, operation->name);
    if (operation->after)
        command.words.at[command.words.count - 1] =
            arena_format(arena, "%s = %s", operation->name, operation->after);
    return command;
}

ToolCommand operation_command(const Operation *operation, const char *pool, Arena *arena)
{
    static const char *const programs[OPERATION_KIND_COUNT] = {
        [OPERATION_USERPRIO] = "condor_userprio",
        [OPERATION_RECONFIG] = "condor_reconfig",
        [OPERATION_DRAIN] = "condor_drain"};
    if (operation->kind == OPERATION_SET)
        return set_command(operation, pool, arena);
    ToolCommand command = tool_command(programs[operation->kind], pool);
    if (operation->kind == OPERATION_USERPRIO) {
        tool_add(&command, userprio_options[operation_userprio_kind(operation)], NULL);
        tool_add_name(&command, operation->name);
        tool_add(&command, arena_format(arena, "%.9g", strtod(operation->after, NULL)), NULL);
    } else if (operation->kind == OPERATION_DRAIN) {
        const char *how = operation->after ? operation->after : drain_names[DRAIN_NONE];
        tool_add(&command, arena_format(arena, "-%s", how), NULL);
        tool_add_name(&command, operation->who.name);
    } else {
        tool_add(&command, "-daemon", daemon_name(operation->who.daemon), NULL);
        if (*operation->who.name) {
            tool_add(&command, "-name", NULL);
            tool_add_name(&command, operation->who.name);
        }
    }
    return command;
}

ToolCommand restart_command(const char *pool, const char *machine)
{
    ToolCommand command = tool_command("condor_restart", pool);
    tool_add(&command, "-daemon", "startd", "-name", NULL);
    tool_add_name(&command, machine);
    return command;
}

DaemonName daemon_of_host(const Session *session, Host host)
{
    const Pool *pool = session->pool;
    const char *name = host.daemon == DAEMON_STARTD   ? pool->machines.at[host.id].name
                       : host.daemon == DAEMON_SCHEDD ? pool->schedds.at[host.id].name
                       : session->survey
                           ? survey_daemon_field(session->survey, host.daemon, NULL, NAME_Name)
                           : NULL;
    return (DaemonName){host.daemon, name ? name : ""};
}

typedef struct {
    const Session *session;
    Operations *operations;
    DaemonName who;
    const Config *old, *edited;
    Map seen;
} Comparison;

// A name that is unset goes back to its default, which has to be spelled out to override a file.
static void compare_knob(Comparison *comparison, const char *name)
{
    Daemon daemon = comparison->who.daemon, readers = knob_readers(name);
    const Macro *before = config_find(comparison->old, daemon, name),
                *after = config_find(comparison->edited, daemon, name);
    bool added;
    map_insert(&comparison->seen, name_of(name), &added);
    if (added && (!readers || readers & daemon) &&
        !config_text_same(before ? before->raw : NULL, after ? after->raw : NULL))
        operations_add(comparison->operations,
                       (Operation){OPERATION_KNOB, comparison->who, name,
                                   before ? before->raw : NULL, after ? after->raw : "",
                                   .origin = before ? before->file : NULL});
}

static void compare_configs(Comparison *comparison)
{
    Macros macros = {0};
    config_own_macros(comparison->edited, &macros);
    vec_each(macro, &macros)
        compare_knob(comparison, (*macro)->name);
    vec_each(edit, &comparison->session->staged.list)
        if (edit->kind == EDIT_UNSET)
            compare_knob(comparison, edit->name);
    vec_free(&macros);
    map_free(&comparison->seen);
}

void operations_list_restarts(const Session *session, Operations *operations)
{
    for (size_t i = 0; session->edited && i < host_count(session->pool); i++) {
        Host host = host_at(session->pool, i);
        const DaemonPolicy *edited = host_policy(session->edited->policy, host);
        if (host.daemon != DAEMON_STARTD || edited == host_policy(session->pool->policy, host))
            continue;
        const Config *old = host_config(session->pool, host);
        if (restart_is_needed(old, edited->config))
            vec_push(&operations->restarts, daemon_of_host(session, host).name);
        config_release(old);
    }
}

static void compare_maps(const Comparison *comparison, const UserMaps *maps)
{
    const Session *session = comparison->session;
    const UserMapInfo *map;
    for (size_t n = 0; (map = user_maps_info(maps, n)); n++) {
        const SiteFile *before =
                           map->path ? policy_find_file(session->pool->policy, map->path) : NULL,
                       *after =
                           map->path ? policy_find_file(session->edited->policy, map->path) : NULL;
        if (after && (!before || strcmp(before->text, after->text) != 0))
            operations_add(comparison->operations,
                           (Operation){OPERATION_MAP, comparison->who, map->path,
                                       before ? before->text : NULL, .after = after->text});
    }
}

static void compare_host(const Session *session, Host host, Operations *operations)
{
    const DaemonPolicy *edited = host_policy(session->edited->policy, host);
    if (edited == host_policy(session->pool->policy, host))
        return;
    size_t count = operations->list.count;
    Comparison comparison = {session, operations, daemon_of_host(session, host),
                             host_config(session->pool, host), .edited = edited->config};
    if (comparison.old != comparison.edited)
        compare_configs(&comparison);
    compare_maps(&comparison, edited->maps);
    if (operations->list.count > count)
        operations_add(operations, (Operation){OPERATION_RECONFIG, .who = comparison.who});
    config_release(comparison.old);
}

static const char *account_setting(const Pool *pool, const Account *account, EditKind kind,
                                   Arena *arena)
{
    return arena_format(arena, "%.9g",
                        kind == EDIT_FACTOR     ? policy_factor(pool->policy->negotiator, account)
                        : kind == EDIT_PRIORITY ? account->real_priority
                        : kind == EDIT_FLOOR    ? account->floor
                                                : account->ceiling);
}

// An edit may name the submitter without its domain.
static void compare_accounts(const Session *session, const Edit *edit, Operations *operations)
{
    const Pool *pool = session->pool, *edited = session->edited;
    size_t length = strlen(edit->name);
    for (Id id = 0; id < edited->accounts.count; id++) {
        const Account *after = &edited->accounts.at[id];
        Account fresh = {after->name, BEST_PRIORITY, .ceiling = -1};
        const Account *before = id < pool->accounts.count ? &pool->accounts.at[id] : &fresh;
        if (strncmp(after->name, edit->name, length) == 0 && strchr("@", after->name[length]))
            operations_add(
                operations,
                (Operation){OPERATION_USERPRIO, daemon_of_host(session, host_at(pool, 0)),
                            after->name,
                            account_setting(pool, before, edit->kind, &operations->strings),
                            account_setting(edited, after, edit->kind, &operations->strings),
                            .option = userprio_options[edit->kind]});
    }
}

static void compare_drains(const Session *session, Operations *operations)
{
    for (Id id = 0; id < session->pool->machines.count; id++) {
        const Machine *before = &session->pool->machines.at[id],
                      *after = &session->edited->machines.at[id];
        if (!before->drain != !after->drain)
            operations_add(operations,
                           (Operation){OPERATION_DRAIN,
                                       {DAEMON_STARTD, before->name},
                                       .before = before->drain ? drain_names[before->drain] : NULL,
                                       .after = after->drain ? drain_names[after->drain] : NULL});
    }
}

// Only the macros that a file comes to are written, so none of it may have been passed over.
static bool check_understood(const Edit *edit, Error *error)
{
    Config *config = config_create(NULL);
    Strings omissions = {0};
    // How the file starts and ends has no bearing on its macros.
    char *text = mem_format("%s\n", edit->text + byte_order_mark_length(edit->text));
    if (config_read_text(config, text, edit->name, NULL))
        config_omissions(config, &omissions);
    free(text);
    bool ok = !omissions.count ||
              fail(error, "not all of %s can be put in force: %s", edit->name, omissions.at[0]);
    vec_free(&omissions);
    config_release(config);
    return ok;
}

// Only a map that a daemon's config names has a place to go.
static bool check_edit(const Session *session, const Edit *edit, const Operations *operations,
                       Error *error)
{
    if (edit->kind == EDIT_SUBMIT)
        return fail(error, "%s stands for imagined jobs, which cannot be put in force",
                    path_base(edit->name));
    if (edit->kind == EDIT_SET && strpbrk(edit->text, "\r\n"))
        return fail(error, "the value of %s has a line break; stage a file for that", edit->name);
    if (edit->kind != EDIT_MAP)
        return edit->kind != EDIT_CONFIG || check_understood(edit, error);
    const SiteFile *old = policy_find_file(session->pool->policy, edit->name);
    bool placed = old && strcmp(old->text, edit->text) == 0;
    vec_each(operation, &operations->list)
        placed |= operation->kind == OPERATION_MAP &&
                  strcmp(path_base(operation->name), path_base(edit->name)) == 0;
    return placed || fail(error, "no daemon's config names the map file %s", path_base(edit->name));
}

bool operations_from_edits(const Session *session, Operations *operations, Error *error)
{
    if (!session->edited)
        return fail(error, "nothing is staged");
    // The negotiator comes last, so that its next cycle meets the other daemons' new policy.
    for (size_t i = host_count(session->pool); i--;)
        compare_host(session, host_at(session->pool, i), operations);
    compare_drains(session, operations);
    operations_list_restarts(session, operations);
    vec_each(edit, &session->staged.list) {
        if (edit->kind >= EDIT_FACTOR && edit->kind <= EDIT_CEILING)
            compare_accounts(session, edit, operations);
        if (!check_edit(session, edit, operations, error))
            return false;
    }
    operations_sort(operations);
    return true;
}
