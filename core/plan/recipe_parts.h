// What recipes share. Strings live in the recipe's arena.
#pragma once

#include "core/plan/host.h"
#include "core/plan/recipe.h"

// recipe.c

#define recipe_note(recipe, ...) strings_format(&(recipe)->notes, &(recipe)->arena, __VA_ARGS__)
#define recipe_guard(recipe, ...) strings_format(&(recipe)->guards, &(recipe)->arena, __VA_ARGS__)
// `target` is NULL for a map file.
void recipe_add_file(Recipe *recipe, const char *name, const char *text, const char *target);

// Letters, digits and `extras`, which must be inert in config, ClassAd strings and map files.
bool recipe_check_word(const char *word, const char *what, const char *extras, Error *error);
// Fit to name an attribute.
bool recipe_check_name(const char *word, const char *what, Error *error);

typedef struct {
    const char *name;
    long amount;
} Allowance;

typedef struct {
    const Allowance *at;
    size_t count;
} Allowances;

// "A=1,B=2"
bool recipe_read_allowances(Recipe *recipe, const char *list, const char *what,
                            Allowances *allowances, Error *error);
// A test that the attribute names one of the groups ("A|B"), or a subgroup or user of one.
const char *recipe_in_groups(Recipe *recipe, const char *attribute, const char *groups);

// recipe_draft.c

// One host's file, as it is being written.
typedef struct {
    Recipe *recipe;
    Host host;
    const Config *config; // what the file is read after
    Text text;
} Draft;

typedef void DraftWriter(Draft *draft, void *context);

// Has a file written for each host of `daemon` among `targets`, or for all if that is NULL.
// Hosts with the same text share a file, and those with none get none. Fails on a target that
// names no such host.
bool recipe_write(Recipe *recipe, Daemon daemon, const char *targets, const char *name,
                  DraftWriter *write, void *context, Error *error);
// For the end of a guard: " && " and a test that the slot is on one of `targets`; "" for NULL.
const char *recipe_on_machines(Recipe *recipe, const char *targets);
void draft_line(Draft *draft, const char *format, ...) PRINTF_LIKE(2, 3);
// Starts a paragraph.
void draft_comment(Draft *draft, const char *format, ...) PRINTF_LIKE(2, 3);
// The knob's present value; NULL if it has none.
const char *draft_value(Draft *draft, const char *knob);
// Adds to a list knob those of the items that it lacks.
void draft_extend(Draft *draft, const char *knob, const char *items);
// Has every START of the machine require the macro as well.
void draft_restrict_start(Draft *draft, const char *macro);
// A static quota, in place of any other.
void draft_quota(Draft *draft, const char *group, long cores, bool accepts_surplus);
// What the machine's slots call each of its static slots: "slot1", "slot2".
void draft_static_slots(Draft *draft, Strings *names);

// recipe_survey.c

typedef struct {
    size_t statics, partitionables, backfills; // backfill slots count among the others too
    double best_claim_rank;
} Layout;

Layout survey_machine(const Pool *pool, Id machine);
// The sum over all machines.
Layout survey_pool(const Pool *pool);
// How many idle and running jobs pass the test, in which the job is MY.
size_t survey_jobs(const Pool *pool, const char *test);
// Whether there are jobs that pass `takers`, and each fits the slot of every job that passes
// `givers`.
bool survey_jobs_fit(const Pool *pool, const char *takers, const char *givers);
// Whether the machine's RANK prefers some jobs to others.
bool survey_has_rank(const Pool *pool, Id machine);
