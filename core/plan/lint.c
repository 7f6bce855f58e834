// Runs each rule on each config, and merges what they find.
#include "core/base/hash.h"
#include "core/config/slot_policy.h"
#include "core/plan/lint_parts.h"

const char *severity_name(Severity severity)
{
    static const char *const names[LINT_SEVERITY_COUNT] = {"error", "warning", "note"};
    return names[severity];
}

const char *lint_text(Lint *lint, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    const char *text = arena_vformat(&lint->findings->strings, format, args);
    va_end(args);
    return text;
}

const Macro *lint_macro(const Lint *lint, const char *name)
{
    const Macro *macro = config_find(lint->site->config, lint->site->daemon, name);
    return macro && macro->file && !lint->site->policy->guessed ? macro : NULL;
}

const char *lint_plain_name(const Macro *macro)
{
    const char *dot = strchr(macro->name, '.');
    for (Daemon daemon = DAEMON_NEGOTIATOR; dot && daemon <= DAEMON_STARTD; daemon *= 2)
        if (strlen(daemon_name(daemon)) == (size_t)(dot - macro->name) &&
            string_has_prefix_nocase(macro->name, daemon_name(daemon)))
            return dot + 1;
    return macro->name;
}

const Macro *lint_slot_macro(Lint *lint, const Slot *slot, const char *knob)
{
    return lint_macro(lint, slot_type_knob(lint->site->config, slot->type, knob, &lint->arena));
}

const Expr *lint_slot_expr(Lint *lint, Id id, Name name)
{
    SlotRecord slot = slot_record_internal(lint->pool, id, &lint->eval);
    Value value;
    return slot.record.find(&slot.record, name, &lint->eval.scratch, &value) &&
                   value.type == VALUE_EXPR
               ? value.expr
               : NULL;
}

bool lint_reads(const Expr *expr, Name name)
{
    References references = {0};
    if (expr)
        expr_references(expr, &references);
    bool reads = false;
    vec_each(reference, &references)
        reads |= reference->name == name;
    vec_free(&references);
    return reads;
}

bool lint_is_new(Lint *lint, uint64_t key)
{
    bool added;
    map_insert(&lint->seen, key, &added);
    return added;
}

void lint_each_slot(Lint *lint, void (*check)(Lint *lint, Id slot))
{
    vec_each(host, &lint->site->hosts) {
        lint->machine = host->id;
        machine_each_slot(id, lint->pool, host->id)
            if (lint->pool->slots.at[id].kind != SLOT_DYNAMIC)
                check(lint, id);
        arena_clear(&lint->eval.scratch);
    }
    lint->machine = NO_ID;
}

static uint64_t finding_key(const Finding *finding)
{
    return hash_mix(hash_string(finding->rule), hash_string(finding->problem));
}

static void add_host(Lint *lint, size_t place, Host host)
{
    Finding *finding = &lint->findings->list.at[place];
    Map *hosts = &lint->hosts_of.at[place];
    bool added;
    map_insert(hosts, (uint64_t)host.daemon << 32 | host.id, &added);
    if (!added)
        return;
    bool all_machines = host.daemon == DAEMON_STARTD;
    for (Daemon other = DAEMON_NEGOTIATOR; other < DAEMON_STARTD; other *= 2)
        all_machines &= !map_find(hosts, (uint64_t)other << 32);
    finding->where = hosts->count == 1 ? host_name(lint->pool, host)
                                       : lint_text(lint, "%zu %s", hosts->count,
                                                   all_machines ? "machines" : "daemons");
}

Finding *lint_report(Lint *lint, const Macro *macro, const char *problem, const char *fix)
{
    Finding finding = {lint->rule->name, lint->rule->severity, .problem = problem,
                       .consequence = lint->rule->consequence, .fix = fix};
    Findings *findings = lint->findings;
    uint64_t key = finding_key(&finding);
    if (macro && macro->file)
        key = hash_mix(key, hash_string(path_base(macro->file)) + (uint64_t)macro->line);
    size_t place = map_number(&lint->places, key);
    if (place == findings->list.count) {
        finding.file = macro && macro->file ? arena_string(&findings->strings, macro->file) : NULL;
        finding.line = macro ? macro->line : 0;
        vec_push(&findings->list, finding);
        vec_push(&lint->hosts_of, (Map){0});
    }
    vec_each(host, &lint->site->hosts)
        if (lint->machine == NO_ID || host->id == lint->machine)
            add_host(lint, place, *host);
    return &findings->list.at[place];
}

void lint_allow_for_other_files(const Lint *lint, Finding *finding)
{
    if (lint->alone && finding->severity == LINT_ERROR)
        finding->severity = LINT_WARNING;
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
