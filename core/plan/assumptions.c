#include "core/plan/assumptions.h"

#include "core/config/condition.h"
#include "core/config/knob.h"
#include "core/plan/host.h"
#include "core/plan/recipe_parts.h"
#include "core/pool/records.h"

#define say(plan, ...) strings_format_once(&(plan)->assumptions, &(plan)->strings, __VA_ARGS__)

static void end_chain(Ties *ties)
{
    if (ties->chain) {
        ties->chosen += ties->chain;
        ties->candidates += ties->chain + ties->last.equals;
        ties->many |= ties->last.equals == MOST_EQUALS_COUNTED;
    }
    ties->chain = 0;
}

// Equals that are all taken in the end leave nothing to chance.
void ties_hear(void *context, const Event *event, Engine *engine)
{
    Ties *ties = context;
    if (!ties->overran && engine_overruns(engine)) {
        ties->overran = true;
        if (event->kind == EVENT_MATCH || event->kind == EVENT_REJECT)
            ties->costly = event->job;
    }
    if (event->kind == EVENT_SUBMITTER) {
        ties->turn_of = event->submitter;
        ties->turn_tied_with = event->other_submitter;
    }
    if (event->kind == EVENT_CYCLE || event->contested)
        ties->contested = event->slot.machine;
    if (event->kind == EVENT_REFUSE && ties->contested && !ties->raced)
        ties->raced = event->slot.machine;
    if (event->kind != EVENT_MATCH || event->autocluster != ties->last.autocluster)
        end_chain(ties);
    if (event->kind != EVENT_MATCH)
        return;
    if (ties->turn_tied_with && !ties->tied) {
        ties->tied = ties->turn_of;
        ties->tied_with = ties->turn_tied_with;
    }
    ties->chain = event->equals ? ties->chain + 1 : 0;
    ties->last = *event;
}

static bool is_default(const Config *config, Daemon daemon, const Macro *macro, const Knob *knob,
                       Arena *arena)
{
    // The stock cool-down is for failed transfers alone; it ends with the site's own, or else 0.
    if (knob_origin_is_stock(macro->file))
        return string_has_suffix_nocase(macro->raw, ": (0))");
    const char *value = config_value(config, daemon, macro->name, arena);
    const char *fallback =
        knob->fallback ? config_expand(config, daemon, knob->fallback, arena) : NULL;
    return strcasecmp(value ? value : "", fallback ? fallback : "") == 0;
}

static void say_unmodelled(Plan *plan, const Config *config, Daemon daemon)
{
    Macros macros = {0};
    Arena arena = {0};
    config_macros(config, &macros);
    vec_each(macro, &macros) {
        if (daemon == DAEMON_STARTD && strcasestr((*macro)->raw, "SlotEval"))
            say(plan, "%s calls SlotEval(), which is not modelled.", (*macro)->name);
        const Knob *knob = knob_find((*macro)->name);
        if (knob && knob->flags & KNOB_NOT_MODELLED && knob_readers((*macro)->name) & daemon &&
            !is_default(config, daemon, *macro, knob, &arena))
            say(plan, "%s is set for a %s, and is not modelled.", (*macro)->name,
                daemon_name(daemon));
    }
    Strings omissions = {0};
    config_omissions(config, &omissions);
    vec_each(omission, &omissions)
        say(plan, "%s", *omission);
    vec_free(&omissions);
    arena_free(&arena);
    vec_free(&macros);
}

static void say_of_configs(Plan *plan, const Pool *pool)
{
    Map seen = {0};
    for (size_t i = 0; i < host_count(pool); i++) {
        Host host = host_at(pool, i);
        const DaemonPolicy *policy = host_policy(pool->policy, host);
        bool added;
        map_insert(&seen, (uintptr_t)policy, &added);
        if (!added)
            continue;
        say_unmodelled(plan, policy->config, host.daemon);
        const UserMapInfo *map;
        for (size_t n = 0; (map = user_maps_info(policy->maps, n)); n++)
            if (map->missing)
                say(plan, "The map file %s was not read, so it maps nobody.", path_base(map->path));
    }
    map_free(&seen);
}

static void say_of_unread_configs(Plan *plan, const Pool *pool)
{
    size_t guessed[DAEMON_ALL] = {0};
    const char *first_guessed[DAEMON_ALL] = {0};
    for (size_t i = 0; i < host_count(pool); i++) {
        Host host = host_at(pool, i);
        if (host_policy(pool->policy, host)->guessed && !guessed[host.daemon]++)
            first_guessed[host.daemon] = host.daemon == DAEMON_SCHEDD
                                             ? pool->schedds.at[host.id].name
                                             : host_name(pool, host);
    }
    if (guessed[DAEMON_NEGOTIATOR])
        say(plan, "The negotiator's config was not read, so it has HTCondor's defaults: no groups, "
                  "and no priority preemption.");
    static const char *const consequences[DAEMON_ALL] = {
        [DAEMON_SCHEDD] = "it is taken to have the defaults, with no MAX_JOBS_RUNNING",
        [DAEMON_STARTD] =
            "START and RANK come from the slot ads, and PREEMPT and SUSPEND are taken to be false"};
    for (Daemon daemon = DAEMON_SCHEDD; daemon <= DAEMON_STARTD; daemon *= 2) {
        if (guessed[daemon] == 1)
            say(plan, "The config of %s was not read: %s.", first_guessed[daemon],
                consequences[daemon]);
        else if (guessed[daemon])
            say(plan, "The config of %s and %zu more %s%s was not read: %s.", first_guessed[daemon],
                guessed[daemon] - 1, daemon_name(daemon), guessed[daemon] > 2 ? "s" : "",
                consequences[daemon]);
    }
}

static void say_of_overruns(Plan *plan, const Ties *ties)
{
    const JobKey *job = &ties->costly;
    if (ties->overran)
        say(plan,
            "Some expressions take more work than eyrie allows%s. They count as errors, and "
            "HTCondor, which has no such limit, may decide otherwise.",
            job->schedd ? arena_format(&plan->strings, ", first in matching job %d.%d",
                                       job->cluster, job->proc)
                        : "");
}

static void say_of_missing_slots(Plan *plan, const Pool *pool)
{
    size_t elsewhere = 0;
    vec_each(job, &pool->jobs)
        elsewhere += job->status == JOB_RUNNING && job_is_matchable(job) && job->slot == NO_ID;
    if (!pool->machines.count)
        say(plan, "No slot ad was read, so nothing can start or be evicted.");
    else if (elsewhere)
        say(plan,
            "Running jobs whose slots were not read (%zu) are taken to run in another pool, so "
            "nothing evicts them.",
            elsewhere);
}

static void say_of_lagging_ads(Plan *plan, const Pool *pool)
{
    size_t count = 0;
    const char *first = NULL;
    for (Id id = 0; id < pool->machines.count; id++)
        if (pool->policy->startds.at[id]->ads_lag && !count++)
            first = pool->machines.at[id].name;
    if (count)
        say(plan,
            "Where the slot ads have another START or RANK than the config (%s, first %s), the "
            "config's is taken to be in force.",
            format_count(&plan->strings, count, "machine"), first);
}

static void say_of_pool(Plan *plan, const Pool *pool)
{
    say_of_lagging_ads(plan, pool);
    say_of_missing_slots(plan, pool);
    vec_each(gap, &pool->gaps)
        say(plan, "%s", *gap);
    vec_each(machine, &pool->machines)
        if (machine->hardware->truncated)
            say(plan,
                "Some machines have more than %d kinds of resource or %d devices; the rest are not "
                "tracked.",
                MAX_RESOURCES, MAX_DEVICES);
    vec_each(slot, &pool->slots)
        if (slot->kind != SLOT_GONE && slot->kind != SLOT_DYNAMIC &&
            ad_find(slot->ad, NAME_Offline))
            say(plan, "Offline slots are matched and never woken.");
    vec_each(machine, &pool->machines) {
        if (machine->drain)
            say(plan, "A machine that has drained stays so.");
        if (machine->shutdown)
            say(plan, "A startd that is shutting down does not come back.");
    }
    if (pool->factories.count)
        say(plan,
            "Jobs that max_idle or max_materialize holds back (in %s) are taken to be like those "
            "before them.",
            format_count(&plan->strings, pool->factories.count, "cluster"));
    bool parallel = false;
    vec_each(job, &pool->jobs)
        parallel |= job->status == JOB_IDLE &&
                    (job->universe == UNIVERSE_PARALLEL || job->detour == DETOUR_DEDICATED);
    if (parallel)
        say(plan, "Idle parallel-universe jobs are not matched, since the dedicated scheduler is "
                  "not modelled.");
}

static void say_of_miscounts(Plan *plan)
{
    Id worst = census_worst_miscount(&plan->edited.census);
    if (worst == NO_ID)
        return;
    const GroupFigures *group = &plan->edited.census.groups.at[worst];
    const char *effect =
        plan->after_restart.tried
            ? arena_format(&plan->strings, "evicts %s and starts %zu",
                           format_count(&plan->strings, plan->after_restart.evicted, "job"),
                           plan->after_restart.started)
            : "may evict jobs";
    say(plan,
        "The negotiator counts running jobs in the group that they started in, so it has %s at "
        "%.6g in use, not %.6g. Restarting it afterwards recounts them, which %s.",
        plan->edited.pool->policy->negotiator->groups[worst].name, group->in_use + group->miscount,
        group->in_use, effect);
}

static bool retirement_shields_a_job(const Pool *pool)
{
    const NegotiatorPolicy *negotiator = pool->policy->negotiator;
    if (!negotiator->consider_preemption || negotiator->early_preemption)
        return false;
    bool by_priority = policy_preempts_by_priority(negotiator), shields = false;
    Eval eval = pool_eval(pool);
    for (Id machine = 0; !shields && machine < pool->machines.count; machine++) {
        if (!by_priority && !survey_has_rank(pool, machine))
            continue;
        machine_each_slot(id, pool, machine) {
            SlotRecord slot = slot_record(pool, id, &eval);
            shields |= slot_is_claimed(slot.slot) && slot_retirement_left(&slot) > 0;
        }
        arena_clear(&eval.scratch);
    }
    eval_free(&eval);
    return shields;
}

// No cycle of the plan shows an eviction that the negotiator puts off.
static void say_of_retirement(Plan *plan, const Pool *pool)
{
    bool waiting = false;
    vec_each(job, &pool->jobs)
        waiting = waiting || (job->status == JOB_IDLE && job_is_matchable(job));
    if (plan->changes.list.count && waiting && retirement_shields_a_job(pool))
        say(plan, "The negotiator passes over jobs that have retirement time left. Waiting jobs "
                  "may evict them once it ends; forecast shows that.");
}

static void say_of_versions(Plan *plan, const Pool *pool)
{
    Name name = name_of("CondorVersion");
    Arena arena = {0};
    vec_each(machine, &pool->machines) {
        const Value *version = machine->first_slot == NO_ID
                                   ? NULL
                                   : ad_find(pool->slots.at[machine->first_slot].ad, name);
        const char *caveat = version ? version_caveat(value_string_or(*version, ""), &arena) : NULL;
        if (caveat)
            say(plan, "%s", caveat);
    }
    arena_free(&arena);
}

static void say_of_ties(Plan *plan, Ties *ties)
{
    end_chain(ties);
    if (ties->chosen)
        say(plan,
            "%zu of the evictions %s a choice among %s%zu jobs that rank equally; HTCondor may "
            "pick others of them.",
            ties->chosen, ties->chosen == 1 ? "is" : "are", ties->many ? "at least " : "",
            ties->candidates);
    plan->tie_assumption = ties->chosen ? plan->assumptions.count : 0;
    if (ties->raced)
        say(plan, "Submitters race to claim what is left of %s; another may win.", ties->raced);
    if (ties->tied && ties->tied == ties->tied_with)
        say(plan,
            "%s has idle jobs at several schedds, which HTCondor serves in an order that changes "
            "from cycle to cycle.",
            ties->tied);
    else if (ties->tied)
        say(plan, "%s and %s have equal priority; HTCondor may serve them in the other order.",
            ties->tied, ties->tied_with);
}

void assumptions_list(Plan *plan, Ties *ties)
{
    vec_each(note, &plan->changes.notes)
        say(plan, "%s", *note);
    say_of_ties(plan, ties);
    say_of_overruns(plan, ties);
    say_of_miscounts(plan);
    say_of_retirement(plan, plan->edited.pool);
    say_of_configs(plan, plan->edited.pool);
    say_of_unread_configs(plan, plan->edited.pool);
    say_of_pool(plan, plan->edited.pool);
    say_of_versions(plan, plan->edited.pool);
}
