// Why a job waits, a slot is empty, or a group has what it has. Every answer comes from the run
// that a plan makes, and every remedy from one more run.
#pragma once

#include "core/plan/plan.h"

typedef enum {
    WHY_STARTS,  // the job starts, or the slot or the group gains jobs
    WHY_RUNS,    // and goes on running
    WHY_EVICTED, // it runs now, and is to be evicted
    WHY_HELD,
    WHY_GONE,          // removed or completed
    WHY_UNIVERSE,      // it never goes through the negotiator
    WHY_NO_DEMAND,     // no idle job wants the slot, or the group has none
    WHY_SCHEDD_FULL,   // MAX_JOBS_RUNNING
    WHY_HIDDEN,        // from the negotiator, by one of its constraints
    WHY_REQUIREMENTS,  // the job's own
    WHY_START,         // the slots' START
    WHY_UNAVAILABLE,   // the slots that would do are draining, or with their owners
    WHY_TOO_BIG,       // for any slot, even an empty one
    WHY_FRAGMENTATION, // there is enough free, but not in one place
    WHY_FULL,          // the slots that would do are in use, and cannot be preempted
    WHY_OWN_JOBS,      // they are in use by the same submitter
    WHY_QUOTA,
    WHY_SHARE,
    WHY_CEILING,
    WHY_LIMIT,
    WHY_PREEMPTION, // PREEMPTION_REQUIREMENTS
    WHY_MACHINE_RANK,
    WHY_RETIREMENT, // a job that it could displace has retirement time left
    WHY_REFUSED,    // it is matched, and the startd refuses it
    WHY_LATER,      // jobs were still starting when the run ended
    WHY_COUNT,
} WhyVerdict;

// One word, for scripts: "starts", "quota", "fragmentation".
const char *why_verdict_name(WhyVerdict verdict);

// One test in a funnel, of slots for a job or of idle jobs for a slot or a group.
typedef struct {
    const char *stage; // "pool", "job", "slot", "size", "preemption", "share", "limit"
    const char *test;  // a clause, or a few words
    size_t dropped, left;
    bool binds;
} FunnelStep;

// A change with which the engine started the job.
typedef struct {
    const char *change;  // "raise GROUP_QUOTA_a from 4 to 5"; NULL if none was found
    const char *outcome; // a sentence, even if none was found; NULL if none was looked for
    Edits edits;         // to stage; none if it is the job that has to change
    Strings commands;    // that stage the edits, or HTCondor's own that change the job
    Events evictions;    // that the change adds
} Remedy;

typedef struct {
    const char *subject; // "Job 2.4", "slot1@node1.example.org", "Group physics"
    WhyVerdict verdict;
    const char *reason;  // a few words, as why_all gives them
    const char *answer;  // a sentence
    Strings details;     // more sentences
    const char *counted; // by the funnel: "slots" or "idle jobs"
    Vec(FunnelStep) funnel;
    Events events; // the starts, evictions and retirements that the answer is about
    JobKey stuck;  // the job that a remedy would have to start; or none
    Remedy remedy;
    Arena strings;
} Why;

// The plan's run, from which any number of questions are answered.
typedef struct Inquiry Inquiry;

// `pool` is without the edits, which may be NULL. Both must stay as they are while it lasts.
// NULL on failure or if cancelled.
Inquiry *inquiry_create(const Pool *pool, const Edits *edits, int max_cycles, Progress *progress,
                        Error *error);
void inquiry_free(Inquiry *inquiry); // NULL-safe

// NULL if there is no such thing. The job may be one that the edits submit.
Why *why_job(const Inquiry *inquiry, JobKey key, Error *error);
Why *why_slot(const Inquiry *inquiry, const char *name, Error *error);
Why *why_group(const Inquiry *inquiry, const char *name, Error *error);
// Fills in the remedy, if there is a job to be helped. That takes up to eight more runs.
// Its outcome names the first of `guards`, which may be NULL, that it breaks.
bool why_find_remedy(Why *why, const Inquiry *inquiry, const Guards *guards, Progress *progress,
                     Error *error);
void why_free(Why *why); // NULL-safe

typedef struct {
    WhyVerdict verdict;
    const char *text; // "starts in cycle 2", "physics is at its quota", "limit matlab is reached"
} Reason;

// The reasons of all idle jobs, from one run.
typedef struct Reasons Reasons;

// NULL if cancelled.
Reasons *why_all(const Inquiry *inquiry, Progress *progress, Error *error);
// `job` is an Id in the inquiry's pool, or in that pool with the edits made. NULL unless the job
// is idle there.
const Reason *reasons_of(const Reasons *reasons, Id job);
void reasons_free(Reasons *reasons); // NULL-safe
