#include "tui/preferences.h"

#include "core/base/file.h"
#include "tui/user_files.h"
#include "views/page.h"

#define PREFERENCES_FILE "console.json"

enum { PREFERENCES_VERSION = 1 };

static const char *const layout_options[] = {"--columns", "--sort"};

json_t *preferences_read(Error *error)
{
    Arena arena = {0};
    const char *path = user_config_path(&arena, PREFERENCES_FILE);
    json_t *preferences = file_exists(path) ? user_read_json(path, PREFERENCES_VERSION, error)
                                            : json_pack("{si}", "version", PREFERENCES_VERSION);
    arena_free(&arena);
    return preferences;
}

static void change(json_t *preferences, const char *section, const char *key, json_t *value)
{
    if (section && !json_is_object(json_object_get(preferences, section)))
        json_object_set_new(preferences, section, json_object());
    json_t *object = section ? json_object_get(preferences, section) : preferences;
    if (value)
        json_object_set(object, key, value);
    else
        json_object_del(object, key);
}

// The file is read again, since another console may have changed it.
bool preferences_save(json_t *preferences, const char *section, const char *key, json_t *value,
                      Error *error)
{
    Arena arena = {0};
    json_t *stored = preferences_read(error);
    change(preferences, section, key, value);
    change(stored, section, key, value);
    bool saved =
        stored && user_write_json(user_config_path(&arena, PREFERENCES_FILE), stored, error);
    json_decref(stored);
    json_decref(value);
    arena_free(&arena);
    return saved;
}

void preferences_apply_layout(const json_t *preferences, Query *query)
{
    const json_t *layout =
        json_object_get(json_object_get(preferences, "layouts"), query->view->name);
    for (size_t i = 0; i < COUNT_OF(layout_options); i++)
        if (!query_option(query, layout_options[i]))
            query_set_option(query, layout_options[i],
                             json_string_value(json_object_get(layout, layout_options[i] + 2)));
}

bool preferences_save_layout(json_t *preferences, const Query *query, Error *error)
{
    json_t *layout = json_object();
    for (size_t i = 0; i < COUNT_OF(layout_options); i++)
        if (query_option(query, layout_options[i]))
            json_object_set_new(layout, layout_options[i] + 2,
                                json_text(query_option(query, layout_options[i])));
    if (!json_object_size(layout)) {
        json_decref(layout);
        layout = NULL;
    }
    return preferences_save(preferences, "layouts", query->view->name, layout, error);
}
