// Common traps in policy: the guard that states the intent breaks on the naive policy, and does not
// on one that works. The pools were recorded from real HTCondor.
#include "tests/plan/workbench.h"

// A recorded case with its change, and perhaps more knobs set.
typedef struct {
    const char *recording;
    const char *target, *knobs[2][2];
} Attempt;

typedef struct {
    const char *name, *guard;
    Attempt naive, working;
} Trap;

#define SERVING(slot) \
    "(TARGET.AccountingGroup =?= splitUserName(" slot "_AccountingGroup)[0] && " slot \
    "_Activity == \"Busy\")"
#define IS_X "IsX", "(AcctGroup =?= \"X\")"

static const Trap traps[] = {
    {"RANK added while jobs run",
     "never-evict AcctGroup == \"bioinfo\" && Machine == \"gpu1.example.org\"",
     {.recording = "condo-static-rank-added"},
     {.recording = "condo-static"}},
    {"a server handed to another team",
     "share data >= 37.5%",
     {.recording = "condo-static-owner-swapped"},
     {.recording = "condo-static"}},
    {"a RANK that still names the first team",
     "share data >= 37.5%",
     {"condo-static", "gpu2*", {{"RANK", "(AcctGroup == \"bioinfo\") * 1000"}}},
     {.recording = "condo-static"}},
    {"an owner's job too big for a guest's slot",
     "share data >= 50%",
     {.recording = "condo-dynamic-too-big"},
     {.recording = "condo-dynamic-same-size"}},
    {"no START on the primary slot",
     "at-most 0 AcctGroup == \"data\" && BackfillSlot =!= true",
     {.recording = "condo-backfill-open-primary"},
     {.recording = "condo-backfill"}},
    {"a count that lists too few slots",
     "at-most 1 per machine by AccountingGroup true",
     {"per-group-static-burst", "node1*", {{"SLOTS_SERVING", SERVING("slot4")}}},
     {.recording = "per-group-static-burst"}},
    {"a concurrency limit, meant per node",
     "at-most 1 per machine ConcurrencyLimits =?= \"workflow\" || Profile =?= \"Simulation\"",
     {.recording = "limits-named-only"},
     {.recording = "profiles-machine-resources"}},
    {"a graded RANK",
     "never-evict member(Experiment ?: AcctGroup, {\"X\", \"Y\"})",
     {.recording = "pipelines-graded-rank"},
     {.recording = "pipelines-quota-preemption"}},
    {"quotas alone",
     "share X >= 50%",
     {.recording = "pipelines-no-preemption"},
     {.recording = "pipelines-quota-preemption"}},
    {"RANK in the schedd's config",
     "share X >= 50%",
     {"pipelines-no-preemption", "schedd", {{IS_X}, {"RANK", "$(IsX)"}}},
     {"pipelines-no-preemption", "node*", {{IS_X}, {"RANK", "$(IsX)"}}}},
    {"a macro under the wrong name",
     "share X >= 50%",
     {"pipelines-no-preemption", "node*", {{IS_X}, {"RANK", "$(X)"}}},
     {"pipelines-no-preemption", "node*", {{IS_X}, {"RANK", "$(IsX)"}}}},
    {"dynamic quotas that sum to more than one",
     "share group_long >= 75%",
     {.recording = "short-long-only-long-static"},
     {.recording = "short-long-shares-sum-to-one"}},
    {"a quota overshot on partitionable slots",
     "share group_long <= 43%",
     {.recording = "short-long-only-long"},
     {.recording = "short-long-only-long-static"}},
    {"surplus for the long jobs",
     "share group_long <= 75%",
     {"short-long-shares-sum-to-one", "negotiator", {{"GROUP_ACCEPT_SURPLUS_group_long", "true"}}},
     {.recording = "short-long-static-quotas"}},
};

static const Verdict *try_out(const Attempt *attempt, const char *guard)
{
    open_case(attempt->recording);
    for (size_t i = 0; i < COUNT_OF(attempt->knobs) && attempt->knobs[i][0]; i++)
        set_knob(attempt->target, attempt->knobs[i][0], attempt->knobs[i][1]);
    add_guard(guard);
    return make_plan()->edited.verdicts.list.at;
}

static void check_trap(void **state)
{
    const Trap *trap = *state;
    assert_int_equal(try_out(&trap->naive, trap->guard)->state, GUARD_BROKEN);
    const Verdict *verdict = try_out(&trap->working, trap->guard);
    if (verdict->state == GUARD_BROKEN)
        fail_msg("the working policy breaks it: %s", verdict->example);
}

int main(void)
{
    struct CMUnitTest tests[COUNT_OF(traps)];
    for (size_t i = 0; i < COUNT_OF(traps); i++)
        tests[i] = (struct CMUnitTest){traps[i].name, check_trap, bench_set_up, bench_tear_down,
                                       (void *)&traps[i]};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
