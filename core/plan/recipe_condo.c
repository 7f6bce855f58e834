// A team owns machines, lends them while idle, and takes them back.
#include <ctype.h>
#include <math.h>

#include "core/plan/recipe_parts.h"

enum { RANK_STEP = 1000, OWN_SLOT_TYPES = 2 };

typedef struct {
    const CondoWish *wish;
    const char *members;   // "ann,bob", checked; or NULL
    const char *attribute; // that the schedd gives to members' jobs
    const char *map_name;
    bool jobs_fit;
    // How many machines got which treatment.
    size_t ranked, ranked_dynamic, backfilled;
} Condo;

// A test of the job in `scope`, or of the one on the slot. `user` gives its owner's bare name.
static const char *team_test(Recipe *recipe, const Condo *condo, const char *scope,
                             const char *user)
{
    Arena *arena = &recipe->arena;
    if (!condo->members)
        return recipe_in_groups(recipe, arena_format(arena, "%s.AccountingGroup", scope),
                                condo->wish->team);
    return arena_format(arena, "(%s.%s ?: stringListMember(%s, \"%s\"))", scope, condo->attribute,
                        user, condo->members);
}

static void protect_running(Draft *draft, const Condo *condo)
{
    draft_comment(draft, "A running job keeps the rank that it started with, so the team's older "
                         "jobs look like guests. Nothing may take a slot that is running one.");
    if (condo->members)
        draft_extend(draft, "STARTD_JOB_ATTRS", condo->attribute);
    draft_line(draft, "CONDO_RUNNING = %s",
               team_test(draft->recipe, condo, "MY", "splitUserName(MY.RemoteUser ?: \"\")[0]"));
    draft_line(draft, "CONDO_START = (MY.Activity =?= \"Idle\" || !$(CONDO_RUNNING))");
    draft_restrict_start(draft, "CONDO_START");
}

static void write_backfill(Draft *draft)
{
    draft_comment(draft,
                  "RANK cannot join guests' small dynamic slots into a large one. So the team gets "
                  "the whole machine as one slot, and guests get what it leaves as another. A "
                  "guest goes when the team claims its resources.");
    draft_line(draft, "use FEATURE : PartitionableSlot(1)\nuse FEATURE : PartitionableSlot(2)");
    if (draft_value(draft, "SLOT_TYPE_1_BACKFILL"))
        draft_line(draft, "SLOT_TYPE_1_BACKFILL = false");
    double types = 0;
    config_number(draft->config, DAEMON_STARTD, "MAX_SLOT_TYPES", &types, NULL);
    for (int type = OWN_SLOT_TYPES + 1; type <= types; type++)
        if (draft_value(draft, arena_format(&draft->recipe->arena, "NUM_SLOTS_TYPE_%d", type)))
            draft_line(draft, "NUM_SLOTS_TYPE_%d = 0", type);
    draft_line(draft, "SLOT_TYPE_1_START = ($(START)) && $(CONDO_TEAM)\n"
                      "SLOT_TYPE_2_BACKFILL = true\n"
                      "SLOT_TYPE_2_START = ($(START)) && !$(CONDO_TEAM)\n"
                      "SLOT_TYPE_2_PREEMPT = ($(PREEMPT)) || size(ResourceConflict ?: \"\") > 0");
}

static void write_machine(Draft *draft, void *context)
{
    Condo *condo = context;
    const Pool *pool = draft->recipe->pool;
    Layout layout = survey_machine(pool, draft->host.id);
    bool backfill =
        condo->wish->backfill || layout.backfills || (layout.partitionables && !condo->jobs_fit);
    condo->backfilled += backfill;
    condo->ranked += !backfill;
    condo->ranked_dynamic += !backfill && layout.partitionables;

    draft_comment(draft, "This machine belongs to %s.%s", condo->wish->team,
                  condo->members ? " The list serves for jobs that are older than the map file."
                                 : "");
    draft_line(draft, "CONDO_TEAM = %s", team_test(draft->recipe, condo, "TARGET", "TARGET.Owner"));
    draft_comment(draft, "The team's jobs come here first, and outrank any job that runs now.");
    draft_line(draft, "RANK = $(CONDO_TEAM) * %.0f",
               (floor(layout.best_claim_rank / RANK_STEP) + 1) * RANK_STEP);
    const char *retirement = draft_value(draft, "MAXJOBRETIREMENTTIME");
    if (retirement && strcmp(retirement, "0") != 0) {
        draft_comment(draft, "Guests leave at once.");
        draft_line(draft, "MAXJOBRETIREMENTTIME = $(CONDO_TEAM) ? ($(MAXJOBRETIREMENTTIME)) : 0");
    }
    if (backfill)
        write_backfill(draft);
    // A machine that has to restart for its backfill slot has no older jobs.
    if (!backfill || layout.backfills)
        protect_running(draft, condo);
}

static void write_schedd(Draft *draft, void *context)
{
    const Condo *condo = context;
    const char *name = condo->attribute;
    draft_comment(draft, "Marks each new job by whether its owner is in %s.", condo->map_name);
    draft_line(draft, "CLASSAD_USER_MAPFILE_%s = $(LOCAL_DIR)/%s", name, condo->map_name);
    draft_extend(draft, "SCHEDD_CLASSAD_USER_MAP_NAMES", name);
    draft_line(draft,
               "JOB_TRANSFORM_%s @=end\n    EVALSET %s userMap(\"%s\", Owner) =!= undefined\n@end",
               name, name, name);
    draft_extend(draft, "JOB_TRANSFORM_NAMES", name);
    draft_extend(draft, "IMMUTABLE_JOB_ATTRS", name);
}

static void write_negotiator(Draft *draft, void *context)
{
    const Condo *condo = context;
    if (!condo->ranked || draft->recipe->pool->policy->negotiator->consider_preemption)
        return;
    draft_comment(draft, "A machine's RANK may now evict. Users' priorities still may not.");
    draft_line(draft, "NEGOTIATOR_CONSIDER_PREEMPTION = true\nPREEMPTION_REQUIREMENTS = false");
    recipe_note(draft->recipe, "Preemption was off, so any other machine's RANK now evicts too.");
}

static bool write_members(Recipe *recipe, Condo *condo, Error *error)
{
    Arena *arena = &recipe->arena;
    Strings users = {0};
    Text map = {0}, list = {0};
    string_split_trimmed(arena, condo->wish->members, ",", &users);
    bool ok = users.count || fail(error, "the team needs a member");
    text_format(&map, "# The members of %s, one a line. Reconfigure the schedd after an edit.\n",
                condo->wish->team);
    vec_each(user, &users) {
        ok = ok && recipe_check_word(*user, "a user", "_.-", error);
        text_format(&map, "* %s member\n", *user);
        text_format(&list, "%s%s", list.length ? "," : "", *user);
    }
    vec_free(&users);
    char *attribute = arena_format(arena, "Team_%s", condo->wish->team);
    for (char *c = attribute; *c; c++)
        *c = isalnum(*c) ? *c : '_';
    condo->attribute = attribute;
    condo->members = text_finish(&list, arena);
    condo->map_name = arena_format(arena, "team-%s.map", condo->wish->team);
    recipe_add_file(recipe, condo->map_name, text_finish(&map, arena), NULL);
    return ok && recipe_write(recipe, DAEMON_SCHEDD, NULL,
                              arena_format(arena, "team-%s.conf", condo->wish->team), write_schedd,
                              condo, error);
}

static void add_notes(Recipe *recipe, const Condo *condo, const char *team_job)
{
    const char *team = condo->wish->team;
    if (!survey_jobs(recipe->pool, team_job))
        recipe_note(recipe, "No job of %s is queued; stage some with submit to try the policy.",
                    team);
    if (condo->ranked_dynamic)
        recipe_note(recipe,
                    "RANK needs no restart, but frees one dynamic slot at a time. Today every job "
                    "of %s fits every guest's slot; for larger ones, use --backfill.",
                    team);
    if (condo->ranked_dynamic && recipe->pool->policy->negotiator->pslot_preemption)
        recipe_note(
            recipe,
            "ALLOW_PSLOT_PREEMPTION takes dynamic slots without asking their START, so the team "
            "can evict its own older jobs. Use --backfill, or drain the machine first.");
    if (condo->backfilled && recipe->pool->policy->negotiator->group_count > 1)
        recipe_note(recipe, "Backfill slots count towards the size of the pool, so dynamic quotas "
                            "and surplus grow.");
    if (condo->backfilled && policy_find_group(recipe->pool->policy->negotiator, team) != NO_ID)
        recipe_note(recipe, "The quota of %s also limits its use of its own machines.", team);
}

bool recipe_condo(Recipe *recipe, const CondoWish *wish, Error *error)
{
    Condo condo = {.wish = wish};
    if (!recipe_check_word(wish->team, "a team", "_.-", error) ||
        (wish->members && !write_members(recipe, &condo, error)))
        return false;
    const char *team_job = team_test(recipe, &condo, "MY", "MY.Owner");
    condo.jobs_fit =
        survey_jobs_fit(recipe->pool, team_job, arena_format(&recipe->arena, "!%s", team_job));
    bool ok = recipe_write(recipe, DAEMON_STARTD, wish->machines, "condo.conf", write_machine,
                           &condo, error) &&
              recipe_write(recipe, DAEMON_NEGOTIATOR, NULL, "condo.conf", write_negotiator, &condo,
                           error);
    recipe_guard(recipe, "condo-%s: never-evict %s%s", wish->team, team_job,
                 recipe_on_machines(recipe, wish->machines));
    add_notes(recipe, &condo, team_job);
    return ok;
}
