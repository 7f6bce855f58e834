// What verdicts and obstacles are called.
#include "core/plan/why_parts.h"

const char *why_verdict_name(WhyVerdict verdict)
{
    static const char *const names[WHY_COUNT] = {
        [WHY_STARTS] = "starts",
        [WHY_RUNS] = "runs",
        [WHY_EVICTED] = "evicted",
        [WHY_HELD] = "held",
        [WHY_GONE] = "gone",
        [WHY_UNIVERSE] = "universe",
        [WHY_NO_DEMAND] = "no-demand",
        [WHY_SCHEDD_FULL] = "schedd-full",
        [WHY_HIDDEN] = "hidden",
        [WHY_REQUIREMENTS] = "requirements",
        [WHY_START] = "start",
        [WHY_UNAVAILABLE] = "unavailable",
        [WHY_TOO_BIG] = "too-big",
        [WHY_FRAGMENTATION] = "fragmentation",
        [WHY_FULL] = "full",
        [WHY_OWN_JOBS] = "own-jobs",
        [WHY_QUOTA] = "quota",
        [WHY_SHARE] = "share",
        [WHY_CEILING] = "ceiling",
        [WHY_LIMIT] = "limit",
        [WHY_PREEMPTION] = "preemption",
        [WHY_MACHINE_RANK] = "machine-rank",
        [WHY_RETIREMENT] = "retirement",
        [WHY_REFUSED] = "refused",
        [WHY_LATER] = "later",
    };
    return names[verdict];
}

static const ObstacleInfo obstacles[OBSTACLE_COUNT] = {
    [OBSTACLE_SUBMITTER_CONSTRAINT] =
        {WHY_HIDDEN, "queue", "the negotiator hears of the submitter",
         "submitter hidden from negotiator",
         "the negotiator passes over its submitter, which fails NEGOTIATOR_SUBMITTER_CONSTRAINT or "
         "has a space in its name"},
    [OBSTACLE_JOB_CONSTRAINT] = {WHY_HIDDEN, "queue", "passes NEGOTIATOR_JOB_CONSTRAINT",
                                 "hidden from the negotiator",
                                 "it fails NEGOTIATOR_JOB_CONSTRAINT"},
    [OBSTACLE_SCHEDD_FULL] = {WHY_SCHEDD_FULL, "queue", "the schedd is below MAX_JOBS_RUNNING",
                              "schedd at MAX_JOBS_RUNNING", "its schedd is at MAX_JOBS_RUNNING"},
    [OBSTACLE_NOT_REQUESTED] =
        {WHY_OWN_JOBS, "queue", "the schedd asks for a slot for it",
         "behind its user's earlier jobs",
         "its schedd asks only for as many slots as MAX_JOBS_RUNNING leaves room for, and its "
         "submitter's earlier jobs take up that room"},
    [OBSTACLE_REQUIREMENTS] = {WHY_REQUIREMENTS, "job", "meets the job's Requirements",
                               "its Requirements match no slot", "no slot meets its Requirements"},
    [OBSTACLE_SIZE] = {WHY_TOO_BIG, "size", "is large enough", "too big for any slot",
                       "no slot that it wants is large enough, even when empty"},
    [OBSTACLE_START] = {WHY_START, "slot", "START accepts the job", "START refuses it",
                        "START refuses it on every slot that would do"},
    [OBSTACLE_UNAVAILABLE] =
        {WHY_UNAVAILABLE, "slot", "is not draining, stopping or changing hands",
         "no slot is available",
         "any slot that would do is draining, shutting down or changing hands"},
    [OBSTACLE_SLOT_CONSTRAINT] = {WHY_HIDDEN, "slot", "passes NEGOTIATOR_SLOT_CONSTRAINT",
                                  "slots hidden from negotiator",
                                  "NEGOTIATOR_SLOT_CONSTRAINT hides every slot that would do"},
    [OBSTACLE_ROOM] =
        {WHY_FULL, "room", "has room for it now", "no machine has room",
         "the machines that would do have no room, and no one job on them has a slot that it fits"},
    [OBSTACLE_FRAGMENTATION] = {WHY_FRAGMENTATION, "room", "has room for it in one place",
                                "free space is fragmented",
                                "there is enough free, but not on any one slot"},
    [OBSTACLE_OWN_CLAIMS] = {WHY_OWN_JOBS, "room", "is not in use by the same submitter",
                             "behind its user's running jobs",
                             "every slot that it fits runs another job of the same submitter"},
    [OBSTACLE_LIMIT] = {WHY_LIMIT, "limit", "is within the job's concurrency limits",
                        "a limit is reached", "a concurrency limit is reached"},
    [OBSTACLE_CEILING] = {WHY_CEILING, "ceiling", "is within the submitter's ceiling",
                          "its user is at the ceiling", "its submitter is at its ceiling"},
    [OBSTACLE_QUOTA] = {WHY_QUOTA, "quota", "is within the group's quota", "no quota is left",
                        "its group has no quota left"},
    [OBSTACLE_SHARE] = {WHY_SHARE, "share", "is within the submitter's fair share",
                        "its user has a fair share", "its submitter has its fair share already"},
    [OBSTACLE_NO_PREEMPTION] =
        {WHY_FULL, "preemption", "is free, since NEGOTIATOR_CONSIDER_PREEMPTION is false",
         "slots in use; no preemption",
         "every slot that it fits is in use, and NEGOTIATOR_CONSIDER_PREEMPTION is false"},
    [OBSTACLE_PREEMPTION] =
        {WHY_PREEMPTION, "preemption", "PREEMPTION_REQUIREMENTS allows it",
         "slots in use; may not preempt",
         "every slot that it could have is in use, and PREEMPTION_REQUIREMENTS is false"},
    [OBSTACLE_RANK] =
        {WHY_MACHINE_RANK, "preemption", "RANK is no lower than for the present job",
         "machines prefer their jobs",
         "every slot that it could have is in use, by a job that the machine's RANK puts higher"},
    [OBSTACLE_RETIREMENT] = {WHY_RETIREMENT, "preemption", "its job has had its retirement time",
                             "waits for a retirement",
                             "each job that it could displace has retirement time left"},
    [OBSTACLE_REFUSED] = {WHY_REFUSED, "claim", "the startd accepts the claim",
                          "matched, then refused", "it is matched, and the match comes to nothing"},
    [OBSTACLE_OWN_MATCHES] =
        {WHY_OWN_JOBS, "turn", "does not go to the submitter's earlier jobs",
         "behind its user's earlier jobs",
         "its submitter's turn goes to earlier jobs, which are matched and do not start"},
    [OBSTACLE_OTHERS_FIRST] =
        {WHY_SHARE, "turn", "does not go to an earlier submitter", "others are matched first",
         "the slots that it could have are matched to others, whose turns come first"},
    [OBSTACLE_LATER] =
        {WHY_LATER, "turn", "is reached before the run ends", "others start first",
         "slots would do for it, but other jobs were still starting when the run ended"},
};

const ObstacleInfo *obstacle_info(Obstacle obstacle)
{
    return &obstacles[obstacle];
}

const Bypass *bypass_of(const Job *job)
{
    static const Bypass grid = {"grid universe: runs elsewhere",
                                "the grid manager sends it to another system"};
    static const Bypass detours[] = {
        [DETOUR_NONE] =
            {"runs on its schedd, unmatched",
             "its schedd runs it, when START_LOCAL_UNIVERSE or START_SCHEDULER_UNIVERSE allows"},
        [DETOUR_ROUTER] = {"routed elsewhere", "the job router, or its like, has taken it over"},
        [DETOUR_DEDICATED] =
            {"parallel universe: not modelled",
             "the dedicated scheduler claims its slots, which eyrie does not model"},
        [DETOUR_NOOP] = {"completes without running",
                         "it is a no-op job, which its schedd completes"},
    };
    if (job->universe == UNIVERSE_GRID)
        return &grid;
    return &detours[job->universe == UNIVERSE_PARALLEL ? DETOUR_DEDICATED : job->detour];
}

const char *diagnosis_reason(const Diagnosis *diagnosis, const Pool *pool, Arena *arena)
{
    if (diagnosis->too_costly)
        return "its Requirements are too costly to evaluate";
    if (diagnosis->obstacle == OBSTACLE_LIMIT)
        return arena_format(arena, "limit %s is reached", diagnosis->limits.at[0].name);
    if (diagnosis->obstacle != OBSTACLE_QUOTA)
        return obstacles[diagnosis->obstacle].reason;
    if (diagnosis->group == ROOT_GROUP)
        return "no quota is left outside groups";
    return arena_format(
        arena, diagnosis->group_figures.in_use > 0 ? "%s is at its quota" : "%s gets no quota",
        pool->policy->negotiator->groups[diagnosis->group].name);
}

const char *step_text(const Step *step, Arena *arena)
{
    if (!step->clause)
        return obstacles[step->obstacle].test;
    Text text = {0};
    if (step->obstacle == OBSTACLE_PREEMPTION)
        text_add(&text, "PREEMPTION_REQUIREMENTS: ");
    expr_unparse(step->clause, &text);
    return text_finish(&text, arena);
}

void why_note_event(Why *why, const Event *event)
{
    Text text = {0};
    event_describe(event, &text);
    why_note(why, "In cycle %d, %s.", event->cycle, text_string(&text));
    text_free(&text);
    vec_push(&why->events, *event);
}

void why_free(Why *why)
{
    if (!why)
        return;
    vec_free(&why->details);
    vec_free(&why->funnel);
    vec_free(&why->events);
    edits_free(&why->remedy.edits);
    vec_free(&why->remedy.commands);
    vec_free(&why->remedy.evictions);
    arena_free(&why->strings);
    free(why);
}
