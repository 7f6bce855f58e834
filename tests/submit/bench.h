// A scratch folder in which a test writes a schedd's config and a submit file, and submits it.
#pragma once

#include <stdio.h>

#include "core/base/file.h"
#include "core/submit/submit.h"
#include "tests/support/folder.h"
#include "tests/support/test.h"

typedef struct {
    Folder folder;
    Submission submission;
    Arena arena;
    Store *store;
    SubmitResult result;
    Error error;
} Bench;

static inline Bench bench_open(void)
{
    Bench bench = {folder_create(), .store = store_create()};
    bench.submission =
        (Submission){.path = arena_format(&bench.arena, "%s/job.sub", bench.folder.path),
                     .owner = "ann",
                     .schedd = "ap.example.org",
                     .cluster = 1,
                     .now = 1800000000};
    return bench;
}

static inline const char *bench_read_map(const void *context, const char *path, Arena *arena)
{
    (void)context;
    return file_read_text(arena, path, NULL);
}

// NULL, with bench->error, if the policy is malformed.
static inline SubmitPolicy *bench_policy(Bench *bench, const char *text)
{
    Config *config = config_create(bench->submission.schedd);
    const char *site = arena_format(
        &bench->arena, "UID_DOMAIN = example.org\nFILESYSTEM_DOMAIN = example.org\nLOCAL_DIR = %s",
        bench->folder.path);
    assert_true(config_read_text(config, site, "site.conf", NULL));
    assert_true(config_read_text(config, text, "schedd.conf", NULL));
    const UserMaps *maps =
        user_maps_create(config, DAEMON_SCHEDD, &(FileSupplier){.read = bench_read_map});
    SubmitPolicy *policy = submit_policy_create(config, maps, &bench->error);
    user_maps_release(maps);
    config_release(config);
    return policy;
}

// The file's first line names an executable, and `text` follows it.
static inline SubmitOutcome bench_submit(Bench *bench, const char *config, const char *text)
{
    submit_result_free(&bench->result);
    error_clear(&bench->error);
    folder_write(&bench->folder, "job.sub", "executable = job.sh\n%s", text);
    SubmitPolicy *policy = bench_policy(bench, config);
    if (!policy)
        fail_msg("%s", bench->error.cause);
    SubmitOutcome outcome =
        submit_file(policy, bench->store, &bench->submission, &bench->result, &bench->error);
    submit_policy_free(policy);
    return outcome;
}

static inline void bench_close(Bench *bench)
{
    folder_remove(&bench->folder);
    submit_result_free(&bench->result);
    error_clear(&bench->error);
    store_release(bench->store);
    arena_free(&bench->arena);
}
