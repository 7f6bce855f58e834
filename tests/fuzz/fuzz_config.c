// Config files with their slot layouts, map files, and submit files with a schedd's transforms.
#include "core/base/file.h"
#include "core/config/knob.h"
#include "core/config/slot_layout.h"
#include "core/submit/submit.h"
#include "tests/fuzz/targets.h"

static const char *supply(const void *context, const char *path, Arena *arena)
{
    (void)context;
    return file_read_verbatim(arena, path, NULL);
}

static const FileSupplier files = {supply, NULL};

static void use_config(const Config *config, Arena *arena)
{
    Macros macros = {0};
    config_macros(config, &macros);
    vec_each(macro, &macros)
        config_value(config, DAEMON_STARTD, (*macro)->name, arena);
    vec_free(&macros);
    knobs_check(config, DAEMON_ALL, NULL);
    StartdSetup setup = {config, "node.example.org", .files = &files};
    Store *store = store_create();
    Ads ads = {0};
    Error error = {0};
    fuzz_outcome(slot_layout_ads(&setup, store, &ads, &error), &error);
    vec_free(&ads);
    store_release(store);
}

void fuzz_config(Arena *arena)
{
    Config *config = config_create("node.example.org");
    Error error = {0};
    if (fuzz_outcome(config_read_root(config, "site.conf", &error), &error))
        use_config(config, arena);
    config_release(config);
}

void fuzz_map(Arena *arena)
{
    Config *config = config_create(NULL);
    config_read_text(config,
                     "use FEATURE : ScheddUserMapFile(m, a.map), ScheddUserMapFile(p, a.map)\n"
                     "CLASSAD_USER_MAP_PREFIX_p = true\n",
                     "schedd.conf", NULL);
    const char *user = fuzz_text(arena, "user");
    const UserMaps *maps = user_maps_create(config, DAEMON_SCHEDD, &files);
    user_maps_lookup(maps, "m", *user ? user : "ann", arena);
    user_maps_lookup(maps, "p", *user ? user : "ann", arena);
    user_maps_release(maps);
    config_release(config);
}

static void submit(const SubmitPolicy *policy)
{
    Submission submission = {"job.sub", "ann", "ap.example.org", .cluster = 1};
    Store *store = store_create();
    SubmitResult result = {0};
    Error error = {0};
    fuzz_outcome(submit_file(policy, store, &submission, &result, &error) == SUBMIT_QUEUED, &error);
    submit_result_free(&result);
    store_release(store);
}

void fuzz_submit(Arena *arena)
{
    Config *config = config_create("ap.example.org");
    Error error = {0};
    // A short queue keeps runs quick.
    if (config_read_text(config, fuzz_text(arena, "schedd.conf"), "schedd.conf", NULL) &&
        config_set(config, "MAX_JOBS_SUBMITTED", "50", NULL, NULL)) {
        const UserMaps *maps = user_maps_create(config, DAEMON_SCHEDD, &files);
        SubmitPolicy *policy = submit_policy_create(config, maps, &error);
        if (fuzz_outcome(policy, &error))
            submit(policy);
        submit_policy_free(policy);
        user_maps_release(maps);
    }
    config_release(config);
}
