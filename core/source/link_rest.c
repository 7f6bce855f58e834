// Reads a pool through htcondor-restd.
#include <jansson.h>

#include "core/config/knob.h"
#include "core/pool/ad_fields.h"
#include "core/source/config_text.h"
#include "core/source/http.h"
#include "core/source/rest_unwrap.h"

#define REDACTED "<REDACTED>"
#define UNSET "Not defined"

// Servers and proxies limit the length of a URL, and differ in how they say so.
static bool may_be_too_long(long status)
{
    return status == 400 || status == 414 || status == 431;
}

static FILE *get_ads(const Link *link, const char *path, const AdQuery *query, Error *error)
{
    bool projected = query->attributes && *query->attributes;
    char *projection = projected ? mem_format("projection=%s", query->attributes) : NULL;
    HttpRequest request = {path, query->schedd, projection, .progress = query->progress};
    FILE *body = http_get(link, &request, error);
    if (!body && projected && may_be_too_long(request.status)) {
        error_clear(error);
        request.parameter = NULL;
        body = http_get(link, &request, error);
    }
    free(projection);
    return body;
}

static bool read_ads(const Link *link, const AdQuery *query, Answer *answer, Error *error)
{
    static const char *const paths[AD_KIND_COUNT] = {
        [ADS_SLOTS] = "/v1/status?query=startd",
        [ADS_JOBS] = "/v1/jobs/",
        [ADS_ACCOUNTING] = "/v1/status?query=accounting",
        [ADS_NEGOTIATOR] = "/v1/status?query=negotiator",
        [ADS_SUBMITTERS] = "/v1/status?query=submitter",
        [ADS_SCHEDDS] = "/v1/status?query=schedd",
    };
    FILE *body = get_ads(link, paths[query->kind], query, error);
    if (!body)
        return false;
    FILE *lines = http_scratch_file(error);
    bool ok = lines && rest_unwrap(body, lines, error) &&
              answer_read(answer, query, fileno(lines), error);
    if (!ok)
        error_prefix(error, "%s", paths[query->kind]);
    if (lines)
        fclose(lines);
    fclose(body);
    return ok;
}

// The answer has every one of HTCondor's defaults too; only policy is kept of it.
static bool is_worth_keeping(const char *name, const char *value, const Config *defaults,
                             Arena *arena)
{
    const char *fallback = config_value(defaults, DAEMON_NEGOTIATOR, name, arena);
    return macro_name_is_valid(name) && knob_readers(name) & DAEMON_NEGOTIATOR &&
           strcmp(value, UNSET) != 0 && strcasecmp(value, fallback ? fallback : "") != 0;
}

static bool write_summary(json_t *knobs, Text *text, Error *error)
{
    Config *defaults = config_create(NULL);
    Arena arena = {0};
    const char *name;
    json_t *json;
    bool ok = true;
    text_add(text, "# NEGOTIATOR $CondorVersion: unknown $\n# from htcondor-restd\n");
    json_object_foreach(knobs, name, json) {
        const char *value = json_string_value(json);
        if (ok && value && is_worth_keeping(name, value, defaults, &arena))
            ok = config_text_add(text, name, value, error);
    }
    arena_free(&arena);
    config_release(defaults);
    return ok;
}

static bool read_config(const Link *link, DaemonName who, const Progress *progress, Text *text,
                        Error *error)
{
    (void)who;
    FILE *body =
        http_get(link, &(HttpRequest){"/v1/config?daemon=negotiator", .progress = progress}, error);
    if (!body)
        return false;
    json_t *knobs = json_loadf(body, 0, NULL);
    bool ok = json_is_object(knobs) ? write_summary(knobs, text, error)
                                    : fail(error, "/v1/config: the answer is not a JSON object");
    json_decref(knobs);
    fclose(body);
    return ok;
}

static void find_redacted(Survey *survey)
{
    Attributes attributes = {0};
    vec_each(ad, &survey->ads[ADS_JOBS]) {
        attributes.count = 0;
        ad_attributes(*ad, &attributes);
        vec_each(attribute, &attributes)
            if (strcmp(value_string_or(attribute->value, ""), REDACTED) == 0)
                ids_add_once(&survey->withheld, attribute->name);
    }
    vec_free(&attributes);
}

static void compare_job_counts(Survey *survey, Eval *eval, const char *schedd)
{
    size_t length = strlen(schedd);
    int64_t advertised = 0, read = 0;
    vec_each(ad, &survey->ads[ADS_SUBMITTERS])
        if (field_interned(eval, *ad, NAME_ScheddName) == schedd)
            advertised += field_integer(eval, *ad, NAME_IdleJobs, 0) +
                          field_integer(eval, *ad, NAME_RunningJobs, 0) +
                          field_integer(eval, *ad, name_of("HeldJobs"), 0);
    vec_each(ad, &survey->ads[ADS_JOBS]) {
        const char *id = field_string(eval, *ad, NAME_GlobalJobId);
        read += id && strncmp(id, schedd, length) == 0 && id[length] == '#';
    }
    if (read && read < advertised)
        survey_add_gap(survey,
                       "htcondor-restd gave %lld jobs of the schedd %s, whose submitter ads count "
                       "%lld; RESTD_MAX_JOBS may have cut the list.",
                       (long long)read, schedd, (long long)advertised);
}

static void review(Survey *survey)
{
    Eval eval = {0};
    find_redacted(survey);
    vec_each(ad, &survey->ads[ADS_SCHEDDS]) {
        const char *schedd = field_interned(&eval, *ad, NAME_Name);
        if (schedd)
            compare_job_counts(survey, &eval, schedd);
    }
    eval_free(&eval);
}

bool link_open_rest(Link *link, Error *error)
{
    static const LinkType type = {
        read_ads,
        read_config,
        review,
        DAEMON_NEGOTIATOR,
        .no_history =
            "There is no history, since htcondor-restd cannot be asked for only the latest jobs.",
        .caveat = "htcondor-restd gives the config with its macros expanded, so an edit does not "
                  "reach the knobs that refer to the edited one."};
    link->type = &type;
    return http_prepare(link, error);
}
