// Runs each rule on each config, and merges what they find.
#include "core/plan/lint_parts.h"

const char *severity_name(Severity severity)
{
    static const char *const names[LINT_SEVERITY_COUNT] = {"error", "warning", "note"};
    return names[severity];
}

static void add_site(Lint *lint, Daemon daemon, const DaemonPolicy *policy)
{
    Site site = {daemon, policy, .config = policy->config};
    if (!policy->guessed)
        config_macros(policy->config, &site.macros);
    vec_push(&lint->sites, site);
}

static void list_sites(Lint *lint)
{
    const Pool *pool = lint->pool;
    for (Daemon daemon = DAEMON_NEGOTIATOR; lint->alone && daemon <= DAEMON_STARTD; daemon *= 2)
        add_site(lint, daemon, &pool->policy->negotiator->daemon);
    Map places = {0};
    for (size_t i = 0; !lint->alone && i < host_count(pool); i++) {
        Host host = host_at(pool, i);
        const DaemonPolicy *policy = host_policy(pool->policy, host);
        size_t place = map_number(&places, (uintptr_t)policy);
        if (place == lint->sites.count)
            add_site(lint, host.daemon, policy);
        if (place < lint->sites.count)
            vec_push(&lint->sites.at[place].hosts, host);
    }
    map_free(&places);
}

static void list_jobs(Lint *lint)
{
    const Job *last = NULL;
    for (Id id = 0; id < lint->pool->jobs.count; id++) {
        const Job *job = &lint->pool->jobs.at[id];
        bool active = job->status == JOB_IDLE || job->slot != NO_ID;
        if (!active || job->stand_in || !job_is_matchable(job) ||
            (last && last->cluster == job->cluster && last->schedd == job->schedd &&
             last->status == job->status))
            continue;
        last = job;
        vec_push(&lint->jobs, id);
    }
}

static void close_lint(Lint *lint)
{
    vec_each(site, &lint->sites) {
        vec_free(&site->macros);
        vec_free(&site->hosts);
    }
    vec_each(hosts, &lint->hosts_of)
        map_free(hosts);
    vec_free(&lint->sites);
    vec_free(&lint->hosts_of);
    vec_free(&lint->jobs);
    map_free(&lint->places);
    census_free(&lint->census);
    eval_free(&lint->eval);
    map_free(&lint->ranks);
    arena_free(&lint->kept);
    arena_free(&lint->arena);
}

static Findings check_pool(const Pool *pool)
{
    Findings findings = {0};
    Lint lint = {pool, !pool->machines.count && !pool->schedds.count, .eval = pool_eval(pool),
                 .machine = NO_ID, .findings = &findings};
    if (!lint.alone)
        lint.census = census_take(pool);
    list_sites(&lint);
    list_jobs(&lint);
    size_t count;
    const Rule *rules = lint_rules(&count);
    for (lint.rule = rules; lint.rule < rules + count; lint.rule++) {
        vec_each(site, &lint.sites) {
            lint.site = site;
            lint.eval.maps = site->policy->maps;
            if (site->daemon & lint.rule->daemons)
                lint.rule->check(&lint);
            arena_clear(&lint.arena);
        }
        map_free(&lint.seen);
    }
    close_lint(&lint);
    return findings;
}

static int compare_findings(const void *left, const void *right)
{
    const Finding *a = left, *b = right;
    int order = COMPARE(a->severity, b->severity);
    order = order ? order : COMPARE(b->staged, a->staged);
    order = order ? order : strcmp(a->file ? a->file : "", b->file ? b->file : "");
    order = order ? order : COMPARE(a->line, b->line);
    return order ? order : strcmp(a->problem, b->problem);
}

static void mark_staged(Findings *findings, const Pool *pool)
{
    Findings before = check_pool(pool);
    Map known = {0};
    vec_each(finding, &before.list)
        map_insert(&known, finding_key(finding), NULL);
    vec_each(finding, &findings->list)
        finding->staged = !map_find(&known, finding_key(finding));
    map_free(&known);
    findings_free(&before);
}

Findings lint_run(const Pool *pool, const Pool *edited)
{
    Findings findings = check_pool(edited ? edited : pool);
    if (edited && findings.list.count)
        mark_staged(&findings, pool);
    vec_sort(&findings.list, compare_findings);
    vec_each(finding, &findings.list)
        findings.counts[finding->severity]++;
    return findings;
}

void findings_free(Findings *findings)
{
    vec_free(&findings->list);
    arena_free(&findings->strings);
}
