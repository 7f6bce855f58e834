// Rules on transforms, submit requirements and user maps.
#include "core/base/file.h"
#include "core/plan/lint_parts.h"

#define LITERAL_KEY_WARNING "matches only that very name"

static void check_listed(Lint *lint, const char *row)
{
    int stem = (int)strlen(row) - 1;
    const char *list = arena_format(&lint->arena, "%.*sNAMES", stem, row);
    Strings names = {0};
    config_list(lint->site->config, DAEMON_SCHEDD, list, &lint->arena, &names);
    vec_each(macro, &lint->site->macros) {
        const Knob *knob = knob_find((*macro)->name);
        if (!knob || strcmp(knob->name, row) != 0 || !*(*macro)->raw)
            continue;
        const char *name = lint_plain_name(*macro) + stem;
        if (!strings_have_nocase(&names, name))
            lint_report(lint, *macro, lint_text(lint, "%s is not in %s.", name, list),
                        lint_text(lint, "Add the line %s = $(%s) %s", list, list, name));
    }
    vec_each(name, &names) {
        const char *knob = arena_format(&lint->arena, "%.*s%s", stem, row, *name);
        if (!lint_macro(lint, knob))
            lint_report(lint, lint_macro(lint, list),
                        lint_text(lint, "%s lists %s, and %s is not set.", list, *name, knob),
                        "Set it, or correct the name.");
    }
    vec_free(&names);
}

void lint_unlisted_rules(Lint *lint)
{
    check_listed(lint, "JOB_TRANSFORM_*");
    check_listed(lint, "SUBMIT_REQUIREMENT_*");
}

// A submit requirement that does not parse is a bad value.
void lint_transforms(Lint *lint)
{
    Error error = {0};
    submit_policy_free(submit_policy_create(lint->site->config, NULL, &error));
    if (error.cause && string_has_prefix_nocase(error.cause, "JOB_TRANSFORM_"))
        lint_allow_for_other_files(
            lint, lint_report(lint, &(Macro){.file = error.file, .line = error.line},
                              lint_text(lint, "%s.", error.cause), "Correct the transform."));
    error_clear(&error);
}

// For a lone file: a staged map, or one at the path that it names, or one beside it.
static const char *read_map_file(const void *context, const char *path, Arena *arena)
{
    const Lint *lint = context;
    const SiteFile *staged = policy_find_file(lint->pool->policy, path);
    if (staged)
        return staged->text;
    vec_each(macro, &lint->site->macros) {
        const char *file = (*macro)->file;
        if (!file_exists(path) && string_has_prefix_nocase((*macro)->name, "CLASSAD_USER_MAPFILE_"))
            path =
                arena_format(arena, "%.*s%s", (int)(path_base(file) - file), file, path_base(path));
    }
    return file_exists(path) ? file_read_verbatim(arena, path, NULL) : NULL;
}

// Splits "FILE:LINE: CAUSE". A warning with no place is put at the list of maps.
static const char *locate(Lint *lint, const char *warning, Macro *place)
{
    for (const char *colon = strchr(warning, ':'); colon; colon = strchr(colon + 1, ':')) {
        char *end;
        long line = strtol(colon + 1, &end, 10);
        if (end == colon + 1 || end[0] != ':' || end[1] != ' ')
            continue;
        *place = (Macro){.file = arena_span(&lint->arena, warning, (size_t)(colon - warning)),
                         .line = (int)line};
        return end + 2;
    }
    const Macro *list = lint_macro(lint, arena_format(&lint->arena, "%s_CLASSAD_USER_MAP_NAMES",
                                                      daemon_name(lint->site->daemon)));
    *place = list ? *list : (Macro){0};
    return warning;
}

static void report_map(Lint *lint, const UserMapInfo *map, const char *warning, bool literal_keys)
{
    Macro place;
    const char *cause = locate(lint, warning, &place),
               *literal = strstr(cause, LITERAL_KEY_WARNING);
    if (literal && literal_keys)
        lint_report(lint, &place,
                    lint_text(lint, "In the map %s, the key %.*sis a name, not a pattern.",
                              map->name, (int)(literal - cause), cause),
                    "Write a pattern between slashes, as in /.*/.");
    else if (!literal && !literal_keys)
        lint_report(lint, &place, lint_text(lint, "In the map %s, %s.", map->name, cause),
                    "Correct the map. Each line is: * KEY VALUE");
}

static const UserMaps *retain_maps(const Lint *lint)
{
    const Site *site = lint->site;
    return lint->alone
               ? user_maps_create(site->config, site->daemon, &(FileSupplier){read_map_file, lint})
               : user_maps_retain(site->policy->maps);
}

static void check_maps(Lint *lint, bool literal_keys)
{
    const UserMaps *maps = retain_maps(lint);
    const UserMapInfo *map;
    for (size_t i = 0; (map = user_maps_info(maps, i)); i++)
        vec_each(warning, &map->warnings)
            report_map(lint, map, *warning, literal_keys);
    user_maps_release(maps);
}

void lint_map_keys(Lint *lint)
{
    check_maps(lint, true);
}

void lint_map_lines(Lint *lint)
{
    check_maps(lint, false);
}

void lint_unread(Lint *lint)
{
    if (lint->site->policy->guessed)
        lint_report(
            lint, NULL,
            lint_text(lint, "The %s's config was not read.", daemon_name(lint->site->daemon)),
            "Check its files one at a time, with --config FILE.");
    const UserMaps *maps = retain_maps(lint);
    const UserMapInfo *map;
    for (size_t i = 0; (map = user_maps_info(maps, i)); i++)
        if (map->missing && map->path)
            lint_report(
                lint,
                lint_macro(lint, arena_format(&lint->arena, "CLASSAD_USER_MAPFILE_%s", map->name)),
                lint_text(lint, "The map file %s was not read.", path_base(map->path)),
                "Give it with stage --map FILE.");
    user_maps_release(maps);
}
