#include "tests/support/cases.h"

#include "core/base/file.h"
#include "core/plan/tool_command.h"

static const char *root(void)
{
    const char *folder = getenv("EYRIE_CASES");
    return folder ? folder : "build/cases";
}

void cases_list(Arena *arena, Strings *folders)
{
    Strings all = {0};
    folder_list(arena, root(), &all);
    vec_each(folder, &all)
        if (file_exists(arena_format(arena, "%s/outcome.json", *folder)))
            vec_push(folders, *folder);
    vec_free(&all);
}

const char *case_folder(Arena *arena, const char *name)
{
    return arena_format(arena, "%s/%s", root(), name);
}

json_t *case_outcome(const char *folder)
{
    char *path = mem_format("%s/outcome.json", folder);
    json_t *outcome = json_load_file(path, 0, NULL);
    free(path);
    return outcome;
}

// Each file is named after the host that it is for.
static bool stage_configs(Session *session, Arena *arena, const char *folder, Error *error)
{
    Strings paths = {0};
    folder_list(arena, folder, &paths);
    bool ok = true;
    vec_each(path, &paths) {
        const char *name = path_base(*path);
        if (!ok || !string_has_suffix_nocase(name, ".conf"))
            continue;
        const char *host = arena_span(arena, name, strlen(name) - strlen(".conf"));
        Edit edit = {EDIT_CONFIG, strcmp(host, "schedd") == 0 ? "ap.example.org" : host,
                     .name = *path};
        ok = session_stage(session, &edit, error);
    }
    vec_free(&paths);
    return ok;
}

static bool stage_commands(Session *session, Arena *arena, const char *path, Error *error)
{
    Strings lines = {0};
    if (file_exists(path))
        string_split(arena, file_read_text(arena, path, error), "\n", &lines);
    bool ok = true;
    vec_each(line, &lines) {
        Strings words = {0};
        string_split(arena, *line, " ", &words);
        Edit edit;
        ok = ok && edit_from_tool_command(words.at, words.count, &edit, error) &&
             session_stage(session, &edit, error);
        vec_free(&words);
    }
    vec_free(&lines);
    return ok;
}

Session *case_open(Arena *arena, const char *folder, SourceKind kind, Error *error)
{
    const char *part = kind == SOURCE_SNAPSHOT ? "snapshot" : "setup";
    Source source = {kind, .place = arena_format(arena, "%s/%s", folder, part)};
    Session *session = session_open(&source, NULL, error);
    static const char *const changes[] = {"change", "change/schedd", "change/startd"};
    bool ok = session != NULL;
    for (size_t i = 0; ok && i < COUNT_OF(changes); i++)
        ok = stage_configs(session, arena, arena_format(arena, "%s/%s", folder, changes[i]), error);
    if (ok &&
        stage_commands(session, arena, arena_format(arena, "%s/change/commands", folder), error))
        return session;
    session_close(session);
    return NULL;
}
