// One admin's work on one pool: the pool, what is staged, and what has been applied.
// One thread at a time. A call that fails changes nothing.
#pragma once

#include "core/plan/plan.h"
#include "core/plan/recipe.h"
#include "core/source/source.h"

// The pool at the end of one cycle.
typedef struct {
    int64_t time;
    double cores_in_use, cores;
    size_t starts, evictions;
} Sample;

typedef struct {
    Edits edits;
    Changes changes;
    Pool *before;
    Ids next_clusters; // of each schedd, once the edits were made
    uint64_t version;  // of the session just before
} Applied;

enum { SESSION_RECENT_EVENTS = 1000, SESSION_SAMPLES = 240, SESSION_UNDO_DEPTH = 20 };

typedef Vec(PlanCycle) PlanCycles;

typedef struct {
    Source source; // its strings are the caller's
    Pool *pool;
    struct Survey *survey; // what the pool was made from; NULL if it is simulated
    struct Live *live;     // NULL unless it is a real pool; see live.h
    int64_t read_at;       // the time of the ads; pool->now moves on from it
    Edits staged;
    Changes changes; // what `staged` alters
    Pool *edited;    // the pool with `staged` made; NULL if nothing is staged
    Guards guards;   // every plan checks them
    Vec(Applied) applied;
    Events recent;       // starts, evictions and the like, oldest first
    Vec(Sample) samples; // oldest first
    uint64_t version;    // changes whenever any of the above does
    Plan *plan;          // the last one made, if it is still true
    Plan *outdated_plan; // of the same pool, with other edits
    int plan_cycles;
    CycleLog log; // of the cycle under way
} Session;

Session *session_open(const Source *source, Progress *progress, Error *error);
void session_close(Session *session); // NULL-safe

// Checks the edit, and stages it. For EDIT_CONFIG and EDIT_MAP it reads the file `name`.
// It replaces an earlier edit of the same thing, where that gives the same result.
bool session_stage(Session *session, const Edit *edit, Error *error);
// Stages all of its files and guards, or none. The pool that it was written for may not survive.
bool session_stage_recipe(Session *session, const Recipe *recipe, Error *error);
// Stages edits that have their files' text already, in place of what is staged.
bool session_stage_all(Session *session, const Edits *edits, Error *error);
void session_discard(Session *session);
// The session owns the plan, which lasts until the next call that changes the session.
const Plan *session_plan(Session *session, int max_cycles, Progress *progress, Error *error);
// Commits what is staged, and makes a cycle due now, so that the cycles to come are the plan's.
// A demo's jobs neither finish nor arrive until those cycles have run. Moves `changes` to the
// caller. It refuses a real pool, for which there is live_apply.h.
bool session_apply(Session *session, Changes *changes, Error *error);
// Reverts the last apply; fails if there is none. `changes` gets what that apply had altered.
bool session_undo(Session *session, Changes *changes, Error *error);

// Guards in a file of this name are read with the source, and staged with a config file beside it.
#define GUARDS_FILE "eyrie.guards"

// `line` is as in core/plan/guard.h. One that is `staged` shares the fate of the staged edits.
// The result lasts until the guards next change; NULL on failure.
const Guard *session_add_guard(Session *session, const char *line, bool staged, Error *error);
bool session_load_guards(Session *session, const char *path, Error *error);
bool session_drop_guard(Session *session, const char *name, Error *error);
// To ask before any apply. Fails, and sets `forbidden`, if the plan breaks a guard that is not in
// the list `overrides`, which may be NULL.
bool session_guards_allow(Session *session, const char *overrides, Progress *progress,
                          bool *forbidden, Error *error);

// A live pool cannot be moved on.
// These move any other on, without what is staged. They append each cycle's net difference to
// `cycles`, if that is not NULL. When cancelled they stop early, and what has run stands.
void session_cycle(Session *session, int count, Progress *progress, PlanCycles *cycles);
void session_advance(Session *session, int64_t seconds, Progress *progress, PlanCycles *cycles);
