// At most so many jobs of each kind on a machine.
#include "core/plan/recipe_parts.h"

#define USUAL_ATTRIBUTE "Profile"

typedef struct {
    Allowances limits;
    const char *attribute, *variable;
    size_t with_static, with_several, with_backfill; // machines
    bool adds_resource;
} Profiles;

static const char *is_profile(Recipe *recipe, const char *prefix, const Profiles *profiles,
                              const Allowance *limit)
{
    return arena_format(&recipe->arena, "(%s%s == \"%s\") =?= true", prefix, profiles->attribute,
                        limit->name);
}

// Appends to `room` the tests that a slot has room for the job.
static void write_resources(Draft *draft, Profiles *profiles, Text *room)
{
    Recipe *recipe = draft->recipe;
    draft_comment(draft, "Each profile is a resource of the machine. A consumption policy charges "
                         "it to the job, which need not ask for it.");
    draft_line(draft, "CONSUMPTION_POLICY = true");
    for (size_t i = 0; i < profiles->limits.count; i++) {
        const Allowance *limit = &profiles->limits.at[i];
        const char *resource = arena_format(&recipe->arena, "%sJobs", limit->name);
        profiles->adds_resource |=
            !draft_value(draft, arena_format(&recipe->arena, "MACHINE_RESOURCE_%s", resource));
        draft_line(draft, "MACHINE_RESOURCE_%s = %ld", resource, limit->amount);
        draft_line(draft, "CONSUMPTION_%s = ifThenElse(%s, 1, 0)", resource,
                   is_profile(recipe, "TARGET.", profiles, limit));
        text_format(room, "%sMY.%s >= $(CONSUMPTION_%s)", i ? " && \\\n    " : "", resource,
                    resource);
    }
    Text names = {0};
    for (size_t i = 0; i < profiles->limits.count; i++)
        text_format(&names, " %sJobs", profiles->limits.at[i].name);
    if (draft_value(draft, "MACHINE_RESOURCE_NAMES"))
        draft_extend(draft, "MACHINE_RESOURCE_NAMES", text_string(&names));
    text_free(&names);
}

static void write_counts(Draft *draft, const Profiles *profiles, Text *room)
{
    Recipe *recipe = draft->recipe;
    Strings slots = {0};
    draft_static_slots(draft, &slots);
    draft_comment(draft, "Each of the %zu static slots shows the others what it is running.",
                  slots.count);
    draft_extend(draft, "STARTD_JOB_ATTRS", profiles->attribute);
    draft_extend(draft, "STARTD_SLOT_ATTRS",
                 arena_format(&recipe->arena, "Activity %s", profiles->attribute));
    for (size_t i = 0; i < profiles->limits.count; i++) {
        const Allowance *limit = &profiles->limits.at[i];
        draft_line(draft, "RUNNING_%s = ( \\", limit->name);
        vec_each(slot, &slots)
            draft_line(
                draft, "    (%s_Activity =!= \"Idle\" && %s)%s", *slot,
                is_profile(recipe, arena_format(&recipe->arena, "%s_", *slot), profiles, limit),
                slot + 1 < slots.at + slots.count ? " + \\" : " )");
        text_format(room, "%s(!(%s) || $(RUNNING_%s) < %ld)", i ? " && \\\n    " : "",
                    is_profile(recipe, "TARGET.", profiles, limit), limit->name, limit->amount);
    }
    vec_free(&slots);
}

static void write_machine(Draft *draft, void *context)
{
    Profiles *profiles = context;
    const Pool *pool = draft->recipe->pool;
    Layout layout = survey_machine(pool, draft->host.id);
    profiles->with_static += !layout.partitionables;
    profiles->with_several +=
        layout.partitionables && layout.partitionables + layout.statics - layout.backfills > 1;
    profiles->with_backfill += layout.partitionables && layout.backfills;
    Text room = {0};
    if (layout.partitionables)
        write_resources(draft, profiles, &room);
    else
        write_counts(draft, profiles, &room);
    draft_comment(draft, "Checked whenever a job starts, also on a slot that another has left.");
    draft_line(draft, "PROFILES_START = (%s)", text_string(&room));
    draft_restrict_start(draft, "PROFILES_START");
    text_free(&room);
}

static void write_schedd(Draft *draft, void *context)
{
    const Profiles *profiles = context;
    draft_comment(draft, "Copies a new job's profile out of its environment.");
    for (size_t i = 0; i < profiles->limits.count; i++) {
        const char *name = profiles->limits.at[i].name;
        draft_line(draft,
                   "JOB_TRANSFORM_Profile%s @=end\n"
                   "    REQUIREMENTS stringListIMember(\"%s=%s\", Environment ?: Env ?: \"\", "
                   "\" ;\")\n    SET %s \"%s\"\n@end",
                   name, profiles->variable, name, profiles->attribute, name);
        draft_extend(draft, "JOB_TRANSFORM_NAMES",
                     arena_format(&draft->recipe->arena, "Profile%s", name));
    }
}

static void add_notes(Recipe *recipe, const Profiles *profiles)
{
    const char *attribute = profiles->attribute;
    size_t stating =
        survey_jobs(recipe->pool, arena_format(&recipe->arena, "isString(MY.%s)", attribute));
    if (profiles->variable)
        recipe_note(recipe,
                    "Only new jobs get %s from their environment. Those in the queues are not "
                    "limited unless they have it, which condor_qedit can give them.",
                    attribute);
    else if (!stating)
        recipe_note(recipe, "No queued job has the attribute %s; see --attribute and --env.",
                    attribute);
    if (survey_jobs(recipe->pool,
                    arena_format(&recipe->arena,
                                 "isString(MY.%s) && size(MY.ConcurrencyLimits ?: \"\") > 0",
                                 attribute)))
        recipe_note(recipe, "Some of these jobs also name concurrency limits, which still count "
                            "over the whole pool; unset any that stood for a profile.");
    if (profiles->adds_resource)
        recipe_note(recipe,
                    "Restart the startds straight after applying: until then, a partitionable "
                    "machine lacks the new resources and starts no job at all.");
    if (profiles->with_static)
        recipe_note(recipe, "On static slots, jobs that run now are left to finish, and a machine "
                            "can take several cycles to fill. Run the recipe again if it gains "
                            "slots.");
    if (profiles->with_backfill)
        recipe_note(recipe, "A job on a backfill slot is evicted only once the primary slot's has "
                            "started, so for a moment a machine can pass a limit.");
    if (profiles->with_several)
        recipe_note(recipe,
                    "A machine with other slots beside a partitionable one (%zu here) divides each "
                    "limit among them. A slot whose part is less than 1 runs no such job.",
                    profiles->with_several);
}

bool recipe_profiles(Recipe *recipe, const ProfilesWish *wish, Error *error)
{
    // Leaves room for GPUs and two more resources of the site's own.
    enum { MOST_PROFILES = MAX_RESOURCES - FIRST_CUSTOM_RESOURCE - 3 };
    Profiles profiles = {.attribute = wish->attribute ? wish->attribute : USUAL_ATTRIBUTE,
                         .variable = wish->variable};
    if (!recipe_read_allowances(recipe, wish->limits, "a profile", &profiles.limits, error) ||
        !recipe_check_name(profiles.attribute, "an attribute", error) ||
        (wish->variable && !recipe_check_name(wish->variable, "a variable", error)))
        return false;
    if (profiles.limits.count > MOST_PROFILES)
        return fail(error, "more profiles than the limit of %d", MOST_PROFILES);
    if (!recipe_write(recipe, DAEMON_STARTD, wish->machines, "profiles.conf", write_machine,
                      &profiles, error) ||
        (wish->variable && !recipe_write(recipe, DAEMON_SCHEDD, NULL, "profiles.conf", write_schedd,
                                         &profiles, error)))
        return false;
    for (size_t i = 0; i < profiles.limits.count; i++)
        recipe_guard(recipe, "profile-%s: at-most %ld per machine MY.%s == \"%s\"%s",
                     profiles.limits.at[i].name, profiles.limits.at[i].amount, profiles.attribute,
                     profiles.limits.at[i].name, recipe_on_machines(recipe, wish->machines));
    add_notes(recipe, &profiles);
    return true;
}
