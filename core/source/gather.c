#include "core/source/gather.h"

#include "core/base/file.h"
#include "core/base/parallel.h"
#include "core/config/knob.h"
#include "core/pool/ad_fields.h"
#include "core/source/bad_ads.h"
#include "core/source/projection.h"

// Every machine of a pool this small is asked for its config at once.
enum { SMALL_POOL = 24 };

typedef struct {
    AdQuery query;
    DaemonName who; // in place of the query, for a config
    Answer answer;
    Text text;
    Error error;
} Question;

typedef struct {
    const Gather *gather;
    Vec(Question) list;
} Questions;

static void check_config(Question *question)
{
    DaemonConfig config = {question->who.name, text_string(&question->text), question->who.name,
                           question->who.daemon};
    config_release(daemon_config_parse(&config, &question->error));
}

static void ask(void *context, size_t index)
{
    Questions *questions = context;
    Question *question = &questions->list.at[index];
    const Link *link = questions->gather->link;
    const Progress *progress = question->query.progress = questions->gather->progress;
    if (progress_cancelled(progress))
        error_set(&question->error, "cancelled");
    else if (!question->who.daemon)
        link->type->read_ads(link, &question->query, &question->answer, &question->error);
    else if (link->type->read_config(link, question->who, progress, &question->text,
                                     &question->error))
        check_config(question);
}

static void questions_free(Questions *questions)
{
    vec_each(question, &questions->list) {
        answer_free(&question->answer);
        text_free(&question->text);
        error_clear(&question->error);
    }
    vec_free(&questions->list);
}

// Adds up what those who answered gave of one kind. Returns a sentence on the bad ads, or NULL.
static const char *collect_ads(const Questions *questions, AdKind kind, Ads *ads, Arena *arena)
{
    BadAds bad = {0};
    vec_each(question, &questions->list) {
        if (question->error.cause || question->query.kind != kind)
            continue;
        vec_each(ad, &question->answer.ads)
            vec_push(ads, *ad);
        vec_each(ad, &question->answer.bad)
            vec_push(&bad, *ad);
    }
    bad_ads_sift(kind, ads, &bad);
    const char *sentence = bad_ads_describe(kind, &bad, arena);
    vec_free(&bad);
    return sentence;
}

static void take_ads(Survey *survey, const Questions *questions)
{
    static const char *const labels[AD_KIND_COUNT] = {"the slot ads",       "the job ads",
                                                      "the accounting ads", "the negotiator's ad",
                                                      "the submitter ads",  "the schedds' ads"};
    vec_each(question, &questions->list) {
        AdKind kind = question->query.kind;
        if (question->error.cause || survey->labels[kind])
            continue;
        survey->labels[kind] = labels[kind];
        const char *skipped = collect_ads(questions, kind, &survey->ads[kind], &survey->arena);
        if (skipped)
            survey_add_gap(survey, "%s", skipped);
    }
}

static bool ask_collector(const Gather *gather, const char *attributes, Survey *survey,
                          Error *error)
{
    static const AdKind kinds[] = {ADS_SLOTS, ADS_SCHEDDS, ADS_NEGOTIATOR, ADS_SUBMITTERS};
    Questions questions = {.gather = gather};
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        vec_push(&questions.list,
                 (Question){.query = {kinds[i], .store = survey->store,
                                      .attributes = kinds[i] == ADS_SLOTS ? attributes : NULL}});
    parallel_each_waiting(questions.list.count, ask, &questions);
    bool ok = true;
    vec_each(question, &questions.list)
        if (ok && question->error.cause)
            ok = fail(error, "%s", question->error.cause);
    take_ads(survey, &questions);
    questions_free(&questions);
    return ok;
}

static void note_silence(Survey *survey, DaemonName who, const char *cause)
{
    survey_add_gap(survey, "The %s %s did not answer (%s), so %s.", daemon_name(who.daemon),
                   who.name, cause,
                   who.daemon == DAEMON_SCHEDD ? "its waiting jobs are missing"
                                               : "every submitter starts at the best priority");
}

static const char *negotiator_of(const Survey *survey)
{
    return survey_daemon_field(survey, DAEMON_NEGOTIATOR, NULL, NAME_Name);
}

static void add_schedds(Questions *questions, const Survey *survey, AdQuery query)
{
    Eval eval = {0};
    vec_each(ad, &survey->ads[ADS_SCHEDDS]) {
        query.schedd = field_interned(&eval, *ad, NAME_Name);
        if (query.schedd)
            vec_push(&questions->list, (Question){.query = query});
    }
    eval_free(&eval);
}

// Appends the daemons that answered.
static void ask_daemons(const Gather *gather, const char *attributes, Survey *survey,
                        DaemonNames *answered)
{
    Questions questions = {.gather = gather};
    if (negotiator_of(survey))
        vec_push(&questions.list, (Question){.query = {ADS_ACCOUNTING, .store = survey->store}});
    else
        survey_add_gap(survey, "The collector knows of no negotiator.");
    add_schedds(&questions, survey, (AdQuery){ADS_JOBS, NULL, attributes, .store = survey->store});
    parallel_each_waiting(questions.list.count, ask, &questions);
    vec_each(question, &questions.list) {
        DaemonName who = {DAEMON_SCHEDD, question->query.schedd};
        if (!who.name)
            who = (DaemonName){DAEMON_NEGOTIATOR, negotiator_of(survey)};
        if (question->error.cause)
            note_silence(survey, who, question->error.cause);
        else
            vec_push(answered, who);
    }
    take_ads(survey, &questions);
    questions_free(&questions);
}

void gather_history(const Gather *gather, History *history)
{
    Questions questions = {.gather = gather};
    history->store = store_create();
    AdQuery query = {ADS_JOBS, .store = history->store, .finished = true};
    if (gather->projection)
        query.attributes = projection_list(gather->projection, &history->arena);
    add_schedds(&questions, gather->earlier, query);
    parallel_each_waiting(questions.list.count, ask, &questions);
    vec_each(question, &questions.list)
        if (question->error.cause)
            vec_push(&history->gaps,
                     arena_format(
                         &history->arena,
                         "The schedd %s gave no history (%s), so only its queue is learnt from.",
                         question->query.schedd, question->error.cause));
    const char *skipped = collect_ads(&questions, ADS_JOBS, &history->ads, &history->arena);
    if (skipped)
        vec_push(&history->gaps, skipped);
    questions_free(&questions);
}

static const char *read_map(const void *context, const char *path, Arena *arena)
{
    const char *text = file_read_verbatim(arena, path, NULL);
    if (text)
        survey_set_map((Survey *)context, path, text);
    return text;
}

// A daemon cannot be asked for a map file, so only those of this host are read.
static void read_maps(const Link *link, Survey *survey, DaemonName who)
{
    if (!link_is_local(link, survey, who))
        return;
    Config *config = daemon_config_parse(survey_config(survey, who.daemon, who.name), NULL);
    user_maps_release(user_maps_create(config, who.daemon, &(FileSupplier){read_map, survey}));
    config_release(config);
}

static void take_config(const Link *link, Survey *survey, DaemonName who, const char *text)
{
    const char *label =
        arena_format(&survey->arena, "the config of the %s %s", daemon_name(who.daemon), who.name);
    survey_set_config(survey, &(DaemonConfig){who.name, text, label, who.daemon});
    read_maps(link, survey, who);
}

// Plans count the daemons whose config is missing, so one cause for each kind is enough.
size_t gather_configs(const Gather *gather, const DaemonNames *daemons, Survey *survey)
{
    Questions questions = {.gather = gather};
    vec_each(who, daemons)
        if (who->daemon & gather->link->type->configs)
            vec_push(&questions.list, (Question){.who = *who});
    parallel_each_waiting(questions.list.count, ask, &questions);
    size_t answered = 0;
    unsigned explained = 0;
    vec_each(question, &questions.list) {
        DaemonName who = question->who;
        if (!question->error.cause) {
            take_config(gather->link, survey, who, text_string(&question->text));
            answered++;
        } else if (!(explained & who.daemon) && !progress_cancelled(gather->progress)) {
            survey_add_gap(survey, "The %s %s did not give its config (%s).",
                           daemon_name(who.daemon), who.name, question->error.cause);
            explained |= who.daemon;
        }
    }
    questions_free(&questions);
    return answered;
}

// Takes the earlier config where that will do, and otherwise lists the daemon.
static void want_config(const Gather *gather, Survey *survey, DaemonName who, DaemonNames *wanted)
{
    const DaemonConfig *kept = gather->keep_configs && who.daemon != DAEMON_NEGOTIATOR
                                   ? survey_config(gather->earlier, who.daemon, who.name)
                                   : NULL;
    if (kept)
        take_config(gather->link, survey, who, kept->text);
    else
        vec_push(wanted, who);
}

static void read_configs(const Gather *gather, Survey *survey, const DaemonNames *answered)
{
    DaemonNames wanted = {0};
    vec_each(who, answered)
        want_config(gather, survey, *who, &wanted);
    for (size_t i = 0; gather->earlier && i < gather->earlier->configs.count; i++) {
        const DaemonConfig *config = &gather->earlier->configs.at[i];
        if (config->daemon == DAEMON_STARTD)
            want_config(gather, survey, (DaemonName){DAEMON_STARTD, config->name}, &wanted);
    }
    gather_configs(gather, &wanted, survey);
    vec_free(&wanted);
}

static bool check_negotiator(const Gather *gather, const Survey *survey, Error *error)
{
    if (!gather->earlier || !survey_config(gather->earlier, DAEMON_NEGOTIATOR, NULL) ||
        survey_config(survey, DAEMON_NEGOTIATOR, NULL))
        return true;
    const char *cause = "";
    vec_each(gap, &survey->gaps)
        cause = strstr(*gap, "negotiator") ? *gap : cause;
    return fail(error, "%s", cause);
}

static bool read_survey(const Gather *gather, Survey *survey, Error *error)
{
    const char *attributes =
        gather->projection ? projection_list(gather->projection, &survey->arena) : "";
    if (*attributes) {
        survey->projection = map_copy(gather->projection);
        // Projected ads do not show all that is withheld.
        vec_each(name, &gather->earlier->withheld)
            vec_push(&survey->withheld, *name);
    }
    if (!ask_collector(gather, attributes, survey, error))
        return false;
    progress_report(gather->progress, 0.4);
    DaemonNames answered = {0};
    ask_daemons(gather, attributes, survey, &answered);
    progress_report(gather->progress, 0.8);
    read_configs(gather, survey, &answered);
    vec_free(&answered);
    if (survey->ads[ADS_NEGOTIATOR].count > 1)
        survey_add_gap(survey, "The pool has %zu negotiators, and only %s is modelled.",
                       survey->ads[ADS_NEGOTIATOR].count, negotiator_of(survey));
    if (gather->link->type->caveat)
        survey_add_gap(survey, "%s", gather->link->type->caveat);
    if (gather->link->type->review)
        gather->link->type->review(survey);
    return check_negotiator(gather, survey, error);
}

static bool complete_small_pool(const Gather *gather, Sighting *sighting, Error *error)
{
    DaemonNames unread = {0};
    vec_each(machine, &sighting->pool->machines)
        if (!survey_config(sighting->survey, DAEMON_STARTD, machine->name) &&
            !(gather->earlier && survey_config(gather->earlier, DAEMON_STARTD, machine->name)))
            vec_push(&unread, (DaemonName){DAEMON_STARTD, machine->name});
    if (unread.count) {
        gather_configs(gather, &unread, sighting->survey);
        pool_free(sighting->pool);
        sighting->pool = survey_to_pool(sighting->survey, gather->negotiator_config, error);
    }
    vec_free(&unread);
    return sighting->pool != NULL;
}

bool gather_pool(const Gather *gather, Sighting *sighting, Error *error)
{
    *sighting = (Sighting){survey_create(), NULL};
    bool ok =
        read_survey(gather, sighting->survey, error) &&
        (sighting->pool = survey_to_pool(sighting->survey, gather->negotiator_config, error)) &&
        (sighting->pool->machines.count > SMALL_POOL ||
         complete_small_pool(gather, sighting, error));
    if (progress_cancelled(gather->progress))
        ok = fail(error, "cancelled");
    if (!ok)
        sighting_free(sighting);
    return ok;
}

void sighting_free(Sighting *sighting)
{
    pool_free(sighting->pool);
    survey_free(sighting->survey);
    *sighting = (Sighting){0};
}
