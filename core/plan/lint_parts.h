// What lint's rules share.
#pragma once

#include "core/config/knob.h"
#include "core/plan/host.h"
#include "core/plan/lint.h"
#include "core/pool/records.h"
#include "core/sched/census.h"

typedef struct Lint Lint;

// One config, as one daemon reads it.
typedef struct {
    Daemon daemon;
    const DaemonPolicy *policy;
    const Config *config;
    Macros macros;   // those that files set
    Vec(Host) hosts; // none for a lone file
} Site;

typedef struct {
    const char *name;
    Severity severity;
    Daemon daemons; // whose sites it checks
    void (*check)(Lint *lint);
    const char *consequence;
} Rule;

struct Lint {
    const Pool *pool;
    bool alone;
    Vec(Site) sites;
    Ids jobs; // one of each cluster that goes through the negotiator
    Eval eval;
    Census census;
    // What is being checked. `machine` is NO_ID unless a rule is at one machine of the site.
    const Rule *rule;
    const Site *site;
    Id machine;
    Findings *findings;
    Map places; // of the findings
    Vec(Map) hosts_of;
    Map seen;          // for the present rule to use
    Map ranks;         // of `jobs`, by RANK
    Arena arena, kept; // the first lasts for one rule at one site
};

const Rule *lint_rules(size_t *count);

// Reports at the line that sets `macro`, which may be NULL. Returns the finding, which the rule may
// alter until it next reports.
Finding *lint_report(Lint *lint, const Macro *macro, const char *problem, const char *fix);
// The same for one problem, wherever it is found.
uint64_t finding_key(const Finding *finding);
// Another file may put right what a lone one lacks, so there an error is only a warning.
void lint_allow_for_other_files(const Lint *lint, Finding *finding);
// Lasts as long as the findings.
#define lint_text(lint, ...) arena_format(&(lint)->findings->strings, __VA_ARGS__)
// The site's macro of that name, if a file sets it.
const Macro *lint_macro(const Lint *lint, const char *name);
// The knob that the site's daemon takes the macro for, or NULL.
const Knob *lint_knob_in_force(const Lint *lint, const Macro *macro);
// Whether any of the site's values names it, as a macro or in a list.
bool lint_is_mentioned(const Lint *lint, const char *name);
// The name without any "DAEMON." before it.
const char *lint_plain_name(const Macro *macro);
// The macro that gives a slot its START, RANK or the like, or NULL.
const Macro *lint_slot_macro(Lint *lint, const Slot *slot, const char *knob);
// NULL unless the slot's attribute is an expression, other than a plain value.
const Expr *lint_slot_expr(Lint *lint, Id id, Name name);
bool lint_reads(const Expr *expr, Name name);
// Whether the present rule meets the key for the first time.
bool lint_is_new(Lint *lint, uint64_t key);
// Calls `check` for each static or partitionable slot of the site, with `machine` set.
void lint_each_slot(Lint *lint, void (*check)(Lint *lint, Id slot));

typedef void LintCheck(Lint *lint);

// lint_values.c
LintCheck lint_bad_values, lint_empty_macros;
// lint_spelling.c
LintCheck lint_misspelt_knobs;
// lint_readers.c
LintCheck lint_wrong_daemon;
// lint_schedd.c
LintCheck lint_unlisted_rules, lint_transforms, lint_map_keys, lint_map_lines, lint_unread;
// lint_groups.c
LintCheck lint_unknown_groups, lint_stray_jobs, lint_scaled_quotas, lint_large_quotas;
LintCheck lint_unenforced_quotas, lint_overshoot, lint_unset_limits, lint_pool_wide_limits;
// lint_ranks.c
LintCheck lint_rank_too_low, lint_rank_too_high, lint_rank_copied, lint_rank_graded,
    lint_rank_no_fit;
// lint_slots.c
LintCheck lint_open_primary, lint_stubborn_backfill, lint_uncounted_slots, lint_restart_owed;
// lint_expressions.c
LintCheck lint_always_undefined, lint_split_classes;
