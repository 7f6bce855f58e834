// A libFuzzer target. The input is a submit file, then perhaps a NUL and the schedd's config.
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "core/submit/submit.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void submit_text(const SubmitPolicy *policy, const char *text, Arena *arena)
{
    int descriptor = memfd_create("job.sub", 0);
    dprintf(descriptor, "executable = job.sh\n%s", text);
    Submission submission = {.path = arena_format(arena, "/proc/self/fd/%d", descriptor),
                             .owner = "ann",
                             .schedd = "ap.example.org",
                             .cluster = 1};
    Store *store = store_create();
    SubmitResult result = {0};
    Error error = {0};
    if ((submit_file(policy, store, &submission, &result, &error) == SUBMIT_QUEUED) != !error.cause)
        abort();
    error_clear(&error);
    submit_result_free(&result);
    store_release(store);
    close(descriptor);
}

// Input that could name a file outside the test is left to the unit tests.
static bool names_a_file(const char *text)
{
    const char *from = strcasestr(text, "from");
    return strcasestr(text, "include") || (from && strpbrk(from, "/$"));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Arena arena = {0};
    const char *submit = arena_span(&arena, (const char *)data, size);
    const char *site = strlen(submit) < size ? submit + strlen(submit) + 1 : "";
    Config *config = config_create("ap.example.org");
    if (!names_a_file(submit) && !strcasestr(site, "include") &&
        config_read_text(config, site, "schedd.conf", NULL) &&
        config_set(config, "MAX_JOBS_SUBMITTED", "50", NULL, NULL)) {
        SubmitPolicy *policy = submit_policy_create(config, NULL, NULL);
        if (policy)
            submit_text(policy, submit, &arena);
        submit_policy_free(policy);
    }
    config_release(config);
    arena_free(&arena);
    return 0;
}
