#include "core/submit/submit.h"

#include "core/base/hash.h"
#include "core/submit/intake.h"
#include "core/submit/policy.h"

static bool commit_clusters(SubmitRun *run, const Description *description, SubmitResult *result,
                            Error *error)
{
    int id = run->submission->cluster;
    vec_each(cluster, &description->clusters) {
        if (!intake_commit(run, cluster, id++, &result->jobs, error))
            return false;
        vec_push(&result->cluster_sizes, (uint32_t)cluster->procs.count);
    }
    return true;
}

SubmitOutcome submit_file(const SubmitPolicy *policy, Store *store, const Submission *submission,
                          SubmitResult *result, Error *error)
{
    Description description = {0};
    const char *owner = submission->owner, *at = strchrnul(owner, '@');
    SubmitRun run = {.policy = policy,
                     .submission = submission,
                     .store = store,
                     .owner = arena_span(&description.arena, owner, (size_t)(at - owner)),
                     .domain = *at ? at + 1 : policy->domain,
                     .warnings = &result->warnings,
                     .stored_size = store_size(store),
                     .cluster = submission->cluster,
                     .eval = {.now = submission->now,
                              .random_state = hash_mix(0, (uint64_t)submission->cluster),
                              .map_user = user_maps_lookup,
                              .maps = policy->maps}};
    vec_each(warning, &policy->warnings)
        submit_warn(&run, "%s", *warning);
    bool queued = description_read(&description, &run, error) &&
                  commit_clusters(&run, &description, result, error);
    if (run.eval.overruns)
        submit_warn(&run,
                    "Some expressions take more work than eyrie allows, and count as errors.");
    description_free(&description);
    eval_free(&run.eval);
    if (queued)
        return SUBMIT_QUEUED;
    submit_result_free(result);
    return run.refused ? SUBMIT_REFUSED : SUBMIT_BAD_FILE;
}

void submit_result_free(SubmitResult *result)
{
    vec_free(&result->jobs);
    vec_free(&result->cluster_sizes);
    vec_free(&result->warnings);
}
