// At most so many jobs of one group or user on a machine.
#include "core/plan/recipe_parts.h"

// The count is a repeat in a regular expression, whose compiled size has a limit.
enum { LARGEST_CAP = 256 };

typedef struct {
    const char *noun;
    const char *key;      // the job's group or user
    const char *holder;   // the slot attribute that starts with the key
    const char *boundary; // what follows the key there
} Sharer;

static const Sharer GROUPS = {"group", "TARGET.AcctGroup ?: TARGET.AccountingGroup",
                              "AccountingGroup", "[.@]"};
static const Sharer USERS = {"user", "TARGET.Owner", "RemoteUser", "@"};

typedef struct {
    long most;
    const Sharer *sharer;
    size_t with_static, with_dynamic, with_several, with_rank; // machines
} Cap;

static void write_static_holders(Draft *draft, const Cap *cap)
{
    const char *holder = cap->sharer->holder;
    Strings slots = {0};
    draft_static_slots(draft, &slots);
    draft_comment(draft, "Whose job each of the %zu static slots is running.", slots.count);
    draft_extend(draft, "STARTD_SLOT_ATTRS",
                 arena_format(&draft->recipe->arena, "Activity %s", holder));
    draft_line(draft, "PER_GROUP_STATIC = { \\");
    vec_each(slot, &slots)
        draft_line(draft, "    %s_Activity =!= \"Idle\" ? %s_%s : undefined%s", *slot, *slot,
                   holder, slot + 1 < slots.at + slots.count ? ", \\" : " }");
    vec_free(&slots);
}

static void write_machine(Draft *draft, void *context)
{
    Cap *cap = context;
    const Sharer *sharer = cap->sharer;
    Arena *arena = &draft->recipe->arena;
    Layout layout = survey_machine(draft->recipe->pool, draft->host.id);
    cap->with_static += layout.statics > 0;
    cap->with_dynamic += layout.partitionables > 0;
    cap->with_several += layout.partitionables + (layout.statics > 0) > 1;
    cap->with_rank += layout.partitionables && survey_has_rank(draft->recipe->pool, draft->host.id);

    const char *children = arena_format(arena, "MY.Child%s ?: {}", sharer->holder);
    const char *holders = !layout.partitionables ? "$(PER_GROUP_STATIC)"
                          : !layout.statics
                              ? children
                              : arena_format(arena, "MY.SlotType =?= \"Static\" ? %s : (%s)",
                                             "$(PER_GROUP_STATIC)", children);
    if (layout.statics)
        write_static_holders(draft, cap);
    draft_comment(draft,
                  "Refuse a job whose %s is among those running PER_GROUP_MOST times already. "
                  "ClassAds cannot count a list's items, so a regular expression does it.",
                  sharer->noun);
    draft_line(draft, "PER_GROUP_MOST = %ld\nPER_GROUP_KEY = (%s)", cap->most, sharer->key);
    draft_line(draft, "PER_GROUP_RUNNING = strcat(\",\", join(\",\", %s) ?: \"\")", holders);
    draft_line(draft,
               "PER_GROUP_FULL = strcat(\"^(?>.*?,\\Q\", $(PER_GROUP_KEY), "
               "\"\\E%s){$(PER_GROUP_MOST)}\")",
               sharer->boundary);
    draft_line(draft,
               "PER_GROUP_START = (%sisUndefined($(PER_GROUP_KEY)) || \\\n"
               "    !regexp($(PER_GROUP_FULL), $(PER_GROUP_RUNNING), \"i\"))",
               layout.partitionables ? "MY.DynamicSlot =?= true || " : "");
    draft_restrict_start(draft, "PER_GROUP_START");
}

static void add_notes(Recipe *recipe, const Cap *cap)
{
    const Pool *pool = recipe->pool;
    size_t ungrouped = survey_jobs(pool, "isUndefined(MY.AccountingGroup)");
    recipe_note(recipe, "Jobs that run now are left to finish, even where they are too many. The "
                        "guard is then broken, and apply needs --override.");
    if (cap->sharer == &GROUPS && ungrouped)
        recipe_note(recipe, "Jobs with no group are not limited; the queues have %zu.", ungrouped);
    if (cap->with_static)
        recipe_note(recipe,
                    "The negotiator cannot count its own matches, so the startd refuses some, and "
                    "a machine with static slots can take several cycles to fill. Run the recipe "
                    "again if a machine gains slots.");
    if (cap->with_several)
        recipe_note(recipe,
                    "Each partitionable slot counts only its own jobs, so the limit can be passed "
                    "on machines that have another slot beside it (%zu here).",
                    cap->with_several);
    if (cap->with_dynamic &&
        (policy_preempts_by_priority(pool->policy->negotiator) || cap->with_rank))
        recipe_note(recipe, "A job that preempts a dynamic slot is not held to the limit.");
}

bool recipe_per_group(Recipe *recipe, const PerGroupWish *wish, Error *error)
{
    Cap cap = {wish->most, .sharer = wish->by_user ? &USERS : &GROUPS};
    if (wish->most < 1 || wish->most > LARGEST_CAP)
        return fail(error, "the limit must be from 1 to %d", LARGEST_CAP);
    if (!recipe_write(recipe, DAEMON_STARTD, wish->machines, "per-group.conf", write_machine, &cap,
                      error))
        return false;
    const char *key = wish->by_user                                         ? "Owner"
                      : survey_jobs(recipe->pool, "isString(MY.AcctGroup)") ? "AcctGroup"
                                                                            : "AccountingGroup";
    recipe_guard(recipe, "per-%s: at-most %ld per machine by %s isString(MY.%s)%s",
                 cap.sharer->noun, wish->most, key, key,
                 recipe_on_machines(recipe, wish->machines));
    add_notes(recipe, &cap);
    return true;
}
