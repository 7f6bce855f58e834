// The one path from ads and config to a Pool, for snapshots and live pools alike.
#include <time.h>

#include "core/pool/ad_fields.h"
#include "core/pool/factory.h"
#include "core/pool/load.h"
#include "core/sched/engine.h"
#include "core/source/loaders.h"
#include "core/source/projection.h"

typedef struct {
    const Survey *survey;
    Pool *pool;
    Policy *policy;
    Eval eval;
    Arena arena;
    Error *error;
} Loader;

static int64_t newest_time(Loader *loader)
{
    static const Name clocks[] = {NAME_MyCurrentTime, NAME_LastHeardFrom, NAME_ServerTime};
    int64_t newest = 0;
    for (AdKind kind = 0; kind < AD_KIND_COUNT; kind++) {
        vec_each(ad, &loader->survey->ads[kind]) {
            for (size_t n = 0; n < COUNT_OF(clocks); n++) {
                int64_t when = field_integer(&loader->eval, *ad, clocks[n], 0);
                newest = when > newest ? when : newest;
            }
        }
    }
    return newest ? newest : time(NULL);
}

// Gives a config with the defaults alone if it was not read, and NULL on failure. Release it.
static Config *read_config(Loader *loader, Daemon daemon, const char *name, bool *missing)
{
    const DaemonConfig *config = survey_config(loader->survey, daemon, name);
    *missing = !config;
    return config ? daemon_config_parse(config, loader->error) : config_create(name);
}

static bool load_negotiator(Loader *loader, const char *given)
{
    bool missing = false;
    Config *config = given ? load_given_config(given, loader->error)
                           : read_config(loader, DAEMON_NEGOTIATOR, NULL, &missing);
    bool ok = config && policy_set_negotiator(loader->policy, config, missing, loader->error);
    config_release(config);
    return ok;
}

// Without a config, the domain of imagined jobs is that of the pool's own users.
static void guess_domain(const Pool *pool, Config *config)
{
    const char *at = pool->accounts.count ? strrchr(pool->accounts.at[0].name, '@') : NULL;
    if (at) {
        config_set_detected(config, "UID_DOMAIN", at + 1);
        config_set_detected(config, "FILESYSTEM_DOMAIN", at + 1);
    }
}

static bool load_schedd(Loader *loader, Id id)
{
    bool missing;
    Config *config =
        read_config(loader, DAEMON_SCHEDD, loader->pool->schedds.at[id].name, &missing);
    if (missing)
        guess_domain(loader->pool, config);
    bool ok = config && policy_set_schedd(loader->policy, id, config, missing, loader->error);
    config_release(config);
    return ok;
}

static void detect_from_ad(Config *config, const Ad *ad, Arena *arena)
{
    static const char *const facts[][2] = {{"DETECTED_CPUS", "DetectedCpus"},
                                           {"DETECTED_MEMORY", "DetectedMemory"}};
    for (size_t i = 0; i < COUNT_OF(facts); i++) {
        const Value *value = ad_find(ad, name_of(facts[i][1]));
        if (value)
            config_set_detected(config, facts[i][0],
                                arena_format(arena, "%.0f", value_number_or(*value, 0)));
    }
}

// Machines whose config was not read share one policy.
static bool load_startds(Loader *loader)
{
    const Pool *pool = loader->pool;
    const StartdPolicy *guessed = NULL;
    bool ok = true;
    for (Id id = 0; ok && id < pool->machines.count; id++) {
        const Machine *machine = &pool->machines.at[id];
        bool missing;
        Config *config = read_config(loader, DAEMON_STARTD, machine->name, &missing);
        if (!config)
            return false;
        detect_from_ad(config, pool->slots.at[machine->first_slot].ad, &loader->arena);
        if (missing && guessed)
            policy_share_startd(loader->policy, id, guessed);
        else
            ok = policy_set_startd(loader->policy, pool, id, config, missing ? NULL : config,
                                   missing, loader->error);
        if (ok && missing)
            guessed = loader->policy->startds.at[id];
        config_release(config);
    }
    return ok;
}

// A schedd that has no jobs can still be submitted to, and edited.
static void add_idle_schedds(Loader *loader)
{
    vec_each(config, &loader->survey->configs)
        if (config->daemon == DAEMON_SCHEDD)
            pool_schedd(loader->pool, config->name);
    vec_each(ad, &loader->survey->ads[ADS_SCHEDDS]) {
        const char *name = field_interned(&loader->eval, *ad, NAME_Name);
        if (name)
            pool_schedd(loader->pool, name);
    }
    if (!loader->pool->schedds.count)
        pool_schedd(loader->pool, UNNAMED_SCHEDD);
}

static bool load_policy(Loader *loader, const char *negotiator_config)
{
    loader->policy = policy_derive(NULL);
    pool_load_schedds(loader->pool, &loader->survey->ads[ADS_JOBS]);
    add_idle_schedds(loader);
    vec_each(file, &loader->survey->maps)
        policy_set_file(loader->policy, file->name, file->text);
    bool ok = load_negotiator(loader, negotiator_config) && load_startds(loader);
    for (Id id = 0; ok && id < loader->pool->schedds.count; id++)
        ok = load_schedd(loader, id);
    pool_set_policy(loader->pool, loader->policy);
    return ok;
}

// Jobs are missing if the submitter ads count far more than were read.
static void check_job_count(Loader *loader)
{
    Pool *pool = loader->pool;
    int64_t advertised = 0, read = 0;
    vec_each(ad, &loader->survey->ads[ADS_SUBMITTERS])
        advertised += field_integer(&loader->eval, *ad, NAME_IdleJobs, 0);
    vec_each(job, &pool->jobs)
        read += job->status == JOB_IDLE;
    if (loader->survey->labels[ADS_JOBS] && advertised > read + read / 10)
        pool_add_gap(pool, "The submitter ads count %lld idle jobs, and only %lld were read.",
                     (long long)advertised, (long long)read);
}

static void check_withheld(Loader *loader)
{
    if (!loader->survey->withheld.count)
        return;
    Map read = {0};
    names_read_by_policy(loader->survey, loader->pool, &read);
    vec_each(name, &loader->survey->withheld)
        if (map_find(&read, *name))
            pool_add_gap(loader->pool, "Policy reads %s, whose values the source withholds.",
                         name_text(*name));
    map_free(&read);
}

static void load_history(Loader *loader)
{
    Pool *pool = loader->pool;
    vec_each(ad, &loader->survey->ads[ADS_NEGOTIATOR])
        pool->priorities_updated =
            field_integer(&loader->eval, *ad, NAME_LastNegotiationCycleTime0, pool->now);
    pool_load_factories(pool);
    check_job_count(loader);
    vec_each(gap, &loader->survey->gaps)
        pool_add_gap(pool, "%s", *gap);
    check_withheld(loader);
    engine_assume_previous_cycle(pool);
}

static bool blame(Loader *loader, AdKind kind)
{
    error_locate(loader->error, loader->survey->labels[kind], 0);
    return false;
}

static bool load_pool(Loader *loader, const char *negotiator_config)
{
    Pool *pool = loader->pool;
    const Ads *ads = loader->survey->ads;
    if (!pool_load_slots(pool, &ads[ADS_SLOTS], loader->error))
        return blame(loader, ADS_SLOTS);
    pool_load_accounts(pool, &ads[ADS_ACCOUNTING]);
    if (!load_policy(loader, negotiator_config))
        return false;
    if (!pool_load_jobs(pool, &ads[ADS_JOBS], loader->error) ||
        !pool_link_claims(pool, loader->error))
        return blame(loader, ADS_JOBS);
    load_history(loader);
    return true;
}

Pool *survey_to_pool(const Survey *survey, const char *negotiator_config, Error *error)
{
    Loader loader = {survey, .error = error};
    loader.pool = pool_create(survey->store, newest_time(&loader));
    bool ok = load_pool(&loader, negotiator_config);
    eval_free(&loader.eval);
    arena_free(&loader.arena);
    if (!ok)
        pool_free(loader.pool);
    return ok ? loader.pool : NULL;
}
