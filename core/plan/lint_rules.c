#include "core/plan/lint_parts.h"

#define NEGOTIATOR DAEMON_NEGOTIATOR
#define SCHEDD DAEMON_SCHEDD
#define STARTD DAEMON_STARTD

static const Rule rules[] = {
    {"bad-value", LINT_ERROR, DAEMON_ALL, lint_bad_values,
     "The daemon stops, or does without the setting."},
    {"empty-macro", LINT_WARNING, DAEMON_ALL, lint_empty_macros,
     "HTCondor puts nothing in its place, and gives no warning."},
    {"misspelt-knob", LINT_WARNING, DAEMON_ALL, lint_misspelt_knobs, "The line has no effect."},
    {"wrong-daemon", LINT_ERROR, DAEMON_ALL, lint_wrong_daemon, "The line has no effect."},
    {"always-undefined", LINT_WARNING, NEGOTIATOR | STARTD, lint_always_undefined,
     "A condition that is undefined is never met, and such a rank prefers nothing."},
    {"split-classes", LINT_WARNING, NEGOTIATOR | STARTD, lint_split_classes,
     "The negotiator must match each class of jobs on its own, so cycles grow long."},

    {"unlisted-rule", LINT_WARNING, SCHEDD, lint_unlisted_rules, "The schedd does not apply it."},
    {"bad-transform", LINT_ERROR, SCHEDD, lint_transforms,
     "The schedd goes on without it, and eyrie cannot preview submits."},
    {"map-literal-key", LINT_ERROR, DAEMON_ALL, lint_map_keys,
     "The users whom it was meant for are not mapped; where a group is required, their submits "
     "are refused."},
    {"map-line", LINT_WARNING, DAEMON_ALL, lint_map_lines,
     "Some users may not be mapped as was meant."},
    {"unread", LINT_NOTE, DAEMON_ALL, lint_unread, "Lint cannot check it."},

    {"unknown-group", LINT_ERROR, NEGOTIATOR, lint_unknown_groups, "The negotiator ignores it."},
    {"stray-jobs", LINT_WARNING, NEGOTIATOR, lint_stray_jobs,
     "They do not get the quota of the group that they name, and are not held to it."},
    {"scaled-quotas", LINT_WARNING, NEGOTIATOR, lint_scaled_quotas,
     "The negotiator scales them down, whatever NEGOTIATOR_ALLOW_QUOTA_OVERSUBSCRIPTION says."},
    {"quota-above-pool", LINT_WARNING, NEGOTIATOR, lint_large_quotas,
     "Not every group can have its quota."},
    {"quota-not-enforced", LINT_WARNING, NEGOTIATOR, lint_unenforced_quotas,
     "Quotas alone evict nobody, so it waits until other jobs finish."},
    {"quota-overshoot", LINT_NOTE, NEGOTIATOR, lint_overshoot,
     "A match hands its schedd a whole slot, so it can pass its quota by up to a machine."},
    {"unset-limit", LINT_WARNING, NEGOTIATOR, lint_unset_limits, "It holds no job back."},
    {"pool-wide-limit", LINT_NOTE, NEGOTIATOR, lint_pool_wide_limits,
     "It counts over the whole pool, not for each machine, and a job that names it starts only "
     "once a cycle on each partitionable slot."},

    {"rank-evicts-own", LINT_WARNING, STARTD, lint_rank_too_low,
     "A running job keeps the rank that it started with, so the next job like it can evict it."},
    {"rank-outlasts-owner", LINT_WARNING, STARTD, lint_rank_too_high,
     "A running job keeps the rank that it started with, so the jobs now preferred evict nobody."},
    {"rank-copied", LINT_WARNING, STARTD, lint_rank_copied,
     "That group has no machine of its own, and is evicted from all of them."},
    {"rank-graded", LINT_WARNING, STARTD, lint_rank_graded,
     "The highest may evict a middling job while the lowest still runs."},
    {"rank-no-fit", LINT_WARNING, STARTD, lint_rank_no_fit,
     "RANK frees one dynamic slot at a time, so the job waits."},
    {"backfill-open-primary", LINT_WARNING, STARTD, lint_open_primary,
     "Guests land on the primary slot too, where nothing evicts them."},
    {"backfill-never-yields", LINT_WARNING, STARTD, lint_stubborn_backfill,
     "Its jobs stay when a primary slot claims the same resources, so the machine is overfilled."},
    {"restart-owed", LINT_WARNING, STARTD, lint_restart_owed,
     "A startd divides its machine only when it starts, so the policy is only partly in force."},
    {"uncounted-slots", LINT_WARNING, STARTD, lint_uncounted_slots,
     "Jobs on the others are not counted, so the limit can be passed."},
};

const Rule *lint_rules(size_t *count)
{
    *count = COUNT_OF(rules);
    return rules;
}
