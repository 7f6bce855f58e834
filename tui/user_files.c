#include "tui/user_files.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "core/base/file.h"
#include "core/source/stored.h"

static const char *user_path(Arena *arena, const char *variable, const char *in_home,
                             const char *name)
{
    const char *folder = getenv(variable), *home = getenv("HOME");
    if (folder && *folder == '/')
        return arena_format(arena, "%s/eyrie/%s", folder, name);
    return arena_format(arena, "%s/%s/eyrie/%s", home ? home : ".", in_home, name);
}

const char *user_config_path(Arena *arena, const char *name)
{
    return user_path(arena, "XDG_CONFIG_HOME", ".config", name);
}

const char *user_state_path(Arena *arena, const char *name)
{
    return user_path(arena, "XDG_STATE_HOME", ".local/state", name);
}

bool user_make_folders(const char *path, Error *error)
{
    char *folder = mem_string(path);
    bool made = true;
    for (char *slash = folder; made && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        made = folder_exists(folder) || mkdir(folder, S_IRWXU) == 0 ||
               fail(error, "cannot make %s: %s", folder, strerror(errno));
        *slash = '/';
    }
    free(folder);
    return made;
}

json_t *user_read_json(const char *path, int version, Error *error)
{
    json_t *json = stored_parse(path, 0, error);
    if (!json || json_integer_value(json_object_get(json, "version")) == version)
        return json;
    error_set(error, "expected an object with \"version\": %d", version);
    error_locate(error, path, 0);
    json_decref(json);
    return NULL;
}

bool user_write_json(const char *path, json_t *json, Error *error)
{
    return user_make_folders(path, error) && stored_write(path, json_incref(json), error);
}
