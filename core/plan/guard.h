// Guards: what an admin means to stay true of a pool, whatever its knobs say.
//
//     [NAME:] never-evict EXPR
//     [NAME:] at-most N [per machine] [by ATTR] EXPR
//     [NAME:] share GROUP <= 75%        (or >=)
//     [NAME:] lost-hours <= N
//
// In EXPR, MY is a job and TARGET is its slot.
#pragma once

#include "core/sched/engine.h"

typedef enum {
    GUARD_NEVER_EVICT,
    GUARD_AT_MOST,
    GUARD_SHARE_CEILING,
    GUARD_SHARE_FLOOR,
    GUARD_LOST_HOURS,
} GuardKind;

// Owns nothing: its strings are interned, and its expressions last.
typedef struct {
    const char *name;   // NULL until guards_add, if it was given none
    const char *rule;   // as written, less the name
    const char *origin; // "eyrie.guards:3"; NULL if it was typed
    GuardKind kind;
    double bound; // jobs, percent or core-hours
    const Expr *jobs;
    const char *group, *by;
    bool per_machine;
    bool staged;         // it goes if the staged edits are discarded
    uint64_t applied_at; // names the apply that it came with, or is 0
} Guard;

typedef Vec(Guard) Guards;

bool guard_parse(const char *line, Guard *guard, Error *error);
// "never-evict", "at-most", "share" or "lost-hours".
const char *guard_keyword(GuardKind kind);
// Appends those of a file, one a line; none if any is bad.
bool guards_read(const char *path, Guards *guards, Error *error);
// Appends a file's text that guards_read takes back.
void guards_unparse(const Guards *guards, Text *text);
// It replaces one of the same name, unless only the new one is staged, and a repeat is left out.
// Returns it as it stands in the list, with a name of its own.
const Guard *guards_add(Guards *guards, const Guard *guard);
// In any letter case; NULL if there is none.
Guard *guards_find(const Guards *guards, const char *name);

typedef enum {
    GUARD_HOLDS,
    GUARD_MENDED, // the pool breaks it as it stands, and the run puts that right
    GUARD_BROKEN,
} GuardState;

// How one guard fared in one run.
typedef struct {
    Guard guard;
    GuardState state;
    bool broken_at_start;
    bool vacuous; // no job is subject to it, which may be a slip of the pen
    // Of the first counter-example, or of the mending.
    const char *example; // a sentence; NULL if it holds
    int cycle;           // from 1; 0 if it is the pool as it stands
    int64_t time;
    size_t step; // the event's number in the run's trace, from 1; 0 if there is no such event
    JobKey job;
    SlotKey slot;
} Verdict;

// One for each guard, in order. A zeroed one is empty and ready.
typedef struct {
    Vec(Verdict) list;
    Arena strings;
} Verdicts;

size_t verdicts_count(const Verdicts *verdicts, GuardState state);
void verdicts_free(Verdicts *verdicts);
// "holds", "mended", "broken"
const char *guard_state_name(GuardState state);

// Follows one run of the engine.
typedef struct GuardWatch GuardWatch;

// `pool` is as the run finds it, before any edit. `guards` may be NULL.
GuardWatch *guard_watch_begin(const Guards *guards, const Pool *pool);
// Must hear every event. Returns whether this one broke a guard for the first time.
bool guard_watch_hear(GuardWatch *watch, const Event *event, const Pool *pool);
// Frees the watch. `pending` has evictions that are yet to come, which count; it may be NULL.
Verdicts guard_watch_end(GuardWatch *watch, const Pool *pool, const Events *pending);
// The verdicts on the pool as it stands.
Verdicts guards_check(const Guards *guards, const Pool *pool);
