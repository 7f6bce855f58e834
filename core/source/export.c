#include "core/source/export.h"

#include <time.h>

#include "core/config/knob.h"
#include "core/source/site.h"
#include "core/source/stored.h"

typedef struct {
    const char *draft, *config_name;
    Arena *arena;
    Strings *files;
    Error *error;
} Exporter;

static bool add_file(Exporter *exporter, const char *name, const char *text)
{
    if (!strings_have_nocase(exporter->files, name))
        vec_push(exporter->files, name);
    return stored_folder_add(exporter->draft, name, text, exporter->error);
}

static void split_lines(const char *text, Arena *arena, Strings *lines)
{
    for (char *rest = arena_string(arena, text ? text : ""); rest && *rest;)
        vec_push(lines, strsep(&rest, "\n"));
}

// One hunk, from the first line that differs to the last.
static void add_difference(Text *diff, const char *title, const char *before, const char *after,
                           Arena *arena)
{
    Strings old = {0}, new = {0};
    split_lines(before, arena, &old);
    split_lines(after, arena, &new);
    size_t first = 0;
    while (first < old.count && first < new.count && !strcmp(old.at[first], new.at[first]))
        first++;
    while (first < old.count && first < new.count &&
           !strcmp(old.at[old.count - 1], new.at[new.count - 1]))
        old.count--, new.count--;
    text_format(diff, "--- %s\n+++ %s\n@@ -%zu,%zu +%zu,%zu @@\n", title, title,
                first + (old.count > first), old.count - first, first + (new.count > first),
                new.count - first);
    for (size_t i = first; i < old.count; i++)
        text_format(diff, "-%s\n", old.at[i]);
    for (size_t i = first; i < new.count; i++)
        text_format(diff, "+%s\n", new.at[i]);
    vec_free(&old);
    vec_free(&new);
}

static const char *assignment(const char *name, const char *raw, Arena *arena)
{
    return raw ? arena_format(arena, "%s = %s", name, raw) : NULL;
}

static bool export_operation(Exporter *exporter, const char *host, const Operation *operation,
                             Text *diff)
{
    Arena *arena = exporter->arena;
    const char *name = operation->name;
    if (operation->kind == OPERATION_MAP) {
        const char *path = arena_format(arena, "%s/%s", host, path_base(name));
        if (!strings_have_nocase(exporter->files, path))
            add_difference(diff, arena_format(arena, "%s:%s", host, name), operation->before,
                           operation->after, arena);
        return add_file(exporter, path, operation->after);
    }
    add_difference(diff, arena_format(arena, "%s:%s", host, daemon_name(operation->who.daemon)),
                   assignment(name, operation->before, arena),
                   assignment(name, operation->after, arena), arena);
    return true;
}

static bool export_site(Exporter *exporter, const Site *site, Text *diff)
{
    if (!site->operations.count)
        return true;
    if (!tool_check_name(site->host, NULL) || *site->host == '.' || strchr(site->host, '/'))
        return fail(exporter->error, "'%s' cannot be a folder's name", site->host);
    const char *config =
        site_config_text(site, "# Written by eyrie export.\n", exporter->arena, exporter->error);
    const char *path = arena_format(exporter->arena, "%s/%s", site->host, exporter->config_name);
    bool ok = config && (!*config || add_file(exporter, path, config));
    vec_each(operation, &site->operations)
        ok = ok && export_operation(exporter, site->host, *operation, diff);
    return ok;
}

static bool add_command(Exporter *exporter, ToolCommand command, Text *script)
{
    const char *line = tool_describe(&command, exporter->arena, exporter->error);
    if (line)
        text_format(script, "%s\n", line);
    return line != NULL;
}

static bool export_commands(Exporter *exporter, const Operations *operations, const char *pool)
{
    Text script = {0};
    bool ok = true;
    text_add(&script,
             "#!/bin/sh\n# Run this once each host has its config file in LOCAL_CONFIG_DIR, "
             "and its map files.\nset -e\n");
    vec_each(operation, &operations->list)
        if (ok && operation->kind != OPERATION_KNOB && operation->kind != OPERATION_MAP)
            ok =
                add_command(exporter, operation_command(operation, pool, exporter->arena), &script);
    vec_each(machine, &operations->restarts)
        ok = ok && add_command(exporter, restart_command(pool, *machine), &script);
    return add_file(exporter, "commands.sh", text_finish(&script, exporter->arena)) && ok;
}

// Each export adds to the earlier ones, and is read after them.
static const char *config_name(Arena *arena)
{
    struct tm now;
    gmtime_r(&(time_t){time(NULL)}, &now);
    return arena_format(arena, "zz-eyrie-%d%02d%02d-%02d%02d%02d.conf", now.tm_year + 1900,
                        now.tm_mon + 1, now.tm_mday, now.tm_hour, now.tm_min, now.tm_sec);
}

static bool export_all(Exporter *exporter, const Session *session, const Operations *operations)
{
    Sites sites = sites_of(session, operations);
    Text diff = {0};
    bool ok = true;
    vec_each(site, &sites)
        ok = ok && export_site(exporter, site, &diff);
    sites_free(&sites);
    const char *differences = text_finish(&diff, exporter->arena);
    return ok && add_file(exporter, "changes.diff", differences) &&
           export_commands(exporter, operations,
                           session->source.kind == SOURCE_POOL ? session->source.place : NULL);
}

bool export_write(const Session *session, const char *folder, Arena *arena, Strings *files,
                  Error *error)
{
    Operations operations = {0};
    Exporter exporter = {NULL, config_name(arena), arena, files, error};
    bool ok = operations_from_edits(session, &operations, error) &&
              (exporter.draft = stored_folder_begin(folder, arena, error)) &&
              stored_folder_finish(exporter.draft, folder,
                                   export_all(&exporter, session, &operations), error);
    operations_free(&operations);
    return ok;
}
