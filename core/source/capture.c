#include "core/source/capture.h"

#include "core/base/file.h"
#include "core/base/file_write.h"
#include "core/base/hash.h"
#include "core/classad/lexer.h"
#include "core/classad/value_json.h"
#include "core/source/ad_writer.h"
#include "core/source/aliases.h"
#include "core/source/history.h"
#include "core/source/live.h"
#include "core/source/loaders.h"
#include "core/source/projection.h"
#include "core/source/stored.h"

#define MANIFEST "capture.json"
#define FORMAT "eyrie capture"
enum { VERSION = 1 };

typedef struct {
    const Survey *survey;
    History history;
    const char *draft;
    Aliases *aliases; // NULL if names are kept
    Map read_by_policy;
    Map verdicts; // whether each Name is left out
    Map tie_names;
    Ids left_out;
    Arena arena;
} Capture;

static bool contains_any(const char *name, const char *const *parts)
{
    while (*parts && !strcasestr(name, *parts))
        parts++;
    return *parts != NULL;
}

static bool is_private(const Capture *capture, Name name)
{
    static const char *const secrets[] = {"ClaimId", "TransferKey", "_condor_priv", NULL};
    static const char *const places[] = {"Address",  "IpAddr", "Principal", "NotifyUser",
                                         "Nodename", "x509",   "Token",     NULL};
    const char *text = name_text(name);
    if (contains_any(text, secrets) || strcasecmp(text, "Capability") == 0)
        return true;
    bool personal = strcasecmp(text, "Env") == 0 || string_has_suffix_nocase(text, "Environment") ||
                    string_has_suffix_nocase(text, "Args") ||
                    string_has_suffix_nocase(text, "Arguments") ||
                    (capture->aliases && contains_any(text, places));
    return personal && !map_find(&capture->read_by_policy, name);
}

static bool leaves_out(Capture *capture, Name name)
{
    bool added;
    MapEntry *verdict = map_insert(&capture->verdicts, name, &added);
    if (added)
        verdict->number = is_private(capture, name);
    if (added && verdict->number)
        ids_add_once(&capture->left_out, name);
    return verdict->number;
}

// A name or a line break that only JSON or new-style ads can hold has no place in the long form.
static void make_line(void *context, const Attribute *attribute, Text *line)
{
    Capture *capture = context;
    const char *name = name_text(attribute->name);
    if (leaves_out(capture, attribute->name))
        return;
    Text value = {0};
    value_unparse(attribute->value, &value);
    if (name[name_length(name)] || strchr(text_string(&value), '\n'))
        ids_add_once(&capture->left_out, attribute->name);
    else
        text_format(line, "%s = %s\n", name,
                    aliases_apply(capture->aliases, text_string(&value), IN_AD));
    text_free(&value);
}

typedef struct {
    Capture *capture;
    const Ads *ads;
} AdFile;

static void write_ads(const void *context, FILE *out)
{
    const AdFile *file = context;
    ads_write(file->ads, make_line, file->capture, out);
}

static const char *renamed(Capture *capture, const char *text, Context context)
{
    return arena_string(&capture->arena, aliases_apply(capture->aliases, text, context));
}

static json_t *sentences_json(Capture *capture, const Strings *sentences)
{
    json_t *list = json_array();
    vec_each(sentence, sentences)
        json_array_append_new(list, string_to_json(renamed(capture, *sentence, IN_PROSE)));
    return list;
}

static bool write_manifest(Capture *capture, int64_t taken, Error *error)
{
    json_t *left_out = json_array();
    vec_each(name, &capture->left_out)
        json_array_append_new(left_out, string_to_json(name_text(*name)));
    json_t *manifest = stored_create(FORMAT, VERSION);
    json_object_update_new(
        manifest, json_pack("{sI sb so so so}", "taken", (json_int_t)taken, "anonymized",
                            capture->aliases != NULL, "left_out", left_out, "gaps",
                            sentences_json(capture, &capture->survey->gaps), "history_gaps",
                            sentences_json(capture, &capture->history.gaps)));
    char *text = json_dumps(manifest, JSON_INDENT(2));
    bool ok = stored_folder_add(capture->draft, MANIFEST,
                                arena_format(&capture->arena, "%s\n", text), error);
    free(text);
    json_decref(manifest);
    return ok;
}

static bool write_files(Capture *capture, Progress *progress, Error *error)
{
    const Survey *survey = capture->survey;
    Arena *arena = &capture->arena;
    bool ok = true;
    for (AdKind kind = 0; ok && kind < AD_KIND_COUNT; kind++) {
        const char *path = arena_format(arena, "%s/%s", capture->draft, survey_file_name(kind));
        ok = (!progress_cancelled(progress) || fail(error, "cancelled")) &&
             (!survey->labels[kind] ||
              file_write_with(path, write_ads, &(AdFile){capture, &survey->ads[kind]}, error));
    }
    if (ok && capture->history.ads.count)
        ok = file_write_with(arena_format(arena, "%s/" HISTORY_FILE, capture->draft), write_ads,
                             &(AdFile){capture, &capture->history.ads}, error);
    vec_each(config, &survey->configs) {
        const char *name = renamed(capture, config->name, IN_PROSE);
        ok =
            ok && stored_folder_add(capture->draft, survey_config_path(config->daemon, name, arena),
                                    renamed(capture, config->text, IN_CONFIG), error);
    }
    vec_each(map, &survey->maps) {
        const char *name = arena_format(arena, "maps/%s", renamed(capture, map->name, IN_PROSE));
        ok = ok &&
             stored_folder_add(capture->draft, name, renamed(capture, map->text, IN_PROSE), error);
    }
    return ok;
}

static void describe_events(Capture *capture, const Events *events, Text *text)
{
    vec_each(event, events)
        text_format(text, "%s#%d.%d %s %d\n", event->job.schedd, event->job.cluster,
                    event->job.proc, slot_key_name(event->slot, &capture->arena), event->cause);
    text_add_char(text, '\n');
}

// Frees the pool, which may be NULL. NULL on failure.
static const char *describe_plan(Capture *capture, Pool *pool, Progress *progress, Error *error)
{
    Plan *plan = pool ? plan_create(pool, &(Edits){0}, PLAN_DEFAULT_CYCLES, progress, error) : NULL;
    Text text = {0};
    for (size_t i = 0; plan && i < plan->edited.cycles.count; i++) {
        describe_events(capture, &plan->edited.cycles.at[i].started, &text);
        describe_events(capture, &plan->edited.cycles.at[i].evicted, &text);
    }
    const char *description = plan ? text_finish(&text, &capture->arena) : NULL;
    plan_free(plan);
    pool_free(pool);
    return description;
}

static void add_tie_name(Capture *capture, const char *name)
{
    map_insert(&capture->tie_names, hash_string(name), NULL)->pointer =
        (void *)renamed(capture, name, IN_PROSE);
}

// HTCondor chooses among equals by hashes of their names, which no alias can keep without giving
// the name away. So the real pool is planned with the aliases' ties, while policy sees real names.
static Pool *real_pool_with_new_ties(Capture *capture, Error *error)
{
    Pool *pool = survey_to_pool(capture->survey, NULL, error);
    if (!pool)
        return NULL;
    vec_each(slot, &pool->slots)
        add_tie_name(capture, slot->top_name);
    vec_each(schedd, &pool->schedds)
        add_tie_name(capture, schedd->name);
    vec_each(account, &pool->accounts)
        add_tie_name(capture, account->name);
    pool->tie_names = &capture->tie_names;
    return pool;
}

static bool check_same_plan(Capture *capture, Progress *progress, Error *error)
{
    Survey *copy = snapshot_read(capture->draft, error);
    const char *anonymous =
        describe_plan(capture, copy ? survey_to_pool(copy, NULL, error) : NULL, progress, error);
    survey_free(copy);
    if (!anonymous)
        return false;
    const char *real =
        describe_plan(capture, real_pool_with_new_ties(capture, error), progress, error);
    if (!real || strcmp(renamed(capture, real, IN_PROSE), anonymous) == 0)
        return real != NULL;
    return fail(error, "with other names the pool gets another plan, so nothing was written; "
                       "policy may match parts of names");
}

static void fill_report(const Capture *capture, CaptureReport *report)
{
    const Survey *survey = capture->survey;
    *report = (CaptureReport){survey->ads[ADS_SLOTS].count, survey->ads[ADS_JOBS].count,
                              .configs = survey->configs.count,
                              .lacks_history = capture->history.gaps.count > 0};
    vec_each(name, &capture->left_out)
        vec_push(&report->left_out, name_text(*name));
}

static bool read_everything(Session *session, Progress *progress, Error *error)
{
    if (!session->survey)
        return fail(error, "a capture is of a real pool or a snapshot, and this is neither");
    if (!live_need_whole_ads(session, progress, error))
        return false;
    DaemonNames machines = {0};
    vec_each(machine, &session->pool->machines)
        vec_push(&machines, (DaemonName){DAEMON_STARTD, machine->name});
    bool ok = live_need_configs(session, &machines, progress, error);
    vec_free(&machines);
    return ok;
}

bool capture_write(Session *session, const char *folder, bool anonymize, Progress *progress,
                   CaptureReport *report, Error *error)
{
    if (!read_everything(session, progress, error))
        return false;
    Capture capture = {.survey = session->survey};
    if (history_read(&capture.history, session, true, progress, error))
        capture.draft = stored_folder_begin(folder, &capture.arena, error);
    capture.aliases =
        anonymize ? aliases_create(session->survey, session->pool, &capture.history.ads) : NULL;
    names_read_by_policy(session->survey, session->pool, &capture.read_by_policy);
    vec_each(name, &session->survey->withheld)
        vec_push(&capture.left_out, *name);
    bool ok = capture.draft &&
              stored_folder_finish(capture.draft, folder,
                                   write_files(&capture, progress, error) &&
                                       write_manifest(&capture, session->read_at, error) &&
                                       (!anonymize || check_same_plan(&capture, progress, error)),
                                   error);
    if (ok)
        fill_report(&capture, report);
    history_free(&capture.history);
    aliases_free(capture.aliases);
    map_free(&capture.read_by_policy);
    map_free(&capture.verdicts);
    map_free(&capture.tie_names);
    vec_free(&capture.left_out);
    arena_free(&capture.arena);
    return ok;
}

bool capture_read_manifest(const char *folder, Survey *survey, Error *error)
{
    const char *path = arena_format(&survey->arena, "%s/" MANIFEST, folder);
    if (!file_exists(path))
        return true;
    json_t *manifest = stored_read(path, FORMAT, VERSION, error), *item;
    size_t i;
    json_array_foreach(json_object_get(manifest, "left_out"), i, item) {
        if (json_is_string(item))
            ids_add_once(&survey->withheld, name_of(json_string_value(item)));
    }
    json_array_foreach(json_object_get(manifest, "gaps"), i, item) {
        if (json_is_string(item))
            survey_add_gap(survey, "%s", json_string_value(item));
    }
    json_array_foreach(json_object_get(manifest, "history_gaps"), i, item) {
        if (json_is_string(item))
            vec_push(&survey->history_gaps, arena_string(&survey->arena, json_string_value(item)));
    }
    json_decref(manifest);
    return manifest != NULL;
}
