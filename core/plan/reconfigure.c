// Puts new configs in force, as condor_reconfig would, or a restart where that is not enough.
#include "core/plan/edit_parts.h"
#include "core/plan/submission.h"

typedef struct {
    Id machine;
    const Config *old, *config;
} Restart;

typedef struct {
    Editor *editor;
    Policy *policy;
    Vec(Restart) restarts;
    Ids tightened; // schedds whose MAX_JOBS_RUNNING is lower
    bool schedd_changed;
} Reconfig;

static bool set_schedd(Reconfig *reconfig, Id id, const Config *config)
{
    const ScheddPolicy *before = reconfig->editor->pool->policy->schedds.at[id];
    Error *error = reconfig->editor->error;
    reconfig->schedd_changed = true;
    if (!policy_set_schedd(reconfig->policy, id, config, before->daemon.guessed, error))
        return false;
    const ScheddPolicy *after = reconfig->policy->schedds.at[id];
    if (after->domain != before->domain)
        changes_note(reconfig->editor->changes, "Queued jobs are taken to keep their submitters' "
                                                "names, whatever ACCOUNTING_DOMAIN now says.");
    if (after->max_running < before->max_running)
        vec_push(&reconfig->tightened, id);
    if (after->submit || !before->submit)
        return true;
    error_copy(error, &after->submit_fault);
    return false;
}

static bool set_host(Reconfig *reconfig, Host host, const Config *old, const Config *config)
{
    const Pool *pool = reconfig->editor->pool;
    Error *error = reconfig->editor->error;
    bool guessed = host_policy(pool->policy, host)->guessed;
    if (host.daemon == DAEMON_NEGOTIATOR)
        return policy_set_negotiator(reconfig->policy, config, guessed, error);
    if (host.daemon == DAEMON_SCHEDD)
        return set_schedd(reconfig, host.id, config);
    if (restart_is_needed(old, config)) {
        vec_push(&reconfig->restarts,
                 (Restart){host.id, config_retain(old), config_retain(config)});
        return true;
    }
    const Config *advertised = pool->policy->startds.at[host.id]->advertised_config;
    return policy_set_startd(reconfig->policy, pool, host.id, config, advertised ? advertised : old,
                             guessed, error);
}

static bool restart_all(Reconfig *reconfig)
{
    Editor *editor = reconfig->editor;
    Pool *pool = editor->pool;
    Engine *engine = engine_create(pool, editor->options);
    vec_each(restart, &reconfig->restarts)
        engine_evict_machine(engine, restart->machine, "its startd restarts with new slots");
    engine_free(engine);
    bool ok = true;
    vec_each(restart, &reconfig->restarts) {
        bool guessed = pool->policy->startds.at[restart->machine]->daemon.guessed;
        ok = ok &&
             restart_startd(editor, reconfig->policy, restart->machine, restart->old,
                            restart->config) &&
             policy_set_startd(reconfig->policy, pool, restart->machine, restart->config,
                               restart->config, guessed, editor->error);
    }
    size_t count = reconfig->restarts.count;
    changes_note(editor->changes,
                 "New slots need a restart of the startd on %s, which evicts every job there. "
                 "After a mere reconfig the slots stay as they are.",
                 count == 1 ? pool->machines.at[reconfig->restarts.at[0].machine].name
                            : arena_format(&editor->changes->strings, "%zu machines", count));
    return ok;
}

static void shed_jobs(const Reconfig *reconfig)
{
    Editor *editor = reconfig->editor;
    Engine *engine = engine_create(editor->pool, editor->options);
    vec_each(schedd, &reconfig->tightened)
        if (engine_shed_jobs(engine, *schedd))
            changes_note(
                editor->changes,
                "A schedd that is past MAX_JOBS_RUNNING evicts the jobs whose shadows have "
                "the lowest process ids. Those are taken to be the oldest.");
    engine_free(engine);
}

bool reconfigure(Editor *editor, Policy *policy, ConfigChooser *choose, void *context,
                 bool maps_changed)
{
    Pool *pool = editor->pool;
    Reconfig reconfig = {.editor = editor, .policy = policy};
    bool ok = true;
    for (size_t i = 0; ok && i < host_count(pool); i++) {
        Host host = host_at(pool, i);
        const Config *old = NULL, *chosen = NULL;
        ok = choose(context, host, &old, &chosen);
        if (!chosen && maps_changed && user_maps_info(host_policy(pool->policy, host)->maps, 0))
            chosen = host_config(pool, host);
        if (ok && chosen)
            ok = set_host(&reconfig, host, old ? old : chosen, chosen);
        config_release(old);
        config_release(chosen);
    }
    ok = ok && (!reconfig.restarts.count || restart_all(&reconfig));
    vec_each(restart, &reconfig.restarts) {
        config_release(restart->old);
        config_release(restart->config);
    }
    vec_free(&reconfig.restarts);
    // A negotiator that reads its config builds its groups anew.
    if (policy->negotiator != pool->policy->negotiator)
        vec_each(memory, &pool->groups)
            memory->served = 0;
    pool_set_policy(pool, policy);
    if (ok && reconfig.tightened.count)
        shed_jobs(&reconfig);
    vec_free(&reconfig.tightened);
    return ok && (!reconfig.schedd_changed || arrivals_admit(pool, policy, editor->error));
}
