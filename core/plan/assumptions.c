#include "core/plan/assumptions.h"

#include "core/base/hash.h"
#include "core/config/knob.h"
#include "core/plan/edit_parts.h"

typedef struct {
    Plan *plan;
    Map said;
} Sentences;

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

PRINTF_LIKE(2, 3) static void say(Sentences *list, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    const char *sentence = arena_vformat(&list->plan->strings, format, args);
    va_end(args);
    bool added;
    map_insert(&list->said, hash_string(sentence), &added);
    if (added)
        vec_push(&list->plan->assumptions, sentence);
}

static bool is_default(const Config *config, Daemon daemon, const Macro *macro, const Knob *knob,
                       Arena *arena)
{
    const char *value = config_value(config, daemon, macro->name, arena);
    const char *fallback =
        knob->fallback ? config_expand(config, daemon, knob->fallback, arena) : NULL;
    return strcasecmp(value ? value : "", fallback ? fallback : "") == 0;
}

static void say_unmodelled(Sentences *list, const Config *config, Daemon daemon)
{
    Macros macros = {0};
    Arena arena = {0};
    config_macros(config, &macros);
    vec_each(macro, &macros) {
        if (daemon == DAEMON_STARTD && strcasestr((*macro)->raw, "SlotEval"))
            say(list, "%s calls SlotEval(), which is not modelled.", (*macro)->name);
        const Knob *knob = knob_find((*macro)->name);
        if (knob && knob->flags & KNOB_NOT_MODELLED && knob_readers((*macro)->name) & daemon &&
            !is_default(config, daemon, *macro, knob, &arena))
            say(list, "%s is set for a %s, and is not modelled.", (*macro)->name,
                daemon_name(daemon));
    }
    Strings omissions = {0};
    config_omissions(config, &omissions);
    vec_each(omission, &omissions)
        say(list, "%s", *omission);
    vec_free(&omissions);
    arena_free(&arena);
    vec_free(&macros);
}

static void say_of_daemons(Sentences *list, const Pool *pool)
{
    Map seen = {0};
    size_t guessed[DAEMON_ALL] = {0};
    const char *first_guessed[DAEMON_ALL] = {0};
    for (size_t i = 0; i < host_count(pool); i++) {
        Host host = host_at(pool, i);
        const DaemonPolicy *policy = host_policy(pool->policy, host);
        if (policy->guessed && !guessed[host.daemon]++)
            first_guessed[host.daemon] = host.daemon == DAEMON_SCHEDD
                                             ? pool->schedds.at[host.id].name
                                             : host_name(pool, host);
        bool added;
        map_insert(&seen, (uintptr_t)policy, &added);
        if (!added)
            continue;
        say_unmodelled(list, policy->config, host.daemon);
        const UserMapInfo *map;
        for (size_t n = 0; (map = user_maps_info(policy->maps, n)); n++)
            if (map->missing)
                say(list, "The map file %s was not read, so it maps nobody.", path_base(map->path));
    }
    map_free(&seen);
    if (guessed[DAEMON_NEGOTIATOR])
        say(list, "The negotiator's config was not read, so it has HTCondor's defaults: no groups, "
                  "and no priority preemption.");
    static const char *const consequences[DAEMON_ALL] = {
        [DAEMON_SCHEDD] = "it is taken to have the defaults, with no MAX_JOBS_RUNNING",
        [DAEMON_STARTD] =
            "START and RANK come from the slot ads, and PREEMPT and SUSPEND are taken to be false"};
    for (Daemon daemon = DAEMON_SCHEDD; daemon <= DAEMON_STARTD; daemon *= 2) {
        if (guessed[daemon] == 1)
            say(list, "The config of %s was not read: %s.", first_guessed[daemon],
                consequences[daemon]);
        else if (guessed[daemon])
            say(list, "The config of %s and %zu more %ss was not read: %s.", first_guessed[daemon],
                guessed[daemon] - 1, daemon_name(daemon), consequences[daemon]);
    }
}

static void say_of_overruns(Sentences *list, const Ties *ties)
{
    const JobKey *job = &ties->costly;
    if (ties->overran)
        say(list,
            "Some expressions take more work than eyrie allows%s. They count as errors, and "
            "HTCondor, which has no such limit, may decide otherwise.",
            job->schedd ? arena_format(&list->plan->strings, ", first in matching job %d.%d",
                                       job->cluster, job->proc)
                        : "");
}

static void say_of_missing_slots(Sentences *list, const Pool *pool)
{
    size_t elsewhere = 0;
    vec_each(job, &pool->jobs)
        elsewhere += job->status == JOB_RUNNING && job_is_matchable(job) && job->slot == NO_ID;
    if (!pool->machines.count)
        say(list, "No slot ad was read, so nothing can start or be evicted.");
    else if (elsewhere)
        say(list,
            "Running jobs whose slots were not read (%zu) are taken to run in another pool, so "
            "nothing evicts them.",
            elsewhere);
}

static void say_of_pool(Sentences *list, const Pool *pool)
{
    say_of_missing_slots(list, pool);
    vec_each(gap, &pool->gaps)
        say(list, "%s", *gap);
    vec_each(machine, &pool->machines)
        if (machine->hardware->truncated)
            say(list,
                "Some machines have more than %d kinds of resource or %d devices; the rest are not "
                "tracked.",
                MAX_RESOURCES, MAX_DEVICES);
    vec_each(slot, &pool->slots)
        if (slot->kind != SLOT_GONE && slot->kind != SLOT_DYNAMIC &&
            ad_find(slot->ad, NAME_Offline))
            say(list, "Offline slots are matched and never woken.");
    vec_each(machine, &pool->machines)
        if (machine->drain)
            say(list, "A machine that has drained stays so.");
    bool parallel = false;
    vec_each(job, &pool->jobs)
        parallel |= job->status == JOB_IDLE && job->universe == UNIVERSE_PARALLEL;
    if (parallel)
        say(list, "Idle parallel-universe jobs are not matched, since the dedicated scheduler is "
                  "not modelled.");
}

void assumptions_list(Plan *plan, Ties *ties)
{
    Sentences list = {.plan = plan};
    vec_each(note, &plan->changes.notes)
        say(&list, "%s", *note);
    end_chain(ties);
    if (ties->chosen)
        say(&list,
            "%zu of the evictions %s a choice among %s%zu jobs that rank equally; HTCondor may "
            "pick others of them.",
            ties->chosen, ties->chosen == 1 ? "is" : "are", ties->many ? "at least " : "",
            ties->candidates);
    plan->tie_assumption = ties->chosen ? plan->assumptions.count : 0;
    if (ties->tied && ties->tied == ties->tied_with)
        say(&list,
            "%s has idle jobs at several schedds, which HTCondor serves in an order that changes "
            "from cycle to cycle.",
            ties->tied);
    else if (ties->tied)
        say(&list, "%s and %s have equal priority; HTCondor may serve them in the other order.",
            ties->tied, ties->tied_with);
    say_of_overruns(&list, ties);
    say_of_daemons(&list, plan->edited.pool);
    say_of_pool(&list, plan->edited.pool);
    map_free(&list.said);
}
