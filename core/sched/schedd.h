// The schedd's part: it puts jobs on the slots that it is given, and keeps their status.
#pragma once

#include "core/sched/state.h"

// How many more jobs MAX_JOBS_RUNNING lets it run.
size_t schedd_room(const Engine *engine, Id schedd);
// Finds a job for a slot that the negotiator matched to `job` of `run`, and asks for the claim.
// `request` is the caller's. `run_matches` spares it testing the Requirements of jobs like that
// one.
void schedd_take_match(Engine *engine, const ClaimRequest *request, Id job, Run *run,
                       const Record *slot, bool run_matches);
// Asks for what is left of a partitionable slot, if the submitter has a job that fits.
void schedd_take_leftovers(Engine *engine, Id slot, const Claim *claim);
// The submitter's best idle job that may use its claim on the slot, now matched; or NO_ID.
Id schedd_find_job(Engine *engine, const Claim *claim, const Record *slot);
// A claim has come to nothing, and its job waits again.
void schedd_claim_failed(Engine *engine, Id slot, Id job, const char *why);

void schedd_set_status(Engine *engine, Id job_id, JobStatus status);
// Takes the job off its slot, or out of its match.
void schedd_unplace(Engine *engine, Id job_id, JobStatus status);
void schedd_hold(Engine *engine, Id job_id, const char *reason, int code);

// HoldReasonCode.
enum {
    HOLD_BY_USER = 1,
    HOLD_BY_JOB_POLICY = 3,
    HOLD_BY_STARTD = 21,
    HOLD_BY_SYSTEM_POLICY = 26,
    HOLD_FOR_JOB_DURATION = 46,
    HOLD_FOR_EXECUTE_DURATION = 47,
};

// When a schedd next evaluates periodic expressions, after now; NEVER if none has any.
int64_t periodic_next(const Engine *engine);
// Whether a running job's shadow has any, perhaps from a config that has since changed.
bool periodic_in_shadows(const Pool *pool);
// Evaluates those that are due now.
void periodic_run(Engine *engine);
// Takes a job out of the queue for good, wherever it is.
void schedd_remove(Engine *engine, Id job, const char *why);
// Makes the jobs that max_idle and max_materialize now leave room for.
void schedd_run_factories(Engine *engine);
