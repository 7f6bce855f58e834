// Slots and groups: funnels of the idle jobs that might go to them.
#include "core/base/hash.h"
#include "core/plan/why_parts.h"

enum { MOST_EVENTS_TOLD = 6, MOST_ROWS = 24 };

// The waiting jobs that one test stops.
typedef struct {
    Obstacle obstacle;
    const char *test;
    size_t count;
    const Diagnosis *first;
} Tally;

typedef struct {
    Why *why;
    const Inquiry *inquiry;
    const char *slot; // a name, or else
    const char *group;
    Diagnoses diagnoses;
    Vec(Tally) tallies;
    size_t waiting, started, evicted, retiring;
} Survey;

static bool is_within(const char *group, const char *ancestor)
{
    size_t length = strlen(ancestor);
    return group && strncasecmp(group, ancestor, length) == 0 &&
           (!group[length] || group[length] == '.');
}

// A partitionable slot stands for its dynamic slots too.
static bool concerns(Survey *survey, const Event *event)
{
    if (!survey->slot)
        return is_within(event->group, survey->group);
    return strcasecmp(event->slot.top_name, survey->slot) == 0 ||
           (event->slot.machine && strcasestr(survey->slot, event->slot.machine) &&
            strcasecmp(slot_key_name(event->slot, &survey->why->strings), survey->slot) == 0);
}

static size_t note_events(Survey *survey, const Events *events)
{
    size_t count = 0;
    vec_each(event, events) {
        if (!concerns(survey, event))
            continue;
        if (survey->why->events.count < MOST_EVENTS_TOLD)
            why_note_event(survey->why, event);
        else
            vec_push(&survey->why->events, *event);
        count++;
    }
    return count;
}

static void note_changes(Survey *survey)
{
    const Future *future = &survey->inquiry->future;
    vec_each(cycle, &future->cycles) {
        survey->evicted += note_events(survey, &cycle->evicted);
        survey->started += note_events(survey, &cycle->started);
    }
    survey->retiring = note_events(survey, &future->pending);
}

static int compare_tallies(const void *left, const void *right)
{
    const Tally *a = left, *b = right;
    if (a->obstacle != b->obstacle)
        return COMPARE(a->obstacle, b->obstacle);
    return a->count != b->count ? COMPARE(b->count, a->count) : strcmp(a->test, b->test);
}

static void tally_jobs(Survey *survey)
{
    const Pool *pool = survey->inquiry->future.pool;
    Arena *arena = &survey->why->strings;
    size_t *counts = mem_zeroed(survey->diagnoses.list.count, sizeof *counts);
    vec_each(place, &survey->diagnoses.of_job)
        if (*place != NO_ID)
            counts[*place]++;
    Map places = {0};
    vec_each(diagnosis, &survey->diagnoses.list) {
        if (survey->group &&
            !is_within(pool->policy->negotiator->groups[diagnosis->group].name, survey->group))
            continue;
        uint64_t clause = diagnosis->clause ? expr_hash(diagnosis->clause) : 0;
        size_t place = map_number(&places, hash_mix(clause, diagnosis->obstacle));
        if (place == survey->tallies.count) {
            Step step = {diagnosis->obstacle, .clause = diagnosis->clause};
            vec_push(&survey->tallies,
                     (Tally){step.obstacle, step_text(&step, arena), 0, diagnosis});
        }
        size_t count = counts[diagnosis - survey->diagnoses.list.at];
        survey->tallies.at[place].count += count;
        survey->waiting += count;
    }
    vec_sort(&survey->tallies, compare_tallies);
    map_free(&places);
    free(counts);
}

static void list_funnel(Survey *survey, const Tally *binding)
{
    Why *why = survey->why;
    size_t left = survey->waiting;
    vec_push(&why->funnel, (FunnelStep){"pool", "all that still wait", .left = left});
    vec_each(tally, &survey->tallies) {
        FunnelStep row = {obstacle_info(tally->obstacle)->stage, tally->test, tally->count,
                          left -= tally->count, tally == binding};
        const FunnelStep *last = &why->funnel.at[why->funnel.count - 1];
        if (why->funnel.count > MOST_ROWS && last->stage == row.stage && !last->binds &&
            !row.binds) {
            row.test = "other clauses";
            row.dropped += why->funnel.at[--why->funnel.count].dropped;
        }
        vec_push(&why->funnel, row);
    }
}

// Of a group, what stops most jobs; of a slot, what stops those that come nearest.
static const Tally *find_binding(const Survey *survey)
{
    const Tally *binding = NULL;
    vec_each(tally, &survey->tallies)
        if (!binding ||
            (survey->group ? tally->count > binding->count : tally->obstacle > binding->obstacle))
            binding = tally;
    return binding;
}

static const char *describe_changes(Survey *survey, const char *standing)
{
    Why *why = survey->why;
    if (!survey->started && !survey->evicted && !survey->retiring)
        return standing;
    why->verdict = survey->started ? WHY_STARTS : WHY_EVICTED;
    why->reason = survey->started ? "gains jobs" : "loses jobs";
    const char *more =
        survey->retiring
            ? arena_format(&why->strings, ", and %zu more after retirement", survey->retiring)
            : "";
    return arena_format(&why->strings, "starts %s and loses %zu%s",
                        format_count(&why->strings, survey->started, "job"), survey->evicted, more);
}

// `standing` says how things are, for when the run changes nothing.
static const Tally *conclude(Survey *survey, Id slot, const char *standing, bool busy)
{
    Why *why = survey->why;
    const Pool *pool = survey->inquiry->future.pool;
    note_changes(survey);
    if (survey->group || slot != NO_ID)
        survey->diagnoses = why_diagnose(survey->inquiry, (Focus){NO_ID, slot, true}, NULL);
    tally_jobs(survey);
    const Tally *binding = find_binding(survey);
    const char *wait = survey->group ? "None of its jobs waits" : "No job waits for it";
    why->verdict = busy ? WHY_RUNS : WHY_NO_DEMAND;
    why->reason = busy ? "runs a job" : "no job waits";
    if (binding) {
        const char *reason = diagnosis_reason(binding->first, pool, &why->strings);
        if (!survey->group && binding->obstacle <= OBSTACLE_FRAGMENTATION && binding->first->clause)
            reason = arena_format(&why->strings, "%s is not true", binding->test);
        else if (!survey->group && binding->obstacle <= OBSTACLE_FRAGMENTATION)
            reason = arena_format(&why->strings, "it fails the test \"%s\"", binding->test);
        list_funnel(survey, binding);
        wait = arena_format(&why->strings, "What stops %s waiting jobs (%zu of %zu): %s",
                            survey->group ? "most of its" : "the nearest of the", binding->count,
                            survey->waiting, reason);
        why->verdict = busy ? WHY_RUNS : obstacle_info(binding->obstacle)->verdict;
        why->reason = busy ? why->reason : reason;
    }
    why->answer = arena_format(&why->strings, "%s %s. %s.", why->subject,
                               describe_changes(survey, standing), wait);
    return binding;
}

static void open_survey(Survey *survey, const char *subject)
{
    Why *why = survey->why = mem_zeroed(1, sizeof *why);
    why->subject = arena_format(&why->strings, "%s%s", survey->group ? "Group " : "", subject);
    why->counted = "idle jobs";
}

static Why *close_survey(Survey *survey, bool ok)
{
    vec_free(&survey->tallies);
    diagnoses_free(&survey->diagnoses);
    if (ok)
        return survey->why;
    why_free(survey->why);
    return NULL;
}

static Id find_slot(const Pool *pool, const char *name)
{
    Arena arena = {0};
    Id found = NO_ID;
    for (Id id = 0; found == NO_ID && id < pool->slots.count; id++)
        if (pool->slots.at[id].kind != SLOT_GONE &&
            strcasecmp(slot_key_name(pool_slot_key(pool, id), &arena), name) == 0)
            found = id;
    arena_free(&arena);
    return found;
}

static const char *slot_standing(const Pool *pool, const Slot *slot, Arena *arena)
{
    if (slot->claim.job != NO_ID)
        return arena_format(arena, "goes on running %s's job %d.%d", slot->claim.user,
                            pool->jobs.at[slot->claim.job].cluster,
                            pool->jobs.at[slot->claim.job].proc);
    if (slot->kind == SLOT_PARTITIONABLE)
        return arena_format(arena, "keeps %.6g cores and %.10g MiB free",
                            slot->amounts.of[RESOURCE_CPUS], slot->amounts.of[RESOURCE_MEMORY]);
    return arena_format(arena, "stays %s", slot_state_name(slot->state));
}

Why *why_slot(const Inquiry *inquiry, const char *name, Error *error)
{
    Survey survey = {.inquiry = inquiry, .slot = name};
    open_survey(&survey, name);
    const Pool *pool = survey.inquiry->future.pool;
    Id id = find_slot(pool, name);
    if (id == NO_ID && find_slot(inquiry->pool, name) == NO_ID)
        return close_survey(&survey, fail(error, "there is no slot named %s", name));
    const Slot *slot = id == NO_ID ? NULL : &pool->slots.at[id];
    conclude(&survey, id, slot ? slot_standing(pool, slot, &survey.why->strings) : "goes away",
             slot && slot->claim.job != NO_ID);
    return close_survey(&survey, true);
}

static const char *group_standing(Survey *survey, Id id)
{
    const Pool *pool = survey->inquiry->future.pool;
    const NegotiatorPolicy *policy = pool->policy->negotiator;
    const Group *group = &policy->groups[id];
    Census census = census_take(pool);
    double in_use = 0, demand = 0;
    for (Id member = 0; member < policy->group_count; member++) {
        if (is_within(policy->groups[member].name, group->name)) {
            in_use += census.groups.at[member].in_use;
            demand += census.groups.at[member].demand;
        }
    }
    const GroupFigures *figures = &census.groups.at[id];
    why_note(survey->why, "It has a quota of %.4g in a pool of %.8g, wants %.8g, and %s surplus.",
             id == ROOT_GROUP ? figures->quota : figures->subtree_quota, census.pool_weight, demand,
             group->accepts_surplus ? "accepts" : "does not accept");
    census_free(&census);
    return arena_format(&survey->why->strings, "stays at %.8g in use", in_use);
}

Why *why_group(const Inquiry *inquiry, const char *name, Error *error)
{
    Survey survey = {.inquiry = inquiry, .group = name};
    open_survey(&survey, name);
    Id id = policy_find_group(survey.inquiry->future.pool->policy->negotiator, name);
    if (id == NO_ID)
        return close_survey(&survey, fail(error, "there is no group named %s", name));
    const Tally *binding = conclude(&survey, NO_ID, group_standing(&survey, id), false);
    if (binding)
        survey.why->stuck = pool_job_key(inquiry->future.pool, binding->first->job);
    return close_survey(&survey, true);
}
