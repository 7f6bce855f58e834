// Reads config edits on top of each daemon's config, and lists what they alter.
#include "core/base/hash.h"
#include "core/config/knob.h"
#include "core/plan/edit_parts.h"

#define SET_ORIGIN "set in eyrie"

// One alteration, with all the hosts that it is the same on.
typedef struct {
    Change change;
    Text others; // the negotiator and schedds
    const char *first_machine;
    size_t machines;
} Tally;

typedef struct {
    Editor *editor;
    const Edits *edits;
    Vec(Tally) tallies;
    Map tally_ids;
    Arena arena;
} Reader;

static bool is_config_edit(const Edit *edit)
{
    return edit->kind == EDIT_SET || edit->kind == EDIT_UNSET || edit->kind == EDIT_CONFIG;
}

static bool is_read_by(const char *name, Daemon daemon)
{
    Daemon readers = knob_readers(name);
    return readers == DAEMON_NONE || (readers & daemon);
}

static bool reaches(const Pool *pool, const Edit *edit, Host host)
{
    if (!is_config_edit(edit))
        return false;
    if (edit->target)
        return host_is_target(pool, host, edit->target);
    return edit->kind == EDIT_CONFIG || is_read_by(edit->name, host.daemon);
}

static bool read_edit(Config *config, const Edit *edit, Error *error)
{
    if (edit->kind == EDIT_CONFIG)
        return config_read_text(config, edit->text, edit->name, error);
    if (edit->kind == EDIT_SET)
        return config_set(config, edit->name, edit->text, SET_ORIGIN, error);
    config_unset(config, edit->name);
    return true;
}

static const char *origin_of(const Macro *macro, Arena *arena)
{
    if (!macro)
        return NULL;
    if (!macro->file)
        return "default";
    return macro->line ? arena_format(arena, "%s:%d", path_base(macro->file), macro->line)
                       : arena_string(arena, path_base(macro->file));
}

static void tally(Reader *reader, Host host, const char *name, const Macro *before,
                  const Macro *after)
{
    uint64_t key = hash_mix(hash_nocase(name, strlen(name)), before ? hash_string(before->raw) : 0);
    size_t id = map_number(&reader->tally_ids, hash_mix(key, after ? hash_string(after->raw) : 0));
    Arena *arena = &reader->arena;
    if (id == reader->tallies.count)
        vec_push(&reader->tallies,
                 (Tally){.change = {arena_string(arena, name),
                                    before ? arena_string(arena, before->raw) : NULL,
                                    after ? arena_string(arena, after->raw) : NULL,
                                    .origin = origin_of(before, arena)}});
    Tally *found = &reader->tallies.at[id];
    const char *where = host_name(reader->editor->pool, host);
    if (host.daemon != DAEMON_STARTD)
        text_format(&found->others, "%s%s", found->others.length ? ", " : "", where);
    else if (!found->machines++)
        found->first_machine = where;
}

// Returns whether the daemon could notice.
static bool compare_macro(Reader *reader, Host host, const char *name, const Config *old,
                          const Config *edited, bool targeted)
{
    const Macro *before = config_find(old, host.daemon, name),
                *after = config_find(edited, host.daemon, name);
    if (before && after ? strcmp(before->raw, after->raw) == 0 : before == after)
        return false;
    bool read = is_read_by(name, host.daemon);
    if (read || targeted)
        tally(reader, host, name, before, after);
    if (!read && targeted)
        changes_note(reader->editor->changes,
                     "The %s does not read %s, so setting it there does nothing.",
                     daemon_name(host.daemon), name);
    return read || targeted;
}

static bool compare_configs(Reader *reader, Host host, const Config *old, const Config *edited,
                            bool targeted)
{
    Macros macros = {0};
    config_own_macros(edited, &macros);
    Map names = {0};
    bool differs = false;
    vec_each(macro, &macros) {
        map_insert(&names, name_of((*macro)->name), NULL);
        differs |= compare_macro(reader, host, (*macro)->name, old, edited, targeted);
    }
    vec_each(edit, &reader->edits->list) {
        bool added = false;
        if (edit->kind == EDIT_UNSET)
            map_insert(&names, name_of(edit->name), &added);
        if (added)
            differs |= compare_macro(reader, host, edit->name, old, edited, targeted);
    }
    map_free(&names);
    vec_free(&macros);
    return differs;
}

static bool choose_edited(void *context, Host host, const Config **old, const Config **chosen)
{
    Reader *reader = context;
    const Pool *pool = reader->editor->pool;
    Config *edited = NULL;
    bool ok = true, targeted = false;
    vec_each(edit, &reader->edits->list) {
        if (!ok || !reaches(pool, edit, host))
            continue;
        if (!edited)
            edited = config_derive(*old = host_config(pool, host));
        targeted |= edit->target != NULL;
        ok = read_edit(edited, edit, reader->editor->error);
    }
    if (ok && edited && compare_configs(reader, host, *old, edited, targeted))
        *chosen = edited;
    else
        config_release(edited);
    return ok;
}

static void list_changes(Reader *reader)
{
    vec_each(found, &reader->tallies) {
        if (found->machines && found->others.length)
            text_add(&found->others, ", ");
        if (found->machines == 1)
            text_add(&found->others, found->first_machine);
        else if (found->machines)
            text_format(&found->others, "%zu machines", found->machines);
        found->change.where = text_string(&found->others);
        changes_add(reader->editor->changes, &found->change);
        text_free(&found->others);
    }
}

static bool check_target(const Pool *pool, const Edit *edit, Error *error)
{
    for (size_t i = 0; i < host_count(pool); i++)
        if (host_is_target(pool, host_at(pool, i), edit->target))
            return true;
    return fail(error, "%s is not the negotiator, a schedd or a machine of this pool",
                edit->target);
}

static size_t count_lines(const char *text)
{
    size_t lines = *text && text[strlen(text) - 1] != '\n';
    for (; (text = strchr(text, '\n')); text++)
        lines++;
    return lines;
}

static void stage_map(Reader *reader, Policy *policy, const Edit *edit)
{
    const SiteFile *old = policy_find_file(policy, edit->name);
    Change change = {.name = path_base(edit->name), .where = "map file"};
    if (old)
        change.before = format_count(&reader->arena, count_lines(old->text), "line");
    change.after = arena_format(&reader->arena, "%s%s",
                                format_count(&reader->arena, count_lines(edit->text), "line"),
                                old && strcmp(old->text, edit->text) == 0 ? ", the same" : "");
    changes_add(reader->editor->changes, &change);
    policy_set_file(policy, edit->name, edit->text);
}

static bool map_is_used(const Pool *pool, const char *path)
{
    for (size_t i = 0; i < host_count(pool); i++) {
        const UserMaps *maps = host_policy(pool->policy, host_at(pool, i))->maps;
        const UserMapInfo *map;
        for (size_t n = 0; (map = user_maps_info(maps, n)); n++)
            if (map->path && strcmp(path_base(map->path), path_base(path)) == 0)
                return true;
    }
    return false;
}

bool edit_configs(Editor *editor, const Edits *edits)
{
    vec_each(edit, &edits->list)
        if (is_config_edit(edit) && edit->target &&
            !check_target(editor->pool, edit, editor->error))
            return false;
    Reader reader = {.editor = editor, .edits = edits};
    Policy *policy = policy_derive(editor->pool->policy);
    bool any_map = false;
    vec_each(edit, &edits->list) {
        if (edit->kind == EDIT_MAP)
            stage_map(&reader, policy, edit);
        any_map |= edit->kind == EDIT_MAP;
    }
    bool ok = reconfigure(editor, policy, choose_edited, &reader, any_map);
    list_changes(&reader);
    vec_each(edit, &edits->list)
        if (ok && edit->kind == EDIT_MAP && !map_is_used(editor->pool, edit->name))
            changes_note(editor->changes, "No daemon's config names the map file %s.",
                         path_base(edit->name));
    vec_free(&reader.tallies);
    map_free(&reader.tally_ids);
    arena_free(&reader.arena);
    return ok;
}
