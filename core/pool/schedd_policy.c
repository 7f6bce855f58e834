// A schedd's knobs.
#include <float.h>
#include <stddef.h>

#include "core/config/knob.h"
#include "core/pool/settings.h"

#define FIELD(name) offsetof(ScheddPolicy, name)

static const Setting settings[] = {
    {"SCHEDD_SLOT_WEIGHT", SETTING_EXPRESSION, FIELD(job_weight)},
    {"SLOT_WEIGHT", SETTING_EXPRESSION, FIELD(slot_weight)},
    {"SCHEDD_USE_SLOT_WEIGHT", SETTING_FLAG, FIELD(use_slot_weight)},
    {"CLAIM_PARTITIONABLE_LEFTOVERS", SETTING_FLAG, FIELD(claim_leftovers)},
    {"CLAIM_RECYCLING_CONSIDER_LIMITS", SETTING_FLAG, FIELD(reuse_considers_limits)},
    {"SCHEDD_SEND_RESCHEDULE", SETTING_FLAG, FIELD(sends_reschedule)},
    {"PERIODIC_EXPR_INTERVAL", SETTING_NUMBER, FIELD(periodic_interval)},
    {"REQUEST_CLAIM_TIMEOUT", SETTING_NUMBER, FIELD(claim_timeout)},
};

static const char *const periodic_knobs[PERIODIC_COUNT] = {
    [PERIODIC_VACATE] = "SYSTEM_PERIODIC_VACATE",
    [PERIODIC_HOLD] = "SYSTEM_PERIODIC_HOLD",
    [PERIODIC_RELEASE] = "SYSTEM_PERIODIC_RELEASE",
    [PERIODIC_REMOVE] = "SYSTEM_PERIODIC_REMOVE",
};

static void release(DaemonPolicy *daemon)
{
    ScheddPolicy *schedd = (ScheddPolicy *)daemon;
    submit_policy_free(schedd->submit);
    error_clear(&schedd->submit_fault);
    for (size_t i = 0; i < PERIODIC_COUNT; i++)
        vec_free(&schedd->periodic[i]);
}

static bool add_expression(SettingReader *reader, const char *knob, Exprs *exprs)
{
    const Expr *expr = NULL;
    if (!setting_expression(reader, knob, &expr))
        return false;
    if (expr && can_be_true(expr_as_value(expr)))
        vec_push(exprs, expr);
    return true;
}

static bool read_periodic(SettingReader *reader, const char *knob, Exprs *exprs)
{
    Strings tags = {0};
    setting_list(reader, arena_format(&reader->scratch, "%s_NAMES", knob), &tags);
    bool ok = true;
    vec_each(tag, &tags)
        ok = ok &&
             add_expression(reader, arena_format(&reader->scratch, "%s_%s", knob, *tag), exprs);
    vec_free(&tags);
    return ok && add_expression(reader, knob, exprs);
}

static bool is_set(const Config *config, const char *knob)
{
    const Macro *macro = config_find(config, DAEMON_SCHEDD, knob);
    return macro && macro->file;
}

// The defaults of these come from the schedd's host, which is not known.
static bool read_host_dependent(SettingReader *reader, ScheddPolicy *schedd)
{
    static const Setting domain = {"ACCOUNTING_DOMAIN", SETTING_TEXT, FIELD(domain)};
    static const Setting most = {"MAX_JOBS_RUNNING", SETTING_NUMBER, FIELD(max_running)};
    schedd->max_running = schedd->daemon.guessed ? DBL_MAX : USUAL_MAX_JOBS_RUNNING;
    if (is_set(reader->config, most.knob) && !settings_read(reader, &most, 1, schedd))
        return false;
    return !is_set(reader->config, domain.knob) || settings_read(reader, &domain, 1, schedd);
}

bool policy_set_schedd(Policy *policy, Id id, const Config *config, bool guessed, Error *error)
{
    SettingReader reader = {config, DAEMON_SCHEDD, .error = error};
    ScheddPolicy *schedd = policy_add_daemon(policy, sizeof *schedd, &reader, guessed, release);
    vec_extend_to(&policy->schedds, id + 1);
    policy->schedds.at[id] = schedd;
    bool ok = knobs_check(config, DAEMON_SCHEDD, error) &&
              settings_read(&reader, settings, COUNT_OF(settings), schedd) &&
              read_host_dependent(&reader, schedd);
    for (size_t i = 0; i < PERIODIC_COUNT; i++)
        ok = ok && read_periodic(&reader, periodic_knobs[i], &schedd->periodic[i]);
    arena_free(&reader.scratch);
    Reference only;
    if (schedd->slot_weight && expr_is_reference(schedd->slot_weight, &only) &&
        only.name == NAME_Cpus)
        schedd->slot_weight = NULL;
    // A real schedd carries on without a transform that does not parse.
    if (ok)
        schedd->submit = submit_policy_create(config, schedd->daemon.maps, &schedd->submit_fault);
    return ok;
}
