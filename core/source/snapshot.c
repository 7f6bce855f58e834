// A pool from what HTCondor's tools printed.
#include <pthread.h>
#include <time.h>

#include "core/base/file.h"
#include "core/classad/ad_reader.h"
#include "core/pool/ad_fields.h"
#include "core/pool/load.h"
#include "core/sched/engine.h"
#include "core/source/loaders.h"

enum { SLOTS, JOBS, ACCOUNTING, NEGOTIATOR, SUBMITTERS, FILE_COUNT };

static const char *const file_names[FILE_COUNT] = {"slots.ads", "jobs.ads", "accounting.ads",
                                                   "negotiator.ads", "submitters.ads"};

typedef struct {
    Store *store;
    const char *path;
    bool exists, ok;
    Ads ads;
    Error error;
} AdFile;

typedef struct {
    const char *folder;
    AdFile files[FILE_COUNT];
    Pool *pool;
    Policy *policy;
    Arena arena;
    Error *error;
} Snapshot;

static void *read_ads(void *context)
{
    AdFile *file = context;
    file->ok = !file->exists || ads_read_file(file->store, file->path, &file->ads, &file->error);
    return NULL;
}

// The two large files are read side by side.
static bool read_files(Snapshot *snapshot, Store *store)
{
    AdFile *files = snapshot->files;
    for (size_t i = 0; i < FILE_COUNT; i++) {
        files[i].store = store;
        files[i].path = arena_format(&snapshot->arena, "%s/%s", snapshot->folder, file_names[i]);
        files[i].exists = file_exists(files[i].path);
    }
    if (!files[SLOTS].exists)
        return fail(snapshot->error, "%s has no slots.ads; make one with condor_status -long",
                    snapshot->folder);
    pthread_t thread;
    bool threaded = pthread_create(&thread, NULL, read_ads, &files[JOBS]) == 0;
    for (size_t i = 0; i < FILE_COUNT; i++)
        if (i != JOBS || !threaded)
            read_ads(&files[i]);
    if (threaded)
        pthread_join(thread, NULL);
    for (size_t i = 0; i < FILE_COUNT; i++) {
        if (!files[i].ok) {
            error_copy(snapshot->error, &files[i].error);
            return false;
        }
    }
    return true;
}

static int64_t newest_time(const Snapshot *snapshot)
{
    static const Name clocks[] = {NAME_MyCurrentTime, NAME_LastHeardFrom, NAME_ServerTime};
    Eval eval = {0};
    int64_t newest = 0;
    for (size_t i = 0; i < FILE_COUNT; i++) {
        vec_each(ad, &snapshot->files[i].ads) {
            for (size_t n = 0; n < COUNT_OF(clocks); n++) {
                int64_t when = field_integer(&eval, *ad, clocks[n], 0);
                newest = when > newest ? when : newest;
            }
        }
    }
    eval_free(&eval);
    return newest ? newest : time(NULL);
}

// Gives a config with the defaults alone if there is no such file. Release it.
static bool read_config(Snapshot *snapshot, const char *name, const char *host, Config **config,
                        bool *missing)
{
    const char *path = arena_format(&snapshot->arena, "%s/config/%s.conf", snapshot->folder, name);
    *missing = !file_exists(path);
    *config = config_create(host);
    return *missing || config_read_file(*config, path, snapshot->error);
}

static bool load_negotiator(Snapshot *snapshot, const char *given)
{
    Config *config = given ? load_given_config(given, snapshot->error) : NULL;
    bool missing = false;
    bool ok =
        (given ? config != NULL : read_config(snapshot, "negotiator", NULL, &config, &missing)) &&
        policy_set_negotiator(snapshot->policy, config, missing, snapshot->error);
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

static bool load_schedd(Snapshot *snapshot, Id id)
{
    const char *name = snapshot->pool->schedds.at[id].name;
    Config *config;
    bool missing;
    bool ok = read_config(snapshot, arena_format(&snapshot->arena, "schedd/%s", path_base(name)),
                          name, &config, &missing);
    if (missing)
        guess_domain(snapshot->pool, config);
    ok = ok && policy_set_schedd(snapshot->policy, id, config, missing, snapshot->error);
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
static bool load_startds(Snapshot *snapshot)
{
    const Pool *pool = snapshot->pool;
    const StartdPolicy *guessed = NULL;
    bool ok = true;
    for (Id id = 0; ok && id < pool->machines.count; id++) {
        const Machine *machine = &pool->machines.at[id];
        Config *config;
        bool missing;
        ok = read_config(snapshot,
                         arena_format(&snapshot->arena, "startd/%s", path_base(machine->name)),
                         machine->name, &config, &missing);
        detect_from_ad(config, pool->slots.at[machine->first_slot].ad, &snapshot->arena);
        if (missing && guessed)
            policy_share_startd(snapshot->policy, id, guessed);
        else
            ok = ok && policy_set_startd(snapshot->policy, pool, id, config,
                                         missing ? NULL : config, missing, snapshot->error);
        if (ok && missing)
            guessed = snapshot->policy->startds.at[id];
        config_release(config);
    }
    return ok;
}

// A schedd that has a config and no jobs can still be submitted to.
static void add_idle_schedds(Snapshot *snapshot)
{
    Strings paths = {0};
    folder_list(&snapshot->arena,
                arena_format(&snapshot->arena, "%s/config/schedd", snapshot->folder), &paths);
    vec_each(path, &paths) {
        const char *name = path_base(*path);
        if (string_has_suffix_nocase(name, ".conf"))
            pool_schedd(snapshot->pool,
                        arena_span(&snapshot->arena, name, strlen(name) - strlen(".conf")));
    }
    vec_free(&paths);
    if (!snapshot->pool->schedds.count)
        pool_schedd(snapshot->pool, UNNAMED_SCHEDD);
}

static bool load_policy(Snapshot *snapshot, const char *negotiator_config)
{
    snapshot->policy = policy_derive(NULL);
    pool_load_schedds(snapshot->pool, &snapshot->files[JOBS].ads);
    add_idle_schedds(snapshot);
    bool ok = load_site_files(snapshot->policy,
                              arena_format(&snapshot->arena, "%s/maps", snapshot->folder), "",
                              snapshot->error) &&
              load_negotiator(snapshot, negotiator_config) && load_startds(snapshot);
    for (Id id = 0; ok && id < snapshot->pool->schedds.count; id++)
        ok = load_schedd(snapshot, id);
    pool_set_policy(snapshot->pool, snapshot->policy);
    return ok;
}

// Jobs are missing if the submitter ads count far more than were read.
static void check_job_count(Snapshot *snapshot, Eval *eval)
{
    Pool *pool = snapshot->pool;
    int64_t advertised = 0, read = 0;
    vec_each(ad, &snapshot->files[SUBMITTERS].ads)
        advertised += field_integer(eval, *ad, NAME_IdleJobs, 0);
    vec_each(job, &pool->jobs)
        read += job->status == JOB_IDLE;
    if (!snapshot->files[JOBS].exists)
        pool_add_gap(pool, "The snapshot has no jobs.ads, so no job is waiting.");
    else if (advertised > read + read / 10)
        pool_add_gap(pool, "The submitter ads count %lld idle jobs, and only %lld were read.",
                     (long long)advertised, (long long)read);
}

static void load_history(Snapshot *snapshot)
{
    Pool *pool = snapshot->pool;
    Eval eval = {0};
    vec_each(ad, &snapshot->files[NEGOTIATOR].ads)
        pool->priorities_updated =
            field_integer(&eval, *ad, NAME_LastNegotiationCycleTime0, pool->now);
    check_job_count(snapshot, &eval);
    eval_free(&eval);
    if (!snapshot->files[ACCOUNTING].exists)
        pool_add_gap(pool, "The snapshot has no accounting.ads, so every submitter starts at the "
                           "best priority, with no floor or ceiling.");
    if (!pool->groups.count)
        engine_assume_previous_cycle(pool);
}

static bool in_file(Snapshot *snapshot, size_t file)
{
    error_locate(snapshot->error, snapshot->files[file].path, 0);
    return false;
}

static bool load_pool(Snapshot *snapshot, const char *negotiator_config)
{
    Pool *pool = snapshot->pool;
    if (!pool_load_slots(pool, &snapshot->files[SLOTS].ads, snapshot->error))
        return in_file(snapshot, SLOTS);
    pool_load_accounts(pool, &snapshot->files[ACCOUNTING].ads);
    if (!load_policy(snapshot, negotiator_config))
        return false;
    if (!pool_load_jobs(pool, &snapshot->files[JOBS].ads, snapshot->error) ||
        !pool_link_claims(pool, snapshot->error))
        return in_file(snapshot, JOBS);
    load_history(snapshot);
    return true;
}

Pool *snapshot_load(const char *folder, const char *negotiator_config, Progress *progress,
                    Error *error)
{
    Snapshot snapshot = {.folder = folder, .error = error};
    Store *store = store_create();
    bool ok = read_files(&snapshot, store);
    progress_report(progress, 0.8);
    if (ok) {
        snapshot.pool = pool_create(store, newest_time(&snapshot));
        ok = load_pool(&snapshot, negotiator_config);
    }
    for (size_t i = 0; i < FILE_COUNT; i++) {
        vec_free(&snapshot.files[i].ads);
        error_clear(&snapshot.files[i].error);
    }
    store_release(store);
    arena_free(&snapshot.arena);
    if (!ok)
        pool_free(snapshot.pool);
    return ok ? snapshot.pool : NULL;
}
