// What the parts of `why` share. An inquiry runs the plan's cycles; a rehearsal then sets each
// request that is still waiting against every slot, and a diagnosis names the obstacle that binds.
#pragma once

#include "core/plan/why.h"

// In the order that a funnel meets them.
typedef enum {
    OBSTACLE_NONE,
    OBSTACLE_SUBMITTER_CONSTRAINT,
    OBSTACLE_JOB_CONSTRAINT,
    OBSTACLE_SCHEDD_FULL,
    OBSTACLE_NOT_REQUESTED, // earlier jobs take up the room that MAX_JOBS_RUNNING leaves
    OBSTACLE_REQUIREMENTS,
    OBSTACLE_SIZE,
    OBSTACLE_START,
    OBSTACLE_UNAVAILABLE,
    OBSTACLE_SLOT_CONSTRAINT,
    OBSTACLE_ROOM,
    OBSTACLE_FRAGMENTATION,
    OBSTACLE_OWN_CLAIMS,
    OBSTACLE_LIMIT,
    OBSTACLE_CEILING,
    OBSTACLE_QUOTA,
    OBSTACLE_SHARE,
    OBSTACLE_NO_PREEMPTION,
    OBSTACLE_PREEMPTION,
    OBSTACLE_RANK,
    OBSTACLE_RETIREMENT,
    OBSTACLE_REFUSED,
    OBSTACLE_OWN_MATCHES,
    OBSTACLE_OTHERS_FIRST,
    OBSTACLE_LATER,
    OBSTACLE_COUNT,
} Obstacle;

typedef struct {
    WhyVerdict verdict;
    const char *stage;
    const char *test;     // that a slot passes if the obstacle is not in the way
    const char *reason;   // a few words
    const char *sentence; // follows "Job 2.4 waits: "
} ObstacleInfo;

const ObstacleInfo *obstacle_info(Obstacle obstacle);

// Why a job never goes through the negotiator.
typedef struct {
    const char *reason, *sentence;
} Bypass;

const Bypass *bypass_of(const Job *job);

// The best that a group or a submitter was granted in the last cycle.
typedef struct {
    bool had_turn, at_ceiling, matched;
    double limit;
    double share; // a submitter's, as a fraction, in the first spin
} Turns;

// A rejection for a reason that the negotiator's log would name, or a refusal.
typedef struct {
    JobKey job; // of a rejection, the first of those that it is about
    const char *submitter, *detail;
    uint64_t autocluster;
    int cycle;
    Block block;  // BLOCK_NONE for a refusal,
    size_t event; // which has this place in Inquiry.refused
} Setback;

typedef Vec(Setback) Setbacks;

struct Inquiry {
    const Pool *pool;
    const Edits *edits;
    int max_cycles;
    Future future;
    Map starts;          // by job: its first start
    Map turns, refusals; // of the last cycle
    Setbacks setbacks;
    Events refused;
    Arena arena;
};

// As inquiry_create, with verdicts on the guards in its future, and without all of its setbacks.
Inquiry *inquiry_try(const Pool *pool, const Edits *edits, const Guards *guards, int max_cycles,
                     Progress *progress);
// Of a group or a submitter, by its interned name.
Turns inquiry_turns(const Inquiry *inquiry, const char *name, bool is_group);
// Why the last cycle's match for jobs like this one came to nothing, or NULL.
const char *inquiry_refusal(const Inquiry *inquiry, const Job *job);
// NULL if the job does not start.
const Event *inquiry_start(const Inquiry *inquiry, JobKey job);

bool job_key_equals(JobKey a, JobKey b);
// NO_ID if the pool has no such job.
Id why_find_job(const Pool *pool, JobKey key);

typedef struct {
    Obstacle obstacle;
    const Expr *clause; // NULL where the obstacle is not an expression
    size_t dropped, left;
} Step;

// One resource that a job requests, set against the slots that it might have.
typedef struct {
    Name name, request;
    double asked;
    double total;   // on all of them together
    double nearest; // on the one that comes nearest to the whole request
} Need;

typedef Vec(Need) Needs;

typedef struct {
    Obstacle obstacle;
    const Expr *clause;
    bool too_costly; // the job's clause ran out of work, so its true value is not known
    const char *refusal;
    Id job, group;     // the job is the first of its kind
    Id slot;           // the emptiest that the obstacle keeps from the job, or NO_ID
    double capacity;   // the cores of all such
    size_t slot_count; // that the funnel began with
    Vec(Step) steps;
    Needs needs;
    Vec(LimitFigures) limits; // that are reached
    double limit_amount;      // that the job takes of the first
    bool at_ceiling, at_quota, at_share;
    double refused_cores;   // that are free, on slots whose START refuses it
    size_t protected_slots; // that it fits, and that PREEMPTION_REQUIREMENTS keeps from it
    AccountFigures account_figures;
    GroupFigures group_figures;
    double pool_weight;
} Diagnosis;

typedef struct {
    Id job;     // only jobs like this one, or NO_ID for all
    Id slot;    // only this slot, or NO_ID for all
    bool brief; // the steps need not be complete
} Focus;

// For each kind of job that is waiting at the end of an inquiry.
typedef struct {
    Vec(Diagnosis) list;
    Ids of_job; // by job of the inquiry's last pool: its place in the list, or NO_ID
} Diagnoses;

Diagnoses why_diagnose(const Inquiry *inquiry, Focus focus, Progress *progress);
void diagnoses_free(Diagnoses *diagnoses);

// A few words, interned or in `arena`.
const char *diagnosis_reason(const Diagnosis *diagnosis, const Pool *pool, Arena *arena);
// For a job of the inquiry's last pool that was idle at first. `diagnoses` must cover it.
Reason why_reason(const Inquiry *inquiry, const Diagnoses *diagnoses, Id id, Arena *arena);
// For one that starts, or leaves the queue.
Reason why_reason_of_leaver(const Inquiry *inquiry, JobKey job, Arena *arena);
// How many of its submitter's waiting jobs of the same kind come before it.
size_t why_jobs_ahead(const Pool *pool, const Diagnoses *diagnoses, Id job);
// Those that befell a job of the inquiry's last pool, the first of each kind. The caller frees it.
Setbacks why_setbacks(const Inquiry *inquiry, Id job_id);

// Appends a sentence to the details.
#define why_note(why, ...) strings_format(&(why)->details, &(why)->strings, __VA_ARGS__)
// Appends the event, and a sentence on it.
void why_note_event(Why *why, const Event *event);
// The clause, or else the obstacle's own test.
const char *step_text(const Step *step, Arena *arena);
