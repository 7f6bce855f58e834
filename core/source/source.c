#include "core/base/file.h"
#include "core/base/process.h"
#include "core/pool/load.h"
#include "core/source/loaders.h"

#define DEMO_FOLDER BUILTIN_PREFIX "examples"

bool load_site_files(Policy *policy, const char *folder, const char *suffix, Error *error)
{
    Arena arena = {0};
    Strings paths = {0};
    folder_list(&arena, folder, &paths);
    bool ok = true;
    vec_each(path, &paths) {
        if (!ok || !string_has_suffix_nocase(*path, suffix) || !file_exists(*path))
            continue;
        const char *text = file_read_verbatim(&arena, *path, error);
        ok = text != NULL;
        if (ok)
            policy_set_file(policy, *path, text);
    }
    vec_free(&paths);
    arena_free(&arena);
    return ok;
}

Config *load_given_config(const char *path, Error *error)
{
    Config *config = config_create(NULL);
    if (config_read_root(config, path, error))
        return config;
    config_release(config);
    return NULL;
}

// The file may be one of several, so a knob that makes no sense alone does not stop it loading.
static Pool *load_config_alone(const char *path, Error *error)
{
    Config *config = load_given_config(path, error);
    if (!config)
        return NULL;
    Store *store = store_create();
    Pool *pool = pool_create(store, 0);
    store_release(store);
    Policy *policy = policy_derive(NULL);
    policy_set_negotiator(policy, config, false, NULL);
    pool_set_policy(pool, policy);
    config_release(config);
    return pool;
}

void source_demo_names(Arena *arena, Strings *names)
{
    size_t first = names->count;
    folder_list(arena, DEMO_FOLDER, names);
    for (size_t i = first; i < names->count; i++)
        names->at[i] = path_base(names->at[i]);
}

const char *source_folder(const Source *source, Arena *arena)
{
    if (source_is_live(source))
        return NULL;
    return source->kind == SOURCE_DEMO ? arena_format(arena, DEMO_FOLDER "/%s", source->place)
                                       : source->place;
}

static bool check_folder(const Source *source, const char *folder, Arena *arena, Error *error)
{
    if (folder_exists(folder) && (source->kind != SOURCE_DEMO || !strchr(source->place, '/')))
        return true;
    if (source->kind != SOURCE_DEMO)
        return fail(error, "%s is not a folder", folder);
    Strings names = {0};
    Text list = {0};
    source_demo_names(arena, &names);
    vec_each(name, &names)
        text_format(&list, "%s%s", list.length ? ", " : "", *name);
    vec_free(&names);
    return fail(error, "there is no demo named %s; there are %s", source->place,
                text_finish(&list, arena));
}

Source source_default(void)
{
    return process_is_on_path("condor_status") ? (Source){.kind = SOURCE_POOL}
                                               : (Source){SOURCE_DEMO, .place = "campus"};
}

static Pool *load_snapshot(const Source *source, Survey **survey, Progress *progress, Error *error)
{
    *survey = snapshot_read(source->place, error);
    progress_report(progress, 0.8);
    return *survey ? survey_to_pool(*survey, source->config, error) : NULL;
}

Pool *source_read(const Source *source, Survey **survey, Progress *progress, Error *error)
{
    if (source->kind == SOURCE_CONFIG)
        return load_config_alone(source->config, error);
    Arena arena = {0};
    const char *folder = source_folder(source, &arena);
    Pool *pool = NULL;
    if (check_folder(source, folder, &arena, error))
        pool = source->kind == SOURCE_SNAPSHOT
                   ? load_snapshot(source, survey, progress, error)
                   : scenario_load(folder, source->config, progress, error);
    arena_free(&arena);
    if (!pool || !progress_cancelled(progress))
        return pool;
    pool_free(pool);
    error_set(error, "cancelled");
    return NULL;
}

const char *source_about(const Source *source, Arena *arena)
{
    if (!source_folder(source, arena))
        return NULL;
    const char *path = arena_format(arena, "%s/about.txt", source_folder(source, arena));
    char *text = file_exists(path) ? file_read_text(arena, path, NULL) : NULL;
    return text ? string_trim(text) : NULL;
}
