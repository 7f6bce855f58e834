#include "core/base/file.h"
#include "core/config/slot_layout.h"
#include "core/pool/load.h"
#include "core/source/scenario.h"

#define CONF ".conf"
enum { MOST_COPIES = 100000 };

typedef Vec(Config *) Configs;

void scenario_list(Scenario *scenario, const char *subfolder, const char *suffix, Strings *paths)
{
    Strings all = {0};
    folder_list(&scenario->arena,
                arena_format(&scenario->arena, "%s/%s", scenario->folder, subfolder), &all);
    vec_each(path, &all)
        if (string_has_suffix_nocase(*path, suffix))
            vec_push(paths, *path);
    vec_free(&all);
}

char *scenario_stem(Scenario *scenario, const char *path, const char *suffix)
{
    return arena_span(&scenario->arena, path_base(path), strlen(path_base(path)) - strlen(suffix));
}

// A missing file is an empty one. `number` counts the copies of a machine from 1.
static Config *read_config(Scenario *scenario, const char *path, const char *host, int number)
{
    static const char *const facts[][2] = {{"UID_DOMAIN", SCENARIO_DOMAIN},
                                           {"FILESYSTEM_DOMAIN", SCENARIO_DOMAIN},
                                           {"LOCAL_DIR", "/var/lib/condor"},
                                           {"DISK", "100000000"}};
    Config *config = config_create(host);
    for (size_t i = 0; i < COUNT_OF(facts); i++)
        config_set_detected(config, facts[i][0], facts[i][1]);
    config_set_detected(config, "SCENARIO_MACHINE", arena_format(&scenario->arena, "%d", number));
    if (!file_exists(path) || config_read_file(config, path, scenario->error))
        return config;
    config_release(config);
    return NULL;
}

static bool load_negotiator(Scenario *scenario, const char *given)
{
    const char *path = arena_format(&scenario->arena, "%s/negotiator" CONF, scenario->folder);
    Config *config = given ? load_given_config(given, scenario->error)
                           : read_config(scenario, path, "cm." SCENARIO_DOMAIN, 1);
    bool ok = config && policy_set_negotiator(scenario->policy, config, false, scenario->error);
    config_release(config);
    return ok;
}

static bool load_schedd(Scenario *scenario, const char *path, const char *name)
{
    Config *config = read_config(scenario, path, name, 1);
    Id id = pool_schedd(scenario->pool, name);
    bool ok = config && policy_set_schedd(scenario->policy, id, config, false, scenario->error);
    config_release(config);
    if (!ok || scenario->policy->schedds.at[id]->submit)
        return ok;
    error_copy(scenario->error, &scenario->policy->schedds.at[id]->submit_fault);
    return false;
}

static bool load_schedds(Scenario *scenario)
{
    Strings paths = {0};
    scenario_list(scenario, "schedd", CONF, &paths);
    bool ok =
        load_schedd(scenario, arena_format(&scenario->arena, "%s/schedd" CONF, scenario->folder),
                    SCENARIO_SCHEDD);
    vec_each(path, &paths)
        ok = ok && load_schedd(scenario, *path, scenario_stem(scenario, *path, CONF));
    vec_free(&paths);
    return ok;
}

static bool start_machine(Scenario *scenario, const char *path, const char *name, int number,
                          Configs *configs, Ads *ads)
{
    Config *config = read_config(scenario, path, name, number);
    if (!config)
        return false;
    vec_push(configs, config);
    FileSupplier files = policy_files(scenario->policy);
    size_t before = ads->count;
    bool ok = slot_layout_ads(&(StartdSetup){config, name, scenario->pool->now, &files},
                              scenario->pool->store, ads, scenario->error) &&
              (ads->count > before || fail(scenario->error, "the config makes no slots"));
    if (!ok)
        error_locate(scenario->error, path, 0);
    return ok;
}

// With SCENARIO_MACHINES = 12, node.example.org.conf gives node01.example.org to
// node12.example.org.
static bool start_machines(Scenario *scenario, const char *path, Configs *configs, Ads *ads)
{
    const char *name = scenario_stem(scenario, path, CONF);
    Config *first = read_config(scenario, path, name, 1);
    double count = -1;
    bool ok =
        first && config_number(first, DAEMON_STARTD, "SCENARIO_MACHINES", &count, scenario->error);
    if (ok && count > MOST_COPIES) {
        error_set(scenario->error, "more than the limit of %d", MOST_COPIES);
        ok = config_blame(first, DAEMON_STARTD, "SCENARIO_MACHINES", scenario->error);
    }
    config_release(first);
    if (!ok || count < 0)
        return ok && start_machine(scenario, path, name, 1, configs, ads);
    int width = (int)strlen(arena_format(&scenario->arena, "%d", (int)count)),
        stem = (int)strcspn(name, ".");
    for (int number = 1; ok && number <= count; number++)
        ok = start_machine(
            scenario, path,
            arena_format(&scenario->arena, "%.*s%0*d%s", stem, name, width, number, name + stem),
            number, configs, ads);
    return ok;
}

static bool load_machines(Scenario *scenario)
{
    Strings paths = {0};
    Configs configs = {0};
    Ads ads = {0};
    scenario_list(scenario, "startd", CONF, &paths);
    bool ok =
        paths.count || fail(scenario->error, "%s has no machines: each is a file startd/NAME" CONF,
                            scenario->folder);
    vec_each(path, &paths)
        ok = ok && start_machines(scenario, *path, &configs, &ads);
    ok = ok && pool_load_slots(scenario->pool, &ads, scenario->error);
    ok = ok && (scenario->pool->machines.count == configs.count ||
                fail(scenario->error, "two machines have one name"));
    for (Id id = 0; id < configs.count; id++) {
        ok = ok && policy_set_startd(scenario->policy, scenario->pool, id, configs.at[id],
                                     configs.at[id], false, scenario->error);
        config_release(configs.at[id]);
    }
    vec_free(&paths);
    vec_free(&configs);
    vec_free(&ads);
    return ok;
}

bool scenario_load_hosts(Scenario *scenario, const char *negotiator_config)
{
    scenario->policy = policy_derive(NULL);
    bool ok = load_site_files(scenario->policy, scenario->folder, ".map", scenario->error) &&
              load_site_files(scenario->policy, scenario->folder, ".inventory", scenario->error) &&
              load_negotiator(scenario, negotiator_config) && load_schedds(scenario) &&
              load_machines(scenario);
    pool_set_policy(scenario->pool, scenario->policy);
    return ok;
}
