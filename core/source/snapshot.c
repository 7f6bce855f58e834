// Reads a folder of what HTCondor's tools printed.
#include "core/base/file.h"
#include "core/base/parallel.h"
#include "core/classad/ad_reader.h"
#include "core/source/capture.h"
#include "core/source/loaders.h"

typedef struct {
    Survey *survey;
    Error errors[AD_KIND_COUNT];
} AdFiles;

static void read_ad_file(void *context, size_t kind)
{
    AdFiles *files = context;
    Survey *survey = files->survey;
    if (survey->labels[kind])
        ads_read_file(survey->store, survey->labels[kind], &survey->ads[kind],
                      &files->errors[kind]);
}

static bool read_ads(Survey *survey, const char *folder, Error *error)
{
    for (AdKind kind = 0; kind < AD_KIND_COUNT; kind++) {
        const char *path = arena_format(&survey->arena, "%s/%s", folder, survey_file_name(kind));
        survey->labels[kind] = file_exists(path) ? path : NULL;
    }
    if (!survey->labels[ADS_SLOTS])
        return fail(error, "%s has no slots.ads; make one with condor_status -long", folder);
    AdFiles files = {.survey = survey};
    parallel_each(AD_KIND_COUNT, read_ad_file, &files);
    bool ok = true;
    for (AdKind kind = 0; kind < AD_KIND_COUNT; kind++) {
        if (ok && files.errors[kind].cause) {
            error_copy(error, &files.errors[kind]);
            ok = false;
        }
        error_clear(&files.errors[kind]);
    }
    return ok;
}

// With DAEMON_NONE, it is a map file.
static bool read_text(Survey *survey, const char *path, Daemon daemon, Error *error)
{
    const char *name = path_base(path), *suffix = ".conf";
    if (!file_exists(path) || (daemon && !string_has_suffix_nocase(name, suffix)))
        return true;
    Arena arena = {0};
    const char *text = file_read_verbatim(&arena, path, error);
    if (text && daemon)
        survey_set_config(survey,
                          &(DaemonConfig){arena_span(&arena, name, strlen(name) - strlen(suffix)),
                                          text, path, daemon});
    else if (text)
        survey_set_map(survey, path, text);
    arena_free(&arena);
    return text != NULL;
}

static bool read_texts(Survey *survey, const char *folder, const char *part, Daemon daemon,
                       Error *error)
{
    Strings paths = {0};
    folder_list(&survey->arena, arena_format(&survey->arena, "%s/%s", folder, part), &paths);
    bool ok = true;
    vec_each(path, &paths)
        ok = ok && read_text(survey, *path, daemon, error);
    vec_free(&paths);
    return ok;
}

static void note_missing(Survey *survey)
{
    if (!survey->labels[ADS_JOBS])
        survey_add_gap(survey, "The snapshot has no jobs.ads, so no job is waiting.");
    if (!survey->labels[ADS_ACCOUNTING])
        survey_add_gap(survey, "The snapshot has no accounting.ads, so every submitter starts at "
                               "the best priority, with no floor or ceiling.");
}

Survey *snapshot_read(const char *folder, Error *error)
{
    Survey *survey = survey_create();
    const char *negotiator = arena_format(&survey->arena, "%s/%s", folder,
                                          survey_config_path(DAEMON_NEGOTIATOR, NULL, NULL));
    if (!capture_read_manifest(folder, survey, error) || !read_ads(survey, folder, error) ||
        !read_texts(survey, folder, "maps", DAEMON_NONE, error) ||
        !read_text(survey, negotiator, DAEMON_NEGOTIATOR, error) ||
        !read_texts(survey, folder, "config/schedd", DAEMON_SCHEDD, error) ||
        !read_texts(survey, folder, "config/startd", DAEMON_STARTD, error)) {
        survey_free(survey);
        return NULL;
    }
    note_missing(survey);
    return survey;
}
