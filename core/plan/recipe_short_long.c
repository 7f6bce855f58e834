// Short jobs go first and may fill the pool; long jobs get at most a share of it.
#include <math.h>
#include <strings.h>

#include "core/plan/recipe_parts.h"
#include "core/sched/census.h"

#define SHORT_GROUP "group_short"
#define LONG_GROUP "group_long"
#define LONG_LIMIT "long_cores"

typedef struct {
    const char *is_short; // a test of a job
    long weight, quota;   // of the pool, and of the long jobs
    long cores;           // of the long jobs
    bool by_groups, by_limit;
} Split;

static void write_negotiator(Draft *draft, void *context)
{
    const Split *split = context;
    if (split->by_groups) {
        draft_comment(draft, "The quotas overlap, so they are in cores: fractions that come to "
                             "more than 1 would be scaled down. Short jobs are served first.");
        draft_extend(draft, "GROUP_NAMES", SHORT_GROUP " " LONG_GROUP);
        draft_line(draft, "NEGOTIATOR_ALLOW_QUOTA_OVERSUBSCRIPTION = true");
        draft_quota(draft, SHORT_GROUP, split->weight, false);
        draft_quota(draft, LONG_GROUP, split->quota, false);
        draft_line(draft, "GROUP_SORT_EXPR = AccountingGroup =?= \"" SHORT_GROUP "\" ? 1 : "
                          "AccountingGroup =?= \"" LONG_GROUP "\" ? 2 : 3");
    }
    if (split->by_limit) {
        draft_comment(draft, "The most cores for long jobs. A concurrency limit is exact, where a "
                             "quota can be passed by a whole partitionable slot.");
        draft_line(draft, "LONG_CORES_LIMIT = %ld", split->cores);
    }
}

static void write_schedd(Draft *draft, void *context)
{
    const Split *split = context;
    draft_comment(draft, "Any job that does not say that it is short is long.");
    if (split->by_groups) {
        draft_line(draft,
                   "JOB_TRANSFORM_ShortOrLong @=end\n"
                   "    EVALSET AcctGroup ifThenElse(%s, \"%s\", \"%s\")\n"
                   "    EVALSET AcctGroupUser Owner\n"
                   "    EVALSET AccountingGroup strcat(AcctGroup, \".\", Owner)\n@end",
                   split->is_short, SHORT_GROUP, LONG_GROUP);
        draft_extend(draft, "JOB_TRANSFORM_NAMES", "ShortOrLong");
    }
    if (split->by_limit) {
        draft_line(draft,
                   "JOB_TRANSFORM_LongCores @=end\n"
                   "    REQUIREMENTS !(%s)\n"
                   "    EVALSET ConcurrencyLimits join(\",\", ConcurrencyLimits, "
                   "strcat(\"%s:\", RequestCpus ?: 1))\n@end",
                   split->is_short, LONG_LIMIT);
        draft_extend(draft, "JOB_TRANSFORM_NAMES", "LongCores");
    }
}

static bool has_other_groups(const NegotiatorPolicy *negotiator)
{
    for (size_t i = ROOT_GROUP + 1; i < negotiator->group_count; i++)
        if (strcasecmp(negotiator->groups[i].name, SHORT_GROUP) != 0 &&
            strcasecmp(negotiator->groups[i].name, LONG_GROUP) != 0)
            return true;
    return false;
}

static bool read_percent(const char *word, double *percent, Error *error)
{
    char *end;
    *percent = strtod(word, &end);
    return (*percent > 0 && *percent <= 100 && strcmp(end, "%") == 0) ||
           fail(error, "%s is not a share such as 75%%", word);
}

static void add_notes(Recipe *recipe, const Split *split)
{
    const char *counted = split->by_limit
                              ? "regexp(\"" LONG_LIMIT "\", MY.ConcurrencyLimits ?: \"\")"
                              : recipe_in_groups(recipe, "MY.AccountingGroup", LONG_GROUP);
    size_t uncounted = survey_jobs(
        recipe->pool, arena_format(&recipe->arena, "!(%s) && !%s", split->is_short, counted));
    recipe_note(recipe,
                "The share is fixed at %ld cores; run the recipe again when the pool changes size. "
                "Nothing is evicted, so short jobs wait for claims to end.",
                split->cores);
    if (!split->by_groups)
        recipe_note(recipe, "The pool has other groups, which stay. Long jobs are limited, but "
                            "short jobs do not go first.");
    if (survey_pool(recipe->pool).partitionables)
        recipe_note(recipe, "A partitionable slot starts only one long job a cycle.");
    if (uncounted)
        recipe_note(recipe,
                    "Only new jobs are marked, so long jobs that are queued already (%zu here) can "
                    "pass the share.",
                    uncounted);
}

bool recipe_short_long(Recipe *recipe, const ShortLongWish *wish, Error *error)
{
    const Pool *pool = recipe->pool;
    const char *attribute = wish->attribute ? wish->attribute : "JobType";
    const char *value = wish->value ? wish->value : "short";
    double percent;
    if (!read_percent(wish->share, &percent, error) ||
        !recipe_check_name(attribute, "an attribute", error) ||
        !recipe_check_word(value, "a short job's mark", "_.-", error))
        return false;
    Census census = census_take(pool);
    Split split = {arena_format(&recipe->arena, "(MY.%s == \"%s\") =?= true", attribute, value),
                   .weight = lround(ceil(census.pool_weight)),
                   .quota = lround(floor(census.pool_weight * percent / 100)),
                   .cores = lround(floor(pool_cores(pool) * percent / 100)),
                   .by_groups = !has_other_groups(pool->policy->negotiator)};
    census_free(&census);
    split.by_limit = !split.by_groups || survey_pool(pool).partitionables;
    if (!split.cores)
        return fail(error, "%s of this pool is less than one core", wish->share);
    if (!recipe_write(recipe, DAEMON_NEGOTIATOR, NULL, "short-long.conf", write_negotiator, &split,
                      error) ||
        !recipe_write(recipe, DAEMON_SCHEDD, NULL, "short-long.conf", write_schedd, &split, error))
        return false;
    if (split.by_groups)
        recipe_guard(recipe, "long-share: share " LONG_GROUP " <= %g%%", percent);
    else
        recipe_guard(recipe, "long-share: at-most %ld !(%s)", split.cores, split.is_short);
    add_notes(recipe, &split);
    return true;
}
