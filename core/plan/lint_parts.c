#include "core/plan/lint_parts.h"

#include "core/base/hash.h"
#include "core/config/slot_policy.h"

const Macro *lint_macro(const Lint *lint, const char *name)
{
    const Macro *macro = config_find(lint->site->config, lint->site->daemon, name);
    return macro && macro->file && !lint->site->policy->guessed ? macro : NULL;
}

const Knob *lint_knob_in_force(const Lint *lint, const Macro *macro)
{
    const Knob *knob = knob_find(macro->name);
    return knob && !(knob->flags & KNOB_READ_ON_DEMAND) &&
                   lint_macro(lint, lint_plain_name(macro)) == macro
               ? knob
               : NULL;
}

bool lint_is_mentioned(const Lint *lint, const char *name)
{
    size_t length = strlen(name);
    vec_each(macro, &lint->site->macros) {
        const char *raw = (*macro)->raw;
        for (const char *at = raw; (at = strcasestr(at, name)); at += length)
            if ((at == raw || !is_identifier_char(at[-1])) && !is_identifier_char(at[length]))
                return true;
    }
    return false;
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

uint64_t finding_key(const Finding *finding)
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
