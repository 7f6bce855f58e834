// Turns a submit file into the job ads that a schedd would queue: condor_submit's work, then the
// schedd's transforms and submit requirements. It reads the submit file, its includes and its item
// files, and nothing else, and it never runs a program.
#pragma once

#include "core/classad/ad.h"
#include "core/config/user_map.h"

// What one access point does to the jobs that it is given. Immutable, so any thread may use it.
typedef struct SubmitPolicy SubmitPolicy;

// Retains `config` and `maps`, which may be NULL. NULL on failure.
SubmitPolicy *submit_policy_create(const Config *config, const UserMaps *maps, Error *error);
void submit_policy_free(SubmitPolicy *policy); // NULL-safe

// One run of condor_submit.
typedef struct {
    const char *path;   // the submit file; the files that it names are found from its folder
    const char *owner;  // the login. The domain is UID_DOMAIN, unless this has one: "ann@site.org"
    const char *schedd; // the schedd's name
    int cluster;
    int64_t now;
    // In the schedd's queue already, for MAX_JOBS_SUBMITTED and MAX_JOBS_PER_OWNER.
    size_t queued_jobs, owner_jobs;
} Submission;

typedef enum {
    SUBMIT_QUEUED,
    SUBMIT_REFUSED,  // by the schedd, whose reason is the error's cause; uses up the cluster number
    SUBMIT_BAD_FILE, // the error has the file, the line and the cause
} SubmitOutcome;

// A zeroed one is empty and ready.
typedef struct {
    // One ad a proc, in order, owned by the store. Procs that do not differ share one Ad, so the
    // ads have no ProcId. They do have ClusterId, QDate and JobStatus, which may be held.
    Ads jobs;
    // How many of those each cluster has. A file that changes its executable between queue
    // statements takes the next cluster number, and counts procs from 0 again.
    Ids cluster_sizes;
    // Sentences: the schedd's warnings, and what was passed over that could bear on matching.
    Strings warnings;
} SubmitResult;

// Fills an empty `result` if the jobs are queued, and `error` if not. The store owns the warnings.
SubmitOutcome submit_file(const SubmitPolicy *policy, Store *store, const Submission *submission,
                          SubmitResult *result, Error *error);
void submit_result_free(SubmitResult *result);
