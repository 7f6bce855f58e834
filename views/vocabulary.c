#include "views/vocabulary.h"

#include "core/config/knob.h"
#include "core/pool/policy.h"
#include "core/pool/records.h"
#include "views/format.h"

// Ads are much alike, so this many slots and jobs stand for all.
enum { SAMPLED_ADS = 64 };

static bool is_new(Map *seen, uint64_t key)
{
    bool added;
    map_insert(seen, key, &added);
    return added;
}

static void add_macros(const Config *config, Map *seen, Strings *knobs)
{
    if (!is_new(seen, (uintptr_t)config))
        return;
    Macros macros = {0};
    config_macros(config, &macros);
    vec_each(macro, &macros)
        if (is_new(seen, name_of((*macro)->name)))
            vec_push(knobs, intern((*macro)->name));
    vec_free(&macros);
}

static bool is_of_each_group(const Knob *knob)
{
    return string_has_prefix_nocase(knob->name, "GROUP_") && strchr(knob->name, '*');
}

void vocabulary_knobs(const Pool *pool, Arena *arena, Strings *knobs)
{
    const NegotiatorPolicy *negotiator = pool->policy->negotiator;
    Map seen = {0};
    add_macros(negotiator->daemon.config, &seen, knobs);
    vec_each(schedd, &pool->policy->schedds)
        add_macros((*schedd)->daemon.config, &seen, knobs);
    vec_each(startd, &pool->policy->startds)
        add_macros((*startd)->daemon.config, &seen, knobs);
    map_free(&seen);
    size_t count;
    const Knob *table = knob_table(&count);
    for (const Knob *knob = table; knob < table + count; knob++) {
        int stem = (int)strcspn(knob->name, "*");
        if (!knob->name[stem])
            vec_push(knobs, knob->name);
        else if (is_of_each_group(knob))
            for (size_t i = ROOT_GROUP + 1; i < negotiator->group_count; i++)
                vec_push(knobs, arena_format(arena, "%.*s%s", stem, knob->name,
                                             negotiator->groups[i].name));
    }
}

void vocabulary_attributes(const Pool *pool, Strings *names)
{
    Eval eval = pool_eval(pool);
    Attributes attributes = {0};
    for (Id id = 0; id < pool->slots.count; id += 1 + pool->slots.count / SAMPLED_ADS) {
        if (pool->slots.at[id].kind == SLOT_GONE)
            continue;
        SlotRecord slot = slot_record(pool, id, &eval);
        slot_attributes(&slot, &attributes);
    }
    for (Id id = 0; id < pool->jobs.count; id += 1 + pool->jobs.count / SAMPLED_ADS) {
        if (pool->jobs.at[id].status == JOB_GONE)
            continue;
        JobRecord job = job_record(pool, id);
        job_attributes(&job, &eval.scratch, &attributes);
    }
    Map seen = {0};
    vec_each(attribute, &attributes)
        if (is_new(&seen, attribute->name))
            vec_push(names, name_text(attribute->name));
    map_free(&seen);
    vec_free(&attributes);
    eval_free(&eval);
}

Vocabulary vocabulary_of(const Pool *pool)
{
    const NegotiatorPolicy *negotiator = pool->policy->negotiator;
    Vocabulary vocabulary = {0};
    vocabulary_knobs(pool, &vocabulary.strings, &vocabulary.knobs);
    for (size_t i = ROOT_GROUP + 1; i < negotiator->group_count; i++)
        vec_push(&vocabulary.groups, negotiator->groups[i].name);
    vec_each(account, &pool->accounts)
        vec_push(&vocabulary.users, account->name);
    vec_each(machine, &pool->machines)
        vec_push(&vocabulary.machines, machine->name);
    vocabulary_attributes(pool, &vocabulary.attributes);
    return vocabulary;
}

void vocabulary_free(Vocabulary *vocabulary)
{
    vec_free(&vocabulary->knobs);
    vec_free(&vocabulary->groups);
    vec_free(&vocabulary->users);
    vec_free(&vocabulary->machines);
    vec_free(&vocabulary->attributes);
    arena_free(&vocabulary->strings);
}

const char *vocabulary_doubt_knob(const Pool *pool, const char *name, Arena *arena)
{
    const Knob *knob = knob_find(name);
    if (knob && !is_of_each_group(knob))
        return NULL;
    Strings knobs = {0};
    vocabulary_knobs(pool, arena, &knobs);
    const char *suggestion =
        strings_have_nocase(&knobs, name) ? "" : suggest_nearest(arena, name, &knobs);
    vec_free(&knobs);
    if (!*suggestion)
        return NULL;
    return knob ? arena_format(arena, "GROUP_NAMES lacks the group of %s%s", name, suggestion)
                : arena_format(arena, "no daemon reads %s%s", name, suggestion);
}
