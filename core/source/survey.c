#include "core/source/survey.h"

#include "core/base/hash.h"
#include "core/config/knob.h"
#include "core/pool/ad_fields.h"

Survey *survey_create(void)
{
    Survey *survey = mem_zeroed(1, sizeof *survey);
    survey->store = store_create();
    return survey;
}

void survey_free(Survey *survey)
{
    if (!survey)
        return;
    for (AdKind kind = 0; kind < AD_KIND_COUNT; kind++)
        vec_free(&survey->ads[kind]);
    vec_free(&survey->configs);
    map_free(&survey->config_ids);
    vec_free(&survey->maps);
    vec_free(&survey->gaps);
    vec_free(&survey->history_gaps);
    vec_free(&survey->withheld);
    map_free(&survey->projection);
    arena_free(&survey->arena);
    store_release(survey->store);
    free(survey);
}

const char *survey_file_name(AdKind kind)
{
    static const char *const names[AD_KIND_COUNT] = {"slots.ads",      "jobs.ads",
                                                     "accounting.ads", "negotiator.ads",
                                                     "submitters.ads", "schedds.ads"};
    return names[kind];
}

const char *survey_config_path(Daemon daemon, const char *name, Arena *arena)
{
    return daemon == DAEMON_NEGOTIATOR
               ? "config/negotiator.conf"
               : arena_format(arena, "config/%s/%s.conf", daemon_name(daemon), path_base(name));
}

static uint64_t config_key(Daemon daemon, const char *name)
{
    return hash_mix(daemon, daemon == DAEMON_NEGOTIATOR ? 0 : hash_string(path_base(name)));
}

void survey_set_config(Survey *survey, const DaemonConfig *config)
{
    DaemonConfig copy = {intern(config->daemon == DAEMON_NEGOTIATOR ? "" : config->name),
                         arena_string(&survey->arena, config->text),
                         arena_string(&survey->arena, config->label), config->daemon};
    size_t id = map_number(&survey->config_ids, config_key(copy.daemon, copy.name));
    if (id < survey->configs.count)
        survey->configs.at[id] = copy;
    else
        vec_push(&survey->configs, copy);
}

const DaemonConfig *survey_config(const Survey *survey, Daemon daemon, const char *name)
{
    const MapEntry *entry = map_find(&survey->config_ids, config_key(daemon, name));
    return entry ? &survey->configs.at[entry->number] : NULL;
}

Config *daemon_config_parse(const DaemonConfig *config, Error *error)
{
    Config *parsed = config_create(config->daemon == DAEMON_NEGOTIATOR ? NULL : config->name);
    if (config_read_text(parsed, config->text, config->label, error))
        return parsed;
    config_release(parsed);
    return NULL;
}

void survey_set_map(Survey *survey, const char *path, const char *text)
{
    SiteFile file = {intern(path_base(path)), arena_string(&survey->arena, text)};
    vec_each(known, &survey->maps) {
        if (known->name == file.name) {
            *known = file;
            return;
        }
    }
    vec_push(&survey->maps, file);
}

void survey_add_gap(Survey *survey, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    const char *gap = arena_vformat(&survey->arena, format, args);
    va_end(args);
    vec_each(known, &survey->gaps)
        if (strcmp(*known, gap) == 0)
            return;
    vec_push(&survey->gaps, gap);
}

const char *survey_daemon_field(const Survey *survey, Daemon daemon, const char *name, Name field)
{
    bool any = daemon == DAEMON_NEGOTIATOR;
    Eval eval = {0};
    const char *value = NULL;
    vec_each(ad, &survey->ads[any ? ADS_NEGOTIATOR : ADS_SCHEDDS])
        if (!value && (any || field_interned(&eval, *ad, NAME_Name) == intern(name)))
            value = field_interned(&eval, *ad, field);
    eval_free(&eval);
    return value;
}

const char *survey_daemon_host(const Survey *survey, Daemon daemon, const char *name)
{
    if (daemon != DAEMON_STARTD)
        return survey_daemon_field(survey, daemon, name, NAME_Machine);
    const char *at = strrchr(name, '@');
    return at ? at + 1 : name;
}
